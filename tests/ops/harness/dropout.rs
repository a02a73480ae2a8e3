//! Dropout has no twin in PyTorch, whose masks come from another generator, so these check its properties.

use super::{Backend, with_graph};
use baretensor::{DType, Descriptor, InputFlags, Tensor, TensorMut};

const ROWS: usize = 100;
const COUNT: usize = ROWS * ROWS;

/// What two dropout nodes on one input gave in one run.
#[derive(PartialEq)]
struct Sample {
    result: Vec<f32>,
    sibling: Vec<f32>,
    /// The gradient through `result`, whose own gradient is the input. Empty when predicting.
    gradient: Vec<f32>,
}

fn input() -> Vec<f32> {
    (1..=COUNT).map(|value| value as f32).collect()
}

#[derive(Clone, Copy)]
enum Mode {
    Training,
    /// Gradients, with `training` off.
    Evaluating,
    Predicting,
}

/// Runs one graph in each of these modes in turn. The dropout reads a transposed view.
fn samples(backend: &Backend, probability: f32, seed: u32, modes: &[Mode]) -> Vec<Sample> {
    let layout = Descriptor::new(DType::F32, &[ROWS, ROWS]).unwrap();
    let record = |graph: &mut baretensor::Graph| {
        let x = graph.input_with("x", &layout, InputFlags::DIFFERENTIABLE | InputFlags::UNBATCHED);
        let view = graph.transpose(x, 0, 1);
        let [result, sibling] = [(); 2].map(|()| {
            let dropped = graph.dropout(view, probability, seed);
            let dropped = graph.transpose(dropped, 0, 1);
            graph.output("", dropped)
        });
        let stopped = graph.stop_gradient(sibling);
        let both = graph.add(result, stopped);
        let [training, evaluating] =
            [true, false].map(|training| (graph.backward(both, Some(x), training), Some(graph.gradient(x))));
        (x, result, sibling, [training, evaluating, (both, None)])
    };
    let values = input();
    with_graph(backend, record, &mut Default::default(), |graph, (x, result, sibling, entries)| {
        let sample = |&mode: &Mode| {
            let (entry, gradient) = entries[mode as usize];
            let run = graph.run(entry, 1, &[(x, Tensor::from_slice(&values, layout.shape())?)])?;
            let read = |node| {
                let mut out = vec![0.0; COUNT];
                run.copy_to(node, &mut TensorMut::from_slice(&mut out, layout.shape()).unwrap()).unwrap();
                out
            };
            Ok(Sample {
                result: read(result),
                sibling: read(sibling),
                gradient: gradient.map_or(Vec::new(), read),
            })
        };
        modes.iter().map(sample).collect()
    })
    .unwrap()
}

/// Asserts that the share of `events` that happen is within five standard deviations of `probability`.
#[track_caller]
fn assert_rate(events: impl ExactSizeIterator<Item = bool>, probability: f32) {
    let count = events.len() as f32;
    let rate = events.filter(|&happened| happened).count() as f32 / count;
    let deviation = (probability * (1.0 - probability) / count).sqrt();
    assert!((rate - probability).abs() <= 5.0 * deviation, "the rate is {rate}, not {probability}");
}

/// Two masks of probability one half agree on half of their elements.
#[track_caller]
fn assert_independent(first: &[f32], second: &[f32]) {
    assert_rate(first.iter().zip(second).map(|(&first, &second)| (first == 0.0) == (second == 0.0)), 0.5);
}

pub fn check_rate_scale_and_gradient(backend: &Backend) {
    for probability in [0.0, 0.1, 0.5, 0.9, 1.0] {
        for sample in samples(backend, probability, 7, &[Mode::Training; 2]) {
            assert_rate(sample.result.iter().map(|&value| value == 0.0), probability);
            let mut kept = sample.result.iter().zip(input()).filter(|&(&value, _)| value != 0.0);
            assert!(kept.all(|(&value, x)| backend.tolerance.accepts(value, x / (1.0 - probability))));
            assert!(sample.gradient == sample.result, "the gradient has another mask or scale");
        }
    }
}

pub fn check_seeding(backend: &Backend) {
    let [first, again, other] = [1, 1, 2].map(|seed| samples(backend, 0.5, seed, &[Mode::Training; 2]));
    assert!(first == again, "equal seeds gave different masks");
    let mask = &first[0].result;
    for unrelated in
        [&other[0].result, &other[1].result, &first[1].result, &first[0].sibling, &mask[1..], &mask[ROWS..]]
    {
        assert_independent(mask, unrelated);
    }
    assert_independent(&first[1].result, &other[0].result);
}

pub fn check_predicting(backend: &Backend) {
    use Mode::*;
    let mixed = samples(backend, 0.5, 1, &[Training, Predicting, Evaluating, Training]);
    assert!(mixed[1].result == input() && mixed[2].result == input() && mixed[2].gradient == input());
    assert!(mixed[3] == samples(backend, 0.5, 1, &[Training; 2])[1], "predicting advanced the generator");
}
