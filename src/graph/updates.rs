//! The nodes that turn gradients into new weights. None stores a value that is not finite.

use super::Code;
use super::op::{Call, Definition, Kernel, Storage};
use crate::error::{Error, Result, require};
use crate::kernel::arguments::update::Update;
use crate::kernel::reduce::total::{Squares, Total};
use crate::kernel::{copy, dense, math, strided};

const fn effect(code: Code, storage: Storage, run: Kernel) -> Definition {
    Definition { storage, ..Definition::derived(code, 0, run) }
}

pub(super) static CHECK_GRADIENT: Definition = effect(Code::CheckFinite, Storage::Nothing, check_gradient);
pub(super) static ACCUMULATE: Definition = effect(Code::Accumulate, Storage::Persistent, accumulate);
pub(super) static SQUARE_SUM: Definition = Definition::derived(Code::SquareSum, 0, square_sum);

/// An optimiser's op, and then its all-or-nothing form, which rehearses in the run and updates at its end. The
/// gradients last until then, since such updates are the last nodes of their pass.
pub(super) type Updates = [Definition; 2];

macro_rules! updates {
    ($code:ident, $rule:expr) => {{
        const RULE: Rule = $rule;
        // SAFETY: each closure passes on its own contract.
        const UPDATE: Kernel = |call| unsafe { update(call, RULE, false) };
        // SAFETY: as above.
        const REHEARSE: Kernel = |call| unsafe { update(call, RULE, true) };
        [
            effect(Code::$code, Storage::Persistent, UPDATE),
            Definition { commit: Some(UPDATE), ..effect(Code::$code, Storage::Persistent, REHEARSE) },
        ]
    }};
}

pub(super) static SGD: Updates = updates!(Sgd, sgd);
pub(super) static MOMENTUM: Updates = updates!(Momentum, momentum);
pub(super) static ADAM: Updates = updates!(Adam, adam);

/// How many values an update keeps for each weight.
pub(crate) fn moments(code: Code) -> usize {
    usize::from(code == Code::Momentum) + 2 * usize::from(code == Code::Adam)
}

/// The largest gradient that may be accumulated, or pass the guard. No sum of those that make one update can overflow.
pub(crate) fn largest_gradient(update: &Update) -> f32 {
    if update.gradient_scale == 1.0 { f32::MAX } else { 0.5 * f32::MAX * update.gradient_scale }
}

unsafe fn check_gradient(call: &Call) -> Result<()> {
    let (limit, mut passes) = (largest_gradient(&call.context.update), true);
    // SAFETY: by `Call`'s promises, this is a row of f32 elements.
    strided::rows(&call.inputs[..1], 0, &mut |&row| unsafe {
        // The quickest look: values whose squares are finite lie far below any limit.
        let is_small =
            row.is_dense::<f32>(1) && dense::dot(row.count, row.at(0, 0), row.at(0, 0)).is_finite();
        passes &= is_small || (0..row.count).all(|index| math::is_within(row.get(0, index), limit));
    });
    require(passes, Error::NotFinite)
}

unsafe fn accumulate(call: &Call) -> Result<()> {
    let (total, gradient) = (call.out, call.inputs[0]);
    // SAFETY: by `Call`'s promises. An addition may write over its operand.
    unsafe {
        check_gradient(call)?;
        if call.context.restarts {
            copy::fill_f32(total, 0.0);
        }
        super::builtin::add(&Call { inputs: &[total, gradient], ..*call })
    }
}

unsafe fn square_sum(call: &Call) -> Result<()> {
    if !call.context.applies {
        return Ok(());
    }
    // SAFETY: by `Call`'s promises; the sums are f32 scalars.
    unsafe {
        let earlier = Squares(call.inputs.get(1).map_or(0.0, |earlier| earlier.first_f32().read()));
        let Squares(squares) = Squares::of(|unit| {
            let mut total = Total { sum: earlier.in_unit(unit), lost: 0.0 };
            strided::rows(&call.inputs[..1], 0, &mut |&row| {
                if unit == 1.0 && row.is_dense::<f32>(1) {
                    total.add(dense::dot(row.count, row.at(0, 0), row.at(0, 0)));
                } else {
                    total
                        .add_each(row.count, |index| (row.get(0, index) * unit) * (row.get(0, index) * unit));
                }
            });
            total.sum
        });
        call.out.first_f32().write(squares);
        require(squares.is_finite(), Error::NotFinite)
    }
}

/// Consecutive weights, their gradients, and as many of each moment as the optimiser keeps.
type Places = [*mut f32; 4];
/// Updates `count` of them. False if it stopped, since a result would not have been finite.
type Rule = unsafe fn(usize, &Update, Places) -> bool;

unsafe fn sgd(count: usize, update: &Update, [weight, gradient, ..]: Places) -> bool {
    // SAFETY: the caller vouches for `count` elements of each.
    unsafe { dense::sgd(count, update, gradient, weight) }
}

unsafe fn momentum(count: usize, update: &Update, [weight, gradient, velocity, _]: Places) -> bool {
    // SAFETY: the caller vouches for `count` elements of each.
    unsafe { dense::momentum(count, update, gradient, weight, velocity) }
}

unsafe fn adam(count: usize, update: &Update, [weight, gradient, mean, square]: Places) -> bool {
    // SAFETY: the caller vouches for `count` elements of each.
    unsafe { dense::adam(count, update, gradient, weight, mean, square) }
}

#[inline(never)]
unsafe fn update(call: &Call, rule: Rule, rehearses: bool) -> Result<()> {
    let ([weight, gradient, square_sum @ ..], true) = (call.inputs, call.context.applies) else {
        return Ok(());
    };
    let mut update = call.context.update;
    if let [square_sum] = square_sum {
        // SAFETY: an f32 scalar, by `Call`'s promises.
        let (squares, unit) = Squares(unsafe { square_sum.first_f32().read() }).with_unit();
        let norm = math::sqrt(squares) * update.gradient_scale;
        let scale = call.context.max_gradient_norm / (norm + 1e-6 * unit) * unit;
        if scale < 1.0 {
            update.gradient_scale *= scale;
        }
    }
    // Each moment has the weight's shape, in row-major order, and the second follows the first.
    let (mut first, [moments, weights, ..]) = (**weight, call.out.desc.shape);
    (first.data, first.desc.order, first.desc.offset) = (call.out.data, 0, 0);
    first.desc.fill_dense_strides();
    let run = |count: usize, [weight, gradient, moment]: [*mut f32; 3]| {
        // A moment that the optimiser does not keep gets some other place, which `rehearse` can read.
        let first = if moments == 0 { weight } else { moment };
        let places = [weight, gradient, first, first.wrapping_add(if moments == 2 { weights } else { 0 })];
        // SAFETY: by `Call`'s promises. A parameter is writable, and apart from the arena.
        unsafe {
            if rehearses { rehearse(rule, count, &update, places) } else { rule(count, &update, places) }
        }
    };
    let mut finite = true;
    if weight.desc.same_strides(&first.desc) && gradient.desc.same_strides(&first.desc) {
        finite = run(weights, [weight.first_f32(), gradient.first_f32(), first.first_f32()]);
    } else {
        strided::rows(&[weight, gradient, if moments == 0 { weight } else { &first }], 0, &mut |row| {
            let (count, mut index) = (if row.is_dense::<f32>(3) { row.count } else { 1 }, 0);
            while finite && index < row.count {
                finite = run(count, [row.at(0, index), row.at(1, index), row.at(2, index)]);
                index += count;
            }
        });
    }
    require(finite, Error::NotFinite)
}

/// Whether `rule` would succeed. It works on copies, a few weights at a time.
#[inline(never)]
unsafe fn rehearse(rule: Rule, count: usize, update: &Update, places: Places) -> bool {
    const FEW: usize = 16;
    let mut copies = [[0.0; FEW]; 4];
    (0..count).step_by(FEW).all(|start| {
        let (length, mut copied) = (FEW.min(count - start), places);
        // SAFETY: the caller vouches for `count` elements of each place, and the copies hold `length`.
        unsafe {
            for (place, copy) in copied.iter_mut().zip(&mut copies) {
                place.add(start).copy_to_nonoverlapping(copy.as_mut_ptr(), length);
                *place = copy.as_mut_ptr();
            }
            rule(length, update, copied)
        }
    })
}
