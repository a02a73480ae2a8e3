//! The element-wise kernels, each written once for lanes of any width.

use super::Lanes;
use crate::kernel::math;

pub(crate) trait Formula {
    /// Computes the `V::WIDTH` elements from index `at`. It reads them all before it writes any. A formula
    /// may refuse them: it then writes nothing, and gives false.
    ///
    /// # Safety
    /// Those elements of every operand are valid.
    unsafe fn compute<V: Lanes>(&self, at: usize) -> bool;
}

/// Computes whole groups of `V`, then the rest one at a time. Gives false at the first element that the formula
/// refuses, which is the same one for every `V`.
///
/// # Safety
/// Every operand is valid for `count` elements.
#[inline(always)]
pub(super) unsafe fn apply<V: Lanes>(count: usize, formula: impl Formula) -> bool {
    let whole = if V::WIDTH == 1 { 0 } else { count - count % V::WIDTH };
    let mut at = 0;
    // SAFETY: each group ends at or before `count`.
    unsafe {
        while at != whole && formula.compute::<V>(at) {
            at += V::WIDTH;
        }
        while at != count && formula.compute::<f32>(at) {
            at += 1;
        }
    }
    at == count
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
            unsafe fn compute<V: Lanes>(&self, at: usize) -> bool {
                // SAFETY: the caller vouches for these elements.
                unsafe {
                    $(let $input = V::load(self.$input.add(at));)*
                    $result.store(self.out.add(at));
                }
                true
            }
        }
    };
}

mapping!(Add(a, b) => a.add(b));
mapping!(Sub(a, b) => a.sub(b));
mapping!(Mul(a, b) => a.mul(b));
mapping!(Relu(x) => x.relu());
mapping!(ReluGradient(y, gradient) => gradient.gated(y));

pub(super) struct SumRows {
    pub rows: usize,
    pub x: *const f32,
    pub stride: isize,
    pub out: *mut f32,
}

impl Formula for SumRows {
    #[inline(always)]
    unsafe fn compute<V: Lanes>(&self, at: usize) -> bool {
        // SAFETY: the caller vouches for these elements of each row.
        unsafe {
            let (mut sum, mut x) = (V::splat(0.0), self.x.add(at));
            for _ in 0..self.rows {
                (sum, x) = (sum.add(V::load(x)), x.wrapping_offset(self.stride));
            }
            sum.store(self.out.add(at));
        }
        true
    }
}

pub(super) struct Exp {
    pub x: *const f32,
    pub out: *mut f32,
}

impl Formula for Exp {
    #[inline(always)]
    unsafe fn compute<V: Lanes>(&self, at: usize) -> bool {
        // SAFETY: the caller vouches for these elements.
        unsafe {
            let x = V::load(self.x.add(at));
            if V::WIDTH > 1 && x.all_within(math::EXP_NORMAL_LIMIT) {
                let (factor, power) = math::exp_parts(x);
                factor.scale(power).store(self.out.add(at));
                return true;
            }
            core::hint::cold_path();
            for at in at..at + V::WIDTH {
                *self.out.add(at) = math::exp(*self.x.add(at));
            }
        }
        true
    }
}

pub(super) struct Sigmoid {
    pub x: *const f32,
    pub out: *mut f32,
}

impl Formula for Sigmoid {
    #[inline(always)]
    unsafe fn compute<V: Lanes>(&self, at: usize) -> bool {
        // SAFETY: the caller vouches for these elements.
        unsafe {
            let (x, one) = (V::load(self.x.add(at)), V::splat(1.0));
            if V::WIDTH > 1 && x.all_within(math::EXP_NORMAL_LIMIT) {
                let (factor, power) = math::exp_parts(V::splat(-0.0).sub(x));
                one.div(one.add(factor.scale(power))).store(self.out.add(at));
                return true;
            }
            core::hint::cold_path();
            for at in at..at + V::WIDTH {
                *self.out.add(at) = math::sigmoid(*self.x.add(at));
            }
        }
        true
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
