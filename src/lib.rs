//! Strided tensors and on-device training in memory that the caller owns. It is `no_std`, and uses no heap.
//!
//! ```
//! use baretensor::{Tensor, TensorMut, ops};
//!
//! // Three frames of two interleaved channels, as a DMA engine leaves them.
//! let frames = Tensor::from_slice(&[10i16, -1, 20, -2, 30, -3], &[3, 2])?;
//! let mut volts = [0.0f32; 3];
//! ops::cast_scaled(frames.select(1, 0)?, 0.5, 0.0, &mut TensorMut::from_slice(&mut volts, &[3])?)?;
//! assert_eq!(volts, [5.0, 10.0, 15.0]);
//! # Ok::<(), baretensor::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | View a buffer | [`Tensor`], [`TensorMut`], [`Descriptor`] |
//! | Compute at once | [`ops`] |
//! | Train or predict | [`Graph`] |
//! | Use a model that `baretensor compile --rust` wrote | That module, and [`compiled`] |
//! | Save, load and checkpoint | [`mod@format`] |
//! | Run on a GPU | [`device`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` | `host` and `gpu` |
//! | `host` | The module `exchange` for `.tflite`, safetensors, `.npy` and DLPack, and the command-line tool |
//! | `gpu` | GPU back ends |
//! | `wgpu-31` | Adopting a device that the program opened with wgpu 31 |
//! | `heap` | `Heap`: tensors that are freed in any order, inside a region that the caller gives |
//! | `defmt` | `defmt::Format` for the public types, and a trace of graph runs |
//! | `portable` | Turns the Helium kernels off, so that a Cortex-M55 gives the same bits as every other core |
#![no_std]
#![deny(unsafe_code, missing_docs, clippy::undocumented_unsafe_blocks)]

#[cfg(any(feature = "host", feature = "gpu", test))]
extern crate std;

pub mod compiled;
pub mod device;
mod error;
#[cfg(feature = "host")]
pub mod exchange;
mod ffi;
pub mod format;
#[cfg(feature = "gpu")]
mod gpu;
mod graph;
#[cfg(feature = "host")]
mod host;
mod kernel;
mod layout;
pub mod ops;
mod runtime;
mod safe_graph;
mod tensor;
#[cfg(feature = "host")]
#[doc(hidden)]
pub mod tool;

pub use error::{Error, Result};
pub use graph::{ARENA_ALIGN, InputFlags, NODE_BYTES, Node};
pub use layout::*;
pub use ops::random::Random;
pub use runtime::optimizer::OptimizerOptions;
pub use safe_graph::{
    Exclusive, Expression, Frozen, Graph, Operand, OptionalOperand, Parameter, Run, Shared, Sharing,
};
pub use tensor::*;
