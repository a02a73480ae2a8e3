//! Printing a program as source code: tables, and calls that pass them to the runtime.

mod c_calls;
mod c_header;
mod c_source;
pub(crate) mod names;
mod rust_calls;
mod rust_tables;
mod text;

use super::FileError;
use super::program::self_test::SelfTest;
use super::program::{CompiledRoutine, Persistent, Port, Program};
use crate::MAX_RANK;
use crate::kernel::step::symbol;
use crate::ops::Quantization;
use crate::runtime::persistent::kind;
use names::{Identifiers, commented};
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};
use text::Text;

/// What every symbol that generated code links starts with.
const SYMBOL: &str = symbol!("");

const PREDICT_DOC: &str = "Computes the outputs from the inputs. A failure writes no output.";
const FEATURES_DOC: &str =
    "Runs only the frozen backbone. Training never changes its features, so they can be kept.";
const PREDICT_HEAD_DOC: &str = "Computes the outputs from one sample's features.";
const TRAIN_HEAD_DOC: &str =
    "Takes a training step on these samples' features, without running the backbone.";

/// A program under the name that firmware knows it by.
pub struct Sources<'p> {
    program: &'p Program,
    name: &'p str,
    /// The name in capitals, for macros.
    prefix: String,
    identifiers: Identifiers,
    self_test: Option<SelfTest>,
}

impl<'p> Sources<'p> {
    /// `name` has passed [`check_name`](names::check_name).
    pub fn new(program: &'p Program, name: &'p str, with_self_test: bool) -> Result<Self, FileError> {
        let inputs = program.routines().flat_map(|routine| &routine.inputs);
        let predicting = program.routines().filter(|routine| routine.optimizer.is_none());
        let ports = inputs.chain(predicting.flat_map(|routine| &routine.outputs));
        Ok(Self {
            program,
            name,
            prefix: name.to_ascii_uppercase(),
            identifiers: Identifiers::new(name, ports.map(|port| &port.name[..])),
            self_test: with_self_test.then(|| SelfTest::new(program)).transpose()?,
        })
    }

    /// The name and the text of each C file.
    pub fn c(&self) -> Vec<(String, String)> {
        printed(self.c_texts())
    }

    /// The name and the text of the Rust module.
    pub fn rust(&self) -> Vec<(String, String)> {
        printed(self.rust_texts())
    }

    /// As [`c`](Self::c), with texts that are not yet in memory.
    pub fn c_texts(&self) -> Vec<(String, Text<'_>)> {
        vec![
            (format!("{}.h", self.name), self.c_header().into()),
            (format!("{}.c", self.name), self.c_source()),
        ]
    }

    /// As [`rust`](Self::rust), with a text that is not yet in memory.
    pub fn rust_texts(&self) -> Vec<(String, Text<'_>)> {
        vec![(format!("{}.rs", self.name), Text::join([self.rust_calls().into(), self.rust_tables()]))]
    }

    /// The flash of the self-test's inputs and results.
    pub fn self_test_bytes(&self) -> usize {
        self.self_test.as_ref().map_or(0, |test| size_of_val(&test.data[..]))
    }

    fn identifier(&self, port: &Port) -> &str {
        self.identifiers.of(&port.name)
    }

    /// Each routine, after its verb.
    fn routines(&self) -> impl Iterator<Item = (&'static str, &CompiledRoutine)> {
        self.program.named_routines()
    }

    /// The inputs and the outputs of predicting, and the features.
    fn sample_ports(&self) -> impl Iterator<Item = &Port> {
        let own =
            self.program.predict.iter().flat_map(|routine| routine.inputs.iter().chain(&routine.outputs));
        own.chain(self.program.parts.iter().flat_map(|parts| &parts.features.outputs))
    }

    /// For each of those that is quantised: its identifier in capitals, its scale and its zero point.
    fn scales(&self) -> impl Iterator<Item = (String, f32, i32)> {
        self.sample_ports().filter_map(|port| {
            let Quantization { scale, zero_point } = port.quantization?;
            Some((self.identifier(port).to_ascii_uppercase(), scale, zero_point))
        })
    }

    /// The kernels and the optimiser that the routines link.
    fn symbols(&self) -> std::collections::BTreeSet<String> {
        self.program
            .routines()
            .flat_map(|routine| kernel_symbols(routine).chain(optimizer_symbol(routine)))
            .collect()
    }

    fn has_persistents(&self) -> bool {
        !self.program.persistents.is_empty()
    }

    fn has_states(&self) -> bool {
        self.program.persistents.iter().any(|tensor| matches!(tensor.kind, kind::STATE | kind::STATISTIC))
    }

    /// A routine's words as lines of an array, each step under a comment between these marks.
    fn listed_words(&self, routine: &CompiledRoutine, [open, close]: [&str; 2]) -> String {
        let titles = routine.steps.iter().map(|&[first, kernel, layer]| {
            (first, format!("{}: {}", commented(&self.program.layers[layer]), routine.kernels[kernel].name))
        });
        let titles: Vec<_> =
            [(0, "The header and the ports".to_string())].into_iter().chain(titles).collect();
        let ends = titles.iter().skip(1).map(|&(first, _)| first).chain([routine.words.len()]);
        let section = |((first, title), end): (&(usize, String), usize)| {
            format!(
                "    {open}{title}{close}\n{}",
                lines(routine.words[*first..end].iter().map(ToString::to_string), 12)
            )
        };
        titles.iter().zip(ends).map(section).collect()
    }
}

fn printed(files: Vec<(String, Text)>) -> Vec<(String, String)> {
    files.into_iter().map(|(name, text)| (name, text.to_string())).collect()
}

fn kernel_symbols(routine: &CompiledRoutine) -> impl Iterator<Item = String> {
    routine.kernels.iter().map(|kernel| format!("{SYMBOL}kernel_{}", kernel.name))
}

fn optimizer_symbol(routine: &CompiledRoutine) -> Option<String> {
    routine.optimizer.as_ref().map(|(name, _)| format!("{SYMBOL}{name}"))
}

/// The values that a port's buffer holds.
fn count(port: &Port) -> usize {
    port.layout.required_bytes() / port.layout.dtype().size()
}

/// Such as `f32[1, 64]`, and the strides if it is not dense and row-major.
fn described(port: &Port) -> String {
    let (layout, shape) = (&port.layout, format!("{}{:?}", port.layout.dtype(), port.layout.shape()));
    match layout.measure() {
        Ok(extent) if extent.row_major || extent.len == 0 => shape,
        _ => format!("{shape}, with strides {:?} from element {}", layout.strides(), layout.offset()),
    }
}

/// As [`Text::lines`], at once.
fn lines(items: impl Iterator<Item = String>, width: usize) -> String {
    let items: Vec<String> = items.collect();
    Text::lines(&items, width, |item, output| output.write_str(item)).to_string()
}

fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The low and the high half.
fn halves(value: u64) -> String {
    format!("{:#010x}, {:#010x}", value as u32, value >> 32)
}

/// Its lengths, and 0 for each axis that it lacks.
fn padded_shape(tensor: &Persistent) -> String {
    listed(tensor.layout.shape().iter().chain([&0; MAX_RANK]).take(MAX_RANK))
}
