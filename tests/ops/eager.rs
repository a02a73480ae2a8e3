//! The eager ops on every dtype: the cases from scripts/oracle/eager_ops.py, and edges that those cannot express.

use crate::harness::ops::{check_eager, eager_table};
use crate::harness::{Array, Buffer, Layout, Outcome};
use baretensor::ops::{self, InPlace};
use baretensor::{DType, Element, Tensor};
use half::f16;

fn zeros(dtype: DType, shape: &[usize]) -> Buffer {
    Buffer::new(&Array::filled(dtype, shape, 0), Layout::Dense)
}

fn values<T: Element>(buffer: &Buffer) -> Vec<T> {
    buffer.tensor().iter().unwrap().collect()
}

#[test]
fn every_op_and_cast_matches_the_oracle_on_any_strides_and_writes_only_its_elements() {
    let cases = eager_table();
    assert!(cases.len() > 600);
    check_eager(&cases, &[Layout::Dense]);
    check_eager(&cases, &[1, 2, 3, 4, 5].map(Layout::scrambled));
}

#[test]
fn typed_conversions_agree_with_the_general_ones() -> Outcome {
    let counts = Tensor::from_slice(&[-32768i16, -1, 0, 16384, 32767], &[5])?;
    let (mut volts, mut back) = (zeros(DType::F32, &[5]), zeros(DType::I16, &[5]));
    ops::cast_scaled_to_f32::<i16>(counts, 1.0 / 32768.0, 0.0, &mut volts.tensor_mut())?;
    assert_eq!(values::<f32>(&volts), [-1.0, -1.0 / 32768.0, 0.0, 0.5, 32767.0 / 32768.0]);
    ops::cast_scaled_from_f32::<i16>(volts.tensor(), 32768.0, 0.0, &mut back.tensor_mut())?;
    assert_eq!(values::<i16>(&back), counts.iter::<i16>()?.collect::<Vec<_>>());

    let (mut typed, mut general) = (zeros(DType::F16, &[5]), zeros(DType::F16, &[5]));
    ops::cast_typed::<i16, f16>(counts, &mut typed.tensor_mut())?;
    ops::cast(counts, &mut general.tensor_mut())?;
    typed.read()?.require_bits(&general.read()?, "the typed cast")
}

#[test]
fn every_window_of_a_ring_is_converted_in_order() -> Outcome {
    let frames: Vec<i16> = (0..10).collect();
    let channel = Tensor::from_slice(&frames, &[5, 2])?.select(1, 1)?;
    for (start, count) in (0..5).flat_map(|start| (0..=5).map(move |count| (start, count))) {
        let expected: Vec<_> =
            (start..start + count).map(|frame| (frame % 5 * 2 + 1) as f32 * 0.5 + 1.0).collect();
        let (mut general, mut typed) = (zeros(DType::F32, &[count]), zeros(DType::F32, &[count]));
        ops::ring_cast_scaled(channel, 0, start, 0.5, 1.0, &mut general.tensor_mut())?;
        ops::ring_cast_scaled_to_f32::<i16>(channel, 0, start, 0.5, 1.0, &mut typed.tensor_mut())?;
        assert_eq!([values::<f32>(&general), values(&typed)], [&expected[..]; 2]);
    }
    Ok(())
}

#[test]
fn constant_arguments_saturate_and_keep_all_64_bits() -> Outcome {
    let mut bytes = zeros(DType::U8, &[2]);
    ops::fill(300, &mut bytes.tensor_mut())?;
    assert_eq!(values::<u8>(&bytes), [255; 2]);
    ops::clamp(InPlace, -1, 1000, &mut bytes.tensor_mut())?;
    assert_eq!(values::<u8>(&bytes), [255; 2]);
    ops::fill(-1i64, &mut bytes.tensor_mut())?;
    assert_eq!(values::<u8>(&bytes), [0; 2]);
    let mut wide = zeros(DType::U64, &[]);
    ops::fill(u64::MAX - 1, &mut wide.tensor_mut())?;
    assert_eq!(values::<u64>(&wide), [u64::MAX - 1]);
    Ok(())
}

#[test]
fn a_nan_bound_clamps_to_nan() -> Outcome {
    for (low, high) in [(f32::NAN, 1.0), (0.0, f32::NAN)] {
        let mut x = zeros(DType::F32, &[]);
        ops::clamp_f32(InPlace, low, high, &mut x.tensor_mut())?;
        assert!(values::<f32>(&x)[0].is_nan());
    }
    Ok(())
}

#[test]
fn any_byte_but_zero_is_true() -> Outcome {
    let flags = Tensor::from_slice(&[0u8, 1, 2, 128], &[4])?.reinterpret(DType::Bool)?;
    let mut out = zeros(DType::I32, &[4]);
    ops::cast(flags, &mut out.tensor_mut())?;
    assert_eq!(values::<i32>(&out), [0, 1, 1, 1]);
    ops::select_where(flags, Tensor::from_slice(&[7], &[])?, InPlace, &mut out.tensor_mut())?;
    assert_eq!(values::<i32>(&out), [0, 7, 7, 7]);
    Ok(())
}

#[test]
fn the_reshape_gradient_undoes_a_reshape_bit_for_bit() -> Outcome {
    let bits = [0x7fc0_1234u32, 0x8000_0000, 0x7f80_0001, 1, 0xff80_0000, 0x3f80_0000];
    let x = Array::from_fn(&[2, 3], |at| f32::from_bits(bits[at]));
    let mut forward = Buffer::output(DType::F32, &[2, 3], Layout::Permuted);
    let mut back = Buffer::output(DType::F32, &[2, 3], Layout::Reversed);
    ops::reshape_copy(Buffer::new(&x, Layout::Permuted).tensor(), &mut forward.tensor_mut())?;
    ops::reshape_gradient(forward.tensor(), &mut back.tensor_mut())?;
    assert_eq!(back.read()?.bytes, x.bytes);
    Ok(())
}
