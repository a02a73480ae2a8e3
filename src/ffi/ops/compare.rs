//! Comparisons, and the ops that choose by one.

use super::copy::argument;
use crate::error::status::tensor_status_t;
use crate::ffi::args::{input, status};
use crate::ffi::graph::{record_with, tensor_graph_t, tensor_node_t};
use crate::kernel::dtypes::{ALL_DTYPES, F32_ONLY};
use crate::ops::activations::clamp_raw;
use crate::ops::compare::{Comparison, compare_raw};
use crate::ops::mask::where_raw;
use crate::tensor::RawTensor;
use crate::tensor::number::Scalar;
use crate::{Node, Result};

/// One of the `TENSOR_EQUAL` to `TENSOR_GREATER_EQUAL` codes. With a NaN, only `TENSOR_NOT_EQUAL` holds.
pub type tensor_comparison_t = u32;

/// `a == b`
pub const TENSOR_EQUAL: tensor_comparison_t = 1;
/// `a != b`
pub const TENSOR_NOT_EQUAL: tensor_comparison_t = 2;
/// `a < b`
pub const TENSOR_LESS: tensor_comparison_t = 3;
/// `a <= b`
pub const TENSOR_LESS_EQUAL: tensor_comparison_t = 4;
/// `a > b`
pub const TENSOR_GREATER: tensor_comparison_t = 5;
/// `a >= b`
pub const TENSOR_GREATER_EQUAL: tensor_comparison_t = 6;

fn from_code(code: tensor_comparison_t) -> Result<Comparison> {
    const _: () = assert!(matches!(
        [
            TENSOR_EQUAL,
            TENSOR_NOT_EQUAL,
            TENSOR_LESS,
            TENSOR_LESS_EQUAL,
            TENSOR_GREATER,
            TENSOR_GREATER_EQUAL
        ],
        [1, 2, 3, 4, 5, 6]
    ));
    Comparison::from_code(code)
}

/// The bools that say where the comparison holds between f32 `a` and `b`, broadcasting. No gradient flows through it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_compare(
    graph: *mut tensor_graph_t,
    a: tensor_node_t,
    comparison: tensor_comparison_t,
    b: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: `graph` is null or points at a graph, and is checked before it is used.
    unsafe {
        record_with(graph, from_code(comparison), |graph, comparison| {
            graph.compare(Node(a), comparison, Node(b))
        })
    }
}

/// Writes 1 to the bool tensor `out` where the comparison holds, and 0 elsewhere, broadcasting. `a` and `b`
/// have one dtype: f32, f64 or an integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_compare(
    a: *const RawTensor,
    comparison: tensor_comparison_t,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { compare_raw::<ALL_DTYPES>(input(a)?, from_code(comparison)?, input(b)?, input(out)?) })
}

/// As `tensor_compare`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_compare_f32(
    a: *const RawTensor,
    comparison: tensor_comparison_t,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { compare_raw::<F32_ONLY>(input(a)?, from_code(comparison)?, input(b)?, input(out)?) })
}

/// Takes from `a` where the bool `condition` is true and from `b` elsewhere, broadcasting. `a`, `b` and
/// `out` have any one dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_where(
    condition: *const RawTensor,
    a: *const RawTensor,
    b: *const RawTensor,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { where_raw(input(condition)?, input(a)?, input(b)?, input(out)?) })
}

/// `minimum(maximum(x, low), high)`, so NaN stays NaN. The bounds are cast to the dtype of `x` and `out`:
/// f32, f64 or an integer. An infinity leaves that side open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_clamp(
    x: *const RawTensor,
    low: f64,
    high: f64,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe {
        let out = input(out)?;
        clamp_raw::<ALL_DTYPES>(input(x)?, [argument(low, out), argument(high, out)], out)
    })
}

/// As `tensor_clamp`, but links only the f32 kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_clamp_f32(
    x: *const RawTensor,
    low: f32,
    high: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or tensors over live memory.
    status(|| unsafe { clamp_raw::<F32_ONLY>(input(x)?, [Scalar::new(low), Scalar::new(high)], input(out)?) })
}
