//! The batch norms of a backbone that is not trained.

use crate::graphs::{self, dirty, parameter, parameter_of, tensor, values};
use crate::nor::Serial;
use crate::support::{PREDICT, TRAIN, load, predict, save, train, values_of};
use baretensor::format::{LoadOptions, Model, Op};
use baretensor::{DType, Graph, OptimizerOptions};

const OPS: [Op; 5] = [Op::LINEAR, Op::MOMENTS, Op::BATCH_NORM, Op::CROSS_ENTROPY, Op::ADAM];

/// A linear layer, a norm and a head. The norm's weights and statistics have names apart.
fn network(is_frozen: bool) -> Graph<'static> {
    let graph = graphs::graph();
    let (x, labels) = (graph.input("x", DType::F32, &[4, 3]), graph.input("labels", DType::U8, &[4]));
    let [body, gain, shift, head] =
        [("body", &[5, 3][..]), ("gain", &[5]), ("shift", &[5]), ("head", &[2, 5])]
            .map(|(name, shape)| graph.parameter(name, parameter(name.len() as u64, shape)));
    let mean = graph.state("running.mean", parameter(1, &[5]), false);
    let variance = graph.state("running.variance", parameter_of(vec![2.0; 5], &[5]), false);
    let features = graph.linear(x, body, None);
    let normal = match is_frozen {
        true => graph.frozen_batch_norm(features, mean, variance, Some(gain), Some(shift), 1e-5),
        false => graph.batch_norm(features, mean, variance, Some(gain), Some(shift), 0.1, 1e-5),
    };
    let logits = graph.linear(normal, head, None);
    graph.output("logits", logits);
    let loss = graph.cross_entropy(logits, labels);
    graph.adam(loss, &OptimizerOptions::new(0.05));
    graph
}

fn has_moved(graph: &Graph, model: Model) -> [bool; 2] {
    ["running.mean", "running.variance"]
        .map(|name| values_of(graph, name) != values(model.tensor(name).unwrap()))
}

#[test]
fn a_norm_that_is_not_named_trains_as_one_recorded_frozen() {
    let [model, frozen] = [false, true].map(|is_frozen| save(&mut network(is_frozen)));
    for only in [&["head"][..], &["body", "head"]] {
        let mut graph = load(model, &LoadOptions::train(&OPS).only(only));
        let mut expected = load(frozen, &TRAIN.only(only));
        assert_eq!(train(&mut graph, 0..4), train(&mut expected, 0..4));
        assert_eq!((has_moved(&graph, model), predict(&mut graph)), ([false; 2], predict(&mut expected)));
    }
    // It needs no second sample.
    assert_eq!(train(&mut load(model, &TRAIN.only(&["head"]).batch(1)), 0..1).len(), 1);
}

#[test]
fn naming_any_of_its_weights_or_statistics_lets_it_learn() {
    let model = save(&mut network(false));
    for name in ["gain", "shift", "running", "running.mean", "running.variance"] {
        let mut graph = load(model, &TRAIN.only(&["head", name]));
        assert_eq!(train(&mut graph, 0..1), train(&mut load(model, &TRAIN), 0..1));
        assert_eq!(has_moved(&graph, model), [true; 2], "{name}");
    }
}

#[test]
fn freezing_changes_no_size() {
    let model = save(&mut network(false));
    let sizes = |only: &[&str]| model.sizes(&TRAIN.only(only), dirty(1 << 16)).unwrap();
    assert_eq!(sizes(&["head"]), sizes(&["head", "running"]));
    assert_eq!(sizes(&["body"]), sizes(&["body", "running"]));
}

#[test]
fn it_stays_frozen_when_saved_and_loaded_with_the_same_ops() {
    let model = save(&mut network(false));
    let mut graph = load(model, &TRAIN.only(&["body", "head"]));
    let mut again = load(save(&mut graph), &LoadOptions::train(&OPS));
    assert_eq!(train(&mut again, 0..4), train(&mut graph, 0..4));
    assert_eq!(has_moved(&again, model), [false; 2]);
    assert!(save(&mut again).as_bytes() == save(&mut graph).as_bytes());
    let mut flash = Serial::new(2048);
    flash.checkpoints().save(&mut graph, &[]).unwrap();
    assert_eq!(flash.checkpoints().restore(&mut again, &mut []), Ok(0));
}

#[test]
fn a_backbone_under_a_new_head_is_frozen_too() {
    let (model, mut graph) = (save(&mut network(false)), graphs::graph());
    model.record(&mut graph, &PREDICT, dirty(64)).unwrap();
    let (logits, labels) = (graph.find("logits").unwrap(), graph.input("labels", DType::U8, &[4]));
    let weight = graph.parameter("new", parameter(1, &[2, 2]));
    let classes = graph.linear(logits, weight, None);
    let loss = graph.cross_entropy(classes, labels);
    graph.sgd(loss, &OptimizerOptions::new(0.1));
    graphs::plan(&mut graph);
    train(&mut graph, 0..4);
    assert_eq!(
        (has_moved(&graph, model), predict(&mut graph)),
        ([false; 2], predict(&mut load(model, &PREDICT)))
    );
}

#[test]
fn the_gradient_of_an_input_passes_through_it() {
    let gradient = |is_frozen| {
        let mut graph = graphs::graph();
        let x =
            graph.input_with("x", tensor(1, &[4, 3]).descriptor(), baretensor::InputFlags::DIFFERENTIABLE);
        let [mean, variance] =
            ["mean", "variance"].map(|name| graph.state(name, parameter_of(vec![4.0; 3], &[3]), false));
        let normal = match is_frozen {
            true => graph.frozen_batch_norm(x, mean, variance, None, None, 1e-5),
            false => graph.batch_norm(x, mean, variance, None, None, 0.1, 1e-5),
        };
        let total = graph.sum(normal, &[0, 1], false);
        let (pass, slope) = (graph.backward(total, None, true), graph.gradient(x));
        graph.output("pass", pass);
        graph.output("slope", slope);
        let mut graph = load(save(&mut graph), &TRAIN.only(&[]));
        let [x, pass, slope] = ["x", "pass", "slope"].map(|name| graph.find(name).unwrap());
        values(graph.run(pass, 4, &[(x, tensor(1, &[4, 3]))]).unwrap().read(slope).unwrap())
    };
    assert_eq!(gradient(false), gradient(true));
}
