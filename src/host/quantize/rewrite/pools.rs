//! Pooling, and the mean and the maximum over whole axes.

use super::elementwise::FINEST;
use super::{Bytes, Rewriter};
use crate::Error;
use crate::graph::Code;
use crate::graph::op::{Definition, Named};
use crate::host::error::Result;
use crate::host::quantize::plan::pooled_axes;
use crate::host::quantize::windows::{Windows, channels_last};
use crate::ops::QuantizedWindow;
use crate::ops::attributes::Reduction;
use crate::ops::quantized::pool::{QUANTIZED_AVG_POOL2D, QUANTIZED_MAX_POOL2D, pool_attributes};
use std::vec::Vec;

impl Rewriter<'_> {
    pub(super) fn pool(&mut self, old: usize) -> Result<Bytes> {
        let node = &self.model.nodes[old];
        let Windows { image, order, size, mut window } =
            Windows::of(self.model, node).ok_or(Error::Argument)?;
        let mut x = self.bytes(image, &order)?;
        let result = if matches!(node.code(), Code::MaxPool1d | Code::MaxPool2d) {
            self.slide(&QUANTIZED_MAX_POOL2D, x, size, &window)?
        } else {
            // The float op counts its padding, and the int8 op would not.
            for side in 0..2 {
                x = self.pad(x, 1 + side, [window.before[side].into(), window.after[side].into()], 0.0)?;
            }
            (window.before, window.after) = ([0; 2], [0; 2]);
            match self.builder.shape(x.node)[1..3] == size.map(usize::from) {
                // The mean of a whole image has a far smaller range than its pixels, and this op can follow that.
                true => self.average(old, x, 0b110)?,
                false => self.slide(&QUANTIZED_AVG_POOL2D, x, size, &window)?,
            }
        };
        self.out_of_order(result, &channels_last(order.len()))
    }

    pub(super) fn maximum(&mut self, old: usize) -> Result<Bytes> {
        let node = &self.model.nodes[old];
        let (first, count) = pooled_axes(node).ok_or(Error::Argument)?;
        let order = if first == 1 { Vec::from_iter(0..count as i32 + 2) } else { channels_last(count + 2) };
        let x = self.bytes(node.operands[0], &order)?;
        let size = [1, 2].map(|axis| self.builder.shape(x.node)[axis] as u16);
        let result = self.slide(&QUANTIZED_MAX_POOL2D, x, size, &QuantizedWindow::default())?;
        self.out_of_order(result, &order)
    }

    pub(super) fn mean(&mut self, old: usize) -> Result<Bytes> {
        let (node, order) = (&self.model.nodes[old], self.natural_order(old)?);
        let (x, own, mut axes) =
            (self.bytes(node.operands[0], &order)?, Reduction::of(&node.attributes).axes, 0);
        for axis in (0..node.layout.rank() as i32).filter(|axis| own >> axis & 1 != 0) {
            axes |= 1 << self.axis_in_order(old, axis, &order)?;
        }
        let result = self.average(old, x, axes)?;
        self.out_of_order(result, &order)
    }

    fn slide(
        &mut self,
        op: &'static Definition,
        x: Bytes,
        size: [u16; 2],
        window: &QuantizedWindow,
    ) -> Result<Bytes> {
        Ok(Bytes {
            node: self.builder.push(op, &[x.node], pool_attributes(size, window, [i8::MIN, i8::MAX]))?,
            ..x
        })
    }

    fn average(&mut self, old: usize, x: Bytes, axes: usize) -> Result<Bytes> {
        let result = self.quantization(old, FINEST * x.quantization.scale)?;
        Ok(Bytes::new(self.builder.quantized_mean(x.node, [x.quantization, result], axes)?, result))
    }
}
