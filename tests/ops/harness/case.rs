//! One op on one set of operands, with the answers of a fixture or a formula.

use super::array::{Array, Tolerance};
use super::fixture::{Fixture, items, size, text};
use super::memory::Layout;
use super::vocabulary::Arguments;
use super::{Backend, Outcome};
use serde_json::Value;

/// How near an answer must be.
#[derive(Clone, Copy)]
pub enum Precision {
    /// Within the back end's tolerance.
    Usual,
    /// Equal on the CPU, though a zero may have either sign.
    Exact,
    /// The same bits, in any dtype. All NaNs count as one.
    Bits,
    /// Within this fraction of the largest finite element, or of 1 if that is larger.
    Scaled(f32),
}

pub struct Expected(pub Array, pub Precision);

impl Expected {
    pub fn require(&self, actual: &Array, usual: Tolerance, what: &str) -> Outcome {
        let tolerance = match self.1 {
            Precision::Bits => return actual.require_bits(&self.0, what),
            Precision::Exact if usual == Backend::CPU.tolerance => Tolerance::EXACT,
            Precision::Exact | Precision::Usual => usual,
            Precision::Scaled(fraction) => {
                let sizes = self.0.floats().into_iter().map(f32::abs).filter(|size| size.is_finite());
                Tolerance { relative: 0.0, absolute: fraction * sizes.fold(1.0, f32::max) }
            }
        };
        actual.require_near(&self.0, tolerance, what)
    }
}

pub struct Case {
    /// The op's name in the vocabulary.
    pub op: String,
    /// "plain", "repeated" (operands that stride 0 can hold) or "empty".
    pub variant: String,
    /// Its line in a fixture, or its place among seeded cases.
    pub number: usize,
    pub operands: Vec<Array>,
    pub arguments: Arguments,
    pub result: Expected,
    /// The result's gradient, and what it gives the operands at these positions.
    pub seed: Option<Array>,
    pub gradients: Vec<(usize, Expected)>,
    /// Whether the run that gives the gradients is a training run.
    pub training: bool,
    /// Operands that are states, and their values after that run.
    pub states: Vec<(usize, Expected)>,
    /// Operands whose axis 0 is the batch.
    pub batched: Vec<usize>,
    pub cuts_batch: bool,
}

impl Case {
    /// A case with no gradients, states or batch.
    pub fn new(op: &str, operands: Vec<Array>, arguments: &Value, result: Expected) -> Self {
        Self {
            op: op.into(),
            variant: "plain".into(),
            number: 0,
            operands,
            arguments: Arguments(items(arguments).to_vec()),
            result,
            seed: None,
            gradients: Vec::new(),
            training: false,
            states: Vec::new(),
            batched: Vec::new(),
            cuts_batch: false,
        }
    }

    /// The cases in a fixture, which must have one for each of `ops`.
    pub(super) fn read_all(name: &str, ops: &[&str]) -> Vec<Self> {
        let fixture = Fixture::read(name);
        let by_position = |list: &Value| {
            let expected =
                |pair: &Value| (size(&pair[0]), Expected(fixture.array(&pair[1]), Precision::Usual));
            items(list).iter().map(expected).collect()
        };
        let case = |(record, number): (&Value, usize)| {
            let precision = match (record["bits"] == true, record["exact"] == true) {
                (true, _) => Precision::Bits,
                (_, true) => Precision::Exact,
                _ => Precision::Usual,
            };
            let (operands, result) = (fixture.arrays(&record["operands"]), fixture.array(&record["result"]));
            Self {
                variant: text(&record["variant"]),
                number,
                seed: record.get("seed").map(|seed| fixture.array(seed)),
                gradients: by_position(&record["gradients"]),
                training: true,
                states: by_position(&record["states"]),
                batched: items(&record["batched"]).iter().map(size).collect(),
                cuts_batch: record["cuts_batch"] == true,
                ..Self::new(&text(&record["op"]), operands, &record["arguments"], Expected(result, precision))
            }
        };
        let cases: Vec<_> = fixture.records.iter().zip(1..).map(case).collect();
        for op in ops {
            assert!(cases.iter().any(|case| case.op == *op), "{name} has no row for {op}");
        }
        cases
    }

    /// Gives seeded layouts this case's own seed, and leaves out `Broadcast` where it would only repeat `Dense`.
    pub(super) fn layouts(&self, layouts: &[Layout]) -> impl Iterator<Item = Layout> {
        let distinct =
            layouts.iter().filter(|&&layout| layout != Layout::Broadcast || self.variant == "repeated");
        distinct.map(|layout| layout.reseeded(self.number))
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let operands = self.operands.iter().map(Array::to_string);
        let all: Vec<_> = operands.chain(self.arguments.0.iter().map(Value::to_string)).collect();
        write!(formatter, "case {}, {} {}({})", self.number, self.variant, self.op, all.join(", "))
    }
}
