//! Seeded compositions of ops, trained under plans and batches that must not change a bit.

use crate::support::*;
use baretensor::{DType, Error, Graph, Node, OptimizerOptions, Parameter};
use fastrand::Rng;

const SEEDS: u64 = 400;
const WIDTH: usize = 4;

struct Model {
    x: Node,
    step: Node,
    loss: Node,
    probe: Node,
    parameters: Vec<Parameter<'static>>,
}

/// Every value in the pool is `[batch, WIDTH, WIDTH]`, so any op can take any of them.
struct Builder<'g> {
    graph: &'g mut Graph<'static>,
    random: Rng,
    pool: Vec<Node>,
    weights: Vec<(Node, usize)>,
    parameters: Vec<Parameter<'static>>,
}

impl Builder<'_> {
    fn pick(&mut self) -> Node {
        let recent = self.pool.len().saturating_sub(3);
        let from = if self.random.bool() { recent } else { 0 };
        self.pool[self.random.usize(from..self.pool.len())]
    }

    /// A parameter of this rank, sometimes one that is in use already.
    fn weight(&mut self, rank: usize) -> Node {
        if let Some(&(shared, _)) = self.weights.iter().find(|weight| weight.1 == rank)
            && self.random.u8(..3) == 0
        {
            return shared;
        }
        self.parameters.push(parameter(self.random.u64(..), &[WIDTH; 2][..rank]));
        let node = self.graph.parameter("", *self.parameters.last().unwrap());
        self.weights.push((node, rank));
        node
    }

    fn grow(&mut self) -> Node {
        let (a, b, axis, width) = (self.pick(), self.pick(), self.random.i32(1..3), WIDTH as isize);
        let choice = self.random.u8(..22);
        let weight = matches!(choice, 0..=3).then(|| self.weight(2));
        let bias = matches!(choice, 0 | 4).then(|| self.weight(1));
        let graph = &mut *self.graph;
        match (choice, weight, bias) {
            (0, Some(weight), _) => graph.linear(a, weight, bias),
            (1, Some(weight), _) => graph.matmul(weight, a),
            (2, Some(weight), _) => graph.mul(a, weight),
            (3, Some(weight), _) => {
                let (fixed, turned) = (graph.stop_gradient(weight), graph.transpose(weight, 0, 1));
                let scaled = graph.mul(a, fixed);
                graph.add(scaled, turned)
            }
            (4, _, Some(bias)) => graph.sub(bias, a),
            (5, ..) => graph.add(a, b),
            (6, ..) => graph.maximum(a, b),
            (7, ..) => graph.relu(a),
            (8, ..) => graph.tanh(a),
            (9, ..) => graph.transpose(a, 1, 2),
            (10, ..) => graph.flip(a, axis),
            (11, ..) => graph.softmax(a, axis),
            (12, ..) => {
                let product = graph.matmul(a, b);
                graph.sigmoid(product)
            }
            (13, ..) => {
                let rows = graph.reshape(a, &[-1, width]);
                let bent = graph.silu(rows);
                graph.reshape(bent, &[-1, width, width])
            }
            (14, ..) => {
                let parts = [graph.slice(a, axis, 0, width, 2), graph.slice(b, axis, 1, 3, 1)];
                graph.concat(&parts, axis)
            }
            (15, ..) => {
                let mean = graph.mean(a, &[axis], true);
                graph.sub(b, mean)
            }
            (16, ..) => {
                let spread = graph.variance(a, &[0, axis], 1, false);
                graph.add(b, spread)
            }
            (17, ..) => {
                let padded = graph.pad(a, &[0, 0, 1], &[0, 0, 1], 0.5);
                let windows = graph.windows(padded, 2, 3, 1);
                graph.max(windows, &[-1], false)
            }
            (18, ..) => {
                let positive = graph.relu(a);
                graph.select_where(positive, b, a)
            }
            (19, ..) => graph.dropout(a, 0.25, 7),
            (20, ..) => {
                let time_major = graph.permute(a, &[1, 0, 2]);
                let bent = graph.sin(time_major);
                graph.permute(bent, &[1, 0, 2])
            }
            _ => graph.mul(a, a),
        }
    }
}

fn record(graph: &mut Graph<'static>, seed: u64, largest_batch: usize) -> Model {
    let x = graph.input("x", DType::F32, &[largest_batch, WIDTH, WIDTH]);
    let mut builder =
        Builder { graph, random: Rng::with_seed(seed), pool: vec![x], weights: vec![], parameters: vec![] };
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
