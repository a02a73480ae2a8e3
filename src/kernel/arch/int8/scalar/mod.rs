//! The loops of the packed kernels for plain 32-bit cores.
//!
//! # Safety
//! Each has the contract of `Rows`, and is given `depth` places of its windows.

cfg_select! {
    integers = "thumb1" => {
        mod thumb1;
        pub(crate) use thumb1::{multiply, sum_four_pixels, sum_one_pixel};
    }
    integers = "rv32" => {
        mod rv32;
        pub(crate) use crate::kernel::int8::fixed::multiply;
        pub(crate) use rv32::{sum_four_pixels, sum_one_pixel};
    }
    _ => {
        mod portable;
        pub(crate) use crate::kernel::int8::fixed::multiply;
        pub(crate) use portable::{sum_four_pixels, sum_one_pixel};
    }
}
