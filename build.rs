//! Picks the family of tuned kernels, as `cfg(kernels = "...")` and for int8 `cfg(integers = "...")`, and gives
//! compiled programs their version.
//!
//! Stable Rust does not show Arm's 32-bit target features to `cfg`, so this reads the target's name and
//! the compiler flags.

use std::path::Path;
use std::{env, fs, io};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

const HELIUM_CPUS: [&str; 3] = ["cortex-m52", "cortex-m55", "cortex-m85"];

/// Naming one of these turns its FPU on, whatever the float ABI.
const FPU_CPUS: [&str; 4] = ["cortex-m4", "cortex-m7", "cortex-m33", "cortex-m35p"];

fn values<'a>(flags: &'a str, option: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
    flags.split('\x1f').filter_map(move |flag| Some(flag.split_once(option)?.1))
}

/// Whether the flags ask for a core with Helium floats. Later flags win, as they do in the compiler.
fn has_helium_floats(flags: &str) -> bool {
    let by_cpu = values(flags, "target-cpu=").next_back().is_some_and(|cpu| HELIUM_CPUS.contains(&cpu));
    values(flags, "target-feature=").flat_map(|list| list.split(',')).fold(by_cpu, |has, feature| {
        match feature {
            "+mve.fp" => true,
            "-mve.fp" | "-mve" => false,
            _ => has,
        }
    })
}

/// Whether the compiler may use an FPU. On an `eabi` target that is what C calls `-mfloat-abi=softfp`.
fn has_fpu(target: &str, flags: &str) -> bool {
    let cpu = values(flags, "target-cpu=").next_back().unwrap_or_default();
    let by_default = target.ends_with("eabihf") || FPU_CPUS.contains(&cpu) || HELIUM_CPUS.contains(&cpu);
    let changes = values(flags, "target-feature=").flat_map(|list| list.split(','));
    let has_unit = changes.fold(by_default, |has, change| match change {
        "-fpregs" | "-vfp2sp" => false,
        _ => has || ["+vfp", "+fp-armv8", "+mve.fp"].iter().any(|start| change.starts_with(start)),
    });
    has_unit && !has_arm_feature(flags, "soft-float", false)
}

/// Whether the flags leave the core these instructions: `by_default` unless `-feature` or `+feature` says otherwise.
fn has_arm_feature(flags: &str, feature: &str, by_default: bool) -> bool {
    let changes = values(flags, "target-feature=").flat_map(|list| list.split(','));
    let mut own =
        changes.filter_map(|change| change.split_at_checked(1)).filter(|&(_, name)| name == feature);
    own.next_back().map_or(by_default, |(sign, _)| sign == "+")
}

/// The integer instructions that the int8 kernels may use, whatever the float ABI. The DSP and Helium loops
/// read unaligned words.
fn integer_extensions() -> Vec<&'static str> {
    let (target, flags) = (variable("TARGET"), variable("CARGO_ENCODED_RUSTFLAGS"));
    if target.starts_with("thumbv6m") || target.starts_with("thumbv8m.base") {
        return vec!["thumb1"];
    }
    if target.starts_with("riscv32im") {
        return vec!["rv32"];
    }
    if !target.starts_with("thumbv") || has_arm_feature(&flags, "strict-align", false) {
        return Vec::new();
    }
    let cpu = values(&flags, "target-cpu=").next_back().unwrap_or_default();
    let helium = has_helium_floats(&flags) || has_arm_feature(&flags, "mve", HELIUM_CPUS.contains(&cpu));
    // Helium's vectors are the FPU's registers.
    let helium =
        helium && has_arm_feature(&flags, "fpregs", true) && !has_arm_feature(&flags, "soft-float", false);
    let dsp = target.starts_with("thumbv7em") || matches!(cpu, "cortex-m33" | "cortex-m35p");
    let dsp = helium || has_arm_feature(&flags, "dsp", dsp || HELIUM_CPUS.contains(&cpu));
    [("dsp", dsp), ("helium", helium)].into_iter().filter_map(|(name, has)| has.then_some(name)).collect()
}

fn family() -> &'static str {
    let (target, flags) = (variable("TARGET"), variable("CARGO_ENCODED_RUSTFLAGS"));
    let has_feature = |name| variable("CARGO_CFG_TARGET_FEATURE").split(',').any(|feature| feature == name);
    if env::var_os("CARGO_CFG_MIRI").is_some() || variable("CARGO_CFG_TARGET_ENDIAN") != "little" {
        return "portable";
    }
    if (target.starts_with("thumbv7em") || target.starts_with("thumbv8m.main")) && has_fpu(&target, &flags) {
        let wants_portable_bits = env::var_os("CARGO_FEATURE_PORTABLE").is_some();
        let helium = has_helium_floats(&flags);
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

/// Adds the Rust and assembly files under `path`, in order of name. A checkout's line endings do not count.
fn digest_sources(path: &Path, digest: &mut crc::Digest<u32>) -> io::Result<()> {
    if path.is_dir() {
        let mut entries =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().try_for_each(|entry| digest_sources(entry, digest))?;
    } else if path.extension().is_some_and(|extension| extension == "rs" || extension == "s") {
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
    println!(r#"cargo::rustc-check-cfg=cfg(integers, values("rv32", "thumb1", "dsp", "helium"))"#);
    integer_extensions().iter().for_each(|name| println!(r#"cargo::rustc-cfg=integers="{name}""#));
    Ok(())
}
