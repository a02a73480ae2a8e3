//! The window that quantised convolutions and pools slide over `[batch, height, width, channels]`.

use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::kernel::image::{Slide, Window};

/// Where a quantised convolution or pooling places its windows. Each pair is for the rows, then the columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct QuantizedWindow {
    /// The step from one window to the next; at least 1.
    pub stride: [u16; 2],
    /// The step between a window's taps; at least 1, and 1 for a pooling.
    pub dilation: [u16; 2],
    /// The padding above, and on the left. It stands for 0 in a convolution, and a pooling leaves it out.
    pub before: [u16; 2],
    /// The padding below, and on the right.
    pub after: [u16; 2],
}

impl Default for QuantizedWindow {
    fn default() -> Self {
        Self { stride: [1; 2], dilation: [1; 2], before: [0; 2], after: [0; 2] }
    }
}

impl QuantizedWindow {
    pub(crate) fn slides(&self, size: [usize; 2]) -> Window {
        [0, 1].map(|axis| Slide {
            size: size[axis],
            stride: self.stride[axis].into(),
            padding: self.before[axis].into(),
            dilation: self.dilation[axis].into(),
        })
    }

    /// `x`, with the number of places that a window of this size takes.
    pub(super) fn positions(&self, x: &Descriptor, size: [usize; 2]) -> Result<Descriptor> {
        require(x.rank() == 4 && !x.shape[1..4].contains(&0), Error::ShapeMismatch)?;
        let mut result = *x;
        for (axis, Slide { size, stride, padding, dilation }) in self.slides(size).into_iter().enumerate() {
            require(size > 0 && stride > 0 && dilation > 0, Error::Argument)?;
            let padded = x.shape[axis + 1].saturating_add(padding + usize::from(self.after[axis]));
            require(padded <= i32::MAX as usize, Error::Overflow)?;
            let last_tap = (size - 1).saturating_mul(dilation);
            require(last_tap < padded, Error::ShapeMismatch)?;
            result.shape[axis + 1] = (padded - 1 - last_tap) / stride + 1;
        }
        Ok(result)
    }
}

/// The lengths and the strides of a layout's last three axes, as rows, columns and channels. A missing one has length 1.
pub(super) fn image(layout: &Descriptor) -> ([usize; 3], [isize; 3]) {
    let axes = [3, 2, 1].map(|back| layout.axis_from_end(back));
    (axes.map(|(length, _)| length), axes.map(|(_, stride)| stride))
}
