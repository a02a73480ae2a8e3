//! Values that are too many to draw one by one, as coloured cells of a grid.

use super::svg::{ROLES, Rectangle, colour};
use crate::host::inspection::Role;
use std::ops::Range;
use std::string::String;
use std::{format, vec};

/// The side of a cell.
const CELL: f64 = 3.0;

/// Fills each cell of `area` that a box touches, in the colour of the role that covers most of it.
pub fn draw(area: Rectangle, boxes: impl Iterator<Item = (Rectangle, Role)>) -> String {
    let [columns, rows] = [area.width, area.height].map(|length| (length / CELL).ceil() as usize);
    let mut covers = vec![[0.0; ROLES.len()]; columns * rows];
    for (Rectangle { x, y, width, height }, role) in boxes {
        let role = ROLES.iter().position(|&known| known == role).unwrap_or(0);
        for (row, high) in cells(y - area.y..y - area.y + height, rows) {
            for (column, wide) in cells(x - area.x..x - area.x + width, columns) {
                covers[row * columns + column][role] += high * wide;
            }
        }
    }
    let winner = |cover: &[f64; ROLES.len()]| {
        (0..cover.len()).filter(|&role| cover[role] > 0.0).max_by(|&a, &b| cover[a].total_cmp(&cover[b]))
    };
    let mut paths = ROLES.map(|_| String::new());
    for (row, covers) in covers.chunks(columns).enumerate() {
        let mut column = 0;
        for run in covers.chunk_by(|a, b| winner(a) == winner(b)) {
            if let Some(role) = winner(&run[0]) {
                paths[role] += &format!("M{column} {row}.5h{}", run.len());
            }
            column += run.len();
        }
    }
    let paths = ROLES.iter().zip(paths).filter(|(_, path)| !path.is_empty());
    let paths: String =
        paths.map(|(&role, path)| format!("<path stroke='{}' d='{path}'/>\n", colour(role))).collect();
    format!(
        "<g id='merged' transform='translate({} {}) scale({CELL})' shape-rendering='crispEdges'>\n{paths}</g>\n",
        area.x, area.y
    )
}

/// The cells, of `count` in a line, that `span` touches, and how much of each it covers.
fn cells(span: Range<f64>, count: usize) -> impl Iterator<Item = (usize, f64)> {
    let (start, end) = (span.start / CELL, span.end / CELL);
    let touched = start as usize..(end.ceil() as usize).min(count);
    touched.map(move |cell| (cell, end.min(cell as f64 + 1.0) - start.max(cell as f64)))
}
