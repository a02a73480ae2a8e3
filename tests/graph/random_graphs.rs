//! Seeded compositions of ops, trained under plans and batches that must not change a bit.

use crate::builder::{Builder, WIDTH};
use crate::support::*;
use baretensor::{DType, Error, Graph, Node, OptimizerOptions, Parameter};
use fastrand::Rng;

const SEEDS: u64 = 400;

struct Model {
    x: Node,
    step: Node,
    loss: Node,
    probe: Node,
    parameters: Vec<Parameter<'static>>,
}

fn record(graph: &mut Graph<'static>, seed: u64, largest_batch: usize) -> Model {
    let x = graph.input("x", DType::F32, &[largest_batch, WIDTH, WIDTH]);
    let mut builder = Builder::new(graph, Rng::with_seed(seed), x);
    for _ in 0..builder.random.usize(1..24) {
        let grown = builder.grow();
        builder.pool.push(grown);
    }
    let (weight, probe) = (builder.weight(2), builder.pick());
    let Builder { mut random, pool, parameters, .. } = builder;
    let both = graph.add(pool[pool.len() - 1], probe);
    let bounded = graph.tanh(both);
    let prediction = graph.linear(bounded, weight, None);
    let loss = graph.mse_loss(prediction, x);
    graph.output("", probe);
    let mut options = OptimizerOptions::new(0.01);
    options.momentum = if random.bool() { 0.9 } else { 0.0 };
    options.max_gradient_norm = if random.u8(..4) == 0 { 0.1 } else { 0.0 };
    options.accumulation_steps = if random.u8(..4) == 0 { 2 } else { 1 };
    options.guard_gradients = random.u8(..4) == 0;
    let step = if random.bool() { graph.sgd(loss, &options) } else { graph.adam(loss, &options) };
    Model { x, step, loss, probe, parameters }
}

/// Every loss and probe of four steps, run `slice` nodes at a time, and then the weights.
fn train(graph: &mut Graph<'static>, model: &Model, batch: usize, slice: usize) -> Vec<f32> {
    let mut trace = Vec::new();
    for step in 0..4 {
        let mut run =
            graph.start(model.step, batch, &[(model.x, tensor(step, &[batch, WIDTH, WIDTH]))]).unwrap();
        while !run.advance(slice).unwrap() {}
        trace.push(run.scalar(model.loss).unwrap());
        trace.extend(values(run.read(model.probe).unwrap()));
    }
    trace.extend(model.parameters.iter().flat_map(|&parameter| contents(parameter)));
    trace
}

fn train_plainly(seed: u64, largest_batch: usize, batch: usize, slice: usize) -> Vec<f32> {
    let mut graph = Graph::new(dirty(1024 * baretensor::NODE_BYTES)).unwrap();
    let model = record(&mut graph, seed, largest_batch);
    plan(&mut graph);
    train(&mut graph, &model, batch, slice)
}

#[test]
fn reusing_memory_in_exactly_the_reported_bytes_changes_no_bit() {
    let (mut reused_total, mut spread_total) = (0, 0);
    for seed in 0..SEEDS {
        let mut counting = Graph::new(&mut []).unwrap();
        record(&mut counting, seed, 3);
        let storage_bytes = counting.storage_bytes();

        let mut cramped = Graph::new(dirty(storage_bytes - 1)).unwrap();
        record(&mut cramped, seed, 3);
        assert_eq!(
            (cramped.status(), cramped.storage_bytes()),
            (Err(Error::GraphFull), storage_bytes),
            "seed {seed}"
        );

        let mut graph = Graph::new(dirty(storage_bytes)).unwrap();
        let model = record(&mut graph, seed, 3);
        let arena_bytes =
            graph.arena_bytes().unwrap_or_else(|_| panic!("seed {seed}: {}", graph.error_message()));
        assert_eq!(graph.plan(dirty(arena_bytes - 1)), Err(Error::BufferTooSmall));
        let (arena, guard) = dirty(arena_bytes + 64).split_at_mut(arena_bytes);
        graph.plan(arena).unwrap();
        let reused = train(&mut graph, &model, 3, usize::MAX);
        assert!(guard.iter().all(|&byte| byte == DIRT), "seed {seed}");

        let mut spread = Graph::new(dirty(storage_bytes)).unwrap();
        let model = record(&mut spread, seed, 3);
        spread.keep_values().unwrap();
        plan(&mut spread);
        assert_eq!(bits(reused), bits(train(&mut spread, &model, 3, usize::MAX)), "seed {seed}");
        (reused_total, spread_total) =
            (reused_total + arena_bytes, spread_total + spread.arena_bytes().unwrap());
    }
    assert!(reused_total < spread_total, "the two plans must differ for this test to mean anything");
}

#[test]
fn a_run_in_slices_gives_the_same_bits() {
    for seed in 0..SEEDS / 4 {
        let whole = bits(train_plainly(seed, 3, 3, usize::MAX));
        assert_eq!(whole, bits(train_plainly(seed, 3, 3, 1 + seed as usize % 3)), "seed {seed}");
    }
}

/// Sums may run in another order, since the strides are those of the largest batch.
#[test]
fn a_short_batch_matches_a_graph_recorded_for_it() {
    for seed in 0..SEEDS / 2 {
        let batch = 1 + seed as usize % 3;
        let (short, exact) =
            (train_plainly(seed, 5, batch, usize::MAX), train_plainly(seed, batch, batch, usize::MAX));
        assert_eq!(short.len(), exact.len());
        for (short, exact) in short.iter().zip(exact) {
            assert!((short - exact).abs() <= 1e-3 * (1.0 + exact.abs()), "seed {seed}: {short} and {exact}");
        }
    }
}
