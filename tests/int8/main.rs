//! Each board's int8 kernels against a plain formula, on seeded layers of every geometry.
#![cfg(feature = "host")]

mod chain;
mod head;
mod quantize;

use baretensor::exchange::compiler::{Board, CompileOptions, Instance, Program, Sources};
use baretensor::{Tensor, format::Model};
use chain::Chain;
use clap::ValueEnum;
use std::fmt::Write;

const CHAINS: u64 = 400;
/// Of those, this many run on each board.
const CHAINS_ON_BOARDS: usize = 100;
const CHAINS_IN_A_MODEL: usize = 50;

fn chain(seed: u64) -> Chain {
    if seed % 8 == 7 { Chain::unusual(seed) } else { Chain::new(seed) }
}

fn compile(file: &Model, board: Board, without_passes: bool) -> Program {
    Program::compile(file, &CompileOptions { board, without_passes, ..CompileOptions::default() }).unwrap()
}

fn check_chain(program: &Program, chain: &Chain, seed: u64) {
    let input = Tensor::from_slice(&chain.input, &chain.input_shape()).unwrap();
    let outputs = Instance::new(program).unwrap().predict(&[input]).unwrap();
    assert!(outputs[0].view().as_slice::<i8>().unwrap() == chain.expected(), "seed {seed}: {chain}");
}

fn check(board: Board, without_passes: bool) {
    for seed in 0..CHAINS {
        let chain = [chain(seed)];
        check_chain(&compile(&chain::file(&chain), board, without_passes), &chain[0], seed);
    }
}

#[test]
fn removing_needless_channels_changes_no_byte() {
    let (mut trimmed, mut whole) = (0, 0);
    for seed in 0..CHAINS {
        let chain = [Chain::with_needless_channels(seed)];
        let file = chain::file(&chain);
        let program = compile(&file, Board::Host, false);
        check_chain(&program, &chain[0], seed);
        let options = CompileOptions { keeps_channels: true, ..CompileOptions::default() };
        trimmed += program.weight_bytes();
        whole += Program::compile(&file, &options).unwrap().weight_bytes();
    }
    assert!(trimmed < whole * 3 / 4, "{trimmed} of {whole} bytes are left");
}

#[test]
fn large_convolutions() {
    for seed in 0..CHAINS / 4 {
        let chain = [Chain::large(seed)];
        let file = chain::file(&chain);
        for board in [Board::M0, Board::M4, Board::M55] {
            check_chain(&compile(&file, board, false), &chain[0], seed);
        }
    }
}

#[test]
fn plain_weights() {
    check(Board::Host, true);
}

#[test]
fn packed_for_m0() {
    check(Board::M0, false);
}

#[test]
fn packed_for_m4() {
    check(Board::M4, false);
}

#[test]
fn packed_for_m55() {
    check(Board::M55, false);
}

#[test]
fn packed_for_rv32() {
    check(Board::Rv32, false);
}

#[test]
fn packed_for_the_host() {
    check(Board::Host, false);
}

fn array(name: &str, values: &[i8]) -> String {
    let values: Vec<String> = values.iter().map(i8::to_string).collect();
    format!("    static const int8_t {name}[] = {{{}}};\n", values.join(","))
}

/// A function that runs the model with its first input out of alignment, and the rest in their rooms.
fn trial(name: &str, chains: &[Chain]) -> String {
    let (mut code, mut inputs, mut outputs, mut checks) =
        (String::new(), Vec::new(), Vec::new(), String::new());
    for (index, chain) in chains.iter().enumerate() {
        code += &array(&format!("x{index}"), &[&[0], &chain.input[..]].concat());
        code += &array(&format!("y{index}"), &chain.expected());
        let room = format!("{name}_input_x{index}(&model.{name})");
        if index % 2 == 0 {
            inputs.push(format!("x{index} + 1"));
        } else {
            writeln!(code, "    memcpy({room}, x{index} + 1, sizeof x{index} - 1);").unwrap();
            inputs.push(room);
        }
        let output = format!("{name}_output_y{index}(&model.{name})");
        writeln!(
            checks,
            "    check_that(!memcmp({output}, y{index}, sizeof y{index}), \"{name}\", {index}, \"{chain}\");"
        )
        .unwrap();
        outputs.push(output);
    }
    format!(
        "static void try_{name}(void) {{\n    memset(&model, 0xa5, sizeof model);\n    CHECK_OK({name}_init(&model.{name}));\n\
         {code}    CHECK_OK({name}_predict(&model.{name}, {}, {}));\n{checks}}}\n",
        inputs.join(", "),
        outputs.join(", ")
    )
}

/// mk/int8.mk builds and runs what this writes: the packed kernels, and those for plain weights.
#[test]
#[ignore = "it writes firmware for `make check-int8`"]
fn write_firmware() {
    let board_name = std::env::var("INT8_BOARD").unwrap();
    let board = Board::from_str(&board_name, false).unwrap();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("build/int8").join(board_name);
    std::fs::create_dir_all(&folder).unwrap();
    let chains: Vec<Chain> = (0..CHAINS_ON_BOARDS as u64).map(chain).collect();
    let (mut includes, mut members, mut trials, mut runs) = Default::default();
    let [includes, members, trials, runs]: [&mut String; 4] =
        [&mut includes, &mut members, &mut trials, &mut runs];
    for (index, chains) in chains.chunks(CHAINS_IN_A_MODEL).enumerate() {
        for (kind, without_passes) in [("packed", false), ("plain", true)] {
            let (name, program) =
                (format!("{kind}{index}"), compile(&chain::file(chains), board, without_passes));
            for (file, text) in Sources::new(&program, &name, false).unwrap().c() {
                std::fs::write(folder.join(file), text).unwrap();
            }
            writeln!(includes, "#include \"{name}.c\"").unwrap();
            writeln!(members, "    {name}_t {name};").unwrap();
            writeln!(runs, "    RUN(try_{name});").unwrap();
            *trials += &trial(&name, chains);
        }
    }
    let text = format!(
        "{includes}static union {{\n{members}}} model;\n{trials}static void try_all(void) {{\n{runs}}}\n"
    );
    for (file, text) in head::sources(board) {
        std::fs::write(folder.join(file), text).unwrap();
    }
    std::fs::write(folder.join("trials.h"), text).unwrap();
}
