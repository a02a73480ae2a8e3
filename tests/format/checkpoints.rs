//! Resuming, refusing, and restoring by name.

use crate::forge::{self, extended, number, reseal};
use crate::graphs::{self, parameter, tensor, tensor_of};
use crate::nor::{Nor, Serial, Wear};
use crate::support::{Network, TRAIN, load, open, predict, save, train, values_of};
use baretensor::format::{Checkpoints, Skipped};
use baretensor::{Error, Graph, Random};

fn saved(graph: &mut Graph, note: &[u8]) -> Serial {
    let mut flash = Serial::new(Checkpoints::slot_bytes(graph, note.len()).unwrap());
    flash.checkpoints().save(graph, note).unwrap();
    flash
}

fn file_of(graph: &mut Graph) -> Vec<u8> {
    open(saved(graph, b"note").slot(0)).unwrap().as_bytes().into()
}

/// The error of a restore that must fail and change nothing.
fn refusal(flash: &mut Serial, graph: &mut Graph) -> Error {
    let (before, mut note) = (save(graph), [7; 4]);
    let error = flash.checkpoints().restore(graph, &mut note).expect_err("the restore fails");
    assert!(save(graph).as_bytes() == before.as_bytes() && note == [7; 4]);
    error
}

#[test]
fn training_resumes_bit_for_bit() {
    for network in Network::with_each_optimizer() {
        // Four steps leave an accumulating optimiser part-way to its next update.
        let mut straight = network.trained(4);
        straight.set_learning_rate(0.003).unwrap();
        let mut flash = saved(&mut straight, &[]);
        let losses = train(&mut straight, 4..9);

        let recorded = Network { seed: 50, ..network }.trained(2);
        for mut resumed in [recorded, load(save(&mut network.record()), &TRAIN)] {
            assert_eq!(flash.checkpoints().restore(&mut resumed, &mut []), Ok(0));
            assert_eq!(train(&mut resumed, 4..9), losses);
            assert!(save(&mut resumed).as_bytes() == save(&mut straight).as_bytes());
        }
    }
}

#[test]
fn a_note_carries_the_program_s_generator() {
    let (mut graph, mut random) = (Network::new().planned(), Random::new(3));
    random.below(10).unwrap();
    let (mut flash, mut note) = (saved(&mut graph, &random.to_bytes()), [0; 16]);
    assert_eq!(flash.checkpoints().restore(&mut graph, &mut note), Ok(16));
    assert_eq!(Random::from_bytes(note), random);
    assert_eq!(flash.checkpoints().restore(&mut graph, &mut [0; 40]), Ok(16));
    assert_eq!(flash.checkpoints().restore(&mut graph, &mut []), Ok(16));
    assert_eq!(refusal(&mut flash, &mut graph), Error::BufferTooSmall);
    assert_eq!(graph.error_message().to_string(), "the buffer is too small: the note; bytes needed: 16");
}

#[test]
fn a_checkpoint_saved_after_a_short_batch_is_whole() {
    let mut graph = Network::new().trained(2);
    let [x, logits] = ["x", "logits"].map(|name| graph.find(name).unwrap());
    graph.run(logits, 1, &[(x, tensor(1, &[1, 3]))]).unwrap();
    let mut resumed = Network::new().planned();
    saved(&mut graph, &[]).checkpoints().restore(&mut resumed, &mut []).unwrap();
    assert_eq!(predict(&mut resumed), predict(&mut graph));
}

#[test]
fn any_other_model_refuses_it() {
    let network = Network::new();
    let mut flash = saved(&mut network.trained(2), &[]);
    let [sgd, _, _, adamw, accumulating] = Network::with_each_optimizer();
    let one_bit_off = Network { scale: network.scale.next_up(), ..network };
    let others = [
        one_bit_off,
        Network { dropout: 0.5, ..network },
        Network { classes: 3, ..network },
        Network { batch: 3, ..network },
    ];
    for other in others.into_iter().chain([sgd, adamw, accumulating]) {
        assert_eq!(refusal(&mut flash, &mut other.trained(1)), Error::WrongModel);
    }
    let model = save(&mut network.record());
    assert_eq!(refusal(&mut flash, &mut load(model, &TRAIN.only(&["head"]))), Error::WrongModel);
    assert_eq!(refusal(&mut Serial::holding(model.as_bytes()), &mut network.planned()), Error::WrongModel);
}

#[test]
fn the_reported_size_is_exact() {
    let mut graph = Network::new().trained(1);
    for note in [&[][..], &[1; 200]] {
        let size = Checkpoints::slot_bytes(&Network::new().record(), note.len()).unwrap();
        assert_eq!(Nor::<1, 1, 1>::new(size).checkpoints().save(&mut graph, note), Ok(()));
        let mut small = Nor::<1, 1, 1>::new(size - 1);
        assert_eq!(small.checkpoints().save(&mut graph, note), Err(Error::BufferTooSmall));
        assert_eq!(
            graph.error_message().to_string(),
            format!("the buffer is too small: half of the region; bytes needed: {size}")
        );
        assert_eq!(small.changes, 0);
    }
}

#[test]
fn a_damaged_checkpoint_gives_way_to_the_one_before() {
    let (mut graph, mut note) = (Network::new().trained(1), [0]);
    let mut flash = saved(&mut graph, &[1]);
    flash.checkpoints().save(&mut graph, &[2]).unwrap();
    for at in 0..Checkpoints::slot_bytes(&graph, 1).unwrap() {
        flash.slot(1)[at] ^= 1 << (at % 8);
        assert_eq!((flash.checkpoints().restore(&mut graph, &mut note), note), (Ok(1), [1]));
        flash.slot(1)[at] ^= 1 << (at % 8);
    }
    assert_eq!((flash.checkpoints().restore(&mut graph, &mut note), note), (Ok(1), [2]));
}

#[test]
fn the_sequence_number_wraps() {
    let (mut graph, mut note) = (Network::new().planned(), [0; 4]);
    let mut file = file_of(&mut graph);
    assert_eq!(file[24..29], [0x0d, 1, 0, 0, 0]);
    file[25..29].fill(0xff);
    reseal(&mut file);
    let mut flash = Serial::holding(&file);
    for next in [b"zero", b"one!"] {
        flash.checkpoints().save(&mut graph, next).unwrap();
        flash.checkpoints().restore(&mut graph, &mut note).unwrap();
        assert_eq!(&note, next);
    }
}

#[test]
fn a_newer_checkpoint_is_refused_and_an_unknown_field_is_skipped() {
    let mut graph = Network::new().trained(1);
    let file = file_of(&mut Network::new().trained(2));
    let mut newer = file.clone();
    newer[forge::VERSION] = 2;
    reseal(&mut newer);
    for newer in [newer, extended(&file, number(4, 3))] {
        let mut flash = Serial::holding(&newer);
        assert_eq!(refusal(&mut flash, &mut graph), Error::NewerFormat);
        assert_eq!(flash.checkpoints().restore_by_name(&mut graph, &mut |_, _| {}), Err(Error::NewerFormat));
    }
    Serial::holding(&extended(&file, forge::text(12, "later")))
        .checkpoints()
        .restore(&mut graph, &mut [])
        .unwrap();
    assert_eq!(file_of(&mut graph), file);
}

#[test]
fn a_malformed_checkpoint_with_the_right_crc_restores_whole_or_not_at_all() {
    let mut graph = Network::new().trained(1);
    let (file, mut refused) = (file_of(&mut Network::new().trained(2)), 0);
    let mut original = saved(&mut graph, &[]);
    let before = save(&mut graph);
    for at in 0..file.len() - 4 {
        let mut damaged = file.clone();
        damaged[at] ^= 1 << (at % 8);
        reseal(&mut damaged);
        if Serial::holding(&damaged).checkpoints().restore(&mut graph, &mut []).is_ok() {
            original.checkpoints().restore(&mut graph, &mut []).unwrap();
        } else {
            refused += 1;
            assert!(save(&mut graph).as_bytes() == before.as_bytes(), "byte {at}");
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_failing_read_leaves_the_graph_as_it_was_or_stuck() {
    let network = Network::new();
    let mut flash = saved(&mut network.trained(2), &[]);
    let before = save(&mut network.planned());
    let mut stuck = Vec::new();
    for reads in 0.. {
        let mut graph = network.planned();
        (flash.reads, flash.failing_read) = (0, reads);
        let Err(error) = flash.checkpoints().restore(&mut graph, &mut []) else { break };
        assert_eq!(error, Error::Io);
        stuck.push(graph.status() == Err(Error::Io));
        assert!(graph.status().is_err() || save(&mut graph).as_bytes() == before.as_bytes());
    }
    stuck.dedup();
    assert_eq!(stuck, [false, true]);
}

#[test]
fn flash_that_cannot_be_read_is_not_saved_over_but_can_be_cleared() {
    let mut graph = Network::new().planned();
    let mut flash = saved(&mut graph, &[]);
    (flash.failing_read, flash.changes) = (0, 0);
    assert_eq!((flash.checkpoints().save(&mut graph, &[]), flash.changes), (Err(Error::Io), 0));
    assert_eq!(flash.checkpoints().clear(), Ok(()));
    flash.failing_read = usize::MAX;
    assert_eq!(refusal(&mut flash, &mut graph), Error::NoCheckpoint);
}

#[test]
fn a_save_with_no_place_left_fails_and_keeps_the_checkpoint_before() {
    let (mut graph, mut note) = (Network::new().planned(), [0]);
    let mut flash = saved(&mut graph, &[1]);
    flash.worn.push((flash.region.end as usize / 512 - 1, Wear::Silent));
    assert_eq!(flash.checkpoints().save(&mut graph, &[2]), Err(Error::Io));
    assert_eq!((flash.checkpoints().restore(&mut graph, &mut note), note), (Ok(1), [1]));
}

#[test]
fn restoring_by_name_takes_what_fits_and_reports_the_rest() {
    let mut old = Network::new().trained(3);
    let mut flash = saved(&mut old, &[]);
    let mut new = graphs::graph();
    new.parameter("body.weight", parameter(1, &[5, 3]));
    new.parameter("norm.mean", parameter(2, &[5]));
    new.state("memory", parameter(3, &[4, 5]), true);
    new.parameter("head.weight", parameter(4, &[5, 2]));
    new.frozen("head.bias", tensor(5, &[2]));
    new.parameter("adapter", parameter(6, &[2]));
    graphs::plan(&mut new);

    let mut skipped = Vec::new();
    let restored =
        flash.checkpoints().restore_by_name(&mut new, &mut |name, why| skipped.push((name.to_owned(), why)));
    assert_eq!(restored, Ok(3));
    let expected = [
        ("norm.variance", Skipped::NotInGraph),
        ("head.weight", Skipped::Shape),
        ("head.bias", Skipped::Frozen),
        ("adapter", Skipped::NotInCheckpoint),
    ];
    assert_eq!(skipped, expected.map(|(name, why)| (name.to_owned(), why)));
    for name in ["body.weight", "norm.mean", "memory"] {
        assert_eq!(values_of(&new, name), values_of(&old, name));
    }
    assert_eq!(values_of(&new, "head.weight"), graphs::noise(4, 10));
    assert_eq!(values_of(&new, "adapter"), graphs::noise(6, 2));
}

#[test]
fn values_that_are_not_finite_are_refused_before_the_flash_is_touched() {
    let message = |node: &str, part: &str| format!("node {node}: a value is NaN or infinite: in {part}");
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut graph = Network::new().trained(1);
        let mut flash = saved(&mut graph, &[1]);
        let before = (flash.changes, flash.bytes.clone());
        let spoil = |graph: &Graph, name: &str, last: f32| {
            let (shared, mut values) =
                (graph.shared(graph.find(name).unwrap()).unwrap(), values_of(graph, name));
            *values.last_mut().unwrap() = last;
            shared.copy_from(tensor_of(values, shared.descriptor().shape())).unwrap();
        };
        spoil(&graph, "body.weight", bad);
        assert_eq!(flash.checkpoints().save(&mut graph, &[2]), Err(Error::NotFinite));
        let expected = message("3 (parameter \"body.weight\" f32[5, 3])", "its values");
        assert_eq!(graph.error_message().to_string(), expected);
        assert!((flash.changes, &flash.bytes) == (before.0, &before.1));

        spoil(&graph, "body.weight", 1.0);
        spoil(&graph, "memory", bad);
        let expected = if bad.is_nan() { Err(Error::NotFinite) } else { Ok(()) };
        assert_eq!(flash.checkpoints().save(&mut graph, &[2]), expected);
    }
    // A file can bring in what no step would store. Each role follows the type, after its tag and length.
    for role in 0..3 {
        let mut file = save(&mut Network::with_each_optimizer()[4].trained(1)).as_bytes().to_vec();
        let name = file.windows(9).position(|bytes| bytes == b"head.bias").unwrap();
        file[name + 18 + 10 * role..][..4].copy_from_slice(&f32::INFINITY.to_le_bytes());
        reseal(&mut file);
        let (mut graph, mut flash) = (load(open(&file).unwrap(), &TRAIN), Serial::new(2048));
        assert_eq!((flash.checkpoints().save(&mut graph, &[]), flash.changes), (Err(Error::NotFinite), 0));
        let expected = message("8 (parameter \"head.bias\" f32[2])", "its optimiser's state");
        assert_eq!(graph.error_message().to_string(), expected);
    }
}

#[test]
fn a_restore_does_not_undo_the_weights_that_an_update_shipped() {
    let [first, retrained] = [1, 2].map(|steps| save(&mut Network::new().trained(steps)));
    for options in [TRAIN, TRAIN.only(&["head", "body"])] {
        let mut device = load(first, &options);
        train(&mut device, 0..3);
        let (mut flash, mut updated) = (saved(&mut device, &[]), load(retrained, &options));
        assert_eq!(refusal(&mut flash, &mut updated), Error::WrongModel);
        assert_eq!(flash.checkpoints().restore(&mut load(first, &options), &mut []), Ok(0));
        assert_eq!(flash.checkpoints().restore_by_name(&mut updated, &mut |name, _| panic!("{name}")), Ok(6));
        assert_eq!(values_of(&updated, "head.weight"), values_of(&device, "head.weight"));
        flash.checkpoints().save(&mut updated, &[]).unwrap();
        assert_eq!(flash.checkpoints().restore(&mut load(retrained, &options), &mut []), Ok(0));
    }
    // A recorded graph has no file to differ from.
    let mut flash = saved(&mut load(first, &TRAIN), &[]);
    assert_eq!(flash.checkpoints().restore(&mut Network::new().planned(), &mut []), Ok(0));
}

#[test]
fn frozen_weights_count_by_their_values_as_they_are_now() {
    let with_frozen = |frozen: baretensor::Frozen<'static>| {
        let mut graph = graphs::graph();
        graph.frozen("frozen", frozen);
        graphs::plan(&mut graph);
        graph
    };
    let (strided, shared) =
        (tensor(1, &[3, 7, 5]).transpose(0, 2).unwrap().flip(2).unwrap(), parameter(2, &[5, 7, 3]));
    let (mut flash, mut dense) = (saved(&mut with_frozen(strided.into()), &[]), with_frozen(shared.into()));
    assert_eq!(refusal(&mut flash, &mut dense), Error::WrongModel);
    shared.copy_from(strided).unwrap();
    assert_eq!(flash.checkpoints().restore(&mut dense, &mut []), Ok(0));
}

#[test]
fn restoring_by_name_reads_the_checkpoint_a_few_times_however_many_tensors_it_has() {
    let numbered = |numbers: Vec<u64>, seed| {
        let mut graph = Graph::new(graphs::dirty(numbers.len() * baretensor::NODE_BYTES)).unwrap();
        numbers.iter().for_each(|number| {
            _ = graph.parameter(format!("w{number}").leak(), parameter(seed + number, &[1]))
        });
        graphs::plan(&mut graph);
        graph
    };
    let (mut old, mut new) = (numbered((0..400).collect(), 0), numbered((100..500).rev().collect(), 1000));
    let (mut flash, mut skipped) = (saved(&mut old, &[]), 0);
    flash.bytes_read = 0;
    assert_eq!(flash.checkpoints().restore_by_name(&mut new, &mut |_, _| skipped += 1), Ok(300));
    assert_eq!(skipped, 200);
    assert!(flash.bytes_read < 6 * Checkpoints::slot_bytes(&old, 0).unwrap(), "{}", flash.bytes_read);
    assert!(
        (100..400)
            .map(|number| format!("w{number}"))
            .all(|name| values_of(&new, &name) == values_of(&old, &name))
    );
}

#[test]
fn a_graph_must_be_planned_at_rest_and_named() {
    let mut flash = Serial::new(2048);
    assert_eq!(flash.checkpoints().save(&mut Network::new().record(), &[]), Err(Error::NotPlanned));
    for names in [["", "b"], ["a", "a"]] {
        let mut graph = graphs::graph();
        names.iter().for_each(|name| _ = graph.parameter(name, parameter(1, &[1])));
        graphs::plan(&mut graph);
        assert_eq!(flash.checkpoints().save(&mut graph, &[]), Err(Error::DuplicateName));
        assert_eq!(
            flash.checkpoints().restore_by_name(&mut graph, &mut |_, _| {}),
            Err(Error::DuplicateName)
        );
    }
    let mut graph = Network::new().planned();
    let [x, logits] = ["x", "logits"].map(|name| graph.find(name).unwrap());
    std::mem::forget(graph.start(logits, 4, &[(x, tensor(1, &[4, 3]))]).unwrap());
    assert_eq!(flash.checkpoints().save(&mut graph, &[]), Err(Error::Running));
    assert_eq!(flash.changes, 0);
}

#[test]
fn a_region_must_be_two_or_more_whole_blocks_of_the_flash() {
    let error = |region| Checkpoints::new(&mut Serial::new(1024), region).err();
    assert_eq!(error(0..3072), None);
    assert_eq!(error(0..3584), Some(Error::Argument));
    assert_eq!(error(1..1024), Some(Error::Misaligned));
    assert_eq!(error(0..1025), Some(Error::Misaligned));
    assert_eq!(error(512..1024), Some(Error::BufferTooSmall));
    assert_eq!(Checkpoints::new(&mut Nor::<1, 1024, 1024>::new(1024), 0..2048).err(), Some(Error::Argument));
    assert_eq!(Checkpoints::new(&mut Nor::<3, 1, 96>::new(96), 0..192).err(), Some(Error::Argument));
}
