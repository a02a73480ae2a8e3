//! Runs lib.rs on a board, over the C library's start-up code.
#![no_std]

use core::ffi::{c_char, c_int, c_uint};

unsafe extern "C" {
    fn printf(format: *const c_char, ...) -> c_int;
    safe fn exit(status: c_int) -> !;
}

#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: the format takes one unsigned int.
    unsafe { printf(c"bits: %08x\n".as_ptr(), checks::run().unwrap() as c_uint) };
    0
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    // SAFETY: the format takes one unsigned int.
    unsafe {
        printf(c"failed at line %u\n".as_ptr(), info.location().map_or(0, |place| place.line()) as c_uint)
    };
    exit(1)
}
