//! The innermost loops of convolution, apart from the matrix product. Each sweeps a box of matching
//! elements in two places, four lanes at a time.
//!
//! # Safety
//! Every element of the box is valid in both places, which are apart, and so is each lane's weight. No
//! count is 0.

cfg_select! {
    kernels = "helium" => {
        mod helium;
        pub(super) use helium::{add_products, add_scaled, copy};
    }
    kernels = "cortex_m4" => {
        mod cortex_m4;
        mod portable;
        pub(super) use cortex_m4::copy;
        pub(super) use portable::{add_products, add_scaled};
    }
    _ => {
        mod portable;
        pub(super) use portable::{add_products, add_scaled, copy};
    }
}

pub(super) const LANES: usize = 4;

/// One dimension of a box.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub count: usize,
    /// In elements, for the source and for the target.
    pub strides: [isize; 2],
}

pub(crate) struct Sweep {
    /// The first element of the source, and of the target.
    pub first: [*mut f32; 2],
    /// The lanes, the outer loop and the inner loop.
    pub axes: [Axis; 3],
}

impl Sweep {
    /// The elements from just beyond the inner loop's end to its next start, on one side.
    #[inline(always)]
    fn skip(&self, side: usize) -> isize {
        let [_, outer, inner] = &self.axes;
        outer.strides[side].wrapping_sub(inner.strides[side].wrapping_mul(inner.count as isize))
    }

    /// Swaps the source and the target.
    #[inline(always)]
    pub fn reverse(&mut self) {
        self.first.swap(0, 1);
        self.axes.iter_mut().for_each(|axis| axis.strides.swap(0, 1));
    }
}
