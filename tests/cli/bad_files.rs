//! Every command refuses a bad input with its cause, and writes nothing.

use crate::folder::Folder;
use crate::forge::reseal;

#[track_caller]
fn all_refuse(folder: &Folder, name: &str, cause: &str) {
    for command in [
        "inspect {}",
        "plan {} -o out.svg",
        "convert {} -o out.safetensors",
        "embed {} -o out.h",
        "compile {} --name net --board m4 -o out",
        "run {} -o out.npy",
    ] {
        folder.refuses(&command.replace("{}", name), cause);
    }
}

/// `model` with `patch` at `offset`, and a CRC that agrees. docs/file-format.md gives the offsets.
fn patched(model: &[u8], offset: usize, patch: &[u8]) -> Vec<u8> {
    let mut bytes = model.to_vec();
    bytes[offset..][..patch.len()].copy_from_slice(patch);
    reseal(&mut bytes);
    bytes
}

#[test]
fn damaged_newer_and_foreign_files_are_refused() {
    let folder = Folder::with_fixtures(&["state_dict.safetensors", "plain.npy"]);
    let [model, weights, npy] =
        ["cnn.btm", "state_dict.safetensors", "plain.npy"].map(|name| folder.read(name));
    let mut flipped = model.clone();
    flipped[model.len() / 2] ^= 4;
    for (contents, cause) in [
        (&[][..], "the file is empty"),
        (&model[..5], "ends too soon"),
        (&model[..model.len() - 1], "ends too soon"),
        (&flipped, "corrupt"),
        (&patched(&model, 10, &2u32.to_le_bytes()), "newer version"),
        (&patched(&model, 15, &0x7fff_fff0u32.to_le_bytes()), "ends too soon"),
        (&weights[..40], "only 32 follow"),
        (&weights[..weights.len() - 1], "its data should end at byte"),
        (&npy[..3], "ends inside its .npy header"),
        (&npy[..npy.len() - 1], "but the file gives it"),
        (b"PK\x03\x04\0\0\x08\x08\0\0\0\0", "torch.save"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"<!DOCTYPE html>", "this is not a model file"),
        (b"\x80\x04\x95\x05\0\0\0\0\0\0\0]\x94.", "plain pickle"),
    ] {
        folder.write("bad", contents);
        all_refuse(&folder, "bad", cause);
    }
    all_refuse(&folder, "absent.btm", "cannot read absent.btm");
    all_refuse(&folder, ".", "cannot read .");
}

#[test]
#[cfg(unix)]
fn an_endless_input_of_another_kind_is_refused_from_its_start() {
    use std::io::Write;
    use std::process::Stdio;
    let folder = Folder::new();
    let mut tool =
        folder.tool("inspect /dev/stdin").stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut input = tool.stdin.take().unwrap();
    let written = (0..1000).take_while(|_| input.write_all(&[b'x'; 65_536]).is_ok()).count();
    drop(input);
    assert_eq!(tool.wait().unwrap().code(), Some(1));
    assert!(written < 100, "it read {written} blocks");
}

#[test]
fn damage_under_a_valid_crc_never_crashes_the_tool() {
    const COMMANDS: [&str; 4] = [
        "inspect bad",
        "plan bad --train -o -",
        "embed bad -o -",
        "compile bad --train --self-test --name net --board m4 -o out",
    ];
    let folder = Folder::new();
    let model = folder.read("cnn.btm");
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(6), [0; 2]);
    // The nodes come before the first tensor's name.
    let nodes = 19..model.windows(11).position(|bytes| bytes == b"conv.weight").unwrap();
    for round in 0..200 {
        let offset = random.usize(nodes.clone());
        folder.write("bad", patched(&model, offset, &[model[offset] ^ 1 << random.u8(..7)]));
        let output = folder.tool(COMMANDS[round % COMMANDS.len()]).output().unwrap();
        let code = output.status.code().filter(|code| (0..=1).contains(code));
        outcomes[code.unwrap_or_else(|| panic!("byte {offset}: {output:?}")) as usize] += 1;
    }
    assert!(outcomes.iter().all(|&count| count >= 10), "{outcomes:?}");
}
