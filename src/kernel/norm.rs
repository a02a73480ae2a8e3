//! Layer norm and batch norm. Both split `x` into groups that each have one mean and one variance.
//!
//! Weights and biases broadcast to `x`. A result with the shape of `x` may be identical to an operand.
//!
//! # Safety
//! Every kernel needs valid, live f32 tensors with shapes that its op's shape rule accepts, and a writable result.

use super::arch::Two;
use super::image::{Vector, advance, step};
use super::reduce::groups::{Group, Moments};
use super::strided::Row;
use super::{copy, math, strided};
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};

/// A scalar that stands in for a missing weight or bias.
#[inline(never)]
pub(crate) fn constant(value: &'static f32) -> RawTensor {
    let data = core::ptr::from_ref(value).cast_mut().cast();
    RawTensor {
        data,
        bytes: size_of::<f32>(),
        reserved: core::ptr::null(),
        desc: Descriptor::scalar(DType::F32),
    }
}

/// The means and the variances of an f32[2, C].
pub(crate) fn moment_rows(moments: &RawTensor) -> [Vector; 2] {
    let [row_stride, stride, ..] = moments.desc.strides;
    [0, 1].map(|row| Vector { data: advance(moments.first(), row, step(row_stride)), step: step(stride) })
}

/// What a normalisation divides `x` into, and where it finds each group's mean and variance.
pub(crate) struct Norm {
    /// A bit for each axis within a group, counted from the last.
    within: u8,
    /// `None` if they are worked out from the group.
    moments: Option<[Vector; 2]>,
    epsilon: f32,
}

impl Norm {
    pub fn of_layers(axes: usize, epsilon: f32) -> Self {
        Self { within: (1 << axes) - 1, moments: None, epsilon }
    }

    pub fn of_channels(x: &RawTensor, moments: [Vector; 2], epsilon: f32) -> Self {
        Self { within: !strided::skip_bit(x, 1), moments: Some(moments), epsilon }
    }

    /// Visits the groups. If there is one for each channel, they come in order.
    unsafe fn each_group(&self, operands: &[&RawTensor], visit: &mut dyn FnMut(&Group, Standard)) {
        let Some(groups) = &mut Group::first(operands, self.within) else { return };
        let mut channel = 0;
        groups.each(|group| {
            // SAFETY: the group is in range, and the moments have a value for each channel.
            let (mean, residual, (variance, unit)) = unsafe {
                match self.moments {
                    Some([means, variances]) => (*means.at(channel), 0.0, (*variances.at(channel), 1.0)),
                    None => {
                        let Moments { mean, residual, variance } = group.moments(group.count as f32);
                        (mean, residual, variance.with_unit())
                    }
                }
            };
            let scale = unit / math::sqrt(variance + self.epsilon * unit * unit);
            visit(group, Standard { mean, residual, scale });
            channel += 1;
        });
    }

    /// `out = standardised x * weight + bias`.
    pub unsafe fn apply(&self, x: &RawTensor, weight: &RawTensor, bias: &RawTensor, out: &RawTensor) {
        // SAFETY: rows hold elements of the four tensors.
        unsafe {
            self.each_group(&[x, weight, bias, out], &mut |group, standard| {
                group.rows(&mut |row| {
                    write_each(row, |row, index| {
                        standard.of(row, index) * value(row, 1, index) + value(row, 2, index)
                    });
                });
            });
        }
    }

    /// The gradient for `x`. It flows through the mean and the variance too if they `follow_x`.
    pub unsafe fn input_gradient(
        &self,
        [x, gradient, weight]: [&RawTensor; 3],
        follow_x: bool,
        out: &RawTensor,
    ) {
        // SAFETY: rows hold elements of the four tensors.
        unsafe {
            let weighted = |row: &Row, index| value(row, 1, index) * value(row, 2, index);
            self.each_group(&[x, gradient, weight, out], &mut |group, standard| {
                if !follow_x {
                    return group.rows(&mut |row| {
                        write_each(row, |row, index| weighted(row, index) * standard.scale)
                    });
                }
                let Two(shift, slope) = group
                    .total(|row, index| {
                        Two(weighted(row, index), weighted(row, index) * standard.of(row, index))
                    })
                    .sum;
                let (shift, slope) = (shift / group.count as f32, slope / group.count as f32);
                group.rows(&mut |row| {
                    write_each(row, |row, index| {
                        (weighted(row, index) - shift - standard.of(row, index) * slope) * standard.scale
                    });
                });
            });
        }
    }

    /// `out` broadcasts to `x`, as the weight does.
    pub unsafe fn weight_gradient(&self, x: &RawTensor, gradient: &RawTensor, out: &RawTensor) {
        // SAFETY: rows hold elements of the three tensors.
        unsafe {
            copy::fill_f32(out, 0.0);
            self.each_group(&[x, gradient, out], &mut |group, standard| {
                let term = |row: &Row, index| value(row, 1, index) * standard.of(row, index);
                if self.moments.is_some() {
                    return *group.start(2) = group.total(term).sum;
                }
                group.rows(&mut |&row| {
                    (0..row.count).for_each(|index| *row.at::<f32>(2, index) += term(&row, index));
                });
            });
        }
    }
}

/// Writes each channel's mean and biased variance. `x` is not empty.
pub(crate) unsafe fn channel_moments(x: &RawTensor, [means, variances]: [Vector; 2]) {
    let (operands, mut channel) = ([x], 0);
    let Some(groups) = &mut Group::first(&operands, !strided::skip_bit(x, 1)) else { return };
    // SAFETY: the groups are the channels, in order.
    groups.each(|group| unsafe {
        let Moments { mean, residual, variance } = group.moments(group.count as f32);
        (*means.at(channel), *variances.at(channel)) = (mean + residual, variance.in_unit(1.0));
        channel += 1;
    });
}

/// What gives a group a mean of 0 and a variance of 1.
#[derive(Clone, Copy)]
struct Standard {
    mean: f32,
    /// What `mean` lacks of the exact one.
    residual: f32,
    scale: f32,
}

impl Standard {
    #[inline(always)]
    unsafe fn of(self, row: &Row, index: usize) -> f32 {
        // SAFETY: the caller vouches for the element.
        (unsafe { value(row, 0, index) } - self.mean - self.residual) * self.scale
    }
}

#[inline(always)]
unsafe fn value(row: &Row, operand: usize, index: usize) -> f32 {
    // SAFETY: the caller vouches for the element.
    unsafe { row.at::<f32>(operand, index).read() }
}

/// Writes operand 3.
#[inline(always)]
unsafe fn write_each(row: &Row, formula: impl Fn(&Row, usize) -> f32) {
    let row = *row;
    // SAFETY: the caller vouches for the row.
    (0..row.count).for_each(|index| unsafe { row.at::<f32>(3, index).write(formula(&row, index)) });
}
