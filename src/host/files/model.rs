//! Model files as containers of tensors and metadata.

use super::encoded::{Encoded, Stored};
use super::metadata::Metadata;
use crate::format::model::save_tensors::open_tensor;
use crate::format::wire::frame::{self, feature, field};
use crate::format::wire::sink::Sink;
use crate::format::wire::{RawField, each_of_few};
use crate::format::{MAX_NAME, MAX_TENSORS, Model, ModelWriter};
use crate::host::FileError;
use crate::host::error::{Result, malformed, too_large};
use crate::{Error, Tensor};
use std::boxed::Box;
use std::io::{self, Write};
use std::string::String;
use std::vec::Vec;
use std::{format, str};

/// The field of `Model` that holds a `Metadata`, that message's map, and the two fields of a map's entry.
const METADATA: u32 = 10;
const ENTRIES: u32 = 1;
const KEY: u32 = 1;
const VALUE: u32 = 2;

/// The file's metadata, which opening it does not look at.
pub fn read_model_metadata(model: &Model) -> Result<Metadata> {
    let mut metadata = Metadata::new();
    let mut add = |entry: &RawField| {
        let mut pair = [""; 2];
        each_of_few(entry.bytes()?, usize::MAX, &mut |raw| {
            if let KEY | VALUE = raw.number {
                pair[usize::from(raw.number == VALUE)] =
                    str::from_utf8(raw.bytes()?).map_err(|_| Error::Text)?;
            }
            Ok(())
        })?;
        metadata.insert(String::from(pair[0]), pair[1].into());
        Ok(())
    };
    let read = model.repeated(METADATA).try_for_each(|raw| {
        each_of_few(raw.bytes()?, usize::MAX, &mut |raw| {
            if raw.number == ENTRIES { add(raw) } else { Ok(()) }
        })
    });
    read.map(|()| metadata).map_err(|error| malformed(format!("the metadata is not valid: {error}")))
}

/// A model file of these tensors, whose names differ. With `graph` it has that file's nodes, so the tensors must have the
/// names, dtypes, shapes and order of that file's. Without metadata, the bytes are those of [`ModelWriter`].
pub fn encode_model<'a>(
    graph: Option<Model<'a>>,
    tensors: Vec<Stored<'a>>,
    metadata: &'a Metadata,
) -> Result<Encoded<'a>> {
    if tensors.len() > MAX_TENSORS {
        let count = tensors.len();
        return Err(too_large(format!(
            "a model file holds up to {MAX_TENSORS} tensors, and there are {count}"
        )));
    }
    tensors.iter().try_for_each(|tensor| check(tensor).map_err(|error| error.in_tensor(tensor.name)))?;
    let body = move |sink: &mut Sink| {
        if let Some(model) = graph.filter(Model::has_graph) {
            frame::write_features(sink, feature::GRAPH);
            sink.uint32(field::BATCH, model.largest_batch() as u32);
            model.repeated(field::NODES).contents().for_each(|node| sink.bytes(field::NODES, node));
        }
        tensors.iter().for_each(|tensor| write_tensor(sink, tensor));
        sink.packed(METADATA, &|sink| {
            for (key, value) in metadata {
                sink.message(ENTRIES, &|sink| {
                    // As in protobuf's own maps, even if they are empty.
                    for (number, text) in [(KEY, key), (VALUE, value)] {
                        sink.open(number, text.len());
                        sink.put(text.as_bytes());
                    }
                });
            }
        });
    };
    let size = frame::file_size(&body).map_err(|error| match error {
        Error::Overflow => too_large("a model file holds less than 2 GiB, and these tensors take more"),
        other => other.into(),
    })?;
    let write = move |output: &mut dyn Write| {
        let mut outcome = Ok(());
        let mut put = |bytes: &[u8]| {
            outcome = output.write_all(bytes);
            outcome.as_ref().copied().map_err(|_| Error::CannotSave)
        };
        let written = frame::write_file(&mut put, size, &body);
        outcome.and(written.map_err(io::Error::other))
    };
    Ok(Encoded { size, write: Box::new(write) })
}

/// A tensor with the stored dtype and shape, and no memory of its own.
fn stand_in(tensor: &Stored) -> crate::Result<Tensor<'static>> {
    let zero = crate::Descriptor::new(tensor.layout.dtype(), &[])?.broadcast(tensor.layout.shape())?;
    Tensor::wrap(bytemuck::bytes_of(&0u64), zero)
}

fn check(tensor: &Stored) -> Result<()> {
    if !(1..=MAX_NAME).contains(&tensor.name.len()) {
        return Err(too_large(format!("a name in a model file takes 1 to {MAX_NAME} bytes")));
    }
    let size = stand_in(tensor).and_then(|zeros| ModelWriter::tensors(&[(tensor.name, zeros)])?.size());
    size.map(drop).map_err(|error| FileError::new(error, format!("a model file cannot hold it: {error}")))
}

fn write_tensor(sink: &mut Sink, tensor: &Stored) {
    open_tensor(sink, tensor.name.as_bytes(), &stand_in(tensor).expect("it has been checked").raw);
    if sink.only_counts() {
        return sink.count(tensor.layout.required_bytes());
    }
    let written = tensor.write(&mut |bytes| {
        sink.put(bytes);
        sink.status.map_err(io::Error::other)
    });
    // If the output is not at fault, a piece could not be allocated.
    sink.status = sink.status.and(written.map_err(|_| Error::OutOfMemory));
}
