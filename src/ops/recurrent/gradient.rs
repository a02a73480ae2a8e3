//! A recurrent layer's gradients. One node computes them all, and each operand gets a view of it.

use super::{Cell, numbers, parts_of_start};
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, Named, Storage};
use crate::graph::{Code, Id};
use crate::kernel::copy;
use crate::kernel::recurrent::gradient::{self as kernel, Gradient, Regions};
use crate::kernel::recurrent::{Sizes, WEIGHT_HH, WEIGHT_IH, X};
use crate::kernel::step::Kernel;
use crate::ops::attributes::Recurrent;
use crate::{DType, Descriptor};

pub(super) static LSTM: Definition =
    Definition::derived(Code::LstmGradient, 0, |call| prepare(call, Cell::Lstm, kernel::LSTM));
pub(super) static GRU: Definition =
    Definition::derived(Code::GruGradient, 0, |call| prepare(call, Cell::Gru, kernel::GRU));
pub(super) static RNN: Definition =
    Definition::derived(Code::RnnGradient, 0, |call| prepare(call, Cell::Plain, kernel::RNN));

static TAPE: Definition = Definition::derived(Code::RecurrentTape, 0b1, |call| {
    tape_parts(&call.out.desc, call.attributes).into_iter().enumerate().try_for_each(
        |(position, [first, rows])| {
            let [source, out] = [call.optional(position), call.out]
                .map(|whole| whole.with(whole.desc.narrow(1, first, rows)));
            copy::prepare_rows(call.steps, &source, &out)
        },
    )
});
static PART: Definition = Definition { storage: Storage::View, ..Definition::new(Code::Slice) };

/// The first row and the number of rows that a tape takes from each of its operands.
pub(crate) fn tape_parts(tape: &Descriptor, attributes: &Attributes) -> [[usize; 2]; 2] {
    let bias_row = attributes.0[0] as usize;
    [[0, bias_row], [bias_row, tape.shape[1] - bias_row]]
}

/// The word of a gradient's attributes that follows the layer's. It has `Regions::wanted` in its low bits.
const LAYOUT: usize = 5;
const WANTED_BITS: usize = 3;

fn layout_word(sizes: &Sizes, wanted: usize) -> i32 {
    (sizes.steps.wrapping_add(sizes.features).wrapping_add(sizes.units) << WANTED_BITS | wanted) as i32
}

/// Fails if more than the samples has shrunk with the batch, since the views' strides would then be wrong.
pub(crate) fn regions(sizes: &Sizes, attributes: &Attributes) -> Result<Regions> {
    let wanted = attributes.0[LAYOUT] as usize % (1 << WANTED_BITS);
    require(layout_word(sizes, wanted) == attributes.0[LAYOUT], Error::Batch)?;
    Ok(Regions::of(sizes, wanted))
}

fn prepare(call: &Call, cell: Cell, kernel: Kernel<Gradient>) -> Result<()> {
    let tape = call.optional(3);
    let layer = numbers(call, cell, &tape.desc)?;
    let gradient = Gradient { layer, regions: regions(&layer.sizes, call.attributes)? };
    copy::prepare_fill(call.steps, call.out, 0.0)?;
    if tape.desc.is_empty() {
        return Ok(());
    }
    let tensors = [call.optional(X), call.optional(WEIGHT_IH), call.optional(WEIGHT_HH), call.out, tape];
    call.steps.emit(kernel.with(&gradient), &tensors, &[])
}

fn sizes(pass: &Backward) -> Sizes {
    let cell = Cell::of(pass.code(pass.result)).unwrap_or(Cell::Plain);
    cell.sizes(pass.layout(pass.input(X)), pass.layout(pass.input(WEIGHT_HH)), &pass.attributes())
}

fn wanted(pass: &Backward) -> usize {
    [X, WEIGHT_IH, WEIGHT_HH]
        .into_iter()
        .map(|operand| usize::from(pass.needs_gradient(operand)) << operand)
        .sum()
}

/// The attributes of the layer with its history.
fn with_history(pass: &Backward) -> Attributes {
    Recurrent { history: 1, ..Named::of(&pass.attributes()) }.words()
}

/// A layer that has kept no history runs again.
#[inline(never)]
fn history(pass: &mut Backward) -> Id {
    if Recurrent::of(&pass.attributes()).history != 0 {
        return pass.result;
    }
    let (inputs, count) = ([0, 1, 2, 3].map(|position| pass.input(position)), pass.inputs().len());
    pass.emit_inferred(pass.op(), inputs.get(..count).unwrap_or(&inputs), &with_history(pass))
}

#[inline(never)]
fn emit_all(pass: &mut Backward, op: &'static Definition, history: Id) {
    let (sizes, wanted, mut attributes) = (sizes(pass), wanted(pass), with_history(pass));
    let tape = pass.emit_with(
        &TAPE,
        &[pass.gradient, history],
        &Attributes::new([sizes.bias_row() as i32]),
        history,
    );
    attributes.0[LAYOUT] = layout_word(&sizes, wanted);
    let mut layout = Descriptor { rank: 1, ..Descriptor::scalar(DType::F32) };
    layout.shape[0] = Regions::of(&sizes, wanted).values(sizes.samples);
    let inputs = [pass.input(X), pass.input(WEIGHT_IH), pass.input(WEIGHT_HH), tape];
    pass.emit_laid_out(op, &inputs, &attributes, &layout, (tape, 0));
}

/// Where an operand's gradient lies among them all. That of `start` has a row for each sample.
pub(crate) fn part(sizes: &Sizes, regions: &Regions, operand: usize, like: &Descriptor) -> Descriptor {
    let mut view = Descriptor { rank: like.rank, shape: like.shape, ..Descriptor::scalar(DType::F32) };
    view.fill_dense_strides();
    match operand {
        X => (view.offset, view.strides[0]) = (regions.blocks + regions.x, regions.block as isize),
        WEIGHT_IH => {}
        WEIGHT_HH => view.offset = regions.weight_hh,
        _ => {
            let has_state = matches!(parts_of_start(sizes, like), Ok([Some(_), _]));
            view.offset = regions.blocks + if has_state { 0 } else { sizes.state() };
            (view.rank, view.shape[0], view.shape[1]) = (2, sizes.samples, like.axis_from_end(1).0);
            (view.strides[0], view.strides[1]) = (regions.block as isize, 1);
        }
    }
    view
}

#[inline(never)]
fn emit_part(pass: &mut Backward, operand: usize, all: Id) -> Id {
    let (sizes, like) = (sizes(pass), pass.input(operand));
    let view = part(&sizes, &Regions::of(&sizes, wanted(pass)), operand, pass.layout(like));
    let batch = if operand > WEIGHT_HH { (pass.input(X), 1) } else { (like, u8::MAX) };
    pass.emit_laid_out(&PART, &[all], &Attributes::NONE, &view, batch)
}

pub(super) fn rule(pass: &mut Backward, operand: usize, op: &'static Definition) -> Id {
    if !(0..operand).any(|earlier| pass.needs_gradient(earlier)) {
        let history = history(pass);
        emit_all(pass, op, history);
    }
    emit_part(pass, operand, pass.latest(op.code))
}
