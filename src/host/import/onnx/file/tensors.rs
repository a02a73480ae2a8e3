//! Element types, and the values of the file's tensors.

use super::{External, Tensor, shown};
use crate::host::Array;
use crate::host::builder::layout;
use crate::host::error::{Result, malformed, unsupported};
use crate::{DType, MAX_RANK};
use std::format;
use std::vec::Vec;

/// In the order of their numbers, from 0.
const TYPE_NAMES: &str = "undefined float uint8 int8 uint16 int16 int32 int64 string bool float16 double uint32 uint64 \
    complex64 complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz uint4 int4 float4e2m1 float8e8m0 \
    uint2 int2";

pub fn dtype(element_type: i64) -> Result<DType> {
    use DType::*;
    Ok(match element_type {
        1 => F32,
        2 => U8,
        3 => I8,
        4 => U16,
        5 => I16,
        6 => I32,
        7 => I64,
        9 => Bool,
        10 => F16,
        11 => F64,
        12 => U32,
        13 => U64,
        16 => BF16,
        _ => {
            let name =
                usize::try_from(element_type).ok().and_then(|number| TYPE_NAMES.split(' ').nth(number));
            let name = name.map_or_else(|| format!("{element_type}"), Into::into);
            return Err(unsupported(format!("the type {name}")));
        }
    })
}

impl Tensor {
    /// Its elements. Floats of any width become f32.
    pub fn array(&self, external: &External) -> Result<Array> {
        let array = self.as_stored(external).and_then(narrowed);
        array.map_err(|error| error.in_tensor(&shown(&self.name)))
    }

    fn as_stored(&self, external: &External) -> Result<Array> {
        let dtype = dtype(self.element_type.into())?;
        if self.shape.len() > MAX_RANK {
            return Err(unsupported(format!("more than {MAX_RANK} axes")));
        }
        let shape = self.shape.iter().map(|&length| usize::try_from(length).ok()).collect::<Option<Vec<_>>>();
        let shape = shape.ok_or_else(|| malformed("it has a negative length"))?;
        if shape.contains(&0) {
            // Its other lengths are bounded all the same.
            layout(dtype, &shape.iter().map(|&length| length.max(1)).collect::<Vec<_>>())?;
            return Ok(Array::zeros(dtype, &shape)?);
        }
        let layout = layout(dtype, &shape)?;
        if self.is_external {
            return Array::from_file(&layout, &external.read(self, &layout)?, false);
        }
        if let Some(raw) = &self.raw {
            return Array::from_file(&layout, raw, false);
        }
        let size = dtype.size();
        let bytes: Vec<u8> = match dtype {
            DType::F32 => self.floats.iter().flat_map(|value| value.to_le_bytes()).collect(),
            DType::F64 => self.doubles.iter().flat_map(|value| value.to_le_bytes()).collect(),
            DType::I64 => self.int64s.iter().flat_map(|value| value.to_le_bytes()).collect(),
            DType::U32 | DType::U64 => {
                self.uint64s.iter().flat_map(|value| value.to_le_bytes().into_iter().take(size)).collect()
            }
            _ => self.int32s.iter().flat_map(|value| value.to_le_bytes().into_iter().take(size)).collect(),
        };
        Array::from_file(&layout, &bytes, false)
    }
}

fn narrowed(array: Array) -> Result<Array> {
    match array.view().descriptor().dtype() {
        DType::F16 | DType::BF16 => Ok(array.cast(DType::F32)?),
        DType::F64 => {
            let overflows = |&value: &f64| value.is_finite() && !(value as f32).is_finite();
            if array.view().iter()?.any(|value| overflows(&value)) {
                return Err(unsupported("a double that is too large for f32"));
            }
            Ok(array.cast(DType::F32)?)
        }
        _ => Ok(array),
    }
}
