//! The tables of a graph's ops.

use super::SHORT_NAME;
use super::groups::{common_name, group_by, heaviest, others, pattern, shared};
use crate::host::inspection::{InspectedNode, Inspection, Role};
use crate::tool::text::{clipped, grouped, table, typed_shape};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

const MOST_OPS: usize = 12;
const MOST_GROUPS: usize = 16;
const MOST_LAYERS: usize = 5;
/// The most letters of a name in a listing, where each use of a tensor repeats its name.
const LONG_NAME: usize = 160;

pub fn forward(loaded: &Inspection) -> impl Iterator<Item = &InspectedNode> {
    loaded.nodes.iter().filter(|node| node.role == Role::Forward)
}

fn reverse(loaded: &Inspection) -> Vec<&InspectedNode> {
    loaded.nodes.iter().filter(|node| is_reverse(node)).collect()
}

fn is_reverse(node: &InspectedNode) -> bool {
    matches!(node.role, Role::Gradient | Role::Update)
}

/// A row for each of the model's ops, and with `all`, for each node of its reverse pass.
pub fn listing(loaded: &Inspection, batch: usize, all: bool) -> Vec<String> {
    let operand = |&index: &usize| {
        let node = &loaded.nodes[index];
        let layer = clipped(&node.layer, LONG_NAME);
        if is_reverse(node) { format!("{layer}:{}", node.op) } else { layer }
    };
    let row = |node: &InspectedNode| {
        let operands: Vec<String> = node.operands.iter().map(operand).collect();
        let mut call = format!("{}({})", node.op, operands.join(", "));
        if !node.name.is_empty() && node.name != node.layer {
            call += &format!(" -> {}", clipped(&node.name, LONG_NAME));
        }
        vec![clipped(&node.layer, LONG_NAME), call, typed_shape(&node.layout), shown(node.multiply_adds)]
    };
    let heading = ["layer", "op", "type", "multiply-adds"];
    let ops = format!("Ops, at a batch of {batch}\n{}", table(&heading, 1, forward(loaded).map(row)));
    let reverse = reverse(loaded);
    if reverse.is_empty() {
        vec![ops]
    } else if all {
        vec![ops, format!("Reverse pass\n{}", table(&heading, 1, reverse.into_iter().map(row)))]
    } else {
        vec![ops + &format!("  The reverse pass adds {} nodes, which --all lists.\n", grouped(reverse.len()))]
    }
}

/// Three tables of a few rows each, however large the graph.
pub fn summary(loaded: &Inspection, batch: usize) -> Vec<String> {
    let mut sections = vec![
        format!("Ops by kind, at a batch of {batch}; --all lists each\n{}", by_op(loaded)),
        format!("Layers, in running order\n{}", repeated_layers(loaded)),
    ];
    if loaded.nodes.iter().any(|node| node.multiply_adds != 0) {
        sections.push(format!("Costliest layers, in multiply-adds\n{}", costliest_layers(loaded)));
    }
    sections
}

fn by_op(loaded: &Inspection) -> String {
    let (groups, rest) = heaviest(group_by(forward(loaded), |node| &node.op), MOST_OPS, weight);
    let row = |label: &str, nodes: &[&InspectedNode]| {
        (!nodes.is_empty()).then(|| vec![label.into(), grouped(nodes.len()), shown(work(nodes))])
    };
    let every: Vec<_> = loaded.nodes.iter().filter(|node| node.is_op()).collect();
    let sums = [row("other ops", &rest), row("reverse pass", &reverse(loaded)), row("in all", &every)];
    let rows = groups.iter().map(|group| row(&group[0].op, group)).chain(sums);
    table(&["op", "count", "multiply-adds"], 2, rows.flatten())
}

fn repeated_layers(loaded: &Inspection) -> String {
    let groups = group_by(forward(loaded), |node| (pattern(&node.layer), &node.op));
    let (mut groups, rest) = heaviest(groups, MOST_GROUPS, weight);
    // The nodes lie in one list, so their addresses are in running order.
    groups.sort_by_key(|group| std::ptr::from_ref(group[0]));
    let rows = groups.iter().map(|group| {
        let layer = common_name(group.iter().map(|node| node.layer.as_str()));
        let shape = shared(group.iter().map(|node| typed_shape(&node.layout)));
        vec![layer, group[0].op.clone(), shape, grouped(group.len()), shown(work(group))]
    });
    let blank = String::new;
    let rest =
        (!rest.is_empty()).then(|| vec![others(rest.len()), blank(), blank(), blank(), shown(work(&rest))]);
    table(&["layer", "op", "type", "count", "multiply-adds"], 2, rows.chain(rest))
}

fn costliest_layers(loaded: &Inspection) -> String {
    let working: Vec<_> = loaded.nodes.iter().filter(|node| node.multiply_adds != 0).collect();
    let (whole, layers) = (work(&working) as f64, group_by(working, |node| &node.layer));
    let unlisted = layers.len().saturating_sub(MOST_LAYERS);
    let (layers, rest) = heaviest(layers, MOST_LAYERS, work);
    let row = |label: String, nodes: &[&InspectedNode]| {
        let (reverse, forward): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| is_reverse(node));
        let share = format!("{:.1}%", 100.0 * work(nodes) as f64 / whole);
        vec![label, grouped(work(&forward)), grouped(work(&reverse)), share]
    };
    let rows = layers.iter().map(|layer| row(clipped(&layer[0].layer, SHORT_NAME), layer));
    let rest = (unlisted != 0).then(|| row(others(unlisted), &rest));
    table(&["layer", "forward", "reverse", "share"], 3, rows.chain(rest))
}

fn work(nodes: &[&InspectedNode]) -> u128 {
    nodes.iter().map(|node| node.multiply_adds).fold(0, u128::saturating_add)
}

/// Groups with no multiply-adds rank by their size.
fn weight(nodes: &[&InspectedNode]) -> (u128, usize) {
    (work(nodes), nodes.len())
}

fn shown(multiply_adds: u128) -> String {
    if multiply_adds == 0 { String::new() } else { grouped(multiply_adds) }
}
