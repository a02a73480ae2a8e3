//! Ops that slide a window: convolution, pooling, and the gradients of those and of window views.
//!
//! Gradients are gathered, never scattered: each element of `x` looks for the windows that cover it.

use super::Lowering;
use super::product::StridedProduct;
use super::walk::{A, Axis, B, C, COLUMN, OUT, POSITION, Place, ROW, Walk, place};
use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::gpu::kernels::{Arguments, Fold, Formula, Windowing};
use crate::graph::Code;
use crate::graph::node::Slot;
use crate::graph::op::{Attributes, Named};
use crate::kernel::image::Window;
use crate::ops::attributes::Windows;
use crate::ops::transposed_convolution;
use crate::ops::window::window;
use std::vec::Vec;

/// Max pooling's gradient numbers a window's taps in f32, which is exact up to here.
const MOST_TAPS: usize = 1 << f32::MANTISSA_DIGITS;

/// As [N, C, H, W]; a one-dimensional operand is a single row.
fn image(view: Descriptor) -> Result<Descriptor> {
    if view.rank() == 3 { view.with_axis(2, 1, 0) } else { Ok(view) }
}

/// The axes and the arguments that move a window over some operands.
struct Slider {
    origin: Place,
    /// Rows and columns of the image that is walked directly.
    places: [Axis; 2],
    taps: [Axis; 2],
    /// Holds the bounds and strides of the windowed operands.
    arguments: Arguments,
}

impl Slider {
    /// Walks the image in role `walked`, and reads the `windowed` ones through the window. Going `backward`,
    /// the first has the shape of `x` and the others that of the op's result; else it is the other way round.
    fn new(
        formula: Formula,
        window: &Window,
        backward: bool,
        (walked_role, walked): (usize, Descriptor),
        windowed: &[(usize, Descriptor)],
    ) -> Self {
        let mut slider = Self {
            origin: place(&[(walked_role, walked.offset as isize)]),
            places: [Axis::SINGLE; 2],
            taps: [Axis::SINGLE; 2],
            arguments: formula.arguments(),
        };
        let arguments = &mut slider.arguments;
        for (side, (slide, coordinate)) in window.iter().zip([ROW, COLUMN]).enumerate() {
            let (sign, step, spacing) = if backward { (-1, 1, slide.stride) } else { (1, slide.stride, 1) };
            slider.origin[coordinate] = -sign * slide.padding as isize;
            let strides = [(walked_role, walked.strides[2 + side]), (coordinate, step as isize)];
            slider.places[side] = Axis::new(walked.shape[2 + side], &strides);
            slider.taps[side] = Axis::new(slide.size, &[(coordinate, sign * slide.dilation as isize)]);
            arguments.window_bounds[side] = windowed[0].1.shape[2 + side] as i32;
            arguments.window_bounds[2 + side] = spacing as i32;
        }
        let is_spaced = arguments.window_bounds[2..] != [1, 1];
        arguments.windowing = if is_spaced { Windowing::Spaced } else { Windowing::Plain } as i32;
        for &(role, view) in windowed {
            slider.origin[role] = view.offset as isize;
            (arguments.row_strides[role], arguments.column_strides[role]) =
                (view.strides[2] as i32, view.strides[3] as i32);
        }
        slider
    }

    /// For pooling's gradient: along one side, tries each window and bounds its tap, where `new` tries each
    /// tap and bounds its window. That is quicker when the windows are few and large.
    fn try_each_window(&mut self, side: usize, window: &Window, windowed: &[(usize, Descriptor)]) {
        let (slide, coordinate, arguments) = (&window[side], [ROW, COLUMN][side], &mut self.arguments);
        let (back, tap_numbers) = (-(slide.stride as isize), self.taps[side].strides[POSITION]);
        let strides = [(coordinate, back), (POSITION, back.wrapping_mul(tap_numbers))];
        self.taps[side] = Axis::new(arguments.window_bounds[side] as usize, &strides);
        windowed.iter().for_each(|&(role, view)| self.taps[side].strides[role] = view.strides[2 + side]);
        self.places[side].strides[POSITION] = tap_numbers;
        self.origin[POSITION] += slide.padding as isize * tap_numbers;
        (arguments.window_bounds[side], arguments.window_bounds[2 + side]) = (slide.size as i32, 1);
        *if side == 0 { &mut arguments.row_strides } else { &mut arguments.column_strides } = [0; 4];
    }
}

impl Lowering<'_, '_> {
    pub(super) fn convolve(&mut self, slot: &Slot, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        let (mut code, mut attributes, bias) = (slot.code(), slot.attributes, inputs.get(2));
        let mut inputs = [inputs[0], inputs[1]];
        if code == Code::ConvTranspose2d {
            (code, attributes) = (Code::ConvInputGradient, transposed_convolution::mirrored(&attributes));
            inputs.reverse();
        }
        // The roles of x, the weight and the op's result, and their values.
        let ([x_role, weight_role, y_role], [x, weight, y]) = match code {
            Code::ConvInputGradient => ([OUT, A, B], [out, inputs[0], inputs[1]]),
            Code::ConvWeightGradient => ([B, OUT, A], [inputs[0], out, inputs[1]]),
            _ => ([B, A, OUT], [inputs[0], inputs[1], out]),
        };
        let window = window(out.rank(), &attributes, Some(&weight));
        let [x, weight, y] = [image(x)?, image(weight)?, image(y)?];
        let mut slider = match code {
            Code::ConvInputGradient => Slider::new(Formula::Copy, &window, true, (x_role, x), &[(y_role, y)]),
            _ => Slider::new(Formula::Copy, &window, false, (y_role, y), &[(x_role, x)]),
        };
        slider.origin[weight_role] = weight.offset as isize;
        slider.origin[C] = bias.map_or(0, |bias| bias.offset as isize);
        slider
            .taps
            .iter_mut()
            .zip(&weight.strides[2..])
            .for_each(|(tap, &stride)| tap.strides[weight_role] = stride);

        let groups = x.shape[1].checked_div(weight.shape[1]).unwrap_or(1).max(1);
        let bias_stride = bias.map_or(0, |bias| bias.strides[0]);
        let [on_outputs, on_channels] =
            if code == Code::ConvInputGradient { [0, bias_stride] } else { [bias_stride, 0] };
        let output_strides = [(weight_role, weight.strides[0]), (y_role, y.strides[1]), (C, on_outputs)];
        let outputs = Axis::new(weight.shape[0] / groups, &output_strides);
        let channel_strides = [(weight_role, weight.strides[1]), (x_role, x.strides[1]), (C, on_channels)];
        let channels = Axis::new(weight.shape[1], &channel_strides);
        let samples = Axis::new(x.shape[0], &[(x_role, x.strides[0]), (y_role, y.strides[0])]);
        let mut group = Axis {
            length: groups,
            strides: outputs.strides.map(|stride| stride.wrapping_mul(outputs.length as isize)),
        };
        group.strides[x_role] = x.strides[1].wrapping_mul(channels.length as isize);
        group.strides[C] += on_channels.wrapping_mul(channels.length as isize);

        let places = [&[samples][..], &slider.places].concat();
        let taps_of = |channels: Axis| [&[channels][..], &slider.taps].concat();
        let (rows, columns, depth) = match code {
            Code::ConvInputGradient => (channels, places, taps_of(outputs)),
            Code::ConvWeightGradient => (outputs, taps_of(channels), places),
            _ => (outputs, places, taps_of(channels)),
        };
        let product = StridedProduct {
            origin: slider.origin,
            batch: [group].into(),
            rows: [rows].into(),
            columns,
            depth,
        };
        self.multiply(&product, slider.arguments)
    }

    pub(super) fn pool(&mut self, slot: &Slot, inputs: &[Descriptor], out: Descriptor) -> Result<()> {
        let window = window(out.rank(), &slot.attributes, None);
        let (first, out, taps) = (image(inputs[0])?, image(out)?, window[0].size * window[1].size);
        let (average, largest) = ((Fold::Sum, taps as f32), (Fold::Largest, 1.0));
        let pooling =
            |formula, fold, backward| Pooling { window: &window, formula, fold, backward, direct: None };
        match slot.code() {
            Code::MaxPool1d | Code::MaxPool2d => {
                self.slide(pooling(Formula::Copy, largest, false), out, &[first])
            }
            Code::AvgPool1d | Code::AvgPool2d => {
                self.slide(pooling(Formula::Copy, average, false), out, &[first])
            }
            Code::AvgPoolGradient => self.slide(pooling(Formula::Copy, average, true), out, &[first]),
            _ => {
                require(taps <= MOST_TAPS, Error::Overflow)?;
                let gradient = image(inputs[1])?;
                let [peaks, winners] = [(); 2].map(|()| self.scratch(&gradient));
                self.slide(pooling(Formula::Copy, largest, false), peaks, &[first])?;
                self.slide(
                    Pooling { direct: Some(peaks), ..pooling(Formula::TapRank, largest, false) },
                    winners,
                    &[first],
                )?;
                self.slide(pooling(Formula::WinningTap, (Fold::Sum, 1.0), true), out, &[gradient, winners])
            }
        }
    }

    /// Folds a formula over each window of the `windowed` operands. Its position is the tap's number, from 1.
    fn slide(&mut self, pooling: Pooling, out: Descriptor, windowed: &[Descriptor]) -> Result<()> {
        let roles: Vec<_> = (A..).zip(windowed.iter().copied()).collect();
        let mut slider = Slider::new(pooling.formula, pooling.window, pooling.backward, (OUT, out), &roles);
        slider.origin[POSITION] = 1;
        (slider.taps[0].strides[POSITION], slider.taps[1].strides[POSITION]) =
            (slider.taps[1].length as isize, 1);

        for (side, slide) in pooling.window.iter().enumerate() {
            if pooling.backward && windowed[0].shape[2 + side] < slide.size {
                slider.try_each_window(side, pooling.window, &roles);
            }
        }

        let planes = |view: &Descriptor| Descriptor { rank: 2, ..*view };
        let operands: Vec<_> = windowed.iter().map(planes).collect();
        let mut results = Walk::new(&out.shape[..2], &planes(&out), &operands).axes;
        results.extend(slider.places);
        if let Some(direct) = pooling.direct {
            slider.origin[B] = direct.offset as isize;
            results.iter_mut().zip(direct.strides()).for_each(|(axis, &stride)| axis.strides[B] = stride);
        }
        let (fold, divisor) = pooling.fold;
        self.fold(slider.arguments.folding(fold).divided_by(divisor), &slider.origin, &results, &slider.taps)
    }

    pub(super) fn windows_gradient(
        &mut self,
        gradient: Descriptor,
        out: Descriptor,
        attributes: &Attributes,
    ) -> Result<()> {
        let Windows { axis, size, step } = Named::of(attributes);
        let axis = out.axis(axis)?;
        require(out.windows(axis as i32, size, step)?.same_shape(&gradient), Error::Batch)?;
        let mut walk = Walk::new(out.shape(), &out, &[Descriptor { rank: out.rank, ..gradient }]);
        (walk.axes[axis].strides[A], walk.axes[axis].strides[COLUMN]) = (0, 1);
        let taps = Axis::new(size, &[(A, gradient.strides[out.rank()]), (COLUMN, -1)]);
        let mut arguments = Formula::Copy.arguments();
        arguments.windowing = Windowing::Spaced as i32;
        arguments.window_bounds = [1, gradient.shape[axis] as i32, 1, step as i32];
        arguments.column_strides[A] = gradient.strides[axis] as i32;
        self.fold(arguments, &walk.origin, &walk.axes, &[taps])
    }
}

#[derive(Clone, Copy)]
struct Pooling<'w> {
    window: &'w Window,
    formula: Formula,
    /// How to fold, and what to divide by.
    fold: (Fold, f32),
    backward: bool,
    /// An operand `b` that has the result's shape, and is not seen through the window.
    direct: Option<Descriptor>,
}
