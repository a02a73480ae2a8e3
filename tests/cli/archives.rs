//! Archives and pickles that lie or explode get an error, under a cap on memory and time.

use crate::folder::Folder;
use baretensor::Tensor;
use baretensor::exchange::write_npy;
use flate2::{Compression, Crc, write::DeflateEncoder};
use std::io::Write;

/// A zip archive, by PKWARE's note.
pub fn zip(members: impl IntoIterator<Item = (String, Vec<u8>)>, deflates: bool) -> Vec<u8> {
    let words =
        |words: &[usize]| words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect::<Vec<_>>();
    let (mut file, mut directory, mut count) = (Vec::new(), Vec::new(), 0);
    for (name, mut data) in members {
        let (mut crc, size) = (Crc::new(), data.len());
        crc.update(&data);
        if deflates {
            // Blocks that are stored cost no time, and take the most room.
            let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(u32::from(size < 1 << 16)));
            encoder.write_all(&data).unwrap();
            data = encoder.finish().unwrap();
        }
        let method = [20, 0, 0, 0, 8 * u8::from(deflates), 0];
        let shared = [&method, &words(&[0, crc.sum() as usize, data.len(), size, name.len()])[..]].concat();
        directory.extend(
            [b"PK\x01\x02\x14\0", &shared[..], &[0; 10], &words(&[file.len()]), name.as_bytes()].concat(),
        );
        file.extend([b"PK\x03\x04", &shared[..], name.as_bytes(), &data].concat());
        count += 1;
    }
    let end = words(&[0, count.min(0xffff) * 0x1_0001, directory.len(), file.len()]);
    [&file[..], &directory, b"PK\x05\x06", &end, &[0; 2]].concat()
}

fn integer(value: usize) -> Vec<u8> {
    [&b"\x8a\x08"[..], &(value as u64).to_le_bytes()].concat()
}

pub fn string(text: &str) -> Vec<u8> {
    [b"X", &(text.len() as u32).to_le_bytes()[..], text.as_bytes()].concat()
}

/// The opcodes that push a tensor of one axis, in the storage `0`.
pub fn tensor(class: &str, offset: usize, length: usize, stride: usize) -> Vec<u8> {
    let class = format!("ctorch\n{class}Storage\n");
    let id = [&string("storage"), class.as_bytes(), &string("0"), &string("cpu"), &integer(length)].concat();
    let view = [&integer(offset)[..], &integer(length), b"\x85", &integer(stride), b"\x85"].concat();
    [b"ctorch._utils\n_rebuild_tensor_v2\n((", &id[..], b"tQ", &view, b"\x89}tR"].concat()
}

/// What `torch.save` would write for these opcodes and this storage.
pub fn saved(opcodes: &[&[u8]], storage: Vec<u8>) -> Vec<u8> {
    let pickle = [b"\x80\x02", &opcodes.concat()[..], b"."].concat();
    zip([("a/data.pkl".into(), pickle), ("a/data/0".into(), storage)], false)
}

/// As `saved`, in the legacy format. The storage claims `count` elements.
pub fn saved_long_ago(opcodes: &[u8], count: usize, storage: &[u8]) -> Vec<u8> {
    let start = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.M\xe9\x03.}.";
    [start, opcodes, b".]", &string("0"), b"a.", &(count as u64).to_le_bytes(), storage].concat()
}

/// With a word of the last record of the directory replaced.
fn claiming(mut archive: Vec<u8>, offset: usize, value: u32) -> Vec<u8> {
    let record = archive.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[record + offset..][..4].copy_from_slice(&value.to_le_bytes());
    archive
}

#[track_caller]
fn refused(cases: &[(Vec<u8>, &str)]) {
    let (folder, arguments) = (Folder::new(), "convert bad -o out.safetensors");
    for (file, cause) in cases {
        folder.write("bad", file);
        let command = if cfg!(target_os = "linux") {
            folder.capped(arguments, 200 << 20)
        } else {
            folder.tool(arguments)
        };
        folder.fails(command, arguments, cause);
    }
}

#[test]
fn archives_that_lie_are_refused() {
    let (flags, crc, packed, size, place) = (8, 16, 20, 24, 42);
    let npy = write_npy(Tensor::from_slice(&[0u8; 4000], &[4000]).unwrap()).unwrap();
    let two = |deflates| zip(["a.npy", "b.npy"].map(|name| (name.into(), npy.clone())), deflates);
    let lone = |name: &str| zip([(name.into(), vec![0])], false);
    let one = saved(&[&tensor("Float", 0, 1, 1)], vec![0; 4]);
    refused(&[
        (two(false)[..5000].into(), "it is cut short"),
        (claiming(two(true), size, 1 << 30), "the limit is 256 MiB or 64 times"),
        (claiming(two(true), size, 200), r#""b.npy" is damaged"#),
        (claiming(two(false), crc, 1), r#""b.npy" is damaged"#),
        (claiming(one, size, 250 << 20), r#""a/data/0" is damaged"#),
        (claiming(two(true), place, 0), r#""a.npy" and "b.npy" overlap"#),
        (claiming(two(false), packed, 1 << 30), "past the end of the file"),
        (claiming(two(false), flags, 1), "is encrypted"),
        (claiming(two(false), flags, 14 << 16), "a method other than deflate"),
        (zip(["a.npy"; 2].map(|name| (name.into(), npy.clone())), false), "the name is used twice"),
        (zip((0..65_537).map(|_| (String::new(), Vec::new())), false), "the limit of 65536 entries"),
        (lone("model/archive_format"), "torch.export.save"),
        (lone("model.weights.h5"), "Keras"),
        (lone("model.pt"), "unpack it"),
    ]);
}

#[test]
fn pickles_that_lie_or_explode_are_refused() {
    let (one, file) = (tensor("Float", 0, 1, 1), |opcodes: &[&[u8]]| saved(opcodes, vec![0; 16]));
    // Each doubles what is on the stack.
    let doublings = b"2\x86".repeat(80);
    refused(&[
        (file(&[&tensor("Float", 1, 4, 1)]), "past the end of its storage"),
        (file(&[&tensor("Float", 0, 2, 4)]), "past the end of its storage"),
        (file(&[&tensor("Float", 0, 2, usize::MAX)]), "strides are not valid"),
        (file(&[&tensor("Float", 1 << 62, 1, 1)]), "strides are not valid"),
        (file(&[&tensor("Float", 0, 1 << 40, 0)]), "the limit is 256 MiB"),
        (file(&[&tensor("Float", 0, 1 << 24, 0), &doublings[..8]]), "the limit is 256 MiB"),
        (file(&[&one, &doublings[..34]]), "65536 tensors"),
        (file(&[b"N", &doublings]), "holds no tensors"),
        (file(&[b"(", &one, &[b'N'; 100_000], b"t", &doublings]), "values to search"),
        (file(&[&one, &[0x85; 100_000]]), "100 levels of nesting"),
        (file(&[b"}", &string(&"k".repeat(513)), &one, b"s"]), "512 bytes in a name"),
        (file(&[&[b']'; 600_000]]), "524288 objects"),
        (file(&[&[b'('; 2_100_000]]), "2097152 opcodes"),
        (file(&[b"Nr\xff\xff\xff\x7f"]), "the pickle is damaged"),
        (file(&[b"\x8e\xff\xff\xff\xff\xff\xff\xff\xff"]), "cut short"),
        (zip([("a/data.pkl".into(), [&one[..], b"."].concat())], false), "a storage is missing"),
        (saved_long_ago(&one, 1 << 62, &[0; 4]), "it is cut short"),
        (saved_long_ago(&one[..40], 1, &[])[..50].into(), "cut short"),
    ]);
}

#[test]
fn a_call_in_a_pickle_is_never_made() {
    let folder = Folder::new();
    let call = [b"cos\nmkdir\n", &string("made")[..], b"\x85R"].concat();
    folder.write("call.pt", saved(&[&call, &tensor("Float", 0, 1, 1), b"\x86"], vec![0; 4]));
    assert!(folder.run("inspect call.pt").contains("f32[1]"));
    assert!(!folder.path("made").exists());
}

#[test]
fn python_2s_dicts_and_a_long_legacy_pickle_are_read() {
    let folder = Folder::new();
    let note = [b"](U\x04note", &string(&"n".repeat(300_000))[..], b"e"].concat();
    let weight = [b"](U\x06weight", &tensor("Float", 0, 1, 1)[..], b"e"].concat();
    let dict = [b"ccollections\nOrderedDict\n](", &note[..], &weight, b"e\x85R"].concat();
    folder.write("old.pth", saved_long_ago(&dict, 1, &2.5f32.to_le_bytes()));
    folder.run("convert old.pth --tensor weight -o weight.npy");
    assert!(folder.read("weight.npy").ends_with(&2.5f32.to_le_bytes()));
}
