//! C calls for exchange with other tools on a host.
