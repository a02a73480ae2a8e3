//! The release's version, in the header and in the archive.

/// The major version of the release that this header belongs to.
pub const TENSOR_VERSION_MAJOR: u32 = 0;
/// The minor version of the release that this header belongs to.
pub const TENSOR_VERSION_MINOR: u32 = 1;
/// The patch version of the release that this header belongs to.
pub const TENSOR_VERSION_PATCH: u32 = 0;
/// The whole version as one number that grows with each release: 1.2.3 is 1002003. It works in `#if`.
pub const TENSOR_VERSION: u32 =
    TENSOR_VERSION_MAJOR * 1_000_000 + TENSOR_VERSION_MINOR * 1_000 + TENSOR_VERSION_PATCH;

/// The `TENSOR_VERSION` of the archive that the program is linked with.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_version() -> u32 {
    TENSOR_VERSION
}

/// Whether the linked archive serves a program compiled against the header of release `version`, as every
/// archive of that release or a later one does. Call it with `TENSOR_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn tensor_version_supports(version: u32) -> bool {
    version <= TENSOR_VERSION
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_has_the_version_of_the_crate() {
        let parts =
            env!("CARGO_PKG_VERSION").split(['.', '-']).take(3).map(|part| part.parse::<u32>().unwrap());
        assert!([TENSOR_VERSION_MAJOR, TENSOR_VERSION_MINOR, TENSOR_VERSION_PATCH].into_iter().eq(parts));
    }
}
