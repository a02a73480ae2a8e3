//! `baretensor inspect`.

mod groups;
mod ops;
pub mod peak;
mod tensors;

use super::input::File;
use super::loading::{Loading, Purpose};
use super::text::{about, clipped, grouped, printable, table, typed_shape};
use super::{Result, output};
use crate::format::Model;
use crate::host::inspection::Inspection;
use std::path::PathBuf;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

/// List a file's tensors and, for a graph, its ops, multiply-adds and exact RAM
///
/// The RAM figures are for a 32-bit target, and come from the library's own loader and planner.
/// They leave out the inputs, which the firmware holds, and the stack. A large model is summarised.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  baretensor inspect weights.safetensors
  baretensor inspect model.btm --batch 4 --only head --optimizer sgd")]
pub struct Arguments {
    /// A model, or a safetensors, torch.save, .npz or .npy file
    file: PathBuf,
    /// List every tensor and node, and the values at the arena's peak, with no summary
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    loading: Loading,
}

/// More tensors or ops than this are summarised.
const MOST_ROWS: usize = 60;
/// More inputs or outputs than this are only counted.
const MOST_LISTED: usize = 8;
/// The most letters of a name in a summary.
const SHORT_NAME: usize = 48;
/// The most letters in a line of metadata, without --all.
const SHORT_LINE: usize = 160;

pub fn run(arguments: &Arguments) -> Result<()> {
    let file = File::read_at(&arguments.file, arguments.loading.batch)?;
    let contents = file.contents()?;
    let survey = arguments.loading.survey(contents.with_graph()).map_err(about(&arguments.file))?;

    let (entries, metadata) = contents.entries().map_err(about(&arguments.file))?;
    let readable: Vec<_> = entries.iter().filter_map(|&(name, tensor)| Some((name, tensor.ok()?))).collect();
    let faults = entries.iter().filter_map(|(_, tensor)| Some(tensor.err()?.to_string()));

    let path = printable(&arguments.file.to_string_lossy());
    let mut sections = vec![
        format!("{path}: a {} of {} bytes\n", file.kind(), grouped(file.size())),
        tensors::section(&readable, arguments.all),
    ];
    sections.extend(lines("Not readable", faults.collect(), arguments.all));
    let pairs = metadata.iter().map(|(key, value)| format!("{key}: {value}"));
    sections.extend(lines("Metadata", pairs.collect(), arguments.all));
    if let Some(model) = contents.with_graph() {
        sections.push(interface(model, &arguments.loading, arguments.all));
        // Loaded to train, the graph has every op.
        if let Some((_, fullest)) = survey.last() {
            let batch = arguments.loading.largest_batch(model);
            let is_large = ops::forward(fullest).count() > MOST_ROWS;
            sections.extend(if is_large && !arguments.all {
                ops::summary(fullest, batch)
            } else {
                ops::listing(fullest, batch, arguments.all)
            });
            if is_large || arguments.all {
                let peaks =
                    survey.iter().map(|(purpose, loaded)| peak::section(*purpose, loaded, arguments.all));
                sections.extend(peaks.flatten());
            }
            sections
                .push(format!("RAM in bytes on a 32-bit target, at a batch of {batch}\n{}", costs(&survey)));
        }
    }
    output::print(sections.join("\n").as_bytes())
}

/// A section of text from the file, if it has any.
fn lines(title: &str, lines: Vec<String>, all: bool) -> Option<String> {
    let shown = if all { lines.len() } else { lines.len().min(MOST_ROWS) };
    let mut text = format!("{title}\n");
    for line in &lines[..shown] {
        text += &format!("  {}\n", if all { printable(line) } else { clipped(line, SHORT_LINE) });
    }
    if shown < lines.len() {
        text += &format!("  and {} more, which --all lists\n", grouped(lines.len() - shown));
    }
    (!lines.is_empty()).then_some(text)
}

fn interface(model: &Model, loading: &Loading, all: bool) -> String {
    let list = |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };
    let first_few = |mut items: Vec<String>| {
        if !all && items.len() > MOST_LISTED {
            let rest = items.drain(MOST_LISTED..).count();
            items.push(format!("and {} more, which --all lists", grouped(rest)));
        }
        list(items)
    };
    let shown = |name| if all { printable(name) } else { clipped(name, SHORT_NAME) };
    let inputs = model.inputs().map(|(name, layout)| format!("{} {}", shown(name), typed_shape(&layout)));
    let optimizer =
        model.optimizer().map(|(name, options)| format!("{name}, learning rate {}", options.learning_rate));
    let loader_ops = |purpose| list(loading.ops(model, purpose).into_iter().map(String::from).collect());
    let mut rows = vec![
        ("inputs", first_few(inputs.collect())),
        ("outputs", first_few(model.outputs().map(shown).collect())),
        ("optimiser", list(optimizer.into_iter().collect())),
        ("loader ops to predict", loader_ops(Purpose::Predict)),
    ];
    if model.optimizer().is_some() {
        rows.push(("loader ops to train", loader_ops(Purpose::Train)));
    }
    rows.iter().fold("Graph\n".into(), |text, (label, value)| text + &format!("  {label:<23}{value}\n"))
}

fn costs(survey: &[(Purpose, Inspection)]) -> String {
    let row = |label: &str, figure: fn(&Inspection) -> usize| {
        [label.into()].into_iter().chain(survey.iter().map(|(_, loaded)| grouped(figure(loaded)))).collect()
    };
    let rows = [
        row("tensor_graph_t", |loaded| loaded.graph_bytes),
        row("node storage", |loaded| loaded.storage_bytes),
        row("weights in RAM", |loaded| loaded.weight_bytes),
        row("arena", |loaded| loaded.arena_bytes),
        row("total", Inspection::ram_bytes),
    ];
    let heading: Vec<&str> =
        [""].into_iter().chain(survey.iter().map(|(purpose, _)| purpose.verb())).collect();
    let mut text = table(&heading, survey.len(), rows) + "\n";
    for (purpose, loaded) in survey {
        let work = loaded.multiply_adds;
        text += &format!("Multiply-adds to {} on one batch: {}\n", purpose.verb(), grouped(work));
        if i32::try_from(loaded.ram_bytes()).is_err() {
            text += &format!("No 32-bit target has the RAM to {}.\n", purpose.verb());
        }
    }
    text
}
