//! Picks the family of tuned kernels, as `cfg(kernels = "...")`, and gives compiled programs their version.
//!
//! Stable Rust does not show Arm's 32-bit target features to `cfg`, so this reads the target's name and
//! the compiler flags.

use std::path::Path;
use std::{env, fs, io};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Whether the flags ask for a core with Helium floats. Later flags win, as they do in the compiler.
fn has_helium_floats(flags: &str) -> bool {
    let values = |option| flags.split('\x1f').filter_map(move |flag| Some(flag.split_once(option)?.1));
    let cpu = values("target-cpu=").next_back();
    let by_cpu = matches!(cpu, Some("cortex-m52" | "cortex-m55" | "cortex-m85"));
    values("target-feature=").flat_map(|list| list.split(',')).fold(by_cpu, |has, feature| match feature {
        "+mve.fp" => true,
        "-mve.fp" | "-mve" => false,
        _ => has,
    })
}

fn family() -> &'static str {
    let target = variable("TARGET");
    let has_feature = |name| variable("CARGO_CFG_TARGET_FEATURE").split(',').any(|feature| feature == name);
    if env::var_os("CARGO_CFG_MIRI").is_some() || variable("CARGO_CFG_TARGET_ENDIAN") != "little" {
        return "portable";
    }
    if (target.starts_with("thumbv7em") || target.starts_with("thumbv8m.main")) && target.ends_with("eabihf")
    {
        let wants_portable_bits = env::var_os("CARGO_FEATURE_PORTABLE").is_some();
        let helium = has_helium_floats(&variable("CARGO_ENCODED_RUSTFLAGS"));
        return if helium && !wants_portable_bits { "helium" } else { "cortex_m" };
    }
    match variable("CARGO_CFG_TARGET_ARCH").as_str() {
        "x86_64" if has_feature("sse2") => "avx2",
        "aarch64" if has_feature("neon") => "neon",
        _ => "portable",
    }
}

/// The sources that decide what a compiled program's numbers mean.
const PROGRAM_SOURCES: [&str; 5] = ["src/kernel", "src/runtime", "src/graph", "src/ops", "src/ffi/program"];

/// Adds the Rust files under `path`, in order of name. A checkout's line endings do not count.
fn digest_sources(path: &Path, digest: &mut crc::Digest<u32>) -> io::Result<()> {
    if path.is_dir() {
        let mut entries =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().try_for_each(|entry| digest_sources(entry, digest))?;
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        fs::read_to_string(path)?.lines().for_each(|line| digest.update(line.as_bytes()));
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    let mut digest = crc.digest();
    for folder in PROGRAM_SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        digest_sources(Path::new(folder), &mut digest)?;
    }
    println!("cargo::rustc-env=BARETENSOR_PROGRAM_VERSION={:08x}", digest.finalize());
    println!("cargo::rerun-if-changed=build.rs");
    println!(
        r#"cargo::rustc-check-cfg=cfg(kernels, values("portable", "cortex_m", "helium", "avx2", "neon"))"#
    );
    println!(r#"cargo::rustc-cfg=kernels="{}""#, family());
    Ok(())
}
