//! Spectra and their features. A complex number is a last axis of length 2.

use super::attributes::{Dct, Mel, Taper};
use super::eager::eager;
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, Call, Definition, Named, Prepare, ShapeRule, all_f32};
use crate::graph::{Code, RawGraph};
use crate::kernel::signal::features::{self, Cosines, FilterBank, LONGEST, LastAxis, RaisedCosine};
use crate::kernel::signal::fft::{self, Transform};
use crate::kernel::step::{Float, Kernel};
use crate::tensor::RawTensor;
use crate::tensor::shortcuts::dense_f32_frame_len;
use crate::{DType, Descriptor, Node, Tensor, TensorMut};

/// A reverse pass that needs its gradient fails, where silence would leave the layers before it untrained.
const fn feature(code: Code, shape: ShapeRule, prepare: Prepare) -> Definition {
    Definition {
        shape,
        prepare: Some(prepare),
        gradient_nodes: [1, 1, 0, 0],
        gradient: Some(|pass, _| pass.refuse("this op has none, so freeze what comes before it")),
        ..Definition::new(code)
    }
}

/// The length of the last axis. It is 1 if there is none, whatever the descriptor holds.
fn last_length(layout: &Descriptor) -> usize {
    layout.axis_from_end(1).0
}

/// Axis `-back` of an f32 tensor.
fn lane(tensor: &RawTensor, back: usize) -> LastAxis {
    let (length, stride) = tensor.desc.axis_from_end(back);
    LastAxis { length, step: stride.wrapping_mul(size_of::<f32>() as isize) }
}

fn with_last_length(x: &Descriptor, length: usize) -> Result<Descriptor> {
    let mut result = *x;
    result.shape[x.axis(-1)?] = length;
    Ok(result)
}

/// The real parts of a complex tensor, for a walk.
#[inline(always)]
fn real_parts(complex: &RawTensor) -> RawTensor {
    complex.with(Descriptor { rank: complex.desc.rank - 1, ..complex.desc })
}

pub(crate) static RFFT: Definition =
    Definition { arity: [1, 2], ..feature(Code::Rfft, bins_shape, prepare_rfft) };

fn bins_shape(inputs: &[&Descriptor], _: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let (x, samples) = (inputs[0], last_length(inputs[0]));
    require(fft::is_length(samples), Error::Argument)?;
    let fits = |window: &&Descriptor| window.rank == 1 && (1..=samples).contains(&window.shape[0]);
    require(inputs.get(1).is_none_or(fits), Error::ShapeMismatch)?;
    let mut result = *x;
    *result.shape.get_mut(x.rank()).ok_or(Error::Rank)? = 2;
    result.shape[x.axis(-1)?] = samples / 2 + 1;
    result.rank += 1;
    Ok(result)
}

fn prepare_rfft(call: &Call) -> Result<()> {
    let (x, window) = (call.first(), call.optional(1));
    let (frame, taps) =
        (lane(x, 1), call.inputs.get(1).map_or(LastAxis { length: 0, step: 0 }, |taps| lane(taps, 1)));
    let transform = Transform {
        samples: frame.length,
        sample_step: frame.step,
        bin_steps: [lane(call.out, 2).step, lane(call.out, 1).step],
        taps: taps.length,
        tap_step: taps.step,
    };
    call.steps.walk_skipping(fft::REAL_FFT.with(&transform), &[x, &real_parts(call.out), window], 1)
}

pub(crate) static COMPLEX_MAGNITUDE: Definition =
    feature(Code::ComplexMagnitude, sizes_shape, |call| prepare_sizes(call, features::MAGNITUDE));
pub(crate) static COMPLEX_POWER: Definition =
    feature(Code::ComplexPower, sizes_shape, |call| prepare_sizes(call, features::POWER));

fn sizes_shape(inputs: &[&Descriptor], _: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    require(last_length(inputs[0]) == 2, Error::ShapeMismatch)?;
    Ok(inputs[0].without_axes(1 << inputs[0].axis(-1)?))
}

fn prepare_sizes(call: &Call, kernel: Kernel<isize>) -> Result<()> {
    call.steps.walk(kernel.with(&lane(call.first(), 1).step), &[call.out, &real_parts(call.first())])
}

const fn window(code: Code, prepare: Prepare) -> Definition {
    Definition { arity: [0, 0], shape: window_shape, prepare: Some(prepare), ..Definition::new(code) }
}

pub(crate) static HANN_WINDOW: Definition = window(Code::HannWindow, |call| prepare_window(call, 0.5));
pub(crate) static HAMMING_WINDOW: Definition = window(Code::HammingWindow, |call| prepare_window(call, 0.54));

fn window_shape(_: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    let Taper { length, periodic } = Named::of(attributes);
    require((2..=LONGEST).contains(&length) && periodic <= 1, Error::Argument)?;
    Descriptor::new(DType::F32, &[length])
}

fn prepare_window(call: &Call, mean: f32) -> Result<()> {
    let Taper { length, periodic } = Named::of(call.attributes);
    let shape = RaisedCosine { mean: Float::new(mean), period: length - 1 + periodic as usize };
    call.steps.walk(features::RAISED_COSINE.with(&shape), &[call.out])
}

const SLANEY: u32 = 1;
const EQUAL_AREA: u32 = 2;

pub(crate) static MEL: Definition = feature(Code::Mel, bands_shape, prepare_mel);

fn bands_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let Mel { bands, sample_rate, low, high, flags } = Named::of(attributes);
    let is_in_order = 0.0 <= low && low < high && high <= 0.5 * sample_rate && sample_rate.is_finite();
    require(is_in_order && (1..=LONGEST).contains(&bands) && flags <= SLANEY | EQUAL_AREA, Error::Argument)?;
    require((2..=LONGEST).contains(&last_length(inputs[0])), Error::ShapeMismatch)?;
    with_last_length(inputs[0], bands)
}

fn prepare_mel(call: &Call) -> Result<()> {
    let Mel { sample_rate, low, high, flags, .. } = Named::of(call.attributes);
    let bank = FilterBank {
        bins: lane(call.first(), 1),
        bands: lane(call.out, 1),
        sample_rate: Float::new(sample_rate),
        low: Float::new(low),
        high: Float::new(high),
        slaney: usize::from(flags & SLANEY != 0),
        equal_area: usize::from(flags & EQUAL_AREA != 0),
    };
    call.steps.walk_skipping(features::MEL.with(&bank), &[call.first(), call.out], 1)
}

pub(crate) fn mel_attributes(
    bands: usize,
    [sample_rate, low, high]: [f32; 3],
    [slaney, equal_area]: [bool; 2],
) -> Attributes {
    let flags = (u32::from(slaney) * SLANEY) | (u32::from(equal_area) * EQUAL_AREA);
    Mel { bands, sample_rate, low, high, flags }.words()
}

pub(crate) static DCT: Definition = feature(Code::Dct, coefficients_shape, prepare_dct);

fn coefficients_shape(inputs: &[&Descriptor], attributes: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let (Dct { count, orthonormal }, length) = (Named::of(attributes), last_length(inputs[0]));
    require((1..=length).contains(&count) && length <= LONGEST && orthonormal <= 1, Error::Argument)?;
    with_last_length(inputs[0], count)
}

fn prepare_dct(call: &Call) -> Result<()> {
    let orthonormal = Dct::of(call.attributes).orthonormal as usize;
    let cosines = Cosines { values: lane(call.first(), 1), coefficients: lane(call.out, 1), orthonormal };
    call.steps.walk_skipping(features::DCT.with(&cosines), &[call.first(), call.out], 1)
}

impl RawGraph<'_> {
    pub fn stft(&mut self, x: Node, size: usize, hop: usize, window: Option<Node>) -> Node {
        let frames = self.windows(x, -1, size, hop);
        self.rfft(frames, window)
    }

    pub fn hann_window(&mut self, length: usize, periodic: bool) -> Node {
        self.record(&HANN_WINDOW, &[], Taper { length, periodic: periodic.into() }.words())
    }

    pub fn hamming_window(&mut self, length: usize, periodic: bool) -> Node {
        self.record(&HAMMING_WINDOW, &[], Taper { length, periodic: periodic.into() }.words())
    }

    #[expect(clippy::too_many_arguments, reason = "they are those of the C call")]
    pub fn mel(
        &mut self,
        x: Node,
        bands: usize,
        sample_rate: f32,
        low: f32,
        high: f32,
        slaney: bool,
        equal_area: bool,
    ) -> Node {
        self.record(&MEL, &[x], mel_attributes(bands, [sample_rate, low, high], [slaney, equal_area]))
    }

    pub fn dct(&mut self, x: Node, count: usize, orthonormal: bool) -> Node {
        self.record(&DCT, &[x], Dct { count, orthonormal: orthonormal.into() }.words())
    }
}

#[inline(always)]
pub(crate) unsafe fn rfft_raw(x: &RawTensor, window: Option<&RawTensor>, out: &RawTensor) -> Result<()> {
    let taps = window.unwrap_or(x);
    match dense_f32_frame_len(x, taps, out).filter(|&samples| fft::is_length(samples)) {
        // SAFETY: the short cut has found the three to be as the transform says, and the caller vouches for the buffers.
        Some(samples) => unsafe {
            Transform::dense(samples, window.is_some()).run(x.first_f32(), taps.first_f32(), out.first_f32());
            Ok(())
        },
        // SAFETY: the caller vouches for the buffers.
        None => unsafe { any_rfft(x, window, out) },
    }
}

#[inline(never)]
unsafe fn any_rfft(x: &RawTensor, window: Option<&RawTensor>, out: &RawTensor) -> Result<()> {
    let operands = [x, window.unwrap_or(x)];
    // SAFETY: the caller vouches for the buffers.
    unsafe { eager(&RFFT, &operands[..1 + usize::from(window.is_some())], Attributes::NONE, out) }
}

pub(crate) unsafe fn stft_raw(
    x: &RawTensor,
    size: usize,
    hop: usize,
    window: Option<&RawTensor>,
    out: &RawTensor,
) -> Result<()> {
    x.check()?;
    // SAFETY: the frames are a view of `x`, and the caller vouches for the buffers.
    unsafe { any_rfft(&x.with(x.desc.windows(-1, size, hop)?), window, out) }
}

#[inline(always)]
pub(crate) unsafe fn window_raw(op: &'static Definition, periodic: bool, out: &RawTensor) -> Result<()> {
    let attributes = Taper { length: last_length(&out.desc), periodic: periodic.into() };
    // SAFETY: the caller vouches for the buffer.
    unsafe { eager(op, &[], attributes.words(), out) }
}

pub(crate) unsafe fn mel_raw(
    x: &RawTensor,
    hertz: [f32; 3],
    flags: [bool; 2],
    out: &RawTensor,
) -> Result<()> {
    // SAFETY: the caller vouches for the buffers.
    unsafe { eager(&MEL, &[x], mel_attributes(last_length(&out.desc), hertz, flags), out) }
}

pub(crate) unsafe fn dct_raw(x: &RawTensor, orthonormal: bool, out: &RawTensor) -> Result<()> {
    let attributes = Dct { count: last_length(&out.desc), orthonormal: orthonormal.into() };
    // SAFETY: the caller vouches for the buffers.
    unsafe { eager(&DCT, &[x], attributes.words(), out) }
}

/// The eager form of [`Graph::rfft`](crate::Graph::rfft).
pub fn rfft(x: Tensor, window: Option<Tensor>, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { rfft_raw(&x.raw, window.as_ref().map(|window| &window.raw), &out.raw) }
}

/// The eager form of [`Graph::stft`](crate::Graph::stft).
pub fn stft(x: Tensor, size: usize, hop: usize, window: Option<Tensor>, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { stft_raw(&x.raw, size, hop, window.as_ref().map(|window| &window.raw), &out.raw) }
}

/// The eager form of [`Graph::complex_magnitude`](crate::Graph::complex_magnitude).
pub fn complex_magnitude(x: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&COMPLEX_MAGNITUDE, &[&x.raw], Attributes::NONE, &out.raw) }
}

/// The eager form of [`Graph::complex_power`](crate::Graph::complex_power).
pub fn complex_power(x: Tensor, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { eager(&COMPLEX_POWER, &[&x.raw], Attributes::NONE, &out.raw) }
}

/// Fills the vector `out` with what [`Graph::hann_window`](crate::Graph::hann_window) gives.
pub fn hann_window(periodic: bool, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the view borrows its elements.
    unsafe { window_raw(&HANN_WINDOW, periodic, &out.raw) }
}

/// Fills the vector `out` with what [`Graph::hamming_window`](crate::Graph::hamming_window) gives.
pub fn hamming_window(periodic: bool, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the view borrows its elements.
    unsafe { window_raw(&HAMMING_WINDOW, periodic, &out.raw) }
}

/// The eager form of [`Graph::mel`](crate::Graph::mel). The last axis of `out` gives the number of bands.
pub fn mel(
    x: Tensor,
    sample_rate: f32,
    low: f32,
    high: f32,
    slaney: bool,
    equal_area: bool,
    out: &mut TensorMut,
) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { mel_raw(&x.raw, [sample_rate, low, high], [slaney, equal_area], &out.raw) }
}

/// The eager form of [`Graph::dct`](crate::Graph::dct). The last axis of `out` gives the number of coefficients.
pub fn dct(x: Tensor, orthonormal: bool, out: &mut TensorMut) -> Result<()> {
    // SAFETY: the views borrow their elements.
    unsafe { dct_raw(&x.raw, orthonormal, &out.raw) }
}
