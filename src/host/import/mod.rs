//! Other tools' models, as model files.

pub(crate) mod onnx;
pub(crate) mod tflite;
pub(crate) mod torch;
