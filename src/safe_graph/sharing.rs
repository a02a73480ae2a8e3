//! Whether a graph may share its tensors, as a type.

use super::{Frozen, Parameter};
use crate::{Tensor, TensorMut};

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Shared {}
    impl Sealed for super::Exclusive {}
}

/// [`Shared`] or [`Exclusive`]. A function that takes `&Graph<impl Sharing>` can record in either.
pub trait Sharing: sealed::Sealed {
    /// What the graph takes as a parameter or a state.
    type Written<'a>: From<TensorMut<'a>> + Into<Parameter<'a>>;
    /// What it takes as a frozen tensor.
    type Read<'a>: From<Tensor<'a>> + Into<Frozen<'a>>;
}

/// Marks a graph that may share a [`Parameter`] with its caller and with other graphs, and so stays on its thread.
#[derive(Debug)]
pub enum Shared {}

/// Marks a graph that shares nothing that is written, and so can move to another thread.
#[derive(Debug)]
pub enum Exclusive {}

impl Sharing for Shared {
    type Written<'a> = Parameter<'a>;
    type Read<'a> = Frozen<'a>;
}

// These types hold G2.
impl Sharing for Exclusive {
    type Written<'a> = TensorMut<'a>;
    type Read<'a> = Tensor<'a>;
}
