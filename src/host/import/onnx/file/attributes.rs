//! A node's attributes, by name and type.

use super::{Attribute, Graph, Node, Tensor, shown};
use crate::host::error::{Result, malformed};
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

const FLOAT: i32 = 1;
const INTEGER: i32 = 2;
const TEXT: i32 = 3;
const TENSOR: i32 = 4;
const GRAPH: i32 = 5;
const FLOATS: i32 = 6;
const INTEGERS: i32 = 7;
const TEXTS: i32 = 8;

impl Node {
    fn attribute(&self, name: &str, kind: i32) -> Result<Option<&Attribute>> {
        match self.attributes.iter().find(|attribute| attribute.name == name) {
            Some(attribute) if attribute.kind != kind => {
                Err(malformed(format!("the attribute {name} has the wrong type")))
            }
            found => Ok(found),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.name == name)
    }

    pub fn float(&self, name: &str, default: f32) -> Result<f32> {
        Ok(self.attribute(name, FLOAT)?.map_or(default, |attribute| attribute.float))
    }

    pub fn integer(&self, name: &str, default: i64) -> Result<i64> {
        Ok(self.attribute(name, INTEGER)?.map_or(default, |attribute| attribute.integer))
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.integer(name, default.into())? != 0)
    }

    /// An integer that must be there, and be 1 or more.
    pub fn count(&self, name: &str) -> Result<usize> {
        let count = i32::try_from(self.integer(name, 0)?).ok().filter(|&count| count > 0);
        count.map(|count| count as usize).ok_or_else(|| malformed(format!("{name} must be a count, from 1")))
    }

    pub fn text<'a>(&'a self, name: &str, default: &'a str) -> Result<&'a str> {
        let text = self.attribute(name, TEXT)?.map(|attribute| str::from_utf8(&attribute.text));
        text.unwrap_or(Ok(default)).map_err(|_| malformed(format!("the attribute {name} is not UTF-8")))
    }

    pub fn floats(&self, name: &str) -> Result<Option<&[f32]>> {
        Ok(self.attribute(name, FLOATS)?.map(|attribute| &attribute.floats[..]))
    }

    pub fn integers(&self, name: &str) -> Result<Option<&[i64]>> {
        Ok(self.attribute(name, INTEGERS)?.map(|attribute| &attribute.integers[..]))
    }

    pub fn tensor(&self, name: &str) -> Result<Option<&Tensor>> {
        Ok(self.attribute(name, TENSOR)?.and_then(|attribute| attribute.tensor.as_deref()))
    }

    pub fn graph(&self, name: &str) -> Result<&Graph> {
        let graph = self.attribute(name, GRAPH)?.and_then(|attribute| attribute.graph.as_deref());
        graph.ok_or_else(|| malformed(format!("it has no {name}")))
    }

    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.attributes.iter().filter_map(|attribute| attribute.graph.as_deref())
    }

    /// The names that it reads, also from within its graphs.
    pub fn reads(&self) -> Vec<&str> {
        let inner = self.graphs().flat_map(Graph::all_graphs).flat_map(|graph| {
            let inputs = graph.nodes.iter().flat_map(|node| &node.inputs);
            inputs.chain(graph.outputs.iter().map(|port| &port.name))
        });
        self.inputs.iter().chain(inner).map(String::as_str).filter(|name| !name.is_empty()).collect()
    }
}

impl Attribute {
    /// Its value if that is a number or words, with commas between several.
    pub fn shown_value(&self) -> String {
        const MOST_SHOWN: usize = 8;
        let word = |text: &[u8]| shown(&String::from_utf8_lossy(text));
        match self.kind {
            FLOAT => self.float.to_string(),
            INTEGER => self.integer.to_string(),
            TEXT => word(&self.text),
            TEXTS => self.texts.iter().take(MOST_SHOWN).map(|text| word(text)).collect::<Vec<_>>().join(","),
            _ => String::new(),
        }
    }
}
