//! Loops for every dtype.
