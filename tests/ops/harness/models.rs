//! The reference models of scripts/oracle/graph_training.py.

use baretensor::ops::{ConvOptions, PoolOptions};
use baretensor::{Graph, Node};
use std::collections::BTreeMap;

/// A graph that holds a model's tensors, under PyTorch's names.
pub struct Net<'n, 'a> {
    pub graph: &'n mut Graph<'a>,
    pub tensors: &'n BTreeMap<&'a str, Node>,
}

impl Net<'_, '_> {
    /// Records the model and returns its loss.
    pub fn loss(&mut self, model: &str, x: Node, target: Node) -> Node {
        let logits = match model {
            "mlp" => self.mlp(x),
            "digits" => self.digits(x),
            "cnn" => self.cnn(x),
            "depthwise_residual" => self.depthwise_residual(x),
            "attention" => self.attention_block(x),
            "bidirectional_gru" => self.bidirectional_gru(x),
            "carried_lstm" => self.carried_lstm(x),
            "autoencoder" => return self.autoencoder_loss(x, target),
            "gru" => return self.gru_loss(x, target, false),
            "carried_gru" => return self.gru_loss(x, target, true),
            _ => panic!("no model is called {model}"),
        };
        self.graph.cross_entropy(logits, target)
    }

    fn part(&self, layer: &str, part: &str) -> Option<Node> {
        self.tensors.get(format!("{layer}.{part}").as_str()).copied()
    }

    fn linear(&mut self, layer: &str, x: Node) -> Node {
        self.graph.linear(x, self.part(layer, "weight").unwrap(), self.part(layer, "bias"))
    }

    fn conv(&mut self, layer: &str, x: Node, options: ConvOptions<2>) -> Node {
        self.graph.conv2d(x, self.part(layer, "weight").unwrap(), self.part(layer, "bias"), options)
    }

    fn mlp(&mut self, x: Node) -> Node {
        let x = self.linear("first", x);
        let x = self.graph.relu(x);
        let x = self.linear("second", x);
        let x = self.graph.tanh(x);
        self.linear("head", x)
    }

    fn digits(&mut self, pixels: Node) -> Node {
        let x = self.graph.reshape(pixels, &[-1, 64]);
        let (x, brightest) = (self.graph.cast(x), self.graph.scalar(16.0));
        let x = self.graph.div(x, brightest);
        let x = self.linear("hidden", x);
        let x = self.graph.relu(x);
        self.linear("head", x)
    }

    fn cnn(&mut self, x: Node) -> Node {
        let padded = ConvOptions::new().padding([1, 1]);
        let x = self.conv("first", x, padded);
        let x = self.graph.relu(x);
        let x = self.graph.max_pool2d(x, PoolOptions::new([2, 2]));
        let x = self.conv("second", x, padded.stride([2, 2]));
        let x = self.graph.relu(x);
        let x = self.graph.avg_pool2d(x, PoolOptions::new([2, 2]));
        let x = self.graph.reshape(x, &[-1, 6]);
        self.linear("head", x)
    }

    fn normalised_conv(&mut self, layer: &str, x: Node, options: ConvOptions<2>) -> Node {
        let x = self.conv(&format!("{layer}.conv"), x, options);
        let [mean, variance, weight, bias] = ["running_mean", "running_var", "weight", "bias"]
            .map(|part| self.part(&format!("{layer}.norm"), part));
        self.graph.batch_norm(x, mean.unwrap(), variance.unwrap(), weight, bias, 0.1, 1e-5)
    }

    fn depthwise_residual(&mut self, x: Node) -> Node {
        let branch = self.normalised_conv("expand", x, ConvOptions::new());
        let branch = self.graph.relu6(branch);
        let branch = self.normalised_conv("depthwise", branch, ConvOptions::new().padding([1, 1]).groups(8));
        let branch = self.graph.relu6(branch);
        let branch = self.normalised_conv("project", branch, ConvOptions::new());
        let x = self.graph.add(x, branch);
        let x = self.graph.mean(x, &[2, 3], false);
        self.linear("head", x)
    }

    fn autoencoder_loss(&mut self, noisy: Node, clean: Node) -> Node {
        let x = self.linear("encode", noisy);
        let x = self.graph.leaky_relu(x, 0.1);
        let x = self.linear("narrow", x);
        let x = self.linear("widen", x);
        let x = self.graph.silu(x);
        let x = self.linear("decode", x);
        let x = self.graph.sigmoid(x);
        self.graph.mse_loss(x, clean)
    }

    /// `x` times `weight`, cut into three parts of `width` each.
    fn three_projections(&mut self, x: Node, weight: Node, bias: Option<Node>, width: isize) -> [Node; 3] {
        let all = self.graph.linear(x, weight, bias);
        [0, 1, 2].map(|part| self.graph.slice(all, -1, part * width, (part + 1) * width, 1))
    }

    fn gru_cell(&mut self, frame: Node, hidden: Node) -> Node {
        let [from_frame, from_hidden] = [(frame, "ih"), (hidden, "hh")].map(|(x, side)| {
            let [weight, bias] = ["weight", "bias"].map(|part| self.part("cell", &format!("{part}_{side}")));
            self.three_projections(x, weight.unwrap(), bias, 5)
        });
        let graph = &mut *self.graph;
        let [reset, update] = [0, 1].map(|gate| {
            let total = graph.add(from_frame[gate], from_hidden[gate]);
            graph.sigmoid(total)
        });
        let remembered = graph.mul(reset, from_hidden[2]);
        let candidate = graph.add(from_frame[2], remembered);
        let candidate = graph.tanh(candidate);
        let difference = graph.sub(hidden, candidate);
        let kept = graph.mul(update, difference);
        graph.add(candidate, kept)
    }

    fn gru_loss(&mut self, frames: Node, target: Node, carries: bool) -> Node {
        let state = self.tensors["hidden"];
        let hidden = (0..6).fold(state, |hidden, time| {
            let frame = self.graph.select(frames, 1, time);
            self.gru_cell(frame, hidden)
        });
        if carries {
            self.graph.carry(state, hidden);
        }
        let prediction = self.linear("head", hidden);
        self.graph.huber_loss(prediction, target, 1.0)
    }

    /// The two weights and the two biases that end in `suffix`.
    fn recurrent_tensors(&self, layer: &str, suffix: &str) -> [Node; 4] {
        ["weight_ih", "weight_hh", "bias_ih", "bias_hh"]
            .map(|part| self.part(layer, &format!("{part}_{suffix}")).unwrap())
    }

    fn bidirectional_gru(&mut self, mut x: Node) -> Node {
        for layer in 0..2 {
            let directions = [false, true].map(|reverse| {
                let suffix = format!("l{layer}{}", if reverse { "_reverse" } else { "" });
                let [weight_ih, weight_hh, bias_ih, bias_hh] = self.recurrent_tensors("gru", &suffix);
                self.graph.gru(
                    x,
                    weight_ih,
                    weight_hh,
                    Some(bias_ih),
                    Some(bias_hh),
                    None,
                    reverse,
                    layer == 1,
                    false,
                )
            });
            x = self.graph.concat(&directions, -1);
        }
        self.linear("head", x)
    }

    fn carried_lstm(&mut self, x: Node) -> Node {
        let [weight_ih, weight_hh, bias_ih, bias_hh] = self.recurrent_tensors("lstm", "l0");
        let (hidden, cell, graph) = (self.tensors["hidden"], self.tensors["cell"], &mut *self.graph);
        let y = graph.lstm(
            x,
            weight_ih,
            weight_hh,
            Some(bias_ih),
            Some(bias_hh),
            Some(hidden),
            Some(cell),
            false,
            false,
        );
        let (last_hidden, last_cell) = (graph.last_hidden(y), graph.last_cell(y));
        graph.carry(hidden, last_hidden);
        graph.carry(cell, last_cell);
        let last = graph.select(y, 1, -1);
        self.linear("head", last)
    }

    /// Causal attention over 5 tokens, with 2 heads of width 4.
    fn attention(&mut self, x: Node) -> Node {
        let projections = self.three_projections(x, self.tensors["attention.in_proj_weight"], None, 8);
        let graph = &mut *self.graph;
        let [queries, keys, values] = projections.map(|part| {
            let heads = graph.reshape(part, &[-1, 5, 2, 4]);
            graph.transpose(heads, 1, 2)
        });
        let keys = graph.transpose(keys, -1, -2);
        let (scores, scale, never) =
            (graph.matmul(queries, keys), graph.scalar(0.5), graph.scalar(f32::NEG_INFINITY));
        let scores = graph.mul(scores, scale);
        let scores = graph.select_where(self.tensors["future"], never, scores);
        let shares = graph.softmax(scores, -1);
        let mixed = graph.matmul(shares, values);
        let mixed = graph.transpose(mixed, 1, 2);
        let mixed = graph.reshape(mixed, &[-1, 5, 8]);
        self.linear("attention.out_proj", mixed)
    }

    fn attention_block(&mut self, tokens: Node) -> Node {
        let x = self.graph.index_select(self.tensors["embedding.weight"], 0, tokens);
        let attended = self.attention(x);
        let x = self.graph.add(x, attended);
        let x = self.graph.layer_norm(x, 1, self.part("norm", "weight"), self.part("norm", "bias"), 1e-5);
        let branch = self.linear("widen", x);
        let branch = self.graph.gelu(branch);
        let branch = self.linear("narrow", branch);
        let x = self.graph.add(x, branch);
        let logits = self.linear("head", x);
        self.graph.transpose(logits, 1, 2)
    }
}
