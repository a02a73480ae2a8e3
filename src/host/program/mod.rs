//! The compiler: from a model file to a program, which is constants that the runtime executes.
//!
//! ```text
//! file -> host model -> passes -> record -> reverse pass -> plan -> prepare -> words
//! ```

mod board;
mod instance;
mod memory;
mod placement;
mod routine;
mod schedule;
pub(crate) mod self_test;
pub(crate) mod steps;
mod words;

use super::FileError;
use super::model::{HostModel, TrainingOptions};
use super::passes::{self, samples};
use crate::format::Model;
use crate::graph::Code;
use crate::{Descriptor, Error};
use memory::Memory;
use std::format;
use std::string::String;
use std::vec::Vec;

pub use board::Board;
pub use instance::Instance;
pub(crate) use memory::{Persistent, Start};
pub(crate) use routine::CompiledRoutine;

/// The most samples in a training step.
const MOST_SAMPLES: usize = u16::MAX as usize;

/// What to compile.
#[derive(Clone, Debug, Default)]
pub struct CompileOptions {
    /// The core that int8 layers are packed for.
    pub board: Board,
    /// Adds a training step.
    pub training: Option<TrainingOptions>,
    /// The samples in a training step, if not the file's largest batch. It may be more only if that is 1.
    pub batch: Option<usize>,
    /// Leaves the passes out, so that the program gives the bits of the graph.
    pub without_passes: bool,
}

/// An input or an output.
#[derive(Clone, Debug)]
pub struct Port {
    /// Its name in the file.
    pub name: String,
    /// Its layout in a whole run: one sample to predict, and a full batch to train.
    pub layout: Descriptor,
    /// Whether axis 0 is the batch.
    pub is_batched: bool,
    /// Where it has room in the model's RAM, or 0.
    pub(crate) room: usize,
}

/// A compiled model.
pub struct Program {
    pub(crate) predict: Option<CompiledRoutine>,
    pub(crate) train: Option<CompiledRoutine>,
    /// The frozen tensors, and the first values of the others.
    pub(crate) constants: Vec<u64>,
    pub(crate) start: Start,
    pub(crate) persistents: Vec<Persistent>,
    /// The graph's identity and fingerprint, for checkpoints.
    pub(crate) identity: [u64; 2],
    /// What the hook's numbers stand for.
    pub(crate) layers: Vec<String>,
    ram_bytes: usize,
}

impl Program {
    /// Compiles the graph in `file`.
    pub fn compile(file: &Model, options: &CompileOptions) -> Result<Self, FileError> {
        let (largest, batch) = (file.largest_batch(), options.batch.unwrap_or(file.largest_batch()));
        if batch == 0 || (batch > largest && largest != 1) {
            let cause = format!("the batch is {batch}, and the model's largest batch is {largest}");
            return Err(FileError::new(Error::Batch, cause));
        }
        if batch > MOST_SAMPLES && options.training.is_some() {
            let cause =
                format!("the batch is {batch}, and a compiled step takes at most {MOST_SAMPLES} samples");
            return Err(FileError::new(Error::Batch, cause));
        }
        let (original, identity) = HostModel::read(file, batch.min(largest), options.training.as_ref())?;
        let (mut model, fuses) = (original.clone(), !options.without_passes);
        model.refresh()?;
        if fuses {
            passes::simplify(&mut model)?;
        }

        let mut memory = Memory::new(&model)?;
        let train = match model.training {
            Some(_) => Some(compile_training(&model, batch, fuses, &mut memory)?),
            None => None,
        };
        let predict = match model.outputs.is_empty() {
            true => None,
            false => Some(routine::predict(&model, fuses.then_some(options.board), &mut memory)?),
        };
        let (start, persistents) = memory.start(&original)?;
        // Such a checkpoint may hold statistics that have moved, which a folded batch norm could not take.
        let fingerprint = if persistents.iter().any(Persistent::is_fixed) { 0 } else { identity.fingerprint };
        let mut program = Self {
            predict,
            train,
            start,
            persistents,
            identity: [identity.identity, fingerprint],
            ram_bytes: memory.ram_bytes(),
            constants: memory.constants(),
            layers: memory.layers,
        };
        program
            .predict
            .iter_mut()
            .chain(&mut program.train)
            .for_each(|routine| routine.finish(program.ram_bytes));
        Ok(program)
    }

    /// All of a model's RAM, on every target. The stack is beside it.
    pub fn ram_bytes(&self) -> usize {
        self.ram_bytes
    }

    /// The flash of the weights.
    pub fn weight_bytes(&self) -> usize {
        size_of_val(&self.constants[..])
    }

    /// The flash of the steps' tables, on a 32-bit target.
    pub fn table_bytes(&self) -> usize {
        self.routines().map(|routine| 4 * (routine.words.len() + routine.kernels.len())).sum()
    }

    /// The inputs and the outputs of predicting, if the model has named outputs.
    pub fn predict_ports(&self) -> Option<(&[Port], &[Port])> {
        self.predict.as_ref().map(|routine| (&routine.inputs[..], &routine.outputs[..]))
    }

    /// The inputs of a training step, and the fewest and the most samples that it takes.
    pub fn train_inputs(&self) -> Option<(&[Port], core::ops::RangeInclusive<usize>)> {
        self.train.as_ref().map(|routine| (&routine.inputs[..], routine.header.fewest..=routine.header.most))
    }

    /// Whether a training step takes its samples one at a time.
    pub fn trains_by_sample(&self) -> bool {
        self.train.as_ref().is_some_and(|routine| routine.header.by_sample != 0)
    }

    pub(crate) fn routines(&self) -> impl Iterator<Item = &CompiledRoutine> {
        self.predict.iter().chain(&self.train)
    }
}

/// Takes the samples one at a time if the file has only one, or if that saves a convolutional network RAM. It would
/// only slow a network of products, whose tiles need a batch.
fn compile_training(
    model: &HostModel,
    batch: usize,
    fuses: bool,
    memory: &mut Memory,
) -> Result<CompiledRoutine, FileError> {
    let mut whole = HostModel { outputs: Vec::new(), ..model.clone() };
    whole.refresh()?;
    let may_gain =
        fuses && batch > 1 && whole.has(&[Code::Conv1d, Code::Conv2d]) && samples::are_independent(&whole);
    if batch > whole.batch && !samples::can_repeat(&whole) {
        let cause =
            "the model's largest batch is 1, and its states or its accumulation forbid repeating that";
        return Err(FileError::new(Error::Batch, cause));
    }
    if batch > whole.batch && !whole.takes_samples() {
        return Err(FileError::new(
            Error::Batch,
            format!("the batch is {batch}, and no input has a batch axis"),
        ));
    }
    if batch > whole.batch || may_gain {
        let mut single = whole.clone();
        single.share_fixed_inputs();
        single.take_one_sample();
        // Any count above 1 makes the optimiser record sums of gradients. The runtime says when they are applied.
        single.training.iter_mut().for_each(|training| training.options.accumulation_steps = 2);
        single.refresh()?;
        if !may_gain
            || routine::arena_bytes(&single, fuses, true)? < routine::arena_bytes(&whole, fuses, false)?
        {
            return routine::train(&single, Some(batch), fuses, memory);
        }
    }
    routine::train(&whole, None, fuses, memory)
}
