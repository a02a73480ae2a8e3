//! What other tools have as one op, from several of ours. Every importer shares these methods of `Builder`.

mod arithmetic;
mod losses;
mod norms;
mod products;
mod recurrent;
mod resize;
mod views;
mod windows;

pub(super) use losses::{ClassOptions, Distance, Reduce};
pub(super) use products::Attention;
pub(super) use recurrent::{Cell, Recurrence, RecurrentLayer};
pub(super) use resize::Border;
pub(super) use windows::{Pooling, Slide};

pub(super) const CHANNELS_FIRST: [i32; 4] = [0, 3, 1, 2];
pub(super) const CHANNELS_LAST: [i32; 4] = [0, 2, 3, 1];
