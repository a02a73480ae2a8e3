//! Writes the int8 models as C, with TFLite Micro's results, for boards.c. mk/tflite.mk builds and runs that.

use crate::case::{BOARDS, Case, fixtures, public};
use baretensor::exchange::compiler::{Program, Sources};

/// The models are shared between this many images, so that each fits every board's flash.
const IMAGES: usize = 3;

/// The function `try_NAME`, which runs the model in its own RAM.
fn trial(case: &Case, program: &Program, name: &str, header: &str) -> String {
    let (inputs, outputs) = program.predict_ports().unwrap();
    let (mut code, mut rooms) = (format!("    START({name}, \"{}\");\n", case.name), Vec::new());
    // The header declares the calls that give the ports' rooms in order, under names that suit C.
    let calls = header
        .split_whitespace()
        .filter_map(|word| word.strip_prefix('*')?.strip_suffix(&format!("({name}_t")));
    let is_room =
        |call: &&str| ["input", "output"].iter().any(|side| call.starts_with(&format!("{name}_{side}_")));
    let mut calls = calls.filter(is_room).map(|call| format!("{call}(model)"));
    for (bytes, room) in case.inputs(program).into_iter().zip(&mut calls) {
        let list = format!("{bytes:?}");
        code += &format!("    SET({room}, {});\n", list.trim_matches(['[', ']']));
        rooms.push(room);
    }
    rooms.extend(calls);
    code += &format!("    CHECK_OK({name}_predict(model, {}));\n", rooms.join(", "));
    for ((port, room), expected) in outputs.iter().zip(&rooms[inputs.len()..]).zip(&case.outputs) {
        let bytes = port.layout.len() * port.layout.dtype().size();
        code += &format!("    CHECK(crc({room}, {bytes}) == {}u);\n", expected["crc"]);
    }
    format!("#include \"{name}.c\"\n\nstatic void try_{name}(void) {{\n{code}}}\n\n")
}

#[test]
#[ignore = "`make check-tflite-boards` runs it"]
fn write_firmware() -> Result<(), Box<dyn std::error::Error>> {
    let board_name = std::env::var("TFLITE_BOARD")?;
    let (_, board) = BOARDS.into_iter().find(|(name, _)| *name == board_name).ok_or("no such board")?;
    let folder = std::path::Path::new("build/tflite").join(board_name);
    std::fs::create_dir_all(&folder)?;
    let mut images: [(usize, String, String); IMAGES] = Default::default();
    let cases = public().into_iter().chain(fixtures()).filter(Case::is_exact);
    let runs =
        cases.flat_map(|case| case.by_layers().into_iter().map(|part| (part, true)).chain([(case, false)]));
    for (index, (case, without_passes)) in runs.enumerate() {
        let (program, name) = (case.compile(board, without_passes), format!("net{index}"));
        if case.samples(&program) > 1 {
            continue;
        }
        for (file, text) in Sources::new(&program, &name, false)?.c() {
            std::fs::write(folder.join(file), text)?;
        }
        let header = std::fs::read_to_string(folder.join(format!("{name}.h")))?;
        let (flash, functions, calls) = images.iter_mut().min_by_key(|(flash, ..)| *flash).unwrap();
        *flash += program.weight_bytes() + program.table_bytes() + case.inputs(&program).concat().len();
        *functions += &trial(&case, &program, &name, &header);
        *calls += &format!("    try_{name}();\n");
    }
    let image = |(number, (_, functions, calls)): (usize, &(usize, String, String))| {
        format!("#if IMAGE == {number}\n{functions}static void try_all(void) {{\n{calls}}}\n#endif\n")
    };
    Ok(std::fs::write(folder.join("trials.h"), images.iter().enumerate().map(image).collect::<String>())?)
}
