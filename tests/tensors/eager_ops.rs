//! Runs each case from scripts/oracle/eager_ops.py on dense, permuted, reversed and gapped operands.

use crate::{buffer, bytes_of, dtypes, strided, values, zeros};
use baretensor::ops::{self, Comparison, InPlace};
use baretensor::{DType, Descriptor, Flags, Result, Tensor, TensorMut};
use half::{bf16, f16};
use serde_json::Value;

const GUARD: u8 = 0xa5;
const MARGIN: usize = 32;

struct Dense {
    dtype: DType,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl Dense {
    fn parse(text: &str) -> Self {
        let [dtype, shape, hex] = text.split(':').collect::<Vec<_>>()[..] else { panic!("{text}") };
        Self {
            dtype: dtypes().find(|known| known.name() == dtype).unwrap(),
            shape: shape.split_terminator(',').map(|length| length.parse().unwrap()).collect(),
            bytes: (0..hex.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
                .collect(),
        }
    }

    /// Row-major for style 0; otherwise with axes in any order, and reversed or spread out at random.
    fn layout(&self, style: u64, rng: &mut fastrand::Rng) -> Descriptor {
        if style == 0 {
            return Descriptor::with_layout(self.dtype, &self.shape, None, Flags::NONE).unwrap();
        }
        let mut axes: Vec<_> = (0..self.shape.len()).collect();
        rng.shuffle(&mut axes);
        let (mut strides, mut span) = (vec![0; axes.len()], 1);
        for axis in axes {
            span += isize::from(rng.u8(..3) == 0);
            strides[axis] = if rng.u8(..3) == 0 { -span } else { span };
            span *= self.shape[axis].max(1) as isize;
        }
        strided(self.dtype, &self.shape, &strides)
    }

    /// The memory of a tensor with these values, with guard bytes round it and in its gaps.
    fn image(&self, layout: &Descriptor) -> &'static mut [u8] {
        let memory = buffer(layout.required_bytes() + 2 * MARGIN, GUARD);
        for (mut position, element) in self.bytes.chunks(self.dtype.size()).enumerate() {
            let mut number = layout.offset() as isize;
            for (length, stride) in self.shape.iter().zip(layout.strides()).rev() {
                number += (position % length) as isize * stride;
                position /= length;
            }
            memory[MARGIN + number as usize * element.len()..][..element.len()].copy_from_slice(element);
        }
        memory
    }
}

fn comparison(name: &Value) -> Comparison {
    match name.as_str().unwrap() {
        "equal" => Comparison::Equal,
        "not_equal" => Comparison::NotEqual,
        "less" => Comparison::Less,
        "less_equal" => Comparison::LessEqual,
        "greater" => Comparison::Greater,
        "greater_equal" => Comparison::GreaterEqual,
        other => panic!("{other}"),
    }
}

/// With `twin`, calls the `_f32` form where the op has one.
fn run(op: &str, arguments: &[Value], inputs: &[Tensor], twin: bool, out: &mut TensorMut) -> Result<()> {
    let number = |position: usize| arguments[position].as_f64().unwrap();
    let (axis, single, count) = (|| number(0) as i32, |at| number(at) as f32, |at| number(at) as usize);
    let axes = || (0..arguments.len()).map(|at| number(at) as i32).collect::<Vec<_>>();
    macro_rules! either {
        ($general:ident, $twin:ident $(, $argument:expr)*) => {
            if twin { ops::$twin($($argument,)* out) } else { ops::$general($($argument,)* out) }
        };
    }
    match (op, inputs) {
        ("add", &[a, b]) => either!(add, add_f32, a, b),
        ("sub", &[a, b]) => either!(sub, sub_f32, a, b),
        ("mul", &[a, b]) => either!(mul, mul_f32, a, b),
        ("minimum", &[a, b]) => either!(minimum, minimum_f32, a, b),
        ("maximum", &[a, b]) => either!(maximum, maximum_f32, a, b),
        ("compare", &[a, b]) => either!(compare, compare_f32, a, comparison(&arguments[0]), b),
        ("clamp", &[x]) => either!(clamp, clamp_f32, x, single(0), single(1)),
        ("sum", &[x]) => either!(sum, sum_f32, x, &axes()),
        ("argmax", &[x]) => either!(argmax, argmax_f32, x, axis()),
        ("dot", &[a, b]) => either!(dot, dot_f32, a, b),
        ("scatter_add", &[source, indices, start]) => {
            ops::copy(start, out)?;
            either!(scatter_add, scatter_add_f32, source, axis(), indices)
        }
        ("pad", &[x]) => either!(pad, pad_f32, x, &[count(0), count(1)], &[count(2), count(3)], single(4)),
        ("fill", []) => either!(fill, fill_f32, single(0)),
        ("where", &[condition, a, b]) => ops::select_where(condition, a, b, out),
        ("index_select", &[x, indices]) => ops::index_select(x, axis(), indices, out),
        ("gather", &[x, indices]) => ops::gather(x, axis(), indices, out),
        ("concat", parts) => ops::concat(parts, axis(), out),
        ("copy", &[x]) => ops::copy(x, out),
        ("reshape_copy", &[x]) => ops::reshape_copy(x, out),
        ("ring_copy", &[x]) => ops::ring_copy(x, axis(), count(1), out),
        ("cast", &[x]) => ops::cast(x, out),
        ("cast_scaled", &[x]) => ops::cast_scaled(x, single(0), single(1), out),
        _ => panic!("the fixture holds {op} with {} inputs", inputs.len()),
    }
}

/// NaN payloads are not promised, so every NaN becomes one pattern.
fn unify_nans(dtype: DType, memory: &mut [u8]) {
    for element in memory.chunks_mut(dtype.size()) {
        let is_nan = match dtype {
            DType::F16 => bytemuck::from_bytes::<f16>(element).is_nan(),
            DType::BF16 => bytemuck::from_bytes::<bf16>(element).is_nan(),
            DType::F32 => bytemuck::from_bytes::<f32>(element).is_nan(),
            DType::F64 => bytemuck::from_bytes::<f64>(element).is_nan(),
            _ => false,
        };
        if is_nan {
            element.fill(0xff);
        }
    }
}

#[test]
fn every_op_and_cast_matches_the_oracle_on_any_strides_and_writes_only_its_elements() {
    let lines: Vec<_> = include_str!("../fixtures/eager_ops.jsonl").lines().collect();
    assert!(lines.len() > 600);
    for (line, seed) in lines.into_iter().zip(0..) {
        let (op, arguments, inputs, result): (String, Vec<Value>, Vec<String>, String) =
            serde_json::from_str(line).unwrap();
        let (inputs, result): (Vec<_>, _) =
            (inputs.iter().map(|text| Dense::parse(text)).collect(), Dense::parse(&result));
        let rng = &mut fastrand::Rng::with_seed(seed);
        for style in 0..12 {
            let place = |input: &Dense| {
                let layout = input.layout(style / 2, rng);
                Tensor::wrap(&input.image(&layout)[MARGIN..], layout).unwrap()
            };
            let operands: Vec<_> = inputs.iter().map(place).collect();
            let layout = result.layout(style / 2, rng);
            let (expected, memory) =
                (result.image(&layout), buffer(layout.required_bytes() + 2 * MARGIN, GUARD));
            let twin = style % 2 == 1 && inputs.first().unwrap_or(&result).dtype == DType::F32;
            let status = run(
                &op,
                &arguments,
                &operands,
                twin,
                &mut TensorMut::wrap(&mut memory[MARGIN..], layout).unwrap(),
            );
            assert_eq!(status, Ok(()), "{line}");
            unify_nans(result.dtype, memory);
            unify_nans(result.dtype, expected);
            assert_eq!(memory, expected, "{line} into {layout} from {operands:?}");
        }
    }
}

#[test]
fn typed_conversions_agree_with_the_general_ones() -> Result<()> {
    let counts = Tensor::from_slice(&[-32768i16, -1, 0, 16384, 32767], &[5])?;
    let (mut volts, mut back) = (zeros(DType::F32, &[5]), zeros(DType::I16, &[5]));
    ops::cast_scaled_to_f32::<i16>(counts, 1.0 / 32768.0, 0.0, &mut volts)?;
    assert_eq!(values::<f32>(volts.view()), [-1.0, -1.0 / 32768.0, 0.0, 0.5, 32767.0 / 32768.0]);
    ops::cast_scaled_from_f32::<i16>(volts.view(), 32768.0, 0.0, &mut back)?;
    assert_eq!(bytes_of(back.view()), bytes_of(counts));

    let (mut typed, mut general) = (zeros(DType::F16, &[5]), zeros(DType::F16, &[5]));
    ops::cast_typed::<i16, f16>(counts, &mut typed)?;
    ops::cast(counts, &mut general)?;
    assert_eq!(bytes_of(typed.view()), bytes_of(general.view()));
    Ok(())
}

#[test]
fn every_window_of_a_ring_is_converted_in_order() -> Result<()> {
    let frames: Vec<i16> = (0..10).collect();
    let channel = Tensor::from_slice(&frames, &[5, 2])?.select(1, 1)?;
    for (start, count) in (0..5).flat_map(|start| (0..=5).map(move |count| (start, count))) {
        let expected: Vec<_> =
            (start..start + count).map(|frame| (frame % 5 * 2 + 1) as f32 * 0.5 + 1.0).collect();
        let (mut general, mut typed) = (zeros(DType::F32, &[count]), zeros(DType::F32, &[count]));
        ops::ring_cast_scaled(channel, 0, start, 0.5, 1.0, &mut general)?;
        ops::ring_cast_scaled_to_f32::<i16>(channel, 0, start, 0.5, 1.0, &mut typed)?;
        assert_eq!([values::<f32>(general.view()), values(typed.view())], [&expected[..]; 2]);
    }
    Ok(())
}

#[test]
fn constant_arguments_saturate_and_keep_all_64_bits() -> Result<()> {
    let mut bytes = zeros(DType::U8, &[2]);
    ops::fill(300, &mut bytes)?;
    assert_eq!(values::<u8>(bytes.view()), [255; 2]);
    ops::clamp(InPlace, -1, 1000, &mut bytes)?;
    assert_eq!(values::<u8>(bytes.view()), [255; 2]);
    ops::fill(-1i64, &mut bytes)?;
    assert_eq!(values::<u8>(bytes.view()), [0; 2]);
    let mut wide = zeros(DType::U64, &[]);
    ops::fill(u64::MAX - 1, &mut wide)?;
    assert_eq!(wide.get::<u64>(&[])?, u64::MAX - 1);
    Ok(())
}

#[test]
fn a_nan_bound_clamps_to_nan() -> Result<()> {
    for (low, high) in [(f32::NAN, 1.0), (0.0, f32::NAN)] {
        let mut x = zeros(DType::F32, &[]);
        ops::clamp_f32(InPlace, low, high, &mut x)?;
        assert!(x.get::<f32>(&[])?.is_nan());
    }
    Ok(())
}

#[test]
fn any_byte_but_zero_is_true() -> Result<()> {
    let flags = Tensor::from_slice(&[0u8, 1, 2, 128], &[4])?.reinterpret(DType::Bool)?;
    let mut out = zeros(DType::I32, &[4]);
    ops::cast(flags, &mut out)?;
    assert_eq!(values::<i32>(out.view()), [0, 1, 1, 1]);
    ops::select_where(flags, Tensor::from_slice(&[7], &[])?, InPlace, &mut out)?;
    assert_eq!(values::<i32>(out.view()), [0, 7, 7, 7]);
    Ok(())
}

#[test]
fn the_reshape_gradient_undoes_a_reshape_bit_for_bit() -> Result<()> {
    let bits = [0x7fc0_1234u32, 0x8000_0000, 0x7f80_0001, 1, 0xff80_0000, 0x3f80_0000];
    let x = Tensor::from_slice(&bits, &[3, 2])?.reinterpret(DType::F32)?.transpose(0, 1)?;
    let mut forward = zeros(DType::F32, &[2, 3]).transpose(0, 1)?;
    let mut back = zeros(DType::F32, &[2, 3]).flip(1)?;
    ops::reshape_copy(x, &mut forward)?;
    ops::reshape_gradient(forward.view(), &mut back)?;
    assert_eq!(bytes_of(back.view()), bytes_of(x));
    Ok(())
}
