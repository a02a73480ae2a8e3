//! The passes that rewrite a forward graph: that each happens, and where it must not.

use crate::graphs::tensor_of;
use crate::net::*;
use crate::pair::{ALL_OUTPUTS, Pair, agree};
use baretensor::exchange::compiler::{Program, TrainingOptions};
use baretensor::ops::ConvOptions;
use baretensor::{DType, Error, Node};

type Layer = fn(&mut Net, Node) -> Node;

/// The programs, without and with the passes, that predict what `record` makes of an input of this shape.
#[track_caller]
fn predictors(shape: &[usize], record: impl FnOnce(&mut Net, Node) -> Node) -> [&'static Program; 2] {
    let file = file(|net| {
        let x = net.floats("x", shape);
        let y = record(net, x);
        net.output("y", y)
    });
    agree(file, &predicting())
}

fn uses(program: &Program, kernel: &str) -> bool {
    kernels(program).iter().any(|used| used == kernel)
}

#[test]
fn constants_are_worked_out_on_the_host() {
    // Weight normalisation, which reads the weight twice.
    let [plain, folded] = predictors(&[2, 16], |net, x| {
        let weight = net.constant("weight", &[8, 16]);
        let square = net.mul(weight, weight);
        let total = net.sum(square, &[1], true);
        let length = net.sqrt(total);
        let unit = net.div(weight, length);
        net.linear(x, unit, None)
    });
    assert_eq!(kernels(folded), ["product"]);
    assert_eq!(folded.weight_bytes(), 8 * 16 * 4);
    assert!(folded.ram_bytes() < plain.ram_bytes());
}

#[test]
fn a_result_that_would_grow_the_flash_is_not_folded() {
    let records: [Layer; 4] = [
        |net, x| {
            let (column, row) = (net.constant("column", &[16, 1]), net.constant("row", &[16]));
            let outer = net.mul(column, row);
            net.matmul(x, outer)
        },
        |net, x| {
            let bytes = net.frozen("bytes", tensor_of(vec![1i8; 256], &[16, 16]));
            let widened = net.cast(bytes);
            net.matmul(x, widened)
        },
        // The weight stays, since a run reads it too.
        |net, x| {
            let weight = net.constant("weight", &[16, 16]);
            let (hidden, bent) = (net.matmul(x, weight), net.sin(weight));
            net.matmul(hidden, bent)
        },
        // Either result could take the weight's place, but not both.
        |net, x| {
            let weight = net.constant("weight", &[16, 16]);
            let (first, second) = (net.cos(weight), net.sin(weight));
            let hidden = net.matmul(x, first);
            net.matmul(hidden, second)
        },
    ];
    for (index, record) in records.into_iter().enumerate() {
        let [plain, passed] = predictors(&[2, 16], record);
        assert_eq!(passed.weight_bytes(), plain.weight_bytes(), "model {index}");
    }
}

#[test]
fn a_constant_index_out_of_range_fails_each_run() {
    let file = file(|net| {
        let (x, table) = (net.floats("x", &[1, 2]), net.constant("table", &[3]));
        let bent = net.sin(table);
        let indices = net.frozen("indices", tensor_of(vec![1u8, 3], &[2]));
        let found = net.index_select(bent, 0, indices);
        let y = net.add(x, found);
        net.output("y", y)
    });
    let mut pair = Pair::new(file, &predicting()).unwrap();
    let (samples, inputs) = pair.draw_sample();
    assert_eq!(pair.predict_on(samples, &inputs).unwrap().err(), Some(Error::Index));
}

#[test]
fn dead_nodes_and_their_weights_are_dropped() {
    let file = file(|net| {
        let (x, unused) = (net.floats("x", &[2, 4]), net.floats("unused", &[2, 64]));
        let (weight, large) = (net.trained("weight", &[4]), net.trained("large", &[64, 64]));
        _ = net.matmul(unused, large);
        let y = net.mul(x, weight);
        let loss = net.energy(y);
        net.descend(loss)
    });
    let [program, _] = agree(file, &training());
    assert_eq!(program.train_inputs().unwrap().0.len(), 1);
    assert!(program.ram_bytes() < 64 * 64 && !uses(program, "product"));
}

#[test]
fn dropout_goes_only_from_a_program_that_never_trains() {
    let file = file(|net| {
        let (x, weight) = (net.floats("x", &[2, 32]), net.trained("weight", &[32]));
        let mask = net.constant("mask", &[32]);
        let (dropped, constant) = (net.dropout(x, 0.5, 1), net.dropout(mask, 0.5, 2));
        let both = net.add(dropped, constant);
        let y = net.mul(both, weight);
        net.output("y", y);
        let loss = net.energy(y);
        net.descend(loss)
    });
    assert_eq!(agree(file, &predicting()).map(|program| uses(program, "copy")), [true, false]);
    assert!(uses(agree(file, &training())[1], "dropout"));
}

fn frozen_norm(net: &mut Net, x: Node) -> Node {
    let channels = net.descriptor(x).unwrap().shape()[1];
    let [mean, gain, shift] = ["mean", "gain", "shift"].map(|name| net.constant(name, &[channels]));
    let variance = net.positive("variance", channels);
    net.frozen_batch_norm(x, mean, variance, Some(gain), Some(shift), 0.1)
}

fn has_norm(program: &Program) -> bool {
    kernels(program).iter().any(|kernel| kernel.contains("norm"))
}

#[test]
fn a_frozen_batch_norm_folds_into_the_layer_before_it() {
    let layers: [(&[usize], Layer); 4] = [
        (&[2, 6], |net, x| {
            let (weight, bias) = (net.constant("weight", &[6, 20]), net.constant("bias", &[20]));
            let turned = net.transpose(weight, 0, 1);
            net.linear(x, turned, Some(bias))
        }),
        (&[2, 3, 5], |net, x| {
            let weight = net.constant("weight", &[20, 3, 3]);
            net.convolved(x, weight, None)
        }),
        (&[2, 4, 5, 5], |net, x| {
            let (weight, bias) = (net.constant("weight", &[4, 1, 3, 3]), net.constant("bias", &[4]));
            net.conv2d(x, weight, Some(bias), ConvOptions::new().groups(4))
        }),
        (&[2, 2, 5, 5], |net, x| {
            let (weight, bias) = (net.constant("weight", &[4, 2, 3, 3]), net.constant("bias", &[4, 1, 1]));
            let y = net.conv2d(x, weight, None, ConvOptions::new());
            net.add(y, bias)
        }),
    ];
    for (shape, layer) in layers {
        let [plain, folded] = predictors(shape, |net, x| {
            let y = layer(net, x);
            frozen_norm(net, y)
        });
        assert!(has_norm(plain) && kernels(folded).len() == 1, "{shape:?}: {:?}", kernels(folded));
        assert!(folded.weight_bytes() < plain.weight_bytes());
    }
}

#[test]
fn a_batch_norm_stays_if_its_layer_is_shared_or_has_other_channels() {
    let records: [Layer; 5] = [
        |net, x| {
            let weight = net.constant("weight", &[4, 4, 3]);
            let y = net.convolved(x, weight, None);
            let normal = frozen_norm(net, y);
            net.add(normal, y)
        },
        |net, x| {
            let weight = net.constant("weight", &[4, 4, 3]);
            let y = net.convolved(x, weight, None);
            let normal = frozen_norm(net, y);
            net.convolved(normal, weight, None)
        },
        |net, x| {
            let weight = net.constant("weight", &[4, 4, 3]);
            let flipped = net.flip(weight, 2);
            let y = net.convolved(x, flipped, None);
            let normal = frozen_norm(net, y);
            net.convolved(normal, weight, None)
        },
        // The folded weight would be stored whole.
        |net, x| {
            let weight = net.constant("weight", &[3]);
            let repeated = net.broadcast(weight, &[4, 4, 3]);
            let y = net.convolved(x, repeated, None);
            frozen_norm(net, y)
        },
        // The layer's outputs are on axis 2, and the norm's channels on axis 1.
        |net, x| {
            let weight = net.constant("weight", &[4, 4]);
            let y = net.linear(x, weight, None);
            frozen_norm(net, y)
        },
    ];
    for (index, record) in records.into_iter().enumerate() {
        assert!(has_norm(predictors(&[2, 4, 4], record)[1]), "model {index}");
    }
}

#[test]
fn a_batch_norm_folds_only_when_neither_it_nor_its_layer_learns() {
    let file = file(|net| {
        let (x, scale) = (net.floats("x", &[3, 2, 5]), net.trained("first", &[5]));
        let (scaled, weight) = (net.mul(x, scale), net.trained("layer", &[4, 2, 3]));
        let y = net.convolved(scaled, weight, None);
        let affine = ["norm.weight", "norm.bias"].map(|name| Some(net.trained(name, &[4])));
        let normal = net.normalized("norm", y, affine);
        let y = net.tanh(normal);
        net.output("y", y);
        let loss = net.energy(y);
        net.descend(loss)
    });
    let only = |name: &str| training_with(TrainingOptions { only: vec![name.into()], ..Default::default() });
    let choices = [predicting(), only("first"), only("layer"), only("norm"), training()];
    assert_eq!(choices.map(|options| has_norm(agree(file, &options)[1])), [false, false, true, true, true]);
}

#[test]
fn a_bias_and_an_activation_join_their_producer() {
    type Producer = fn(&mut Net, Node, Node) -> Node;
    let producers: [(&str, &[usize], &[usize], Producer); 4] = [
        ("product", &[4, 5], &[1, 5], |net, x, weight| net.matmul(x, weight)),
        ("product", &[5, 4], &[5], |net, x, weight| net.linear(x, weight, None)),
        ("convolve", &[5, 4, 3], &[5, 1], |net, x, weight| net.convolved(x, weight, None)),
        ("convolve_depthwise", &[4, 1, 3, 3], &[1, 4, 1, 1], |net, x, weight| {
            let image = net.reshape(x, &[-1, 4, 2, 2]);
            net.conv2d(image, weight, None, ConvOptions::new().padding([1, 1]).groups(4))
        }),
    ];
    for (kernel, weight, bias, producer) in producers {
        for (name, activation) in
            [("relu", (|net, x| net.relu(x)) as Layer), ("relu6", |net, x| net.relu6(x))]
        {
            let file = file(|net| {
                let (x, ten) = (net.floats("x", &[3, 4, 4]), net.scalar(10.0));
                let (large, weight) = (net.mul(x, ten), net.trained("weight", weight));
                let (y, bias) = (producer(net, large, weight), net.trained("bias", bias));
                let sum = net.add(bias, y);
                let y = activation(net, sum);
                net.output("y", y);
                let loss = net.mean(y, &[], false);
                net.descend(loss)
            });
            let fused = format!("{kernel}_{name}");
            assert_eq!(kernels(agree(file, &predicting())[1]), ["mul", &fused]);
            assert_eq!(agree(file, &training()).map(|program| uses(program, &fused)), [false, true]);
        }
    }
}

#[test]
fn a_sum_stays_unless_it_adds_one_stored_value_to_each_channel_of_a_lone_product() {
    let records: [fn(&mut Net, Node, Node) -> Node; 6] = [
        |net, _, y| {
            let rows = net.constant("rows", &[4, 1]);
            net.add(y, rows)
        },
        |net, _, y| {
            let one = net.constant("one", &[1]);
            net.add(y, one)
        },
        |net, _, y| {
            let given = net.unbatched("given", DType::F32, &[4]);
            net.add(y, given)
        },
        |net, _, y| {
            let raising = net.constant("raising", &[1, 1, 1, 4]);
            net.add(y, raising)
        },
        |net, _, y| {
            let bias = net.constant("bias", &[4]);
            let sum = net.add(y, bias);
            net.mul(sum, y)
        },
        // The channels are the batch, so the sum needs a full one.
        |net, x, _| {
            let (rows, bias) = (net.reshape(x, &[4, 16]), net.constant("bias", &[4]));
            let pairs = net.linear(rows, rows, None);
            net.add(pairs, bias)
        },
    ];
    for (index, record) in records.into_iter().enumerate() {
        let [_, passed] = predictors(&[4, 4, 4], |net, x| {
            let weight = net.constant("weight", &[4, 4]);
            let y = net.matmul(x, weight);
            record(net, x, y)
        });
        assert!(uses(passed, "add"), "model {index}");
    }
}

#[test]
fn an_activation_stays_if_its_operand_is_an_output_too() {
    let file = file(|net| {
        let (x, weight) = (net.floats("x", &[1, 8]), net.constant("weight", &[8, 8]));
        let before = net.matmul(x, weight);
        let after = net.relu(before);
        let outputs = [net.output("before", before), net.output("after", after)];
        let all = net.group(&outputs);
        net.output(ALL_OUTPUTS, all)
    });
    assert_eq!(kernels(agree(file, &predicting())[1]), ["product", "relu"]);
}

#[test]
fn an_empty_product_takes_no_activation() {
    let [_, passed] = predictors(&[2, 4], |net, x| {
        let weight = net.constant("weight", &[0, 4]);
        let nothing = net.linear(x, weight, None);
        net.relu(nothing)
    });
    assert!(!uses(passed, "product_relu"));
}
