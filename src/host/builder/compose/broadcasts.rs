//! Broadcasts. A length that one adds cannot follow a smaller batch, so later ops look through it to its operand, and
//! it dies unless something needs all of it.

use super::views::checked_shape;
use crate::DType;
use crate::graph::Code;
use crate::graph::op::Attributes;
use crate::host::builder::Builder;
use crate::host::error::Result;
use crate::ops::mask::WHERE;
use crate::ops::reshape::BROADCAST;
use std::vec::Vec;

impl Builder {
    pub fn broadcast(&mut self, x: usize, shape: &[usize]) -> Result<usize> {
        match [x, self.unrepeated(x)].into_iter().find(|&node| self.shape(node) == shape) {
            Some(whole) => Ok(whole),
            None => self.push(&BROADCAST, &[self.unrepeated(x)], checked_shape(shape)?),
        }
    }

    /// The operand of a broadcast, or else the node.
    pub fn unrepeated(&self, x: usize) -> usize {
        if self.node(x).code() == Code::Broadcast { self.node(x).operands[0] } else { x }
    }

    /// For a broadcast, its operand's length on each axis.
    fn source_shape(&self, x: usize) -> Option<Vec<usize>> {
        let source = Some(self.unrepeated(x)).filter(|&source| source != x)?;
        Some((1..=self.rank(x)).rev().map(|back| self.node(source).layout.axis_from_end(back).0).collect())
    }

    /// `view`, which is a view of `x`. If `x` is a broadcast, the result is instead a broadcast of what `of_source` makes
    /// from its operand and that operand's length on each axis, unless that is `None`.
    pub(super) fn before_broadcast(
        &mut self,
        x: usize,
        view: usize,
        of_source: impl FnOnce(&mut Self, usize, &[usize]) -> Option<Result<usize>>,
    ) -> Result<usize> {
        let (source, shape) = (self.unrepeated(x), self.shape(view).to_vec());
        match self.source_shape(x).and_then(|lengths| of_source(self, source, &lengths)) {
            Some(part) => self.broadcast(part?, &shape),
            None => Ok(view),
        }
    }

    /// If `x` is a broadcast, repeats its operand to the lengths of `like` instead, which follow the batch. `like` is f32
    /// and has the shape of `x`, except along `axis`.
    pub fn repeated_like(&mut self, x: usize, like: usize, axis: usize) -> Result<usize> {
        let is_alike = self.dtype(x) == DType::F32 && self.rank(x) == self.rank(like);
        let Some(mut shape) = self.source_shape(x).filter(|_| is_alike) else { return Ok(x) };
        shape[axis] = self.shape(x)[axis];
        let source = self.broadcast(self.unrepeated(x), &shape)?;
        let either = self.slice(like, axis, [0, 1, 1])?;
        self.push(&WHERE, &[either, source, source], Attributes::NONE)
    }
}
