//! The wrappers that `make ops` writes from the op table.

mod eager;
mod graph;
mod loader;
