//! Tensors as plain row-major bytes, and how they are compared.

use super::Outcome;
use baretensor::DType;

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

impl Array {
    pub fn zeros(shape: &[usize]) -> Self {
        let bytes = vec![0; shape.iter().product::<usize>() * size_of::<f32>()];
        Self { dtype: DType::F32, shape: shape.to_vec(), bytes }
    }

    pub fn floats(&self) -> Vec<f32> {
        self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    fn strides(&self) -> Vec<isize> {
        (1..=self.shape.len()).map(|next| self.shape[next..].iter().product::<usize>() as isize).collect()
    }

    fn bytes_under(&self, shape: &[usize], strides: &[isize]) -> Vec<u8> {
        let size = self.dtype.size();
        positions(shape, strides, 0).iter().flat_map(|at| &self.bytes[at * size..][..size]).copied().collect()
    }

    /// Whether a stride of 0 on this axis would hold the same values.
    pub fn repeats_along(&self, axis: usize) -> bool {
        let mut strides = self.strides();
        strides[axis] = 0;
        self.shape[axis] > 1 && self.bytes_under(&self.shape, &strides) == self.bytes
    }

    pub fn with_axis_first(&self, axis: usize) -> Self {
        let (mut shape, mut strides) = (self.shape.clone(), self.strides());
        shape.swap(0, axis);
        strides.swap(0, axis);
        Self { dtype: self.dtype, bytes: self.bytes_under(&shape, &strides), shape }
    }

    pub fn require_near(&self, expected: &Self, tolerance: Tolerance, what: &str) -> Outcome {
        if self.shape != expected.shape {
            return Err(format!("{what} has shape {:?}, not {:?}", self.shape, expected.shape).into());
        }
        let pairs = self.floats().into_iter().zip(expected.floats()).enumerate();
        let wrong: Vec<_> = pairs
            .filter(|&(_, (actual, expected))| !tolerance.accepts(actual, expected))
            .map(|(index, (actual, expected))| format!("[{index}] is {actual:e}, not {expected:e}"))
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
