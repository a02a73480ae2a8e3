//! The loops, in integer MVE. None that predicates is inlined, since `asm!` cannot declare the predicate register.

use crate::kernel::arguments::helium::{Channels, Dots, Filters, Finish, LANES, Runs, Tiles, VECTOR};
use core::arch::asm;
use core::mem::offset_of;

/// Assembles a file that may use every vector register, lr, and the `scale` macro.
macro_rules! vector_asm {
    ($file:literal, $keeps_negatives:expr, $($operand:tt)*) => {
        asm!(
            include_str!("scale.s"),
            include_str!($file),
            ".purgem scale",
            keeps_negatives = const $keeps_negatives as u8,
            $($operand)*
            out("lr") _,
            out("q0") _, out("q1") _, out("q2") _, out("q3") _, out("q4") _, out("q5") _, out("q6") _, out("q7") _,
        )
    };
}

/// Whether a negative value can escape the clamp, so that it matters which way its ties round.
#[inline(always)]
fn keeps_negatives(finish: &Finish) -> bool {
    finish.low < finish.zero_point
}

/// The steps that the loops of `tiles.s` and `dots.s` unroll. The first turn jumps over those that it does not need.
const UNROLLED: usize = 8;

#[inline(always)]
fn skipped_steps(vectors: usize) -> usize {
    vectors.wrapping_neg() % UNROLLED
}

/// What `tiles.s` has no registers for, in the order that it loads them.
#[repr(C)]
struct TileFrame {
    x_skip: usize,
    out_step: usize,
    out_end: usize,
    group: usize,
    x: [*const i8; 2],
    scales: *const Filters,
    outputs_left: usize,
    scales_step: usize,
    out_bytes: usize,
    group_bytes: usize,
    /// The steps to skip, and then the address that skips them.
    entry: usize,
}

#[inline(always)]
pub(crate) unsafe fn tiles(tiles: &Tiles) {
    // SAFETY: the caller vouches for the tiles' filters, windows and results.
    unsafe {
        if keeps_negatives(&(*tiles.filters).finish) {
            run_tiles::<true>(tiles)
        } else {
            run_tiles::<false>(tiles)
        }
    }
}

#[inline(never)]
unsafe fn run_tiles<const KEEPS_NEGATIVES: bool>(
    &Tiles { filters, pairs, x, out, x_step, out_step }: &Tiles,
) {
    // SAFETY: it reads the filters and patches, writes the pixels and its frame, and restores r6 and r7.
    unsafe {
        let Filters { outputs, depth, scales_offset, scales_step, .. } = *filters;
        let vectors = (depth as usize).div_ceil(VECTOR);
        let mut frame = TileFrame {
            x_skip: (2 * x_step).wrapping_sub(vectors * VECTOR),
            out_step,
            out_end: 0,
            group: 0,
            x: [x, x.add(x_step)],
            scales: filters.byte_add(scales_offset as usize),
            outputs_left: outputs as usize,
            scales_step: scales_step as usize,
            out_bytes: 2 * pairs * out_step,
            group_bytes: (1 + LANES * vectors) * VECTOR,
            entry: skipped_steps(vectors),
        };
        vector_asm!(
            "tiles.s",
            KEEPS_NEGATIVES,
            unrolled = const UNROLLED,
            out_end = const offset_of!(TileFrame, out_end),
            x = const offset_of!(TileFrame, x),
            scales = const offset_of!(TileFrame, scales),
            outputs_left = const offset_of!(TileFrame, outputs_left),
            out_bytes = const offset_of!(TileFrame, out_bytes),
            entry = const offset_of!(TileFrame, entry),
            inout("r0") filters => _, inout("r1") out => _, inout("r9") filters.add(1) => _, in("r11") &raw mut frame,
            out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("r8") _, out("r10") _, out("r12") _,
        );
    }
}

/// What `dots.s` has no registers for, in the order that it loads them.
#[repr(C)]
struct DotFrame {
    x: *const i8,
    scales_step: usize,
    outputs_left: usize,
    /// The steps to skip, and then the address that skips them.
    entry: usize,
}

#[inline(always)]
pub(crate) unsafe fn dots(dots: &Dots) {
    // SAFETY: the caller vouches for the filters, the window and the results.
    unsafe {
        if keeps_negatives(&(*dots.filters).finish) {
            run_dots::<true>(dots)
        } else {
            run_dots::<false>(dots)
        }
    }
}

#[inline(never)]
unsafe fn run_dots<const KEEPS_NEGATIVES: bool>(&Dots { filters, x, out }: &Dots) {
    // SAFETY: it reads the filters and the patch, writes the pixel and its frame, and restores r6 and r7.
    unsafe {
        let Filters { outputs, depth, scales_offset, scales_step, .. } = *filters;
        let vectors = (depth as usize).div_ceil(VECTOR);
        let mut frame = DotFrame {
            x,
            scales_step: scales_step as usize,
            outputs_left: outputs as usize,
            entry: skipped_steps(vectors),
        };
        vector_asm!(
            "dots.s",
            KEEPS_NEGATIVES,
            unrolled = const UNROLLED,
            outputs_left = const offset_of!(DotFrame, outputs_left),
            entry = const offset_of!(DotFrame, entry),
            inout("r0") filters => _, inout("r1") x => _, inout("r2") out => _,
            inout("r3") filters.byte_add(scales_offset as usize) => _, inout("r5") filters.add(1) => _,
            in("r9") x.add(vectors * VECTOR), in("r11") &raw mut frame,
            out("r4") _, out("r8") _, out("r10") _, out("r12") _,
        );
    }
}

#[inline(always)]
pub(crate) unsafe fn channels(channels: &Channels) {
    // SAFETY: a `Finish` follows the distances, and the caller vouches for the tensors.
    unsafe {
        let finish = channels.taps.add(1).cast::<[i32; 2]>().add((*channels.taps).pairs as usize).cast();
        match (keeps_negatives(&*finish), (*channels.taps).is_three_by_three != 0) {
            (true, _) => run_channels::<true, false>(channels, finish),
            (false, false) => run_channels::<false, false>(channels, finish),
            (false, true) => run_channels::<false, true>(channels, finish),
        }
    }
}

#[inline(never)]
unsafe fn run_channels<const KEEPS_NEGATIVES: bool, const THREE_BY_THREE: bool>(
    &Channels { taps, x, out, count }: &Channels,
    finish: *const Finish,
) {
    // SAFETY: it reads the constants and the vectors that they lead to, and writes `count` bytes.
    unsafe {
        vector_asm!(
            "channels.s",
            KEEPS_NEGATIVES,
            three_by_three = const THREE_BY_THREE as u8,
            inout("r0") x => _, inout("r1") out => _, inout("r2") count => _, inout("r3") finish.add(1) => _,
            inout("r4") taps.add(1) => _, inout("r5") (*taps).pairs => _, in("r8") 1 << 15,
            out("r9") _, out("r10") _, out("r11") _, out("r12") _,
        );
    }
}

#[inline(always)]
pub(crate) unsafe fn copy(runs: &Runs) {
    // SAFETY: the caller vouches for the tensors, and each is given the runs that it asks for.
    unsafe {
        if runs.count == 1 {
            copy_rows(runs)
        } else if runs.bytes.is_multiple_of(2 * VECTOR) {
            copy_vector_pairs(runs)
        } else if runs.bytes.is_multiple_of(VECTOR) {
            copy_vectors(runs)
        } else if runs.bytes <= 4
            && runs.steps[0] == runs.bytes
            && runs.steps[1] <= 255 / (VECTOR / runs.bytes)
        {
            scatter(runs)
        } else {
            copy_predicated(runs)
        }
    }
}

/// Each row is one run.
#[inline(never)]
unsafe fn copy_rows(runs: &Runs) {
    // SAFETY: the two loops cover each row's bytes and no others.
    unsafe {
        asm!(
            "2: wls lr, {turns}, 4f",
            "3: .rept 4", "vldrb.u8 q0, [{from}], #16; vstrb.8 q0, [{to}], #16", ".endr", "le lr, 3b",
            "4: wlstp.8 lr, {rest}, 6f",
            "5: vldrb.u8 q0, [{from}], #16; vstrb.8 q0, [{to}], #16; letp lr, 5b",
            "6: add {from}, {from_skip}; add {to}, {to_skip}; subs {rows}, #1; bne 2b",
            from = inout(reg) runs.from => _, to = inout(reg) runs.to => _, rows = inout(reg) runs.rows => _,
            turns = in(reg) runs.bytes / (4 * VECTOR), rest = in(reg) runs.bytes % (4 * VECTOR),
            from_skip = in(reg) runs.row_steps[0].wrapping_sub(runs.bytes.next_multiple_of(VECTOR)),
            to_skip = in(reg) runs.row_steps[1].wrapping_sub(runs.bytes.next_multiple_of(VECTOR)),
            out("lr") _, out("q0") _,
            options(nostack),
        );
    }
}

/// Spreads dense runs of at most four bytes, whose offsets within a vector fit in a byte. A scatter takes about a cycle
/// for each byte, which is less than a turn of a loop for each run.
#[inline(never)]
unsafe fn scatter(runs: &Runs) {
    let Runs { bytes, count, steps: [_, to_step], .. } = *runs;
    let whole_runs = VECTOR / bytes;
    // SAFETY: the predicate holds the loads to the row, and each byte's offset is its place in its own run.
    runs.each_row(|from, to| unsafe {
        asm!(
            // Byte i belongs to run i / bytes, and moves by the gaps before that.
            "vdup.8 q1, r2; movs r2, #0; vidup.u8 q2, r2, #1; vadd.i8 q0, q2, q2",
            "vmulh.u8 q0, q0, q1; vmul.i8 q0, q0, {gap}; vadd.i8 q2, q2, q0",
            "2: vctp.8 {left}; vpstt; vldrbt.u8 q0, [{from}]; vstrbt.8 q0, [{to}, q2]",
            "add {from}, {from_step}; add {to}, {to_step}; subs {left}, {left}, {from_step}; bgt 2b",
            from = inout(reg) from => _, to = inout(reg) to => _, left = inout(reg) count * bytes => _,
            from_step = in(reg) whole_runs * bytes, to_step = in(reg) whole_runs * to_step, gap = in(reg) to_step - bytes,
            inout("r2") 128usize.div_ceil(bytes) => _, out("q0") _, out("q1") _, out("q2") _,
            options(nostack),
        );
    });
}

/// A function that copies the first `$width` bytes of every run in a row, then the next, and so on. `$step` copies one
/// run's, from `source` to `target`.
macro_rules! copy_by_columns {
    ($name:ident, $width:literal, $start:literal, $step:literal) => {
        #[inline(never)]
        unsafe fn $name(runs: &Runs) {
            let Runs { bytes, count, steps: [from_step, to_step], .. } = *runs;
            // SAFETY: each step keeps to its run, which is whole vectors unless the step is predicated.
            runs.each_row(|from, to| unsafe {
                asm!(
                    "2: mov {source}, {from}; mov {target}, {to}", $start, "dls lr, {count}",
                    "3:", $step, "add {source}, {from_step}; add {target}, {to_step}; le lr, 3b",
                    "add {from}, #{width}; add {to}, #{width}; subs {bytes}, #{width}; bgt 2b",
                    from = inout(reg) from => _, to = inout(reg) to => _, bytes = inout(reg) bytes => _,
                    from_step = in(reg) from_step, to_step = in(reg) to_step, count = in(reg) count,
                    width = const $width, source = out(reg) _, target = out(reg) _, out("lr") _, out("q0") _,
                    options(nostack),
                );
            });
        }
    };
}

copy_by_columns!(copy_vectors, 16, "", "vldrb.u8 q0, [{source}]; vstrb.8 q0, [{target}]");
copy_by_columns!(
    copy_vector_pairs,
    32,
    "",
    "vldrb.u8 q0, [{source}]; vstrb.8 q0, [{target}]; vldrb.u8 q0, [{source}, #16]; vstrb.8 q0, [{target}, #16]"
);
copy_by_columns!(
    copy_predicated,
    16,
    "vctp.8 {bytes}",
    "vpstt; vldrbt.u8 q0, [{source}]; vstrbt.8 q0, [{target}]"
);

/// Writes `vectors` vectors, at least 1.
#[inline(always)]
pub(crate) unsafe fn fill(to: *mut i8, value: i8, vectors: usize) {
    // SAFETY: the caller vouches for this many vectors.
    unsafe {
        asm!(
            "vdup.8 q0, {value}; dls lr, {vectors}",
            "2: vstrb.8 q0, [{to}], #16; le lr, 2b",
            to = inout(reg) to => _, value = in(reg) i32::from(value), vectors = in(reg) vectors,
            out("lr") _, out("q0") _,
            options(nostack),
        );
    }
}
