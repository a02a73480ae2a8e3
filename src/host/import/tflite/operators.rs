//! TFLite's built-in operators: their names, and how each that we have is converted.

use super::importer::Importer;
use super::schema::Operator;
use super::{elementwise as each, layers, lstm, reduce, shapes};
use crate::host::error::Result;
use crate::ops::quantized::activations::{QUANTIZED_SIGMOID, QUANTIZED_TANH};
use crate::ops::quantized::binary::{QUANTIZED_ADD, QUANTIZED_MUL, QUANTIZED_SUB};
use crate::ops::{activations, binary, reduce as reductions, unary};
use std::format;
use std::string::String;

pub(super) const CONV_2D: i32 = 3;
pub(super) const DEPTHWISE_CONV_2D: i32 = 4;
pub(super) const RESHAPE: i32 = 22;
pub(super) const CUSTOM: i32 = 32;
pub(super) const BATCH_TO_SPACE_ND: i32 = 37;
pub(super) const SPACE_TO_BATCH_ND: i32 = 38;
const SQUEEZE: i32 = 43;
pub(super) const UNIDIRECTIONAL_SEQUENCE_LSTM: i32 = 44;
const EXPAND_DIMS: i32 = 70;

/// In the order of their numbers, from 0. StableHLO's follow.
const NAMES: &str = "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE EMBEDDING_LOOKUP FLOOR \
    FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION LOGISTIC \
    LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX \
    SPACE_TO_DEPTH SVDF TANH CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD \
    UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB DIV SQUEEZE \
    UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE \
    BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL \
    LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT \
    RSQRT SHAPE POW ARG_MIN FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT \
    UNPACK REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR \
    LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK \
    ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4 \
    NON_MAX_SUPPRESSION_V5 SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL \
    PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS \
    HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE \
    READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE RANDOM_UNIFORM MULTINOMIAL \
    GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 \
    UNSORTED_SEGMENT_MIN SIGN BITCAST BITWISE_XOR RIGHT_SHIFT";

pub(super) fn name(number: i32) -> String {
    let known = usize::try_from(number).ok().and_then(|number| NAMES.split(' ').nth(number));
    known.map_or_else(|| format!("the built-in op {number}"), String::from)
}

pub(super) fn only_reshapes(number: i32) -> bool {
    matches!(number, RESHAPE | SQUEEZE | EXPAND_DIMS)
}

/// The activations that an operator may read.
#[derive(Clone, Copy)]
pub(super) enum Takes {
    Floats,
    /// f32 or i8.
    Both,
    Any,
}

/// Adds an operator's nodes, and defines its results.
type Convert = fn(&mut Importer, &Operator) -> Result<()>;

pub(super) fn find(name: &str) -> Option<(Takes, Convert)> {
    use Takes::{Any, Both, Floats};
    let row: (Takes, Convert) = match name {
        "CONV_2D" | "DEPTHWISE_CONV_2D" => (Both, layers::convolution),
        "FULLY_CONNECTED" => (Both, layers::fully_connected),
        "AVERAGE_POOL_2D" => (Both, |to, op| layers::pool(to, op, true)),
        "MAX_POOL_2D" => (Both, |to, op| layers::pool(to, op, false)),
        "BATCH_MATMUL" => (Floats, layers::batch_matmul),
        "UNIDIRECTIONAL_SEQUENCE_LSTM" => (Floats, lstm::convert),

        "QUANTIZE" => (Any, each::quantize),
        "DEQUANTIZE" => (Any, each::dequantize),
        "CAST" => (Any, each::cast),
        "ADD" => (Both, |to, op| each::arithmetic(to, op, &binary::ADD, &QUANTIZED_ADD)),
        "SUB" => (Both, |to, op| each::arithmetic(to, op, &binary::SUB, &QUANTIZED_SUB)),
        "MUL" => (Both, |to, op| each::arithmetic(to, op, &binary::MUL, &QUANTIZED_MUL)),
        "DIV" => (Floats, |to, op| each::float_arithmetic(to, op, &binary::DIV)),
        "POW" => (Floats, |to, op| each::plain(to, op, &binary::POW)),
        "MAXIMUM" => (Both, |to, op| each::extreme(to, op, true)),
        "MINIMUM" => (Both, |to, op| each::extreme(to, op, false)),
        "SQUARED_DIFFERENCE" => (Floats, each::squared_difference),
        "RELU" => (Both, |to, op| each::clamp(to, op, [0.0, f32::INFINITY])),
        "RELU6" => (Both, each::relu6),
        "RELU_N1_TO_1" => (Both, |to, op| each::clamp(to, op, [-1.0, 1.0])),
        "RELU_0_TO_1" => (Both, |to, op| each::clamp(to, op, [0.0, 1.0])),
        "LEAKY_RELU" => (Both, each::leaky_relu),
        "HARD_SWISH" => (Both, each::hard_swish),
        "LOGISTIC" => (Both, |to, op| each::squash(to, op, &activations::SIGMOID, &QUANTIZED_SIGMOID)),
        "TANH" => (Both, |to, op| each::squash(to, op, &activations::TANH, &QUANTIZED_TANH)),
        "PRELU" => (Floats, each::prelu),
        "ELU" => (Floats, each::elu),
        "GELU" => (Floats, |to, op| each::plain(to, op, &activations::GELU)),
        "ABS" => (Floats, |to, op| each::plain(to, op, &unary::ABS)),
        "NEG" => (Floats, |to, op| each::plain(to, op, &unary::NEG)),
        "EXP" => (Floats, |to, op| each::plain(to, op, &unary::EXP)),
        "LOG" => (Floats, |to, op| each::plain(to, op, &unary::LOG)),
        "SIN" => (Floats, |to, op| each::plain(to, op, &unary::SIN)),
        "COS" => (Floats, |to, op| each::plain(to, op, &unary::COS)),
        "SQRT" => (Floats, |to, op| each::plain(to, op, &unary::SQRT)),
        "RSQRT" => (Floats, each::rsqrt),
        "SQUARE" => (Floats, each::square),

        "MEAN" => (Both, reduce::mean),
        "REDUCE_MAX" => (Both, reduce::max),
        "REDUCE_MIN" => (Floats, |to, op| reduce::floats(to, op, &reductions::MIN)),
        "SUM" => (Floats, |to, op| reduce::floats(to, op, &reductions::SUM)),
        "SOFTMAX" => (Both, reduce::softmax),
        "LOG_SOFTMAX" => (Floats, reduce::log_softmax),
        "ARG_MAX" => (Both, reduce::argmax),

        "RESHAPE" | "SQUEEZE" | "EXPAND_DIMS" => (Any, shapes::reshape),
        "TRANSPOSE" => (Any, shapes::transpose),
        "REVERSE_V2" => (Any, shapes::reverse),
        "SLICE" => (Any, shapes::slice),
        "STRIDED_SLICE" => (Any, shapes::strided_slice),
        "SPLIT" => (Any, shapes::split),
        "SPLIT_V" => (Any, shapes::split_unevenly),
        "UNPACK" => (Any, shapes::unpack),
        "CONCATENATION" => (Both, shapes::concatenation),
        "PACK" => (Both, shapes::pack),
        "PAD" | "PADV2" => (Both, shapes::pad),
        _ => return None,
    };
    Some(row)
}
