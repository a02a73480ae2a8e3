//! Arrays cross as a dtype's name, a shape and the elements' bytes.

use crate::raise;
use baretensor::exchange::Array;
use baretensor::{DType, Tensor};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

pub type Given = (String, Vec<usize>, PyBuffer<u8>);
pub type Returned = (&'static str, Vec<usize>, Vec<u8>);

pub fn take((name, shape, bytes): &Given) -> PyResult<Array> {
    let dtype =
        (0..u8::MAX.into()).filter_map(|code| DType::from_code(code).ok()).find(|dtype| dtype.name() == name);
    let mut array = Array::zeros(dtype.ok_or_else(|| raise(format!("no dtype is called {name}")))?, shape)
        .map_err(raise)?;
    Python::attach(|python| bytes.copy_to_slice(python, array.as_bytes_mut()))?;
    Ok(array)
}

pub fn take_all(given: &[Given]) -> PyResult<Vec<Array>> {
    given.iter().map(take).collect()
}

pub fn views(arrays: &[Array]) -> Vec<Tensor<'_>> {
    arrays.iter().map(Array::view).collect()
}

pub fn give(tensor: Tensor) -> PyResult<Returned> {
    let dense = Array::copy_of(tensor).map_err(raise)?;
    Ok((tensor.descriptor().dtype().name(), tensor.shape().into(), dense.as_bytes().into()))
}
