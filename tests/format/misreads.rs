//! One read that goes wrong, at every place in every call, and words that cannot be read.

use crate::graphs::{self, parameter};
use crate::nor::{Noise, Nor, Serial, Tear};
use crate::ring::Counter;
use crate::support::{Network, save, values_of};
use baretensor::Error;
use baretensor::format::{Checkpoints, Skipped};

/// Copies of `flash` for each read that `action` makes: one that fails it, and some that flip a bit in it.
fn noisy(flash: &Serial, flips: usize, action: impl FnOnce(&mut Serial)) -> impl Iterator<Item = Serial> {
    let (mut trial, mut random) = (flash.clone(), fastrand::Rng::with_seed(4));
    action(&mut trial);
    (flash.reads..trial.reads).flat_map(move |at| {
        // These lie in the magic number, the size and the sequence number, if the read is of a block's head.
        let in_head = [8, 15 * 8, 25 * 8, 25 * 8 + 1, 28 * 8 + 7];
        let bits: Vec<_> = (0..flips).map(|_| random.usize(..512)).chain(in_head).collect();
        bits.into_iter().map(Noise::Flip).chain([Noise::Fail]).map(move |noise| {
            let mut copy = flash.clone();
            copy.noise = Some((at, noise));
            copy
        })
    })
}

#[test]
fn a_restore_gives_the_newest_whichever_read_goes_wrong() {
    let [mut older, mut newer] = [1, 2].map(|steps| Network::new().trained(steps));
    newer.set_learning_rate(0.5).unwrap();
    let (mut flash, expected) = (Serial::of_blocks(5), save(&mut newer).as_bytes());
    flash.checkpoints().save(&mut older, b"older").unwrap();
    flash.checkpoints().save(&mut newer, b"newer").unwrap();
    for mut flash in noisy(&flash, 4, |flash| _ = flash.checkpoints().restore(&mut older, &mut []).unwrap()) {
        let (mut graph, mut note) = (Network::new().planned(), *b"........");
        assert_eq!(flash.checkpoints().restore(&mut graph, &mut note), Ok(5), "{:?}", flash.noise);
        assert!(save(&mut graph).as_bytes() == expected && &note == b"newer...", "{:?}", flash.noise);
    }
}

#[test]
fn a_misread_name_reaches_no_other_tensor_and_is_never_reported() {
    let graph_of = |names: [&'static str; 2], seed| {
        let mut graph = graphs::graph();
        names.iter().zip(seed..).for_each(|(name, seed)| _ = graph.parameter(name, parameter(seed, &[1])));
        graphs::plan(&mut graph);
        graph
    };
    // Each name is one bit from the first.
    let (mut old, mut flash) = (graph_of(["w0", "w2"], 0), Serial::of_blocks(2));
    flash.checkpoints().save(&mut old, &[]).unwrap();
    let restore = |flash: &mut Serial| {
        let (mut new, mut skipped) = (graph_of(["w0", "w1"], 10), Vec::new());
        let restored = flash
            .checkpoints()
            .restore_by_name(&mut new, &mut |name, why| skipped.push((name.to_owned(), why)));
        assert_eq!(restored, Ok(1), "{:?}", flash.noise);
        assert_eq!(skipped, [("w2".into(), Skipped::NotInGraph), ("w1".into(), Skipped::NotInCheckpoint)]);
        assert_eq!(
            [values_of(&new, "w0"), values_of(&new, "w1")],
            [0, 11].map(|seed| graphs::noise(seed, 1))
        );
    };
    let mut trial = flash.clone();
    restore(&mut trial);
    for (at, bit) in
        (flash.reads..trial.reads).flat_map(|at| (0..512).filter(|bit| bit % 8 < 2).map(move |bit| (at, bit)))
    {
        let mut noisy = flash.clone();
        noisy.noise = Some((at, Noise::Flip(bit)));
        restore(&mut noisy);
    }
}

#[test]
fn a_save_spares_the_newest_whichever_read_goes_wrong() {
    // In the last, the newest must be moved aside first.
    for (blocks, before, saves, length) in [(2, 1, 1, 1), (2, 1, 2, 1), (4, 1, 6, 1), (6, 2, 2, 3)] {
        let (mut counter, mut flash) = (Counter::new(), Serial::of_blocks(blocks));
        (0..saves).for_each(|_| counter.save(&mut flash, before).unwrap());
        for mut flash in noisy(&flash, 1, |flash| counter.save(flash, length).unwrap()).collect::<Vec<_>>() {
            let mut cut = flash.clone();
            cut.cut = Some((cut.changes, Tear::All));
            assert_eq!(counter.save(&mut cut, length), Err(Error::Io));
            (cut.cut, cut.noise) = (None, None);
            assert_eq!(counter.restore(&mut cut), Ok(saves), "{:?}", flash.noise);
            assert_eq!(counter.save(&mut flash, length), Ok(()), "{:?}", flash.noise);
            assert_eq!(counter.restore(&mut flash), Ok(counter.count), "{:?}", flash.noise);
        }
    }
}

#[test]
fn clearing_misses_none_whichever_read_goes_wrong() {
    let (mut counter, mut flash) = (Counter::new(), Serial::of_blocks(4));
    (0..6).for_each(|_| counter.save(&mut flash, 1).unwrap());
    for mut flash in noisy(&flash, 0, |flash| flash.checkpoints().clear().unwrap()) {
        assert_eq!(
            (flash.checkpoints().clear(), counter.restore(&mut flash)),
            (Ok(()), Err(Error::NoCheckpoint))
        );
    }
}

#[test]
fn a_torn_word_condemns_only_the_file_that_it_lies_in() {
    let (mut graph, mut note) = (Network::new().trained(1), [0]);
    let (size, mut flash) = (Checkpoints::slot_bytes(&graph, 1).unwrap(), Nor::<4, 4, 1024>::of_blocks(2));
    (1..=2).for_each(|step| flash.checkpoints().save(&mut graph, &[step]).unwrap());
    for word in (0..1024).step_by(4) {
        let mut flash = flash.clone();
        flash.torn[2 * 1024 + word] = true;
        let expected = if word < size { 1 } else { 2 };
        assert_eq!((flash.checkpoints().restore(&mut graph, &mut note), note), (Ok(1), [expected]), "{word}");
        flash.checkpoints().save(&mut graph, &[3]).unwrap();
        assert_eq!((flash.checkpoints().restore(&mut graph, &mut note), note), (Ok(1), [3]));
    }
}
