//! The Arm run-time ABI's memory helpers, which the compiler calls to copy and clear values.
//!
//! Not every C library has them, and one built for size moves a byte at a time. These move whole words
//! themselves and leave the rest to the firmware's `mem*`. Sealing the archive makes them private. They are in
//! assembly because the compiler would turn the same loops back into calls to these very functions.

/// Defines one routine, in Armv6-M instructions, under several names.
macro_rules! routine {
    ($first:literal $(, $alias:literal)* => $($line:literal),+ $(,)?) => {
        core::arch::global_asm!(
            concat!(".pushsection .text.", $first, ", \"ax\""),
            ".balign 2",
            routine!(@label $first),
            $(routine!(@label $alias),)*
            $($line,)+
            concat!(".size ", $first, ", . - ", $first),
            ".popsection",
        );
    };
    (@label $name:literal) => {
        concat!(".global ", $name, "\n.type ", $name, ", %function\n.thumb_func\n", $name, ":")
    };
}

// r0: destination, r1: source, r2: bytes. Both pointers are word-aligned.
routine!("__aeabi_memcpy4", "__aeabi_memcpy8" =>
    "push {{r4, r5, r6, lr}}",
    "subs r2, #16",
    "bcc 3f",
    "2: ldmia r1!, {{r3, r4, r5, r6}}",
    "stmia r0!, {{r3, r4, r5, r6}}",
    "subs r2, #16",
    "bcs 2b",
    "3: adds r2, #12",
    "bcc 5f",
    "4: ldmia r1!, {{r3}}",
    "stmia r0!, {{r3}}",
    "subs r2, #4",
    "bcs 4b",
    "5: adds r2, #4",
    "beq 6f",
    "bl memcpy",
    "6: pop {{r4, r5, r6, pc}}",
);

// r0: destination, word-aligned, r1: bytes.
routine!("__aeabi_memclr4", "__aeabi_memclr8" =>
    "push {{r4, lr}}",
    "movs r2, #0",
    "movs r3, #0",
    "subs r1, #16",
    "bcc 3f",
    "2: stmia r0!, {{r2, r3}}",
    "stmia r0!, {{r2, r3}}",
    "subs r1, #16",
    "bcs 2b",
    "3: adds r1, #12",
    "bcc 5f",
    "4: stmia r0!, {{r3}}",
    "subs r1, #4",
    "bcs 4b",
    "5: adds r2, r1, #4",
    "beq 6f",
    "movs r1, #0",
    "bl memset",
    "6: pop {{r4, pc}}",
);

routine!("__aeabi_memcpy" => "push {{r4, lr}}", "bl memcpy", "pop {{r4, pc}}");

routine!("__aeabi_memmove", "__aeabi_memmove4", "__aeabi_memmove8" =>
    "push {{r4, lr}}",
    "bl memmove",
    "pop {{r4, pc}}",
);

routine!("__aeabi_memclr" => "push {{r4, lr}}", "movs r2, r1", "movs r1, #0", "bl memset", "pop {{r4, pc}}");

// r0: destination, r1: bytes, r2: value. `memset` takes the last two the other way round.
routine!("__aeabi_memset", "__aeabi_memset4", "__aeabi_memset8" =>
    "push {{r4, lr}}",
    "movs r3, r1",
    "movs r1, r2",
    "movs r2, r3",
    "bl memset",
    "pop {{r4, pc}}",
);
