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
use core::slice::from_raw_parts;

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
        /// The index of the first step's first word.
        pub first_step: usize,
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
    #[cfg(feature = "host")]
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

/// Where a step's tensor starts, as a word. 0 is a tensor that is absent. A negative word is the complement of an
/// offset into the constants. Any other is an offset into the model's RAM, or, past its end, into the input whose
/// `Port::place` comes last before it.
pub(crate) type Place = isize;

/// What comes first in a step. It is packed into `HEAD_WORDS`, and [`Step`] reads it from there.
#[cfg(feature = "host")]
pub(crate) struct StepHead {
    pub kernel: u8,
    pub layer: u16,
    /// A run of fewer or more samples skips it. Its words are those for the most.
    pub batches: core::ops::RangeInclusive<u16>,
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
        pub decrement: isize,
    }
}

const HEAD_WORDS: usize = 3;
pub(crate) const AXIS_WORDS: usize = size_of::<Axis>() / size_of::<isize>();
const PATCH_WORDS: usize = size_of::<Patch>() / size_of::<isize>();
/// The most words of numbers and axes in a step, so that a copy of them can be patched on the stack.
pub(crate) const MAX_ARGUMENT_WORDS: usize = 48;

#[cfg(feature = "host")]
impl StepHead {
    pub fn words(&self) -> [isize; HEAD_WORDS] {
        let rest =
            [(self.tensors, 1), (self.numbers, 1), (self.axes, AXIS_WORDS), (self.patches, PATCH_WORDS)];
        let length =
            HEAD_WORDS + rest.iter().map(|&(count, words)| usize::from(count) * words).sum::<usize>();
        let halves = |low: u16, high: u16| (u32::from(high) << 16 | u32::from(low)) as i32 as isize;
        [
            halves(u16::from_le_bytes([length as u8, self.kernel]), self.layer),
            halves(*self.batches.start(), *self.batches.end()),
            i32::from_le_bytes([self.tensors, self.numbers, self.axes, self.spends_sum.into()]) as isize,
        ]
    }
}

/// A step among a routine's words.
#[derive(Clone, Copy)]
pub(crate) struct Step<'r>(&'r [isize; HEAD_WORDS], *const isize);

impl<'r> Step<'r> {
    #[inline(always)]
    fn byte(self, word: usize, byte: usize) -> usize {
        usize::from((self.0[word] >> (8 * byte)) as u8)
    }

    /// How many words it has, with its head.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.byte(0, 0)
    }

    #[inline(always)]
    pub fn layer(self) -> usize {
        usize::from((self.0[0] >> 16) as u16)
    }

    /// How many samples a batch is short of the one that its words are for. `None` if it skips that batch.
    #[inline(always)]
    pub fn shortfall(self, batch: u16) -> Option<u16> {
        ((self.0[1] >> 16) as u16).checked_sub(batch).filter(|_| batch >= self.0[1] as u16)
    }

    #[inline(always)]
    pub fn spends_sum(self) -> bool {
        self.byte(2, 3) != 0
    }

    #[inline(always)]
    pub fn places(self) -> &'r [Place] {
        // SAFETY: they follow the head, which counts them (R).
        unsafe { from_raw_parts(self.1.add(HEAD_WORDS), self.byte(2, 0)) }
    }

    /// Where its numbers start.
    #[inline(always)]
    pub fn arguments(self) -> *const isize {
        self.1.wrapping_add(HEAD_WORDS + self.byte(2, 0))
    }

    /// # Safety
    /// `arguments` are the step's, or a copy of them, and last as long as the result.
    #[inline(always)]
    pub unsafe fn axes(self, arguments: *const isize) -> &'r [Axis] {
        // SAFETY: they follow the numbers, and the head counts both (R).
        unsafe { from_raw_parts(arguments.add(self.byte(2, 1)).cast(), self.byte(2, 2)) }
    }

    /// The words of its numbers and axes, and its patches.
    #[inline(always)]
    pub fn patched(self) -> (&'r [isize], &'r [Patch]) {
        let count = self.byte(2, 1) + self.byte(2, 2) * AXIS_WORDS;
        let patches = (self.length() - HEAD_WORDS - self.byte(2, 0) - count) / PATCH_WORDS;
        // SAFETY: the patches are the rest of the step (R).
        unsafe {
            (
                from_raw_parts(self.arguments(), count),
                from_raw_parts(self.arguments().add(count).cast(), patches),
            )
        }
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
            from_raw_parts(self.words.cast::<Header>().add(1).cast(), header.inputs + header.outputs)
        }
    }

    /// `first` is the index of a step's first word.
    #[inline(always)]
    pub(crate) unsafe fn step(&self, first: usize) -> Step<'_> {
        // SAFETY: a step starts with its head.
        unsafe { Step(&*self.words.add(first).cast(), self.words.add(first)) }
    }

    #[inline(always)]
    pub(crate) unsafe fn kernel(&self, step: Step) -> Execute {
        // SAFETY: a step names one of the kernels, which are functions of this type.
        unsafe { self.kernels.cast::<Execute>().add(step.byte(0, 1)).read() }
    }

    #[inline(always)]
    pub(crate) unsafe fn coefficients(&self) -> Option<Coefficients> {
        // SAFETY: it is null or a function of this type.
        unsafe { core::mem::transmute(self.optimizer) }
    }
}
