//! NumPy's `.npz` archives: a `.npy` file for each array.

use super::archive::Archive;
use super::{Weights, npy};
use crate::Error;
use crate::host::FileError;
use crate::host::error::Result;
use std::string::String;

pub(super) fn read(archive: &mut Archive, weights: &mut Weights) -> Result<()> {
    weights.kind = ".npz archive";
    for index in 0..archive.members.len() {
        let Some(name) = archive.members[index].name.strip_suffix(".npy").map(String::from) else { continue };
        let view = archive.unpack(index, |reader, size| npy::read(reader, size, weights));
        match view.map_err(|error| error.in_tensor(&name)) {
            // Text and the like are often saved beside the numbers, and matter only to whoever asks for them.
            Err(error) if !matches!(error.kind(), Error::UnknownDType | Error::Rank) => return Err(error),
            view => weights.views.push((name, view)),
        }
    }
    if weights.views.is_empty() && !archive.members.is_empty() {
        return Err(FileError::new(Error::NotAModel, other_archive(archive)));
    }
    Ok(())
}

fn other_archive(archive: &Archive) -> &'static str {
    let has = |ending| archive.members.iter().any(|member| member.name.ends_with(ending));
    if has("/archive_format") || has("serialized_exported_program.json") {
        "this is an archive from torch.export.save; in Python, `baretensor.export` makes a model file of the module"
    } else if has("model.weights.h5") {
        "this is a Keras archive; convert the model to a .tflite file"
    } else {
        "this zip archive is not from torch.save or numpy.savez; unpack it, and give the file that is inside"
    }
}
