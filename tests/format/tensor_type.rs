//! `TensorType` against Google's protobuf, whose answers scripts/oracle/tensor_types.py recorded.

use crate::support::{fixture, hex};
use baretensor::format::{Base, Field, TensorType};
use baretensor::{DType, Descriptor, Error};
use serde_json::Value;

fn kind(base: Base, dimensions: &[i32]) -> TensorType {
    TensorType::new(base, dimensions).unwrap()
}

#[test]
fn it_reads_and_writes_as_protobuf_does() {
    let (mut accepted, mut refused) = (0, 0);
    for line in str::from_utf8(fixture("tensor_types.jsonl")).unwrap().lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let parsed = TensorType::parse(&hex(row["bytes"].as_str().unwrap()));
        let Some(dimensions) = row["dimensions"].as_array() else {
            assert!(parsed.is_err(), "{line}");
            refused += 1;
            continue;
        };
        let dimensions: Vec<_> = dimensions.iter().map(|size| size.as_i64().unwrap() as i32).collect();
        if dimensions.len() > 6 {
            assert_eq!(parsed, Err(Error::Rank), "{line}");
            continue;
        }
        let expected = kind(Base(row["base"].as_i64().unwrap() as i32), &dimensions);
        let written = hex(row["written"].as_str().unwrap());
        assert_eq!(parsed, Ok(expected), "{line}");
        assert_eq!(
            (&*expected.to_bytes(), expected.serialized_size()),
            (&written[..], written.len()),
            "{line}"
        );
        assert_eq!(expected.to_string(), row["text"], "{line}");
        assert_eq!(expected.stable_hash(), row["hash"], "{line}");
        accepted += 1;
    }
    assert!(accepted > 150 && refused > 30);
}

#[test]
fn mleap_s_bytes_mean_the_same_here() {
    for (bytes, expected) in [
        ("", kind(Base::DOUBLE, &[])),
        ("08 02 12 02 02 03", kind(Base::LONG, &[2, 3])),
        ("08 03 12 01 00", kind(Base::BOOLEAN, &[0])),
        ("12 03 01 ac 02", kind(Base::DOUBLE, &[1, 300])),
        ("08 02 12 0c ff ff ff ff ff ff ff ff ff 01 1c 1c", kind(Base::LONG, &[-1, 28, 28])),
        ("08 07 12 01 01", kind(Base(7), &[1])),
    ] {
        assert_eq!((TensorType::parse(&hex(bytes)), &*expected.to_bytes()), (Ok(expected), &hex(bytes)[..]));
    }
    for (bytes, expected) in [
        ("12 01 02 10 03 12 01 04", Ok(kind(Base::DOUBLE, &[2, 3, 4]))),
        ("12 05 ff ff ff ff 0f", Ok(kind(Base::DOUBLE, &[-1]))),
        ("18 05 08 01", Ok(kind(Base::STRING, &[]))),
        ("08", Err(Error::Truncated)),
        ("12 01 80", Err(Error::Truncated)),
        ("12 03 02 03", Err(Error::Truncated)),
        ("00", Err(Error::Malformed)),
    ] {
        assert_eq!(TensorType::parse(&hex(bytes)), expected, "{bytes}");
    }
}

#[test]
fn the_longest_type_fills_max_bytes_and_one_fewer_writes_nothing() {
    let (longest, mut buffer) = (kind(Base(-1), &[-1; 6]), [0; TensorType::MAX_BYTES + 1]);
    assert_eq!(longest.write_delimited_to(&mut buffer[2..]), Err(Error::BufferTooSmall));
    assert_eq!(longest.write_to(&mut buffer[3..]), Err(Error::BufferTooSmall));
    assert_eq!(buffer, [0; TensorType::MAX_BYTES + 1]);
    assert_eq!(longest.write_delimited_to(&mut buffer), Ok(TensorType::MAX_BYTES));
    assert_eq!(TensorType::parse_delimited(&buffer), Ok((longest, TensorType::MAX_BYTES)));
    assert_eq!(TensorType::parse_delimited(&buffer[..TensorType::MAX_BYTES - 1]), Err(Error::Truncated));
}

#[test]
fn edits_give_copies() {
    let original = kind(Base::LONG, &[2]);
    assert_eq!(original.with_base(Base::FLOAT), kind(Base::FLOAT, &[2]));
    assert_eq!(original.with_dimensions(&[3, 4]), Ok(kind(Base::LONG, &[3, 4])));
    assert_eq!(original.add_dimensions(&[3, 4]), Ok(kind(Base::LONG, &[2, 3, 4])));
    assert_eq!(original.add_dimensions(&[1; 6]), Err(Error::Rank));
    assert_eq!(original.clear_dimensions(), kind(Base::LONG, &[]));
    assert_eq!(original.merge_from(&hex("08 03 12 01 05")), Ok(kind(Base::BOOLEAN, &[2, 5])));
    assert_eq!(original.merge_from(&hex("10 05")), Ok(kind(Base::LONG, &[2, 5])));
    assert_eq!(
        original.update(&[Field::Dimensions(&[]), Field::Base(Base::DOUBLE)]),
        Ok(TensorType::default())
    );
    assert_eq!(
        [0, 1, 2].map(|number| original.field(number)),
        [None, Some(Field::Base(Base::LONG)), Some(Field::Dimensions(&[2]))]
    );
    assert_eq!(original.with_base(Base::DOUBLE).fields().collect::<Vec<_>>(), [(2, Field::Dimensions(&[2]))]);
}

#[test]
fn it_converts_to_and_from_descriptors() {
    for dtype in (1..).map_while(|code| DType::from_code(code).ok()) {
        let layout = Descriptor::new(dtype, &[2, 0, 3]).unwrap();
        assert_eq!(TensorType::of(&layout).unwrap().to_descriptor(), Ok(layout));
    }
    assert_eq!(TensorType::of(&Descriptor::empty(DType::F32)), Ok(kind(Base::FLOAT, &[0])));
    assert_eq!(kind(Base::STRING, &[1]).to_descriptor(), Err(Error::Text));
    assert_eq!(kind(Base(7), &[1]).to_descriptor(), Err(Error::UnknownDType));
    assert_eq!(kind(Base::FLOAT, &[-1]).to_descriptor(), Err(Error::Argument));
    assert_eq!(kind(Base::FLOAT, &[i32::MAX; 3]).to_descriptor(), Err(Error::Overflow));
    assert_eq!(TensorType::of(&Descriptor::new(DType::U8, &[0, 1 << 31]).unwrap()), Err(Error::Overflow));
}

#[test]
fn minus_one_accepts_any_size() {
    let check = |dtype, shape| kind(Base::LONG, &[-1, 28]).check(&Descriptor::new(dtype, shape).unwrap());
    assert_eq!((check(DType::I64, &[0, 28]), check(DType::I64, &[9, 28])), (Ok(()), Ok(())));
    assert_eq!(check(DType::U64, &[9, 28]), Err(Error::DTypeMismatch));
    for shape in [&[9, 27][..], &[28], &[9, 28, 1]] {
        assert_eq!(check(DType::I64, shape), Err(Error::ShapeMismatch));
    }
    let empty = Descriptor::empty(DType::F32);
    assert_eq!(
        (kind(Base::FLOAT, &[-1]).check(&empty), kind(Base::FLOAT, &[]).check(&empty)),
        (Ok(()), Err(Error::ShapeMismatch))
    );
}
