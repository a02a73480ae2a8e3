//! Views between a value's own shape and the order in which its bytes lie.

use super::{Bytes, Rewriter, Twin};
use crate::Descriptor;
use crate::graph::Code;
use crate::graph::op::{Named, Storage};
use crate::host::error::Result;
use crate::host::quantize::windows::channels_last;
use crate::ops::attributes::Axis;
use crate::ops::quantized::join::QUANTIZED_CONCAT;
use std::vec;
use std::vec::Vec;

impl Rewriter<'_> {
    /// A new node's layout with its real strides. The builder has only dense ones.
    fn layout(&self, mut index: usize) -> Result<Descriptor> {
        let mut views = Vec::new();
        while matches!(self.builder.node(index).op.storage, Storage::View | Storage::ViewOrArena) {
            views.push(self.builder.node(index));
            index = self.builder.node(index).operands[0];
        }
        views.iter().rev().try_fold(self.builder.node(index).layout, |beneath, node| {
            let (dense, mut view) = (Descriptor::new(beneath.dtype(), node.layout.shape())?, node.layout);
            Ok(match node.op.storage {
                Storage::View => (node.op.shape)(&[&beneath], &node.attributes)?,
                _ => view.view_of(&beneath).map_or(dense, |()| view),
            })
        })
    }

    /// Whether a new node is `[batch, channels, ...]` over data that has its channels last.
    pub(super) fn has_channels_last(&self, node: usize) -> Result<bool> {
        let layout = self.layout(node)?;
        let has_pixels = || layout.shape()[2..].iter().any(|&length| length > 1);
        Ok(matches!(layout.rank(), 3 | 4) && layout.shape[1] > 1 && layout.strides[1] == 1 && has_pixels())
    }

    /// The order in which an element-wise op should take its axes, to leave its operands where they lie.
    pub(super) fn natural_order(&self, old: usize) -> Result<Vec<i32>> {
        let (node, rank) = (&self.model.nodes[old], self.model.nodes[old].layout.rank());
        for &operand in node.operands.iter().filter(|&&at| self.model.nodes[at].layout.rank() == rank) {
            if let Twin::Int8(bytes) = self.twins[operand]
                && self.has_channels_last(bytes.node)?
            {
                return Ok(channels_last(rank));
            }
        }
        Ok(Vec::new())
    }

    /// A reshape that undoes the one before leaves no node.
    pub(super) fn reshape(&mut self, x: usize, shape: &[usize]) -> Result<usize> {
        match self.builder.node(x) {
            node if node.code() == Code::Reshape && self.builder.shape(node.operands[0]) == shape => {
                Ok(node.operands[0])
            }
            _ => self.builder.reshape(x, shape),
        }
    }

    fn permute(&mut self, x: usize, order: &[i32]) -> Result<usize> {
        if order.is_sorted() { Ok(x) } else { self.builder.permute(x, order) }
    }

    /// `x` as the image `[batch, rows, columns, channels]`, whose axes are those in `order`. It gains leading axes as
    /// in broadcasting, and then any that an image lacks after the batch. An empty order leaves it as it is.
    pub(super) fn in_order(&mut self, x: usize, order: &[i32]) -> Result<usize> {
        if order.is_empty() {
            return Ok(x);
        }
        let shape = [&vec![1; order.len() - self.builder.shape(x).len()], self.builder.shape(x)].concat();
        let x = self.reshape(x, &shape)?;
        let x = self.permute(x, order)?;
        let (batch, rest) = self.builder.shape(x).split_at(1);
        let image = [batch, &vec![1; 4 - order.len()], rest].concat();
        self.reshape(x, &image)
    }

    /// Undoes `in_order`, for an op's result.
    pub(super) fn out_of_order(&mut self, result: Bytes, order: &[i32]) -> Result<Bytes> {
        if order.is_empty() {
            return Ok(result);
        }
        let image = self.builder.shape(result.node);
        let shape = [&image[..1], &image[5 - order.len()..]].concat();
        let mut inverse = vec![0; order.len()];
        (0..).zip(order).for_each(|(position, &axis)| inverse[axis as usize] = position);
        let node = self.reshape(result.node, &shape)?;
        Ok(Bytes { node: self.permute(node, &inverse)?, ..result })
    }

    /// Where `in_order` puts an axis of the source's node.
    pub(super) fn axis_in_order(&self, old: usize, axis: i32, order: &[i32]) -> Result<usize> {
        let axis = self.model.nodes[old].layout.axis(axis)?;
        Ok(match order.iter().position(|&at| at as usize == axis) {
            Some(position @ 1..) => position + 4 - order.len(),
            _ => axis,
        })
    }

    /// `x`, or a copy of it if a sample is not dense. The compiler repacks no layer whose input has gaps.
    pub(super) fn dense(&mut self, x: usize) -> Result<usize> {
        let mut sample = self.layout(x)?;
        if sample.rank() > 1 && sample.shape[0] == self.model.batch {
            sample.shape[0] = 1;
        }
        match sample.measure()?.row_major {
            true => Ok(x),
            false => self.builder.push(&QUANTIZED_CONCAT, &[x], Axis { axis: -1 }.words()),
        }
    }

    /// A reshape that leaves the batch and the channels alone also leaves the channels last, as upsampling needs.
    pub(super) fn reshaped(&mut self, old: usize) -> Result<Bytes> {
        let node = &self.model.nodes[old];
        let (x, shape) = (self.bytes(node.operands[0], &[])?, node.layout.shape());
        let from = self.layout(x.node)?;
        let keeps_channels =
            from.rank() > 2 && matches!(shape.len(), 3 | 4) && from.shape()[..2] == shape[..2];
        if !keeps_channels || from.strides[1] != 1 {
            return Ok(Bytes { node: self.builder.reshape(x.node, shape)?, ..x });
        }
        let pixels = self.permute(x.node, &channels_last(from.rank()))?;
        let image = [&shape[..1], &vec![1; 4 - shape.len()], &shape[2..], &shape[1..2]].concat();
        let image = self.reshape(pixels, &image)?;
        self.out_of_order(Bytes { node: image, ..x }, &channels_last(shape.len()))
    }
}
