//! `LSTM`, `GRU` and `RNN`. Their tensors hold both directions, and have their gates in another order than ours.

use super::{Importer, Node, Several, Value, shapes};
use crate::host::builder::compose::{Cell, Recurrence, RecurrentLayer};
use crate::host::error::{Result, malformed, unsupported};
use crate::host::import::onnx::file::shown;
use std::vec::Vec;
use std::{format, vec};

pub(super) fn lstm<'a>(to: &mut Importer<'a>, node: &'a Node) -> Several {
    if to.optional(node, 7)?.is_some() {
        return Err(unsupported("peepholes"));
    }
    // From input, output, forget and cell.
    convert(to, node, Cell::Lstm { clip: 0.0 }, &[0, 2, 3, 1])
}

pub(super) fn gru<'a>(to: &mut Importer<'a>, node: &'a Node) -> Several {
    // From update, reset and new.
    convert(to, node, Cell::Gru { linear_before_reset: node.flag("linear_before_reset", false)? }, &[1, 0, 2])
}

pub(super) fn plain<'a>(to: &mut Importer<'a>, node: &'a Node) -> Several {
    let activations = node.attributes.iter().find(|attribute| attribute.name == "activations");
    let is_relu = activations.is_some_and(|activations| activations.shown_value().starts_with("Relu"));
    convert(to, node, if is_relu { Cell::Relu } else { Cell::Tanh }, &[0])
}

/// One direction of a layer.
struct Direction<'g> {
    index: usize,
    is_reverse: bool,
    /// Which of the file's gates each of ours is.
    gates: &'g [usize],
    units: usize,
}

impl Direction<'_> {
    /// Its part of a tensor, from the gate `first` on, in our order. A constant's name gains `role`.
    fn tensor(&self, to: &mut Importer, all: &Value, first: usize, role: &str) -> Result<usize> {
        let own = shapes::select(to, all, 0, self.index)?;
        let rows = |gate: usize| {
            [(first + gate) * self.units, (first + gate + 1) * self.units, 1].map(|row| row as isize)
        };
        let parts =
            self.gates.iter().map(|&gate| to.slice(&own, 0, rows(gate))).collect::<Result<Vec<_>>>()?;
        let mut joined = to.concat(&parts, 0)?;
        if let (Value::Constant(joined), Some(all)) = (&mut joined, all.constant()) {
            *joined = joined.named(&format!(
                "{}.{role}{}",
                all.name,
                if self.is_reverse { "_reverse" } else { "" }
            ));
        }
        to.float(&joined)
    }

    /// Its part of a first state, unless that is zeros. One that only repeats along the batch is given once.
    fn state(&self, to: &mut Importer, all: Option<&Value>, axis: usize) -> Result<Option<usize>> {
        let Some(all) = all else { return Ok(None) };
        if to.layout(all).rank() != 3 {
            return Err(malformed("a first state needs 3 axes"));
        }
        let mut own = shapes::select(to, all, axis, self.index)?;
        if let Some(core) = own.constant().map(|own| own.core()) {
            if to.budget.numbers(&core)?.iter().all(|&value| value == 0.0) {
                return Ok(None);
            }
            own = to.slice(&own, 0, [0, core.layout.shape()[0] as isize, 1])?;
        }
        to.float(&own).map(Some)
    }
}

fn convert<'a>(to: &mut Importer<'a>, node: &'a Node, cell: Cell, gates: &[usize]) -> Several {
    let directions: &[bool] = match node.text("direction", "forward")? {
        "forward" => &[false],
        "reverse" => &[true],
        "bidirectional" => &[false, true],
        other => return Err(unsupported(format!("direction={}", shown(other)))),
    };
    let (x, is_batch_first) = (to.operand(node, 0)?, node.flag("layout", false)?);
    let x = to.builder.permute(x, if is_batch_first { &[0, 1, 2] } else { &[1, 0, 2] })?;
    let [batch, time, features] = [0, 1, 2].map(|axis| to.builder.shape(x)[axis]);
    if to.list(node, 4, "sequence_lens")?.iter().flatten().any(|&length| length != time as i64) {
        return Err(unsupported("sequences of several lengths"));
    }
    let (weights, recurrent, biases) = (to.input(node, 1)?, to.input(node, 2)?, to.optional(node, 3)?);
    let (count, units) = (directions.len(), to.shape(&recurrent).last().copied().unwrap_or(0));
    let rows = gates.len() * units;
    if to.shape(&weights) != [count, rows, features]
        || to.shape(&recurrent) != [count, rows, units]
        || biases.as_ref().is_some_and(|biases| to.shape(biases) != [count, 2 * rows])
    {
        return Err(malformed(format!("its weights do not suit {features} features and {units} units")));
    }
    let (states, state_axis) = ([to.optional(node, 5)?, to.optional(node, 6)?], usize::from(is_batch_first));
    let mut layers = Vec::new();
    for (index, &is_reverse) in directions.iter().enumerate() {
        let direction = Direction { index, is_reverse, gates, units };
        let bias = |to: &mut Importer, first, role| {
            biases.as_ref().map(|all| direction.tensor(to, all, first, role)).transpose()
        };
        let layer = RecurrentLayer {
            cell,
            weight_ih: direction.tensor(to, &weights, 0, "weight_ih")?,
            weight_hh: direction.tensor(to, &recurrent, 0, "weight_hh")?,
            bias_ih: bias(to, 0, "bias_ih")?,
            bias_hh: bias(to, gates.len(), "bias_hh")?,
            initial_hidden: direction.state(to, states[0].as_ref(), state_axis)?,
            initial_cell: direction.state(to, states[1].as_ref(), state_axis)?,
            reverse: is_reverse,
        };
        layers.push(to.builder.recurrent(x, &layer)?);
    }

    // The directions lie side by side, as the layer after them wants.
    let mut output =
        |part: fn(&Recurrence) -> Option<usize>, shape: &[usize], time_first: &[i32]| -> Result<_> {
            let Some(parts) = layers.iter().map(part).collect::<Option<Vec<_>>>() else { return Ok(None) };
            let joined = to.builder.concat(&parts, -1)?;
            let split = to.builder.reshape(joined, shape)?;
            Ok(Some(if is_batch_first { split } else { to.builder.permute(split, time_first)? }.into()))
        };
    Ok(vec![
        output(|layer| Some(layer.sequence), &[batch, time, count, units], &[1, 2, 0, 3])?,
        output(|layer| Some(layer.hidden), &[batch, count, units], &[1, 0, 2])?,
        output(|layer| layer.cell, &[batch, count, units], &[1, 0, 2])?,
    ])
}
