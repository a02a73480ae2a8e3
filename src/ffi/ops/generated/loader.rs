// Generated from src/ops/table.toml by `make ops`.

//! A function for each forward op that a loader may use. Naming one is what links the op's kernels.

use crate::ffi::format::ops::handle;
use crate::format::Op;
use core::ffi::c_void;

/// The op `scalar` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_scalar() -> *const c_void {
    handle(&Op::SCALAR)
}

/// The op `carry` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_carry() -> *const c_void {
    handle(&Op::CARRY)
}

/// The op `reshape` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_reshape() -> *const c_void {
    handle(&Op::RESHAPE)
}

/// The op `transpose` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_transpose() -> *const c_void {
    handle(&Op::TRANSPOSE)
}

/// The op `permute` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_permute() -> *const c_void {
    handle(&Op::PERMUTE)
}

/// The op `slice` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_slice() -> *const c_void {
    handle(&Op::SLICE)
}

/// The op `select` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_select() -> *const c_void {
    handle(&Op::SELECT)
}

/// The op `flip` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_flip() -> *const c_void {
    handle(&Op::FLIP)
}

/// The op `broadcast` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_broadcast() -> *const c_void {
    handle(&Op::BROADCAST)
}

/// The op `windows` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_windows() -> *const c_void {
    handle(&Op::WINDOWS)
}

/// The op `stop_gradient` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_stop_gradient() -> *const c_void {
    handle(&Op::STOP_GRADIENT)
}

/// The op `concat` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_concat() -> *const c_void {
    handle(&Op::CONCAT)
}

/// The op `pad` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_pad() -> *const c_void {
    handle(&Op::PAD)
}

/// The op `index_select` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_index_select() -> *const c_void {
    handle(&Op::INDEX_SELECT)
}

/// The op `gather` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_gather() -> *const c_void {
    handle(&Op::GATHER)
}

/// The op `where` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_where() -> *const c_void {
    handle(&Op::WHERE)
}

/// The op `cast` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_cast() -> *const c_void {
    handle(&Op::CAST)
}

/// The op `dropout` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_dropout() -> *const c_void {
    handle(&Op::DROPOUT)
}

/// The op `compare` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_compare() -> *const c_void {
    handle(&Op::COMPARE)
}

/// The op `add` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_add() -> *const c_void {
    handle(&Op::ADD)
}

/// The op `sub` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sub() -> *const c_void {
    handle(&Op::SUB)
}

/// The op `mul` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_mul() -> *const c_void {
    handle(&Op::MUL)
}

/// The op `div` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_div() -> *const c_void {
    handle(&Op::DIV)
}

/// The op `minimum` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_minimum() -> *const c_void {
    handle(&Op::MINIMUM)
}

/// The op `maximum` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_maximum() -> *const c_void {
    handle(&Op::MAXIMUM)
}

/// The op `pow` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_pow() -> *const c_void {
    handle(&Op::POW)
}

/// The op `neg` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_neg() -> *const c_void {
    handle(&Op::NEG)
}

/// The op `abs` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_abs() -> *const c_void {
    handle(&Op::ABS)
}

/// The op `sqrt` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sqrt() -> *const c_void {
    handle(&Op::SQRT)
}

/// The op `exp` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_exp() -> *const c_void {
    handle(&Op::EXP)
}

/// The op `log` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_log() -> *const c_void {
    handle(&Op::LOG)
}

/// The op `sin` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sin() -> *const c_void {
    handle(&Op::SIN)
}

/// The op `cos` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_cos() -> *const c_void {
    handle(&Op::COS)
}

/// The op `tanh` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_tanh() -> *const c_void {
    handle(&Op::TANH)
}

/// The op `sigmoid` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sigmoid() -> *const c_void {
    handle(&Op::SIGMOID)
}

/// The op `relu` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_relu() -> *const c_void {
    handle(&Op::RELU)
}

/// The op `relu6` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_relu6() -> *const c_void {
    handle(&Op::RELU6)
}

/// The op `gelu` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_gelu() -> *const c_void {
    handle(&Op::GELU)
}

/// The op `silu` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_silu() -> *const c_void {
    handle(&Op::SILU)
}

/// The op `leaky_relu` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_leaky_relu() -> *const c_void {
    handle(&Op::LEAKY_RELU)
}

/// The op `clamp` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_clamp() -> *const c_void {
    handle(&Op::CLAMP)
}

/// The op `elu` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_elu() -> *const c_void {
    handle(&Op::ELU)
}

/// The op `hard_swish` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_hard_swish() -> *const c_void {
    handle(&Op::HARD_SWISH)
}

/// The op `hard_sigmoid` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_hard_sigmoid() -> *const c_void {
    handle(&Op::HARD_SIGMOID)
}

/// The op `softplus` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_softplus() -> *const c_void {
    handle(&Op::SOFTPLUS)
}

/// The op `gelu_tanh` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_gelu_tanh() -> *const c_void {
    handle(&Op::GELU_TANH)
}

/// The op `sum` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_sum() -> *const c_void {
    handle(&Op::SUM)
}

/// The op `mean` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_mean() -> *const c_void {
    handle(&Op::MEAN)
}

/// The op `variance` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_variance() -> *const c_void {
    handle(&Op::VARIANCE)
}

/// The op `max` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_max() -> *const c_void {
    handle(&Op::MAX)
}

/// The op `min` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_min() -> *const c_void {
    handle(&Op::MIN)
}

/// The op `softmax` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_softmax() -> *const c_void {
    handle(&Op::SOFTMAX)
}

/// The op `log_softmax` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_log_softmax() -> *const c_void {
    handle(&Op::LOG_SOFTMAX)
}

/// The op `matmul` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_matmul() -> *const c_void {
    handle(&Op::MATMUL)
}

/// The op `linear` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_linear() -> *const c_void {
    handle(&Op::LINEAR)
}

/// The op `conv1d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_conv1d() -> *const c_void {
    handle(&Op::CONV1D)
}

/// The op `conv2d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_conv2d() -> *const c_void {
    handle(&Op::CONV2D)
}

/// The op `max_pool1d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_max_pool1d() -> *const c_void {
    handle(&Op::MAX_POOL1D)
}

/// The op `max_pool2d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_max_pool2d() -> *const c_void {
    handle(&Op::MAX_POOL2D)
}

/// The op `avg_pool1d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_avg_pool1d() -> *const c_void {
    handle(&Op::AVG_POOL1D)
}

/// The op `avg_pool2d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_avg_pool2d() -> *const c_void {
    handle(&Op::AVG_POOL2D)
}

/// The op `conv_transpose2d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_conv_transpose2d() -> *const c_void {
    handle(&Op::CONV_TRANSPOSE2D)
}

/// The op `layer_norm` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_layer_norm() -> *const c_void {
    handle(&Op::LAYER_NORM)
}

/// The op `moments` and its gradient, for a loader.
/// It also stands for `tensor_op_frozen_moments`.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_moments() -> *const c_void {
    handle(&Op::MOMENTS)
}

/// The op `frozen_moments` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_frozen_moments() -> *const c_void {
    handle(&Op::FROZEN_MOMENTS)
}

/// The op `batch_norm` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_batch_norm() -> *const c_void {
    handle(&Op::BATCH_NORM)
}

/// The op `mse_loss` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_mse_loss() -> *const c_void {
    handle(&Op::MSE_LOSS)
}

/// The op `l1_loss` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_l1_loss() -> *const c_void {
    handle(&Op::L1_LOSS)
}

/// The op `huber_loss` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_huber_loss() -> *const c_void {
    handle(&Op::HUBER_LOSS)
}

/// The op `bce_with_logits` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_bce_with_logits() -> *const c_void {
    handle(&Op::BCE_WITH_LOGITS)
}

/// The op `cross_entropy` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_cross_entropy() -> *const c_void {
    handle(&Op::CROSS_ENTROPY)
}

/// The op `soft_cross_entropy` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_soft_cross_entropy() -> *const c_void {
    handle(&Op::SOFT_CROSS_ENTROPY)
}

/// The op `with_scale` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_with_scale() -> *const c_void {
    handle(&Op::WITH_SCALE)
}

/// The op `quantize` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantize() -> *const c_void {
    handle(&Op::QUANTIZE)
}

/// The op `dequantize` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_dequantize() -> *const c_void {
    handle(&Op::DEQUANTIZE)
}

/// The op `requantize` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_requantize() -> *const c_void {
    handle(&Op::REQUANTIZE)
}

/// The op `quantized_conv2d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_conv2d() -> *const c_void {
    handle(&Op::QUANTIZED_CONV2D)
}

/// The op `quantized_depthwise_conv2d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_depthwise_conv2d() -> *const c_void {
    handle(&Op::QUANTIZED_DEPTHWISE_CONV2D)
}

/// The op `quantized_linear` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_linear() -> *const c_void {
    handle(&Op::QUANTIZED_LINEAR)
}

/// The op `quantized_add` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_add() -> *const c_void {
    handle(&Op::QUANTIZED_ADD)
}

/// The op `quantized_sub` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_sub() -> *const c_void {
    handle(&Op::QUANTIZED_SUB)
}

/// The op `quantized_mul` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_mul() -> *const c_void {
    handle(&Op::QUANTIZED_MUL)
}

/// The op `quantized_max_pool2d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_max_pool2d() -> *const c_void {
    handle(&Op::QUANTIZED_MAX_POOL2D)
}

/// The op `quantized_avg_pool2d` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_avg_pool2d() -> *const c_void {
    handle(&Op::QUANTIZED_AVG_POOL2D)
}

/// The op `quantized_mean` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_mean() -> *const c_void {
    handle(&Op::QUANTIZED_MEAN)
}

/// The op `quantized_softmax` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_softmax() -> *const c_void {
    handle(&Op::QUANTIZED_SOFTMAX)
}

/// The op `quantized_sigmoid` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_sigmoid() -> *const c_void {
    handle(&Op::QUANTIZED_SIGMOID)
}

/// The op `quantized_tanh` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_tanh() -> *const c_void {
    handle(&Op::QUANTIZED_TANH)
}

/// The op `quantized_hard_swish` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_hard_swish() -> *const c_void {
    handle(&Op::QUANTIZED_HARD_SWISH)
}

/// The op `quantized_leaky_relu` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_leaky_relu() -> *const c_void {
    handle(&Op::QUANTIZED_LEAKY_RELU)
}

/// The op `quantized_clamp` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_clamp() -> *const c_void {
    handle(&Op::QUANTIZED_CLAMP)
}

/// The op `quantized_pad` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_pad() -> *const c_void {
    handle(&Op::QUANTIZED_PAD)
}

/// The op `quantized_concat` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_quantized_concat() -> *const c_void {
    handle(&Op::QUANTIZED_CONCAT)
}

/// The op `argmax` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_argmax() -> *const c_void {
    handle(&Op::ARGMAX)
}

/// The op `lstm` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_lstm() -> *const c_void {
    handle(&Op::LSTM)
}

/// The op `gru` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_gru() -> *const c_void {
    handle(&Op::GRU)
}

/// The op `rnn` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_rnn() -> *const c_void {
    handle(&Op::RNN)
}

/// The op `rfft` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_rfft() -> *const c_void {
    handle(&Op::RFFT)
}

/// The op `complex_magnitude` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_complex_magnitude() -> *const c_void {
    handle(&Op::COMPLEX_MAGNITUDE)
}

/// The op `complex_power` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_complex_power() -> *const c_void {
    handle(&Op::COMPLEX_POWER)
}

/// The op `hann_window` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_hann_window() -> *const c_void {
    handle(&Op::HANN_WINDOW)
}

/// The op `hamming_window` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_hamming_window() -> *const c_void {
    handle(&Op::HAMMING_WINDOW)
}

/// The op `mel` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_mel() -> *const c_void {
    handle(&Op::MEL)
}

/// The op `dct` and its gradient, for a loader.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_dct() -> *const c_void {
    handle(&Op::DCT)
}
