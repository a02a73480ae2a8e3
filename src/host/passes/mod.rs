//! Rewrites that make a program smaller or faster. Some change how values round.
//!
//! | Pass | Rewrites |
//! |---|---|
//! | `constants`, `bias`, `batch_norm` | The host model. `HostModel::refresh` drops what they leave dead |
//! | `recurrent` | The host model of each routine, and that of an importer |
//! | `float_head` | The host model, when int8 layers are to train |
//! | `int8` | The host model; last of all, it packs layers for the board |
//! | `samples` | Nothing: it finds whether training may take one sample at a time |
//! | `updates` | The graph, after its reverse pass and before its plan |
//! | `activations` | The prepared steps |

pub(crate) mod activations;
mod batch_norm;
mod bias;
mod constants;
pub(crate) mod float_head;
pub(crate) mod int8;
pub(crate) mod recurrent;
pub(crate) mod samples;
pub(crate) mod updates;

use super::FileError;
use super::model::HostModel;

/// Runs the passes over a refreshed host model.
pub(crate) fn simplify(model: &mut HostModel, keeps_channels: bool) -> Result<(), FileError> {
    for pass in [constants::freeze, constants::fold, bias::fuse, batch_norm::fold] {
        pass(model)?;
        model.refresh()?;
    }
    if keeps_channels { Ok(()) } else { int8::trim_channels(model) }
}
