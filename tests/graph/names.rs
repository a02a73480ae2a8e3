//! Names of every length, and names that the graph keeps. tests/c/names.c overwrites some.

use crate::support::*;
use baretensor::format::{Model, ModelWriter};
use baretensor::{DType, Error, Graph, NODE_BYTES, Node, OptimizerOptions, Parameter};

fn saved(graph: &mut Graph) -> Model<'static> {
    let writer = ModelWriter::graph(graph).unwrap();
    let file = dirty(writer.size().unwrap());
    writer.write(file).unwrap();
    Model::open(file).unwrap()
}

#[test]
fn a_name_of_any_length_survives_gradients_and_training() {
    for length in (1..=24).chain([254, 255]) {
        let [x_name, w_name, y_name] = ["x", "w", "y"].map(|letter| &*letter.repeat(length).leak());
        let mut g = graph();
        let (x, w) = (g.input(x_name, DType::F32, &[2]), g.parameter(w_name, parameter(1, &[2])));
        let y = g.output(y_name, g.output("an earlier, longer name", g.sum(x * w, &[], false)));
        for _ in 0..2 {
            g.backward(y, None, false);
            g.gradient(w);
        }
        let step = g.sgd(y, &OptimizerOptions::new(0.1));
        plan(&mut g);
        g.run(step, 2, &[(x, tensor(2, &[2]))]).unwrap();
        assert_eq!([x_name, w_name, y_name].map(|name| g.find(name)), [x, w, y].map(Ok));
        let model = saved(&mut g);
        assert!(model.inputs().map(|input| input.0).eq([x_name]) && model.outputs().eq([y_name]));
        assert!(model.tensors().map(|tensor| tensor.0).eq([w_name]));
    }
}

fn layers<'a>(g: &Graph<'a>, weights: &[Parameter<'a>]) -> Node {
    let mut x = g.input(g.name('x'), DType::F32, &[1, 2]);
    for (i, &weight) in weights.iter().enumerate() {
        x = g.linear(x, g.parameter(g.name(format_args!("encoder.layers.{i}.weight")), weight), None);
    }
    g.output(g.name("the last layer's result"), x)
}

#[test]
fn names_from_a_loop_are_saved_and_counted_exactly() {
    let weights: Vec<_> = (0..30).map(|seed| parameter(seed, &[2, 2])).collect();
    let names: Vec<_> = (0..30).map(|i| format!("encoder.layers.{i}.weight")).collect();
    let needed = 61 * NODE_BYTES + 2 + 24 + names.iter().map(|name| name.len() + 1).sum::<usize>();
    for bytes in [0, 1, 30 * NODE_BYTES, 61 * NODE_BYTES, needed - 1] {
        let g = Graph::new(dirty(bytes)).unwrap();
        layers(&g, &weights);
        assert_eq!((g.status(), g.storage_bytes()), (Err(Error::GraphFull), needed));
    }
    let mut g = Graph::new(dirty(needed)).unwrap();
    layers(&g, &weights);
    plan(&mut g);
    let model = saved(&mut g);
    assert!(model.tensors().map(|tensor| tensor.0).eq(&names));
    assert!(model.outputs().eq(["the last layer's result"]));
}

#[test]
fn overlaps_are_still_found_after_names_take_storage() {
    let weights: Vec<_> = (0..30).map(|seed| parameter(seed, &[2, 2])).collect();
    for &again in &weights {
        let g = graph();
        layers(&g, &weights);
        assert_eq!(g.status(), Ok(()));
        g.parameter("again", again);
        assert_eq!(g.status(), Err(Error::Overlap));
    }
}

#[test]
fn a_name_that_is_too_long_or_too_late_is_refused() {
    let g = graph();
    assert_eq!(g.name("n".repeat(255)).len(), 255);
    assert_eq!((g.name("n".repeat(256)), g.status()), ("", Err(Error::Overflow)));
    assert!(g.error_message().to_string().ends_with("a stated limit: a name"));

    let mut g = graph();
    let x = g.scalar(1.0);
    plan(&mut g);
    assert_eq!((g.name("late"), g.storage_bytes()), ("", NODE_BYTES));
    assert_eq!(g.error_message().to_string(), "the graph is planned already: a name");
    assert_eq!(g.run(x, 1, &[]).unwrap().scalar(x), Ok(1.0));
}

#[test]
fn formatting_a_name_may_record() {
    let g = graph();
    let outer = g.name(std::fmt::from_fn(|formatter| {
        let inner = g.name("inner");
        g.input(inner, DType::F32, &[1]);
        write!(formatter, "{inner} and outer")
    }));
    assert_eq!((outer, g.find("inner").is_ok()), ("inner and outer", true));
}
