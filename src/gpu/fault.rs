//! Keeping a driver's panics from the caller.

use crate::error::Error;
use crate::graph::backend::{Fault, Outcome};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::string::String;

/// Turns a panic into a fault. wgpu panics on some lost devices, and cudarc on a library that lacks a symbol.
pub(super) fn contain<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or_else(|| payload.downcast_ref().copied());
        Err(Fault::new(Error::DeviceFailure, message.unwrap_or("a panic")))
    })
}
