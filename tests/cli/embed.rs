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

/// As docs/models.md has it. `_Alignas` goes first, where C++ takes its `alignas`.
const USAGE: &str = r#"
#include "model.h"
#ifdef __cplusplus
#define _Alignas alignas
#endif
_Alignas(TENSOR_MODEL_ALIGN) unsigned char
    storage[MODEL_PREDICT_STORAGE_BYTES], weights[MODEL_PREDICT_WEIGHT_BYTES], arena[MODEL_PREDICT_ARENA_BYTES];
static const tensor_op_t ops[] = {MODEL_PREDICT_OPS};
static tensor_graph_t graph;

int main(void) {
    tensor_model_t model;
    tensor_load_options_t options;
    tensor_load_options_init(&options, sizeof options);
    options.ops = ops;
    options.op_count = sizeof ops / sizeof *ops;
    tensor_status_t status = tensor_model_open(&model, model_data, MODEL_BYTES);
    if (!status) status = tensor_graph_init(&graph, storage, sizeof storage);
    if (!status) status = tensor_model_load(&model, &options, &graph, weights, sizeof weights, arena, sizeof arena);
    return status != 0;
}
"#;

#[test]
fn no_macro_leads_to_an_empty_array() {
    let folder = Folder::new();
    folder.write("needless.btm", models::needless());
    folder.write("main.c", USAGE);
    for model in ["cnn.btm", "needless.btm"] {
        folder.run(&format!("embed {model} --name model -o model.h"));
        for (variable, default, language) in
            [("CC", "cc", ["-xc", "-std=c11"]), ("CXX", "c++", ["-xc++", "-std=c++17"])]
        {
            let program = std::env::var(variable).unwrap_or_else(|_| default.into());
            if variable == "CXX" && folder.command(&program).arg("--version").output().is_err() {
                assert!(std::env::var_os("CI").is_none(), "CI has no C++ compiler");
                println!("skipped the header as C++: there is no {program}");
                continue;
            }
            let mut compiler = folder.command(&program);
            compiler.args(language).args(["-Wall", "-Wextra", "-pedantic", "-Werror", "-c", "main.c"]);
            succeeded(compiler.arg(format!("-I{ROOT}/include")));
        }
    }
}

#[test]
fn a_name_cannot_collide_with_the_librarys() {
    let folder = Folder::new();
    folder.write("tensor_model.btm", models::cnn());
    assert!(folder.run("embed tensor_model.btm -o -").contains(" model_tensor_model_data["));
}
