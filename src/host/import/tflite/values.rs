//! What a tensor of the file holds: its scale, and a constant's elements.

use super::schema::Tensor;
use super::table::Numbers;
use crate::DType;
use crate::host::builder::layout;
use crate::host::error::{Result, malformed, unsupported};
use crate::host::{Array, FileError};
use crate::ops::Quantization;
use std::format;
use std::string::ToString;
use std::vec::Vec;

/// The most integers in a list of axes, lengths or paddings.
const LONGEST_LIST: usize = 256;

impl Tensor<'_> {
    pub fn fault(&self, cause: impl ToString) -> FileError {
        malformed(cause).in_tensor(&self.name())
    }

    pub fn dtype(&self) -> Result<DType> {
        self.known_dtype().ok_or_else(|| self.fault(format!("its type is {}", self.type_name())))
    }

    /// Its one scale and zero point.
    pub fn quantization(&self) -> Result<Quantization> {
        let (Some(scale), 1) = (self.scales.get(0), self.scales.len()) else {
            return Err(self.fault(format!("it needs one scale, and has {}", self.scales.len())));
        };
        let (zero_point, dtype) = (self.zero_points.get(0).unwrap_or(0), self.dtype()?);
        let quantization = Quantization::new(scale, i32::try_from(zero_point).unwrap_or(i32::MAX));
        quantization.check(dtype).map(|()| quantization).map_err(|_| {
            self.fault(format!("the scale {scale:?} and the zero point {zero_point} do not suit {dtype}"))
        })
    }

    /// The scales of weights: one for all, or one for each index of `axis`.
    pub fn weight_scales(&self, axis: usize) -> Result<Numbers<'_, f32>> {
        let count = self.scales.len();
        if count != 1 && (self.shape.get(axis) != Some(&count) || self.scaled_axis != axis as i32) {
            let (shape, axis) = (&self.shape, self.scaled_axis);
            return Err(
                self.fault(format!("{count} scales along axis {axis} do not suit weights of {shape:?}"))
            );
        }
        match self.scales.iter().find(|scale| !scale.is_finite() || *scale < 0.0) {
            Some(scale) => Err(self.fault(format!("it has the scale {scale:?}"))),
            None => Ok(self.scales),
        }
    }

    /// A constant's elements, as they are.
    pub fn array(&self) -> Result<Array> {
        if !self.is_constant() {
            return Err(unsupported("it must be a constant").in_tensor(&self.name()));
        }
        let array =
            layout(self.dtype()?, &self.shape).and_then(|layout| Array::from_file(&layout, self.data, false));
        array.map_err(|error| error.in_tensor(&self.name()))
    }

    /// A constant's real values, as f32.
    pub fn floats(&self) -> Result<Array> {
        if self.dtype()? == DType::F32 {
            return self.array();
        }
        let mut array = self.array()?.cast(DType::F32)?;
        if self.dtype()? == DType::F16 {
            return Ok(array);
        }
        let axis = self.scaled_axis as usize;
        let scales = self.weight_scales(axis)?;
        let run = if scales.len() == 1 { usize::MAX } else { self.shape[axis + 1..].iter().product() };
        let runs = bytemuck::cast_slice_mut::<_, f32>(array.as_bytes_mut()).chunks_mut(run);
        for (values, index) in runs.zip((0..scales.len()).cycle()) {
            let zero_point = self.zero_points.get(index).or(self.zero_points.get(0)).unwrap_or(0) as f32;
            let scale = scales.get(index).unwrap_or(0.0);
            values.iter_mut().for_each(|value| *value = scale * (*value - zero_point));
        }
        Ok(array)
    }

    /// The value of a constant with one element. A quantised one gives its integer.
    pub fn number(&self) -> Result<f32> {
        if self.shape.iter().any(|&length| length != 1) {
            return Err(self.fault("it must have one element"));
        }
        Ok(self.array()?.cast(DType::F32)?.view().as_slice::<f32>()?[0])
    }

    /// A constant list of axes, lengths or paddings.
    pub fn integers(&self) -> Result<Vec<i32>> {
        let list: Vec<i64> = match self.dtype()? {
            _ if self.shape.contains(&0) => Vec::new(),
            DType::I32 | DType::I64 if self.data.len() <= 8 * LONGEST_LIST => {
                self.array()?.cast(DType::I64)?.view().as_slice()?.into()
            }
            _ => return Err(self.fault("it must be a short list of integers")),
        };
        Ok(list.into_iter().map(|value| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32).collect())
    }

    /// A constant list that has `count` integers.
    pub fn exactly(&self, count: usize) -> Result<Vec<i32>> {
        let list = self.integers()?;
        if list.len() == count {
            Ok(list)
        } else {
            Err(self.fault(format!("it needs {count} integers, and has {}", list.len())))
        }
    }
}
