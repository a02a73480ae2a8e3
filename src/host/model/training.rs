//! Choosing how a host model trains, and adding a loss to one that only predicts.

use super::read::unknown_parameter;
use super::{HostModel, HostNode, Training};
use crate::format::model::load_options::is_under;
use crate::graph::Code;
use crate::graph::leaves::{INPUT, PARAMETER, TENSOR_INPUT_UNBATCHED};
use crate::graph::op::{Attributes, Named};
use crate::graph::optimizer::Algorithm;
use crate::host::FileError;
use crate::host::builder::TABLE_SUFFIX;
use crate::host::error::refused;
use crate::host::model::spelled;
use crate::host::passes::float_head;
use crate::host::passes::int8::is_layer;
use crate::ops::attributes::{Axis, HuberLoss};
use crate::ops::classify::{CROSS_ENTROPY, SOFT_CROSS_ENTROPY, class_axis};
use crate::ops::loss::{BCE_WITH_LOGITS, HUBER_LOSS, L1_LOSS, MSE_LOSS};
use crate::ops::recurrent::Cell;
use crate::ops::reshape::RESHAPE;
use crate::{DType, Descriptor, OptimizerOptions};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

/// A loss to add to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Loss {
    /// Classes, with an integer label for each sample
    CrossEntropy,
    /// Classes, with a probability for each
    SoftCrossEntropy,
    /// Independent yes-or-no outputs, with a target from 0 to 1 for each
    Bce,
    /// Mean squared error
    Mse,
    /// Mean absolute error
    L1,
    /// Huber's loss, with a delta of 1
    Huber,
}

/// An optimiser, with PyTorch's defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Optimizer {
    /// Stochastic gradient descent
    Sgd,
    /// The same, with a momentum of 0.9
    SgdMomentum,
    /// Adam
    Adam,
    /// Adam, with the weight decay applied to the weights
    Adamw,
}

impl Optimizer {
    /// Its settings, with a learning rate that suits it.
    pub fn options(self) -> OptimizerOptions {
        match self {
            Self::Sgd => OptimizerOptions::new(0.01),
            Self::SgdMomentum => OptimizerOptions { momentum: 0.9, ..OptimizerOptions::new(0.01) },
            Self::Adam | Self::Adamw => OptimizerOptions::new(0.001),
        }
    }

    fn algorithm(self) -> Algorithm {
        match self {
            Self::Sgd | Self::SgdMomentum => Algorithm::Sgd,
            Self::Adam => Algorithm::Adam,
            Self::Adamw => Algorithm::AdamW,
        }
    }
}

/// How a model is to train. By default, as its file says.
#[derive(Clone, Debug, Default)]
pub struct TrainingOptions {
    /// Trains only these parameters, and those whose names go on from them after a dot.
    pub only: Vec<String>,
    /// The loss, for a file that has none.
    pub loss: Option<Loss>,
    /// The output that the loss is of, if there are several.
    pub loss_on: Option<String>,
    /// A fresh optimiser, in place of any that the file has.
    pub optimizer: Option<Optimizer>,
    /// The learning rate to start with.
    pub learning_rate: Option<f32>,
}

impl HostModel {
    pub(super) fn choose_training(
        &mut self,
        chosen: &TrainingOptions,
        has_parameters: bool,
    ) -> Result<(), FileError> {
        if !has_parameters && self.training.is_none() {
            self.make_head_float(&chosen.only)?;
        }
        let loss = match (self.training, chosen.loss.or_else(|| self.natural_loss())) {
            (Some(_), Some(_)) => return Err(refused("the file has a loss of its own, so leave --loss out")),
            (None, None) => return Err(refused("the file has no loss to train with; add one with --loss")),
            (Some(training), None) => training.loss,
            (None, Some(loss)) => self.add_loss(loss, chosen.loss_on.as_deref())?,
        };
        if !has_parameters {
            self.thaw(&chosen.only)?;
        }
        let mut training = match (self.training, chosen.optimizer) {
            (Some(training), None) => training,
            (_, optimizer) => {
                let optimizer = optimizer.unwrap_or(Optimizer::Sgd);
                self.nodes.iter_mut().for_each(|node| node.roles = Default::default());
                Training {
                    loss,
                    algorithm: optimizer.algorithm(),
                    options: optimizer.options(),
                    counters: [0; 3],
                }
            }
        };
        training.options.learning_rate = chosen.learning_rate.unwrap_or(training.options.learning_rate);
        training
            .options
            .check()
            .map_err(|_| refused("the learning rate must be a finite number, and at least 0"))?;
        self.training = Some(training);
        Ok(())
    }

    /// The loss that a file with none calls for: one whose only output is probabilities.
    fn natural_loss(&self) -> Option<Loss> {
        let &[output] = &self.outputs[..] else { return None };
        match self.nodes[self.before_rounding(output)].code() {
            _ if self.training.is_some() => None,
            Code::Softmax => Some(Loss::CrossEntropy),
            Code::Sigmoid => Some(Loss::Bce),
            _ => None,
        }
    }

    /// The f32 value that an output is quantised from, or else the output.
    fn before_rounding(&self, mut index: usize) -> usize {
        while matches!(self.nodes[index].code(), Code::Quantize | Code::Requantize) {
            index = self.nodes[index].operands[0];
        }
        index
    }

    /// Turns the int8 layers that `only` names, and all after them, into f32.
    fn make_head_float(&mut self, only: &[String]) -> Result<(), FileError> {
        let layers = self.nodes.iter().enumerate().filter(|(_, node)| is_layer(node.code()));
        let layers: Vec<(usize, &str)> =
            layers.map(|(index, node)| (index, float_head::layer_name(self, node))).collect();
        let is_chosen = |layer: &str| {
            let tensors = [format!("{layer}.weight"), format!("{layer}.bias")];
            only.iter().any(|name| tensors.iter().any(|tensor| is_under(tensor.as_bytes(), name.as_bytes())))
        };
        let chosen: Vec<usize> =
            layers.iter().filter(|(_, name)| is_chosen(name)).map(|&(index, _)| index).collect();
        let has_float_layers = self.has(&[Code::Linear, Code::Matmul, Code::Conv1d, Code::Conv2d]);
        if !chosen.is_empty() {
            *self = float_head::with_float_head(self, &chosen)?;
        } else if !layers.is_empty() && !has_float_layers {
            let last = layers[layers.len().saturating_sub(3)..].iter().map(|(_, name)| format!("{name:?}"));
            let last = last.collect::<Vec<_>>().join(", ");
            return Err(refused(format!(
                "--only must name the int8 layers to train in f32; the last are {last}"
            )));
        }
        Ok(())
    }

    /// In a file whose tensors are all frozen, makes the layers' weights parameters: those that `only` names, or all.
    pub fn thaw(&mut self, only: &[String]) -> Result<(), FileError> {
        let weights = self.nodes.iter().flat_map(|node| {
            let first = match node.code() {
                Code::Linear | Code::Matmul | Code::Conv1d | Code::Conv2d | Code::LayerNorm => 1,
                Code::ConvTranspose2d => 1,
                Code::BatchNorm => 2,
                // An embedding. Its indices are left out below.
                Code::IndexSelect => 0,
                _ => usize::MAX,
            };
            let weights = node.operands.iter().skip(first).copied().chain(self.recurrent_weights(node));
            weights.map(|weight| self.nodes[weight].base)
        });
        let weights: Vec<usize> = weights
            .filter(|&weight| {
                let node = &self.nodes[weight];
                node.code() == Code::Frozen
                    && node.layout.dtype() == DType::F32
                    && !node.name.ends_with(TABLE_SUFFIX)
            })
            .collect();
        let is_named = |node: &HostNode, name: &String| is_under(node.name.as_bytes(), name.as_bytes());
        let is_unknown = |name: &&String| !weights.iter().any(|&weight| is_named(&self.nodes[weight], name));
        only.iter().find(is_unknown).map_or(Ok(()), |name| Err(unknown_parameter(name)))?;
        if weights.is_empty() {
            return Err(refused("the model has no weights to train"));
        }
        for weight in weights {
            let node = &mut self.nodes[weight];
            if only.is_empty() || only.iter().any(|name| is_named(node, name)) {
                node.op = &PARAMETER;
            }
        }
        Ok(())
    }

    /// A recurrent layer's weights, and the biases that went into its last operand.
    fn recurrent_weights(&self, layer: &HostNode) -> Vec<usize> {
        if Cell::of(layer.code()).is_none() {
            return Vec::new();
        }
        let mut biases: Vec<usize> = layer.operands[3..].into();
        // At most a sum with the state, a pad for that, and the join of the two biases.
        for _ in 0..3 {
            let beneath = |&part: &usize| match &self.nodes[part] {
                node if matches!(node.code(), Code::Add | Code::Pad | Code::Concat) => node.operands.clone(),
                _ => Vec::from([part]),
            };
            biases =
                biases.iter().flat_map(beneath).filter(|&part| self.nodes[part].layout.rank() == 1).collect();
        }
        [&layer.operands[1..3], &biases].concat()
    }

    fn add_loss(&mut self, loss: Loss, output: Option<&str>) -> Result<usize, FileError> {
        let names = || {
            self.outputs
                .iter()
                .map(|&output| format!("{:?}", self.nodes[output].name))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let mut chosen =
            self.outputs.iter().filter(|&&index| output.is_none_or(|name| self.nodes[index].name == name));
        let mut prediction = match (chosen.next(), chosen.next(), output) {
            (Some(&only), None, _) => self.before_rounding(only),
            (None, _, None) => return Err(refused("the graph has no named output for a loss")),
            (None, _, Some(name)) => {
                return Err(refused(format!("there is no output {name:?}; the outputs are {}", names())));
            }
            _ => return Err(refused(format!("--loss-on must say which output the loss is of: {}", names()))),
        };
        let node = &self.nodes[prediction];
        let (layout, batch_axes) = (node.layout, node.batch_axes);
        let classes = class_axis(&layout);
        let has_classes = matches!(loss, Loss::CrossEntropy | Loss::SoftCrossEntropy);
        if has_classes && batch_axes >> classes & 1 != 0 {
            return Err(refused(format!(
                "cross-entropy needs classes on axis {classes} of the output, and that is the batch"
            )));
        }
        // These losses take logits, so a model that ends in probabilities is trained on what comes before.
        let ends_in_probabilities = match (loss, node.code()) {
            (_, Code::Softmax) if has_classes => match layout.axis(Axis::of(&node.attributes).axis)? {
                axis if axis == classes => true,
                axis => {
                    return Err(refused(format!(
                        "cross-entropy needs classes on axis {classes} of the output, which is a softmax along axis {axis}"
                    )));
                }
            },
            (Loss::Bce, Code::Sigmoid) => true,
            _ => false,
        };
        if ends_in_probabilities {
            prediction = node.operands[0];
        }
        let (op, attributes) = match loss {
            Loss::CrossEntropy => (&CROSS_ENTROPY, Attributes::NONE),
            Loss::SoftCrossEntropy => (&SOFT_CROSS_ENTROPY, Attributes::NONE),
            Loss::Bce => (&BCE_WITH_LOGITS, Attributes::NONE),
            Loss::Mse => (&MSE_LOSS, Attributes::NONE),
            Loss::L1 => (&L1_LOSS, Attributes::NONE),
            Loss::Huber => (&HUBER_LOSS, HuberLoss { delta: 1.0 }.words()),
        };
        let (name, target) = if loss == Loss::CrossEntropy {
            if layout.rank() == 0 || layout.shape[classes] < 2 {
                return Err(refused(
                    "cross-entropy needs an output with at least two classes; --loss bce suits one logit",
                ));
            }
            let dtype = if layout.shape[classes] <= 256 { DType::U8 } else { DType::I32 };
            ("labels", Descriptor::new(dtype, layout.without_axes(1 << classes).shape())?)
        } else {
            ("target", Descriptor::new(DType::F32, layout.shape())?)
        };
        let target = self.add_target(name, target, batch_axes)?;
        Ok(self.push(HostNode::new(op, vec![prediction, target], attributes)))
    }

    /// Adds an input, and gives its values in `layout`, for an output that has these batch axes.
    fn add_target(&mut self, name: &str, layout: Descriptor, batch_axes: u8) -> Result<usize, FileError> {
        let name = self.unused_name(name);
        let follows_batch =
            self.batch == 1 || (batch_axes == 1 && layout.shape[0].is_multiple_of(self.batch));
        let is_batched = follows_batch && self.takes_samples();
        let flags = Attributes::new([if is_batched { 0 } else { TENSOR_INPUT_UNBATCHED as i32 }]);
        let input = HostNode { name, layout, ..HostNode::new(&INPUT, Vec::new(), flags) };
        if !is_batched || layout.shape().first() == Some(&self.batch) {
            return Ok(self.push(input));
        }
        // A batched input has one row for each sample, though the output has merged or dropped that axis.
        let rows = [self.batch, layout.len() / self.batch];
        let rows = Descriptor::new(layout.dtype(), &rows[..if rows[1] == 1 { 1 } else { 2 }])?;
        let input = self.push(HostNode { layout: rows, ..input });
        let shape = spelled(layout.shape());
        Ok(self.push(HostNode::new(&RESHAPE, vec![input], shape)))
    }
}
