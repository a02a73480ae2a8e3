//! Types, models and checkpoints as bytes.
