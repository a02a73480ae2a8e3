//! Memory for test graphs. It is leaked, so that helpers can return a graph with all that it borrows.

use baretensor::{Aligned, Graph, NODE_BYTES, Parameter, Tensor, TensorMut};

pub const DIRT: u8 = 0xff;

/// Aligned bytes that read as NaN.
pub fn dirty(bytes: usize) -> &'static mut [u8] {
    let alignment = align_of::<Aligned<1>>();
    let block = vec![DIRT; bytes + alignment].leak();
    let padding = block.as_ptr().align_offset(alignment);
    &mut block[padding..padding + bytes]
}

pub fn graph() -> Graph<'static> {
    Graph::new(dirty(256 * NODE_BYTES)).unwrap()
}

pub fn plan(graph: &mut Graph<'static>) {
    let bytes = graph.arena_bytes().unwrap_or_else(|_| panic!("{}", graph.error_message()));
    graph.plan(dirty(bytes)).unwrap();
}

/// Values between -1 and 1.
pub fn noise(seed: u64, count: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| 2.0 * random.f32() - 1.0).collect()
}

pub fn parameter_of(values: Vec<f32>, shape: &[usize]) -> Parameter<'static> {
    Parameter::new(TensorMut::from_slice(values.leak(), shape).unwrap())
}

pub fn parameter(seed: u64, shape: &[usize]) -> Parameter<'static> {
    parameter_of(noise(seed, shape.iter().product()), shape)
}

pub fn tensor_of<T: baretensor::Element + bytemuck::Pod>(values: Vec<T>, shape: &[usize]) -> Tensor<'static> {
    Tensor::from_slice(values.leak(), shape).unwrap()
}

pub fn tensor(seed: u64, shape: &[usize]) -> Tensor<'static> {
    tensor_of(noise(seed, shape.iter().product()), shape)
}

fn collect(shape: &[usize], copy: impl FnOnce(&mut TensorMut) -> baretensor::Result<()>) -> Vec<f32> {
    let mut values = vec![0.0; shape.iter().product()];
    copy(&mut TensorMut::from_slice(&mut values, shape).unwrap()).unwrap();
    values
}

pub fn values(tensor: Tensor) -> Vec<f32> {
    collect(tensor.shape(), |out| baretensor::ops::copy(tensor, out))
}

pub fn contents(parameter: Parameter) -> Vec<f32> {
    collect(parameter.descriptor().shape(), |out| parameter.copy_to(out))
}

pub fn bits(values: impl IntoIterator<Item = f32>) -> Vec<u32> {
    values.into_iter().map(f32::to_bits).collect()
}

pub fn all_bits(parameters: &[Parameter]) -> Vec<u32> {
    bits(parameters.iter().flat_map(|&parameter| contents(parameter)))
}
