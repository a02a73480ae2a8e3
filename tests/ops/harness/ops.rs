//! The tables of op cases, and the ways to check a case.

use super::memory::{Buffer, Layout};
use super::trial::Trial;
use super::vocabulary::{self, Form};
use super::{Backend, Case, check_all};
use baretensor::DType;

/// The graph ops, with PyTorch's values and gradients.
pub fn table() -> Vec<Case> {
    Case::read_all("graph_ops", &vocabulary::names())
}

/// The eager ops on every dtype, with NumPy's values.
pub fn eager_table() -> Vec<Case> {
    Case::read_all("eager_ops", &[vocabulary::EAGER_ONLY, vocabulary::TWINS].concat())
}

fn check_trials(backend: &Backend, cases: &[Case], trials: impl Fn(&Case) -> Vec<Trial>) {
    check_all(cases, trials, |case, trial| trial.check(backend, case));
}

/// Values, gradients and states, with the operands and the result's gradient in each layout.
pub fn check_graph(backend: &Backend, cases: &[Case], layouts: &[Layout]) {
    check_trials(backend, cases, |case| case.layouts(layouts).map(Trial::new).collect());
}

/// As [`check_graph`], in a graph that was recorded for a larger batch.
pub fn check_short_batch(backend: &Backend, cases: &[Case], layouts: &[Layout]) {
    check_trials(backend, cases, |case| {
        let layouts = case.layouts(layouts).filter(|_| !case.batched.is_empty());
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

/// The eager calls that can give this case's result.
fn eager_forms(case: &Case) -> impl Iterator<Item = Form> {
    let result = &case.result.0;
    let first = case.operands.first().unwrap_or(result);
    vocabulary::forms(&case.op).filter(move |form| match form {
        Form::General => true,
        Form::Twin => first.dtype == DType::F32,
        Form::InPlace => first.shape == result.shape,
    })
}

/// Values through each eager form. A fixed layout goes to the operands, to the output, and to both.
pub fn check_eager(cases: &[Case], layouts: &[Layout]) {
    let ways = |case: &Case| {
        let pairs = case.layouts(layouts).flat_map(|layout| match layout {
            Layout::Dense | Layout::Scrambled { .. } | Layout::Random(_) => vec![(layout, layout.of(5))],
            _ => vec![(layout, Layout::Dense), (Layout::Dense, layout.of(1)), (layout, layout.of(4))],
        });
        pairs.flat_map(|(layout, output)| eager_forms(case).map(move |form| (form, layout, output))).collect()
    };
    check_all(cases, ways, |case, &(form, layout, output): &(Form, Layout, Layout)| {
        let lay_out = |(position, array)| Buffer::new(array, layout.of(position));
        let buffers: Vec<_> = case.operands.iter().enumerate().map(lay_out).collect();
        let operands: Vec<_> = buffers.iter().map(Buffer::tensor).collect();
        let mut out = Buffer::output(case.result.0.dtype, &case.result.0.shape, output);
        vocabulary::eager(&case.op, form, &operands, &case.arguments, &mut out.tensor_mut())?;
        case.result.require(&out.read()?, Backend::CPU.tolerance, "result")
    });
}
