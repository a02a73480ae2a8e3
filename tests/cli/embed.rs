//! `baretensor embed`.

use crate::folder::{Folder, ROOT, succeeded};
use crate::models::{self, AWKWARD_NAMES};

/// Compiles `model.h` into a program that checks the array's alignment, and returns the array's bytes.
fn compiled(folder: &Folder, name: &str) -> Vec<u8> {
    let size = format!("{}_BYTES", name.to_uppercase());
    let source = format!(
        "#include \"model.h\"\n#include \"model.h\"\n#include <stdio.h>\n\
         _Static_assert(__alignof__({name}_data) >= TENSOR_MODEL_ALIGN && sizeof {name}_data == {size}, \"\");\n\
         int main(void) {{ return fwrite({name}_data, {size}, 1, stdout) != 1; }}\n"
    );
    folder.write("main.c", source);
    let mut compiler = folder.command(&std::env::var("CC").unwrap_or_else(|_| "cc".into()));
    compiler.args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-pedantic", "main.c", "-o", "main"]);
    succeeded(compiler.arg(format!("-I{ROOT}/include")));
    succeeded(&mut folder.command(folder.path("main").to_str().unwrap())).stdout
}

#[test]
fn the_array_is_the_file_whatever_names_it_holds() {
    let folder = Folder::new();
    for half in [0, 4] {
        // The four tensors' names are the ones that the header lists.
        let mut names = AWKWARD_NAMES;
        names.rotate_right(2 + half);
        let model = models::cnn_named(names);
        folder.write("8-bit.v2.btm", &model);
        folder.run("embed 8-bit.v2.btm -o model.h");
        assert!(folder.read("model.h").is_ascii());
        assert!(compiled(&folder, "model_8_bit_v2") == model);
    }
}

#[test]
fn safetensors_become_a_model_file_on_the_way() {
    let folder = Folder::with_fixtures(&["state_dict.safetensors"]);
    folder.run("convert state_dict.safetensors --floats f32 -o weights.btm");
    folder.run("embed state_dict.safetensors --floats f32 --name weights -o model.h");
    assert!(compiled(&folder, "weights") == folder.read("weights.btm"));
}

#[test]
fn the_ops_are_those_of_the_chosen_purpose_and_optimiser() {
    let header = Folder::new().run("embed cnn.btm --optimizer sgd --batch 2 -o -");
    let value = |name: &str| {
        header.lines().find_map(|line| line.strip_prefix(&format!("#define CNN_{name} "))).unwrap()
    };
    assert_eq!(value("BATCH"), "2");
    assert_eq!((value("PREDICT_OPS").split(", ").count(), value("TRAIN_OPS").split(", ").count()), (5, 7));
    assert!(
        value("TRAIN_OPS").contains("sgd") && !value("TRAIN_OPS").contains("adam"),
        "{}",
        value("TRAIN_OPS")
    );
}

#[test]
fn a_name_cannot_collide_with_the_librarys() {
    let folder = Folder::new();
    folder.write("tensor_model.btm", models::cnn());
    assert!(folder.run("embed tensor_model.btm -o -").contains(" model_tensor_model_data["));
}
