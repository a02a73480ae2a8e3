//! The table of op cases, and the ways to check it.

use super::array::{Array, Tolerance};
use super::fixture::{Fixture, items, size, text};
use super::memory::{Buffer, Layout};
use super::trial::Trial;
use super::vocabulary::{self, Arguments};
use super::{Backend, check_all};
use serde_json::Value;

/// One op on one set of operands, with PyTorch's answers.
pub struct Case {
    /// The op's name.
    pub op: String,
    /// "plain", "repeated" (operands that stride 0 can hold) or "empty".
    pub variant: String,
    /// The line in tests/fixtures/graph_ops.jsonl.
    pub line: usize,
    pub operands: Vec<Array>,
    pub(super) arguments: Arguments,
    pub(super) result: Array,
    /// The result's gradient, and what it gives the operands at these positions.
    pub(super) seed: Option<Array>,
    pub(super) gradients: Vec<(usize, Array)>,
    /// Operands that are states, and their values after a training run.
    pub(super) states: Vec<(usize, Array)>,
    /// Operands whose axis 0 is the batch.
    pub(super) batched: Vec<usize>,
    pub(super) cuts_batch: bool,
    exact: bool,
}

impl Case {
    pub(super) fn result_tolerance(&self, usual: Tolerance) -> Tolerance {
        if self.exact && usual == Backend::CPU.tolerance { Tolerance::EXACT } else { usual }
    }

    /// Leaves out `Broadcast` where it would only repeat `Dense`.
    fn distinct(&self, layouts: &[Layout]) -> Vec<Layout> {
        layouts
            .iter()
            .copied()
            .filter(|&layout| layout != Layout::Broadcast || self.variant == "repeated")
            .collect()
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let operands = self.operands.iter().map(Array::to_string);
        let all: Vec<_> = operands.chain(self.arguments.0.iter().map(Value::to_string)).collect();
        write!(formatter, "line {}, {} {}({})", self.line, self.variant, self.op, all.join(", "))
    }
}

pub fn table() -> Vec<Case> {
    let fixture = Fixture::read("graph_ops");
    let by_position =
        |list: &Value| items(list).iter().map(|pair| (size(&pair[0]), fixture.array(&pair[1]))).collect();
    let case = |(record, line): (&Value, usize)| Case {
        op: text(&record["op"]),
        variant: text(&record["variant"]),
        line,
        operands: fixture.arrays(&record["operands"]),
        arguments: Arguments(items(&record["arguments"]).to_vec()),
        result: fixture.array(&record["result"]),
        seed: record.get("seed").map(|seed| fixture.array(seed)),
        gradients: by_position(&record["gradients"]),
        states: by_position(&record["states"]),
        batched: items(&record["batched"]).iter().map(size).collect(),
        cuts_batch: record["cuts_batch"] == true,
        exact: record["exact"] == true,
    };
    let cases: Vec<_> = fixture.records.iter().zip(1..).map(case).collect();
    for name in &vocabulary::names() {
        assert!(cases.iter().any(|case| case.op == *name), "the table has no row for {name}");
    }
    cases
}

fn check_trials(backend: &Backend, cases: &[Case], trials: impl Fn(&Case) -> Vec<Trial>) {
    check_all(cases, trials, |case, trial| trial.check(backend, case));
}

/// Values, gradients and states, with the operands and the result's gradient in each layout.
pub fn check_graph(backend: &Backend, cases: &[Case], layouts: &[Layout]) {
    check_trials(backend, cases, |case| case.distinct(layouts).into_iter().map(Trial::new).collect());
}

/// As [`check_graph`], in a graph that was recorded for a larger batch.
pub fn check_short_batch(backend: &Backend, cases: &[Case], layouts: &[Layout]) {
    check_trials(backend, cases, |case| {
        let layouts = case.distinct(layouts).into_iter().filter(|_| !case.batched.is_empty());
        layouts.map(|layout| Trial { spare_rows: 2, ..Trial::new(layout) }).collect()
    });
}

/// With operands that are values in the arena, which the plan may let the op write over.
pub fn check_in_arena(backend: &Backend, cases: &[Case]) {
    check_trials(backend, cases, |case| {
        let spare_rows = if case.batched.is_empty() { &[0][..] } else { &[0, 3] };
        spare_rows
            .iter()
            .map(|&spare_rows| Trial { in_arena: true, spare_rows, ..Trial::new(Layout::Dense) })
            .collect()
    });
}

/// With one differentiable operand at a time.
pub fn check_lone_gradients(backend: &Backend, cases: &[Case]) {
    check_trials(backend, cases, |case| {
        let positions =
            case.gradients.iter().map(|&(position, _)| position).filter(|_| case.gradients.len() > 1);
        positions
            .map(|position| Trial { only: Some(position), in_arena: true, ..Trial::new(Layout::Dense) })
            .collect()
    });
}

/// Values through the eager calls, into an output that is dense, laid out as the operands are, or otherwise.
pub fn check_eager(tolerance: Tolerance, cases: &[Case]) {
    let ways = |case: &Case| {
        let outputs = |layout: Layout| [Layout::Dense, layout.of(4)].map(|output| (layout, output));
        let strided_output = Layout::ALL.map(|layout| (Layout::Dense, layout.of(1)));
        case.distinct(&Layout::ALL[1..]).into_iter().flat_map(outputs).chain(strided_output).collect()
    };
    check_all(cases, ways, |case, &(layout, output): &(Layout, Layout)| {
        let lay_out = |(position, array)| Buffer::new(array, layout.of(position));
        let buffers: Vec<_> = case.operands.iter().enumerate().map(lay_out).collect();
        let operands: Vec<_> = buffers.iter().map(Buffer::tensor).collect();
        let mut out = Buffer::output(&case.result.shape, output);
        if vocabulary::eager(&case.op, &operands, &case.arguments, &mut out.tensor_mut())? {
            out.read()?.require_near(&case.result, case.result_tolerance(tolerance), "result")?;
        }
        Ok(())
    });
}
