//! A model's backbone and its head, as models of their own. The head is all that training can change.

use super::{HostModel, HostNode};
use crate::Descriptor;
use crate::graph::Code;
use crate::graph::leaves::INPUT;
use crate::graph::op::Attributes;
use crate::host::FileError;
use std::vec::Vec;

pub(crate) struct Parts {
    /// Its outputs are the features.
    pub backbone: HostModel,
    /// Its first inputs are the features.
    pub head: HostModel,
}

impl HostModel {
    /// The values that the head takes from the frozen layers before it. Int8 ones stay so, to be a quarter of the size.
    fn features(&self) -> Vec<usize> {
        let (mut in_head, mut follows_weights) = (Vec::<bool>::new(), Vec::<bool>::new());
        for node in &self.nodes {
            let changes = matches!(node.code(), Code::Parameter | Code::State | Code::Dropout);
            in_head.push(changes || node.operands.iter().any(|&operand| in_head[operand]));
            let is_frozen = |&operand: &usize| self.base_of(operand).code() == Code::Frozen;
            let is_layer = node.operands.iter().any(is_frozen) && !node.operands.iter().all(is_frozen);
            follows_weights.push(is_layer || node.operands.iter().any(|&operand| follows_weights[operand]));
        }
        let read = self
            .nodes
            .iter()
            .zip(&in_head)
            .filter(|(_, in_head)| **in_head)
            .flat_map(|(node, _)| &node.operands);
        let stored_form = |mut index: usize| {
            if self.base_of(index).code() == Code::Dequantize {
                index = self.base_of(index).operands[0];
            }
            index
        };
        let roots: Vec<usize> = self.roots().collect();
        let features = read.chain(&roots).filter(|&&index| !in_head[index] && follows_weights[index]);
        let mut features: Vec<usize> = features.map(|&index| stored_form(index)).collect();
        features.sort_unstable();
        features.dedup();
        features
    }

    /// `None` if no frozen layer comes before the head, if its features are not a row for each sample, or if a part would
    /// have more than `most_ports`.
    pub fn parts(&self, most_ports: usize) -> Result<Option<Parts>, FileError> {
        let features = self.features();
        let is_plain = |index: &usize| {
            let node = &self.nodes[*index];
            let has_rows =
                node.layout.shape().first() == Some(&self.batch) && (self.batch == 1 || node.batch_axes == 1);
            has_rows && !self.outputs.contains(index)
        };
        if !(1..=most_ports).contains(&features.len())
            || !features.iter().all(is_plain)
            || !self.follows_batch()
        {
            return Ok(None);
        }
        let mut backbone = Self { outputs: features.clone(), training: None, ..self.clone() };
        let mut head = self.clone();
        for &index in &features {
            let (node, name) = (&self.nodes[index], backbone.unused_name("features"));
            let layout = Descriptor::new(node.layout.dtype(), node.layout.shape())?;
            head.nodes[index] = HostNode {
                name: name.clone(),
                layout,
                ..HostNode::new(&INPUT, Vec::new(), Attributes::NONE)
            };
            backbone.nodes[index].name = name;
        }
        let others = (0..self.nodes.len()).filter(|index| !features.contains(index));
        head.reorder(&features.iter().copied().chain(others).collect::<Vec<_>>());
        backbone.refresh()?;
        head.refresh()?;
        let fits = backbone.port_count().max(head.port_count()) <= most_ports;
        Ok(fits.then_some(Parts { backbone, head }))
    }
}
