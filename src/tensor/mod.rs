//! Views over borrowed bytes, and the memory that they are made in.

mod aligned;
#[allow(unsafe_code)]
pub(crate) mod arena;
#[cfg(doctest)]
pub(crate) mod borrow_rules;
pub(crate) mod element;
#[cfg(feature = "heap")]
#[allow(unsafe_code)]
mod heap;
#[allow(unsafe_code)]
pub(crate) mod indexer;
pub(crate) mod number;
mod overlap;
#[allow(unsafe_code)]
mod owners;
#[allow(unsafe_code)]
pub(crate) mod parts;
#[allow(unsafe_code)]
pub(crate) mod pointers;
#[allow(unsafe_code)]
mod print;
pub(crate) mod raw;
pub(crate) mod shortcuts;
mod views;

pub use aligned::Aligned;
pub use arena::Arena;
pub use element::Element;
#[cfg(feature = "heap")]
pub use heap::{Heap, HeapTensor};
pub use indexer::{Indexer, IndexerMut};
pub(crate) use overlap::{byte_range, ranges_meet};
pub use owners::{Tensor, TensorMut};
pub(crate) use raw::{Checked, RawTensor};
