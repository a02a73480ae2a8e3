//! A routine: what one call of a compiled model does, as constants. The compiler writes these words, and the runner
//! reads them.
//!
//! ```text
//! words: Header | a Port for each input | a Port for each output | step | step | ...
//! step:  StepHead | a place for each tensor | the kernel's numbers | its axes | patches
//! ```
//!
//! Every word fits in an `i32`, so one routine serves every target.
#![allow(unsafe_code)]

use super::optimizer::{Coefficients, OptimizerOptions};
use crate::kernel::step::{Execute, Float, numbers};
use crate::kernel::strided::Axis;

/// What a routine is made of. All that it points to is constant.
//
// Invariant R: the words are those that this version's compiler wrote for these kernels and constants.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Routine {
    /// The address of each kernel that a step names.
    pub kernels: *const *const (),
    /// The words.
    pub words: *const isize,
    /// The weights that stay in flash, aligned to 8.
    pub constants: *const u8,
    /// The address of the optimiser's `Coefficients`, or null if the routine predicts.
    pub optimizer: *const (),
}

numbers! {
    pub(crate) struct Header {
        /// How many words the routine has.
        pub words: usize,
        /// The size of the model's RAM.
        pub model_bytes: usize,
        pub inputs: usize,
        pub outputs: usize,
        /// The fewest and the most samples that a run may take.
        pub fewest: usize,
        pub most: usize,
        /// 1 if the steps run once for each sample. The one output is then the mean of their losses.
        pub by_sample: usize,
        /// 1 if a run changes persistent state.
        pub guarded: usize,
        pub optimizer: Settings,
    }
}

numbers! {
    /// What an optimiser's coefficients depend on, but for the learning rate, which can change.
    pub(crate) struct Settings {
        momentum: Float,
        beta1: Float,
        beta2: Float,
        epsilon: Float,
        weight_decay: Float,
        max_gradient_norm: Float,
        accumulation_steps: usize,
    }
}

impl Settings {
    #[cfg(feature = "std")]
    pub fn of(options: &OptimizerOptions) -> Self {
        Self {
            momentum: Float::new(options.momentum),
            beta1: Float::new(options.beta1),
            beta2: Float::new(options.beta2),
            epsilon: Float::new(options.epsilon),
            weight_decay: Float::new(options.weight_decay),
            max_gradient_norm: Float::new(options.max_gradient_norm),
            accumulation_steps: options.accumulation_steps as usize,
        }
    }

    #[inline(always)]
    pub fn with_rate(&self, learning_rate: f32) -> OptimizerOptions {
        OptimizerOptions {
            momentum: self.momentum.get(),
            beta1: self.beta1.get(),
            beta2: self.beta2.get(),
            epsilon: self.epsilon.get(),
            weight_decay: self.weight_decay.get(),
            max_gradient_norm: self.max_gradient_norm.get(),
            accumulation_steps: self.accumulation_steps as u32,
            ..OptimizerOptions::new(learning_rate)
        }
    }
}

numbers! {
    /// An input or an output, which the caller passes by address.
    pub(crate) struct Port {
        /// Its size in a run of the most samples.
        pub bytes: usize,
        /// The bytes from one sample to the next; 0 if it has no batch axis.
        pub sample_bytes: usize,
        /// The code of its dtype.
        pub dtype: usize,
        /// Where it has room in the model's RAM, or 0. Steps write an output there, and the caller gets a copy.
        pub room: usize,
        /// For an input: the place of its first byte.
        pub place: usize,
    }
}

impl Port {
    pub fn bytes_for(&self, header: &Header, samples: usize) -> usize {
        self.bytes - (header.most - samples) * self.sample_bytes
    }
}

/// Where a step's tensor starts, as a word.
pub(crate) enum Place {
    Absent,
    /// Bytes into the constants.
    Constant(usize),
    /// Bytes into the model's RAM, or, past its end, into the input whose `Port::place` comes last before this.
    Memory(usize),
}

impl Place {
    #[cfg(feature = "std")]
    pub fn word(self) -> isize {
        match self {
            Self::Absent => 0,
            Self::Constant(offset) => !(offset as isize),
            Self::Memory(offset) => offset as isize,
        }
    }

    #[inline(always)]
    pub fn of(word: isize) -> Self {
        match word {
            0 => Self::Absent,
            ..0 => Self::Constant(!word as usize),
            _ => Self::Memory(word as usize),
        }
    }
}

/// What comes first in a step.
#[derive(Clone, Copy)]
pub(crate) struct StepHead {
    pub kernel: u16,
    pub layer: u16,
    /// A run of fewer or more samples skips it. Its words are those for the most.
    pub fewest: u16,
    pub most: u16,
    pub tensors: u8,
    pub numbers: u8,
    pub axes: u8,
    pub patches: u8,
    /// If it fails while an update is applied, the gradients that were accumulated are dropped.
    pub spends_sum: bool,
}

numbers! {
    /// How one of a step's numbers or axes' words changes in a short batch.
    pub(crate) struct Patch {
        pub index: usize,
        /// What each sample less takes off it.
        pub slope: isize,
    }
}

pub(crate) const HEAD_WORDS: usize = 3;
pub(crate) const AXIS_WORDS: usize = size_of::<Axis>() / size_of::<isize>();
pub(crate) const PATCH_WORDS: usize = size_of::<Patch>() / size_of::<isize>();
/// The most words of numbers and axes in a step that has patches.
pub(crate) const MAX_PATCHED_WORDS: usize = 48;

impl StepHead {
    #[cfg(feature = "std")]
    pub fn words(self) -> [isize; HEAD_WORDS] {
        let halves = |low: u16, high: u16| (u32::from(high) << 16 | u32::from(low)) as i32 as isize;
        let counts = [self.tensors, self.numbers, self.patches, self.axes << 1 | u8::from(self.spends_sum)];
        [halves(self.kernel, self.layer), halves(self.fewest, self.most), i32::from_le_bytes(counts) as isize]
    }

    #[inline(always)]
    pub fn of(&[names, samples, counts]: &[isize; HEAD_WORDS]) -> Self {
        let [tensors, numbers, patches, last] = (counts as i32).to_le_bytes();
        Self {
            kernel: names as u16,
            layer: (names >> 16) as u16,
            fewest: samples as u16,
            most: (samples >> 16) as u16,
            tensors,
            numbers,
            axes: last >> 1,
            patches,
            spends_sum: last & 1 != 0,
        }
    }

    /// The words of its numbers and axes.
    #[inline(always)]
    pub fn argument_words(self) -> usize {
        usize::from(self.numbers) + usize::from(self.axes) * AXIS_WORDS
    }

    /// The words of the whole step.
    #[inline(always)]
    pub fn step_words(self) -> usize {
        HEAD_WORDS
            + usize::from(self.tensors)
            + self.argument_words()
            + usize::from(self.patches) * PATCH_WORDS
    }
}

impl Routine {
    /// # Safety
    /// Invariant R holds. The other methods rely on that too.
    #[inline(always)]
    pub(crate) unsafe fn header(&self) -> &Header {
        // SAFETY: the words start with it.
        unsafe { &*self.words.cast() }
    }

    /// The inputs, then the outputs.
    #[inline(always)]
    pub(crate) unsafe fn ports(&self) -> &[Port] {
        // SAFETY: they follow the header, which counts them.
        unsafe {
            let header = self.header();
            core::slice::from_raw_parts(
                self.words.cast::<Header>().add(1).cast(),
                header.inputs + header.outputs,
            )
        }
    }

    /// The index of the first step's first word.
    #[inline(always)]
    pub(crate) unsafe fn first_step(&self) -> usize {
        // SAFETY: the contract is the same.
        (size_of::<Header>() + size_of_val(unsafe { self.ports() })) / size_of::<isize>()
    }

    #[inline(always)]
    pub(crate) unsafe fn kernel(&self, head: StepHead) -> Execute {
        // SAFETY: a step names one of the kernels, which are functions of this type.
        unsafe { self.kernels.cast::<Execute>().add(head.kernel.into()).read() }
    }

    #[inline(always)]
    pub(crate) unsafe fn coefficients(&self) -> Option<Coefficients> {
        // SAFETY: it is null or a function of this type.
        unsafe { core::mem::transmute(self.optimizer) }
    }
}
