//! Gathers all that a file has and we lack, so that one message can list it.

use super::file::{Graph, Node, dtype, shown};
use super::operators::{self, Convert};
use crate::host::error::{Result, unsupported};
use std::collections::BTreeSet;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

const OLDEST_OPSET: i64 = 13;
/// A file with only these may have any opset. Exporters give the oldest that has the file's ops.
const NEVER_CHANGED: [&str; 4] = ["And", "Not", "Or", "Xor"];
/// Only a corrupt file lacks more than this.
const MOST_LISTED: usize = 250;

pub(super) fn require_float(graph: &Graph) -> Result<()> {
    let is_quantized = |op: &&str| {
        ["QuantizeL", "Dequantize", "DynamicQuantize", "QLinear"].iter().any(|start| op.starts_with(start))
            || ["ConvInteger", "MatMulInteger", "MatMulNBits", "QGemm"].contains(op)
    };
    let mut ops = graph.all_nodes().into_iter().map(|node| &node.op[..]);
    ops.find(is_quantized).map_or(Ok(()), |op| {
        Err(unsupported(format!(
            "the model is quantised: it has {}. Export the float model, and let `baretensor quantize` make it int8",
            shown(op)
        )))
    })
}

#[derive(Default)]
pub(super) struct Lacks(BTreeSet<String>);

impl Lacks {
    /// Starts with what shows without converting anything.
    pub fn of(graph: &Graph, opset: i64) -> Self {
        let mut lacks = Self::default();
        for node in graph.all_nodes() {
            lacks.converter(node);
            if opset < OLDEST_OPSET
                && matches!(&node.domain[..], "" | "ai.onnx")
                && !NEVER_CHANGED.contains(&&*node.op)
            {
                lacks.add(format!("opset {opset} (export with {OLDEST_OPSET} or later)"));
            }
        }
        for graph in graph.all_graphs() {
            let unknown =
                graph.initializers.iter().filter_map(|tensor| dtype(tensor.element_type.into()).err());
            unknown.for_each(|error| lacks.add(error));
            graph.sparse_initializer.iter().for_each(|_| lacks.add("sparse initialisers"));
        }
        lacks
    }

    pub fn add(&mut self, lack: impl ToString) {
        if self.0.len() < MOST_LISTED {
            self.0.insert(lack.to_string());
        }
    }

    pub fn add_to(&mut self, node: &Node, detail: impl std::fmt::Display) {
        self.add(format!("{} ({detail})", shown(&node.op)));
    }

    /// `None` if the op or one of its attributes is lacking, which is then noted.
    pub fn converter(&mut self, node: &Node) -> Option<Convert> {
        let Some((known, convert)) = operators::find(&node.domain, &node.op) else {
            let dot = if node.domain.is_empty() { "" } else { "." };
            self.add(format!("{}{dot}{}", shown(&node.domain), shown(&node.op)));
            return None;
        };
        let mut outcome = Some(convert);
        for attribute in &node.attributes {
            let mut entries = known.split(' ').map(|entry| entry.split_once('=').unwrap_or((entry, "")));
            let detail = match entries.find(|(name, _)| *name == attribute.name) {
                Some((_, "")) => continue,
                Some((name, values)) => match attribute.shown_value() {
                    value if values.split('|').any(|known| known == value) => continue,
                    value => format!("{name}={value}"),
                },
                None => shown(&attribute.name),
            };
            self.add_to(node, detail);
            outcome = None;
        }
        if node.op == "Cast"
            && let Ok(Err(error)) = node.integer("to", 1).map(dtype)
        {
            self.add(error);
            outcome = None;
        }
        outcome
    }

    pub fn require_none(&self) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let more = (self.0.len() == MOST_LISTED).then_some("and more");
        let all: Vec<&str> = self.0.iter().map(String::as_str).chain(more).collect();
        Err(unsupported(format!("the model needs what baretensor lacks: {}", all.join(", "))))
    }
}
