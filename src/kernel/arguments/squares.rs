//! The commonest window of max pooling, 2x2, at one place in each of several channels.
//!
//! # Safety
//! Every element that the steps reach is valid, and those that are written are writable.

/// Steps are in bytes.
pub(crate) struct Squares {
    /// The channels that are left; at first there is at least one.
    pub count: usize,
    /// The next channel's first element.
    pub corner: *mut f32,
    /// Going forward, `corner` again. Else its place in the input's gradient, which has the same steps and is apart.
    pub share: *mut f32,
    /// The maximum. Going backward it is its gradient, which is added to the share of the first largest element.
    pub result: *mut f32,
    pub across: isize,
    pub down: isize,
    pub channel_step: isize,
    pub result_step: isize,
}
