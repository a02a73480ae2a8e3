//! Damaged and lying files get an error, and no allocation follows what they claim.

use crate::fixture;
use baretensor::Error;
use baretensor::exchange::files::{Container, Stored, Weights, encode_safetensors};
use baretensor::exchange::{FileError, read_npy, read_safetensors};
use serde_json::json;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::{Cursor, sink};

thread_local!(static LARGEST_REQUEST: Cell<usize> = const { Cell::new(0) });

struct Watched;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_REQUEST.set(LARGEST_REQUEST.get().max(layout.size()));
        // SAFETY: the caller gives a layout that is not empty.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// Reads `file`, and checks that no allocation was out of proportion to it.
fn frugally<T>(read: fn(&[u8]) -> Result<T, FileError>, file: &[u8]) -> Result<(), FileError> {
    LARGEST_REQUEST.set(0);
    let outcome = read(file).map(drop);
    let largest = LARGEST_REQUEST.get();
    assert!(largest <= 16_384 + 4 * file.len(), "allocated {largest} bytes for a file of {}", file.len());
    outcome
}

fn npy(dtype: &str, shape: &str, data_bytes: usize) -> Vec<u8> {
    let text = format!("{{'descr': {dtype}, 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x02\0", &(text.len() as u32).to_le_bytes()[..], text.as_bytes(), &vec![0; data_bytes]]
        .concat()
}

fn safetensors(header: impl ToString, data_bytes: usize) -> Vec<u8> {
    let text = header.to_string();
    [&(text.len() as u64).to_le_bytes(), text.as_bytes(), &vec![0; data_bytes]].concat()
}

#[test]
fn npy_headers_that_lie_are_refused() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(2000), close.repeat(2000));
    for (file, kind) in [
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff{".to_vec(), Error::Overflow),
        (b"\x93NUMPY\x01\0\x00\x20{".to_vec(), Error::Truncated),
        (b"\x93NUMPY\x04\0\0\0\0\0".to_vec(), Error::NewerFormat),
        (npy("'<f4'", "(1000000000,)", 4), Error::Truncated),
        (npy("'<f4'", "(4611686018427387904,)", 0), Error::Overflow),
        (npy("'<f4'", "(4294967296, 4294967296)", 0), Error::Overflow),
        (npy("'<f4'", "(4294967296, 4294967296, 0)", 0), Error::Overflow),
        (npy("'<f4'", "(99999999999999999999999,)", 0), Error::Malformed),
        (npy("'<f4'", "(0x100000000, 0x100000000)", 0), Error::Malformed),
        (npy("'<f4'", "[4294967296, 4294967296]", 0), Error::Malformed),
        (npy("'<f4'", "(-1,)", 4), Error::Malformed),
        (npy("'<f4'", "(1,)", 5), Error::Malformed),
        (npy("'<f4'", &nested("(", ",)"), 4), Error::Malformed),
        (npy(&nested("{", "}"), "(1,)", 4), Error::Malformed),
        (npy("'|V4000000000'", "(1,)", 4), Error::UnknownDType),
        (npy("'<f16'", "(1,)", 16), Error::UnknownDType),
    ] {
        let error = frugally(read_npy, &file).unwrap_err();
        assert_eq!(error.kind(), kind, "{}: {error}", String::from_utf8_lossy(&file[..file.len().min(90)]));
    }
}

#[test]
fn a_header_from_python_2_is_read() {
    assert_eq!(read_npy(&npy("'<f4'", "(2L, 3L)", 24)).unwrap().view().shape(), [2, 3]);
}

#[test]
fn safetensors_entries_that_lie_are_refused_by_name() {
    let entry = |shape: &[u64], start: u64, end: u64| json!({"dtype": "U8", "shape": shape, "data_offsets": [start, end]});
    for (bad, kind) in [
        (entry(&[1 << 30], 4, 4 + (1 << 30)), Error::Truncated),
        (entry(&[1 << 30], 4, 8), Error::Truncated),
        (entry(&[3], 4, 8), Error::Malformed),
        (entry(&[4], 8, 4), Error::Malformed),
        (entry(&[4], 2, 6), Error::Malformed),
        (entry(&[3], 5, 8), Error::Malformed),
        (entry(&[1 << 32, 1 << 32], 4, 4), Error::Overflow),
        (entry(&[1 << 32, 1 << 32, 0], 4, 4), Error::Overflow),
        (entry(&[1, 1, 1, 1, 1, 1, 4], 4, 8), Error::Rank),
        (json!({"dtype": "U8", "shape": [-4], "data_offsets": [4, 8]}), Error::Malformed),
        (json!({"dtype": "F128", "shape": [], "data_offsets": [4, 8]}), Error::UnknownDType),
        (json!(7), Error::Malformed),
        (entry(&[1; 100_000], 4, 5), Error::Overflow),
    ] {
        let file = safetensors(json!({"fine": entry(&[4], 0, 4), "liar": bad}), 8);
        let error = frugally(read_safetensors, &file).unwrap_err();
        assert_eq!((error.kind(), error.tensor()), (kind, Some("liar")), "{bad}: {error}");
    }

    // Together these end just short of 2^64, where adding the header's length would wrap.
    let size = u64::MAX / 8;
    let chain = (0..8).map(|index| (index.to_string(), entry(&[size], index * size, (index + 1) * size)));
    let file = safetensors(serde_json::Value::from_iter(chain), 0);
    assert_eq!(frugally(read_safetensors, &file).unwrap_err().kind(), Error::Truncated);
}

#[test]
fn safetensors_headers_that_lie_are_refused() {
    let claiming = |length: u64| [&length.to_le_bytes()[..], b"{}"].concat();
    for (file, kind) in [
        (claiming(u64::MAX), Error::Overflow),
        (claiming(99_000_000), Error::Truncated),
        (safetensors("{}", 1), Error::Malformed),
        (safetensors(format!("{{\"a\":{}", "[".repeat(50_000)), 0), Error::Malformed),
        (fixture("plain.npy"), Error::Malformed),
    ] {
        assert_eq!(frugally(read_safetensors, &file).unwrap_err().kind(), kind);
    }
}

fn damage<T>(read: fn(&[u8]) -> Result<T, FileError>, file: &[u8]) {
    for length in 0..file.len() {
        assert_eq!(frugally(read, &file[..length]).unwrap_err().kind(), Error::Truncated, "{length} bytes");
    }
    // Neither format has a checksum, so some damaged files are still valid.
    let (mut random, mut refused) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..1000 {
        let mut damaged = file.to_vec();
        for _ in 0..random.usize(1..4) {
            let plausible = random.choice(*b"0199,()[]{}'\"\\-L").unwrap();
            damaged[random.usize(..file.len())] = if random.bool() { plausible } else { random.u8(..) };
        }
        if let Err(error) = frugally(read, &damaged) {
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
            refused += 1;
        }
    }
    assert!(refused > 300, "{refused}");
}

#[test]
fn every_truncation_is_refused_and_no_damage_panics() {
    damage(read_npy, &fixture("big_endian_fortran.npy"));
    damage(read_npy, &fixture("scalar.npy"));
    damage(read_safetensors, &fixture("state_dict.safetensors"));
}

/// Reads a file as the tool does, and writes its tensors out. No allocation may be far beyond the readers' buffers.
fn passes_through(file: &[u8], container: Container) -> bool {
    LARGEST_REQUEST.set(0);
    let outcome = Weights::read(&mut Cursor::new(file), container, "lone").and_then(|weights| {
        let entries = weights.entries().into_iter();
        let stored = entries.filter_map(|(name, tensor)| Some(Stored::new(name, tensor.ok()?, None)));
        let encoded = encode_safetensors(stored.collect::<Result<_, _>>()?, weights.metadata())?;
        // A stride of 0 can make a valid tensor of any length.
        if encoded.size() < 1 << 16 {
            encoded.write(&mut sink()).unwrap();
        }
        Ok(())
    });
    assert!(LARGEST_REQUEST.get() <= 1 << 18, "allocated {} bytes", LARGEST_REQUEST.get());
    outcome.inspect_err(|error| assert!(!error.to_string().contains(char::is_control), "{error:?}")).is_ok()
}

#[test]
fn no_cut_or_mutated_archive_or_pickle_panics() {
    let mut random = fastrand::Rng::with_seed(15);
    for name in [
        "checkpoint.pt",
        "views.pt",
        "odd.pt",
        "protocol_5.pt",
        "script.pt",
        "legacy_views.pt",
        "legacy_module.pt",
        "compressed.npz",
        "zip64.npz",
        "tied.safetensors",
    ] {
        let mut file = fixture(&format!("../weights/{name}"));
        let container = Container::of(&file[..32]).unwrap();
        // A CRC of 0 is not checked, so damage gets through to the parsers.
        let records: Vec<usize> =
            (0..file.len()).filter(|&at| file[at..].starts_with(b"PK\x01\x02")).collect();
        records.iter().for_each(|at| file[at + 16..][..4].fill(0));
        assert!(passes_through(&file, container), "{name}");
        for _ in 0..40 {
            let length = random.usize(..file.len());
            assert!(!passes_through(&file[..length], container), "{name}, cut to {length} bytes");
        }
        let mut outcomes = [0; 2];
        for _ in 0..300 {
            let mut damaged = file.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..file.len());
                damaged[at] = match random.u8(..4) {
                    0 => random.choice(*b"\0\xff(tRQbhqsue.\x85").unwrap(),
                    1 => file[at].wrapping_add(1),
                    _ => random.u8(..),
                };
            }
            outcomes[usize::from(passes_through(&damaged, container))] += 1;
        }
        assert!(outcomes.iter().all(|&count| count >= 5), "{name}: {outcomes:?}");
    }
}
