//! Short ways to record a few ops and read their result.

use crate::graphs::{self, tensor_of};
use baretensor::ops::{Multiplier, Quantization, QuantizedLayer};
use baretensor::{DType, Graph, Node, Tensor, TensorMut, ops};

pub const UNIT: Quantization = Quantization::new(1.0, 0);
pub const UNBOUNDED: [i8; 2] = [-128, 127];

pub fn noise(seed: u64, count: usize) -> Vec<i8> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.i8(..)).collect()
}

/// Any dtype's values, in row-major order.
pub fn numbers(tensor: Tensor) -> Vec<f32> {
    let mut values = vec![0.0; tensor.shape().iter().product()];
    ops::cast(tensor, &mut TensorMut::from_slice(&mut values, tensor.shape()).unwrap()).unwrap();
    values
}

/// The shape and the values of what `record` makes of `x`.
pub fn result_of(
    x: Tensor<'static>,
    record: impl FnOnce(&mut Graph<'static>, Node) -> Node,
) -> (Vec<usize>, Vec<f32>) {
    let mut graph = graphs::graph();
    let x = graph.frozen("x", x);
    let result = record(&mut graph, x);
    graph.output("result", result);
    graphs::plan(&mut graph);
    let run = graph.run(result, 1, &[]).unwrap();
    let tensor = run.read(result).unwrap();
    (tensor.shape().to_vec(), numbers(tensor))
}

pub fn values_of(
    x: &[i8],
    shape: &[usize],
    record: impl FnOnce(&mut Graph<'static>, Node) -> Node,
) -> Vec<f32> {
    result_of(tensor_of(x.to_vec(), shape), record).1
}

/// A layer with zero points of 0 and no bias.
pub fn layer(graph: &mut Graph<'static>, weights: &[i8], shape: &[usize], factors: &[f64]) -> QuantizedLayer {
    let table =
        factors.iter().map(|&factor| Multiplier::new(factor)).flat_map(|each| [each.mantissa, each.shift]);
    QuantizedLayer {
        weight: graph.frozen("weight", tensor_of(weights.to_vec(), shape)),
        multipliers: graph.frozen("multipliers", tensor_of(table.collect(), &[factors.len(), 2])),
        bias: None,
        x_zero_point: 0,
        result: UNIT,
        bounds: UNBOUNDED,
    }
}

pub fn byte_input(graph: &mut Graph<'static>, shape: &[usize]) -> Node {
    graph.input("x", DType::I8, shape)
}
