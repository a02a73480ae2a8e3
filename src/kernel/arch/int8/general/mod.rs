//! The loops of the kernels on plain weights.
//!
//! # Safety
//! Each has the contract of the type that it is given.

mod portable;

cfg_select! {
    integers = "helium" => {
        mod helium;
        pub(crate) use helium::add_dots;
        pub(crate) use portable::sum_taps;
    }
    integers = "dsp" => {
        mod dsp;
        pub(crate) use dsp::add_dots;
        pub(crate) use portable::sum_taps;
    }
    kernels = "avx2" => {
        mod avx2;
        pub(crate) use avx2::{add_dots, sum_taps};
    }
    _ => {
        pub(crate) use portable::{add_dots, sum_taps};
    }
}

cfg_select! {
    integers = "dsp" => {
        mod fours;
        pub(crate) use fours::try_depthwise;
    }
    _ => {
        /// Computes a depthwise layer and gives true, if the core has a whole kernel of its own for that layer.
        #[inline(always)]
        pub(crate) unsafe fn try_depthwise(
            _: &crate::kernel::int8::layer::Layer,
            _: &crate::kernel::int8::general::Tensors,
        ) -> bool {
            false
        }
    }
}
