//! Ops that C callbacks supply.

use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition, MAX_INPUTS};
use crate::graph::{Code, RawGraph};
use crate::layout::descriptor::TENSOR_READ_ONLY;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor, MAX_RANK, Node};
use core::ffi::c_void;

/// An op of your own, for the CPU. It takes 1 to 3 operands and gives f32. The struct must outlive the
/// graph. Callbacks get tensors with any strides and the run's batch; they may call eager ops, but
/// nothing on the graph.
#[allow(non_camel_case_types)]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tensor_custom_op_t {
    /// The size of this struct; `tensor_custom_op_init` sets it.
    pub(crate) size: usize,
    /// Passed to each callback.
    pub(crate) context: *mut c_void,
    /// Gives the result's rank and lengths (up to `TENSOR_MAX_RANK`), or false to refuse the operands. It is
    /// also called with other batch sizes, to learn which axes follow the batch. NULL means the shape of operand 0.
    pub(crate) shape: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            count: usize,
            inputs: *const Descriptor,
            rank: *mut usize,
            shape: *mut usize,
        ) -> bool,
    >,
    /// Writes every element of `out`, or returns false to stop the run with `TENSOR_ERR_CUSTOM_OP`.
    pub(crate) forward: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            count: usize,
            inputs: *const RawTensor,
            out: *const RawTensor,
        ) -> bool,
    >,
    /// Writes every element of `out`, the gradient for operand `operand`, given the result's `gradient`.
    /// It cannot fail, since updates may have begun. NULL means that no gradient flows through the op.
    pub(crate) backward: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            count: usize,
            inputs: *const RawTensor,
            operand: usize,
            gradient: *const RawTensor,
            out: *const RawTensor,
        ),
    >,
}

const MOST_OPERANDS: usize = MAX_INPUTS - 1;
/// Attributes 0 and 1 hold the callbacks' address, and this one the operand whose gradient is wanted.
const OPERAND: usize = 2;

const OPAQUE: Definition = Definition {
    arity: [1, MOST_OPERANDS as u8],
    shape,
    prepare: Some(|call| call_back(call, forward)),
    ..Definition::new(Code::Custom)
};
static CUSTOM: Definition = OPAQUE;
static DIFFERENTIABLE: Definition = Definition {
    gradient_nodes: [1, 1, 1, 0],
    gradient: Some(|pass, operand| {
        let (mut inputs, count, mut attributes) =
            ([pass.gradient; MAX_INPUTS], pass.inputs().len(), pass.attributes());
        inputs[..count].copy_from_slice(pass.inputs());
        attributes.0[OPERAND] = operand as i32;
        pass.emit_with(&CUSTOM_GRADIENT, &inputs[..=count], &attributes, pass.input(operand))
    }),
    ..OPAQUE
};
static CUSTOM_GRADIENT: Definition = Definition::derived(Code::Custom, 0, |call| call_back(call, backward));

fn callbacks(attributes: &Attributes) -> &tensor_custom_op_t {
    let address = u64::from(attributes.0[0] as u32) | u64::from(attributes.0[1] as u32) << 32;
    // SAFETY: only `RawGraph::custom` records these ops, with the address of a struct that outlives the graph.
    unsafe { &*core::ptr::with_exposed_provenance(address as usize) }
}

fn shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let op = callbacks(attributes);
    let Some(rule) = op.shape else { return Descriptor::new(DType::F32, inputs[0].shape()) };
    let layouts: [Descriptor; MOST_OPERANDS] =
        core::array::from_fn(|position| *inputs[position.min(inputs.len() - 1)]);
    let (mut rank, mut lengths) = (0, [0; MAX_RANK]);
    // SAFETY: the arguments are what the callback is documented to get.
    let accepted =
        unsafe { rule(op.context, inputs.len(), layouts.as_ptr(), &mut rank, lengths.as_mut_ptr()) };
    require(accepted, Error::CustomOp)?;
    Descriptor::new(DType::F32, lengths.get(..rank).ok_or(Error::Rank)?)
}

/// The operands as read-only tensors that pass validation.
fn operands(call: &Call) -> [RawTensor; MAX_INPUTS] {
    core::array::from_fn(|position| {
        let mut tensor = call.inputs[position.min(call.inputs.len() - 1)].trimmed();
        tensor.desc.flags = TENSOR_READ_ONLY as u16;
        tensor
    })
}

/// A callback needs whole tensors, so no program can hold it.
fn call_back(call: &Call, callback: unsafe fn(&Call) -> Result<()>) -> Result<()> {
    // SAFETY: `opaque` runs it only where steps execute at once, and so on live tensors.
    call.steps.opaque(|| unsafe { callback(call) })
}

unsafe fn forward(call: &Call) -> Result<()> {
    let (op, inputs) = (callbacks(call.attributes), operands(call));
    // SAFETY: the arguments are what the callback is documented to get.
    let succeeded = op
        .forward
        .is_some_and(|forward| unsafe { forward(op.context, call.inputs.len(), inputs.as_ptr(), call.out) });
    require(succeeded, Error::CustomOp)
}

unsafe fn backward(call: &Call) -> Result<()> {
    let (op, inputs, count) = (callbacks(call.attributes), operands(call), call.inputs.len() - 1);
    let backward = op.backward.ok_or(Error::CustomOp)?;
    // SAFETY: the arguments are what the callback is documented to get.
    unsafe {
        backward(
            op.context,
            count,
            inputs.as_ptr(),
            call.attributes.0[OPERAND] as usize,
            &inputs[count],
            call.out,
        )
    };
    Ok(())
}

impl<'a> RawGraph<'a> {
    /// # Safety
    /// The callbacks do what their documentation says.
    pub(crate) unsafe fn custom(&mut self, op: &'a tensor_custom_op_t, inputs: &[Node]) -> Node {
        let address = core::ptr::from_ref(op).expose_provenance() as u64;
        let kind = if op.backward.is_some() { &DIFFERENTIABLE } else { &CUSTOM };
        self.record_if(
            require(op.forward.is_some(), Error::NullPointer),
            kind,
            inputs,
            Attributes::new([address as i32, (address >> 32) as i32]),
        )
    }
}
