//! One op case in one graph.

use super::array::Array;
use super::memory::{Buffer, Layout};
use super::{Backend, Case, Expected, Outcome, explained, value_of, vocabulary, with_graph};
use baretensor::{DType, Error, Graph, InputFlags, NODE_BYTES, Node, Parameter, Run};

#[derive(Debug)]
pub struct Trial {
    pub layout: Layout,
    /// How much larger the largest batch is than the batch that runs.
    pub spare_rows: usize,
    /// Copies f32 operands and the result's gradient into the arena first.
    pub in_arena: bool,
    /// The one operand that is differentiable, if not all are.
    pub only: Option<usize>,
}

/// The result's gradient, as an input.
struct Seed {
    buffer: Buffer,
    /// The result's batch axis and shape. An input has its batch first, so views must move it there.
    moved: Option<(usize, Vec<isize>)>,
    flags: InputFlags,
}

struct Nodes {
    /// The operands, then the seed.
    leaves: Vec<Node>,
    result: Node,
    backward: Option<Node>,
    gradients: Vec<Node>,
}

impl Trial {
    pub fn new(layout: Layout) -> Self {
        Self { layout, spare_rows: 0, in_arena: false, only: None }
    }

    fn gradients<'c>(&self, case: &'c Case) -> impl Iterator<Item = &'c (usize, Expected)> {
        case.gradients.iter().filter(|(position, _)| self.only.is_none_or(|only| only == *position))
    }

    fn staged(&self, graph: &mut Graph, leaf: Node, dtype: DType) -> Node {
        if self.in_arena && dtype == DType::F32 { graph.cast(leaf) } else { leaf }
    }

    fn record_forward<'a>(&self, graph: &mut Graph<'a>, case: &Case, operands: &[Operand<'a>]) -> Nodes {
        let (mut leaves, mut staged) = (Vec::new(), Vec::new());
        for (position, operand) in operands.iter().enumerate() {
            let leaf = match operand {
                Operand::State(state) => graph.state("", *state, false),
                Operand::Input(buffer) => {
                    let mut flags = if case.batched.contains(&position) {
                        InputFlags::NONE
                    } else {
                        InputFlags::UNBATCHED
                    };
                    if self.gradients(case).any(|gradient| gradient.0 == position) {
                        flags = flags | InputFlags::DIFFERENTIABLE;
                    }
                    graph.input_with("", &buffer.largest, flags)
                }
            };
            leaves.push(leaf);
            staged.push(match operand {
                Operand::State(_) => leaf,
                Operand::Input(buffer) => self.staged(graph, leaf, buffer.largest.dtype()),
            });
        }
        let result = vocabulary::record(&case.op, graph, &staged, &case.arguments);
        Nodes { leaves, result, backward: None, gradients: Vec::new() }
    }

    fn record_backward(&self, graph: &mut Graph, case: &Case, seed: &Seed, nodes: &mut Nodes) {
        let leaf = graph.input_with("seed", &seed.buffer.largest, seed.flags);
        nodes.leaves.push(leaf);
        let mut gradient = self.staged(graph, leaf, DType::F32);
        if let Some((axis, shape)) = &seed.moved {
            gradient = graph.reshape(gradient, shape);
            gradient = graph.transpose(gradient, 0, *axis as i32);
        }
        nodes.backward = Some(graph.backward(nodes.result, Some(gradient), case.training));
        nodes.gradients =
            self.gradients(case).map(|gradient| graph.gradient(nodes.leaves[gradient.0])).collect();
    }

    /// Lays `values` out as the gradient of a result that has shape `full` at the largest batch.
    fn seed(&self, values: &Array, full: &[usize], batch: usize, layout: Layout) -> Seed {
        let largest = batch + self.spare_rows;
        let whole =
            |array| Seed { buffer: Buffer::new(array, layout), moved: None, flags: InputFlags::UNBATCHED };
        let Some(axis) = (0..full.len()).find(|&axis| full[axis] != values.shape[axis]) else {
            return whole(values);
        };
        if full[axis] * batch != values.shape[axis] * largest {
            // The op cannot follow a short batch, so no run should get as far as this gradient.
            return whole(&Array::filled(DType::F32, full, 0));
        }
        let mut rows = values.with_axis_first(axis);
        let mut shape: Vec<_> = rows.shape.iter().map(|&length| length as isize).collect();
        shape[0] = full[axis] as isize;
        let moved = (axis != 0 || full[0] != largest).then_some((axis, shape));
        if moved.is_some() {
            rows.shape.splice(..1, [batch, full[axis] / largest]);
        }
        Seed { buffer: Buffer::for_batch(&rows, layout, Some(largest)), moved, flags: InputFlags::NONE }
    }

    pub fn check(&self, backend: &Backend, case: &Case) -> Outcome {
        let batch = case.batched.first().map_or(1, |&position| case.operands[position].shape[0]);
        let is_state = |position| case.states.iter().any(|state| state.0 == position);
        let lay_out = |(position, array)| match self.layout.of(position) {
            layout if is_state(position) => Buffer::new(array, layout.writable()),
            layout => Buffer::for_batch(
                array,
                layout,
                case.batched.contains(&position).then_some(batch + self.spare_rows),
            ),
        };
        let mut buffers: Vec<_> = case.operands.iter().enumerate().map(lay_out).collect();
        let operands: Vec<_> = (buffers.iter_mut().enumerate())
            .map(|(position, buffer)| match is_state(position) {
                true => Operand::State(Parameter::new(buffer.tensor_mut())),
                false => Operand::Input(buffer),
            })
            .collect();
        if self.run(backend, case, &operands, batch)? {
            for (position, expected) in &case.states {
                expected.require(
                    &buffers[*position].read()?,
                    backend.tolerance,
                    &format!("state {position}"),
                )?;
            }
        }
        Ok(())
    }

    fn compare(&self, backend: &Backend, case: &Case, run: &Run, nodes: &Nodes, entry: Node) -> Outcome {
        let require = |node, expected: &Expected, what: &str| {
            expected.require(&value_of(run, node, &expected.0.shape, what)?, backend.tolerance, what)
        };
        require(nodes.result, &case.result, "result")?;
        let computed = nodes.gradients.iter().filter(|_| Some(entry) == nodes.backward);
        computed.zip(self.gradients(case)).try_for_each(|(&node, (position, expected))| {
            require(node, expected, &format!("gradient {position}"))
        })
    }

    /// Returns false if the graph refused a short batch, and may.
    fn run(&self, backend: &Backend, case: &Case, operands: &[Operand], batch: usize) -> Outcome<bool> {
        let mut storage = super::memory::Guarded::default();
        let mut probe = Graph::new(storage.split(32 * NODE_BYTES).0)?;
        let result = self.record_forward(&mut probe, case, operands).result;
        let full = explained(probe.descriptor(result), &probe)?;
        let seed_layout = self.layout.of(operands.len());
        let seed = case.seed.as_ref().map(|values| self.seed(values, full.shape(), batch, seed_layout));
        let mut memory = Default::default();
        let record = |graph: &mut _| {
            let mut nodes = self.record_forward(graph, case, operands);
            seed.iter().for_each(|seed| self.record_backward(graph, case, seed, &mut nodes));
            nodes
        };
        with_graph(backend, record, &mut memory, |graph, nodes| {
            let buffers =
                operands.iter().map(Operand::buffer).chain([seed.as_ref().map(|seed| &seed.buffer)]);
            let inputs: Vec<_> = nodes
                .leaves
                .iter()
                .zip(buffers)
                .filter_map(|(&leaf, buffer)| Some((leaf, buffer?.tensor())))
                .collect();
            // An op with states gives another result when it predicts than when it trains.
            let predicts = (case.states.is_empty() || !case.training).then_some(nodes.result);
            for entry in predicts.into_iter().chain(nodes.backward) {
                match graph
                    .run(entry, batch, &inputs)
                    .map(|run| self.compare(backend, case, &run, &nodes, entry))
                {
                    Err(Error::Batch) if case.cuts_batch && self.spare_rows > 0 => return Ok(false),
                    outcome => explained(outcome, graph)??,
                }
            }
            explained((backend.fetch)(graph), graph).map(|()| true)
        })
    }
}

enum Operand<'a> {
    Input(&'a Buffer),
    State(Parameter<'a>),
}

impl<'a> Operand<'a> {
    fn buffer(&self) -> Option<&'a Buffer> {
        if let Self::Input(buffer) = self { Some(buffer) } else { None }
    }
}
