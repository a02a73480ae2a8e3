//! The optimisers' formulas, each written once for lanes of any width. They refuse to store what is not finite.

use super::Lanes;
use super::formulas::Formula;
use crate::kernel::arguments::update::Update;

/// `value + decay × weight`, except that no decay costs nothing.
#[inline(always)]
fn with_decay<V: Lanes>(value: V, decay: f32, weight: V) -> V {
    if decay.to_bits() << 1 == 0 { value } else { value.add(V::splat(decay).mul(weight)) }
}

#[inline(always)]
fn effective_gradient<V: Lanes>(update: &Update, raw: V, weight: V) -> V {
    with_decay(raw.mul(V::splat(update.gradient_scale)), update.weight_decay, weight)
}

#[inline(always)]
fn is_finite<V: Lanes>(values: V) -> bool {
    values.all_within(f32::MAX)
}

/// The learning rate is folded into the other coefficients, which saves a multiplication an element.
pub(super) struct Sgd {
    pub step: f32,
    pub decay: f32,
    pub gradient: *const f32,
    pub weight: *mut f32,
}

impl Sgd {
    #[inline(always)]
    pub fn new(update: &Update, gradient: *const f32, weight: *mut f32) -> Self {
        let (step, decay) = (update.rate * update.gradient_scale, update.rate * update.weight_decay);
        Self { step, decay, gradient, weight }
    }
}

impl Formula for Sgd {
    #[inline(always)]
    unsafe fn compute<V: Lanes>(&self, at: usize) -> bool {
        // SAFETY: the caller vouches for these elements.
        unsafe {
            let weight = V::load(self.weight.add(at));
            let step = V::load(self.gradient.add(at)).mul(V::splat(self.step));
            let weight = weight.sub(with_decay(step, self.decay, weight));
            if !is_finite(weight) {
                return false;
            }
            weight.store(self.weight.add(at));
        }
        true
    }
}

/// `Sgd` with no decay and no test of the result.
pub(super) struct Descend {
    pub step: f32,
    pub gradient: *const f32,
    pub weight: *mut f32,
}

impl Formula for Descend {
    #[inline(always)]
    unsafe fn compute<V: Lanes>(&self, at: usize) -> bool {
        // SAFETY: the caller vouches for these elements.
        unsafe {
            let step = V::load(self.gradient.add(at)).mul(V::splat(self.step));
            V::load(self.weight.add(at)).sub(step).store(self.weight.add(at));
        }
        true
    }
}

pub(super) struct Momentum {
    pub update: Update,
    pub gradient: *const f32,
    pub weight: *mut f32,
    pub velocity: *mut f32,
}

impl Formula for Momentum {
    #[inline(always)]
    unsafe fn compute<V: Lanes>(&self, at: usize) -> bool {
        let update = &self.update;
        // SAFETY: the caller vouches for these elements.
        unsafe {
            let (weight, velocity) = (V::load(self.weight.add(at)), V::load(self.velocity.add(at)));
            let gradient = effective_gradient(update, V::load(self.gradient.add(at)), weight);
            let velocity = V::splat(update.beta1).mul(velocity).add(gradient);
            let weight = weight.sub(V::splat(update.rate).mul(velocity));
            // A velocity that is not finite leaves the weight so too, even at a rate of 0.
            if !is_finite(weight) {
                return false;
            }
            velocity.store(self.velocity.add(at));
            weight.store(self.weight.add(at));
        }
        true
    }
}

pub(super) struct Adam {
    pub update: Update,
    pub gradient: *const f32,
    pub weight: *mut f32,
    pub mean: *mut f32,
    pub square: *mut f32,
}

impl Formula for Adam {
    #[inline(always)]
    unsafe fn compute<V: Lanes>(&self, at: usize) -> bool {
        let Update { beta1, beta2, rate, epsilon, weight_scale, .. } = self.update;
        // SAFETY: the caller vouches for these elements.
        unsafe {
            let (mean, square) = (V::load(self.mean.add(at)), V::load(self.square.add(at)));
            let weight = V::load(self.weight.add(at));
            let gradient = effective_gradient(&self.update, V::load(self.gradient.add(at)), weight);
            let mean = V::splat(beta1).mul(mean).add(V::splat(1.0 - beta1).mul(gradient));
            // The gradient's own square may overflow where its share of the average does not.
            let square = V::splat(beta2).mul(square).add(V::splat(1.0 - beta2).mul(gradient).mul(gradient));
            let step = V::splat(rate).mul(mean).div(square.sqrt().add(V::splat(epsilon)));
            let weight = weight.mul(V::splat(weight_scale)).sub(step);
            // A mean that is not finite leaves the weight so too. An infinite square would only stop it for good.
            if !(is_finite(weight) && is_finite(square)) {
                return false;
            }
            mean.store(self.mean.add(at));
            square.store(self.square.add(at));
            weight.store(self.weight.add(at));
        }
        true
    }
}
