//! What a core's kernels are given. These are plain data, and the assembly relies on their layouts.

pub(crate) mod bytes;
pub(crate) mod contraction;
#[cfg_attr(not(feature = "host"), allow(dead_code, reason = "only the compiler packs these"))]
pub(crate) mod helium;
pub(crate) mod product;
pub(crate) mod squares;
pub(crate) mod strip;
pub(crate) mod sums;
pub(crate) mod update;
