//! NumPy's `.npy` files.

use super::encoded::{Encoded, Stored};
use super::{View, Weights, length, read_some};
use crate::host::array::{check_shape, claimed_layout, require_size};
use crate::host::{Array, FileError};
use crate::{DType, Descriptor, Error, Flags, Tensor};
use npyz::{Endianness, NpyHeader, WriterBuilder};
use std::io::Read;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, str, vec};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit.
const LONGEST_HEADER: usize = 10_000;
const RECORDS: &str = "records (a structured dtype)";

/// NumPy's type strings, without the byte order.
const DTYPES: [(DType, &str); 12] = [
    (DType::Bool, "b1"),
    (DType::I8, "i1"),
    (DType::I16, "i2"),
    (DType::I32, "i4"),
    (DType::I64, "i8"),
    (DType::U8, "u1"),
    (DType::U16, "u2"),
    (DType::U32, "u4"),
    (DType::U64, "u8"),
    (DType::F16, "f2"),
    (DType::F32, "f4"),
    (DType::F64, "f8"),
];

/// Reads a `.npy` file of any version, byte order and axis order.
pub fn read_npy(file: &[u8]) -> Result<Array, FileError> {
    let Header { layout, big_endian, data_start } = read_header(file)?;
    Array::from_file(&layout, &file[data_start..], big_endian)
}

/// Reads a `.npy` file of `size` bytes into a new buffer of `weights`.
pub(super) fn read(reader: &mut dyn Read, size: u64, weights: &mut Weights) -> Result<View, FileError> {
    let start = read_some(reader, length(size).min(12 + LONGEST_HEADER))?;
    let Header { layout, big_endian, data_start } = read_header(&start)?;
    require_size(&layout, length(size) - data_start)?;
    let data = Array::read(&mut start[data_start..].chain(reader), layout.required_bytes())?;
    Ok(weights.hold(data.swapped_from(big_endian, layout.dtype()), layout))
}

struct Header {
    layout: Descriptor,
    big_endian: bool,
    data_start: usize,
}

fn read_header(file: &[u8]) -> Result<Header, FileError> {
    let (text_start, text_end) = locate_header(file)?;
    let screened = [&file[..text_start], screen_header(&file[text_start..text_end])?.as_bytes()].concat();
    let header = NpyHeader::from_reader(&screened[..]).map_err(|error| {
        let error = error.to_string();
        // A syntax error quotes the header over several lines.
        malformed(error.lines().next().unwrap_or_default().split(":  -->").next().unwrap_or_default())
    })?;
    let npyz::DType::Plain(element) = header.dtype() else { return Err(cannot_hold(RECORDS)) };

    let spelling = element.to_string();
    let Some(&(dtype, _)) = DTYPES.iter().find(|(_, code)| *code == &spelling[1..]) else {
        let what = match element.type_char().to_str() {
            "c" => "complex numbers",
            "O" => "pickled Python objects",
            "S" | "a" | "U" => "text",
            "f" => "extended-precision floats",
            _ => "raw bytes",
        };
        return Err(cannot_hold(&format!("{what} (dtype '{spelling}')")));
    };
    let shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
    let order = if header.order() == npyz::Order::Fortran { Flags::COLUMN_MAJOR } else { Flags::NONE };
    let big_endian = element.endianness() == Endianness::Big;
    Ok(Header { layout: claimed_layout(dtype, &shape, order)?, big_endian, data_start: text_end })
}

/// The bytes of a row-major, little-endian `.npy` file. NumPy has no bf16, so that is refused.
///
/// ```
/// # use baretensor::{Tensor, exchange};
/// let file = exchange::write_npy(Tensor::from_slice(&[1i16, 2, 3], &[3])?.flip(0)?)?;
/// assert_eq!(exchange::read_npy(&file)?.view().as_slice::<i16>()?, [3, 2, 1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_npy(tensor: Tensor) -> Result<Vec<u8>, FileError> {
    check_shape(tensor.shape())?;
    encode_npy(Stored::new("", tensor, None)?)?.to_vec()
}

/// A `.npy` file of this tensor.
pub fn encode_npy(tensor: Stored<'_>) -> Result<Encoded<'_>, FileError> {
    let dtype = tensor.layout.dtype();
    let Some((_, code)) = DTYPES.iter().find(|(known, _)| *known == dtype) else {
        let cause = format!("NumPy has no {dtype}; convert it to f32 first");
        return Err(FileError::new(Error::UnsupportedDType(dtype), cause));
    };
    let byte_order = if dtype.size() == 1 { '|' } else { '<' };
    let element = format!("{byte_order}{code}").parse().map_err(malformed)?;
    let shape: Vec<u64> = tensor.layout.shape().iter().map(|&length| length as u64).collect();
    let options = npyz::WriteOptions::new_header_only().dtype(npyz::DType::Plain(element)).shape(&shape);
    Encoded::plain(options.writer(Vec::new()).write_header_only().map_err(malformed)?, vec![tensor])
}

/// Where the header's text starts and ends. `npyz` would allocate whatever length the file claims.
fn locate_header(file: &[u8]) -> Result<(usize, usize), FileError> {
    let truncated = || FileError::new(Error::Truncated, "the file ends inside its .npy header");
    let (start, length) = match file.strip_prefix(MAGIC) {
        Some(&[1, 0, a, b, ..]) => (10, usize::from(u16::from_le_bytes([a, b]))),
        Some(&[2 | 3, 0, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        Some([] | [_] | [1..=3, 0, ..]) => return Err(truncated()),
        Some([major, minor, ..]) => {
            let cause = format!("the .npy version is {major}.{minor}; versions 1.0, 2.0 and 3.0 are known");
            return Err(FileError::new(Error::NewerFormat, cause));
        }
        None if MAGIC.starts_with(file) => return Err(truncated()),
        None => return Err(FileError::new(Error::Malformed, "the data is not a .npy file")),
    };
    if length > LONGEST_HEADER {
        let cause = format!("the .npy header claims {length} bytes, and the limit is {LONGEST_HEADER}");
        return Err(FileError::new(Error::Overflow, cause));
    }
    if start + length <= file.len() { Ok((start, start + length)) } else { Err(truncated()) }
}

/// Gives a text of the same length that is safe to parse: the parser recurses, takes exponential time over
/// nested brackets, and multiplies the lengths without checking.
fn screen_header(text: &[u8]) -> Result<String, FileError> {
    if text.windows(2).any(|pair| pair == b"[(") {
        return Err(cannot_hold(RECORDS));
    }
    if text.windows(2).any(|pair| pair == b"M8" || pair == b"m8") {
        return Err(cannot_hold("dates or durations"));
    }
    let text = str::from_utf8(text).map_err(|_| malformed("it is not text"))?;
    let is_flat = text.matches(['{', '(', '[']).eq(["{", "("]);
    let parts = text.split_once('(').and_then(|(before, rest)| Some((before, rest.split_once(')')?)));
    let Some((before, (lengths, after))) = parts.filter(|_| is_flat) else {
        return Err(malformed("it is not a dictionary with one shape"));
    };
    // Python 2 wrote lengths such as `3L`.
    let lengths = lengths.replace('L', " ");
    let numbers = lengths.split(',').map(str::trim).filter(|number| !number.is_empty());
    let shape: Result<Vec<usize>, _> = numbers.map(str::parse).collect();
    check_shape(
        &shape.map_err(|_| malformed("a length is not a whole number that fits the address space"))?,
    )?;
    Ok(format!("{before}({lengths}){after}"))
}

fn cannot_hold(what: &str) -> FileError {
    FileError::new(Error::UnknownDType, format!("no tensor can hold {what}"))
}

fn malformed(cause: impl ToString) -> FileError {
    FileError::new(
        Error::Malformed,
        format!("the .npy header is not valid: {}", cause.to_string().escape_debug()),
    )
}
