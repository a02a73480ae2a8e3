//! The matrix product as tiles of four rows by one vector, or as dot products where it is thin.

use core::arch::asm;
use core::mem::offset_of;

use crate::kernel::arguments::product::{Matrix, Product};

const TILE: usize = 4;

/// The addresses of four rows. Where fewer are left, the last is repeated: the repeats compute the same
/// sums, and store them in the same place.
#[inline(always)]
pub(super) fn four_rows(matrix: Matrix, row: usize, column: usize, left: usize) -> [*mut f32; TILE] {
    let first = matrix.at(row, column);
    let below = |rows: usize| first.wrapping_offset(matrix.row_stride.wrapping_mul(rows as isize));
    if left >= TILE {
        return [first, below(1), below(2), below(3)];
    }
    core::hint::cold_path();
    [first, below(usize::from(left > 1)), below(left - 1), below(left - 1)]
}

#[repr(C)]
struct Rows {
    rows: [*mut f32; TILE],
    column_stride: isize,
}

/// What `strip.s` works on. It loads the first six fields together, in this order.
#[repr(C)]
struct Strip {
    a: [*mut f32; TILE],
    /// A tile gathers `b` if fewer columns than this are left: `TILE`, or the maximum to always gather.
    gather_below: usize,
    /// Where `b` is not gathered: 0 if the rows of `a` are consecutive, 1 if its columns are.
    a_by_columns: usize,
    b: *mut f32,
    b_step_bytes: isize,
    b_column_stride: isize,
    a_step_bytes: isize,
    depth: usize,
    /// At least 1.
    columns: usize,
    /// Null for sums that start from zero.
    start: Rows,
    out: Rows,
}

#[inline(never)]
pub(super) unsafe fn multiply(product: &Product) {
    let Product { rows, columns, depth, a, b, .. } = *product;
    if rows == 0 || columns == 0 {
        return;
    }
    let thin = rows.min(columns) < TILE && depth >= 2 * TILE && a.column_stride == 1 && b.row_stride == 1;
    let flip = if thin {
        rows < columns
    } else {
        a.row_stride == 1 && (b.column_stride != 1 || (depth == 1 && product.out.column_stride != 1))
    };
    let flipped;
    let mut product = product;
    if flip {
        flipped = product.transposed();
        product = &flipped;
    }
    // SAFETY: this is the caller's product, and each test is what its kernel needs.
    unsafe {
        if thin {
            dots(product)
        } else if depth == 1
            && product.start.data.is_null()
            && product.b.column_stride == 1
            && product.out.column_stride == 1
        {
            outer(product)
        } else {
            tiles(product)
        }
    }
}

/// A product of depth 1 that starts from zero, such as the gradient of weights for one sample. The rows of `b` and
/// `out` are consecutive.
#[inline(never)]
unsafe fn outer(&Product { rows, columns, a, b, out, .. }: &Product) {
    for row in 0..rows {
        // SAFETY: the row exists, and the loop is predicated, so it covers `columns` elements and no more.
        unsafe {
            asm!(
                "wlstp.32 lr, {columns}, 3f",
                "2: vldrw.u32 q0, [{b}], #16",
                "vmov.i32 q1, #0; vfma.f32 q1, q0, {factor}",
                "vstrw.32 q1, [{out}], #16",
                "letp lr, 2b",
                "3:",
                columns = in(reg) columns, factor = in(reg) *a.at(row, 0),
                b = inout(reg) b.data => _, out = inout(reg) out.at(row, 0) => _,
                out("q0") _, out("q1") _, out("lr") _,
                options(nostack),
            );
        }
    }
}

#[inline(never)]
unsafe fn tiles(product: &Product) {
    let Product { rows, columns, depth, a, b, start, out } = *product;
    let unset = [core::ptr::null_mut(); TILE];
    let loads_directly = b.column_stride == 1 && (a.column_stride == 1 || a.row_stride == 1);
    let mut strip = Strip {
        a: unset,
        gather_below: if loads_directly { TILE } else { usize::MAX },
        a_by_columns: usize::from(a.column_stride != 1),
        b: b.data,
        b_step_bytes: b.row_stride << 2,
        b_column_stride: b.column_stride,
        a_step_bytes: a.column_stride << 2,
        depth,
        columns,
        start: Rows { rows: unset, column_stride: start.column_stride },
        out: Rows { rows: unset, column_stride: out.column_stride },
    };
    let mut row = 0;
    while row < rows {
        let left = rows - row;
        strip.a = four_rows(product.a, row, 0, left);
        strip.out.rows = four_rows(product.out, row, 0, left);
        if let Some(start) = product.start.present() {
            strip.start.rows = four_rows(start, row, 0, left);
        }
        if left < TILE && strip.a_by_columns != 0 {
            // That loop would read four rows, whatever the addresses say.
            strip.gather_below = usize::MAX;
        }
        // SAFETY: it touches these rows and the columns that exist, and restores r6 and r7.
        unsafe {
            asm!(
                include_str!("strip.s"),
                a_step = const offset_of!(Strip, a_step_bytes),
                depth = const offset_of!(Strip, depth),
                columns = const offset_of!(Strip, columns),
                start = const offset_of!(Strip, start),
                out = const offset_of!(Strip, out),
                in("r11") &strip,
                out("r0") _, out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _,
                out("r8") _, out("r9") _, out("r10") _, out("r12") _, out("lr") _,
                out("q0") _, out("q1") _, out("q2") _, out("q3") _,
                out("q4") _, out("q5") _, out("q6") _, out("q7") _,
            );
        }
        row += TILE;
    }
}

/// For a product whose rows of `a` and columns of `b` are consecutive: lanes lie along the depth.
#[inline(never)]
unsafe fn dots(product: &Product) {
    for column in 0..product.columns {
        let mut row = 0;
        while row < product.rows {
            let left = product.rows - row;
            // SAFETY: `four_rows` gives elements in range, and each line has `depth` elements.
            unsafe {
                let lines = four_rows(product.a, row, 0, left);
                let mut sums = four_dots(product.depth, lines, product.b.at(0, column));
                if let Some(start) = product.start.present() {
                    let start = four_rows(start, row, column, left);
                    sums =
                        [sums[0] + *start[0], sums[1] + *start[1], sums[2] + *start[2], sums[3] + *start[3]];
                }
                let out = four_rows(product.out, row, column, left);
                [*out[0], *out[1], *out[2], *out[3]] = sums;
            }
            row += TILE;
        }
    }
}

#[inline(always)]
unsafe fn four_dots(depth: usize, lines: [*mut f32; TILE], vector: *mut f32) -> [f32; TILE] {
    let mut sums = [0.0; TILE];
    // SAFETY: the second loop is predicated, so it reads `depth` elements of each line and no more.
    unsafe {
        asm!(
            ".macro step",
            "vldrw.u32 q4, [{vector}], #16",
            "vldrw.u32 q5, [{first}], #16; vfma.f32 q0, q4, q5",
            "vldrw.u32 q5, [{second}], #16; vfma.f32 q1, q4, q5",
            "vldrw.u32 q5, [{third}], #16; vfma.f32 q2, q4, q5",
            "vldrw.u32 q5, [{fourth}], #16; vfma.f32 q3, q4, q5",
            ".endm",
            "vmov.i32 q0, #0; vmov.i32 q1, #0; vmov.i32 q2, #0; vmov.i32 q3, #0",
            "lsr lr, {depth}, #3",
            "wls lr, lr, 3f",
            "2: step; step",
            "le lr, 2b",
            "3: and lr, {depth}, #7",
            "wlstp.32 lr, lr, 5f",
            "4: step",
            "letp lr, 4b",
            "5: .purgem step",
            "vadd.f32 s0, s0, s1; vadd.f32 s2, s2, s3; vadd.f32 s4, s4, s5; vadd.f32 s6, s6, s7",
            "vadd.f32 s8, s8, s9; vadd.f32 s10, s10, s11; vadd.f32 s12, s12, s13; vadd.f32 s14, s14, s15",
            "vadd.f32 s0, s0, s2; vadd.f32 s1, s4, s6; vadd.f32 s2, s8, s10; vadd.f32 s3, s12, s14",
            depth = in(reg) depth,
            vector = inout(reg) vector => _,
            first = inout(reg) lines[0] => _,
            second = inout(reg) lines[1] => _,
            third = inout(reg) lines[2] => _,
            fourth = inout(reg) lines[3] => _,
            out("s0") sums[0], out("s1") sums[1], out("s2") sums[2], out("s3") sums[3],
            out("q1") _, out("q2") _, out("q3") _, out("q4") _, out("q5") _, out("lr") _,
            options(nostack, readonly),
        );
    }
    sums
}
