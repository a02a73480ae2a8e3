//! Another vendor's Rust static library, with its own panic handler and its own copy of `core`.
#![no_std]

#[unsafe(no_mangle)]
extern "C" fn neighbour_prime(index: usize) -> u32 {
    [2, 3, 5, 7][index]
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
