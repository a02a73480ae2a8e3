//! C calls on tensors, descriptors and memory.

// The header lists the calls in this order.
mod create;

mod elements;
mod views;

mod descriptor;
mod nd4j;

mod arena;
mod heap;
mod indexer;
mod indexer_access;
mod state;

mod copy;

mod cast;
mod ring;

mod arithmetic;
mod compare;
mod index;
mod reduce;

/// Whether two ranges of bytes, each a start and a size, share one.
fn ranges_meet(start: usize, bytes: usize, other: usize, other_bytes: usize) -> bool {
    start.max(other) < start.saturating_add(bytes).min(other.saturating_add(other_bytes))
}
