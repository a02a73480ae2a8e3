//! Loading a graph: what is kept, what it costs, and how it fails.

use crate::graphs::{self, dirty, parameter, tensor, values};
use crate::support::{
    Network, PREDICT, TRAIN, load, predict, refusal, refusal_in, save, train, values_of, written,
};
use baretensor::format::{LoadOptions, MAX_NODES, ModelWriter, Op};
use baretensor::{DType, Error, Graph, NODE_BYTES, OptimizerOptions};

#[test]
fn a_loaded_graph_trains_on_to_the_same_bits() {
    for network in Network::with_each_optimizer() {
        let mut original = network.trained(4);
        original.set_learning_rate(0.02).unwrap();
        let mut loaded = load(save(&mut original), &TRAIN);
        assert_eq!(train(&mut loaded, 4..9), train(&mut original, 4..9));
        assert_eq!(save(&mut loaded).as_bytes(), save(&mut original).as_bytes());
    }
}

#[test]
fn loading_to_predict_copies_only_states_and_drops_the_training() {
    let mut original = Network::new().trained(3);
    let model = save(&mut original);
    // The two statistics take 32 bytes each with their padding, and the recurrent state 80.
    assert_eq!(model.sizes(&PREDICT, &mut []).unwrap().weight_bytes, 144);
    let mut loaded = load(model, &PREDICT);
    for _ in 0..3 {
        assert_eq!(predict(&mut loaded), predict(&mut original));
    }
    assert_eq!(
        (loaded.find("labels"), loaded.step_and_loss()),
        (Err(Error::NotFound), Err(Error::NoOptimizer))
    );
    assert_eq!(loaded.shared(loaded.find("head.weight").unwrap()).err(), Some(Error::WrongNode));
}

#[test]
fn a_model_describes_its_graph() {
    let model = save(&mut Network::new().record());
    let inputs: Vec<_> = model.inputs().map(|(name, layout)| format!("{name} {layout}")).collect();
    assert_eq!(inputs, ["x f32[4, 3]", "labels u8[4]"]);
    assert_eq!((model.outputs().collect(), model.largest_batch()), (vec!["logits"], 4));
    let predicting = ["mul", "linear", "moments", "batch_norm", "add", "tanh", "carry", "dropout"];
    assert_eq!(model.ops(false).collect::<Vec<_>>(), predicting);
    assert_eq!(model.ops(true).collect::<Vec<_>>(), [&predicting[..], &["cross_entropy", "adam"]].concat());
}

#[test]
fn each_missing_op_is_named() {
    let model = save(&mut Network::new().record());
    let ops = [
        Op::MUL,
        Op::LINEAR,
        Op::MOMENTS,
        Op::BATCH_NORM,
        Op::ADD,
        Op::TANH,
        Op::CARRY,
        Op::DROPOUT,
        Op::CROSS_ENTROPY,
        Op::ADAM,
    ];
    load(model, &LoadOptions::train(&ops));
    load(model, &LoadOptions::predict(&ops[..8]));
    for (index, name) in model.ops(true).enumerate() {
        let rest = [&ops[..index], &ops[index + 1..]].concat();
        let message = format!("the model uses an op that this loader was not given: {name}");
        assert_eq!(refusal(model, &LoadOptions::train(&rest)), (Error::MissingOp, message));
        assert_eq!(model.sizes(&LoadOptions::train(&rest), &mut []), Err(Error::MissingOp));
    }
}

#[test]
fn one_byte_fewer_in_any_buffer_gives_the_figure() {
    let model = save(&mut Network::new().trained(1));
    for options in [PREDICT, TRAIN, TRAIN.only(&["head"]).batch(2)] {
        let counted = model.sizes(&options, &mut []).unwrap();
        assert_eq!(model.sizes(&options, dirty(counted.storage_bytes - 1)), Ok(counted));
        let arena_bytes = model.sizes(&options, dirty(counted.storage_bytes)).unwrap().arena_bytes;
        assert_eq!(counted.arena_bytes, None);
        let exact = [counted.storage_bytes, counted.weight_bytes, arena_bytes.unwrap()];
        for (index, expected) in
            [Error::GraphFull, Error::BufferTooSmall, Error::BufferTooSmall].into_iter().enumerate()
        {
            let mut sizes = exact;
            sizes[index] -= 1;
            let (error, message) = refusal_in(model, &options, sizes);
            assert!(
                error == expected && message.ends_with(&format!("bytes needed: {}", exact[index])),
                "{message}"
            );
        }
    }
}

#[test]
fn the_count_is_the_same_wherever_the_storage_runs_out() {
    let model = save(&mut Network::new().record());
    for options in [PREDICT, TRAIN, TRAIN.only(&["head"])] {
        let needed = model.sizes(&options, dirty(1 << 16)).unwrap().storage_bytes;
        for bytes in (0..needed).step_by(NODE_BYTES) {
            assert_eq!(model.sizes(&options, dirty(bytes)).unwrap().storage_bytes, needed, "{bytes}");
        }
    }
}

#[test]
fn a_long_file_is_counted_as_it_was_recorded() {
    // Files of 1,024 nodes, of one more, and of the most.
    for layers in [1020, 1021, MAX_NODES - 4] {
        let mut graph = Graph::new(dirty(4 * MAX_NODES * NODE_BYTES)).unwrap();
        let weight = graph.parameter("weight", graphs::parameter_of(vec![1.0], &[1]));
        let mut chains = [weight, graph.input("x", DType::F32, &[1])];
        for layer in 0..layers {
            let chain = &mut chains[usize::from(layer % 3 == 0)];
            *chain = graph.tanh(*chain);
        }
        let loss = graph.mse_loss(chains[0], chains[1]);
        graph.output("y", chains[1]);
        graph.sgd(loss, &OptimizerOptions::new(0.1));
        let (model, needed) = (save(&mut graph), graph.storage_bytes());
        for nodes in [0, 500, layers] {
            assert_eq!(model.sizes(&TRAIN, dirty(nodes * NODE_BYTES)).unwrap().storage_bytes, needed);
        }
        assert_eq!(load(model, &PREDICT).storage_bytes(), (1 + layers.div_ceil(3)) * NODE_BYTES);
    }
}

#[test]
fn loading_needs_what_recording_did() {
    let mut original = Network::new().record();
    let sizes = save(&mut original).sizes(&TRAIN, dirty(original.storage_bytes())).unwrap();
    assert_eq!(
        (sizes.storage_bytes, sizes.arena_bytes),
        (original.storage_bytes(), original.arena_bytes().ok())
    );
}

#[test]
fn a_lower_batch_is_the_graph_recorded_for_it() {
    let model = save(&mut Network::new().record());
    for batch in [1, 2, 3] {
        let (mut lowered, mut recorded) =
            (load(model, &TRAIN.batch(batch)), Network { batch, ..Network::new() }.planned());
        assert_eq!(save(&mut lowered).as_bytes(), save(&mut recorded).as_bytes());
        assert_eq!(lowered.arena_bytes(), recorded.arena_bytes());
    }
    for batch in [0, 5] {
        assert_eq!(refusal(model, &TRAIN.batch(batch)).0, Error::Batch);
    }
}

#[test]
fn a_graph_that_cuts_its_batch_keeps_it() {
    let mut graph = graphs::graph();
    let x = graph.input("x", DType::F32, &[4, 2]);
    let flipped = graph.flip(x, 0);
    graph.output("y", flipped);
    let refused = refusal(save(&mut graph), &PREDICT.batch(2));
    assert_eq!(refused, (Error::Batch, "the run cannot use that batch size: flip".into()));
}

#[test]
fn only_the_chosen_parameters_train() {
    let model = save(&mut Network::new().trained(2));
    let mut graph = load(model, &TRAIN.only(&["head", "norm"]));
    let mut whole = load(model, &TRAIN);
    assert_eq!(train(&mut graph, 2..3), train(&mut whole, 2..3));
    assert_eq!(values_of(&graph, "head.weight"), values_of(&whole, "head.weight"));
    assert_ne!(values_of(&graph, "head.weight"), values(model.tensor("head.weight").unwrap()));
    assert_eq!(
        values(save(&mut graph).tensor("body.weight").unwrap()),
        values(model.tensor("body.weight").unwrap())
    );
    let copied = |options: LoadOptions| model.sizes(&options, &mut []).unwrap().weight_bytes;
    assert_eq!(copied(TRAIN) - copied(TRAIN.only(&["head"])), 64);
    assert_eq!(copied(TRAIN.only(&["head.bias", "head.weight"])), copied(TRAIN.only(&["head"])));
    for absent in ["hea", "head.", "scale", "memory", ""] {
        assert_eq!(refusal(model, &TRAIN.only(&["head", absent])).0, Error::NotFound);
    }
    assert_eq!(refusal(model, &TRAIN.only(&[])).0, Error::NoGradient);
}

#[test]
fn another_optimizer_can_take_over() {
    let (model, momentum) = (save(&mut Network::new().planned()), Network::with_each_optimizer()[1]);
    let mut graph = load(model, &TRAIN.optimizer(Op::SGD, momentum.options));
    assert_eq!(train(&mut graph, 0..3), train(&mut momentum.planned(), 0..3));
    assert_eq!(refusal(model, &TRAIN.optimizer(Op::RELU, momentum.options)).0, Error::Argument);
    assert_eq!(refusal(model, &TRAIN.optimizer(Op::SGD, OptimizerOptions::new(-1.0))).0, Error::Argument);
    assert_eq!(refusal(model, &PREDICT.optimizer(Op::SGD, momentum.options)).0, Error::NoOptimizer);
}

#[test]
fn a_new_head_can_be_recorded_on_a_loaded_graph() {
    let model = save(&mut Network::new().trained(1));
    let mut graph = graphs::graph();
    model.record(&mut graph, &PREDICT, dirty(144)).unwrap();
    let (logits, labels) = (graph.find("logits").unwrap(), graph.input("labels", DType::U8, &[4]));
    let weight = graph.parameter("new", parameter(1, &[2, 2]));
    let classes = graph.linear(logits, weight, None);
    let loss = graph.cross_entropy(classes, labels);
    graph.sgd(loss, &OptimizerOptions::new(0.1));
    graphs::plan(&mut graph);
    train(&mut graph, 0..1);
    assert_ne!(values_of(&graph, "new"), graphs::noise(1, 4));
}

#[test]
fn nodes_recorded_after_a_pass_are_saved_too() {
    let mut original = Network::new().record();
    let probabilities = original.softmax(original.find("logits").unwrap(), -1);
    let surprise = original.log(probabilities);
    original.output("surprise", surprise);
    graphs::plan(&mut original);
    let model = save(&mut original);
    let run = |graph: &mut Graph| {
        let [x, surprise] = ["x", "surprise"].map(|name| graph.find(name).unwrap());
        values(graph.run(surprise, 4, &[(x, tensor(1, &[4, 3]))]).unwrap().read(surprise).unwrap())
    };
    let expected = run(&mut original);
    assert_eq!([PREDICT, TRAIN].map(|options| run(&mut load(model, &options))), [expected.clone(), expected]);
}

#[test]
fn a_graph_in_use_is_refused_unharmed() {
    let mut graph = Network::new().record();
    let model = save(&mut graph);
    assert_eq!(model.load(&mut graph, &TRAIN, dirty(4096), dirty(4096)), Err(Error::Argument));
    graphs::plan(&mut graph);
    assert_eq!(model.load(&mut graph, &TRAIN, dirty(4096), dirty(4096)), Err(Error::AlreadyPlanned));
    assert_eq!(train(&mut graph, 0..2), train(&mut Network::new().planned(), 0..2));
}

#[test]
fn there_must_be_something_to_load_and_aligned_room_for_it() {
    assert_eq!(
        refusal(written(ModelWriter::tensors(&[]).unwrap()), &TRAIN).1,
        "nothing has that name: the file has no graph"
    );
    let mut unnamed = graphs::graph();
    unnamed.input("x", DType::F32, &[1]);
    assert_eq!(
        refusal(save(&mut unnamed), &PREDICT).1,
        "nothing has that name: the graph has no named output"
    );
    let model = save(&mut Network::new().record());
    for (weights, arena) in [(4, 0), (0, 4)] {
        let loaded =
            model.load(&mut graphs::graph(), &TRAIN, &mut dirty(4096)[weights..], &mut dirty(4096)[arena..]);
        assert_eq!(loaded, Err(Error::Misaligned));
    }
}
