//! A hash of fields as they are written.

use super::sink::{Body, Sink};

/// 64-bit FNV-1a over what `body` writes.
pub(crate) fn fnv1a(body: Body) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325u64;
    let mut mix = |bytes: &[u8]| {
        bytes.iter().for_each(|&byte| hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        Ok(())
    };
    // Mixing cannot fail.
    let _ = Sink::run(Some(&mut mix), 0, body);
    hash
}
