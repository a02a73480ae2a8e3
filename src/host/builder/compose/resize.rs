//! Ops that read an axis at places that are known in advance: resizing, and padding with copies.

use crate::DType;
use crate::graph::op::{Attributes, Named};
use crate::host::builder::Builder;
use crate::host::error::{Result, malformed};
use crate::ops::attributes::Axis;
use crate::ops::binary::{ADD, MUL};
use crate::ops::lookup::INDEX_SELECT;
use crate::ops::reduce::SUM;
use crate::ops::views::FLIP;
use std::format;
use std::vec::Vec;

/// What lies beyond the ends of `a b c`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Border {
    /// `c b | a b c | b a`
    Reflect,
    /// `a a | a b c | c c`
    Replicate,
    /// `b c | a b c | a b`
    Wrap,
}

const LONGEST_PICKED: usize = 128;

impl Builder {
    /// Replaces an axis with those of `shape`, whose elements in order are the axis's at `index_of` their place.
    pub fn pick(
        &mut self,
        x: usize,
        axis: usize,
        shape: &[usize],
        index_of: impl Fn(usize) -> usize,
    ) -> Result<usize> {
        let last = self.shape(x)[axis] - 1;
        let indices = self.table("indices", shape, |place| index_of(place).min(last) as i32)?;
        self.push(&INDEX_SELECT, &[x, indices], Axis { axis: axis as i32 }.words())
    }

    /// Gives an axis this length. Each place is the sum of `taps` elements, whose index and weight `tap(place, number)` gives.
    pub fn blend(
        &mut self,
        x: usize,
        axis: usize,
        length: usize,
        taps: usize,
        tap: impl Fn(usize, usize) -> (usize, f32),
    ) -> Result<usize> {
        /// Up to here, adding one tap at a time takes few nodes, and it needs less RAM.
        const FEW_TAPS: usize = 4;
        let after = std::vec![1; self.rank(x) - 1 - axis];
        let weighted = |to: &mut Self, shape: &[usize], first: usize| {
            let at = |index: usize| tap(index % length, first + index / length);
            let picked = to.pick(x, axis, shape, |index| at(index).0)?;
            let weights = to.table("weights", &[shape, &after].concat(), |index| at(index).1)?;
            to.push(&MUL, &[picked, weights], Attributes::NONE)
        };
        if taps > FEW_TAPS {
            let terms = weighted(self, &[taps, length], 0)?;
            return self.reduce(&SUM, terms, &[axis as i32], false);
        }
        (1..taps).try_fold(weighted(self, &[length], 0)?, |sum, number| {
            let term = weighted(self, &[length], number)?;
            self.push(&ADD, &[sum, term], Attributes::NONE)
        })
    }

    /// Gives an axis this length by linear interpolation, where `source` says what fractional index a place stands for.
    pub fn interpolate(
        &mut self,
        x: usize,
        axis: usize,
        length: usize,
        source: impl Fn(usize) -> f32,
    ) -> Result<usize> {
        let last = (self.shape(x)[axis] - 1) as f32;
        self.blend(x, axis, length, 2, |place, number| {
            let at = source(place).clamp(0.0, last);
            let fraction = at - libm::floorf(at);
            (at as usize + number, [1.0 - fraction, fraction][number])
        })
    }

    /// Pads an axis with its own elements.
    pub fn extend(
        &mut self,
        x: usize,
        axis: usize,
        [before, after]: [usize; 2],
        border: Border,
    ) -> Result<usize> {
        if before == 0 && after == 0 {
            return Ok(x);
        }
        let length = self.shape(x)[axis];
        let total = before.checked_add(after).and_then(|sides| sides.checked_add(length));
        let total =
            total.ok_or_else(|| malformed(format!("the padding {:?} is too large", [before, after])))?;
        // A long axis is joined to its mirrored ends, which needs no table as long as itself.
        if matches!(border, Border::Reflect)
            && self.dtype(x) == DType::F32
            && length > LONGEST_PICKED.max(before).max(after)
        {
            let mut parts = Vec::from([x]);
            for (place, first, count) in [(1, length - 1 - after, after), (0, 1, before)] {
                if count > 0 {
                    let end = self.slice(x, axis, [first as isize, (first + count) as isize, 1])?;
                    parts.insert(place, self.push(&FLIP, &[end], Axis { axis: axis as i32 }.words())?);
                }
            }
            return self.concat(&parts, axis as i32);
        }
        self.pick(x, axis, &[total], |place| {
            let (index, length) = (place as i64 - before as i64, length as i64);
            (match border {
                Border::Replicate => index.max(0),
                Border::Wrap => index.rem_euclid(length),
                Border::Reflect => {
                    (length - 1) - (index.rem_euclid((2 * length - 2).max(1)) - (length - 1)).abs()
                }
            }) as usize
        })
    }
}
