//! What fills the arena when it is fullest.

use super::SHORT_NAME;
use super::groups::{common_name, group_by, heaviest, others, pattern};
use crate::host::inspection::{InspectedNode, Inspection, Role};
use crate::tool::loading::Purpose;
use crate::tool::text::{clipped, grouped, printable, table};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

const MOST_GROUPS: usize = 6;

/// Values of one kind, from layers whose names differ only in their numbers.
pub struct Share {
    pub layer: String,
    pub kind: &'static str,
    pub count: usize,
    pub bytes: usize,
}

/// What a node's bytes in the arena hold.
pub fn kind(role: Role) -> &'static str {
    match role {
        Role::Gradient => "gradients",
        Role::Update => "optimiser state",
        Role::Input | Role::Tensor | Role::Forward => "forward values",
    }
}

fn alive(loaded: &Inspection, at: usize) -> impl Iterator<Item = &InspectedNode> {
    loaded.nodes.iter().filter(move |node| !node.arena.is_empty() && node.lifetime.contains(&at))
}

fn bytes(nodes: &[&InspectedNode]) -> usize {
    nodes.iter().map(|node| node.arena.len()).sum()
}

/// The `most` largest shares of the arena while node `at` runs, and the values that are in none of them.
pub fn largest_shares(loaded: &Inspection, at: usize, most: usize) -> (Vec<Share>, Vec<&InspectedNode>) {
    let groups = group_by(alive(loaded, at), |node| (pattern(&node.layer), kind(node.role)));
    let (groups, rest) = heaviest(groups, most, bytes);
    let shares = groups.iter().map(|group| Share {
        layer: common_name(group.iter().map(|node| node.layer.as_str())),
        kind: kind(group[0].role),
        count: group.len(),
        bytes: bytes(group),
    });
    (shares.collect(), rest)
}

/// A table that adds up to the arena's size. `None` if there is no arena.
pub fn section(purpose: Purpose, loaded: &Inspection, all: bool) -> Option<String> {
    let at = loaded.peak()?;
    let sum = |label: String, bytes: usize| vec![label, String::new(), String::new(), grouped(bytes)];
    let row = |share: Share| vec![share.layer, share.kind.into(), grouped(share.count), grouped(share.bytes)];
    let values: Vec<_> = alive(loaded, at).collect();
    let mut rows = Vec::new();
    if all {
        rows.extend(values.iter().map(|node| {
            row(Share {
                layer: printable(&node.layer),
                kind: kind(node.role),
                count: 1,
                bytes: node.arena.len(),
            })
        }));
    } else {
        let (shares, rest) = largest_shares(loaded, at, MOST_GROUPS);
        rows.extend(shares.into_iter().map(row));
        rows.extend((!rest.is_empty()).then(|| sum(others(rest.len()), bytes(&rest))));
    }
    let unused = loaded.arena_bytes - bytes(&values);
    rows.extend((unused != 0).then(|| sum("gaps between them".into(), unused)));
    Some(format!(
        "The arena's peak to {}, during {} in {}\n{}",
        purpose.verb(),
        loaded.nodes[at].op,
        clipped(&loaded.nodes[at].layer, SHORT_NAME),
        table(&["layer", "holds", "count", "bytes"], 2, rows)
    ))
}
