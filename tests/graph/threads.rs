//! Graphs that move between threads. The crate's `compile_fail` tests have those that must not.

use crate::support::*;
use baretensor::format::{LoadOptions, Model, ModelWriter, Op};
use baretensor::{DType, Graph, NODE_BYTES, OptimizerOptions, Sharing, TensorMut};
use std::thread;

fn record(g: &Graph<'static, impl Sharing>) {
    let w = g.parameter("w", TensorMut::from_slice(noise(7, 9).leak(), &[3, 3]).unwrap());
    let x = g.input("x", DType::F32, &[2, 3]);
    g.adam(g.mse_loss(g.tanh(g.linear(x, w, None)) * 0.5, x), &OptimizerOptions::new(0.1));
}

fn train(g: &mut Graph<impl Sharing>) -> Vec<u32> {
    let (x, (step, _)) = (g.find("x").unwrap(), g.step_and_loss().unwrap());
    for seed in 0..5 {
        g.run(step, 2, &[(x, tensor(seed, &[2, 3]))]).unwrap();
    }
    bits(contents(g.tensor(g.find("w").unwrap()).unwrap()))
}

#[test]
fn a_recorded_or_loaded_graph_learns_the_same_bits_on_another_thread() {
    let mut here = graph();
    record(&here);
    let (file, arena_bytes) = (dirty(1024), here.arena_bytes().unwrap());
    ModelWriter::graph(&mut here).unwrap().write(file).unwrap();
    plan(&mut here);
    let expected = train(&mut here);
    assert_ne!(expected, bits(noise(7, 9)));

    let mut recorded = Graph::exclusive(dirty(32 * NODE_BYTES)).unwrap();
    record(&recorded);
    recorded.plan(dirty(arena_bytes)).unwrap();

    let (mut loaded, options) =
        (Graph::exclusive(dirty(32 * NODE_BYTES)).unwrap(), LoadOptions::train(&[Op::ALL]));
    Model::open(file).unwrap().load(&mut loaded, &options, dirty(48), dirty(arena_bytes)).unwrap();

    for mut graph in [recorded, loaded] {
        let (learned, graph) = thread::spawn(move || (train(&mut graph), graph)).join().unwrap();
        assert_eq!(learned, expected);
        let graph = graph.into_shared();
        assert_eq!(bits(contents(graph.shared(graph.find("w").unwrap()).unwrap())), expected);
    }
}
