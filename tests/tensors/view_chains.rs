//! Replays the chains that scripts/oracle/view_chains.py ran on NumPy. That script describes the fixture.

use crate::{bytes_of, zeros};
use baretensor::{DType, Error, Result, Tensor, ops};

const VIEW: isize = 0;
const COPY: isize = 1;
const REFUSED: isize = 2;

struct Stream(&'static [u8]);

impl Stream {
    fn number(&mut self) -> isize {
        match *self.0.split_off_first().unwrap() as i8 {
            i8::MIN => isize::MIN,
            i8::MAX => isize::MAX,
            number => number.into(),
        }
    }

    fn list(&mut self) -> Vec<isize> {
        (0..self.number()).map(|_| self.number()).collect()
    }
}

fn lengths(shape: &[isize]) -> Vec<usize> {
    shape.iter().map(|&length| length as usize).collect()
}

fn apply(tensor: Tensor<'static>, op: isize, arguments: &[isize]) -> Result<Tensor<'static>> {
    match (op, arguments) {
        (1, shape) => tensor.reshape(shape),
        (2, []) => tensor.flatten(),
        (3, &[first, second]) => tensor.transpose(first as i32, second as i32),
        (4, axes) => tensor.permute(&axes.iter().map(|&axis| axis as i32).collect::<Vec<_>>()),
        (5, &[axis]) => tensor.flip(axis as i32),
        (6, &[axis, start, stop, step]) => tensor.slice(axis as i32, start, stop, step),
        (7, &[axis, index]) => tensor.select(axis as i32, index),
        (8, shape) => tensor.broadcast(&lengths(shape)),
        (9, &[axis]) => tensor.squeeze(axis as i32),
        (10, []) => Ok(tensor.squeeze_all()),
        (11, &[axis]) => tensor.unsqueeze(axis as i32),
        (12, &[offset, first, second]) => tensor.diagonal(offset, first as i32, second as i32),
        (13, &[axis, size, step]) => tensor.windows(axis as i32, size as usize, step as usize),
        (14, &[axis, index, part]) => {
            tensor.split_at(axis as i32, index as usize).map(|parts| [parts.0, parts.1][part as usize])
        }
        (15, &[size]) => {
            tensor.reinterpret([DType::U8, DType::U16, DType::U32, DType::U64][size.ilog2() as usize])
        }
        _ => panic!("the fixture holds op {op} with {arguments:?}"),
    }
}

/// The copying form of a reshape; with no `shape`, of a flatten.
fn copied(tensor: Tensor, shape: &[isize]) -> Tensor<'static> {
    let layout = tensor.descriptor();
    let flat = zeros(layout.dtype(), &[layout.len()]);
    let mut out = if shape.is_empty() { flat } else { flat.reshape(shape).unwrap() };
    ops::reshape_copy(tensor, &mut out).unwrap();
    out.into()
}

fn digest(tensor: Tensor) -> [u8; 4] {
    let (mut bytes, layout) = (bytes_of(tensor), tensor.descriptor());
    for (&length, &stride) in layout.shape().iter().zip(layout.strides()) {
        if length > 1 && !layout.is_empty() {
            bytes.extend((stride as i32 * layout.dtype().size() as i32).to_le_bytes());
        }
    }
    crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&bytes).to_le_bytes()
}

#[test]
fn chains_of_views_agree_with_numpy_in_shape_strides_values_and_view_or_copy() {
    let mut stream = Stream(include_bytes!("../fixtures/view_chains.bin"));
    let (mut chains, mut outcomes, mut kinds) = (0, [0; 3], [0; 4]);
    while !stream.0.is_empty() {
        let mut start = zeros(DType::I16, &lengths(&stream.list()));
        start.iter_mut::<i16>().unwrap().zip(0..).for_each(|(element, value)| *element = value);
        let mut tensor = Tensor::from(start);
        for _ in 0..stream.number() {
            let (op, arguments, outcome) = (stream.number(), stream.list(), stream.number());
            tensor = match (outcome, apply(tensor, op, &arguments)) {
                (VIEW, Ok(view)) => view,
                (COPY, Err(Error::NeedsCopy)) => copied(tensor, &arguments),
                (REFUSED, Err(error)) if error != Error::NeedsCopy => tensor,
                (_, got) => panic!(
                    "chain {chains}: op {op} {arguments:?} on {tensor:?}: {got:?}, not outcome {outcome}"
                ),
            };
            outcomes[outcome as usize] += 1;
        }
        assert_eq!(tensor.shape(), lengths(&stream.list()), "chain {chains}");
        assert_eq!(digest(tensor), stream.0.split_off(..4).unwrap(), "chain {chains}: {tensor:?}");

        let layout = tensor.descriptor();
        let steps =
            || layout.shape().iter().zip(layout.strides()).filter(|axis| *axis.0 > 1 && !layout.is_empty());
        let seen = [
            layout.is_empty(),
            layout.rank() == 0,
            steps().any(|axis| *axis.1 < 0),
            steps().any(|axis| *axis.1 == 0),
        ];
        kinds.iter_mut().zip(seen).for_each(|(count, seen)| *count += usize::from(seen));
        chains += 1;
    }
    assert_eq!(chains, 10_000);
    assert!(outcomes.iter().all(|&count| count > 1000), "views, copies, refusals: {outcomes:?}");
    assert!(kinds.iter().all(|&count| count > 300), "empty, scalar, reversed, broadcast: {kinds:?}");
}
