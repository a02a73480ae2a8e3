//! Max and average pooling over one or two axes.

use super::eager::eager;
use super::window;
use super::window::{positions, window};
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition, same_f32};
use crate::graph::{Code, RawGraph};
use crate::kernel::pool::{self, AVERAGE, MAXIMUM, Pooling, WIDE_MAXIMUM};
use crate::kernel::step::Kernel;
use crate::{Descriptor, Node, Tensor, TensorMut};

/// The window of a pooling over `N` axes, with PyTorch's meanings and defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct PoolOptions<const N: usize> {
    size: [usize; N],
    stride: [usize; N],
    padding: [usize; N],
}

impl<const N: usize> PoolOptions<N> {
    /// Windows of this size, side by side, with no padding.
    pub const fn new(size: [usize; N]) -> Self {
        Self { size, stride: size, padding: [0; N] }
    }

    /// The step from one window to the next; at least 1.
    pub const fn stride(self, stride: [usize; N]) -> Self {
        Self { stride, ..self }
    }

    /// The padding at both ends of each axis; at most half the size. A maximum ignores it, and an average
    /// counts it as zeros.
    pub const fn padding(self, padding: [usize; N]) -> Self {
        Self { padding, ..self }
    }

    pub(crate) fn attributes(&self) -> Attributes {
        window::attributes([self.size, self.stride, self.padding])
    }
}

const fn max_pool(code: Code) -> Definition {
    Definition {
        gradient_nodes: [1, 0, 0, 0],
        prepare: Some(prepare_max),
        gradient: Some(|pass, _| pass.emit(&MAX_GRADIENT, &[pass.input(0), pass.gradient], pass.input(0))),
        ..Definition::new(code)
    }
}

fn prepare_max(call: &Call) -> Result<()> {
    let [down, across] = window(call.out.desc.rank(), call.attributes, None);
    prepare(if down.size <= 2 && across.size <= 2 { MAXIMUM } else { WIDE_MAXIMUM }, false, call)
}

const fn average_pool(code: Code) -> Definition {
    Definition {
        gradient_nodes: [1, 0, 0, 0],
        prepare: Some(|call| prepare(AVERAGE, false, call)),
        gradient: Some(|pass, _| pass.emit(&AVERAGE_GRADIENT, &[pass.gradient], pass.input(0))),
        ..Definition::new(code)
    }
}

pub(crate) static MAX_POOL1D: Definition = Definition { shape: shape::<3>, ..max_pool(Code::MaxPool1d) };
/// A graph on a chip goes without the kernel for wide windows, which most networks would link and never run.
pub(crate) static MAX_POOL2D: Definition = Definition {
    shape: shape::<4>,
    prepare: Some(if cfg!(not(target_os = "none")) {
        prepare_max
    } else {
        |call| prepare(MAXIMUM, false, call)
    }),
    ..max_pool(Code::MaxPool2d)
};
pub(crate) static EAGER_MAX_POOL2D: Definition =
    Definition { shape: shape::<4>, ..max_pool(Code::MaxPool2d) };
pub(crate) static AVG_POOL1D: Definition = Definition { shape: shape::<3>, ..average_pool(Code::AvgPool1d) };
pub(crate) static AVG_POOL2D: Definition = Definition { shape: shape::<4>, ..average_pool(Code::AvgPool2d) };
static MAX_GRADIENT: Definition =
    Definition::derived(Code::MaxPoolGradient, 0, |call| prepare(MAXIMUM, true, call));
static AVERAGE_GRADIENT: Definition =
    Definition::derived(Code::AvgPoolGradient, 0, |call| prepare(AVERAGE, true, call));

fn shape<const RANK: usize>(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let x = same_f32(inputs, attributes)?;
    // These two rules leave no window that is all padding.
    require(x.rank() == RANK && x.shape[2] != 0 && x.shape[RANK - 1] != 0, Error::ShapeMismatch)?;
    let window = window(RANK, attributes, None);
    require(window.iter().all(|slide| slide.padding <= slide.size / 2), Error::Argument)?;
    positions(&x, &window)
}

/// A gradient's operands end with the result's gradient.
#[inline(never)]
fn prepare(kernel: Kernel<Pooling>, backward: bool, call: &Call) -> Result<()> {
    let (tensors, x_gradient) = match (call.inputs, backward) {
        (&[x], false) => ([x, call.out], None),
        (&[x, gradient], _) => ([x, gradient], Some(call.out)),
        (&[gradient], true) => ([call.out, gradient], Some(call.out)),
        _ => return Err(Error::Argument),
    };
    pool::prepare(
        call.steps,
        kernel,
        &window(call.out.desc.rank(), call.attributes, None),
        tensors,
        x_gradient,
    )
}

impl RawGraph<'_> {
    pub fn max_pool1d(&mut self, x: Node, options: PoolOptions<1>) -> Node {
        self.record(&MAX_POOL1D, &[x], options.attributes())
    }

    pub fn max_pool2d(&mut self, x: Node, options: PoolOptions<2>) -> Node {
        self.record(&MAX_POOL2D, &[x], options.attributes())
    }

    pub fn avg_pool1d(&mut self, x: Node, options: PoolOptions<1>) -> Node {
        self.record(&AVG_POOL1D, &[x], options.attributes())
    }

    pub fn avg_pool2d(&mut self, x: Node, options: PoolOptions<2>) -> Node {
        self.record(&AVG_POOL2D, &[x], options.attributes())
    }
}

/// The eager form of [`Graph::max_pool1d`](crate::Graph::max_pool1d).
pub fn max_pool1d(x: Tensor, options: PoolOptions<1>, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&MAX_POOL1D, &[&x.raw], options.attributes(), &out.raw) }
}

/// The eager form of [`Graph::max_pool2d`](crate::Graph::max_pool2d).
pub fn max_pool2d(x: Tensor, options: PoolOptions<2>, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&EAGER_MAX_POOL2D, &[&x.raw], options.attributes(), &out.raw) }
}

/// The eager form of [`Graph::avg_pool1d`](crate::Graph::avg_pool1d).
pub fn avg_pool1d(x: Tensor, options: PoolOptions<1>, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&AVG_POOL1D, &[&x.raw], options.attributes(), &out.raw) }
}

/// The eager form of [`Graph::avg_pool2d`](crate::Graph::avg_pool2d).
pub fn avg_pool2d(x: Tensor, options: PoolOptions<2>, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&AVG_POOL2D, &[&x.raw], options.attributes(), &out.raw) }
}
