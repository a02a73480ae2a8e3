//! Layer norm, batch norm, and batch norm's running statistics.

use super::{Lowering, ONE, ZERO, group_size};
use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::gpu::kernels::{Arguments, Formula};
use crate::graph::Code;
use crate::graph::node::Slot;
use crate::graph::op::Named;
use crate::ops::attributes::{BatchNorm, LayerNorm};
use crate::ops::norm::batch::follows_x;

/// A vector with a value for each channel, as a view that broadcasts to `x`.
pub(super) fn per_channel(vector: Descriptor, x: &Descriptor) -> Descriptor {
    let mut view = Descriptor { rank: x.rank - 1, ..vector };
    view.shape[1..].fill(1);
    view
}

/// The means and the variances of an f32[2, C].
fn rows(moments: Descriptor) -> [Descriptor; 2] {
    [0, 1].map(|row| moments.narrow(0, row, 1).without_axes(1))
}

/// Turns a biased variance of `count` samples into the unbiased one.
fn correction(count: usize) -> f32 {
    count as f32 / (count - 1) as f32
}

/// `x`, with the mean and the variance of each of its groups.
#[derive(Clone, Copy)]
struct Norm {
    x: Descriptor,
    mean: Descriptor,
    variance: Descriptor,
    epsilon: f32,
    /// `WideStandardize` if the variances are wide sums.
    standardize: Formula,
}

impl Norm {
    fn formula(&self) -> Arguments {
        self.standardize.arguments().with_settings(self.epsilon, 0.0)
    }

    /// The operands for the standardised `x` times `factor`.
    fn times(&self, factor: Descriptor) -> [Descriptor; 4] {
        [self.x, self.mean, self.variance, factor]
    }
}

impl Lowering<'_, '_> {
    pub(super) fn layer_norm(&mut self, slot: &Slot, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        let x = inputs[0];
        let LayerNorm { axes, epsilon } = Named::of(&slot.attributes);
        let within = u8::MAX << (x.rank() - axes);
        let [mean, variance] = [(); 2].map(|()| self.reduced_scratch(&x, within));
        self.measure(x, group_size(&x, &mean), [mean, variance])?;
        let norm = Norm { x, mean, variance, epsilon, standardize: Formula::WideStandardize };
        match slot.code() {
            Code::LayerNorm => self.normalize(norm, &inputs[1..], out),
            Code::LayerNormGradient => self.norm_gradient(norm, inputs[1], inputs.get(2).copied(), true, out),
            _ => self.reduce(norm.formula(), out, &norm.times(inputs[1])),
        }
    }

    pub(super) fn batch_norm(&mut self, slot: &Slot, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        let x = inputs[0];
        let spread = |vector: &Descriptor| per_channel(*vector, &x);
        let [mean, variance] = rows(inputs[1]).each_ref().map(spread);
        let norm = Norm {
            x,
            mean,
            variance,
            epsilon: BatchNorm::of(&slot.attributes).epsilon,
            standardize: Formula::Standardize,
        };
        match slot.code() {
            Code::BatchNorm => {
                self.normalize(norm, &inputs[2..].iter().map(spread).collect::<std::vec::Vec<_>>(), out)
            }
            Code::BatchNormGradient => {
                let moments_follow_x = self.graph.context.training && follows_x(&slot.attributes);
                self.norm_gradient(norm, inputs[2], inputs.get(3).map(spread), moments_follow_x, out)
            }
            _ => self.reduce(norm.formula(), spread(&out), &norm.times(inputs[2])),
        }
    }

    /// `affine` is the weight and the bias, if any.
    fn normalize(&mut self, norm: Norm, affine: &[Descriptor], out: Descriptor) -> Result<()> {
        self.map(norm.formula(), out, &norm.times(*affine.first().unwrap_or(&ONE)))?;
        affine.get(1).map_or(Ok(()), |&bias| self.map(Formula::Add.arguments(), out, &[out, bias]))
    }

    /// `out` may be the memory of `x` or of `gradient`.
    fn norm_gradient(
        &mut self,
        norm: Norm,
        gradient: Descriptor,
        weight: Option<Descriptor>,
        moments_follow_x: bool,
        out: Descriptor,
    ) -> Result<()> {
        let weight = weight.unwrap_or(ONE);
        if !moments_follow_x {
            return self.map(norm.formula(), out, &[gradient, ZERO, norm.variance, weight]);
        }
        let standard = self.scratch(&out);
        let [shift, correlation] = [(); 2].map(|()| self.scratch(&norm.mean));
        self.map(norm.formula(), standard, &norm.times(ONE))?;
        self.map(Formula::Mul.arguments(), out, &[gradient, weight])?;
        self.mean(Formula::Copy, shift, &[out])?;
        self.mean(Formula::Mul, correlation, &[out, standard])?;
        self.map(Formula::Decorrelate.arguments(), out, &[out, shift, standard, correlation])?;
        self.map(norm.formula(), out, &[out, ZERO, norm.variance, ONE])
    }

    /// The samples that each channel's moments come from; 0 if the running ones serve.
    fn sample_count(&self, x: &Descriptor) -> usize {
        if self.graph.context.training { x.len() / x.shape[1].max(1) } else { 0 }
    }

    pub(super) fn moments(&mut self, code: Code, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        let (x, rows) = (inputs[0], rows(out));
        let count = if code == Code::Moments { self.sample_count(&x) } else { 0 };
        require(count != 1, Error::Batch)?;
        if count == 0 {
            let running = &inputs[inputs.len() - 2..];
            return running.iter().zip(rows).try_for_each(|(&vector, row)| self.copy(vector, row));
        }
        self.measure(x, count as f32, rows.map(|row| per_channel(row, &x)))?;
        self.narrow(rows[1])?;
        if self.graph.context.guarded {
            // Rounded down, so that the corrected variance is finite too.
            self.check_within(rows[1], (f32::MAX / correction(count)).next_down())?;
        }
        Ok(())
    }

    pub(super) fn update_running_moments(
        &mut self,
        inputs: &[Descriptor],
        out: Descriptor,
        momentum: f32,
    ) -> Result<()> {
        let count = self.sample_count(&inputs[0]);
        if count < 2 {
            return Ok(());
        }
        for ((&running, row), factor) in inputs[1..].iter().zip(rows(out)).zip([1.0, correction(count)]) {
            self.map(
                Formula::Blend.arguments().with_settings(momentum, factor).persistent(),
                running,
                &[running, row],
            )?;
        }
        Ok(())
    }
}
