//! Files that are cut short, damaged, malformed or newer.

use crate::forge::{
    self, Bytes, FLOAT, Forge, extended, floats, input, message, node, number, reseal, tensor_type, text,
};
use crate::graphs::{DIRT, dirty};
use crate::support::{PREDICT, TRAIN, fixture, hex, load, open, refusal, save};
use baretensor::format::{LoadOptions, MAX_NODES, MAX_TENSORS, Model};
use baretensor::{Error, Graph, NODE_BYTES, Tensor};

#[test]
fn every_truncation_is_refused() {
    let file = fixture("v1_model.btm");
    for length in 0..file.len() {
        assert_eq!(Model::open(&file[..length]).err(), Some(Error::Truncated), "{length} bytes");
    }
}

#[test]
fn every_single_bit_flip_is_refused() {
    let file = fixture("v1_model.btm");
    // With erased flash after it, a larger size is not caught as a truncation.
    let flash = dirty(4 * file.len());
    flash[..file.len()].copy_from_slice(file);
    for bit in 0..8 * file.len() {
        flash[bit / 8] ^= 1 << (bit % 8);
        let error = Model::open(flash).expect_err("a flipped bit is noticed");
        match bit / 8 {
            0..9 => assert_eq!(error, Error::NotAModel),
            9 | 14..19 => assert_ne!(error, Error::NewerFormat),
            _ => assert_eq!(error, Error::Checksum),
        }
        flash[bit / 8] ^= 1 << (bit % 8);
    }
    assert!(Model::open(flash).is_ok());
}

#[test]
fn newer_files_are_refused() {
    let file = fixture("v1_model.btm");
    let with_version = |version| {
        let mut file = file.to_vec();
        file[forge::VERSION] = version;
        reseal(&mut file);
        file
    };
    let malformed_to_us = node(49, &[99], &[], &[]);
    for newer in [
        with_version(2),
        extended(file, number(4, 3)),
        extended(file, message(4, &[forge::varint(1), forge::varint(1 << 32 | 1)])),
        extended(file, [malformed_to_us, number(4, 33)].concat()),
        extended(file, node(999, &[], &[], &[])),
        extended(file, node(1005, &[], &[], &[])),
        Forge::default().tensor(&[text(1, "t"), tensor_type(2, 26, &[1])], &[0]).file(),
    ] {
        assert_eq!(open(&newer).err(), Some(Error::NewerFormat));
    }
    assert_eq!(open(&with_version(0)).err(), Some(Error::Malformed));
}

#[test]
fn unknown_fields_are_skipped_and_lists_need_not_be_packed() {
    let unknown =
        || [number(100, 1), text(101, "later"), hex("b506 00000000 b906 0000000000000000")].concat();
    let file = Forge::graph(&[
        input("x", &[2]),
        node(3, &[], &[], &[]),
        node(30, &[0, 1], &[], &[text(4, "y"), unknown()]),
    ])
    .with(unknown())
    .tensor(&[unknown(), tensor_type(2, FLOAT, &[2]), text(1, "t")], &floats(2));
    let mut graph = load(open(&file.file()).unwrap(), &PREDICT);
    let [x, y] = ["x", "y"].map(|name| graph.find(name).unwrap());
    let run = graph.run(y, 2, &[(x, Tensor::from_slice(&[2.0f32, 3.0], &[2]).unwrap())]).unwrap();
    assert_eq!(run.read(y).unwrap().as_slice::<f32>().unwrap(), [3.0, 4.0]);
}

#[test]
fn malformed_tensors_are_refused() {
    let named = |name: Bytes| {
        Forge::default().tensor(&[message(1, &[name]), tensor_type(2, FLOAT, &[1])], &floats(1))
    };
    let typed = |base, dimensions| {
        Forge::default().tensor(&[text(1, "t"), tensor_type(2, base, dimensions)], &floats(1))
    };
    let fields = |base, more| [text(1, "t"), tensor_type(2, base, &[1]), more];
    assert!(open(&named("t".into()).file()).is_ok() && open(&typed(FLOAT, &[1]).file()).is_ok());
    for (what, file, error) in [
        ("no name", named(vec![]), Error::DuplicateName),
        ("a repeated name", named("t".into()).ones("t", &[1]), Error::DuplicateName),
        ("a long name", named(vec![b'n'; 256]), Error::Overflow),
        ("a NUL", named(vec![b'n', 0]), Error::Malformed),
        ("not UTF-8", named(vec![0xff]), Error::Malformed),
        ("too little data", typed(FLOAT, &[1 << 20]), Error::Malformed),
        ("too much data", typed(FLOAT, &[0]), Error::Malformed),
        ("any size", typed(FLOAT, &[-1]), Error::Malformed),
        ("an overflowing size", typed(FLOAT, &[1 << 30; 3]), Error::Overflow),
        ("seven axes", typed(FLOAT, &[1; 7]), Error::Rank),
        ("text", typed(1, &[1]), Error::Text),
        ("unaligned data", Forge::default().skewed(&fields(FLOAT, vec![]), &floats(1), 4), Error::Malformed),
        (
            "a long moment",
            Forge::default().tensor(&fields(FLOAT, message(3, &[floats(2)])), &floats(1)),
            Error::Malformed,
        ),
        (
            "an integer's moment",
            Forge::default().tensor(&fields(18, message(3, &[floats(1)])), &floats(1)),
            Error::Malformed,
        ),
        ("a claimed length", Forge::default().with(hex("4a ff ff ff ff ff ff ff ff 7f")), Error::Malformed),
        ("a wrong wire type", Forge::default().with(number(9, 1)), Error::Malformed),
        ("an endless varint", Forge::default().with(vec![0xff; 64]), Error::Malformed),
        ("a group", Forge::default().with(hex("63 64")), Error::Malformed),
        ("deep groups", Forge::default().with(vec![0x63; 100_000]), Error::Malformed),
    ] {
        assert_eq!(open(&file.file()).err(), Some(error), "{what}");
    }
}

/// Node 0 is an input, f32[4, 2], and node 1 a parameter, f32[2].
fn after_leaves(nodes: &[Bytes]) -> Forge {
    Forge::graph(&[input("x", &[4, 2]), node(2, &[], &[], &[]), nodes.concat()])
        .with(number(7, 4))
        .ones("w", &[2])
}

fn training() -> Bytes {
    number(6, 1)
}

#[test]
fn malformed_nodes_are_refused_on_opening() {
    let one = |op, inputs, attributes, more: &[Bytes]| after_leaves(&[node(op, inputs, attributes, more)]);
    assert!(open(&one(49, &[0], &[], &[text(4, "y")]).file()).is_ok());
    let shrinking_parameter = Forge::graph(&[node(2, &[], &[], &[number(7, 1)])]).ones("w", &[4]);
    for (what, file, error) in [
        ("no op", one(0, &[], &[], &[]), Error::Malformed),
        ("a custom op", one(8, &[0], &[], &[]), Error::Malformed),
        ("its own operand", one(49, &[2], &[], &[]), Error::Malformed),
        ("an operand past 16 bits", one(49, &[1 << 16], &[], &[]), Error::Malformed),
        ("five operands", one(20, &[0; 5], &[], &[]), Error::Malformed),
        ("seven attributes", one(49, &[0], &[0; 7], &[]), Error::Malformed),
        ("a parameter with no tensor", one(2, &[], &[], &[]), Error::Malformed),
        ("a pass outside training", one(1000, &[0], &[], &[]), Error::Malformed),
        ("batch axes on a relu", one(49, &[0], &[], &[number(7, 1)]), Error::Malformed),
        ("batch axes on a parameter", shrinking_parameter, Error::Malformed),
        ("an input with no name", after_leaves(&[input("", &[1])]), Error::DuplicateName),
        ("an input's name again", one(49, &[0], &[], &[text(4, "x")]), Error::DuplicateName),
        ("a tensor's name again", one(49, &[0], &[], &[text(4, "w")]), Error::DuplicateName),
        ("an input of any size", after_leaves(&[input("y", &[-1])]), Error::Malformed),
        ("nodes without the feature", Forge::default().with(input("x", &[1])), Error::Malformed),
        ("the feature without nodes", Forge::graph(&[]), Error::Malformed),
    ] {
        assert_eq!(open(&file.file()).err(), Some(error), "{what}");
    }
}

#[test]
fn graphs_that_make_no_sense_are_refused_on_loading() {
    let one = |op, inputs, attributes| after_leaves(&[node(op, inputs, attributes, &[])]);
    let loss = || [node(32, &[0, 1], &[], &[]), node(60, &[2], &[3], &[])].concat();
    let settings = || message(11, &[hex("0d cdcccc3d"), number(8, 1)]);
    let adam = || node(1002, &[3], &[], &[training(), settings()]);
    load(open(&after_leaves(&[loss(), adam()]).file()).unwrap(), &TRAIN);
    let one_state_twice =
        after_leaves(&[node(4, &[], &[], &[]), node(91, &[0, 2, 2], &[], &[])]).ones("s", &[2]);
    let integer_parameter =
        Forge::graph(&[node(2, &[], &[], &[])]).tensor(&[text(1, "w"), tensor_type(2, 18, &[1])], &[0; 4]);
    for (what, file, error) in [
        ("too few operands", one(30, &[0], &[]), Error::Argument),
        ("shapes that do not match", one(70, &[0, 0], &[]), Error::ShapeMismatch),
        ("an axis out of range", one(65, &[0], &[2]), Error::Axis),
        ("a value of 2 GiB", one(21, &[0], &[0, 1 << 30, 0]), Error::Overflow),
        ("a carry into a parameter", one(6, &[1, 1], &[]), Error::WrongNode),
        (
            "a leaf with an operand",
            after_leaves(&[node(3, &[0], &[], &[])]).ones("f", &[1]),
            Error::Malformed,
        ),
        ("one state as mean and variance", one_state_twice, Error::Overlap),
        ("an integer parameter", integer_parameter, Error::UnsupportedDType(baretensor::DType::I32)),
        ("no settings", after_leaves(&[loss(), node(1002, &[3], &[], &[training()])]), Error::Argument),
        ("two optimisers", after_leaves(&[loss(), adam(), adam()]), Error::AfterOptimizer),
        ("moments left out", after_leaves(&[loss(), adam()]).with(number(4, 2)), Error::Malformed),
    ] {
        assert_eq!(refusal(open(&file.file()).expect(what), &TRAIN).0, error, "{what}");
    }
    let needs_training =
        after_leaves(&[node(49, &[0], &[], &[training()]), node(49, &[2], &[], &[text(4, "y")])]);
    assert_eq!(refusal(open(&needs_training.file()).unwrap(), &PREDICT).0, Error::Malformed);
}

#[test]
fn a_recurrent_layer_takes_only_the_attributes_and_shapes_that_it_defines() {
    let file = |op, attributes: &[i32], [x, weight_ih, weight_hh, start]: [&[i64]; 4]| {
        let leaves = [input("x", x), node(3, &[], &[], &[]).repeat(3)].concat();
        let graph = Forge::graph(&[leaves, node(op, &[0, 1, 2, 3], attributes, &[text(4, "y")])]);
        open(&graph.ones("ih", weight_ih).ones("hh", weight_hh).ones("start", start).file()).unwrap()
    };
    let [lstm, gru]: [[&[i64]; 4]; 2] =
        [[&[1, 9, 3], &[8, 3], &[8, 2], &[20]], [&[1, 9, 3], &[6, 3], &[6, 2], &[1, 2]]];
    let float = |value: f32| value.to_bits() as i32;
    // Such a file reads all of the layer's rows, and none shows what the arena held.
    for (op, attributes, shapes) in [(140, [1, 1, 1, 0, float(3.0)], lstm), (141, [0, 0, 1, 1, 0], gru)] {
        let mut graph = load(file(op, &attributes, shapes), &PREDICT);
        let [x, y] = ["x", "y"].map(|name| graph.find(name).unwrap());
        let run = graph.run(y, 1, &[(x, crate::graphs::tensor(1, &[1, 9, 3]))]).unwrap();
        assert!(crate::graphs::values(run.read(y).unwrap()).iter().all(|value| value.abs() <= 3.0));
    }
    let flags = (0..4)
        .flat_map(|word| [2, -1, i32::MIN].map(|value| (141, [vec![0; word], vec![value]].concat(), gru)));
    let clips = [(140, -1.0, lstm), (140, f32::NAN, lstm), (141, 1.0, gru)];
    let clips = clips.map(|(op, clip, shapes)| (op, vec![0, 0, 0, 0, float(clip)], shapes));
    for (op, attributes, shapes) in flags.chain(clips).chain([(140, vec![0, 0, 0, 1], lstm)]) {
        assert_eq!(refusal(file(op, &attributes, shapes), &PREDICT).0, Error::Argument, "{attributes:?}");
    }
    let odd_shapes: [(usize, &[i64]); 9] = [
        (0, &[9, 3]),
        (0, &[1, 0, 3]),
        (0, &[1, 9, 2]),
        (1, &[6, 3]),
        (2, &[8, 3]),
        (2, &[6, 2]),
        (3, &[]),
        (3, &[19]),
        (3, &[2, 20]),
    ];
    for (position, shape) in odd_shapes {
        let mut shapes = lstm;
        shapes[position] = shape;
        assert_eq!(refusal(file(140, &[], shapes), &PREDICT).0, Error::ShapeMismatch, "{shapes:?}");
    }
    let endless = [&[1, 1 << 28, 1][..], &[8, 1], &[8, 2], &[4]];
    assert_eq!(refusal(file(140, &[0, 1], endless), &PREDICT).0, Error::Overflow);
}

#[test]
fn the_limits_are_exact() {
    let chain = |nodes: usize| Forge::graph(&[input("x", &[1]), node(40, &[0], &[], &[]).repeat(nodes - 1)]);
    let passes = |passes| after_leaves(&[node(1000, &[1, 1], &[], &[training()]).repeat(passes)]);
    let tensors = |count: usize| {
        let empty = |index: usize| message(9, &[text(1, &index.to_string()), tensor_type(2, FLOAT, &[0])]);
        Forge::default().with((0..count).flat_map(empty).collect())
    };
    assert_eq!(
        open(&chain(MAX_NODES).file()).unwrap().sizes(&TRAIN, &mut []).unwrap().storage_bytes,
        MAX_NODES * NODE_BYTES
    );
    load(open(&passes(64).file()).unwrap(), &TRAIN);
    assert_eq!(open(&tensors(MAX_TENSORS).file()).unwrap().tensors().count(), MAX_TENSORS);
    let unknown = |fields| number(12, 1).repeat(fields);
    let in_file = |fields| Forge::default().with(unknown(fields));
    let in_node = |fields: usize| after_leaves(&[node(49, &[0], &[], &[unknown(fields - 2)])]);
    let in_tensor = |fields: usize| Forge::default().tensor(&[text(1, "t"), unknown(fields - 3)], &[0; 8]);
    let long_type = |bytes: usize| {
        Forge::default().tensor(&[text(1, "t"), message(2, &[message(3, &[vec![0; bytes - 3]])])], &[0; 8])
    };
    for within in [in_file(16384), in_node(64), in_tensor(64), long_type(255)] {
        assert!(open(&within.file()).is_ok());
    }
    let crowded = [in_file(16385), in_node(65), in_tensor(65), long_type(256)];
    for beyond in [chain(MAX_NODES + 1), passes(65), tensors(MAX_TENSORS + 1)].into_iter().chain(crowded) {
        assert_eq!(open(&beyond.file()).err(), Some(Error::Overflow));
    }
}

/// Loads and runs `model` in buffers with spare bytes after them, which must stay as they are. Returns
/// whether it loaded.
fn survives(
    model: Model,
    options: &LoadOptions,
    [storage, weights, arena, inputs]: &mut [&mut [u8]; 4],
) -> bool {
    let Ok(sizes) = model.sizes(options, storage) else { return false };
    let Some(arena_bytes) = sizes.arena_bytes.filter(|&bytes| bytes < arena.len()) else { return false };
    let (weights, arena) = (weights.split_at_mut(sizes.weight_bytes), arena.split_at_mut(arena_bytes));
    weights.1.fill(DIRT);
    arena.1.fill(DIRT);
    let mut graph = Graph::new(storage).unwrap();
    let loaded = model.load(&mut graph, options, weights.0, arena.0);
    assert_eq!(graph.status(), loaded);
    if let Ok((step, _)) = graph.step_and_loss() {
        let bind = |(name, _)| {
            let input = graph.find(name).unwrap();
            Some((input, Tensor::wrap(inputs, graph.descriptor(input).unwrap()).ok()?))
        };
        let bound: Vec<_> = model.inputs().filter_map(bind).collect();
        // A damaged weight may be NaN, so the step may fail.
        let _ = graph.run(step, 2, &bound);
        save(&mut graph);
    }
    assert!(weights.1.iter().chain(&*arena.1).take(4096).all(|&byte| byte == DIRT));
    loaded.is_ok()
}

#[test]
fn damage_under_a_right_crc_never_panics_or_writes_out_of_bounds() {
    let (mut random, original) = (fastrand::Rng::with_seed(1), fixture("v1_model.btm"));
    let mut buffers = [64 * NODE_BYTES, 1024, 4096, 256].map(dirty);
    buffers[3].fill(0);
    let (file, mut outcomes) = (dirty(original.len()), [0; 2]);
    // The nodes lie before the first tensor's name.
    let nodes_end = original.windows(5).position(|bytes| bytes == b"scale").unwrap();
    for trial in 0..3000 {
        file.copy_from_slice(original);
        for _ in 0..random.usize(1..3) {
            let at = random.usize(19..if trial % 4 == 0 { file.len() } else { nodes_end });
            file[at] = if random.bool() { random.u8(..20) } else { file[at] ^ 1 << random.u8(..8) };
        }
        reseal(file);
        let options = if trial % 3 == 0 { PREDICT } else { TRAIN.batch(2) };
        outcomes
            [usize::from(Model::open(file).is_ok_and(|model| survives(model, &options, &mut buffers)))] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 200), "{outcomes:?}");
}
