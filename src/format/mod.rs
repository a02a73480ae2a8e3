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
//! graph.output("y", graph.linear(x, weight, None));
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

pub(crate) mod checkpoint;
pub(crate) mod model;
mod tensor_type;
pub(crate) mod wire;

pub use checkpoint::Checkpoints;
pub use checkpoint::restore_by_name::Skipped;
pub use model::Model;
pub use model::load::Sizes;
pub use model::load_options::LoadOptions;
pub use model::op::Op;
pub use model::records::{MAX_NAME, MAX_NODES, MAX_TENSORS};
pub use model::writer::ModelWriter;
pub use tensor_type::base::Base;
pub use tensor_type::{Field, TensorType};
pub use wire::frame::MODEL_ALIGN;
