//! C calls for types, models and checkpoints.
