//! What a compiled recurrent layer keeps.

use crate::graphs::{tensor, values};
use crate::net::*;
use crate::pair::agree;
use baretensor::Node;
use baretensor::exchange::compiler::{CompileOptions, Instance, Loss, TrainingOptions};
use baretensor::format::Model;

const STEPS: usize = 20;
const UNITS: usize = 4;
const SEQUENCE_BYTES: usize = STEPS * UNITS * 4;

type Reading = fn(&Net, Node) -> Node;

/// An LSTM, and a head on what `read` takes from its sequence.
fn model(batch: usize, reverse: bool, read: Reading, trains: bool) -> Model<'static> {
    let weight = if trains { Net::trained } else { Net::constant };
    file(|net| {
        let x = net.floats("x", &[batch, STEPS, 3]);
        let (weight_ih, weight_hh) =
            (weight(net, "lstm.ih", &[4 * UNITS, 3]), weight(net, "lstm.hh", &[4 * UNITS, UNITS]));
        let (bias_ih, bias_hh) =
            (weight(net, "lstm.bias_ih", &[4 * UNITS]), weight(net, "lstm.bias_hh", &[4 * UNITS]));
        let sequence =
            net.lstm(x, weight_ih, weight_hh, Some(bias_ih), Some(bias_hh), None, None, reverse, false);
        let (features, head) = (read(net, sequence), weight(net, "head.weight", &[2, UNITS]));
        let y = net.linear(features, head, None);
        net.output("y", y);
        if trains {
            let loss = net.energy(y);
            net.descend(loss);
        }
    })
}

/// The RAM to predict. Predicting and training agree with the graph.
fn ram(batch: usize, reverse: bool, read: Reading) -> usize {
    let file = model(batch, reverse, read, true);
    agree(file, &training());
    agree(file, &predicting())[1].ram_bytes()
}

#[test]
fn a_sequence_is_not_stored_if_only_its_last_step_is_read() {
    let last_steps: [(bool, Reading); 6] = [
        (false, |net, y| net.select(y, 1, -1)),
        (true, |net, y| net.select(y, 1, 0)),
        (false, |net, y| net.slice(y, 1, -1, isize::MAX, 1)),
        (false, |net, y| {
            let time_first = net.transpose(y, 0, 1);
            net.select(time_first, 0, STEPS as isize - 1)
        }),
        (false, |net, y| {
            let detached = net.stop_gradient(y);
            net.select(detached, 1, -1)
        }),
        (true, |net, y| net.last_hidden(y)),
    ];
    for batch in [1, 3] {
        let stored = ram(batch, false, |net, y| net.select(y, 1, -2));
        assert_eq!(ram(batch, true, |net, y| net.select(y, 1, -1)), stored);
        for (row, (reverse, read)) in last_steps.into_iter().enumerate() {
            assert_eq!(ram(batch, reverse, read), stored - SEQUENCE_BYTES, "row {row} at batch {batch}");
        }
    }
}

#[test]
fn a_layer_that_was_saved_frozen_trains_every_weight_and_bias() {
    let (file, options) = (
        model(2, false, Net::last_hidden, false),
        TrainingOptions { loss: Some(Loss::Mse), ..Default::default() },
    );
    let steps = [true, false].map(|without_passes| {
        let program = compile(file, &CompileOptions { without_passes, ..training_with(options.clone()) });
        let mut instance = Instance::new(&program).unwrap();
        instance.train(2, &[tensor(1, &[2, STEPS, 3]), tensor(2, &[2, 2])]).unwrap();
        ["lstm.ih", "lstm.hh", "lstm.bias_ih", "lstm.bias_hh"].map(|name| {
            let after = values(instance.read(name).unwrap());
            assert_ne!(after, values(file.tensor(name).unwrap()), "{name}");
            after
        })
    });
    // Without the passes it has no history, and so runs again for its gradient.
    assert_eq!(steps[0], steps[1]);
}
