//! Removes the channels between two layers that are constant, or that the second never reads. Training with weight
//! decay can leave half of a network so.

use super::is_layer;
use super::layer::Layer;
use crate::graph::Code;
use crate::graph::op::{Named, size_word};
use crate::host::FileError;
use crate::host::model::HostModel;
use crate::ops::attributes::QuantizedPool;
use std::collections::BTreeMap;
use std::vec;
use std::vec::Vec;

/// The kernels' tiles are quickest on multiples of this, so a few needless channels may stay.
const CHANNEL_GROUP: usize = 4;
/// Each round may find more, but seldom does after the second.
const MOST_ROUNDS: usize = 4;

/// Two layers, and the ops between them. Those treat each channel alone, and nothing else reads any of it.
struct Link {
    producer: usize,
    between: Vec<usize>,
    consumer: usize,
}

type Layers = BTreeMap<usize, Layer>;

pub(super) fn remove(model: &mut HostModel) -> Result<(), FileError> {
    let uses = model.uses();
    // Weights that another layer shares would be in flash twice.
    let is_own =
        |&index: &usize| is_layer(model.nodes[index].code()) && uses[model.nodes[index].operands[1]] == 1;
    let mut layers: Layers =
        (0..uses.len()).filter(is_own).filter_map(|index| Some((index, Layer::of(model, index)?))).collect();
    let links: Vec<Link> =
        layers.keys().filter_map(|&consumer| link(model, &uses, &layers, consumer)).collect();
    for _ in 0..MOST_ROUNDS {
        // Constants spread forwards, and being unread spreads backwards.
        let removed: usize =
            links.iter().chain(links.iter().rev()).map(|link| link.trim(model, &mut layers)).sum();
        if removed == 0 {
            break;
        }
    }
    for (&index, layer) in &layers {
        if layer.weights.len() != model.nodes[model.nodes[index].operands[1]].layout.len() {
            layer.store(model, index)?;
        }
    }
    Ok(())
}

fn link(model: &HostModel, uses: &[usize], layers: &Layers, consumer: usize) -> Option<Link> {
    let (mut between, mut index) = (Vec::new(), consumer);
    layers.get(&consumer).filter(|layer| !layer.is_depthwise)?;
    loop {
        index = Some(model.nodes[index].operands[0]).filter(|&operand| uses[operand] == 1)?;
        let node = &model.nodes[index];
        let channels = |index: usize| model.nodes[index].layout.shape().last();
        let keeps_channels = match (layers.get(&index), node.code()) {
            (Some(layer), _) if !layer.is_depthwise => {
                between.reverse();
                return Some(Link { producer: index, between, consumer });
            }
            (Some(_), _) | (None, Code::QuantizedMaxPool2d | Code::QuantizedAvgPool2d | Code::Reshape) => {
                true
            }
            _ => false,
        };
        if !keeps_channels || channels(index) != channels(node.operands[0]) {
            return None;
        }
        between.push(index);
    }
}

impl Link {
    /// Gives how many channels it has removed.
    fn trim(&self, model: &mut HostModel, layers: &mut Layers) -> usize {
        let constants = self.constants(model, layers);
        let Some(consumer) = layers.get_mut(&self.consumer) else { return 0 };
        let is_read = fold_into_bias(consumer, &constants);
        let needed = is_read.iter().filter(|&&is_read| is_read).count();
        let mut spare = needed.max(1).next_multiple_of(CHANNEL_GROUP).min(is_read.len()) - needed;
        let take_spare =
            |&is_read: &bool| is_read || spare.checked_sub(1).map(|fewer| spare = fewer).is_some();
        let stays: Vec<bool> = is_read.iter().map(take_spare).collect();
        let count = stays.iter().filter(|&&stays| stays).count();
        consumer.weights = kept(&consumer.weights, stays.iter().cycle());
        consumer.input[2] = count;
        for &index in [self.producer].iter().chain(&self.between) {
            let node = &mut model.nodes[index];
            if let Some(layer) = layers.get_mut(&index) {
                let depth = layer.depth();
                layer.weights =
                    kept(&layer.weights, stays.iter().flat_map(|stays| core::iter::repeat_n(stays, depth)));
                (layer.bias, layer.multipliers) =
                    (kept(&layer.bias, &stays), kept(&layer.multipliers, &stays));
                layer.output[2] = count;
                layer.input[2] = if layer.is_depthwise { count } else { layer.input[2] };
            } else if node.code() == Code::Reshape && node.attributes.0[node.layout.rank() - 1] > 0 {
                node.attributes.0[node.layout.rank() - 1] = size_word(count);
            }
        }
        stays.len() - count
    }

    /// The byte of each channel that is the same everywhere and for every input, as the consumer gets it.
    fn constants(&self, model: &HostModel, layers: &Layers) -> Vec<Option<i8>> {
        let producer = &layers[&self.producer];
        let mut constants: Vec<_> =
            (0..producer.output[2]).map(|output| producer.constant_output(output)).collect();
        for &index in &self.between {
            let node = &model.nodes[index];
            for (channel, constant) in constants.iter_mut().enumerate() {
                *constant = match layers.get(&index) {
                    Some(layer) => layer.constant_output(channel).or_else(|| {
                        let centred = layer.centred_everywhere((*constant)?)?;
                        let terms =
                            layer.weights_of(channel).iter().map(|&weight| centred * i32::from(weight));
                        Some(layer.finish(channel, terms.fold(layer.bias[channel], i32::wrapping_add)))
                    }),
                    None if node.code() == Code::Reshape => *constant,
                    None => {
                        let QuantizedPool { low, high, .. } = Named::of(&node.attributes);
                        constant.map(|byte| byte.clamp(low, high))
                    }
                };
            }
        }
        constants
    }
}

/// Zeroes the weights that no result depends on, and gives whether each input channel still has others.
fn fold_into_bias(layer: &mut Layer, constants: &[Option<i8>]) -> Vec<bool> {
    let centred: Vec<_> = constants.iter().map(|&byte| layer.centred_everywhere(byte?)).collect();
    let (depth, mut is_read) = (layer.depth(), vec![false; constants.len()]);
    for output in 0..layer.output[2] {
        let weights = output * depth..(output + 1) * depth;
        for (weight, centred) in layer.weights[weights.clone()].iter_mut().zip(centred.iter().cycle()) {
            if let Some(centred) = centred {
                layer.bias[output] =
                    layer.bias[output].wrapping_add(centred * i32::from(core::mem::take(weight)));
            }
        }
        // The bias alone is one of the sums that all give that byte.
        if layer.constant_output(output).is_some() {
            layer.weights[weights.clone()].fill(0);
        }
        for tap in layer.weights[weights].chunks(constants.len()) {
            is_read.iter_mut().zip(tap).for_each(|(is_read, &weight)| *is_read |= weight != 0);
        }
    }
    is_read
}

fn kept<'s, T: Copy>(values: &[T], stays: impl IntoIterator<Item = &'s bool>) -> Vec<T> {
    values.iter().zip(stays).filter(|&(_, &stays)| stays).map(|(&value, _)| value).collect()
}
