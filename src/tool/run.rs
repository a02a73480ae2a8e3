//! `baretensor run`.

use super::input::{File, Format};
use super::samples::SampleFiles;
use super::text::about;
use super::{Result, convert, output};
use crate::exchange::compiler::{CompileOptions, Instance, Port, Program};
use crate::host::files::{Metadata, NamedTensor};
use crate::host::program::samples::listed;
use std::format;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::string::ToString;
use std::vec::Vec;

/// Predict on this machine, with the program that `compile` gives firmware
///
/// Each input holds any number of samples along axis 0. They are taken in order, so a recurrent state
/// carries from one to the next.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  baretensor run model.btm images.npy -o logits.npy
  baretensor run model.btm inputs.npz -o outputs.safetensors
  baretensor run model.btm audio.npy mask.npy -o scores.npy -o features.npy")]
pub struct Arguments {
    /// A model file with a graph
    file: PathBuf,
    /// A .npy file for each of the model's inputs, in order; or one .npz archive, whose arrays have their names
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
    let loaded = Program::load(&file.graph()?, &options);
    drop(file);
    let program = loaded.and_then(|loaded| loaded.compile()).map_err(about(&arguments.file))?;
    let (inputs, outputs) = program.predict_ports().ok_or("the model has no named output")?;
    let format = check_outputs(arguments, outputs)?;
    let files =
        SampleFiles::read(inputs, &arguments.inputs, "the model needs a .npy file for each of its inputs")?;
    let mut model = Instance::new(&program).map_err(|error| error.to_string())?;
    let results = model.predict_all(&files.samples(inputs)?, &mut |_, _| ControlFlow::Continue(()));
    let results = results.map_err(|error| error.to_string())?;

    let named: Vec<NamedTensor> =
        outputs.iter().zip(&results).map(|(port, result)| (&port.name[..], Ok(result.view()))).collect();
    let parts = named.chunks(if format == Format::Npy { 1 } else { named.len() }).zip(&arguments.output);
    let no_metadata = Metadata::new();
    let mut files = Vec::new();
    for (part, path) in parts {
        let encoded = convert::encode(format, convert::stored(part, None)?, &no_metadata)?;
        files.push((path.clone(), move |writer: &mut dyn Write| encoded.write(writer)));
    }
    output::save_all(&files)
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
