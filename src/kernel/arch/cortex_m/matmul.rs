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
    // SAFETY: `outer` takes the whole of the caller's product, or the tiles and the edges share it out.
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
            if product.depth == 1 && suits_outer(product) {
                return outer(product);
            }
            tiles(product);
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
    let nothing = Plane { data: core::ptr::null_mut(), row_bytes: 0, column_bytes: 0 };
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
        start: product.start.map_or(nothing, Plane::new),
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
        strip.start.data = below(strip.start.data, strip.start.row_bytes);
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
                in("r1") product.start.as_ref().map_or(core::ptr::null(), core::ptr::from_ref),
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

const OUTER_COLUMNS: usize = 8;

#[inline(always)]
fn suits_outer(product: &Product) -> bool {
    let Product { columns, b, start, out, .. } = product;
    start.is_none() && b.column_stride == 1 && out.column_stride == 1 && *columns >= OUTER_COLUMNS
}

/// A product of depth 1, such as the gradient of weights for one sample. Eight elements of `b` stay in
/// registers for all the rows. The last eight columns may overlap those before, and get the same values.
#[inline(never)]
unsafe fn outer(product: &Product) {
    let mut end = 0;
    while end != product.columns {
        end = product.columns.min(end + OUTER_COLUMNS);
        let column = end - OUTER_COLUMNS;
        // SAFETY: there is a row, and by `suits_outer` these columns of `b` and `out` are consecutive.
        unsafe {
            asm!(
                "vldmia {b}, {{s0-s7}}",
                "mov {b}, #0; vmov s17, {b}",
                "2: vldr s16, [{a}]",
                "add {a}, {a}, {a_stride}, lsl #2",
                "vmul.f32 s8, s16, s0; vmul.f32 s9, s16, s1; vmul.f32 s10, s16, s2; vmul.f32 s11, s16, s3",
                "vmul.f32 s12, s16, s4; vmul.f32 s13, s16, s5; vmul.f32 s14, s16, s6; vmul.f32 s15, s16, s7",
                // A sum that starts from +0 is never -0.
                r".irp sum, s8, s9, s10, s11, s12, s13, s14, s15; vadd.f32 \sum, s17, \sum; .endr",
                "vstmia {out}, {{s8-s15}}",
                "add {out}, {out}, {out_stride}, lsl #2",
                "subs {rows}, #1; bne 2b",
                a = inout(reg) product.a.data => _,
                a_stride = in(reg) product.a.row_stride,
                b = inout(reg) product.b.data.add(column) => _,
                out = inout(reg) product.out.data.add(column) => _,
                out_stride = in(reg) product.out.row_stride,
                rows = inout(reg) product.rows => _,
                out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
                out("d7") _, out("d8") _,
                options(nostack),
            );
        }
    }
}
