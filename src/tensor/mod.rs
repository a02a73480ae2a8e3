//! Views over borrowed bytes.

mod aligned;
pub(crate) mod dense;
mod element;
mod overlap;
#[allow(unsafe_code)]
mod owners;
pub(crate) mod raw;
mod views;

pub use aligned::Aligned;
pub use element::Element;
pub use owners::{Tensor, TensorMut};
pub(crate) use raw::{Checked, RawTensor};
