//! `.tflite` models against TFLite Micro's results, which `make tflite-fixtures` records.
#![cfg(feature = "host")]

mod bad_files;
mod boards;
mod case;
mod interface;
mod quantize;
mod results;
