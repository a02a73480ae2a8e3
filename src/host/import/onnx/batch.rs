//! Imports a free axis 0 as the batch, and refuses a model for which it is something else, such as time.

use super::file::{External, Model};
use super::importer::Importer;
use super::ports;
use crate::graph::Code;
use crate::graph::op::Named;
use crate::host::error::{Result, unsupported};
use crate::host::model::{HostModel, HostNode};
use crate::ops::attributes::{Axis, LayerNorm};
use std::format;

pub(super) fn import(file: &Model, external: &External, batch: usize) -> Result<HostModel> {
    let import = |batch| Importer::run(file, external, batch);
    if !ports::has_free_batch(&file.graph) {
        return Ok(import(1)?.0);
    }
    if batch == 1 {
        // Only a longer axis shows where it goes. Some exports work at 1 alone.
        import(2).map_or(Ok(()), |(pair, _)| require_apart(&pair))?;
        return Ok(import(1)?.0);
    }
    let lengths_at_one = import(1).map(|(_, lengths)| lengths).ok();
    let (model, lengths) = import(batch)?;
    require_apart(&model)?;
    // A length that is folded into the arithmetic would be wrong at a smaller batch.
    if lengths_at_one != Some(lengths) {
        return Err(unsupported("the model depends on the length of its batch, so leave the batch at 1"));
    }
    Ok(model)
}

fn require_apart(model: &HostModel) -> Result<()> {
    model.nodes.iter().find(|node| mixes_samples(model, node)).map_or(Ok(()), |node| {
        Err(unsupported(format!(
            "the free axis 0 is not a batch of separate samples, since {} works along it; export it with a fixed length",
            node.code().name()
        )))
    })
}

fn mixes_samples(model: &HostModel, node: &HostNode) -> bool {
    use Code::*;
    let Some(x) = node.operands.iter().map(|&operand| &model.nodes[operand]).find(|x| x.batch_axes != 0)
    else {
        return false;
    };
    let is_along_batch =
        || x.layout.axis(Axis::of(&node.attributes).axis).is_ok_and(|axis| x.batch_axes >> axis & 1 != 0);
    let mixes = match node.code() {
        Softmax | LogSoftmax | Concat | Pad | Slice | Select | Windows => is_along_batch(),
        LayerNorm => x.batch_axes >> (x.layout.rank() - self::LayerNorm::of(&node.attributes).axes) != 0,
        Lstm | Gru | Rnn | Conv1d | Conv2d | ConvTranspose2d => x.batch_axes != 1,
        MaxPool1d | MaxPool2d | AvgPool1d | AvgPool2d => x.batch_axes >> 2 != 0,
        _ => false,
    };
    mixes || (!node.needs_full_batch && node.batch_axes.count_ones() != 1)
}
