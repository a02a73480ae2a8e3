//! Arrays cross as a dtype's name, a shape and the elements' bytes.

use crate::raise;
use baretensor::exchange::Array;
use baretensor::{DType, Tensor};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

pub type Given<'py> = (String, Vec<usize>, Bound<'py, PyBytes>);
pub type Returned = (&'static str, Vec<usize>, Vec<u8>);

pub fn take((name, shape, bytes): &Given) -> PyResult<Array> {
    let dtype =
        (0..u8::MAX.into()).filter_map(|code| DType::from_code(code).ok()).find(|dtype| dtype.name() == name);
    let mut array = Array::zeros(dtype.ok_or_else(|| raise(format!("no dtype is called {name}")))?, shape)
        .map_err(raise)?;
    if array.as_bytes().len() != bytes.as_bytes().len() {
        return Err(raise(format!("{name}{shape:?} does not take {} bytes", bytes.as_bytes().len())));
    }
    array.as_bytes_mut().copy_from_slice(bytes.as_bytes());
    Ok(array)
}

pub fn take_all(given: &[Given]) -> PyResult<Vec<Array>> {
    given.iter().map(take).collect()
}

pub fn give(tensor: Tensor) -> PyResult<Returned> {
    let dense = Array::copy_of(tensor).map_err(raise)?;
    Ok((tensor.descriptor().dtype().name(), tensor.shape().into(), dense.as_bytes().into()))
}
