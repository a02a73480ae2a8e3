//! What the parts of the picture share.

use crate::host::inspection::Role;
use std::format;
use std::string::String;

/// The margins beside the bar and the chart.
pub const LEFT: f64 = 110.0;
pub const RIGHT: f64 = 24.0;
/// A generous mean for the font, since an SVG cannot measure its text.
const LETTER_WIDTH: f64 = 6.6;

/// The roles of the values in an arena.
pub const ROLES: [Role; 3] = [Role::Forward, Role::Gradient, Role::Update];

pub fn colour(role: Role) -> &'static str {
    match role {
        Role::Gradient => "#ffbf79",
        Role::Update => "#b5dba5",
        Role::Input | Role::Tensor | Role::Forward => "#9ecae9",
    }
}

#[derive(Clone, Copy)]
pub struct Rectangle {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rectangle {
    pub fn draw(self, colour: &str) -> String {
        let Self { x, y, width, height } = self;
        format!(
            "<rect x='{x:.2}' y='{y:.2}' width='{width:.2}' height='{height:.2}' fill='{colour}' stroke='#555' \
             stroke-width='0.6'/>"
        )
    }

    /// The first of `choices` that fits inside, across or upright.
    pub fn label(self, choices: &[String]) -> String {
        let Self { x, y, width, height } = self;
        let fitting = choices.iter().find_map(|text| {
            let ways = [(0, width, height), (-90, height, width)];
            let way =
                ways.into_iter().find(|&(_, along, across)| length(text) + 4.0 <= along && across >= 12.0);
            way.map(|(angle, ..)| (text, angle))
        });
        fitting.map_or_else(String::new, |(text, angle)| {
            format!(
                "<text transform='translate({:.1} {:.1}) rotate({angle})' y='4' text-anchor='middle'>{}</text>",
                x + width / 2.0,
                y + height / 2.0,
                escaped(text)
            )
        })
    }
}

/// A row of colours and their meanings, on the baseline `y`.
pub fn legend(x: f64, y: f64, entries: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let (mut svg, mut x) = (String::new(), x);
    for (colour, meaning) in entries {
        svg += &Rectangle { x, y: y - 10.0, width: 12.0, height: 12.0 }.draw(colour);
        svg += &text(x + 17.0, y, &meaning);
        x += length(&meaning) + 24.0;
    }
    svg
}

pub fn text(x: f64, y: f64, text: &str) -> String {
    format!("<text x='{x:.1}' y='{y:.1}'>{}</text>\n", escaped(text))
}

pub fn length(text: &str) -> f64 {
    text.chars().count() as f64 * LETTER_WIDTH
}

/// Printable text, for between tags. No name from a file goes in an attribute.
pub fn escaped(text: &str) -> String {
    crate::tool::text::printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
