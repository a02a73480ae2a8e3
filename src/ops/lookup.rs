//! Graph ops that pick f32 elements by index: index-select and gather.

use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, GradientRule, Kernel, Op, ShapeRule};
use crate::kernel::copy;
use crate::kernel::index::{self, Lookup};
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, Graph, Node};

type MakeLookup = fn(&RawTensor, usize, &RawTensor) -> Result<Lookup>;

const fn lookup(code: Code, shape: ShapeRule, run: Kernel, gradient: GradientRule) -> Op {
    Op {
        arity: [2, 2],
        gradient_nodes: [1, 0, 0, 0],
        shape,
        check: Some(check_indices),
        run: Some(run),
        gradient: Some(gradient),
        ..Op::new(code)
    }
}

pub(crate) static INDEX_SELECT: Op = lookup(
    Code::IndexSelect,
    |inputs, attributes| index::select_shape(inputs[0], table_axis(inputs[0], attributes)?, inputs[1]),
    // SAFETY: the same contract.
    |call| unsafe { load(call, Lookup::select) },
    |pass, _| pass.emit(&INDEX_SELECT_GRADIENT, &[pass.input(1), pass.gradient], pass.input(0)),
);
// SAFETY: the same contract.
static INDEX_SELECT_GRADIENT: Op =
    Op::derived(Code::IndexSelectGradient, 0, |call| unsafe { scatter(call, Lookup::select) });

pub(crate) static GATHER: Op = lookup(
    Code::Gather,
    |inputs, attributes| index::gather_shape(inputs[0], table_axis(inputs[0], attributes)?, inputs[1]),
    // SAFETY: the same contract.
    |call| unsafe { load(call, Lookup::gather) },
    |pass, _| pass.emit(&GATHER_GRADIENT, &[pass.input(1), pass.gradient], pass.input(0)),
);
// SAFETY: the same contract.
static GATHER_GRADIENT: Op =
    Op::derived(Code::GatherGradient, 0, |call| unsafe { scatter(call, Lookup::gather) });

fn table_axis(table: &Descriptor, attributes: &Attributes) -> Result<usize> {
    table.require_dtype(DType::F32)?;
    table.axis(attributes.0[0])
}

unsafe fn check_indices(call: &Call) -> Result<()> {
    let table = &call.inputs[0].desc;
    let length = table.shape[table_axis(table, call.attributes)?];
    // SAFETY: by `Call`'s promises.
    require(unsafe { index::all_below(call.inputs[1], length) }, Error::Index)
}

unsafe fn load(call: &Call, make: MakeLookup) -> Result<()> {
    let lookup = make(call.inputs[0], table_axis(&call.inputs[0].desc, call.attributes)?, call.inputs[1])?;
    // SAFETY: by `Call`'s promises; `check_indices` has passed.
    unsafe { lookup.pairs::<f32>(call.out, |value, entry| value.write(entry.read())) };
    Ok(())
}

unsafe fn scatter(call: &Call, make: MakeLookup) -> Result<()> {
    let lookup = make(call.out, table_axis(&call.out.desc, call.attributes)?, call.inputs[0])?;
    // SAFETY: by `Call`'s promises; the forward node checked these indices against this shape.
    unsafe {
        copy::fill_f32(call.out, 0.0);
        lookup.pairs::<f32>(call.inputs[1], |value, entry| *entry += value.read());
    }
    Ok(())
}

impl Graph<'_> {
    /// Looks `indices` up along one axis of `x`; their axes replace it. With axis 0 this is an embedding.
    pub fn index_select(&mut self, x: Node, axis: i32, indices: Node) -> Node {
        self.record(&INDEX_SELECT, &[x, indices], Attributes::new([axis]))
    }

    /// PyTorch's `gather`: each element of `indices` picks from `x` along `axis`.
    pub fn gather(&mut self, x: Node, axis: i32, indices: Node) -> Node {
        self.record(&GATHER, &[x, indices], Attributes::new([axis]))
    }
}
