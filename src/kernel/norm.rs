//! Layer norm and batch norm. Both split `x` into groups that each have one mean and one variance.
//!
//! Weights and biases broadcast to `x`. A result with the shape of `x` may be identical to an operand.

use super::arch::Two;
use super::image::{Vector, step};
use super::reduce::groups::{Group, Groups, Moments};
use super::step::{ABSENT, Float, Kernel, Steps, Work, kernel, numbers};
use super::strided::{Axes, Row};
use super::{copy, math, strided};
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;

/// What a normalisation divides `x` into, and where it finds each group's mean and variance.
pub(crate) struct Norm<'a> {
    /// A bit for each axis within a group, counted from the last.
    within: u8,
    /// A vector of each, or `ABSENT` if they are worked out from the group.
    moments: [&'a RawTensor; 2],
    epsilon: f32,
}

numbers! {
    /// The numbers of a step on four operands, then the means and the variances.
    pub(crate) struct Normalisation {
        groups: Groups,
        moment_steps: [isize; 2],
        epsilon: Float,
    }
}

const MEANS: usize = 4;
const VARIANCES: usize = 5;

impl<'a> Norm<'a> {
    pub fn of_layers(axes: usize, epsilon: f32) -> Self {
        Self { within: (1 << axes) - 1, moments: [ABSENT; 2], epsilon }
    }

    pub fn of_channels(x: &RawTensor, moments: [&'a RawTensor; 2], epsilon: f32) -> Self {
        Self { within: !strided::skip_bit(x, 1), moments, epsilon }
    }

    /// `operands` are those that the kernel names. `x` comes first, and the others broadcast to it.
    #[inline(never)]
    pub fn prepare(
        &self,
        steps: Steps,
        kernel: Kernel<Normalisation>,
        operands: [&RawTensor; 4],
    ) -> Result<()> {
        let ([x, second, third, fourth], [means, variances], mut axes) =
            (operands, self.moments, Axes::new());
        if x.desc.is_empty() {
            return Ok(());
        }
        let numbers = Normalisation {
            groups: Groups::new(&mut axes, &operands, self.within),
            moment_steps: self.moments.map(|vector| step(vector.desc.strides[0])),
            epsilon: Float::new(self.epsilon),
        };
        steps.emit(kernel.with(&numbers), &[x, second, third, fourth, means, variances], &axes)
    }

    /// `out` broadcasts to `x`, as the weight does.
    pub fn prepare_weight_gradient(&self, steps: Steps, [x, gradient, out]: [&RawTensor; 3]) -> Result<()> {
        copy::prepare_fill(steps, out, 0.0)?;
        self.prepare(steps, WEIGHT_GRADIENT, [x, gradient, out, ABSENT])
    }
}

impl Normalisation {
    /// Visits the groups. `defaults` stand in for operands 1 and 2 if they are absent.
    unsafe fn each_group(
        &self,
        work: &Work,
        defaults: &[f32; 2],
        visit: &mut dyn FnMut(&Group, Standard),
    ) -> Result<()> {
        let (mut data, mut channel) = (*work.operands(), 0);
        for (operand, default) in data[1..].iter_mut().zip(defaults).filter(|(operand, _)| operand.is_null())
        {
            *operand = core::ptr::from_ref(default).cast_mut().cast();
        }
        self.groups.each(work, &data, |group| {
            // SAFETY: the group is in range, and moments that are given have a value for each channel.
            let (mean, residual, (variance, unit)) = unsafe {
                if work.data[MEANS].is_null() {
                    let Moments { mean, residual, variance } = group.moments(group.count as f32);
                    (mean, residual, variance.with_unit())
                } else {
                    let [mean, variance] = self.moments(work, channel);
                    (*mean, 0.0, (*variance, 1.0))
                }
            };
            let scale = unit / math::sqrt(variance + self.epsilon.get() * unit * unit);
            visit(group, Standard { mean, residual, scale });
            channel += 1;
        })
    }

    #[inline(always)]
    fn moments(&self, work: &Work, channel: usize) -> [*mut f32; 2] {
        let vector =
            |tensor: usize| Vector { data: work.f32(tensor), step: self.moment_steps[tensor - MEANS] };
        [vector(MEANS).at(channel), vector(VARIANCES).at(channel)]
    }
}

/// (x, weight?, bias?, result): the standardised `x`, times the weight, plus the bias.
pub(crate) const APPLY: Kernel<Normalisation> = kernel!(norm, Normalisation, |work, norm| {
    // SAFETY: rows hold f32 elements of the four.
    unsafe {
        norm.each_group(work, &[1.0, 0.0], &mut |group, standard| {
            group.rows(&mut |row| {
                write_each(row, |row, index| standard.of(row, index) * row.get(1, index) + row.get(2, index));
            });
        })
    }
});

/// (x, gradient, weight?, result): the gradient for `x`, where the moments do not depend on it.
pub(crate) const FROZEN_GRADIENT: Kernel<Normalisation> =
    kernel!(frozen_norm_gradient, Normalisation, |work, norm| {
        // SAFETY: rows hold f32 elements of the four.
        unsafe {
            norm.each_group(work, &[1.0; 2], &mut |group, standard| {
                group.rows(&mut |row| {
                    write_each(row, |row, index| row.get(1, index) * row.get(2, index) * standard.scale)
                });
            })
        }
    });

/// As `FROZEN_GRADIENT`, where it flows through the mean and the variance too.
pub(crate) const GRADIENT: Kernel<Normalisation> = kernel!(norm_gradient, Normalisation, |work, norm| {
    // SAFETY: rows hold f32 elements of the four.
    unsafe {
        let weighted = |row: &Row, index| row.get(1, index) * row.get(2, index);
        norm.each_group(work, &[1.0; 2], &mut |group, standard| {
            let Two(shift, slope) = group
                .total(|row, index| Two(weighted(row, index), weighted(row, index) * standard.of(row, index)))
                .sum;
            let (shift, slope) = (shift / group.count as f32, slope / group.count as f32);
            group.rows(&mut |row| {
                write_each(row, |row, index| {
                    (weighted(row, index) - shift - standard.of(row, index) * slope) * standard.scale
                });
            });
        })
    }
});

/// (x, gradient, result): adds to the result.
const WEIGHT_GRADIENT: Kernel<Normalisation> = kernel!(norm_weight_gradient, Normalisation, |work, norm| {
    // SAFETY: rows hold f32 elements of the three.
    unsafe {
        norm.each_group(work, &[0.0; 2], &mut |group, standard| {
            let term = |row: &Row, index| row.get(1, index) * standard.of(row, index);
            if !work.data[MEANS].is_null() {
                return *group.start(2) = group.total(term).sum;
            }
            group.rows(&mut |&row| {
                (0..row.count).for_each(|index| *row.at::<f32>(2, index) += term(&row, index))
            });
        })
    }
});

/// What turns the biased variance of `count` values into the unbiased one.
pub(crate) fn correction(count: usize) -> f32 {
    count as f32 / (count - 1) as f32
}

/// (x): writes each channel's mean and biased variance. A guarded run fails unless the unbiased one is finite.
pub(crate) const MEASURE: Kernel<Normalisation> = kernel!(measure_channels, Normalisation, |work, norm| {
    let (mut channel, mut finite) = (0, true);
    // SAFETY: the groups are the channels, in order, and the moments have room for each.
    norm.groups.each(work, work.operands(), |group| unsafe {
        let Moments { mean, residual, variance } = group.moments(group.count as f32);
        let [mean_out, variance_out] = norm.moments(work, channel);
        (*mean_out, *variance_out) = (mean + residual, variance.in_unit(1.0));
        // A mean that is not finite leaves the variance so too.
        finite &= (*variance_out * correction(group.count)).is_finite();
        channel += 1;
    })?;
    require(finite || !work.context.guarded, Error::NotFinite)
});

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
        (unsafe { row.get(0, index) } - self.mean - self.residual) * self.scale
    }
}

/// Writes operand 3.
#[inline(always)]
unsafe fn write_each(row: &Row, formula: impl Fn(&Row, usize) -> f32) {
    let row = *row;
    // SAFETY: the caller vouches for the row.
    (0..row.count).for_each(|index| unsafe { row.at::<f32>(3, index).write(formula(&row, index)) });
}
