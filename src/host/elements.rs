//! A tensor's elements in another dtype, whole or a piece at a time.

use super::Array;
use crate::{DType, Tensor, ops};

/// The most elements that are converted at a time.
const PIECE: usize = 1 << 14;

/// Whether it is one of the four floats.
pub fn is_float(dtype: DType) -> bool {
    matches!(dtype, DType::F16 | DType::BF16 | DType::F32 | DType::F64)
}

/// A dense copy with this dtype. If that is its own, every bit is kept.
pub fn cast(tensor: Tensor, dtype: DType) -> crate::Result<Array> {
    if tensor.descriptor().dtype() == dtype {
        return Array::copy_of(tensor);
    }
    let mut array = Array::zeros(dtype, tensor.shape())?;
    ops::cast(tensor, &mut array.view_mut()).map(|()| array)
}

/// Visits all the elements in row-major order, in views of a few thousand.
pub fn each_piece<E>(tensor: Tensor, visit: &mut dyn FnMut(Tensor) -> Result<(), E>) -> Result<(), E> {
    let count = tensor.descriptor().len();
    if count <= PIECE {
        return if count == 0 { Ok(()) } else { visit(tensor) };
    }
    let rows = tensor.shape()[0];
    let step = PIECE / (count / rows);
    (0..rows).step_by(step.max(1)).try_for_each(|first| {
        let part = match step {
            0 => tensor.select(0, first as isize),
            _ => tensor.slice(0, first as isize, rows.min(first + step) as isize, 1),
        };
        each_piece(part.expect("the rows are the tensor's"), visit)
    })
}

/// The first value that a cast would not keep. A float may round, but must stay finite.
pub fn first_lost(tensor: Tensor, dtype: DType) -> crate::Result<Option<f64>> {
    let is_kept =
        |old: f64, new: f64| if is_float(dtype) { old.is_finite() == new.is_finite() } else { old == new };
    let mut lost = None;
    each_piece(tensor, &mut |piece| -> crate::Result<()> {
        let (before, after) = (cast(piece, DType::F64)?, cast(piece, dtype)?.cast(DType::F64)?);
        let mut pairs = before.view().as_slice::<f64>()?.iter().zip(after.view().as_slice::<f64>()?);
        lost = lost.or(pairs.find(|&(&old, &new)| !is_kept(old, new)).map(|(&old, _)| old));
        Ok(())
    })?;
    Ok(lost)
}
