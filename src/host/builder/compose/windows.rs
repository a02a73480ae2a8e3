//! Convolution and pooling of `[batch, channels, ...]`, with any padding.

use crate::graph::op::{Attributes, Named, size_word};
use crate::host::builder::Builder;
use crate::host::error::{Result, malformed, unsupported};
use crate::ops::attributes::Windows;
use crate::ops::binary::{ADD, MUL};
use crate::ops::convolution::{CONV1D, CONV2D};
use crate::ops::pool::{AVG_POOL1D, AVG_POOL2D, MAX_POOL1D, MAX_POOL2D};
use crate::ops::reduce::{MAX, MEAN};
use crate::ops::transposed_convolution::{self, CONV_TRANSPOSE2D};
use crate::ops::views::WINDOWS;
use crate::ops::{ConvOptions, QuantizedWindow};
use std::format;
use std::vec::Vec;

/// How a window moves along one axis.
#[derive(Clone, Copy)]
pub(crate) struct Slide {
    /// The taps. A convolution takes them from its weights instead.
    pub size: usize,
    pub stride: usize,
    pub dilation: usize,
    /// Before and after.
    pub padding: [usize; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pooling {
    Max,
    /// The divisor counts the padding.
    Average,
    /// The divisor leaves the padding out.
    AverageWithin,
}

impl Slide {
    const STILL: Self = Self { size: 1, stride: 1, dilation: 1, padding: [0; 2] };

    /// Down the rows, and along the columns.
    pub fn of(window: &QuantizedWindow, size: [u16; 2]) -> [Self; 2] {
        [0, 1].map(|axis| Self {
            size: size[axis].into(),
            stride: window.stride[axis].into(),
            dilation: window.dilation[axis].max(1).into(),
            padding: [window.before[axis], window.after[axis]].map(usize::from),
        })
    }

    /// From the first tap to the last, both counted.
    pub fn span(&self) -> usize {
        self.size.saturating_sub(1).saturating_mul(self.dilation).saturating_add(1)
    }

    /// The padding that one more window would need, if some elements are left over and it starts before their end.
    fn ceiling(&self, length: usize) -> usize {
        let room = (length + self.padding[0] + self.padding[1]) as i64 - self.span() as i64;
        let more = (-room).rem_euclid(self.stride as i64);
        if room + more < (length + self.padding[0]) as i64 { more as usize } else { 0 }
    }
}

/// Three settings of each axis, as a convolution or a pool stores them.
fn settings(slides: &[Slide], of: impl Fn(&Slide) -> [usize; 3]) -> Attributes {
    let mut attributes = Attributes::NONE;
    for (axis, slide) in slides.iter().enumerate() {
        for (setting, value) in of(slide).into_iter().enumerate() {
            attributes.0[setting * slides.len() + axis] = size_word(value);
        }
    }
    attributes
}

impl Builder {
    fn check_slides(&self, x: usize, slides: &[Slide], most_axes: usize) -> Result<()> {
        const LIMIT: usize = 1 << 24;
        let is_valid = |slide: &Slide| {
            [slide.size, slide.stride, slide.dilation, slide.span()]
                .iter()
                .all(|size| (1..=LIMIT).contains(size))
                && slide.padding.iter().all(|&side| side <= LIMIT)
        };
        if slides.is_empty() || self.rank(x) != 2 + slides.len() {
            Err(malformed(format!("a window of {} axes does not suit {:?}", slides.len(), self.shape(x))))
        } else if slides.len() > most_axes {
            Err(unsupported(format!("a window of {} axes", slides.len())))
        } else if !slides.iter().all(is_valid) {
            Err(malformed(format!("a size, stride or dilation is 0, or a setting is over {LIMIT}")))
        } else {
            Ok(())
        }
    }

    /// Pads `x` with all but what is on both sides, up to `most`. Gives the slides with that rest.
    fn pad_evenly(
        &mut self,
        mut x: usize,
        slides: &[Slide],
        most: impl Fn(&Slide) -> usize,
        value: f32,
    ) -> Result<(usize, Vec<Slide>)> {
        let mut even = slides.to_vec();
        for (axis, slide) in (2..).zip(&mut even) {
            let rest = slide.padding[0].min(slide.padding[1]).min(most(slide));
            x = self.pad(x, axis, slide.padding.map(|side| side - rest), value)?;
            slide.padding = [rest; 2];
        }
        Ok((x, even))
    }

    /// Over one or two axes. `tensors` are the weights and any bias, whose shapes give the groups.
    pub fn convolve(&mut self, x: usize, tensors: &[usize], slides: &[Slide]) -> Result<usize> {
        self.check_slides(x, slides, 2)?;
        let (x, slides) = self.pad_evenly(x, slides, |_| usize::MAX, 0.0)?;
        let attributes = settings(&slides, |slide| [slide.stride, slide.padding[0], slide.dilation]);
        self.push(if slides.len() == 1 { &CONV1D } else { &CONV2D }, &[&[x], tensors].concat(), attributes)
    }

    /// A transposed convolution over one or two axes. `extra` is PyTorch's `output_padding`, for each axis.
    pub fn convolve_transposed(
        &mut self,
        x: usize,
        tensors: &[usize],
        slides: &[Slide],
        extra: &[usize],
        groups: usize,
    ) -> Result<usize> {
        self.check_slides(x, slides, 2)?;
        let (slides, extra) = match (slides, extra) {
            (&[slide], &[extra]) => {
                let (x, weight) = (self.unsqueeze(x, 2)?, self.unsqueeze(tensors[0], 2)?);
                let tensors = [&[weight], &tensors[1..]].concat();
                let row =
                    self.convolve_transposed(x, &tensors, &[Slide::STILL, slide], &[0, extra], groups)?;
                let shape = [0, 1, 3].map(|axis| self.shape(row)[axis]);
                return self.reshape(row, &shape);
            }
            (&[down, across], &[rows, columns]) => ([down, across], [rows, columns]),
            _ => {
                return Err(malformed(format!(
                    "the output padding {extra:?} does not suit {:?}",
                    self.shape(x)
                )));
            }
        };
        let even = slides.map(|slide| slide.padding[0].min(slide.padding[1]));
        // No window reaches what lies beyond this, so there the result is the bias alone.
        let reached = [0, 1].map(|axis| extra[axis].min(slides[axis].stride.max(slides[axis].dilation) - 1));
        let is_whole = reached == extra;
        let even = if is_whole { even } else { [0; 2] };
        let options =
            ConvOptions::new().stride(slides.map(|slide| slide.stride)).padding(even).groups(groups);
        let options = options.dilation(slides.map(|slide| slide.dilation));
        let attributes = transposed_convolution::attributes(options, reached)?;
        let operands = [&[x], &tensors[..if is_whole { tensors.len() } else { 1 }]].concat();
        let mut result = self.push(&CONV_TRANSPOSE2D, &operands, attributes)?;
        for axis in 0..2 {
            result = self.pad(result, 2 + axis, [0, extra[axis] - reached[axis]], 0.0)?;
            let [before, after] = slides[axis].padding.map(|side| (side - even[axis]) as isize);
            let end = (self.shape(result)[2 + axis] as isize - after).max(0);
            result = self.slice(result, 2 + axis, [before, end, 1])?;
        }
        if let (false, Some(&bias)) = (is_whole, tensors.get(1)) {
            let bias = self.along(bias, 1, 4)?;
            result = self.apply(&ADD, &[result, bias])?;
        }
        Ok(result)
    }

    /// Over one to three axes. `rounds_up` is `ceil_mode`: a last window may overhang the padding, and what it overhangs
    /// never counts.
    pub fn pool(&mut self, x: usize, pooling: Pooling, slides: &[Slide], rounds_up: bool) -> Result<usize> {
        self.check_slides(x, slides, 3)?;
        let (lengths, mut wider) = (self.shape(x)[2..].to_vec(), slides.to_vec());
        for (slide, &length) in wider.iter_mut().zip(&lengths).filter(|_| rounds_up) {
            slide.padding[1] += slide.ceiling(length);
        }
        let mut result = self.pool_padded(x, pooling == Pooling::Max, &wider)?;
        if pooling == Pooling::Max {
            return Ok(result);
        }
        // Every tap was counted, so a window that has fewer is scaled up.
        for (axis, (slide, length)) in (2..).zip(slides.iter().zip(lengths)) {
            let [before, after] = slide.padding;
            let counted = if pooling == Pooling::Average {
                [0, before + length + after]
            } else {
                [before, before + length]
            };
            let taps = |place: usize| {
                let before = |index: usize| {
                    index.saturating_sub(place * slide.stride).div_ceil(slide.dilation).min(slide.size)
                };
                before(counted[1]) - before(counted[0])
            };
            let places = self.shape(result)[axis];
            if taps(0) != slide.size || taps(places - 1) != slide.size {
                let gains =
                    self.table("average", &[places], |place| slide.size as f32 / taps(place) as f32)?;
                let gains = self.along(gains, axis, self.rank(result))?;
                result = self.push(&MUL, &[result, gains], Attributes::NONE)?;
            }
        }
        Ok(result)
    }

    /// An average counts the padding.
    fn pool_padded(&mut self, mut x: usize, is_max: bool, slides: &[Slide]) -> Result<usize> {
        let value = if is_max { f32::NEG_INFINITY } else { 0.0 };
        if slides.len() <= 2 && slides.iter().all(|slide| slide.span() == slide.size) {
            let (x, slides) = self.pad_evenly(x, slides, |slide| slide.size / 2, value)?;
            let ops = if is_max { [&MAX_POOL1D, &MAX_POOL2D] } else { [&AVG_POOL1D, &AVG_POOL2D] };
            let attributes = settings(&slides, |slide| [slide.size, slide.stride, slide.padding[0]]);
            return self.push(ops[slides.len() - 1], &[x], attributes);
        }
        for (axis, slide) in (2..).zip(slides) {
            x = self.pad(x, axis, slide.padding, value)?;
            let windows = Windows { axis: axis as i32, size: slide.span(), step: slide.stride };
            let windows = self.push(&WINDOWS, &[x], windows.words())?;
            let taps =
                self.slice(windows, self.rank(x), [0, slide.span() as isize, slide.dilation as isize])?;
            x = self.reduce(if is_max { &MAX } else { &MEAN }, taps, &[-1], false)?;
        }
        Ok(x)
    }

    /// PyTorch's adaptive pooling of the last axes, to these lengths.
    pub fn pool_adaptively(&mut self, mut x: usize, is_max: bool, lengths: &[usize]) -> Result<usize> {
        let first =
            self.rank(x).checked_sub(lengths.len()).filter(|_| !lengths.is_empty() && !lengths.contains(&0));
        let first =
            first.ok_or_else(|| malformed(format!("{:?} cannot be pooled to {lengths:?}", self.shape(x))))?;
        let pairs: Vec<(usize, usize)> =
            self.shape(x)[first..].iter().copied().zip(lengths.iter().copied()).collect();
        if lengths.iter().all(|&length| length == 1) {
            let axes: Vec<i32> = (first as i32..self.rank(x) as i32).collect();
            return self.reduce(if is_max { &MAX } else { &MEAN }, x, &axes, true);
        }
        if first == 2 && pairs.iter().all(|&(from, to)| from.is_multiple_of(to)) {
            let slide =
                |&(from, to): &(usize, usize)| Slide { size: from / to, stride: from / to, ..Slide::STILL };
            return self.pool_padded(x, is_max, &pairs.iter().map(slide).collect::<Vec<_>>());
        }
        for (axis, (from, to)) in (first..).zip(pairs).filter(|(_, (from, to))| from != to) {
            let window = |place: usize| (place * from / to, ((place + 1) * from).div_ceil(to));
            let taps = from.div_ceil(to) + 1;
            let tap = |place: usize, tap: usize| {
                let (start, end) = window(place);
                ((start + tap).min(end - 1), if start + tap < end { 1.0 / (end - start) as f32 } else { 0.0 })
            };
            x = if is_max {
                let gathered = self.pick(x, axis, &[taps, to], |at| tap(at % to, at / to).0)?;
                self.reduce(&MAX, gathered, &[axis as i32], false)?
            } else {
                self.blend(x, axis, to, taps, tap)?
            };
        }
        Ok(x)
    }
}
