//! Recurrent layers, each as one op over a sequence.
//!
//! The operands are `x`, the two weights, and an optional `start`. That has an initial state, both biases, or the one
//! and then the other, for each sample or for all. The result has the rows that [`Sizes`] gives, and callers get views.

pub(crate) mod gradient;
pub(crate) mod record;

use super::attributes::Recurrent;
use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Definition, GradientRule, Named, Prepare, ShapeRule, all_f32};
use crate::kernel::recurrent::{self as kernel, Layer, Sizes};
use crate::kernel::step::{ABSENT, Float, Kernel};

const fn layer(code: Code, shape: ShapeRule, prepare: Prepare, gradient: GradientRule) -> Definition {
    Definition {
        arity: [3, 4],
        gradient_nodes: [4, 4, 4, 5],
        shape,
        prepare: Some(prepare),
        gradient: Some(gradient),
        ..Definition::new(code)
    }
}

pub(crate) static LSTM: Definition = layer(
    Code::Lstm,
    |inputs, attributes| shape(Cell::Lstm, inputs, attributes),
    |call| forward(call, Cell::Lstm, kernel::LSTM),
    |pass, operand| gradient::rule(pass, operand, &gradient::LSTM),
);
pub(crate) static GRU: Definition = layer(
    Code::Gru,
    |inputs, attributes| shape(Cell::Gru, inputs, attributes),
    |call| forward(call, Cell::Gru, kernel::GRU),
    |pass, operand| gradient::rule(pass, operand, &gradient::GRU),
);
pub(crate) static RNN: Definition = layer(
    Code::Rnn,
    |inputs, attributes| shape(Cell::Plain, inputs, attributes),
    |call| forward(call, Cell::Plain, kernel::RNN),
    |pass, operand| gradient::rule(pass, operand, &gradient::RNN),
);

/// The value is the number of its gates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cell {
    Plain = 1,
    Gru = 3,
    Lstm = 4,
}

impl Cell {
    /// Of a layer or of its gradient.
    pub fn of(code: Code) -> Option<Self> {
        match code {
            Code::Lstm | Code::LstmGradient => Some(Self::Lstm),
            Code::Gru | Code::GruGradient => Some(Self::Gru),
            Code::Rnn | Code::RnnGradient => Some(Self::Plain),
            _ => None,
        }
    }

    pub fn states(self) -> usize {
        1 + usize::from(self == Self::Lstm)
    }

    #[inline(never)]
    pub fn sizes(self, x: &Descriptor, weight_hh: &Descriptor, attributes: &Attributes) -> Sizes {
        let Recurrent { reverse, sequence, history, variant, clip } = Named::of(attributes);
        Sizes {
            samples: x.shape[0],
            steps: x.shape[1],
            features: x.shape[2],
            units: weight_hh.shape[1],
            gates: self as usize,
            states: self.states(),
            sequence: sequence as usize,
            history: history as usize,
            reverse: reverse as usize,
            variant: variant as usize,
            limit: Float::new(if clip == 0.0 { f32::INFINITY } else { clip }),
        }
    }
}

/// Where the initial state and the biases lie along the last axis of `start`, for those that it has.
pub(crate) fn parts_of_start(sizes: &Sizes, start: &Descriptor) -> Result<[Option<usize>; 2]> {
    match start.axis_from_end(1).0 {
        values if values == sizes.state() => Ok([Some(0), None]),
        values if values == 2 * sizes.width() => Ok([None, Some(0)]),
        values if values == sizes.state() + 2 * sizes.width() => Ok([Some(0), Some(sizes.state())]),
        _ => Err(Error::ShapeMismatch),
    }
}

fn shape(cell: Cell, inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let [x, weight_ih, weight_hh, start @ ..] = inputs else { return Err(Error::Argument) };
    let Recurrent { reverse, sequence, history, variant, clip } = Named::of(attributes);
    let suits_cell = if cell == Cell::Lstm { variant == 0 && clip >= 0.0 } else { clip == 0.0 };
    require(reverse | sequence | history | variant <= 1 && suits_cell, Error::Argument)?;
    require([x.rank, weight_ih.rank, weight_hh.rank] == [3, 2, 2], Error::ShapeMismatch)?;
    require(x.shape[1] != 0 && !weight_ih.is_empty(), Error::ShapeMismatch)?;
    let sizes = cell.sizes(x, weight_hh, attributes);
    let [rows, features] = [weight_ih.shape[0], weight_ih.shape[1]];
    require(sizes.units.checked_mul(sizes.gates) == Some(rows), Error::ShapeMismatch)?;
    require(weight_hh.shape[0] == rows && features == sizes.features, Error::ShapeMismatch)?;
    if let Some(start) = start.first() {
        let samples = start.axis_from_end(2).0;
        require(
            matches!(start.rank, 1 | 2) && (samples == 1 || samples == sizes.samples),
            Error::ShapeMismatch,
        )?;
        parts_of_start(&sizes, start)?;
    }
    let mut result = **x;
    (result.shape[1], result.shape[2]) = (sizes.rows(), sizes.units);
    Ok(result)
}

/// The numbers of a step on `x` and the weights. `samples` is the result or the tape.
#[inline(always)]
fn numbers(call: &Call, cell: Cell, samples: &Descriptor) -> Result<Layer> {
    let [x, weight_ih, weight_hh] = [0, 1, 2].map(|position| &call.optional(position).desc);
    let sizes = cell.sizes(x, weight_hh, call.attributes);
    // There are gaps between the rows only if the units follow the batch.
    require(samples.is_empty() || samples.strides[1] == sizes.units as isize, Error::Batch)?;
    let mut strides = [[samples.strides[0], 1]; 6];
    strides[kernel::X] = [x.strides[0], x.strides[2]];
    strides[kernel::WEIGHT_IH] = [weight_ih.strides[0], weight_ih.strides[1]];
    strides[kernel::WEIGHT_HH] = [weight_hh.strides[0], weight_hh.strides[1]];
    Ok(Layer { sizes, strides, time_stride: x.strides[1] })
}

fn forward(call: &Call, cell: Cell, kernel: Kernel<Layer>) -> Result<()> {
    let (mut layer, start) = (numbers(call, cell, &call.out.desc)?, call.optional(3));
    if call.out.desc.is_empty() {
        return Ok(());
    }
    let (mut initial, mut biases) = (ABSENT, *ABSENT);
    if call.inputs.len() > 3 {
        let ((samples, sample_stride), (_, stride)) =
            (start.desc.axis_from_end(2), start.desc.axis_from_end(1));
        let strides = [if samples == 1 { 0 } else { sample_stride }, stride];
        (layer.strides[kernel::INITIAL], layer.strides[kernel::BIASES]) = (strides, strides);
        let [state, first_bias] = parts_of_start(&layer.sizes, &start.desc)?;
        initial = state.map_or(ABSENT, |_| start);
        if let Some(first) = first_bias {
            // Only its first element's address counts.
            biases = *start;
            biases.desc.offset = start.desc.offset.wrapping_add_signed(stride.wrapping_mul(first as isize));
        }
    }
    let tensors = [call.optional(0), call.optional(1), call.optional(2), call.out, initial, &biases];
    call.steps.emit(kernel.with(&layer), &tensors, &[])
}
