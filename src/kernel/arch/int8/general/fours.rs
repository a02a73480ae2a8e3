//! A depthwise layer with the DSP instructions: four outputs at a time, from their taps to their bytes.

use crate::kernel::image::times;
use crate::kernel::int8::fixed::Multiplier;
use crate::kernel::int8::general::Tensors;
use crate::kernel::int8::general::window::Inside;
use crate::kernel::int8::layer::Layer;
use core::arch::asm;
use core::mem::offset_of;

const OUTPUTS: usize = 4;
/// The pairs of taps in the unrolled loop of `Window::Own`. The other loops have one.
const PAIRS: usize = 3;
/// The code of one tap, and of a pair with its steps.
const TAP_BYTES: usize = 40;
const PAIR_BYTES: usize = 2 * TAP_BYTES + 8;

/// The code that sums a window.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
enum Window {
    /// All of it is padding.
    Empty,
    /// A whole filter of 3x3, where each output has its own input.
    Square,
    /// Any other where each output has its own input.
    Own,
    SharedByTwo,
    SharedByFours,
}

/// Consecutive pixels whose windows have the same taps inside the image. Those are taken in lines, along either axis.
#[repr(C)]
struct Run {
    /// At the first tap, or a step before it if a line starts with the second tap of a pair.
    x: *const i8,
    weights: *const i8,
    /// Each with its bytes for an output, which are 0 if there are just four for all outputs to use.
    bias: *const i32,
    bias_step: usize,
    multipliers: *const Multiplier,
    multiplier_step: usize,
    out: *mut i8,
    pixels: usize,
    pixel_step: isize,
    outputs: usize,
    /// The outputs of one input.
    sharers: usize,
    window: Window,
    /// The bytes of the unrolled loop that a line leaves out.
    entry: usize,
    /// The loop's counter, and what each line's end adds to it.
    counts: usize,
    next_line: usize,
    x_step: isize,
    weight_step: isize,
    /// From where a line's loop ends to the next line. For a square, from one line's start.
    x_skip: isize,
    weight_skip: isize,
    /// Minus the input's zero point, in each half.
    x_offset: u32,
    /// Twice the result's zero point, and 1.
    rounding: isize,
    /// The lower bound in two bytes and the upper in two, each xor that end of a byte's range.
    bounds: u32,
}

const _: () = assert!(size_of::<Run>() == 22 * size_of::<u32>(), "the assembly copies it in two halves");

/// Does nothing, and gives false, unless four consecutive outputs always read consecutive inputs in one way.
///
/// # Safety
/// As for `general::depthwise::compute`.
#[inline(never)]
pub(crate) unsafe fn try_depthwise(layer: &Layer, tensors: &Tensors) -> bool {
    let ([rows, columns, outputs], [tall, wide]) = (layer.output, &layer.window);
    let (lines, pairs) = match layer.group_outputs {
        _ if outputs < OUTPUTS || (tall.size | wide.size) > u16::MAX.into() => return false,
        1 => (Window::Own, PAIRS),
        2 => (Window::SharedByTwo, 1),
        sharers if sharers % OUTPUTS == 0 => (Window::SharedByFours, 1),
        _ => return false,
    };
    // SAFETY: there is at least one multiplier.
    let shared = [unsafe { *tensors.multipliers }; OUTPUTS];
    let (low, high) = ((layer.result.low as i8 ^ i8::MIN) as u8, (layer.result.high as i8 ^ i8::MAX) as u8);
    let mut run = Run {
        x: tensors.x,
        weights: tensors.weights,
        bias: if tensors.bias.is_null() { const { &[0; OUTPUTS] }.as_ptr() } else { tensors.bias },
        bias_step: if tensors.bias.is_null() { 0 } else { size_of::<i32>() },
        multipliers: if layer.multiplier_stride == 0 { shared.as_ptr() } else { tensors.multipliers },
        multiplier_step: layer.multiplier_stride * size_of::<Multiplier>(),
        out: tensors.out,
        pixels: 0,
        pixel_step: times(wide.stride, layer.input_strides[1]),
        outputs,
        sharers: layer.group_outputs,
        window: Window::Empty,
        entry: 0,
        counts: 0,
        next_line: 0,
        x_step: 0,
        weight_step: 0,
        x_skip: 0,
        weight_skip: 0,
        x_offset: u32::from(-layer.input_zero_point as u16) * 0x1_0001,
        rounding: 2 * layer.result.zero_point + 1,
        bounds: u32::from_le_bytes([low, low, high, high]),
    };
    // The columns before the first whose window passes the image's end.
    let room = (wide.padding + layer.input[1]).saturating_sub((wide.size - 1) * wide.dilation);
    let whole_columns = room.div_ceil(wide.stride.max(1)).min(columns);
    let is_square = lines == Window::Own && tall.size == 3 && wide.size == 3;
    for row in 0..rows {
        let (down, mut column) = (Inside::new(layer, 0, row), 0);
        while column < columns {
            let across = Inside::new(layer, 1, column);
            run.pixels =
                if across.count == wide.size { whole_columns.saturating_sub(column).max(1) } else { 1 };
            run.x = tensors.x.wrapping_offset(down.offset).wrapping_offset(across.offset);
            run.weights =
                tensors.weights.wrapping_add((down.first * wide.size + across.first).wrapping_mul(outputs));
            let mut outer = (down.count, down.step, times(wide.size, outputs as isize));
            let mut inner = (across.count, across.step, outputs as isize);
            if inner.0 < outer.0 {
                (outer, inner) = (inner, outer);
            }
            (run.x_step, run.weight_step) = (inner.1, inner.2);
            match outer.0 {
                0 => run.window = Window::Empty,
                3 if is_square => (run.window, run.x_skip) = (Window::Square, outer.1),
                count => {
                    let rounds = inner.0.div_ceil(2 * pairs);
                    let (left_out, back) = (rounds * 2 * pairs - inner.0, inner.0 % 2);
                    (run.window, run.entry) = (lines, left_out / 2 * PAIR_BYTES + back * TAP_BYTES);
                    (run.counts, run.next_line) = ((rounds - 1) << 16 | count, (rounds << 16) - 1);
                    run.x = run.x.wrapping_offset(times(back, inner.1).wrapping_neg());
                    run.weights = run.weights.wrapping_offset(times(back, inner.2).wrapping_neg());
                    run.x_skip = outer.1.wrapping_sub(times(inner.0 + back, inner.1));
                    run.weight_skip = outer.2.wrapping_sub(times(inner.0 + back, inner.2));
                }
            }
            // SAFETY: the run's pixels are in the result, and its taps are inside the image.
            unsafe { compute(&run) };
            (column, run.out) = (column + run.pixels, run.out.wrapping_add(run.pixels * outputs));
        }
    }
    true
}

#[inline(never)]
unsafe fn compute(run: &Run) {
    macro_rules! with_offsets {
        ($($field:ident),*) => {
            asm!(
                include_str!("fours.s"),
                $($field = const offset_of!(Run, $field),)*
                size = const size_of::<Run>(),
                pairs = const PAIRS,
                inout("r0") run => _,
                out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("r8") _, out("r9") _,
                out("r10") _, out("r11") _, out("r12") _, out("lr") _,
            )
        };
    }
    // SAFETY: it reads only the run's taps and its outputs' constants, writes its pixels, and restores r6 and r7.
    unsafe {
        with_offsets!(
            x,
            weights,
            bias,
            bias_step,
            multipliers,
            multiplier_step,
            out,
            pixels,
            pixel_step,
            outputs,
            sharers,
            window,
            entry,
            counts,
            next_line,
            x_step,
            weight_step,
            x_skip,
            weight_skip,
            x_offset,
            rounding,
            bounds
        );
    }
}
