//! Groups of f32 values that are worked on together, so that a formula is written once for every width.

use crate::kernel::math;

/// Each lane of a result has the bits that `f32` gives.
pub(crate) trait Lanes: Copy {
    const WIDTH: usize;

    /// # Safety
    /// `source` is valid for `WIDTH` elements.
    unsafe fn load(source: *const f32) -> Self;
    /// # Safety
    /// `out` is valid for `WIDTH` elements.
    unsafe fn store(self, out: *mut f32);
    fn splat(value: f32) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn sqrt(self) -> Self;
    /// +0 where a lane is at most 0.
    fn relu(self) -> Self;
    /// +0 where `gate` is +0.
    fn gated(self, gate: Self) -> Self;
    /// Adds the integer in the low nine bits of `power` to the exponent field.
    fn scale(self, power: Self) -> Self;
    /// Whether every lane is at most `limit` from zero. False for NaN.
    fn all_within(self, limit: f32) -> bool;
}

/// Defines methods that take `self` and some more values of its type.
macro_rules! lane_methods {
    ($($name:ident($self:ident $(, $other:ident)?) => $result:expr;)*) => {$(
        #[inline(always)]
        fn $name($self $(, $other: Self)?) -> Self {
            $result
        }
    )*};
}
#[cfg(any(kernels = "avx2", kernels = "neon"))]
pub(super) use lane_methods;

/// As signed integers, the floats from -0 to -infinity are exactly those up to this.
pub(super) const LAST_NEGATIVE: i32 = f32::NEG_INFINITY.to_bits() as i32;

impl Lanes for f32 {
    const WIDTH: usize = 1;

    #[inline(always)]
    unsafe fn load(source: *const f32) -> Self {
        // SAFETY: the caller vouches for the element.
        unsafe { *source }
    }

    #[inline(always)]
    unsafe fn store(self, out: *mut f32) {
        // SAFETY: the caller vouches for the element.
        unsafe { *out = self }
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    lane_methods! {
        add(self, other) => self + other;
        sub(self, other) => self - other;
        mul(self, other) => self * other;
        div(self, other) => self / other;
        sqrt(self) => math::sqrt(self);
        relu(self) => if self.to_bits() as i32 <= LAST_NEGATIVE { 0.0 } else { self };
        gated(self, gate) => if gate.to_bits() == 0 { gate } else { self };
        scale(self, power) => f32::from_bits(self.to_bits().wrapping_add(power.to_bits() << 23));
    }

    #[inline(always)]
    fn all_within(self, limit: f32) -> bool {
        math::is_within(self, limit)
    }
}

/// Twice the lanes. It unrolls a loop even in a build for size, and gives the core independent work.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Two<V>(pub V, pub V);

pub(crate) type Four = Two<Two<f32>>;
pub(crate) type Eight = Two<Four>;

impl<V: Lanes> Lanes for Two<V> {
    const WIDTH: usize = 2 * V::WIDTH;

    #[inline(always)]
    unsafe fn load(source: *const f32) -> Self {
        // SAFETY: the caller vouches for both halves.
        unsafe { Two(V::load(source), V::load(source.add(V::WIDTH))) }
    }

    #[inline(always)]
    unsafe fn store(self, out: *mut f32) {
        // SAFETY: the caller vouches for both halves.
        unsafe {
            self.0.store(out);
            self.1.store(out.add(V::WIDTH));
        }
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Two(V::splat(value), V::splat(value))
    }

    lane_methods! {
        add(self, other) => Two(self.0.add(other.0), self.1.add(other.1));
        sub(self, other) => Two(self.0.sub(other.0), self.1.sub(other.1));
        mul(self, other) => Two(self.0.mul(other.0), self.1.mul(other.1));
        div(self, other) => Two(self.0.div(other.0), self.1.div(other.1));
        sqrt(self) => Two(self.0.sqrt(), self.1.sqrt());
        relu(self) => Two(self.0.relu(), self.1.relu());
        gated(self, gate) => Two(self.0.gated(gate.0), self.1.gated(gate.1));
        scale(self, power) => Two(self.0.scale(power.0), self.1.scale(power.1));
    }

    #[inline(always)]
    fn all_within(self, limit: f32) -> bool {
        self.0.all_within(limit) && self.1.all_within(limit)
    }
}

impl<V: Lanes> Two<V> {
    #[inline(always)]
    pub fn add_halves(self) -> V {
        self.0.add(self.1)
    }
}

/// The sum of sixteen terms, in the order of `Core::sum_of_sixteen`.
#[inline(always)]
pub(crate) fn sum_in_halves<V: Lanes>(term: impl Fn(usize) -> V) -> V {
    let quarter = |at: usize| term(at).add(term(at + 8)).add(term(at + 4).add(term(at + 12)));
    quarter(0).add(quarter(2)).add(quarter(1).add(quarter(3)))
}
