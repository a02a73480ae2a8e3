//! Compiles each C test against the static library, and runs it on the host.
#![cfg(unix)]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn output_of(command: &mut Command) -> String {
    let output = command.current_dir(ROOT).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {}\n{printed}{errors}", output.status);
    printed
}

/// Builds the library with debug assertions, from the dependencies that `cargo test` has just compiled.
fn static_library() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--message-format=json-render-diagnostics", "--workspace", "--lib"]);
    // The Python module would need Python, and would change the features of wgpu's dependencies.
    cargo.args(["--exclude", "baretensor-python"]);
    // Naming a test brings in the features of the dev-dependencies. Without them wgpu would be built again.
    cargo.args(["--test", "c_abi", "--features", "baretensor/heap"]);
    cargo.arg("--target-dir").arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join(".."));
    if cfg!(feature = "std") {
        cargo.args(["--features", "baretensor/std"]);
    }
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    let messages = output_of(&mut cargo);
    let library = messages
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
        .find(|message| message["target"]["name"] == "baretensor_staticlib")
        .expect("cargo reports the static library");
    library["filenames"][0].as_str().expect("the library has a path").into()
}

fn c_files(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(ROOT).join(folder).read_dir().into_iter().flatten();
    let paths = entries.map(|entry| entry.expect("the folder is readable").path());
    paths.filter(|path| path.extension() == Some(OsStr::new("c"))).collect()
}

/// Compiles and runs one program, and returns what it printed.
fn run_c(source: &Path) -> String {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(static_library);
    let folder = tempfile::tempdir().expect("a temporary folder");
    let program = folder.path().join("test");
    let mut compiler = Command::new(std::env::var_os("CC").unwrap_or_else(|| "cc".into()));
    compiler.args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off", "-Iinclude", "-Itests/c"]);
    compiler.arg(source).arg(&*LIBRARY).args(["-lm", "-lpthread", "-ldl", "-o"]).arg(&program);
    if cfg!(target_os = "linux") {
        compiler.arg("-Wl,--gc-sections");
    } else if cfg!(all(target_os = "macos", feature = "std")) {
        let frameworks = ["CoreGraphics", "Foundation", "Metal", "QuartzCore"];
        compiler.args(frameworks.iter().flat_map(|name| ["-framework", name]));
    }
    output_of(&mut compiler);
    output_of(&mut Command::new(&program))
}

#[test]
fn the_library_defines_every_call_in_the_header() {
    let header = include_str!("../include/baretensor.h");
    let is_prototype = |line: &&str| line.starts_with(char::is_lowercase) && !line.starts_with("extern ");
    let heads = header.lines().filter(is_prototype).filter(|line| !line.starts_with("typedef "));
    let names = heads.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
    let uses: String = names.map(|name| format!("    call = (void (*)(void)){name};\n")).collect();
    assert!(uses.contains("tensor_create;"));

    let folder = tempfile::tempdir().expect("a temporary folder");
    let source = folder.path().join("every_call.c");
    let program =
        format!("#include <baretensor.h>\nvoid (*volatile call)(void);\nint main(void) {{\n{uses}}}\n");
    std::fs::write(&source, program).expect("the folder is writable");
    run_c(&source);
}

#[test]
fn c_programs_pass() {
    let mut sources = c_files("tests/c");
    assert!(!sources.is_empty(), "tests/c holds no programs");
    if cfg!(feature = "std") {
        sources.extend(c_files("tests/c/std"));
    } else {
        println!("skipped tests/c/std: it needs the feature std");
    }
    for source in sources {
        print!("{}", run_c(&source));
    }
}
