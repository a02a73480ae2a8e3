//! A power cut at every program and erase, torn in each way, on sound flash and on faulty.

use crate::nor::{Noise, Nor, Tear, Wear};
use crate::support::{Network, save};
use baretensor::format::Checkpoints;
use baretensor::{Error, Graph};
use std::collections::BTreeSet;

/// Graphs at successive steps, their files, and one to restore into.
struct History {
    graphs: Vec<Graph<'static>>,
    files: Vec<&'static [u8]>,
    restarted: Graph<'static>,
}

impl History {
    fn new() -> Self {
        let mut graphs: Vec<_> = (1..=5).map(|steps| Network::new().trained(steps)).collect();
        let files = graphs.iter_mut().map(|graph| save(graph).as_bytes()).collect();
        Self { graphs, files, restarted: Network::new().planned() }
    }

    /// Turns the power back on, and gives the step whose whole state the flash restores.
    fn restart<const R: usize, const W: usize, const E: usize>(
        &mut self,
        flash: &mut Nor<R, W, E>,
    ) -> Option<usize> {
        flash.cut = None;
        let mut step = [0; 400];
        match flash.checkpoints().restore(&mut self.restarted, &mut step) {
            Err(Error::NoCheckpoint) => return None,
            outcome => assert!(outcome.is_ok(), "{outcome:?}"),
        }
        assert!(save(&mut self.restarted).as_bytes() == self.files[usize::from(step[0])]);
        Some(step[0].into())
    }

    fn save<const R: usize, const W: usize, const E: usize>(
        &mut self,
        flash: &mut Nor<R, W, E>,
        step: usize,
    ) -> Result<(), Error> {
        flash.checkpoints().save(&mut self.graphs[step], &[step as u8])
    }
}

/// Copies of `flash`, each set to lose power during one of the changes that `action` makes.
fn doomed<const R: usize, const W: usize, const E: usize>(
    flash: &Nor<R, W, E>,
    action: impl FnOnce(&mut Nor<R, W, E>),
) -> Vec<Nor<R, W, E>> {
    let mut trial = flash.clone();
    action(&mut trial);
    let cuts = (flash.changes..trial.changes).flat_map(|at| Tear::EACH.map(|tear| (at, tear)));
    let with_cut = |cut| {
        let mut copy = flash.clone();
        copy.cut = Some(cut);
        copy
    };
    cuts.map(with_cut).collect()
}

fn cut_every_save<const R: usize, const W: usize, const E: usize>(wear: Wear) {
    let size = Checkpoints::slot_bytes(&Network::new().record(), 1).unwrap();
    let sound = Nor::<R, W, E>::new(size);
    sweep(sound.clone(), false);
    let mut with_ecc = sound;
    with_ecc.has_ecc = true;
    sweep(with_ecc, true);
    let mut worn = Nor::<R, W, E>::of_blocks(3 * size.div_ceil(E));
    (worn.has_ecc, worn.worn) = (true, vec![(1 + size.div_ceil(E), wear)]);
    sweep(worn, true);
}

/// If `is_noisy`, one read goes wrong in each call after the cut.
fn sweep<const R: usize, const W: usize, const E: usize>(mut flash: Nor<R, W, E>, is_noisy: bool) {
    let (mut history, mut random) = (History::new(), fastrand::Rng::with_seed(3));
    let mut disturb = |flash: &mut Nor<R, W, E>| {
        let noise = if random.bool() { Noise::Fail } else { Noise::Flip(random.usize(..512)) };
        flash.noise = is_noisy.then_some((flash.reads + random.usize(..64), noise));
    };
    // Into no checkpoint, beside one, and over older ones.
    for step in 0..4usize {
        let (old, mut seen) = (step.checked_sub(1), BTreeSet::new());
        for mut cut in doomed(&flash, |flash| history.save(flash, step).unwrap()) {
            assert_eq!(history.save(&mut cut, step), Err(Error::Io));
            disturb(&mut cut);
            seen.insert(history.restart(&mut cut));
            disturb(&mut cut);
            history.save(&mut cut, 4).unwrap();
            disturb(&mut cut);
            assert_eq!(history.restart(&mut cut), Some(4));
        }
        assert_eq!(seen, BTreeSet::from([old, Some(step)]));
        history.save(&mut flash, step).unwrap();
    }
}

#[test]
fn a_cut_leaves_the_old_checkpoint_or_the_new_on_serial_flash() {
    cut_every_save::<1, 1, 4096>(Wear::Erase);
}

#[test]
fn a_cut_leaves_the_old_checkpoint_or_the_new_with_small_blocks() {
    cut_every_save::<4, 8, 96>(Wear::Program);
}

#[test]
fn a_cut_leaves_the_old_checkpoint_or_the_new_with_the_widest_words() {
    cut_every_save::<64, 512, 512>(Wear::Unreadable);
}

#[test]
fn a_cut_while_the_newest_is_moved_aside_leaves_it_or_the_new() {
    let (mut history, mut flash) = (History::new(), Nor::<4, 8, 256>::of_blocks(10));
    flash.has_ecc = true;
    (0..2).for_each(|step| history.save(&mut flash, step).unwrap());
    // The newest takes blocks 3 to 5 of the 10, and this one needs five.
    let mut graph = Network::new().trained(3);
    let mut save_large = |flash: &mut Nor<4, 8, 256>| flash.checkpoints().save(&mut graph, &[2; 400]);
    let mut seen = BTreeSet::new();
    for mut cut in doomed(&flash, |flash| save_large(flash).unwrap()) {
        assert_eq!(save_large(&mut cut), Err(Error::Io));
        seen.insert(history.restart(&mut cut));
        save_large(&mut cut).unwrap();
        assert_eq!(history.restart(&mut cut), Some(2));
    }
    assert_eq!(seen, BTreeSet::from([Some(1), Some(2)]));
}

#[test]
fn cuts_in_a_row_never_lose_the_last_whole_checkpoint() {
    let (mut history, mut random) = (History::new(), fastrand::Rng::with_seed(2));
    let mut flash = Nor::<1, 4, 256>::new(Checkpoints::slot_bytes(&history.restarted, 1).unwrap());
    let (mut held, mut cuts) = (None, 0);
    for step in (0..5).cycle().take(200) {
        flash.cut = Some((flash.changes + random.usize(..8), random.choice(Tear::EACH).unwrap()));
        let (saved, found) = (history.save(&mut flash, step).is_ok(), history.restart(&mut flash));
        assert!(found == Some(step) || (found == held && !saved));
        (held, cuts) = (found, cuts + usize::from(!saved));
    }
    assert!((100..200).contains(&cuts));
}

#[test]
fn a_cut_while_clearing_never_brings_the_older_checkpoint_back() {
    let mut history = History::new();
    let mut flash = Nor::<1, 1, 256>::of_blocks(10);
    flash.has_ecc = true;
    history.save(&mut flash, 0).unwrap();
    for step in 1..5 {
        history.save(&mut flash, step).unwrap();
        let mut seen = BTreeSet::new();
        for mut cut in doomed(&flash, |flash| flash.checkpoints().clear().unwrap()) {
            assert_eq!(cut.checkpoints().clear(), Err(Error::Io));
            seen.insert(history.restart(&mut cut));
        }
        assert_eq!(seen, BTreeSet::from([None, Some(step)]));
    }
}
