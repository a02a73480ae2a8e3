//! Gather, index-select, and the scatter-adds that are their gradients.

use super::walk::{Axis, POSITION, Walk, count, size};
use super::{Lowering, ZERO};
use crate::error::Result;
use crate::gpu::kernels::{Formula, Kernel};
use crate::graph::Code;
use crate::kernel::index::select_shape;
use crate::{DType, Descriptor};

/// A scatter shares out the table's entries until it has about this many workers.
const SCATTER_WORKERS: usize = 1 << 14;
/// The most indices that one launch walks. Drivers stop a kernel that loops for too long.
const INDICES_PER_LAUNCH: usize = 4096;

impl Lowering<'_, '_> {
    /// The node's `operand`, as 32-bit indices below `bound`. One that is not fails the run and reads as 0.
    pub(super) fn checked_indices(
        &mut self,
        indices: Descriptor,
        operand: usize,
        bound: usize,
    ) -> Result<Descriptor> {
        let graph = self.graph;
        let source = graph.slot(graph.slot(graph.slot(self.node).operands[operand]).base);
        // The host has checked an input's very words. A frozen tensor may have changed since it was sent.
        if source.code() == Code::Input && indices.dtype().size() == 4 {
            return Ok(indices);
        }
        let checked = self.scratch(&indices);
        self.convert(indices, checked, bound as i32)?;
        Ok(Descriptor { dtype: DType::I32.code(), ..checked })
    }

    pub(super) fn lookup(
        &mut self,
        code: Code,
        inputs: &[Descriptor],
        out: Descriptor,
        axis: i32,
    ) -> Result<()> {
        let scatters = matches!(code, Code::IndexSelectGradient | Code::GatherGradient);
        let (table, values, operand) = if scatters { (out, inputs[1], 0) } else { (inputs[0], out, 1) };
        let axis = table.axis(axis)?;
        let mut indices = self.checked_indices(inputs[operand], operand, table.shape[axis])?;
        if scatters {
            self.fill(table, 0.0)?;
        }
        if table.is_empty() || values.is_empty() {
            return Ok(());
        }

        // The entries at index 0, in the shape of the values.
        let mut entries = Descriptor { shape: values.shape, ..table };
        entries.strides[axis] = 0;
        if matches!(code, Code::IndexSelect | Code::IndexSelectGradient) {
            entries = select_shape(&table, axis, &indices)?;
            for _ in axis + 1..table.rank() {
                indices = indices.with_axis(indices.rank(), 1, 0)?;
            }
        }
        let stride = table.strides[axis] as i32;
        if !scatters {
            return self.map(
                Formula::Lookup.arguments().with_integers([stride]),
                out,
                &[entries, ZERO, ZERO, indices],
            );
        }

        let walk = Walk::new(values.shape(), &entries, &[values, ZERO, ZERO, indices]);
        let (mut lanes, along) = walk.split();
        let shares =
            (SCATTER_WORKERS / size(&lanes)).min(table.shape[axis]).min(size(&along)).next_power_of_two();
        lanes.insert(0, Axis::new(shares, &[(POSITION, 1)]));
        let arguments = Formula::Copy.arguments().walking(&walk.origin, &[&lanes, &along])?;
        (0..size(&along)).step_by(INDICES_PER_LAUNCH).try_for_each(|start| {
            let end = size(&along).min(start + INDICES_PER_LAUNCH);
            let integers = [stride, shares as i32, count(start)?, count(end)?];
            self.launch_each(Kernel::Scatter, size(&lanes), arguments.with_integers(integers))
        })
    }
}
