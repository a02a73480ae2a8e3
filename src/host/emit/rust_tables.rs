//! The constants of a model's Rust module.

use super::names::{rust_string, type_name};
use super::{Sources, Text, halves, kernel_symbols, lines, listed, optimizer_symbol, padded_shape};
use crate::host::program::{CompiledRoutine, Persistent};
use std::format;
use std::string::String;

const PATH: &str = "::baretensor::compiled";

impl Sources<'_> {
    pub(super) fn rust_tables(&self) -> Text<'_> {
        let (start, [identity, fingerprint]) = (&self.program.start, self.program.identity.map(halves));
        let predict = if self.program.predict.is_some() { "Some(PREDICT)" } else { "None" };
        let trials = self.self_test.iter().flat_map(|test| &test.trials).map(|trial| {
            let [inputs, expected] =
                [trial.inputs, trial.expected].map(|offset| address("TEST_DATA", offset));
            let routine = if trial.trains { "TRAIN" } else { "PREDICT" };
            format!(
                "{PATH}::Trial {{ routine: {routine}, inputs: {inputs}, expected: {expected}, samples: {} }}",
                trial.samples
            )
        });
        let constants = [
            self.routines()
                .map(|(verb, routine)| self.rust_routine(&verb.to_ascii_uppercase(), routine))
                .collect(),
            format!(
                "const TENSORS: &[{PATH}::PersistentTensor] = &[\n{}];\n",
                lines(self.program.persistents.iter().map(persistent), 1)
            ),
            format!(
                "::baretensor::compiled_program! {{\n{model}, {ram}, [\n{symbols}],\n\
                 const INITIAL: &'static {PATH}::Initial = &{PATH}::Initial {{\n    \
                 values: {values}.cast(), offset: {}, count: {}, zeros: {}, progress: {:?},\n}};\n\
                 const TABLE: &'static {PATH}::PersistentTable = &{PATH}::PersistentTable {{\n    \
                 tensors: TENSORS.as_ptr(), count: TENSORS.len(), identity: [{identity}], fingerprint: [{fingerprint}],\n}};\n\
                 const PREDICT: ::core::option::Option<&'static {PATH}::Routine> = ::core::option::Option::{predict};\n\
                 const ROUTINES: &'static [&'static {PATH}::Routine] = &[{routines}];\n\
                 const TRIALS: &'static [{PATH}::Trial] = &[\n{trials}];\n}}\n",
                start.offset,
                start.count,
                start.zeros,
                start.progress,
                model = type_name(self.name),
                ram = self.program.ram_bytes() / size_of::<u64>(),
                symbols = lines(self.symbols().into_iter(), 1),
                values = address("CONSTANTS", start.values),
                routines = listed(self.routines().map(|(verb, _)| verb.to_ascii_uppercase())),
                trials = lines(trials, 1),
            ),
        ];
        Text::join([
            String::from("\n#[allow(clippy::all, clippy::pedantic)]\n#[rustfmt::skip]\nconst _: () = {\n")
                .into(),
            words("CONSTANTS", &self.program.constants),
            String::from("\n").into(),
            self.self_test.as_ref().map_or(String::new().into(), |test| words("TEST_DATA", &test.data)),
            format!("\n{}}};\n", constants.join("\n")).into(),
        ])
    }

    fn rust_routine(&self, verb: &str, routine: &CompiledRoutine) -> String {
        let function = |symbol: String| format!("{symbol} as *const ()");
        format!(
            "const {verb}_KERNELS: &[*const ()] = &[\n{}];\nstatic {verb}_WORDS: [isize; {}] = [\n{}];\n\
             const {verb}: &{PATH}::Routine = &{PATH}::Routine {{\n    \
             kernels: {verb}_KERNELS.as_ptr(), words: {verb}_WORDS.as_ptr(), constants: {},\n    optimizer: {},\n}};\n",
            lines(kernel_symbols(routine).map(function), 1),
            routine.words.len(),
            self.listed_words(routine, ["// ", ""]),
            address("CONSTANTS", 0),
            optimizer_symbol(routine).map_or("::core::ptr::null()".into(), function),
        )
    }
}

/// A `*const u8`, this many bytes into an array.
fn address(array: &str, offset: usize) -> String {
    format!("{array}.0.as_ptr().cast::<u8>().wrapping_add({offset})")
}

/// An array that is aligned for any element on every target.
fn words<'a>(name: &str, data: &'a [u64]) -> Text<'a> {
    Text::join([
        format!("static {name}: {PATH}::Words<{}> = {PATH}::Words([\n", data.len()).into(),
        Text::lines(data, 5, |word, output| write!(output, "{word:#018x}")),
        String::from("]);\n").into(),
    ])
}

fn persistent(tensor: &Persistent) -> String {
    format!(
        "{PATH}::PersistentTensor {{\n        name: {}.as_ptr(), name_bytes: {}, kind: {}, initial: {},\n        \
         offset: {}, roles: {:?}, rank: {}, shape: [{}],\n    }}",
        rust_string(&tensor.name),
        tensor.name.len(),
        tensor.kind,
        address("CONSTANTS", tensor.initial),
        tensor.offset,
        tensor.roles,
        tensor.layout.rank(),
        padded_shape(tensor),
    )
}
