//! The attributes and the shape rule that convolution and pooling share.

use crate::Descriptor;
use crate::error::{Error, Result, require};
use crate::graph::op::{Attributes, size_word};
use crate::kernel::image::{Slide, Window};

/// Three settings, each with a value for every one of the `N` axes.
#[inline(always)]
pub(super) fn attributes<const N: usize>(settings: [[usize; N]; 3]) -> Attributes {
    let mut attributes = Attributes::NONE;
    for (word, &value) in attributes.0.iter_mut().zip(settings.as_flattened()) {
        *word = size_word(value);
    }
    attributes
}

/// The window of a convolution with this `weight`, or else of a pooling, over a tensor of rank 3 or 4.
/// A negative attribute comes out above `i32::MAX`.
#[inline(never)]
pub(crate) fn window(rank: usize, attributes: &Attributes, weight: Option<&Descriptor>) -> Window {
    let mut window = [Slide { size: 1, stride: 1, padding: 0, dilation: 1 }; 2];
    let axes = if rank == 3 { 1 } else { 2 };
    for axis in 0..axes {
        let setting = |index: usize| attributes.0[index * axes + axis] as usize;
        let (first, second, third) = (setting(0), setting(1), setting(2));
        window[2 - axes + axis] = match weight {
            Some(weight) => {
                Slide { size: weight.shape[2 + axis], stride: first, padding: second, dilation: third }
            }
            None => Slide { size: first, stride: second, padding: third, dilation: 1 },
        };
    }
    window
}

/// `x`, which has rank 3 or 4, with the number of places that the window takes on each of its last axes.
#[inline(never)]
pub(super) fn positions(x: &Descriptor, window: &Window) -> Result<Descriptor> {
    const LIMIT: usize = i32::MAX as usize;
    let mut result = *x;
    for (length, slide) in result.shape.iter_mut().take(x.rank()).skip(2).rev().zip(window.iter().rev()) {
        let Slide { size, stride, padding, dilation } = *slide;
        let positive = |value: usize| (1..=LIMIT).contains(&value);
        require(
            positive(size) && positive(stride) && positive(dilation) && padding <= LIMIT,
            Error::Argument,
        )?;
        let padded = length.saturating_add(2 * padding);
        require(padded <= LIMIT, Error::Overflow)?;
        let last_tap = (size - 1).saturating_mul(dilation);
        require(last_tap < padded, Error::ShapeMismatch)?;
        *length = (padded - 1 - last_tap) / stride + 1;
    }
    Ok(result)
}
