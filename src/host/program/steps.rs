//! Prepared steps, and how they change with the batch.

use super::memory::Memory;
use crate::kernel::step::{Execute, Prepared, words_of};
use crate::kernel::strided::Axis;
use crate::runtime::routine::Place;
use crate::tensor::RawTensor;
use core::ops::RangeInclusive;
use std::vec::Vec;

/// A kernel, and the end of its symbol.
#[derive(Clone, Copy)]
pub(crate) struct KernelName {
    pub name: &'static str,
    pub execute: Execute,
}

impl From<Prepared<'_>> for KernelName {
    fn from(prepared: Prepared) -> Self {
        Self { name: prepared.name, execute: prepared.execute }
    }
}

#[derive(Clone)]
pub(crate) struct Step {
    pub kernel: KernelName,
    pub places: Vec<Place>,
    pub numbers: Vec<isize>,
    pub axes: Vec<isize>,
}

impl Step {
    /// The tensors have the made-up addresses of `Memory`.
    pub(super) fn new(prepared: Prepared, tensors: &[&RawTensor], axes: &[Axis]) -> Self {
        // Only a word that nothing uses, such as the step of an axis of length 1, can exceed 32 bits.
        let narrow = |&word: &isize| word as i32 as isize;
        let place = |tensor: &&RawTensor| match tensor.data.is_null() || tensor.desc.is_empty() {
            true => 0,
            false => Memory::place(tensor.first::<u8>().addr()),
        };
        let mut places: Vec<Place> = tensors.iter().map(place).collect();
        while places.pop_if(|place| *place == 0).is_some() {}
        Self {
            kernel: prepared.into(),
            places,
            numbers: prepared.words.iter().map(narrow).collect(),
            axes: axes.iter().flat_map(words_of).map(narrow).collect(),
        }
    }

    /// The words that may change with the batch.
    pub(super) fn arguments(&self) -> impl Iterator<Item = isize> {
        self.numbers.iter().chain(&self.axes).copied()
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.kernel.name, &self.places, self.axes.len())
            == (other.kernel.name, &other.places, other.axes.len())
    }
}

/// One task's steps, for a range of batches over which each of their words is in proportion.
pub(super) struct Span {
    pub task: usize,
    pub batches: RangeInclusive<usize>,
    /// As they are for the largest of those batches.
    pub steps: Vec<Step>,
    /// What each sample less takes off each of the steps' arguments. Empty if there is one batch.
    pub decrements: Vec<isize>,
}

impl Span {
    /// Takes in the next smaller batch, if its steps follow from these.
    pub fn extend(&mut self, steps: &[Step]) -> bool {
        if steps.len() != self.steps.len()
            || !self.steps.iter().zip(steps).all(|(own, other)| own.is_like(other))
        {
            return false;
        }
        let (batch, most) = (self.batches.start() - 1, *self.batches.end());
        let (own, others) =
            (self.steps.iter().flat_map(Step::arguments), steps.iter().flat_map(Step::arguments));
        let differences = own.zip(others).map(|(own, other)| own - other);
        if batch + 1 == most {
            self.decrements = differences.collect();
        } else if !differences.eq(self.decrements.iter().map(|decrement| decrement * (most - batch) as isize))
        {
            return false;
        }
        self.batches = batch..=most;
        true
    }
}
