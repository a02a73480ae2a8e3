//! Names that are short and unique, and that a user can type.

use crate::format::MAX_NAME;
use std::collections::HashMap;
use std::format;
use std::string::String;
use std::vec::Vec;

const LONGEST: usize = 40;

/// The names given so far, each with the last number that was put after it.
#[derive(Default)]
pub(crate) struct Names(HashMap<String, usize>);

impl Names {
    /// Keeps `claim` from giving a name that a tensor has already.
    pub fn reserve(&mut self, name: &str) {
        self.0.insert(name.into(), 0);
    }

    /// `wanted` as it is, if it is free and a model file can hold it. Otherwise as `claim`.
    pub fn keep(&mut self, wanted: &str, fallback: &str) -> String {
        let fits = (1..=MAX_NAME).contains(&wanted.len()) && !wanted.contains(char::is_control);
        if !fits || self.0.contains_key(wanted) {
            return self.claim(wanted, fallback);
        }
        self.0.insert(wanted.into(), 0);
        wanted.into()
    }

    /// The letters and digits of `wanted`, joined by underscores, or `fallback` if it has none. A number follows if
    /// that name is taken.
    pub fn claim(&mut self, wanted: &str, fallback: &str) -> String {
        let words = wanted.split(|letter: char| !letter.is_ascii_alphanumeric());
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        stem.truncate(LONGEST);
        if stem.is_empty() {
            stem = fallback.into();
        }
        let mut name = stem.clone();
        while self.0.contains_key(&name) {
            let number = self.0.entry(stem.clone()).and_modify(|number| *number += 1).or_default();
            name = format!("{stem}_{number}");
        }
        self.0.insert(name.clone(), 0);
        name
    }
}
