//! Writes small ONNX files, by the field numbers of `onnx.proto`.

pub const FLOAT: i64 = 1;
pub const INT64: i64 = 7;

/// The fields of a message.
#[derive(Clone, Default)]
pub struct Message(pub Vec<u8>);

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Message {
    pub fn varint(mut self, value: u64) -> Self {
        prost::encoding::encode_varint(value, &mut self.0);
        self
    }

    pub fn number(self, field: u64, value: i64) -> Self {
        self.varint(field << 3).varint(value as u64)
    }

    pub fn bytes(self, field: u64, contents: impl AsRef<[u8]>) -> Self {
        let mut message = self.varint(field << 3 | 2).varint(contents.as_ref().len() as u64);
        message.0.extend(contents.as_ref());
        message
    }

    pub fn each(self, field: u64, all: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        all.into_iter().fold(self, |message, contents| message.bytes(field, contents))
    }

    /// Adds to a node an attribute of this type.
    pub fn attribute(self, name: &str, kind: i64, value: Self) -> Self {
        self.bytes(5, value.bytes(1, name).number(20, kind))
    }

    pub fn integer(self, name: &str, value: i64) -> Self {
        self.attribute(name, 2, Self::default().number(3, value))
    }

    pub fn text(self, name: &str, value: &str) -> Self {
        self.attribute(name, 3, Self::default().bytes(4, value))
    }

    /// Packed, as the exporters' are not.
    pub fn integers(self, name: &str, values: &[i64]) -> Self {
        let packed = values.iter().fold(Self::default(), |list, &value| list.varint(value as u64));
        self.attribute(name, 7, Self::default().bytes(8, packed))
    }

    pub fn graph(self, name: &str, graph: Self) -> Self {
        self.attribute(name, 5, Self::default().bytes(6, graph))
    }
}

/// `text` is as in "Add x y > z", where "_" is left out.
pub fn node(text: &str) -> Message {
    let (call, outputs) = text.split_once(" > ").unwrap();
    let mut words = call.split(' ').map(|word| if word == "_" { "" } else { word });
    let node = Message::default().bytes(4, words.next().unwrap());
    node.each(1, words).each(2, outputs.split(' ').map(|word| if word == "_" { "" } else { word }))
}

/// A tensor with no values yet.
pub fn header(name: &str, element_type: i64, shape: &[i64]) -> Message {
    let lengths = shape.iter().fold(Message::default(), |tensor, &length| tensor.number(1, length));
    lengths.number(2, element_type).bytes(8, name)
}

pub fn floats(name: &str, values: &[f32], shape: &[i64]) -> Message {
    header(name, FLOAT, shape).bytes(9, bytemuck::cast_slice(values))
}

pub fn list(name: &str, values: &[i64]) -> Message {
    values.iter().fold(header(name, INT64, &[values.len() as i64]), |tensor, &value| tensor.number(7, value))
}

/// `shape` is as in "batch 3".
pub fn port(name: &str, element_type: i64, shape: &str) -> Message {
    let empty = Message::default;
    let axes = shape.split_whitespace().map(|axis| match axis.parse() {
        Ok(length) => empty().number(1, length),
        Err(_) => empty().bytes(2, axis),
    });
    let tensor = empty().number(1, element_type).bytes(2, empty().each(1, axes));
    empty().bytes(1, name).bytes(2, empty().bytes(1, tensor))
}

pub fn graph(nodes: &[Message], initializers: &[Message], outputs: &str) -> Message {
    let outputs = outputs.split(' ').map(|name| Message::default().bytes(1, name));
    Message::default().each(1, nodes).each(5, initializers).each(12, outputs)
}

pub fn file_of(graph: Message, opset: i64) -> Vec<u8> {
    Message::default().number(1, 10).bytes(7, graph).bytes(8, Message::default().number(2, opset)).0
}

/// A model from the floats `x`, of this shape, to `y`.
pub fn model(shape: &str, nodes: &[Message], initializers: &[Message]) -> Vec<u8> {
    file_of(graph(nodes, initializers, "y").bytes(11, port("x", FLOAT, shape)), 20)
}
