//! Exchange with other tools on a host: `.tflite`, `.onnx`, safetensors, `.npy` and DLPack.
//!
//! The readers take a file's bytes and the writers return them. A reader allocates only for data that the
//! file really holds.
//!
//! ```
//! use baretensor::{DType, Tensor, exchange};
//!
//! let weight = Tensor::from_slice(&[0.5f64, 1.5, 2.5, 3.5], &[2, 2])?;
//! let file = exchange::write_safetensors([("linear.weight", weight.transpose(0, 1)?)])?;
//!
//! let weights = exchange::read_safetensors(&file)?;
//! let single = weights["linear.weight"].cast(DType::F32)?;
//! assert_eq!(single.view().as_slice::<f32>()?, [0.5, 2.5, 1.5, 3.5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use crate::host::array::Array;
pub use crate::host::dlpack::DlPack;
pub use crate::host::error::FileError;
pub use crate::host::files::npy::{read_npy, write_npy};
pub use crate::host::files::safetensors::{read_safetensors, write_safetensors};
pub use crate::host::import::onnx::{MAX_ONNX_BYTES, OnnxOptions, convert_onnx, is_onnx};
pub use crate::host::import::tflite::{MAX_TFLITE_BYTES, convert_tflite, is_tflite};
#[doc(hidden)]
pub use crate::host::inspection;
pub use crate::host::quantize::{LayerAccuracy, OutputAccuracy, QuantizeReport, quantize};

/// Files of any size and format. It serves the Python package and the tests, and is no part of the API.
#[doc(hidden)]
pub mod files {
    pub use crate::host::files::{Container, Stored, Weights, encode_model, encode_safetensors};
}

/// The importer of `torch.export`'s graphs. It serves the Python package alone, and is no part of the API.
#[doc(hidden)]
pub mod torch {
    pub use crate::host::import::torch::{Argument, Call, convert_torch};
}

/// The compiler. It serves the Python package and the tests, and is no part of the API.
#[doc(hidden)]
pub mod compiler {
    pub use crate::host::emit::Sources;
    pub use crate::host::model::{Loss, Optimizer, TrainingOptions};
    pub use crate::host::program::samples::Samples;
    pub use crate::host::program::{Board, CompileOptions, Instance, Port, Program};
}
