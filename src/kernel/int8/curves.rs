//! Functions from one byte to another. Each step is on (result, x).

use super::fixed::{self, Factor, Output, shift_right};
use crate::error::Result;
use crate::kernel::arch::int8::elementwise::{Loops, Native};
use crate::kernel::step::{Kernel, Work, kernel, numbers};

/// From this many elements, it is quicker to work out all 256 results first.
const TABLE_WORTHY: usize = 288;

#[inline(never)]
unsafe fn map(work: &Work, curve: &dyn Fn(i8) -> i8) -> Result<()> {
    if work.axes.iter().fold(1usize, |count, axis| count.saturating_mul(axis.length)) < TABLE_WORTHY {
        // SAFETY: a row holds bytes of the result and of `x`.
        return work.rows(&mut |row| unsafe {
            (0..row.count).for_each(|at| *row.at(0, at) = curve(*row.at(1, at)));
        });
    }
    let table: [i8; 256] = core::array::from_fn(|byte| curve(byte as i8));
    // SAFETY: as above.
    work.rows(&mut |&row| unsafe {
        let is_dense = row.is_dense::<i8>(2);
        let done = if is_dense { Native::look_up(row.count, row.at(1, 0), &table, row.at(0, 0)) } else { 0 };
        (done..row.count).for_each(|at| *row.at(0, at) = table[usize::from(*row.at::<u8>(1, at))]);
    })
}

macro_rules! curve {
    ($name:ident, $numbers:ty, $function:expr) => {
        // SAFETY: the step's tensors are bytes.
        kernel!($name, $numbers, |work, numbers| unsafe { map(work, &|x| $function(numbers, x)) })
    };
}

numbers! {
    /// A line on each side of zero: a change of scale, a ReLU or a leaky one.
    pub(crate) struct Ramp {
        /// 128 for an i8 operand, and 0 for a u8, as in `convert::Scale`.
        pub flip: isize,
        pub x_zero_point: isize,
        /// For values below zero, and for the rest.
        pub factors: [Factor; 2],
        /// The sign of the first of those.
        pub sign: isize,
        pub result: Output,
    }
}

pub(crate) const RAMP: Kernel<Ramp> = curve!(int8_ramp, Ramp, |ramp: &Ramp, x: i8| {
    let value = ((isize::from(x as u8) ^ ramp.flip) - ramp.flip - ramp.x_zero_point) as i32;
    let scaled = ramp.factors[usize::from(value >= 0)].get().apply(value);
    ramp.result.finish(if value < 0 { scaled.wrapping_mul(ramp.sign as i32) } else { scaled })
});

numbers! {
    /// A function that levels off at both ends.
    pub(crate) struct Squash {
        pub x_zero_point: isize,
        /// To Q4.
        pub factor: Factor,
        /// From this far from the zero point, the result is at its end.
        pub radius: isize,
    }
}

impl Squash {
    pub fn new(x_scale: f32, x_zero_point: i32) -> Self {
        let factor = Factor::new(f64::from(x_scale) * f64::from(1 << 27));
        Self { x_zero_point: x_zero_point as isize, factor, radius: fixed::radius(4, factor.shift) }
    }

    #[inline(always)]
    fn of(&self, x: i8, function: impl Fn(i32) -> i32) -> i8 {
        match isize::from(x) - self.x_zero_point {
            value if value <= -self.radius => i8::MIN,
            value if value >= self.radius => i8::MAX,
            value => function(self.factor.get().apply(value as i32)).clamp(-128, 127) as i8,
        }
    }
}

pub(crate) const SIGMOID: Kernel<Squash> = curve!(int8_sigmoid, Squash, |squash: &Squash, x| {
    squash.of(x, |x| shift_right(fixed::logistic(x), 23) - 128)
});

pub(crate) const TANH: Kernel<Squash> =
    curve!(int8_tanh, Squash, |squash: &Squash, x| squash.of(x, |x| shift_right(fixed::tanh(x), 24)));

numbers! {
    /// Hard-swish in 16 bits: `x` times a gate that rises from 0 to 1. The mantissas have 15 bits.
    pub(crate) struct HardSwish {
        pub x_zero_point: isize,
        /// From 128 `x` to the result's scale; its shift is at most 0.
        pub factor: Factor,
        /// From 128 `x` to a scale where 3 is 2^15.
        pub gate: Factor,
        pub result: Output,
    }
}

pub(crate) const HARD_SWISH: Kernel<HardSwish> =
    curve!(int8_hard_swish, HardSwish, |swish: &HardSwish, x: i8| {
        let multiply = |value: i32, factor: Factor| (value * factor.mantissa as i32 + (1 << 14)) >> 15;
        let shift_left = |value: i32, shift: isize| (value << shift.min(15)).clamp(-32768, 32767);
        let value = (i32::from(x) - swish.x_zero_point as i32) << 7;
        let gate = match swish.gate.shift {
            shift @ 1.. => shift_left(multiply(shift_left(value, shift - 1), swish.gate), 1),
            shift => shift_right(multiply(value, swish.gate), -shift as u32),
        };
        let product = ((gate + (1 << 15)) >> 1) * multiply(value, swish.factor) / (1 << 15);
        swish.result.finish(shift_right(product, -swish.factor.shift as u32))
    });
