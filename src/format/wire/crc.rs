//! CRC-32, as in zlib, a word at a time.
//!
//! The crate's own loop takes 13 cycles a byte on a Cortex-M4, and its fast one needs 16 KB of tables.

use ::crc::CRC_32_ISO_HDLC;

static TABLE: [u32; 256] = ::crc::Crc::<u32>::new(&CRC_32_ISO_HDLC).table()[0];

/// The CRC of the bytes so far.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Crc(pub u32);

#[inline(always)]
fn shift_byte(state: u32) -> u32 {
    TABLE[usize::from(state as u8)] ^ state >> 8
}

#[inline(always)]
fn add_word(state: u32, word: u32) -> u32 {
    shift_byte(shift_byte(shift_byte(shift_byte(state ^ u32::from_le(word)))))
}

impl Crc {
    pub fn of(bytes: &[u8]) -> u32 {
        let mut crc = Self::default();
        crc.update(bytes);
        crc.0
    }

    #[inline(never)]
    pub fn update(&mut self, bytes: &[u8]) {
        let add_bytes = |state, bytes: &[u8]| {
            bytes.iter().fold(state, |state, &byte| shift_byte(state ^ u32::from(byte)))
        };
        let (before, groups, after) = bytemuck::pod_align_to::<u8, [u32; 8]>(bytes);
        let mut state = add_bytes(!self.0, before);
        for &[a, b, c, d, e, f, g, h] in groups {
            state = add_word(add_word(add_word(add_word(state, a), b), c), d);
            state = add_word(add_word(add_word(add_word(state, e), f), g), h);
        }
        self.0 = !add_bytes(state, after);
    }
}

#[cfg(test)]
#[test]
fn every_alignment_length_and_split_agrees_with_the_crate() {
    let (reference, mut bytes) = (::crc::Crc::<u32>::new(&CRC_32_ISO_HDLC), [0; 100]);
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    for (start, split) in (0..8).flat_map(|start| (start..=100).map(move |split| (start, split))) {
        let mut crc = Crc(Crc::of(&bytes[start..split]));
        crc.update(&bytes[split..]);
        assert_eq!(crc.0, reference.checksum(&bytes[start..]));
    }
}
