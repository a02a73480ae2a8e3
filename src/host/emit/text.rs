//! Source text that is printed as it is written, since a model's weights take three times their size as text.

use std::boxed::Box;
use std::fmt::{Display, Formatter, Result, from_fn};
use std::string::String;

/// A file, or a part of one.
pub struct Text<'a>(Box<dyn Display + 'a>);

impl<'a> Text<'a> {
    pub(super) fn join<const COUNT: usize>(parts: [Self; COUNT]) -> Self {
        Self(Box::new(from_fn(move |output| parts.iter().try_for_each(|part| part.fmt(output)))))
    }

    /// Indented lines of `width` items, each with its comma.
    pub(super) fn lines<T>(items: &'a [T], width: usize, print: fn(&T, &mut Formatter) -> Result) -> Self {
        Self(Box::new(from_fn(move |output| {
            items.chunks(width).try_for_each(|line| {
                output.write_str("    ")?;
                print(&line[0], output)?;
                line[1..]
                    .iter()
                    .try_for_each(|item| output.write_str(", ").and_then(|()| print(item, output)))?;
                output.write_str(",\n")
            })
        })))
    }
}

impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        Self(Box::new(text))
    }
}

impl Display for Text<'_> {
    fn fmt(&self, output: &mut Formatter) -> Result {
        self.0.fmt(output)
    }
}
