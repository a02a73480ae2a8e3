//! `baretensor inspect`.

use crate::input::File;
use crate::loading::{Loading, Purpose};
use crate::text::{about, grouped, printable, table, typed_shape};
use crate::{Result, output};
use baretensor::Tensor;
use baretensor::exchange::inspection::{Inspection, Role};
use baretensor::format::Model;
use std::path::PathBuf;

/// List a file's tensors and, for a graph, its ops, multiply-adds and exact RAM
///
/// The RAM figures are for a 32-bit target, and come from the library's own loader and planner.
/// They leave out the inputs, which the firmware holds, and the stack.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  baretensor inspect weights.safetensors
  baretensor inspect model.btm --batch 4 --only head --optimizer sgd")]
pub struct Arguments {
    /// A model, safetensors or .npy file
    file: PathBuf,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let file = File::read(&arguments.file)?;
    let contents = file.contents()?;
    let survey = arguments.loading.survey(contents.with_graph()).map_err(about(&arguments.file))?;

    let path = printable(&arguments.file.to_string_lossy());
    let mut sections = vec![
        format!("{path}: a {} of {} bytes\n", contents.format().name(), grouped(file.size())),
        tensors(&contents.tensors()),
    ];
    if let Some(model) = contents.with_graph() {
        sections.push(interface(model, &arguments.loading));
        // Loaded to train, the graph has every op.
        if let Some((_, fullest)) = survey.last() {
            let batch = arguments.loading.largest_batch(model);
            sections.push(format!("Ops, at a batch of {batch}\n{}", ops(fullest)));
            sections
                .push(format!("RAM in bytes on a 32-bit target, at a batch of {batch}\n{}", costs(&survey)));
        }
    }
    output::print(sections.join("\n").as_bytes())
}

fn tensors(tensors: &[(&str, Tensor)]) -> String {
    let sizes = |tensor: &Tensor| {
        let layout = tensor.descriptor();
        [layout.len(), layout.len() * layout.dtype().size()]
    };
    let row = |name: String, shape: String, [values, bytes]: [usize; 2]| {
        vec![name, shape, grouped(values), grouped(bytes)]
    };
    let totals = [0, 1].map(|column| tensors.iter().map(|(_, tensor)| sizes(tensor)[column]).sum());
    let rows = tensors
        .iter()
        .map(|(name, tensor)| row(printable(name), typed_shape(tensor.descriptor()), sizes(tensor)));
    let rows = rows.chain([row(format!("{} in all", tensors.len()), String::new(), totals)]);
    format!("Tensors\n{}", table(&["name", "type", "values", "bytes"], 2, rows))
}

fn interface(model: &Model, loading: &Loading) -> String {
    let list = |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };
    let inputs = model.inputs().map(|(name, layout)| format!("{} {}", printable(name), typed_shape(&layout)));
    let optimizer =
        model.optimizer().map(|(name, options)| format!("{name}, learning rate {}", options.learning_rate));
    let loader_ops = |purpose| list(loading.ops(model, purpose).into_iter().map(String::from).collect());
    let mut rows = vec![
        ("inputs", list(inputs.collect())),
        ("outputs", list(model.outputs().map(printable).collect())),
        ("optimiser", list(optimizer.into_iter().collect())),
        ("loader ops to predict", loader_ops(Purpose::Predict)),
    ];
    if model.optimizer().is_some() {
        rows.push(("loader ops to train", loader_ops(Purpose::Train)));
    }
    rows.iter().fold("Graph\n".into(), |text, (label, value)| text + &format!("  {label:<23}{value}\n"))
}

fn ops(inspection: &Inspection) -> String {
    let forward: Vec<usize> =
        (0..inspection.nodes.len()).filter(|&index| inspection.nodes[index].role == Role::Forward).collect();
    let label = |index: &usize| match (inspection.nodes[*index].name.as_str(), forward.binary_search(index)) {
        ("", Ok(position)) => format!("%{}", position + 1),
        (name, _) => printable(name),
    };
    let rows = forward.iter().map(|index| {
        let node = &inspection.nodes[*index];
        let operands: Vec<String> = node.operands.iter().map(label).collect();
        let work = if node.multiply_adds == 0 { String::new() } else { grouped(node.multiply_adds) };
        vec![label(index), format!("{}({})", node.op, operands.join(", ")), typed_shape(&node.layout), work]
    });
    table(&["result", "op", "type", "multiply-adds"], 1, rows)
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
