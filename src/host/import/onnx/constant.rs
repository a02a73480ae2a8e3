//! Values that are known while importing, and the bound on the work of folding them.

use crate::host::Array;
use crate::host::builder::layout;
use crate::host::error::{Result, too_large};
use crate::{DType, Descriptor, Tensor, ops};
use std::cell::Cell;
use std::format;
use std::rc::Rc;
use std::vec::Vec;

/// Folding may read and write this many times the size of the files, and `SPARE_BYTES` more.
const GROWTH: usize = 8;
const SPARE_BYTES: usize = 16 << 20;

/// A view of an array, so that slicing or expanding it costs nothing. It may be empty. Its floats are f32.
#[derive(Clone)]
pub(super) struct Constant {
    array: Rc<Array>,
    pub layout: Descriptor,
    /// What the file calls it.
    pub name: Rc<str>,
    /// The node that holds its `core`, once there is one.
    pub node: Rc<Cell<Option<usize>>>,
}

impl From<Array> for Constant {
    fn from(array: Array) -> Self {
        Self { layout: *array.view().descriptor(), array: array.into(), name: "".into(), node: Rc::default() }
    }
}

impl Constant {
    pub fn named(&self, name: &str) -> Self {
        Self { name: name.into(), node: Rc::default(), ..self.clone() }
    }

    /// Another view of its array.
    pub fn with_layout(&self, layout: Descriptor) -> Self {
        Self { layout, node: Rc::default(), ..self.clone() }
    }

    pub fn tensor(&self) -> Result<Tensor<'_>> {
        Ok(Tensor::wrap(self.array.as_bytes(), self.layout)?)
    }

    /// Its array, if it is all of that and in that order.
    pub fn whole(&self) -> Option<Rc<Array>> {
        let own = *self.array.view().descriptor();
        let is_whole =
            own.same_shape(&self.layout) && own.same_strides(&self.layout) && self.layout.offset() == 0;
        is_whole.then(|| self.array.clone())
    }

    /// Itself, with length 1 on each axis that only repeats. That fits any batch, which the whole may not.
    pub fn core(&self) -> Self {
        let mut layout = self.layout;
        for axis in (0..layout.rank()).filter(|&axis| self.layout.strides[axis] == 0) {
            layout.shape[axis] = layout.shape[axis].min(1);
        }
        Self { layout, ..self.clone() }
    }
}

/// The bytes that folding may still read or write, which bounds its time and its memory.
pub(super) struct Budget(usize);

impl Budget {
    pub fn new(file_bytes: usize) -> Self {
        Self(file_bytes * GROWTH + SPARE_BYTES)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| {
            too_large(format!("folding the constants is over the limit of {GROWTH} times the file's size"))
        })?;
        Ok(())
    }

    pub fn zeros(&mut self, dtype: DType, shape: &[usize]) -> Result<Array> {
        if !shape.contains(&0) {
            self.spend(layout(dtype, shape)?.required_bytes())?;
        }
        Ok(Array::zeros(dtype, shape)?)
    }

    /// A dense copy in any dtype.
    pub fn cast(&mut self, constant: &Constant, dtype: DType) -> Result<Array> {
        let mut array = self.zeros(dtype, constant.layout.shape())?;
        ops::cast(constant.tensor()?, &mut array.view_mut())?;
        Ok(array)
    }

    /// Its elements. Integers are exact up to 2^53, and the ends of their range survive the way back.
    pub fn numbers(&mut self, constant: &Constant) -> Result<Vec<f64>> {
        Ok(self.cast(constant, DType::F64)?.view().iter()?.collect())
    }

    pub fn integers(&mut self, constant: &Constant) -> Result<Vec<i64>> {
        Ok(self.cast(constant, DType::I64)?.view().iter()?.collect())
    }

    /// A constant whose elements, in row-major order, are `element` of their index.
    pub fn tabulate(
        &mut self,
        dtype: DType,
        shape: &[usize],
        mut element: impl FnMut(usize) -> f64,
    ) -> Result<Constant> {
        let mut array = self.zeros(DType::F64, shape)?;
        let values = bytemuck::cast_slice_mut(array.as_bytes_mut());
        values.iter_mut().enumerate().for_each(|(index, value)| *value = element(index));
        Ok(array.cast(dtype)?.into())
    }
}
