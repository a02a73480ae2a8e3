//! Softmax and cross-entropy.

use super::{Lowering, ZERO};
use crate::Descriptor;
use crate::error::Result;
use crate::gpu::kernels::{Fold, Formula};
use crate::graph::Code;
use crate::ops::classify::class_axis;

impl Lowering<'_, '_> {
    /// Each lane's peak, and the sum of its powers once shifted by that.
    fn peak_and_total(&mut self, x: Descriptor, axis: usize) -> Result<[Descriptor; 2]> {
        let [peak, total] = [(); 2].map(|()| self.reduced_scratch(&x, 1 << axis));
        self.reduce(Formula::Copy.arguments().folding(Fold::Largest), peak, &[x])?;
        self.reduce(Formula::ShiftedPower.arguments(), total, &[x, peak])?;
        Ok([peak, total])
    }

    pub(super) fn softmax(
        &mut self,
        code: Code,
        inputs: &[Descriptor],
        out: Descriptor,
        axis: i32,
    ) -> Result<()> {
        let axis = out.axis(axis)?;
        if let [result, gradient] = *inputs {
            let (term, formula) = match code {
                Code::SoftmaxGradient => (Formula::Mul, Formula::SoftmaxGradient),
                _ => (Formula::Copy, Formula::LogSoftmaxGradient),
            };
            let total = self.reduced_scratch(&out, 1 << axis);
            self.reduce(term.arguments(), total, &[gradient, result])?;
            return self.map(formula.arguments(), out, &[result, gradient, total]);
        }
        let [peak, total] = self.peak_and_total(inputs[0], axis)?;
        let formula = if code == Code::Softmax { Formula::Softmax } else { Formula::LogSoftmax };
        self.map(formula.arguments(), out, &[inputs[0], peak, total])
    }

    pub(super) fn cross_entropy(&mut self, code: Code, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        let (logits, mut target, gradient) = (inputs[0], inputs[1], *inputs.get(2).unwrap_or(&ZERO));
        let axis = class_axis(&logits);
        let samples = logits.without_axes(1 << axis).len() as f32;
        if matches!(code, Code::CrossEntropy | Code::CrossEntropyGradient) {
            target = self.checked_indices(target, 1, logits.shape[axis])?.with_axis(axis, 1, 0)?;
        }
        let mut class = Descriptor { rank: logits.rank, shape: logits.shape, ..ZERO };
        class.strides[axis] = 1;

        let [peak, total] = self.peak_and_total(logits, axis)?;
        let shared = |formula: Formula| formula.arguments().with_settings(0.0, samples);
        match code {
            // With no classes too, the loss is NaN.
            _ if logits.is_empty() => self.fill(out, f32::NAN),
            Code::CrossEntropy | Code::SoftCrossEntropy => {
                let term =
                    if code == Code::CrossEntropy { Formula::LabelledLoss } else { Formula::WeightedLoss };
                self.reduce(term.arguments().divided_by(samples), out, &[logits, peak, total, target, class])
            }
            Code::ProbabilitiesGradient => {
                self.map(shared(Formula::ProbabilitiesGradient), out, &[logits, peak, total, gradient])
            }
            _ => {
                self.map(Formula::Softmax.arguments(), out, &[logits, peak, total])?;
                if code == Code::CrossEntropyGradient {
                    return self.map(
                        shared(Formula::LabelledGradient),
                        out,
                        &[out, gradient, ZERO, target, class],
                    );
                }
                self.reduce(Formula::Copy.arguments(), total, &[target])?;
                self.map(shared(Formula::WeightedGradient), out, &[out, gradient, total, target])
            }
        }
    }
}
