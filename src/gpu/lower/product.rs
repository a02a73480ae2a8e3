//! Matrix products, by the tiled kernel or by a BLAS.

use super::walk::{A, Axis, B, C, OUT, Place, Walk, coalesce, pitch, size};
use super::{Lowering, Step};
use crate::Descriptor;
use crate::error::Result;
use crate::gpu::kernels::{Arguments, EDGE, Formula, Kernel};
use crate::graph::Code;
use crate::graph::node::Slot;
use crate::kernel::matmul::batched::{Form, Side};
use crate::ops::matmul::forms;
use std::vec::Vec;

/// Enough workgroups to occupy a large GPU. With fewer, the depth is shared out too.
const BUSY_WORKGROUPS: usize = 256;
/// The least and the most depth that one workgroup sums. Drivers stop a kernel that loops for too long.
const SPANS: [usize; 2] = [8 * EDGE, 128 * EDGE];

/// `OUT = A × B + C`. `A` does not move along the columns, nor `B` along the rows.
pub(super) struct StridedProduct {
    pub origin: Place,
    pub batch: Vec<Axis>,
    pub rows: Vec<Axis>,
    pub columns: Vec<Axis>,
    pub depth: Vec<Axis>,
}

/// A column-major matrix, as a BLAS takes it. Addresses and strides count words.
#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    pub address: usize,
    pub transposed: bool,
    pub leading: i32,
    pub batch_stride: i64,
}

/// `out = a × b`, plus what `out` holds if it `adds`. `out` is not transposed.
pub(crate) struct Gemm {
    pub batch: i32,
    pub rows: i32,
    pub columns: i32,
    pub depth: i32,
    pub a: Matrix,
    pub b: Matrix,
    pub out: Matrix,
    pub adds: bool,
}

impl StridedProduct {
    /// `None` unless each group is one axis and each matrix is consecutive one way.
    fn gemm(&self, adds: bool) -> Option<Gemm> {
        let single = |axes: &[Axis]| <[Axis; 1]>::try_from(coalesce(axes)).ok().map(|[axis]| axis);
        let (batch, depth) = (single(&self.batch)?, single(&self.depth).filter(|depth| depth.length > 0)?);
        let matrix = |role: usize, rows: Axis, columns: Axis| {
            let leading = |down: Axis, across: Axis| {
                let stride = if across.length == 1 { down.length as isize } else { across.strides[role] };
                ((down.length == 1 || down.strides[role] == 1) && stride >= down.length as isize)
                    .then_some(stride)
            };
            let plain = leading(rows, columns);
            Some(Matrix {
                address: self.origin[role] as usize,
                transposed: plain.is_none(),
                leading: plain.or_else(|| leading(columns, rows))? as i32,
                batch_stride: Some(batch.strides[role] as i64).filter(|&stride| stride >= 0)?,
            })
        };
        let oriented = |left: usize, right: usize, rows: Axis, columns: Axis| {
            Some(Gemm {
                batch: batch.length as i32,
                rows: rows.length as i32,
                columns: columns.length as i32,
                depth: i32::try_from(depth.length).ok()?,
                a: matrix(left, rows, depth)?,
                b: matrix(right, depth, columns)?,
                out: matrix(OUT, rows, columns).filter(|out| !out.transposed)?,
                adds,
            })
        };
        let (rows, columns) = (single(&self.rows)?, single(&self.columns)?);
        // A row-major result is the column-major product of the transposes, taken the other way round.
        oriented(B, A, columns, rows).or_else(|| oriented(A, B, rows, columns))
    }
}

impl Lowering<'_, '_> {
    pub(super) fn matmul(&mut self, slot: &Slot, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        let forms = match slot.code() {
            Code::MatmulGradient => [0, 1, 2].map(|word| Form(slot.attributes.0[word])),
            code => forms(&inputs[0], &inputs[1], code == Code::Linear),
        };
        self.product(forms, inputs, out)
    }

    /// `inputs` are the two factors, and any bias.
    pub(super) fn product(&mut self, forms: [Form; 3], inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        let split = |form: Form, view: Descriptor| -> (Descriptor, Side, Side) {
            let (batch_rank, rows, columns) = form.split(&view);
            (Descriptor { rank: batch_rank as u8, ..view }, rows, columns)
        };
        let (a, a_rows, a_depth) = split(forms[0], inputs[0]);
        let (b, b_depth, b_columns) = split(forms[1], inputs[1]);
        let (results, rows, columns) = split(forms[2], out);
        let mut walk =
            Walk::new(crate::layout::broadcast_shape(&results, &[&a, &b])?.shape(), &results, &[a, b]);
        let bias = inputs.get(2);
        walk.origin[C] = bias.map_or(0, |bias| bias.offset as isize);

        // A batch axis that the result lacks is more depth, and one that `b` lacks is more rows.
        let (kept, mut depth) = walk.split();
        let (batch, mut all_rows): (Vec<_>, Vec<_>) = kept.iter().partition(|axis| axis.strides[B] != 0);
        depth.push(Axis::new(a_depth.0, &[(A, a_depth.1), (B, b_depth.1)]));
        all_rows.push(Axis::new(rows.0, &[(OUT, rows.1), (A, a_rows.1)]));
        let bias_stride = bias.map_or(0, |bias| bias.strides[0]);
        let columns =
            Vec::from([Axis::new(columns.0, &[(OUT, columns.1), (B, b_columns.1), (C, bias_stride)])]);
        let product = StridedProduct { origin: walk.origin, batch, rows: all_rows, columns, depth };

        let Some(gemm) = product.gemm(bias.is_some()).filter(|_| self.has_blas) else {
            return self.multiply(&product, Formula::Copy.arguments());
        };
        if let Some(&bias) = bias {
            self.copy(bias, out)?;
        }
        self.program.steps.push(Step::Gemm(gemm));
        Ok(())
    }

    /// `window` holds the window on `B`, if there is one.
    pub(super) fn multiply(&mut self, product: &StridedProduct, window: Arguments) -> Result<()> {
        let StridedProduct { origin, batch, rows, columns, depth } = product;
        let arguments = window.walking(origin, &[batch, rows, columns, depth])?;
        let tiles = |kernel: Kernel| {
            size(batch) * size(rows).div_ceil(kernel.tile()) * size(columns).div_ceil(kernel.tile())
        };
        let fills_large_tiles = size(rows).min(size(columns)) > Kernel::SmallProduct.tile()
            && tiles(Kernel::LargeProduct) >= BUSY_WORKGROUPS / 4;
        let kernel = if fills_large_tiles { Kernel::LargeProduct } else { Kernel::SmallProduct };
        let wanted_parts = (BUSY_WORKGROUPS / tiles(kernel).max(1)).max(1);
        let span = size(depth).div_ceil(wanted_parts).next_multiple_of(EDGE).clamp(SPANS[0], SPANS[1]);

        let integers =
            [(pitch(depth, A) < pitch(rows, A)).into(), (pitch(depth, B) < pitch(columns, B)).into()];
        let results = [&batch[..], rows, columns].concat();
        self.in_parts(arguments.with_integers(integers), &results, size(depth), span, |parts| {
            (kernel, tiles(kernel) * parts)
        })
    }
}
