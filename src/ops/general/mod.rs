//! Eager ops on every dtype.
