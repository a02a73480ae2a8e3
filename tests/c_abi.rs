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

fn c_compiler() -> Command {
    let mut compiler = Command::new(std::env::var_os("CC").unwrap_or_else(|| "cc".into()));
    compiler.args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off", "-Iinclude", "-Itests/c"]);
    compiler
}

/// Links sources or objects into a program in `folder`.
fn link(inputs: &[PathBuf], folder: &Path) -> PathBuf {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(static_library);
    let (program, mut compiler) = (folder.join("test"), c_compiler());
    compiler.args(inputs).arg(&*LIBRARY).args(["-lm", "-lpthread", "-ldl", "-o"]).arg(&program);
    if cfg!(target_os = "linux") {
        compiler.arg("-Wl,--gc-sections");
    } else if cfg!(all(target_os = "macos", feature = "std")) {
        let frameworks = ["CoreGraphics", "Foundation", "Metal", "QuartzCore"];
        compiler.args(frameworks.iter().flat_map(|name| ["-framework", name]));
    }
    output_of(&mut compiler);
    program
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
    output_of(&mut Command::new(link(&[source], folder.path())));
}

/// A link takes seconds, so the programs share one, and its argument says which to run.
#[test]
fn c_programs_pass() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let sources = c_files("tests/c");
    assert!(!sources.is_empty(), "tests/c holds no programs");
    let (mut inputs, mut cases) = (Vec::new(), String::new());
    for (number, source) in sources.iter().enumerate() {
        let object = folder.path().join(format!("{number}.o"));
        output_of(
            c_compiler().arg(format!("-Dmain=main_{number}")).arg("-c").arg(source).arg("-o").arg(&object),
        );
        inputs.push(object);
        cases += &format!(
            "int main_{number}(void);\nif (atoi(words[count - 1]) == {number}) return main_{number}();\n"
        );
    }
    let chooser = folder.path().join("chooser.c");
    std::fs::write(
        &chooser,
        format!("#include <stdlib.h>\nint main(int count, char **words) {{\n{cases}return 1;\n}}\n"),
    )
    .expect("the folder is writable");
    inputs.push(chooser);
    let program = link(&inputs, folder.path());
    for number in 0..sources.len() {
        print!("{}", output_of(Command::new(&program).arg(number.to_string())));
    }
}

#[test]
#[cfg_attr(not(feature = "std"), ignore = "it needs the feature std")]
fn c_programs_that_need_std_pass() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let sources = c_files("tests/c/std");
    assert!(!sources.is_empty(), "tests/c/std holds no programs");
    for source in sources {
        print!("{}", output_of(&mut Command::new(link(&[source], folder.path()))));
    }
}
