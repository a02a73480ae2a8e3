//! The element-wise kernels, each written once for lanes of any width.

use super::Lanes;
use crate::kernel::dense::Update;
use crate::kernel::math;

pub(crate) trait Formula {
    /// Computes the `V::WIDTH` elements from index `at`. It reads them all before it writes any.
    ///
    /// # Safety
    /// Those elements of every operand are valid.
    unsafe fn compute<V: Lanes>(&self, at: usize);
}

/// Computes whole groups of `V`, then the rest one at a time.
///
/// # Safety
/// Every operand is valid for `count` elements.
#[inline(always)]
pub(super) unsafe fn apply<V: Lanes>(count: usize, formula: impl Formula) {
    let whole = count - count % V::WIDTH;
    let mut at = 0;
    while at != whole {
        // SAFETY: the group ends at or before `count`.
        unsafe { formula.compute::<V>(at) };
        at += V::WIDTH;
    }
    for at in whole..count {
        // SAFETY: the index is below `count`.
        unsafe { formula.compute::<f32>(at) };
    }
}

/// Defines a formula with one output, from the lanes of its inputs.
macro_rules! mapping {
    ($name:ident($($input:ident),*) => $result:expr) => {
        pub(super) struct $name {
            $(pub $input: *const f32,)*
            pub out: *mut f32,
        }

        impl Formula for $name {
            #[inline(always)]
            unsafe fn compute<V: Lanes>(&self, at: usize) {
                // SAFETY: the caller vouches for these elements.
                unsafe {
                    $(let $input = V::load(self.$input.add(at));)*
                    $result.store(self.out.add(at));
                }
            }
        }
    };
}

mapping!(Add(a, b) => a.add(b));
mapping!(Sub(a, b) => a.sub(b));
mapping!(Mul(a, b) => a.mul(b));
mapping!(Relu(x) => x.relu());
mapping!(ReluGradient(y, gradient) => gradient.gated(y));

pub(super) struct AddRows {
    pub rows: usize,
    pub x: *const f32,
    pub stride: isize,
    pub out: *mut f32,
}

impl Formula for AddRows {
    #[inline(always)]
    unsafe fn compute<V: Lanes>(&self, at: usize) {
        // SAFETY: the caller vouches for these elements of each row.
        unsafe {
            let (mut sum, mut x) = (V::load(self.out.add(at)), self.x.add(at));
            for _ in 0..self.rows {
                (sum, x) = (sum.add(V::load(x)), x.wrapping_offset(self.stride));
            }
            sum.store(self.out.add(at));
        }
    }
}

pub(super) struct Exp {
    pub x: *const f32,
    pub out: *mut f32,
}

impl Formula for Exp {
    #[inline(always)]
    unsafe fn compute<V: Lanes>(&self, at: usize) {
        // SAFETY: the caller vouches for these elements.
        unsafe {
            let x = V::load(self.x.add(at));
            if V::WIDTH > 1 && x.all_within(math::EXP_NORMAL_LIMIT) {
                let (factor, power) = math::exp_parts(x);
                return factor.scale(power).store(self.out.add(at));
            }
            core::hint::cold_path();
            for at in at..at + V::WIDTH {
                *self.out.add(at) = math::exp(*self.x.add(at));
            }
        }
    }
}

/// `value + decay × weight`, except that no decay costs nothing and ignores an infinite weight.
#[inline(always)]
fn with_decay<V: Lanes>(value: V, decay: f32, weight: V) -> V {
    if decay.to_bits() << 1 == 0 { value } else { value.add(V::splat(decay).mul(weight)) }
}

#[inline(always)]
fn effective_gradient<V: Lanes>(update: &Update, raw: V, weight: V) -> V {
    with_decay(raw.mul(V::splat(update.gradient_scale)), update.weight_decay, weight)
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
    unsafe fn compute<V: Lanes>(&self, at: usize) {
        // SAFETY: the caller vouches for these elements.
        unsafe {
            let weight = V::load(self.weight.add(at));
            let step = V::load(self.gradient.add(at)).mul(V::splat(self.step));
            weight.sub(with_decay(step, self.decay, weight)).store(self.weight.add(at));
        }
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
    unsafe fn compute<V: Lanes>(&self, at: usize) {
        let update = &self.update;
        // SAFETY: the caller vouches for these elements.
        unsafe {
            let (weight, velocity) = (V::load(self.weight.add(at)), V::load(self.velocity.add(at)));
            let gradient = effective_gradient(update, V::load(self.gradient.add(at)), weight);
            let velocity = V::splat(update.beta1).mul(velocity).add(gradient);
            velocity.store(self.velocity.add(at));
            weight.sub(V::splat(update.rate).mul(velocity)).store(self.weight.add(at));
        }
    }
}

pub(super) struct Adam {
    pub update: Update,
    pub gradient: *const f32,
    pub weight: *mut f32,
    pub mean: *mut f32,
    pub square: *mut f32,
}

#[inline(always)]
fn moving_average<V: Lanes>(average: V, decay: f32, sample: V) -> V {
    V::splat(decay).mul(average).add(V::splat(1.0 - decay).mul(sample))
}

impl Formula for Adam {
    #[inline(always)]
    unsafe fn compute<V: Lanes>(&self, at: usize) {
        let update = &self.update;
        // SAFETY: the caller vouches for these elements.
        unsafe {
            let (mean, square) = (V::load(self.mean.add(at)), V::load(self.square.add(at)));
            let weight = V::load(self.weight.add(at));
            let gradient = effective_gradient(update, V::load(self.gradient.add(at)), weight);
            let mean = moving_average(mean, update.beta1, gradient);
            let square = moving_average(square, update.beta2, gradient.mul(gradient));
            mean.store(self.mean.add(at));
            square.store(self.square.add(at));
            let step = V::splat(update.rate).mul(mean).div(square.sqrt().add(V::splat(update.epsilon)));
            weight.mul(V::splat(update.weight_scale)).sub(step).store(self.weight.add(at));
        }
    }
}

/// What a reduction adds up.
pub(super) trait Term {
    /// # Safety
    /// The `V::WIDTH` elements from index `at` of every operand are valid.
    unsafe fn load<V: Lanes>(&self, at: usize) -> V;
}

pub(super) struct Element(pub *const f32);

impl Term for Element {
    #[inline(always)]
    unsafe fn load<V: Lanes>(&self, at: usize) -> V {
        // SAFETY: the caller vouches for these elements.
        unsafe { V::load(self.0.add(at)) }
    }
}

pub(super) struct ElementProduct(pub *const f32, pub *const f32);

impl Term for ElementProduct {
    #[inline(always)]
    unsafe fn load<V: Lanes>(&self, at: usize) -> V {
        // SAFETY: the caller vouches for these elements.
        unsafe { V::load(self.0.add(at)).mul(V::load(self.1.add(at))) }
    }
}
