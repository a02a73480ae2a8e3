//! The validator, the overlap test, their short cuts and the strided loop, against brute force. Only C can
//! make these tensors, so they are built here from raw fields, over addresses that are never read.

use super::eager;
use super::elementwise::broadcast_f32;
use crate::graph::op::Attributes;
use crate::kernel::strided;
use crate::tensor::RawTensor;
use crate::tensor::shortcuts::{dense_f32_dot_len, dense_f32_frame_len, dense_f32_len};
use crate::{DType, Descriptor, Flags};
use fastrand::Rng;
use std::collections::BTreeSet;
use std::vec::Vec;

const DTYPES: [DType; 4] = [DType::U8, DType::I16, DType::F32, DType::F64];

fn at(address: usize, layout: Descriptor) -> RawTensor {
    RawTensor::wrap(core::ptr::without_provenance_mut(address), layout.required_bytes(), layout).unwrap()
}

fn random_shape(rng: &mut Rng, ranks: core::ops::Range<usize>) -> Vec<usize> {
    (0..rng.usize(ranks)).map(|_| if rng.u8(..30) == 0 { 0 } else { rng.usize(1..5) }).collect()
}

fn random_tensor(rng: &mut Rng, shape: &[usize]) -> RawTensor {
    let dtype = DTYPES[rng.usize(..4)];
    let strides: Vec<_> =
        shape.iter().map(|_| rng.choice([0, 1, 1, 2, 3, 4, 6, 8, 12, 24, -1, -4, -12]).unwrap()).collect();
    let layout = Descriptor::with_layout(dtype, shape, (rng.u8(..4) > 0).then_some(&strides), Flags::NONE);
    at(4096 + rng.usize(..24) * dtype.size(), layout.unwrap())
}

/// Every index of `shape`, in row-major order.
fn indices(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold([Vec::new()].into(), |prefixes: Vec<Vec<usize>>, &length| {
        prefixes.iter().flat_map(|prefix| (0..length).map(|index| [prefix, &[index][..]].concat())).collect()
    })
}

/// The address that `index` reaches when `tensor` is broadcast.
fn address(tensor: &RawTensor, index: &[usize]) -> usize {
    let axes = tensor.desc.shape().iter().zip(tensor.desc.strides()).rev().zip(index.iter().rev());
    let steps: isize = axes.map(|((&length, &stride), &at)| (at % length) as isize * stride).sum();
    tensor.data.addr() + (tensor.desc.offset as isize + steps) as usize * tensor.desc.dtype().size()
}

fn addresses(tensor: &RawTensor) -> Vec<usize> {
    indices(tensor.desc.shape()).iter().map(|index| address(tensor, index)).collect()
}

fn bytes(tensor: &RawTensor) -> BTreeSet<usize> {
    addresses(tensor).into_iter().flat_map(|start| start..start + tensor.desc.dtype().size()).collect()
}

fn is_apart(a: &RawTensor, b: &RawTensor) -> bool {
    a.check().unwrap().require_apart(&b.check().unwrap()).is_ok()
}

#[test]
fn the_validator_finds_the_exact_span_and_every_alias() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..3000 {
        let shape = random_shape(rng, 0..4);
        let tensor = random_tensor(rng, &shape);
        let (checked, bytes) = (tensor.check().unwrap(), bytes(&tensor));
        let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) else { continue };
        assert_eq!((checked.start, checked.end), (first, last + 1), "{tensor:?}");
        let distinct = bytes.len() == checked.len * tensor.desc.dtype().size();
        assert!(distinct || tensor.check_output().is_err(), "{tensor:?}");
        assert_eq!(tensor.desc.is_dense(), distinct && bytes.len() == last + 1 - first, "{tensor:?}");
    }
}

#[test]
fn tensors_that_share_a_byte_are_never_called_apart() {
    let (rng, mut interleaved) = (&mut Rng::with_seed(2), 0);
    for _ in 0..40_000 {
        let [a, b] = [(); 2].map(|()| {
            let shape = random_shape(rng, 0..4);
            random_tensor(rng, &shape)
        });
        let (first, second) = (a.check().unwrap(), b.check().unwrap());
        if is_apart(&a, &b) {
            assert!(bytes(&a).is_disjoint(&bytes(&b)), "{a:?} {b:?}");
            interleaved += usize::from(first.start.max(second.start) < first.end.min(second.end));
        } else if first.require_apart_or_identical(&second).is_ok() {
            assert_eq!((addresses(&a), bytes(&a)), (addresses(&b), bytes(&b)), "{a:?} {b:?}");
        }
    }
    assert!(interleaved > 1000, "{interleaved}");
}

#[test]
fn the_parts_of_a_dense_tensor_are_always_called_apart() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..5000 {
        let shape = random_shape(rng, 1..5);
        let mut layout = Descriptor::new(DTYPES[rng.usize(..4)], &shape).unwrap();
        let mut axis = || rng.i32(0..shape.len() as i32);
        layout = layout.transpose(axis(), axis()).unwrap().flip(axis()).unwrap();
        let (whole, axis) = (at(4096, layout), axis());
        let length = layout.shape[axis as usize];
        let (first, rest) = layout.split_at(axis, rng.usize(..=length)).unwrap();
        assert!(is_apart(&whole.with(first), &whole.with(rest)), "{first:?} {rest:?}");
        assert!(is_apart(&whole.with(rest), &whole.with(first)), "{first:?} {rest:?}");
        if length > 1 {
            let [a, b] = [0, rng.isize(1..length as isize)].map(|index| layout.select(axis, index).unwrap());
            assert!(is_apart(&whole.with(a), &whole.with(b)), "{a:?} {b:?}");
        }
    }
}

#[test]
fn the_strided_loop_visits_each_broadcast_position_once() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..3000 {
        let shape = random_shape(rng, 0..5);
        let mut operands = Vec::from([random_tensor(rng, &shape)]);
        for _ in 0..rng.usize(..strided::MAX_OPERANDS) {
            let tail = shape[rng.usize(..=shape.len())..].iter();
            let broadcast: Vec<_> = tail.map(|&length| if rng.u8(..4) == 0 { 1 } else { length }).collect();
            operands.insert(rng.usize(..=operands.len()), random_tensor(rng, &broadcast));
        }
        let skipped = if rng.bool() && !shape.contains(&0) { rng.u8(..) } else { 0 };
        let mut visited = Vec::new();
        strided::positions(&operands.iter().collect::<Vec<_>>(), skipped, &mut |data| {
            visited.push(data[..operands.len()].iter().map(|element| element.addr()).collect::<Vec<_>>());
        });
        let covered = |index: &&Vec<usize>| {
            index.iter().rev().zip(0..).all(|(&at, bit)| at == 0 || skipped >> bit & 1 == 0)
        };
        let position =
            |index: &Vec<usize>| operands.iter().map(|tensor| address(tensor, index)).collect::<Vec<_>>();
        let mut expected: Vec<_> = indices(&shape).iter().filter(covered).map(position).collect();
        visited.sort();
        expected.sort();
        assert_eq!(visited, expected, "{operands:?} skipping {skipped:b}");
    }
}

#[test]
fn the_strided_loop_merges_a_dense_tensor_into_one_row_in_any_order_of_axes() {
    let layout = Descriptor::new(DType::I16, &[2, 1, 3, 4]).unwrap().permute(&[2, 0, 3, 1]).unwrap();
    let mut rows = Vec::new();
    strided::rows(&[&at(4096, layout), &at(8192, layout)], 0, &mut |row| {
        rows.push((row.count, row.is_dense::<i16>(2)))
    });
    assert_eq!(rows, [(24, true)]);
}

fn corrupt(rng: &mut Rng, tensor: &mut RawTensor) {
    let word =
        rng.choice([0, 1, 2, 3, 4, 7, 8, 12, 4098, usize::MAX - 3, usize::MAX, usize::MAX / 2 + 1]).unwrap();
    match rng.u8(..24) {
        0 => tensor.data = core::ptr::without_provenance_mut(word),
        1 => tensor.bytes = word,
        2 => tensor.reserved = core::ptr::without_provenance(word),
        3 => tensor.desc.rank = word as u8,
        4 => tensor.desc.order = word as u8,
        5 => tensor.desc.flags = word as u16,
        6 => tensor.desc.dtype = word as u32,
        7 => tensor.desc.offset = word,
        8 => tensor.desc.shape[rng.usize(..3)] = word,
        9 => tensor.desc.strides[rng.usize(..3)] = word as isize,
        _ => {}
    }
}

#[test]
fn the_dense_short_cuts_accept_nothing_that_the_validator_refuses() {
    let (rng, mut accepted) = (&mut Rng::with_seed(5), [0; 2]);
    for _ in 0..50_000 {
        let shape = random_shape(rng, 0..3);
        let out_shape = if rng.bool() { &shape[..] } else { &[] };
        let tensors = [&shape, &shape, out_shape].map(|shape| {
            let mut tensor = at(4096 + 4 * rng.usize(..40), Descriptor::new(DType::F32, shape).unwrap());
            corrupt(rng, &mut tensor);
            tensor
        });
        let [a, b, out] = &tensors;
        let holds = |tensor: &RawTensor, len| {
            tensor.check().is_ok_and(|checked| checked.row_major && checked.len == len)
                && tensor.desc.dtype() == DType::F32
        };
        if let Some(len) = dense_f32_len(a, b, out) {
            assert!(
                eager::validate(&[a, b], &Attributes::NONE, out, broadcast_f32, 0b11).is_ok()
                    && tensors.iter().all(|tensor| holds(tensor, len)),
                "{tensors:?}"
            );
            accepted[0] += 1;
        }
        if let Some(len) = dense_f32_dot_len(a, b, out) {
            assert!(
                eager::validate_tensors(&[a, b], 0, out).is_ok()
                    && holds(a, len)
                    && holds(b, len)
                    && holds(out, 1),
                "{tensors:?}"
            );
            accepted[1] += 1;
        }
    }
    assert!(accepted.iter().all(|&count| count > 1000), "{accepted:?}");
}

#[test]
fn the_short_cut_for_a_frame_accepts_nothing_that_the_validator_refuses() {
    let (rng, mut accepted) = (&mut Rng::with_seed(6), 0);
    for _ in 0..20_000 {
        let [x, window, out] = &[&[16][..], &[16], &[9, 2]].map(|shape| {
            let mut tensor = at(4096 + 4 * rng.usize(..80), Descriptor::new(DType::F32, shape).unwrap());
            corrupt(rng, &mut tensor);
            tensor
        });
        if dense_f32_frame_len(x, window, out) == Some(16) {
            let is_dense = |tensor: &&RawTensor| tensor.check().is_ok_and(|checked| checked.row_major);
            let valid = eager::validate(&[x, window], &Attributes::NONE, out, super::signal::RFFT.shape, 0);
            assert!(valid.is_ok() && [x, window, out].iter().all(is_dense), "{x:?} {window:?} {out:?}");
            accepted += 1;
        }
    }
    assert!(accepted > 500, "{accepted}");
}
