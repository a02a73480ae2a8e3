//! `baretensor convert`.

use crate::folder::{Folder, succeeded, text};
use crate::models::aligned;
use baretensor::exchange::{Array, read_npy, read_safetensors, write_npy, write_safetensors};
use baretensor::format::Model;
use baretensor::{DType, Tensor};

/// An array's dtype, shape and bytes.
type Essence = (DType, Vec<usize>, Vec<u8>);

fn essence(array: &Array) -> Essence {
    (array.view().descriptor().dtype(), array.view().shape().into(), array.as_bytes().into())
}

fn tensors_of(folder: &Folder, name: &str) -> Vec<(String, Essence)> {
    read_safetensors(&folder.read(name))
        .unwrap()
        .iter()
        .map(|(name, array)| (name.clone(), essence(array)))
        .collect()
}

#[test]
fn a_state_dict_comes_back_from_a_model_file_unchanged() {
    let folder = Folder::with_fixtures(&["state_dict.safetensors"]);
    folder.run("convert state_dict.safetensors -o weights.btm");
    folder.run("convert weights.btm -o back.SafeTensors");
    assert_eq!(tensors_of(&folder, "back.SafeTensors"), tensors_of(&folder, "state_dict.safetensors"));
}

#[test]
fn npy_files_are_gathered_under_their_names_and_taken_out_again() {
    let names = ["big_endian_fortran.npy", "scalar.npy", "empty.npy", "bool.npy"];
    let folder = Folder::with_fixtures(&names);
    folder.run(&format!("convert {} -o all.btm", names.join(" ")));
    for name in names {
        folder.run(&format!("convert all.btm --tensor {} -o one.npy", name.trim_end_matches(".npy")));
        let [copy, original] = ["one.npy", name].map(|name| essence(&read_npy(&folder.read(name)).unwrap()));
        assert_eq!(copy, original, "{name}");
    }
}

#[test]
fn floats_are_converted_and_counters_are_not() {
    let folder = Folder::with_fixtures(&["state_dict.safetensors"]);
    folder.run("convert state_dict.safetensors --floats f32 -o single.safetensors");
    let [before, after] = ["state_dict.safetensors", "single.safetensors"]
        .map(|name| read_safetensors(&folder.read(name)).unwrap());
    let mut changed = 0;
    for (name, array) in &before {
        let is_other_float =
            matches!(array.view().descriptor().dtype(), DType::F16 | DType::BF16 | DType::F64);
        let expected = if is_other_float { array.cast(DType::F32).unwrap() } else { array.clone() };
        assert_eq!(essence(&after[name]), essence(&expected), "{name}");
        changed += usize::from(is_other_float);
    }
    assert!(changed >= 3 && changed < before.len());
}

#[test]
fn into_replaces_weights_and_keeps_the_graph() {
    let folder = Folder::new();
    let bias = Tensor::from_slice(&[0.5f64, 1.5, 2.5, 3.5], &[4]).unwrap();
    let counter = Tensor::from_slice(&[7i64], &[]).unwrap();
    folder.write(
        "new.safetensors",
        write_safetensors([("conv.bias", bias), ("norm.num_batches_tracked", counter)]).unwrap(),
    );
    let note = text(succeeded(&mut folder.tool("convert new.safetensors --into cnn.btm -o new.btm")).stderr);
    assert_eq!(note, "note: these tensors keep the model's values: conv.weight, head.weight, head.bias\n");

    let files = ["cnn.btm", "new.btm"].map(|name| aligned(&folder.read(name)));
    let [old, new] = [0, 1].map(|index| Model::open(files[index].as_bytes()).unwrap());
    let values = |model: &Model, name| model.tensor(name).unwrap().as_slice::<f32>().unwrap().to_vec();
    assert_eq!(values(&new, "conv.bias"), [0.5, 1.5, 2.5, 3.5]);
    assert_eq!(values(&new, "head.weight"), values(&old, "head.weight"));
    let [old, new] = ["inspect cnn.btm", "inspect new.btm"].map(|arguments| folder.run(arguments));
    assert!(old.lines().skip(1).eq(new.lines().skip(1)), "{old}\n{new}");
}

#[test]
fn dropping_a_graph_is_never_silent() {
    let note = text(succeeded(&mut Folder::new().tool("convert cnn.btm -o weights.btm")).stderr);
    assert!(note.contains("no graph"), "{note}");
}

#[test]
fn what_cannot_be_converted_is_refused_by_name() {
    let folder = Folder::with_fixtures(&["plain.npy", "float8.safetensors", "complex.npy"]);
    let large = Tensor::from_slice(&[1.0f32, 70_000.0], &[2]).unwrap();
    folder.write("conv.bias.npy", write_npy(large).unwrap());
    folder.write("long.safetensors", write_safetensors([("n".repeat(256), large)]).unwrap());
    for (arguments, cause) in [
        ("float8.safetensors -o out.btm", r#""head.weight": the dtype "F8_E4M3""#),
        ("plain.npy complex.npy -o out.btm", "complex.npy: no tensor can hold complex numbers"),
        ("conv.bias.npy --floats f16 -o out.btm", r#""conv.bias": 70000.0 is too large for f16"#),
        ("conv.bias.npy --floats bf16 -o out.npy", r#""conv.bias": NumPy has no bf16"#),
        ("conv.bias.npy cnn.btm -o out.btm", r#""conv.bias": two inputs"#),
        ("conv.bias.npy --into cnn.btm -o out.btm", "the model has f32[4], and the input has f32[2]"),
        ("plain.npy --into cnn.btm -o out.btm", r#"the model has no tensor "plain""#),
        ("cnn.btm --into plain.npy -o out.btm", "a model file is needed"),
        ("conv.bias.npy --into cnn.btm -o out.npy", "must end in .btm"),
        ("long.safetensors -o out.btm", "1 to 255 bytes"),
        ("cnn.btm -o out.npy", "choose one with --tensor"),
        ("cnn.btm --tensor head -o out.npy", r#"no input has a tensor "head""#),
        ("cnn.btm -o out.onnx", "must end in .btm, .safetensors or .npy"),
    ] {
        folder.refuses(&format!("convert {arguments}"), cause);
    }
}
