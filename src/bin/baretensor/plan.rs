//! `baretensor plan`: the arena over time, as an SVG.

use crate::input::File;
use crate::loading::{Loading, Purpose};
use crate::text::{about, grouped, printable, typed_shape};
use crate::{Result, output};
use baretensor::exchange::inspection::{InspectedNode, Inspection, Role};
use std::path::PathBuf;

/// Draw a model's memory plan as an SVG
///
/// Ops run from left to right, and the arena's bytes go upwards. Each box is one value, from the op that
/// computes it to the last op that reads it. A browser shows a box's details when you point at it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  baretensor plan model.btm -o predict.svg
  baretensor plan model.btm --train --batch 4 -o train.svg")]
pub struct Arguments {
    /// A model file with a graph
    file: PathBuf,
    /// The .svg file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Draw the plan for training, not for predicting; --only and --optimizer imply it
    #[arg(long)]
    train: bool,
    #[command(flatten)]
    loading: Loading,
}

const LEFT: f64 = 84.0;
const RIGHT: f64 = 24.0;
const TOP: f64 = 92.0;
const PLOT_HEIGHT: f64 = 440.0;
const LEAST_PLOT_WIDTH: f64 = 720.0;
const LEAST_COLUMN_WIDTH: f64 = 22.0;
/// Room for the ops' names.
const BOTTOM: f64 = 140.0;
/// A generous mean for the font, since an SVG cannot measure its text.
const LETTER_WIDTH: f64 = 6.6;

const LEGEND: [(Role, &str, &str); 3] = [
    (Role::Forward, "forward values", "#9ecae9"),
    (Role::Gradient, "gradients", "#ffbf79"),
    (Role::Update, "optimiser state", "#b5dba5"),
];

pub fn run(arguments: &Arguments) -> Result<()> {
    output::require_distinct(&arguments.file, &arguments.output)?;
    output::require_extension(&arguments.output, &["svg"])?;
    let file = File::read(&arguments.file)?;
    let contents = file.contents()?;
    let model = contents.with_graph().ok_or("the file holds no graph, so it has no memory plan");
    let model = model.map_err(about(&arguments.file))?;
    let trains = arguments.train || arguments.loading.concerns_training();
    let purpose = if trains { Purpose::Train } else { Purpose::Predict };
    let loaded = arguments.loading.load(model, purpose).map_err(about(&arguments.file))?;
    let title = format!(
        "An arena of {} bytes to {} at a batch of {} ({})",
        grouped(loaded.arena_bytes),
        purpose.verb(),
        arguments.loading.largest_batch(model),
        arguments.file.file_name().unwrap_or_default().to_string_lossy()
    );
    output::save(&arguments.output, Chart::new(&loaded).draw(&title).as_bytes())
}

struct Chart<'a> {
    plan: &'a Inspection,
    /// The nodes that get a column: all but inputs and tensors.
    columns: Vec<usize>,
    plot_width: f64,
    column_width: f64,
}

impl<'a> Chart<'a> {
    fn new(plan: &'a Inspection) -> Self {
        let is_op = |&index: &usize| !matches!(plan.nodes[index].role, Role::Input | Role::Tensor);
        let columns: Vec<usize> = (0..plan.nodes.len()).filter(is_op).collect();
        let count = columns.len().max(1) as f64;
        let plot_width = LEAST_PLOT_WIDTH.max(count * LEAST_COLUMN_WIDTH);
        Self { plan, columns, plot_width, column_width: plot_width / count }
    }

    /// The left edge of the first column from this node on.
    fn x(&self, node: usize) -> f64 {
        LEFT + self.columns.partition_point(|&column| column < node) as f64 * self.column_width
    }

    fn y(&self, offset: usize) -> f64 {
        TOP + PLOT_HEIGHT * (1.0 - offset as f64 / self.plan.arena_bytes.max(1) as f64)
    }

    fn draw(&self, title: &str) -> String {
        let (width, height) = (LEFT + self.plot_width + RIGHT, TOP + PLOT_HEIGHT + BOTTOM);
        let title = escaped(title);
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' \
             font-family='sans-serif' font-size='11' fill='#222'>\n<title>{title}</title>\n\
             <rect width='{width}' height='{height}' fill='#fff'/>\n\
             <text x='{LEFT}' y='32' font-size='15' font-weight='bold'>{title}</text>\n{}{}{}</svg>\n",
            self.legend(),
            self.axes(),
            self.values()
        )
    }

    fn owners(&self) -> impl Iterator<Item = (usize, &InspectedNode)> {
        self.plan.nodes.iter().enumerate().filter(|(_, node)| !node.arena.is_empty())
    }

    fn legend(&self) -> String {
        let shown = LEGEND.iter().filter(|(role, ..)| self.owners().any(|(_, node)| node.role == *role));
        let entries = shown.zip(0..).map(|((_, label, colour), position)| {
            let x = LEFT + 130.0 * f64::from(position);
            format!(
                "<rect x='{x}' y='50' width='12' height='12' fill='{colour}' stroke='#555' stroke-width='0.6'/>\
                 <text x='{}' y='60'>{label}</text>\n",
                x + 18.0
            )
        });
        entries.collect()
    }

    fn axes(&self) -> String {
        let (label_x, right, bottom) = (LEFT - 8.0, LEFT + self.plot_width, TOP + PLOT_HEIGHT);
        let mut svg = format!("<text x='{label_x}' y='{}' text-anchor='end'>bytes</text>\n", TOP - 14.0);
        let size = self.plan.arena_bytes;
        let step = (size / 8).next_power_of_two().max(16);
        // A round tick would collide with the last one, which is the arena's size.
        for offset in (0..size - size / 25).step_by(step).chain([size]) {
            let y = self.y(offset);
            svg += &format!(
                "<path d='M{LEFT} {y:.1}H{right}' stroke='#ddd'/>\
                 <text x='{label_x}' y='{:.1}' text-anchor='end'>{}</text>\n",
                y + 4.0,
                grouped(offset)
            );
        }
        for &node in &self.columns {
            let x = self.x(node) + self.column_width / 2.0;
            svg += &format!(
                "<text transform='translate({:.1} {}) rotate(-60)' text-anchor='end'>{}</text>\n",
                x + 3.0,
                bottom + 10.0,
                escaped(&self.plan.nodes[node].op)
            );
        }
        svg
    }

    fn values(&self) -> String {
        let mut svg = String::new();
        for (index, node) in self.owners() {
            // An op that works in place takes the memory over in its own column.
            let successor = &self.plan.nodes[node.lifetime.end - 1];
            let is_taken_over = node.lifetime.end - 1 != index && successor.arena == node.arena;
            let end = node.lifetime.end - usize::from(is_taken_over);
            let (x, y) = (self.x(node.lifetime.start), self.y(node.arena.end));
            let (width, height) = (self.x(end) - x, self.y(node.arena.start) - y);
            let name = self.name(node);
            let colour = LEGEND.iter().find(|(role, ..)| *role == node.role).map_or("#ccc", |entry| entry.2);
            let size = grouped(node.arena.len());
            let details = format!(
                "{name}: {}, {size} bytes at {}",
                typed_shape(&node.layout),
                grouped(node.arena.start)
            );
            svg += &format!(
                "<g><title>{}</title><rect x='{x:.1}' y='{y:.2}' width='{width:.1}' height='{height:.2}' \
                 fill='{colour}' stroke='#555' stroke-width='0.6'/>{}</g>\n",
                escaped(&details),
                label(
                    &[format!("{name} {size}"), name, size],
                    [x + width / 2.0, y + height / 2.0],
                    width,
                    height
                )
            );
        }
        svg
    }

    fn name(&self, node: &InspectedNode) -> String {
        let first = node.operands.first().map(|&operand| &self.plan.nodes[operand]);
        match first {
            _ if !node.name.is_empty() => printable(&node.name),
            Some(first) if node.role == Role::Update && first.role == Role::Tensor => {
                format!("{}({})", node.op, printable(&first.name))
            }
            _ => node.op.clone(),
        }
    }
}

/// The first of `choices` that fits in a box, across it or upright.
fn label(choices: &[String], [x, y]: [f64; 2], width: f64, height: f64) -> String {
    let fitting = choices.iter().find_map(|text| {
        let length = text.chars().count() as f64 * LETTER_WIDTH + 4.0;
        let ways = [(0, width, height), (-90, height, width)];
        ways.into_iter()
            .find(|&(_, along, across)| length <= along && across >= 12.0)
            .map(|way| (text, way.0))
    });
    fitting.map_or_else(String::new, |(text, angle)| {
        format!(
            "<text transform='translate({x:.1} {y:.1}) rotate({angle})' y='4' text-anchor='middle'>{}</text>",
            escaped(text)
        )
    })
}

/// Text for between tags. No name from a file goes in an attribute.
fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
