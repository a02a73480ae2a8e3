use crate::harness::Guarded;
use baretensor::ops::{self, ConvOptions, PoolOptions};
use baretensor::{DType, Error, Graph, NODE_BYTES, Node, Parameter, Result, Tensor, TensorMut};
use fastrand::Rng;

/// The shape that `build` gives, on f32 inputs with these shapes.
fn record(shapes: &[&[usize]], build: impl FnOnce(&mut Graph, &[Node]) -> Node) -> Result<Vec<usize>> {
    let mut storage = Guarded::default();
    let mut graph = Graph::new(storage.split(48 * NODE_BYTES).0)?;
    let inputs: Vec<Node> = shapes.iter().map(|shape| graph.input("", DType::F32, shape)).collect();
    let result = build(&mut graph, &inputs);
    Ok(graph.descriptor(result)?.shape().to_vec())
}

fn convolve(shapes: &[&[usize]], options: ConvOptions<1>) -> Result<Vec<usize>> {
    record(shapes, |graph, nodes| graph.conv1d(nodes[0], nodes[1], nodes.get(2).copied(), options))
}

fn pool(shape: &[usize], options: PoolOptions<1>) -> Result<Vec<usize>> {
    record(&[shape], |graph, nodes| graph.max_pool1d(nodes[0], options))
}

#[test]
fn a_convolution_refuses_settings_out_of_range() {
    let (shapes, plain): (&[&[usize]], _) = (&[&[2, 4, 8], &[6, 4, 3]], ConvOptions::new());
    assert_eq!(convolve(shapes, plain), Ok(vec![2, 6, 6]));
    for options in [plain.stride([0]), plain.dilation([0]), plain.groups(0), plain.padding([usize::MAX])] {
        assert_eq!(convolve(shapes, options), Err(Error::Argument), "{options:?}");
    }
    assert_eq!(convolve(shapes, plain.padding([i32::MAX as usize])), Err(Error::Overflow));
    assert_eq!(convolve(shapes, plain.dilation([4])), Err(Error::ShapeMismatch));
    assert_eq!(convolve(shapes, plain.groups(2)), Err(Error::ShapeMismatch));
    assert_eq!(convolve(&[&[2, 4, 8], &[6, 4, 0]], plain), Err(Error::Argument));
}

#[test]
fn a_convolution_refuses_shapes_that_do_not_fit() {
    let cases: [(&[&[usize]], usize); 7] = [
        (&[&[4, 8], &[6, 8]], 1),
        (&[&[2, 4, 8, 8], &[6, 4, 3]], 1),
        (&[&[2, 4, 8], &[6, 2, 3]], 1),
        (&[&[2, 4, 8], &[5, 2, 3]], 2),
        (&[&[2, 4, 8], &[6, 4, 9]], 1),
        (&[&[2, 4, 8], &[6, 4, 3], &[5]], 1),
        (&[&[2, 4, 8], &[6, 4, 3], &[6, 1]], 1),
    ];
    for (shapes, groups) in cases {
        assert_eq!(
            convolve(shapes, ConvOptions::new().groups(groups)),
            Err(Error::ShapeMismatch),
            "{shapes:?}"
        );
    }
}

#[test]
fn pooling_refuses_windows_that_could_be_empty() {
    assert_eq!(pool(&[1, 2, 7], PoolOptions::new([2])), Ok(vec![1, 2, 3]));
    for options in
        [PoolOptions::new([0]), PoolOptions::new([2]).stride([0]), PoolOptions::new([3]).padding([2])]
    {
        assert_eq!(pool(&[1, 2, 7], options), Err(Error::Argument), "{options:?}");
    }
    assert_eq!(pool(&[1, 2, 0], PoolOptions::new([2]).padding([1])), Err(Error::ShapeMismatch));
    assert_eq!(pool(&[1, 2, 7], PoolOptions::new([8])), Err(Error::ShapeMismatch));
    assert_eq!(pool(&[2, 7], PoolOptions::new([2])), Err(Error::ShapeMismatch));
}

#[test]
fn extreme_settings_give_the_exact_shape_or_an_error() {
    const EXTREMES: [usize; 9] = [0, 1, 2, 3, 1 << 15, (1 << 30) - 8, i32::MAX as usize, 1 << 31, usize::MAX];
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let [length, size, stride, padding, dilation] =
            [(); 5].map(|()| EXTREMES[rng.usize(..EXTREMES.len())]);
        let options = ConvOptions::new().stride([stride]).padding([padding]).dilation([dilation]);
        let results = [
            (convolve(&[&[0, 1, length], &[0, 1, size]], options), dilation),
            (pool(&[0, 1, length], PoolOptions::new([size]).stride([stride]).padding([padding])), 1),
        ];
        for (result, dilation) in results {
            let Ok(shape) = result else { continue };
            let room = length as u128 + 2 * padding as u128 - dilation as u128 * (size as u128 - 1) - 1;
            assert_eq!(shape[2] as u128, room / stride as u128 + 1);
            accepted += 1;
        }
    }
    assert!(accepted > 100);
}

#[test]
fn the_largest_strides_and_padding_compute() {
    let most = i32::MAX as usize / 2 - 2;
    let x = Tensor::from_slice(&[3f32], &[1, 1, 1, 1]).unwrap();
    for outputs in [1, 4] {
        let weight = Tensor::from_slice(&[2f32; 4][..outputs], &[outputs, 1, 1, 1]).unwrap();
        let mut values = vec![f32::NAN; 9 * outputs];
        let mut out = TensorMut::from_slice(&mut values, &[1, outputs, 3, 3]).unwrap();
        let options =
            ConvOptions::new().stride([most; 2]).padding([most; 2]).dilation([i32::MAX as usize; 2]);
        ops::conv2d(x, weight, None, options, &mut out).unwrap();
        assert_eq!(values, [0.0, 0.0, 0.0, 0.0, 6.0, 0.0, 0.0, 0.0, 0.0].repeat(outputs));
    }
}

#[test]
fn a_huge_kernel_over_no_channels_gives_the_bias() {
    const SIZE: usize = 1 << 29;
    let empty = Tensor::from_slice::<f32>(&[], &[1, 0, SIZE]).unwrap();
    let bias = Tensor::from_slice(&[7f32], &[1]).unwrap();
    let mut values = [f32::NAN; 2001];
    let mut out = TensorMut::from_slice(&mut values, &[1, 1, 2001]).unwrap();
    ops::conv1d(empty, empty, Some(bias), ConvOptions::new().padding([1000]), &mut out).unwrap();
    assert_eq!(values, [7.0; 2001]);
}

#[test]
fn norms_refuse_bad_axes_epsilons_and_operands() {
    let layer_norm = |shapes: &[&[usize]], axes, epsilon| {
        record(shapes, |graph, nodes| graph.layer_norm(nodes[0], axes, nodes.get(1).copied(), None, epsilon))
    };
    assert_eq!(layer_norm(&[&[2, 3], &[3]], 1, 0.0), Ok(vec![2, 3]));
    assert_eq!(layer_norm(&[&[2, 3]], 0, 0.0), Err(Error::Axis));
    assert_eq!(layer_norm(&[&[2, 3]], 3, 0.0), Err(Error::Axis));
    assert_eq!(layer_norm(&[&[2, 3], &[3]], 2, 0.0), Err(Error::ShapeMismatch));
    for epsilon in [-1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(layer_norm(&[&[2, 3]], 1, epsilon), Err(Error::Argument));
    }
    let bias_alone =
        record(&[&[2, 3], &[3]], |graph, nodes| graph.layer_norm(nodes[0], 1, None, Some(nodes[1]), 0.0));
    assert_eq!(bias_alone, Err(Error::Argument));
    for shapes in
        [[&[3][..], &[3], &[3]], [&[2, 3], &[2], &[2]], [&[2, 3], &[3], &[2]], [&[2, 3], &[3, 1], &[3, 1]]]
    {
        let result = record(&shapes, |graph, nodes| {
            graph.frozen_batch_norm(nodes[0], nodes[1], nodes[2], None, None, 0.0)
        });
        assert_eq!(result, Err(Error::ShapeMismatch), "{shapes:?}");
    }
}

#[test]
fn batch_norm_needs_two_states_and_a_momentum_from_0_to_1() {
    let status = |second: usize, momentum| {
        let (mut storage, mut values) = (Guarded::default(), [[0f32; 3]; 2]);
        let graph = Graph::new(storage.split(48 * NODE_BYTES).0).unwrap();
        let x = graph.input("x", DType::F32, &[2, 3]);
        let [mean, variance] = values
            .each_mut()
            .map(|state| graph.state("", Parameter::new(TensorMut::from_slice(state, &[3]).unwrap()), false));
        let choices = [variance, mean, graph.input("", DType::F32, &[3])];
        _ = graph.batch_norm(x, mean, choices[second], None, None, momentum, 0.0);
        graph.status()
    };
    assert_eq!(status(0, 1.0), Ok(()));
    assert_eq!(status(1, 0.1), Err(Error::Overlap));
    assert_eq!(status(2, 0.1), Err(Error::WrongNode));
    for momentum in [-0.1, 1.1, f32::NAN] {
        assert_eq!(status(0, momentum), Err(Error::Argument));
    }
}

#[test]
fn a_refused_eager_call_leaves_its_output_alone() {
    let x = Tensor::from_slice(&[1f32; 4], &[1, 1, 4]).unwrap();
    let [one, two] = [1, 2].map(|length| Tensor::from_slice(&[1f32; 2][..length], &[length]).unwrap());
    let integers = Tensor::from_slice(&[1i32], &[1, 1, 1]).unwrap();
    let mut values = [7f32; 4];
    let out = &mut TensorMut::from_slice(&mut values, &[1, 1, 4]).unwrap();
    assert_eq!(
        ops::conv1d(x, integers, None, ConvOptions::new(), out),
        Err(Error::UnsupportedDType(DType::I32))
    );
    assert_eq!(ops::conv1d(x, x, None, ConvOptions::new(), out), Err(Error::ShapeMismatch));
    assert_eq!(ops::avg_pool1d(x, PoolOptions::new([2]), out), Err(Error::ShapeMismatch));
    assert_eq!(
        ops::frozen_batch_norm(x, one, one, Some(one), Some(two), 0.0, out),
        Err(Error::ShapeMismatch)
    );
    assert_eq!(ops::frozen_batch_norm(x, one, one, None, Some(one), 0.0, out), Err(Error::Argument));
    assert_eq!(values, [7.0; 4]);
}
