//! The tool's peak memory, as the address space that it needs beyond that for a tiny file.
#![cfg(target_os = "linux")]

use crate::archives::{saved, saved_long_ago, tensor, zip};
use crate::folder::{Folder, succeeded};
use crate::models::{aligned, bytes_of};
use baretensor::exchange::{Array, write_npy, write_safetensors};
use baretensor::format::ModelWriter;
use baretensor::{DType, Graph, NODE_BYTES, OptimizerOptions, Parameter};
use flatbuffers::{FlatBufferBuilder, field_index_to_field_offset as slot};

/// Each file is one tensor of this size, which is the hardest case.
const BYTES: usize = 4 << 20;
const SIDE: usize = 1024;
/// For buffers and tables, where a command holds two whole copies.
const SPARE: usize = BYTES / 8;

/// Runs each command with this much room for data, and sees the first fail with less than the file.
#[track_caller]
fn fit(folder: &Folder, room: usize, commands: &[String]) {
    let works = |arguments: &str, bytes| folder.capped(arguments, bytes).output().unwrap().status.success();
    let steps: Vec<usize> = (0..1 << 12).map(|step| step << 16).collect();
    let program = steps[steps.partition_point(|&bytes| !works("inspect cnn.btm", bytes))];
    assert!(!works(&commands[0], program + BYTES / 2), "the cap has no effect");
    for arguments in commands {
        succeeded(&mut folder.capped(arguments, program + room));
    }
}

/// One linear layer, which trains.
fn linear(weight: &mut Array) -> Vec<u8> {
    let mut storage = aligned(&[0; 32 * NODE_BYTES]);
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let [x, target] = ["x", "target"].map(|name| graph.input(name, DType::F32, &[1, SIDE]));
    let weight = graph.parameter("weight", Parameter::new(weight.view_mut()));
    let y = graph.linear(x, weight, None);
    let y = graph.output("y", y);
    let loss = graph.mse_loss(y, target);
    graph.sgd(loss, &OptimizerOptions::new(0.1));
    bytes_of(ModelWriter::graph(&mut graph).unwrap())
}

/// The same layer as a `.tflite` file. The fields' numbers are those of TFLite's schema.
fn tflite() -> Vec<u8> {
    const FULLY_CONNECTED: i8 = 9;
    let mut builder = FlatBufferBuilder::new();
    macro_rules! table {
        ($($field:literal: $value:expr),*) => {{
            let start = builder.start_table();
            $(builder.push_slot_always(slot($field), $value);)*
            builder.end_table(start)
        }};
    }
    let data = builder.create_vector(&vec![0u8; BYTES]);
    let [row, square] = [1, SIDE as i32].map(|rows| builder.create_vector(&[rows, SIDE as i32]));
    let [operands, input, output] =
        [&[0, 1, -1][..], &[0], &[2]].map(|list| builder.create_vector::<i32>(list));
    let (buffers, code) = ([table!(), table!(0: data)], table!(0: FULLY_CONNECTED));
    let tensors = [table!(0: row), table!(0: square, 2: 1u32), table!(0: row)];
    let operator = table!(1: operands, 2: output);
    let [buffers, codes, tensors, operators] =
        [&buffers[..], &[code], &tensors, &[operator]].map(|list| builder.create_vector(list));
    let graph = table!(0: tensors, 1: input, 2: output, 3: operators);
    let graphs = builder.create_vector(&[graph]);
    let model = table!(0: 3u32, 1: codes, 2: graphs, 4: buffers);
    builder.finish(model, Some("TFL3"));
    builder.finished_data().into()
}

#[test]
fn weights_are_held_once() {
    let folder = Folder::new();
    let halves = Array::zeros(DType::F16, &[2 * SIDE, SIDE]).unwrap();
    let (npy, pickled) = (write_npy(halves.view()).unwrap(), tensor("Half", 0, BYTES / 2, 1));
    let files = [
        ("a.safetensors", write_safetensors([("a", halves.view())]).unwrap()),
        ("a.btm", bytes_of(ModelWriter::tensors(&[("a", halves.view())]).unwrap())),
        ("a.npz", zip([("a.npy".into(), npy.clone())], false)),
        ("deflated.npz", zip([("a.npy".into(), npy.clone())], true)),
        ("a.npy", npy),
        ("a.pt", saved(&[&pickled], vec![0; BYTES])),
        ("legacy.pt", saved_long_ago(&pickled, BYTES / 2, &vec![0; BYTES])),
    ];
    let mut commands = Vec::new();
    for (name, contents) in files {
        folder.write(name, contents);
        commands.extend([format!("inspect {name}"), format!("convert {name} -o out.safetensors")]);
    }
    let others =
        ["convert a.pt --floats f32 -o out.btm", "convert a.npz -o out.npy", "embed a.safetensors -o out.h"];
    commands.extend(others.map(String::from));
    fit(&folder, BYTES + BYTES / 4, &commands);
}

#[test]
fn a_graph_is_held_once_to_be_surveyed_and_twice_to_be_imported_or_compiled() {
    let folder = Folder::new();
    let mut weight = Array::zeros(DType::F32, &[SIDE, SIDE]).unwrap();
    folder.write("weight.npy", write_npy(weight.view()).unwrap());
    folder.write("x.npy", write_npy(weight.view().select(0, 0).unwrap()).unwrap());
    folder.write("a.btm", linear(&mut weight));
    folder.write("a.tflite", tflite());
    let once = ["inspect a.btm", "plan a.btm --train -o out.svg", "embed a.btm -o out.h"];
    fit(&folder, BYTES + BYTES / 4, &once.map(String::from));
    let twice = [
        "inspect a.tflite",
        "convert a.tflite -o out.btm",
        "convert weight.npy --into a.btm -o out.btm",
        "run a.btm x.npy -o out.npy",
        "compile a.tflite --name net --board m4 -o out",
        "compile a.btm --name net --board m4 --rust -o out",
    ];
    fit(&folder, 2 * BYTES + SPARE, &twice.map(String::from));
}
