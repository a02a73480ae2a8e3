// Generated from src/ops/table.toml by `make ops`.

//! The forward ops that a loader may use.

use super::op::{Kind, Op};
use crate::ops::activations::{
    CLAMP, ELU, GELU, GELU_TANH, HARD_SIGMOID, HARD_SWISH, LEAKY_RELU, RELU, RELU6, SIGMOID, SILU, SOFTPLUS,
    TANH,
};
use crate::ops::binary::{ADD, DIV, MAXIMUM, MINIMUM, MUL, POW, SCALAR, SUB};
use crate::ops::carry::CARRY;
use crate::ops::cast::CAST;
use crate::ops::classify::{CROSS_ENTROPY, SOFT_CROSS_ENTROPY};
use crate::ops::compare::COMPARE;
use crate::ops::convolution::{CONV1D, CONV2D};
use crate::ops::join::{CONCAT, PAD};
use crate::ops::lookup::{GATHER, INDEX_SELECT};
use crate::ops::loss::{BCE_WITH_LOGITS, HUBER_LOSS, L1_LOSS, MSE_LOSS};
use crate::ops::mask::{DROPOUT, WHERE};
use crate::ops::matmul::{LINEAR, MATMUL};
use crate::ops::norm::{BATCH_NORM, FROZEN_MOMENTS, LAYER_NORM, MOMENTS};
use crate::ops::pool::{AVG_POOL1D, AVG_POOL2D, MAX_POOL1D, MAX_POOL2D};
use crate::ops::quantized::activations::{
    QUANTIZED_CLAMP, QUANTIZED_HARD_SWISH, QUANTIZED_LEAKY_RELU, QUANTIZED_SIGMOID, QUANTIZED_TANH,
};
use crate::ops::quantized::binary::{QUANTIZED_ADD, QUANTIZED_MUL, QUANTIZED_SUB};
use crate::ops::quantized::convert::{DEQUANTIZE, QUANTIZE, REQUANTIZE, WITH_SCALE};
use crate::ops::quantized::join::{QUANTIZED_CONCAT, QUANTIZED_PAD};
use crate::ops::quantized::layers::{QUANTIZED_CONV2D, QUANTIZED_DEPTHWISE_CONV2D, QUANTIZED_LINEAR};
use crate::ops::quantized::pool::{QUANTIZED_AVG_POOL2D, QUANTIZED_MAX_POOL2D};
use crate::ops::quantized::reduce::{ARGMAX, QUANTIZED_MEAN, QUANTIZED_SOFTMAX};
use crate::ops::recurrent::{GRU, LSTM, RNN};
use crate::ops::reduce::{MAX, MEAN, MIN, SUM, VARIANCE};
use crate::ops::reshape::{BROADCAST, RESHAPE};
use crate::ops::signal::{COMPLEX_MAGNITUDE, COMPLEX_POWER, DCT, HAMMING_WINDOW, HANN_WINDOW, MEL, RFFT};
use crate::ops::softmax::{LOG_SOFTMAX, SOFTMAX};
use crate::ops::transposed_convolution::CONV_TRANSPOSE2D;
use crate::ops::unary::{ABS, COS, EXP, LOG, NEG, SIN, SQRT};
use crate::ops::views::{FLIP, PERMUTE, SELECT, SLICE, STOP_GRADIENT, TRANSPOSE, WINDOWS};

impl Op {
    /// The op `scalar` and its gradient, for a loader.
    pub const SCALAR: Self = Self(Kind::Forward(&SCALAR));
    /// The op `carry` and its gradient, for a loader.
    pub const CARRY: Self = Self(Kind::Forward(&CARRY));
    /// The op `reshape` and its gradient, for a loader.
    pub const RESHAPE: Self = Self(Kind::Forward(&RESHAPE));
    /// The op `transpose` and its gradient, for a loader.
    pub const TRANSPOSE: Self = Self(Kind::Forward(&TRANSPOSE));
    /// The op `permute` and its gradient, for a loader.
    pub const PERMUTE: Self = Self(Kind::Forward(&PERMUTE));
    /// The op `slice` and its gradient, for a loader.
    pub const SLICE: Self = Self(Kind::Forward(&SLICE));
    /// The op `select` and its gradient, for a loader.
    pub const SELECT: Self = Self(Kind::Forward(&SELECT));
    /// The op `flip` and its gradient, for a loader.
    pub const FLIP: Self = Self(Kind::Forward(&FLIP));
    /// The op `broadcast` and its gradient, for a loader.
    pub const BROADCAST: Self = Self(Kind::Forward(&BROADCAST));
    /// The op `windows` and its gradient, for a loader.
    pub const WINDOWS: Self = Self(Kind::Forward(&WINDOWS));
    /// The op `stop_gradient` and its gradient, for a loader.
    pub const STOP_GRADIENT: Self = Self(Kind::Forward(&STOP_GRADIENT));
    /// The op `concat` and its gradient, for a loader.
    pub const CONCAT: Self = Self(Kind::Forward(&CONCAT));
    /// The op `pad` and its gradient, for a loader.
    pub const PAD: Self = Self(Kind::Forward(&PAD));
    /// The op `index_select` and its gradient, for a loader.
    pub const INDEX_SELECT: Self = Self(Kind::Forward(&INDEX_SELECT));
    /// The op `gather` and its gradient, for a loader.
    pub const GATHER: Self = Self(Kind::Forward(&GATHER));
    /// The op `where` and its gradient, for a loader.
    pub const WHERE: Self = Self(Kind::Forward(&WHERE));
    /// The op `cast` and its gradient, for a loader.
    pub const CAST: Self = Self(Kind::Forward(&CAST));
    /// The op `dropout` and its gradient, for a loader.
    pub const DROPOUT: Self = Self(Kind::Forward(&DROPOUT));
    /// The op `compare` and its gradient, for a loader.
    pub const COMPARE: Self = Self(Kind::Forward(&COMPARE));
    /// The op `add` and its gradient, for a loader.
    pub const ADD: Self = Self(Kind::Forward(&ADD));
    /// The op `sub` and its gradient, for a loader.
    pub const SUB: Self = Self(Kind::Forward(&SUB));
    /// The op `mul` and its gradient, for a loader.
    pub const MUL: Self = Self(Kind::Forward(&MUL));
    /// The op `div` and its gradient, for a loader.
    pub const DIV: Self = Self(Kind::Forward(&DIV));
    /// The op `minimum` and its gradient, for a loader.
    pub const MINIMUM: Self = Self(Kind::Forward(&MINIMUM));
    /// The op `maximum` and its gradient, for a loader.
    pub const MAXIMUM: Self = Self(Kind::Forward(&MAXIMUM));
    /// The op `pow` and its gradient, for a loader.
    pub const POW: Self = Self(Kind::Forward(&POW));
    /// The op `neg` and its gradient, for a loader.
    pub const NEG: Self = Self(Kind::Forward(&NEG));
    /// The op `abs` and its gradient, for a loader.
    pub const ABS: Self = Self(Kind::Forward(&ABS));
    /// The op `sqrt` and its gradient, for a loader.
    pub const SQRT: Self = Self(Kind::Forward(&SQRT));
    /// The op `exp` and its gradient, for a loader.
    pub const EXP: Self = Self(Kind::Forward(&EXP));
    /// The op `log` and its gradient, for a loader.
    pub const LOG: Self = Self(Kind::Forward(&LOG));
    /// The op `sin` and its gradient, for a loader.
    pub const SIN: Self = Self(Kind::Forward(&SIN));
    /// The op `cos` and its gradient, for a loader.
    pub const COS: Self = Self(Kind::Forward(&COS));
    /// The op `tanh` and its gradient, for a loader.
    pub const TANH: Self = Self(Kind::Forward(&TANH));
    /// The op `sigmoid` and its gradient, for a loader.
    pub const SIGMOID: Self = Self(Kind::Forward(&SIGMOID));
    /// The op `relu` and its gradient, for a loader.
    pub const RELU: Self = Self(Kind::Forward(&RELU));
    /// The op `relu6` and its gradient, for a loader.
    pub const RELU6: Self = Self(Kind::Forward(&RELU6));
    /// The op `gelu` and its gradient, for a loader.
    pub const GELU: Self = Self(Kind::Forward(&GELU));
    /// The op `silu` and its gradient, for a loader.
    pub const SILU: Self = Self(Kind::Forward(&SILU));
    /// The op `leaky_relu` and its gradient, for a loader.
    pub const LEAKY_RELU: Self = Self(Kind::Forward(&LEAKY_RELU));
    /// The op `clamp` and its gradient, for a loader.
    pub const CLAMP: Self = Self(Kind::Forward(&CLAMP));
    /// The op `elu` and its gradient, for a loader.
    pub const ELU: Self = Self(Kind::Forward(&ELU));
    /// The op `hard_swish` and its gradient, for a loader.
    pub const HARD_SWISH: Self = Self(Kind::Forward(&HARD_SWISH));
    /// The op `hard_sigmoid` and its gradient, for a loader.
    pub const HARD_SIGMOID: Self = Self(Kind::Forward(&HARD_SIGMOID));
    /// The op `softplus` and its gradient, for a loader.
    pub const SOFTPLUS: Self = Self(Kind::Forward(&SOFTPLUS));
    /// The op `gelu_tanh` and its gradient, for a loader.
    pub const GELU_TANH: Self = Self(Kind::Forward(&GELU_TANH));
    /// The op `sum` and its gradient, for a loader.
    pub const SUM: Self = Self(Kind::Forward(&SUM));
    /// The op `mean` and its gradient, for a loader.
    pub const MEAN: Self = Self(Kind::Forward(&MEAN));
    /// The op `variance` and its gradient, for a loader.
    pub const VARIANCE: Self = Self(Kind::Forward(&VARIANCE));
    /// The op `max` and its gradient, for a loader.
    pub const MAX: Self = Self(Kind::Forward(&MAX));
    /// The op `min` and its gradient, for a loader.
    pub const MIN: Self = Self(Kind::Forward(&MIN));
    /// The op `softmax` and its gradient, for a loader.
    pub const SOFTMAX: Self = Self(Kind::Forward(&SOFTMAX));
    /// The op `log_softmax` and its gradient, for a loader.
    pub const LOG_SOFTMAX: Self = Self(Kind::Forward(&LOG_SOFTMAX));
    /// The op `matmul` and its gradient, for a loader.
    pub const MATMUL: Self = Self(Kind::Forward(&MATMUL));
    /// The op `linear` and its gradient, for a loader.
    pub const LINEAR: Self = Self(Kind::Forward(&LINEAR));
    /// The op `conv1d` and its gradient, for a loader.
    pub const CONV1D: Self = Self(Kind::Forward(&CONV1D));
    /// The op `conv2d` and its gradient, for a loader.
    pub const CONV2D: Self = Self(Kind::Forward(&CONV2D));
    /// The op `max_pool1d` and its gradient, for a loader.
    pub const MAX_POOL1D: Self = Self(Kind::Forward(&MAX_POOL1D));
    /// The op `max_pool2d` and its gradient, for a loader.
    pub const MAX_POOL2D: Self = Self(Kind::Forward(&MAX_POOL2D));
    /// The op `avg_pool1d` and its gradient, for a loader.
    pub const AVG_POOL1D: Self = Self(Kind::Forward(&AVG_POOL1D));
    /// The op `avg_pool2d` and its gradient, for a loader.
    pub const AVG_POOL2D: Self = Self(Kind::Forward(&AVG_POOL2D));
    /// The op `conv_transpose2d` and its gradient, for a loader.
    pub const CONV_TRANSPOSE2D: Self = Self(Kind::Forward(&CONV_TRANSPOSE2D));
    /// The op `layer_norm` and its gradient, for a loader.
    pub const LAYER_NORM: Self = Self(Kind::Forward(&LAYER_NORM));
    /// The op `moments` and its gradient, for a loader.
    /// It also stands for `FROZEN_MOMENTS`.
    pub const MOMENTS: Self = Self(Kind::Moments(&MOMENTS, &FROZEN_MOMENTS));
    /// The op `frozen_moments` and its gradient, for a loader.
    pub const FROZEN_MOMENTS: Self = Self(Kind::Forward(&FROZEN_MOMENTS));
    /// The op `batch_norm` and its gradient, for a loader.
    pub const BATCH_NORM: Self = Self(Kind::Forward(&BATCH_NORM));
    /// The op `mse_loss` and its gradient, for a loader.
    pub const MSE_LOSS: Self = Self(Kind::Forward(&MSE_LOSS));
    /// The op `l1_loss` and its gradient, for a loader.
    pub const L1_LOSS: Self = Self(Kind::Forward(&L1_LOSS));
    /// The op `huber_loss` and its gradient, for a loader.
    pub const HUBER_LOSS: Self = Self(Kind::Forward(&HUBER_LOSS));
    /// The op `bce_with_logits` and its gradient, for a loader.
    pub const BCE_WITH_LOGITS: Self = Self(Kind::Forward(&BCE_WITH_LOGITS));
    /// The op `cross_entropy` and its gradient, for a loader.
    pub const CROSS_ENTROPY: Self = Self(Kind::Forward(&CROSS_ENTROPY));
    /// The op `soft_cross_entropy` and its gradient, for a loader.
    pub const SOFT_CROSS_ENTROPY: Self = Self(Kind::Forward(&SOFT_CROSS_ENTROPY));
    /// The op `with_scale` and its gradient, for a loader.
    pub const WITH_SCALE: Self = Self(Kind::Forward(&WITH_SCALE));
    /// The op `quantize` and its gradient, for a loader.
    pub const QUANTIZE: Self = Self(Kind::Forward(&QUANTIZE));
    /// The op `dequantize` and its gradient, for a loader.
    pub const DEQUANTIZE: Self = Self(Kind::Forward(&DEQUANTIZE));
    /// The op `requantize` and its gradient, for a loader.
    pub const REQUANTIZE: Self = Self(Kind::Forward(&REQUANTIZE));
    /// The op `quantized_conv2d` and its gradient, for a loader.
    pub const QUANTIZED_CONV2D: Self = Self(Kind::Forward(&QUANTIZED_CONV2D));
    /// The op `quantized_depthwise_conv2d` and its gradient, for a loader.
    pub const QUANTIZED_DEPTHWISE_CONV2D: Self = Self(Kind::Forward(&QUANTIZED_DEPTHWISE_CONV2D));
    /// The op `quantized_linear` and its gradient, for a loader.
    pub const QUANTIZED_LINEAR: Self = Self(Kind::Forward(&QUANTIZED_LINEAR));
    /// The op `quantized_add` and its gradient, for a loader.
    pub const QUANTIZED_ADD: Self = Self(Kind::Forward(&QUANTIZED_ADD));
    /// The op `quantized_sub` and its gradient, for a loader.
    pub const QUANTIZED_SUB: Self = Self(Kind::Forward(&QUANTIZED_SUB));
    /// The op `quantized_mul` and its gradient, for a loader.
    pub const QUANTIZED_MUL: Self = Self(Kind::Forward(&QUANTIZED_MUL));
    /// The op `quantized_max_pool2d` and its gradient, for a loader.
    pub const QUANTIZED_MAX_POOL2D: Self = Self(Kind::Forward(&QUANTIZED_MAX_POOL2D));
    /// The op `quantized_avg_pool2d` and its gradient, for a loader.
    pub const QUANTIZED_AVG_POOL2D: Self = Self(Kind::Forward(&QUANTIZED_AVG_POOL2D));
    /// The op `quantized_mean` and its gradient, for a loader.
    pub const QUANTIZED_MEAN: Self = Self(Kind::Forward(&QUANTIZED_MEAN));
    /// The op `quantized_softmax` and its gradient, for a loader.
    pub const QUANTIZED_SOFTMAX: Self = Self(Kind::Forward(&QUANTIZED_SOFTMAX));
    /// The op `quantized_sigmoid` and its gradient, for a loader.
    pub const QUANTIZED_SIGMOID: Self = Self(Kind::Forward(&QUANTIZED_SIGMOID));
    /// The op `quantized_tanh` and its gradient, for a loader.
    pub const QUANTIZED_TANH: Self = Self(Kind::Forward(&QUANTIZED_TANH));
    /// The op `quantized_hard_swish` and its gradient, for a loader.
    pub const QUANTIZED_HARD_SWISH: Self = Self(Kind::Forward(&QUANTIZED_HARD_SWISH));
    /// The op `quantized_leaky_relu` and its gradient, for a loader.
    pub const QUANTIZED_LEAKY_RELU: Self = Self(Kind::Forward(&QUANTIZED_LEAKY_RELU));
    /// The op `quantized_clamp` and its gradient, for a loader.
    pub const QUANTIZED_CLAMP: Self = Self(Kind::Forward(&QUANTIZED_CLAMP));
    /// The op `quantized_pad` and its gradient, for a loader.
    pub const QUANTIZED_PAD: Self = Self(Kind::Forward(&QUANTIZED_PAD));
    /// The op `quantized_concat` and its gradient, for a loader.
    pub const QUANTIZED_CONCAT: Self = Self(Kind::Forward(&QUANTIZED_CONCAT));
    /// The op `argmax` and its gradient, for a loader.
    pub const ARGMAX: Self = Self(Kind::Forward(&ARGMAX));
    /// The op `lstm` and its gradient, for a loader.
    pub const LSTM: Self = Self(Kind::Forward(&LSTM));
    /// The op `gru` and its gradient, for a loader.
    pub const GRU: Self = Self(Kind::Forward(&GRU));
    /// The op `rnn` and its gradient, for a loader.
    pub const RNN: Self = Self(Kind::Forward(&RNN));
    /// The op `rfft` and its gradient, for a loader.
    pub const RFFT: Self = Self(Kind::Forward(&RFFT));
    /// The op `complex_magnitude` and its gradient, for a loader.
    pub const COMPLEX_MAGNITUDE: Self = Self(Kind::Forward(&COMPLEX_MAGNITUDE));
    /// The op `complex_power` and its gradient, for a loader.
    pub const COMPLEX_POWER: Self = Self(Kind::Forward(&COMPLEX_POWER));
    /// The op `hann_window` and its gradient, for a loader.
    pub const HANN_WINDOW: Self = Self(Kind::Forward(&HANN_WINDOW));
    /// The op `hamming_window` and its gradient, for a loader.
    pub const HAMMING_WINDOW: Self = Self(Kind::Forward(&HAMMING_WINDOW));
    /// The op `mel` and its gradient, for a loader.
    pub const MEL: Self = Self(Kind::Forward(&MEL));
    /// The op `dct` and its gradient, for a loader.
    pub const DCT: Self = Self(Kind::Forward(&DCT));

    /// Every op and optimiser.
    pub const ALL: Self = Self(Kind::Several(&[
        Self::SCALAR,
        Self::CARRY,
        Self::RESHAPE,
        Self::TRANSPOSE,
        Self::PERMUTE,
        Self::SLICE,
        Self::SELECT,
        Self::FLIP,
        Self::BROADCAST,
        Self::WINDOWS,
        Self::STOP_GRADIENT,
        Self::CONCAT,
        Self::PAD,
        Self::INDEX_SELECT,
        Self::GATHER,
        Self::WHERE,
        Self::CAST,
        Self::DROPOUT,
        Self::COMPARE,
        Self::ADD,
        Self::SUB,
        Self::MUL,
        Self::DIV,
        Self::MINIMUM,
        Self::MAXIMUM,
        Self::POW,
        Self::NEG,
        Self::ABS,
        Self::SQRT,
        Self::EXP,
        Self::LOG,
        Self::SIN,
        Self::COS,
        Self::TANH,
        Self::SIGMOID,
        Self::RELU,
        Self::RELU6,
        Self::GELU,
        Self::SILU,
        Self::LEAKY_RELU,
        Self::CLAMP,
        Self::ELU,
        Self::HARD_SWISH,
        Self::HARD_SIGMOID,
        Self::SOFTPLUS,
        Self::GELU_TANH,
        Self::SUM,
        Self::MEAN,
        Self::VARIANCE,
        Self::MAX,
        Self::MIN,
        Self::SOFTMAX,
        Self::LOG_SOFTMAX,
        Self::MATMUL,
        Self::LINEAR,
        Self::CONV1D,
        Self::CONV2D,
        Self::MAX_POOL1D,
        Self::MAX_POOL2D,
        Self::AVG_POOL1D,
        Self::AVG_POOL2D,
        Self::CONV_TRANSPOSE2D,
        Self::LAYER_NORM,
        Self::MOMENTS,
        Self::FROZEN_MOMENTS,
        Self::BATCH_NORM,
        Self::MSE_LOSS,
        Self::L1_LOSS,
        Self::HUBER_LOSS,
        Self::BCE_WITH_LOGITS,
        Self::CROSS_ENTROPY,
        Self::SOFT_CROSS_ENTROPY,
        Self::WITH_SCALE,
        Self::QUANTIZE,
        Self::DEQUANTIZE,
        Self::REQUANTIZE,
        Self::QUANTIZED_CONV2D,
        Self::QUANTIZED_DEPTHWISE_CONV2D,
        Self::QUANTIZED_LINEAR,
        Self::QUANTIZED_ADD,
        Self::QUANTIZED_SUB,
        Self::QUANTIZED_MUL,
        Self::QUANTIZED_MAX_POOL2D,
        Self::QUANTIZED_AVG_POOL2D,
        Self::QUANTIZED_MEAN,
        Self::QUANTIZED_SOFTMAX,
        Self::QUANTIZED_SIGMOID,
        Self::QUANTIZED_TANH,
        Self::QUANTIZED_HARD_SWISH,
        Self::QUANTIZED_LEAKY_RELU,
        Self::QUANTIZED_CLAMP,
        Self::QUANTIZED_PAD,
        Self::QUANTIZED_CONCAT,
        Self::ARGMAX,
        Self::LSTM,
        Self::GRU,
        Self::RNN,
        Self::RFFT,
        Self::COMPLEX_MAGNITUDE,
        Self::COMPLEX_POWER,
        Self::HANN_WINDOW,
        Self::HAMMING_WINDOW,
        Self::MEL,
        Self::DCT,
        Self::BACKWARD,
        Self::SGD,
        Self::ADAM,
        Self::ADAMW,
    ]));
}
