//! Turning gradients into new weights. No kernel stores a value that is not finite.

use super::arguments::update::Update;
use super::reduce::total::{Squares, Total};
use super::step::{Kernel, Work, kernel, numbers};
use super::{dense, map, math};
use crate::error::{Error, Result, require};

/// The largest gradient that may be accumulated, or pass the guard. No sum of those that make one update can overflow.
pub(crate) fn largest_gradient(update: &Update) -> f32 {
    if update.gradient_scale == 1.0 { f32::MAX } else { 0.5 * f32::MAX * update.gradient_scale }
}

/// (gradient): fails if any of it is above `largest_gradient`.
pub(crate) const CHECK_GRADIENT: Kernel<()> = kernel!(check_gradient, (), |work, ()| {
    let (limit, mut passes) = (largest_gradient(&work.context.update), true);
    // SAFETY: a row holds f32 elements of the gradient.
    work.rows(&mut |&row| unsafe {
        // The quickest look: values whose squares are finite lie far below any limit.
        let is_small =
            row.is_dense::<f32>(1) && dense::dot(row.count, row.at(0, 0), row.at(0, 0)).is_finite();
        passes &= is_small || (0..row.count).all(|index| math::is_within(row.get(0, index), limit));
    })?;
    require(passes, Error::NotFinite)
});

/// (sum): zeroes it if these are the first samples since the last update.
pub(crate) const RESTART_SUM: Kernel<()> = kernel!(restart_sum, (), |work, ()| {
    // SAFETY: a row holds f32 elements of the sum.
    if work.context.restarts { work.rows(&mut |row| unsafe { map::constant(row, 0f32) }) } else { Ok(()) }
});

/// (gradient, result, earlier sum?): the sum of squares, as `Squares`, if the run applies an update.
pub(crate) const SQUARE_SUM: Kernel<()> = kernel!(square_sum, (), |work, ()| {
    if !work.context.applies {
        return Ok(());
    }
    // SAFETY: a row holds f32 elements of the gradient, and each sum is one f32.
    unsafe {
        let earlier = Squares(work.f32(2).as_ref().map_or(0.0, |&earlier| earlier));
        let Squares(squares) = Squares::of(|unit| {
            let mut total = Total { sum: earlier.in_unit(unit), lost: 0.0 };
            let _ = work.rows(&mut |&row| {
                if unit == 1.0 && row.is_dense::<f32>(1) {
                    total.add(dense::dot(row.count, row.at(0, 0), row.at(0, 0)));
                } else {
                    total
                        .add_each(row.count, |index| (row.get(0, index) * unit) * (row.get(0, index) * unit));
                }
            });
            total.sum
        });
        work.f32(1).write(squares);
        require(squares.is_finite(), Error::NotFinite)
    }
});

/// Consecutive weights, their gradients, and as many of each moment as the optimiser keeps.
pub(crate) type Places = [*mut f32; 4];
/// Updates `count` of them. False if it stopped, since a result would not have been finite.
pub(crate) type Rule = unsafe fn(usize, &Update, Places) -> bool;

pub(crate) unsafe fn sgd(count: usize, update: &Update, [weight, gradient, ..]: Places) -> bool {
    // SAFETY: the caller vouches for `count` elements of each.
    unsafe { dense::sgd(count, update, gradient, weight) }
}

pub(crate) unsafe fn momentum(
    count: usize,
    update: &Update,
    [weight, gradient, velocity, _]: Places,
) -> bool {
    // SAFETY: the caller vouches for `count` elements of each.
    unsafe { dense::momentum(count, update, gradient, weight, velocity) }
}

pub(crate) unsafe fn adam(count: usize, update: &Update, [weight, gradient, mean, square]: Places) -> bool {
    // SAFETY: the caller vouches for `count` elements of each.
    unsafe { dense::adam(count, update, gradient, weight, mean, square) }
}

numbers! {
    /// The numbers of a step on (weight, gradient, first moment, square sum?). An optimiser that keeps no moment is
    /// given the weight again, which a rehearsal can read.
    pub(crate) struct Moments {
        /// Elements from the first moment to the second; 0 if there is none.
        pub second: usize,
    }
}

/// An optimiser's update, and one that only finds whether that would succeed.
macro_rules! optimizer {
    ($update:ident, $rehearsal:ident) => {
        [
            // SAFETY: rows hold elements of a writable parameter, its gradient and its moments.
            kernel!($update, Moments, |work, moments| unsafe { update(work, moments, $update) }),
            // SAFETY: as above.
            kernel!($rehearsal, Moments, |work, moments| unsafe {
                update(work, moments, |count, update, places| rehearse($update, count, update, places))
            }),
        ]
    };
}

pub(crate) const SGD: [Kernel<Moments>; 2] = optimizer!(sgd, rehearse_sgd);
pub(crate) const MOMENTUM: [Kernel<Moments>; 2] = optimizer!(momentum, rehearse_momentum);
pub(crate) const ADAM: [Kernel<Moments>; 2] = optimizer!(adam, rehearse_adam);

#[inline(never)]
unsafe fn update(work: &Work, &Moments { second }: &Moments, rule: Rule) -> Result<()> {
    if !work.context.applies {
        return Ok(());
    }
    let (mut update, mut finite) = (work.context.update, true);
    // SAFETY: the square sum is one f32, and the caller vouches for the rows.
    unsafe {
        if let Some(&squares) = work.f32(3).as_ref() {
            let (squares, unit) = Squares(squares).with_unit();
            let norm = math::sqrt(squares) * update.gradient_scale;
            let scale = work.context.max_gradient_norm / (norm + 1e-6 * unit) * unit;
            if scale < 1.0 {
                update.gradient_scale *= scale;
            }
        }
        work.rows(&mut |row| {
            let (count, mut index) = (if row.is_dense::<f32>(3) { row.count } else { 1 }, 0);
            while finite && index < row.count {
                let first = row.at::<f32>(2, index);
                finite = rule(
                    count,
                    &update,
                    [row.at(0, index), row.at(1, index), first, first.wrapping_add(second)],
                );
                index += count;
            }
        })?;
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
