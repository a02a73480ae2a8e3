//! Drops what is not to be imported, so that nothing in it counts as lacking.

use super::file::{Graph, Node};
use std::collections::HashSet;
use std::string::String;
use std::vec::Vec;

/// Drops a scikit-learn classifier's labels, which may be text, if it has another output.
pub(super) fn drop_labels(graph: &mut Graph) {
    let constants: HashSet<&String> = graph.initializers.iter().map(|tensor| &tensor.name).collect();
    let mut labels = HashSet::new();
    for node in &graph.nodes {
        let names_classes = match &node.op[..] {
            "ArrayFeatureExtractor" => node.inputs.first().is_some_and(|table| constants.contains(table)),
            op => op == "LinearClassifier",
        };
        if names_classes || node.inputs.iter().any(|input| labels.contains(input)) {
            labels.extend(node.outputs.first().filter(|name| !name.is_empty()));
        }
    }
    if graph.outputs.iter().any(|port| !labels.contains(&port.name)) {
        graph.outputs.retain(|port| !labels.contains(&port.name));
    }
}

/// Drops the nodes, initialisers and inputs that no output needs, and the inputs that have an initialiser.
pub(super) fn drop_unneeded(graph: &mut Graph) {
    let mut needed: HashSet<String> = graph.outputs.iter().map(|port| port.name.clone()).collect();
    let is_needed = |node: &Node| {
        let is_needed = node.outputs.iter().any(|name| needed.contains(name));
        needed.extend(node.reads().into_iter().filter(|_| is_needed).map(String::from));
        is_needed
    };
    let mut nodes: Vec<Node> = graph.nodes.drain(..).rev().filter(is_needed).collect();
    nodes.reverse();
    graph.nodes = nodes;
    graph.initializers.retain(|tensor| needed.remove(&tensor.name));
    graph.inputs.retain(|port| needed.contains(&port.name));
}
