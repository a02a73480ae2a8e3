//! Lays out the strip that a block of pixels is gathered into.

use crate::host::passes::int8::layer::Layer;
use crate::kernel::arguments::helium::VECTOR;
use crate::kernel::int8::packed::helium::strip::Strips;

/// Larger strips would save under 1% of the instructions. One pixel's may still be larger.
const PATCH_STRIP_BYTES: usize = 2048;
const ROW_STRIP_BYTES: usize = 4096;
/// The loops read this far past what they use.
const SLACK: usize = 2 * VECTOR;

/// The strips and their scratch's size. In a convolution's, a patch is dense: by columns, then rows, then channels. In a
/// `depthwise` one, each row of each phase is dense, with a byte for each output.
pub(super) fn plan(layer: &Layer, depthwise: bool) -> Option<(Strips, usize)> {
    let ([down, across], [rows, width, outputs]) = (layer.window, layer.output);
    let channels = if depthwise { outputs } else { layer.input[2] };
    // Phases bring strided pixels together, so that several narrow ones fill a vector.
    let is_narrow = depthwise && across.stride > 1 && 4 * channels <= VECTOR;
    let shares = across.dilation == 1 && across.stride <= across.size && !is_narrow;
    let (phases, slot_columns, pixel_slots, extra_slots) = if shares {
        (1, 1, across.stride, across.size - across.stride)
    } else {
        (across.size, across.stride, 1, 0)
    };
    let slot_bytes = phases * down.size * channels;
    let budget = if depthwise { ROW_STRIP_BYTES } else { PATCH_STRIP_BYTES };
    let fitting = ((budget / slot_bytes).saturating_sub(extra_slots) / pixel_slots).max(2);
    let block_pixels = if fitting >= width { width } else { fitting - fitting % 2 };
    let slots = block_pixels * pixel_slots + extra_slots;
    let [slot_step, row_step, phase_step] = match depthwise {
        true => [channels, slots * channels, down.size * slots * channels],
        false => [slot_bytes, channels, down.size * channels],
    };
    let scratch_bytes = slots * slot_bytes + SLACK;
    // Below this, no sum of two of the kernel's indices overflows.
    i32::try_from(scratch_bytes.max(layer.reach(0)).max(layer.reach(1)).max(rows * width * outputs)).ok()?;
    let strips = Strips {
        input: layer.input.map(|length| length as u32),
        pixels: (rows * width) as u32,
        width: width as u32,
        outputs: outputs as u32,
        block_pixels: block_pixels as u32,
        window_rows: down.size as u32,
        phases: phases as u32,
        stride: layer.window.map(|slide| slide.stride as u32),
        dilation: layer.window.map(|slide| slide.dilation as u32),
        padding: layer.window.map(|slide| slide.padding as u32),
        slot_columns: slot_columns as u32,
        pixel_slots: pixel_slots as u32,
        extra_slots: extra_slots as u32,
        slot_step: slot_step as u32,
        row_step: row_step as u32,
        phase_step: phase_step as u32,
        patch_step: (pixel_slots * slot_step) as u32,
        repeats: (channels / layer.input[2]) as u32,
        padded_vectors: if layer.is_padded() { (slots * slot_bytes).div_ceil(VECTOR) as u32 } else { 0 },
        zero_point: layer.x_zero_point.into(),
    };
    Some((strips, scratch_bytes))
}
