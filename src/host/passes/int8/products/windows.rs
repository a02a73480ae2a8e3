//! Where a layer's windows lie, and the order in which their values are gathered.

use crate::host::passes::int8::layer::Layer;
use crate::kernel::image::Slide;
use crate::kernel::int8::packed::products::{GROUP, Padding, TILE, Windows};
use std::vec::Vec;

/// A padded copy takes more rows while it stays within this many bytes, as each copy repeats rows of the last.
const COPY_BYTES: usize = 2560;
/// Neither a tile, nor a padded copy that is more than twice the input, may take more bytes than this.
const MOST_BYTES: usize = 16 << 10;

pub(super) struct Gathering {
    pub windows: Windows,
    pub offsets: Vec<u32>,
    /// For each gathered value, the index of its weight, or `None` if it only fills a group.
    pub order: Vec<Option<usize>>,
    pub scratch_bytes: usize,
    /// Whether the only window is the input as it lies, in whole groups.
    pub is_whole_input: bool,
}

/// A layer's geometry, as the kernel walks it.
struct Shape {
    input: [usize; 3],
    output: [usize; 2],
    window: [Slide; 2],
}

impl Shape {
    fn new(layer: &Layer) -> Self {
        let ([rows, columns, channels], [height, width, _], [down, across]) =
            (layer.input, layer.output, layer.window);
        let plain = Self { input: layer.input, output: [height, width], window: layer.window };
        // One long row is the same bytes as a column, which can be copied a part at a time.
        let is_long_row = rows == 1 && plain.reach(0) == 1 && columns * channels > COPY_BYTES;
        if is_long_row && down.padding == 0 && plain.is_padded() {
            return Self { input: [columns, 1, channels], output: [width, 1], window: [across, down] };
        }
        plain
    }

    /// The padded positions that this many windows cover.
    fn span(&self, axis: usize, windows: usize) -> usize {
        let Slide { size, stride, dilation, .. } = self.window[axis];
        (windows - 1) * stride + (size - 1) * dilation + 1
    }

    fn reach(&self, axis: usize) -> usize {
        self.span(axis, self.output[axis])
    }

    fn is_padded(&self) -> bool {
        (0..2).any(|axis| self.window[axis].padding != 0 || self.reach(axis) > self.input[axis])
    }

    /// The copy at `offset` in the scratch, and its size.
    fn padding(&self, zero_point: i8, offset: usize) -> Option<(Padding, usize)> {
        let ([rows, columns, channels], [height, width], [down, across]) =
            (self.input, self.output, self.window);
        let pitch = self.reach(1).checked_mul(channels)?.checked_next_multiple_of(GROUP)?;
        let bytes = |result_rows| self.span(0, result_rows).saturating_mul(pitch);
        // A tile may start at a row's last pixel, unless rows are whole tiles.
        let least = if width.is_multiple_of(TILE) { 1 } else { 1 + (TILE - 1).div_ceil(width) };
        let result_rows = (least..=height)
            .take_while(|&rows| bytes(rows) <= COPY_BYTES)
            .last()
            .unwrap_or(least.min(height));
        if bytes(result_rows) > MOST_BYTES.max(2 * rows * columns * channels) {
            return None;
        }
        let before = across.padding.min(self.reach(1));
        let padding = Padding {
            result_rows: word(result_rows)?,
            offset: word(offset)?,
            stride: word(down.stride)?,
            span: word(self.span(0, 1))?,
            above: word(down.padding)?,
            input_rows: word(rows)?,
            input_pitch: word(columns * channels)?,
            before: word(before * channels)?,
            taken: word(columns.min(self.reach(1) - before) * channels)?,
            pitch: word(pitch)?,
            filler: u32::from_le_bytes([zero_point as u8; 4]),
        };
        Some((padding, bytes(result_rows) + size_of::<u32>()))
    }

    /// Where each weight's value lies in a window, in ascending order.
    fn places(&self, pitch: usize) -> Vec<usize> {
        let (channels, [down, across]) = (self.input[2], self.window);
        let taps = (0..down.size * across.size).map(|tap| {
            tap / across.size * down.dilation * pitch + tap % across.size * across.dilation * channels
        });
        taps.flat_map(|start| start..start + channels).collect()
    }
}

fn word(size: usize) -> Option<u32> {
    size.try_into().ok()
}

impl Gathering {
    /// `None` if the padding would take absurd RAM.
    pub fn new(layer: &Layer) -> Option<Self> {
        let (shape, depth) = (Shape::new(layer), layer.depth());
        let ([_, columns, channels], [height, width], [down, across]) =
            (shape.input, shape.output, shape.window);
        let window_bytes = depth.next_multiple_of(GROUP);
        let tile_bytes = TILE * size_of::<i16>() * window_bytes;
        let is_tiled = height * width >= TILE && tile_bytes <= MOST_BYTES;
        let gathered_bytes = if is_tiled { tile_bytes } else { window_bytes };
        let (mut padding, mut copy_bytes, mut pitch) = (Padding::default(), 0, columns * channels);
        if shape.is_padded() {
            (padding, copy_bytes) = shape.padding(layer.x_zero_point, gathered_bytes)?;
            pitch = padding.pitch as usize;
        }

        let places = shape.places(pitch);
        let (mut whole, mut pieces, mut index) = (Vec::new(), Vec::new(), 0);
        while index < depth {
            let is_whole = places.get(index + GROUP - 1) == Some(&(places[index] + GROUP - 1));
            if is_whole { &mut whole } else { &mut pieces }.push(index);
            index += if is_whole { GROUP } else { 1 };
        }
        let mut order: Vec<_> =
            whole.iter().flat_map(|&first| first..first + GROUP).chain(pieces.clone()).map(Some).collect();
        order.resize(window_bytes, None);
        pieces.resize(pieces.len().next_multiple_of(GROUP), 0);
        // An axis of one window never steps, whatever its stride.
        let step =
            |windows: usize, stride: usize, bytes: usize| word(stride * bytes * usize::from(windows > 1));
        Some(Self {
            windows: Windows {
                pixels: word(height * width)?,
                width: word(width)?,
                pixel_step: step(width, across.stride, channels)?,
                row_step: step(height, down.stride, pitch)?,
                whole_groups: word(whole.len())?,
                is_tiled: is_tiled.into(),
                is_signed: (layer.low < layer.zero_point).into(),
                padding,
            },
            offsets: whole.iter().chain(&pieces).map(|&index| word(places[index])).collect::<Option<_>>()?,
            order,
            scratch_bytes: gathered_bytes + copy_bytes,
            is_whole_input: height * width == 1
                && !shape.is_padded()
                && pieces.is_empty()
                && places[depth - 1] == depth - 1,
        })
    }
}
