//! What a GPU back end implements.

use super::lower::Step;
use crate::graph::backend::Outcome;
use core::ops::{DerefMut, Range};
use std::string::String;
use std::vec::Vec;

/// A device that a back end offers.
pub(crate) struct Found {
    /// The number in its name.
    pub index: usize,
    pub description: String,
    pub is_hardware: bool,
}

/// A handle to an opened GPU. Addresses and sizes count bytes and, but for those of locked memory, are
/// multiples of 16. Every call has finished with the caller's memory when it returns.
pub(super) trait Driver: Clone + Send + Sync + 'static {
    /// Whether it takes [`Step::Gemm`].
    const HAS_BLAS: bool;
    /// All of one graph's memory on the device.
    type Memory: Send;
    /// Host memory that is quick to send from, aligned for any dtype.
    type Staging: DerefMut<Target = [u8]> + Send;
    /// Steps that are ready to run on one `Memory`, again and again.
    type Replay: Send;
    /// Keeps some of the caller's memory page-locked until it is dropped.
    type Lock: Send;

    /// Memory that starts with the contents of `smaller`, and then holds anything.
    fn allocate(&self, bytes: usize, smaller: Option<&Self::Memory>) -> Outcome<Self::Memory>;

    fn staging(&self, bytes: usize) -> Outcome<Self::Staging>;

    /// `None` if the driver cannot send straight from this memory.
    fn lock(&self, memory: &[u8]) -> Option<Self::Lock>;

    /// `results` are the ranges to bring back after the steps.
    fn prepare(
        &self,
        memory: &Self::Memory,
        steps: Vec<Step>,
        results: Vec<Range<usize>>,
    ) -> Outcome<Self::Replay>;

    /// Sends staged or locked bytes to their addresses, runs the steps in one submission, waits, and shows
    /// `receive` the results, end to end and aligned for any dtype.
    fn run(
        &self,
        replay: &mut Self::Replay,
        sends: &[(usize, &[u8])],
        receive: &mut dyn FnMut(&[u8]),
    ) -> Outcome<()>;

    fn is_lost(&self) -> bool;
}
