//! The quantiser. Its models are held against the float ones, on samples that it has not seen.

mod data;
mod keeping;
mod net;
mod networks;
