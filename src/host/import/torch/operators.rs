//! How each op that we have is converted.

use super::site::{FIRST, Site};
use super::{arithmetic as each, layers, leaves, losses, recurrent, shapes, signal};
use crate::host::builder::compose::{Cell, Distance};
use crate::host::error::Result;
use crate::ops::Comparison::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
use crate::ops::{activations, binary, reduce, softmax, unary};

/// Adds a call's nodes, and gives its first result.
pub(super) type Convert = fn(&mut Site) -> Result<usize>;

const GRU: Cell = Cell::Gru { linear_before_reset: true };
const LSTM: Cell = Cell::Lstm { clip: 0.0 };

pub(super) fn find(name: &str) -> Option<Convert> {
    let has_name = |(names, _): &&(&str, Convert)| names.split(' ').any(|own| own == name);
    leaves::CALLS.iter().chain(OPERATORS).find(has_name).map(|&(_, convert)| convert)
}

/// Each row has ATen's names, with spaces between.
const OPERATORS: &[(&str, Convert)] = &[
    ("linear", layers::linear),
    ("matmul mm bmm mv dot", layers::matmul),
    ("addmm baddbmm", layers::matmul_and_add),
    ("scaled_dot_product_attention", layers::attention),
    ("conv1d conv2d", layers::convolution),
    ("conv_transpose1d conv_transpose2d", layers::transposed_convolution),
    ("max_pool1d max_pool2d max_pool3d", |site| layers::pool(site, true)),
    ("avg_pool1d avg_pool2d avg_pool3d", |site| layers::pool(site, false)),
    ("adaptive_max_pool1d adaptive_max_pool2d", |site| layers::adaptive_pool(site, true)),
    ("adaptive_avg_pool1d adaptive_avg_pool2d", |site| layers::adaptive_pool(site, false)),
    ("upsample_nearest1d upsample_nearest2d", |site| layers::upsample(site, Some(0.0))),
    ("_upsample_nearest_exact1d _upsample_nearest_exact2d", |site| layers::upsample(site, Some(0.5))),
    ("upsample_linear1d upsample_bilinear2d", |site| layers::upsample(site, None)),
    ("batch_norm", layers::batch_norm),
    ("layer_norm", layers::layer_norm),
    ("group_norm instance_norm", layers::group_norm),
    ("rms_norm", layers::rms_norm),
    ("_weight_norm", layers::weight_norm),
    ("dropout", layers::dropout),
    ("feature_dropout", layers::channel_dropout),
    ("embedding", layers::embedding),
    ("embedding_bag", layers::embedding_bag),
    ("lstm", |site| recurrent::layers(site, LSTM)),
    ("gru", |site| recurrent::layers(site, GRU)),
    ("rnn_tanh", |site| recurrent::layers(site, Cell::Tanh)),
    ("rnn_relu", |site| recurrent::layers(site, Cell::Relu)),
    ("lstm_cell", |site| recurrent::step(site, LSTM)),
    ("gru_cell", |site| recurrent::step(site, GRU)),
    ("rnn_tanh_cell", |site| recurrent::step(site, Cell::Tanh)),
    ("rnn_relu_cell", |site| recurrent::step(site, Cell::Relu)),
    // Activations.
    ("relu", |site| each::unary(site, &activations::RELU)),
    ("relu6", |site| each::unary(site, &activations::RELU6)),
    ("sigmoid", |site| each::unary(site, &activations::SIGMOID)),
    ("tanh", |site| each::unary(site, &activations::TANH)),
    ("silu", |site| each::unary(site, &activations::SILU)),
    ("hardswish", |site| each::unary(site, &activations::HARD_SWISH)),
    ("hardsigmoid", |site| each::unary(site, &activations::HARD_SIGMOID)),
    ("gelu", each::gelu),
    ("leaky_relu", each::leaky_relu),
    ("prelu", each::prelu),
    ("elu selu celu", each::elu),
    ("softplus", each::softplus),
    ("log_sigmoid", each::log_sigmoid),
    ("mish", each::mish),
    ("glu", each::glu),
    ("hardtanh", |site| each::clamp(site, ["min_val", "max_val"])),
    ("clamp clip clamp_min clamp_max", |site| each::clamp(site, ["min", "max"])),
    ("softmax", |site| each::along_axis(site, &softmax::SOFTMAX)),
    ("log_softmax", |site| each::along_axis(site, &softmax::LOG_SOFTMAX)),
    // Arithmetic.
    ("add", |site| each::sum_of_two(site, &binary::ADD, [FIRST, "other"])),
    ("sub subtract", |site| each::sum_of_two(site, &binary::SUB, [FIRST, "other"])),
    ("rsub", |site| each::sum_of_two(site, &binary::SUB, ["other", FIRST])),
    ("mul multiply", |site| each::binary(site, &binary::MUL)),
    ("div divide true_divide", |site| {
        site.refuse(&["rounding_mode"]).and_then(|()| each::binary(site, &binary::DIV))
    }),
    ("maximum", |site| each::binary(site, &binary::MAXIMUM)),
    ("minimum", |site| each::binary(site, &binary::MINIMUM)),
    ("pow", |site| {
        if site.numbers("exponent").is_ok() {
            each::power(site, site.float("exponent")?)
        } else {
            each::tensor_power(site)
        }
    }),
    ("square", |site| each::power(site, 2.0)),
    ("reciprocal", |site| each::power(site, -1.0)),
    ("rsqrt", |site| each::power(site, -0.5)),
    ("sqrt", |site| each::unary(site, &unary::SQRT)),
    ("neg", |site| each::unary(site, &unary::NEG)),
    ("sign", each::sign),
    ("abs", |site| each::unary(site, &unary::ABS)),
    ("exp", |site| each::unary(site, &unary::EXP)),
    ("log", |site| each::unary(site, &unary::LOG)),
    ("log2", |site| each::logarithm(site, core::f32::consts::LOG2_E)),
    ("log10", |site| each::logarithm(site, core::f32::consts::LOG10_E)),
    ("log1p", each::log_one_plus),
    ("sin", |site| each::unary(site, &unary::SIN)),
    ("cos", |site| each::unary(site, &unary::COS)),
    ("eq", |site| each::compare(site, Equal)),
    ("ne", |site| each::compare(site, NotEqual)),
    ("lt", |site| each::compare(site, Less)),
    ("le", |site| each::compare(site, LessEqual)),
    ("gt", |site| each::compare(site, Greater)),
    ("ge", |site| each::compare(site, GreaterEqual)),
    ("logical_and bitwise_and __and__", |site| each::logic(site, &binary::MINIMUM)),
    ("logical_or bitwise_or __or__", |site| each::logic(site, &binary::MAXIMUM)),
    ("logical_not bitwise_not", each::not),
    ("where", |site| each::choose(site, ["condition", "self", "other"])),
    ("masked_fill", |site| each::choose(site, ["mask", "value", "self"])),
    ("to _to_copy type_as", each::cast),
    // Reductions.
    ("sum", |site| each::reduce(site, &reduce::SUM)),
    ("mean", |site| each::reduce(site, &reduce::MEAN)),
    ("amax", |site| each::reduce(site, &reduce::MAX)),
    ("amin", |site| each::reduce(site, &reduce::MIN)),
    ("max", |site| each::extreme(site, true)),
    ("min", |site| each::extreme(site, false)),
    ("argmax", |site| each::place_of_extreme(site, true)),
    ("argmin", |site| each::place_of_extreme(site, false)),
    ("var var_mean", |site| each::spread(site, false)),
    ("std std_mean", |site| each::spread(site, true)),
    ("linalg_vector_norm", each::norm),
    ("logsumexp", each::log_sum_exp),
    // Views and joins.
    ("view reshape _unsafe_view view_as reshape_as flatten unflatten squeeze unsqueeze", shapes::reshape),
    ("alias clone contiguous lift_fresh_copy", |site| site.node(FIRST)),
    ("detach", shapes::detach),
    ("permute", shapes::permute),
    ("transpose swapaxes t mT", shapes::transpose),
    ("slice narrow", shapes::slice),
    ("select", shapes::select),
    ("split split_with_sizes chunk unbind", shapes::split),
    ("cat concat concatenate stack", shapes::join),
    ("expand expand_as broadcast_to", |site| shapes::broadcast(site, FIRST)),
    ("broadcast_tensors", shapes::broadcast_all),
    ("copy", |site| shapes::broadcast(site, "src")),
    ("fill", |site| shapes::broadcast(site, "value")),
    ("select_scatter slice_scatter", shapes::replace_part),
    ("repeat", shapes::repeat),
    ("repeat_interleave", shapes::repeat_each),
    ("flip", shapes::flip),
    ("roll", shapes::roll),
    ("unfold", shapes::windows),
    ("pixel_shuffle", shapes::pixel_shuffle),
    ("pad constant_pad_nd", shapes::pad),
    ("index_select gather", shapes::look_up),
    ("index", shapes::index),
    ("one_hot", shapes::one_hot),
    // Signals.
    ("fft_rfft", signal::rfft),
    ("stft", signal::stft),
    ("real imag view_as_real", signal::on_complex),
    // Losses.
    ("cross_entropy_loss", |site| losses::classes(site, true)),
    ("nll_loss nll_loss_nd", |site| losses::classes(site, false)),
    ("mse_loss", |site| losses::distance(site, Distance::Squared)),
    ("l1_loss", |site| losses::distance(site, Distance::Absolute)),
    ("huber_loss", |site| losses::distance(site, Distance::Huber(site.float("delta")?))),
    ("kl_div", losses::divergence),
    ("smooth_l1_loss", losses::smooth_l1),
    ("binary_cross_entropy binary_cross_entropy_with_logits", losses::binary),
];
