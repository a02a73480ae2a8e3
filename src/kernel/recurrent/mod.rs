//! Recurrent layers: a cell applied at each step of a sequence.
//!
//! A kernel has no memory but its result, so that holds its working space too. [`Sizes`] gives the rows.
//!
//! # Safety
//! A [`Run`] comes from a step of a layer whose shape rule has passed. Any other matrix that a function here takes has
//! a row for each sample, of the width that its name implies, and lies in the result.

mod cells;
pub(crate) mod gradient;

use super::arguments::product::{Matrix, Product};
use super::matmul::multiply_vectors;
use super::step::{Float, Kernel, Work, kernel, numbers};
use crate::error::Result;

/// The steps from one state in a layer's history to the next. The gradient computes those between them again.
pub(crate) const CHUNK: usize = 8;

numbers! {
    /// A layer's result has these rows of `units` values for each sample:
    ///
    /// | Rows | Hold |
    /// |---|---|
    /// | `states` | The last hidden state, then any cell state |
    /// | `steps`, with `sequence` | The hidden state after each step, in the order of `x` |
    /// | 2 × `gates` | Working space, and in the end both biases |
    /// | `states` for each chunk, with `history` | The state before the chunk |
    pub(crate) struct Sizes {
        pub samples: usize,
        pub steps: usize,
        pub features: usize,
        pub units: usize,
        pub gates: usize,
        pub states: usize,
        /// These three are 1 or 0.
        pub sequence: usize,
        pub history: usize,
        pub reverse: usize,
        /// 1 for a GRU that resets before its product, or a plain cell with a ReLU.
        pub variant: usize,
        /// Bounds an LSTM's cell state.
        pub limit: Float,
    }
}

impl Sizes {
    /// The values in a sample's state.
    pub fn state(&self) -> usize {
        self.states * self.units
    }

    /// The rows of each weight.
    pub fn width(&self) -> usize {
        self.gates * self.units
    }

    pub fn chunks(&self) -> usize {
        self.steps.div_ceil(CHUNK)
    }

    /// Gradients flow through the rows before this one.
    pub fn bias_row(&self) -> usize {
        self.states + self.sequence * self.steps
    }

    pub fn history_row(&self) -> usize {
        self.bias_row() + 2 * self.gates
    }

    pub fn rows(&self) -> usize {
        self.history_row() + self.history * self.chunks() * self.states
    }

    pub fn is_gru(&self) -> bool {
        self.gates == 3
    }

    pub fn resets_first(&self) -> bool {
        self.is_gru() && self.variant != 0
    }

    /// The index in `x` of a step.
    pub fn time(&self, step: usize) -> usize {
        if self.reverse != 0 { self.steps - 1 - step } else { step }
    }
}

/// The tensors of a step. `INITIAL` and `BIASES` may be absent. A gradient's step has its tape in place of both.
pub(crate) const X: usize = 0;
pub(crate) const WEIGHT_IH: usize = 1;
pub(crate) const WEIGHT_HH: usize = 2;
pub(crate) const OUT: usize = 3;
pub(crate) const INITIAL: usize = 4;
pub(crate) const BIASES: usize = 5;

numbers! {
    pub(crate) struct Layer {
        pub sizes: Sizes,
        /// The row stride and the column stride of each tensor. But for the weights, a row is a sample.
        pub strides: [[isize; 2]; 6],
        /// From one time to the next in `x`.
        pub time_stride: isize,
    }
}

/// A layer, and the tensors that it works on.
struct Run<'a> {
    work: &'a Work<'a>,
    layer: &'a Layer,
    biases: Matrix,
}

/// Where one step works.
struct Frame {
    state: Matrix,
    /// The input's projections, then the hidden state's. A cell leaves here what its gradient needs.
    gates: Matrix,
    /// The state after the step. In a forward run it is `state`.
    next: Matrix,
}

/// Takes a frame from the input's projections to the next state.
type Advance = unsafe fn(&Run, &Frame);

/// The part of a matrix from a column on. An absent matrix stays absent.
fn from_column(matrix: Matrix, column: usize) -> Matrix {
    matrix.present().map_or(matrix, |matrix| Matrix { data: matrix.at(0, column), ..matrix })
}

impl<'a> Run<'a> {
    fn new(work: &'a Work, layer: &'a Layer) -> Self {
        let mut run = Self { work, layer, biases: Matrix::NONE };
        run.biases = run.matrix(BIASES);
        run
    }

    #[inline(always)]
    fn sizes(&self) -> &'a Sizes {
        &self.layer.sizes
    }

    #[inline(always)]
    fn matrix(&self, tensor: usize) -> Matrix {
        let [row_stride, column_stride] = self.layer.strides[tensor];
        Matrix { data: self.work.f32(tensor), row_stride, column_stride }
    }

    fn input(&self, step: usize) -> Matrix {
        let (x, time) = (self.matrix(X), self.sizes().time(step) as isize);
        Matrix { data: x.data.wrapping_offset(time.wrapping_mul(self.layer.time_stride)), ..x }
    }

    /// Copies `count` values of each sample, or zeros if `source` is absent.
    #[inline(never)]
    unsafe fn copy(&self, count: usize, source: Matrix, out: Matrix) {
        for sample in 0..self.sizes().samples {
            let (mut from, to) = (source.at(sample, 0), out.at(sample, 0));
            for column in 0..count {
                // SAFETY: the caller vouches for these columns.
                unsafe { *to.add(column) = if source.data.is_null() { 0.0 } else { *from } };
                from = from.wrapping_offset(source.column_stride);
            }
        }
    }

    /// Sets `count` of the hidden state's projections, from `first` on, to `source` times the weights, plus the bias.
    #[inline(never)]
    unsafe fn project_hidden(&self, frame: &Frame, source: Matrix, [first, count]: [usize; 2]) {
        let (sizes, weight) = (self.sizes(), self.matrix(WEIGHT_HH).transposed());
        // SAFETY: the caller vouches for these rows of the weight, and `source` is apart from their projections.
        unsafe {
            multiply_vectors(&mut Product {
                rows: sizes.samples,
                columns: count,
                depth: sizes.units,
                a: source,
                b: from_column(weight, first),
                start: from_column(self.biases, sizes.width() + first),
                out: from_column(frame.gates, sizes.width() + first),
            })
        }
    }

    #[inline(never)]
    unsafe fn project_input(&self, step: usize, frame: &Frame) {
        let sizes = self.sizes();
        // SAFETY: the step exists, and the shape rule makes the sides agree.
        unsafe {
            multiply_vectors(&mut Product {
                rows: sizes.samples,
                columns: sizes.width(),
                depth: sizes.features,
                a: self.input(step),
                b: self.matrix(WEIGHT_IH).transposed(),
                start: self.biases,
                out: frame.gates,
            })
        }
    }
}

unsafe fn forward(work: &Work, layer: &Layer, advance: Advance) -> Result<()> {
    let (run, sizes) = (Run::new(work, layer), &layer.sizes);
    let row = |row: usize| from_column(run.matrix(OUT), row * sizes.units);
    let frame = Frame { state: row(0), gates: row(sizes.bias_row()), next: row(0) };
    // SAFETY: the result has the rows that `Sizes` gives, with no gap between them.
    unsafe {
        run.copy(sizes.state(), run.matrix(INITIAL), frame.state);
        for step in 0..sizes.steps {
            if sizes.history != 0 && step % CHUNK == 0 {
                run.copy(sizes.state(), frame.state, row(sizes.history_row() + step / CHUNK * sizes.states));
            }
            run.project_input(step, &frame);
            advance(&run, &frame);
            if sizes.sequence != 0 {
                run.copy(sizes.units, frame.state, row(sizes.states + sizes.time(step)));
            }
        }
        run.copy(2 * sizes.width(), run.biases, frame.gates);
    }
    Ok(())
}

pub(crate) const LSTM: Kernel<Layer> = kernel!(lstm, Layer, |work, layer| {
    // SAFETY: the step is of a layer with that cell.
    unsafe { forward(work, layer, cells::lstm) }
});
pub(crate) const GRU: Kernel<Layer> = kernel!(gru, Layer, |work, layer| {
    // SAFETY: the step is of a layer with that cell.
    unsafe { forward(work, layer, cells::gru) }
});
pub(crate) const RNN: Kernel<Layer> = kernel!(rnn, Layer, |work, layer| {
    // SAFETY: the step is of a layer with that cell.
    unsafe { forward(work, layer, cells::rnn) }
});
