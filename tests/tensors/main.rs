//! Descriptors, views, memory and refused calls, through the safe API. `tests/ops` checks the ops' results.

mod bad_input;
mod creation;
mod descriptors;
mod indexer;
mod memory;
mod view_chains;
mod views;

use baretensor::{DType, Descriptor, Element, Flags, Tensor, TensorMut};

/// Bytes that start on a cache line, and last as long as the test binary does.
fn buffer(bytes: usize, fill: u8) -> &'static mut [u8] {
    let memory = vec![fill; bytes + 32].leak();
    let start = memory.as_ptr().align_offset(32);
    &mut memory[start..start + bytes]
}

fn zeros(dtype: DType, shape: &[usize]) -> TensorMut<'static> {
    let layout = Descriptor::new(dtype, shape).unwrap();
    TensorMut::create(buffer(layout.required_bytes(), 0xa5), layout).unwrap()
}

fn strided(dtype: DType, shape: &[usize], strides: &[isize]) -> Descriptor {
    Descriptor::with_layout(dtype, shape, Some(strides), Flags::NONE).unwrap()
}

fn values<T: Element>(tensor: Tensor) -> Vec<T> {
    tensor.iter().unwrap().collect()
}

/// The elements' bytes, in row-major order.
fn bytes_of(tensor: Tensor) -> Vec<u8> {
    match tensor.descriptor().dtype().size() {
        1 => values(tensor.reinterpret(DType::U8).unwrap()),
        2 => bytemuck::cast_slice(&values::<u16>(tensor.reinterpret(DType::U16).unwrap())).to_vec(),
        4 => bytemuck::cast_slice(&values::<u32>(tensor.reinterpret(DType::U32).unwrap())).to_vec(),
        _ => bytemuck::cast_slice(&values::<u64>(tensor.reinterpret(DType::U64).unwrap())).to_vec(),
    }
}

fn dtypes() -> impl Iterator<Item = DType> {
    (1..=13).map(|code| DType::from_code(code).unwrap())
}
