//! Graph ops that move or cut axes without copying. A negative axis counts from the end.

use super::attributes::{Axis, Select, Slice, Transpose, Windows};
use crate::error::{Error, Result, require};
use crate::graph::backward::Backward;
use crate::graph::op::{Attributes, Call, Definition, GradientRule, Named, ShapeRule, Storage};
use crate::graph::{Code, Id, RawGraph};
use crate::kernel::{arithmetic, copy};
use crate::{Descriptor, Node};

const fn view(code: Code, shape: ShapeRule, gradient: GradientRule) -> Definition {
    Definition {
        storage: Storage::View,
        gradient_nodes: [1, 0, 0, 0],
        shape,
        gradient: Some(gradient),
        ..Definition::new(code)
    }
}

/// The gradient of a view that undoes itself.
fn same_view(pass: &mut Backward, op: &'static Definition) -> Id {
    pass.emit_inferred(op, &[pass.gradient], &pass.attributes())
}

pub(crate) static TRANSPOSE: Definition = view(
    Code::Transpose,
    |inputs, attributes| {
        let Transpose { axis0, axis1 } = Named::of(attributes);
        inputs[0].transpose(axis0, axis1)
    },
    |pass, _| same_view(pass, &TRANSPOSE),
);
pub(crate) static FLIP: Definition = view(
    Code::Flip,
    |inputs, attributes| inputs[0].flip(Axis::of(attributes).axis),
    |pass, _| same_view(pass, &FLIP),
);
pub(crate) static STOP_GRADIENT: Definition = Definition {
    storage: Storage::View,
    shape: |inputs, _| Ok(*inputs[0]),
    ..Definition::new(Code::StopGradient)
};

pub(crate) static PERMUTE: Definition = view(
    Code::Permute,
    |inputs, axes| inputs[0].permute(&axes.0[..inputs[0].rank()]),
    |pass, _| {
        let (layout, mut inverse) = (pass.layout(pass.result), Attributes::NONE);
        for (position, &axis) in (0..).zip(&pass.attributes().0[..layout.rank()]) {
            inverse.0[layout.axis(axis).unwrap_or(0)] = position;
        }
        pass.emit_inferred(&PERMUTE, &[pass.gradient], &inverse)
    },
);

pub(crate) static SLICE: Definition =
    view(Code::Slice, slice_layout, |pass, _| pass.emit(&SLICE_GRADIENT, &[pass.gradient], pass.input(0)));
pub(crate) static SELECT: Definition =
    view(Code::Select, select_layout, |pass, _| pass.emit(&SELECT_GRADIENT, &[pass.gradient], pass.input(0)));
pub(crate) static WINDOWS: Definition = view(Code::Windows, windows_layout, |pass, _| {
    pass.emit(&WINDOWS_GRADIENT, &[pass.gradient], pass.input(0))
});

pub(crate) fn slice_layout(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let Slice { axis, start, stop, step } = Named::of(attributes);
    inputs[0].slice(axis, start, stop, step)
}

pub(crate) fn select_layout(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let Select { axis, index } = Named::of(attributes);
    inputs[0].select(axis, index)
}

fn windows_layout(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let Windows { axis, size, step } = Named::checked(attributes)?;
    inputs[0].windows(axis, size, step)
}

static SLICE_GRADIENT: Definition =
    Definition::derived(Code::SliceGradient, 0, |call| add_through_view(call, slice_layout));
static SELECT_GRADIENT: Definition =
    Definition::derived(Code::SelectGradient, 0, |call| add_through_view(call, select_layout));
static WINDOWS_GRADIENT: Definition =
    Definition::derived(Code::WindowsGradient, 0, |call| add_through_view(call, windows_layout));

/// Zeroes the result, then adds the gradient to the forward view of it. Windows overlap, but no row does.
fn add_through_view(call: &Call, layout: ShapeRule) -> Result<()> {
    let (view, gradient) = (call.out.with(layout(&[&call.out.desc], call.attributes)?), call.inputs[0]);
    require(view.desc.same_shape(&gradient.desc), Error::Batch)?;
    copy::prepare_fill(call.steps, call.out, 0.0)?;
    call.steps.walk(arithmetic::ADD.with(&()), &[&view, &view, gradient])
}

impl RawGraph<'_> {
    pub fn permute(&mut self, x: Node, axes: &[i32]) -> Node {
        let mut attributes = Attributes::NONE;
        attributes.0.iter_mut().zip(axes).for_each(|(word, axis)| *word = *axis);
        let one_each =
            self.descriptor(x).and_then(|layout| require(axes.len() == layout.rank(), Error::Axis));
        self.record_if(one_each, &PERMUTE, &[x], attributes)
    }
}
