//! Element numbers in logical, row-major order.

use super::{Descriptor, MAX_RANK};

#[derive(Clone, Debug)]
pub(crate) struct Offsets {
    layout: Descriptor,
    index: [usize; MAX_RANK],
    remaining: usize,
}

impl Descriptor {
    /// The number in the buffer of each element, in row-major order of its index.
    pub(crate) fn offsets(&self) -> Offsets {
        Offsets { layout: *self, index: [0; MAX_RANK], remaining: self.len() }
    }
}

impl Iterator for Offsets {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        self.remaining = self.remaining.checked_sub(1)?;
        let layout = &mut self.layout;
        let current = layout.offset;
        for axis in (0..layout.rank()).rev() {
            let (index, stride) = (&mut self.index[axis], layout.strides[axis] as usize);
            *index = index.wrapping_add(1);
            layout.offset = layout.offset.wrapping_add(stride);
            if *index < layout.shape[axis] {
                break;
            }
            layout.offset = layout.offset.wrapping_sub(stride.wrapping_mul(*index));
            *index = 0;
        }
        Some(current)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}
