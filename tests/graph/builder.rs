//! Grows a seeded composition of ops. The compiler's tests include this module by its path.

use super::parameter;
use baretensor::{Graph, Node, Parameter};
use fastrand::Rng;

pub const WIDTH: usize = 4;

/// Every value in the pool is `[batch, WIDTH, WIDTH]`, so any op can take any of them.
pub struct Builder<'g> {
    pub graph: &'g mut Graph<'static>,
    pub random: Rng,
    pub pool: Vec<Node>,
    weights: Vec<(Node, usize)>,
    pub parameters: Vec<Parameter<'static>>,
}

impl<'g> Builder<'g> {
    pub fn new(graph: &'g mut Graph<'static>, random: Rng, first: Node) -> Self {
        Self { graph, random, pool: vec![first], weights: vec![], parameters: vec![] }
    }

    /// A new parameter. They are called `w.0`, `w.1` and so on.
    pub fn parameter(&mut self, shape: &[usize]) -> Node {
        let name = format!("w.{}", self.parameters.len()).leak();
        self.parameters.push(parameter(self.random.u64(..), shape));
        self.graph.parameter(name, *self.parameters.last().unwrap())
    }

    pub fn pick(&mut self) -> Node {
        let recent = self.pool.len().saturating_sub(3);
        let from = if self.random.bool() { recent } else { 0 };
        self.pool[self.random.usize(from..self.pool.len())]
    }

    /// A parameter of this rank, sometimes one that is in use already.
    pub fn weight(&mut self, rank: usize) -> Node {
        if let Some(&(shared, _)) = self.weights.iter().find(|weight| weight.1 == rank)
            && self.random.u8(..3) == 0
        {
            return shared;
        }
        let node = self.parameter(&[WIDTH; 2][..rank]);
        self.weights.push((node, rank));
        node
    }

    pub fn grow(&mut self) -> Node {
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
