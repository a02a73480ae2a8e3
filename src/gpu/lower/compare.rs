//! The ops whose results are not f32: comparisons and argmax. Each is worked out in f32, and then converted.

use super::{Lowering, ZERO};
use crate::error::{Error, Result, require};
use crate::gpu::kernels::{Fold, Formula};
use crate::graph::node::Slot;
use crate::kernel::elementwise::NOT;
use crate::ops::Comparison;
use crate::{DType, Descriptor};

/// An f32 counts exactly up to here.
const LONGEST_LANE: usize = 1 << f32::MANTISSA_DIGITS;

impl Lowering<'_, '_> {
    pub(super) fn compare(&mut self, slot: &Slot, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        let test = Comparison::of(&slot.attributes)?.test();
        let formula = Formula::Compare.arguments().with_settings((test & !NOT).into(), (test & NOT).into());
        // Workers write whole words of bools, so those cover the largest batch, where the result is dense.
        let whole = self.addresses.full_view(self.graph, self.node);
        let words = self.scratch(&whole);
        let used = Descriptor { shape: out.shape, ..words };
        self.map(formula, used, inputs)?;
        self.convert(used, used, -1)?;
        let low_bytes = Descriptor {
            dtype: whole.dtype,
            offset: 4 * words.offset,
            strides: words.strides.map(|stride| 4 * stride),
            ..words
        };
        self.repack(low_bytes, whole)
    }

    pub(super) fn argmax(&mut self, mut x: Descriptor, out: Descriptor, axis: i32) -> Result<()> {
        let axis = x.axis(axis)?;
        require(x.shape[axis] <= LONGEST_LANE, Error::Overflow)?;
        if x.dtype() != DType::F32 {
            let floats = self.scratch(&x);
            self.cast(core::mem::replace(&mut x, floats), floats)?;
        }
        let mut places = Descriptor { rank: x.rank, shape: x.shape, ..ZERO };
        places.strides[axis] = 1;
        let [peak, first] = [(); 2].map(|()| self.scratch(&out));
        self.reduce(Formula::Copy.arguments().folding(Fold::Largest), peak, &[x])?;
        self.reduce(
            Formula::Argmax.arguments().folding(Fold::Smallest),
            first,
            &[x, peak, ZERO, ZERO, places],
        )?;
        self.convert(first, out, -1)
    }
}
