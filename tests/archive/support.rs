//! The archive's run-time support on its own, where a test can reach it, and a way to make it panic.
#![no_std]

#[path = "../../staticlib/src/arm_memory.rs"]
mod arm_memory;
#[path = "../../staticlib/src/hooks.rs"]
mod hooks;

#[unsafe(no_mangle)]
extern "C" fn support_panic() {
    panic!("a bug");
}
