//! What Helium's int8 loops are given. Those with pointers also say how their constants are packed.

/// The bytes in a vector.
pub(crate) const VECTOR: usize = 16;
/// The words in a vector.
pub(crate) const LANES: usize = 4;
/// The outputs that `Dots` sums at once.
pub(crate) const DOT_OUTPUTS: usize = 2 * LANES;

/// The multipliers of four outputs. No shift is positive.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Scales {
    pub mantissas: [i32; LANES],
    pub shifts: [i32; LANES],
}

/// How a scaled sum becomes a byte.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Finish {
    pub zero_point: i32,
    pub low: i32,
    pub high: i32,
}

/// The weights of a layer whose every output reads a whole patch. They follow it in groups of outputs: a bias for
/// each, then for each vector of the patch, a vector for each. Zeros fill the last vector and the last group.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Filters {
    pub finish: Finish,
    pub outputs: u32,
    /// The bytes in a patch.
    pub depth: u32,
    /// From the start of this to the first group's `Scales`, and from there to the next group's, in bytes.
    pub scales_offset: u32,
    pub scales_step: u32,
}

/// Pairs of pixels, by groups of four outputs. It may read two vectors past a patch.
pub(crate) struct Tiles {
    pub filters: *const Filters,
    /// At least 1.
    pub pairs: usize,
    pub x: *const i8,
    pub out: *mut i8,
    /// From each pixel to the next. With one pair both may be 0, for a single pixel.
    pub x_step: usize,
    pub out_step: usize,
}

/// One pixel, by groups of eight outputs with two `Scales`: the even outputs', then the odd. It reads whole vectors.
pub(crate) struct Dots {
    pub filters: *const Filters,
    pub x: *const i8,
    pub out: *mut i8,
}

/// The weights of a depthwise layer, with an odd number of taps. What follows is a word for each tap but the first,
/// which is its distance from the one before; a `Finish`; and a ring of groups of sixteen channels.
///
/// A group is four vectors of biases, a vector for each tap, four `Scales` and a `Link`. Of each four, the nth is for
/// channels n, n + 4, n + 8 and n + 12. No partial sum overflows a word, nor any pair of taps after the first a halfword.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Taps {
    pub pairs: u32,
    /// 1 if there are nine taps, evenly spaced in three rows.
    pub is_three_by_three: u32,
}

/// The bytes to the next group.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Link {
    /// From this group's last tap.
    pub x: i32,
    /// The channels that this group has.
    pub out: i32,
    /// From the end of the link.
    pub group: i32,
}

/// `count` depthwise results, at least 1. It reads whole vectors.
pub(crate) struct Channels {
    pub taps: *const Taps,
    pub x: *const i8,
    pub out: *mut i8,
    pub count: usize,
}

/// `rows` rows of `count` runs of `bytes` to copy. None is 0.
pub(crate) struct Runs {
    pub from: *const i8,
    pub to: *mut i8,
    pub bytes: usize,
    pub count: usize,
    pub rows: usize,
    /// Each is for `from`, then for `to`.
    pub steps: [usize; 2],
    pub row_steps: [usize; 2],
}

impl Runs {
    /// Calls `copy` with the start of each row, on both sides.
    #[inline(always)]
    pub fn each_row(&self, mut copy: impl FnMut(*const i8, *mut i8)) {
        let Self { mut from, mut to, rows, row_steps, .. } = *self;
        for _ in 0..rows {
            copy(from, to);
            (from, to) = (from.wrapping_add(row_steps[0]), to.wrapping_add(row_steps[1]));
        }
    }
}

/// Lets the compiler write these `repr(C)` structs of 32-bit words as bytes.
macro_rules! words {
    ($($name:ty),*) => {$(
        // SAFETY: all its fields are words, so it has no padding.
        #[allow(unsafe_code)]
        unsafe impl bytemuck::NoUninit for $name {}
    )*};
}
pub(crate) use words;

words!(Scales, Finish, Filters, Taps, Link);
