//! One step of each cell, and of its gradient. The gates are in PyTorch's order.
//!
//! A gradient takes the frame as its step left it, and replaces the input's projections with their gradients. It
//! takes `carried` from the gradient of the next state to that of this one.

use super::{Frame, Run, WEIGHT_HH, from_column};
use crate::kernel::arguments::product::{Matrix, Product};
use crate::kernel::matmul::multiply;
use crate::kernel::{dense, math};
use core::array::from_fn;

/// A sample's first `N` runs of `units` values.
#[inline(always)]
fn rows<const N: usize>(matrix: Matrix, sample: usize, units: usize) -> [*mut f32; N] {
    let first = matrix.at(sample, 0);
    from_fn(|row| first.wrapping_add(row * units))
}

/// Replaces each of `gates` with the sigmoid of its sum with one of `others`.
#[inline(never)]
unsafe fn squash(count: usize, gates: *mut f32, others: *const f32) {
    // SAFETY: the caller vouches for `count` of each.
    unsafe {
        dense::add(count, gates, others, gates);
        dense::sigmoid(count, gates, gates);
    }
}

/// One copy for all the cells.
#[inline(never)]
fn tanh(x: f32) -> f32 {
    math::tanh(x)
}

#[inline(always)]
fn through_sigmoid(gate: f32, gradient: f32) -> f32 {
    gradient * (1.0 - gate) * gate
}

#[inline(always)]
fn through_tanh(gate: f32, gradient: f32) -> f32 {
    gradient * (1.0 - gate * gate)
}

/// Sets `out` to what the gradients of `count` projections, from `first` on, give the hidden state.
#[inline(never)]
unsafe fn project_back(run: &Run, gradients: Matrix, [first, count]: [usize; 2], out: Matrix) {
    let (sizes, weight) = (run.sizes(), run.matrix(WEIGHT_HH));
    // SAFETY: the caller vouches for these rows of the weight, and `out` is apart from their gradients.
    unsafe {
        multiply(&Product {
            rows: sizes.samples,
            columns: sizes.units,
            depth: count,
            a: from_column(gradients, first),
            b: Matrix { data: weight.at(first, 0), ..weight },
            start: Matrix::NONE,
            out,
        })
    }
}

/// Leaves the four gates, then the tanh of the next cell state.
pub(super) unsafe fn lstm(run: &Run, frame: &Frame) {
    let (units, limit) = (run.sizes().units, run.sizes().limit.get());
    // SAFETY: an LSTM's frame has these rows. A unit's state is read before its next is written.
    unsafe {
        run.project_hidden(frame, frame.state, [0, 4 * units]);
        for sample in 0..run.sizes().samples {
            let [input, forget, fresh, output, squashed, _, hidden_fresh, hidden_output] =
                rows(frame.gates, sample, units);
            let ([_, cell], [next_hidden, next_cell]) =
                (rows(frame.state, sample, units), rows(frame.next, sample, units));
            squash(2 * units, input, squashed);
            squash(units, output, hidden_output);
            for at in 0..units {
                *fresh.add(at) = tanh(*fresh.add(at) + *hidden_fresh.add(at));
                let mut sum = *forget.add(at) * *cell.add(at) + *input.add(at) * *fresh.add(at);
                if sum.abs() > limit {
                    sum = limit.copysign(sum);
                }
                (*next_cell.add(at), *squashed.add(at)) = (sum, tanh(sum));
                *next_hidden.add(at) = *output.add(at) * *squashed.add(at);
            }
        }
    }
}

pub(super) unsafe fn lstm_gradient(run: &Run, frame: &Frame, carried: Matrix, _spare: Matrix) {
    let (units, limit) = (run.sizes().units, run.sizes().limit.get());
    // SAFETY: an LSTM's frame has these rows.
    unsafe {
        for sample in 0..run.sizes().samples {
            let [input, forget, fresh, output, squashed] = rows(frame.gates, sample, units);
            let ([_, cell], [_, next_cell]) =
                (rows(frame.state, sample, units), rows(frame.next, sample, units));
            let [to_hidden, to_cell] = rows(carried, sample, units);
            for at in 0..units {
                let (i, f, g, o) = (*input.add(at), *forget.add(at), *fresh.add(at), *output.add(at));
                let (to_hidden, squashed) = (*to_hidden.add(at), *squashed.add(at));
                let mut to_sum = *to_cell.add(at) + through_tanh(squashed, to_hidden * o);
                if (*next_cell.add(at)).abs() >= limit {
                    to_sum = 0.0;
                }
                *input.add(at) = through_sigmoid(i, to_sum * g);
                *forget.add(at) = through_sigmoid(f, to_sum * *cell.add(at));
                *fresh.add(at) = through_tanh(g, to_sum * i);
                *output.add(at) = through_sigmoid(o, to_hidden * squashed);
                *to_cell.add(at) = to_sum * f;
            }
        }
        project_back(run, frame.gates, [0, 4 * units], carried);
    }
}

/// Leaves the three gates, and the last of the hidden state's projections. If it resets first, the state that it has
/// reset takes the place of the first.
pub(super) unsafe fn gru(run: &Run, frame: &Frame) {
    let (samples, units, resets_first) = (run.sizes().samples, run.sizes().units, run.sizes().variant != 0);
    // SAFETY: a GRU's frame has these rows. A unit's state is read before its next is written.
    unsafe {
        run.project_hidden(frame, frame.state, [0, if resets_first { 2 * units } else { 3 * units }]);
        for sample in 0..samples {
            let [reset, _, _, projected] = rows(frame.gates, sample, units);
            squash(2 * units, reset, projected);
            if resets_first {
                (0..units).for_each(|at| *projected.add(at) = *reset.add(at) * *frame.state.at(sample, at));
            }
        }
        if resets_first {
            run.project_hidden(frame, from_column(frame.gates, 3 * units), [2 * units, units]);
        }
        for sample in 0..samples {
            let [reset, update, fresh, _, _, projected] = rows(frame.gates, sample, units);
            let (hidden, next) = (frame.state.at(sample, 0), frame.next.at(sample, 0));
            for at in 0..units {
                let share =
                    if resets_first { *projected.add(at) } else { *reset.add(at) * *projected.add(at) };
                let candidate = tanh(*fresh.add(at) + share);
                *fresh.add(at) = candidate;
                *next.add(at) = candidate + *update.add(at) * (*hidden.add(at) - candidate);
            }
        }
    }
}

/// If it resets last, the hidden state's projections have gradients of their own, and it leaves those too.
pub(super) unsafe fn gru_gradient(run: &Run, frame: &Frame, carried: Matrix, spare: Matrix) {
    let (samples, units, resets_first) = (run.sizes().samples, run.sizes().units, run.sizes().variant != 0);
    // SAFETY: a GRU's frame has these rows, and `spare` has one.
    unsafe {
        for sample in 0..samples {
            let [reset, update, fresh, hidden_reset, hidden_update, projected] =
                rows(frame.gates, sample, units);
            let (hidden, to_hidden) = (frame.state.at(sample, 0), carried.at(sample, 0));
            for at in 0..units {
                let (r, z, n, to_next) =
                    (*reset.add(at), *update.add(at), *fresh.add(at), *to_hidden.add(at));
                let to_fresh = through_tanh(n, to_next * (1.0 - z));
                let to_update = through_sigmoid(z, to_next * (*hidden.add(at) - n));
                (*fresh.add(at), *update.add(at), *to_hidden.add(at)) = (to_fresh, to_update, to_next * z);
                if !resets_first {
                    let to_reset = through_sigmoid(r, to_fresh * *projected.add(at));
                    (*reset.add(at), *hidden_reset.add(at)) = (to_reset, to_reset);
                    (*hidden_update.add(at), *projected.add(at)) = (to_update, to_fresh * r);
                }
            }
        }
        if resets_first {
            project_back(run, frame.gates, [2 * units, units], spare);
            for sample in 0..samples {
                let [reset, hidden, to_hidden, to_product] =
                    [frame.gates, frame.state, carried, spare].map(|matrix| matrix.at(sample, 0));
                for at in 0..units {
                    *to_hidden.add(at) += *to_product.add(at) * *reset.add(at);
                    *reset.add(at) = through_sigmoid(*reset.add(at), *to_product.add(at) * *hidden.add(at));
                }
            }
            project_back(run, frame.gates, [0, 2 * units], spare);
        } else {
            project_back(run, from_column(frame.gates, 3 * units), [0, 3 * units], spare);
        }
        run.add(units, spare, carried);
    }
}

pub(super) unsafe fn rnn(run: &Run, frame: &Frame) {
    let (units, is_relu) = (run.sizes().units, run.sizes().variant != 0);
    // SAFETY: a plain cell's frame has these rows.
    unsafe {
        run.project_hidden(frame, frame.state, [0, units]);
        for sample in 0..run.sizes().samples {
            let ([of_input, of_hidden], next) = (rows(frame.gates, sample, units), frame.next.at(sample, 0));
            for at in 0..units {
                *next.add(at) = match *of_input.add(at) + *of_hidden.add(at) {
                    sum if !is_relu => tanh(sum),
                    sum if sum <= 0.0 => 0.0,
                    sum => sum,
                };
            }
        }
    }
}

pub(super) unsafe fn rnn_gradient(run: &Run, frame: &Frame, carried: Matrix, _spare: Matrix) {
    let (units, is_relu) = (run.sizes().units, run.sizes().variant != 0);
    // SAFETY: a plain cell's frame has these rows.
    unsafe {
        for sample in 0..run.sizes().samples {
            let [gate, next, to_next] = [frame.gates, frame.next, carried].map(|matrix| matrix.at(sample, 0));
            for at in 0..units {
                *gate.add(at) = match *next.add(at) {
                    next if !is_relu => through_tanh(next, *to_next.add(at)),
                    next if next <= 0.0 => 0.0,
                    _ => *to_next.add(at),
                };
            }
        }
        project_back(run, frame.gates, [0, units], carried);
    }
}
