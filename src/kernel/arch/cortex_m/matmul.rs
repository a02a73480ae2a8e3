//! The matrix product as 4x4 register tiles, with matrix-vector products along the edges.

use core::arch::asm;
use core::mem::offset_of;

use crate::kernel::arguments::product::Product;

const TILE: usize = 4;

// The assembly loads runs of a product's fields together.
const _: () = assert!(offset_of!(Product, a) == 12 && offset_of!(Product, start) == 36);

#[inline(never)]
pub(super) unsafe fn multiply(product: &Product) {
    let Product { a, b, out, .. } = product;
    let (mut flip, mut most_spare) = (false, TILE - 1);
    // SAFETY: `scale_rows` takes the whole of the caller's product, or the tiles and the edges share it out.
    unsafe {
        if product.rows >= TILE && product.columns >= TILE {
            // The tiles have no loop for runs by lines, and store rows faster than columns.
            flip = if product.depth > 1 && a.column_stride == 1 && b.column_stride == 1 {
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
            if product.depth == 1 && scale_rows(product, 0) {
                return;
            }
            tiles(product);
            if (product.rows | product.columns).is_multiple_of(TILE) {
                return;
            }
            most_spare -= usize::from(product.start.data != product.out.data);
        }
        let flipped = product.transposed();
        let (product, transposed) = if flip { (&flipped, product) } else { (product, &flipped) };
        let spare = |length: usize| if length % TILE > most_spare { 0 } else { length % TILE };
        let (spare_rows, spare_columns) = (spare(product.rows), spare(product.columns));
        let (mut rows, mut columns) = (product.rows - spare_rows, product.columns);
        if spare_rows != 0 && !scale_rows(product, rows) {
            // The corner goes with the thinner edge, where it wastes less.
            if spare_columns <= spare_rows {
                (rows, columns) = (product.rows, columns - spare_columns);
            }
            last_columns(transposed, columns, spare_rows);
        }
        if spare_columns != 0 {
            last_columns(product, rows, spare_columns);
        }
    }
}

/// Computes every whole tile. There is at least one. Three rows or columns that are left over go in tiles that overlap
/// those before, unless the sums start from `out`, and so would be added to twice.
#[inline(never)]
unsafe fn tiles(product: &Product) {
    // SAFETY: it touches only the product's elements, and restores r6 and r7.
    unsafe {
        asm!(
            include_str!("tiles.s"),
            a = const offset_of!(Product, a),
            start = const offset_of!(Product, start),
            out = const offset_of!(Product, out),
            in("r11") product,
            out("r0") _, out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _,
            out("r8") _, out("r9") _, out("r10") _, out("r12") _, out("lr") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
            out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("d12") _,
        );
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

/// Computes the rows from `first` on, of which there are some, by scaling rows of `b`, eight columns at a time. The last
/// eight may overlap those before, and get the same values. It is for a few rows, or for a depth of 1, as both gradients
/// of a linear layer are for one sample.
///
/// Gives false, and does nothing, if the layouts do not suit it.
#[inline(never)]
unsafe fn scale_rows(product: &Product, first: usize) -> bool {
    let Product { columns, depth, b, start, out, .. } = product;
    let are_runs = b.column_stride == 1 && out.column_stride == 1 && *columns >= SCALED_COLUMNS;
    let suits = are_runs
        && *depth != 0
        && (start.data.is_null() || start.column_stride == 1 && start.data != out.data);
    if suits {
        // SAFETY: it touches these rows, whose columns are consecutive, and restores r6 and r7.
        unsafe {
            asm!(
                include_str!("scale_rows.s"),
                b = const offset_of!(Product, b),
                start = const offset_of!(Product, start),
                in("r11") product, inout("r1") first => _,
                out("r0") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _,
                out("r8") _, out("r9") _, out("r10") _, out("r12") _, out("lr") _,
                out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
                out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("d12") _,
            );
        }
    }
    suits
}
