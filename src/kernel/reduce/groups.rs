//! Splits tensors into groups: the elements that differ only along some of the axes.

use super::blocks::Members;
use super::total::{SHRINK, Squares, Total};
use crate::error::Result;
use crate::kernel::arch::{Lanes, Two};
use crate::kernel::step::{Work, numbers};
use crate::kernel::strided;
use crate::kernel::strided::{Axes, Axis, MAX_OPERANDS, Row};
use crate::tensor::RawTensor;

numbers! {
    /// How a step's axes fall into groups.
    pub(crate) struct Groups {
        /// How many of the axes lie within a group. They come first.
        within: usize,
        /// The number of elements in a group.
        pub count: usize,
    }
}

impl Groups {
    /// Fills the empty `axes`. Operand 0 is `x`, which is not empty, and the others broadcast to it. `within` has a
    /// bit for each axis within a group, counted from the last.
    #[inline(never)]
    pub fn new(axes: &mut Axes, operands: &[&RawTensor], within: u8) -> Self {
        strided::push_axes(axes, operands, !within);
        strided::lengthen_rows(axes);
        let groups = Self { within: axes.len(), count: axes.iter().map(|axis| axis.length).product() };
        strided::push_axes(axes, operands, within);
        groups
    }

    /// The axes within a group, and those that lead from one to the next.
    #[inline(always)]
    pub fn split<'a>(&self, work: &Work<'a>) -> (&'a [Axis], &'a [Axis]) {
        work.axes.split_at_checked(self.within).unwrap_or_default()
    }

    /// Visits the groups, starting from `data`. Those along one axis come in its order.
    #[inline(always)]
    pub fn each(
        &self,
        work: &Work,
        data: &[*mut u8; MAX_OPERANDS],
        mut visit: impl FnMut(&Group),
    ) -> Result<()> {
        let (within, between) = self.split(work);
        strided::each_position(between, data, |data| visit(&Group { axes: within, data, count: self.count }));
        Ok(())
    }
}

/// The operands' elements in one group.
pub(crate) struct Group<'a> {
    pub(super) axes: &'a [Axis],
    pub(super) data: &'a [*mut u8; MAX_OPERANDS],
    pub count: usize,
}

/// Where a group's values lie, and how widely.
#[derive(Clone, Copy)]
pub(crate) struct Moments {
    pub mean: f32,
    /// What `mean` lacks of the exact one.
    pub residual: f32,
    pub variance: Squares,
}

impl Group<'_> {
    /// The address of an operand's first element in the group.
    #[inline(always)]
    pub fn start(&self, operand: usize) -> *mut f32 {
        self.data[operand].cast()
    }

    #[inline(always)]
    pub fn rows(&self, visit: &mut impl FnMut(&Row)) {
        strided::walk(self.axes, self.data, visit)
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
            self.total(|place| place.get(0) * SHRINK).divided_by(self.count as f32) / SHRINK
        }
    }

    /// The mean of `x`, and its squared deviations over `divisor`. The second pass measures the first one's
    /// error too, so equal values have no variance.
    ///
    /// # Safety
    /// `x` holds live f32 values.
    pub unsafe fn moments(&self, divisor: f32) -> Moments {
        let (count, mut residual) = (self.count as f32, 0.0);
        // SAFETY: `x` holds live f32 values, and `mean` reads nothing else.
        let mean = unsafe { self.mean() };
        let mut squares = Total::new();
        let Squares(wide) = Squares::of(|unit| {
            let Total { sum: Two(deviations, sum), lost: Two(_, lost) } = self.total(|place| {
                // SAFETY: the rows hold elements of `x`.
                let deviation = unsafe { place.get(0) } * unit - mean * unit;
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
