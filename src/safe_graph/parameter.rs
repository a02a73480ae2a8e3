//! Tensors that graphs share.

use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;
use crate::{Descriptor, Element, Tensor, TensorMut};
use core::cell::Cell;
use core::marker::PhantomData;

/// A tensor that graphs update in place. Like a `&Cell`, it is `Copy`, so that several graphs on one
/// thread can share it, and it gives out copies of its values but never references.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub(crate) raw: RawTensor,
    borrow: PhantomData<&'a Cell<u8>>,
}

impl<'a> Parameter<'a> {
    /// Shares `tensor`.
    pub fn new(tensor: TensorMut<'a>) -> Self {
        Self { raw: tensor.raw, borrow: PhantomData }
    }

    /// The layout.
    pub fn descriptor(&self) -> &Descriptor {
        &self.raw.desc
    }

    /// Reads one element.
    pub fn get<T: Element>(&self, index: &[usize]) -> Result<T> {
        self.snapshot().get(index)
    }

    /// Copies the values into `out`.
    pub fn copy_to(&self, out: &mut TensorMut) -> Result<()> {
        Self::copy(&self.raw, &out.raw)
    }

    /// Replaces the values with those of `source`. They must be f32.
    pub fn copy_from(&self, source: Tensor) -> Result<()> {
        // Integers may be indices that a run in progress has already checked.
        self.raw.require_dtype(crate::DType::F32)?;
        Self::copy(&source.raw, &self.raw)
    }

    pub(super) fn copy(source: &RawTensor, out: &RawTensor) -> Result<()> {
        out.check_output()?;
        require(source.desc.dtype == out.desc.dtype, Error::DTypeMismatch)?;
        require(source.desc.same_shape(&out.desc), Error::ShapeMismatch)?;
        // SAFETY: both are valid. One is borrowed and the other is a graph's, so they are apart.
        unsafe { crate::kernel::copy::copy(source, out) };
        Ok(())
    }

    fn snapshot(&self) -> Tensor<'_> {
        // SAFETY: writers are on this thread, and the view is gone before any of them runs.
        unsafe { Tensor::from_raw(self.raw) }
    }
}

impl<'a> From<TensorMut<'a>> for Parameter<'a> {
    fn from(tensor: TensorMut<'a>) -> Self {
        Self::new(tensor)
    }
}

/// What [`Graph::frozen`](super::Graph::frozen) takes: a [`Tensor`], or a [`Parameter`] that another
/// graph trains.
#[derive(Clone, Copy, Debug)]
pub struct Frozen<'a> {
    pub(crate) raw: RawTensor,
    borrow: PhantomData<&'a Cell<u8>>,
}

impl<'a> From<Tensor<'a>> for Frozen<'a> {
    fn from(tensor: Tensor<'a>) -> Self {
        Self { raw: tensor.raw, borrow: PhantomData }
    }
}

impl<'a> From<Parameter<'a>> for Frozen<'a> {
    fn from(parameter: Parameter<'a>) -> Self {
        Self { raw: parameter.raw, borrow: PhantomData }
    }
}
