//! What other tools have as one op, from several of ours. These are methods of `Builder`.

mod arithmetic;
mod broadcasts;
mod losses;
mod norms;
mod products;
mod quantized;
mod recurrent;
mod resize;
mod views;
mod windows;

pub(crate) use losses::{ClassOptions, Distance, Reduce};
pub(crate) use products::Attention;
pub(crate) use recurrent::{Cell, Recurrence, RecurrentLayer};
pub(crate) use resize::Border;
pub(crate) use windows::{Pooling, Slide};

pub(crate) const CHANNELS_FIRST: [i32; 4] = [0, 3, 1, 2];
pub(crate) const CHANNELS_LAST: [i32; 4] = [0, 2, 3, 1];
