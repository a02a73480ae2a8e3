//! Updates that compute a product's gradient a block at a time.

use crate::net::*;
use crate::pair::agree;
use baretensor::exchange::compiler::Program;
use baretensor::format::Model;
use baretensor::{Node, OptimizerOptions};

type Layer = fn(&mut Net, Node, Node) -> Node;

const LINEAR: Layer = |net, x, weight| net.linear(x, weight, None);
const MATMUL: Layer = |net, x, weight| net.matmul(x, weight);

/// A trained scale comes before the layer, so its gradient needs the weight as it was before the update.
fn model(
    x: &[usize],
    weight: &[usize],
    layer: Layer,
    (optimize, options): (Optimize, OptimizerOptions),
) -> Model<'static> {
    file(|net| {
        let (x, scale) = (net.floats("x", x), net.trained("scale", &[1]));
        let (scaled, weight) = (net.mul(x, scale), net.trained("weight", weight));
        let y = layer(net, scaled, weight);
        // A sum gives every weight a gradient far above the tolerance, where a mean of hundreds would not.
        let (bent, gain) = (net.sin(y), net.scalar(0.1));
        let total = net.sum(bent, &[], false);
        let loss = net.mul(total, gain);
        optimize(net, loss, &options)
    })
}

fn is_fused(program: &Program) -> bool {
    kernels(program).iter().any(|kernel| kernel.ends_with("_by_blocks") || kernel.ends_with("_by_rows"))
}

#[test]
fn a_layers_whole_gradient_is_never_stored() {
    for (batch, optimizer) in [1, 2, 1, 2].into_iter().zip(optimizers()) {
        let file = model(&[batch, 64], &[64, 64], LINEAR, optimizer);
        let [plain, fused] = [without_passes(&training()), training()].map(|options| compile(file, &options));
        assert!(fused.ram_bytes() + 3 * 64 * 64 < plain.ram_bytes());
    }
}

#[test]
fn layers_of_every_shape_get_the_graphs_update() {
    let swapped: Layer = |net, x, weight| net.matmul(weight, x);
    let time_major: Layer = |net, x, weight| {
        let turned = net.transpose(x, 0, 1);
        net.linear(turned, weight, None)
    };
    let gapped: Layer = |net, x, weight| {
        let every_other = net.slice(x, -1, 0, 12, 2);
        net.linear(every_other, weight, None)
    };
    let repeated: Layer = |net, x, weight| {
        let wide = net.broadcast(x, &[3, 6]);
        net.linear(wide, weight, None)
    };
    let one_vector: Layer = |net, x, weight| {
        let vector = net.mean(x, &[0], false);
        net.matmul(vector, weight)
    };
    let cases: [(&[usize], &[usize], Layer); 19] = [
        // Blocks that are cut short on the right, at the bottom, and on both sides.
        (&[3, 261], &[4, 261], LINEAR),
        (&[3, 7], &[150, 7], LINEAR),
        (&[2, 131], &[11, 131], LINEAR),
        (&[2, 11], &[11, 131], MATMUL),
        (&[1, 131], &[11, 131], LINEAR),
        // One row, one column, one weight, and vectors.
        (&[3, 140], &[1, 140], LINEAR),
        (&[3, 1], &[140, 1], LINEAR),
        (&[3, 140], &[140, 1], MATMUL),
        (&[3, 1], &[1, 1], LINEAR),
        (&[3, 140], &[140], MATMUL),
        (&[3, 5, 2], &[5], swapped),
        (&[3, 6], &[6, 5], one_vector),
        // Sequences, whose axes merge or do not.
        (&[3, 2, 131], &[6, 131], LINEAR),
        (&[3, 1, 6], &[5, 6], LINEAR),
        (&[2, 3, 2, 6], &[6, 5], MATMUL),
        (&[3, 6, 2], &[5, 6], swapped),
        (&[3, 2, 6], &[5, 6], time_major),
        (&[3, 12], &[5, 6], gapped),
        (&[3, 1], &[5, 6], repeated),
    ];
    for (index, (x, weight, layer)) in cases.into_iter().enumerate() {
        for optimizer in optimizers().into_iter().skip(index % 2).step_by(2) {
            let programs = agree(model(x, weight, layer, optimizer), &training());
            assert_eq!(programs.map(is_fused), [false, true], "{x:?} and {weight:?}");
        }
    }
}

#[test]
fn a_gradient_that_is_more_than_one_steady_product_is_stored() {
    let cases: [(&[usize], Layer); 6] = [
        (&[6, 6], |net, x, weight| {
            let hidden = net.linear(x, weight, None);
            net.linear(hidden, weight, None)
        }),
        // Tied weights.
        (&[6, 6], |net, x, weight| {
            let (hidden, turned) = (net.linear(x, weight, None), net.transpose(weight, 0, 1));
            net.linear(hidden, turned, None)
        }),
        // Each factor's gradient reads the other.
        (&[6, 6], |net, x, weight| {
            let other = net.trained("other", &[6, 6]);
            let product = net.matmul(other, weight);
            let bent = net.tanh(product);
            net.linear(x, bent, None)
        }),
        // Two parameters have the one gradient.
        (&[6, 6], |net, x, weight| {
            let other = net.trained("other", &[6, 6]);
            let sum = net.add(other, weight);
            net.linear(x, sum, None)
        }),
        (&[2, 6, 5], MATMUL),
        (&[0, 6], LINEAR),
    ];
    for (index, (weight, layer)) in cases.into_iter().enumerate() {
        let [_, passed] = agree(model(&[3, 6], weight, layer, optimizers()[index % 4]), &training());
        assert!(!is_fused(passed), "model {index}");
    }
}

#[test]
fn clipping_the_guard_and_accumulation_get_whole_gradients() {
    for (optimize, options) in optimizers() {
        let mut all = [options; 3];
        (all[0].max_gradient_norm, all[1].guard_gradients, all[2].accumulation_steps) = (0.1, true, 2);
        for options in all {
            let [_, passed] = agree(model(&[3, 6], &[5, 6], LINEAR, (optimize, options)), &training());
            assert!(!is_fused(passed), "{options:?}");
        }
    }
}
