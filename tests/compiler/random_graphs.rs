//! Seeded models: with the passes off they give the graph's bits, and with them on they stay within `PASSES`.

use crate::builder::{Builder, WIDTH};
use crate::files::save;
use crate::harness::{Array, Buffer, Layout, Outcome, check_all};
use crate::net::*;
use crate::pair::{ALL_OUTPUTS, Pair};
use baretensor::exchange::compiler::{CompileOptions, Program, TrainingOptions};
use baretensor::format::Model;
use baretensor::ops::{ConvOptions, PoolOptions};
use baretensor::{DType, InputFlags, Node};
use fastrand::Rng;
use std::cell::RefCell;

const SEEDS: u64 = 300;
const SIDE: isize = WIDTH as isize;

/// Adds to the graph tests' ops those that the compiler treats in its own ways.
struct Composer<'g> {
    builder: Builder<'g>,
    batch: usize,
    names: usize,
    states: Vec<Node>,
}

/// An input with seeded strides.
fn input(net: &mut Net, random: &mut Rng, name: &'static str, dtype: DType, shape: &[usize]) -> Node {
    let layout = Layout::Random(random.u64(..)).of(0).writable();
    net.input_with(name, &Buffer::new(&Array::filled(dtype, shape, 0), layout).largest, InputFlags::NONE)
}

impl Composer<'_> {
    fn name(&mut self, stem: &str) -> &'static str {
        self.names += 1;
        format!("{stem}{}", self.names).leak()
    }

    fn input(&mut self, dtype: DType, rest: &[usize]) -> Node {
        let (name, shape) = (self.name("in"), [&[self.batch], rest].concat());
        input(self.builder.graph, &mut self.builder.random, name, dtype, &shape)
    }

    fn weight(&mut self, is_frozen: bool, shape: &[usize]) -> Node {
        let name = self.name("frozen");
        if is_frozen { self.builder.graph.constant(name, shape) } else { self.builder.parameter(shape) }
    }

    fn activate(&mut self, x: Node) -> Node {
        [Net::relu, Net::relu6, Net::tanh][self.builder.random.usize(..3)](self.builder.graph, x)
    }

    /// A convolution, with a bias that is added afterwards, and perhaps a batch norm of either kind.
    fn convolution(&mut self, x: Node) -> Node {
        let (is_frozen, norm) = (self.builder.random.u8(..3) == 0, self.builder.random.u8(..6));
        let [weight, bias, gain, shift] = [&[WIDTH, WIDTH, 3][..], &[WIDTH, 1], &[WIDTH], &[WIDTH]]
            .map(|shape| self.weight(is_frozen, shape));
        let (name, net) = (self.name("norm"), &mut *self.builder.graph);
        let y = net.convolved(x, weight, None);
        let mut y = net.add(bias, y);
        if norm == 0 {
            y = net.normalized(name, y, [Some(gain), Some(shift)]);
        } else if norm < 3 {
            let variance = net.positive(name, WIDTH);
            let mean = net.neg(variance);
            y = net.frozen_batch_norm(y, mean, variance, Some(gain), Some(shift), 1e-5);
        }
        self.activate(y)
    }

    /// Two-dimensional convolutions and a pool, whose activations are larger than their weights.
    fn image(&mut self, x: Node) -> Node {
        let [first, second, bias] =
            [&[4, 1, 3, 3][..], &[4, 1, 3, 3], &[4]].map(|shape| self.weight(false, shape));
        let padded = ConvOptions::new().padding([1, 1]);
        let x = self.builder.graph.reshape(x, &[-1, 1, SIDE, SIDE]);
        let x = self.builder.graph.conv2d(x, first, Some(bias), padded);
        let x = self.activate(x);
        let x = self.builder.graph.conv2d(x, second, None, padded.groups(4));
        let x = self.activate(x);
        let x = self.builder.graph.avg_pool2d(x, PoolOptions::new([2, 2]));
        self.builder.graph.reshape(x, &[-1, SIDE, SIDE])
    }

    fn recurrence(&mut self, x: Node) -> Node {
        let (name, is_batched) = (self.name("state"), self.builder.random.bool());
        let net = &mut *self.builder.graph;
        let state = net.recurrent(name, &[if is_batched { self.batch } else { 1 }, WIDTH, WIDTH], is_batched);
        let sum = net.add(x, state);
        let hidden = net.tanh(sum);
        let next = if is_batched { hidden } else { net.mean(hidden, &[0], true) };
        net.carry(state, next);
        self.states.push(state);
        hidden
    }

    /// An LSTM, a GRU or a plain layer, over enough steps for two chunks of its gradient. It gives the last few.
    fn recurrent_layer(&mut self, kind: usize, x: Node) -> Node {
        let is_frozen = self.builder.random.u8(..4) == 0;
        let [reverse, variant, has_biases, has_state] = [(); 4].map(|()| self.builder.random.bool());
        let rows = [4, 3, 1][kind] * WIDTH;
        let [weight_ih, weight_hh] = [(); 2].map(|()| self.weight(is_frozen, &[rows, WIDTH]));
        let [bias_ih, bias_hh] = [(); 2].map(|()| has_biases.then(|| self.weight(is_frozen, &[rows])));
        let net = &mut *self.builder.graph;
        let (hidden, x) = (has_state.then(|| net.select(x, 1, 0)), net.concat(&[x; 3], 1));
        let y = match kind {
            0 => net.lstm(x, weight_ih, weight_hh, bias_ih, bias_hh, hidden, None, reverse, false),
            1 => net.gru(x, weight_ih, weight_hh, bias_ih, bias_hh, hidden, reverse, false, variant),
            _ => net.rnn(x, weight_ih, weight_hh, bias_ih, bias_hh, hidden, reverse, false, false),
        };
        net.slice(y, 1, if reverse { 0 } else { 2 * SIDE }, if reverse { SIDE } else { 3 * SIDE }, 1)
    }

    fn grow(&mut self) -> Node {
        let (a, choice, name) = (self.builder.pick(), self.builder.random.u8(..38), self.name("leaf"));
        let b = match choice {
            0..=2 => return self.convolution(a),
            3 => return self.image(a),
            4 => return self.recurrence(a),
            5 | 6 => {
                let (weight, bias) = (self.builder.weight(2), self.builder.weight(1));
                let product = self.builder.graph.matmul(a, weight);
                let sum = self.builder.graph.add(product, bias);
                return self.activate(sum);
            }
            7 => {
                let (table, tokens) = (self.builder.weight(2), self.input(DType::I16, &[WIDTH]));
                self.builder.graph.index_select(table, 0, tokens)
            }
            8 => {
                let places = self.input(DType::U8, &[WIDTH, 1]);
                self.builder.graph.gather(a, 2, places)
            }
            9 => self.builder.graph.unbatched(name, DType::F32, &[WIDTH, WIDTH]),
            // Its batch of 1 never shrinks, so every sample shares it.
            10 => self.builder.graph.floats(name, &[1, WIDTH, 1]),
            11 => {
                let (weight, net) = (self.builder.parameter(&[0, WIDTH]), &mut *self.builder.graph);
                let nothing = net.linear(a, weight, None);
                let nothing = net.relu(nothing);
                return net.concat(&[nothing, a], 2);
            }
            12 => {
                let constant = self.builder.graph.constant(name, &[WIDTH, WIDTH]);
                let turned = self.builder.graph.transpose(constant, 0, 1);
                self.builder.graph.matmul(constant, turned)
            }
            13 => {
                let vector = self.builder.weight(1);
                let product = self.builder.graph.matmul(a, vector);
                self.builder.graph.reshape(product, &[-1, SIDE, 1])
            }
            14 => {
                let (weight, bias) = (self.builder.weight(1), self.builder.weight(1));
                return self.builder.graph.layer_norm(a, 1, Some(weight), Some(bias), 0.01);
            }
            15 if self.builder.random.bool() => self.builder.graph.flip(a, 0),
            15 => self.builder.graph.softmax(a, 0),
            16 => return self.builder.graph.dropout(a, 0.25, 3),
            17 | 18 => {
                let (weight, net) = (self.builder.parameter(&[WIDTH, WIDTH]), &mut *self.builder.graph);
                let pooled = net.mean(a, &[1], true);
                net.linear(pooled, weight, None)
            }
            37 => return (0..3).fold(a, |x, kind| self.recurrent_layer(kind, x)),
            _ => return self.builder.grow(),
        };
        self.builder.graph.add(a, b)
    }

    /// Names a view of a value, of the input, of a state or of a weight, or a constant.
    fn output(&mut self) -> Node {
        let (name, choice, value) = (self.name("out"), self.builder.random.u8(..6), self.builder.pick());
        let source = match (choice, self.states.last()) {
            (0 | 1, Some(&state)) => state,
            (2, _) => self.builder.pool[0],
            (3, _) => self.builder.weight(2),
            (4, _) => self.weight(true, &[2, 3]),
            _ => value,
        };
        let net = &mut *self.builder.graph;
        let result = match self.builder.random.u8(..4) {
            0 => net.flip(source, -1),
            1 => net.slice(source, -1, 1, 1, 1),
            2 => net.stop_gradient(source),
            _ => net.exp(source),
        };
        net.output(name, result)
    }

    fn loss(&mut self, y: Node) -> Node {
        let choice = self.builder.random.u8(..6);
        let target = match choice {
            0 | 1 => self.input([DType::U8, DType::I64][usize::from(choice)], &[WIDTH]),
            _ => self.input(DType::F32, &[WIDTH, WIDTH]),
        };
        let (weight, net) = (self.builder.weight(2), &mut *self.builder.graph);
        match choice {
            0 | 1 => net.cross_entropy(y, target),
            2 => net.mse_loss(y, target),
            3 => net.bce_with_logits(y, target),
            4 => {
                let (fit, penalty) = (net.huber_loss(y, target, 0.5), net.energy(weight));
                net.add(fit, penalty)
            }
            _ => {
                let product = net.mul(y, target);
                let each = net.mean(product, &[1, 2], false);
                net.sum(each, &[], false)
            }
        }
    }
}

fn record(net: &mut Net, mut random: Rng) {
    let batch = random.usize(1..=6);
    let dtype = [DType::F32, DType::F32, DType::F32, DType::U8, DType::F16][random.usize(..5)];
    let mut x = input(net, &mut random, "x", dtype, &[batch, WIDTH, WIDTH]);
    if dtype != DType::F32 {
        x = net.cast(x);
    }
    let mut composer =
        Composer { builder: Builder::new(net, random, x), batch, names: 0, states: Vec::new() };
    let mut last = if composer.builder.random.bool() { composer.image(x) } else { x };
    composer.builder.pool.push(last);
    for _ in 0..composer.builder.random.usize(1..10) {
        last = composer.grow();
        composer.builder.pool.push(last);
    }
    let (other, net) = (composer.builder.pool[1], &mut *composer.builder.graph);
    let (weight, bias) = (net.trained("head.weight", &[WIDTH, WIDTH]), net.trained("head.bias", &[WIDTH]));
    let both = net.add(last, other);
    let bounded = net.tanh(both);
    let y = net.linear(bounded, weight, Some(bias));
    let mut outputs = vec![net.output("y", y)];
    outputs.extend((0..composer.builder.random.u8(..3)).map(|_| composer.output()));
    let loss = composer.loss(y);
    let Builder { graph: net, mut random, .. } = composer.builder;
    let all = net.group(&outputs);
    net.output(ALL_OUTPUTS, all);
    let (optimize, mut options) = optimizers()[random.usize(..4)];
    options.max_gradient_norm = if random.u8(..5) == 0 { 0.1 } else { 0.0 };
    options.accumulation_steps = if random.u8(..5) == 0 { 3 } else { 1 };
    options.guard_gradients = random.u8(..5) == 0;
    optimize(net, loss, &options);
}

/// A seeded file, and choices to compile it with. Some files are saved part-way through their training.
pub fn model(seed: u64) -> Outcome<(Model<'static>, CompileOptions)> {
    let mut random = Rng::with_seed(seed);
    let mut file = file_of(768, |net| record(net, random.fork()));
    if random.u8(..4) == 0 {
        let mut pair = Pair::new(file, &without_passes(&training()))?;
        (0..2).try_for_each(|_| pair.train(file.largest_batch()).map(drop))?;
        file = save(&mut pair.graph);
    }
    let options = match random.u8(..8) {
        0 => predicting(),
        1 => {
            let first = file.tensor("w.0").map(|_| "w.0".into());
            training_with(TrainingOptions {
                only: first.into_iter().chain(["head".into()]).collect(),
                ..Default::default()
            })
        }
        _ => training(),
    };
    let lower = random.usize(1..=file.largest_batch());
    let can_lower = file.sizes(&crate::files::TRAIN.batch(lower), &mut []).is_ok();
    Ok((file, if can_lower && random.u8(..5) == 0 { at_batch(lower, options) } else { options }))
}

fn ends_with(kernels: &[String], ending: &str) -> bool {
    kernels.iter().any(|kernel| kernel.ends_with(ending))
}

/// Whether a program, with these kernels, has a feature.
type Test = fn(&Program, &[String]) -> bool;

/// What a set of seeds must cover. The last four come from the passes.
pub const FEATURES: [(&str, Test); 12] = [
    ("predicting only", |program, _| program.train_inputs().is_none()),
    ("short batches", |program, _| program.train_inputs().is_some_and(|(_, batches)| batches.count() > 1)),
    ("no batch of 1", |program, _| program.train_inputs().is_some_and(|(_, batches)| *batches.start() > 1)),
    ("statistics", |_, kernels| ends_with(kernels, "move_running")),
    ("dropout", |_, kernels| ends_with(kernels, "dropout")),
    ("clipping", |_, kernels| ends_with(kernels, "square_sum")),
    ("the guard", |_, kernels| kernels.iter().any(|kernel| kernel.starts_with("rehearse"))),
    ("recurrent layers", |_, kernels| ends_with(kernels, "lstm_gradient")),
    ("by sample", |program, _| program.trains_by_sample()),
    ("by blocks", |_, kernels| ends_with(kernels, "_by_blocks")),
    ("by rows", |_, kernels| ends_with(kernels, "_by_rows")),
    ("activated", |_, kernels| ends_with(kernels, "_relu") || ends_with(kernels, "_relu6")),
];

/// Gives how many of the programs have each of `FEATURES`.
fn check(without_passes: bool) -> [usize; FEATURES.len()] {
    let seen = RefCell::new([0; FEATURES.len()]);
    let seeds: Vec<u64> = (0..SEEDS).collect();
    check_all(
        &seeds,
        |_| vec![()],
        |&seed, ()| {
            let (file, options) = model(seed)?;
            let mut pair = Pair::new(file, &CompileOptions { without_passes, ..options })?;
            let kernels = kernels(pair.program);
            for (count, (_, is_in)) in seen.borrow_mut().iter_mut().zip(FEATURES) {
                *count += usize::from(is_in(pair.program, &kernels));
            }
            pair.exercise()
        },
    );
    seen.into_inner()
}

#[test]
fn with_the_passes_off_they_give_the_graphs_bits() {
    assert_eq!(check(true).last_chunk(), Some(&[0; 4]));
}

#[test]
fn with_the_passes_on_they_stay_within_the_tolerance() {
    for (count, (feature, _)) in check(false).into_iter().zip(FEATURES) {
        assert!(count >= 5, "only {count} seeds cover {feature}");
    }
}
