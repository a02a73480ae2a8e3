//! The one strided loop. It broadcasts its operands, merges axes, and hands out rows.

use super::step::numbers;
use crate::MAX_RANK;
use crate::tensor::RawTensor;

pub(crate) const MAX_OPERANDS: usize = 4;

/// `count` evenly spaced elements of each operand.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub count: usize,
    pub data: [*mut u8; MAX_OPERANDS],
    /// In bytes; 0 where an operand is broadcast.
    pub steps: [isize; MAX_OPERANDS],
}

impl Row {
    /// One element, with no addresses yet.
    pub const SINGLE: Self =
        Self { count: 1, data: [core::ptr::null_mut(); MAX_OPERANDS], steps: [0; MAX_OPERANDS] };

    /// The address of an operand's element.
    #[inline(always)]
    pub fn at<T>(&self, operand: usize, index: usize) -> *mut T {
        self.data[operand].wrapping_offset(self.steps[operand].wrapping_mul(index as isize)).cast()
    }

    /// Moves each operand on by `times` its step.
    #[inline(always)]
    pub fn advance(&mut self, steps: &[isize; MAX_OPERANDS], times: isize) {
        let moved = |operand: usize| self.data[operand].wrapping_offset(steps[operand].wrapping_mul(times));
        self.data = [moved(0), moved(1), moved(2), moved(3)];
    }

    /// Whether the first `operands` operands each hold consecutive elements of type `T`.
    #[inline(always)]
    pub fn is_dense<T>(&self, operands: usize) -> bool {
        let dense = |operand: usize| operand >= operands || self.steps[operand] == size_of::<T>() as isize;
        dense(0) && dense(1) && dense(2) && dense(3)
    }
}

numbers! {
    /// One loop of a walk.
    pub(crate) struct Axis {
        pub length: usize,
        /// In bytes, for each operand.
        pub steps: [isize; MAX_OPERANDS],
    }
}

/// A walk's loops, the innermost first. None is a single element, and a first one of length 0 is no element.
///
/// cbindgen:ignore
pub(crate) type Axes = heapless::Vec<Axis, MAX_RANK>;

impl Axis {
    pub const SINGLE: Self = Self { length: 1, steps: [0; MAX_OPERANDS] };

    /// Orders axes from fastest to slowest. Those along which the first operand stands still go last.
    #[inline(always)]
    fn pace(&self) -> usize {
        self.steps[0].unsigned_abs().wrapping_sub(1)
    }

    /// Whether one step along `slower` is as far as this whole axis, in every operand.
    #[inline(always)]
    fn is_continued_by(&self, slower: &Self) -> bool {
        let continues =
            |operand: usize| self.steps[operand].wrapping_mul(self.length as isize) == slower.steps[operand];
        continues(0) && continues(1) && continues(2) && continues(3)
    }
}

/// Stands in for `dyn FnMut(&Row)`, whose table would link a second copy of each closure for `FnOnce`.
pub(crate) trait Visit {
    fn visit(&mut self, row: &Row);
}

impl<F: FnMut(&Row)> Visit for F {
    fn visit(&mut self, row: &Row) {
        self(row)
    }
}

/// Adds the loops that cover the operands' broadcast shape once, in the memory order of the first operand. They
/// depend on the layouts alone, so the order is the same on every core. An empty shape replaces all that `axes` held.
///
/// Shapes align at their last axes and must be compatible. Bit `i` of `skipped` leaves out the `i`th
/// axis from the end, so that the caller can loop over it: its lengths need not agree, and may be 0.
#[inline(never)]
pub(crate) fn push_axes(axes: &mut Axes, operands: &[&RawTensor], skipped: u8) {
    let first = axes.len();
    let rank = operands.iter().fold(0, |rank, tensor| usize::from(tensor.desc.rank).max(rank));
    for back in 0..rank {
        if usize::from(skipped) >> back & 1 != 0 {
            continue;
        }
        let mut axis = Axis { length: 1, steps: [0; MAX_OPERANDS] };
        for (step, RawTensor { desc: layout, .. }) in axis.steps.iter_mut().zip(operands) {
            let at = usize::from(layout.rank).wrapping_sub(back + 1);
            if at < MAX_RANK && layout.shape[at] != 1 {
                (axis.length, *step) = (layout.shape[at], layout.strides[at] << layout.size_shift());
            }
        }
        if axis.length == 0 {
            axes.clear();
        }
        if axis.length != 1 {
            // There is room for every axis.
            let _ = axes.push(axis);
        }
        if axis.length == 0 {
            return;
        }
    }
    if let Some(added @ [_, _, ..]) = axes.get_mut(first..) {
        let count = arrange(added);
        axes.truncate(first + count);
    }
}

/// Sorts the axes by pace, joins each run of them that continue one another, and gives how many are left.
#[inline(never)]
fn arrange(axes: &mut [Axis]) -> usize {
    let mut rest = &mut *axes;
    while let [faster, slower, ..] = rest {
        if slower.pace() < faster.pace() {
            core::mem::swap(faster, slower);
            rest = axes;
        } else {
            rest = &mut rest[1..];
        }
    }
    let mut last = 0;
    for next in 1..axes.len() {
        // Word by word, since a copy of the whole would link `memmove`.
        let Axis { length, steps: [a, b, c, d] } = axes[next];
        let Some([faster, following]) = axes.get_mut(last..last + 2) else { break };
        *following = Axis { length, steps: [a, b, c, d] };
        if faster.is_continued_by(following) {
            // Only the axes of an empty tensor can overflow, and nothing walks those.
            faster.length = faster.length.wrapping_mul(length);
        } else {
            last += 1;
        }
    }
    last + 1
}

/// A row this long is worth the cost of starting it.
const LONG_ROW: usize = 32;
/// A row that crosses more elements than this would push the next one's out of a cache.
const CACHED: usize = 1 << 16;

/// Makes a longer axis the innermost, if the rows are short. It is for work whose order is free.
#[inline(never)]
pub(crate) fn lengthen_rows(axes: &mut [Axis]) {
    let Some((inner, others)) = axes.split_first_mut() else { return };
    for other in others {
        if inner.length >= LONG_ROW {
            return;
        }
        // Firmware has no tensor that large. Starting a row costs a host more than a few passes over memory do.
        let fits = cfg!(target_os = "none") || inner.length <= 4 || other.length <= CACHED / inner.length;
        if other.length > inner.length && fits {
            core::mem::swap(inner, other);
        }
    }
}

/// Visits the rows that `axes` cover, from the operands' first elements.
#[inline(never)]
pub(crate) fn walk(axes: &[Axis], data: &[*mut u8; MAX_OPERANDS], visitor: &mut dyn Visit) {
    let inner = axes.first().unwrap_or(&Axis::SINGLE);
    if inner.length == 0 {
        return;
    }
    let mut row = Row { count: inner.length, data: *data, steps: inner.steps };
    visitor.visit(&row);
    if axes.len() < 2 {
        return;
    }
    let (mut indices, mut place) = ([0; MAX_RANK - 1], 0);
    while let (Some(axis), Some(index)) = (axes.get(place + 1), indices.get_mut(place)) {
        *index += 1;
        let carries = *index == axis.length;
        row.advance(&axis.steps, if carries { 1 - axis.length as isize } else { 1 });
        if carries {
            (*index, place) = (0, place + 1);
        } else {
            visitor.visit(&row);
            place = 0;
        }
    }
}

/// Calls `visit` with the operands' addresses at each element that `axes` cover.
#[inline(always)]
pub(crate) fn each_position(
    axes: &[Axis],
    data: &[*mut u8; MAX_OPERANDS],
    mut visit: impl FnMut(&[*mut u8; MAX_OPERANDS]),
) {
    walk(axes, data, &mut |&row: &Row| {
        let mut position = row;
        for _ in 0..row.count {
            visit(&position.data);
            position.advance(&row.steps, 1);
        }
    });
}

/// Finds the loops over `operands` and walks them in any order, for a call that is only ever eager.
#[inline(always)]
pub(crate) fn rows(operands: &[&RawTensor], skipped: u8, visit: &mut impl FnMut(&Row)) {
    visit_rows(operands, skipped, visit)
}

/// The one copy of `rows`.
pub(crate) fn visit_rows(operands: &[&RawTensor], skipped: u8, visitor: &mut dyn Visit) {
    let (mut axes, mut data) = (Axes::new(), [core::ptr::null_mut(); MAX_OPERANDS]);
    push_axes(&mut axes, operands, skipped);
    lengthen_rows(&mut axes);
    data.iter_mut().zip(operands).for_each(|(data, tensor)| *data = tensor.first());
    walk(&axes, &data, visitor);
}

/// As `rows`, with the operands' addresses at every position.
#[inline(always)]
pub(crate) fn positions(
    operands: &[&RawTensor],
    skipped: u8,
    visit: &mut impl FnMut(&[*mut u8; MAX_OPERANDS]),
) {
    rows(operands, skipped, &mut |row| {
        (0..row.count).for_each(|index| visit(&core::array::from_fn(|operand| row.at(operand, index))));
    });
}

/// The bit of `skipped` for axis `axis` of `tensor`.
#[inline]
pub(crate) fn skip_bit(tensor: &RawTensor, axis: usize) -> u8 {
    1 << (tensor.desc.rank() - 1 - axis)
}
