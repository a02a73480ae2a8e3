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

mod dlpack;
