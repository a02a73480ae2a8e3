//! C calls for devices.
