//! Finds all that a file has and we lack, so that one message can list it.

use super::lstm;
use super::operators::{self, CUSTOM, Takes};
use super::schema::{Operator, Subgraph, Tensor, VARIABLE, readable};
use crate::DType;
use crate::host::error::{Result, unsupported};
use std::collections::BTreeSet;
use std::format;
use std::string::String;
use std::vec::Vec;

/// Only a corrupt file lacks more than this.
const MOST_LISTED: usize = 250;
const LONGEST_NAME: usize = 80;

pub(super) fn check(graph: &Subgraph) -> Result<()> {
    let (mut ops, mut kinds) = (BTreeSet::new(), BTreeSet::new());
    // Each tensor, and whether it is used as an LSTM's state.
    let mut used: BTreeSet<_> =
        graph.inputs.iter().chain(&graph.outputs).map(|&port| (port, false)).collect();
    for operator in &graph.operators {
        let inputs = operator.inputs.iter().enumerate();
        used.extend(
            inputs.filter_map(|(position, &input)| Some((input?, lstm::is_state(operator, position)))),
        );
        used.extend(operator.outputs.iter().map(|&output| (output, false)));
    }
    for (tensor, is_state) in used.into_iter().map(|(tensor, is_state)| (&graph.tensors[tensor], is_state)) {
        kinds.extend(tensor.oddity.filter(|&oddity| !is_state || oddity != VARIABLE).map(String::from));
        if tensor.known_dtype().is_none() {
            let role = if tensor.is_constant() { "constants" } else { "activations" };
            kinds.insert(format!("{} {role}", tensor.type_name()));
        }
    }
    ops.extend(graph.operators.iter().filter_map(|operator| lack(operator, &graph.tensors)));
    let mut all: Vec<String> = ops.into_iter().chain(kinds).collect();
    if all.len() > MOST_LISTED {
        let more = all.split_off(MOST_LISTED).len();
        all.push(format!("and {more} more"));
    }
    if all.is_empty() {
        return Ok(());
    }
    Err(unsupported(format!("the model needs what baretensor lacks: {}", all.join(", "))))
}

fn lack(operator: &Operator, tensors: &[Tensor]) -> Option<String> {
    if operator.number == CUSTOM {
        let name: String = readable(operator.custom_name).chars().take(LONGEST_NAME).collect();
        return Some(format!("the custom op \"{}\"", name.escape_default()));
    }
    let name = operators::name(operator.number);
    if name == "WHILE" {
        return Some(
            name + " (for a Keras layer, set a batch_size and unroll=True, or convert an LSTM from tf_keras)",
        );
    }
    let Some((takes, _)) = operators::find(&name) else { return Some(name) };
    let operand = |position| operator.optional(position).map(|tensor| &tensors[tensor]);
    let x = operand(usize::from(name == "SPLIT"))?;
    let is_taken = match (takes, x.known_dtype()?) {
        (Takes::Any, _) | (_, DType::F32) | (Takes::Both, DType::I8) => true,
        (Takes::Floats | Takes::Both, _) => false,
    };
    if !is_taken {
        return Some(format!("{name} on {}", x.type_name()));
    }
    let is_int8 = x.known_dtype() == Some(DType::I8);
    let is_number = |tensor: &Tensor| tensor.is_constant() && tensor.shape.iter().all(|&length| length == 1);
    let result = &tensors[operator.output().ok()?];
    let detail = match name.as_str() {
        "CONV_2D" | "DEPTHWISE_CONV_2D" | "FULLY_CONNECTED" if is_int8 && !operand(1)?.is_constant() => {
            "with weights that are not constant"
        }
        "MAXIMUM" | "MINIMUM" if is_int8 && !is_number(x) && !is_number(operand(1)?) => "of two int8 tensors",
        "GELU" if operator.options.flag(0).ok()? => "in its approximate form",
        "UNIDIRECTIONAL_SEQUENCE_LSTM" => lstm::oddity(operator)?,
        "CAST" if result.known_dtype() != Some(DType::F32) && result.type_number != x.type_number => {
            return Some(format!("CAST to {}", result.type_name()));
        }
        _ => return None,
    };
    Some(format!("{name} {detail}"))
}
