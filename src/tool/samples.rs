//! Files of samples for a model's inputs.

use super::Result;
use super::input::{Contents, File};
use super::text::about;
use crate::exchange::compiler::Port;
use crate::host::files::NamedTensor;
use crate::host::program::samples::{Samples, listed};
use crate::{Error, Tensor};
use std::format;
use std::path::PathBuf;
use std::string::ToString;
use std::vec::Vec;

/// A file for each input, or one file for them all.
pub struct SampleFiles(Vec<File>);

impl SampleFiles {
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

    /// The files' arrays for these inputs.
    pub fn samples<'a>(&'a self, ports: &'a [Port]) -> Result<Samples<'a>> {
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
        Samples::of_fitted(ports, tensors).map_err(|error| error.to_string())
    }
}

/// The array that has the input's name. If no name is an input's: a lone array, or those that `numpy.savez` numbered.
fn choose<'a>(entries: &[NamedTensor<'a>], ports: &[Port], position: usize) -> Result<Tensor<'a>> {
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
    let tensor = port.fit(given).map_err(|error| error.to_string())?;
    if port.is_batched && tensor.shape()[0] == 0 {
        return Err(port.refuse(Error::Batch, given, "needs at least one sample").to_string());
    }
    Ok(tensor)
}
