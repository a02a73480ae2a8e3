//! The nodes that turn gradients into new weights.

use super::Code;
use super::op::{Call, Kernel, Op, Storage};
use crate::error::{Error, Result, require};
use crate::kernel::dense::{self, Update};
use crate::kernel::walk::{self, Row};
use crate::kernel::{arithmetic, copy, finite, math, reduce};

const fn effect(code: Code, storage: Storage, run: Kernel) -> Op {
    Op { storage, ..Op::derived(code, 0, run) }
}

pub(super) static CHECK_FINITE: Op = effect(Code::CheckFinite, Storage::Nothing, check_finite);
pub(super) static ACCUMULATE: Op = effect(Code::Accumulate, Storage::Lasting, accumulate);
pub(super) static SQUARE_SUM: Op = Op::derived(Code::SquareSum, 0, square_sum);
pub(super) static SGD: Op = effect(Code::Sgd, Storage::Lasting, sgd);
pub(super) static MOMENTUM: Op = effect(Code::Momentum, Storage::Lasting, momentum);
pub(super) static ADAM: Op = effect(Code::Adam, Storage::Lasting, adam);

/// How many values an update keeps for each weight.
pub(crate) fn moments(code: Code) -> usize {
    usize::from(code == Code::Momentum) + 2 * usize::from(code == Code::Adam)
}

unsafe fn check_finite(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises.
    require(unsafe { finite::all_finite(call.inputs[0]) }, Error::NotFinite)
}

unsafe fn accumulate(call: &Call) -> Result<()> {
    let (total, gradient) = (call.out, call.inputs[0]);
    if call.context.restarts {
        // SAFETY: by `Call`'s promises.
        unsafe { copy::fill_f32(total, 0.0) };
    }
    // SAFETY: by `Call`'s promises, these are rows of f32 elements.
    walk::rows(&[total, total, gradient], 0, &mut |row| unsafe { arithmetic::add(row) });
    Ok(())
}

unsafe fn square_sum(call: &Call) -> Result<()> {
    if call.context.applies {
        // SAFETY: by `Call`'s promises; the sums are f32 scalars.
        unsafe {
            let mut total = call.inputs.get(1).map_or(0.0, |earlier| earlier.first::<f32>().read());
            walk::rows(&[call.inputs[0]; 2], 0, &mut |row| total += reduce::dot_row(row));
            call.out.first::<f32>().write(total);
        }
    }
    Ok(())
}

/// `kernel` gets a dense row of weights, gradients and moments.
unsafe fn apply(call: &Call, kernel: &dyn Fn(&Row, &Update)) -> Result<()> {
    if !call.context.applies {
        return Ok(());
    }
    let (weight, mut update) = (call.inputs[0], call.context.update);
    if let Some(square_sum) = call.inputs.get(2) {
        // SAFETY: an f32 scalar, by `Call`'s promises.
        let norm = math::sqrt(unsafe { square_sum.first::<f32>().read() }) * update.gradient_scale;
        let scale = call.context.max_gradient_norm / (norm + 1e-6);
        if scale < 1.0 {
            update.gradient_scale *= scale;
        }
    }
    let mut first = call.out.with(weight.desc);
    (first.desc.order, first.desc.offset) = (0, 0);
    first.desc.fill_dense_strides();
    let mut second = first;
    second.desc.offset = call.out.desc.shape[1];
    let operands = 2 + call.out.desc.shape[0].min(2);
    walk::rows(&[weight, call.inputs[1], &first, &second][..operands], 0, &mut |row| {
        if row.is_dense::<f32>(operands) {
            return kernel(row, &update);
        }
        for index in 0..row.count {
            kernel(
                &Row { count: 1, data: core::array::from_fn(|operand| row.at(operand, index)), ..*row },
                &update,
            );
        }
    });
    Ok(())
}

unsafe fn sgd(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises. A parameter is writable, and apart from the arena.
    unsafe { apply(call, &|row, update| dense::sgd(row.count, update, row.at(1, 0), row.at(0, 0))) }
}

unsafe fn momentum(call: &Call) -> Result<()> {
    // SAFETY: as for `sgd`.
    unsafe {
        apply(call, &|row, update| {
            dense::momentum(row.count, update, row.at(1, 0), row.at(0, 0), row.at(2, 0))
        })
    }
}

unsafe fn adam(call: &Call) -> Result<()> {
    // SAFETY: as for `sgd`.
    unsafe {
        apply(call, &|row, update| {
            dense::adam(row.count, update, row.at(1, 0), row.at(0, 0), row.at(2, 0), row.at(3, 0))
        })
    }
}
