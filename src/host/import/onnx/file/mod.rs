//! What is in an `.onnx` file, and in the files beside it.

mod attributes;
mod external;
mod limits;
mod messages;
mod tensors;

use crate::Error;
use crate::host::FileError;
use crate::host::error::{Result, malformed};
use prost::Message;
use prost::bytes::Bytes;
use std::format;
use std::string::String;
use std::vec::Vec;

pub(super) use external::External;
pub(super) use messages::{Attribute, Graph, Node, Port, Tensor};
pub(super) use tensors::dtype;

/// The most letters of a name that a message shows.
const LONGEST_SHOWN: usize = 80;

pub(super) struct Model {
    pub graph: Graph,
    /// The version of the standard operators.
    pub opset: i64,
    /// The size of its file.
    pub bytes: usize,
}

impl Model {
    pub fn read(file: Bytes) -> Result<Self> {
        limits::check(&file)?;
        let bytes = file.len();
        let model = messages::Model::decode(file)
            .map_err(|error| malformed(format!("the file is corrupt: {error}")))?;
        let (Some(graph), false) = (model.graph, model.opsets.is_empty()) else {
            return Err(FileError::new(
                Error::Truncated,
                "the file is cut short: it lacks its graph or its opsets",
            ));
        };
        let standard = model.opsets.iter().find(|opset| matches!(&opset.domain[..], "" | "ai.onnx"));
        Ok(Self { graph, opset: standard.map_or(0, |opset| opset.version), bytes })
    }
}

impl Graph {
    /// Its nodes, and those of the graphs within them.
    pub fn all_nodes(&self) -> Vec<&Node> {
        self.all_graphs().into_iter().flat_map(|graph| &graph.nodes).collect()
    }

    /// Itself, and the graphs within its nodes.
    pub fn all_graphs(&self) -> Vec<&Self> {
        let (mut graphs, mut next) = (std::vec![self], 0);
        while let Some(graph) = graphs.get(next) {
            graphs.extend(graph.nodes.iter().flat_map(Node::graphs));
            next += 1;
        }
        graphs
    }
}

/// A name from the file, short and safe to print.
pub(super) fn shown(name: &str) -> String {
    name.chars().take(LONGEST_SHOWN).flat_map(char::escape_debug).collect()
}
