//! The table of a file's tensors.

use super::MOST_ROWS;
use super::groups::{common_name, group_by, heaviest, others, pattern, shared};
use crate::Tensor;
use crate::tool::text::{grouped, printable, table, typed_shape};
use std::format;
use std::string::String;
use std::vec::Vec;

const MOST_GROUPS: usize = 10;

type Named<'a> = (&'a str, Tensor<'a>);

pub fn section(tensors: &[Named], all: bool) -> String {
    let tensors: Vec<&Named> = tensors.iter().collect();
    if tensors.len() > MOST_ROWS && !all {
        return summary(&tensors);
    }
    let rows = tensors
        .iter()
        .map(|&named| row(&[printable(named.0), typed_shape(named.1.descriptor())], &[named]))
        .chain([row(&[in_all(&tensors), String::new()], &tensors)]);
    format!("Tensors\n{}", table(&["name", "type", "values", "bytes"], 2, rows))
}

fn summary(tensors: &[&Named]) -> String {
    let groups = group_by(tensors.iter().copied(), |(name, _)| pattern(name));
    let (groups, rest) = heaviest(groups, MOST_GROUPS, bytes);
    let rows = groups.iter().map(|group| {
        let name = common_name(group.iter().map(|(name, _)| *name));
        let shape = shared(group.iter().map(|(_, tensor)| typed_shape(tensor.descriptor())));
        row(&[name, shape, grouped(group.len())], group)
    });
    let sum = |label, tensors| row(&[label, String::new(), String::new()], tensors);
    let rest = (!rest.is_empty()).then(|| sum(others(rest.len()), &rest));
    let rows = rows.chain(rest).chain([sum(in_all(tensors), tensors)]);
    format!(
        "Tensors, the largest first; --all lists each\n{}",
        table(&["name", "type", "count", "values", "bytes"], 3, rows)
    )
}

fn in_all(tensors: &[&Named]) -> String {
    format!("{} in all", grouped(tensors.len()))
}

fn row(labels: &[String], tensors: &[&Named]) -> Vec<String> {
    let values: u128 = tensors.iter().map(|(_, tensor)| tensor.descriptor().len() as u128).sum();
    [labels, &[grouped(values), grouped(bytes(tensors))]].concat()
}

fn bytes(tensors: &[&Named]) -> u128 {
    let layouts = tensors.iter().map(|(_, tensor)| tensor.descriptor());
    layouts.map(|layout| layout.len() as u128 * layout.dtype().size() as u128).sum()
}
