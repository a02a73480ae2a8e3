//! A convolution's three passes, and the choice of method.
//!
//! The method, and so the order of each sum, follows from the shapes and strides alone. It is the same on
//! every core.

use super::image::{Image, Vector, Window, divide};
use super::sweep::LANES;
use super::{direct, panels, sliding};
use crate::kernel::reduce;
use crate::tensor::RawTensor;

/// Which of the three tensors is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    InputGradient,
    WeightGradient,
    Forward,
}

/// `y = bias + x ⋆ weight`. In a gradient pass, `y` and the written tensor stand for their gradients.
pub(super) struct Convolution<'a> {
    pub pass: Pass,
    pub window: &'a Window,
    /// Output channels in each group.
    pub group_outputs: usize,
    /// Zeros in a gradient pass.
    pub bias: Vector,
    pub x: Image,
    pub weight: Image,
    pub y: Image,
}

/// Stands in for a missing bias and for padding.
pub(super) const ZERO: Vector = Vector::constant(&0.0);

/// `tensors` are `x`, the weight and `y`, in the order of [`Pass`]. Only the forward pass takes a bias.
pub(crate) unsafe fn convolve(
    pass: Pass,
    tensors: [&RawTensor; 3],
    bias: Option<&RawTensor>,
    window: &Window,
) {
    let [x, weight, y] = tensors;
    if tensors[pass as usize].desc.is_empty() {
        return;
    }
    let groups = divide(x.desc.shape[1], weight.desc.shape[1]).0;
    let convolution = Convolution {
        pass,
        window,
        group_outputs: divide(y.desc.shape[1], groups).0,
        bias: bias.map_or(ZERO, Vector::of),
        x: Image::new(x),
        weight: Image::new(weight),
        y: Image::new(y),
    };
    let written = [&convolution.x, &convolution.weight, &convolution.y][pass as usize];
    // SAFETY: by the module's contract.
    unsafe {
        if tensors.iter().any(|tensor| tensor.desc.is_empty()) {
            direct::fill(written, convolution.bias);
        } else if sliding::suits(&convolution) {
            sliding::convolve(&convolution);
        } else if convolution.group_outputs < LANES && groups > 2 {
            // A packed panel would be used too little to repay its packing.
            direct::fill(written, convolution.bias);
            direct::convolve(&convolution);
        } else {
            if pass == Pass::InputGradient {
                direct::fill(written, ZERO);
            }
            panels::convolve(&convolution);
        }
    }
}

/// A vector with one value a channel, as a view that broadcasts to `x`.
pub(crate) fn per_channel(vector: &RawTensor, x: &RawTensor) -> RawTensor {
    let mut view = *vector;
    view.desc.rank = x.desc.rank - 1;
    view.desc.shape[1..].fill(1);
    view
}

/// Sums over every axis but the channels.
pub(crate) unsafe fn channel_sum(x: &RawTensor, out: &RawTensor) {
    // SAFETY: the view has the elements of `out`.
    unsafe { reduce::sum(x, &per_channel(out, x)) }
}
