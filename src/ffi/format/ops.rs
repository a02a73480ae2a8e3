//! How C names what a loader may use: a function for each, whose name is what links its code. Those of the forward
//! ops are generated.

use crate::format::Op;
use core::ffi::c_void;

/// An op or an optimiser for a loader: the name of a `tensor_op_` function, which only the library calls.
/// A program links only the ones that it names.
pub type tensor_op_t = Option<unsafe extern "C" fn() -> *const c_void>;

pub(super) unsafe fn resolve(op: tensor_op_t) -> Option<Op> {
    // SAFETY: it is one of the `tensor_op_` functions, by the contract.
    op.map(|op| unsafe { *op().cast::<Op>() })
}

pub(crate) const fn handle(op: &'static Op) -> *const c_void {
    core::ptr::from_ref(op).cast()
}

/// Every op and optimiser.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_all() -> *const c_void {
    handle(&Op::ALL)
}

/// A reverse pass that `tensor_graph_backward` recorded.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_backward() -> *const c_void {
    handle(&Op::BACKWARD)
}

/// The optimiser SGD.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sgd() -> *const c_void {
    handle(&Op::SGD)
}

/// The optimiser Adam.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_adam() -> *const c_void {
    handle(&Op::ADAM)
}

/// The optimiser AdamW.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_adamw() -> *const c_void {
    handle(&Op::ADAMW)
}
