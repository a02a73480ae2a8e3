//! Layer norm and batch norm. Both split `x` into groups that each have one mean and one variance.
//!
//! Weights and biases broadcast to `x`. A result with the shape of `x` may be identical to an operand.

use super::arch::{Four, Lanes, Two};
use super::image::{Vector, step};
use super::reduce::SHORT_MOMENTS;
use super::reduce::blocks::{Abreast, Block, Job, Members, Place};
use super::reduce::groups::{Group, Groups, Moments};
use super::step::{ABSENT, Float, Kernel, Steps, Work, kernel, numbers};
use super::strided::{Axes, MAX_OPERANDS};
use super::{copy, strided};
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;
use core::cell::Cell;
use core::marker::PhantomData;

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
    pub fn prepare_weight_gradient(
        &self,
        steps: Steps,
        kernel: Kernel<Normalisation>,
        [x, gradient, out]: [&RawTensor; 3],
    ) -> Result<()> {
        copy::prepare_fill(steps, out, 0.0)?;
        self.prepare(steps, kernel, [x, gradient, out, ABSENT])
    }
}

/// Defines the kernels of a layer norm, which measures each group, and of a batch norm, which is given the moments.
macro_rules! kernels {
    ($($(#[$doc:meta])* $constant:ident = $name:ident: $formula:ident, $given:ident;)*) => {$(
        $(#[$doc])*
        pub(crate) const $constant: Kernel<Normalisation> = kernel!($name, Normalisation, |work, norm| {
            // SAFETY: the operands are the f32 tensors that the formula names.
            unsafe { norm.run::<$formula, $given>(work) }
        });
    )*};
}

const LAYERS: bool = false;
const CHANNELS: bool = true;

kernels! {
    LAYER_APPLY = layer_norm: Apply, LAYERS;
    LAYER_GRADIENT = layer_norm_gradient: Gradient, LAYERS;
    LAYER_WEIGHT_GRADIENT = layer_norm_weight_gradient: WeightGradient, LAYERS;
    BATCH_APPLY = batch_norm: Apply, CHANNELS;
    BATCH_GRADIENT = batch_norm_gradient: Gradient, CHANNELS;
    BATCH_WEIGHT_GRADIENT = batch_norm_weight_gradient: WeightGradient, CHANNELS;
    FROZEN_GRADIENT = frozen_norm_gradient: FrozenGradient, CHANNELS;
}

const DENSE: isize = size_of::<f32>() as isize;

impl Normalisation {
    #[inline(always)]
    unsafe fn run<F: Formula, const GIVEN: bool>(&self, work: &Work) -> Result<()> {
        let mut data = *work.operands();
        for (operand, default) in
            data[1..].iter_mut().zip(F::DEFAULTS).filter(|(operand, _)| operand.is_null())
        {
            *operand = default.as_ptr().cast_mut().cast();
        }
        let share = if GIVEN { 0.0 } else { 1.0 / self.groups.count as f32 };
        let job = Normalise::<F, GIVEN> {
            moments: self.moments(work),
            epsilon: self.epsilon.get(),
            share,
            formula: PhantomData,
        };
        // SAFETY: the caller vouches for the operands, and the defaults are only read.
        unsafe { self.groups.run(work, &data, &job) }
    }

    /// The means and the variances.
    #[inline(always)]
    fn moments(&self, work: &Work) -> [Vector; 2] {
        let vector =
            |tensor: usize| Vector { data: work.f32(tensor), step: self.moment_steps[tensor - MEANS] };
        [vector(MEANS), vector(VARIANCES)]
    }
}

/// Standardises each group, by moments that are `GIVEN` for each channel or else measured, and applies a formula.
#[derive(Clone, Copy)]
struct Normalise<F, const GIVEN: bool> {
    moments: [Vector; 2],
    epsilon: f32,
    /// 1 over the count, where the moments are measured.
    share: f32,
    formula: PhantomData<F>,
}

impl<F: Formula, const GIVEN: bool> Normalise<F, GIVEN> {
    #[inline(always)]
    fn standard<V: Lanes>(&self, mean: V, residual: V, variance: V, unit: f32) -> Standard<V, GIVEN> {
        let spread = variance.add(V::splat(self.epsilon * unit * unit)).sqrt();
        Standard { mean, residual, scale: V::splat(unit).div(spread) }
    }

    /// Several channels' moments are consecutive.
    #[inline(always)]
    unsafe fn given<V: Lanes>(&self, channel: usize) -> Standard<V, GIVEN> {
        let at = |vector: Vector| {
            if V::WIDTH == 1 { vector.at(channel) } else { vector.data.wrapping_add(channel) }
        };
        // SAFETY: the moments have a value for each channel.
        let (mean, variance) = unsafe { (V::load(at(self.moments[0])), V::load(at(self.moments[1]))) };
        self.standard(mean, V::splat(0.0), variance, 1.0)
    }
}

impl<F: Formula, const GIVEN: bool> Job for Normalise<F, GIVEN> {
    const LONGEST: usize = if GIVEN && !F::SUMS { usize::MAX } else { SHORT_MOMENTS };
    const ACROSS: [Option<isize>; MAX_OPERANDS] = if GIVEN { [Some(DENSE); _] } else { F::ACROSS_LAYERS };

    #[inline(always)]
    fn takes_four(&self) -> bool {
        !GIVEN || are_dense(&self.moments)
    }

    #[inline(always)]
    unsafe fn block<V: Abreast>(&self, block: &Block<V>, index: usize) -> bool {
        // SAFETY: the groups hold elements of the formula's operands, and those of a batch norm are its channels.
        unsafe {
            if GIVEN {
                return F::apply(block, self.given(index), false);
            }
            let [mean, residual, squares] = block.moments(self.share);
            let variance = squares.mul(V::splat(self.share));
            squares.sum().is_finite() && F::apply(block, self.standard(mean, residual, variance, 1.0), false)
        }
    }

    #[inline(never)]
    unsafe fn group(&self, group: &Group, index: usize) {
        // SAFETY: as above.
        unsafe {
            let standard = if GIVEN {
                self.given(index)
            } else {
                let Moments { mean, residual, variance } = group.moments(group.count as f32);
                let (variance, unit) = variance.with_unit();
                self.standard(mean, residual, variance, unit)
            };
            F::apply(group, standard, true);
        }
    }
}

#[inline(always)]
fn are_dense([means, variances]: &[Vector; 2]) -> bool {
    means.step == DENSE && variances.step == DENSE
}

/// What gives a group a mean of 0 and a variance of 1.
#[derive(Clone, Copy)]
struct Standard<V, const GIVEN: bool> {
    mean: V,
    /// What a measured `mean` lacks of the exact one.
    residual: V,
    scale: V,
}

impl<V: Abreast, const GIVEN: bool> Standard<V, GIVEN> {
    #[inline(always)]
    unsafe fn of(self, place: &Place<V>) -> V {
        // SAFETY: the caller vouches for the elements.
        let centred = unsafe { place.get(0) }.sub(self.mean);
        if GIVEN { centred } else { centred.sub(self.residual) }.mul(self.scale)
    }
}

/// What a kernel computes from the standardised `x`, which is operand 0.
trait Formula: Copy {
    /// What stands in for operands 1 and 2 if they are absent.
    const DEFAULTS: &[[f32; Four::WIDTH]; 2] = &[[1.0; _]; 2];
    /// As `Job::ACROSS`: layers share their weights.
    const ACROSS_LAYERS: [Option<isize>; MAX_OPERANDS] = [None, None, Some(0), None];
    /// Whether it adds up each group.
    const SUMS: bool = true;

    /// Unless it `must`, it gives false, and writes nothing, where a sum is not finite.
    ///
    /// # Safety
    /// The groups hold f32 elements of its operands.
    unsafe fn apply<V: Abreast, const GIVEN: bool>(
        groups: &impl Members<V>,
        standard: Standard<V, GIVEN>,
        must: bool,
    ) -> bool;
}

/// (x, weight?, bias?, result): the standardised `x`, times the weight, plus the bias.
#[derive(Clone, Copy)]
struct Apply;

impl Formula for Apply {
    const DEFAULTS: &[[f32; Four::WIDTH]; 2] = &[[1.0; _], [0.0; _]];
    const ACROSS_LAYERS: [Option<isize>; MAX_OPERANDS] = [None, Some(0), Some(0), None];
    const SUMS: bool = false;

    #[inline(always)]
    unsafe fn apply<V: Abreast, const GIVEN: bool>(
        groups: &impl Members<V>,
        standard: Standard<V, GIVEN>,
        _: bool,
    ) -> bool {
        // SAFETY: each place holds f32 elements of the operands.
        groups.each(
            #[inline(always)]
            move |place| unsafe { place.set(3, standard.of(place).mul(place.get(1)).add(place.get(2))) },
        );
        true
    }
}

/// (x, gradient, weight?, result): the gradient for `x`, where the moments do not depend on it.
#[derive(Clone, Copy)]
struct FrozenGradient;

impl Formula for FrozenGradient {
    const SUMS: bool = false;

    #[inline(always)]
    unsafe fn apply<V: Abreast, const GIVEN: bool>(
        groups: &impl Members<V>,
        standard: Standard<V, GIVEN>,
        _: bool,
    ) -> bool {
        // SAFETY: each place holds f32 elements of the operands.
        groups.each(
            #[inline(always)]
            move |place| unsafe { place.set(3, place.get(1).mul(place.get(2)).mul(standard.scale)) },
        );
        true
    }
}

/// As `FrozenGradient`, where it flows through the mean and the variance too.
#[derive(Clone, Copy)]
struct Gradient;

impl Formula for Gradient {
    #[inline(always)]
    unsafe fn apply<V: Abreast, const GIVEN: bool>(
        groups: &impl Members<V>,
        standard: Standard<V, GIVEN>,
        _: bool,
    ) -> bool {
        // SAFETY: each place holds f32 elements of the operands.
        unsafe {
            let total = groups.total(
                #[inline(always)]
                move |place| {
                    let weighted = place.get(1).mul(place.get(2));
                    Two(weighted, weighted.mul(standard.of(place)))
                },
            );
            let Two(shift, correlation) = total.sum.mul(Two::splat(1.0 / groups.count() as f32));
            groups.each(
                #[inline(always)]
                move |place| {
                    let centred = place.get(1).mul(place.get(2)).sub(shift);
                    place.set(3, centred.sub(standard.of(place).mul(correlation)).mul(standard.scale));
                },
            );
        }
        true
    }
}

/// (x, gradient, result): adds to the result.
#[derive(Clone, Copy)]
struct WeightGradient;

impl Formula for WeightGradient {
    #[inline(always)]
    unsafe fn apply<V: Abreast, const GIVEN: bool>(
        groups: &impl Members<V>,
        standard: Standard<V, GIVEN>,
        must: bool,
    ) -> bool {
        // SAFETY: each place holds f32 elements of the operands.
        unsafe {
            if !GIVEN {
                groups.each(
                    #[inline(always)]
                    move |place| place.add_to(2, place.get(1).mul(standard.of(place))),
                );
                return true;
            }
            let sum = groups
                .total(
                    #[inline(always)]
                    move |place| place.get(1).mul(standard.of(place)),
                )
                .sum;
            let writes = must || sum.sum().is_finite();
            if writes {
                groups.first().set(2, sum);
            }
            writes
        }
    }
}

/// What turns the biased variance of `count` values into the unbiased one.
pub(crate) fn correction(count: usize) -> f32 {
    count as f32 / (count - 1) as f32
}

/// (x): writes each channel's mean and biased variance. A guarded run fails unless the unbiased one is finite.
pub(crate) const MEASURE: Kernel<Normalisation> = kernel!(measure_channels, Normalisation, |work, norm| {
    let finite = &Cell::new(true);
    let job = Measure { moments: norm.moments(work), share: 1.0 / norm.groups.count as f32, finite };
    // SAFETY: the groups are the channels, in order, and the moments have room for each.
    unsafe { norm.groups.run(work, work.operands(), &job)? };
    require(finite.get() || !work.context.guarded, Error::NotFinite)
});

#[derive(Clone, Copy)]
struct Measure<'a> {
    moments: [Vector; 2],
    /// 1 over the count.
    share: f32,
    finite: &'a Cell<bool>,
}

impl Job for Measure<'_> {
    const LONGEST: usize = SHORT_MOMENTS;
    const ACROSS: [Option<isize>; MAX_OPERANDS] = [Some(DENSE); _];

    #[inline(always)]
    fn takes_four(&self) -> bool {
        are_dense(&self.moments)
    }

    #[inline(always)]
    unsafe fn block<V: Abreast>(&self, block: &Block<V>, channel: usize) -> bool {
        // SAFETY: the groups hold elements of `x`, and several channels' moments are consecutive.
        unsafe {
            let [mean, residual, squares] = block.moments(self.share);
            // The unbiased variance is at most this sum, give or take a rounding.
            if !(2.0 * squares.sum()).is_finite() {
                return false;
            }
            mean.add(residual).store(self.moments[0].at(channel));
            squares.mul(V::splat(self.share)).store(self.moments[1].at(channel));
        }
        true
    }

    #[inline(never)]
    unsafe fn group(&self, group: &Group, channel: usize) {
        // SAFETY: as above.
        unsafe {
            let Moments { mean, residual, variance } = group.moments(group.count as f32);
            let variance = variance.in_unit(1.0);
            (*self.moments[0].at(channel), *self.moments[1].at(channel)) = (mean + residual, variance);
            // A mean that is not finite leaves the variance so too.
            self.finite.update(|finite| finite && (variance * correction(group.count)).is_finite());
        }
    }
}
