//! The commonest window of max pooling, 2x2, at evenly spaced places: in each channel, or along a row.
//!
//! # Safety
//! Every element that the steps reach is valid, and those that are written are writable.

/// Steps are in bytes.
pub(crate) struct Squares {
    /// The windows that are left; at first there is at least one.
    pub count: usize,
    /// The next window's first element.
    pub corner: *mut f32,
    /// Going forward, `corner` again. Else its place in the input's gradient, which has the same steps and is apart.
    pub share: *mut f32,
    /// The maximum. Going backward it is its gradient, which is added to the share of the first largest element.
    pub result: *mut f32,
    pub across: isize,
    pub down: isize,
    pub corner_step: isize,
    pub result_step: isize,
}
