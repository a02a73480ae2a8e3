//! Loops over `count` consecutive f32 values.
//!
//! # Safety
//! Every pointer is valid for `count` elements. An output is identical to an input or apart from it.
#![allow(unsafe_op_in_unsafe_fn)]

use super::math;

pub(crate) unsafe fn add(count: usize, a: *const f32, b: *const f32, out: *mut f32) {
    (0..count).for_each(|i| *out.add(i) = *a.add(i) + *b.add(i));
}

pub(crate) unsafe fn sub(count: usize, a: *const f32, b: *const f32, out: *mut f32) {
    (0..count).for_each(|i| *out.add(i) = *a.add(i) - *b.add(i));
}

pub(crate) unsafe fn mul(count: usize, a: *const f32, b: *const f32, out: *mut f32) {
    (0..count).for_each(|i| *out.add(i) = *a.add(i) * *b.add(i));
}

/// NaN stays NaN.
pub(crate) unsafe fn relu(count: usize, x: *const f32, out: *mut f32) {
    (0..count).for_each(|i| *out.add(i) = if *x.add(i) <= 0.0 { 0.0 } else { *x.add(i) });
}

/// `y` is the ReLU's output.
pub(crate) unsafe fn relu_gradient(count: usize, y: *const f32, gradient: *const f32, out: *mut f32) {
    (0..count).for_each(|i| *out.add(i) = if *y.add(i) <= 0.0 { 0.0 } else { *gradient.add(i) });
}

pub(crate) unsafe fn exp(count: usize, x: *const f32, out: *mut f32) {
    (0..count).for_each(|i| *out.add(i) = math::exp(*x.add(i)));
}

pub(crate) unsafe fn sum(count: usize, x: *const f32) -> f32 {
    (0..count).fold(0.0, |sum, i| sum + *x.add(i))
}

pub(crate) unsafe fn dot(count: usize, a: *const f32, b: *const f32) -> f32 {
    (0..count).fold(0.0, |sum, i| sum + *a.add(i) * *b.add(i))
}

pub(crate) unsafe fn all_finite(count: usize, x: *const f32) -> bool {
    (0..count).all(|i| (*x.add(i)).is_finite())
}

/// Copies 32-bit elements, bit for bit: `out[row * out_stride + column] = source[column * source_stride + row]`.
/// The two do not overlap.
pub(crate) unsafe fn transpose(
    rows: usize,
    columns: usize,
    source: *const u32,
    source_stride: isize,
    out: *mut u32,
    out_stride: isize,
) {
    for row in 0..rows as isize {
        for column in 0..columns as isize {
            *out.offset(row * out_stride + column) = *source.offset(column * source_stride + row);
        }
    }
}

/// One optimiser step's coefficients.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Update {
    /// Multiplies the gradient first: clipping and the mean over accumulated batches.
    pub gradient_scale: f32,
    /// This times the weight is then added to the gradient: L2 decay. Skipped if 0.
    pub weight_decay: f32,
    /// Multiplies the weight before Adam's step is subtracted: AdamW's decay.
    pub weight_scale: f32,
    /// The learning rate; for Adam, times `sqrt(1 - beta2^t) / (1 - beta1^t)`.
    pub rate: f32,
    /// SGD's momentum, or Adam's first decay.
    pub beta1: f32,
    pub beta2: f32,
    /// Adam's epsilon times `sqrt(1 - beta2^t)`.
    pub epsilon: f32,
}

impl Update {
    fn gradient(&self, raw: f32, weight: f32) -> f32 {
        let scaled = raw * self.gradient_scale;
        if self.weight_decay == 0.0 { scaled } else { scaled + self.weight_decay * weight }
    }
}

pub(crate) unsafe fn sgd(count: usize, update: &Update, gradient: *const f32, weight: *mut f32) {
    for i in 0..count {
        *weight.add(i) -= update.rate * update.gradient(*gradient.add(i), *weight.add(i));
    }
}

pub(crate) unsafe fn momentum(
    count: usize,
    update: &Update,
    gradient: *const f32,
    weight: *mut f32,
    velocity: *mut f32,
) {
    for i in 0..count {
        *velocity.add(i) =
            update.beta1 * *velocity.add(i) + update.gradient(*gradient.add(i), *weight.add(i));
        *weight.add(i) -= update.rate * *velocity.add(i);
    }
}

pub(crate) unsafe fn adam(
    count: usize,
    update: &Update,
    gradient: *const f32,
    weight: *mut f32,
    mean: *mut f32,
    square: *mut f32,
) {
    for i in 0..count {
        let g = update.gradient(*gradient.add(i), *weight.add(i));
        let m = update.beta1 * *mean.add(i) + (1.0 - update.beta1) * g;
        let v = update.beta2 * *square.add(i) + (1.0 - update.beta2) * (g * g);
        (*mean.add(i), *square.add(i)) = (m, v);
        *weight.add(i) =
            *weight.add(i) * update.weight_scale - update.rate * m / (math::sqrt(v) + update.epsilon);
    }
}
