//! The bar that divides all of the RAM.

use super::svg::{LEFT, Rectangle, colour, legend};
use crate::host::inspection::{Inspection, Role};
use crate::tool::text::grouped;
use std::format;
use std::string::String;

const LEGEND: f64 = 58.0;
const TOP: f64 = 68.0;
const HEIGHT: f64 = 30.0;
/// Where the arena's part of the bar has widened to the chart's width.
pub const BOTTOM: f64 = 124.0;

pub fn draw(loaded: &Inspection, width: f64) -> String {
    let state = loaded.optimizer_bytes();
    let parts = [
        ("tensor_graph_t", loaded.graph_bytes, "#8c8c8c"),
        ("node storage", loaded.storage_bytes, "#d6d6d6"),
        ("weights in RAM", loaded.weight_bytes, "#d4b9da"),
        ("optimiser state", state, colour(Role::Update)),
        (if state == 0 { "arena" } else { "rest of the arena" }, loaded.arena_bytes - state, "#fdf0b0"),
    ];
    let scaled = |bytes: usize| width * bytes as f64 / loaded.ram_bytes() as f64;
    let parts = parts.into_iter().filter(|&(_, bytes, _)| bytes != 0);
    let caption = |name: &str, bytes: usize| format!("{name} {}", grouped(bytes));

    let mut svg =
        legend(LEFT, LEGEND, parts.clone().map(|(name, bytes, colour)| (colour, caption(name, bytes))));
    let (right, mut x) = (LEFT + width, LEFT);
    svg += &format!(
        "<path d='M{:.1} {}H{right}V{BOTTOM}H{LEFT}Z' fill='#f1f1f1'/>\n<g id='ram'>\n",
        right - scaled(loaded.arena_bytes),
        TOP + HEIGHT
    );
    for (name, bytes, colour) in parts {
        let (part, caption) =
            (Rectangle { x, y: TOP, width: scaled(bytes), height: HEIGHT }, caption(name, bytes));
        let label = part.label(&[caption.clone(), name.into()]);
        svg += &format!("<g><title>{caption}</title>{}{label}</g>\n", part.draw(colour));
        x += part.width;
    }
    svg + "</g>\n"
}
