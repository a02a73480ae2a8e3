//! A convolution's three passes. They are one computation with the tensors in different roles: a filter
//! slides over a source to give a result.
//!
//! | Pass | Source | Filter | Result |
//! |---|---|---|---|
//! | Forward | `x` | weight | `y` |
//! | Input gradient | `y`'s gradient | weight | `x`'s gradient |
//! | Weight gradient | `x` | `y`'s gradient | the weight's gradient |
//!
//! The result is cut into rectangles whose sums skip the same padding, and each is one contraction. Nothing
//! is copied. The order of each sum follows from the shapes and strides alone, so it is the same on every core.

use super::arguments::contraction::{Axis, Contraction, FILTER, OUT, SOURCE, START};
use super::image::{Frame, Image, Slide, Vector, Window, step, times};
use super::reduce;
use super::step::{ABSENT, Kernel, Steps, Work, kernel, numbers};
use crate::error::Result;
use crate::tensor::RawTensor;
use runs::Line;

mod contraction;
mod runs;
mod sliding;

/// The value is the index of `y` among source, filter and result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    InputGradient = SOURCE as isize,
    WeightGradient = FILTER as isize,
    Forward = OUT as isize,
}

impl Pass {
    /// The roles of `x`, the weight and `y`.
    #[inline(always)]
    fn roles(self) -> [usize; 3] {
        let role = |is_written, otherwise| if is_written { OUT } else { otherwise };
        [role(self == Self::InputGradient, SOURCE), role(self == Self::WeightGradient, FILTER), self as usize]
    }

    /// An index of `x` is `position * stride + tap * dilation - padding`. This solves that for the source's.
    #[inline(always)]
    fn line(self, slide: &Slide) -> Line {
        let (dilation, padding) = (slide.dilation as isize, slide.padding as isize);
        let (out_scale, tap_scale, shift, period) = match self {
            Self::Forward => (slide.stride, dilation, -padding, 1),
            Self::InputGradient => (1, -dilation, padding, slide.stride),
            Self::WeightGradient => (slide.dilation, slide.stride as isize, -padding, 1),
        };
        Line { out_scale, tap_scale, shift, period }
    }
}

numbers! {
    /// The numbers of a step on (source, filter, result, bias?).
    pub(crate) struct Convolution {
        pass: usize,
        frames: [Frame; 3],
        bias_step: isize,
        window: Window,
    }
}

impl Convolution {
    #[inline(always)]
    fn pass(&self) -> Pass {
        match self.pass {
            SOURCE => Pass::InputGradient,
            FILTER => Pass::WeightGradient,
            _ => Pass::Forward,
        }
    }

    #[inline(never)]
    fn operands(&self, work: &Work) -> ([Image; 3], Vector) {
        let image = |operand: usize| Image::new(work.f32(operand), &self.frames[operand]);
        let bias = if work.data[START].is_null() { Vector::ZERO.data } else { work.f32(START) };
        ([image(SOURCE), image(FILTER), image(OUT)], Vector { data: bias, step: self.bias_step })
    }
}

pub(crate) unsafe fn convolve(work: &Work, convolution: &Convolution) -> Result<()> {
    let (images, bias) = convolution.operands(work);
    // SAFETY: the frames are those of f32 tensors that the op's shape rule accepts.
    unsafe { by_rectangles(convolution.pass(), &images, bias, &convolution.window) };
    Ok(())
}

pub(crate) unsafe fn convolve_depthwise(work: &Work, convolution: &Convolution) -> Result<()> {
    // SAFETY: as in `convolve`, and the frames suit the sliding kernel.
    unsafe {
        if !sliding::IS_FASTER {
            return convolve(work, convolution);
        }
        let (mut images, bias) = convolution.operands(work);
        sliding::convolve(&mut images, bias, convolution.pass() == Pass::InputGradient);
    }
    Ok(())
}

const CONVOLVE: Kernel<Convolution> = kernel!(convolve, Convolution, convolve);
const CONVOLVE_DEPTHWISE: Kernel<Convolution> = kernel!(convolve_depthwise, Convolution, convolve_depthwise);

/// `tensors` are the source, the filter and the result. Only the forward pass takes a bias.
#[inline(always)]
pub(crate) fn prepare(
    steps: Steps,
    pass: Pass,
    [source, filter, out]: [&RawTensor; 3],
    bias: Option<&RawTensor>,
    window: Window,
) -> Result<()> {
    if out.desc.is_empty() {
        return Ok(());
    }
    let (frames, bias) =
        ([Frame::of(&source.desc), Frame::of(&filter.desc), Frame::of(&out.desc)], bias.unwrap_or(ABSENT));
    let slides = pass != Pass::WeightGradient && sliding::suits(&frames, &window);
    let convolution =
        Convolution { pass: pass as usize, frames, bias_step: step(bias.desc.strides[0]), window };
    let kernel = if slides { CONVOLVE_DEPTHWISE } else { CONVOLVE };
    steps.emit(kernel.with(&convolution), &[source, filter, out, bias], &[])
}

const GROUPS: usize = 3;

/// Sets the axes that the window does not slide along. Each of the first three is at the place of the
/// operand that lacks it, so they are the rows, the columns and the depth of one group's contraction.
#[inline(never)]
fn set_fixed_axes(pass: Pass, images: &[Image; 3], bias_step: isize, axes: &mut [Axis; 4]) {
    let [x, weight, y] = pass.roles();
    let inputs = images[weight].shape[1];
    let groups = (images[x].shape[1] / inputs.max(1)).max(1);
    let outputs = images[y].shape[1] / groups;

    axes[x].count = outputs;
    axes[x].steps[weight] = images[weight].steps[0];
    axes[x].steps[y] = images[y].steps[1];
    axes[x].steps[START] = bias_step;

    axes[weight].count = images[x].shape[0];
    axes[weight].steps[x] = images[x].steps[0];
    axes[weight].steps[y] = images[y].steps[0];

    axes[y].count = inputs;
    axes[y].steps[x] = images[x].steps[1];
    axes[y].steps[weight] = images[weight].steps[1];

    axes[GROUPS].count = groups;
    axes[GROUPS].steps[x] = times(inputs, images[x].steps[1]);
    axes[GROUPS].steps[weight] = times(outputs, images[weight].steps[0]);
    axes[GROUPS].steps[y] = times(outputs, images[y].steps[1]);
    axes[GROUPS].steps[START] = times(outputs, bias_step);
}

#[inline(never)]
unsafe fn by_rectangles(pass: Pass, images: &[Image; 3], bias: Vector, window: &Window) {
    let mut axes = Default::default();
    set_fixed_axes(pass, images, bias.step, &mut axes);
    let [rows, columns, depth, groups] = &axes;
    // Where groups are too small to fill a tile, as in a depthwise layer, each row is another group.
    let is_thin = rows.count <= 2 && groups.count > rows.count;
    let (copies, rows) = if is_thin { (rows, groups) } else { (groups, rows) };
    let mut corner = [0; 2];
    loop {
        let mut contraction = Contraction {
            rows: *rows,
            first: [images[SOURCE].data, images[FILTER].data, images[OUT].data, bias.data],
            ..Contraction::default()
        };
        (contraction.columns[2], contraction.depth[2]) = (*columns, *depth);
        let below = add_run(pass, images, window, false, corner[0], &mut contraction);
        let beside = add_run(pass, images, window, true, corner[1], &mut contraction);
        // SAFETY: runs hold only elements that exist.
        unsafe { contraction.compute(copies) };
        corner = match (below, beside) {
            (0, 0) => return,
            (_, 0) => [below, 0],
            _ => [corner[0], beside],
        };
    }
}

/// `Line::add_run`, down the rows or across the columns.
#[inline(never)]
fn add_run(
    pass: Pass,
    images: &[Image; 3],
    window: &Window,
    is_across: bool,
    index: usize,
    contraction: &mut Contraction,
) -> usize {
    pass.line(&window[usize::from(is_across)]).add_run(images, is_across, index, contraction)
}

/// A vector with one value a channel, as a view that broadcasts to `x`.
pub(crate) fn per_channel(vector: &RawTensor, x: &RawTensor) -> RawTensor {
    let mut view = *vector;
    view.desc.rank = x.desc.rank - 1;
    view.desc.shape[1..].fill(1);
    view
}

/// Sums over every axis but the channels.
pub(crate) fn prepare_channel_sum(steps: Steps, x: &RawTensor, out: &RawTensor) -> Result<()> {
    reduce::prepare_sum(steps, x, &per_channel(out, x))
}
