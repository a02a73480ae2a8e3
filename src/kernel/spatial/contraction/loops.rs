//! The depth as the three nested loops of an assembly kernel.

use super::{Axis, FILTER, SOURCE};

#[repr(C)]
pub(super) struct Loop {
    /// What a turn adds to the addresses, beyond what the loops inside it have added.
    source_bytes: isize,
    filter_bytes: isize,
    count: usize,
}

/// The innermost comes first. Only the last may have no turns.
#[inline(always)]
pub(super) fn loops([outer, middle, inner]: &[Axis; 3]) -> [Loop; 3] {
    let around = |axis: &Axis, inside: &Axis| {
        let bytes = |operand: usize| {
            axis.strides[operand].wrapping_sub(inside.strides[operand].wrapping_mul(inside.count as isize))
                << 2
        };
        Loop { source_bytes: bytes(SOURCE), filter_bytes: bytes(FILTER), count: axis.count }
    };
    [around(inner, &Axis::default()), around(middle, inner), around(outer, middle)]
}
