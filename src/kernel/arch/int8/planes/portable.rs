//! Plain Rust.

use crate::kernel::int8::fixed::shift_right;
use crate::kernel::int8::packed::planes::{LANES, SIZE, Sweep, Widen};

pub(crate) unsafe fn widen(input: &Widen) {
    // SAFETY: the contract is the same.
    unsafe { input.lanes(LANES) }
}

pub(crate) unsafe fn sweep<const SIGNED: bool>(band: &Sweep) {
    for lane in 0..band.lanes {
        // SAFETY: there is a filter for each lane.
        let filter = unsafe { &*band.filters.add(lane) };
        let right = [filter.singles[0], filter.singles[1], filter.corner];
        for (row, column) in (0..band.rows).flat_map(|row| (0..band.columns).map(move |column| (row, column)))
        {
            let mut sum = filter.bias;
            for (down, ([left, middle], right)) in (0..SIZE).zip(filter.pairs.into_iter().zip(right)) {
                for (at, weight) in (band.first + column * band.stride..).zip([left, middle, right]) {
                    // SAFETY: the plane holds every window of the band.
                    let cell = unsafe { &*band.cells.add((row * band.stride + down) * band.pitch + at / 2) };
                    sum = sum.wrapping_add(i32::from(cell[lane][at % 2]) * i32::from(weight));
                }
            }
            let product = ((i64::from(sum) * i64::from(filter.mantissa) + (1 << 31)) >> 32) as i32;
            let zero_point = if SIGNED { filter.zero_point } else { i8::MIN };
            let value = shift_right(product, filter.shift.into()) + i32::from(zero_point);
            // SAFETY: the pixel is in the band.
            unsafe {
                *band.out.add((row * band.columns + column) * band.channels + lane) =
                    value.clamp(i8::MIN.into(), i8::MAX.into()) as i8;
            }
        }
    }
}
