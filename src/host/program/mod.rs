//! The compiler: from a model file to a program, which is constants that the runtime executes.
//!
//! ```text
//! file -> host model -> passes -> record -> reverse pass -> plan -> prepare -> words
//! ```

mod board;
mod dump;
mod instance;
mod memory;
mod placement;
mod routine;
pub(crate) mod samples;
mod schedule;
pub(crate) mod self_test;
pub(crate) mod steps;
mod training;
mod words;

use super::model::{HostModel, Identity, TrainingOptions};
use super::{FileError, passes};
use crate::format::Model;
use crate::graph::Code;
use crate::ops::Quantization;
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
    /// Leaves out only the pass that removes needless int8 channels.
    pub keeps_channels: bool,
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
    /// What its integers stand for, if the model says.
    pub quantization: Option<Quantization>,
    /// Where it has room in the model's RAM, or 0.
    pub(crate) room: usize,
}

/// The routines of a model whose last layers train over a frozen backbone.
pub(crate) struct PartRoutines {
    pub features: CompiledRoutine,
    /// `None` if the model has no named output.
    pub predict_head: Option<CompiledRoutine>,
    pub train_head: CompiledRoutine,
}

/// A compiled model.
pub struct Program {
    pub(crate) predict: Option<CompiledRoutine>,
    pub(crate) train: Option<CompiledRoutine>,
    pub(crate) parts: Option<PartRoutines>,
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

/// A model that has been read from its file.
pub struct Loaded<'o> {
    original: HostModel,
    identity: Identity,
    batch: usize,
    options: &'o CompileOptions,
}

impl Loaded<'_> {
    /// The second half of [`Program::compile`].
    pub fn compile(self) -> Result<Program, FileError> {
        Program::of(self)
    }
}

impl Program {
    /// Compiles the graph in `file`.
    pub fn compile(file: &Model, options: &CompileOptions) -> Result<Self, FileError> {
        Self::load(file, options)?.compile()
    }

    /// The first half of [`compile`](Self::compile), after which the file can be freed.
    pub fn load<'o>(file: &Model, options: &'o CompileOptions) -> Result<Loaded<'o>, FileError> {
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
        Ok(Loaded { original, identity, batch, options })
    }

    fn of(Loaded { mut original, identity, batch, options }: Loaded) -> Result<Self, FileError> {
        let (mut model, fuses) = (original.clone(), !options.without_passes);
        // Checkpoints hold no frozen tensor, so one that a pass replaces can be freed.
        original
            .nodes
            .iter_mut()
            .filter(|node| node.code() == Code::Frozen)
            .for_each(|node| node.values = None);
        model.refresh()?;
        if fuses {
            passes::simplify(&mut model, options.keeps_channels)?;
        }
        let trains_some = options.training.as_ref().is_some_and(|training| !training.only.is_empty());
        let parts = if trains_some { model.parts(memory::MOST_PORTS)? } else { None };

        let models =
            [&model].into_iter().chain(parts.iter().flat_map(|parts| [&parts.backbone, &parts.head]));
        let mut memory = Memory::new(&model, models.map(HostModel::port_count).max().unwrap_or(0))?;
        let board = fuses.then_some(options.board);
        let (mut train, mut train_head) = (None, None);
        if model.training.is_some() {
            // The two share the optimiser's state, so both sum their gradients or neither does.
            let by_sample = training::is_by_sample(&model, batch, board)?.then_some(batch);
            train = Some(training::compile(&model, by_sample, board, &mut memory)?);
            let head =
                parts.as_ref().map(|parts| training::compile(&parts.head, by_sample, board, &mut memory));
            train_head = head.transpose()?;
        }
        let mut predicting = |model: &HostModel| {
            (!model.outputs.is_empty()).then(|| routine::predict(model, board, &mut memory)).transpose()
        };
        let predict = predicting(&model)?;
        let parts = match parts.zip(train_head) {
            Some((parts, train_head)) => {
                let (features, predict_head) = (predicting(&parts.backbone)?, predicting(&parts.head)?);
                features.map(|features| PartRoutines { features, predict_head, train_head })
            }
            None => None,
        };
        let (start, persistents) = memory.start(&original)?;
        // Such a checkpoint may hold statistics that have moved, which a folded batch norm could not take.
        let fingerprint = if persistents.iter().any(Persistent::is_fixed) { 0 } else { identity.fingerprint };
        let mut program = Self {
            predict,
            train,
            parts,
            start,
            persistents,
            identity: [identity.identity, fingerprint],
            ram_bytes: memory.ram_bytes(),
            constants: memory.constants,
            layers: memory.layers,
        };
        let parts = program.parts.iter_mut().flat_map(|parts| {
            [&mut parts.features, &mut parts.train_head].into_iter().chain(&mut parts.predict_head)
        });
        let routines = program.predict.iter_mut().chain(&mut program.train).chain(parts);
        routines.for_each(|routine| routine.finish(program.ram_bytes));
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

    /// Each routine, after the name of its call.
    pub(crate) fn named_routines(&self) -> impl Iterator<Item = (&'static str, &CompiledRoutine)> {
        let parts = self.parts.as_ref();
        let all = [
            ("predict", self.predict.as_ref()),
            ("train", self.train.as_ref()),
            ("features", parts.map(|parts| &parts.features)),
            ("predict_head", parts.and_then(|parts| parts.predict_head.as_ref())),
            ("train_head", parts.map(|parts| &parts.train_head)),
        ];
        all.into_iter().filter_map(|(name, routine)| Some((name, routine?)))
    }

    pub(crate) fn routines(&self) -> impl Iterator<Item = &CompiledRoutine> {
        self.named_routines().map(|(_, routine)| routine)
    }
}
