//! Seeded chains of quantised layers, and what TFLite's formulas make of them.

use baretensor::exchange::Array;
use baretensor::format::{Model, ModelWriter};
use baretensor::ops::{Multiplier, Quantization, QuantizedLayer, QuantizedWindow};
use baretensor::{DType, Element, Graph, NODE_BYTES, Node, Tensor};
use fastrand::Rng;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Conv,
    Depthwise,
    Linear,
}

struct Layer {
    kind: Kind,
    input: [usize; 3],
    output: [usize; 3],
    size: [usize; 2],
    window: QuantizedWindow,
    /// In the op's own order.
    weights: Vec<i8>,
    bias: Option<Vec<i32>>,
    multipliers: Vec<Multiplier>,
    zero_points: [i8; 2],
    bounds: [i8; 2],
}

pub struct Chain {
    pub input: Vec<i8>,
    layers: Vec<Layer>,
    /// Two axes of the input that are swapped where it is stored.
    swapped: [usize; 2],
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn zero_point(rng: &mut Rng) -> i8 {
    let any = rng.i8(..);
    pick(rng, &[-128, -128, -128, 0, 127, any, any])
}

fn channels(rng: &mut Rng) -> usize {
    let any = rng.usize(1..=37);
    pick(rng, &[1, 3, 4, 8, 16, 32, any, any, any])
}

impl Layer {
    fn new(rng: &mut Rng, input: [usize; 3], x_zero_point: i8) -> Self {
        let kind = pick(rng, &[Kind::Conv, Kind::Conv, Kind::Depthwise, Kind::Depthwise, Kind::Linear]);
        let (mut window, mut size, mut output) = (QuantizedWindow::default(), [1; 2], input);
        let (is_usual, stride) = (rng.bool(), pick(rng, &[1, 1, 2]));
        for axis in (0..2).filter(|_| kind != Kind::Linear) {
            size[axis] = if is_usual { 3 } else { pick(rng, &[1, 1, 2, 3, 4, 5, 10]) };
            window.stride[axis] = if is_usual { stride } else { pick(rng, &[1, 1, 2, 3]) };
            window.dilation[axis] = if is_usual { 1 } else { pick(rng, &[1, 1, 1, 2, 3]) };
            let (span, step) =
                ((size[axis] - 1) * usize::from(window.dilation[axis]) + 1, window.stride[axis].into());
            let same = ((input[axis].div_ceil(step) - 1) * step + span).saturating_sub(input[axis]);
            let [before, after] = match rng.u8(..8) {
                0 => [rng.usize(..4), same + rng.usize(..4)],
                1 | 2 if span <= input[axis] => [0, 0],
                _ => [same / 2, same - same / 2],
            };
            (window.before[axis], window.after[axis]) = (before as u16, after as u16);
            output[axis] = (input[axis] + before + after - span) / step + 1;
        }
        let times = if input[2] <= 8 { pick(rng, &[1, 1, 1, 2, 3, 8]) } else { 1 };
        output[2] = if kind == Kind::Depthwise { input[2] * times } else { channels(rng) };
        let depth = size[0] * size[1] * if kind == Kind::Depthwise { 1 } else { input[2] };
        if kind == Kind::Conv && depth * output.iter().product::<usize>() > 150_000 {
            return Self::new(rng, input, x_zero_point);
        }
        let range =
            pick(rng, &[-127..=127, -127..=127, -127..=127, -20..=20, -128..=127, 120..=127].each_ref())
                .clone();
        let spread = f64::from(*range.end()) * (depth as f64).sqrt();
        let is_odd = rng.u8(..10) == 0;
        let rows = if rng.u8(..4) == 0 { 1 } else { output[2] };
        let multipliers = (0..rows).map(|_| match rng.u8(..6) {
            0 if is_odd => Multiplier::new(pick(rng, &[0.0, 1e-9, 0.25, 0.75, 1.0, 3.0])),
            // A power of two makes many ties.
            1 => Multiplier::new((1.0 / spread).log2().round().exp2()),
            _ => Multiplier::new((0.3 + rng.f64()) / spread),
        });
        let (multipliers, zero_point) = (multipliers.collect(), zero_point(rng));
        let limit = if is_odd { 1 << 26 } else { 50 * spread as i32 };
        let (low, high) = (rng.i8(..0), rng.i8(0..));
        Self {
            kind,
            input,
            output,
            size,
            window,
            weights: (0..depth * output[2]).map(|_| rng.i8(range.clone())).collect(),
            bias: (rng.u8(..5) != 0).then(|| (0..output[2]).map(|_| rng.i32(-limit..=limit)).collect()),
            multipliers,
            zero_points: [x_zero_point, zero_point],
            bounds: pick(
                rng,
                &[[-128, 127], [-128, 127], [-128, 127], [zero_point.min(100), 127], [low, high]],
            ),
        }
    }

    fn sum(&self, x: &[i8], position: [usize; 2], output: usize) -> i64 {
        let ([_, columns, inputs], outputs) = (self.input, self.output[2]);
        let mut sum = self.bias.as_ref().map_or(0, |bias| bias[output].into());
        for tap in 0..self.size[0] * self.size[1] {
            let taps = [tap / self.size[1], tap % self.size[1]];
            let inside = |axis: usize| {
                let QuantizedWindow { stride, dilation, before, .. } = self.window;
                let padded =
                    position[axis] * usize::from(stride[axis]) + taps[axis] * usize::from(dilation[axis]);
                padded.checked_sub(before[axis].into()).filter(|&index| index < self.input[axis])
            };
            let (Some(row), Some(column)) = (inside(0), inside(1)) else { continue };
            let value = |channel: usize| {
                i64::from(x[(row * columns + column) * inputs + channel]) - i64::from(self.zero_points[0])
            };
            sum += if self.kind == Kind::Depthwise {
                value(output / (outputs / inputs)) * i64::from(self.weights[tap * outputs + output])
            } else {
                let weights =
                    &self.weights[(output * self.size[0] * self.size[1] + tap) * inputs..][..inputs];
                weights.iter().enumerate().map(|(channel, &weight)| value(channel) * i64::from(weight)).sum()
            };
        }
        sum
    }

    fn apply(&self, x: &[i8]) -> Vec<i8> {
        let [rows, columns, outputs] = self.output;
        let byte = |index: usize| {
            let (pixel, output) = (index / outputs, index % outputs);
            let Multiplier { mantissa, shift } = self.multipliers[output % self.multipliers.len()];
            let (mantissa, shift) = (mantissa.max(0), shift.clamp(-31, 30));
            let sum =
                i64::from((self.sum(x, [pixel / columns, pixel % columns], output) as i32) << shift.max(0));
            let product = (sum * i64::from(mantissa) + (1 << 30)).div_euclid(1 << 31);
            let scaled = (product as f64 * f64::from(shift.min(0)).exp2()).round() as i64;
            (scaled + i64::from(self.zero_points[1])).clamp(self.bounds[0].into(), self.bounds[1].into())
                as i8
        };
        (0..rows * columns * outputs).map(byte).collect()
    }

    fn record(&self, graph: &mut Graph<'static>, x: Node, name: &str) -> Node {
        let ([rows, columns], inputs, outputs) = (self.size, self.input[2], self.output[2]);
        let shape = match self.kind {
            Kind::Conv => vec![outputs, rows, columns, inputs],
            Kind::Depthwise => vec![rows, columns, outputs],
            Kind::Linear => vec![outputs, inputs],
        };
        let table: Vec<i32> = self.multipliers.iter().flat_map(|each| [each.mantissa, each.shift]).collect();
        let layer = QuantizedLayer {
            weight: frozen(graph, format!("{name}.weight"), &self.weights, &shape),
            multipliers: frozen(graph, format!("{name}.multipliers"), &table, &[table.len() / 2, 2]),
            bias: self.bias.as_ref().map(|bias| frozen(graph, format!("{name}.bias"), bias, &[outputs])),
            x_zero_point: self.zero_points[0],
            result: Quantization { scale: 1.0, zero_point: self.zero_points[1].into() },
            bounds: self.bounds,
        };
        match self.kind {
            Kind::Conv => graph.quantized_conv2d(x, &layer, &self.window),
            Kind::Depthwise => graph.quantized_depthwise_conv2d(x, &layer, &self.window),
            Kind::Linear => graph.quantized_linear(x, &layer),
        }
    }
}

pub fn frozen<T: Element + bytemuck::Pod>(
    graph: &mut Graph<'static>,
    name: String,
    values: &[T],
    shape: &[usize],
) -> Node {
    graph.frozen(name.leak(), Tensor::from_slice(values.to_vec().leak(), shape).unwrap())
}

pub fn memory(bytes: usize) -> &'static mut [u8] {
    Box::leak(Box::new(Array::zeros(DType::U8, &[bytes]).unwrap())).as_bytes_mut()
}

impl Chain {
    pub fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let mut shape = match rng.u8(..8) {
            0 => [1, 1, rng.usize(1..700)],
            _ => [rng.usize(1..=9), rng.usize(1..=9), channels(rng)],
        };
        // A depthwise kernel may take a tall map in bands.
        let is_tall = seed % 8 == 7;
        if is_tall {
            shape = [rng.usize(20..=48), rng.usize(1..=14), pick(rng, &[1, 4, 4, 5, 6])];
        }
        let input = (0..shape.iter().product()).map(|_| rng.i8(..)).collect();
        let (mut layers, mut zero_point) = (Vec::new(), zero_point(rng));
        for _ in 0..rng.usize(1..=2) {
            let mut layer = Layer::new(rng, shape, zero_point);
            while is_tall && (layer.kind != Kind::Depthwise || layer.output[2] > 8) {
                layer = Layer::new(rng, shape, zero_point);
            }
            (shape, zero_point) = (layer.output, layer.zero_points[1]);
            layers.push(layer);
        }
        Self { input, layers, swapped: [0; 2] }
    }

    /// One convolution that is too large to pad at once, or too deep to unpack four windows of.
    pub fn large(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let shape = match seed % 4 {
            0 => [1, rng.usize(170..300), 16],
            1 => [2, rng.usize(1..=3), rng.usize(500..2600)],
            _ => [rng.usize(16..=30), rng.usize(9..=16), rng.usize(12..=24)],
        };
        let x_zero_point = zero_point(rng);
        let layer = std::iter::repeat_with(|| Layer::new(rng, shape, x_zero_point))
            .find(|layer| layer.kind == Kind::Conv)
            .unwrap();
        let input = (0..shape.iter().product()).map(|_| rng.i8(..)).collect();
        Self { input, layers: vec![layer], swapped: [0; 2] }
    }

    /// With biases and multipliers that no converter writes, or with an input that is not dense.
    pub fn unusual(seed: u64) -> Self {
        let (mut chain, rng) = (Self::new(seed), &mut Rng::with_seed(!seed));
        chain.swapped = pick(rng, &[[0, 0], [0, 0], [0, 1], [1, 2]]);
        let any = |rng: &mut Rng, range| {
            let usual = rng.i32(range);
            pick(rng, &[i32::MIN, i32::MAX, usual, usual, usual, usual])
        };
        for layer in chain.layers.iter_mut().filter(|_| chain.swapped == [0; 2]) {
            layer.bias.iter_mut().flatten().for_each(|bias| *bias = any(rng, i32::MIN..=i32::MAX));
            for multiplier in &mut layer.multipliers {
                // The first range brings the largest sums within a byte.
                let shifts = pick(rng, &[&(-33..=-23), &(-33..=33)]).clone();
                *multiplier = Multiplier { mantissa: any(rng, -1 << 28..=i32::MAX), shift: any(rng, shifts) };
            }
        }
        chain
    }

    /// Three or four layers, with many channels that are constant or that nothing reads.
    pub fn with_needless_channels(seed: u64) -> Self {
        let (mut chain, rng) = (Self::new(seed), &mut Rng::with_seed(!seed));
        for _ in 0..2 {
            let last = chain.layers.last().unwrap();
            chain.layers.push(Layer::new(rng, last.output, last.zero_points[1]));
        }
        for layer in &mut chain.layers {
            let ([inputs, outputs], depth) =
                ([layer.input[2], layer.output[2]], layer.weights.len() / layer.output[2]);
            let [unread, constant] =
                [inputs, outputs].map(|count| Vec::from_iter((0..count).map(|_| rng.u8(..3) == 0)));
            for (index, weight) in layer.weights.iter_mut().enumerate() {
                let is_needless = match layer.kind {
                    Kind::Depthwise => constant[index % outputs],
                    _ => unread[index % inputs] || constant[index / depth],
                };
                *weight = if is_needless { 0 } else { *weight };
            }
            // A ReLU that is never on.
            layer.bias.iter_mut().flatten().filter(|_| rng.u8(..5) == 0).for_each(|bias| *bias = -1 << 26);
        }
        chain
    }

    pub fn input_shape(&self) -> [usize; 4] {
        let mut shape = self.layers[0].input;
        shape.swap(self.swapped[0], self.swapped[1]);
        [1, shape[0], shape[1], shape[2]]
    }

    pub fn expected(&self) -> Vec<i8> {
        let ([_, columns, channels], stored) = (self.layers[0].input, self.input_shape());
        let x = (0..self.input.len()).map(|index| {
            let mut at = [index / channels / columns, index / channels % columns, index % channels];
            at.swap(self.swapped[0], self.swapped[1]);
            self.input[(at[0] * stored[2] + at[1]) * stored[3] + at[2]]
        });
        self.layers.iter().fold(x.collect(), |x, layer| layer.apply(&x))
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.layers.iter().try_for_each(|Layer { kind, input, output, size, window, zero_points, bounds, .. }| {
            write!(formatter, "{kind:?} {input:?} to {output:?}, {size:?} {window:?}, zero {zero_points:?}, {bounds:?}; ")
        })
    }
}

/// A model with the input `xN` and the output `yN` for each chain.
pub fn file(chains: &[Chain]) -> Model<'static> {
    let mut graph = Graph::new(memory(24 * chains.len() * NODE_BYTES)).unwrap();
    for (index, chain) in chains.iter().enumerate() {
        let x = graph.input(format!("x{index}").leak(), DType::I8, &chain.input_shape());
        let [a, b] = chain.swapped.map(|axis| axis as i32 + 1);
        let x = if a == b { x } else { graph.transpose(x, a, b) };
        let layers = chain.layers.iter().enumerate();
        let y = layers.fold(x, |x, (at, layer)| layer.record(&mut graph, x, &format!("chain{index}_{at}")));
        graph.output(format!("y{index}").leak(), y);
    }
    saved(&mut graph)
}

pub fn saved(graph: &mut Graph) -> Model<'static> {
    graph.status().unwrap_or_else(|_| panic!("{}", graph.error_message()));
    let writer = ModelWriter::graph(graph).unwrap();
    let bytes = memory(writer.size().unwrap());
    writer.write(bytes).unwrap();
    Model::open(bytes).unwrap()
}
