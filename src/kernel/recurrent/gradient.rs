//! Backpropagation through time, a chunk at a time from the last. Each chunk's steps are run again from its state in
//! the history, so that only one chunk's gates are ever stored.
//!
//! It reads a *tape*: a layer's result with history, whose rows before the biases have been replaced by their gradients.

use super::{
    Advance, CHUNK, Frame, INITIAL, Layer, OUT, Run, Sizes, WEIGHT_HH, WEIGHT_IH, X, cells, from_column,
};
use crate::error::Result;
use crate::kernel::arguments::product::{Matrix, Product};
use crate::kernel::dense;
use crate::kernel::matmul::multiply;
use crate::kernel::step::{Kernel, Work, kernel, numbers};

pub(crate) const TAPE: usize = INITIAL;

numbers! {
    /// Where the gradients lie in the result, which starts as zeros. Those of the weights come first, and then a block
    /// for each sample: the gradients of its initial state and of both biases, working space, and the gradient of `x`.
    pub(crate) struct Regions {
        /// A bit for each of `X`, `WEIGHT_IH` and `WEIGHT_HH` whose gradient is wanted. The others have no room.
        pub wanted: usize,
        pub weight_hh: usize,
        pub blocks: usize,
        /// From a block's start.
        pub x: usize,
        pub block: usize,
    }
}

impl Regions {
    /// Saturates if the result is too large to exist.
    pub fn of(sizes: &Sizes, wanted: usize) -> Self {
        let room = |operand: usize, values: usize| (wanted >> operand & 1) * values;
        let weight_hh = room(WEIGHT_IH, sizes.width() * sizes.features);
        let blocks = weight_hh + room(WEIGHT_HH, sizes.width() * sizes.units);
        let x = (sizes.steps.min(CHUNK) + 2) * frame_values(sizes);
        Self { wanted, weight_hh, blocks, x, block: x.saturating_add(room(X, sizes.steps * sizes.features)) }
    }

    pub fn wants(&self, operand: usize) -> bool {
        self.wanted >> operand & 1 != 0
    }

    pub fn values(&self, samples: usize) -> usize {
        self.block.saturating_mul(samples).saturating_add(self.blocks)
    }
}

/// A state and both projections, or their gradients.
fn frame_values(sizes: &Sizes) -> usize {
    sizes.state() + 2 * sizes.width()
}

numbers! {
    pub(crate) struct Gradient {
        pub layer: Layer,
        pub regions: Regions,
    }
}

/// A cell's gradient. It is given the frame, the gradient of the state, and a spare row.
type Retreat = unsafe fn(&Run, &Frame, Matrix, Matrix);

/// A matrix for each step of a chunk.
#[derive(Clone, Copy)]
struct Series {
    first: Matrix,
    stride: isize,
}

impl Series {
    /// A row for each step of one sample, or else for each sample at one step.
    fn part(self, along_steps: bool, index: usize) -> Matrix {
        let (first, samples) = (self.first, self.first.row_stride);
        let (row_stride, other) = if along_steps { (self.stride, samples) } else { (samples, self.stride) };
        Matrix { data: first.data.wrapping_offset(other.wrapping_mul(index as isize)), row_stride, ..first }
    }
}

impl Run<'_> {
    /// Adds `count` consecutive values of each sample.
    #[inline(never)]
    pub(super) unsafe fn add(&self, count: usize, source: Matrix, out: Matrix) {
        for sample in 0..self.sizes().samples {
            let out = out.at(sample, 0);
            // SAFETY: the caller vouches for these columns.
            unsafe { dense::add(count, out, source.at(sample, 0), out) }
        }
    }

    /// Adds the outer products of `gradients` and `sources`, over `steps` steps of every sample, to the dense matrix of
    /// `[rows, columns]` that lies `offset` values into the result.
    #[inline(never)]
    unsafe fn add_products(
        &self,
        steps: usize,
        [gradients, sources]: &[Series; 2],
        sides: [usize; 2],
        offset: usize,
    ) {
        let ([rows, columns], samples) = (sides, self.sizes().samples);
        let data = self.work.f32(OUT).wrapping_add(offset);
        let out = Matrix { data, row_stride: columns as isize, column_stride: 1 };
        // The longer of the two is the products' depth.
        let along_steps = steps >= samples;
        for index in 0..steps.min(samples) {
            let (a, b) = (gradients.part(along_steps, index).transposed(), sources.part(along_steps, index));
            // SAFETY: the caller vouches for the sides, and the weights' gradients are apart from all else.
            unsafe { multiply(&Product { rows, columns, depth: steps.max(samples), a, b, start: out, out }) }
        }
    }
}

struct Pass<'a> {
    run: Run<'a>,
    regions: &'a Regions,
    /// Each sample's block.
    blocks: Matrix,
}

impl Pass<'_> {
    /// Of a step within its chunk.
    #[inline(never)]
    fn frame(&self, step: usize) -> Frame {
        let sizes = self.run.sizes();
        let state = from_column(self.blocks, (1 + step) * frame_values(sizes));
        Frame {
            state,
            gates: from_column(state, sizes.state()),
            next: from_column(state, frame_values(sizes)),
        }
    }

    fn tape(&self, row: usize) -> Matrix {
        from_column(self.run.matrix(TAPE), row * self.run.sizes().units)
    }

    /// Where a cell leaves the gradients of the hidden state's projections, among a frame's gates.
    fn hidden_gradients(&self) -> usize {
        let sizes = self.run.sizes();
        if sizes.is_gru() && !sizes.resets_first() { sizes.width() } else { 0 }
    }

    /// Passes the gradients of a step's projections on to the biases and to `x`.
    #[inline(never)]
    unsafe fn finish_step(&self, step: usize, frame: &Frame) {
        let (run, sizes) = (&self.run, self.run.sizes());
        let (width, biases) = (sizes.width(), from_column(self.blocks, sizes.state()));
        // SAFETY: the block has these regions.
        unsafe {
            run.add(width, frame.gates, biases);
            run.add(width, from_column(frame.gates, self.hidden_gradients()), from_column(biases, width));
            if self.regions.wants(X) {
                multiply(&Product {
                    rows: sizes.samples,
                    columns: sizes.features,
                    depth: width,
                    a: frame.gates,
                    b: run.matrix(WEIGHT_IH),
                    start: Matrix::NONE,
                    out: from_column(self.blocks, self.regions.x + sizes.time(step) * sizes.features),
                });
            }
        }
    }

    /// Passes the gradients of a chunk's projections on to the weights.
    #[inline(never)]
    unsafe fn finish_chunk(&self, first: usize, steps: usize) {
        let (run, sizes, regions) = (&self.run, self.run.sizes(), self.regions);
        let (state, width, units) = (sizes.state(), sizes.width(), sizes.units);
        let frames = |column: usize| Series {
            first: from_column(self.blocks, frame_values(sizes) + column),
            stride: frame_values(sizes) as isize,
        };
        // SAFETY: the frames hold these steps, and a weight whose gradient is wanted has room for it.
        unsafe {
            if regions.wants(WEIGHT_IH) {
                let stride = run.layer.time_stride.wrapping_mul(if sizes.reverse != 0 { -1 } else { 1 });
                let inputs = Series { first: run.input(first), stride };
                run.add_products(steps, &[frames(state), inputs], [width, sizes.features], 0);
            }
            if regions.wants(WEIGHT_HH) {
                let rows = if sizes.resets_first() { 2 * units } else { width };
                let gradients = frames(state + self.hidden_gradients());
                run.add_products(steps, &[gradients, frames(0)], [rows, units], regions.weight_hh);
                if rows != width {
                    let series = [frames(state + rows), frames(state + width)];
                    run.add_products(steps, &series, [units, units], regions.weight_hh + rows * units);
                }
            }
        }
    }
}

unsafe fn backward(work: &Work, gradient: &Gradient, advance: Advance, retreat: Retreat) -> Result<()> {
    let (Gradient { layer, regions }, sizes) = (gradient, &gradient.layer.sizes);
    let data = work.f32(OUT).wrapping_add(regions.blocks);
    let blocks = Matrix { data, row_stride: regions.block as isize, column_stride: 1 };
    let mut pass = Pass { run: Run::new(work, layer), regions, blocks };
    pass.run.biases = pass.tape(sizes.bias_row());
    // The last frame holds only a state.
    let (run, carried, spare) = (&pass.run, blocks, pass.frame(sizes.steps.min(CHUNK)).gates);
    // SAFETY: the tape has the rows that `Sizes` gives, and the result those of `Regions`.
    unsafe {
        run.copy(sizes.state(), pass.tape(0), carried);
        for chunk in (0..sizes.chunks()).rev() {
            let first = chunk * CHUNK;
            let steps = CHUNK.min(sizes.steps - first);
            run.copy(
                sizes.state(),
                pass.tape(sizes.history_row() + chunk * sizes.states),
                pass.frame(0).state,
            );
            for step in 0..steps {
                let frame = pass.frame(step);
                run.project_input(first + step, &frame);
                advance(run, &frame);
            }
            for step in (0..steps).rev() {
                if sizes.sequence != 0 {
                    run.add(sizes.units, pass.tape(sizes.states + sizes.time(first + step)), carried);
                }
                let frame = pass.frame(step);
                retreat(run, &frame, carried, spare);
                pass.finish_step(first + step, &frame);
            }
            pass.finish_chunk(first, steps);
        }
    }
    Ok(())
}

pub(crate) const LSTM: Kernel<Gradient> = kernel!(lstm_gradient, Gradient, |work, gradient| {
    // SAFETY: the step is of a layer with that cell.
    unsafe { backward(work, gradient, cells::lstm, cells::lstm_gradient) }
});
pub(crate) const GRU: Kernel<Gradient> = kernel!(gru_gradient, Gradient, |work, gradient| {
    // SAFETY: the step is of a layer with that cell.
    unsafe { backward(work, gradient, cells::gru, cells::gru_gradient) }
});
pub(crate) const RNN: Kernel<Gradient> = kernel!(rnn_gradient, Gradient, |work, gradient| {
    // SAFETY: the step is of a layer with that cell.
    unsafe { backward(work, gradient, cells::rnn, cells::rnn_gradient) }
});
