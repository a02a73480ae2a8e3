//! A function for each op that a loader may use. Naming one is what links the op's kernels.
//!
//! They are spelled out because cbindgen does not expand macros.

use crate::format::Op;
use core::ffi::c_void;

/// An op or an optimiser for a loader: the name of a `tensor_op_` function, which only the library calls.
/// A program links only the ones that it names.
pub type tensor_op_t = Option<unsafe extern "C" fn() -> *const c_void>;

pub(super) unsafe fn resolve(op: tensor_op_t) -> Option<Op> {
    // SAFETY: it is one of the functions below, by the contract.
    op.map(|op| unsafe { *op().cast::<Op>() })
}

const fn handle(op: &'static Op) -> *const c_void {
    core::ptr::from_ref(op).cast()
}

/// Every op and optimiser.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_all() -> *const c_void {
    handle(&Op::ALL)
}

/// The op `carry`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_carry() -> *const c_void {
    handle(&Op::CARRY)
}

/// The op `reshape`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_reshape() -> *const c_void {
    handle(&Op::RESHAPE)
}

/// The op `broadcast`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_broadcast() -> *const c_void {
    handle(&Op::BROADCAST)
}

/// The op `transpose`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_transpose() -> *const c_void {
    handle(&Op::TRANSPOSE)
}

/// The op `permute`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_permute() -> *const c_void {
    handle(&Op::PERMUTE)
}

/// The op `slice`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_slice() -> *const c_void {
    handle(&Op::SLICE)
}

/// The op `select`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_select() -> *const c_void {
    handle(&Op::SELECT)
}

/// The op `flip`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_flip() -> *const c_void {
    handle(&Op::FLIP)
}

/// The op `windows`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_windows() -> *const c_void {
    handle(&Op::WINDOWS)
}

/// The op `stop_gradient`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_stop_gradient() -> *const c_void {
    handle(&Op::STOP_GRADIENT)
}

/// The op `concat`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_concat() -> *const c_void {
    handle(&Op::CONCAT)
}

/// The op `pad`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_pad() -> *const c_void {
    handle(&Op::PAD)
}

/// The op `index_select`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_index_select() -> *const c_void {
    handle(&Op::INDEX_SELECT)
}

/// The op `gather`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_gather() -> *const c_void {
    handle(&Op::GATHER)
}

/// The op `where`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_where() -> *const c_void {
    handle(&Op::WHERE)
}

/// The op `dropout`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_dropout() -> *const c_void {
    handle(&Op::DROPOUT)
}

/// The op `cast`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_cast() -> *const c_void {
    handle(&Op::CAST)
}

/// The op `scalar`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_scalar() -> *const c_void {
    handle(&Op::SCALAR)
}

/// The op `add`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_add() -> *const c_void {
    handle(&Op::ADD)
}

/// The op `sub`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sub() -> *const c_void {
    handle(&Op::SUB)
}

/// The op `mul`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_mul() -> *const c_void {
    handle(&Op::MUL)
}

/// The op `div`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_div() -> *const c_void {
    handle(&Op::DIV)
}

/// The op `minimum`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_minimum() -> *const c_void {
    handle(&Op::MINIMUM)
}

/// The op `maximum`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_maximum() -> *const c_void {
    handle(&Op::MAXIMUM)
}

/// The op `pow`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_pow() -> *const c_void {
    handle(&Op::POW)
}

/// The op `neg`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_neg() -> *const c_void {
    handle(&Op::NEG)
}

/// The op `abs`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_abs() -> *const c_void {
    handle(&Op::ABS)
}

/// The op `sqrt`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sqrt() -> *const c_void {
    handle(&Op::SQRT)
}

/// The op `exp`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_exp() -> *const c_void {
    handle(&Op::EXP)
}

/// The op `log`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_log() -> *const c_void {
    handle(&Op::LOG)
}

/// The op `sin`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sin() -> *const c_void {
    handle(&Op::SIN)
}

/// The op `cos`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_cos() -> *const c_void {
    handle(&Op::COS)
}

/// The op `tanh`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_tanh() -> *const c_void {
    handle(&Op::TANH)
}

/// The op `sigmoid`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sigmoid() -> *const c_void {
    handle(&Op::SIGMOID)
}

/// The op `relu`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_relu() -> *const c_void {
    handle(&Op::RELU)
}

/// The op `relu6`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_relu6() -> *const c_void {
    handle(&Op::RELU6)
}

/// The op `gelu`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_gelu() -> *const c_void {
    handle(&Op::GELU)
}

/// The op `silu`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_silu() -> *const c_void {
    handle(&Op::SILU)
}

/// The op `leaky_relu`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_leaky_relu() -> *const c_void {
    handle(&Op::LEAKY_RELU)
}

/// The op `clamp`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_clamp() -> *const c_void {
    handle(&Op::CLAMP)
}

/// The op `sum`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sum() -> *const c_void {
    handle(&Op::SUM)
}

/// The op `mean`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_mean() -> *const c_void {
    handle(&Op::MEAN)
}

/// The op `variance`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_variance() -> *const c_void {
    handle(&Op::VARIANCE)
}

/// The op `max`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_max() -> *const c_void {
    handle(&Op::MAX)
}

/// The op `min`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_min() -> *const c_void {
    handle(&Op::MIN)
}

/// The op `softmax`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_softmax() -> *const c_void {
    handle(&Op::SOFTMAX)
}

/// The op `log_softmax`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_log_softmax() -> *const c_void {
    handle(&Op::LOG_SOFTMAX)
}

/// The op `matmul`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_matmul() -> *const c_void {
    handle(&Op::MATMUL)
}

/// The op `linear`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_linear() -> *const c_void {
    handle(&Op::LINEAR)
}

/// The op `conv1d`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_conv1d() -> *const c_void {
    handle(&Op::CONV1D)
}

/// The op `conv2d`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_conv2d() -> *const c_void {
    handle(&Op::CONV2D)
}

/// The op `max_pool1d`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_max_pool1d() -> *const c_void {
    handle(&Op::MAX_POOL1D)
}

/// The op `max_pool2d`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_max_pool2d() -> *const c_void {
    handle(&Op::MAX_POOL2D)
}

/// The op `avg_pool1d`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_avg_pool1d() -> *const c_void {
    handle(&Op::AVG_POOL1D)
}

/// The op `avg_pool2d`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_avg_pool2d() -> *const c_void {
    handle(&Op::AVG_POOL2D)
}

/// The op `layer_norm`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_layer_norm() -> *const c_void {
    handle(&Op::LAYER_NORM)
}

/// The statistics that `tensor_graph_batch_norm` records.
/// It also stands for `tensor_op_frozen_moments`.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_moments() -> *const c_void {
    handle(&Op::MOMENTS)
}

/// The statistics that `tensor_graph_frozen_batch_norm` records.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_frozen_moments() -> *const c_void {
    handle(&Op::FROZEN_MOMENTS)
}

/// The op `batch_norm`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_batch_norm() -> *const c_void {
    handle(&Op::BATCH_NORM)
}

/// The op `mse_loss`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_mse_loss() -> *const c_void {
    handle(&Op::MSE_LOSS)
}

/// The op `l1_loss`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_l1_loss() -> *const c_void {
    handle(&Op::L1_LOSS)
}

/// The op `huber_loss`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_huber_loss() -> *const c_void {
    handle(&Op::HUBER_LOSS)
}

/// The op `bce_with_logits`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_bce_with_logits() -> *const c_void {
    handle(&Op::BCE_WITH_LOGITS)
}

/// The op `cross_entropy`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_cross_entropy() -> *const c_void {
    handle(&Op::CROSS_ENTROPY)
}

/// The op `soft_cross_entropy`, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_soft_cross_entropy() -> *const c_void {
    handle(&Op::SOFT_CROSS_ENTROPY)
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
