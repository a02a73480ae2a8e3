//! A float convolution or pooling as its int8 form sees it: channels last, with the padding before it taken in.

use crate::graph::Code;
use crate::graph::op::Named;
use crate::host::model::{HostModel, HostNode};
use crate::ops::QuantizedWindow;
use crate::ops::attributes::Pad;
use crate::ops::window::window;
use std::vec::Vec;

pub(super) struct Windows {
    /// The node that it slides over.
    pub image: usize,
    /// That node's axes, with the channels last.
    pub order: Vec<i32>,
    /// Rows and columns. With one axis, there is one row.
    pub size: [u16; 2],
    pub window: QuantizedWindow,
}

/// The axes of `[batch, channels, ...]`, with the channels last.
pub(super) fn channels_last(rank: usize) -> Vec<i32> {
    [0].into_iter().chain(2..rank as i32).chain([1]).collect()
}

impl Windows {
    /// `None` if a setting is too large for the int8 op.
    pub fn of(model: &HostModel, node: &HostNode) -> Option<Self> {
        let (rank, weight) = (node.layout.rank(), node.operands.get(1).map(|&at| &model.nodes[at].layout));
        let slides = window(rank, &node.attributes, weight);
        let both = |[rows, columns]: [usize; 2]| Some([rows.try_into().ok()?, columns.try_into().ok()?]);
        let padding = both(slides.map(|slide| slide.padding))?;
        let mut windows = Self {
            image: node.operands[0],
            order: channels_last(rank),
            size: both(slides.map(|slide| slide.size))?,
            window: QuantizedWindow {
                stride: both(slides.map(|slide| slide.stride))?,
                dilation: both(slides.map(|slide| slide.dilation))?,
                before: padding,
                after: padding,
            },
        };
        while windows.look_through(model, node.code()).is_some() {
            windows.image = model.nodes[windows.image].operands[0];
        }
        Some(windows)
    }

    /// Takes in the op that gives the image, if it is a permutation or the padding that `code` would use.
    fn look_through(&mut self, model: &HostModel, code: Code) -> Option<()> {
        let node = &model.nodes[self.image];
        let axis = |axis: i32| node.layout.axis(axis).ok();
        if node.code() == Code::Permute {
            let beneath = self.order.iter().map(|&at| Some(axis(node.attributes.0[at as usize])? as i32));
            self.order = beneath.collect::<Option<_>>()?;
            return Some(());
        }
        let pad = (node.code() == Code::Pad).then(|| Pad::of(&node.attributes))?;
        let position = self.order.iter().position(|&at| Some(at as usize) == axis(pad.axis))?;
        let side = (1..self.order.len() - 1).contains(&position).then(|| position + 3 - self.order.len())?;
        let sum = |own: [u16; 2], more: usize| u16::try_from(usize::from(own[side]) + more).ok();
        let (before, after) = (sum(self.window.before, pad.before)?, sum(self.window.after, pad.after)?);
        let fits = match code {
            Code::Conv1d | Code::Conv2d => pad.value == 0.0,
            Code::MaxPool1d | Code::MaxPool2d => {
                pad.value == f32::NEG_INFINITY && before.max(after) < self.size[side]
            }
            _ => false,
        };
        fits.then(|| (self.window.before[side], self.window.after[side]) = (before, after))
    }
}
