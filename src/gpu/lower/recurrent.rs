//! Recurrent layers. Every step's frame is kept in scratch space, so the products with `x`, and the weights' gradients,
//! are one launch each. A step then takes a product and a launch of the cell.

use super::walk::Walk;
use super::{Lowering, ZERO};
use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::gpu::kernels::{Formula, Kernel};
use crate::graph::node::Slot;
use crate::kernel::matmul::batched::Form;
use crate::kernel::recurrent::{CHUNK, Sizes, WEIGHT_HH, WEIGHT_IH, X};
use crate::ops::recurrent::gradient::{part, regions, tape_parts};
use crate::ops::recurrent::{Cell, parts_of_start};

/// Each step has launches of its own, which the host holds.
const MOST_STEPS: usize = 1 << 14;

const BY_TRANSPOSE: [Form; 3] = [Form::PLAIN, Form::TRANSPOSED, Form::PLAIN];
const PLAIN: [Form; 3] = [Form::PLAIN; 3];
const OUTER: [Form; 3] = [Form::TRANSPOSED, Form::PLAIN, Form::PLAIN];

/// What a launch of cell.wgsl does.
#[derive(Clone, Copy)]
enum Stage {
    Plain,
    PlainGradient,
    Lstm,
    LstmGradient,
    GruGates,
    Gru,
    GruAfterGates,
    GruGradient,
    ResetGradient,
}

struct Layer {
    cell: Cell,
    sizes: Sizes,
    /// In the order of the steps.
    x: Descriptor,
    weight_ih: Descriptor,
    weight_hh: Descriptor,
    /// `[samples, steps + 1, values]`: a state, and both projections.
    frames: Descriptor,
    /// `[samples, values]`.
    biases: Descriptor,
}

fn shaped(shape: &[usize]) -> Descriptor {
    let mut layout = Descriptor { rank: shape.len() as u8, ..ZERO };
    layout.shape[..shape.len()].copy_from_slice(shape);
    layout
}

/// `count` rows of a result or a tape, from `first` on, as `[samples, groups, values]`.
fn grouped_rows(whole: &Descriptor, first: usize, [groups, count]: [usize; 2]) -> Descriptor {
    let mut view = whole.narrow(1, first, groups);
    (view.shape[2], view.strides[1]) = (count * whole.shape[2], count as isize * whole.strides[1]);
    view
}

/// The same for one group, as `[samples, values]`.
fn rows(whole: &Descriptor, first: usize, count: usize) -> Result<Descriptor> {
    grouped_rows(whole, first, [1, count]).select(1, 0)
}

impl Layer {
    /// Of a sequence that is in the order of `x`.
    fn in_order(&self, sequence: Descriptor) -> Result<Descriptor> {
        if self.sizes.reverse != 0 { sequence.flip(1) } else { Ok(sequence) }
    }

    /// `count` rows of one frame, from `first` on.
    fn frame(&self, step: usize, first: usize, count: usize) -> Result<Descriptor> {
        self.frames.narrow(2, first * self.sizes.units, count * self.sizes.units).select(1, step as isize)
    }

    /// The same of every step's frame.
    fn all_frames(&self, first: usize, count: usize) -> Descriptor {
        self.frames.narrow(2, first * self.sizes.units, count * self.sizes.units).narrow(
            1,
            0,
            self.sizes.steps,
        )
    }

    fn hidden_weights(&self, first: usize, count: usize) -> Descriptor {
        self.weight_hh.narrow(0, first * self.sizes.units, count * self.sizes.units)
    }
}

impl Lowering<'_, '_> {
    pub(super) fn recurrent(&mut self, slot: &Slot, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        let layer = self.recurrent_layer(slot, inputs, &out)?;
        let (sizes, mut parts) = (&layer.sizes, [ZERO; 2]);
        if let Some(start) = inputs.get(3) {
            let places = parts_of_start(sizes, start)?.into_iter().zip([sizes.state(), 2 * sizes.width()]);
            for (part, (first, count)) in parts.iter_mut().zip(places) {
                *part = first.map_or(ZERO, |first| start.narrow(start.rank() - 1, first, count));
            }
        }
        self.run_steps(&layer, parts)?;
        self.copy(layer.frame(sizes.steps, 0, sizes.states)?, rows(&out, 0, sizes.states)?)?;
        self.copy(layer.biases, rows(&out, sizes.bias_row(), 2 * sizes.gates)?)?;
        if sizes.sequence != 0 {
            let hidden = layer.frames.narrow(1, 1, sizes.steps).narrow(2, 0, sizes.units);
            self.copy(hidden, layer.in_order(out.narrow(1, sizes.states, sizes.steps))?)?;
        }
        if sizes.history != 0 {
            let states =
                layer.all_frames(0, sizes.states).slice(1, 0, sizes.steps as isize, CHUNK as isize)?;
            self.copy(states, grouped_rows(&out, sizes.history_row(), [sizes.chunks(), sizes.states]))?;
        }
        Ok(())
    }

    pub(super) fn recurrent_tape(
        &mut self,
        slot: &Slot,
        inputs: &[Descriptor],
        out: Descriptor,
    ) -> Result<()> {
        let mut parts = tape_parts(&out, &slot.attributes).into_iter().zip(inputs);
        parts.try_for_each(|([first, count], source)| {
            self.copy(source.narrow(1, first, count), out.narrow(1, first, count))
        })
    }

    pub(super) fn recurrent_gradient(
        &mut self,
        slot: &Slot,
        inputs: &[Descriptor],
        out: Descriptor,
    ) -> Result<()> {
        if inputs[X].is_empty() {
            return self.fill(out, 0.0);
        }
        let (layer, tape) = (self.recurrent_layer(slot, inputs, &inputs[3])?, &inputs[3]);
        let (sizes, regions) = (&layer.sizes, regions(&layer.sizes, &slot.attributes)?);
        let Sizes { states, gates, units, .. } = *sizes;
        let gradient_of = |operand: usize, like: &Descriptor| {
            let view = part(sizes, &regions, operand, like);
            Descriptor { offset: out.offset + view.offset, ..view }
        };
        let to_start = gradient_of(3, &shaped(&[layer.frames.shape[2]]));
        self.run_steps(
            &layer,
            [rows(tape, sizes.history_row(), states)?, rows(tape, sizes.bias_row(), 2 * gates)?],
        )?;
        self.run_steps_back(&layer, tape, to_start.narrow(1, 0, sizes.state()))?;

        let to_input = layer.all_frames(states, gates);
        let has_own = sizes.is_gru() && !sizes.resets_first();
        let to_hidden = if has_own { layer.all_frames(states + gates, gates) } else { to_input };
        for (first, projections) in [(states, to_input), (states + gates, to_hidden)] {
            let to_bias = to_start.narrow(1, first * units, sizes.width());
            self.reduce(Formula::Copy.arguments(), to_bias, &[projections.transpose(0, 1)?])?;
        }
        if regions.wants(X) {
            self.product(PLAIN, &[to_input, layer.weight_ih], layer.in_order(gradient_of(X, &layer.x))?)?;
        }
        if regions.wants(WEIGHT_IH) {
            self.product(OUTER, &[to_input, layer.x], gradient_of(WEIGHT_IH, &layer.weight_ih))?;
        }
        if regions.wants(WEIGHT_HH) {
            let split = if sizes.resets_first() { 2 * units } else { sizes.width() };
            for (first, count, source) in [(0, split, 0), (split, sizes.width() - split, states + gates)] {
                let to_weights = gradient_of(WEIGHT_HH, &layer.weight_hh).narrow(0, first, count);
                self.product(
                    OUTER,
                    &[to_hidden.narrow(2, first, count), layer.all_frames(source, 1)],
                    to_weights,
                )?;
            }
        }
        Ok(())
    }

    /// `whole` is the result or the tape.
    fn recurrent_layer(&mut self, slot: &Slot, inputs: &[Descriptor], whole: &Descriptor) -> Result<Layer> {
        let cell = Cell::of(slot.code()).ok_or(Error::DeviceUnsupported)?;
        let sizes = cell.sizes(&inputs[X], &inputs[WEIGHT_HH], &slot.attributes);
        require(sizes.steps <= MOST_STEPS, Error::DeviceUnsupported)?;
        require(whole.strides[1] == sizes.units as isize, Error::Batch)?;
        let frames = [sizes.samples, sizes.steps + 1, sizes.state() + 2 * sizes.width()];
        let layer = Layer {
            cell,
            sizes,
            x: inputs[X],
            weight_ih: inputs[WEIGHT_IH],
            weight_hh: inputs[WEIGHT_HH],
            frames: self.scratch(&shaped(&frames)),
            biases: self.scratch(&shaped(&[sizes.samples, 2 * sizes.width()])),
        };
        Ok(Layer { x: layer.in_order(layer.x)?, ..layer })
    }

    /// `gradients` are operands b to d.
    fn launch_cell(
        &mut self,
        layer: &Layer,
        step: usize,
        stage: Stage,
        gradients: &[Descriptor],
    ) -> Result<()> {
        let (sizes, frame) = (&layer.sizes, layer.frame(step, 0, 1)?);
        let walk = Walk::new(
            frame.shape(),
            &frame,
            &[&[layer.biases.narrow(1, 0, sizes.units)], gradients].concat(),
        );
        let integers =
            [sizes.units, stage as usize, layer.frames.shape[2], sizes.variant].map(|number| number as i32);
        let arguments =
            Formula::Copy.arguments().with_integers(integers).with_settings(sizes.limit.get(), 0.0);
        self.launch_over(Kernel::Cell, &walk, arguments)
    }

    /// A product whose own scratch space the next may use again.
    fn step_product(&mut self, forms: [Form; 3], operands: [Descriptor; 2], out: Descriptor) -> Result<()> {
        let scratch_end = self.scratch_end;
        self.product(forms, &operands, out).map(|()| self.scratch_end = scratch_end)
    }

    fn run_steps(&mut self, layer: &Layer, [initial, biases]: [Descriptor; 2]) -> Result<()> {
        let Sizes { states, gates, steps, .. } = layer.sizes;
        self.copy(initial, layer.frame(0, 0, states)?)?;
        self.copy(biases, layer.biases)?;
        self.product(BY_TRANSPOSE, &[layer.x, layer.weight_ih], layer.all_frames(states, gates))?;
        // Each is a product, by its source's row and its first and number of gates, and the stage that follows it.
        let stages: &[_] = match layer.cell {
            Cell::Plain => &[([0, 0, 1], Stage::Plain)],
            Cell::Lstm => &[([0, 0, 4], Stage::Lstm)],
            Cell::Gru if layer.sizes.resets_first() => {
                &[([0, 0, 2], Stage::GruGates), ([4, 2, 1], Stage::GruAfterGates)]
            }
            Cell::Gru => &[([0, 0, 3], Stage::Gru)],
        };
        for step in 0..steps {
            for &([source, first, count], stage) in stages {
                let operands = [layer.frame(step, source, 1)?, layer.hidden_weights(first, count)];
                self.step_product(BY_TRANSPOSE, operands, layer.frame(step, states + gates + first, count)?)?;
                self.launch_cell(layer, step, stage, &[])?;
            }
        }
        Ok(())
    }

    /// Leaves the projections' gradients in the frames, and that of the initial state in `carried`.
    fn run_steps_back(&mut self, layer: &Layer, tape: &Descriptor, carried: Descriptor) -> Result<()> {
        let Sizes { states, steps, units, .. } = layer.sizes;
        let to_hidden = carried.narrow(1, 0, units);
        let product = self.scratch(&to_hidden);
        self.copy(rows(tape, 0, states)?, carried)?;
        self.fill(product, 0.0)?;
        // Each is a stage, and the product that follows it, by its source's row and its first and number of gates.
        let stages: &[_] = match layer.cell {
            Cell::Plain => &[(Stage::PlainGradient, [1, 0, 1])],
            Cell::Lstm => &[(Stage::LstmGradient, [2, 0, 4])],
            Cell::Gru if layer.sizes.resets_first() => {
                &[(Stage::GruGradient, [3, 2, 1]), (Stage::ResetGradient, [1, 0, 2])]
            }
            Cell::Gru => &[(Stage::GruGradient, [4, 0, 3])],
        };
        for step in (0..steps).rev() {
            let added = if layer.sizes.sequence != 0 {
                rows(tape, states + layer.sizes.time(step), 1)?
            } else {
                ZERO
            };
            for &(stage, [source, first, count]) in stages {
                self.launch_cell(layer, step, stage, &[to_hidden, added, product])?;
                self.step_product(
                    PLAIN,
                    [layer.frame(step, source, count)?, layer.hidden_weights(first, count)],
                    product,
                )?;
            }
        }
        self.map(Formula::Add.arguments(), to_hidden, &[to_hidden, product])
    }
}
