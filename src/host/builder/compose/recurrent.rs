//! Recurrent layers, one layer and one direction at a time.

use crate::graph::op::Named;
use crate::host::FileError;
use crate::host::builder::Builder;
use crate::host::error::Result;
use crate::ops::attributes::Recurrent;
use crate::ops::recurrent::record::{LAST_CELL, LAST_HIDDEN, Tensors, sequence_rows};
use crate::ops::recurrent::{self, GRU, LSTM, RNN};
use crate::ops::views::{SELECT, SLICE};
use std::format;
use std::vec::Vec;

#[derive(Clone, Copy)]
pub(crate) enum Cell {
    /// The gates are input, forget, cell and output. A `clip` above 0 bounds the cell state.
    Lstm {
        clip: f32,
    },
    /// The gates are reset, update and new. PyTorch's has `linear_before_reset`.
    Gru {
        linear_before_reset: bool,
    },
    Tanh,
    Relu,
}

/// A layer's nodes, in PyTorch's shapes.
#[derive(Clone, Copy)]
pub(crate) struct RecurrentLayer {
    pub cell: Cell,
    /// `[gates × units, features]`.
    pub weight_ih: usize,
    /// `[gates × units, units]`.
    pub weight_hh: usize,
    /// `[gates × units]`.
    pub bias_ih: Option<usize>,
    pub bias_hh: Option<usize>,
    /// `[batch, units]`, or `[1, units]` for every sample. Without it, zeros.
    pub initial_hidden: Option<usize>,
    pub initial_cell: Option<usize>,
    pub reverse: bool,
}

/// What a layer gives. Those that nothing reads cost nothing.
#[derive(Clone, Copy)]
pub(crate) struct Recurrence {
    /// `[batch, time, units]`, in the order of `x` whatever the direction.
    pub sequence: usize,
    /// `[batch, units]`.
    pub hidden: usize,
    /// An LSTM's.
    pub cell: Option<usize>,
}

impl Builder {
    /// `x` is `[batch, time, features]`.
    pub fn recurrent(&mut self, x: usize, layer: &RecurrentLayer) -> Result<Recurrence> {
        let (op, cell, variant, clip) = match layer.cell {
            Cell::Lstm { clip } => (&LSTM, recurrent::Cell::Lstm, false, clip),
            Cell::Gru { linear_before_reset } => (&GRU, recurrent::Cell::Gru, !linear_before_reset, 0.0),
            Cell::Tanh => (&RNN, recurrent::Cell::Plain, false, 0.0),
            Cell::Relu => (&RNN, recurrent::Cell::Plain, true, 0.0),
        };
        let tensors = Tensors {
            required: [x, layer.weight_ih, layer.weight_hh],
            biases: [layer.bias_ih, layer.bias_hh],
            states: [layer.initial_hidden, layer.initial_cell],
        };
        let units = tensors.check(cell, |node| Ok(self.node(node).layout)).map_err(|error| {
            let parts = tensors.biases.iter().chain(&tensors.states).flatten();
            let shapes: Vec<_> = parts.map(|&part| self.shape(part)).collect();
            let weight = self.shape(layer.weight_hh);
            FileError::new(
                error,
                format!("biases and states of {shapes:?} do not suit recurrent weights of {weight:?}"),
            )
        })?;
        // `passes::recurrent` later decides what the layer keeps.
        let settings = Recurrent {
            reverse: layer.reverse.into(),
            sequence: 1,
            history: 0,
            variant: variant.into(),
            clip,
        };
        let rows = tensors.record(op, units, settings, &mut |op, operands, attributes| {
            self.push(op, operands, attributes)
        })?;
        Ok(Recurrence {
            sequence: self.push(&SLICE, &[rows], sequence_rows(cell, self.shape(x)[1]).words())?,
            hidden: self.push(&SELECT, &[rows], LAST_HIDDEN.words())?,
            cell: (cell.states() > 1).then(|| self.push(&SELECT, &[rows], LAST_CELL.words())).transpose()?,
        })
    }
}
