//! `baretensor convert`.

mod into;

use super::input::{File, Format};
use super::text::about;
use super::{Result, output};
use crate::DType;
use crate::exchange::FileError;
use crate::host::files::{self, Encoded, Metadata, NamedTensor, Stored};
use std::collections::HashSet;
use std::format;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::string::{String, ToString};
use std::vec::Vec;

/// Convert another tool's model to a model file, or tensors to a model, safetensors or .npy file
///
/// A lone model from another tool keeps its graph. Otherwise the tensors and the metadata of all the inputs go into one output.
/// A tensor from a .npy file is named after that file, and one in a nested dict by its keys, as in model.head.weight.
/// A graph and its optimiser's state are left out, unless --into supplies a graph.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  baretensor convert model.tflite -o model.btm
  baretensor convert model.onnx --batch 8 -o model.btm
  baretensor convert weights.safetensors --floats f32 -o weights.btm
  baretensor convert checkpoint.pt --prefix model -o weights.safetensors
  baretensor convert adapted.btm -o adapted.safetensors
  baretensor convert adapted.btm --tensor head.weight -o head.npy
  baretensor convert checkpoint.pt --into model.btm -o retrained.btm")]
pub struct Arguments {
    /// Models, or safetensors, torch.save, .npz or .npy files
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// The file to write. Its extension gives the format: .btm (a model file), .safetensors or .npy
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Take only the tensors NAME.*, and drop that start from their names. --into finds it if only one fits
    #[arg(long, value_name = "NAME")]
    prefix: Option<String>,
    /// Take only the tensor with this name; may be repeated. It comes after --prefix
    #[arg(long, value_name = "NAME")]
    tensor: Vec<String>,
    /// Convert floating-point tensors to this dtype, and leave the others alone. Graphs compute in f32
    #[arg(long, value_name = "DTYPE")]
    floats: Option<Float>,
    /// Write a copy of this model file, with the inputs' tensors in place of those of the same names
    #[arg(long, value_name = "MODEL", conflicts_with = "floats")]
    into: Option<PathBuf>,
    /// The length of an .onnx file's free batch axis, and so the model's largest batch [default: 1]
    #[arg(long, value_name = "SIZE", conflicts_with_all = ["prefix", "tensor", "floats", "into"])]
    batch: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Float {
    F16,
    Bf16,
    F32,
    F64,
}

impl From<Float> for DType {
    fn from(float: Float) -> Self {
        match float {
            Float::F16 => Self::F16,
            Float::Bf16 => Self::BF16,
            Float::F32 => Self::F32,
            Float::F64 => Self::F64,
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.output;
    let format = Format::from_extension(path)
        .ok_or_else(|| about(path)("the output's name must end in .btm, .safetensors or .npy"))?;
    if arguments.into.is_some() && format != Format::Model {
        return Err(about(path)("--into writes a model file, so the output's name must end in .btm"));
    }
    let mut sources = arguments.inputs.iter().chain(&arguments.into);
    sources.try_for_each(|input| output::require_distinct(input, path))?;
    output::require_extension(path, &[format.extension()])?;
    let files: Vec<File> =
        arguments.inputs.iter().map(|input| File::read_at(input, arguments.batch)).collect::<Result<_>>()?;
    if let Some(batch) = arguments.batch {
        let has_it = |file: &File| {
            file.is_imported() && file.model().is_ok_and(|model| model.largest_batch() == batch.get())
        };
        if format != Format::Model || !matches!(&files[..], [file] if has_it(file)) {
            return Err(
                "--batch is for converting one .onnx file with a free batch axis to a model file".into()
            );
        }
    }
    let Arguments { prefix, tensor: wanted, floats, into, .. } = arguments;
    let is_whole = prefix.is_none() && wanted.is_empty() && floats.is_none() && into.is_none();
    if let ([file], Format::Model, true) = (&files[..], format, is_whole)
        && file.is_imported()
    {
        return output::save(path, file.model()?.as_bytes());
    }
    let (mut inputs, mut metadata, mut notes, mut has_graph) =
        (Vec::new(), Metadata::new(), Vec::new(), false);
    for file in &files {
        let contents = file.contents()?;
        let (entries, own) = contents.entries().map_err(about(file.path()))?;
        has_graph |= contents.with_graph().is_some();
        inputs.push(entries);
        for (key, value) in own {
            if *metadata.entry(key.clone()).or_insert_with(|| value.clone()) != value {
                notes.push(format!("the inputs differ in the metadata {key:?}, and the first is kept"));
            }
        }
    }
    let before = names(&inputs);
    select(&mut inputs, prefix.as_deref(), wanted)?;
    // A tie would bring back a tensor that has been left out.
    let after = names(&inputs);
    let is_tie = |name: &str, kept: &str| before.contains(name) && before.contains(kept);
    metadata.retain(|name, kept| !is_tie(name, kept) || after.contains(name.as_str()));

    if let Some(model_path) = into {
        let file = File::read(model_path)?;
        let model = file.model()?;
        let mut target = into::Target::new(model);
        inputs.iter().try_for_each(|entries| target.take(entries)).map_err(about(model_path))?;
        let mut merged = files::read_model_metadata(&model).map_err(about(model_path))?;
        merged.append(&mut metadata);
        let encoded = files::encode_model(Some(model), target.tensors()?, &merged).map_err(about(path))?;
        output::stream(path, |writer| encoded.write(writer))?;
        notes.append(&mut target.notes);
    } else {
        let encoded = encode(format, stored(&inputs.concat(), *floats)?, &metadata)?;
        output::stream(path, |writer| encoded.write(writer))?;
        if format == Format::Model && has_graph {
            notes.push("the output holds tensors but no graph; --into keeps one".into());
        }
    }
    notes.iter().for_each(|note| output::tell("note", note));
    Ok(())
}

fn names<'a>(inputs: &[Vec<NamedTensor<'a>>]) -> HashSet<&'a str> {
    inputs.iter().flatten().map(|(name, _)| *name).collect()
}

/// Applies --prefix and then --tensor to the tensors of each input.
fn select(inputs: &mut [Vec<NamedTensor>], prefix: Option<&str>, wanted: &[String]) -> Result<()> {
    const HINT: &str = "`baretensor inspect` lists the names";
    if let Some(prefix) = prefix.map(|prefix| format!("{}.", prefix.strip_suffix('.').unwrap_or(prefix))) {
        for entries in &mut *inputs {
            entries.retain_mut(|(name, _)| name.strip_prefix(&prefix).map(|rest| *name = rest).is_some());
        }
        if inputs.iter().all(Vec::is_empty) {
            return Err(format!("no input has a tensor under {prefix:?}; {HINT}"));
        }
    }
    let present = names(inputs);
    if let Some(absent) = wanted.iter().find(|wanted| !present.contains(wanted.as_str())) {
        return Err(format!("no input has a tensor {absent:?}; {HINT}"));
    }
    let wanted: HashSet<&str> = wanted.iter().map(String::as_str).collect();
    inputs
        .iter_mut()
        .for_each(|entries| entries.retain(|(name, _)| wanted.is_empty() || wanted.contains(name)));
    Ok(())
}

fn unreadable(error: &FileError) -> String {
    format!("{error}; `convert --tensor` takes only the others")
}

fn given_twice(name: &str) -> String {
    format!("tensor {name:?}: two inputs have a tensor of that name")
}

/// The tensors, with their floats as `floats`. Each must be readable, and have a name of its own.
pub fn stored<'a>(entries: &[NamedTensor<'a>], floats: Option<Float>) -> Result<Vec<Stored<'a>>> {
    let mut seen = HashSet::new();
    let each = |&(name, tensor): &NamedTensor<'a>| match seen.insert(name) {
        true => Stored::new(name, tensor.map_err(unreadable)?, floats.map(DType::from))
            .map_err(|error| error.to_string()),
        false => Err(given_twice(name)),
    };
    entries.iter().map(each).collect()
}

/// A .npy file has no room for the metadata.
pub fn encode<'a>(format: Format, tensors: Vec<Stored<'a>>, metadata: &'a Metadata) -> Result<Encoded<'a>> {
    match (format, &tensors[..]) {
        (Format::Safetensors, _) => {
            files::encode_safetensors(tensors, metadata).map_err(|error| error.to_string())
        }
        (Format::Model, _) => files::encode_model(None, tensors, metadata).map_err(|error| error.to_string()),
        (Format::Npy, &[tensor]) => {
            files::encode_npy(tensor).map_err(|error| format!("tensor {:?}: {error}", tensor.name()))
        }
        (Format::Npy, _) => Err(format!(
            "a .npy file holds one tensor, and there are {}; choose one with --tensor",
            tensors.len()
        )),
    }
}
