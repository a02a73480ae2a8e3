//! The loops, a byte at a time.

use crate::kernel::arguments::helium::{
    Channels, DOT_OUTPUTS, Dots, Filters, Finish, LANES, Link, Runs, Scales, Tiles, VECTOR,
};
use crate::kernel::int8::fixed::Multiplier;

fn byte(sum: i32, scales: &Scales, lane: usize, finish: &Finish) -> i8 {
    let scaled = Multiplier { mantissa: scales.mantissas[lane], shift: scales.shifts[lane] }.apply(sum);
    scaled.saturating_add(finish.zero_point).max(finish.low).min(finish.high) as i8
}

/// One pixel, for groups of `width` outputs.
unsafe fn pixel(filters: *const Filters, width: usize, x: *const i8, out: *mut i8) {
    // SAFETY: the groups and their scales lie where `Filters` says, `x` is a patch and `out` a pixel.
    unsafe {
        let Filters { finish, outputs, depth, scales_offset, scales_step } = *filters;
        let group_bytes = width * (size_of::<i32>() + (depth as usize).next_multiple_of(VECTOR));
        for output in 0..outputs as usize {
            let (group, member) = (output / width, output % width);
            let biases = filters.add(1).byte_add(group * group_bytes).cast::<i32>();
            let weights = biases.add(width).cast::<i8>().add(member * VECTOR);
            let sum = (0..depth as usize).fold(*biases.add(member), |sum, at| {
                let weight = *weights.add(at / VECTOR * width * VECTOR + at % VECTOR);
                sum.wrapping_add(i32::from(weight) * i32::from(*x.add(at)))
            });
            let scales = filters.byte_add(scales_offset as usize + group * scales_step as usize);
            let vectors = width / LANES;
            *out.add(output) =
                byte(sum, &*scales.cast::<Scales>().add(member % vectors), member / vectors, &finish);
        }
    }
}

pub(crate) unsafe fn tiles(&Tiles { filters, pairs, x, out, x_step, out_step }: &Tiles) {
    for index in 0..2 * pairs {
        // SAFETY: there are this many patches and pixels.
        unsafe { pixel(filters, LANES, x.add(index * x_step), out.add(index * out_step)) }
    }
}

pub(crate) unsafe fn dots(&Dots { filters, x, out }: &Dots) {
    // SAFETY: the filters are in groups of this width.
    unsafe { pixel(filters, DOT_OUTPUTS, x, out) }
}

pub(crate) unsafe fn channels(&Channels { taps, mut x, out, count }: &Channels) {
    // SAFETY: the constants lie as `Taps` says, and its distances and links keep within `x`.
    unsafe {
        let distances = core::slice::from_raw_parts(taps.add(1).cast::<i32>(), 2 * (*taps).pairs as usize);
        let finish = distances.as_ptr_range().end.cast::<Finish>();
        let (mut biases, mut done) = (finish.add(1).cast::<i32>(), 0);
        while done < count {
            let weights = biases.add(VECTOR).cast::<i8>();
            let scales = weights.add((1 + distances.len()) * VECTOR).cast::<Scales>();
            let link = scales.add(VECTOR / LANES).cast::<Link>();
            for channel in 0..((*link).out as usize).min(count - done) {
                let (vector, lane) = (channel % LANES, channel / LANES);
                let (mut sum, mut value) = (*biases.add(vector * LANES + lane), x.add(channel));
                for (tap, &distance) in [0].iter().chain(distances).enumerate() {
                    value = value.offset(distance as isize);
                    sum += i32::from(*value) * i32::from(*weights.add(tap * VECTOR + channel));
                }
                *out.add(done + channel) = byte(sum, &*scales.add(vector), lane, &*finish);
            }
            x = x.wrapping_offset((distances.iter().sum::<i32>() + (*link).x) as isize);
            done += (*link).out as usize;
            biases = link.add(1).byte_offset((*link).group as isize).cast();
        }
    }
}

pub(crate) unsafe fn copy(runs: &Runs) {
    let Runs { bytes, count, steps: [from_step, to_step], .. } = *runs;
    runs.each_row(|from, to| {
        for run in 0..count {
            // SAFETY: both sides have this many runs, and they lie apart.
            unsafe { to.add(run * to_step).copy_from_nonoverlapping(from.add(run * from_step), bytes) }
        }
    });
}

pub(crate) unsafe fn fill(to: *mut i8, value: i8, vectors: usize) {
    // SAFETY: the caller vouches for this many vectors.
    unsafe { to.write_bytes(value as u8, vectors * VECTOR) }
}
