//! The float LSTM, in the one form that TFLite Micro runs.

use super::importer::Importer;
use super::schema::{Operator, Tensor, VARIABLE};
use super::{names, operators};
use crate::DType;
use crate::graph::op::Attributes;
use crate::host::builder::compose::{Cell, RecurrentLayer};
use crate::host::error::{Result, malformed};
use crate::ops::carry::CARRY;
use core::ops::Range;
use std::format;
use std::vec::Vec;

/// The operator's inputs. Each weight and bias is a tensor for each gate, in PyTorch's order.
const INPUT_WEIGHTS: Range<usize> = 1..5;
const HIDDEN_WEIGHTS: Range<usize> = 5..9;
const PEEPHOLES: Range<usize> = 9..12;
const BIASES: Range<usize> = 12..16;
const PROJECTION: Range<usize> = 16..18;
const STATES: [usize; 2] = [18, 19];
const NORMS: Range<usize> = 20..24;

/// The fields of its options.
const ACTIVATION: u16 = 0;
const CELL_CLIP: u16 = 1;
const TIME_MAJOR: u16 = 3;
const DIAGONAL: u16 = 5;
const TANH: u8 = 4;

const TIME_AND_BATCH: [i32; 3] = [1, 0, 2];

/// Whether an operator keeps its state in this input.
pub(super) fn is_state(operator: &Operator, position: usize) -> bool {
    operator.number == operators::UNIDIRECTIONAL_SEQUENCE_LSTM && STATES.contains(&position)
}

/// What sets an operator apart from the form that we have.
pub(super) fn oddity(operator: &Operator) -> Option<&'static str> {
    let has = |mut inputs: Range<usize>| inputs.any(|position| operator.optional(position).is_some());
    let oddities = [
        (operator.optional(INPUT_WEIGHTS.start).is_none(), "with no input gate"),
        (has(PEEPHOLES), "with peepholes"),
        (has(PROJECTION), "with a projection"),
        (has(NORMS), "with layer norm"),
        (operator.options.flag(DIAGONAL).ok()?, "with diagonal weights"),
        (operator.options.number(ACTIVATION, 0u8).ok()? != TANH, "with an activation other than tanh"),
    ];
    oddities.into_iter().find_map(|(has, oddity)| has.then_some(oddity))
}

/// The gates' tensors, each of `shape`, as one.
fn stacked(
    to: &mut Importer,
    operator: &Operator,
    name: &str,
    gates: Range<usize>,
    shape: &[usize],
) -> Result<usize> {
    let parts = gates.map(|position| Ok(to.source(operator.input(position)?)));
    let parts: Vec<&Tensor> = parts.collect::<Result<_>>()?;
    if let Some(odd) = parts.iter().find(|part| part.shape != shape) {
        return Err(odd.fault(format!("its shape is {:?}, and {shape:?} is needed", odd.shape)));
    }
    let whole = [&[shape[0].saturating_mul(parts.len())], &shape[1..]].concat();
    to.builder.constant(name.into(), DType::F32, &whole, |values| {
        let bytes = values.as_bytes().len() / parts.len();
        let mut rooms = values.as_bytes_mut().chunks_mut(bytes).zip(&parts);
        rooms.try_for_each(|(room, part)| part.floats().map(|floats| room.copy_from_slice(floats.as_bytes())))
    })
}

/// Its variable tensors become states, which start as zeros.
pub(super) fn convert(to: &mut Importer, operator: &Operator) -> Result<()> {
    let (mut x, is_time_major) = (to.operand(operator, 0)?, operator.options.flag(TIME_MAJOR)?);
    if is_time_major {
        x = to.builder.permute(x, &TIME_AND_BATCH)?;
    }
    let first = to.source(operator.input(INPUT_WEIGHTS.start)?);
    let (&[samples, _, features], &[units, _]) = (to.builder.shape(x), &first.shape[..]) else {
        return Err(malformed(format!(
            "its input is {:?}, and its weights {:?}",
            to.builder.shape(x),
            first.shape
        )));
    };
    let name = to.builder.names.claim(&names::of_state(to.input(operator, STATES[0])?), "lstm");
    let weight_ih = stacked(to, operator, &format!("{name}.weight_ih"), INPUT_WEIGHTS, &[units, features])?;
    let weight_hh = stacked(to, operator, &format!("{name}.weight_hh"), HIDDEN_WEIGHTS, &[units, units])?;
    let bias = stacked(to, operator, &format!("{name}.bias"), BIASES, &[units])?;
    let mut state = |position: usize, role: &str| {
        let tensor = to.input(operator, position)?;
        if tensor.oddity != Some(VARIABLE) {
            return Err(tensor.fault("an LSTM's state must be a variable"));
        }
        let state =
            to.builder.constant(format!("{name}.{role}"), DType::F32, &[samples, units], |_| Ok(()))?;
        to.builder.make_state(state, samples == 1);
        to.define(operator.input(position)?, state).map(|()| state)
    };
    let states = [state(STATES[0], "hidden")?, state(STATES[1], "cell")?];
    let layer = RecurrentLayer {
        cell: Cell::Lstm { clip: operator.options.number(CELL_CLIP, 0f32)?.max(0.0) },
        weight_ih,
        weight_hh,
        bias_ih: Some(bias),
        bias_hh: None,
        initial_hidden: Some(states[0]),
        initial_cell: Some(states[1]),
        reverse: false,
    };
    let result = to.builder.recurrent(x, &layer)?;
    for (last, state) in [result.hidden].into_iter().chain(result.cell).zip(states) {
        to.builder.push(&CARRY, &[last, state], Attributes::NONE)?;
    }
    let sequence =
        if is_time_major { to.builder.permute(result.sequence, &TIME_AND_BATCH)? } else { result.sequence };
    to.give(operator, sequence)
}
