//! The loops of the int8 kernels that are packed for Helium. Other cores get plain Rust that gives the same bytes.
//!
//! # Safety
//! Each has the contract of the type that it is given.

cfg_select! {
    integers = "helium" => {
        mod native;
        pub(crate) use native::{channels, copy, dots, fill, tiles};
    }
    _ => {
        mod portable;
        pub(crate) use portable::{channels, copy, dots, fill, tiles};
    }
}
