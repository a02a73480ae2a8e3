//! Element-wise ops of two operands, and constants to use in them.

use super::attributes::Scalar;
use super::elementwise::{broadcast_alike, broadcast_f32, formula};
use super::unary::NEG;
use super::{Input, eager};
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Definition, GradientRule, Named, Prepare};
use crate::graph::{Code, Id, builtin};
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY, for_number};
use crate::kernel::step::{Kernel, Steps};
use crate::kernel::strided::Row;
use crate::kernel::{arithmetic, copy, dense, elementwise, math, strided};
use crate::tensor::RawTensor;
use crate::tensor::shortcuts::dense_f32_len;
use crate::{DType, Descriptor, TensorMut};

/// `nodes` is what each gradient rule appends; undoing a broadcast may take one more.
const fn binary(code: Code, prepare: Prepare, nodes: [u8; 2], gradient: GradientRule) -> Definition {
    Definition {
        arity: [2, 2],
        in_place: 0b11,
        gradient_nodes: [nodes[0] + 1, nodes[1] + 1, 0, 0],
        shape: broadcast_f32,
        prepare: Some(prepare),
        gradient: Some(gradient),
        ..Definition::new(code)
    }
}

/// Appends `op` of (first, second, gradient).
fn with_gradient(pass: &mut Backward, op: &'static Definition, first: Id, second: Id) -> Id {
    pass.emit(op, &[first, second, pass.gradient], pass.result)
}

pub(crate) static SCALAR: Definition = Definition {
    arity: [0, 0],
    shape: |_, _| Ok(Descriptor::scalar(DType::F32)),
    prepare: Some(|call| copy::prepare_fill(call.steps, call.out, Scalar::of(call.attributes).value)),
    ..Definition::new(Code::Scalar)
};

pub(crate) static ADD: Definition = binary(Code::Add, builtin::add, [0, 0], |pass, _| pass.gradient);

pub(crate) static SUB: Definition = binary(
    Code::Sub,
    |call| call.map(arithmetic::SUB.with(&())),
    [0, 1],
    |pass, operand| match operand {
        0 => pass.gradient,
        _ => pass.emit(&NEG, &[pass.gradient], pass.result),
    },
);

pub(crate) static MUL: Definition = binary(
    Code::Mul,
    |call| call.map(arithmetic::MUL.with(&())),
    [1, 1],
    |pass, operand| pass.emit(&MUL, &[pass.gradient, pass.input(1 - operand)], pass.result),
);

pub(crate) static DIV: Definition =
    binary(Code::Div, formula!(div: |a, b| a / b), [1, 1], |pass, operand| match operand {
        0 => pass.emit(&DIV, &[pass.gradient, pass.input(1)], pass.result),
        _ => with_gradient(pass, &DIV_GRADIENT, pass.result, pass.input(1)),
    });
static DIV_GRADIENT: Definition = Definition::derived(
    Code::DivGradient,
    0b111,
    formula!(div_gradient: |quotient, divisor, gradient| -gradient * (quotient / divisor)),
);

pub(crate) static MINIMUM: Definition =
    binary(Code::Minimum, formula!(minimum: |a, b| arithmetic::minimum(a, b)), [1, 1], |pass, operand| {
        with_gradient(pass, &MAXIMUM_GRADIENT, pass.input(1 - operand), pass.input(operand))
    });
pub(crate) static MAXIMUM: Definition =
    binary(Code::Maximum, formula!(maximum: |a, b| arithmetic::maximum(a, b)), [1, 1], |pass, operand| {
        with_gradient(pass, &MAXIMUM_GRADIENT, pass.input(operand), pass.input(1 - operand))
    });
static MAXIMUM_GRADIENT: Definition = Definition::derived(
    Code::MaximumGradient,
    0b111,
    formula!(maximum_gradient: |a, b, gradient| winner_share(a, b, gradient)),
);

/// A tie splits the gradient evenly.
fn winner_share(a: f32, b: f32, gradient: f32) -> f32 {
    match a.partial_cmp(&b) {
        Some(core::cmp::Ordering::Less) => 0.0,
        Some(core::cmp::Ordering::Equal) => 0.5 * gradient,
        _ => gradient,
    }
}

pub(crate) static POW: Definition =
    binary(Code::Pow, formula!(pow: |base, exponent| power(base, exponent)), [1, 1], |pass, operand| {
        let op = if operand == 0 { &POW_BASE_GRADIENT } else { &POW_EXPONENT_GRADIENT };
        with_gradient(pass, op, pass.input(0), pass.input(1))
    });
static POW_BASE_GRADIENT: Definition = Definition::derived(
    Code::PowBaseGradient,
    0b111,
    formula!(pow_base_gradient: |base, exponent, gradient| if exponent == 0.0 {
        0.0
    } else {
        gradient * (exponent * power(base, exponent - 1.0))
    }),
);
static POW_EXPONENT_GRADIENT: Definition = Definition::derived(
    Code::PowExponentGradient,
    0b111,
    formula!(pow_exponent_gradient: |base, exponent, gradient| if base == 0.0 && exponent >= 0.0 {
        0.0
    } else {
        gradient * (power(base, exponent) * math::log(base))
    }),
);

/// Squares, the usual case, and their gradients skip the general routine.
fn power(base: f32, exponent: f32) -> f32 {
    match exponent {
        1.0 => base,
        2.0 => base * base,
        _ => libm::powf(base, exponent),
    }
}

/// Gives the kernel for a dtype.
type Choose = fn(DType) -> Result<unsafe fn(&Row)>;

#[inline(never)]
unsafe fn on_numbers(a: &RawTensor, b: &RawTensor, out: &RawTensor, choose: Choose) -> Result<()> {
    eager::validate(&[a, b], &Attributes::NONE, out, broadcast_alike, 0b11)?;
    let kernel = choose(out.desc.dtype())?;
    // SAFETY: the rows hold elements of valid tensors, of the kernel's dtype.
    strided::rows(&[out, a, b], 0, &mut |row| unsafe { kernel(row) });
    Ok(())
}

#[inline(never)]
unsafe fn on_floats(a: &RawTensor, b: &RawTensor, out: &RawTensor, kernel: Kernel<()>) -> Result<()> {
    eager::validate(&[a, b], &Attributes::NONE, out, broadcast_alike, 0b11)?;
    require(out.desc.dtype == DType::F32.code(), Error::UnsupportedDType(out.desc.dtype()))?;
    // SAFETY: the tensors are valid, and all f32.
    unsafe { Steps::eager() }.walk_in_any_order(kernel.with(&()), &[out, a, b])
}

/// Defines the eager calls of the ops that take any number type. Dense f32 operands skip the general validation.
macro_rules! binary_ops {
    ($($(#[$doc:meta])* fn $name:ident, $twin:ident, $raw:ident: $f32:expr $(, $sharing:ident, $dense:path, $kernel:expr)?;)*) => {$(
        #[inline(always)]
        pub(crate) unsafe fn $raw<const ALL: bool>(a: &RawTensor, b: &RawTensor, out: &RawTensor) -> Result<()> {
            $(if let Some(len) = dense_f32_len(a, b, out) {
                // SAFETY: each holds `len` consecutive values, apart from `out` or identical to it.
                unsafe { $dense(len, a.first_f32(), b.first_f32(), out.first_f32()) };
                return Ok(());
            }
            if !ALL || out.desc.dtype == DType::F32.code() {
                // SAFETY: the caller vouches for the buffers.
                return unsafe { on_floats(a, b, out, $kernel(ALL)) };
            })?
            let choose: Choose =
                |dtype| Ok(for_number!($($sharing)? ALL, dtype, $f32, elementwise::$name));
            // SAFETY: the caller vouches for the buffers.
            unsafe { on_numbers(a, b, out, choose) }
        }

        $(#[$doc])*
        pub fn $name(a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
            // SAFETY: the views borrow their elements.
            unsafe { $raw::<ALL_DTYPES>(out.operand(&a), out.operand(&b), &out.raw) }
        }

        #[doc = concat!("As [`", stringify!($name), "`], but links only the f32 kernel.")]
        pub fn $twin(a: impl Input, b: impl Input, out: &mut TensorMut) -> Result<()> {
            // SAFETY: the views borrow their elements.
            unsafe { $raw::<F32_ONLY>(out.operand(&a), out.operand(&b), &out.raw) }
        }
    )*};
}

binary_ops! {
    /// `out = a + b`, broadcasting. All three have one dtype: f32, f64, or an integer, which wraps.
    ///
    /// ```
    /// # use baretensor::{Tensor, TensorMut, ops};
    /// let mut values = [1i16, 2, 3, 4];
    /// let row = Tensor::from_slice(&[10i16, 20], &[2])?;
    /// ops::add(ops::InPlace, row, &mut TensorMut::from_slice(&mut values, &[2, 2])?)?;
    /// assert_eq!(values, [11, 22, 13, 24]);
    /// # Ok::<(), baretensor::Error>(())
    /// ```
    fn add, add_f32, add_raw: arithmetic::add, wrapping, dense::add,
        |all| if all { arithmetic::ADD } else { arithmetic::SMALL_ADD };
    /// `out = a - b`, with the rules of [`add`].
    fn sub, sub_f32, sub_raw: arithmetic::sub, wrapping, dense::sub, |_| arithmetic::SUB;
    /// `out = a × b`, element by element, with the rules of [`add`].
    fn mul, mul_f32, mul_raw: arithmetic::mul, wrapping, dense::mul, |_| arithmetic::MUL;
    /// The smaller of each pair, or NaN if either is, with the rules of [`add`].
    fn minimum, minimum_f32, minimum_raw: elementwise::minimum::<f32>;
    /// The larger of each pair, or NaN if either is, with the rules of [`add`].
    fn maximum, maximum_f32, maximum_raw: elementwise::maximum::<f32>;
}
