//! The committed version 1 files, which every release must go on reading. They are never regenerated.
//!
//! PyTorch and Google's protobuf made all but v1_every_op.btm and v1_only.btm. scripts/oracle/version_1.py says how.

use crate::forge::{Forge, node, number, tensor_type, text};
use crate::graphs::{self, parameter_of, tensor_of, values};
use crate::nor::Serial;
use crate::support::{PREDICT, TRAIN, aligned, fixture, load, open, save, values_of, written};
use baretensor::format::{Model, ModelWriter};
use baretensor::ops::{ConvOptions, PoolOptions};
use baretensor::{DType, Descriptor, Graph, InputFlags, NODE_BYTES, Node, OptimizerOptions, Tensor};

fn model(name: &str) -> Model<'static> {
    Model::open(fixture(&format!("v1_{name}.btm"))).unwrap()
}

fn expected(name: &str) -> Tensor<'static> {
    model("expected").tensor(name).unwrap()
}

fn assert_near(actual: &[f32], expected: &[f32]) {
    let is_near = actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < 1e-5);
    assert!(is_near && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}

fn losses(graph: &mut Graph, steps: usize) -> Vec<f32> {
    let (step, loss) = graph.step_and_loss().unwrap();
    let inputs = ["x", "labels"].map(|name| (graph.find(name).unwrap(), expected(name)));
    (0..steps).map(|_| graph.run(step, 4, &inputs).unwrap().scalar(loss).unwrap()).collect()
}

#[test]
fn the_model_predicts_and_trains_on_as_pytorch_did() {
    let mut graph = load(model("model"), &PREDICT);
    let [x, logits] = ["x", "logits"].map(|name| graph.find(name).unwrap());
    let run = graph.run(logits, 4, &[(x, expected("x"))]).unwrap();
    assert_near(&values(run.read(logits).unwrap()), &values(expected("logits")));
    assert_near(&losses(&mut load(model("model"), &TRAIN), 5), &values(expected("losses")));
}

#[test]
fn the_checkpoint_resumes_as_pytorch_did() {
    for name in ["checkpoint", "checkpoint_identity"] {
        let (mut graph, mut note) = (load(model("model"), &TRAIN), [0; 6]);
        Serial::holding(model(name).as_bytes()).checkpoints().restore(&mut graph, &mut note).unwrap();
        assert_eq!(&note, b"step 5");
        assert_near(&losses(&mut graph, 3), &values(expected("losses"))[2..]);
    }
}

#[test]
fn a_checkpoint_whose_backbone_drifted_restores_whole_in_the_same_buffers() {
    let options = TRAIN.only(&["head"]);
    let sizes = model("model").sizes(&options, graphs::dirty(1 << 16)).unwrap();
    assert_eq!(
        (sizes.storage_bytes / NODE_BYTES, sizes.weight_bytes, sizes.arena_bytes),
        (25, 208, Some(448))
    );
    let mut graph = load(model("model"), &options);
    Serial::holding(model("only").as_bytes()).checkpoints().restore(&mut graph, &mut []).unwrap();
    losses(&mut graph, 2);
    for name in ["norm.mean", "norm.variance"] {
        assert_eq!(values_of(&graph, name), values(model("only").tensor(name).unwrap()));
        assert_ne!(values_of(&graph, name), values(model("model").tensor(name).unwrap()));
    }
}

#[test]
fn the_library_writes_the_bytes_that_protobuf_wrote() {
    let mut graph = load(model("model"), &TRAIN);
    assert_eq!(save(&mut graph).as_bytes(), model("model").as_bytes());
    for (name, options) in [("checkpoint", TRAIN), ("only", TRAIN.only(&["head"]))] {
        let (old, new) = (model(name).as_bytes(), model(&format!("{name}_identity")).as_bytes());
        let (mut graph, mut flash) = (load(model("model"), &options), Serial::new(1024));
        Serial::holding(old).checkpoints().restore(&mut graph, &mut []).unwrap();
        flash.checkpoints().save(&mut graph, b"step 5").unwrap();
        assert_eq!(&flash.slot(0)[..old.len()], new);
    }
    let tensors: Vec<_> = model("expected").tensors().collect();
    assert_eq!(written(ModelWriter::tensors(&tensors).unwrap()).as_bytes(), model("expected").as_bytes());
}

fn ramp(shape: &[usize]) -> baretensor::Parameter<'static> {
    parameter_of((1..=shape.iter().product()).map(|index: usize| index as f32 / 16.0).collect(), shape)
}

/// Ops on images, with a different value in each attribute. `x` is f32[2, 2, 4, 5].
fn spatial(g: &mut Graph<'static>, x: Node) -> Vec<Node> {
    let [filter, taps, gain, bias] =
        [("filter", &[2, 1, 2, 2][..]), ("taps", &[1, 2, 2]), ("gain", &[2]), ("bias", &[2])]
            .map(|(name, shape)| g.parameter(name, ramp(shape)));
    let [mean, variance] = ["mean", "variance"].map(|name| g.state(name, ramp(&[2]), false));
    let line = g.reshape(x, &[2, 2, -1]);
    let (pool1d, pool2d) = (
        PoolOptions::new([3]).stride([2]).padding([1]),
        PoolOptions::new([2, 4]).stride([3, 5]).padding([0, 1]),
    );
    vec![
        g.conv1d(line, taps, None, ConvOptions::new().stride([2]).padding([1]).dilation([3])),
        g.conv2d(
            x,
            filter,
            Some(bias),
            ConvOptions::new().stride([5, 6]).padding([3, 4]).dilation([1, 2]).groups(2),
        ),
        g.max_pool1d(line, pool1d),
        g.max_pool2d(x, pool2d),
        g.avg_pool1d(line, pool1d),
        g.avg_pool2d(x, pool2d),
        g.layer_norm(x, 2, None, None, 0.25),
        g.batch_norm(x, mean, variance, Some(gain), Some(bias), 0.5, 0.25),
        g.frozen_batch_norm(x, mean, variance, Some(gain), None, 0.25),
    ]
}

/// `x` is f32[2, 3], and `labels` u8[2].
fn plain(g: &mut Graph<'static>, x: Node, labels: Node) -> Vec<Node> {
    let (weight, half) = (g.parameter("weight", ramp(&[2, 3])), g.scalar(0.5));
    let (turned, memory) = (g.transpose(weight, 0, -1), g.state("memory", ramp(&[2, 3]), true));
    let indices = g.frozen("indices", tensor_of(vec![2i32, 0], &[2, 1]));
    let unary = [
        Graph::neg,
        Graph::abs,
        Graph::sqrt,
        Graph::exp,
        Graph::log,
        Graph::sin,
        Graph::cos,
        Graph::tanh,
        Graph::sigmoid,
        Graph::relu,
        Graph::relu6,
        Graph::gelu,
        Graph::silu,
        Graph::stop_gradient,
    ];
    let binary = [
        Graph::add,
        Graph::sub,
        Graph::mul,
        Graph::div,
        Graph::minimum,
        Graph::maximum,
        Graph::pow,
        Graph::mse_loss,
        Graph::l1_loss,
        Graph::bce_with_logits,
        Graph::soft_cross_entropy,
    ];
    let mut all: Vec<_> = unary.map(|op| op(g, x)).into();
    all.extend(binary.map(|op| op(g, x, memory)));
    all.extend([Graph::sum, Graph::mean, Graph::max, Graph::min].map(|op| op(g, x, &[1], true)));
    all.extend([
        g.permute(x, &[1, 0]),
        g.slice(x, 1, 2, isize::MIN, -1),
        g.select(x, 1, -2),
        g.flip(x, 0),
        g.broadcast(x, &[4, 2, 3]),
        g.windows(x, -1, 2, 1),
        g.concat(&[x, memory], 1),
        g.pad(x, &[0, 2], &[0, 3], 0.5),
        g.index_select(x, 1, indices),
        g.gather(x, 1, indices),
        g.select_where(x, x, half),
        g.cast(labels),
        g.dropout(x, 0.25, 7),
        g.leaky_relu(x, 0.25),
        g.clamp(x, 0.25, 0.5),
        g.variance(x, &[0, 1], 1, true),
        g.softmax(x, 1),
        g.log_softmax(x, -1),
        g.matmul(x, turned),
        g.linear(x, weight, None),
        g.huber_loss(x, memory, 0.5),
        g.cross_entropy(x, labels),
    ]);
    g.carry(memory, x);
    all
}

fn every_op() -> Graph<'static> {
    let mut g = Graph::new(graphs::dirty(1024 * NODE_BYTES)).unwrap();
    let images = g.input("images", DType::F32, &[2, 2, 4, 5]);
    let x = g.input_with(
        "x",
        &Descriptor::new(DType::F32, &[3, 2]).unwrap().transpose(0, 1).unwrap(),
        InputFlags::DIFFERENTIABLE,
    );
    let labels = g.input("labels", DType::U8, &[2]);
    let results = [spatial(&mut g, images), plain(&mut g, x, labels)].concat();
    let all = g.group(&results);
    g.output("all", all);
    g.backward(results[9], Some(x), true);
    let gradient = g.gradient(x);
    g.output("x.gradient", gradient);
    let loss = g.mse_loss(results[7], images);
    let mut options = OptimizerOptions::new(0.5);
    (options.momentum, options.weight_decay, options.max_gradient_norm) = (0.25, 0.125, 2.0);
    (options.accumulation_steps, options.guard_gradients) = (3, true);
    g.adamw(loss, &options);
    graphs::plan(&mut g);
    g
}

#[test]
fn every_op_and_dtype_keeps_its_number_and_attributes() {
    let dtypes = (1..).map_while(|code| DType::from_code(code).ok());
    let scalar = |dtype: DType| {
        (dtype.name(), Tensor::wrap(aligned(&[1; 8]), Descriptor::new(dtype, &[]).unwrap()).unwrap())
    };
    let scalars: Vec<_> = dtypes.take(13).map(scalar).collect();
    let write =
        |graph: &mut Graph| written(ModelWriter::graph(graph).unwrap().with_tensors(&scalars).unwrap());
    assert_eq!(write(&mut every_op()).as_bytes(), model("every_op").as_bytes());
    assert_eq!(write(&mut load(model("every_op"), &TRAIN)).as_bytes(), model("every_op").as_bytes());
}

#[test]
fn the_specification_lists_each_op_that_a_reader_knows() {
    let page = include_str!("../../docs/file-format.md");
    let table = page.split("\n## ").find(|section| section.starts_with("Ops")).unwrap();
    let mut listed = Vec::new();
    for row in table.lines().filter(|row| row.starts_with("| ") && row.as_bytes()[2].is_ascii_digit()) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let numbers = cells[1].split(", ").map(|number| number.parse::<u64>().unwrap());
        listed.extend(numbers.zip(cells[2].split(", ").map(|name| name.trim_matches('`'))));
    }
    assert!(model("every_op").ops(true).all(|released| listed.iter().any(|row| row.1 == released)));
    for op in 0..1100 {
        let file = Forge::graph(&[node(op, &[], &[], &[text(4, "n"), number(6, 1), tensor_type(9, 0, &[])])])
            .ones("t", &[]);
        let name = listed.iter().find(|row| row.0 == op).map(|row| row.1);
        let opened = open(&file.file());
        assert_eq!(opened.is_ok(), name.is_some(), "op {op}");
        if let Some(chosen) = opened.ok().and_then(|model| model.ops(true).next()) {
            assert_eq!(name, Some(chosen), "op {op}");
        }
    }
}
