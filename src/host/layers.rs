//! The layer that each node of a graph belongs to, named as the model's author knows it.

mod reverse;
#[cfg(test)]
mod tests;

use crate::graph::code::op_name;
use crate::graph::node::mark;
use crate::graph::op::Storage;
use crate::graph::{Code, Id, RawGraph};
use std::collections::HashMap;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// The most letters of a name that other nodes repeat, so that the names' size is linear in the graph's.
const LONGEST_NAME: usize = 120;

/// A name for each node. The nodes of one layer share theirs.
///
/// | Node | Name |
/// |---|---|
/// | A leaf | Its own |
/// | An op that reads the weight `features.0.weight`, or a view or cast of it | `features.0` |
/// | Another op that is a named output | That name |
/// | Any other op | The layer before it, and the op: `features.0/relu`, then `features.0/relu#2` |
/// | A node of a reverse pass | That of the layer that it differentiates or updates |
pub(crate) fn layer_names(graph: &RawGraph) -> Vec<String> {
    let origins = reverse::origins(graph);
    let mut namer = Namer { graph, nodes: Vec::new(), uses: HashMap::new() };
    namer.uses.extend((0..graph.next_id()).map(|id| (given_name(graph, id), 1)));
    for (id, origin) in (0..).zip(origins) {
        let named =
            if graph.slot(id).has(mark::DERIVED) { namer.derived(origin) } else { namer.recorded(id) };
        namer.nodes.push(named);
    }
    namer.nodes.into_iter().map(|node| node.name).collect()
}

/// Where a stem comes from. An op takes the stem of its first operand with the greatest source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum StemSource {
    Constant,
    Leaf,
    Op(Id),
}

struct Named {
    name: String,
    /// The layer that later ops without weights are named after.
    stem: String,
    source: StemSource,
    /// An op that reads it belongs to `stem`.
    is_weight: bool,
}

struct Namer<'g, 'a> {
    graph: &'g RawGraph<'a>,
    nodes: Vec<Named>,
    /// How often each name has been given out.
    uses: HashMap<String, usize>,
}

impl Namer<'_, '_> {
    fn node(&self, id: Id) -> &Named {
        &self.nodes[usize::from(id)]
    }

    fn derived(&self, origin: Id) -> Named {
        let node = self.node(origin);
        let name = if self.graph.slot(origin).is_leaf() { node.stem.clone() } else { shortened(&node.name) };
        Named { name, stem: node.stem.clone(), source: node.source, is_weight: false }
    }

    fn recorded(&mut self, id: Id) -> Named {
        let slot = self.graph.slot(id);
        let (given, op) = (given_name(self.graph, id), op_name(slot.code() as u32).unwrap_or("op"));
        let source = if slot.is_leaf() { StemSource::Leaf } else { StemSource::Op(id) };
        if let Some(layer) = self.weights_layer(id) {
            let passes_weight_on = matches!(slot.op.storage, Storage::View | Storage::ViewOrArena)
                || matches!(slot.code(), Code::Cast | Code::Moments | Code::FrozenMoments);
            return Named { name: layer.clone(), stem: layer, source, is_weight: passes_weight_on };
        }
        if !given.is_empty() {
            let is_weight = matches!(slot.code(), Code::Parameter | Code::Frozen);
            let stem = shortened(if is_weight { owner(&given) } else { &given });
            return Named { name: given, stem, source, is_weight };
        }
        let before =
            slot.inputs().iter().rev().map(|&operand| self.node(operand)).max_by_key(|node| node.source);
        let Some(&Named { ref stem, source, .. }) = before else {
            let name = self.numbered(op.to_string());
            let source = if slot.is_leaf() { StemSource::Leaf } else { StemSource::Constant };
            return Named { stem: name.clone(), name, source, is_weight: false };
        };
        let stem = stem.clone();
        Named { name: self.numbered(format!("{stem}/{op}")), stem, source, is_weight: false }
    }

    /// The layer whose weights or statistics a node reads. Operand 0 is usually the data, so it is tried last.
    fn weights_layer(&self, id: Id) -> Option<String> {
        let slot = self.graph.slot(id);
        let (first, rest) = slot.inputs().split_first()?;
        if matches!(slot.code(), Code::Moments | Code::FrozenMoments) {
            let statistic = *rest.last()?;
            if self.graph.slot(statistic).code() == Code::State && self.graph.slot(statistic).has_name() {
                return Some(owner(&self.node(statistic).stem).into());
            }
        }
        let weight =
            rest.iter().chain([first]).map(|&operand| self.node(operand)).find(|node| node.is_weight);
        weight.map(|weight| weight.stem.clone())
    }

    fn numbered(&mut self, name: String) -> String {
        let uses = self.uses.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}#{uses}") }
    }
}

fn given_name(graph: &RawGraph, id: Id) -> String {
    String::from_utf8_lossy(graph.name(id)).into()
}

/// `features.0` for `features.0.weight`. A name such as `w` or `weights.3` is a layer of its own.
fn owner(weight: &str) -> &str {
    match weight.rsplit_once('.') {
        Some((layer, last)) if !layer.is_empty() && !last.bytes().all(|byte| byte.is_ascii_digit()) => layer,
        _ => weight,
    }
}

/// A name with its middle cut out, if it is too long.
fn shortened(name: &str) -> String {
    if name.chars().nth(LONGEST_NAME).is_none() {
        return name.into();
    }
    let starts = || name.char_indices().map(|(at, _)| at);
    let (head, tail) = (starts().nth(LONGEST_NAME / 2 - 3), starts().nth_back(LONGEST_NAME / 2 - 1));
    format!("{}...{}", &name[..head.unwrap_or(0)], &name[tail.unwrap_or(0)..])
}
