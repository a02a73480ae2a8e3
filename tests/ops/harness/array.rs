//! Tensors as plain row-major bytes, and how they are compared.

use super::Outcome;
use baretensor::DType;
use half::{bf16, f16};

/// An element may be off by `absolute + relative * |expected|`. NaN and infinities must match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    pub relative: f32,
    pub absolute: f32,
}

impl Tolerance {
    pub const EXACT: Self = Self { relative: 0.0, absolute: 0.0 };

    pub fn accepts(self, actual: f32, expected: f32) -> bool {
        if expected.is_finite() {
            (actual - expected).abs() <= self.absolute + self.relative * expected.abs()
        } else {
            actual == expected || (actual.is_nan() && expected.is_nan())
        }
    }
}

#[derive(Clone, Debug)]
pub struct Array {
    pub dtype: DType,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

/// The position of each element of `shape` under `strides`, in row-major order.
pub fn positions(shape: &[usize], strides: &[isize], first: usize) -> Vec<usize> {
    shape.iter().zip(strides).fold(vec![first], |outer, (&length, &stride)| {
        let along =
            |start: usize| (0..length as isize).map(move |step| start.wrapping_add_signed(step * stride));
        outer.into_iter().flat_map(along).collect()
    })
}

/// For each element of `shape`, the number of its group: its place among the axes that are not in `axes`.
pub fn groups(shape: &[usize], axes: &[i32]) -> Vec<usize> {
    let (mut strides, mut span) = (vec![0; shape.len()], 1);
    for axis in (0..shape.len()).rev().filter(|&axis| !axes.contains(&(axis as i32))) {
        (strides[axis], span) = (span, span * shape[axis] as isize);
    }
    positions(shape, &strides, 0)
}

impl Array {
    /// f32 values, from each element's row-major number.
    pub fn from_fn(shape: &[usize], value: impl FnMut(usize) -> f32) -> Self {
        let values: Vec<_> = (0..shape.iter().product()).map(value).collect();
        Self { dtype: DType::F32, shape: shape.to_vec(), bytes: bytemuck::cast_slice(&values).to_vec() }
    }

    pub fn filled(dtype: DType, shape: &[usize], byte: u8) -> Self {
        Self {
            dtype,
            shape: shape.to_vec(),
            bytes: vec![byte; shape.iter().product::<usize>() * dtype.size()],
        }
    }

    pub fn floats(&self) -> Vec<f32> {
        self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    pub fn doubles(&self) -> Vec<f64> {
        self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect()
    }

    fn strides(&self) -> Vec<isize> {
        (1..=self.shape.len()).map(|next| self.shape[next..].iter().product::<usize>() as isize).collect()
    }

    fn bytes_under(&self, shape: &[usize], strides: &[isize]) -> Vec<u8> {
        let size = self.dtype.size();
        positions(shape, strides, 0).iter().flat_map(|at| &self.bytes[at * size..][..size]).copied().collect()
    }

    /// With index 0 of this axis in place of every other.
    pub fn repeated_along(&self, axis: usize) -> Self {
        let mut strides = self.strides();
        strides[axis] = 0;
        Self { dtype: self.dtype, shape: self.shape.clone(), bytes: self.bytes_under(&self.shape, &strides) }
    }

    /// Whether a stride of 0 on this axis would hold the same values.
    pub fn repeats_along(&self, axis: usize) -> bool {
        let step = self.shape[axis + 1..].iter().product::<usize>() * self.dtype.size();
        let repeats = |block: &[u8]| block[step..] == block[..block.len() - step];
        self.shape[axis] > 1 && (step == 0 || self.bytes.chunks(step * self.shape[axis]).all(repeats))
    }

    pub fn with_axis_first(&self, axis: usize) -> Self {
        let (mut shape, mut strides) = (self.shape.clone(), self.strides());
        shape.swap(0, axis);
        strides.swap(0, axis);
        Self { dtype: self.dtype, bytes: self.bytes_under(&shape, &strides), shape }
    }

    /// Each element's bytes, or `None` for a NaN, whose payload is not promised.
    fn bits(&self) -> impl Iterator<Item = Option<&[u8]>> {
        self.bytes.chunks(self.dtype.size()).map(|bytes| {
            let is_nan = match self.dtype {
                DType::F16 => bytemuck::pod_read_unaligned::<f16>(bytes).is_nan(),
                DType::BF16 => bytemuck::pod_read_unaligned::<bf16>(bytes).is_nan(),
                DType::F32 => bytemuck::pod_read_unaligned::<f32>(bytes).is_nan(),
                DType::F64 => bytemuck::pod_read_unaligned::<f64>(bytes).is_nan(),
                _ => false,
            };
            (!is_nan).then_some(bytes)
        })
    }

    pub fn require_bits(&self, expected: &Self, what: &str) -> Outcome {
        self.require_all(expected, self.bits().zip(expected.bits()), |actual, wanted| actual == wanted, what)
    }

    /// The tolerance is for f32. Other dtypes must have the same bits.
    pub fn require_near(&self, expected: &Self, tolerance: Tolerance, what: &str) -> Outcome {
        if expected.dtype != DType::F32 {
            return self.require_bits(expected, what);
        }
        let pairs = self.floats().into_iter().zip(expected.floats());
        self.require_all(expected, pairs, |actual, wanted| tolerance.accepts(actual, wanted), what)
    }

    fn require_all<T: Copy + std::fmt::Debug>(
        &self,
        expected: &Self,
        pairs: impl Iterator<Item = (T, T)>,
        agree: impl Fn(T, T) -> bool,
        what: &str,
    ) -> Outcome {
        if (self.dtype, &self.shape) != (expected.dtype, &expected.shape) {
            return Err(format!("{what} is {self}, not {expected}").into());
        }
        let wrong: Vec<_> = (pairs.enumerate())
            .filter(|&(_, (actual, expected))| !agree(actual, expected))
            .map(|(index, (actual, expected))| format!("[{index}] is {actual:?}, not {expected:?}"))
            .take(4)
            .collect();
        if wrong.is_empty() { Ok(()) } else { Err(format!("{what}: {}", wrong.join("; ")).into()) }
    }
}

impl std::fmt::Display for Array {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}{:?}", self.dtype.name(), self.shape)
    }
}
