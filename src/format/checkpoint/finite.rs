//! Keeping values that training could not go on from out of checkpoints.

use super::checkpointed::{Checkpointed, Kind};
use crate::error::{Error, Result};
use crate::graph::Id;
use crate::kernel::finite::all_finite;
use crate::runtime::persistent::ROLES;
use crate::tensor::RawTensor;

/// Fails, with the tensor, if a model that is ready holds such a value. A state may be infinite, as a running
/// minimum is at first.
#[inline(never)]
pub(super) fn require_finite(model: &mut impl Checkpointed) -> Result<()> {
    let fault = model.ids().find_map(|id| Some((id, unusable_part(model, id)?)));
    let Some((id, subject)) = fault else { return Ok(()) };
    if let Some(failure) = model.note(Error::NotFinite, id) {
        failure.subject = subject;
    }
    Err(Error::NotFinite)
}

fn unusable_part(model: &impl Checkpointed, id: Id) -> Option<&'static str> {
    // SAFETY: the model is ready, so its tensors and roles are valid and live.
    let is_finite = |tensor: &RawTensor| unsafe { all_finite(tensor) };
    let tensor = model.tensor(id);
    // SAFETY: each offset is that of an element, and a state is f32.
    let has_nan =
        || tensor.desc.offsets().any(|offset| unsafe { tensor.element::<f32>(offset).read() }.is_nan());
    if !is_finite(&tensor) && (model.kind(id) == Kind::Parameter || has_nan()) {
        return Some("in its values");
    }
    let is_unusable = |role| model.role_tensor(id, role).is_some_and(|role| !is_finite(&role));
    (0..ROLES).any(is_unusable).then_some("in its optimiser's state")
}
