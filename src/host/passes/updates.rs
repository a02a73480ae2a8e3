//! Lets an update compute a product's gradient a block at a time, so that the whole of it is never stored.
//!
//! The gradient's node stays, as the room for one block. The update gets the product's operands after its own.

use crate::error::Result;
use crate::graph::node::{NO_ID, Slot};
use crate::graph::op::{Attributes, Call, Definition, Prepare, Storage};
use crate::graph::{Code, Id, RawGraph};
use crate::kernel::fused::{self, Blocks, Fused};
use crate::kernel::matmul::batched::{B, OUT, Sides};
use crate::kernel::step::ABSENT;
use crate::kernel::strided::Axes;
use crate::kernel::update::RESTART_SUM;
use crate::ops::matmul::gradient_forms;
use crate::tensor::RawTensor;
use std::vec;

/// A block has at most this many values, and this many columns. Its rows fill whole tiles of the product.
const BLOCK_VALUES: usize = 512;
const BLOCK_COLUMNS: usize = 128;
const TILE_ROWS: usize = 4;

static BLOCK: Definition = Definition::new(Code::MatmulGradient);

const fn effect(code: Code, prepare: Prepare) -> Definition {
    Definition { storage: Storage::Persistent, ..Definition::derived(code, 0, prepare) }
}

static SGD: Definition = effect(Code::Sgd, |call| prepare(call, &fused::SGD, call.inputs[0], ABSENT));
static MOMENTUM: Definition =
    effect(Code::Momentum, |call| prepare(call, &fused::MOMENTUM, call.inputs[0], call.out));
static ADAM: Definition = effect(Code::Adam, |call| prepare(call, &fused::ADAM, call.inputs[0], call.out));
static ACCUMULATE: Definition = effect(Code::Accumulate, |call| {
    call.steps.walk(RESTART_SUM.with(&()), &[call.out])?;
    prepare(call, &fused::SUM, call.out, ABSENT)
});

static ADD_TO_SUM: Definition = effect(Code::Accumulate, |call| {
    call.steps.walk(fused::ADD_TO_SUM.with(&()), &[call.out, call.out, call.inputs[0]])
});

/// A gradient as a product whose rows are those of the weights.
struct WeightGradient<'a> {
    tensors: [&'a RawTensor; 3],
    sides: Sides,
    axes: Axes,
}

impl<'a> WeightGradient<'a> {
    fn new([gradient, a, b]: [&'a RawTensor; 3], attributes: &Attributes) -> Self {
        let (mut tensors, mut forms) = ([a, b, gradient], gradient_forms(attributes));
        if let (_, (2.., 1), _) = forms[OUT].split(&gradient.desc) {
            (tensors, forms) =
                ([b, a, gradient], [forms[1], forms[0], forms[OUT]].map(|form| form.transposed()));
        }
        let ((mut sides, ranks), mut axes) = (Sides::of(tensors, forms), Axes::new());
        sides.push_batch_axes(&mut axes, tensors, ranks);
        Self { tensors, sides, axes }
    }

    /// The rows and the columns of a block, unless the gradient can be applied by rows.
    fn block(&self) -> Option<[usize; 2]> {
        let Sides { rows, columns, depth, strides } = self.sides;
        let is_outer = depth == 1 && self.axes.is_empty() && (strides[B][1] == 1 || columns == 1);
        let columns = columns.min(BLOCK_COLUMNS);
        (!is_outer).then(|| [rows.min(BLOCK_VALUES / columns / TILE_ROWS * TILE_ROWS), columns])
    }
}

fn prepare(call: &Call, kernels: &Fused, weights: &RawTensor, moments: &RawTensor) -> Result<()> {
    let Some(&operands) = call.inputs.last_chunk() else { return Ok(()) };
    let product = WeightGradient::new(operands, call.attributes);
    let ([a, b, room], sides) = (product.tensors, product.sides);
    match product.block() {
        None => call.steps.emit(kernels.by_rows.with(&sides), &[a, b, ABSENT, weights, moments], &[]),
        Some(block) => {
            let blocks = Blocks { sides, block };
            call.steps.emit(kernels.by_blocks.with(&blocks), &[a, b, room, weights, moments], &product.axes)
        }
    }
}

/// Rewrites a graph that is not yet planned. `by_sample` says that its sums of gradients start afresh in each run, so
/// that a failure may leave them part-way.
pub(crate) fn fuse(graph: &mut RawGraph, by_sample: bool) {
    let mut uses = vec![0; graph.slots().len()];
    graph.slots().iter().flat_map(Slot::inputs).for_each(|&used| uses[usize::from(used)] += 1);
    for id in 0..graph.next_id() {
        let slot = graph.slot(id);
        // An update with a third operand clips, and one with a commit is guarded. Both need every gradient whole.
        let (op, gradient) = match (slot.code(), slot.inputs(), slot.op.commit) {
            (Code::Sgd, &[_, gradient], None) => (&SGD, gradient),
            (Code::Momentum, &[_, gradient], None) => (&MOMENTUM, gradient),
            (Code::Adam, &[_, gradient], None) => (&ADAM, gradient),
            (Code::Accumulate, &[gradient], _) if by_sample => (&ACCUMULATE, gradient),
            _ => continue,
        };
        if uses[usize::from(gradient)] != 1 || !can_wait(graph, gradient) {
            if op.code == Code::Accumulate {
                graph.slot_mut(id).op = &ADD_TO_SUM;
            }
            continue;
        }
        let (Slot { operands: [a, b, ..], attributes, .. }, own) =
            (*graph.slot(gradient), slot.inputs().len());
        let block =
            WeightGradient::new([gradient, a, b].map(|id| &graph.slot(id).tensor), &attributes).block();
        let room = graph.slot_mut(gradient);
        (room.op, room.operands) = (&BLOCK, [NO_ID; 4]);
        room.tensor.bytes = block.map_or(0, |[rows, columns]| rows * columns * size_of::<f32>());
        let update = graph.slot_mut(id);
        (update.op, update.attributes) = (op, attributes);
        update.operands[own..own + 2].copy_from_slice(&[a, b]);
    }
}

/// Whether it is one matrix, the product of values that no update changes.
fn can_wait(graph: &RawGraph, gradient: Id) -> bool {
    let slot = graph.slot(gradient);
    let is_steady = |&operand: &Id| {
        let operand = graph.slot(operand);
        !operand.tensor.desc.is_empty() && graph.slot(operand.base).code() != Code::Parameter
    };
    slot.code() == Code::MatmulGradient
        && gradient_forms(&slot.attributes)[OUT].split(&slot.tensor.desc).0 == 0
        && slot.inputs().iter().all(is_steady)
}
