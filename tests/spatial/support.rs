//! Operands with random strides, and a graph that gives an op's value and gradients.

use baretensor::{
    ARENA_ALIGN, DType, Descriptor, Flags, Graph, InputFlags, NODE_BYTES, Node, Tensor, TensorMut,
};
use fastrand::Rng;

/// Values in row-major order.
#[derive(Clone, Debug)]
pub struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
}

/// Every index of `shape`, in row-major order.
pub fn indices(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (0..shape.iter().product()).map(move |mut number: usize| {
        let mut index = vec![0; shape.len()];
        for (at, length) in index.iter_mut().zip(shape).rev() {
            (*at, number) = (number % length, number / length);
        }
        index
    })
}

impl Array {
    pub fn zeros(shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), values: vec![0.0; shape.iter().product()] }
    }

    pub fn of(tensor: Tensor) -> Self {
        let values = indices(tensor.shape()).map(|index| tensor.get::<f32>(&index).unwrap().into()).collect();
        Self { shape: tensor.shape().to_vec(), values }
    }

    #[track_caller]
    pub fn assert_near(&self, expected: &Self, tolerance: f64, case: &str) {
        assert_eq!(self.shape, expected.shape, "{case}");
        let scale = expected
            .values
            .iter()
            .filter(|value| value.is_finite())
            .fold(1.0, |most, value| value.abs().max(most));
        for (number, (&got, &wanted)) in self.values.iter().zip(&expected.values).enumerate() {
            let agrees = got == wanted
                || (got - wanted).abs() <= tolerance * scale
                || (got.is_nan() && wanted.is_nan());
            assert!(agrees, "{case}: element {number} is {got}, not {wanted}");
        }
    }
}

/// A tensor whose gaps hold `GAP`, so that a stray read or write shows.
#[derive(Clone)]
pub struct Operand {
    buffer: Vec<f32>,
    pub layout: Descriptor,
}

const GAP: f32 = 1e30;
/// Elements before and after the tensor.
const MARGIN: usize = 16;

impl Operand {
    /// Dense, channels-last, or with its axes shuffled, reversed, spaced out and, if `repeats`, broadcast.
    pub fn with_values(
        rng: &mut Rng,
        shape: &[usize],
        repeats: bool,
        mut value: impl FnMut(&mut Rng) -> f32,
    ) -> Self {
        let mut order: Vec<usize> = (0..shape.len()).collect();
        let style = rng.u8(..4);
        match style {
            0 | 1 => {}
            2 => order[1..].rotate_left(usize::from(shape.len() > 1)),
            _ => rng.shuffle(&mut order),
        }
        let (mut strides, mut span) = (vec![0; shape.len()], 1);
        for &axis in order.iter().rev() {
            let quirk = if style == 3 { rng.u8(..6) } else { u8::MAX };
            span += isize::from(quirk == 0);
            strides[axis] = match quirk {
                1 => -span,
                2 if repeats => 0,
                _ => span,
            };
            span *= shape[axis].max(1) as isize;
        }
        let layout = Descriptor::with_layout(DType::F32, shape, Some(&strides), Flags::NONE).unwrap();
        let mut operand = Self { buffer: vec![GAP; layout.required_bytes() / 4 + 2 * MARGIN], layout };
        for index in indices(shape) {
            let steps: isize = index.iter().zip(&strides).map(|(&at, stride)| at as isize * stride).sum();
            operand.buffer[(MARGIN + layout.offset()).strict_add_signed(steps)] = value(rng);
        }
        operand
    }

    pub fn random(rng: &mut Rng, shape: &[usize]) -> Self {
        Self::with_values(rng, shape, true, |rng| 2.0 * rng.f32() - 1.0)
    }

    pub fn view(&self) -> Tensor<'_> {
        Tensor::wrap(bytemuck::cast_slice(&self.buffer[MARGIN..]), self.layout).unwrap()
    }

    pub fn view_mut(&mut self) -> TensorMut<'_> {
        TensorMut::wrap(bytemuck::cast_slice_mut(&mut self.buffer[MARGIN..]), self.layout).unwrap()
    }

    pub fn array(&self) -> Array {
        Array::of(self.view())
    }
}

/// What `call` writes into a dirty output with random strides. It must write nothing else.
pub fn eagerly(
    rng: &mut Rng,
    shape: &[usize],
    call: impl FnOnce(&mut TensorMut) -> baretensor::Result<()>,
) -> Array {
    let mut out = Operand::with_values(rng, shape, false, |_| f32::NAN);
    call(&mut out.view_mut()).unwrap();
    let written = out.buffer.iter().filter(|&&value| value != GAP).count();
    assert_eq!(written, out.layout.len(), "a gap was written");
    out.array()
}

/// Aligned bytes that read as NaN.
pub struct Dirty(Vec<u8>, usize);

impl Dirty {
    pub fn new(bytes: usize) -> Self {
        Self(vec![0xff; bytes + ARENA_ALIGN], bytes)
    }

    pub fn for_nodes() -> Self {
        Self::new(48 * NODE_BYTES)
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        let start = self.0.as_ptr().align_offset(ARENA_ALIGN);
        &mut self.0[start..][..self.1]
    }
}

/// The value that `build` records, then the gradient of each operand, in a run that may be `training`.
pub fn differentiate<'a>(
    operands: &[&Operand],
    output_gradient: &Operand,
    training: bool,
    storage: &'a mut (Dirty, Dirty),
    build: impl FnOnce(&mut Graph<'a>, &[Node]) -> Node,
) -> Vec<Array> {
    let mut graph = Graph::new(storage.0.bytes()).unwrap();
    let flags = InputFlags::UNBATCHED | InputFlags::DIFFERENTIABLE;
    let inputs: Vec<Node> =
        operands.iter().map(|operand| graph.input_with("", &operand.layout, flags)).collect();
    let given = graph.input_with("", &output_gradient.layout, InputFlags::UNBATCHED);
    let result = build(&mut graph, &inputs);
    let entry = graph.backward(result, Some(given), training);
    let mut outputs = vec![result];
    outputs.extend(inputs.iter().map(|&input| graph.gradient(input)));
    storage.1 = Dirty::new(graph.arena_bytes().unwrap());
    graph.plan(storage.1.bytes()).unwrap();
    let mut bindings: Vec<_> =
        inputs.iter().zip(operands).map(|(&input, operand)| (input, operand.view())).collect();
    bindings.push((given, output_gradient.view()));
    let run = graph.run(entry, 1, &bindings).unwrap();
    outputs.iter().map(|&output| Array::of(run.read(output).unwrap())).collect()
}

pub fn memory() -> (Dirty, Dirty) {
    (Dirty::for_nodes(), Dirty::new(0))
}

#[track_caller]
pub fn assert_all_near(got: &[Array], expected: &[Array], tolerance: f64, case: &str) {
    for (number, array) in got.iter().enumerate() {
        array.assert_near(&expected[number], tolerance, &format!("{case}, result {number}"));
    }
}

/// How a window moves along one axis.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub length: usize,
    pub size: usize,
    pub stride: usize,
    pub padding: usize,
    pub dilation: usize,
}

impl Axis {
    /// Stands in for the height of a one-dimensional op.
    pub const UNIT: Self = Self { length: 1, size: 1, stride: 1, padding: 0, dilation: 1 };

    /// 0 if the window does not fit.
    pub fn positions(&self) -> usize {
        (self.length + 2 * self.padding)
            .checked_sub(self.dilation * (self.size - 1) + 1)
            .map_or(0, |room| room / self.stride + 1)
    }

    /// Each tap of the window at `position` that is not padding, with its index in the input.
    fn taps(self, position: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        (0..self.size).filter_map(move |tap| {
            let index = (position * self.stride + tap * self.dilation).checked_sub(self.padding)?;
            (index < self.length).then_some((tap, index))
        })
    }
}

/// For each position in row-major order: the numbers of its taps, and of their elements in one channel.
pub fn windows([down, along]: [Axis; 2]) -> Vec<Vec<(usize, usize)>> {
    let window = |position: Vec<usize>| {
        let columns = along.taps(position[1]);
        let row = move |(tap_row, row)| {
            columns
                .clone()
                .map(move |(tap, column)| (tap_row * along.size + tap, row * along.length + column))
        };
        down.taps(position[0]).flat_map(row).collect()
    };
    indices(&[down.positions(), along.positions()]).map(window).collect()
}

/// `outer` and `channels`, then `length` of each axis; the first is left out if `is_line`.
pub fn shape(
    outer: usize,
    channels: usize,
    axes: &[Axis; 2],
    is_line: bool,
    length: fn(&Axis) -> usize,
) -> Vec<usize> {
    [outer, channels].into_iter().chain(axes[usize::from(is_line)..].iter().map(length)).collect()
}
