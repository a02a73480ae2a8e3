//! Joins an activation to the step that produces its operand.

use crate::host::program::steps::Step;
use crate::kernel::fused::ACTIVATED;
use crate::kernel::matmul::batched::OUT;
use core::mem::size_of;

/// The one step that does both, if `activation` works in place on the dense result of `producer`.
pub(crate) fn fuse(producer: &Step, activation: &Step) -> Option<Step> {
    const DENSE: isize = size_of::<f32>() as isize;
    let names = (producer.kernel.name, activation.kernel.name);
    let (.., kernel) = ACTIVATED.iter().find(|&&(first, second, _)| (first, second) == names)?;
    let is_in_place = activation.places == [*producer.places.get(OUT)?; 2];
    (is_in_place && matches!(activation.axes[..], [_, DENSE, DENSE, _, _])).then(|| Step {
        kernel: kernel.with(&()).into(),
        axes: activation.axes.clone(),
        ..producer.clone()
    })
}
