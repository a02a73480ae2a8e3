//! Eager ops on every dtype.
//
// Each op has a `_raw` function that validates tensors whose fields may hold anything. Those are unsafe:
// the caller vouches that the buffers are live, and that nothing else uses `out` or writes an input.
#![allow(unsafe_code)]

pub(crate) mod arithmetic;
pub(crate) mod cast;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod copy;
pub(crate) mod index;
pub(crate) mod join;
pub(crate) mod reduce;

pub use arithmetic::{add, add_f32, maximum, maximum_f32, minimum, minimum_f32, mul, mul_f32, sub, sub_f32};
pub use cast::{cast, cast_scaled, cast_scaled_from_f32, cast_scaled_to_f32, cast_typed};
pub use cast::{ring_cast_scaled, ring_cast_scaled_to_f32, ring_copy};
pub use compare::{Comparison, clamp, clamp_f32, compare, compare_f32, select_where};
pub use copy::{copy, fill, fill_f32, reshape_copy, reshape_gradient};
pub use index::{gather, index_select, scatter_add, scatter_add_f32};
pub use join::{concat, pad, pad_f32};
pub use reduce::{argmax, argmax_f32, dot, dot_f32, sum, sum_f32};
