//! NOR flash that enforces a real part's rules, and that can lose power, wear out and misread.

use baretensor::format::Checkpoints;
use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use std::ops::Range;

/// How far the operation gets during which the power goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tear {
    Nothing,
    FirstHalf,
    SecondHalf,
    AllButOneBit,
    RandomBits,
    All,
}

impl Tear {
    pub const EACH: [Self; 6] =
        [Self::Nothing, Self::FirstHalf, Self::SecondHalf, Self::AllButOneBit, Self::RandomBits, Self::All];
}

/// What is wrong with a worn block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wear {
    /// Erasing fails, and changes nothing.
    Erase,
    /// Programming fails.
    Program,
    /// Both seem to work, but its first byte stays 0.
    Silent,
    /// Both seem to work, but its first word cannot be read.
    Unreadable,
}

impl Wear {
    pub const EACH: [Self; 4] = [Self::Erase, Self::Program, Self::Silent, Self::Unreadable];
}

/// What happens to one read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Noise {
    /// This bit, modulo the read's length, is wrong.
    Flip(usize),
    Fail,
}

#[derive(Clone)]
pub struct Nor<const READ: usize, const WRITE: usize, const ERASE: usize> {
    pub bytes: Vec<u8>,
    /// A byte can be programmed only once after a whole erase.
    erased: Vec<bool>,
    pub region: Range<u32>,
    /// The programs and erases so far.
    pub changes: usize,
    pub reads: usize,
    /// The change during which the power goes.
    pub cut: Option<(usize, Tear)>,
    /// Reads fail from this one on.
    pub failing_read: usize,
    pub bytes_read: usize,
    /// The read that goes wrong.
    pub noise: Option<(usize, Noise)>,
    /// Worn blocks, numbered from the start of the flash.
    pub worn: Vec<(usize, Wear)>,
    /// Whether a cut leaves torn words, as on flash with ECC.
    pub has_ecc: bool,
    /// Reads of these bytes fail until they are erased.
    pub torn: Vec<bool>,
    /// How often each block has been erased.
    pub erases: Vec<usize>,
}

pub type Serial = Nor<1, 1, 512>;

impl<const READ: usize, const WRITE: usize, const ERASE: usize> Nor<READ, WRITE, ERASE> {
    /// Two halves of at least `slot_bytes`.
    pub fn new(slot_bytes: usize) -> Self {
        Self::of_blocks(2 * slot_bytes.div_ceil(ERASE))
    }

    /// A region full of noise from block 1 on, between two blocks that must stay untouched.
    pub fn of_blocks(blocks: usize) -> Self {
        let mut bytes = vec![0; (blocks + 2) * ERASE];
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        Self {
            erased: vec![false; bytes.len()],
            torn: vec![false; bytes.len()],
            bytes,
            region: ERASE as u32..((blocks + 1) * ERASE) as u32,
            changes: 0,
            reads: 0,
            bytes_read: 0,
            cut: None,
            failing_read: usize::MAX,
            noise: None,
            worn: Vec::new(),
            has_ecc: false,
            erases: vec![0; blocks + 2],
        }
    }

    /// With `file` at the start of the region.
    pub fn holding(file: &[u8]) -> Self {
        let mut flash = Self::new(file.len());
        flash.slot(0)[..file.len()].copy_from_slice(file);
        flash
    }

    pub fn slot(&mut self, index: usize) -> &mut [u8] {
        let size = self.region.len() / 2;
        &mut self.bytes[ERASE + index * size..][..size]
    }

    /// Makes the region these blocks of the flash.
    pub fn use_blocks(&mut self, blocks: Range<usize>) {
        self.region = (blocks.start * ERASE) as u32..(blocks.end * ERASE) as u32;
    }

    fn has_wear(&self, span: &Range<usize>, wear: Wear) -> bool {
        self.worn
            .iter()
            .any(|&(block, its)| its == wear && span.start < (block + 1) * ERASE && block * ERASE < span.end)
    }

    pub fn checkpoints(&mut self) -> Checkpoints<'_> {
        let region = self.region.clone();
        Checkpoints::new(self, region).unwrap()
    }

    fn is_off(&self) -> bool {
        self.cut.is_some_and(|(at, _)| self.changes > at)
    }

    fn span(&self, offset: u32, bytes: usize) -> Range<usize> {
        assert!(
            self.region.start <= offset && offset + bytes as u32 <= self.region.end,
            "outside the region"
        );
        offset as usize..offset as usize + bytes
    }

    fn change(&mut self, span: Range<usize>, target: &[u8]) -> Result<(), NorFlashErrorKind> {
        if self.is_off() {
            return Err(NorFlashErrorKind::Other);
        }
        self.changes += 1;
        let tear = self.cut.filter(|_| self.is_off()).map_or(Tear::All, |(_, tear)| tear);
        let mut random = fastrand::Rng::with_seed(self.changes as u64);
        let last = self.bytes[span.clone()].iter().zip(target).rposition(|(old, new)| old != new);
        self.erased[span.clone()].fill(false);
        for (index, (byte, new)) in self.bytes[span.clone()].iter_mut().zip(target).enumerate() {
            let differing = *byte ^ new;
            *byte ^= match tear {
                Tear::Nothing => 0,
                Tear::FirstHalf if index >= target.len() / 2 => 0,
                Tear::SecondHalf if index < target.len() / 2 => 0,
                Tear::AllButOneBit if Some(index) == last => differing & (differing - 1),
                Tear::RandomBits => differing & random.u8(..),
                _ => differing,
            };
        }
        let torn = match tear {
            Tear::FirstHalf | Tear::SecondHalf => {
                span.start + span.len() / 2..span.start + span.len() / 2 + 1
            }
            Tear::AllButOneBit => span.end - 1..span.end,
            Tear::RandomBits => span.clone(),
            Tear::Nothing | Tear::All => 0..0,
        };
        self.torn[torn.start / WRITE * WRITE..torn.end.next_multiple_of(WRITE)].fill(self.has_ecc);
        for &(block, wear) in self.worn.iter().filter(|(block, _)| span.contains(&(block * ERASE))) {
            self.torn[block * ERASE] |= wear == Wear::Unreadable;
            self.bytes[block * ERASE] &= if wear == Wear::Silent { 0 } else { 0xff };
        }
        if self.is_off() { Err(NorFlashErrorKind::Other) } else { Ok(()) }
    }
}

impl<const READ: usize, const WRITE: usize, const ERASE: usize> ErrorType for Nor<READ, WRITE, ERASE> {
    type Error = NorFlashErrorKind;
}

impl<const READ: usize, const WRITE: usize, const ERASE: usize> ReadNorFlash for Nor<READ, WRITE, ERASE> {
    const READ_SIZE: usize = READ;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len()).unwrap();
        let span = self.span(offset, bytes.len());
        let noise = self.noise.filter(|&(at, _)| at == self.reads).map(|(_, noise)| noise);
        (self.reads, self.bytes_read) = (self.reads + 1, self.bytes_read + bytes.len());
        let is_dead = self.is_off() || self.reads > self.failing_read;
        if is_dead || noise == Some(Noise::Fail) || self.torn[span.clone()].contains(&true) {
            bytes.fill(0x55);
            return Err(NorFlashErrorKind::Other);
        }
        bytes.copy_from_slice(&self.bytes[span]);
        if let Some(Noise::Flip(bit)) = noise {
            bytes[bit / 8 % bytes.len()] ^= 1 << (bit % 8);
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl<const READ: usize, const WRITE: usize, const ERASE: usize> NorFlash for Nor<READ, WRITE, ERASE> {
    const WRITE_SIZE: usize = WRITE;
    const ERASE_SIZE: usize = ERASE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to).unwrap();
        let span = self.span(from, (to - from) as usize);
        if self.has_wear(&span, Wear::Erase) {
            return Err(NorFlashErrorKind::Other);
        }
        if !self.is_off() && self.cut.is_none_or(|(at, tear)| at != self.changes || tear == Tear::All) {
            self.torn[span.clone()].fill(false);
            self.erases[span.start / ERASE] += 1;
        }
        self.change(span.clone(), &vec![0xff; span.len()])?;
        self.erased[span].fill(true);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len()).unwrap();
        let (span, page) = (self.span(offset, bytes.len()), WRITE.max(256));
        assert_eq!(span.start / page, (span.end - 1) / page, "a program crosses a page");
        assert!(self.erased[span.clone()].iter().all(|&erased| erased), "programmed without an erase");
        if self.has_wear(&span, Wear::Program) {
            return Err(NorFlashErrorKind::Other);
        }
        self.change(span, bytes)
    }
}
