//! A matrix product whose columns and depth are each a box of three axes, so that it reads the windows of
//! an image where they lie.
//!
//! # Safety
//! Every element that the axes reach is valid, and the result overlaps nothing else.

use crate::kernel::step::numbers;

/// The operands, as indices. The assembly kernels rely on this order.
pub(crate) const SOURCE: usize = 0;
pub(crate) const FILTER: usize = 1;
pub(crate) const OUT: usize = 2;
pub(crate) const START: usize = 3;

numbers! {
    pub(crate) struct Axis {
        pub count: usize,
        /// In bytes, for each operand.
        pub steps: [isize; 4],
    }
}

numbers! {
    /// An axis that moves only the source and one other operand. Its steps are in bytes.
    pub(crate) struct Span {
        pub count: usize,
        pub source_step: isize,
        pub other_step: isize,
    }
}

impl Span {
    /// The addresses in the source and the other operand, one step on.
    #[inline(always)]
    pub fn moved(&self, [source, other]: [*mut f32; 2]) -> [*mut f32; 2] {
        [source.wrapping_byte_offset(self.source_step), other.wrapping_byte_offset(self.other_step)]
    }
}

/// `out = start + Σ filter × source` at each row and column, summed in the order of the depth and rounded as
/// the matrix product is. Only the depth may be empty.
///
/// A box lists its innermost axis first. Each step is what a turn of its loop adds, beyond what the loops inside it
/// have added.
#[repr(C)]
pub(crate) struct Contraction {
    /// The other operand is the filter.
    pub depth: [Span; 3],
    /// Tiles are quickest when all rows share the source.
    pub rows: Axis,
    /// Each operand's first element.
    pub first: [*mut f32; 4],
    /// The other operand is the result.
    pub columns: [Span; 3],
}
