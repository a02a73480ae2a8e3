//! Rows of a summary: things whose names differ only in their numbers, taken together.

use super::SHORT_NAME;
use crate::tool::text::{clipped, grouped};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::format;
use std::hash::Hash;
use std::string::String;
use std::vec::Vec;

/// The members of each group, with the groups in the order that they first appear.
pub fn group_by<T, Key: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> Key,
) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), HashMap::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

/// A name's runs of digits and of other letters, without the `#2` of a repeated layer.
fn runs(name: &str) -> impl Iterator<Item = &[u8]> {
    let unnumbered = name.rsplit_once('#').filter(|(_, number)| number.parse::<usize>().is_ok());
    let name = unnumbered.map_or(name, |(name, _)| name);
    name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
}

/// What names that differ only in their numbers have in common.
pub fn pattern(name: &str) -> Vec<u8> {
    runs(name).flat_map(|run| if run[0].is_ascii_digit() { b"0" } else { run }).copied().collect()
}

/// One name for several of one pattern, with `*` for each number that varies: `blocks.*.conv1`.
pub fn common_name<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter().peekable();
    let first = names.next().unwrap_or_default();
    if names.peek().is_none() {
        return clipped(first, SHORT_NAME);
    }
    let mut common: Vec<&[u8]> = runs(first).collect();
    for name in names {
        common
            .iter_mut()
            .zip(runs(name))
            .filter(|(kept, run)| *kept != run)
            .for_each(|(kept, _)| *kept = b"*");
    }
    clipped(&String::from_utf8_lossy(&common.concat()), SHORT_NAME)
}

/// What every member of a group has, or else "various".
pub fn shared(mut values: impl Iterator<Item = String>) -> String {
    let first = values.next().unwrap_or_default();
    if values.all(|value| value == first) { first } else { "various".into() }
}

/// The heaviest `most` groups, the heaviest first, and the members of all the others.
pub fn heaviest<T, Weight: Ord>(
    mut groups: Vec<Vec<T>>,
    most: usize,
    weight: impl Fn(&[T]) -> Weight,
) -> (Vec<Vec<T>>, Vec<T>) {
    groups.sort_by_cached_key(|group| Reverse(weight(group)));
    let rest = groups.split_off(most.min(groups.len()));
    (groups, rest.into_iter().flatten().collect())
}

/// The label of the row for all that has no row of its own.
pub fn others(count: usize) -> String {
    format!("{} more", grouped(count))
}
