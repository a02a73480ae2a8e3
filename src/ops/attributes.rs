// Generated from src/ops/table.toml by `make ops`.

//! Each op's attributes, by name.

use crate::graph::op::{Attributes, Named, float_word, index_word, size_word};

#[derive(Clone, Copy)]
pub(crate) struct Scalar {
    pub value: f32,
}

impl Named for Scalar {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { value: f32::from_bits(words[0] as u32) }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([float_word(self.value)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Transpose {
    pub axis0: i32,
    pub axis1: i32,
}

impl Named for Transpose {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { axis0: words[0], axis1: words[1] }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([self.axis0, self.axis1])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Slice {
    pub axis: i32,
    pub start: isize,
    pub stop: isize,
    pub step: isize,
}

impl Named for Slice {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { axis: words[0], start: words[1] as isize, stop: words[2] as isize, step: words[3] as isize }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([self.axis, index_word(self.start), index_word(self.stop), index_word(self.step)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Select {
    pub axis: i32,
    pub index: isize,
}

impl Named for Select {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { axis: words[0], index: words[1] as isize }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([self.axis, index_word(self.index)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub axis: i32,
}

impl Named for Axis {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { axis: words[0] }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([self.axis])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Windows {
    pub axis: i32,
    pub size: usize,
    pub step: usize,
}

impl Named for Windows {
    const SIZES: u8 = 0b110;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { axis: words[0], size: words[1] as usize, step: words[2] as usize }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([self.axis, size_word(self.size), size_word(self.step)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Pad {
    pub axis: i32,
    pub before: usize,
    pub after: usize,
    pub value: f32,
}

impl Named for Pad {
    const SIZES: u8 = 0b110;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            axis: words[0],
            before: words[1] as usize,
            after: words[2] as usize,
            value: f32::from_bits(words[3] as u32),
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([self.axis, size_word(self.before), size_word(self.after), float_word(self.value)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Dropout {
    pub probability: f32,
    pub seed: u32,
    pub ordinal: u32,
}

impl Named for Dropout {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { probability: f32::from_bits(words[0] as u32), seed: words[1] as u32, ordinal: words[2] as u32 }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([float_word(self.probability), self.seed as i32, self.ordinal as i32])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LeakyRelu {
    pub slope: f32,
}

impl Named for LeakyRelu {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { slope: f32::from_bits(words[0] as u32) }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([float_word(self.slope)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Clamp {
    pub low: f32,
    pub high: f32,
}

impl Named for Clamp {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { low: f32::from_bits(words[0] as u32), high: f32::from_bits(words[1] as u32) }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([float_word(self.low), float_word(self.high)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Elu {
    pub alpha: f32,
}

impl Named for Elu {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { alpha: f32::from_bits(words[0] as u32) }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([float_word(self.alpha)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Reduction {
    pub axes: usize,
    pub correction: usize,
}

impl Named for Reduction {
    const SIZES: u8 = 0b11;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { axes: words[0] as usize, correction: words[1] as usize }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([size_word(self.axes), size_word(self.correction)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct LayerNorm {
    pub axes: usize,
    pub epsilon: f32,
}

impl Named for LayerNorm {
    const SIZES: u8 = 0b1;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { axes: words[0] as usize, epsilon: f32::from_bits(words[1] as u32) }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([size_word(self.axes), float_word(self.epsilon)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Moments {
    pub momentum: f32,
}

impl Named for Moments {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { momentum: f32::from_bits(words[0] as u32) }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([float_word(self.momentum)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct BatchNorm {
    pub epsilon: f32,
}

impl Named for BatchNorm {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { epsilon: f32::from_bits(words[0] as u32) }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([float_word(self.epsilon)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct HuberLoss {
    pub delta: f32,
}

impl Named for HuberLoss {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { delta: f32::from_bits(words[0] as u32) }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([float_word(self.delta)])
    }
}
