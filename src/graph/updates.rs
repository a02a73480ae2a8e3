//! The nodes that turn gradients into new weights.

use super::Code;
use super::op::{Call, Kernel, Op, Storage};
use crate::error::{Error, Result, require};
use crate::kernel::dense::{self, Update};
use crate::kernel::walk;
use crate::kernel::{copy, finite, math, reduce};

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
    // SAFETY: an addition may write over its operand.
    unsafe { super::builtin::add(&Call { inputs: &[total, gradient], ..*call }) }
}

unsafe fn square_sum(call: &Call) -> Result<()> {
    if call.context.applies {
        // SAFETY: by `Call`'s promises; the sums are f32 scalars.
        unsafe {
            let mut total = call.inputs.get(1).map_or(0.0, |earlier| earlier.first_f32().read());
            walk::rows(&[call.inputs[0]; 2], 0, &mut |row| total += reduce::dot_row(row));
            call.out.first_f32().write(total);
        }
    }
    Ok(())
}

/// Updates `count` consecutive weights from their gradients, and as many of each moment as it keeps.
type Rule = unsafe fn(usize, &Update, *const f32, *mut f32, [*mut f32; 2]);

unsafe fn apply(call: &Call, rule: Rule) -> Result<()> {
    let ([weight, gradient, square_sum @ ..], true) = (call.inputs, call.context.applies) else {
        return Ok(());
    };
    let mut update = call.context.update;
    if let [square_sum] = square_sum {
        // SAFETY: an f32 scalar, by `Call`'s promises.
        let norm = math::sqrt(unsafe { square_sum.first_f32().read() }) * update.gradient_scale;
        let scale = call.context.max_gradient_norm / (norm + 1e-6);
        if scale < 1.0 {
            update.gradient_scale *= scale;
        }
    }
    // Each moment has the weight's shape, in row-major order, and the second follows the first.
    let (mut first, [moments, weights, ..]) = (**weight, call.out.desc.shape);
    (first.data, first.desc.order, first.desc.offset) = (call.out.data, 0, 0);
    first.desc.fill_dense_strides();
    walk::rows(&[weight, gradient, if moments == 0 { weight } else { &first }], 0, &mut |row| {
        let run = if row.is_dense::<f32>(3) { row.count } else { 1 };
        let mut index = 0;
        while index < row.count {
            let first = row.at::<f32>(2, index);
            // SAFETY: by `Call`'s promises. A parameter is writable, and apart from the arena.
            unsafe {
                rule(run, &update, row.at(1, index), row.at(0, index), [first, first.wrapping_add(weights)])
            };
            index += run;
        }
    });
    Ok(())
}

unsafe fn sgd(call: &Call) -> Result<()> {
    // SAFETY: the contract is the same.
    unsafe { apply(call, |count, update, gradient, weight, _| dense::sgd(count, update, gradient, weight)) }
}

unsafe fn momentum(call: &Call) -> Result<()> {
    // SAFETY: the contract is the same.
    unsafe {
        apply(call, |count, update, gradient, weight, [velocity, _]| {
            dense::momentum(count, update, gradient, weight, velocity)
        })
    }
}

unsafe fn adam(call: &Call) -> Result<()> {
    // SAFETY: the contract is the same.
    unsafe {
        apply(call, |count, update, gradient, weight, [mean, square]| {
            dense::adam(count, update, gradient, weight, mean, square)
        })
    }
}
