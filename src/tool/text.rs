//! Names, numbers and tables as people read them.

use crate::Descriptor;
use std::fmt::Display;
use std::format;
use std::path::Path;
use std::string::{String, ToString};
use std::vec::Vec;

/// Text from a file, with whatever would not show as itself, such as a terminal's control codes, escaped.
pub fn printable(text: &str) -> String {
    let shown = |letter: char| match letter {
        '"' | '\'' | '\\' => letter.to_string(),
        _ => letter.escape_debug().to_string(),
    };
    text.chars().map(shown).collect()
}

/// As [`printable`], with the middle cut out if there are more than `most` letters.
pub fn clipped(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return printable(text);
    }
    let kept = most.saturating_sub(3);
    let starts = || text.char_indices().map(|(at, _)| at);
    let (head, tail) = (starts().nth(kept - kept / 2), starts().rev().take(kept / 2).last());
    printable(&format!("{}...{}", &text[..head.unwrap_or(0)], &text[tail.unwrap_or(text.len())..]))
}

/// Puts the path in front of an error.
pub fn about<Cause: Display>(path: &Path) -> impl Fn(Cause) -> String {
    move |cause| format!("{}: {cause}", path.display())
}

/// A whole number with commas between its thousands.
pub fn grouped(number: impl Display) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// Such as `f32[4, 8]`.
pub fn typed_shape(layout: &Descriptor) -> String {
    format!("{}{:?}", layout.dtype(), layout.shape())
}

/// Aligned columns under a heading row. The last `numeric` columns are aligned to the right.
pub fn table(heading: &[&str], numeric: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let heading = heading.iter().map(ToString::to_string).collect::<Vec<_>>();
    let rows: Vec<Vec<String>> = [heading].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    // One very long name must not widen every row.
    let widths: Vec<usize> = (0..rows[0].len()).map(|column| width(column).min(80)).collect();
    let mut text = String::new();
    for row in &rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column + numeric < widths.len() {
                format!("  {cell:<width$}")
            } else {
                format!("  {cell:>width$}")
            }
        });
        text += cells.collect::<String>().trim_end();
        text.push('\n');
    }
    text
}
