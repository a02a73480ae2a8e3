//! Layer norm and batch norm. Both split `x` into groups that each have one mean and one variance.
//!
//! Weights and biases broadcast to `x`. A result with the shape of `x` may be identical to an operand.

use super::image::{Vector, advance, step, times};
use crate::kernel::reduce::{self, blocked_sum};
use crate::kernel::walk::{self, MAX_OPERANDS, Row};
use crate::kernel::{copy, math};
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, MAX_RANK};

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
        Self { within: !walk::skip_bit(x, 1), moments: Some(moments), epsilon }
    }

    /// Visits the groups. If there is one for each channel, they come in order.
    unsafe fn each_group(&self, operands: &[&RawTensor], visit: &mut dyn FnMut(&Group, Standard)) {
        let mut channel = 0;
        each_group(operands, self.within, &mut |group| {
            // SAFETY: the group is in range, and the moments have a value for each channel.
            let [mean, variance] = unsafe {
                self.moments
                    .map_or_else(|| group.moments(), |moments| moments.map(|values| *values.at(channel)))
            };
            visit(group, Standard { mean, scale: 1.0 / math::sqrt(variance + self.epsilon) });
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
                let (mut shift, mut slope) = (0.0, 0.0);
                group.rows(&mut |row| {
                    shift += blocked_sum(row.count, |index| weighted(row, index));
                    slope += blocked_sum(row.count, |index| weighted(row, index) * standard.of(row, index));
                });
                let (shift, slope) = (shift / group.count, slope / group.count);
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
                group.rows(&mut |row| {
                    let row = *row;
                    let term = |index| value(&row, 1, index) * standard.of(&row, index);
                    if row.steps[2] == 0 {
                        *row.at::<f32>(2, 0) += blocked_sum(row.count, term);
                    } else {
                        (0..row.count).for_each(|index| *row.at::<f32>(2, index) += term(index));
                    }
                });
            });
        }
    }
}

/// Writes each channel's mean and biased variance. `x` is not empty.
pub(crate) unsafe fn channel_moments(x: &RawTensor, [means, variances]: [Vector; 2]) {
    let mut channel = 0;
    // SAFETY: the groups are the channels, in order.
    each_group(&[x], !walk::skip_bit(x, 1), &mut |group| unsafe {
        [*means.at(channel), *variances.at(channel)] = group.moments();
        channel += 1;
    });
}

/// What gives a group a mean of 0 and a variance of 1.
#[derive(Clone, Copy)]
struct Standard {
    mean: f32,
    scale: f32,
}

impl Standard {
    #[inline(always)]
    unsafe fn of(self, row: &Row, index: usize) -> f32 {
        // SAFETY: the caller vouches for the element.
        (unsafe { value(row, 0, index) } - self.mean) * self.scale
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

/// The operands' elements in one group. Operand 0 is `x`.
struct Group<'a> {
    operands: &'a [&'a RawTensor],
    within: u8,
    /// The number of elements.
    count: f32,
    /// Bytes from each operand's first element to the group's.
    shifts: [isize; MAX_OPERANDS],
    /// The first group's row, if it has only one.
    only_row: Option<Row>,
}

fn each_group(operands: &[&RawTensor], within: u8, visit: &mut dyn FnMut(&Group)) {
    if operands.iter().any(|operand| operand.desc.is_empty()) {
        return;
    }
    let mut group = Group { operands, within, count: 0.0, shifts: [0; MAX_OPERANDS], only_row: None };
    let mut count = 0;
    walk::rows(operands, !within, &mut |row| {
        group.only_row = (count == 0).then_some(*row);
        count += row.count;
    });
    group.count = count as f32;
    // A walk over the groups would sit on the stack under the walks within each.
    for number in 0..operands[0].desc.len() / count.max(1) {
        group.move_to(number);
        visit(&group);
    }
}

impl Group<'_> {
    /// Groups are numbered in row-major order.
    #[inline(never)]
    fn move_to(&mut self, mut number: usize) {
        self.shifts = [0; MAX_OPERANDS];
        for (back, &length) in self.operands[0].desc.shape().iter().rev().enumerate() {
            if self.within >> back & 1 != 0 || length < 2 {
                continue;
            }
            for (shift, RawTensor { desc, .. }) in self.shifts.iter_mut().zip(self.operands) {
                let axis = desc.rank().wrapping_sub(back + 1);
                if axis < MAX_RANK && desc.shape[axis] != 1 {
                    *shift += times(number % length, step(desc.strides[axis]));
                }
            }
            number /= length;
        }
    }

    #[inline(never)]
    fn rows(&self, visit: &mut dyn FnMut(&Row)) {
        let mut shifted = |row: &Row| {
            let mut row = *row;
            row.data
                .iter_mut()
                .zip(self.shifts)
                .for_each(|(data, shift)| *data = data.wrapping_offset(shift));
            visit(&row);
        };
        match &self.only_row {
            Some(row) => shifted(row),
            None => walk::rows(self.operands, !self.within, &mut shifted),
        }
    }

    /// The mean and the biased variance of `x`, in two passes, since one would cancel.
    unsafe fn moments(&self) -> [f32; 2] {
        let (mut sum, mut squares) = (0.0, 0.0);
        // SAFETY: the caller vouches for the group's rows.
        self.rows(&mut |row| sum += unsafe { reduce::sum_row(row) });
        let mean = sum / self.count;
        self.rows(&mut |row| {
            squares += blocked_sum(row.count, |index| {
                // SAFETY: as above.
                let deviation = unsafe { value(row, 0, index) } - mean;
                deviation * deviation
            });
        });
        [mean, squares / self.count]
    }
}
