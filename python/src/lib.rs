//! `baretensor._native`: the host library's calls, on plain Python values. The package's Python adds NumPy and PyTorch.
#![deny(unsafe_code)]

mod arrays;
mod calls;
mod file;
mod progress;
mod runner;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;

pyo3::create_exception!(baretensor, Error, PyException, "What baretensor refused, and why.");

pyo3::create_exception!(
    baretensor,
    NeedsWholeBatches,
    Error,
    "A module cannot predict on fewer samples than its example has."
);

fn raise(cause: impl ToString) -> PyErr {
    Error::new_err(cause.to_string())
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;
    use std::ffi::OsString;
    use std::path::PathBuf;

    #[pymodule_export]
    use super::{Error, NeedsWholeBatches, calls::convert_torch, file::ModelFile, runner::Runner};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    #[pyo3(signature = (arguments, prebuilt = None))]
    fn execute(arguments: Vec<OsString>, prebuilt: Option<PathBuf>) -> u8 {
        baretensor::tool::execute(arguments, prebuilt.as_deref())
    }
}
