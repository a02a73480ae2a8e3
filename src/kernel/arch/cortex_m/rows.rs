//! Loops over elements that are not consecutive.
//!
//! A float load takes no register offset, and is quicker straight after another, so four pointers take turns.

use core::arch::asm;

use crate::kernel::strided::Row;

/// `Core::add_blocks` and its kin, for one instruction.
macro_rules! blocks {
    ($name:ident, $instruction:literal, $has_dense_loop:literal) => {
        #[inline(always)]
        pub(super) unsafe fn $name(row: &mut Row) {
            let ([out_step, a_step, b_step, _], [out, a, b, _]) = (row.steps, &mut row.data);
            let turns = row.count / 8;
            if turns == 0 || out_step == 0 || b_step & !4 != 0 {
                return;
            }
            row.count %= 8;
            // SAFETY: each turn reads eight elements of each input, and then writes eight results that are apart.
            unsafe {
                if $has_dense_loop && (out_step, a_step, b_step) == (4, 4, 0) {
                    return asm!(
                        "vldr s8, [{b}]",
                        "2: vldmia {a}!, {{s0-s7}}",
                        concat!(r".irp x, s0, s1, s2, s3, s4, s5, s6, s7; ", $instruction, r" \x, \x, s8; .endr"),
                        "vstmia {out}!, {{s0-s7}}",
                        "subs {turns}, #1; bne 2b",
                        a = inout(reg) *a, b = in(reg) *b, out = inout(reg) *out, turns = inout(reg) turns => _,
                        out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _,
                        options(nostack),
                    );
                }
                asm!(
                    ".macro four w, x, y, z",
                    r"vldr \w, [{a}]; vldr \x, [{a1}]; vldr \y, [{a2}]; vldr \z, [{a3}]",
                    "add {a}, {step}; add {a1}, {step}; add {a2}, {step}; add {a3}, {step}",
                    ".endm",
                    ".macro lane a, b",
                    concat!($instruction, r" \a, \a, \b"),
                    ".endm",
                    "ldr {a1}, [{b}]",
                    r".irp pair, d4, d5, d6, d7; vmov \pair, {a1}, {a1}; .endr",
                    "adds {a1}, {a}, {step}; adds {a2}, {a1}, {step}; adds {a3}, {a2}, {step}; lsls {step}, #2",
                    "2: cbz r5, 3f; vldmia {b}!, {{s8-s15}}",
                    "3: four s0, s1, s2, s3; four s4, s5, s6, s7",
                    "lane s0, s8; lane s1, s9; lane s2, s10; lane s3, s11",
                    "lane s4, s12; lane s5, s13; lane s6, s14; lane s7, s15",
                    r".irp x, s0, s1, s2, s3, s4, s5, s6, s7; vstr \x, [{out}]; add {out}, {out_step}; .endr",
                    "subs {turns}, #1; bne 2b",
                    ".purgem four; .purgem lane",
                    a = inout(reg) *a, b = inout(reg) *b, out = inout(reg) *out, turns = inout(reg) turns => _,
                    step = inout(reg) a_step => _, out_step = in(reg) out_step,
                    a1 = out(reg) _, a2 = out(reg) _, a3 = out(reg) _, in("r5") b_step,
                    out("d0") _, out("d1") _, out("d2") _, out("d3") _,
                    out("d4") _, out("d5") _, out("d6") _, out("d7") _,
                    options(nostack),
                );
            }
        }
    };
}

// Every program that trains links the addition, so it goes without the second loop.
blocks!(add, "vadd.f32", false);
blocks!(sub, "vsub.f32", true);
blocks!(mul, "vmul.f32", true);

/// `Core::sub_band` and its kin, for one instruction. Row `r` of column `c` is in register `4 * c + r`.
macro_rules! band {
    ($name:ident, $instruction:literal) => {
        #[inline(always)]
        pub(super) unsafe fn $name<const WIDTH: usize, const BY_ROW: bool>(column: &mut Row) {
            let ([out_step, a_step, ..], [out, a, b, _]) = (column.steps, &mut column.data);
            let turns = column.count / 4;
            if turns == 0 {
                return;
            }
            column.count %= 4;
            // SAFETY: each turn reads four rows of the band, and then writes their results.
            unsafe {
                asm!(
                    ".macro across move, at, x, y, z",
                    r"\move \x, [\at]; \move \y, [\at, #4]",
                    r".if {width} == 3; \move \z, [\at, #8]; .endif",
                    ".endm",
                    ".macro compute x, y, z, b",
                    ".if {by_row}",
                    concat!($instruction, r" \x, \x, \b; ", $instruction, r" \y, \y, \b"),
                    concat!(".if {width} == 3; ", $instruction, r" \z, \z, \b; .endif"),
                    ".else",
                    concat!($instruction, r" \x, \x, s12; ", $instruction, r" \y, \y, s13"),
                    concat!(".if {width} == 3; ", $instruction, r" \z, \z, s14; .endif"),
                    ".endif",
                    ".endm",
                    "adds {a1}, {a}, {step}; adds {a2}, {a1}, {step}; adds {a3}, {a2}, {step}; lsls {step}, #2",
                    ".if {by_row}; 2: vldmia {b}!, {{s12-s15}}",
                    ".else; across vldr, {b}, s12, s13, s14; 2:",
                    ".endif",
                    "across vldr, {a}, s0, s4, s8; across vldr, {a1}, s1, s5, s9",
                    "across vldr, {a2}, s2, s6, s10; across vldr, {a3}, s3, s7, s11",
                    "add {a}, {step}; add {a1}, {step}; add {a2}, {step}; add {a3}, {step}",
                    "compute s0, s4, s8, s12; compute s1, s5, s9, s13",
                    "compute s2, s6, s10, s14; compute s3, s7, s11, s15",
                    "across vstr, {out}, s0, s4, s8; add {out}, {out_step}",
                    "across vstr, {out}, s1, s5, s9; add {out}, {out_step}",
                    "across vstr, {out}, s2, s6, s10; add {out}, {out_step}",
                    "across vstr, {out}, s3, s7, s11; add {out}, {out_step}",
                    "subs {turns}, #1; bne 2b",
                    ".purgem across; .purgem compute",
                    width = const WIDTH, by_row = const BY_ROW as u8,
                    a = inout(reg) *a, b = inout(reg) *b, out = inout(reg) *out, turns = inout(reg) turns => _,
                    step = inout(reg) a_step => _, out_step = in(reg) out_step,
                    a1 = out(reg) _, a2 = out(reg) _, a3 = out(reg) _,
                    out("d0") _, out("d1") _, out("d2") _, out("d3") _,
                    out("d4") _, out("d5") _, out("d6") _, out("d7") _,
                    options(nostack),
                );
            }
        }
    };
}

band!(sub_band, "vsub.f32");
band!(mul_band, "vmul.f32");

#[inline(always)]
pub(super) unsafe fn sum_of_sixteen(x: *const f32, step: isize) -> f32 {
    let total: usize;
    // SAFETY: it reads the sixteen elements.
    unsafe {
        asm!(
            ".macro four w, x, y, z",
            r"vldr \w, [{x}]; vldr \x, [{x1}]; vldr \y, [{x2}]; vldr \z, [{x3}]",
            ".endm",
            ".macro next",
            "add {x}, {step}; add {x1}, {step}; add {x2}, {step}; add {x3}, {step}",
            ".endm",
            "cmp {step}, #4; bne 2f; vldmia {x}, {{s0-s15}}; b 3f",
            "2: adds {x1}, {x}, {step}; adds {x2}, {x1}, {step}; adds {x3}, {x2}, {step}; lsls {step}, #2",
            "four s0, s1, s2, s3; next; four s4, s5, s6, s7; next",
            "four s8, s9, s10, s11; next; four s12, s13, s14, s15",
            "3:",
            "vadd.f32 s0, s0, s8; vadd.f32 s1, s1, s9; vadd.f32 s2, s2, s10; vadd.f32 s3, s3, s11",
            "vadd.f32 s4, s4, s12; vadd.f32 s5, s5, s13; vadd.f32 s6, s6, s14; vadd.f32 s7, s7, s15",
            "vadd.f32 s0, s0, s4; vadd.f32 s2, s2, s6; vadd.f32 s1, s1, s5; vadd.f32 s3, s3, s7",
            "vadd.f32 s0, s0, s2; vadd.f32 s1, s1, s3; vadd.f32 s0, s0, s1; vmov {x}, s0",
            ".purgem four; .purgem next",
            x = inout(reg) x.expose_provenance() => total, step = inout(reg) step => _,
            x1 = out(reg) _, x2 = out(reg) _, x3 = out(reg) _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            options(nostack, readonly),
        );
    }
    f32::from_bits(total as u32)
}
