//! An optimiser's update.

/// One optimiser step's coefficients.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Update {
    /// Multiplies the gradient first: clipping and the mean over accumulated batches.
    pub gradient_scale: f32,
    /// This times the weight is then added to the gradient: L2 decay. Skipped if 0.
    pub weight_decay: f32,
    /// Multiplies the weight before Adam's step is subtracted: AdamW's decay.
    pub weight_scale: f32,
    /// The learning rate; for Adam, times `sqrt(1 - beta2^t) / (1 - beta1^t)`.
    pub rate: f32,
    /// SGD's momentum, or Adam's first decay.
    pub beta1: f32,
    pub beta2: f32,
    /// Adam's epsilon times `sqrt(1 - beta2^t)`.
    pub epsilon: f32,
}

impl Update {
    pub const NONE: Self = Self {
        gradient_scale: 0.0,
        weight_decay: 0.0,
        weight_scale: 0.0,
        rate: 0.0,
        beta1: 0.0,
        beta2: 0.0,
        epsilon: 0.0,
    };
}
