//! The chart of the arena over time.

use super::svg::{LEFT, ROLES, Rectangle, colour, escaped, legend, length, text};
use super::{ram, raster};
use crate::host::inspection::{InspectedNode, Inspection, Role};
use crate::tool::inspect::peak::{kind, largest_shares};
use crate::tool::text::{clipped, grouped, typed_shape};
use std::format;
use std::string::String;
use std::vec::Vec;

const HEADING: f64 = ram::BOTTOM + 20.0;
const LINE: f64 = 18.0;
const TOP: f64 = HEADING + 2.0 * LINE + 22.0;
const HEIGHT: f64 = 450.0;
/// The picture's height, with room for the columns' labels.
pub const BOTTOM: f64 = TOP + HEIGHT + 200.0;
const LEAST_WIDTH: f64 = 900.0;
const MOST_WIDTH: f64 = 1440.0;
const COLUMN_WIDTH: f64 = 22.0;
/// The least distance between two columns' labels.
const LABEL_SPACING: f64 = 14.0;
/// The most letters of a label, and of a name in a box's details.
const LABEL_LETTERS: usize = 32;
const DETAIL_LETTERS: usize = 160;
/// Beyond this many values, the smaller ones are merged.
const MOST_BOXES: usize = 400;
/// The least width and height of a box that is then drawn by itself.
const LEAST_SIDE: f64 = 4.0;

pub struct Chart<'a> {
    plan: &'a Inspection,
    /// The nodes that get a column.
    columns: Vec<usize>,
    pub width: f64,
    column_width: f64,
}

impl<'a> Chart<'a> {
    pub fn new(plan: &'a Inspection) -> Self {
        let does_work = |&index: &usize| plan.nodes[index].is_op() && plan.nodes[index].op != "end";
        let columns: Vec<usize> = (0..plan.nodes.len()).filter(does_work).collect();
        let count = columns.len().max(1) as f64;
        let width = (count * COLUMN_WIDTH).clamp(LEAST_WIDTH, MOST_WIDTH);
        Self { plan, columns, width, column_width: width / count }
    }

    pub fn draw(&self) -> String {
        let (boxes, merged) = self.values();
        let area = Rectangle { x: LEFT, y: TOP, width: self.width, height: HEIGHT };
        let mut svg = self.heading(merged.len()) + &self.axes();
        if !merged.is_empty() {
            svg += &raster::draw(area, merged.iter().map(|node| (self.place(node), node.role)));
        }
        svg += "<g id='values'>\n";
        svg.extend(boxes.iter().map(|node| self.value(node)));
        svg + "</g>\n" + &self.peak().unwrap_or_default()
    }

    /// The left edge of the first column from this node on.
    fn x(&self, node: usize) -> f64 {
        LEFT + self.columns.partition_point(|&column| column < node) as f64 * self.column_width
    }

    fn y(&self, offset: usize) -> f64 {
        TOP + HEIGHT * (1.0 - offset as f64 / self.plan.arena_bytes.max(1) as f64)
    }

    fn place(&self, node: &InspectedNode) -> Rectangle {
        let (x, y) = (self.x(node.lifetime.start), self.y(node.arena.end));
        Rectangle { x, y, width: self.x(node.lifetime.end) - x, height: self.y(node.arena.start) - y }
    }

    fn owners(&self) -> impl Iterator<Item = &'a InspectedNode> + use<'a> {
        self.plan.nodes.iter().filter(|node| !node.arena.is_empty())
    }

    /// The values that get a box of their own, and those that are merged.
    fn values(&self) -> (Vec<&'a InspectedNode>, Vec<&'a InspectedNode>) {
        if self.owners().count() <= MOST_BOXES {
            return (self.owners().collect(), Vec::new());
        }
        let (mut boxes, mut merged): (Vec<_>, Vec<_>) = self.owners().partition(|node| {
            let place = self.place(node);
            place.width.min(place.height) >= LEAST_SIDE
        });
        boxes.sort_by_key(|node| std::cmp::Reverse(node.arena.len()));
        merged.extend(boxes.drain(MOST_BOXES.min(boxes.len())..));
        (boxes, merged)
    }

    /// One column in this many has a label. A prime seldom keeps landing on one op of a repeated block.
    fn label_step(&self) -> usize {
        if self.column_width >= LABEL_SPACING {
            return 1;
        }
        let least = (2.0 * LABEL_SPACING / self.column_width).ceil() as usize;
        (least..).find(|&step| (2..step).all(|factor| step % factor != 0)).unwrap_or(least)
    }

    fn heading(&self, merged: usize) -> String {
        let (size, ops) = (grouped(self.plan.arena_bytes), grouped(self.columns.len()));
        let mut heading = format!("The arena's {size} bytes, over {ops} ops.");
        if self.label_step() > 1 {
            heading += &format!(" One op in {} is labelled.", self.label_step());
        }
        if merged != 0 {
            heading += &format!(" {} small values are merged.", grouped(merged));
        }
        let shown = ROLES.into_iter().filter(|&role| self.owners().any(|node| node.role == role));
        format!("<text x='{LEFT}' y='{HEADING}' font-weight='bold'>{heading}</text>\n")
            + &legend(LEFT, HEADING + LINE, shown.map(|role| (colour(role), kind(role).into())))
    }

    fn axes(&self) -> String {
        let (label_x, right, bottom) = (LEFT - 8.0, LEFT + self.width, TOP + HEIGHT);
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
        for &node in self.columns.iter().step_by(self.label_step()) {
            svg += &format!(
                "<text transform='translate({:.1} {}) rotate(-60)' text-anchor='end'>{}</text>\n",
                self.x(node) + self.column_width / 2.0 + 3.0,
                bottom + 10.0,
                escaped(&label(&self.plan.nodes[node]))
            );
        }
        svg
    }

    /// A mark above the fullest column, and a line with as many of its largest shares as fit.
    fn peak(&self) -> Option<String> {
        let at = self.plan.peak()?;
        let mut line = format!("Fullest at {}.", label(&self.plan.nodes[at]));
        for (rank, share) in largest_shares(self.plan, at, 4).0.iter().enumerate() {
            let start = if rank == 0 { " Largest there:" } else { ";" };
            let part = format!("{start} {} of {}, {}", share.kind, share.layer, grouped(share.bytes));
            if length(&line) + length(&part) > self.width {
                break;
            }
            line += &part;
        }
        let mark = |x: f64, y: f64| format!("<path d='M{x:.1} {y}l-5 -8h10Z' fill='#c0392b'/>\n");
        let y = HEADING + 2.0 * LINE;
        let column = mark(self.x(at) + self.column_width / 2.0, TOP - 2.0);
        Some(mark(LEFT + 6.0, y) + &text(LEFT + 17.0, y, &line) + &column)
    }

    fn value(&self, node: &InspectedNode) -> String {
        let (place, size) = (self.place(node), grouped(node.arena.len()));
        let parameter = node.operands.first().map(|&operand| &self.plan.nodes[operand]);
        let parameter = parameter.filter(|first| node.role == Role::Update && first.role == Role::Tensor);
        let owner = &parameter.unwrap_or(node).layer;
        let mut details = format!("{}: {}", clipped(owner, DETAIL_LETTERS), node.op);
        if !node.name.is_empty() && node.name != node.layer {
            details += &format!(" -> {}", clipped(&node.name, DETAIL_LETTERS));
        }
        details += &format!(", {}, {size} bytes at {}", typed_shape(&node.layout), grouped(node.arena.start));
        let name = clipped(owner, 2 * LABEL_LETTERS);
        format!(
            "<g><title>{}</title>{}{}</g>\n",
            escaped(&details),
            place.draw(colour(node.role)),
            place.label(&[format!("{name} {size}"), name, size])
        )
    }
}

/// A column's layer, and what it does there unless the layer's name says so.
fn label(node: &InspectedNode) -> String {
    let work = match node.role {
        Role::Gradient => "gradient",
        _ if node.layer.contains(&format!("/{}", node.op)) => return clipped(&node.layer, LABEL_LETTERS),
        _ => &node.op,
    };
    format!("{} ({work})", clipped(&node.layer, LABEL_LETTERS - work.len() - 3))
}
