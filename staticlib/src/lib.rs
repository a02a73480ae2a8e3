//! baretensor as a static library, with the run-time support that bare-metal C firmware lacks.
#![cfg_attr(target_os = "none", no_std)]
#![deny(clippy::undocumented_unsafe_blocks)]

extern crate baretensor;

#[cfg(all(target_os = "none", target_arch = "arm"))]
mod arm_memory;
#[cfg(target_os = "none")]
mod hooks;
