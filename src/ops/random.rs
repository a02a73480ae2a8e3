//! Seeded random numbers for starting weights and shuffling.

use crate::error::{Error, Result, require};
use crate::kernel::math;
use crate::tensor::RawTensor;
use crate::{DType, TensorMut};

/// Scrambles 32 bits, one to one. The multipliers are those of MurmurHash3's finaliser.
pub(crate) fn mix(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    let bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    bits ^ bits >> 16
}

/// The top 24 bits as a float in `0..1`.
pub(crate) fn unit(bits: u32) -> f32 {
    (bits >> 8) as f32 * (1.0 / (1 << 24) as f32)
}

/// A seeded generator that gives the same numbers on every target. It is not for cryptography.
///
/// ```
/// # use baretensor::{Random, TensorMut};
/// let mut weights = [0.0f32; 32];
/// Random::new(7).layer(&mut TensorMut::from_slice(&mut weights, &[2, 16])?, None)?;
/// assert!(weights.iter().all(|weight| weight.abs() <= 0.25));
/// # Ok::<(), baretensor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Random {
    /// Two keys and a 64-bit counter.
    pub(crate) state: [u32; 4],
}

impl Random {
    /// Starts a generator.
    pub fn new(seed: u32) -> Self {
        Self { state: [mix(seed ^ 0x9e37_79b9), mix(!seed), 0, 0] }
    }

    fn next(&mut self) -> u32 {
        let [inner_key, outer_key, low, high] = &mut self.state;
        *low = low.wrapping_add(1);
        *high = high.wrapping_add((*low == 0).into());
        mix(mix(*low ^ *inner_key) ^ outer_key.wrapping_add(*high))
    }

    /// An integer in `0..bound`. `bound` must not be 0.
    pub fn below(&mut self, bound: u32) -> Result<u32> {
        require(bound > 0, Error::Argument)?;
        // Draws past the last whole multiple of `bound` would favour small results.
        let limit = u32::MAX - u32::MAX % bound;
        loop {
            let bits = self.next();
            if bits < limit {
                return Ok(bits % bound);
            }
        }
    }

    /// Fills an f32 tensor, in row-major order, with values spread evenly from `low` to `high`.
    pub fn uniform(&mut self, low: f32, high: f32, out: &mut TensorMut) -> Result<()> {
        self.uniform_raw(low, high, &out.raw)
    }

    /// Fills an f32 tensor, in row-major order, with normally distributed values.
    pub fn normal(&mut self, mean: f32, deviation: f32, out: &mut TensorMut) -> Result<()> {
        self.normal_raw(mean, deviation, &out.raw)
    }

    /// Gives a linear or convolution layer starting values from PyTorch's default distribution: uniform
    /// within `1 / sqrt(inputs to each output)` of 0.
    pub fn layer(&mut self, weight: &mut TensorMut, bias: Option<&mut TensorMut>) -> Result<()> {
        self.layer_raw(&weight.raw, bias.map(|bias| &bias.raw))
    }

    pub(crate) fn uniform_raw(&mut self, low: f32, high: f32, out: &RawTensor) -> Result<()> {
        require((0.0..f32::INFINITY).contains(&(high - low)), Error::Argument)?;
        fill(out, &mut || low + (high - low) * unit(self.next()))
    }

    /// Marsaglia's polar method, which needs no sine.
    pub(crate) fn normal_raw(&mut self, mean: f32, deviation: f32, out: &RawTensor) -> Result<()> {
        require(mean.is_finite() && (0.0..f32::INFINITY).contains(&deviation), Error::Argument)?;
        fill(out, &mut || loop {
            let [x, y] = [self.next(), self.next()].map(|bits| 2.0 * unit(bits) - 1.0);
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                break mean + deviation * x * math::sqrt(-2.0 * math::log(square) / square);
            }
        })
    }

    pub(crate) fn layer_raw(&mut self, weight: &RawTensor, bias: Option<&RawTensor>) -> Result<()> {
        let weights = weight.check_output()?;
        let outputs = weight.desc.shape[0];
        require(weight.desc.rank() >= 2, Error::ShapeMismatch)?;
        if let Some(bias) = bias {
            bias.check_output()?.require_apart(&weights)?;
            bias.require_dtype(DType::F32)?;
            require(bias.desc.shape() == [outputs], Error::ShapeMismatch)?;
        }
        let inputs = weights.len / outputs.max(1);
        let bound = if inputs == 0 { 0.0 } else { 1.0 / math::sqrt(inputs as f32) };
        self.uniform_raw(-bound, bound, weight)?;
        bias.map_or(Ok(()), |bias| self.uniform_raw(-bound, bound, bias))
    }
}

fn fill(out: &RawTensor, draw: &mut dyn FnMut() -> f32) -> Result<()> {
    out.check_output()?;
    out.require_dtype(DType::F32)?;
    // SAFETY: each offset is that of a writable f32 element (T2 to T4).
    out.desc.offsets().for_each(|offset| unsafe { out.element::<f32>(offset).write(draw()) });
    Ok(())
}
