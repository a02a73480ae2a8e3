//! Which graphs can follow a smaller batch.

use crate::support::*;
use baretensor::{DType, Error, Graph, InputFlags, Node};

type Build = fn(&mut Graph<'static>, Node) -> Node;

fn run(build: Build, largest: usize, batch: usize) -> Result<(Vec<usize>, Vec<f32>), String> {
    let mut graph = graph();
    let x = graph.input("x", DType::F32, &[largest, 6]);
    let y = build(&mut graph, x);
    plan(&mut graph);
    let outcome = graph.run(y, batch, &[(x, tensor(1, &[batch, 6]))]).map(|run| {
        let y = run.read(y).unwrap();
        (y.shape().to_vec(), values(y))
    });
    outcome.map_err(|error| {
        assert_eq!(error, Error::Batch);
        graph.error_message().to_string()
    })
}

#[test]
fn ops_that_keep_samples_apart_or_reduce_them_follow_the_batch() {
    let builds: &[Build] = &[
        |graph, x| graph.reshape(x, &[-1]),
        |graph, x| graph.reshape(x, &[1, -1, 2]),
        |graph, x| graph.select(x, 0, 0),
        |graph, x| graph.slice(x, 0, 0, isize::MAX, 1),
        |graph, x| graph.concat(&[x; 9], 1),
        |graph, x| graph.concat(&[x, x], 0),
        |graph, x| graph.softmax(x, 0),
        |graph, x| graph.mean(x, &[0], false),
        |graph, x| {
            let turned = graph.transpose(x, 0, 1);
            graph.matmul(x, turned)
        },
    ];
    for (row, &build) in builds.iter().enumerate() {
        for batch in 1..4 {
            assert_eq!(run(build, 4, batch), run(build, batch, batch), "row {row}, batch {batch}");
        }
    }
}

#[test]
fn ops_that_cut_or_mix_the_batch_axis_need_a_full_batch() {
    let builds: &[(&str, Build)] = &[
        ("flip", |graph, x| graph.flip(x, 0)),
        ("slice", |graph, x| graph.slice(x, 0, 0, 2, 1)),
        ("select", |graph, x| graph.select(x, 0, -1)),
        ("reshape", |graph, x| graph.reshape(x, &[6, 4])),
        ("pad", |graph, x| graph.pad(x, &[1, 0], &[0, 0], 0.0)),
        ("windows", |graph, x| graph.windows(x, 0, 2, 1)),
        ("add", |graph, x| {
            let same_length = graph.frozen("", tensor(2, &[4, 6]));
            graph.add(x, same_length)
        }),
    ];
    for &(name, build) in builds {
        assert!(run(build, 4, 4).is_ok());
        let message = run(build, 4, 3).unwrap_err();
        assert!(message.contains(&format!("({name} ")) && message.ends_with("largest batch: 4"), "{message}");
    }
}

#[test]
fn one_graph_changes_batch_and_entry_from_run_to_run() {
    let mut graph = graph();
    let samples = tensor(3, &[5, 2]).flip(0).unwrap();
    let x = graph.input_with("x", samples.descriptor(), InputFlags::NONE);
    let offset = graph.input_with("offset", tensor(0, &[2]).descriptor(), InputFlags::UNBATCHED);
    let shifted = graph.add(x, offset);
    let total = graph.sum(shifted, &[], false);
    plan(&mut graph);
    for (entry, batch) in [(shifted, 2), (total, 2), (total, 5), (shifted, 1), (total, 3), (shifted, 5)] {
        let rows = samples.slice(0, 0, batch as isize, 1).unwrap();
        let expected: Vec<f32> = values(rows).iter().map(|x| x + 1.0).collect();
        let run = graph.run(entry, batch, &[(x, rows), (offset, tensor_of(vec![1.0f32; 2], &[2]))]).unwrap();
        if entry == shifted {
            assert_eq!(values(run.read(shifted).unwrap()), expected);
        } else {
            assert!((run.scalar(total).unwrap() - expected.iter().sum::<f32>()).abs() < 1e-5);
        }
    }
    assert_eq!(graph.descriptor(shifted).unwrap().shape(), [5, 2]);
}
