//! Arguments that are refused, and files whose attributes and tables hold anything.

use crate::files::{PREDICT, open};
use crate::forge::{FLOAT, Forge, node, tensor_type, text};
use crate::graphs::{self, dirty, tensor_of};
use crate::support::{UNBOUNDED, UNIT, byte_input, layer, noise};
use baretensor::ops::{Quantization, QuantizedWindow};
use baretensor::{Aligned, DType, Error, Graph, Node};
use fastrand::Rng;

#[test]
fn a_refusal_names_its_op() {
    type Case = (&'static str, Error, fn(&mut Graph<'static>, Node) -> Node);
    const PLAIN: QuantizedWindow =
        QuantizedWindow { stride: [1, 1], dilation: [1, 1], before: [0, 0], after: [0, 0] };
    let cases: [Case; 14] = [
        ("quantize", Error::UnsupportedDType(DType::I8), |graph, x| graph.quantize(x, UNIT)),
        ("dequantize", Error::Argument, |graph, x| graph.dequantize(x, Quantization::new(0.0, 0))),
        ("with_scale", Error::Argument, |graph, x| graph.with_scale(x, Quantization::new(f32::NAN, 0))),
        ("requantize", Error::Argument, |graph, x| {
            graph.requantize(x, UNIT, Quantization::new(1.0, -1), true)
        }),
        ("quantized_add", Error::Argument, |graph, x| graph.quantized_add(x, UNIT, x, UNIT, UNIT, [1, 0])),
        ("quantized_mul", Error::Argument, |graph, x| {
            graph.quantized_mul(x, Quantization::new(1.0, 256), x, UNIT, UNIT, UNBOUNDED)
        }),
        ("quantized_max_pool2d", Error::ShapeMismatch, |graph, x| {
            graph.quantized_max_pool2d(x, [4, 1], &PLAIN, UNBOUNDED)
        }),
        ("quantized_avg_pool2d", Error::Argument, |graph, x| {
            graph.quantized_avg_pool2d(x, [2, 2], &QuantizedWindow { after: [0, 2], ..PLAIN }, UNBOUNDED)
        }),
        ("quantized_avg_pool2d", Error::Argument, |graph, x| {
            graph.quantized_avg_pool2d(x, [2, 2], &QuantizedWindow { dilation: [2, 1], ..PLAIN }, UNBOUNDED)
        }),
        ("quantized_mean", Error::Axis, |graph, x| graph.quantized_mean(x, UNIT, UNIT, &[4], true)),
        ("quantized_softmax", Error::Argument, |graph, x| graph.quantized_softmax(x, 1.0, -1.0)),
        ("quantized_pad", Error::Argument, |graph, x| {
            graph.quantized_pad(x, &[0, 0, 0, usize::MAX], &[0; 4], 0)
        }),
        ("argmax", Error::Axis, |graph, x| graph.argmax(x, -5, false)),
        ("quantized_conv2d", Error::ShapeMismatch, |graph, x| {
            let layer = layer(graph, &[1; 6], &[3, 1, 1, 2], &[1.0, 1.0]);
            graph.quantized_conv2d(x, &layer, &PLAIN)
        }),
    ];
    for (name, error, record) in cases {
        let mut graph = graphs::graph();
        let x = byte_input(&mut graph, &[1, 3, 3, 2]);
        record(&mut graph, x);
        let message = graph.error_message().to_string();
        assert_eq!(graph.status(), Err(error), "{message}");
        assert!(message.contains(name), "{message}");
    }
}

const BYTE: u64 = 16;
const INT: u64 = 18;

/// A word of one kind: `s`cale, `z`ero point, small `n`umber, two `h`alfwords or four `b`ytes. Some are anything.
fn any_word(random: &mut Rng, kind: char) -> i32 {
    let halfword = |random: &mut Rng| random.choice([0, 1, 1, 1, 1, 1, 2, 2, 3, 65534, 65535]).unwrap();
    match (random.u8(..16), kind) {
        (0, _) => random.i32(..),
        (1, _) => random.choice([0, -1, i32::MIN, i32::MAX, 0x7f80_0000, 0x7f7f_ffff, 1]).unwrap(),
        (2..8, 's') => random.i32(1..0x7f80_0000),
        (_, 's') => random.i32(0x3800_0000..0x4200_0000),
        (_, 'z') => random.i8(..).into(),
        (_, 'n') => random.i32(0..4),
        (_, 'h') => halfword(random) | halfword(random) << 16,
        _ => random.i32(..),
    }
}

/// For each op from 110 on: the kinds of its words, its number of operands, and the shape of its weights.
const OPS: [(&str, usize, &[i64]); 22] = [
    ("sz", 1, &[]),
    ("sz", 1, &[]),
    ("sz", 1, &[]),
    ("szszn", 1, &[]),
    ("hhhhbs", 4, &[4, 2, 3, 8]),
    ("hhhhbs", 3, &[3, 2, 16]),
    ("bs", 4, &[4, 8]),
    ("sssbb", 2, &[]),
    ("sssbb", 2, &[]),
    ("sssbb", 2, &[]),
    ("hhnnb", 1, &[]),
    ("hhnnb", 1, &[]),
    ("nszsz", 1, &[]),
    ("ss", 1, &[]),
    ("sz", 1, &[]),
    ("sz", 1, &[]),
    ("szsz", 1, &[]),
    ("szszs", 1, &[]),
    ("szszb", 1, &[]),
    ("nnnb", 1, &[]),
    ("n", 2, &[]),
    ("n", 1, &[]),
];

fn with_table(file: Forge, random: &mut Rng, name: &str, base: u64, shape: &[i64]) -> Forge {
    let mut data = vec![0; shape.iter().product::<i64>() as usize * if base == INT { 4 } else { 1 }];
    random.fill(&mut data);
    file.tensor(&[text(1, name), tensor_type(2, base, shape)], &data)
}

/// Whether the file loads. If it does, it runs.
fn runs(random: &mut Rng, number: u64, (kinds, operands, weights): (&str, usize, &[i64])) -> bool {
    let (words, is_float) = (Vec::from_iter(kinds.chars().map(|kind| any_word(random, kind))), number == 111);
    let input = node(
        1,
        &[],
        &[1],
        &[text(4, "x"), tensor_type(9, if is_float { FLOAT } else { BYTE }, &[1, 5, 8, 8])],
    );
    let tables = if weights.is_empty() { 0 } else { operands - 1 };
    let inputs = if tables == 0 { vec![0; operands] } else { Vec::from_iter(0..operands as u64) };
    let nodes = [
        vec![input],
        vec![node(3, &[], &[], &[]); tables],
        vec![node(number, &inputs, &words, &[text(4, "y")])],
    ];
    let mut file = Forge::graph(&nodes.concat());
    for (name, base, shape) in
        [("w", BYTE, weights), ("m", INT, &[1, 2]), ("b", INT, &[4])].into_iter().take(tables)
    {
        file = with_table(file, random, name, base, shape);
    }
    let (mut storage, mut arena) = (Aligned::<8192>::new(), Aligned::<8192>::new());
    let (model, mut graph) = (open(&file.file()).unwrap(), Graph::new(&mut storage.0).unwrap());
    if model.load(&mut graph, &PREDICT, dirty(0), &mut arena.0).is_err() {
        return false;
    }
    let x = if is_float { graphs::tensor(1, &[1, 5, 8, 8]) } else { tensor_of(noise(1, 320), &[1, 5, 8, 8]) };
    let [input, result] = ["x", "y"].map(|name| graph.find(name).unwrap());
    graph
        .run(result, 1, &[(input, x)])
        .map(drop)
        .unwrap_or_else(|error| panic!("op {number}, {words:?}: {error}"));
    true
}

#[test]
fn a_file_with_any_attributes_is_refused_or_runs() {
    let mut random = Rng::with_seed(1);
    for (number, op) in (110..).zip(OPS) {
        let loaded = (0..400).filter(|_| runs(&mut random, number, op)).count();
        assert!((4..400).contains(&loaded), "op {number}: {loaded} files loaded");
    }
}
