//! Splits tensors into groups: the elements that differ only along some of the axes.

use super::total::{SHRINK, Squares, Total};
use crate::MAX_RANK;
use crate::kernel::arch::{Lanes, Two};
use crate::kernel::strided;
use crate::kernel::strided::{MAX_OPERANDS, Row};
use crate::tensor::RawTensor;

/// The operands' elements in one group. Operand 0 is `x`, and the others broadcast to it.
pub(crate) struct Group<'a> {
    operands: &'a [&'a RawTensor],
    /// A bit for each axis within a group, counted from the last.
    within: u8,
    /// The number of elements.
    pub count: usize,
    /// Bytes from each operand's first element to the group's.
    shifts: [isize; MAX_OPERANDS],
    /// The first group's row, if it has only one.
    pub only_row: Option<Row>,
}

/// Where a group's values lie, and how widely.
#[derive(Clone, Copy)]
pub(crate) struct Moments {
    pub mean: f32,
    /// What `mean` lacks of the exact one.
    pub residual: f32,
    pub variance: Squares,
}

impl<'a> Group<'a> {
    /// `None` if `x` is empty.
    #[inline(always)]
    pub fn first(operands: &'a [&'a RawTensor], within: u8) -> Option<Self> {
        let mut group = Self { operands, within, count: 0, shifts: [0; MAX_OPERANDS], only_row: None };
        if operands.iter().any(|operand| operand.desc.is_empty()) {
            return None;
        }
        strided::rows(operands, !within, &mut |row| {
            group.only_row = (group.count == 0).then_some(*row);
            group.count += row.count;
        });
        Some(group)
    }

    /// Visits this first group and all the others, in row-major order. A walk over them would sit on the
    /// stack under the walks within each.
    #[inline(always)]
    pub fn each(&mut self, mut visit: impl FnMut(&Self)) {
        let (mut steps, mut steps_left) = ([0; MAX_OPERANDS], 0);
        for number in 0..self.operands[0].desc.len() / self.count.max(1) {
            if steps_left == 0 {
                steps_left = self.move_to(number, &mut steps);
            } else {
                let moved = |operand: usize| self.shifts[operand] + steps[operand];
                self.shifts = [moved(0), moved(1), moved(2), moved(3)];
            }
            steps_left -= 1;
            visit(self);
        }
    }

    /// Moves to the group that starts a line along the last axis that tells groups apart. Gives that axis's
    /// length, and its `steps`.
    #[inline(never)]
    fn move_to(&mut self, mut number: usize, steps: &mut [isize; MAX_OPERANDS]) -> usize {
        let mut line = 1;
        self.shifts = [0; MAX_OPERANDS];
        for (back, &length) in self.operands[0].desc.shape().iter().rev().enumerate() {
            if self.within >> back & 1 != 0 || length < 2 {
                continue;
            }
            for ((shift, step), RawTensor { desc, .. }) in
                self.shifts.iter_mut().zip(&mut *steps).zip(self.operands)
            {
                let axis = desc.rank().wrapping_sub(back + 1);
                if axis < MAX_RANK && desc.shape[axis] != 1 {
                    let stride = desc.strides[axis] * size_of::<f32>() as isize;
                    *shift += (number % length) as isize * stride;
                    *step = if line == 1 { stride } else { *step };
                }
            }
            (number, line) = (number / length, if line == 1 { length } else { line });
        }
        line
    }

    /// The address of an operand's first element in the group.
    #[inline(always)]
    pub fn start(&self, operand: usize) -> *mut f32 {
        self.operands[operand].first_f32().wrapping_byte_offset(self.shifts[operand])
    }

    #[inline(always)]
    pub fn rows(&self, visit: &mut impl FnMut(&Row)) {
        self.visit_rows(visit)
    }

    #[inline(never)]
    fn visit_rows(&self, visitor: &mut dyn strided::Visit) {
        let mut shifted = |row: &Row| {
            let mut row = *row;
            row.advance(&self.shifts, 1);
            visitor.visit(&row);
        };
        match &self.only_row {
            Some(row) => shifted(row),
            None => strided::rows(self.operands, !self.within, &mut shifted),
        }
    }

    /// The sum of `term` of each element's row and index.
    #[inline(always)]
    pub fn total<V: Lanes>(&self, term: impl Fn(&Row, usize) -> V) -> Total<V> {
        let mut total = Total::new();
        self.rows(&mut |&row| total.add_each(row.count, |index| term(&row, index)));
        total
    }

    /// # Safety
    /// `x` holds live f32 values.
    pub unsafe fn sum(&self) -> Total {
        let mut total = Total::new();
        // SAFETY: the rows hold elements of `x`.
        self.rows(&mut |row| unsafe { total.add_row(row) });
        total
    }

    /// The mean of `x`, even if its sum would overflow.
    ///
    /// # Safety
    /// `x` holds live f32 values.
    pub unsafe fn mean(&self) -> f32 {
        // SAFETY: the rows hold elements of `x`.
        unsafe {
            let total = self.sum();
            if total.sum.is_finite() {
                return total.divided_by(self.count as f32);
            }
            self.total(|row, index| row.get(0, index) * SHRINK).divided_by(self.count as f32) / SHRINK
        }
    }

    /// The mean of `x`, and its squared deviations over `divisor`. The second pass measures the first one's
    /// error too, so equal values have no variance.
    ///
    /// # Safety
    /// `x` holds live f32 values.
    pub unsafe fn moments(&self, divisor: f32) -> Moments {
        let (count, mut residual) = (self.count as f32, 0.0);
        // SAFETY: the contract is the same.
        let mean = unsafe { self.mean() };
        let mut squares = Total::new();
        let Squares(wide) = Squares::of(|unit| {
            let Total { sum: Two(deviations, sum), lost: Two(_, lost) } = self.total(|row, index| {
                // SAFETY: the rows hold elements of `x`.
                let deviation = unsafe { row.get(0, index) } * unit - mean * unit;
                Two(deviation, deviation * deviation)
            });
            let error = deviations / count;
            (squares, residual) = (Total { sum, lost }, error / unit);
            squares.add(-deviations * error);
            squares.sum.relu()
        });
        // Rounding can leave a sum just below 0.
        let variance = Squares(squares.divided_by(divisor).relu().copysign(wide));
        Moments { mean, residual, variance }
    }
}
