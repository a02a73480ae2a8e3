//! The functions that C firmware defines for the library.

unsafe extern "C" {
    /// Hook: called if the library finds a bug in itself. Bad input never leads here.
    ///
    /// Firmware may define it to log and reset. If it is not defined, or returns, the library executes an
    /// undefined instruction, which reaches the core's fault handler. A host build prints a message and aborts
    /// instead.
    pub fn tensor_fault();

    /// Hook: keeps other tasks and interrupts out of the library's heaps, until `tensor_critical_exit`.
    ///
    /// Firmware that calls the feature `heap` must define it; a host program need not. Calls may nest. The
    /// result, typically the previous interrupt mask, is handed to the matching `tensor_critical_exit`.
    #[cfg(feature = "heap")]
    pub fn tensor_critical_enter() -> u32;

    /// Hook: ends the critical section whose `tensor_critical_enter` returned `state`.
    #[cfg(feature = "heap")]
    pub fn tensor_critical_exit(state: u32);
}

#[cfg(any(target_arch = "arm", target_arch = "aarch64"))]
macro_rules! trap {
    () => {
        "udf #0"
    };
}

#[cfg(target_arch = "riscv32")]
macro_rules! trap {
    () => {
        "unimp"
    };
}

// The default hook. Stable Rust has weak symbols only in assembly.
core::arch::global_asm!(
    ".pushsection .text.tensor_fault, \"ax\"",
    ".balign 4",
    ".weak tensor_fault",
    ".type tensor_fault, %function",
    "tensor_fault:",
    trap!(),
    ".size tensor_fault, . - tensor_fault",
    ".popsection",
);

/// Leaves the message and its location unread, which lets the optimiser drop them and all of `core::fmt`.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: the hook takes nothing and has no preconditions, and the trap does not return.
    unsafe {
        tensor_fault();
        core::arch::asm!(trap!(), options(noreturn, nomem, nostack))
    }
}

#[cfg(feature = "heap")]
mod critical {
    struct Hooks;
    critical_section::set_impl!(Hooks);

    // SAFETY: the hooks' documented contract is this trait's.
    unsafe impl critical_section::Impl for Hooks {
        unsafe fn acquire() -> u32 {
            // SAFETY: the hook has no preconditions.
            unsafe { super::tensor_critical_enter() }
        }

        unsafe fn release(state: u32) {
            // SAFETY: the caller passes the state from the matching `acquire`.
            unsafe { super::tensor_critical_exit(state) }
        }
    }
}
