//! The devices that a graph can run on.
