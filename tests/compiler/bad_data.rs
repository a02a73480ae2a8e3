//! A compiled model refuses bad data as a graph does, and leaves what docs/training.md promises.

use crate::files::Network;
use crate::graphs::values;
use crate::net::*;
use crate::pair::{CLASSES, Input, Pair, plain};
use crate::samples::{BATCH, classifier, convolutional};
use baretensor::format::Model;
use baretensor::{DType, Error, OptimizerOptions};

fn state_of(pair: &Pair) -> Vec<Vec<u8>> {
    pair.persistents().iter().map(|name| plain(pair.instance.read(name).unwrap()).bytes).collect()
}

/// Writes over the first element of one sample of a dense input.
fn spoil(inputs: &mut [Input], name: &str, sample: usize, value: &[u8]) {
    let bytes = inputs.iter_mut().find(|input| input.name == name).unwrap().buffer.as_bytes_mut();
    let start = bytes.len() / BATCH * sample;
    bytes[start..][..value.len()].copy_from_slice(value);
}

fn pairs(file: Model<'static>) -> [Pair; 2] {
    [without_passes(&training()), training()].map(|options| Pair::new(file, &options).unwrap())
}

/// The steps between the faults follow the graph's, so the optimiser's state and the counters are unharmed too.
fn assert_skipped(pair: &mut Pair, faults: &[(&str, &[u8], Error)]) {
    for (samples, sample) in [(BATCH, 0), (BATCH, BATCH - 1), (BATCH - 1, 1)] {
        for &(name, value, error) in faults {
            let (before, mut inputs) = (state_of(pair), pair.draw_batch(samples));
            spoil(&mut inputs, name, sample, value);
            assert_eq!(pair.train_on(samples, &inputs).unwrap(), Err(error), "{name} of sample {sample}");
            assert!(state_of(pair) == before, "{name} of sample {sample}");
        }
        // What lies beyond a short batch is not looked at.
        let mut inputs = pair.draw_batch(BATCH - 1);
        faults.iter().for_each(|(name, value, _)| spoil(&mut inputs, name, BATCH - 1, value));
        pair.train_on(BATCH - 1, &inputs).unwrap().unwrap();
        pair.require_same_tensors().unwrap();
    }
}

const NAN: &[u8] = &f32::NAN.to_le_bytes();
const INFINITY: &[u8] = &f32::INFINITY.to_le_bytes();

#[test]
fn a_bad_sample_leaves_everything_as_it_was_however_late_it_comes() {
    let beyond = &[CLASSES as u8][..];
    let faults = [
        ("labels", beyond, Error::Label),
        ("tokens", beyond, Error::Index),
        ("x", NAN, Error::NotFinite),
        ("x", INFINITY, Error::NotFinite),
    ];
    for (optimize, options) in optimizers() {
        let mut pairs = pairs(convolutional(BATCH, classifier, optimize, &options));
        assert!(pairs[1].program.trains_by_sample());
        pairs.iter_mut().for_each(|pair| assert_skipped(pair, &faults));
    }
}

#[test]
fn a_bad_sample_leaves_statistics_states_and_accumulated_gradients() {
    let file = file(|net| {
        let (x, labels) = (net.floats("x", &[BATCH, 3]), net.input("labels", DType::I8, &[BATCH]));
        let (state, weight) = (net.recurrent("state", &[BATCH, 3], true), net.trained("weight", &[3, 3]));
        let y = net.linear(x, weight, None);
        let normal = net.normalized("norm", y, [None; 2]);
        let logits = net.add(normal, state);
        net.carry(state, normal);
        let (loss, mut options) = (net.cross_entropy(logits, labels), optimizers()[2].1);
        options.accumulation_steps = 2;
        net.adam(loss, &options)
    });
    // The last is finite, but its variance is not.
    let faults = [
        ("labels", &[0xff][..], Error::Label),
        ("x", NAN, Error::NotFinite),
        ("x", &1e30f32.to_le_bytes(), Error::NotFinite),
    ];
    for mut pair in pairs(file) {
        assert_skipped(&mut pair, &faults);
    }
}

#[test]
fn a_loss_that_overflows_on_a_late_sample_changes_nothing() {
    let head = |net: &mut Net, y| {
        let (pooled, target) = (net.mean(y, &[2], false), net.floats("target", &[BATCH, 4]));
        net.mse_loss(pooled, target)
    };
    for mut pair in pairs(convolutional(BATCH, head, Net::sgd, &optimizers()[1].1)) {
        assert_skipped(&mut pair, &[("target", &1e30f32.to_le_bytes(), Error::NotFinite)]);
    }
}

/// Where `gate` is 0 the root has a finite value and an infinite gradient, which reaches all but the last parameter.
fn with_root(options: &OptimizerOptions, optimize: Optimize) -> Model<'static> {
    let head = |net: &mut Net, y| {
        let (pooled, weight) = (net.mean(y, &[2], false), net.trained("head", &[2, 4]));
        let (features, gate) = (net.linear(pooled, weight, None), net.floats("gate", &[BATCH, 1]));
        let gated = net.mul(features, gate);
        let size = net.abs(gated);
        let (root, last) = (net.sqrt(size), net.trained("last", &[2]));
        let sum = net.add(root, last);
        net.energy(sum)
    };
    convolutional(BATCH, head, optimize, options)
}

#[test]
fn with_the_guard_a_bad_gradient_changes_nothing() {
    for (optimize, mut options) in optimizers() {
        options.guard_gradients = true;
        for mut pair in pairs(with_root(&options, optimize)) {
            assert_skipped(&mut pair, &[("gate", &[0; 4], Error::NotFinite)]);
        }
    }
}

#[test]
fn without_the_guard_a_bad_gradient_stores_only_finite_updates_and_training_goes_on() {
    for (optimize, options) in optimizers() {
        for (sample, mut pair) in [0, BATCH - 1]
            .into_iter()
            .flat_map(|sample| pairs(with_root(&options, optimize)).map(|pair| (sample, pair)))
        {
            let mut inputs = pair.draw_batch(BATCH);
            spoil(&mut inputs, "gate", sample, &[0; 4]);
            assert_eq!(pair.train_on(BATCH, &inputs).unwrap(), Err(Error::NotFinite));
            let inputs = pair.draw_batch(BATCH);
            pair.instance.train(BATCH, &inputs.iter().map(Input::tensor).collect::<Vec<_>>()).unwrap();
            for name in pair.persistents() {
                assert!(
                    values(pair.instance.read(name).unwrap()).iter().all(|value| value.is_finite()),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn an_update_that_would_overflow_is_not_stored_and_drops_what_was_accumulated() {
    for (batch, accumulation_steps) in [(1, 1), (BATCH, 1), (BATCH, 2)] {
        let file = file(|net| {
            let (x, weight) = (net.floats("x", &[batch, 6]), net.trained("weight", &[5, 6]));
            let y = net.linear(x, weight, None);
            let (loss, mut options) = (net.sum(y, &[], false), OptimizerOptions::new(1e30));
            options.accumulation_steps = accumulation_steps;
            net.sgd(loss, &options)
        });
        for mut pair in pairs(file) {
            (1..accumulation_steps).for_each(|_| _ = pair.train(batch).unwrap().unwrap());
            let (before, mut inputs) = (state_of(&pair), pair.draw_batch(batch));
            spoil(&mut inputs, "x", 0, &1e30f32.to_le_bytes());
            assert_eq!(pair.train_on(batch, &inputs).unwrap(), Err(Error::NotFinite));
            assert!(state_of(&pair) == before);
            pair.graph.set_learning_rate(0.1).and(pair.instance.set_learning_rate(0.1)).unwrap();
            (0..2).for_each(|_| _ = pair.train(batch).unwrap().unwrap());
        }
    }
}

#[test]
fn predicting_checks_finiteness_only_if_it_carries_a_state() {
    let recurrent = crate::files::save(&mut Network::new().record());
    let stateless = convolutional(BATCH, classifier, Net::sgd, &OptimizerOptions::new(0.1));
    for (file, error) in [(recurrent, Some(Error::NotFinite)), (stateless, None)] {
        let mut pair = Pair::new(file, &predicting()).unwrap();
        let (before, (samples, mut inputs)) = (state_of(&pair), pair.draw_sample());
        spoil(&mut inputs, "x", 0, INFINITY);
        assert_eq!(pair.predict_on(samples, &inputs).unwrap().err(), error);
        assert!(state_of(&pair) == before);
    }
}

#[test]
fn a_step_of_no_samples_or_too_many_is_refused() {
    for mut pair in pairs(convolutional(BATCH, classifier, Net::sgd, &OptimizerOptions::new(0.1))) {
        let inputs = pair.draw_batch(BATCH);
        for samples in [0, BATCH + 1, BATCH + 0x10000] {
            assert_eq!(pair.train_on(samples, &inputs).unwrap(), Err(Error::Batch));
        }
    }
}
