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
pub(crate) struct Compare {
    pub comparison: u32,
}

impl Named for Compare {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { comparison: words[0] as u32 }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([self.comparison as i32])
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
pub(crate) struct ConvTranspose2d {
    pub row_stride: u16,
    pub column_stride: u16,
    pub row_padding: u16,
    pub column_padding: u16,
    pub row_dilation: u16,
    pub column_dilation: u16,
    pub extra_rows: u16,
    pub extra_columns: u16,
    pub groups: usize,
}

impl Named for ConvTranspose2d {
    const SIZES: u8 = 0b10000;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            row_stride: words[0] as u16,
            column_stride: (words[0] >> 16) as u16,
            row_padding: words[1] as u16,
            column_padding: (words[1] >> 16) as u16,
            row_dilation: words[2] as u16,
            column_dilation: (words[2] >> 16) as u16,
            extra_rows: words[3] as u16,
            extra_columns: (words[3] >> 16) as u16,
            groups: words[4] as usize,
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            i32::from(self.row_stride) | (i32::from(self.column_stride) << 16),
            i32::from(self.row_padding) | (i32::from(self.column_padding) << 16),
            i32::from(self.row_dilation) | (i32::from(self.column_dilation) << 16),
            i32::from(self.extra_rows) | (i32::from(self.extra_columns) << 16),
            size_word(self.groups),
        ])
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
pub(crate) struct Recurrent {
    pub reverse: u32,
    pub sequence: u32,
    pub history: u32,
    pub variant: u32,
    pub clip: f32,
}

impl Named for Recurrent {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            reverse: words[0] as u32,
            sequence: words[1] as u32,
            history: words[2] as u32,
            variant: words[3] as u32,
            clip: f32::from_bits(words[4] as u32),
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            self.reverse as i32,
            self.sequence as i32,
            self.history as i32,
            self.variant as i32,
            float_word(self.clip),
        ])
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

#[derive(Clone, Copy)]
pub(crate) struct Scaled {
    pub scale: f32,
    pub zero_point: i32,
}

impl Named for Scaled {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { scale: f32::from_bits(words[0] as u32), zero_point: words[1] }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([float_word(self.scale), self.zero_point])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Requantize {
    pub x_scale: f32,
    pub x_zero_point: i32,
    pub scale: f32,
    pub zero_point: i32,
    pub unsigned: u32,
}

impl Named for Requantize {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            x_scale: f32::from_bits(words[0] as u32),
            x_zero_point: words[1],
            scale: f32::from_bits(words[2] as u32),
            zero_point: words[3],
            unsigned: words[4] as u32,
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            float_word(self.x_scale),
            self.x_zero_point,
            float_word(self.scale),
            self.zero_point,
            self.unsigned as i32,
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct QuantizedConv {
    pub row_stride: u16,
    pub column_stride: u16,
    pub row_dilation: u16,
    pub column_dilation: u16,
    pub top: u16,
    pub bottom: u16,
    pub left: u16,
    pub right: u16,
    pub x_zero_point: i8,
    pub zero_point: i8,
    pub low: i8,
    pub high: i8,
    pub scale: f32,
}

impl Named for QuantizedConv {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            row_stride: words[0] as u16,
            column_stride: (words[0] >> 16) as u16,
            row_dilation: words[1] as u16,
            column_dilation: (words[1] >> 16) as u16,
            top: words[2] as u16,
            bottom: (words[2] >> 16) as u16,
            left: words[3] as u16,
            right: (words[3] >> 16) as u16,
            x_zero_point: words[4] as i8,
            zero_point: (words[4] >> 8) as i8,
            low: (words[4] >> 16) as i8,
            high: (words[4] >> 24) as i8,
            scale: f32::from_bits(words[5] as u32),
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            i32::from(self.row_stride) | (i32::from(self.column_stride) << 16),
            i32::from(self.row_dilation) | (i32::from(self.column_dilation) << 16),
            i32::from(self.top) | (i32::from(self.bottom) << 16),
            i32::from(self.left) | (i32::from(self.right) << 16),
            i32::from(self.x_zero_point as u8)
                | (i32::from(self.zero_point as u8) << 8)
                | (i32::from(self.low as u8) << 16)
                | (i32::from(self.high as u8) << 24),
            float_word(self.scale),
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct QuantizedLinear {
    pub x_zero_point: i8,
    pub zero_point: i8,
    pub low: i8,
    pub high: i8,
    pub scale: f32,
}

impl Named for QuantizedLinear {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            x_zero_point: words[0] as i8,
            zero_point: (words[0] >> 8) as i8,
            low: (words[0] >> 16) as i8,
            high: (words[0] >> 24) as i8,
            scale: f32::from_bits(words[1] as u32),
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            i32::from(self.x_zero_point as u8)
                | (i32::from(self.zero_point as u8) << 8)
                | (i32::from(self.low as u8) << 16)
                | (i32::from(self.high as u8) << 24),
            float_word(self.scale),
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct QuantizedPair {
    pub a_scale: f32,
    pub b_scale: f32,
    pub scale: f32,
    pub a_zero_point: i8,
    pub b_zero_point: i8,
    pub zero_point: i8,
    pub low: i8,
    pub high: i8,
}

impl Named for QuantizedPair {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            a_scale: f32::from_bits(words[0] as u32),
            b_scale: f32::from_bits(words[1] as u32),
            scale: f32::from_bits(words[2] as u32),
            a_zero_point: words[3] as i8,
            b_zero_point: (words[3] >> 8) as i8,
            zero_point: (words[3] >> 16) as i8,
            low: (words[3] >> 24) as i8,
            high: words[4] as i8,
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            float_word(self.a_scale),
            float_word(self.b_scale),
            float_word(self.scale),
            i32::from(self.a_zero_point as u8)
                | (i32::from(self.b_zero_point as u8) << 8)
                | (i32::from(self.zero_point as u8) << 16)
                | (i32::from(self.low as u8) << 24),
            i32::from(self.high as u8),
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct QuantizedPool {
    pub rows: u16,
    pub columns: u16,
    pub row_stride: u16,
    pub column_stride: u16,
    pub top: u16,
    pub bottom: u16,
    pub left: u16,
    pub right: u16,
    pub low: i8,
    pub high: i8,
}

impl Named for QuantizedPool {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            rows: words[0] as u16,
            columns: (words[0] >> 16) as u16,
            row_stride: words[1] as u16,
            column_stride: (words[1] >> 16) as u16,
            top: words[2] as u16,
            bottom: (words[2] >> 16) as u16,
            left: words[3] as u16,
            right: (words[3] >> 16) as u16,
            low: words[4] as i8,
            high: (words[4] >> 8) as i8,
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            i32::from(self.rows) | (i32::from(self.columns) << 16),
            i32::from(self.row_stride) | (i32::from(self.column_stride) << 16),
            i32::from(self.top) | (i32::from(self.bottom) << 16),
            i32::from(self.left) | (i32::from(self.right) << 16),
            i32::from(self.low as u8) | (i32::from(self.high as u8) << 8),
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct QuantizedMean {
    pub axes: usize,
    pub x_scale: f32,
    pub x_zero_point: i32,
    pub scale: f32,
    pub zero_point: i32,
}

impl Named for QuantizedMean {
    const SIZES: u8 = 0b1;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            axes: words[0] as usize,
            x_scale: f32::from_bits(words[1] as u32),
            x_zero_point: words[2],
            scale: f32::from_bits(words[3] as u32),
            zero_point: words[4],
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            size_word(self.axes),
            float_word(self.x_scale),
            self.x_zero_point,
            float_word(self.scale),
            self.zero_point,
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct QuantizedSoftmax {
    pub x_scale: f32,
    pub beta: f32,
}

impl Named for QuantizedSoftmax {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { x_scale: f32::from_bits(words[0] as u32), beta: f32::from_bits(words[1] as u32) }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([float_word(self.x_scale), float_word(self.beta)])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Rescaled {
    pub x_scale: f32,
    pub x_zero_point: i32,
    pub scale: f32,
    pub zero_point: i32,
}

impl Named for Rescaled {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            x_scale: f32::from_bits(words[0] as u32),
            x_zero_point: words[1],
            scale: f32::from_bits(words[2] as u32),
            zero_point: words[3],
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            float_word(self.x_scale),
            self.x_zero_point,
            float_word(self.scale),
            self.zero_point,
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct QuantizedLeakyRelu {
    pub x_scale: f32,
    pub x_zero_point: i32,
    pub scale: f32,
    pub zero_point: i32,
    pub slope: f32,
}

impl Named for QuantizedLeakyRelu {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            x_scale: f32::from_bits(words[0] as u32),
            x_zero_point: words[1],
            scale: f32::from_bits(words[2] as u32),
            zero_point: words[3],
            slope: f32::from_bits(words[4] as u32),
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            float_word(self.x_scale),
            self.x_zero_point,
            float_word(self.scale),
            self.zero_point,
            float_word(self.slope),
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct QuantizedClamp {
    pub x_scale: f32,
    pub x_zero_point: i32,
    pub scale: f32,
    pub zero_point: i32,
    pub low: i8,
    pub high: i8,
}

impl Named for QuantizedClamp {
    const SIZES: u8 = 0b0;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            x_scale: f32::from_bits(words[0] as u32),
            x_zero_point: words[1],
            scale: f32::from_bits(words[2] as u32),
            zero_point: words[3],
            low: words[4] as i8,
            high: (words[4] >> 8) as i8,
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            float_word(self.x_scale),
            self.x_zero_point,
            float_word(self.scale),
            self.zero_point,
            i32::from(self.low as u8) | (i32::from(self.high as u8) << 8),
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct QuantizedPad {
    pub axis: i32,
    pub before: usize,
    pub after: usize,
    pub value: i8,
}

impl Named for QuantizedPad {
    const SIZES: u8 = 0b110;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { axis: words[0], before: words[1] as usize, after: words[2] as usize, value: words[3] as i8 }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            self.axis,
            size_word(self.before),
            size_word(self.after),
            i32::from(self.value as u8),
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Taper {
    pub length: usize,
    pub periodic: u32,
}

impl Named for Taper {
    const SIZES: u8 = 0b1;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { length: words[0] as usize, periodic: words[1] as u32 }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([size_word(self.length), self.periodic as i32])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Mel {
    pub bands: usize,
    pub sample_rate: f32,
    pub low: f32,
    pub high: f32,
    pub flags: u32,
}

impl Named for Mel {
    const SIZES: u8 = 0b1;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self {
            bands: words[0] as usize,
            sample_rate: f32::from_bits(words[1] as u32),
            low: f32::from_bits(words[2] as u32),
            high: f32::from_bits(words[3] as u32),
            flags: words[4] as u32,
        }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([
            size_word(self.bands),
            float_word(self.sample_rate),
            float_word(self.low),
            float_word(self.high),
            self.flags as i32,
        ])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Dct {
    pub count: usize,
    pub orthonormal: u32,
}

impl Named for Dct {
    const SIZES: u8 = 0b1;

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {
        Self { count: words[0] as usize, orthonormal: words[1] as u32 }
    }

    #[inline(always)]
    fn words(self) -> Attributes {
        Attributes::new([size_word(self.count), self.orthonormal as i32])
    }
}
