//! The loops of `packed::planes`.
//!
//! # Safety
//! Each has the contract of the type that it is given.

cfg_select! {
    integers = "dsp" => {
        mod dsp;
        pub(crate) use dsp::*;
    }
    _ => {
        mod portable;
        pub(crate) use portable::*;
    }
}
