//! Failures on a GPU, with the driver's own account of them.

use crate::error::Error;
use crate::graph::Id;
use crate::graph::node::NO_ID;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::string::{String, ToString};

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub error: Error,
    /// May be `NO_ID`.
    pub node: Id,
    /// May be empty.
    pub detail: String,
}

pub(super) type Outcome<T> = Result<T, Fault>;

impl Fault {
    pub fn new(error: Error, detail: impl ToString) -> Self {
        Self { error, node: NO_ID, detail: detail.to_string() }
    }

    pub fn at(error: Error, node: Id) -> Self {
        Self { error, node, detail: String::new() }
    }
}

/// Turns a panic into a fault. wgpu panics on some lost devices, and cudarc on a library that lacks a symbol.
pub(super) fn contain<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or_else(|| payload.downcast_ref().copied());
        Err(Fault::new(Error::DeviceFailure, message.unwrap_or("a panic")))
    })
}
