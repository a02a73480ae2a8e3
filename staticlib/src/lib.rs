//! baretensor as a static library.
#![cfg_attr(target_os = "none", no_std)]

extern crate baretensor;

#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
