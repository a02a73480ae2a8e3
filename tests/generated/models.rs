//! Writes the model files that the tests here compile, into the current folder.

#[allow(dead_code, reason = "it serves the tool's tests too")]
#[path = "../cli/models.rs"]
mod cli;

use baretensor::exchange::Array;
use baretensor::format::ModelWriter;
use baretensor::{
    DType, Descriptor, Graph, InputFlags, NODE_BYTES, Node, OptimizerOptions, Parameter, Random,
};

type Recording = Graph<'static>;

fn file(record: impl FnOnce(&mut Recording)) -> Vec<u8> {
    let storage = Box::leak(Box::new(cli::aligned(&vec![0; 4000 * NODE_BYTES])));
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    record(&mut graph);
    cli::bytes_of(ModelWriter::graph(&mut graph).unwrap())
}

/// Values from `low` to 1.
fn values(seed: usize, low: f32, shape: &[usize]) -> Parameter<'static> {
    let array = Box::leak(Box::new(Array::zeros(DType::F32, shape).unwrap()));
    Random::new(seed as u32).uniform(low, 1.0, &mut array.view_mut()).unwrap();
    Parameter::new(array.view_mut())
}

fn weight(graph: &mut Recording, name: &'static str, shape: &[usize]) -> Node {
    graph.parameter(name, values(name.len(), -1.0, shape))
}

fn train_towards(graph: &mut Recording, y: Node, target: Node) {
    let loss = graph.mse_loss(y, target);
    graph.sgd(loss, &OptimizerOptions::new(0.01));
}

/// A linear layer, a batch norm, dropout and a head, over 4 samples of 6 features. `seed` draws the first weight.
fn classifier(graph: &mut Recording, seed: usize, classes: usize) {
    let (x, labels) = (graph.input("x", DType::F32, &[4, 6]), graph.input("labels", DType::U8, &[4]));
    let body = graph.parameter("body.weight", values(seed, -1.0, &[8, 6]));
    let [gain, shift] = ["norm.weight", "norm.bias"].map(|name| weight(graph, name, &[8]));
    let [mean, variance] =
        ["norm.mean", "norm.variance"].map(|name| graph.state(name, values(name.len(), 0.5, &[8]), false));
    let (head, bias) = (weight(graph, "head.weight", &[classes, 8]), weight(graph, "head.bias", &[classes]));
    let x = graph.linear(x, body, None);
    let x = graph.batch_norm(x, mean, variance, Some(gain), Some(shift), 0.1, 1e-5);
    let x = graph.relu(x);
    let x = graph.dropout(x, 0.25, 7);
    let logits = graph.linear(x, head, Some(bias));
    let logits = graph.output("logits", logits);
    let loss = graph.cross_entropy(logits, labels);
    graph.adam(loss, &OptimizerOptions::new(0.05));
}

/// Two states, to each of which a run adds `x`.
fn cell(graph: &mut Recording) {
    let x = graph.input("x", DType::F32, &[1, 2]);
    let sums = ["first", "second"].map(|name| {
        let state = graph.state(name, values(name.len(), 0.5, &[1, 2]), true);
        let sum = graph.add(state, x);
        graph.carry(state, sum)
    });
    let y = graph.mul(sums[0], sums[1]);
    graph.output("y", y);
}

/// Two outputs, and a second input that is recorded after some of the work: indices below 5.
fn pair(graph: &mut Recording) {
    let x = graph.input("x", DType::F32, &[2, 3]);
    let (matrix, table) = (weight(graph, "matrix", &[3, 3]), weight(graph, "table", &[5, 3]));
    let x = graph.linear(x, matrix, None);
    let x = graph.relu(x);
    let features = graph.linear(x, matrix, None);
    let features = graph.output("features", features);
    let picks = graph.input("picks", DType::I32, &[2]);
    let rows = graph.index_select(table, 0, picks);
    let sum = graph.add(features, rows);
    graph.output("sum", sum);
}

/// More parameters than the stack could spare a byte for.
fn deep(graph: &mut Recording) {
    let x = graph.input("x", DType::F32, &[1, 1]);
    let y = (0..700).fold(x, |y, layer| {
        let shift = weight(graph, format!("shift{layer}").leak(), &[1]);
        graph.add(y, shift)
    });
    train_towards(graph, y, x);
}

/// Keywords, macros, the generated code's own names, and names that make the same identifier.
const CLASHING_NAMES: &str = "int class self Self fn gen errno linux NULL EOF I assert bool size_t uint8_t model loss \
    status ports samples net net_t NET_BATCH net_advance net_predict_routine tensor_status_t TENSOR_OK a.b a_b A-B \
    a_b_2 x x_batch x_batch_2 1 _ __ é foo toto baretensor core u8 the_tensor_t tensor_t value predict count \
    a_name_that_is_longer_than_thirty_two_letters_1 a_name_that_is_longer_than_thirty_two_letters_2";

/// The names go to inputs, outputs and parameters in turn, starting with the `first` of those.
fn hostile(graph: &mut Recording, first: usize) {
    let start = graph.input("start", DType::F32, &[2, 2]);
    let names = cli::AWKWARD_NAMES.into_iter().chain(CLASHING_NAMES.split_whitespace());
    let y = names.zip(first..).fold(graph.tanh(start), |y, (name, turn)| {
        let term = match turn % 3 {
            0 => graph.input(name, DType::F32, &[2, 2]),
            1 => graph.output(name, y),
            _ => weight(graph, name, &[2]),
        };
        graph.add(y, term)
    });
    train_towards(graph, y, start);
}

/// Inputs whose names make one another's in the header's example.
fn batches(graph: &mut Recording) {
    let [x, other, target] = ["x", "x_batch", "x_per"].map(|name| graph.input(name, DType::F32, &[2, 2]));
    let gain = weight(graph, "gain", &[2]);
    let y = graph.mul(x, gain);
    let y = graph.add(y, other);
    let y = graph.output("x_batch_2", y);
    train_towards(graph, y, target);
}

/// No weights, and an input of every dtype that a graph takes.
fn dtypes(graph: &mut Recording) {
    use DType::*;
    let column_major = Descriptor::with_layout(F32, &[2, 3], Some(&[1, 2]), Default::default()).unwrap();
    let start = graph.input_with("columns", &column_major, InputFlags::UNBATCHED);
    let y = [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16].into_iter().fold(start, |y, dtype| {
        let x = graph.input(dtype.name(), dtype, &[1, 3]);
        let x = graph.cast(x);
        graph.add(y, x)
    });
    graph.output("y", y);
}

/// Nothing to compute, and so no step.
fn empty(graph: &mut Recording) {
    let x = graph.input("x", DType::F32, &[1, 0]);
    let y = graph.relu(x);
    graph.output("y", y);
}

/// Empty tensors among others, in training.
fn hollow(graph: &mut Recording) {
    let (x, target) = (graph.input("x", DType::F32, &[2, 0]), graph.input("target", DType::F32, &[2, 3]));
    let (matrix, bias) = (weight(graph, "matrix", &[3, 0]), weight(graph, "bias", &[3]));
    let y = graph.linear(x, matrix, Some(bias));
    let y = graph.output("y", y);
    train_towards(graph, y, target);
}

fn no_inputs(graph: &mut Recording) {
    let (gain, target) = (weight(graph, "gain", &[1]), graph.scalar(0.5));
    let y = graph.tanh(gain);
    let y = graph.reshape(y, &[]);
    let y = graph.output("y", y);
    train_towards(graph, y, target);
}

fn main() -> std::io::Result<()> {
    let files = [
        ("classifier", file(|graph| classifier(graph, 1, 3))),
        ("retrained", file(|graph| classifier(graph, 2, 3))),
        ("wider", file(|graph| classifier(graph, 2, 4))),
        ("cnn", cli::cnn()),
        ("cell", file(cell)),
        ("pair", file(pair)),
        ("deep", file(deep)),
        ("hostile0", file(|graph| hostile(graph, 0))),
        ("hostile1", file(|graph| hostile(graph, 1))),
        ("hostile2", file(|graph| hostile(graph, 2))),
        ("batches", file(batches)),
        ("dtypes", file(dtypes)),
        ("empty", file(empty)),
        ("hollow", file(hollow)),
        ("no_inputs", file(no_inputs)),
    ];
    files.into_iter().try_for_each(|(name, bytes)| std::fs::write(format!("{name}.btm"), bytes))
}
