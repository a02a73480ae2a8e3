//! Files of samples for a model's inputs.

use super::Result;
use super::input::{Contents, File};
use super::text::{about, typed_shape};
use crate::exchange::compiler::Port;
use crate::host::files::{Entry, cast, each_piece, is_float};
use crate::{DType, Tensor};
use std::format;
use std::path::PathBuf;
use std::string::{String, ToString};
use std::vec::Vec;

/// A file for each input, or one file for them all.
pub struct Samples(Vec<File>);

pub fn listed(ports: &[Port]) -> String {
    let each: Vec<_> =
        ports.iter().map(|port| format!("{:?} {}", port.name, typed_shape(&port.layout))).collect();
    if each.is_empty() { "none".into() } else { each.join(", ") }
}

impl Samples {
    /// `demand` starts the message for a wrong number of files.
    pub fn read(ports: &[Port], paths: &[PathBuf], demand: &str) -> Result<Self> {
        let miscounted =
            || format!("{demand}, or one .npz archive for them all; they are: {}", listed(ports));
        if paths.len() != ports.len() && (paths.len() != 1 || ports.is_empty()) {
            return Err(miscounted());
        }
        let files: Vec<File> = paths.iter().map(|path| File::read(path)).collect::<Result<_>>()?;
        if files.len() != ports.len() && files[0].is_npy() { Err(miscounted()) } else { Ok(Self(files)) }
    }

    /// Each input's tensor, with an axis of samples if the input has one. It has the file's dtype, and values that a
    /// cast to the input's keeps.
    pub fn tensors(&self, ports: &[Port]) -> Result<Vec<Tensor<'_>>> {
        let share = ports.len().checked_div(self.0.len()).unwrap_or(1);
        let mut tensors = Vec::new();
        for (file, ports) in self.0.iter().zip(ports.chunks(share)) {
            let Contents::Weights(weights) = file.contents()? else {
                return Err(about(file.path())("an input must be a .npy file, or another file of arrays"));
            };
            let entries = weights.entries();
            for (position, port) in ports.iter().enumerate() {
                let tensor = choose(&entries, ports, position).and_then(|tensor| fitted(port, tensor));
                tensors.push(tensor.map_err(about(file.path()))?);
            }
        }
        Ok(tensors)
    }
}

/// The array that has the input's name. If no name is an input's: a lone array, or those that `numpy.savez` numbered.
fn choose<'a>(entries: &[Entry<'a>], ports: &[Port], position: usize) -> Result<Tensor<'a>> {
    let named = |wanted: &str| entries.iter().find(|(name, _)| *name == wanted);
    let is_by_order = entries.len() == ports.len() && ports.iter().all(|port| named(&port.name).is_none());
    let found = match entries {
        [lone] if is_by_order => Some(lone),
        _ if is_by_order => named(&format!("arr_{position}")),
        _ => named(&ports[position].name),
    };
    let (_, tensor) = found.ok_or_else(|| {
        format!("it has no array named {:?}; the model's inputs are: {}", ports[position].name, listed(ports))
    })?;
    tensor.map_err(ToString::to_string)
}

fn fitted<'a>(port: &Port, given: Tensor<'a>) -> Result<Tensor<'a>> {
    let wanted = port.layout;
    let mismatch = |cause: &str| {
        format!("it holds {}, and the input {:?} {cause}", typed_shape(given.descriptor()), port.name)
    };
    let is_one_sample = port.is_batched && given.shape() == &wanted.shape()[1..];
    let tensor = if is_one_sample { given.unsqueeze(0).map_err(|error| error.to_string())? } else { given };
    let (shape, skipped) = (tensor.shape(), usize::from(port.is_batched));
    if shape.len() != wanted.rank() || shape[skipped..] != wanted.shape()[skipped..] {
        let each = format!("{}{:?}", wanted.dtype(), &wanted.shape()[skipped..]);
        return Err(mismatch(&if port.is_batched {
            format!("takes samples of {each} along axis 0")
        } else {
            format!("is {each}")
        }));
    }
    if port.is_batched && shape[0] == 0 {
        return Err(mismatch("needs at least one sample"));
    }
    let dtype = wanted.dtype();
    if tensor.descriptor().dtype() != dtype {
        each_piece(tensor, &mut |piece| if survives(piece, dtype) == Ok(true) { Ok(()) } else { Err(()) })
            .map_err(|()| mismatch(&format!("is {dtype}, which cannot hold its values")))?;
    }
    Ok(tensor)
}

/// NumPy makes f64 and i64 unless it is told otherwise. Floats may round; any other value must stay as it is.
fn survives(tensor: Tensor, dtype: DType) -> crate::Result<bool> {
    let (before, after) = (cast(tensor, DType::F64)?, cast(tensor, dtype)?.cast(DType::F64)?);
    let mut pairs = before.view().as_slice::<f64>()?.iter().zip(after.view().as_slice::<f64>()?);
    Ok(pairs.all(|(old, new)| if is_float(dtype) { old.is_finite() == new.is_finite() } else { old == new }))
}
