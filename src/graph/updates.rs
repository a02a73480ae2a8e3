//! The nodes that turn gradients into new weights.

use super::Code;
use super::op::{Call, Definition, Prepare, Storage};
use crate::Descriptor;
use crate::error::{Error, Result};
use crate::kernel::step::Kernel;
use crate::kernel::strided::Axis;
use crate::kernel::update::Moments;
use crate::kernel::{arithmetic, update};

const fn effect(code: Code, storage: Storage, prepare: Prepare) -> Definition {
    Definition { storage, ..Definition::derived(code, 0, prepare) }
}

pub(super) static CHECK_GRADIENT: Definition = effect(Code::CheckFinite, Storage::Nothing, check_gradient);
pub(super) static ACCUMULATE: Definition = effect(Code::Accumulate, Storage::Persistent, accumulate);
pub(super) static SQUARE_SUM: Definition = Definition::derived(Code::SquareSum, 0, square_sum);

/// An optimiser's op, and then its all-or-nothing form, which rehearses in the run and updates at its end. The
/// gradients last until then, since such updates are the last nodes of their pass.
pub(super) type Updates = [Definition; 2];

macro_rules! updates {
    ($code:ident, $kernels:expr) => {{
        const UPDATE: Prepare = |call| prepare_update(call, &$kernels[0]);
        const REHEARSE: Prepare = |call| prepare_update(call, &$kernels[1]);
        [
            effect(Code::$code, Storage::Persistent, UPDATE),
            Definition { commit: Some(UPDATE), ..effect(Code::$code, Storage::Persistent, REHEARSE) },
        ]
    }};
}

pub(super) static SGD: Updates = updates!(Sgd, update::SGD);
pub(super) static MOMENTUM: Updates = updates!(Momentum, update::MOMENTUM);
pub(super) static ADAM: Updates = updates!(Adam, update::ADAM);

/// How many values an update keeps for each weight.
pub(crate) fn moments(code: Code) -> usize {
    usize::from(code == Code::Momentum) + 2 * usize::from(code == Code::Adam)
}

fn check_gradient(call: &Call) -> Result<()> {
    call.steps.walk(update::CHECK_GRADIENT.with(&()), &[call.first()])
}

fn accumulate(call: &Call) -> Result<()> {
    check_gradient(call)?;
    call.steps.walk(update::RESTART_SUM.with(&()), &[call.out])?;
    call.steps.walk(arithmetic::ADD.with(&()), &[call.out, call.out, call.first()])
}

fn square_sum(call: &Call) -> Result<()> {
    call.steps.walk(update::SQUARE_SUM.with(&()), &[call.first(), call.out, call.optional(1)])
}

#[inline(never)]
fn prepare_update(call: &Call, kernel: &Kernel<Moments>) -> Result<()> {
    let &[weight, gradient, ..] = call.inputs else { return Err(Error::Argument) };
    let [moments, weights, ..] = call.out.desc.shape;
    let numbers = Moments { second: if moments == 2 { weights } else { 0 } };
    // Each moment has the weight's shape, in row-major order, and the second follows the first.
    let mut tensors = [weight, gradient, if moments == 0 { weight } else { call.out }, call.optional(2)];
    if are_row_major(&weight.desc, &gradient.desc) {
        const STEP: isize = size_of::<f32>() as isize;
        let row = Axis { length: weights, steps: [STEP, STEP, STEP, 0] };
        return call.steps.emit(kernel.with(&numbers), &tensors, &[row]);
    }
    let mut first = *weight;
    (first.data, first.desc.order, first.desc.offset) = (call.out.data, 0, 0);
    first.desc.fill_dense_strides();
    if moments != 0 {
        tensors[2] = &first;
    }
    call.steps.walk(kernel.with(&numbers), &tensors)
}

/// Whether two layouts of one shape both have consecutive elements, in row-major order.
fn are_row_major(a: &Descriptor, b: &Descriptor) -> bool {
    let mut stride = 1isize;
    (0..a.rank()).rev().all(|axis| {
        let fits = a.shape[axis] == 1 || (a.strides[axis] == stride && b.strides[axis] == stride);
        stride = stride.wrapping_mul(a.shape[axis] as isize);
        fits
    })
}
