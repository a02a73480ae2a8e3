//! Seeded sums, norms, pools and losses of long data with a large offset, against f64.

use super::{Array, Backend, Buffer, Layout, groups, with_graph};
use baretensor::ops::PoolOptions;
use baretensor::{Graph, Node, TensorMut};
use fastrand::Rng;

/// Constant, periodic or noisy, round an offset that dwarfs the spread.
fn offset_data(random: &mut Rng, shape: &[usize]) -> Array {
    let offset = random.choice([101_325.3, -9.806_65, 0.1, 3.3e7]).unwrap();
    let spread = offset * random.choice([0.0, 1e-6, 3e-5, 0.1]).unwrap();
    let period = random.choice([0, 2, 7]).unwrap();
    Array::from_fn(shape, |index| {
        offset + spread * index.checked_rem(period).map_or_else(|| random.f32(), |phase| phase as f32)
    })
}

/// Each group's count, mean and biased variance.
fn moments(x: &Array, axes: &[i32]) -> Vec<[f64; 3]> {
    let groups = groups(&x.shape, axes);
    let mut members = vec![Vec::new(); groups.iter().max().unwrap() + 1];
    groups.iter().zip(x.doubles()).for_each(|(&group, value)| members[group].push(value));
    let moments = |values: &Vec<f64>| {
        let count = values.len() as f64;
        let mean = values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / count;
        [count, mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count]
    };
    members.iter().map(moments).collect()
}

/// Runs what `record` makes of the operands.
pub(super) fn evaluate(
    backend: &Backend,
    operands: &[&Array],
    layout: Layout,
    record: impl Fn(&mut Graph, &[Node]) -> Node,
) -> Vec<f32> {
    let buffers: Vec<_> = operands.iter().map(|array| Buffer::new(array, layout)).collect();
    let mut memory = Default::default();
    with_graph(
        backend,
        |graph| {
            let nodes: Vec<_> = buffers.iter().map(|buffer| graph.frozen("", buffer.tensor())).collect();
            record(graph, &nodes)
        },
        &mut memory,
        |graph, result| {
            let layout = graph.descriptor(result)?;
            let mut values = vec![0.0; layout.len()];
            graph
                .run(result, 1, &[])?
                .copy_to(result, &mut TensorMut::from_slice(&mut values, layout.shape())?)?;
            Ok(values)
        },
    )
    .unwrap()
}

#[track_caller]
pub(super) fn assert_within(ulps: f64, actual: &[f32], expected: impl IntoIterator<Item = f64>, what: &str) {
    let expected: Vec<_> = expected.into_iter().collect();
    assert_eq!(actual.len(), expected.len(), "{what}");
    for (&actual, expected) in actual.iter().zip(expected) {
        let size = (expected as f32).abs();
        let error = (f64::from(actual) - expected).abs() / f64::from(size.next_up() - size);
        assert!(error <= ulps, "{what}: {actual:e} is {error:.1} ulp from {expected:e}");
    }
}

pub fn check_reductions(backend: &Backend, ulps: f64) {
    let pressures = Array::from_fn(&[10_000, 2], |index| 101_322.0 + (index / 2 % 7) as f32);
    let variances =
        evaluate(backend, &[&pressures], Layout::Dense, |graph, x| graph.variance(x[0], &[0], 1, false));
    assert!(variances.iter().all(|variance| (variance - 4.0002).abs() < 5e-5), "{variances:?}");

    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let mut shape = [random.usize(1..4), random.usize(1..4), random.usize(1..40)];
        let long = random.usize(..3);
        shape[long] = random.usize(17..3000);
        let axes: Vec<_> = (0..3).filter(|&axis| axis == long as i32 || random.bool()).collect();
        let (x, layout) = (offset_data(random, &shape), random.choice(Layout::ALL).unwrap());
        let (moments, what) = (moments(&x, &axes), format!("seed {seed}"));
        let reduce = |record: &dyn Fn(&mut Graph, Node) -> Node| {
            evaluate(backend, &[&x], layout, |graph, x| record(graph, x[0]))
        };
        let sums = reduce(&|graph, x| graph.sum(x, &axes, false));
        assert_within(ulps, &sums, moments.iter().map(|[count, mean, _]| count * mean), &what);
        let means = reduce(&|graph, x| graph.mean(x, &axes, false));
        assert_within(ulps, &means, moments.iter().map(|[_, mean, _]| *mean), &what);
        let variances = reduce(&|graph, x| graph.variance(x, &axes, 0, false));
        assert_within(2.0 * ulps, &variances, moments.iter().map(|[.., variance]| *variance), &what);
    }

    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let (value, shape) = (random.f32() * 1e5, [random.usize(1..100), random.usize(1..20)]);
        let axes = random.choice([&[0][..], &[1], &[0, 1]]).unwrap();
        let x = Array::from_fn(&shape, |_| value);
        let means = evaluate(backend, &[&x], Layout::Dense, |graph, x| graph.mean(x[0], axes, false));
        assert!(means.iter().all(|&mean| mean == value), "seed {seed}: {means:?} is not {value}");
    }

    let spike = Array::from_fn(&[3000, 17], |index| if index / 17 == 1500 { f32::NEG_INFINITY } else { 1.0 });
    for axes in [&[0][..], &[0, 1]] {
        let means = evaluate(backend, &[&spike], Layout::Dense, |graph, x| graph.mean(x[0], axes, false));
        assert!(means.iter().all(|&mean| mean == f32::NEG_INFINITY), "{means:?}");
    }
}

/// A training run's batch norm of `x`.
fn batch_norm(backend: &Backend, x: &Array, layout: Layout) -> Vec<f32> {
    let channels = x.shape[1];
    let mut statistics = [vec![0.0f32; channels], vec![1.0; channels]];
    let [mean, variance] = statistics
        .each_mut()
        .map(|values| baretensor::Parameter::new(TensorMut::from_slice(values, &[channels]).unwrap()));
    let buffer = Buffer::new(x, layout);
    let flags = baretensor::InputFlags::DIFFERENTIABLE | baretensor::InputFlags::UNBATCHED;
    let mut memory = Default::default();
    with_graph(
        backend,
        |graph| {
            let input = graph.input_with("x", buffer.tensor().descriptor(), flags);
            let (mean, variance) = (graph.state("", mean, false), graph.state("", variance, false));
            let normal = graph.batch_norm(input, mean, variance, None, None, 0.1, 1e-5);
            (input, normal, graph.backward(normal, Some(input), true))
        },
        &mut memory,
        |graph, (input, normal, entry)| {
            let mut results = vec![0.0; x.shape.iter().product()];
            let run = graph.run(entry, 1, &[(input, buffer.tensor())])?;
            run.copy_to(normal, &mut TensorMut::from_slice(&mut results, &x.shape)?)?;
            Ok(results)
        },
    )
    .unwrap()
}

pub fn check_norms(backend: &Backend) {
    let layer_norm = |x: &Array, axes: usize, layout| {
        evaluate(backend, &[x], layout, |graph, x| graph.layer_norm(x[0], axes, None, None, 1e-5))
    };
    assert_eq!(layer_norm(&Array::from_fn(&[1, 256], |_| 101_325.3), 1, Layout::Dense), [0.0; 256]);

    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let mut shape = [random.usize(2..4), random.usize(1..4), random.usize(1..9)];
        shape[random.choice([0, 2]).unwrap()] = random.usize(100..3000);
        let (x, layout) = (offset_data(random, &shape), random.choice(Layout::ALL).unwrap());
        let (results, axes) = match seed % 3 {
            0 => (layer_norm(&x, 1, layout), vec![2]),
            1 => (layer_norm(&x, 3, layout), vec![0, 1, 2]),
            _ => (batch_norm(backend, &x, layout), vec![0, 2]),
        };
        let moments = moments(&x, &axes);
        for ((actual, value), group) in results.into_iter().zip(x.doubles()).zip(groups(&x.shape, &axes)) {
            let [_, mean, variance] = moments[group];
            let scale = (variance + 1e-5).sqrt().recip();
            // As in PyTorch, the mean may be rounded to f32.
            let allowed = (f64::from(mean as f32) - mean).abs() * scale * 1.1 + 2e-6;
            let error = (f64::from(actual) - (value - mean) * scale).abs();
            assert!(error <= allowed && (variance != 0.0 || actual == 0.0), "seed {seed}: off by {error:e}");
        }
    }
}

pub fn check_losses_and_pools(backend: &Backend, ulps: f64) {
    type Loss = fn(&mut Graph, Node, Node) -> Node;
    type Term = fn(f64, f64) -> f64;
    let losses: [(Loss, Term); 4] = [
        (|graph, a, b| graph.mse_loss(a, b), |a, b| (a - b).powi(2)),
        (|graph, a, b| graph.l1_loss(a, b), |a, b| (a - b).abs()),
        (|graph, a, b| graph.huber_loss(a, b, 0.5), |a, b| 0.5 * ((a - b).abs() - 0.25)),
        (|graph, a, b| graph.bce_with_logits(a, b), |a, b| (1.0 - b) * a + (-a).exp().ln_1p()),
    ];
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let shape = [random.usize(5_000..20_000), 3];
        let (offset, noise) = (2.0 + 100.0 * random.f32(), f32::from(random.bool()));
        let (a, b) =
            (Array::from_fn(&shape, |_| offset + noise * random.f32()), Array::from_fn(&shape, |_| 0.5));
        let (record, term) = losses[seed as usize % 4];
        let layout = random.choice(Layout::ALL).unwrap();
        let loss = evaluate(backend, &[&a, &b], layout, |graph, x| record(graph, x[0], x[1]));
        let exact = a.doubles().iter().map(|&a| term(a, 0.5)).sum::<f64>() / (shape[0] * shape[1]) as f64;
        assert_within(ulps, &loss, [exact], &format!("loss, seed {seed}"));

        let window = [random.usize(1..60), random.usize(17..200)];
        let x = offset_data(random, &[2, 2, window[0], window[1]]);
        let means =
            evaluate(backend, &[&x], layout, |graph, x| graph.avg_pool2d(x[0], PoolOptions::new(window)));
        assert_within(
            ulps,
            &means,
            moments(&x, &[2, 3]).iter().map(|moments| moments[1]),
            &format!("pool, seed {seed}"),
        );
    }

    let shape = [4, 2, 128, 128];
    let (zeros, halves) = (Array::from_fn(&shape, |_| 0.0), Array::from_fn(&shape, |_| 0.5));
    let loss =
        evaluate(backend, &[&zeros, &halves], Layout::Dense, |graph, x| graph.soft_cross_entropy(x[0], x[1]));
    assert_within(ulps, &loss, [2f64.ln()], "cross-entropy");
}

pub fn check_gelu_tail(backend: &Backend) {
    let x = Array::from_fn(&[48], |index| -0.25 * (index + 1) as f32);
    let results = evaluate(backend, &[&x], Layout::Dense, |graph, x| graph.gelu(x[0]));
    assert!((results[20] + 3.9926e-7).abs() < 1e-11, "gelu(-5.25) is {:e}", results[20]);
    for (actual, x) in results.into_iter().zip(x.doubles()) {
        // Rounding the argument alone costs about x² ulp.
        assert_within(8.0 + 3.0 * x * x, &[actual], [0.5 * x * libm::erfc(-x / 2f64.sqrt())], "gelu");
    }
}
