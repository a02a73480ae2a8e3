//! Writing steps as the words that `runtime::routine` describes.

use super::CompiledRoutine;
use super::steps::Span;
use crate::kernel::step::words_of;
use crate::runtime::routine::{AXIS_WORDS, MAX_ARGUMENT_WORDS, Patch, StepHead};
use std::vec::Vec;

pub(super) fn push_span(routine: &mut CompiledRoutine, span: &Span, layer: u16, spends_sum: bool) {
    let mut decrements = span.decrements.iter();
    for step in &span.steps {
        let known = routine.kernels.iter().position(|kernel| kernel.name == step.kernel.name);
        let kernel = known.unwrap_or_else(|| {
            routine.kernels.push(step.kernel);
            routine.kernels.len() - 1
        });
        let count = step.arguments().count();
        assert!(count <= MAX_ARGUMENT_WORDS, "the runner has no room for the words of {}", step.kernel.name);
        let own = decrements.by_ref().take(count).enumerate().filter(|&(_, &decrement)| decrement != 0);
        let patches: Vec<Patch> = own.map(|(index, &decrement)| Patch { index, decrement }).collect();
        let head = StepHead {
            kernel: kernel.try_into().expect("there are fewer than 256 kernels"),
            layer,
            batches: *span.batches.start() as u16..=*span.batches.end() as u16,
            tensors: step.places.len() as u8,
            numbers: step.numbers.len() as u8,
            axes: (step.axes.len() / AXIS_WORDS) as u8,
            patches: patches.len() as u8,
            spends_sum,
        };
        routine.steps.push([routine.words.len(), kernel, layer.into()]);
        routine
            .words
            .extend(head.words().into_iter().chain(step.places.iter().copied()).chain(step.arguments()));
        routine.words.extend(patches.iter().flat_map(words_of));
    }
}
