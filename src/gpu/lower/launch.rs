//! The launches that ops are built from: maps, copies, conversions and folds.

use super::walk::{A, Axis, OUT, Place, Walk, coalesce, count, pitch, place, size};
use super::{Lowering, Step, ZERO, dense, group_size};
use crate::error::Result;
use crate::gpu::kernels::{Arguments, COPIES_PER_WORKER, COPY_TILE, Formula, Kernel, WORKERS};
use crate::{DType, Descriptor};
use std::vec::Vec;

/// The most terms that one worker folds. It bounds the rounding error, and the time that a kernel takes.
const TERMS_PER_WORKER: usize = 16;
/// A fold has a worker for about this many terms.
const USUAL_TERMS: usize = 8;
/// Neighbouring workers whose reads the hardware can serve together.
const WARP: usize = 32;

/// For any dtype: a word's address, and the view with its offset counted from there.
pub(super) fn from_base(view: Descriptor) -> (i32, Descriptor) {
    let byte = view.offset << view.size_shift();
    ((byte / 4) as i32, Descriptor { offset: (byte % 4) >> view.size_shift(), ..view })
}

impl Lowering<'_, '_> {
    pub(super) fn launch(&mut self, kernel: Kernel, workgroups: usize, arguments: Arguments) -> Result<()> {
        if workgroups > 0 {
            let arguments = Arguments { node: self.node.into(), ..arguments };
            self.program.steps.push(Step::Launch {
                kernel,
                workgroups: count(workgroups)? as u32,
                arguments,
            });
        }
        Ok(())
    }

    /// A worker for each of `items`.
    pub(super) fn launch_each(&mut self, kernel: Kernel, items: usize, arguments: Arguments) -> Result<()> {
        self.launch(kernel, items.div_ceil(WORKERS), arguments)
    }

    /// A worker for each place of a walk.
    pub(super) fn launch_over(&mut self, kernel: Kernel, walk: &Walk, arguments: Arguments) -> Result<()> {
        self.launch_each(kernel, size(&walk.axes), arguments.walking(&walk.origin, &[&walk.axes])?)
    }

    fn reserve(&mut self, words: usize) -> usize {
        let address = self.scratch_end;
        self.scratch_end = address.saturating_add(words);
        self.program.bytes = self.program.bytes.max(self.scratch_end.saturating_mul(4));
        address
    }

    /// Room for f32 values in the shape of `like`.
    pub(super) fn scratch(&mut self, like: &Descriptor) -> Descriptor {
        dense(like, self.reserve(like.len()))
    }

    /// As `scratch`, with length 1 on the axes in `mask`.
    pub(super) fn reduced_scratch(&mut self, like: &Descriptor, mask: u8) -> Descriptor {
        let mut reduced = *like;
        (0..like.rank()).filter(|axis| mask >> axis & 1 != 0).for_each(|axis| reduced.shape[axis] = 1);
        self.scratch(&reduced)
    }

    /// Operands broadcast to `out`; a fifth gives the formula's `position`.
    pub(super) fn map(&mut self, formula: Arguments, out: Descriptor, operands: &[Descriptor]) -> Result<()> {
        self.launch_over(Kernel::Map, &Walk::new(out.shape(), &out, operands), formula)
    }

    pub(super) fn fill(&mut self, out: Descriptor, value: f32) -> Result<()> {
        self.map(Formula::Scalar.arguments().with_settings(value, 0.0), out, &[])
    }

    /// Fails the run unless all of `x` is at most `limit` from zero.
    pub(super) fn check_within(&mut self, x: Descriptor, limit: f32) -> Result<()> {
        let arguments = Formula::Copy.arguments().with_settings(limit, 0.0);
        self.launch_over(Kernel::Check, &Walk::new(x.shape(), &ZERO, &[x]), arguments)
    }

    pub(super) fn copy(&mut self, x: Descriptor, out: Descriptor) -> Result<()> {
        let (walk, arguments) = (Walk::new(out.shape(), &out, &[x]), Formula::Copy.arguments());
        let mut batch = coalesce(&walk.axes);
        let mut take_consecutive = |role: usize| {
            let fits = |axis: &Axis| axis.strides[role].abs() == 1 && axis.length >= COPY_TILE / 2;
            batch.iter().position(fits).map(|index| batch.remove(index))
        };
        let Some((rows, columns)) = take_consecutive(A).zip(take_consecutive(OUT)) else {
            let workers = size(&walk.axes).div_ceil(COPIES_PER_WORKER);
            return self.launch_each(Kernel::Copy, workers, arguments.walking(&walk.origin, &[&walk.axes])?);
        };
        let tiles = size(&batch) * rows.length.div_ceil(COPY_TILE) * columns.length.div_ceil(COPY_TILE);
        self.launch(
            Kernel::Transpose,
            tiles,
            arguments.walking(&walk.origin, &[&batch, &[rows], &[columns]])?,
        )
    }

    /// Copies elements of any dtype, in row-major order, to dense memory from the start of `out`.
    pub(super) fn repack(&mut self, x: Descriptor, out: Descriptor) -> Result<()> {
        let (bytes, (base, elements)) = (x.len() * x.dtype().size(), from_base(x));
        let words = Descriptor { offset: from_base(out).0 as usize, ..ZERO };
        let walk = Walk::new(x.shape(), &words, &[elements]);
        let arguments =
            Formula::Copy.arguments().with_integers([base, x.dtype().size() as i32, count(bytes)?]);
        self.launch_each(Kernel::Repack, bytes.div_ceil(4), arguments.walking(&walk.origin, &[&walk.axes])?)
    }

    pub(super) fn cast(&mut self, x: Descriptor, out: Descriptor) -> Result<()> {
        if x.dtype() == DType::F32 { self.copy(x, out) } else { self.convert(x, out, -1) }
    }

    /// Writes f32 values or, given a `bound` of 0 or more, indices that are checked against it. An f32 `x` holds
    /// counts, which become 32-bit integers.
    pub(super) fn convert(&mut self, x: Descriptor, out: Descriptor, bound: i32) -> Result<()> {
        let (base, elements) = from_base(x);
        let integers = [base, x.dtype().size() as i32, x.dtype as i32, bound];
        let walk = Walk::new(out.shape(), &out, &[elements]);
        self.launch_over(Kernel::Convert, &walk, Formula::Copy.arguments().with_integers(integers))
    }

    /// Folds a formula over the axes of the first operand that `out` lacks or has with length 1.
    pub(super) fn reduce(
        &mut self,
        formula: Arguments,
        out: Descriptor,
        operands: &[Descriptor],
    ) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        let walk = Walk::new(operands[0].shape(), &out, operands);
        let (results, mut terms) = walk.split();
        terms.sort_by_key(|axis| core::cmp::Reverse(axis.strides[A].unsigned_abs()));
        self.fold(formula, &walk.origin, &results, &terms)
    }

    pub(super) fn mean(&mut self, formula: Formula, out: Descriptor, operands: &[Descriptor]) -> Result<()> {
        self.reduce(formula.arguments().divided_by(group_size(&operands[0], &out)), out, operands)
    }

    pub(super) fn fold(
        &mut self,
        formula: Arguments,
        origin: &Place,
        results: &[Axis],
        terms: &[Axis],
    ) -> Result<()> {
        let mut arguments = formula.walking(origin, &[results, terms])?;
        let (result_count, term_count) = (size(results), size(terms));
        // Where neighbouring results lie closer together than terms, neighbouring workers take those.
        let side_by_side = pitch(results, A) < pitch(terms, A);
        let most_workers =
            if side_by_side { WORKERS / result_count.next_power_of_two().min(WARP) } else { WORKERS };
        let team = term_count.div_ceil(USUAL_TERMS).next_power_of_two().min(most_workers);
        arguments.integers = [team as i32, if side_by_side { WORKERS / team } else { 1 } as i32, 0, 0];
        self.in_parts(arguments, results, term_count, team * TERMS_PER_WORKER, |parts| {
            (Kernel::Reduce, (result_count * parts).div_ceil(WORKERS / team))
        })
    }

    /// Launches a kernel that folds `terms` for each of `results`, `span` at a time, then folds its parts.
    /// `plan` gives the kernel and its workgroups for a number of parts.
    pub(super) fn in_parts(
        &mut self,
        mut arguments: Arguments,
        results: &[Axis],
        terms: usize,
        span: usize,
        plan: impl FnOnce(usize) -> (Kernel, usize),
    ) -> Result<()> {
        let parts = terms.div_ceil(span).max(1);
        (arguments.parts, arguments.span) = (parts as i32, span as i32);
        let (kernel, workgroups) = plan(parts);
        if parts == 1 || workgroups == 0 {
            return self.launch(kernel, workgroups, arguments);
        }
        let partials = self.reserve(size(results) * parts);
        self.launch(kernel, workgroups, Arguments { partials: partials as i32, ..arguments })?;

        let read_back = |(index, axis): (usize, &Axis)| {
            Axis::new(axis.length, &[(OUT, axis.strides[OUT]), (A, size(&results[index + 1..]) as isize)])
        };
        let dense_results: Vec<_> = results.iter().enumerate().map(read_back).collect();
        let origin = place(&[(OUT, arguments.origin[OUT] as isize), (A, partials as isize)]);
        let last =
            Arguments { fold: arguments.fold, ..Formula::Copy.arguments().divided_by(arguments.divisor) };
        self.fold(last, &origin, &dense_results, &[Axis::new(parts, &[(A, size(results) as isize)])])
    }
}
