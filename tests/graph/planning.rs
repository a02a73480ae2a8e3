//! What the memory plan saves.

use crate::support::*;
use baretensor::{DType, Graph, OptimizerOptions};

const VALUE_BYTES: usize = 4 * 1024;

#[test]
fn views_cost_nothing_and_element_wise_ops_reuse_their_operand() {
    let mut graph = graph();
    let x = graph.input("x", DType::F32, &[32, 32]);
    let turned = graph.transpose(x, 0, 1);
    (0..10).fold(turned, |value, _| {
        let flat = graph.tanh(value);
        graph.reshape(flat, &[4, -1])
    });
    assert_eq!(graph.arena_bytes(), Ok(VALUE_BYTES));
}

/// Six layers with weights of `VALUE_BYTES` each, on one sample.
fn deep(trained: usize, options: &OptimizerOptions) -> Graph<'static> {
    let graph = graph();
    let x = graph.input("x", DType::F32, &[1, 32]);
    let y = (0..6).fold(x, |value, layer| {
        let weight = if layer >= 6 - trained {
            graph.parameter("", parameter(0, &[32, 32]))
        } else {
            graph.frozen("", tensor(0, &[32, 32]))
        };
        graph.linear(value, weight, None)
    });
    let loss = graph.mse_loss(y, x);
    graph.sgd(loss, options);
    graph
}

#[test]
fn a_gradient_dies_with_its_update_unless_a_guard_needs_it() {
    let mut options = OptimizerOptions::new(0.1);
    assert_eq!(deep(6, &options).arena_bytes().unwrap() / VALUE_BYTES, 1);
    options.guard_gradients = true;
    assert_eq!(deep(6, &options).arena_bytes().unwrap() / VALUE_BYTES, 6);
}

#[test]
fn frozen_weights_cost_no_gradient_and_no_optimiser_state() {
    let mut options = OptimizerOptions::new(0.1);
    options.momentum = 0.9;
    assert_eq!(deep(6, &options).arena_bytes().unwrap() / VALUE_BYTES, 7);
    assert_eq!(deep(1, &options).arena_bytes().unwrap() / VALUE_BYTES, 2);
}

/// Every other value is kept, so the rest leave more gaps than the planner tracks.
#[test]
fn a_plan_with_many_gaps_is_still_correct() {
    let mut graph = graph();
    let x = graph.input("x", DType::F32, &[8]);
    let pairs: Vec<_> = (0..40u8)
        .map(|index| {
            let factor = graph.frozen("", tensor_of(vec![f32::from(index)], &[]));
            (graph.add(x, factor), graph.mul(x, factor))
        })
        .collect();
    let total = pairs.iter().fold(x, |total, pair| graph.add(total, pair.0));
    let mut outputs: Vec<_> = pairs.iter().map(|pair| graph.add(pair.1, total)).collect();
    outputs.extend(pairs.iter().map(|pair| pair.1));
    let all = graph.group(&outputs);
    plan(&mut graph);
    let run = graph.run(all, 8, &[(x, tensor_of(vec![1.0f32; 8], &[8]))]).unwrap();
    for (index, &output) in (0u8..).zip(&outputs) {
        let expected = if index < 40 { f32::from(index) + 821.0 } else { f32::from(index - 40) };
        assert_eq!(values(run.read(output).unwrap()), [expected; 8]);
    }
}
