//! `baretensor compile`.

use super::boards::Target;
use super::input::File;
use super::text::{about, grouped, printable, table};
use super::{Result, library, output};
use crate::exchange::compiler::{CompileOptions, Loss, Optimizer, Program, Sources, TrainingOptions};
use crate::host::emit::names::check_model_name;
use std::boxed::Box;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

/// Compile a model to C or Rust: constants, and calls that predict and train with them
///
/// For --name net, it writes net.h and net.c, or net.rs, and prints the RAM and the flash that they take.
/// The header's first lines show how to use them.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  baretensor compile model.btm --name net --board m4 -o generated --with-library
  baretensor compile model.btm --name net --board m4 -o generated --train --batch 4 --only head
  baretensor compile model.btm --name net --board m55 -o src --rust --loss cross-entropy --optimizer adam")]
pub struct Arguments {
    /// A model file with a graph
    file: PathBuf,
    /// The folder to write to. It is made if it is missing
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// The identifier that the files' and the calls' names start with
    #[arg(long, value_parser = model_name)]
    name: String,
    /// The core that it will run on, and the firmware's float ABI
    #[arg(long)]
    board: Target,
    /// Add baretensor.h and the board's libbaretensor.a, so that the folder builds with only a C compiler
    #[arg(long, conflicts_with = "rust")]
    with_library: bool,
    /// Write a Rust module instead of C
    #[arg(long)]
    rust: bool,
    /// Add a call that runs built-in inputs, and compares the results with this machine's
    #[arg(long)]
    self_test: bool,
    /// Leave out the passes, which change how some values round, to get the bits of the model's graph
    #[arg(long)]
    no_passes: bool,
    /// Keep the int8 channels that are constant or unread, to measure the kernels alone
    #[arg(long)]
    keep_channels: bool,
    #[command(flatten)]
    training: Training,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training; each option but --batch implies --train")]
struct Training {
    /// Add a call that takes a training step
    #[arg(long)]
    train: bool,
    /// The samples in a step [default: the model's largest batch]
    #[arg(long, value_name = "SIZE")]
    batch: Option<NonZeroUsize>,
    /// Train only the parameters NAME and NAME.*, and leave the rest in flash; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// The loss, for a model that has none
    #[arg(long)]
    loss: Option<Loss>,
    /// The output that --loss is of, if there are several
    #[arg(long, value_name = "NAME", requires = "loss")]
    loss_on: Option<String>,
    /// A fresh optimiser [default: the model's, or else sgd]
    #[arg(long)]
    optimizer: Option<Optimizer>,
    /// The learning rate to start with [default: the model's; else 0.01, or 0.001 for Adam]
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    learning_rate: Option<f32>,
}

fn model_name(name: &str) -> Result<String> {
    check_model_name(name).map(|()| name.into()).map_err(String::from)
}

impl Training {
    fn options(&self) -> Option<TrainingOptions> {
        let Self { train, only, loss, loss_on, optimizer, learning_rate, .. } = self;
        let trains =
            *train || !only.is_empty() || loss.is_some() || optimizer.is_some() || learning_rate.is_some();
        let (only, loss_on) = (only.clone(), loss_on.clone());
        trains.then_some(TrainingOptions {
            only,
            loss: *loss,
            loss_on,
            optimizer: *optimizer,
            learning_rate: *learning_rate,
        })
    }
}

pub fn run(arguments: &Arguments, prebuilt: Option<&Path>) -> Result<()> {
    let (board, folder) = (arguments.board, &arguments.output);
    let library = arguments.with_library.then(|| library::files(prebuilt, board.name, folder)).transpose()?;
    let (file, name) = (File::read_at(&arguments.file, arguments.training.batch)?, &arguments.name);
    let options = CompileOptions {
        board: board.kernels,
        training: arguments.training.options(),
        batch: arguments.training.batch.map(NonZeroUsize::get),
        keeps_channels: arguments.keep_channels,
        without_passes: arguments.no_passes,
    };
    let failed = |error| about(&arguments.file)(format!("cannot compile the model: {error}"));
    let loaded = Program::load(&file.graph()?, &options);
    drop(file);
    let program = loaded.and_then(|loaded| loaded.compile()).map_err(failed)?;
    let sources = Sources::new(&program, name, arguments.self_test).map_err(failed)?;
    let mut files: Vec<(PathBuf, Box<dyn output::Contents>)> = Vec::new();
    for (name, text) in if arguments.rust { sources.rust_texts() } else { sources.c_texts() } {
        let path = folder.join(name);
        output::require_generated(&path)?;
        files.push((path, Box::new(move |writer: &mut dyn Write| write!(writer, "{text}"))));
    }
    for (path, bytes) in library.into_iter().flatten() {
        files.push((path, Box::new(move |writer: &mut dyn Write| writer.write_all(&bytes))));
    }
    files.iter().try_for_each(|(path, _)| output::require_distinct(&arguments.file, path))?;
    output::save_in_folder(folder, &files)?;

    let mut paths: Vec<_> = files.iter().map(|(path, _)| printable(&path.to_string_lossy())).collect();
    let last = paths.pop().unwrap_or_default();
    let paths = if paths.is_empty() { last } else { format!("{} and {last}", paths.join(", ")) };
    let sizes = [
        ("RAM", program.ram_bytes()),
        ("flash: weights", program.weight_bytes()),
        ("flash: steps", program.table_bytes()),
        ("flash: self-test", sources.self_test_bytes()),
    ];
    let rows = sizes
        .iter()
        .filter(|&&(_, bytes)| bytes != 0)
        .map(|&(what, bytes)| vec![what.into(), grouped(bytes)]);
    let mut report = format!(
        "Wrote {paths}, for the {}.\n{}The stack and the kernels' code are beside these.\n",
        board.name,
        table(&["", "bytes"], 1, rows)
    );
    if arguments.with_library {
        report +=
            &format!("Build with: {} -ffunction-sections -fdata-sections -Wl,--gc-sections\n", board.flags);
    }
    output::print(report.as_bytes())
}
