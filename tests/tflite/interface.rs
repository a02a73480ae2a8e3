//! What a user sees of a converted model: its names, and the commands that take it.

use crate::case::{converted, fixture};
use baretensor::exchange::compiler::Program;
use baretensor::format::Model;
use std::process::Command;

#[test]
fn names_come_from_keras() {
    let file = converted(&fixture("keras_signals_float32_ends")).unwrap();
    let program = Program::compile(&Model::open(file.as_bytes()).unwrap(), &Default::default()).unwrap();
    let mut inputs: Vec<&str> = program.predict_ports().unwrap().0.iter().map(|port| &*port.name).collect();
    inputs.sort_unstable();
    assert_eq!(inputs, ["extra", "samples"]);

    let file = converted(&fixture("keras_images_int8_ends")).unwrap();
    let model = Model::open(file.as_bytes()).unwrap();
    let names: Vec<&str> = model.tensors().map(|(name, _)| name).collect();
    assert!(names.contains(&"head.weight") && names.contains(&"head.multipliers"), "{names:?}");
}

#[test]
fn the_tool_knows_a_file_by_its_contents_and_keeps_its_graph() {
    let (folder, file) = (tempfile::tempdir().unwrap(), fixture("keras_images_int8_ends"));
    std::fs::write(folder.path().join("model"), &file).unwrap();
    let tool = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_baretensor"));
        let output = command.args(line.split(' ')).current_dir(folder.path()).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(tool("inspect model").starts_with("model: a .tflite file of "));
    tool("plan model -o plan.svg");
    tool("embed model -o model.h");
    tool("compile model --name net --board m4 -o generated");
    tool("convert model -o model.btm");
    assert_eq!(std::fs::read(folder.path().join("model.btm")).unwrap(), converted(&file).unwrap().as_bytes());
}
