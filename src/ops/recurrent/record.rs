//! Recording a recurrent layer from PyTorch's tensors, in a graph or for an importer.

use super::{Cell, GRU, LSTM, RNN};
use crate::error::{Error, Result, require};
use crate::graph::RawGraph;
use crate::graph::op::{Attributes, Definition, Named};
use crate::kernel::recurrent::{WEIGHT_HH, X};
use crate::ops::attributes::{Axis, Pad, Recurrent, Select, Slice};
use crate::ops::binary::ADD;
use crate::ops::join::{CONCAT, PAD};
use crate::ops::views::{SELECT, SLICE};
use crate::{Descriptor, Node};
use core::convert::Infallible;

/// A layer's tensors. `N` names a node.
pub(crate) struct Tensors<N> {
    /// `x` and the two weights.
    pub required: [N; 3],
    pub biases: [Option<N>; 2],
    /// The hidden state and the cell state.
    pub states: [Option<N>; 2],
}

/// Records one node.
type Record<'r, N, E> =
    &'r mut dyn FnMut(&'static Definition, &[N], Attributes) -> core::result::Result<N, E>;

impl<N: Copy> Tensors<N> {
    /// Checks the shapes that joining the biases and the states would hide, and gives the number of units.
    pub fn check(&self, cell: Cell, layout: impl Fn(N) -> Result<Descriptor>) -> Result<usize> {
        let weight = layout(self.required[WEIGHT_HH])?;
        require(cell == Cell::Lstm || self.states[1].is_none(), Error::Argument)?;
        for (parts, rank, axis) in [(self.biases, 1, 0), (self.states, 2, 1)] {
            for part in parts.into_iter().flatten() {
                let part = layout(part)?;
                require(part.rank == rank && part.shape[axis] == weight.shape[axis], Error::ShapeMismatch)?;
            }
        }
        Ok(weight.shape[1])
    }

    /// Joins the biases and the states into one operand, and records the layer.
    pub fn record<E>(
        &self,
        op: &'static Definition,
        units: usize,
        settings: Recurrent,
        record: Record<N, E>,
    ) -> core::result::Result<N, E> {
        let cell = Cell::of(op.code).unwrap_or(Cell::Plain);
        let width = units.saturating_mul(cell as usize);
        let zeros = |before, after| Pad { axis: -1, before, after, value: 0.0 }.words();
        let mut join = |parts: [Option<N>; 2], each| match parts {
            [Some(first), Some(second)] => {
                record(&CONCAT, &[first, second], Axis { axis: -1 }.words()).map(Some)
            }
            [Some(first), None] => record(&PAD, &[first], zeros(0, each)).map(Some),
            [None, Some(second)] => record(&PAD, &[second], zeros(each, 0)).map(Some),
            [None, None] => Ok(None),
        };
        let state = if cell == Cell::Lstm { join(self.states, units)? } else { self.states[0] };
        let start = match (state, join(self.biases, width)?) {
            // A sum repeats the biases for each sample, at any batch.
            (Some(state), Some(biases)) => {
                let state = record(&PAD, &[state], zeros(0, width.saturating_mul(2)))?;
                let biases = record(&PAD, &[biases], zeros(units.saturating_mul(cell.states()), 0))?;
                Some(record(&ADD, &[state, biases], Attributes::NONE)?)
            }
            (state, biases) => state.or(biases),
        };
        let [x, weight_ih, weight_hh] = self.required;
        let operands = [x, weight_ih, weight_hh, start.unwrap_or(x)];
        record(op, &operands[..3 + usize::from(start.is_some())], settings.words())
    }
}

/// The view of a layer's result that is its sequence.
pub(crate) fn sequence_rows(cell: Cell, steps: usize) -> Slice {
    let start = cell.states() as isize;
    Slice { axis: 1, start, stop: start.saturating_add_unsigned(steps), step: 1 }
}

/// The views that are its last states.
pub(crate) const LAST_HIDDEN: Select = Select { axis: 1, index: 0 };
pub(crate) const LAST_CELL: Select = Select { axis: 1, index: 1 };

#[allow(clippy::too_many_arguments)]
impl RawGraph<'_> {
    pub fn lstm(
        &mut self,
        x: Node,
        weight_ih: Node,
        weight_hh: Node,
        bias_ih: Option<Node>,
        bias_hh: Option<Node>,
        hidden: Option<Node>,
        cell: Option<Node>,
        reverse: bool,
        last_only: bool,
    ) -> Node {
        let tensors = Tensors {
            required: [x, weight_ih, weight_hh],
            biases: [bias_ih, bias_hh],
            states: [hidden, cell],
        };
        self.recurrent(&LSTM, &tensors, [reverse, last_only, false])
    }

    pub fn gru(
        &mut self,
        x: Node,
        weight_ih: Node,
        weight_hh: Node,
        bias_ih: Option<Node>,
        bias_hh: Option<Node>,
        hidden: Option<Node>,
        reverse: bool,
        last_only: bool,
        reset_first: bool,
    ) -> Node {
        let tensors = Tensors {
            required: [x, weight_ih, weight_hh],
            biases: [bias_ih, bias_hh],
            states: [hidden, None],
        };
        self.recurrent(&GRU, &tensors, [reverse, last_only, reset_first])
    }

    pub fn rnn(
        &mut self,
        x: Node,
        weight_ih: Node,
        weight_hh: Node,
        bias_ih: Option<Node>,
        bias_hh: Option<Node>,
        hidden: Option<Node>,
        reverse: bool,
        last_only: bool,
        relu: bool,
    ) -> Node {
        let tensors = Tensors {
            required: [x, weight_ih, weight_hh],
            biases: [bias_ih, bias_hh],
            states: [hidden, None],
        };
        self.recurrent(&RNN, &tensors, [reverse, last_only, relu])
    }

    pub fn last_hidden(&mut self, y: Node) -> Node {
        self.last_state(y, LAST_HIDDEN)
    }

    pub fn last_cell(&mut self, y: Node) -> Node {
        self.last_state(y, LAST_CELL)
    }

    fn recurrent(&mut self, op: &'static Definition, tensors: &Tensors<Node>, flags: [bool; 3]) -> Node {
        let ([reverse, last_only, variant], cell) =
            (flags.map(u32::from), Cell::of(op.code).unwrap_or(Cell::Plain));
        let optional = tensors.biases.iter().chain(&tensors.states).flatten();
        let history = tensors.required.iter().chain(optional).any(|node| node.needs_gradient()).into();
        let settings = Recurrent { reverse, sequence: 1 - last_only, history, variant, clip: 0.0 };
        let units = tensors.check(cell, |node| self.descriptor(node));
        let Ok(layer) = tensors.record::<Infallible>(
            op,
            units.unwrap_or(0),
            settings,
            &mut |part, inputs, attributes| Ok(self.record_if(units.map(drop), part, inputs, attributes)),
        );
        if last_only != 0 {
            return self.record(&SELECT, &[layer], LAST_HIDDEN.words());
        }
        let steps = self.descriptor(tensors.required[X]).map_or(0, |x| x.shape[1]);
        self.record(&SLICE, &[layer], sequence_rows(cell, steps).words())
    }

    fn last_state(&mut self, y: Node, row: Select) -> Node {
        let layer = self.status().and(self.resolve(y)).and_then(|id| {
            let slot = self.slot(id);
            let has_row =
                Cell::of(self.slot(slot.base).code()).is_some_and(|cell| row.index < cell.states() as isize);
            require(has_row && slot.operands[0] == slot.base, Error::WrongNode).map(|()| y.with_id(slot.base))
        });
        self.record_if(layer.map(drop), &SELECT, &[layer.unwrap_or(y)], row.words())
    }
}
