//! Int8 models give TFLite Micro's bytes, and float models its values within 1e-4.

use crate::case::{BOARDS, Case, fixtures, public};
use baretensor::exchange::compiler::Board;

fn check_layers(cases: &[Case]) {
    let parts =
        cases.iter().flat_map(|case| if case.is_exact() { case.by_layers() } else { vec![case.clone()] });
    let faults: Vec<String> = parts.flat_map(|part| part.faults(Board::Host, true)).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

fn check_outputs(cases: &[Case]) {
    let mut faults = Vec::new();
    for case in cases {
        let boards = if case.is_exact() { &BOARDS[..] } else { &BOARDS[..1] };
        faults.extend(boards.iter().flat_map(|&(_, board)| case.faults(board, false)));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn fixtures_match_at_every_layer_without_passes() {
    check_layers(&fixtures());
}

#[test]
fn fixtures_match_when_compiled_for_every_board() {
    check_outputs(&fixtures());
}

#[test]
fn public_models_match_at_every_layer_without_passes() {
    check_layers(&public());
}

#[test]
fn public_models_match_when_compiled_for_every_board() {
    check_outputs(&public());
}
