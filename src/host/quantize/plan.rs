//! Which values become int8, and which of their range matters. It needs no samples.

use super::source::Source;
use crate::DType;
use crate::graph::Code;
use crate::graph::op::Named;
use crate::host::error::{Result, refused};
use crate::host::model::{HostModel, HostNode};
use crate::host::passes::int8::is_layer;
use crate::ops::attributes::{Clamp, Pad, Reduction};
use std::vec;
use std::vec::Vec;

const EVERYTHING: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];

/// What an op's int8 form is worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// It has weights, and is int8 whatever comes before and after it.
    Layer,
    /// It moves or picks elements, so it is int8 if its operand is.
    Move,
    /// Its result is smaller than its operand, which is then never needed as f32.
    Shrink,
    /// It rounds again, which is only worth it if the result is wanted as int8.
    Map,
}

pub(super) struct Plan {
    /// `None` for a node that stays as it is.
    pub kinds: Vec<Option<Kind>>,
    /// Whether predicting needs each node, so that the samples reach it.
    pub predicts: Vec<bool>,
    /// No reader of a node tells a value beyond its limit from the limit itself. So a layer before a ReLU spends no
    /// integers on negative values, and its bounds do the ReLU's work.
    pub limits: Vec<[f32; 2]>,
    /// The node whose range each takes: a join that alone reads it, or else itself.
    pub homes: Vec<usize>,
}

impl Plan {
    pub fn new(source: &Source) -> Result<Self> {
        let model = &source.model;
        let mut predicts = vec![false; model.nodes.len()];
        model.needed_by(model.outputs.iter().copied())?.iter().for_each(|&(index, _)| predicts[index] = true);
        let possible = |(node, &predicts): (&HostNode, &bool)| kind(model, node).filter(|_| predicts);
        let mut kinds: Vec<Option<Kind>> = model.nodes.iter().zip(&predicts).map(possible).collect();
        if !kinds.contains(&Some(Kind::Layer)) {
            return Err(refused(match model.nodes.iter().any(|node| is_layer(node.code())) {
                true => "the model is quantised already, and has no other layer to make int8",
                false => {
                    "the model has no convolution or linear layer to make int8, beside any that are kept"
                }
            }));
        }
        let (is_wanted, mut trains) = (wanted(model, &mut kinds), Vec::<bool>::new());
        let is_for_layers = only_for_layers(model, &kinds);
        for (index, node) in model.nodes.iter().enumerate() {
            let follows_training = source.trains(node) || node.operands.iter().any(|&at| trains[at]);
            let follows_int8 = node.operands.iter().any(|&operand| kinds[operand].is_some());
            kinds[index] = kinds[index].filter(|&kind| match kind {
                _ if node.code() == Code::Dequantize => true,
                Kind::Layer => true,
                // Its result would be quantised anyway, and is then a quarter of the size.
                _ if node.code() == Code::Pad && is_for_layers[index] => true,
                _ => follows_int8 && !follows_training && (kind != Kind::Map || is_wanted[index]),
            });
            trains.push(follows_training && kinds[index].is_none());
        }
        Ok(Self { limits: limits(model, &kinds), homes: homes(model, &kinds), kinds, predicts })
    }
}

/// The bounds of an op that only holds its operand between two.
pub(super) fn clamp_bounds(node: &HostNode) -> Option<[f32; 2]> {
    match node.code() {
        Code::Relu => Some([0.0, f32::INFINITY]),
        Code::Relu6 => Some([0.0, 6.0]),
        Code::Clamp => {
            let Clamp { low, high } = Named::of(&node.attributes);
            (low <= high).then_some([low, high])
        }
        _ => None,
    }
}

/// The operand and the factor of an op that only multiplies or divides by a moderate positive number.
pub(super) fn gain(model: &HostModel, node: &HostNode) -> Option<(usize, f32)> {
    let with = |x: usize, number: usize| {
        let number = model.constant(number).filter(|number| number.descriptor().len() == 1)?;
        let number: f32 = number.iter().ok()?.next()?;
        let fits = (1e-6..=1e6).contains(&number) && model.nodes[x].layout.same_shape(&node.layout);
        fits.then_some((x, number))
    };
    match (node.code(), &node.operands[..]) {
        (Code::Mul, &[a, b]) => with(a, b).or_else(|| with(b, a)),
        (Code::Div, &[a, b]) => with(a, b).map(|(x, divisor)| (x, 1.0 / divisor)),
        _ => None,
    }
}

/// The first of the one or two neighbouring axes that a maximum is over, and how many they are.
pub(super) fn pooled_axes(node: &HostNode) -> Option<(usize, usize)> {
    let (mask, rank) = (Reduction::of(&node.attributes).axes, node.layout.rank());
    let count = rank.checked_sub(2).filter(|count| matches!(count, 1 | 2))?;
    [1, 2].into_iter().find(|first| mask == ((1 << count) - 1) << first).map(|first| (first, count))
}

/// Whether each element of the result is one of its operands' elements, or padding, and stays so if they are clamped.
fn picks(code: Code) -> bool {
    use Code::*;
    let is_view = matches!(code, Reshape | Transpose | Permute | Slice | Select | Flip | Broadcast | Windows);
    is_view || matches!(code, StopGradient | Pad | Concat | MaxPool1d | MaxPool2d | Max)
}

/// `None` if the op has no int8 form.
fn kind(model: &HostModel, node: &HostNode) -> Option<Kind> {
    use Code::*;
    let operand = |position: usize| &model.nodes[node.operands[position]];
    let is_held = |&at: &usize| model.base_of(at).code() == Parameter;
    let is_empty = |&at: &usize| model.nodes[at].layout.is_empty();
    let has_constants = || node.operands[1..].iter().all(|&at| model.constant(at).is_some());
    let has_windows = || super::windows::Windows::of(model, node).is_some();
    if node.layout.dtype() != DType::F32 || node.layout.is_empty() || node.operands.iter().any(is_empty) {
        return None;
    }
    let (kind, fits) = match node.code() {
        _ if node.operands.iter().any(is_held) => return None,
        Conv1d | Conv2d => (Kind::Layer, has_constants() && has_windows()),
        Linear => (Kind::Layer, has_constants()),
        BatchNorm => (Kind::Map, has_constants() && node.layout.rank() <= 4),
        MaxPool1d | MaxPool2d | AvgPool1d | AvgPool2d => (Kind::Shrink, has_windows()),
        Max => {
            let is_short = operand(0).layout.shape().iter().all(|&length| length <= u16::MAX.into());
            (Kind::Shrink, pooled_axes(node).is_some() && is_short)
        }
        // A longer sum could overflow.
        Mean => (Kind::Shrink, operand(0).layout.len() / node.layout.len() <= 1 << 22),
        Dequantize => (Kind::Move, operand(0).layout.dtype() == DType::I8),
        Pad => {
            let value = crate::ops::attributes::Pad::of(&node.attributes).value;
            (Kind::Move, value == 0.0 || value == f32::NEG_INFINITY)
        }
        Concat => (Kind::Map, true),
        Mul | Div if gain(model, node).is_some() => (Kind::Move, true),
        Add | Sub | Mul | LeakyRelu | Sigmoid | Tanh | Silu | HardSwish | HardSigmoid => (Kind::Map, true),
        code if picks(code) => (Kind::Move, true),
        _ => (Kind::Map, clamp_bounds(node).is_some()),
    };
    fits.then_some(kind)
}

/// Whether each node leads to an op that gains from int8. A kept layer does: its features take a quarter of the room.
/// Nothing but a maximum can take the least integer for minus infinity, so other such padding loses its kind.
fn wanted(model: &HostModel, kinds: &mut [Option<Kind>]) -> Vec<bool> {
    let mut is_wanted = vec![false; kinds.len()];
    let mut needs_infinity = vec![false; kinds.len()];
    model.roots().for_each(|root| needs_infinity[root] = true);
    for (index, node) in model.nodes.iter().enumerate().rev() {
        let is_infinite = node.code() == Code::Pad && Pad::of(&node.attributes).value != 0.0;
        kinds[index].take_if(|_| is_infinite && needs_infinity[index]);
        let is_kept = node.operands.iter().any(|&at| model.base_of(at).code() == Code::Parameter);
        let wants = match kinds[index] {
            Some(Kind::Layer | Kind::Shrink) => true,
            Some(_) => is_wanted[index],
            None => is_kept,
        };
        let takes_least = is_infinite || matches!(node.code(), Code::MaxPool1d | Code::MaxPool2d);
        for &operand in &node.operands {
            is_wanted[operand] |= wants;
            needs_infinity[operand] |= !takes_least || kinds[index].is_none();
        }
    }
    is_wanted
}

/// Whether nothing but int8 layers reads each node, through ops that move it.
fn only_for_layers(model: &HostModel, kinds: &[Option<Kind>]) -> Vec<bool> {
    let mut is_only = vec![true; kinds.len()];
    model.roots().for_each(|root| is_only[root] = false);
    for (index, node) in model.nodes.iter().enumerate().rev() {
        let passes =
            kinds[index] == Some(Kind::Layer) || (kinds[index] == Some(Kind::Move) && is_only[index]);
        node.operands.iter().for_each(|&operand| is_only[operand] &= passes);
    }
    is_only
}

fn limits(model: &HostModel, kinds: &[Option<Kind>]) -> Vec<[f32; 2]> {
    let mut limits: Vec<Option<[f32; 2]>> = vec![None; kinds.len()];
    model.roots().for_each(|root| limits[root] = Some(EVERYTHING));
    for (index, node) in model.nodes.iter().enumerate().rev() {
        let (own, is_int8) = (limits[index].unwrap_or(EVERYTHING), kinds[index].is_some());
        let [low, high] = match (node.code(), clamp_bounds(node)) {
            (_, Some([low, high])) => own.map(|limit| limit.clamp(low, high)),
            (Code::HardSwish, _) => [-3.0, f32::INFINITY],
            (Code::HardSigmoid, _) => [-3.0, 3.0],
            // Beyond these, the curve is within half an integer of its end.
            (Code::Sigmoid, _) if is_int8 => [-6.25, 6.25],
            (Code::Tanh, _) if is_int8 => [-3.125, 3.125],
            (Code::Silu, _) if is_int8 => [-6.25, f32::INFINITY],
            (code, _) if picks(code) => own,
            _ => EVERYTHING,
        };
        for &operand in &node.operands {
            let [least, most] = limits[operand].unwrap_or([low, high]);
            limits[operand] = Some([least.min(low), most.max(high)]);
        }
    }
    limits.into_iter().map(|limits| limits.unwrap_or(EVERYTHING)).collect()
}

fn homes(model: &HostModel, kinds: &[Option<Kind>]) -> Vec<usize> {
    let (uses, mut homes) = (model.uses(), Vec::from_iter(0..kinds.len()));
    for (index, node) in model.nodes.iter().enumerate().rev().filter(|&(index, _)| kinds[index].is_some()) {
        let keeps_scale = picks(node.code()) || clamp_bounds(node).is_some();
        if node.code() == Code::Concat || (keeps_scale && homes[index] != index) {
            node.operands.iter().filter(|&&at| uses[at] == 1).for_each(|&at| homes[at] = homes[index]);
        }
    }
    homes
}
