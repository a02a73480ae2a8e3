//! The operators that we have: the attributes of each, and how it is converted.

mod arithmetic;
mod classical;
mod constants;
mod layers;
mod logic;
mod lookup;
mod recurrent;
mod reduce;
mod resize;
mod shapes;
mod windows;

use super::file::Node;
use super::importer::Importer;
use super::values::Value;
use crate::host::builder::Builder;
use crate::host::builder::compose::Pooling;
use crate::host::error::Result;
use crate::ops::reduce::{MAX, MEAN, MIN, SUM};
use crate::ops::{Comparison, activations, binary, softmax, unary};
use std::vec::Vec;

/// Each output, or `None` for one that we lack.
type Several = Result<Vec<Option<Value>>>;

#[derive(Clone, Copy)]
pub(super) enum Convert {
    /// It gives the first output.
    One(for<'a> fn(&mut Importer<'a>, &'a Node) -> Result<Value>),
    Several(for<'a> fn(&mut Importer<'a>, &'a Node) -> Several),
}

const REDUCTION: &str = "axes keepdims noop_with_empty_axes";
const ARGUMENT: &str = "axis keepdims select_last_index=0";
const CONV: &str = "auto_pad dilations group kernel_shape pads strides";
const CONV_TRANSPOSE: &str = "auto_pad dilations group kernel_shape output_padding output_shape pads strides";
const POOL: &str = "auto_pad ceil_mode count_include_pad dilations kernel_shape pads storage_order strides";
const RESIZE: &str = "antialias=0 axes cubic_coeff_a exclude_outside extrapolation_value mode=nearest|linear|cubic \
    coordinate_transformation_mode=half_pixel|half_pixel_symmetric|pytorch_half_pixel|align_corners|asymmetric \
    keep_aspect_ratio_policy=stretch nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil";
const ATTENTION: &str = "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap=0 softmax_precision \
    left_window_size=-1 right_window_size=-1";
const LSTM: &str = "direction hidden_size layout input_forget=0 \
    activations=Sigmoid,Tanh,Tanh|Sigmoid,Tanh,Tanh,Sigmoid,Tanh,Tanh";
const GRU: &str =
    "direction hidden_size layout linear_before_reset activations=Sigmoid,Tanh|Sigmoid,Tanh,Sigmoid,Tanh";
const RNN: &str = "direction hidden_size layout activations=Tanh|Tanh,Tanh|Relu|Relu,Relu";
const CLASSIFIER: &str = "classlabels_ints classlabels_strings coefficients intercepts multi_class post_transform=NONE|LOGISTIC|SOFTMAX";

/// The attributes that an operator may have, between spaces. One with `=` may have only the values after that.
pub(super) fn find(domain: &str, op: &str) -> Option<(&'static str, Convert)> {
    match domain {
        "" | "ai.onnx" => standard(op),
        "ai.onnx.ml" => of_scikit_learn(op),
        _ => None,
    }
}

fn standard(op: &str) -> Option<(&'static str, Convert)> {
    use Convert::{One, Several};
    use arithmetic::{fold_only, function, plain};
    Some(match op {
        "Conv" => (CONV, One(windows::convolution)),
        "ConvTranspose" => (CONV_TRANSPOSE, One(windows::transposed_convolution)),
        "MaxPool" => (POOL, One(|to, node| windows::pool(to, node, Pooling::Max))),
        "AveragePool" => (POOL, One(windows::average_pool)),
        "GlobalAveragePool" => ("", One(|to, node| reduce::global_pool(to, node, &MEAN))),
        "GlobalMaxPool" => ("", One(|to, node| reduce::global_pool(to, node, &MAX))),
        "Resize" => (RESIZE, One(resize::resize)),
        "Gemm" => ("alpha beta transA transB", One(layers::gemm)),
        "MatMul" => ("", One(layers::matmul)),
        "Attention" => (ATTENTION, One(layers::attention)),
        "BatchNormalization" => ("epsilon momentum training_mode=0", One(layers::batch_norm)),
        "LayerNormalization" => ("axis epsilon stash_type", Several(layers::layer_norm)),
        "RMSNormalization" => ("axis epsilon stash_type", One(layers::rms_norm)),
        "GroupNormalization" => ("epsilon num_groups stash_type", One(layers::group_norm)),
        "InstanceNormalization" => ("epsilon", One(layers::group_norm)),
        "LpNormalization" => ("axis p=1|2", One(reduce::lp_normalization)),
        "LSTM" => (LSTM, Several(recurrent::lstm)),
        "GRU" => (GRU, Several(recurrent::gru)),
        "RNN" => (RNN, Several(recurrent::plain)),

        "Add" => ("", One(arithmetic::add)),
        "Sub" => ("", One(|to, node| arithmetic::chain(to, node, &binary::SUB, |a, b| a - b))),
        "Mul" => ("", One(arithmetic::mul)),
        "Div" => ("", One(|to, node| arithmetic::chain(to, node, &binary::DIV, |a, b| a / b))),
        "Sum" => ("", One(|to, node| arithmetic::chain(to, node, &binary::ADD, |a, b| a + b))),
        "Max" => ("", One(|to, node| arithmetic::chain(to, node, &binary::MAXIMUM, arithmetic::larger))),
        "Min" => ("", One(|to, node| arithmetic::chain(to, node, &binary::MINIMUM, arithmetic::smaller))),
        "Mean" => ("", One(arithmetic::mean)),
        "Pow" => ("", One(arithmetic::pow)),
        "Mod" => ("fmod", One(arithmetic::remainder)),
        "Neg" => ("", One(|to, node| function(to, node, &unary::NEG, |x| -x))),
        "Abs" => ("", One(|to, node| function(to, node, &unary::ABS, f64::abs))),
        "Sqrt" => ("", One(|to, node| function(to, node, &unary::SQRT, libm::sqrt))),
        "Exp" => ("", One(|to, node| function(to, node, &unary::EXP, libm::exp))),
        "Log" => ("", One(|to, node| function(to, node, &unary::LOG, libm::log))),
        "Sin" => ("", One(|to, node| function(to, node, &unary::SIN, libm::sin))),
        "Cos" => ("", One(|to, node| function(to, node, &unary::COS, libm::cos))),
        "Floor" => ("", One(|to, node| fold_only(to, node, f64::floor))),
        "Ceil" => ("", One(|to, node| fold_only(to, node, f64::ceil))),
        "Round" => ("", One(|to, node| fold_only(to, node, f64::round_ties_even))),
        "Tan" => ("", One(arithmetic::tan)),
        "Reciprocal" => ("", One(arithmetic::reciprocal)),
        "Erf" => ("", One(arithmetic::erf)),
        "Sign" => ("", One(logic::sign)),
        "Clip" => ("", One(arithmetic::clip)),

        "Relu" => ("", One(|to, node| plain(to, node, &activations::RELU))),
        "Sigmoid" => ("", One(|to, node| plain(to, node, &activations::SIGMOID))),
        "Tanh" => ("", One(|to, node| plain(to, node, &activations::TANH))),
        "Softplus" => ("", One(|to, node| plain(to, node, &activations::SOFTPLUS))),
        "HardSwish" => ("", One(|to, node| plain(to, node, &activations::HARD_SWISH))),
        "HardSigmoid" => ("alpha beta", One(arithmetic::hard_sigmoid)),
        "Gelu" => ("approximate=none|tanh", One(arithmetic::gelu)),
        "LeakyRelu" => ("alpha", One(arithmetic::leaky_relu)),
        "PRelu" => ("", One(arithmetic::prelu)),
        "Elu" => ("alpha", One(arithmetic::elu)),
        "Selu" => ("alpha gamma", One(arithmetic::selu)),
        "Celu" => ("alpha", One(arithmetic::celu)),
        "Swish" => ("alpha", One(arithmetic::swish)),
        "Mish" => ("", One(arithmetic::mish)),
        "Softsign" => ("", One(arithmetic::softsign)),
        "ThresholdedRelu" => ("alpha", One(logic::thresholded_relu)),
        "Softmax" => ("axis", One(|to, node| reduce::softmax(to, node, &softmax::SOFTMAX))),
        "LogSoftmax" => ("axis", One(|to, node| reduce::softmax(to, node, &softmax::LOG_SOFTMAX))),

        "Equal" => ("", One(|to, node| logic::compare(to, node, Comparison::Equal, f64::eq))),
        "Less" => ("", One(|to, node| logic::compare(to, node, Comparison::Less, f64::lt))),
        "LessOrEqual" => ("", One(|to, node| logic::compare(to, node, Comparison::LessEqual, f64::le))),
        "Greater" => ("", One(|to, node| logic::compare(to, node, Comparison::Greater, f64::gt))),
        "GreaterOrEqual" => ("", One(|to, node| logic::compare(to, node, Comparison::GreaterEqual, f64::ge))),
        "Xor" => ("", One(|to, node| logic::compare(to, node, Comparison::NotEqual, f64::ne))),
        "And" => ("", One(|to, node| logic::connect(to, node, &binary::MINIMUM, f64::min))),
        "Or" => ("", One(|to, node| logic::connect(to, node, &binary::MAXIMUM, f64::max))),
        "Not" => ("", One(logic::not)),
        "IsNaN" => ("", One(logic::is_nan)),
        "Where" => ("", One(logic::choose)),
        "Trilu" => ("upper", One(logic::trilu)),
        "Cast" => ("to saturate round_mode", One(logic::cast)),
        "CastLike" => ("saturate round_mode", One(logic::cast_like)),

        "ReduceSum" => (REDUCTION, One(|to, node| reduce::plain(to, node, &SUM))),
        "ReduceMean" => (REDUCTION, One(|to, node| reduce::plain(to, node, &MEAN))),
        "ReduceMax" => (REDUCTION, One(|to, node| reduce::plain(to, node, &MAX))),
        "ReduceMin" => (REDUCTION, One(|to, node| reduce::plain(to, node, &MIN))),
        "ReduceL1" => (REDUCTION, One(|to, node| reduce::reduce(to, node, reduce::l1))),
        "ReduceL2" => (REDUCTION, One(|to, node| reduce::reduce(to, node, reduce::l2))),
        "ReduceSumSquare" => (REDUCTION, One(|to, node| reduce::reduce(to, node, reduce::sum_of_squares))),
        "ReduceLogSum" => (REDUCTION, One(|to, node| reduce::reduce(to, node, reduce::log_sum))),
        "ReduceLogSumExp" => (REDUCTION, One(|to, node| reduce::reduce(to, node, Builder::log_sum_exp))),
        "ReduceProd" => ("axes keepdims noop_with_empty_axes=0", One(constants::product)),
        "ArgMax" => (ARGUMENT, One(|to, node| reduce::place_of_extreme(to, node, true))),
        "ArgMin" => (ARGUMENT, One(|to, node| reduce::place_of_extreme(to, node, false))),

        "Identity" => ("", One(shapes::identity)),
        "Dropout" => ("seed", One(shapes::dropout)),
        "If" => ("then_branch else_branch", Several(shapes::branch)),
        "Reshape" => ("allowzero", One(shapes::reshape)),
        "Flatten" => ("axis", One(shapes::flatten)),
        "Squeeze" => ("axes", One(shapes::squeeze)),
        "Unsqueeze" => ("axes", One(shapes::unsqueeze)),
        "Transpose" => ("perm", One(shapes::transpose)),
        "Expand" => ("", One(shapes::expand)),
        "Tile" => ("", One(shapes::tile)),
        "Slice" => ("", One(shapes::slice)),
        "Split" => ("axis num_outputs split", Several(shapes::split)),
        "Concat" => ("axis", One(shapes::concat)),
        "Pad" => ("mode=constant|reflect|edge|wrap", One(shapes::pad)),
        "DepthToSpace" => ("blocksize mode=DCR|CRD", One(|to, node| shapes::blocks(to, node, true))),
        "SpaceToDepth" => ("blocksize mode=DCR|CRD", One(|to, node| shapes::blocks(to, node, false))),
        "Gather" => ("axis", One(lookup::gather)),
        "GatherElements" => ("axis", One(lookup::gather_elements)),

        "Constant" => ("value value_float value_floats value_int value_ints", One(constants::constant)),
        "ConstantOfShape" => ("value", One(constants::constant_of_shape)),
        "Shape" => ("start end", One(constants::shape)),
        "Size" => ("", One(constants::size)),
        "Range" => ("stash_type", One(constants::range)),
        _ => return None,
    })
}

fn of_scikit_learn(op: &str) -> Option<(&'static str, Convert)> {
    use Convert::{One, Several};
    Some(match op {
        "Scaler" => ("offset scale", One(classical::scaler)),
        "Normalizer" => ("norm=MAX|L1|L2", One(classical::normalizer)),
        "ArrayFeatureExtractor" => ("", One(classical::extractor)),
        "LinearRegressor" => {
            ("coefficients intercepts targets post_transform=NONE", One(classical::linear_regressor))
        }
        "LinearClassifier" => (CLASSIFIER, Several(classical::linear_classifier)),
        "ZipMap" => ("classlabels_int64s classlabels_strings", One(shapes::identity)),
        _ => return None,
    })
}
