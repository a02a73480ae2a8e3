//! Model files for the tool to read.

use baretensor::exchange::Array;
use baretensor::format::ModelWriter;
use baretensor::ops::{ConvOptions, PoolOptions};
use baretensor::{DType, Graph, NODE_BYTES, OptimizerOptions, Parameter, Random, Tensor};

/// Names that would be code, markup or a terminal's commands if they were copied as they are.
pub const AWKWARD_NAMES: [&str; 8] = [
    "*/ #error comment /*",
    "line\n#error break",
    "trigraph??/",
    "continued\\",
    "</title><script>alert(1)</script>",
    "]]>&amp;'\"",
    "\u{1b}[2J\u{7}\r\u{9b}31m",
    "poids\u{202e}é\u{ffff}",
];

/// An array of bytes, aligned as a model needs.
pub fn aligned(bytes: &[u8]) -> Array {
    Array::copy_of(Tensor::from_slice(bytes, &[bytes.len()]).unwrap()).unwrap()
}

pub fn bytes_of(writer: ModelWriter) -> Vec<u8> {
    let mut file = vec![0; writer.size().unwrap()];
    writer.write(&mut file).unwrap();
    file
}

fn random(shape: &[usize]) -> Array {
    seeded(6, shape)
}

/// Values from -1 to 1.
pub fn seeded(seed: u32, shape: &[usize]) -> Array {
    let mut array = Array::zeros(DType::F32, shape).unwrap();
    Random::new(seed).uniform(-1.0, 1.0, &mut array.view_mut()).unwrap();
    array
}

/// A convolution and a linear head over 8 images of 8 by 8, with Adam.
pub fn cnn() -> Vec<u8> {
    cnn_named([
        "images",
        "labels",
        "conv.weight",
        "conv.bias",
        "head.weight",
        "head.bias",
        "features",
        "logits",
    ])
}

pub fn cnn_named([images, labels, kernel, shift, weight, bias, features, logits]: [&str; 8]) -> Vec<u8> {
    let mut arrays = [&[4, 1, 3, 3][..], &[4], &[10, 64], &[10]].map(random);
    let mut storage = aligned(&[0; 64 * NODE_BYTES]);
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let (images, labels) =
        (graph.input(images, DType::F32, &[8, 1, 8, 8]), graph.input(labels, DType::I32, &[8]));
    let named = [kernel, shift, weight, bias].into_iter().zip(&mut arrays);
    let nodes: Vec<_> =
        named.map(|(name, array)| graph.parameter(name, Parameter::new(array.view_mut()))).collect();
    let x = graph.conv2d(images, nodes[0], Some(nodes[1]), ConvOptions::new().padding([1, 1]));
    let x = graph.relu(x);
    let x = graph.max_pool2d(x, PoolOptions::new([2, 2]));
    let x = graph.output(features, x);
    let x = graph.reshape(x, &[8, -1]);
    let x = graph.linear(x, nodes[2], Some(nodes[3]));
    let logits = graph.output(logits, x);
    let loss = graph.cross_entropy(logits, labels);
    graph.adam(loss, &OptimizerOptions::new(0.01));
    bytes_of(ModelWriter::graph(&mut graph).unwrap())
}

/// mk/host.mk holds the tool's figures for this against firmware. It has a frozen layer, and a batch norm that learns.
#[test]
#[ignore = "it writes a model for `make check-exact-ram`"]
fn write_exact_ram_model() {
    let (first, mut arrays) =
        (random(&[8, 1, 3, 3]), [&[16, 8, 3, 3][..], &[16], &[16], &[10, 64], &[10], &[16]].map(random));
    let mut variance = Array::copy_of(Tensor::from_slice(&[1f32; 16], &[16]).unwrap()).unwrap();
    let mut storage = aligned(&[0; 64 * NODE_BYTES]);
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let (images, labels) =
        (graph.input("images", DType::F32, &[8, 1, 8, 8]), graph.input("labels", DType::I32, &[8]));
    let [tensors @ .., mean] = arrays.each_mut().map(|array| Parameter::new(array.view_mut()));
    let names = ["conv2.weight", "norm.weight", "norm.bias", "head.weight", "head.bias"];
    let [second, gain, shift, weight, bias] =
        std::array::from_fn(|at| graph.parameter(names[at], tensors[at]));
    let first = graph.frozen("conv1.weight", first.view());
    let mean = graph.state("norm.running_mean", mean, false);
    let variance = graph.state("norm.running_var", Parameter::new(variance.view_mut()), false);
    let (padded, halving) = (ConvOptions::new().padding([1, 1]), PoolOptions::new([2, 2]));
    let x = graph.conv2d(images, first, None, padded);
    let x = graph.relu(x);
    let x = graph.max_pool2d(x, halving);
    let x = graph.conv2d(x, second, None, padded);
    let x = graph.batch_norm(x, mean, variance, Some(gain), Some(shift), 0.1, 1e-5);
    let x = graph.relu(x);
    let x = graph.max_pool2d(x, halving);
    let x = graph.reshape(x, &[8, -1]);
    let x = graph.linear(x, weight, Some(bias));
    let logits = graph.output("logits", x);
    let loss = graph.cross_entropy(logits, labels);
    graph.adam(loss, &OptimizerOptions::new(0.01));
    let path = format!("{}/build/exact-ram/model.btm", crate::folder::ROOT);
    std::fs::write(path, bytes_of(ModelWriter::graph(&mut graph).unwrap())).unwrap();
}

/// A file of a few hundred bytes whose graph only predicts: `x`, of `rows` by 2, times its own transpose.
pub fn outer_product(rows: usize) -> Vec<u8> {
    let mut storage = aligned(&[0; 8 * NODE_BYTES]);
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let x = graph.input("x", DType::F32, &[1, rows, 2]);
    let transposed = graph.transpose(x, 1, 2);
    for name in ["first", "second", "third"] {
        let product = graph.matmul(x, transposed);
        graph.output(name, product);
    }
    bytes_of(ModelWriter::graph(&mut graph).unwrap())
}

/// A recurrent cell of 16 units, unrolled over `steps` steps of 4 features, and a head, with Adam.
pub fn unrolled(steps: usize) -> Vec<u8> {
    let mut arrays = [&[16, 4][..], &[16, 16], &[3, 16]].map(random);
    let mut storage = aligned(&vec![0; (20 * steps + 40) * NODE_BYTES]);
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let (x, labels) = (graph.input("x", DType::F32, &[2, steps, 4]), graph.input("labels", DType::I32, &[2]));
    let named = ["cell.input.weight", "cell.hidden.weight", "head.weight"].into_iter().zip(&mut arrays);
    let weights: Vec<_> =
        named.map(|(name, array)| graph.parameter(name, Parameter::new(array.view_mut()))).collect();
    let mut hidden = graph.input("start", DType::F32, &[2, 16]);
    for step in 0..steps {
        let sample = graph.select(x, 1, step as isize);
        let [new, old] = [(sample, 0), (hidden, 1)].map(|(x, which)| graph.linear(x, weights[which], None));
        let sum = graph.add(new, old);
        hidden = graph.tanh(sum);
    }
    let logits = graph.linear(hidden, weights[2], None);
    let logits = graph.output("logits", logits);
    let loss = graph.cross_entropy(logits, labels);
    graph.adam(loss, &OptimizerOptions::new(0.01));
    bytes_of(ModelWriter::graph(&mut graph).unwrap())
}

/// For each of `layers`, a linear layer of 4 by 4 and a ReLU that is an output, with Adam.
pub fn stack(layers: &[String]) -> Vec<u8> {
    let names: Vec<_> = layers.iter().map(|name| [format!("{name}.weight"), format!("{name}.out")]).collect();
    let mut arrays: Vec<_> = layers.iter().map(|_| random(&[4, 4])).collect();
    let mut storage = aligned(&vec![0; (12 * layers.len() + 40) * NODE_BYTES]);
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let [mut x, target] = ["x", "target"].map(|name| graph.input(name, DType::F32, &[2, 4]));
    for ([weight, output], array) in names.iter().zip(&mut arrays) {
        let weight = graph.parameter(weight, Parameter::new(array.view_mut()));
        x = graph.linear(x, weight, None);
        x = graph.relu(x);
        x = graph.output(output, x);
    }
    let loss = graph.mse_loss(x, target);
    graph.adam(loss, &OptimizerOptions::new(0.01));
    bytes_of(ModelWriter::graph(&mut graph).unwrap())
}

/// A stack that is large enough to be summarised, of layers with awkward names.
pub fn awkward_stack() -> Vec<u8> {
    let names = AWKWARD_NAMES.iter().cycle().zip(0..200).map(|(name, number)| format!("{name}{number}"));
    stack(&names.collect::<Vec<_>>())
}

/// `count` names that differ in more than their numbers: `a`, `b`, ..., `ba`, `bb`, ...
pub fn unrelated_names(count: usize) -> Vec<String> {
    let letter = |digit: u8| char::from(digit - b'0' + b'a');
    (0..count).map(|number| number.to_string().bytes().map(letter).collect()).collect()
}

/// A graph that needs no weights, no arena and no ops: its output is a group of its input.
pub fn needless() -> Vec<u8> {
    let mut storage = aligned(&[0; 2 * NODE_BYTES]);
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let x = graph.input("x", DType::F32, &[1, 2]);
    let group = graph.group(&[x]);
    graph.output("y", group);
    bytes_of(ModelWriter::graph(&mut graph).unwrap())
}

/// Two inputs and two outputs, and no loss: `x` times a matrix, and that plus the row of a table that `picks` gives.
pub fn two_by_two() -> Vec<u8> {
    let [mut matrix, table] = [&[3, 3], &[5, 3]].map(|shape| random(shape));
    let mut storage = aligned(&[0; 16 * NODE_BYTES]);
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let (x, picks) = (graph.input("x", DType::F32, &[4, 3]), graph.input("picks", DType::I32, &[4]));
    let matrix = graph.parameter("matrix", Parameter::new(matrix.view_mut()));
    let table = graph.frozen("table", table.view());
    let product = graph.linear(x, matrix, None);
    let product = graph.output("product", product);
    let rows = graph.index_select(table, 0, picks);
    let sum = graph.add(product, rows);
    graph.output("sum", sum);
    bytes_of(ModelWriter::graph(&mut graph).unwrap())
}

/// The sum of every `x` so far.
pub fn running_total() -> Vec<u8> {
    let mut total = Array::zeros(DType::F32, &[1, 1]).unwrap();
    let mut storage = aligned(&[0; 8 * NODE_BYTES]);
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let x = graph.input("x", DType::F32, &[1, 1]);
    let total = graph.state("total", Parameter::new(total.view_mut()), true);
    let sum = graph.add(total, x);
    let y = graph.carry(total, sum);
    graph.output("y", y);
    bytes_of(ModelWriter::graph(&mut graph).unwrap())
}
