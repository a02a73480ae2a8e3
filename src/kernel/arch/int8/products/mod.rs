//! Sums of products on weights that are packed for the DSP instructions, and their scaling to bytes.
//!
//! A filter's depth goes in groups of four, and filters go in pairs. A pair is two biases, then a word of weights from
//! each filter for every group, then two [`Scale`]s unless the layer shares them.
//!
//! With `WIDE`, a word is four plain weights. Otherwise each of its halves is 256 w0 + w1. Such a half times x0, plus
//! w1 times the halfword of x0 and x1 with its low seven bits flipped, is 256 (w0 x0 + w1 x1) + 127 w1. So neither
//! operand's odd bytes need unpacking, but a sum has only 24 bits. The bias cancels the last term.

cfg_select! {
    integers = "dsp" => {
        mod dsp;
        pub(crate) use dsp::{clamp_four, one_pixel, tiles};
    }
    _ => {
        mod portable;
        pub(crate) use portable::{clamp_four, one_pixel, tiles};
    }
}

/// The values in a group.
pub(crate) const GROUP: usize = 4;
/// The pixels in a tile.
pub(crate) const TILE: usize = 4;
/// The filters that [`one_pixel`] takes at once: two pairs.
pub(crate) const QUAD: usize = 4;

/// A byte is the high word of a sum times `mantissa`, plus `addend`, shifted and saturated. Ties go away from zero if
/// a negative sum first takes one unit of TFLite's rounded product from the addend: 1 with `WIDE`, or else 128.
/// With `WIDE` the sum is doubled, and the high word is rounded.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Scale {
    pub mantissa: i32,
    /// Holds the roundings and the zero point.
    pub addend: i32,
    /// The shift is the low byte. The rest is the channel that a tile writes.
    pub shift_and_channel: u32,
}

/// Every channel of some tiles of consecutive pixels. Each tile's windows are read before any of it is written.
#[repr(C)]
pub(crate) struct Tiles {
    /// The first pixel's window.
    pub source: *const i8,
    /// From one window to the next in a row, and what to add as well at the row's end.
    pub pixel_step: usize,
    pub row_skip: isize,
    /// The pixels from the first to the end of its row, and those in a whole row.
    pub rest_of_row: usize,
    pub width: usize,
    /// Offsets in a window. Up to `pieces`, each is of a whole group; from there to `pairs`, each is of one value.
    pub offsets: *const u32,
    pub pieces: *const u32,
    pub pairs: *const u32,
    pub pairs_end: *const u32,
    /// At least 1.
    pub groups: usize,
    /// Room for two words for each group of each pixel in a tile.
    pub unpacked: *mut u32,
    pub out: *mut i8,
    pub outputs: usize,
    /// At least 1.
    pub count: usize,
    /// 1 or 0. If 0, which `WIDE` does not allow, a result below the zero point may be 1 too high.
    pub is_signed: usize,
}

/// Some channels of one pixel, in order.
#[repr(C)]
pub(crate) struct Pixel {
    /// The window's values, in the weights' order.
    pub x: *const i8,
    /// At least 1.
    pub groups: usize,
    pub pairs: *const u8,
    /// The bytes from one pair to the next. If there is only one quad, it may be 0.
    pub pair_step: usize,
    /// Null if each pair has its own.
    pub shared_scale: *const Scale,
    /// These are a multiple of `QUAD` apart, and not equal.
    pub out: *mut i8,
    pub out_end: *mut i8,
}
