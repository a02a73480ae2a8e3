//! C calls on tensors, descriptors and memory.

mod arithmetic;
mod copy;
mod create;
mod views;
