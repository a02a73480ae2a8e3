//! A convolution's three passes, and the choice of method.
//!
//! The method, and so the order of each sum, follows from the shapes and strides alone. It is the same on
//! every core.

use super::image::{Image, Window, divide};
use super::{direct, panels};
use crate::kernel::{copy, reduce};
use crate::tensor::RawTensor;

/// Which of the three tensors is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    InputGradient,
    WeightGradient,
    Forward,
}

/// `y = bias + x ⋆ weight`. In a gradient pass, `y` and the written tensor stand for their gradients.
/// Neither `y` nor `weight` is empty.
pub(super) struct Convolution<'a> {
    pub pass: Pass,
    pub window: &'a Window,
    /// Output channels in each group.
    pub group_outputs: usize,
    /// The first bias, and the stride to the next.
    pub bias: (*mut f32, isize),
    pub x: Image,
    pub weight: Image,
    pub y: Image,
}

impl Convolution<'_> {
    /// Whether each result takes one position of `x`, and never padding.
    pub fn is_pointwise(&self) -> bool {
        self.weight.area() == 1 && self.window[0].padding | self.window[1].padding == 0
    }
}

/// Stands in for a missing bias and for padding. It is never written.
pub(super) const ZERO: *mut f32 = core::ptr::from_ref(&0f32).cast_mut();

/// With fewer output channels in a group, a packed panel is used too little to repay its packing.
const FEWEST_PANEL_OUTPUTS: usize = 4;

/// `tensors` are `x`, the weight and `y`, in the order of [`Pass`]. Only the forward pass takes a bias.
pub(crate) unsafe fn convolve(
    pass: Pass,
    tensors: [&RawTensor; 3],
    bias: Option<&RawTensor>,
    window: &Window,
) {
    let [x, weight, y] = tensors;
    let has_terms = !tensors.iter().any(|tensor| tensor.desc.is_empty());
    let bias = bias.map_or((ZERO, 0), |bias| (bias.first(), bias.desc.strides[0]));
    // SAFETY: by the module's contract. Each method starts the input gradient from zeros.
    unsafe {
        if pass == Pass::InputGradient || (pass == Pass::WeightGradient && !has_terms) {
            copy::fill_f32(tensors[pass as usize], 0.0);
        }
        if !has_terms && (pass != Pass::Forward || y.desc.is_empty()) {
            return;
        }
        let groups = if has_terms { divide(x.desc.shape[1], weight.desc.shape[1]).0 } else { 1 };
        let convolution = Convolution {
            pass,
            window,
            group_outputs: divide(y.desc.shape[1], groups).0,
            bias,
            x: Image::new(x),
            weight: Image::new(weight),
            y: Image::new(y),
        };
        if !has_terms {
            direct::fill_with_bias(&convolution);
        } else if convolution.group_outputs >= FEWEST_PANEL_OUTPUTS {
            panels::convolve(&convolution);
        } else {
            direct::convolve(&convolution);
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
