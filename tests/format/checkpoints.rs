//! Resuming, refusing, and restoring by name.

use crate::forge::{self, extended, number, reseal};
use crate::graphs::{self, parameter, tensor};
use crate::nor::{Nor, Serial};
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
            format!("the buffer is too small: a slot; bytes needed: {size}")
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
fn a_worn_cell_fails_the_save_and_keeps_the_checkpoint_before() {
    let (mut graph, mut note) = (Network::new().planned(), [0]);
    let mut flash = saved(&mut graph, &[1]);
    flash.worn = Some(flash.region.start as usize + flash.region.len() / 2 + 25);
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
