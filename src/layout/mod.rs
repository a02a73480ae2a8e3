//! Dtypes, descriptors and stride arithmetic. Nothing here touches data.

pub(crate) mod descriptor;
pub(crate) mod dtype;
mod identity;
pub(crate) mod nd4j;
pub(crate) mod offsets;
mod relayout;
mod reshape;
pub(crate) mod text;
mod views;

pub use descriptor::{Descriptor, Flags, MAX_RANK, Order};
pub use dtype::DType;
pub use nd4j::ShapeInfo;
pub(crate) use views::broadcast_shape;
