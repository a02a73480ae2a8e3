//! Short groups, taken four at a time, so that they share the cost of setting up each loop.
//!
//! A group has the same bits whether it is taken alone or beside others.

use super::groups::{Group, Groups};
use super::total::{LONG_PART, PART, Total};
use crate::error::Result;
use crate::kernel::arch::{Four, Lanes, Two};
use crate::kernel::dense;
use crate::kernel::image::{repeat, times};
use crate::kernel::step::Work;
use crate::kernel::strided::{self, Axis, MAX_OPERANDS, Row};
use core::marker::PhantomData;

/// A value for each of several groups.
pub(crate) trait Abreast: Lanes {
    /// Calls `value` with each lane's index, in order, from `first`.
    fn from_fn(first: usize, value: &impl Fn(usize) -> f32) -> Self;
    /// Calls `visit` with each lane's index and value, in order, from `first`.
    fn each(self, first: usize, visit: &impl Fn(usize, f32));
    fn zip(self, other: Self, formula: &impl Fn(f32, f32) -> f32) -> Self;
    fn sum(self) -> f32;
}

impl Abreast for f32 {
    #[inline(always)]
    fn from_fn(first: usize, value: &impl Fn(usize) -> f32) -> Self {
        value(first)
    }

    #[inline(always)]
    fn each(self, first: usize, visit: &impl Fn(usize, f32)) {
        visit(first, self)
    }

    #[inline(always)]
    fn zip(self, other: Self, formula: &impl Fn(f32, f32) -> f32) -> Self {
        formula(self, other)
    }

    #[inline(always)]
    fn sum(self) -> f32 {
        self
    }
}

impl<V: Abreast> Abreast for Two<V> {
    #[inline(always)]
    fn from_fn(first: usize, value: &impl Fn(usize) -> f32) -> Self {
        Two(V::from_fn(first, value), V::from_fn(first + V::WIDTH, value))
    }

    #[inline(always)]
    fn each(self, first: usize, visit: &impl Fn(usize, f32)) {
        self.0.each(first, visit);
        self.1.each(first + V::WIDTH, visit);
    }

    #[inline(always)]
    fn zip(self, other: Self, formula: &impl Fn(f32, f32) -> f32) -> Self {
        Two(self.0.zip(other.0, formula), self.1.zip(other.1, formula))
    }

    #[inline(always)]
    fn sum(self) -> f32 {
        self.add_halves().sum()
    }
}

/// The operands' elements at one place in each of `V::WIDTH` groups.
///
/// # Safety
/// An operand that is read holds live f32 values, and one that is written is writable.
#[derive(Clone, Copy)]
pub(crate) struct Place<V> {
    /// Those of the first group.
    data: [*mut u8; MAX_OPERANDS],
    /// Bytes from one group to the next.
    across: [isize; MAX_OPERANDS],
    lanes: PhantomData<V>,
}

impl<V: Abreast> Place<V> {
    #[inline(always)]
    fn lane(&self, operand: usize, lane: usize) -> *mut f32 {
        self.data[operand].wrapping_offset(times(lane, self.across[operand])).cast()
    }

    #[inline(always)]
    pub unsafe fn get(&self, operand: usize) -> V {
        // SAFETY: each lane is one of the groups, whose elements are live.
        V::from_fn(0, &|lane| unsafe { *self.lane(operand, lane) })
    }

    #[inline(always)]
    pub unsafe fn set(&self, operand: usize, values: V) {
        // SAFETY: each lane is one of the groups, whose elements are writable.
        values.each(0, &|lane, value| unsafe { *self.lane(operand, lane) = value })
    }

    /// Adds one group's term after another, so they may share an element.
    #[inline(always)]
    pub unsafe fn add_to(&self, operand: usize, terms: V) {
        // SAFETY: each lane is one of the groups, whose elements are writable.
        terms.each(0, &|lane, term| unsafe { *self.lane(operand, lane) += term })
    }

    #[inline(always)]
    fn advance(&mut self, steps: &[isize; MAX_OPERANDS]) {
        let moved = |operand: usize| self.data[operand].wrapping_offset(steps[operand]);
        self.data = [moved(0), moved(1), moved(2), moved(3)];
    }
}

/// One group or several, so that a formula is written once for both.
pub(crate) trait Members<V: Abreast> {
    /// The elements in a group.
    fn count(&self) -> usize;
    fn first(&self) -> Place<V>;
    fn each(&self, visit: impl FnMut(&Place<V>));
    fn total<W: Lanes>(&self, term: impl FnMut(&Place<V>) -> W) -> Total<W>;
}

/// `V::WIDTH` groups that each lie along one axis, which is not empty.
pub(crate) struct Block<V> {
    first: Place<V>,
    along: Axis,
}

impl<V: Abreast> Members<V> for Block<V> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.along.length
    }

    #[inline(always)]
    fn first(&self) -> Place<V> {
        self.first
    }

    #[inline(always)]
    fn each(&self, mut visit: impl FnMut(&Place<V>)) {
        let mut place = self.first;
        repeat(
            self.along.length,
            #[inline(always)]
            || {
                visit(&place);
                place.advance(&self.along.steps);
            },
        );
    }

    /// In the order of `Total::add_each`. An infinity may turn into NaN.
    #[inline(always)]
    fn total<W: Lanes>(&self, mut term: impl FnMut(&Place<V>) -> W) -> Total<W> {
        if self.along.length > PART {
            return self.add_parts(Total::new(), term);
        }
        let (mut place, zero) = (self.first, W::splat(0.0));
        let mut sum = zero.add(term(&place));
        for _ in 1..self.along.length {
            place.advance(&self.along.steps);
            sum = sum.add(term(&place));
        }
        Total { sum, lost: zero }
    }
}

impl<V: Abreast> Block<V> {
    /// Adds `term` of each place to `total`, a part at a time.
    #[inline(always)]
    fn add_parts<W: Lanes>(&self, mut total: Total<W>, mut term: impl FnMut(&Place<V>) -> W) -> Total<W> {
        let (mut place, mut left) = (self.first, self.along.length);
        while left != 0 {
            let (mut part, count) = (W::splat(0.0), left.min(PART));
            repeat(
                count,
                #[inline(always)]
                || {
                    part = part.add(term(&place));
                    place.advance(&self.along.steps);
                },
            );
            total.add_finite(part);
            left -= count;
        }
        total
    }

    /// The sum of operand 0, in the order of `Total::add_row`. An infinity may turn into NaN.
    ///
    /// # Safety
    /// Operand 0 holds live f32 values.
    #[inline(always)]
    pub unsafe fn sum(&self) -> Total<V> {
        #[inline(never)]
        unsafe fn long_part(x: *const f32, step: isize) -> f32 {
            // SAFETY: the caller vouches for the part.
            unsafe { dense::sum_of_sixteen_apart(x, step) }
        }
        // SAFETY: the groups hold f32 elements, and `rest` is always the end of the block.
        unsafe {
            let element = {
                #[inline(always)]
                |place: &Place<V>| place.get(0)
            };
            if self.along.length <= PART {
                return self.total(element);
            }
            let (mut total, mut rest, step) = (Total::new(), Self { ..*self }, self.along.steps[0]);
            while rest.along.length >= LONG_PART {
                total.add_finite(match V::WIDTH {
                    1 => V::splat(dense::sum_of_sixteen_apart(rest.first.lane(0, 0), step)),
                    _ => V::from_fn(0, &|lane| long_part(rest.first.lane(0, lane), step)),
                });
                rest.first.advance(&[times(LONG_PART, step), 0, 0, 0]);
                rest.along.length -= LONG_PART;
            }
            rest.add_parts(total, element)
        }
    }

    /// The mean of operand 0, what that lacks of the exact one, and the sum of the squared deviations, which is not
    /// finite if anything overflowed. `share` is 1 over the count.
    ///
    /// # Safety
    /// Operand 0 holds live f32 values.
    #[inline(always)]
    pub unsafe fn moments(&self, share: f32) -> [V; 3] {
        // SAFETY: it is each group's first element.
        let (origin, zero, share) = (unsafe { self.first.get(0) }, V::splat(0.0), V::splat(share));
        // Measured from one of them, equal values have that very mean. The second pass measures this one's error.
        let (mut place, mut offsets, mut deviations) = (self.first, zero, zero);
        for _ in 1..self.along.length {
            place.advance(&self.along.steps);
            // SAFETY: it has moved less than the length of the groups.
            offsets = offsets.add(unsafe { place.get(0) }.sub(origin));
        }
        let mean = origin.add(offsets.mul(share));
        let Total { sum, .. } = self.total(
            #[inline(always)]
            |place| {
                // SAFETY: `total` visits only places in the groups.
                let deviation = unsafe { place.get(0) }.sub(mean);
                deviations = deviations.add(deviation);
                deviation.mul(deviation)
            },
        );
        let residual = deviations.mul(share);
        // Squares that underflow can leave a sum just below 0.
        [mean, residual, sum.zip(deviations.mul(residual), &|sum, excess| (sum - excess).abs())]
    }
}

impl Place<f32> {
    #[inline(always)]
    fn in_row(row: &Row, index: usize) -> Self {
        let data = [row.at(0, index), row.at(1, index), row.at(2, index), row.at(3, index)];
        Self { data, across: [0; MAX_OPERANDS], lanes: PhantomData }
    }
}

impl Members<f32> for Group<'_> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn first(&self) -> Place<f32> {
        Place::in_row(&Row { data: *self.data, ..Row::SINGLE }, 0)
    }

    #[inline(always)]
    fn each(&self, mut visit: impl FnMut(&Place<f32>)) {
        self.rows(&mut |&row| (0..row.count).for_each(|index| visit(&Place::in_row(&row, index))));
    }

    #[inline(always)]
    fn total<W: Lanes>(&self, mut term: impl FnMut(&Place<f32>) -> W) -> Total<W> {
        let mut total = Total::new();
        self.rows(&mut |&row| total.add_each(row.count, |index| term(&Place::in_row(&row, index))));
        total
    }
}

/// What a kernel does with each group. `index` counts the groups that came before.
///
/// # Safety
/// The groups are those of a step that was prepared for the job's kernel.
pub(crate) trait Job: Copy {
    /// The most elements in a group that goes into a block.
    const LONGEST: usize;
    /// The operands' steps from group to group that a block of four needs, since constants make a quicker loop. An
    /// absent operand's stand-in suits any.
    const ACROSS: [Option<isize>; MAX_OPERANDS] = [None; MAX_OPERANDS];

    /// Whether what the job holds allows blocks of four.
    fn takes_four(&self) -> bool {
        true
    }

    /// Gives false, and writes nothing, to leave the groups to `group`, as when a sum overflows.
    unsafe fn block<V: Abreast>(&self, block: &Block<V>, index: usize) -> bool;
    unsafe fn group(&self, group: &Group, index: usize);
}

impl Groups {
    /// Does a job on every group, starting from `data`. Those along one axis come in its order.
    ///
    /// # Safety
    /// As for `Job`.
    #[inline(always)]
    pub unsafe fn run<J: Job>(&self, work: &Work, data: &[*mut u8; MAX_OPERANDS], job: &J) -> Result<()> {
        let ((within, between), mut index) = (self.split(work), 0);
        // SAFETY: the rows hold the first element of each group.
        strided::walk(between, data, &mut |row: &Row| unsafe {
            let is_short = within.len() <= 1 && self.count <= J::LONGEST;
            let along = within.first().unwrap_or(&Axis::SINGLE);
            let suits =
                |at: usize| J::ACROSS[at].is_none_or(|step| step == row.steps[at] || work.data[at].is_null());
            let takes_four = is_short && job.takes_four() && suits(0) && suits(1) && suits(2) && suits(3);
            let mut rest = *row;
            while rest.count != 0 {
                if takes_four && rest.count >= Four::WIDTH {
                    take_blocks::<Four, J>(job, &mut rest, along, &mut index);
                }
                if is_short && rest.count != 0 {
                    take_blocks::<f32, J>(job, &mut rest, along, &mut index);
                }
                if rest.count != 0 {
                    job.group(&Group { axes: within, data: &rest.data, count: self.count }, index);
                    rest.advance(&row.steps, 1);
                    (rest.count, index) = (rest.count - 1, index + 1);
                }
            }
        });
        Ok(())
    }
}

/// Takes whole blocks off `rest`, until the job refuses one.
#[inline(never)]
unsafe fn take_blocks<V: Abreast, J: Job>(job: &J, rest: &mut Row, &along: &Axis, index: &mut usize) {
    let (job, Row { count, data, steps }, start) = (*job, *rest, *index);
    let step = |operand: usize| J::ACROSS[operand].unwrap_or(steps[operand]);
    let mut first = Place::<V> { data, across: [step(0), step(1), step(2), step(3)], lanes: PhantomData };
    let (whole, mut done) = (count - count % V::WIDTH, 0);
    let stride = |operand: usize| match J::ACROSS[operand] {
        Some(0) if V::WIDTH > 1 => 0,
        _ => times(V::WIDTH, steps[operand]),
    };
    // SAFETY: the row holds the first element of each of these groups.
    while done != whole && unsafe { job.block(&Block { first, along }, start + done) } {
        first.advance(&[stride(0), stride(1), stride(2), stride(3)]);
        done += V::WIDTH;
    }
    rest.advance(&{ rest.steps }, done as isize);
    (rest.count, *index) = (rest.count - done, *index + done);
}
