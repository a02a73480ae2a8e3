//! Memory with guard bytes, and tensors laid out in it with chosen strides.

use super::Outcome;
use super::array::{Array, positions};
use baretensor::{ARENA_ALIGN, DType, Descriptor, Flags, Tensor, TensorMut};
use fastrand::Rng;

/// As f32 this is NaN, so a read of a guard, a gap or fresh memory shows in the result.
const DIRT: u8 = 0xff;
/// Bytes on each side. They read as a huge f32, and differ from the dirt that an overrun might copy.
const GUARD: [u8; 64] = [0x7e; 64];

#[derive(Default)]
pub struct Guarded(Vec<u8>);

pub struct Guards<'a>([&'a [u8]; 2]);

impl Guards<'_> {
    pub fn check(&self, what: &str) -> Outcome {
        if self.0 == [GUARD; 2] { Ok(()) } else { Err(format!("a write outside {what}").into()) }
    }
}

impl Guarded {
    /// Makes `bytes` dirty, aligned bytes between two guards.
    pub fn split(&mut self, bytes: usize) -> (&mut [u8], Guards<'_>) {
        self.0 = vec![DIRT; bytes + 2 * GUARD.len() + ARENA_ALIGN];
        let start = self.start();
        let (before, rest) = self.0[start - GUARD.len()..].split_at_mut(GUARD.len());
        let (inside, after) = rest[..bytes + GUARD.len()].split_at_mut(bytes);
        before.copy_from_slice(&GUARD);
        after.copy_from_slice(&GUARD);
        (inside, Guards([before, after]))
    }

    fn start(&self) -> usize {
        self.0.as_ptr().align_offset(ARENA_ALIGN) + GUARD.len()
    }

    fn inside(&self) -> std::ops::Range<usize> {
        self.start()..self.start() + self.0.len() - 2 * GUARD.len() - ARENA_ALIGN
    }
}

/// How a case's tensors lie in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Dense,
    /// Column-major.
    Permuted,
    /// Axis 1 is the innermost.
    ChannelsLast,
    /// Every stride is negative.
    Reversed,
    /// Every other element, with a gap after each row.
    Gapped,
    /// Stride 0 on each axis along which the values repeat.
    Broadcast,
    /// A different layout for each tensor.
    Mixed,
    /// Axes in a seeded order, some reversed and some gapped. If it `broadcasts`, also as `Broadcast`.
    Scrambled {
        seed: u64,
        broadcasts: bool,
    },
    /// A seeded choice for each tensor: half are dense, and the others channels-last or scrambled.
    Random(u64),
}

impl Layout {
    /// Those that take no seed.
    pub const ALL: [Self; 7] = {
        use Layout::*;
        [Dense, Permuted, ChannelsLast, Reversed, Gapped, Broadcast, Mixed]
    };

    pub fn scrambled(seed: u64) -> Self {
        Self::Scrambled { seed, broadcasts: true }
    }

    /// A layout of the same kind, with another seed for each `number`.
    pub fn reseeded(self, number: usize) -> Self {
        let mix = |seed| Rng::with_seed(Rng::with_seed(seed).u64(..) ^ number as u64).u64(..);
        match self {
            Self::Scrambled { seed, broadcasts } => Self::Scrambled { seed: mix(seed), broadcasts },
            Self::Random(seed) => Self::Random(mix(seed)),
            _ => self,
        }
    }

    /// The layout of a case's tensor number `position`.
    pub fn of(self, position: usize) -> Self {
        use Layout::*;
        match self.reseeded(position) {
            Mixed => [Dense, Reversed, Permuted, Broadcast, Gapped][position % 5],
            Random(seed) => [Dense, Dense, ChannelsLast, Self::scrambled(seed)][seed as usize % 4],
            layout => layout,
        }
    }

    /// The nearest layout that can be written.
    pub fn writable(self) -> Self {
        match self {
            Self::Broadcast => Self::Dense,
            Self::Scrambled { seed, .. } => Self::Scrambled { seed, broadcasts: false },
            _ => self,
        }
    }

    fn strides(self, array: &Array, shape: &[usize]) -> Vec<isize> {
        let mut innermost_first: Vec<_> = (0..shape.len()).rev().collect();
        match self {
            Self::Permuted => innermost_first.reverse(),
            Self::ChannelsLast => innermost_first.sort_by_key(|&axis| axis != 1),
            Self::Broadcast => innermost_first.retain(|&axis| !array.repeats_along(axis)),
            Self::Scrambled { seed, broadcasts } => return scrambled_strides(array, shape, seed, broadcasts),
            _ => {}
        }
        let gap = isize::from(self == Self::Gapped);
        let mut strides = vec![0; shape.len()];
        let mut stride = if self == Self::Reversed { -1 } else { 1 + gap };
        for axis in innermost_first {
            strides[axis] = stride;
            stride = stride * shape[axis].max(1) as isize + gap;
        }
        strides
    }
}

fn scrambled_strides(array: &Array, shape: &[usize], seed: u64, broadcasts: bool) -> Vec<isize> {
    let mut random = Rng::with_seed(seed);
    let mut axes: Vec<_> = (0..shape.len()).collect();
    random.shuffle(&mut axes);
    let (mut strides, mut span) = (vec![0; shape.len()], 1);
    for axis in axes {
        // Any stride suits a short axis or an empty array, so only some of those get 0.
        let is_free = shape[axis] == 1 || array.bytes.is_empty();
        let repeats = if is_free { random.u8(..6) == 0 } else { array.repeats_along(axis) };
        if broadcasts && repeats {
            continue;
        }
        span += isize::from(random.u8(..3) == 0);
        strides[axis] = if random.u8(..3) == 0 { -span } else { span };
        span *= shape[axis].max(1) as isize;
    }
    strides
}

/// A tensor in guarded memory of its own, which ends with its last element.
pub struct Buffer {
    memory: Guarded,
    layout: Descriptor,
    /// The same strides, on the shape at the largest batch.
    pub largest: Descriptor,
}

impl Buffer {
    pub fn new(array: &Array, layout: Layout) -> Self {
        Self::for_batch(array, layout, None)
    }

    /// Holds `array` with the strides that it would have if axis 0 had length `largest`.
    pub fn for_batch(array: &Array, layout: Layout, largest: Option<usize>) -> Self {
        let mut shape = array.shape.clone();
        shape.iter_mut().zip(largest).for_each(|(length, largest)| *length = largest);
        let strides = layout.strides(array, &shape);
        let describe =
            |shape| Descriptor::with_layout(array.dtype, shape, Some(&strides), Flags::NONE).unwrap();
        let mut buffer =
            Self { memory: Guarded::default(), layout: describe(&array.shape), largest: describe(&shape) };
        let elements = buffer.elements();
        let (inside, _) = buffer.memory.split(buffer.layout.required_bytes());
        for (element, bytes) in elements.into_iter().zip(array.bytes.chunks(array.dtype.size())) {
            inside[element].copy_from_slice(bytes);
        }
        buffer
    }

    /// It starts as a value that no case expects.
    pub fn output(dtype: DType, shape: &[usize], layout: Layout) -> Self {
        Self::new(&Array::filled(dtype, shape, 0x7d), layout.writable())
    }

    fn elements(&self) -> Vec<std::ops::Range<usize>> {
        let (layout, size) = (&self.layout, self.layout.dtype().size());
        let positions = positions(layout.shape(), layout.strides(), layout.offset());
        positions.into_iter().map(|at| at * size..(at + 1) * size).collect()
    }

    pub fn tensor(&self) -> Tensor<'_> {
        Tensor::wrap(&self.memory.0[self.memory.inside()], self.layout).unwrap()
    }

    pub fn tensor_mut(&mut self) -> TensorMut<'_> {
        let inside = self.memory.inside();
        TensorMut::wrap(&mut self.memory.0[inside], self.layout).unwrap()
    }

    /// The elements, if the guards and the gaps between elements are untouched.
    pub fn read(&self) -> Outcome<Array> {
        let (all, range) = (&self.memory.0, self.memory.inside());
        Guards([&all[range.start - GUARD.len()..range.start], &all[range.end..][..GUARD.len()]])
            .check("a tensor")?;
        let (inside, mut gaps, mut bytes) = (&all[range.clone()], all[range].to_vec(), Vec::new());
        for element in self.elements() {
            bytes.extend(&inside[element.clone()]);
            gaps[element].fill(DIRT);
        }
        if gaps.iter().any(|&byte| byte != DIRT) {
            return Err("a write between a tensor's elements".into());
        }
        Ok(Array { dtype: self.layout.dtype(), shape: self.layout.shape().to_vec(), bytes })
    }
}
