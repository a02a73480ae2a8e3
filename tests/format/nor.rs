//! NOR flash that enforces a real part's rules, and whose power can be cut.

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
    /// A bit at this offset stays 1.
    pub worn: Option<usize>,
}

pub type Serial = Nor<1, 1, 512>;

impl<const READ: usize, const WRITE: usize, const ERASE: usize> Nor<READ, WRITE, ERASE> {
    /// Two slots of at least `slot_bytes`, full of noise, between blocks that must stay untouched.
    pub fn new(slot_bytes: usize) -> Self {
        let end = ERASE + 2 * slot_bytes.next_multiple_of(ERASE);
        let mut bytes = vec![0; end + ERASE];
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        let (erased, region) = (vec![false; bytes.len()], ERASE as u32..end as u32);
        Self { bytes, erased, region, changes: 0, reads: 0, cut: None, failing_read: usize::MAX, worn: None }
    }

    /// With `file` in the first slot.
    pub fn holding(file: &[u8]) -> Self {
        let mut flash = Self::new(file.len());
        flash.slot(0)[..file.len()].copy_from_slice(file);
        flash
    }

    pub fn slot(&mut self, index: usize) -> &mut [u8] {
        let size = self.region.len() / 2;
        &mut self.bytes[ERASE + index * size..][..size]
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
        for (index, (byte, new)) in self.bytes[span].iter_mut().zip(target).enumerate() {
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
        self.worn.iter().for_each(|&offset| self.bytes[offset] |= 0x80);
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
        self.reads += 1;
        if self.is_off() || self.reads > self.failing_read {
            return Err(NorFlashErrorKind::Other);
        }
        bytes.copy_from_slice(&self.bytes[self.span(offset, bytes.len())]);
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
        self.change(span.clone(), &vec![0xff; span.len()])?;
        self.erased[span].fill(true);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len()).unwrap();
        let (span, page) = (self.span(offset, bytes.len()), WRITE.max(256));
        assert_eq!(span.start / page, (span.end - 1) / page, "a program crosses a page");
        assert!(self.erased[span.clone()].iter().all(|&erased| erased), "programmed without an erase");
        self.change(span, bytes)
    }
}
