//! Weights as NumPy and PyTorch save them, through `inspect`, `convert` and `run`.

use crate::folder::{Folder, ROOT, succeeded, text};
use crate::models::{aligned, bytes_of};
use baretensor::exchange::{Array, read_npy, read_safetensors, write_npy, write_safetensors};
use baretensor::format::{Model, ModelWriter};
use baretensor::{DType, Graph, NODE_BYTES, Tensor};
use serde_json::{Value, json};

/// A model file's tensors, as expected.json lists them: the name, the dtype, the shape and the values.
fn listed(folder: &Folder, name: &str) -> Vec<Value> {
    let file = aligned(&folder.read(name));
    let each = |(name, tensor): (&str, Tensor)| {
        let values = Array::copy_of(tensor).unwrap().cast(DType::F64).unwrap();
        json!([
            name,
            tensor.descriptor().dtype().to_string(),
            tensor.shape(),
            values.view().as_slice::<f64>().unwrap()
        ])
    };
    // Through text, as the expected values have been.
    let tensors = Model::open(file.as_bytes()).unwrap().tensors().map(each);
    tensors.map(|tensor| serde_json::from_str(&tensor.to_string()).unwrap()).collect()
}

fn expected(folder: &Folder) -> std::collections::BTreeMap<String, Vec<Value>> {
    serde_json::from_slice(&folder.read("expected.json")).unwrap()
}

fn notes(folder: &Folder, arguments: &str) -> String {
    text(succeeded(&mut folder.tool(arguments)).stderr)
}

fn header(file: &[u8]) -> Value {
    serde_json::from_slice(&file[8..][..u64::from_le_bytes(*file.first_chunk().unwrap()) as usize]).unwrap()
}

#[test]
fn every_file_gives_the_tensors_that_were_saved_in_their_order() {
    let folder = Folder::with_weights();
    let expected = expected(&folder);
    assert!(expected.len() > 20);
    for (file, tensors) in expected {
        let names = tensors.iter().map(|tensor| format!(" --tensor {}", tensor[0].as_str().unwrap()));
        let has_others = ["odd.pt", "labelled.npz"].contains(&&file[..]);
        let choice: String = names.filter(|_| has_others).collect();
        folder.run(&format!("convert {file}{choice} -o out.btm"));
        assert_eq!(listed(&folder, "out.btm"), tensors, "{file}");
    }
}

#[test]
fn a_tensor_that_cannot_be_read_is_listed_and_never_dropped_in_silence() {
    let folder = Folder::with_weights();
    for (file, name, cause) in [
        ("odd.pt", "complex", "the dtype ComplexFloat is not supported"),
        ("odd.pt", "float8", "the dtype float8_e4m3fn is not supported"),
        ("odd.pt", "sparse", "it is sparse; save its to_dense()"),
        ("odd.pt", "quantised", "PyTorch has quantised it"),
        ("odd.pt", "meta", "it is on the meta device"),
        ("odd.pt", "negated", "it is a negated view"),
        ("odd.pt", "seven_axes", "it has 7 axes"),
        ("labelled.npz", "classes", "no tensor can hold text"),
        ("labelled.npz", "extra", "no tensor can hold pickled Python objects"),
    ] {
        let cause = format!("tensor {name:?}: {cause}");
        assert!(folder.run(&format!("inspect {file}")).contains(&cause), "{cause}");
        folder.refuses(&format!("convert {file} --tensor {name} -o out.btm"), &cause);
    }
    folder.refuses("convert odd.pt -o out.btm", "`convert --tensor` takes only the others");
    folder.refuses("embed labelled.npz -o out.h", "no tensor can hold text");
}

#[test]
fn a_file_that_cannot_serve_names_the_way_out() {
    let folder = Folder::with_weights();
    for (arguments, cause) in [
        ("inspect frozen.pt", "without torch.jit.freeze"),
        ("inspect no_tensors.pt", "holds no tensors; save the module's state_dict()"),
        ("inspect cycle.pt", "contains itself"),
        ("inspect expanding.pt", "take 4398046511104 bytes, and the limit is 256 MiB or 64 times"),
        ("inspect clash.pt", r#""a.b": the name is used twice"#),
        ("run module.pt -o out.npy", "this PyTorch file holds tensors, but no graph"),
        (
            "compile script.pt --name net --board m4 -o out",
            "this TorchScript archive holds tensors, but no graph",
        ),
        ("convert state.pt --prefix model -o out.btm", r#"no input has a tensor under "model.""#),
    ] {
        folder.refuses(arguments, cause);
    }
}

#[test]
fn into_finds_the_weights_under_any_wrapper_and_any_of_their_tied_names() {
    let folder = Folder::with_weights();
    let state = &expected(&folder)["state.pt"];
    for absent in ["embed.weight", "head.weight"] {
        let is_used = |name: &str| name != absent && !name.ends_with("num_batches_tracked");
        let wanted: Vec<Value> =
            state.iter().filter(|tensor| is_used(tensor[0].as_str().unwrap())).cloned().collect();
        let zeros = |tensor: &Value| {
            Array::zeros(DType::F32, &serde_json::from_value::<Vec<usize>>(tensor[2].clone()).unwrap())
                .unwrap()
        };
        let zeros: Vec<Array> = wanted.iter().map(zeros).collect();
        let named: Vec<_> = wanted
            .iter()
            .zip(&zeros)
            .map(|(tensor, zeros)| (tensor[0].as_str().unwrap(), zeros.view()))
            .collect();
        folder.write("target.btm", bytes_of(ModelWriter::tensors(&named).unwrap()));
        folder.run("convert tied.safetensors -o tied.btm");
        for (input, note) in [
            ("state.pt", ""),
            ("module.pt", ""),
            ("compiled.pt", ""),
            ("tied.safetensors", ""),
            ("tied.btm", ""),
            ("twice.pt --prefix ema", ""),
            ("checkpoint.pt", "note: the new values are those under \"model.module.\": 9 of 24 tensors\n"),
        ] {
            assert_eq!(
                notes(&folder, &format!("convert {input} --into target.btm -o out.btm")),
                note,
                "{input}"
            );
            assert_eq!(listed(&folder, "out.btm"), wanted, "{input}");
        }
    }
    folder.refuses("convert twice.pt --into target.btm -o out.btm", r#"both "ema." and "model.""#);
    folder.refuses("convert state.pt module.pt --into target.btm -o out.btm", "two inputs");
    folder.refuses(
        "convert checkpoint.pt --into cnn.btm -o out.btm",
        r#"no tensor "body.0.weight", from under"#,
    );
}

#[test]
fn prefix_takes_one_part_of_a_checkpoint() {
    let folder = Folder::with_weights();
    folder.run("convert checkpoint.pt --prefix model.module. -o out.btm");
    assert_eq!(listed(&folder, "out.btm"), expected(&folder)["state.pt"]);
}

#[test]
fn metadata_and_ties_come_back_from_a_model_file() {
    let folder = Folder::with_weights();
    let original = folder.read("tied.safetensors");
    assert_eq!(header(&original)["__metadata__"]["head.weight"], "embed.weight");
    folder.run("convert tied.safetensors -o tied.btm");
    for input in ["tied.safetensors", "tied.btm"] {
        folder.run(&format!("convert {input} -o back.safetensors"));
        let back = folder.read("back.safetensors");
        assert_eq!(header(&back), header(&original));
        assert!(back.len() == original.len() && back.ends_with(&original[original.len() - 80..]));
        let report = folder.run(&format!("inspect {input}"));
        assert!(
            report.contains("Metadata\n  format: pt\n  größe: a\\nb\n  head.weight: embed.weight\n"),
            "{report}"
        );
    }

    // A tied name that is left out does not come back through the metadata.
    folder.run("convert tied.safetensors --tensor embed.weight -o one.safetensors");
    assert_eq!(
        header(&folder.read("one.safetensors"))["__metadata__"],
        json!({"format": "pt", "größe": "a\nb"})
    );

    // Once the two differ, each is stored.
    folder.write("head.weight.npy", write_npy(Tensor::from_slice(&[1.0f32; 6], &[3, 2]).unwrap()).unwrap());
    folder.run("convert head.weight.npy --into tied.btm -o apart.btm");
    folder.run("convert apart.btm -o apart.safetensors");
    let apart = folder.read("apart.safetensors");
    assert_eq!(read_safetensors(&apart).unwrap()["head.weight"].view().as_slice::<f32>().unwrap(), [1.0; 6]);
    assert_eq!(header(&apart)["__metadata__"]["format"], "pt");
}

#[test]
fn metadata_is_read_and_written_as_protobuf_does() {
    let folder = Folder::new();
    folder
        .write("noted.btm", std::fs::read(format!("{ROOT}/tests/fixtures/format/v1_metadata.btm")).unwrap());
    assert!(folder.run("inspect noted.btm").contains("Metadata\n  empty: \n  format: pt\n  größe: a\\nb\n"));
    folder.run("convert noted.btm -o copy.btm");
    assert!(folder.read("copy.btm") == folder.read("noted.btm"));
}

#[test]
fn a_graph_loads_with_metadata_and_the_first_input_wins_a_clash() {
    let folder = Folder::new();
    for (name, run) in [("a", "first"), ("b", "second")] {
        let header = json!({"__metadata__": {"run": run, name: ""}}).to_string();
        folder.write(
            &format!("{name}.safetensors"),
            [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat(),
        );
    }
    assert!(
        notes(&folder, "convert a.safetensors b.safetensors --into cnn.btm -o out.btm")
            .contains(r#"metadata "run""#)
    );
    folder.run("convert out.btm -o out.safetensors");
    assert_eq!(
        header(&folder.read("out.safetensors"))["__metadata__"],
        json!({"run": "first", "a": "", "b": ""})
    );
    let sources = ["cnn", "out"].map(|name| {
        folder.run(&format!("compile {name}.btm --train --name net --board m4 -o generated"));
        folder.read("generated/net.c")
    });
    assert!(sources[0] == sources[1]);
}

#[test]
fn large_strided_tensors_are_converted_in_pieces() {
    let folder = Folder::new();
    let values: Vec<f64> = (0..2 * 3 * 17_001).map(f64::from).collect();
    for shape in [[2, 3, 17_001], [17_001, 3, 2]] {
        let mut file = write_npy(Tensor::from_slice(&values, &shape).unwrap()).unwrap();
        let flag = file.windows(5).position(|word| word == b"False").unwrap();
        file[flag..][..5].copy_from_slice(b"True ");
        folder.write("columns.npy", file);
        folder.run("convert columns.npy --floats f32 -o rows.npy");
        let rows = read_npy(&folder.read("rows.npy")).unwrap();
        let [a, b, c] = shape;
        let wanted = (0..values.len()).map(|at| (at / (b * c) + at / c % b * a + at % c * a * b) as f32);
        assert!(rows.view().as_slice::<f32>().unwrap().iter().copied().eq(wanted));
    }
    folder.refuses("convert columns.npy --floats f16 -o out.btm", "too large for f16");
}

#[test]
fn run_takes_its_inputs_from_one_archive() {
    let folder = Folder::new();
    let mut storage = aligned(&[0; 8 * NODE_BYTES]);
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let [x, y] = ["x", "y"].map(|name| graph.input(name, DType::F32, &[1, 2]));
    let difference = graph.sub(x, y);
    graph.output("difference", difference);
    folder.write("sub.btm", bytes_of(ModelWriter::graph(&mut graph).unwrap()));
    let x = Tensor::from_slice(&[5.0f64, 7.0, 9.0, 11.0], &[2, 2]).unwrap();
    let y = Tensor::from_slice(&[1i64, 2, 3, 4], &[2, 2]).unwrap();
    let archive = |arrays: &[(&str, Tensor)]| {
        let members =
            arrays.iter().map(|&(name, tensor)| (format!("{name}.npy"), write_npy(tensor).unwrap()));
        crate::archives::zip(members, true)
    };
    for inputs in [
        archive(&[("labels", y), ("y", y), ("x", x)]),
        archive(&[("arr_0", x), ("arr_1", y)]),
        write_safetensors([("y", y), ("x", x)]).unwrap(),
    ] {
        folder.write("inputs", inputs);
        folder.run("run sub.btm inputs -o out.npy");
        assert_eq!(
            read_npy(&folder.read("out.npy")).unwrap().view().as_slice::<f32>().unwrap(),
            [4.0, 5.0, 6.0, 7.0]
        );
    }
    folder.write("inputs", archive(&[("x", x), ("z", y)]));
    folder.refuses("run sub.btm inputs -o out.npy", r#"it has no array named "y""#);
}

#[test]
#[cfg(unix)]
fn an_archive_can_come_through_a_pipe() {
    let folder = Folder::with_weights();
    let script = "cat state.pt | \"$0\" convert /dev/stdin -o out.btm";
    succeeded(folder.command("sh").args(["-c", script, env!("CARGO_BIN_EXE_baretensor")]));
    assert_eq!(listed(&folder, "out.btm"), expected(&folder)["state.pt"]);
}
