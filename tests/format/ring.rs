//! Where checkpoints go: round the region, past worn blocks, and after the region or the checkpoint grows.

use crate::graphs::{self, parameter_of, tensor_of};
use crate::nor::{Nor, Serial, Tear, Wear};
use crate::support::values_of;
use baretensor::{Error, Graph};

/// A graph of one weight, which numbers its checkpoints. The note sets their size.
pub struct Counter {
    graph: Graph<'static>,
    pub count: u32,
}

impl Counter {
    pub fn new() -> Self {
        let mut graph = graphs::graph();
        graph.parameter("count", parameter_of(vec![0.0], &[]));
        graphs::plan(&mut graph);
        Self { graph, count: 0 }
    }

    /// Saves the next number, in a checkpoint that takes this many blocks.
    pub fn save<const R: usize, const W: usize, const E: usize>(
        &mut self,
        flash: &mut Nor<R, W, E>,
        blocks: usize,
    ) -> Result<(), Error> {
        self.count += 1;
        let weight = self.graph.shared(self.graph.find("count").unwrap()).unwrap();
        weight.copy_from(tensor_of(vec![self.count as f32], &[])).unwrap();
        flash.checkpoints().save(&mut self.graph, &vec![self.count as u8; (blocks - 1) * E])
    }

    pub fn restore<const R: usize, const W: usize, const E: usize>(
        &mut self,
        flash: &mut Nor<R, W, E>,
    ) -> Result<u32, Error> {
        let mut note = vec![0; flash.region.len()];
        let bytes = flash.checkpoints().restore(&mut self.graph, &mut note)?;
        let count = values_of(&self.graph, "count")[0] as u32;
        assert!(note[..bytes].iter().all(|&byte| byte == count as u8));
        Ok(count)
    }
}

#[test]
fn the_newest_is_found_after_the_region_grows_at_either_end() {
    for grown in [3..7, 1..5, 2..8] {
        let (mut counter, mut flash) = (Counter::new(), Serial::of_blocks(8));
        flash.use_blocks(3..5);
        (0..2).for_each(|_| counter.save(&mut flash, 1).unwrap());
        flash.use_blocks(grown);
        assert_eq!(counter.restore(&mut flash), Ok(2));
        counter.save(&mut flash, 2).unwrap();
        assert_eq!(counter.restore(&mut flash), Ok(3));
    }
}

#[test]
fn saves_pass_over_a_worn_block_and_use_the_others_evenly() {
    for (wear, worn) in Wear::EACH.into_iter().flat_map(|wear| (1..5).map(move |block| (wear, block))) {
        let (mut counter, mut flash) = (Counter::new(), Serial::of_blocks(4));
        flash.worn.push((worn, wear));
        for count in 1..=12 {
            assert_eq!((counter.save(&mut flash, 1), counter.restore(&mut flash)), (Ok(()), Ok(count)));
        }
        assert!(
            (1..5).all(|block| block == worn || flash.erases[block] == 4),
            "{wear:?}: {:?}",
            flash.erases
        );
    }
}

#[test]
fn every_block_is_used_and_none_more_than_once_a_lap() {
    for (blocks, length) in (2..14).flat_map(|blocks| (1..=blocks / 2).map(move |length| (blocks, length))) {
        let (mut counter, mut flash) = (Counter::new(), Nor::<1, 4, 128>::of_blocks(blocks));
        (0..6 * (blocks / length)).for_each(|_| counter.save(&mut flash, length).unwrap());
        let erases = &flash.erases[1..=blocks];
        let least = if blocks % length == 0 { 6 } else { 3 };
        assert!(erases.iter().all(|count| (least..=6).contains(count)), "{length} blocks: {erases:?}");
    }
}

#[test]
fn finding_the_newest_reads_two_heads_a_block_and_two_files() {
    let (mut counter, mut flash) = (Counter::new(), Serial::of_blocks(200));
    for _ in 0..75 {
        counter.save(&mut flash, 4).unwrap();
        flash.reads = 0;
        counter.restore(&mut flash).unwrap();
        // The restore itself then passes over one file twice.
        assert!(flash.reads <= 2 * 200 + 4 * (4 * 512 / 64), "{}", flash.reads);
    }
}

#[test]
fn a_file_that_reads_as_torn_for_a_while_never_displaces_a_later_one() {
    for blocks in [3, 4] {
        let (mut counter, mut flash) = (Counter::new(), Serial::of_blocks(blocks));
        (0..blocks).for_each(|_| counter.save(&mut flash, 1).unwrap());
        flash.worn.push((blocks, Wear::Erase));
        flash.torn[blocks * 512 + 70] = true;
        counter.save(&mut flash, 1).unwrap();
        flash.torn.fill(false);
        assert_eq!(counter.restore(&mut flash), Ok(counter.count));
    }
}

#[test]
fn a_save_that_is_cut_and_repeated_leaves_the_same_bytes() {
    let (mut counter, mut flash) = (Counter::new(), Serial::of_blocks(5));
    for _ in 0..6 {
        let mut cut = flash.clone();
        cut.cut = Some((cut.changes + 3, Tear::FirstHalf));
        assert_eq!(counter.save(&mut cut, 2), Err(Error::Io));
        cut.cut = None;
        for flash in [&mut cut, &mut flash] {
            counter.count -= 1;
            counter.save(flash, 2).unwrap();
        }
        assert!(cut.bytes == flash.bytes);
    }
}

#[test]
fn clearing_removes_all_or_keeps_the_newest() {
    for (length, worn) in (1..3).flat_map(|length| (1..9).map(move |block| (length, block))) {
        let (mut counter, mut flash) = (Counter::new(), Serial::of_blocks(8));
        (0..11).for_each(|_| counter.save(&mut flash, length).unwrap());
        flash.worn.push((worn, Wear::Erase));
        // A file of two blocks goes with either.
        let expected =
            if length == 1 { (Err(Error::Io), Ok(11)) } else { (Ok(()), Err(Error::NoCheckpoint)) };
        assert_eq!((flash.checkpoints().clear(), counter.restore(&mut flash)), expected);
    }
}

#[test]
fn a_region_that_shrank_round_the_newest_keeps_it() {
    let (mut counter, mut flash) = (Counter::new(), Serial::of_blocks(6));
    (0..2).for_each(|_| counter.save(&mut flash, 2).unwrap());
    flash.use_blocks(2..6);
    assert_eq!(
        (counter.save(&mut flash, 2), counter.restore(&mut flash)),
        (Err(Error::BufferTooSmall), Ok(2))
    );
}

/// A random life: saves of any size, growth at both ends, wear and power cuts.
fn live<const R: usize, const W: usize, const E: usize>(seed: u64) {
    let (mut random, mut counter) = (fastrand::Rng::with_seed(seed), Counter::new());
    let (mut flash, mut blocks) = (Nor::<R, W, E>::of_blocks(24), 10..random.usize(12..16));
    let mut held = Err(Error::NoCheckpoint);
    flash.has_ecc = random.bool();
    for _ in 0..40 {
        match random.u8(..16) {
            0 => blocks.start = random.usize(1..=blocks.start),
            1 => blocks.end = random.usize(blocks.end..=25),
            2 if seed % 2 == 1 => {
                flash.worn.push((random.usize(blocks.clone()), random.choice(Wear::EACH).unwrap()));
            }
            3..6 => {
                flash.cut = Some((flash.changes + random.usize(..12), random.choice(Tear::EACH).unwrap()))
            }
            _ => {}
        }
        flash.use_blocks(blocks.clone());
        let length = random.usize(1..=blocks.len() / 2);
        let (saved, was_cut) = (counter.save(&mut flash, length), flash.cut.take().is_some());
        let found = counter.restore(&mut flash);
        assert!(found == Ok(counter.count) || (found == held && saved == Err(Error::Io)), "seed {seed}");
        // The newest and the worn blocks cut the rest into runs, of which one must then be long enough.
        let has_room =
            blocks.len() / 2 + flash.worn.len() + (flash.worn.len() + 2) * (length - 1) < blocks.len();
        assert!(saved.is_ok() || was_cut || !(has_room || flash.worn.is_empty()), "seed {seed}");
        held = found;
    }
}

#[test]
fn whatever_befalls_the_flash_a_restore_gives_the_latest_save() {
    for seed in 0..40 {
        live::<1, 1, 128>(seed);
        live::<4, 8, 160>(seed + 100);
        live::<32, 32, 256>(seed + 200);
    }
}
