//! A convolution's three passes. They are one computation with the tensors in different roles: a filter
//! slides over a source to give a result.
//!
//! | Pass | Source | Filter | Result |
//! |---|---|---|---|
//! | Forward | `x` | weight | `y` |
//! | Input gradient, or a transposed convolution | `y`'s gradient | weight | `x`'s gradient |
//! | Weight gradient | `x` | `y`'s gradient | the weight's gradient |
//!
//! The result is cut into rectangles whose sums skip the same padding, and each is one contraction. Nothing
//! is copied. The order of each sum follows from the shapes and strides alone, so it is the same on every core.

use super::arguments::contraction::{Axis, Contraction, FILTER, OUT, SOURCE, START, Span};
use super::image::{Window, ZERO, image_axis, step, times};
use super::reduce;
use super::step::{ABSENT, Kernel, Numbers, Steps, Work, kernel, numbers};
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
}

numbers! {
    /// The numbers of a step on (source, filter, result, bias?).
    pub(crate) struct Convolution {
        /// The axes that the window does not slide along. Each of the first three is at the place of the operand
        /// that lacks it, so they are the rows, the columns and the depth of one group's contraction.
        fixed: [Axis; 4],
        /// Down the rows, and across the columns.
        lines: [Line; 2],
    }
}

/// The place of the groups among the fixed axes.
const GROUPS: usize = 3;

impl Convolution {
    #[inline(never)]
    fn set_fixed_axes(&mut self, pass: Pass, tensors: &[&RawTensor; 4]) {
        let (axes, [x, weight, y]) = (&mut self.fixed, pass.roles());
        let shape = |operand: usize| &tensors[operand].desc.shape;
        let steps = |operand: usize, axis: usize| step(tensors[operand].desc.strides[axis]);
        let inputs = shape(weight)[1];
        let groups = (shape(x)[1] / inputs.max(1)).max(1);
        let outputs = shape(y)[1] / groups;

        axes[x].count = outputs;
        axes[x].steps[weight] = steps(weight, 0);
        axes[x].steps[y] = steps(y, 1);

        axes[weight].count = shape(x)[0];
        axes[weight].steps[x] = steps(x, 0);
        axes[weight].steps[y] = steps(y, 0);

        axes[y].count = inputs;
        axes[y].steps[x] = steps(x, 1);
        axes[y].steps[weight] = steps(weight, 1);

        axes[GROUPS].count = groups;
        axes[GROUPS].steps[x] = times(inputs, steps(x, 1));
        axes[GROUPS].steps[weight] = times(outputs, steps(weight, 0));
        axes[GROUPS].steps[y] = times(outputs, steps(y, 1));

        // The bias runs along the result's channels, which are the axis that the source lacks.
        axes[SOURCE].steps[START] = steps(START, 0);
        axes[GROUPS].steps[START] = times(axes[SOURCE].count, steps(START, 0));
    }

    /// An index of `x` is `position * stride + tap * dilation - padding`. This solves that for the source's.
    #[inline(never)]
    fn set_lines(&mut self, pass: Pass, tensors: &[&RawTensor; 4], window: &Window) {
        for (axis, (line, slide)) in (2..).zip(self.lines.iter_mut().zip(window)) {
            let (dilation, padding) = (slide.dilation as isize, slide.padding as isize);
            (line.out_scale, line.tap_scale, line.shift, line.period) = match pass {
                Pass::Forward => (slide.stride, dilation, -padding, 1),
                Pass::InputGradient => (1, -dilation, padding, slide.stride),
                Pass::WeightGradient => (slide.dilation, slide.stride as isize, -padding, 1),
            };
            for (operand, tensor) in tensors[..START].iter().enumerate() {
                (line.lengths[operand], line.steps[operand]) = image_axis(&tensor.desc, axis);
            }
            // With no channels or samples to sum over, the tensors' size sets no bound on the taps.
            if self.fixed[OUT].count == 0 {
                line.lengths[FILTER] = 0;
            }
        }
    }
}

/// The first element of the bias, or the zero that stands for none.
fn bias(work: &Work) -> *mut f32 {
    if work.data[START].is_null() { ZERO } else { work.f32(START) }
}

#[inline(never)]
pub(crate) unsafe fn convolve(work: &Work, Convolution { fixed, lines }: &Convolution) -> Result<()> {
    let [rows, columns, depth, groups] = fixed;
    // Where groups are too small to fill a tile, as in a depthwise layer, each row is another group.
    let is_thin = rows.count <= 2 && groups.count > rows.count;
    let (copies, rows) = if is_thin { (rows, groups) } else { (groups, rows) };
    let span = |axis: &Axis, other: usize| Span {
        count: axis.count,
        source_step: axis.steps[SOURCE],
        other_step: axis.steps[other],
    };
    let (spans, mut top) = ([span(columns, OUT), span(depth, FILTER)], 0);
    loop {
        let down = lines[0].run(top);
        let mut left = 0;
        loop {
            let across = lines[1].run(left);
            let first = |operand: usize| {
                let offset = down.offsets[operand].wrapping_add(across.offsets[operand]);
                work.f32(operand).wrapping_byte_offset(offset)
            };
            let first = [first(SOURCE), first(FILTER), first(OUT), bias(work)];
            // SAFETY: the numbers are those of the step's f32 tensors, and runs hold only elements that exist.
            unsafe { Contraction::compute(first, rows, [&across, &down], &spans, copies) };
            left = across.next;
            if left == 0 {
                break;
            }
        }
        top = down.next;
        if top == 0 {
            return Ok(());
        }
    }
}

pub(crate) unsafe fn convolve_depthwise(work: &Work, convolution: &Convolution) -> Result<()> {
    // SAFETY: the numbers are those of the step's f32 tensors, and suit the sliding kernel too.
    unsafe {
        if sliding::IS_FASTER { sliding::convolve(work, convolution) } else { convolve(work, convolution) }
    }
}

const CONVOLVE: Kernel<Convolution> = kernel!(convolve, Convolution, convolve);
const CONVOLVE_DEPTHWISE: Kernel<Convolution> = kernel!(convolve_depthwise, Convolution, convolve_depthwise);

/// `tensors` are the source, the filter and the result. The weight gradient takes no bias.
pub(crate) fn prepare(
    steps: Steps,
    pass: Pass,
    [source, filter, out]: [&RawTensor; 3],
    bias: Option<&RawTensor>,
    window: &Window,
) -> Result<()> {
    if out.desc.is_empty() {
        return Ok(());
    }
    let tensors = [source, filter, out, bias.unwrap_or(ABSENT)];
    let mut convolution = Convolution::zeroed();
    convolution.set_fixed_axes(pass, &tensors);
    convolution.set_lines(pass, &tensors, window);
    let slides = pass != Pass::WeightGradient && sliding::suits(&convolution, window);
    let kernel = if slides { CONVOLVE_DEPTHWISE } else { CONVOLVE };
    steps.emit(kernel.with(&convolution), &tensors, &[])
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
