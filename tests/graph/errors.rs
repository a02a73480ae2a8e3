//! Mistakes get their own error, and a message that names the node and the shapes.

use crate::support::*;
use baretensor::{DType, Error, Graph, NODE_BYTES, Node, OptimizerOptions};

#[test]
fn the_first_recording_error_sticks_with_its_node_and_shapes() {
    let mut graph = graph();
    let (x, weight) =
        (graph.input("x", DType::F32, &[16, 64]), graph.parameter("w", parameter(0, &[32, 63])));
    let hidden = graph.linear(x, weight, None);
    _ = graph.softmax(hidden, 9);
    assert_eq!(graph.plan(dirty(4096)), Err(Error::ShapeMismatch));
    assert_eq!(
        graph.error_message().to_string(),
        "node 2 (linear): the shapes do not match; operands \"x\" f32[16, 64], \"w\" f32[32, 63]"
    );
    assert_eq!(graph.run(x, 1, &[]).err(), Some(Error::ShapeMismatch));
}

#[test]
fn each_recording_mistake_has_its_error() {
    type Mistake = fn(&mut Graph<'static>, Node, Node) -> Node;
    let sgd = |graph: &mut Graph, loss| graph.sgd(loss, &OptimizerOptions::new(0.1));
    let mistakes: &[(Error, Mistake)] = &[
        (Error::Rank, |graph, _, _| graph.input("", DType::F32, &[1; 7])),
        (Error::Rank, |graph, x, _| graph.reshape(x, &[1, 1, 1, 1, 1, 1, 6])),
        (Error::Overflow, |graph, _, _| graph.input("", DType::F32, &[1 << 15, 1 << 15])),
        (Error::Overflow, |graph, x, _| graph.pad(x, &[0, 1 << 30], &[0, 1 << 30], 0.0)),
        (Error::Argument, |graph, x, _| graph.reshape(x, &[6, -2])),
        (Error::Argument, |graph, x, _| graph.slice(x, 0, 0, 1, 0)),
        (Error::Argument, |graph, x, _| graph.dropout(x, 1.5, 0)),
        (Error::Argument, |graph, x, _| graph.huber_loss(x, x, 0.0)),
        (Error::Argument, |graph, _, _| graph.concat(&[], 0)),
        (Error::Argument, |graph, _, loss| graph.adam(loss, &OptimizerOptions::new(f32::NAN))),
        (Error::ShapeMismatch, |graph, x, _| graph.reshape(x, &[4, -1])),
        (Error::ShapeMismatch, |graph, x, _| graph.matmul(x, x)),
        (Error::Axis, |graph, x, _| graph.sum(x, &[1, -1], true)),
        (Error::Axis, |graph, x, _| graph.permute(x, &[1])),
        (Error::Axis, |graph, x, _| graph.pad(x, &[0], &[0], 0.0)),
        (Error::Index, |graph, x, _| graph.select(x, 1, 3)),
        (Error::UnsupportedDType(DType::F32), |graph, x, _| graph.gather(x, 0, x)),
        (Error::WrongNode, |graph, x, _| graph.carry(x, x)),
        (Error::WrongNode, |graph, _, loss| graph.gradient(loss)),
        (Error::NoGradient, |graph, x, _| graph.backward(x, Some(x), false)),
        (Error::NoGradient, |graph, x, _| graph.gradient(x)),
        (Error::ForeignNode, |graph, _, _| {
            let foreign = crate::support::graph().scalar(1.0);
            graph.relu(foreign)
        }),
        (Error::Overlap, |graph, _, _| {
            let twice = parameter(0, &[2]);
            graph.frozen("", twice);
            graph.parameter("", twice)
        }),
    ];
    let start = || {
        let graph = graph();
        let (x, weight) =
            (graph.input("x", DType::F32, &[2, 3]), graph.parameter("w", parameter(0, &[2, 3])));
        let loss = graph.mse_loss(x, weight);
        (graph, x, loss)
    };
    for (row, (error, mistake)) in mistakes.iter().enumerate() {
        let (mut graph, x, loss) = start();
        mistake(&mut graph, x, loss);
        assert_eq!(graph.status(), Err(*error), "row {row}: {}", graph.error_message());
    }
    let (mut graph, _, loss) = start();
    sgd(&mut graph, loss);
    sgd(&mut graph, loss);
    assert_eq!(graph.status(), Err(Error::AfterOptimizer));
}

#[test]
fn full_storage_gives_the_figure() {
    let mut graph = Graph::new(dirty(2 * NODE_BYTES)).unwrap();
    let x = graph.input("x", DType::F32, &[2]);
    (0..4).fold(x, |x, _| graph.relu(x));
    assert_eq!(graph.plan(dirty(64)), Err(Error::GraphFull));
    assert!(graph.error_message().to_string().ends_with(&format!("bytes needed: {}", 5 * NODE_BYTES)));
}

#[test]
fn the_node_limit_is_exact() {
    let mut graph = Graph::new(dirty(65_536 * NODE_BYTES)).unwrap();
    let x = graph.input("x", DType::F32, &[1]);
    let last = (1..65_535).fold(x, |x, _| graph.neg(x));
    let longer = Graph::new(dirty(65_536 * NODE_BYTES)).unwrap();
    (0..65_536).for_each(|_| _ = longer.scalar(1.0));
    assert_eq!(longer.status(), Err(Error::TooManyNodes));
    plan(&mut graph);
    assert_eq!(graph.run(last, 1, &[(x, tensor_of(vec![2.0f32], &[1]))]).unwrap().scalar(last), Ok(2.0));
}

#[test]
fn a_leaf_is_refused_only_if_it_shares_written_memory_wherever_the_others_lie() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pool: Vec<_> = (0..40).map(|_| (parameter(1, &[2]), None)).collect();
        let graph = graph();
        // Frozen tensors that overlap each other, in every way.
        let table = tensor(2, &[16]);
        for _ in 0..100 {
            let start = random.isize(0..16);
            let part = table.slice(0, start, random.isize(start..=16), 1).unwrap();
            let (index, writes) = (random.usize(..pool.len()), seed % 2 == 0 && random.u8(..4) == 0);
            let (leaf, is_written) = &mut pool[index];
            graph.frozen("", part);
            _ = if writes { graph.parameter("", *leaf) } else { graph.frozen("", *leaf) };
            let conflicts = is_written.replace(writes).is_some_and(|was_written| was_written || writes);
            assert_eq!(graph.status(), if conflicts { Err(Error::Overlap) } else { Ok(()) }, "seed {seed}");
            if conflicts {
                break;
            }
        }
    }
}

#[test]
fn mistakes_in_running_leave_the_graph_usable() {
    let mut graph = graph();
    let x = graph.input("x", DType::F32, &[4, 3]);
    let inner = graph.neg(x);
    let (first, second) = (graph.relu(inner), graph.exp(x));
    let good = tensor(0, &[4, 3]);
    assert_eq!(graph.run(first, 4, &[(x, good)]).err(), Some(Error::NotPlanned));
    assert_eq!(graph.plan(&mut dirty(4096)[4..]), Err(Error::Misaligned));
    plan(&mut graph);
    assert_eq!(graph.plan(dirty(4096)), Err(Error::AlreadyPlanned));
    let late = graph.relu(x);
    let mistakes = [
        (Error::ForeignNode, late, 4, vec![(x, good)]),
        (Error::Unbound, first, 4, vec![]),
        (Error::Batch, first, 0, vec![(x, good)]),
        (Error::Batch, first, 5, vec![(x, good)]),
        (Error::Batch, first, 3, vec![(x, tensor(0, &[2, 3]))]),
        (Error::WrongNode, first, 4, vec![(inner, good)]),
        (Error::DTypeMismatch, first, 4, vec![(x, tensor_of(vec![0i32; 12], &[4, 3]))]),
        (Error::Strides, first, 4, vec![(x, good.flip(1).unwrap())]),
        (Error::ShapeMismatch, first, 4, vec![(x, tensor(0, &[5, 3]))]),
        (Error::ShapeMismatch, first, 4, vec![(x, tensor(0, &[4, 2]))]),
    ];
    for (error, entry, batch, inputs) in mistakes {
        assert_eq!(graph.run(entry, batch, &inputs).err(), Some(error));
    }
    assert_eq!(
        graph.error_message().to_string(),
        "node 0 (input \"x\" f32[4, 3]): the shapes do not match; given f32[4, 2]"
    );
    assert_eq!(graph.set_learning_rate(0.1), Err(Error::NoOptimizer));
    let run = graph.run(first, 4, &[(x, good)]).unwrap();
    assert_eq!(
        (run.read(inner).err(), run.read(second).err()),
        (Some(Error::NotAnOutput), Some(Error::NotComputed))
    );
    assert_eq!(run.scalar(first), Err(Error::ShapeMismatch));
    let expected: Vec<f32> = values(good).iter().map(|x| (-x).max(0.0)).collect();
    assert_eq!(values(run.read(first).unwrap()), expected);
}

#[test]
fn indices_that_the_graph_computes_are_checked() {
    let mut graph = graph();
    let (indices, table) = (
        graph.input("indices", DType::I64, &[2, 2]),
        graph.frozen("table", tensor_of(vec![5.0f32, 6.0], &[2])),
    );
    let turned = graph.transpose(indices, 0, 1);
    let copied = graph.reshape(turned, &[4]);
    let picked = graph.index_select(table, 0, copied);
    plan(&mut graph);
    let feed = |last: i64| [(indices, tensor_of(vec![0, 1, 0, last], &[2, 2]))];
    assert_eq!(values(graph.run(picked, 2, &feed(1)).unwrap().read(picked).unwrap()), [5.0, 5.0, 6.0, 6.0]);
    for bad in [2, -1, 1 << 32] {
        assert_eq!(graph.run(picked, 2, &feed(bad)).err(), Some(Error::Index));
    }
}
