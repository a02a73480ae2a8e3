//! Files put together field by field, so that they can break any rule and still have the right CRC.

pub type Bytes = Vec<u8>;

pub fn varint(value: u64) -> Bytes {
    if value < 128 { vec![value as u8] } else { [vec![value as u8 | 128], varint(value >> 7)].concat() }
}

pub fn number(field: u64, value: u64) -> Bytes {
    [varint(field << 3), varint(value)].concat()
}

pub fn message(field: u64, parts: &[Bytes]) -> Bytes {
    let contents = parts.concat();
    [varint(field << 3 | 2), varint(contents.len() as u64), contents].concat()
}

pub fn text(field: u64, text: &str) -> Bytes {
    message(field, &[text.into()])
}

pub fn tensor_type(field: u64, base: u64, dimensions: &[i64]) -> Bytes {
    let dimensions = dimensions.iter().flat_map(|&size| number(2, size as u64)).collect();
    message(field, &[number(1, base), dimensions])
}

/// A node, with its repeated fields unpacked.
pub fn node(op: u64, inputs: &[u64], attributes: &[i32], more: &[Bytes]) -> Bytes {
    let inputs = inputs.iter().flat_map(|&input| number(2, input)).collect();
    let attributes = attributes.iter().flat_map(|&word| number(3, ((word << 1 ^ word >> 31) as u32).into()));
    message(8, &[number(1, op), inputs, attributes.collect(), more.concat()])
}

pub const FLOAT: u64 = 25;

pub fn input(name: &str, dimensions: &[i64]) -> Bytes {
    node(1, &[], &[], &[text(4, name), tensor_type(9, FLOAT, dimensions)])
}

pub fn floats(count: usize) -> Bytes {
    1f32.to_le_bytes().repeat(count)
}

/// The fields of a file, after its header.
#[derive(Clone, Default)]
pub struct Forge(Bytes);

impl Forge {
    pub fn graph(nodes: &[Bytes]) -> Self {
        Self::default().with(number(4, 1)).with(nodes.concat())
    }

    pub fn with(mut self, field: Bytes) -> Self {
        self.0.extend(field);
        self
    }

    /// Adds a tensor whose data starts `skew` bytes after a multiple of 16.
    pub fn skewed(self, fields: &[Bytes], data: &[u8], skew: usize) -> Self {
        let padded = |padding| {
            message(9, &[fields.concat(), message(6, &[vec![0; padding]]), message(7, &[data.into()])])
        };
        let tensor =
            (0..).map(padded).find(|tensor| (19 + self.0.len() + tensor.len() - data.len()) % 16 == skew);
        self.with(tensor.unwrap())
    }

    pub fn tensor(self, fields: &[Bytes], data: &[u8]) -> Self {
        self.skewed(fields, data, 0)
    }

    pub fn ones(self, name: &str, dimensions: &[i64]) -> Self {
        let data = floats(dimensions.iter().product::<i64>() as usize);
        self.tensor(&[text(1, name), tensor_type(2, FLOAT, dimensions)], &data)
    }

    pub fn file(&self) -> Bytes {
        let size = (self.0.len() as u32 + 24).to_le_bytes();
        let mut file = [b"\x09BARETENS\x15\x01\0\0\0\x1d", &size[..], &self.0, b"\x7d\0\0\0\0"].concat();
        reseal(&mut file);
        file
    }
}

/// The offset of the version in a file.
pub const VERSION: usize = 10;

pub fn reseal(file: &mut [u8]) {
    static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    let (covered, crc) = file.split_last_chunk_mut().unwrap();
    *crc = CRC.checksum(covered).to_le_bytes();
}

/// `file` with more fields at its end.
pub fn extended(file: &[u8], fields: Bytes) -> Bytes {
    Forge(file[19..file.len() - 5].into()).with(fields).file()
}
