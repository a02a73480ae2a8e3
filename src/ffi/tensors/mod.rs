//! C calls on tensors, descriptors and memory.

mod create;
mod views;
