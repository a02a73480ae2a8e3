//! Turns a run's nodes into kernel launches, for every back end alike.
//!
//! A value here is a `Descriptor` whose offset counts from the start of the device's memory.

mod classify;
mod compare;
mod launch;
mod lookup;
mod moments;
mod norm;
mod product;
mod recurrent;
mod walk;
mod window;

pub(super) use product::{Gemm, Matrix};

use super::addresses::Addresses;
use super::kernels::{Arguments, Control, Fold, Formula, Kernel, plain_maps};
use crate::error::{Error, Result, require};
use crate::graph::backend::{Fault, Outcome};
use crate::graph::node::{Slot, mark};
use crate::graph::op::Named;
use crate::graph::{Code, Id, RawGraph, updates};
use crate::kernel::update::largest_gradient;
use crate::ops::attributes::{self, Axis, Reduction};
use crate::ops::views::{select_layout, slice_layout};
use crate::{DType, Descriptor};
use std::vec::Vec;
use walk::Walk;

#[allow(clippy::large_enum_variant, reason = "nearly every step is a launch")]
pub(super) enum Step {
    Launch {
        kernel: Kernel,
        workgroups: u32,
        arguments: Arguments,
    },
    /// Only for a device that has a BLAS.
    Gemm(Gemm),
}

/// The steps of one entry at one batch size.
pub(super) struct Program {
    pub steps: Vec<Step>,
    /// The memory that they need, scratch space included.
    pub bytes: usize,
}

struct Lowering<'g, 'a> {
    graph: &'g RawGraph<'a>,
    addresses: &'g Addresses,
    has_blas: bool,
    node: Id,
    /// The first free word. Scratch space lasts for one node.
    scratch_end: usize,
    program: Program,
}

/// The scalar that stands in for an operand that a formula does not use.
const ZERO: Descriptor = Descriptor::scalar(DType::F32);
const ONE: Descriptor = Descriptor { offset: core::mem::offset_of!(Control, one) / 4, ..ZERO };

/// Lowers the active nodes, then their commits.
pub(super) fn lower(graph: &RawGraph, addresses: &Addresses, has_blas: bool) -> Outcome<Program> {
    let program = Program { steps: Vec::new(), bytes: addresses.end };
    let mut lowering = Lowering { graph, addresses, has_blas, node: 0, scratch_end: 0, program };
    for commits in [false, true] {
        for (id, slot) in (0..graph.next_id()).zip(graph.slots()) {
            let kernel = if commits { slot.op.commit } else { slot.op.prepare };
            if kernel.is_some() && slot.has(mark::ACTIVE) && slot.base == id {
                (lowering.node, lowering.scratch_end) = (id, addresses.end / 4);
                let inputs: Vec<_> =
                    slot.inputs().iter().map(|&input| addresses.view(graph, input)).collect();
                let lower = if commits { Lowering::commit } else { Lowering::compute };
                lower(&mut lowering, slot, &inputs, addresses.view(graph, id))
                    .map_err(|error| Fault::at(error, id))?;
            }
        }
    }
    Ok(lowering.program)
}

/// An f32 layout with the shape of `like`, dense and row-major from word `address`.
fn dense(like: &Descriptor, address: usize) -> Descriptor {
    let mut view = Descriptor { rank: like.rank, shape: like.shape, offset: address, ..ZERO };
    view.fill_dense_strides();
    view
}

/// How many elements of `x` go into each of `reduced`.
fn group_size(x: &Descriptor, reduced: &Descriptor) -> f32 {
    (x.len() / reduced.len().max(1)) as f32
}

impl Lowering<'_, '_> {
    fn compute(&mut self, slot: &Slot, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        use Code::*;
        let (code, attributes, context) = (slot.code(), &slot.attributes, &self.graph.context);
        let (x, copy) = (inputs.first().copied().unwrap_or(ZERO), Formula::Copy.arguments());
        // For the ops whose attributes these are.
        let (Axis { axis }, Reduction { correction, .. }) = (Named::of(attributes), Named::of(attributes));
        let [p, q, ..] = attributes.0.map(|word| f32::from_bits(word as u32));
        let own_formula = Formula::of(code).map(Formula::arguments).ok_or(Error::DeviceUnsupported);
        match code {
            Reshape => self.reshape(slot),
            Cast => self.cast(x, out),
            Carry => self.check_within(x, f32::MAX).and_then(|()| self.copy(x, out)),
            CheckFinite => self.check_within(x, largest_gradient(&context.update)),
            Seed if context.guarded => self.check_within(x, f32::MAX).and_then(|()| self.fill(out, 1.0)),
            Seed => self.fill(out, 1.0),
            Concat => self.lay_side_by_side(inputs, out, axis, 0),
            Pad => {
                let attributes::Pad { axis, before, value, .. } = Named::of(attributes);
                self.fill(out, value).and_then(|()| self.lay_side_by_side(inputs, out, axis, before))
            }
            SliceGradient => self.embed(x, out, slice_layout(&[&out], attributes)?),
            SelectGradient => self.embed(x, out, select_layout(&[&out], attributes)?),
            WindowsGradient => self.windows_gradient(x, out, attributes),
            Dropout if context.training => {
                let attributes::Dropout { probability, seed, ordinal } = Named::of(attributes);
                let formula =
                    Formula::Dropout.arguments().with_settings(probability, 1.0 / (1.0 - probability));
                let places = Descriptor { offset: 0, ..out };
                self.map(
                    formula.with_integers([seed as i32, ordinal as i32]),
                    out,
                    &[x, ZERO, ZERO, ZERO, places],
                )
            }
            Dropout => self.copy(x, out),
            Where | Mask if x.dtype() == DType::Bool => {
                let condition = self.scratch(&x);
                self.cast(x, condition)?;
                self.compute(slot, &[&[condition], &inputs[1..]].concat(), out)
            }
            Mask => self.map(own_formula?.with_settings(attributes.0[0] as f32, 0.0), out, inputs),
            Where => self.map(own_formula?, out, inputs),

            Compare => self.compare(slot, inputs, out),
            Argmax => self.argmax(x, out, axis),

            Sum => self.reduce(copy, out, inputs),
            Mean => self.exact_mean(x, out),
            Max => self.reduce(copy.folding(Fold::Largest), out, inputs),
            Min => self.reduce(copy.folding(Fold::Smallest), out, inputs),
            Variance => {
                let (mean, divisor) =
                    (self.scratch(&out), (group_size(&x, &out) - correction as f32).max(0.0));
                self.measure(x, divisor, [mean, out]).and_then(|()| self.narrow(out))
            }
            MeanGradient => self.map(
                Formula::Scale.arguments().with_settings(1.0 / group_size(&out, &x), 0.0),
                out,
                inputs,
            ),
            VarianceGradient => {
                let share = 2.0 / (group_size(&out, &inputs[1]) - correction as f32);
                self.map(Formula::ScaledProduct.arguments().with_settings(share, 0.0), out, inputs)
            }
            MseLoss => self.squares(inputs, x.len() as f32, out).and_then(|()| self.narrow(out)),
            L1Loss | HuberLoss | BceWithLogits => {
                self.reduce(own_formula?.with_settings(p, 0.0).divided_by(x.len() as f32), out, inputs)
            }
            MseGradient | L1Gradient | HuberGradient | BceGradient | BceTargetGradient => {
                self.map(own_formula?.with_settings(p, out.len() as f32), out, inputs)
            }
            Softmax | LogSoftmax | SoftmaxGradient | LogSoftmaxGradient => {
                self.softmax(code, inputs, out, axis)
            }
            CrossEntropy
            | SoftCrossEntropy
            | CrossEntropyGradient
            | SoftCrossEntropyGradient
            | ProbabilitiesGradient => self.cross_entropy(code, inputs, out),
            IndexSelect | Gather | IndexSelectGradient | GatherGradient => {
                self.lookup(code, inputs, out, axis)
            }

            Matmul | Linear | MatmulGradient => self.matmul(slot, inputs, out),
            Conv1d | Conv2d | ConvTranspose2d | ConvInputGradient | ConvWeightGradient => {
                self.convolve(slot, inputs, out)
            }
            MaxPool1d | MaxPool2d | AvgPool1d | AvgPool2d | MaxPoolGradient | AvgPoolGradient => {
                self.pool(slot, inputs, out)
            }
            ChannelSum => self.reduce(copy, norm::per_channel(out, &x), inputs),
            LayerNorm | LayerNormGradient | LayerNormWeightGradient => self.layer_norm(slot, inputs, out),
            BatchNorm | BatchNormGradient | BatchNormWeightGradient => self.batch_norm(slot, inputs, out),
            Lstm | Gru | Rnn => self.recurrent(slot, inputs, out),
            LstmGradient | GruGradient | RnnGradient => self.recurrent_gradient(slot, inputs, out),
            RecurrentTape => self.recurrent_tape(slot, inputs, out),
            Moments | FrozenMoments => self.moments(code, inputs, out),

            Accumulate => {
                self.check_within(x, largest_gradient(&context.update))?;
                self.map(Formula::Accumulate.arguments().persistent(), out, &[out, x])
            }
            SquareSum => {
                self.squares(&[x], 1.0, out)?;
                if let Some(&earlier) = inputs.get(1) {
                    self.map(Formula::WideAdd.arguments(), out, &[out, earlier])?;
                }
                self.check_within(out, f32::MAX)
            }
            Sgd | Momentum | Adam => self.update(copy, code, inputs, out, slot.op.commit.is_some()),
            plain_maps!() => self.map(own_formula?.with_settings(p, q), out, inputs),
            Custom
            | QuantizedConv2d
            | QuantizedDepthwiseConv2d
            | QuantizedLinear
            | WithScale
            | Quantize
            | Dequantize
            | Requantize
            | QuantizedAdd
            | QuantizedSub
            | QuantizedMul
            | QuantizedMaxPool2d
            | QuantizedAvgPool2d
            | QuantizedMean
            | QuantizedSoftmax
            | QuantizedSigmoid
            | QuantizedTanh
            | QuantizedHardSwish
            | QuantizedLeakyRelu
            | QuantizedClamp
            | QuantizedPad
            | QuantizedConcat
            | Rfft
            | ComplexMagnitude
            | ComplexPower
            | HannWindow
            | HammingWindow
            | Mel
            | Dct
            | Scratch
            | Packed => Err(Error::DeviceUnsupported),
            // These have no kernel.
            Input | Parameter | Frozen | State | Group | Arguments | End | Transpose | Permute | Slice
            | Select | Flip | Broadcast | Windows | StopGradient => Ok(()),
        }
    }

    fn commit(&mut self, slot: &Slot, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        match slot.code() {
            Code::Carry => self.map(Formula::Copy.arguments().persistent(), inputs[1], &[out]),
            Code::Moments => {
                self.update_running_moments(inputs, out, attributes::Moments::of(&slot.attributes).momentum)
            }
            code @ (Code::Sgd | Code::Momentum | Code::Adam) => {
                self.update(Formula::Copy.arguments().persistent(), code, inputs, out, false)
            }
            _ => Err(Error::DeviceUnsupported),
        }
    }

    /// Copies the largest batch, whatever the run's, since only then is the result dense.
    fn reshape(&mut self, slot: &Slot) -> Result<()> {
        let [x, out] = [slot.operands[0], self.node].map(|id| self.addresses.full_view(self.graph, id));
        if x.dtype() == DType::F32 {
            return self.copy(x, dense(&x, out.offset));
        }
        self.repack(x, out)
    }

    fn lay_side_by_side(
        &mut self,
        parts: &[Descriptor],
        out: Descriptor,
        axis: i32,
        mut start: usize,
    ) -> Result<()> {
        let axis = out.axis(axis)?;
        for &part in parts {
            self.copy(part, out.narrow(axis, start, part.shape[axis]))?;
            start += part.shape[axis];
        }
        Ok(())
    }

    /// Zeros, with `gradient` in `view` of them.
    fn embed(&mut self, gradient: Descriptor, out: Descriptor, view: Descriptor) -> Result<()> {
        require(view.same_shape(&gradient), Error::Batch)?;
        self.fill(out, 0.0)?;
        self.copy(gradient, view)
    }

    fn update(
        &mut self,
        arguments: Arguments,
        code: Code,
        inputs: &[Descriptor],
        state: Descriptor,
        rehearses: bool,
    ) -> Result<()> {
        let (weight, square_sum) = (inputs[0], inputs.get(2));
        let [first, second] = [0, 1].map(|moment| dense(&weight, state.offset + moment * weight.len()));
        let walk =
            Walk::new(weight.shape(), &weight, &[inputs[1], first, second, *square_sum.unwrap_or(&ZERO)]);
        let integers = [updates::moments(code) as i32, square_sum.is_some().into(), rehearses.into()];
        self.launch_over(
            Kernel::Update,
            &walk,
            arguments.with_integers(integers).with_settings(f32::MAX, 0.0),
        )
    }
}
