//! Index spaces: axes along which several addresses move together.

use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::gpu::kernels::Arguments;
use std::vec::Vec;

/// The roles of what moves along an axis, in the order of `Place` in the kernels. Role 4 is operand d.
pub(super) const OUT: usize = 0;
pub(super) const A: usize = 1;
pub(super) const B: usize = 2;
pub(super) const C: usize = 3;
pub(super) const POSITION: usize = 5;
pub(super) const ROW: usize = 6;
pub(super) const COLUMN: usize = 7;

pub(super) type Place = [isize; 8];

/// A place with these entries, and 0 in the others.
pub(super) fn place(entries: &[(usize, isize)]) -> Place {
    let mut place = [0; 8];
    entries.iter().for_each(|&(role, value)| place[role] = value);
    place
}

#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub length: usize,
    pub strides: Place,
}

impl Axis {
    pub const SINGLE: Self = Self { length: 1, strides: [0; 8] };

    pub fn new(length: usize, strides: &[(usize, isize)]) -> Self {
        Self { length, strides: place(strides) }
    }
}

/// Axes, slowest first, and where they start.
pub(super) struct Walk {
    pub origin: Place,
    pub axes: Vec<Axis>,
}

impl Walk {
    /// Over `shape`, to which the result and the operands, from `A` on, broadcast.
    pub fn new(shape: &[usize], out: &Descriptor, operands: &[Descriptor]) -> Self {
        let mut axes: Vec<_> = shape.iter().map(|&length| Axis::new(length, &[])).collect();
        let mut origin = [0; 8];
        for (role, view) in core::iter::once(out).chain(operands).enumerate() {
            origin[role] = view.offset as isize;
            for (axis, (&length, &stride)) in
                axes.iter_mut().rev().zip(view.shape().iter().zip(view.strides()).rev())
            {
                axis.strides[role] = if length == 1 { 0 } else { stride };
            }
        }
        Self { origin, axes }
    }

    /// The axes along which the result moves, and those that fold into one element of it.
    pub fn split(&self) -> (Vec<Axis>, Vec<Axis>) {
        self.axes.iter().partition(|axis| axis.strides[OUT] != 0)
    }
}

/// The number of items.
pub(super) fn size(axes: &[Axis]) -> usize {
    axes.iter().fold(1, |size, axis| size.saturating_mul(axis.length))
}

/// The same items in the same order, on as few axes as possible, and at least one.
pub(super) fn coalesce(axes: &[Axis]) -> Vec<Axis> {
    if size(axes) <= 1 {
        return Vec::from([Axis::new(size(axes), &[])]);
    }
    let mut merged: Vec<Axis> = Vec::new();
    for &axis in axes.iter().filter(|axis| axis.length != 1) {
        match merged.last_mut() {
            Some(outer)
                if outer.strides == axis.strides.map(|stride| stride.wrapping_mul(axis.length as isize)) =>
            {
                *outer = Axis { length: outer.length.saturating_mul(axis.length), ..axis };
            }
            _ => merged.push(axis),
        }
    }
    merged
}

/// How far apart the fastest axis puts the elements of an operand.
pub(super) fn pitch(axes: &[Axis], role: usize) -> usize {
    let fastest = axes.iter().rfind(|axis| axis.length > 1);
    fastest.map_or(usize::MAX, |axis| axis.strides[role].unsigned_abs())
}

/// A count for a kernel, with room to round it up.
pub(super) fn count(value: usize) -> Result<i32> {
    require(value <= i32::MAX as usize - (1 << 20), Error::Overflow).map(|()| value as i32)
}

impl Arguments {
    /// Addresses are cut to 32 bits, which hold every one that a kernel uses.
    pub(super) fn walking(mut self, origin: &Place, groups: &[&[Axis]]) -> Result<Self> {
        self.origin = origin.map(|address| address as i32);
        let mut end = 0;
        for (number, group) in groups.iter().enumerate() {
            self.sizes[number] = count(size(group))?;
            for axis in coalesce(group).iter().rev() {
                let packed = self.axes.get_mut(end).ok_or(Error::Rank)?;
                (packed.length, packed.strides) =
                    (axis.length as i32, axis.strides.map(|stride| stride as i32));
                end += 1;
            }
            self.ends[number] = end as i32;
        }
        Ok(self)
    }
}
