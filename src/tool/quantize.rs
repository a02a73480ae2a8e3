//! `baretensor quantize`.

use super::input::{File, Format};
use super::samples::SampleFiles;
use super::text::{about, grouped, printable};
use super::{Result, output};
use crate::exchange::compiler::{CompileOptions, Program};
use crate::exchange::{self, Array};
use std::format;
use std::io::{IsTerminal, Write, stderr};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;

/// Make a float model's convolutions and linear layers int8, from samples of its inputs
///
/// The inputs and the outputs stay as they are. It prints each layer's error on the samples, and how often
/// the top class still agrees.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  baretensor quantize model.btm --calibration images.npy -o int8.btm
  baretensor quantize model.onnx --calibration windows.npy --keep head -o int8.btm")]
pub struct Arguments {
    /// A model with a graph
    file: PathBuf,
    /// A .npy file with a few hundred typical samples along axis 0; one for each input, in order, or one .npz archive
    #[arg(long, value_name = "FILE", required = true)]
    calibration: Vec<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Leave the layers NAME and NAME.* in f32, where they can train; may be repeated
    #[arg(long, value_name = "NAME")]
    keep: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { file: path, calibration, output: target, keep } = arguments;
    output::require_extension(target, &[Format::Model.extension()])?;
    calibration.iter().chain([path]).try_for_each(|input| output::require_distinct(input, target))?;
    let file = File::read(path)?;
    let model = file.graph()?;
    let options = CompileOptions { without_passes: true, ..CompileOptions::default() };
    let program = Program::compile(&model, &options).map_err(about(path))?;
    let (inputs, _) = program.predict_ports().ok_or("the model has no named output")?;
    let files = SampleFiles::read(inputs, calibration, "give --calibration for each input")?;
    let samples = files.samples(inputs)?.to_arrays().map_err(|error| error.to_string())?;
    drop(files);
    let samples: Vec<_> = samples.iter().map(Array::view).collect();
    let keep: Vec<&str> = keep.iter().map(String::as_str).collect();

    let outcome = exchange::quantize(&model, &samples, &keep, |done, all| {
        if 100 * done / all != 100 * (done - 1) / all {
            show(&format!("Running the samples: {}%", 100 * done / all));
        }
        ControlFlow::Continue(())
    });
    show("");
    let (bytes, report) = outcome.map_err(about(path))?;
    output::save(target, &bytes)?;
    let (name, sizes) = (printable(&target.to_string_lossy()), [bytes.len(), file.size()].map(grouped));
    let text = format!("Wrote {name}: {} bytes, from {}.\n{report}", sizes[0], sizes[1]);
    if target == Path::new("-") {
        stderr().write_all(text.as_bytes()).map_err(|error| format!("standard error: {error}"))
    } else {
        output::print(text.as_bytes())
    }
}

/// Replaces the last line of a terminal.
fn show(line: &str) {
    if stderr().is_terminal() {
        // Progress that cannot be shown is no loss.
        let _ = write!(stderr(), "\r{line:30}\r");
    }
}
