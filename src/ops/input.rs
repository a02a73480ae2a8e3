//! Inputs of the ops that can write over what they read.

use crate::tensor::RawTensor;
use crate::{Tensor, TensorMut};

mod sealed {
    pub trait Resolve {
        fn resolve<'s>(&'s self, out: &'s super::RawTensor) -> &'s super::RawTensor;
    }
}

/// A [`Tensor`], or [`InPlace`].
pub trait Input: sealed::Resolve {}

/// Stands for the op's own output, as it is before the call.
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

impl Input for Tensor<'_> {}
impl Input for InPlace {}

impl sealed::Resolve for Tensor<'_> {
    fn resolve<'s>(&'s self, _: &'s RawTensor) -> &'s RawTensor {
        &self.raw
    }
}

impl sealed::Resolve for InPlace {
    fn resolve<'s>(&'s self, out: &'s RawTensor) -> &'s RawTensor {
        out
    }
}

impl TensorMut<'_> {
    /// The tensor that `input` names in a call whose output is `self`.
    pub(crate) fn operand<'s>(&'s self, input: &'s impl Input) -> &'s RawTensor {
        input.resolve(&self.raw)
    }
}
