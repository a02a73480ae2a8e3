//! What a ring of erase blocks holds: finding its newest checkpoint, and removing them all.

use super::cursor::Head;
use super::flash::{Flash, Reader};
use crate::error::{Error, Result, require};

/// The most that a torn file's sequence number is believed to lead the newest valid one by.
const LONGEST_LEAD: i32 = 1024;

pub(super) struct Survey {
    pub newest: Option<Head>,
    /// The latest of the torn files that claim to be newer still. One that reads as torn today may read as whole
    /// tomorrow, so its number is in use.
    pub torn: Option<Head>,
}

/// How far `sequence` is ahead of `other`, across the wrap.
fn lead(sequence: u32, other: u32) -> i32 {
    sequence.wrapping_sub(other) as i32
}

fn supersedes(head: &Head, other: &Head) -> bool {
    (lead(head.sequence, other.sequence), head.block) > (0, other.block)
}

/// `None` if the flash is torn or damaged there.
fn unless_torn<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Checksum) => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Flash<'_> {
    #[inline(never)]
    fn head(&mut self, block: usize) -> Result<Option<Head>> {
        let geometry = self.geometry;
        let mut reader = Reader::new(geometry.offset(block), geometry.offset(geometry.blocks - block));
        Ok(Head::parse(&geometry, block, reader.peek(self)?))
    }

    pub fn is_valid(&mut self, head: &Head) -> Result<bool> {
        Ok(unless_torn(self.read_file(head, &mut |_, _| Ok(())))?.is_some())
    }

    /// Sweeps the blocks twice, since one bad read can hide a file from one sweep. Going backwards, a sweep meets
    /// the newest file of each lap first, and so checks the CRC of just two.
    #[inline(never)]
    pub fn survey(&mut self) -> Result<Survey> {
        let (mut newest, mut torn) = (None::<Head>, None::<Head>);
        let is_believed = |sequence, newest: &Option<Head>| {
            newest.is_none_or(|newest| (1..=LONGEST_LEAD).contains(&lead(sequence, newest.sequence)))
        };
        for is_last_sweep in [false, true] {
            for block in (0..self.geometry.blocks).rev() {
                let Some(head) = unless_torn(self.head(block))?.flatten() else { continue };
                if newest.is_some_and(|newest| !supersedes(&head, &newest)) {
                    continue;
                }
                if self.is_valid(&head)? {
                    newest = Some(head);
                } else if is_last_sweep && is_believed(head.sequence, &newest) {
                    torn = torn.filter(|torn| supersedes(torn, &head)).or(Some(head));
                }
            }
        }
        Ok(Survey { newest, torn: torn.filter(|torn| is_believed(torn.sequence, &newest)) })
    }

    /// Removes the newest checkpoint last, and only once no other is left.
    pub fn clear(&mut self) -> Result<()> {
        let Ok(Survey { newest, .. }) = self.survey() else {
            // Any block may hold one.
            return (0..self.geometry.blocks).try_for_each(|block| require(self.erase(block), Error::Io));
        };
        let kept = newest.map_or(0..0, |newest| newest.blocks(&self.geometry));
        let others = (0..self.geometry.blocks).filter(|block| !kept.contains(block));
        others.chain(kept.clone()).try_for_each(|block| self.remove(block))
    }

    /// Leaves no valid file at `block`. If that block will not erase, any other of the file's will do.
    fn remove(&mut self, block: usize) -> Result<()> {
        if self.head(block) == Ok(None) && self.head(block) == Ok(None) {
            return Ok(());
        }
        let mut next = block;
        loop {
            self.erase(next);
            next += 1;
            let Some(head) = self.valid_file(block)? else { return Ok(()) };
            require(head.blocks(&self.geometry).contains(&next), Error::Io)?;
        }
    }

    /// Looks twice, as `survey` does.
    fn valid_file(&mut self, block: usize) -> Result<Option<Head>> {
        for _ in 0..2 {
            if let Some(head) = unless_torn(self.head(block))?.flatten()
                && self.is_valid(&head)?
            {
                return Ok(Some(head));
            }
        }
        Ok(None)
    }
}
