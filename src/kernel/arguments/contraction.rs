//! A matrix product whose columns and depth are each a box of three axes, so that it reads the windows of
//! an image where they lie.
//!
//! # Safety
//! Every element that the axes reach is valid, and the result overlaps nothing else.

/// The operands, as indices. The assembly kernels rely on this order.
pub(crate) const SOURCE: usize = 0;
pub(crate) const FILTER: usize = 1;
pub(crate) const OUT: usize = 2;
pub(crate) const START: usize = 3;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Axis {
    pub count: usize,
    /// In bytes, for each operand.
    pub steps: [isize; 4],
}

/// `out = start + Σ filter × source` at each row and column, summed in the order of the depth and rounded as
/// the matrix product is. Only the depth may be empty.
///
/// A box lists its innermost axis first. Kernels get the boxes as `nest` leaves them.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Contraction {
    /// Only the source and the filter move along these.
    pub depth: [Axis; 3],
    /// Tiles are quickest when all rows share the source.
    pub rows: Axis,
    /// Each operand's first element.
    pub first: [*mut f32; 4],
    /// Only the source and the result move along these.
    pub columns: [Axis; 3],
}
