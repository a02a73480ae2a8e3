//! Measures a file before it is decoded, since two bytes of it can stand for a struct of a hundred times that.

use crate::Error;
use crate::format::wire::{BYTES, RawField};
use crate::host::FileError;
use crate::host::error::{Result, malformed, too_large};
use std::format;

/// The most nodes, names, attributes, tensors and axes together.
const MOST_ENTRIES: usize = 1 << 18;
/// The most bytes of integers that are written as lists. Each may become 8.
const MOST_LISTED_BYTES: usize = 4 << 20;
/// The most graphs within graphs.
const DEEPEST: usize = 8;

/// What a field holds. It mirrors `messages`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Model,
    Graph,
    Node,
    Attribute,
    Tensor,
    Port,
    Kind,
    TensorKind,
    Shape,
    /// An entry with no list inside.
    Leaf,
    Integers,
}

impl Part {
    fn field(self, number: u32) -> Option<Self> {
        use Part::*;
        Some(match (self, number) {
            (Model, 7) | (Attribute, 6) => Graph,
            (Graph, 1) => Node,
            (Graph, 5) | (Attribute, 5) => Tensor,
            (Graph, 11 | 12) => Port,
            (Node, 5) => Attribute,
            (Port, 2) => Kind,
            (Kind, 1) => TensorKind,
            (TensorKind, 2) => Shape,
            (Model, 8) | (Node, 1 | 2) | (Attribute, 9) | (Tensor, 13) | (Shape, 1) => Leaf,
            (Attribute, 8) | (Tensor, 1 | 5 | 7 | 11) => Integers,
            _ => return None,
        })
    }
}

#[derive(Default)]
struct Totals {
    entries: usize,
    listed_bytes: usize,
}

pub(super) fn check(file: &[u8]) -> Result<()> {
    Totals::default().add(file, Part::Model, 0)
}

impl Totals {
    fn add(&mut self, mut message: &[u8], part: Part, depth: usize) -> Result<()> {
        while !message.is_empty() {
            let field = RawField::read(&mut message).map_err(|error| match (error, part) {
                (Error::Truncated, Part::Model) => FileError::new(error, "the file is cut short"),
                _ => malformed("the file is corrupt"),
            })?;
            let Some(inner) = part.field(field.number) else { continue };
            match inner {
                Part::Integers => {
                    self.listed_bytes += if field.wire == BYTES { field.value as usize } else { 1 }
                }
                _ => self.entries += 1,
            }
            let depth = depth + usize::from(part == Part::Attribute && inner == Part::Graph);
            self.require_within_limits(depth)?;
            if let (Ok(contents), false) = (field.bytes(), matches!(inner, Part::Leaf | Part::Integers)) {
                self.add(contents, inner, depth)?;
            }
        }
        Ok(())
    }

    fn require_within_limits(&self, depth: usize) -> Result<()> {
        let limit = if self.entries > MOST_ENTRIES {
            format!("{MOST_ENTRIES} nodes, names, attributes and tensors")
        } else if self.listed_bytes > MOST_LISTED_BYTES {
            format!("{} MiB of listed integers", MOST_LISTED_BYTES >> 20)
        } else if depth > DEEPEST {
            format!("{DEEPEST} nested graphs")
        } else {
            return Ok(());
        };
        Err(too_large(format!("the file is over the limit of {limit}")))
    }
}
