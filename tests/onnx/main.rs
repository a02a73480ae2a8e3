//! `.onnx` models against the results of PyTorch, scikit-learn and ONNX's own tests.
#![cfg(feature = "host")]

mod bad_files;
mod case;
mod exported;
mod external;
mod node_cases;
mod tool;
mod traps;
mod writer;
