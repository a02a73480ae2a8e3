//! Layer norm and batch norm, on f32.

mod affine;
pub(crate) mod batch;
pub(crate) mod layer;
mod moments;

pub(crate) use batch::BATCH_NORM;
pub(crate) use layer::LAYER_NORM;
pub(crate) use moments::{FROZEN_MOMENTS, MOMENTS};
