//! Short names, from the paths that TensorFlow gives its tensors.

use super::schema::Tensor;
use std::string::String;

/// What follows a layer's name in the path of its weights or its product.
const LAYER_PARTS: [&str; 11] = [
    "MatMul",
    "Tensordot",
    "Conv2D",
    "Conv1D",
    "convolution",
    "depthwise",
    "separable_conv2d",
    "weights",
    "depthwise_weights",
    "kernel",
    "weight",
];
/// How the names start that the converter makes up.
const MADE_UP: [&str; 7] =
    ["tfl.", "arith.", "std.", "Const", "Identity", "StatefulPartitionedCall", "PartitionedCall"];

fn is_made_up(name: &str) -> bool {
    MADE_UP.iter().any(|start| name.starts_with(start))
}

/// The name of the layer that has these weights and this result, or nothing. A tensor that stands for several fused
/// ones has all their paths, between semicolons.
pub(super) fn layer(weight: &Tensor, result: &Tensor) -> String {
    let is_part = |step: &str| {
        LAYER_PARTS.contains(&step.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_'))
    };
    let in_path = |path: &str| {
        let mut pairs = path.split('/').zip(path.split('/').skip(1));
        pairs.find(|(_, step)| is_part(step)).map(|(layer, _)| String::from(layer))
    };
    let name = weight.name();
    let found = name.split(';').find_map(in_path).or_else(|| result.name().split(';').find_map(in_path));
    found.unwrap_or_else(|| {
        // As in "first_weights/read" and "head.weight".
        let first = name.split([';', '/']).next().filter(|first| !is_made_up(first)).unwrap_or("");
        let stem = ["weights", "weight", "kernel"].iter().find_map(|end| first.strip_suffix(end));
        stem.or(Some(first).filter(|first| first.len() == name.len())).unwrap_or("").into()
    })
}

/// The name of the layer that has this state, as in "model/lstm/zeros", or nothing.
pub(super) fn of_state(state: &Tensor) -> String {
    state.name().split(';').next().and_then(|path| path.rsplit('/').nth(1)).unwrap_or("").into()
}

/// The name of an input, an output or a lone constant, or nothing.
pub(super) fn tensor(tensor: &Tensor) -> String {
    let name = tensor.port_name.clone().unwrap_or_else(|| tensor.name());
    let path = name.split([';', ':']).next().unwrap_or("").trim_start_matches("serving_default_");
    let mut steps = path.rsplit('/');
    let last = steps.next().filter(|last| !is_made_up(last));
    steps.next().or(last).unwrap_or("").into()
}
