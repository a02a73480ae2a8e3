//! What the host tells the kernels: once for each launch, and once for each run.
#![allow(unsafe_code)]

use super::Formula;
use crate::kernel::arguments::update::Update;
use crate::kernel::step::Context;
use bytemuck::{Pod, Zeroable};

/// A convolution needs the most: groups, channels in and out, samples, and two each of places and taps.
pub(crate) const MAX_AXES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fold {
    Sum,
    /// Of wide squares.
    Squares,
    Largest,
    Smallest,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Windowing {
    None,
    /// A tap's row and column are those of the operand.
    Plain,
    /// They must first divide by a spacing, as in the gradient of a strided window.
    Spaced,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct PackedAxis {
    pub strides: [i32; 8],
    pub length: i32,
    spare: [i32; 3],
}

/// One launch's arguments, laid out as in `common.wgsl`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Arguments {
    pub origin: [i32; 8],
    /// Up to four groups of one or more axes, each listed fastest first.
    pub axes: [PackedAxis; MAX_AXES],
    /// Where each group's axes end, and how many items they make.
    pub ends: [i32; 4],
    pub sizes: [i32; 4],
    /// The windowed operands' rows and columns, then the spacing of each.
    pub window_bounds: [i32; 4],
    /// How the result and operands a to c move with a window's row and column.
    pub row_strides: [i32; 4],
    pub column_strides: [i32; 4],
    /// Each kernel says what these mean.
    pub integers: [i32; 4],
    /// A formula's `p` and `q`.
    pub settings: [f32; 2],
    /// Divides the result of a fold.
    pub divisor: f32,
    pub formula: i32,
    pub windowing: i32,
    pub fold: i32,
    /// The node to blame for a failure.
    pub node: i32,
    /// 1 if the result is persistent, so that a failed run must not write it.
    pub persistent: i32,
    /// A long sum is cut into `parts` of `span` terms. If there are several, each writes its results densely
    /// from the address `partials`.
    pub parts: i32,
    pub span: i32,
    pub partials: i32,
    pub spare: i32,
}

// SAFETY: `repr(C)`, and made of 32-bit numbers alone, so it has no padding and any bits are valid.
unsafe impl Zeroable for Arguments {}
// SAFETY: as above.
unsafe impl Pod for Arguments {}

impl Arguments {
    pub fn with_settings(self, p: f32, q: f32) -> Self {
        Self { settings: [p, q], ..self }
    }

    pub fn with_integers<const N: usize>(mut self, integers: [i32; N]) -> Self {
        self.integers[..N].copy_from_slice(&integers);
        self
    }

    pub fn folding(self, fold: Fold) -> Self {
        Self { fold: fold as i32, ..self }
    }

    pub fn divided_by(self, divisor: f32) -> Self {
        Self { divisor, ..self }
    }

    pub fn persistent(self) -> Self {
        Self { persistent: 1, ..self }
    }
}

impl Formula {
    /// The arguments of a launch that computes this formula or, as a fold, sums it.
    pub fn arguments(self) -> Arguments {
        Arguments { formula: self as i32, divisor: 1.0, parts: 1, ..Arguments::zeroed() }
    }
}

/// The first words of a graph's memory, written before each run.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Control {
    /// What an absent operand reads.
    pub zero: f32,
    pub one: f32,
    /// 1 more than the first node that failed, or 0.
    pub failure: u32,
    pub restarts: u32,
    pub applies: u32,
    pub random_step: u32,
    pub max_gradient_norm: f32,
    pub update: Update,
}

// SAFETY: `repr(C)`, as is `Update`, and made of 32-bit numbers alone.
unsafe impl Zeroable for Control {}
// SAFETY: as above.
unsafe impl Pod for Control {}

impl Control {
    pub fn new(context: &Context) -> Self {
        Self {
            zero: 0.0,
            one: 1.0,
            failure: 0,
            restarts: context.restarts.into(),
            applies: context.applies.into(),
            random_step: context.random_step,
            max_gradient_norm: context.max_gradient_norm,
            update: context.update,
        }
    }
}
