//! `baretensor plan`: all of the RAM, and the arena over time, as an SVG.

mod arena;
mod ram;
mod raster;
mod svg;

use super::input::File;
use super::loading::{Loading, Purpose};
use super::text::{about, clipped, grouped};
use super::{Result, output};
use crate::host::inspection::Inspection;
use std::format;
use std::path::PathBuf;
use std::string::String;
use svg::{LEFT, RIGHT, escaped};

/// Draw a model's memory plan as an SVG
///
/// A bar divides all of the RAM on a 32-bit target. Below it is the arena: ops run from left to right, and
/// bytes go upwards. Each box is one value, from the op that computes it to the last op that reads it.
/// A browser shows a box's details when you point at it.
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

pub fn run(arguments: &Arguments) -> Result<()> {
    output::require_distinct(&arguments.file, &arguments.output)?;
    output::require_extension(&arguments.output, &["svg"])?;
    let file = File::read_at(&arguments.file, arguments.loading.batch)?;
    let contents = file.contents()?;
    let model = contents.with_graph().ok_or("the file holds no graph, so it has no memory plan");
    let model = model.map_err(about(&arguments.file))?;
    let trains = arguments.train || arguments.loading.concerns_training();
    let purpose = if trains { Purpose::Train } else { Purpose::Predict };
    let loaded = arguments.loading.load(model, purpose).map_err(about(&arguments.file))?;
    let title = format!(
        "{} bytes of RAM to {} at a batch of {} ({})",
        grouped(loaded.ram_bytes()),
        purpose.verb(),
        arguments.loading.largest_batch(model),
        clipped(&arguments.file.file_name().unwrap_or_default().to_string_lossy(), 32)
    );
    output::save(&arguments.output, draw(&loaded, &title).as_bytes())
}

fn draw(loaded: &Inspection, title: &str) -> String {
    let chart = arena::Chart::new(loaded);
    let (width, height, title) = (LEFT + chart.width + RIGHT, arena::BOTTOM, escaped(title));
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' \
         font-family='sans-serif' font-size='11' fill='#222'>\n<title>{title}</title>\n\
         <rect width='{width}' height='{height}' fill='#fff'/>\n\
         <text x='{LEFT}' y='32' font-size='15' font-weight='bold'>{title}</text>\n{}{}</svg>\n",
        ram::draw(loaded, chart.width),
        chart.draw()
    )
}
