//! `baretensor convert`.

use crate::input::{Contents, File, Format};
use crate::text::{about, typed_shape};
use crate::{Result, output};
use baretensor::exchange::{self, Array};
use baretensor::format::{MAX_NAME, MAX_TENSORS, Model, ModelWriter};
use baretensor::{DType, Tensor};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

/// Convert a .tflite file to a model file, or tensors between model, safetensors and .npy files
///
/// A lone .tflite file keeps its graph. Otherwise the tensors of all the inputs go into one output. One from a .npy file is named after that file.
/// A graph and its optimiser's state are left out, unless --into supplies a graph.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  baretensor convert model.tflite -o model.btm
  baretensor convert weights.safetensors --floats f32 -o weights.btm
  baretensor convert adapted.btm -o adapted.safetensors
  baretensor convert adapted.btm --tensor head.weight -o head.npy
  baretensor convert retrained.safetensors --into model.btm -o retrained.btm")]
pub struct Arguments {
    /// Model, .tflite, safetensors or .npy files
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// The file to write. Its extension gives the format: .btm (a model file), .safetensors or .npy
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Take only the tensor with this name; may be repeated
    #[arg(long, value_name = "NAME")]
    tensor: Vec<String>,
    /// Convert floating-point tensors to this dtype, and leave the others alone. Graphs compute in f32
    #[arg(long, value_name = "DTYPE")]
    floats: Option<Float>,
    /// Write a copy of this model file, with the inputs' tensors in place of those of the same names
    #[arg(long, value_name = "MODEL", conflicts_with = "floats")]
    into: Option<PathBuf>,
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

type Named<'a> = (&'a str, Tensor<'a>);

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
    let files: Vec<File> = arguments.inputs.iter().map(|input| File::read(input)).collect::<Result<_>>()?;
    let is_whole = arguments.tensor.is_empty() && arguments.floats.is_none() && arguments.into.is_none();
    if let ([file], Format::Model, true) = (&files[..], format, is_whole)
        && file.is_tflite()
    {
        return output::save(path, file.model()?.as_bytes());
    }
    let contents: Vec<Contents> = files.iter().map(File::contents).collect::<Result<_>>()?;
    let tensors = select(contents.iter().flat_map(Contents::tensors).collect(), &arguments.tensor)?;

    let bytes = if let Some(model) = &arguments.into {
        replace(File::read(model)?.model()?, &tensors).map_err(about(model))?
    } else {
        encode(format, &tensors, arguments.floats)?
    };
    output::save(path, &bytes)?;
    if format == Format::Model
        && arguments.into.is_none()
        && contents.iter().any(|input| input.with_graph().is_some())
    {
        output::tell("note", "the output holds tensors but no graph; --into keeps one");
    }
    Ok(())
}

fn select<'a>(mut tensors: Vec<Named<'a>>, wanted: &[String]) -> Result<Vec<Named<'a>>> {
    let present: HashSet<&str> = tensors.iter().map(|(name, _)| *name).collect();
    if let Some(absent) = wanted.iter().find(|wanted| !present.contains(wanted.as_str())) {
        return Err(format!("no input has a tensor {absent:?}; `baretensor inspect` lists the names"));
    }
    let wanted: HashSet<&str> = wanted.iter().map(String::as_str).collect();
    tensors.retain(|(name, _)| wanted.is_empty() || wanted.contains(name));
    let mut seen = HashSet::new();
    match tensors.iter().find(|(name, _)| !seen.insert(*name)) {
        Some((name, _)) => Err(format!("tensor {name:?}: two inputs have a tensor of that name")),
        None => Ok(tensors),
    }
}

fn views<'a>(arrays: &'a [(&str, Array)]) -> Vec<Named<'a>> {
    arrays.iter().map(|(name, array)| (*name, array.view())).collect()
}

pub fn is_float(dtype: DType) -> bool {
    matches!(dtype, DType::F16 | DType::BF16 | DType::F32 | DType::F64)
}

/// A copy, as `floats` if it holds floats. A value that would turn infinite is an error.
fn converted<'a>(&(name, tensor): &Named<'a>, floats: Option<DType>) -> Result<(&'a str, Array)> {
    let failed = |error| format!("tensor {name:?}: {error}");
    let (array, own) = (Array::copy_of(tensor).map_err(failed)?, tensor.descriptor().dtype());
    let Some(dtype) = floats.filter(|&dtype| is_float(own) && dtype != own) else { return Ok((name, array)) };
    let result = array.cast(dtype).map_err(failed)?;
    let (before, after) = (array.cast(DType::F64).map_err(failed)?, result.cast(DType::F64).map_err(failed)?);
    let before = before.view().as_slice::<f64>().map_err(failed)?;
    let after = after.view().as_slice::<f64>().map_err(failed)?;
    match before.iter().zip(after).find(|(before, after)| before.is_finite() && !after.is_finite()) {
        Some((value, _)) => Err(format!("tensor {name:?}: {value:?} is too large for {dtype}")),
        None => Ok((name, result)),
    }
}

/// The bytes of a file that holds `tensors`, with their floats as `floats`.
pub fn encode(format: Format, tensors: &[Named], floats: Option<Float>) -> Result<Vec<u8>> {
    let floats = floats.map(DType::from);
    let arrays: Vec<_> = tensors.iter().map(|named| converted(named, floats)).collect::<Result<_>>()?;
    let tensors = &views(&arrays)[..];
    match (format, tensors) {
        (Format::Safetensors, _) => {
            exchange::write_safetensors(tensors.iter().copied()).map_err(|error| error.to_string())
        }
        (Format::Npy, [(name, tensor)]) => {
            exchange::write_npy(*tensor).map_err(|error| format!("tensor {name:?}: {error}"))
        }
        (Format::Npy, _) => Err(format!(
            "a .npy file holds one tensor, and there are {}; choose one with --tensor",
            tensors.len()
        )),
        (Format::Model, _) => {
            if tensors.len() > MAX_TENSORS {
                return Err(format!(
                    "a model file holds up to {MAX_TENSORS} tensors, and there are {}",
                    tensors.len()
                ));
            }
            for named @ (name, _) in tensors {
                if !(1..=MAX_NAME).contains(&name.len()) {
                    return Err(format!(
                        "tensor {name:?}: a name in a model file takes 1 to {MAX_NAME} bytes"
                    ));
                }
                let alone =
                    ModelWriter::tensors(std::slice::from_ref(named)).and_then(|writer| writer.size());
                alone.map_err(|error| format!("tensor {name:?}: a model file cannot hold it: {error}"))?;
            }
            model_bytes(ModelWriter::tensors(tensors))
        }
    }
}

fn model_bytes(writer: baretensor::Result<ModelWriter>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut append = |part: &[u8]| {
        bytes.extend_from_slice(part);
        Ok(())
    };
    let written = writer.and_then(|writer| writer.stream(&mut append));
    written.map_err(|error| format!("cannot make the model file: {error}"))?;
    Ok(bytes)
}

/// `model` with new values, converted to the float dtypes that it has.
fn replace(model: Model, tensors: &[Named]) -> Result<Vec<u8>> {
    let (old, mut arrays): (HashMap<_, _>, _) = (model.tensors().collect(), HashMap::new());
    for named @ (name, tensor) in tensors {
        let Some(old) = old.get(name) else {
            // PyTorch's batch norms count their batches, and no graph uses the count.
            if name.ends_with("num_batches_tracked") {
                continue;
            }
            return Err(format!("the model has no tensor {name:?}; --tensor chooses which ones to take"));
        };
        let dtype = old.descriptor().dtype();
        let (name, new) = converted(named, Some(dtype).filter(|&dtype| is_float(dtype)))?;
        if (new.view().descriptor().dtype(), new.view().shape()) != (dtype, old.shape()) {
            let (old, new) = (typed_shape(old.descriptor()), typed_shape(tensor.descriptor()));
            return Err(format!("tensor {name:?}: the model has {old}, and the input has {new}"));
        }
        arrays.insert(name, new);
    }
    // The writer finds each at once if it is given them all, in the model's order.
    let all: Vec<Named> =
        model.tensors().map(|(name, old)| (name, arrays.get(name).map_or(old, Array::view))).collect();
    let bytes = model_bytes(ModelWriter::replacing(model, &all))?;
    let kept: Vec<&str> =
        all.iter().map(|(name, _)| *name).filter(|name| !arrays.contains_key(name)).collect();
    if !kept.is_empty() {
        output::tell("note", &format!("these tensors keep the model's values: {}", kept.join(", ")));
    }
    Ok(bytes)
}
