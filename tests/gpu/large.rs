//! Tensors that span many tiles, workgroups and partial sums, which the table's are too small to do.

use crate::devices::on_each;
use crate::support::*;
use baretensor::device::Device;
use baretensor::ops::{ConvOptions, PoolOptions};
use baretensor::{DType, Descriptor, Graph, InputFlags, Node, Tensor};

/// The result of `record` on noise in these shapes, then each operand's gradient.
fn compute(
    device: &Device,
    shapes: &[&[usize]],
    record: &dyn Fn(&mut Graph<'static>, &[Node]) -> Node,
) -> Vec<Vec<f32>> {
    let mut graph = graph();
    let input = |graph: &mut Graph<'static>, tensor: Tensor<'static>, flags| {
        (graph.input_with("", tensor.descriptor(), InputFlags::UNBATCHED | flags), tensor)
    };
    let operand =
        |(seed, shape): (u64, &&[usize])| input(&mut graph, tensor(seed, shape), InputFlags::DIFFERENTIABLE);
    let mut inputs: Vec<_> = (0..).zip(shapes).map(operand).collect();
    let operands: Vec<_> = inputs.iter().map(|input| input.0).collect();
    let result = record(&mut graph, &operands);
    let layout = graph.descriptor(result).unwrap_or_else(|_| panic!("{}", graph.error_message()));
    inputs.push(input(&mut graph, tensor(99, layout.shape()), InputFlags::NONE));
    let entry = graph.backward(result, Some(inputs[operands.len()].0), true);
    let wanted: Vec<_> =
        [result].into_iter().chain(operands.iter().map(|&leaf| graph.gradient(leaf))).collect();
    plan(&mut graph);
    graph.set_device(device).unwrap();
    let read = graph
        .run(entry, 1, &inputs)
        .map(|run| wanted.iter().map(|&node| values(run.read(node).unwrap())).collect());
    read.unwrap_or_else(|_| panic!("{}", graph.error_message()))
}

/// Long sums cancel, so the error is measured against a tensor's largest element.
#[track_caller]
fn assert_as_on_the_cpu(shapes: &[&[usize]], record: impl Fn(&mut Graph<'static>, &[Node]) -> Node) {
    on_each(|device| {
        let [expected, actual] = [&Device::cpu(), device].map(|device| compute(device, shapes, &record));
        for (number, (actual, expected)) in actual.iter().zip(&expected).enumerate() {
            let allowed = 5e-5 * expected.iter().fold(0.0f32, |largest, value| largest.max(value.abs()));
            let is_near = |at: &usize| (actual[*at] - expected[*at]).abs() <= allowed;
            if let Some(at) = (0..expected.len()).find(|at| !is_near(at)) {
                panic!("{shapes:?}: tensor {number}[{at}] is {}, not {}", actual[at], expected[at]);
            }
        }
    });
}

fn indices(graph: &mut Graph<'static>, shape: &[usize], bound: u16) -> Node {
    let mut random = fastrand::Rng::with_seed(1);
    graph.frozen(
        "",
        tensor_of((0..shape.iter().product()).map(|_: usize| random.u16(..bound)).collect(), shape),
    )
}

#[test]
fn products() {
    let shapes: [[&[usize]; 2]; 5] = [
        [&[500, 19], &[19, 450]],
        [&[5, 5000], &[5000, 7]],
        [&[3, 37, 150], &[3, 150, 41]],
        [&[2, 1, 33, 9], &[3, 9, 70]],
        [&[700], &[700]],
    ];
    for shapes in shapes {
        assert_as_on_the_cpu(&shapes, |graph, x| graph.matmul(x[0], x[1]));
    }
    assert_as_on_the_cpu(&[&[300, 45], &[70, 300], &[70]], |graph, x| {
        let (turned, flipped) = (graph.transpose(x[0], 0, 1), graph.flip(x[1], 1));
        let [plain, reversed] = [x[1], flipped].map(|weight| graph.linear(turned, weight, Some(x[2])));
        graph.add(plain, reversed)
    });
}

#[test]
fn convolutions_and_pooling() {
    assert_as_on_the_cpu(&[&[3, 18, 13, 11], &[36, 18, 3, 3], &[36]], |graph, x| {
        graph.conv2d(x[0], x[1], Some(x[2]), ConvOptions::new().padding([1, 1]))
    });
    assert_as_on_the_cpu(&[&[2, 6, 31, 40], &[4, 3, 2, 5]], |graph, x| {
        graph.conv2d(
            x[0],
            x[1],
            None,
            ConvOptions::new().stride([2, 3]).dilation([3, 2]).padding([2, 4]).groups(2),
        )
    });
    assert_as_on_the_cpu(&[&[2, 3, 30, 41]], |graph, x| {
        graph.max_pool2d(x[0], PoolOptions::new([3, 3]).stride([2, 2]))
    });
    let wide = PoolOptions::new([9000]).stride([4000]);
    assert_as_on_the_cpu(&[&[1, 2, 13_000]], |graph, x| graph.max_pool1d(x[0], wide));
    assert_as_on_the_cpu(&[&[1, 40, 300]], |graph, x| {
        graph.avg_pool1d(x[0], PoolOptions::new([280]).stride([7]))
    });
}

#[test]
fn reductions() {
    for axes in [&[0][..], &[1], &[2], &[0, 2], &[]] {
        assert_as_on_the_cpu(&[&[301, 3, 41]], |graph, x| graph.variance(x[0], axes, 1, false));
        assert_as_on_the_cpu(&[&[301, 3, 41]], |graph, x| graph.min(x[0], axes, false));
    }
    assert_as_on_the_cpu(&[&[2, 9000]], |graph, x| graph.log_softmax(x[0], 1));
    assert_as_on_the_cpu(&[&[40, 300], &[300], &[300]], |graph, x| {
        graph.layer_norm(x[0], 1, Some(x[1]), Some(x[2]), 1e-5)
    });
    assert_as_on_the_cpu(&[&[300, 70]], |graph, x| {
        let labels = indices(graph, &[300], 70);
        graph.cross_entropy(x[0], labels)
    });
}

#[test]
fn strided_copies() {
    let (block, long_rows) = ([17, 70, 33], [3, 5, 700]);
    for (shape, order) in [(block, [0, 2, 1]), (block, [2, 1, 0]), (block, [1, 0, 2]), (long_rows, [1, 0, 2])]
    {
        assert_as_on_the_cpu(&[&shape], |graph, x| {
            let flipped = graph.flip(x[0], 2);
            let permuted = graph.permute(flipped, &order);
            graph.reshape(permuted, &[-1])
        });
    }
}

#[test]
fn lookups_and_their_scatter_adds() {
    assert_as_on_the_cpu(&[&[50, 3]], |graph, x| {
        let rows = indices(graph, &[9000], 50);
        graph.index_select(x[0], 0, rows)
    });
    assert_as_on_the_cpu(&[&[40, 90]], |graph, x| {
        let columns = indices(graph, &[40, 130], 90);
        graph.gather(x[0], 1, columns)
    });
}

/// A workgroup takes 256 elements. The inputs are broadcast, so that a software adapter has room for the result.
#[test]
fn a_tensor_of_more_than_65535_workgroups() {
    const SIDE: usize = 4099;
    const _: () = assert!(SIDE * SIDE / 256 > 65_535);
    on_each(|device| {
        let mut graph = graph();
        let [rows, columns] = [[SIDE, 1], [1, SIDE]].map(|shape| {
            graph.input_with("", &Descriptor::new(DType::F32, &shape).unwrap(), InputFlags::UNBATCHED)
        });
        let sum = graph.add(rows, columns);
        plan(&mut graph);
        graph.set_device(device).unwrap();
        // Integers up to 2^24 apart from 0 are exact.
        let down = tensor_of(
            (0..SIDE).map(|row| (row * SIDE) as i32 - 9_000_000).map(|first| first as f32).collect(),
            &[SIDE, 1],
        );
        let across = tensor_of((0..SIDE).map(|column| column as f32).collect(), &[1, SIDE]);
        let run = graph.run(sum, 1, &[(rows, down), (columns, across)]).unwrap();
        let (sums, mut at) = (run.read(sum).unwrap().as_slice::<f32>().unwrap(), 0);
        while at < SIDE * SIDE && sums[at] == (at as i32 - 9_000_000) as f32 {
            at += 1;
        }
        assert_eq!(at, SIDE * SIDE);
    });
}
