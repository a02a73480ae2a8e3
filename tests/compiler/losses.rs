//! Training that the options add to a file, against the same training recorded by hand.

use crate::net::*;
use crate::pair::Pair;
use baretensor::exchange::compiler::{CompileOptions, Loss, Optimizer, TrainingOptions};
use baretensor::format::Model;
use baretensor::{DType, Node, OptimizerOptions};

const BATCH: usize = 4;
const LOSSES: [Loss; 6] =
    [Loss::CrossEntropy, Loss::SoftCrossEntropy, Loss::Bce, Loss::Mse, Loss::L1, Loss::Huber];

type Ending = fn(&Net, Node) -> Node;
const AS_IT_IS: Ending = |_, logits| logits;

/// Gives `[batch, 3]`, through every kind of layer that has weights. Those under `trained` are parameters.
fn logits(net: &mut Net, batch: usize, trained: &[&str]) -> Node {
    let x = net.floats("x", &[batch, 2, 6]);
    let mut weight =
        |name: &'static str, shape: &[usize]| match trained.iter().any(|stem| name.starts_with(stem)) {
            true => net.trained(name, shape),
            false => net.constant(name, shape),
        };
    let [filter, offset] = [weight("body.weight", &[2, 2, 3]), weight("body.bias", &[2])];
    let [gain, shift, scale] =
        [weight("norm.weight", &[2]), weight("norm.bias", &[2]), weight("layer.weight", &[12])];
    let [mixer, head, bias] =
        [weight("mixer", &[12, 5]), weight("head.weight", &[3, 5]), weight("head.bias", &[3])];
    let (mean, variance) = (net.constant("mean", &[2]), net.positive("variance", 2));
    let y = net.convolved(x, filter, Some(offset));
    let y = net.frozen_batch_norm(y, mean, variance, Some(gain), Some(shift), 1e-5);
    let y = net.reshape(y, &[-1, 12]);
    let y = net.layer_norm(y, 1, Some(scale), None, 1e-5);
    let y = net.matmul(y, mixer);
    let y = net.tanh(y);
    net.linear(y, head, Some(bias))
}

const ALL: &[&str] = &[""];

fn forward(batch: usize, trained: &[&str], ending: Ending) -> Model<'static> {
    file(|net| {
        let logits = logits(net, batch, trained);
        let y = ending(net, logits);
        net.output("y", y)
    })
}

/// The output is `ending` of the logits, and the loss is of the logits themselves.
fn by_hand(
    trained: &[&str],
    ending: Ending,
    loss: Loss,
    optimize: Optimize,
    options: OptimizerOptions,
) -> Model<'static> {
    file(|net| {
        let logits = logits(net, BATCH, trained);
        let y = ending(net, logits);
        net.output("y", y);
        let target = match loss {
            Loss::CrossEntropy => net.input("labels", DType::U8, &[BATCH]),
            _ => net.floats("target", &[BATCH, 3]),
        };
        let loss = match loss {
            Loss::CrossEntropy => net.cross_entropy(logits, target),
            Loss::SoftCrossEntropy => net.soft_cross_entropy(logits, target),
            Loss::Bce => net.bce_with_logits(logits, target),
            Loss::Mse => net.mse_loss(logits, target),
            Loss::L1 => net.l1_loss(logits, target),
            Loss::Huber => net.huber_loss(logits, target, 1.0),
        };
        optimize(net, loss, &options)
    })
}

fn with_sgd(trained: &[&str], ending: Ending, loss: Loss) -> Model<'static> {
    by_hand(trained, ending, loss, Net::sgd, OptimizerOptions::new(0.01))
}

fn adding(loss: Loss) -> TrainingOptions {
    TrainingOptions { loss: Some(loss), ..Default::default() }
}

#[track_caller]
fn assert_matches(by_hand: Model<'static>, file: Model, options: &CompileOptions) {
    for options in [&without_passes(options), options] {
        let outcome = Pair::against(by_hand, file, options).and_then(|mut pair| pair.exercise());
        outcome.map_err(|error| format!("{options:?}: {error}")).unwrap();
    }
}

#[test]
fn each_loss_matches_at_the_files_batch_and_above_a_batch_of_one() {
    for loss in LOSSES {
        let (expected, options) = (with_sgd(ALL, AS_IT_IS, loss), training_with(adding(loss)));
        assert_matches(expected, forward(BATCH, ALL, AS_IT_IS), &options);
        assert_matches(expected, forward(1, ALL, AS_IT_IS), &at_batch(BATCH, options));
    }
}

#[test]
fn a_model_that_ends_in_probabilities_trains_on_its_logits() {
    let (softmax, sigmoid): (Ending, Ending) = (|net, logits| net.softmax(logits, -1), Net::sigmoid);
    for (ending, loss) in
        [(softmax, Loss::CrossEntropy), (softmax, Loss::SoftCrossEntropy), (sigmoid, Loss::Bce)]
    {
        assert_matches(
            with_sgd(ALL, ending, loss),
            forward(BATCH, ALL, ending),
            &training_with(adding(loss)),
        );
    }
}

#[test]
fn a_file_of_frozen_tensors_trains_its_layers_or_those_that_are_named() {
    for frozen in [forward(BATCH, &[], AS_IT_IS), forward(BATCH, ALL, AS_IT_IS)] {
        assert_matches(with_sgd(ALL, AS_IT_IS, Loss::Mse), frozen, &training_with(adding(Loss::Mse)));
        let only = |names: &[&str]| {
            training_with(TrainingOptions {
                only: names.iter().map(|&name| name.into()).collect(),
                ..adding(Loss::Mse)
            })
        };
        assert_matches(with_sgd(&["head", "norm"], AS_IT_IS, Loss::Mse), frozen, &only(&["head", "norm"]));
        assert_refused(frozen, &only(&["head", "hea"]), "\"hea\" names no parameter");
    }
}

#[test]
fn each_optimizer_starts_afresh_with_its_documented_settings() {
    let mut with_momentum = OptimizerOptions::new(0.01);
    with_momentum.momentum = 0.9;
    let choices: [(Optimizer, Option<f32>, Optimize, OptimizerOptions); 4] = [
        (Optimizer::Sgd, Some(0.03), Net::sgd, OptimizerOptions::new(0.03)),
        (Optimizer::SgdMomentum, None, Net::sgd, with_momentum),
        (Optimizer::Adam, None, Net::adam, OptimizerOptions::new(0.001)),
        (Optimizer::Adamw, Some(0.002), Net::adamw, OptimizerOptions::new(0.002)),
    ];
    // At a rate of 0, steps fill the moments and leave the weights.
    let mut used =
        Pair::new(by_hand(ALL, AS_IT_IS, Loss::Mse, Net::adam, OptimizerOptions::new(0.0)), &training())
            .unwrap();
    used.exercise().unwrap();
    let used = crate::files::save(&mut used.graph);
    for (optimizer, learning_rate, optimize, settings) in choices {
        let expected = by_hand(ALL, AS_IT_IS, Loss::Mse, optimize, settings);
        let chosen = TrainingOptions { optimizer: Some(optimizer), learning_rate, ..Default::default() };
        assert_matches(expected, used, &training_with(chosen.clone()));
        let added = TrainingOptions { loss: Some(Loss::Mse), ..chosen };
        assert_matches(expected, forward(BATCH, ALL, AS_IT_IS), &training_with(added));
    }
}

/// The target still has one row for each sample, and is reshaped.
#[test]
fn an_output_whose_first_axis_is_not_the_samples_trains_on_them_all_the_same() {
    let flattened: Ending = |net, logits| net.reshape(logits, &[-1]);
    let options = training_with(adding(Loss::Mse));
    let expected = with_sgd(ALL, flattened, Loss::Mse);
    assert_matches(expected, forward(BATCH, ALL, flattened), &options);
    assert_matches(expected, forward(1, ALL, flattened), &at_batch(BATCH, options));

    let expected = file(|net| {
        let logits = logits(net, BATCH, ALL);
        let (y, labels) = (flattened(net, logits), net.input("labels", DType::U8, &[BATCH]));
        net.output("y", y);
        let loss = net.cross_entropy(logits, labels);
        net.sgd(loss, &OptimizerOptions::new(0.01))
    });
    assert_matches(
        expected,
        forward(1, ALL, flattened),
        &at_batch(BATCH, training_with(adding(Loss::CrossEntropy))),
    );
}

#[test]
fn the_loss_is_of_the_output_that_is_named() {
    let two = file(|net| {
        let logits = logits(net, BATCH, ALL);
        let other = net.exp(logits);
        [net.output("other", other), net.output("y", logits)]
    });
    let on = |name: &str| training_with(TrainingOptions { loss_on: Some(name.into()), ..adding(Loss::L1) });
    let mut pair = Pair::against(with_sgd(ALL, AS_IT_IS, Loss::L1), two, &on("y")).unwrap();
    pair.train(BATCH).unwrap().unwrap();
    assert_refused(two, &training_with(adding(Loss::L1)), "\"y\", \"other\"");
    assert_refused(two, &on("z"), "no output \"z\"");
}

#[test]
fn training_that_cannot_be_added_is_refused_with_its_cause() {
    let (plain, classes) = (forward(BATCH, ALL, AS_IT_IS), training_with(adding(Loss::CrossEntropy)));
    assert_refused(plain, &training(), "add one with --loss");
    assert_refused(with_sgd(ALL, AS_IT_IS, Loss::Mse), &classes, "a loss of its own");
    let negative = TrainingOptions { learning_rate: Some(-1.0), ..adding(Loss::Mse) };
    assert_refused(plain, &training_with(negative), "learning rate");
    let endings: [(Ending, &str); 3] = [
        (|net, logits| net.mean(logits, &[1], true), "at least two classes"),
        (|net, logits| net.mean(logits, &[1], false), "is the batch"),
        (
            |net, logits| {
                let (column, row) = (net.reshape(logits, &[-1, 3, 1]), net.reshape(logits, &[-1, 1, 3]));
                let grid = net.mul(column, row);
                net.softmax(grid, 2)
            },
            "softmax along axis 2",
        ),
    ];
    for (ending, cause) in endings {
        assert_refused(forward(BATCH, ALL, ending), &classes, cause);
    }
    let weightless = file(|net| {
        let x = net.floats("x", &[BATCH, 3]);
        let y = net.tanh(x);
        net.output("y", y)
    });
    assert_refused(weightless, &classes, "no weights to train");
}
