use super::layer_names;
use crate::graph::node::mark;
use crate::host::Array;
use crate::{DType, Graph, NODE_BYTES, Node, OptimizerOptions, Parameter};
use std::format;
use std::string::String;
use std::vec::Vec;

fn zeros(dtype: DType, shape: &[usize]) -> &'static mut Array {
    std::boxed::Box::leak(Array::zeros(dtype, shape).unwrap().into())
}

fn graph() -> Graph<'static> {
    Graph::new(zeros(DType::U8, &[200 * NODE_BYTES]).as_bytes_mut()).unwrap()
}

fn values(shape: &[usize]) -> Parameter<'static> {
    Parameter::new(zeros(DType::F32, shape).view_mut())
}

/// Such as `Relu fc/relu`, for the recorded ops or for those of reverse passes.
fn listing(graph: &Graph, derived: bool) -> String {
    graph.status().unwrap();
    let nodes = graph.read(|raw| raw.slots().to_vec()).into_iter().zip(graph.read(layer_names));
    let ops = nodes.filter(|(slot, _)| !slot.is_leaf() && slot.has(mark::DERIVED) == derived);
    ops.map(|(slot, name)| format!("{:?} {name}", slot.code())).collect::<Vec<_>>().join(", ")
}

#[test]
fn ops_are_named_by_weights_outputs_or_the_layer_before() {
    let graph = graph();
    let x = graph.input("x", DType::F32, &[2, 3]);
    let weight = graph.parameter("body.0.weight", values(&[3, 3]));
    let [mean, variance] = ["norm.mean", "norm.var"].map(|name| graph.state(name, values(&[3]), false));
    let x = graph.relu(x);
    let weight = graph.transpose(weight, 0, 1);
    let x = graph.matmul(x, weight);
    let x = graph.batch_norm(x, mean, variance, None, None, 0.1, 1e-5);
    let x = (0..3).fold(x, |x, _| graph.relu(x));
    let half = graph.scalar(0.5);
    let x = graph.mul(x, half);
    let x = graph.tanh(x);
    let x = graph.output("y", x);
    let target = graph.input("target", DType::F32, &[2, 3]);
    _ = graph.mse_loss(x, target);
    assert_eq!(graph.read(layer_names)[..4], ["x", "body.0.weight", "norm.mean", "norm.var"]);
    assert_eq!(
        listing(&graph, false),
        "Relu x/relu, Transpose body.0, Matmul body.0, Moments norm, BatchNorm norm, Relu norm/relu, \
         Relu norm/relu#2, Relu norm/relu#3, Scalar scalar, Mul norm/mul, Tanh y, MseLoss y/mse_loss"
    );
}

/// A residual block, with a gradient that is passed on as it is, one that is summed, and a rule of four nodes.
fn residual(graph: &mut Graph<'static>) -> Node {
    let x = graph.input("x", DType::F32, &[2, 3]);
    let [a, b] = ["a.weight", "b.weight"].map(|name| graph.parameter(name, values(&[3, 3])));
    let bias = graph.parameter("b.bias", values(&[3]));
    let skip = graph.linear(x, a, None);
    let x = graph.linear(skip, b, Some(bias));
    let x = graph.add(x, skip);
    let x = graph.mul(x, x);
    graph.max(x, &[0, 1], true)
}

const GRADIENTS: &str = "Seed b/max, Equal b/max, Sum b/max, Div b/max, Mul b/max, Mul b/mul, Mul b/mul, \
                         Add b/mul, MatmulGradient b, Add b, MatmulGradient b, Sum b";

#[test]
fn each_reverse_pass_is_named_by_what_it_differentiates() {
    let mut graph = graph();
    let loss = residual(&mut graph);
    graph.backward(loss, None, false);
    graph.sgd(loss, &OptimizerOptions::new(0.1));
    assert_eq!(
        listing(&graph, true),
        format!(
            "{GRADIENTS}, MatmulGradient a, End b/max, {GRADIENTS}, Sgd b, Sgd b, MatmulGradient a, Sgd a, End b/max"
        )
    );
}

#[test]
fn the_link_holds_past_every_form_of_gradient_rule() {
    let ops: [fn(&Graph<'static>, Node) -> Node; 12] = [
        |graph, x| graph.sub(x, x),
        |graph, x| graph.pow(x, x),
        |graph, x| graph.concat(&[x; 6], 1),
        |graph, x| graph.broadcast(x, &[5, 2, 3]),
        |graph, x| graph.reshape(x, &[-1]),
        |graph, x| graph.select(x, 1, 0),
        |graph, x| graph.cast(x),
        |graph, x| graph.dropout(x, 0.5, 1),
        |graph, x| graph.variance(x, &[1], 1, false),
        |graph, x| graph.mse_loss(x, x),
        |graph, x| {
            let fixed = graph.stop_gradient(x);
            graph.div(fixed, x)
        },
        |graph, x| {
            let [mean, variance] = ["n.mean", "n.var"].map(|name| graph.state(name, values(&[3]), false));
            let [weight, bias] = ["n.weight", "n.bias"].map(|name| graph.parameter(name, values(&[3])));
            graph.batch_norm(x, mean, variance, Some(weight), Some(bias), 0.1, 1e-5)
        },
    ];
    for op in ops {
        let graph = graph();
        let x = graph.input("x", DType::F32, &[2, 3]);
        let weight = graph.parameter("fc.weight", values(&[3, 3]));
        let x = graph.linear(x, weight, None);
        let x = graph.tanh(x);
        let x = op(&graph, x);
        graph.backward(x, Some(x), true);
        let pass = listing(&graph, true);
        assert!(pass.contains(", TanhGradient fc/tanh, MatmulGradient fc, End "), "{pass}");
    }
}

#[test]
fn an_optimisers_nodes_are_named_by_their_parameter() {
    let mut graph = graph();
    let loss = residual(&mut graph);
    let mut options = OptimizerOptions::new(0.1);
    (options.max_gradient_norm, options.accumulation_steps, options.guard_gradients) = (1.0, 2, true);
    graph.adam(loss, &options);
    assert_eq!(
        listing(&graph, true),
        format!(
            "{GRADIENTS}, MatmulGradient a, CheckFinite a, CheckFinite b, CheckFinite b, Accumulate a, SquareSum a, \
             Accumulate b, SquareSum b, Accumulate b, SquareSum b, Adam a, Adam b, Adam b, End b/max"
        )
    );
}

#[test]
fn a_long_name_is_not_repeated_whole() {
    let name = format!("first{}last", "é".repeat(1000)).leak();
    let graph = graph();
    let x = graph.input(name, DType::F32, &[2]);
    _ = graph.relu(x);
    let names = graph.read(layer_names);
    assert_eq!(names[0], *name);
    assert!(names[1].starts_with("firsté") && names[1].ends_with("élast/relu"), "{}", names[1]);
    assert_eq!(names[1].chars().count(), super::LONGEST_NAME + "/relu".len());
}
