//! Types, models and checkpoints as bytes. docs/file-format.md specifies them.
//!
//! ```
//! use baretensor::format::{LoadOptions, Model, ModelWriter, Op};
//! use baretensor::{Aligned, DType, Graph, NODE_BYTES, Tensor};
//!
//! let (mut storage, mut file) = (Aligned::<{ 3 * NODE_BYTES }>::new(), Aligned::<256>::new());
//! let mut graph = Graph::new(&mut storage.0)?;
//! let x = graph.input("x", DType::F32, &[1, 2]);
//! let weight = graph.frozen("weight", Tensor::from_slice(&[3.0f32, 4.0], &[1, 2])?);
//! let y = graph.linear(x, weight, None);
//! graph.output("y", y);
//! ModelWriter::graph(&mut graph)?.write(&mut file.0)?;
//!
//! // In firmware, with the file in flash:
//! let (mut storage, mut arena) = (Aligned::<{ 3 * NODE_BYTES }>::new(), Aligned::<16>::new());
//! let mut graph = Graph::new(&mut storage.0)?;
//! Model::open(&file.0)?.load(&mut graph, &LoadOptions::predict(&[Op::LINEAR]), &mut [], &mut arena.0)?;
//! let (x, y) = (graph.find("x")?, graph.find("y")?);
//! let sample = Tensor::from_slice(&[1.0f32, 2.0], &[1, 2])?;
//! assert_eq!(graph.run(y, 1, &[(x, sample)])?.scalar(y)?, 11.0);
//! # Ok::<(), baretensor::Error>(())
//! ```
//
// A frame lasts as long as the deepest call beneath it. So the steps that need large locals are marked
// `#[inline(never)]`, which keeps those locals out of their callers' frames. The thin layers above recording
// are `#[inline(always)]`, so that they share one. tests/format/stack.c checks the result.

mod base;
mod checkpoint;
mod crc;
mod cursor;
pub(crate) mod flash;
mod frame;
mod frozen_norm;
#[allow(unsafe_code)]
mod identity;
#[allow(unsafe_code)]
pub(crate) mod lasting;
#[allow(unsafe_code)]
pub(crate) mod load;
pub(crate) mod load_options;
mod model;
mod names;
mod numbering;
mod op;
mod placement;
mod predicting;
mod random;
mod records;
mod replay;
#[allow(unsafe_code)]
mod restore;
mod restore_by_name;
mod ring;
mod save_nodes;
#[allow(unsafe_code)]
mod save_tensors;
mod sink;
mod stored;
mod tensor_type;
mod wire;
pub(crate) mod writer;

pub use base::Base;
pub use checkpoint::Checkpoints;
pub use frame::MODEL_ALIGN;
pub use load::Sizes;
pub use load_options::LoadOptions;
pub use model::Model;
pub use op::Op;
pub use records::{MAX_NAME, MAX_NODES, MAX_TENSORS};
pub use restore_by_name::Skipped;
pub use tensor_type::{Field, TensorType};
pub use writer::ModelWriter;
