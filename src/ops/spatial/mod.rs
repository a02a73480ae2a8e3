//! Convolution, pooling and normalisation, on f32.
#![allow(unsafe_code)]

mod affine;
pub(crate) mod batch_norm;
pub(crate) mod convolution;
pub(crate) mod layer_norm;
mod moments;
pub(crate) mod pool;
pub(crate) mod window;

pub(crate) use batch_norm::BATCH_NORM;
pub use batch_norm::frozen_batch_norm;
pub(crate) use convolution::{CONV1D, CONV2D};
pub use convolution::{ConvOptions, conv1d, conv2d};
pub(crate) use layer_norm::LAYER_NORM;
pub use layer_norm::layer_norm;
pub(crate) use moments::{FROZEN_MOMENTS, MOMENTS};
pub(crate) use pool::{AVG_POOL1D, AVG_POOL2D, MAX_POOL1D, MAX_POOL2D};
pub use pool::{PoolOptions, avg_pool1d, avg_pool2d, max_pool1d, max_pool2d};
