//! Nested calls and operators, against one call a line and against plain arithmetic.

use crate::support::*;
use baretensor::format::ModelWriter;
use baretensor::ops::ConvOptions;
use baretensor::{DType, Error, Graph, Node, OptimizerOptions};
use std::fmt::Write;

type Build = fn(&mut Graph<'static>) -> Node;

fn nested(g: &mut Graph<'static>) -> Node {
    let x = g.input("x", DType::F32, &[2, 3]);
    let (w, b) = (g.parameter("w", parameter(1, &[3, 3])), g.parameter("b", parameter(2, &[3])));
    let hidden = g.relu(g.linear(x, w, None) * 2.0 + x);
    let y = g.output("y", 1.0 - g.linear(-hidden, w, b / 3.0));
    g.adam(g.mean(g.pow(y, 2.0), &[], false) * 0.5, &OptimizerOptions::new(0.1))
}

fn line_by_line(g: &mut Graph<'static>) -> Node {
    let x = g.input("x", DType::F32, &[2, 3]);
    let (w, b) = (g.parameter("w", parameter(1, &[3, 3])), g.parameter("b", parameter(2, &[3])));
    let product = g.linear(x, w, None);
    let two = g.scalar(2.0);
    let doubled = g.mul(product, two);
    let sum = g.add(doubled, x);
    let hidden = g.relu(sum);
    let negative = g.neg(hidden);
    let three = g.scalar(3.0);
    let bias = g.div(b, three);
    let layer = g.linear(negative, w, Some(bias));
    let one = g.scalar(1.0);
    let difference = g.sub(one, layer);
    let y = g.output("y", difference);
    let two = g.scalar(2.0);
    let squares = g.pow(y, two);
    let mean = g.mean(squares, &[], false);
    let half = g.scalar(0.5);
    let loss = g.mul(mean, half);
    g.adam(loss, &OptimizerOptions::new(0.1))
}

/// The file holds the nodes, the weights and the optimiser's state.
fn file_after_training(build: Build) -> Vec<u8> {
    let mut counting = Graph::new(&mut []).unwrap();
    build(&mut counting);
    let mut short = Graph::new(dirty(counting.storage_bytes() - 1)).unwrap();
    build(&mut short);
    assert_eq!(short.status(), Err(Error::GraphFull));

    let mut graph = Graph::new(dirty(counting.storage_bytes())).unwrap();
    let step = build(&mut graph);
    plan(&mut graph);
    for seed in 0..3 {
        graph.run(step, 2, &[(graph.find("x").unwrap(), tensor(seed, &[2, 3]))]).unwrap();
    }
    let writer = ModelWriter::graph(&mut graph).unwrap();
    let mut file = vec![0; writer.size().unwrap()];
    writer.write(&mut file).unwrap();
    file
}

#[test]
fn both_spellings_record_one_graph_and_learn_the_same_bits() {
    assert_eq!(file_after_training(nested), file_after_training(line_by_line));
}

#[test]
fn operators_round_as_f32_does() {
    const COUNT: usize = 64;
    let (mut graph, xs, ys) = (graph(), noise(1, COUNT), noise(2, COUNT));
    let [x, y] = [&xs, &ys].map(|values| graph.frozen("", tensor_of(values.clone(), &[COUNT])));
    macro_rules! cases {
        (|$a:ident, $b:ident| $($formula:expr),*) => {[$({
            let node = (|$a: Node, $b: Node| graph.node($formula))(x, y);
            let expected = xs.iter().zip(&ys).map(|(&$a, &$b)| $formula);
            (stringify!($formula), node, bits(expected))
        }),*]};
    }
    #[allow(unused_variables, clippy::redundant_closure_call)]
    let cases = cases!(
        |a, b| a + b,
        a - b,
        a * b,
        a / b,
        -a,
        -(a - b),
        -(a * 0.0),
        a + 0.1,
        a - 0.1,
        a * 0.1,
        a / 3.0,
        0.1 + a,
        0.1 - a,
        0.1 * a,
        3.0 / a,
        1.0 - a * b,
        3.0 / (a + b),
        a - (b - 0.7) * (a / b),
        (a + 1e8) - 1e8 + b
    );
    let all = graph.group(&cases.each_ref().map(|case| case.1));
    plan(&mut graph);
    let run = graph.run(all, 1, &[]).unwrap();
    for (formula, node, expected) in cases {
        assert_eq!(bits(values(run.read(node).unwrap())), expected, "{formula}");
    }
    assert_ne!(
        bits(xs.iter().map(|x| x / 3.0)),
        bits(xs.iter().map(|x| x * (1.0 / 3.0))),
        "the data can tell"
    );
}

#[test]
fn an_optional_operand_is_none_some_or_bare() {
    let mut g = graph();
    let x = g.frozen("", tensor_of(vec![1.0f32, 2.0], &[1, 1, 2]));
    let (w, b) =
        (g.frozen("", tensor_of(vec![3.0f32], &[1, 1, 1])), g.frozen("", tensor_of(vec![10.0f32], &[1])));
    let options = ConvOptions::new();
    let results = [
        g.conv1d(x, w, None, options),
        g.conv1d(x, w, Some(b), options),
        g.conv1d(x, w, b, options),
        g.conv1d(x + 1.0, -w, b * 2.0, options),
    ];
    let all = g.group(&results);
    plan(&mut g);
    let run = g.run(all, 1, &[]).unwrap();
    let results = results.map(|node| values(run.read(node).unwrap()));
    assert_eq!(results, [[3.0, 6.0], [13.0, 16.0], [13.0, 16.0], [14.0, 11.0]]);
}

#[test]
fn a_mistake_inside_an_expression_sticks() {
    let (g, other) = (graph(), graph());
    let (x, y) = (g.input("x", DType::F32, &[2]), g.input("y", DType::F32, &[3]));
    _ = g.relu((x + y) * 2.0);
    assert_eq!(
        g.error_message().to_string(),
        "node 2 (add): the shapes do not match; operands \"x\" f32[2], \"y\" f32[3]"
    );
    _ = other.node(2.0 * x);
    assert_eq!(other.status(), Err(Error::ForeignNode));
}

/// Calls back for each piece of text.
struct Sink<F>(F);

impl<F: FnMut()> Write for Sink<F> {
    fn write_str(&mut self, _: &str) -> std::fmt::Result {
        self.0();
        Ok(())
    }
}

#[test]
fn a_sink_may_use_the_graph_whose_message_it_gets() {
    let g = graph();
    let x = g.input("x", DType::F32, &[2]);
    write!(Sink(|| assert_eq!(g.find("x"), Ok(x))), "{}", g.error_message()).unwrap();
    write!(Sink(|| _ = g.relu(x)), "{g:?}").unwrap();
    assert_eq!(g.status(), Ok(()));

    let before = g.storage_bytes();
    write!(Sink(|| _ = g.output(g.name("y"), -x)), "{}", g.error_message()).unwrap();
    assert_eq!((g.status(), g.storage_bytes()), (Err(Error::Argument), before));
    assert!(g.error_message().to_string().ends_with("a callback recorded while the graph was being read"));
}

#[test]
fn debug_shows_graphs_runs_and_expressions() {
    let mut g = graph();
    let x = g.scalar(1.0);
    assert_eq!(format!("{:?}", -(x * 2.0)), format!("neg(mul({x:?}, 2.0),)"));
    plan(&mut g);
    let bytes = baretensor::NODE_BYTES;
    assert_eq!(
        format!("{g:?}"),
        format!(
            "Graph {{ nodes: 1, storage_bytes: {bytes}, is_planned: true, device: \"cpu\", status: Ok(()), .. }}"
        )
    );
    let run = g.start(x, 1, &[]).unwrap();
    assert_eq!(format!("{run:?}"), format!("Run {{ entry: {x:?}, batch: 1, is_finished: false, .. }}"));
}
