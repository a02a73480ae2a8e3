//! The command-line tool, which the executable and the Python package both call. It is no part of the API.
#![forbid(unsafe_code)]

mod boards;
mod compile;
mod convert;
mod embed;
mod input;
mod inspect;
mod library;
mod loading;
mod output;
mod plan;
mod quantize;
mod run;
mod samples;
mod text;

use crate::exchange::Array;
use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::format;
use std::path::Path;
use std::string::String;

/// An error is a sentence for the user.
type Result<T> = std::result::Result<T, String>;

/// Compiles, runs, inspects and converts the models of baretensor, the tensor library for firmware.
///
/// It reads model files, .tflite, .onnx, safetensors, torch.save, .npz and .npy, and tells them apart by their contents.
/// An output file is written whole or not at all, and never over an input or under another format's extension.
#[derive(Parser)]
#[command(
    name = "baretensor",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  baretensor compile model.btm --name net --board m4 -o generated
  baretensor run model.btm images.npy -o logits.npy
  baretensor quantize model.btm --calibration images.npy -o int8.btm
  baretensor inspect model.btm
  baretensor plan model.btm --train -o plan.svg
  baretensor convert weights.safetensors --floats f32 -o weights.btm
  baretensor embed model.btm -o model.h"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Compile(compile::Arguments),
    Run(run::Arguments),
    Quantize(quantize::Arguments),
    Inspect(inspect::Arguments),
    Plan(plan::Arguments),
    Convert(convert::Arguments),
    Embed(embed::Arguments),
}

/// The first of the arguments is the command's own name. Gives the exit status, or exits for help or a wrong command line.
/// `prebuilt` is where an install keeps its archives.
pub fn execute(arguments: impl IntoIterator<Item = OsString>, prebuilt: Option<&Path>) -> u8 {
    let outcome = match Arguments::parse_from(arguments).command {
        Command::Compile(arguments) => compile::run(&arguments, prebuilt),
        Command::Run(arguments) => run::run(&arguments),
        Command::Quantize(arguments) => quantize::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Plan(arguments) => plan::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Embed(arguments) => embed::run(&arguments),
    };
    outcome.inspect_err(|message| output::tell("error", message)).is_err().into()
}

/// The model file of any model that the tool reads.
pub fn read_model(path: &Path) -> Result<Array> {
    input::File::read(path)?.into_graph()
}

/// Writes a whole model file or nothing, and never over `source`.
pub fn save_model(path: &Path, bytes: &[u8], source: Option<&Path>) -> Result<()> {
    output::require_extension(path, &[input::Format::Model.extension()])?;
    source.map_or(Ok(()), |source| output::require_distinct(source, path))?;
    output::save(path, bytes)
}
