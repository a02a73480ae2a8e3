//! The matrix product as 4x4 register tiles, with matrix-vector products along the edges.

use core::arch::asm;
use core::mem::offset_of;

use crate::kernel::arguments::product::{Matrix, Product};

const TILE: usize = 4;
/// Steps of depth in a turn of each layout's loop.
const UNROLL: usize = 4;

/// How the four values that one step of depth takes from `a`, and from `b`, lie in memory: in four lines
/// that each run along the depth, or in one run.
#[derive(Clone, Copy)]
#[repr(u32)]
enum Layout {
    /// `a × b`, both row-major.
    LinesByRuns,
    /// `a × bᵀ`.
    LinesByLines,
    /// `aᵀ × b`.
    RunsByRuns,
}

/// A matrix with strides in bytes.
#[repr(C)]
struct Plane {
    data: *mut f32,
    row_bytes: isize,
    column_bytes: isize,
}

impl Plane {
    #[inline(always)]
    fn new(matrix: Matrix) -> Self {
        Self { data: matrix.data, row_bytes: matrix.row_stride << 2, column_bytes: matrix.column_stride << 2 }
    }
}

/// What `strip.s` works on. It loads the first six fields together, in this order.
#[repr(C)]
struct Strip {
    a: *mut f32,
    a_row_bytes: isize,
    b: *mut f32,
    b_column_bytes: isize,
    /// Turns of the layout's unrolled loop, which follow the single steps.
    turns: usize,
    /// The layout, if its turns cover the whole depth; else none of them.
    route: u32,
    /// What one step of depth adds to the addresses in `a` and in `b`.
    step_bytes: [isize; 2],
    single_steps: usize,
    layout: Layout,
    /// A positive multiple of `TILE`.
    columns: usize,
    /// Null for sums that start from zero.
    start: Plane,
    out: Plane,
}

#[inline(never)]
pub(super) unsafe fn multiply(product: &Product) {
    // SAFETY: `scale_rows` takes the whole of the caller's product, or the tiles and the edges share it out.
    unsafe {
        if product.rows >= TILE && product.columns >= TILE {
            let Product { a, b, out, .. } = product;
            // The tiles have no loop for runs by lines, and store rows faster than columns.
            let flip = if product.depth > 1 && a.column_stride == 1 && b.column_stride == 1 {
                false
            } else {
                out.row_stride == 1 || (product.depth > 1 && a.row_stride == 1 && b.row_stride == 1)
            };
            let flipped;
            let mut product = product;
            if flip {
                flipped = product.transposed();
                product = &flipped;
            }
            if product.depth == 1 && scale_rows(product) {
                return;
            }
            tiles(product);
        } else if product.rows == 1 && scale_rows(product) {
            return;
        }
        let (spare_rows, spare_columns) = (product.rows % TILE, product.columns % TILE);
        // The corner goes with the thinner edge, where it wastes less.
        let (rows, columns) = match spare_columns <= spare_rows {
            true => (product.rows, product.columns - spare_columns),
            false => (product.rows - spare_rows, product.columns),
        };
        if spare_columns != 0 {
            last_columns(product, rows, spare_columns);
        }
        if spare_rows != 0 {
            last_columns(&product.transposed(), columns, spare_rows);
        }
    }
}

/// Computes every whole tile. There is at least one.
#[inline(never)]
unsafe fn tiles(product: &Product) {
    let Product { a, b, depth, .. } = *product;
    let (layout, turns) = match (a.row_stride, a.column_stride, b.row_stride, b.column_stride) {
        (_, 1, _, 1) => (Layout::LinesByRuns, depth / UNROLL),
        (1, _, _, 1) => (Layout::RunsByRuns, depth / UNROLL),
        (_, 1, 1, _) => (Layout::LinesByLines, depth / UNROLL),
        _ => (Layout::LinesByRuns, 0),
    };
    let single_steps = depth - turns * UNROLL;
    let (a, b) = (Plane::new(a), Plane::new(b));
    let mut strip = Strip {
        a: a.data,
        a_row_bytes: a.row_bytes,
        b: b.data,
        b_column_bytes: b.column_bytes,
        turns,
        route: if turns != 0 && single_steps == 0 { layout as u32 } else { u32::MAX },
        step_bytes: [a.column_bytes, b.row_bytes],
        single_steps,
        layout,
        columns: product.columns - product.columns % TILE,
        start: Plane::new(product.start),
        out: Plane::new(product.out),
    };
    for _ in 0..product.rows / TILE {
        // SAFETY: it touches four rows and `columns` columns, all in range, and restores r6 and r7.
        unsafe {
            asm!(
                include_str!("strip.s"),
                steps = const offset_of!(Strip, step_bytes),
                single_steps = const offset_of!(Strip, single_steps),
                layout = const offset_of!(Strip, layout),
                columns = const offset_of!(Strip, columns),
                start = const offset_of!(Strip, start),
                out = const offset_of!(Strip, out),
                lines_by_lines = const Layout::LinesByLines as u32,
                runs_by_runs = const Layout::RunsByRuns as u32,
                in("r11") &strip,
                out("r0") _, out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _,
                out("r8") _, out("r9") _, out("r10") _, out("r12") _, out("lr") _,
                out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
                out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("d12") _,
            );
        }
        let below = |data: *mut f32, row_bytes: isize| data.wrapping_byte_offset(row_bytes << 2);
        strip.a = below(strip.a, strip.a_row_bytes);
        if !strip.start.data.is_null() {
            strip.start.data = below(strip.start.data, strip.start.row_bytes);
        }
        strip.out.data = below(strip.out.data, strip.out.row_bytes);
    }
}

/// Computes the first `rows` rows of the product's last `count` columns, as matrix-vector products.
#[inline(never)]
unsafe fn last_columns(product: &Product, rows: usize, count: usize) {
    let Some(last_row) = rows.checked_sub(1) else { return };
    for column in product.columns - count..product.columns {
        // SAFETY: the rows and the column are in range, and it restores r6 and r7.
        unsafe {
            asm!(
                include_str!("column.s"),
                a = const offset_of!(Product, a),
                b = const offset_of!(Product, b),
                out = const offset_of!(Product, out),
                depth = const offset_of!(Product, depth),
                in("r0") last_row * size_of::<f32>(),
                in("r1") if product.start.data.is_null() { core::ptr::null() } else { &raw const product.start },
                in("r11") product,
                in("lr") column * size_of::<f32>(),
                out("r2") _, out("r3") _, out("r4") _, out("r5") _,
                out("r8") _, out("r9") _, out("r10") _, out("r12") _,
                out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
                out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("d12") _, out("d13") _,
            );
        }
    }
}

const SCALED_COLUMNS: usize = 8;

/// A product of one row or of depth 1, as both gradients of a linear layer are for one sample. It scales rows of `b`,
/// eight columns at a time. The last eight may overlap those before, and get the same values.
///
/// Gives false, and does nothing, if the layouts do not suit it.
#[inline(never)]
unsafe fn scale_rows(product: &Product) -> bool {
    let Product { rows, columns, depth, a, b, start, out } = *product;
    if !start.data.is_null()
        || b.column_stride != 1
        || out.column_stride != 1
        || columns < SCALED_COLUMNS
        || depth == 0
    {
        return false;
    }
    let a_stride = if depth == 1 { a.row_stride } else { a.column_stride };
    let mut end = 0;
    loop {
        end = columns.min(end + SCALED_COLUMNS);
        let column = end - SCALED_COLUMNS;
        // SAFETY: the product is not empty, and these columns of `b` and `out` are consecutive.
        unsafe {
            asm!(
                ".macro each_sum operation",
                r"\operation s8, s0; \operation s9, s1; \operation s10, s2; \operation s11, s3",
                r"\operation s12, s4; \operation s13, s5; \operation s14, s6; \operation s15, s7",
                ".endm",
                r".macro scaled sum, value; vmul.f32 \sum, s16, \value; .endm",
                r".macro added sum, value; vadd.f32 \sum, \sum, \value; .endm",
                // The first step of depth, for every row.
                "vldmia {b}, {{s0-s7}}",
                "vmov s17, {zero}",
                "2: vldr s16, [{a}]",
                "add {a}, {a_step}",
                "each_sum scaled",
                // A sum that starts from +0 is never -0.
                r".irp sum, s8, s9, s10, s11, s12, s13, s14, s15; added \sum, s17; .endr",
                "vstmia {out}, {{s8-s15}}",
                "add {out}, {out_step}",
                "subs {rows}, #1; bne 2b",
                // The other steps, for the only row.
                "subs {depth}, #1; beq 4f",
                "3: add {b}, {b_step}",
                "vldmia {b}, {{s0-s7}}; vldr s16, [{a}]",
                "add {a}, {a_step}",
                r".irp value, s0, s1, s2, s3, s4, s5, s6, s7; scaled \value, \value; .endr",
                "each_sum added",
                "subs {depth}, #1; bne 3b",
                "subs {out}, {out_step}",
                "vstmia {out}, {{s8-s15}}",
                "4: .purgem each_sum; .purgem scaled; .purgem added",
                a = inout(reg) a.data => _, a_step = in(reg) a_stride << 2,
                b = inout(reg) b.data.add(column) => _, b_step = in(reg) b.row_stride << 2,
                out = inout(reg) out.data.add(column) => _, out_step = in(reg) out.row_stride << 2,
                rows = inout(reg) rows => _, depth = inout(reg) depth => _, zero = in(reg) 0,
                out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
                out("d7") _, out("d8") _,
                options(nostack),
            );
        }
        if end == columns {
            return true;
        }
    }
}
