//! `baretensor run`.

use crate::input::{Contents, File, Format};
use crate::text::{about, typed_shape};
use crate::{Result, convert, output};
use baretensor::exchange::Array;
use baretensor::exchange::compiler::{CompileOptions, Instance, Port, Program};
use baretensor::{DType, Tensor};
use std::path::{Path, PathBuf};

/// Predict on this machine, with the program that `compile` gives firmware and so with its bits
///
/// Each input holds any number of samples along axis 0. They are taken in order, so a recurrent state
/// carries from one to the next.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  baretensor run model.btm images.npy -o logits.npy
  baretensor run model.btm audio.npy mask.npy -o scores.npy -o features.npy")]
pub struct Arguments {
    /// A model file with a graph
    file: PathBuf,
    /// A .npy file for each of the model's inputs, in order
    inputs: Vec<PathBuf>,
    /// A .npy file for each of the model's outputs, in order; or one .safetensors file for them all
    #[arg(short, long, value_name = "FILE", required = true)]
    output: Vec<PathBuf>,
    /// As for `compile`
    #[arg(long)]
    no_passes: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let file = File::read(&arguments.file)?;
    let options = CompileOptions { without_passes: arguments.no_passes, ..CompileOptions::default() };
    let program = Program::compile(&file.graph()?, &options).map_err(about(&arguments.file))?;
    let (inputs, outputs) = program.predict_ports().ok_or("the model has no named output")?;
    let format = check_outputs(arguments, outputs)?;
    if arguments.inputs.len() != inputs.len() {
        return Err(format!(
            "the model needs a .npy file for each of its inputs, and they are: {}",
            listed(inputs)
        ));
    }
    let read = inputs.iter().zip(&arguments.inputs).map(|(port, path)| read_input(port, path));
    let given: Vec<Array> = read.collect::<Result<_>>()?;
    let results = predict(&program, &given)?;

    let named: Vec<(&str, Tensor)> =
        outputs.iter().zip(&results).map(|(port, result)| (&port.name[..], result.view())).collect();
    let parts = named.chunks(if format == Format::Npy { 1 } else { named.len() }).zip(&arguments.output);
    let files: Vec<_> = parts
        .map(|(part, path)| Ok((path.clone(), convert::encode(format, part, None)?)))
        .collect::<Result<_>>()?;
    output::save_all(&files)
}

pub fn listed(ports: &[Port]) -> String {
    let each: Vec<_> =
        ports.iter().map(|port| format!("{:?} {}", port.name, typed_shape(&port.layout))).collect();
    if each.is_empty() { "none".into() } else { each.join(", ") }
}

fn check_outputs(arguments: &Arguments, outputs: &[Port]) -> Result<Format> {
    let format = match &arguments.output[..] {
        [only] if Format::from_extension(only) == Some(Format::Safetensors) => Format::Safetensors,
        paths if paths.len() == outputs.len() => Format::Npy,
        _ => {
            return Err(format!(
                "give -o for each output, or one .safetensors file; they are: {}",
                listed(outputs)
            ));
        }
    };
    for (index, path) in arguments.output.iter().enumerate() {
        output::require_extension(path, &[format.extension()])?;
        arguments
            .inputs
            .iter()
            .chain([&arguments.file])
            .try_for_each(|input| output::require_distinct(input, path))?;
        if arguments.output[..index].iter().any(|earlier| output::are_one_file(earlier, path)) {
            return Err(about(path)("two outputs cannot share a file"));
        }
    }
    Ok(format)
}

/// The file's tensor in the input's dtype, with an axis of samples if the input has one.
pub fn read_input(port: &Port, path: &Path) -> Result<Array> {
    let file = File::read(path)?;
    let Contents::Arrays(Format::Npy, mut arrays) = file.contents()? else {
        return Err(about(path)("an input must be a .npy file"));
    };
    let array = arrays.remove(0).1;
    let (given, wanted) = (*array.view().descriptor(), port.layout);
    let mismatch = |cause: &str| {
        about(path)(format!("it holds {}, and the input {:?} {cause}", typed_shape(&given), port.name))
    };
    let shape = match port.is_batched {
        true if given.shape() == &wanted.shape()[1..] => [&[1], given.shape()].concat(),
        _ => given.shape().to_vec(),
    };
    let skipped = usize::from(port.is_batched);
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
    let converted = converted(array, wanted.dtype())
        .ok_or_else(|| mismatch(&format!("is {}, which cannot hold its values", wanted.dtype())))?;
    let layout = baretensor::Descriptor::new(wanted.dtype(), &shape).map_err(about(path))?;
    Tensor::wrap(converted.as_bytes(), layout).and_then(Array::copy_of).map_err(about(path))
}

/// NumPy makes f64 and i64 unless it is told otherwise. Floats may round; any other value must stay as it is.
fn converted(array: Array, dtype: DType) -> Option<Array> {
    if array.view().descriptor().dtype() == dtype {
        return Some(array);
    }
    let result = array.cast(dtype).ok()?;
    let (before, after) = (array.cast(DType::F64).ok()?, result.cast(DType::F64).ok()?);
    let mut pairs = before.view().as_slice::<f64>().ok()?.iter().zip(after.view().as_slice::<f64>().ok()?);
    let may_round = convert::is_float(dtype);
    pairs
        .all(
            |(before, after)| {
                if may_round { before.is_finite() == after.is_finite() } else { before == after }
            },
        )
        .then_some(result)
}

/// Each output for all the samples. One with no batch axis gets a new axis 0, unless no input has one either.
fn predict(program: &Program, given: &[Array]) -> Result<Vec<Array>> {
    let (inputs, outputs) = program.predict_ports().unwrap_or_default();
    let batched = || inputs.iter().zip(given).filter(|(port, _)| port.is_batched);
    let mut runs = None;
    for (port, array) in batched() {
        let (samples, each) = (array.view().shape()[0], port.layout.shape()[0]);
        if samples.checked_rem(each) != Some(0) {
            return Err(format!(
                "the model needs whole batches of {each}, and {:?} has {samples} samples",
                port.name
            ));
        }
        let expected = *runs.get_or_insert(samples / each) * each;
        if samples != expected {
            return Err(format!(
                "{:?} has {samples} samples, and the inputs before it have {expected}",
                port.name
            ));
        }
    }
    let room = |port: &Port| {
        let mut shape = port.layout.shape().to_vec();
        match runs {
            Some(runs) if port.is_batched => shape[0] *= runs,
            Some(runs) => shape.insert(0, runs),
            None => {}
        }
        Array::zeros(port.layout.dtype(), &shape)
            .map_err(|error| format!("the output {:?}: {error}", port.name))
    };
    let mut results: Vec<Array> = outputs.iter().map(room).collect::<Result<_>>()?;
    let mut model = Instance::new(program).map_err(|error| error.to_string())?;
    for run in 0..runs.unwrap_or(1) {
        let part = |(port, array): (&Port, _)| match (port.is_batched, Array::view(array)) {
            (true, all) => all.slice(
                0,
                (run * port.layout.shape()[0]) as isize,
                ((run + 1) * port.layout.shape()[0]) as isize,
                1,
            ),
            (false, all) => Ok(all),
        };
        let parts = inputs.iter().zip(given).map(part).collect::<baretensor::Result<Vec<_>>>();
        let first = batched().next().map_or(0, |(port, _)| run * port.layout.shape()[0]);
        let found = parts
            .and_then(|parts| model.predict(&parts))
            .map_err(|error| format!("sample {first}: {error}"))?;
        for (result, found) in results.iter_mut().zip(&found) {
            let bytes = found.as_bytes();
            result.as_bytes_mut()[run * bytes.len()..][..bytes.len()].copy_from_slice(bytes);
        }
    }
    Ok(results)
}
