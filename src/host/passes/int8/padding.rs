//! Folds a pad into the convolution after it. Keras writes one before most layers with a stride.

use crate::graph::Code;
use crate::graph::op::Named;
use crate::host::model::HostModel;
use crate::ops::attributes::{QuantizedConv, QuantizedPad};

pub(super) fn fold(model: &mut HostModel) {
    for index in 0..model.nodes.len() {
        while let Some((x, conv)) = without_pad(model, index) {
            (model.nodes[index].operands[0], model.nodes[index].attributes) = (x, conv.words());
        }
    }
}

fn without_pad(model: &HostModel, index: usize) -> Option<(usize, QuantizedConv)> {
    let node = &model.nodes[index];
    let pad = Some(&model.nodes[*node.operands.first()?]).filter(|pad| pad.code() == Code::QuantizedPad)?;
    let (mut conv, QuantizedPad { axis, before, after, value }) =
        (QuantizedConv::of(&node.attributes), Named::of(&pad.attributes));
    let (axis, x) = (pad.layout.axis(axis).ok()?, &model.nodes[pad.operands[0]]);
    let is_conv = matches!(node.code(), Code::QuantizedConv2d | Code::QuantizedDepthwiseConv2d);
    let margins = match axis {
        _ if !is_conv || value != conv.x_zero_point || x.layout.is_empty() => return None,
        1 => [&mut conv.top, &mut conv.bottom],
        2 => [&mut conv.left, &mut conv.right],
        _ => return None,
    };
    for (margin, more) in margins.into_iter().zip([before, after]) {
        *margin = margin.checked_add(more.try_into().ok()?)?;
    }
    Some((pad.operands[0], conv))
}
