//! Plain Rust.

use crate::kernel::int8::fixed::shift_right;
use crate::kernel::int8::packed::planes::lines::Lines;
use crate::kernel::int8::packed::planes::square::Filter;
use crate::kernel::int8::packed::planes::{Band, LANES, Widen};

pub(crate) unsafe fn widen(input: &Widen) {
    // SAFETY: the caller vouches for the input's rows, and for room for their cells.
    unsafe { input.lanes(LANES) }
}

/// The byte for a doubled sum.
fn finish(sum: i32, mantissa: i32, shift: u8, zero_point: i8) -> i8 {
    let product = ((i64::from(sum) * i64::from(mantissa) + (1 << 31)) >> 32) as i32;
    (shift_right(product, shift.into()) + i32::from(zero_point)).clamp(i8::MIN.into(), i8::MAX.into()) as i8
}

pub(crate) unsafe fn square<const SIGNED: bool>(band: &Band) {
    for lane in 0..band.lanes {
        // SAFETY: there is a filter for each lane.
        let filter = unsafe { &*band.filters.cast::<Filter>().add(lane) };
        let right = [filter.singles[0], filter.singles[1], filter.corner];
        let zero_point = if SIGNED { filter.zero_point } else { i8::MIN };
        for pixel in 0..band.rows * band.columns {
            let (top, start) =
                (pixel / band.columns * band.stride[0], band.first + pixel % band.columns * band.stride[1]);
            let mut sum = filter.bias;
            for (row, ([left, middle], right)) in (top..).zip(filter.pairs.into_iter().zip(right)) {
                for (column, weight) in (start..).zip([left, middle, right]) {
                    // SAFETY: the plane holds every window of the band.
                    let pair = unsafe { *band.cells.add((row * band.pitch + column / 2) * LANES + lane) };
                    sum = sum.wrapping_add(i32::from(pair[column % 2]) * i32::from(weight));
                }
            }
            // SAFETY: the pixel is in the band.
            unsafe {
                *band.out.add(pixel * band.outputs + lane) =
                    finish(sum, filter.mantissa, filter.shift, zero_point);
            }
        }
    }
}

pub(crate) unsafe fn lines(work: &Lines) {
    let [shift, zero_point, ..] = work.filter.shift.to_le_bytes();
    for (line, pixel) in (0..work.lines).flat_map(|line| (0..work.pixels).map(move |pixel| (line, pixel))) {
        let offset = |steps: [usize; 2]| pixel * steps[0] + line * steps[1];
        // SAFETY: the plane holds the pixel's window, and the table ends with a negative step.
        unsafe {
            let (mut inputs, mut pair) = (work.cells.add(offset(work.cell_steps)), work.pairs);
            let mut sum = work.filter.bias;
            loop {
                for (value, weight) in inputs.cast::<[i16; 2]>().read().into_iter().zip((*pair).weights) {
                    sum = sum.wrapping_add(i32::from(value) * i32::from(weight));
                }
                let Ok(step) = usize::try_from((*pair).step) else { break };
                (inputs, pair) = (inputs.add(step), pair.add(1));
            }
            *work.out.add(offset(work.out_steps)) =
                finish(sum, work.filter.mantissa, shift, zero_point as i8);
        }
    }
}

pub(crate) fn clamp(values: &mut [i8], low: i8, high: i8) {
    values.iter_mut().for_each(|value| *value = low.max(*value).min(high));
}
