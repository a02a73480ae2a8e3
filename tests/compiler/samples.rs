//! Training on one sample at a time: where it happens, and where it would change the result.

use crate::net::*;
use crate::pair::{Pair, agree};
use baretensor::format::Model;
use baretensor::{DType, Descriptor, Error, Flags, InputFlags, Node, OptimizerOptions};

pub const BATCH: usize = 4;
const LENGTH: usize = 32;

/// Makes a loss from a convolution's result, which is `[batch, 4, LENGTH]`.
type Head = fn(&mut Net, Node) -> Node;

/// A model whose activations outweigh its parameters, so that taking one sample at a time would save RAM.
pub fn convolutional(
    batch: usize,
    head: Head,
    optimize: Optimize,
    options: &OptimizerOptions,
) -> Model<'static> {
    file(|net| {
        let x = net.floats("x", &[batch, 2, LENGTH]);
        let (weight, bias) = (net.trained("weight", &[4, 2, 3]), net.trained("bias", &[4]));
        let y = net.convolved(x, weight, Some(bias));
        let y = net.tanh(y);
        net.output("y", y);
        let loss = head(net, y);
        optimize(net, loss, options)
    })
}

fn with_head(head: Head) -> Model<'static> {
    convolutional(BATCH, head, Net::sgd, &OptimizerOptions::new(0.05))
}

fn batch_of(net: &Net, y: Node) -> usize {
    net.descriptor(y).unwrap().shape()[0]
}

/// Dropout, an embedding and a linear head.
pub fn classifier(net: &mut Net, y: Node) -> Node {
    let [tokens, labels] = ["tokens", "labels"].map(|name| net.input(name, DType::U8, &[batch_of(net, y)]));
    let (table, weight) = (net.trained("table", &[3, 4]), net.trained("head", &[3, 4]));
    let dropped = net.dropout(y, 0.25, 5);
    let (pooled, embedded) = (net.max(dropped, &[2], false), net.index_select(table, 0, tokens));
    let features = net.add(pooled, embedded);
    let logits = net.linear(features, weight, None);
    net.cross_entropy(logits, labels)
}

/// Each of the optimisers as it is, with clipping, and with the guard.
fn settings() -> impl Iterator<Item = (Optimize, OptimizerOptions)> {
    optimizers().into_iter().flat_map(|(optimize, options)| {
        let mut all = [options; 3];
        (all[1].max_gradient_norm, all[2].guard_gradients) = (0.1, true);
        all.map(|options| (optimize, options))
    })
}

#[test]
fn a_convolutional_network_trains_by_sample_in_less_ram() {
    for (optimize, options) in settings() {
        let [whole, single] = agree(convolutional(BATCH, classifier, optimize, &options), &training());
        assert_eq!([whole, single].map(|program| program.trains_by_sample()), [false, true], "{options:?}");
        assert!(single.ram_bytes() < whole.ram_bytes() / 2, "{options:?}");
    }
}

#[test]
fn any_loss_that_is_a_mean_over_the_samples_may_take_them_alone() {
    let heads: [Head; 6] = [
        |net, y| net.energy(y),
        |net, y| {
            let (scale, penalised) = (net.trained("scale", &[]), net.find("weight").unwrap());
            let (fit, penalty) = (net.energy(y), net.energy(penalised));
            let scaled = net.mul(scale, fit);
            net.sub(scaled, penalty)
        },
        |net, y| {
            let (shares, bent) = (net.softmax(y, 1), net.layer_norm(y, 2, None, None, 0.01));
            net.l1_loss(shares, bent)
        },
        |net, y| {
            let places = net.input("places", DType::I32, &[BATCH, 4, 2]);
            let picked = net.gather(y, 2, places);
            net.energy(picked)
        },
        |net, y| {
            let shared = net.unbatched("shared", DType::F32, &[4, LENGTH]);
            let product = net.mul(y, shared);
            net.energy(product)
        },
        // A batch of 1 never shrinks or grows, so every sample gets the same values.
        |net, y| {
            let shared = net.floats("shared", &[1, 4, 1]);
            let product = net.mul(y, shared);
            net.energy(product)
        },
    ];
    for (index, head) in heads.into_iter().enumerate() {
        assert!(agree(with_head(head), &training())[1].trains_by_sample(), "head {index}");
    }
}

#[test]
fn samples_that_mix_stay_together() {
    let mixers: [Head; 15] = [
        |net, y| net.softmax(y, 0),
        |net, y| net.log_softmax(y, -3),
        |net, y| net.layer_norm(y, 3, None, None, 0.01),
        |net, y| net.sum(y, &[0], false),
        |net, y| net.mean(y, &[0], false),
        |net, y| net.max(y, &[0], true),
        |net, y| net.variance(y, &[0], 0, true),
        |net, y| net.select(y, 0, 0),
        |net, y| net.flip(y, 0),
        |net, y| net.concat(&[y, y], 0),
        |net, y| net.normalized("norm", y, [None; 2]),
        |net, y| {
            let mean = net.mean(y, &[0], true);
            net.sub(y, mean)
        },
        |net, y| {
            let rows = net.mean(y, &[2], false);
            net.linear(rows, rows, None)
        },
        // With a table that they share, each sample's indices pick from the row of its own place in the batch.
        |net, y| {
            let (table, places) =
                (net.trained("table", &[BATCH, 3]), net.input("places", DType::U8, &[BATCH, 1]));
            let picked = net.gather(table, 1, places);
            let column = net.reshape(picked, &[-1, 1, 1]);
            net.mul(y, column)
        },
        |net, y| {
            let state = net.recurrent("state", &[BATCH, 4, LENGTH], true);
            net.add(y, state)
        },
    ];
    for (index, mixer) in mixers.into_iter().enumerate() {
        let file = file(|net| {
            let (x, weight) = (net.floats("x", &[BATCH, 2, LENGTH]), net.trained("weight", &[4, 2, 3]));
            let y = net.convolved(x, weight, None);
            let mixed = mixer(net, y);
            let bent = net.sin(mixed);
            let loss = net.energy(bent);
            net.descend(loss)
        });
        assert!(!agree(file, &training())[1].trains_by_sample(), "mixer {index}");
    }
}

#[test]
fn lookups_along_the_batch_keep_the_samples_together() {
    let heads: [Head; 2] = [
        |net, y| {
            let places = net.input("places", DType::U8, &[BATCH, 4, LENGTH]);
            let picked = net.gather(y, 0, places);
            net.energy(picked)
        },
        |net, y| {
            let places = net.input("places", DType::U8, &[BATCH]);
            let picked = net.index_select(y, 0, places);
            net.energy(picked)
        },
    ];
    for head in heads {
        let mut pair = Pair::new(with_head(head), &training()).unwrap();
        assert!(!pair.program.trains_by_sample());
        // An index is checked against the samples that the step has.
        let mut inputs = pair.draw_batch(2);
        inputs[1].buffer.as_bytes_mut()[0] = 2;
        assert_eq!(pair.train_on(2, &inputs).unwrap(), Err(Error::Index));
        pair.train(BATCH).unwrap().unwrap();
    }
}

#[test]
fn a_loss_that_is_not_a_mean_keeps_the_samples_together() {
    let heads: [Head; 7] = [
        |net, y| {
            let each = net.mean(y, &[1, 2], false);
            net.sum(each, &[], false)
        },
        |net, y| {
            let mean = net.energy(y);
            net.sqrt(mean)
        },
        |net, y| {
            let (first, second) = (net.energy(y), net.mean(y, &[], false));
            net.mul(first, second)
        },
        |net, y| {
            let (one, mean) = (net.scalar(1.0), net.energy(y));
            net.div(one, mean)
        },
        // The batch is the classes.
        |net, y| {
            let (logits, shares) = (net.mean(y, &[1, 2], false), net.floats("shares", &[BATCH]));
            net.soft_cross_entropy(logits, shares)
        },
        // One mask serves the whole batch.
        |net, y| {
            let weight = net.trained("gate", &[4, LENGTH]);
            let dropped = net.dropout(weight, 0.5, 1);
            let product = net.mul(y, dropped);
            net.energy(product)
        },
        |net, y| {
            let (state, mean) = (net.recurrent("state", &[], false), net.energy(y));
            net.carry(state, mean);
            net.mul(mean, state)
        },
    ];
    for (index, head) in heads.into_iter().enumerate() {
        assert!(!agree(with_head(head), &training())[1].trains_by_sample(), "head {index}");
    }
}

#[test]
fn an_input_whose_samples_do_not_lie_one_after_another_keeps_them_together() {
    for (stride, by_sample) in [(3 * LENGTH as isize, true), (-2 * LENGTH as isize, false), (0, false)] {
        let file = file(|net| {
            let strides = [stride, LENGTH as isize, 1];
            let layout =
                Descriptor::with_layout(DType::F32, &[BATCH, 2, LENGTH], Some(&strides), Flags::NONE);
            let x = net.input_with("x", &layout.unwrap(), InputFlags::NONE);
            let weight = net.trained("weight", &[4, 2, 3]);
            let y = net.convolved(x, weight, None);
            let loss = net.energy(y);
            net.descend(loss)
        });
        assert_eq!(agree(file, &training())[1].trains_by_sample(), by_sample, "a stride of {stride}");
    }
}

#[test]
fn accumulation_keeps_the_samples_together() {
    let mut options = OptimizerOptions::new(0.05);
    options.accumulation_steps = 2;
    assert!(!agree(convolutional(BATCH, classifier, Net::sgd, &options), &training())[1].trains_by_sample());
}

#[test]
fn a_file_for_one_sample_trains_on_a_batch_as_if_it_were_recorded_for_that() {
    for (optimize, options) in settings() {
        let [one, by_hand] = [1, BATCH].map(|batch| convolutional(batch, classifier, optimize, &options));
        for options in [at_batch(BATCH, training()), without_passes(&at_batch(BATCH, training()))] {
            Pair::against(by_hand, one, &options).unwrap().exercise().unwrap();
        }
    }
}

#[test]
fn a_file_for_one_sample_is_refused_a_batch_that_it_cannot_repeat() {
    let (options, larger) = (OptimizerOptions::new(0.05), at_batch(BATCH, training()));
    let normalized: Head = |net, y| {
        let normal = net.normalized("norm", y, [None; 2]);
        net.energy(normal)
    };
    assert_refused(convolutional(1, normalized, Net::sgd, &options), &larger, "states");
    let unbatched = file(|net| {
        let (x, weight) = (net.unbatched("x", DType::F32, &[4]), net.trained("weight", &[4]));
        let loss = net.mse_loss(weight, x);
        net.descend(loss)
    });
    assert_refused(unbatched, &larger, "no input has a batch axis");
    assert_refused(convolutional(2, classifier, Net::sgd, &options), &larger, "largest batch is 2");
}

/// The count of a mean over pairs of samples is the square of the batch, which no one patch can follow.
#[test]
fn a_loss_over_pairs_of_samples_trains_on_every_short_batch() {
    let pairs: Head = |net, y| {
        let rows = net.mean(y, &[2], false);
        let likeness = net.linear(rows, rows, None);
        net.energy(likeness)
    };
    agree(convolutional(8, pairs, Net::sgd, &OptimizerOptions::new(0.5)), &training());
}
