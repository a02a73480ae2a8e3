//! Quantised ops: TFLite's scheme, on channels-last data. No gradient flows through them, and they run on the CPU.

pub(crate) mod activations;
pub(crate) mod binary;
pub(crate) mod convert;
pub(crate) mod join;
pub(crate) mod layers;
pub(crate) mod pool;
pub(crate) mod reduce;
mod window;

use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Definition, Named};
use crate::kernel::int8::convert::nearest;
use crate::kernel::int8::fixed::Output;
use crate::ops::attributes as named;
use crate::{DType, Descriptor, graph::Code};

pub use crate::kernel::int8::fixed::Multiplier;
pub use layers::QuantizedLayer;
pub use window::QuantizedWindow;

/// What a tensor's integers stand for: `scale` * (integer - `zero_point`).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Quantization {
    /// Finite, and above 0.
    pub scale: f32,
    /// A value of the tensor's dtype.
    pub zero_point: i32,
}

impl Quantization {
    /// That of a softmax's result, and a sigmoid's.
    pub(crate) const PROBABILITY: Self = Self { scale: 1.0 / 256.0, zero_point: -128 };

    /// An op that is given it checks it.
    pub const fn new(scale: f32, zero_point: i32) -> Self {
        Self { scale, zero_point }
    }

    /// The i8 values nearest to `low` and `high`, which may be infinite. As an op's bounds they are an activation:
    /// 0 and 6 give a ReLU6.
    pub fn bounds(self, low: f32, high: f32) -> [i8; 2] {
        [low, high].map(|value| nearest(value, self.scale, self.zero_point))
    }

    /// Fails unless it suits a tensor of this dtype.
    pub(crate) fn check(self, dtype: DType) -> Result<()> {
        let values = match dtype {
            DType::I8 => -128..=127,
            DType::U8 => 0..=255,
            _ => return Err(Error::UnsupportedDType(dtype)),
        };
        require(
            self.scale > 0.0 && self.scale.is_finite() && values.contains(&self.zero_point),
            Error::Argument,
        )
    }

    /// An i8 result with no bounds of its own.
    fn output(self) -> Output {
        Output::new(self.zero_point as i8, i8::MIN, i8::MAX)
    }

    /// That of an op's result, if the op sets one.
    #[cfg_attr(not(feature = "host"), expect(dead_code))]
    pub(crate) fn of_result(op: &Definition, attributes: &Attributes) -> Option<Self> {
        use Code::*;
        macro_rules! stored_in {
            ($name:ident) => {{
                let named::$name { scale, zero_point, .. } = Named::of(attributes);
                Self::new(scale, zero_point.into())
            }};
        }
        Some(match op.code {
            WithScale | Quantize => stored_in!(Scaled),
            Requantize | QuantizedHardSwish | QuantizedLeakyRelu | QuantizedClamp => stored_in!(Rescaled),
            QuantizedConv2d | QuantizedDepthwiseConv2d => stored_in!(QuantizedConv),
            QuantizedLinear => stored_in!(QuantizedLinear),
            QuantizedAdd | QuantizedSub | QuantizedMul => stored_in!(QuantizedPair),
            QuantizedMean => stored_in!(QuantizedMean),
            QuantizedSoftmax | QuantizedSigmoid => Self::PROBABILITY,
            QuantizedTanh => Self::new(1.0 / 128.0, 0),
            _ => return None,
        })
    }
}

fn all_i8(inputs: &[&Descriptor]) -> Result<()> {
    inputs.iter().try_for_each(|input| input.require_dtype(DType::I8))
}

fn check_bounds(low: i8, high: i8) -> Result<()> {
    require(low <= high, Error::Argument)
}

fn with_dtype(layout: &Descriptor, dtype: DType) -> Descriptor {
    Descriptor { dtype: dtype.code(), ..*layout }
}

/// What turns a byte of this tensor, read as a u8, into its value plus that much.
fn flip(layout: &Descriptor) -> isize {
    if layout.dtype() == DType::I8 { 128 } else { 0 }
}
