//! Rewrites of quantised layers. None changes a byte of any result.

mod channels;
mod helium;
pub(crate) mod layer;
pub(crate) mod packing;
mod planes;
mod products;
mod residual;
mod scalar;

use crate::graph::Code;
use crate::host::FileError;
use crate::host::model::HostModel;
use crate::host::program::Board;
use layer::Layer;
use packing::Packing;

/// The board's quickest kernel that is exact for these weights, if it has one.
fn pack(board: Board, layer: &Layer) -> Option<Packing> {
    match board {
        // Several filters over one channel are a convolution.
        Board::M4 if layer.is_depthwise && layer.input[2] == 1 && layer.output[2] > 1 => {
            products::pack(&Layer { is_depthwise: false, ..layer.clone() }).or_else(|| planes::pack(layer))
        }
        Board::M4 if layer.is_depthwise => planes::pack(layer),
        Board::M4 => products::pack(layer),

        Board::M55 => helium::pack(layer),

        Board::M0 | Board::Rv32 => scalar::pack(layer),

        Board::Host => None,
    }
}

const LAYERS: [Code; 3] = [Code::QuantizedConv2d, Code::QuantizedDepthwiseConv2d, Code::QuantizedLinear];

pub(crate) fn is_layer(code: Code) -> bool {
    LAYERS.contains(&code)
}

/// Removes the channels that make no difference to any result.
pub(super) fn trim_channels(model: &mut HostModel) -> Result<(), FileError> {
    if model.has(&LAYERS) { channels::remove(model).and_then(|()| model.refresh()) } else { Ok(()) }
}

/// Gives each layer that takes one sample to a kernel of the board's. Nothing may change the batch afterwards.
pub(crate) fn pack_layers(model: &mut HostModel, board: Board) -> Result<(), FileError> {
    if !model.has(&LAYERS) {
        return Ok(());
    }
    let sums = residual::sums(model);
    for (index, sum) in sums.into_iter().enumerate() {
        let node = &model.nodes[index];
        if !is_layer(node.code()) || (node.batch_axes != 0 && model.batch > 1) {
            continue;
        }
        let Some(layer) = Layer::of(model, index).filter(|layer| layer.is_dense) else { continue };
        let Some(mut packing) = pack(board, &layer) else { continue };
        match sum.filter(|_| !layer.is_depthwise) {
            Some(sum) => {
                let other = residual::fuse(model, index, sum, &layer, &mut packing);
                packing.replace(model, [index, sum], Some(other))?;
            }
            None => packing.replace(model, [index, index], None)?,
        }
    }
    model.refresh()
}
