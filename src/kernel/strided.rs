//! The one strided loop. It broadcasts its operands, merges axes, and hands out rows.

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

struct Axis {
    /// 1 once it is merged into a faster one.
    length: usize,
    steps: [isize; MAX_OPERANDS],
    /// How far the walk has come along it.
    index: usize,
}

impl Axis {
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

/// Calls `visit` on rows that together cover the operands' broadcast shape once, in the memory order
/// of the first operand. The order depends on the layouts alone, so it is the same on every core.
///
/// Shapes align at their last axes and must be compatible. Bit `i` of `skipped` leaves out the `i`th
/// axis from the end, so that the caller can loop over it: its lengths need not agree, and may be 0.
#[inline(always)]
pub(crate) fn rows(operands: &[&RawTensor], skipped: u8, visit: &mut impl FnMut(&Row)) {
    visit_rows(operands, skipped, visit)
}

/// The one copy of `rows`.
pub(crate) fn visit_rows(operands: &[&RawTensor], skipped: u8, visitor: &mut dyn Visit) {
    let mut row = Row::SINGLE;
    let mut rank = 0;
    for (data, tensor) in row.data.iter_mut().zip(operands) {
        *data = tensor.first();
        rank = rank.max(tensor.desc.rank);
    }
    let mut axes = heapless::Vec::<Axis, MAX_RANK>::new();
    for back in (0..usize::from(rank)).filter(|back| skipped >> back & 1 == 0) {
        let mut axis = Axis { length: 1, steps: [0; MAX_OPERANDS], index: 0 };
        for (step, RawTensor { desc: layout, .. }) in axis.steps.iter_mut().zip(operands) {
            let at = usize::from(layout.rank).wrapping_sub(back + 1);
            if at < MAX_RANK && layout.shape[at] != 1 {
                (axis.length, *step) = (layout.shape[at], layout.strides[at] << layout.size_shift());
            }
        }
        match axis.length {
            0 => return,
            1 => {}
            _ => insert_in_order(&mut axes, axis),
        }
    }
    let mut outer = &mut axes[..];
    merge(outer);
    if let Some(inner) = outer.split_off_first_mut() {
        (row.count, row.steps) = (inner.length, inner.steps);
    }
    'rows: loop {
        visitor.visit(&row);
        for axis in outer.iter_mut().filter(|axis| axis.length != 1) {
            axis.index += 1;
            let carries = axis.index == axis.length;
            row.advance(&axis.steps, if carries { 1 - axis.length as isize } else { 1 });
            if !carries {
                continue 'rows;
            }
            axis.index = 0;
        }
        return;
    }
}

#[inline(always)]
fn insert_in_order(axes: &mut heapless::Vec<Axis, MAX_RANK>, mut axis: Axis) {
    let pace = axis.pace();
    for known in axes.iter_mut().filter(|known| pace < known.pace()) {
        core::mem::swap(known, &mut axis);
    }
    // There is room for every axis.
    let _ = axes.push(axis);
}

/// Joins each run of axes that continue one another into the first of them.
#[inline(always)]
fn merge(axes: &mut [Axis]) {
    let Some((mut faster, rest)) = axes.split_first_mut() else { return };
    for axis in rest {
        if faster.is_continued_by(axis) {
            faster.length *= core::mem::replace(&mut axis.length, 1);
        } else {
            faster = axis;
        }
    }
}

/// Calls `visit` with each operand's address at every position that `rows` covers.
#[inline(always)]
pub(crate) fn positions(
    operands: &[&RawTensor],
    skipped: u8,
    visit: &mut impl FnMut(&[*mut u8; MAX_OPERANDS]),
) {
    each_position(operands, skipped, &mut { Row::SINGLE }, &mut |position: &Row| visit(&position.data));
}

/// Visits `lane`, moved to every position that `rows` covers.
pub(crate) fn each_position(operands: &[&RawTensor], skipped: u8, lane: &mut Row, visitor: &mut dyn Visit) {
    rows(operands, skipped, &mut |row| {
        lane.data = row.data;
        for _ in 0..row.count {
            visitor.visit(lane);
            lane.advance(&row.steps, 1);
        }
    });
}

/// The bit of `skipped` for axis `axis` of `tensor`.
#[inline]
pub(crate) fn skip_bit(tensor: &RawTensor, axis: usize) -> u8 {
    1 << (tensor.desc.rank() - 1 - axis)
}
