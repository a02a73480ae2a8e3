//! Each case in the table of ops goes through a file.

use crate::graphs::{self, dirty, parameter_of, values};
use crate::harness::{Array, Backend, Case, Expected, ops, vocabulary};
use crate::support::{PREDICT, TRAIN, aligned, load, save};
use baretensor::{Descriptor, Error, Graph, InputFlags, NODE_BYTES, Node, OptimizerOptions, Tensor};
use std::collections::BTreeSet;

const NAMES: [&str; 12] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];

fn dense(array: &Array) -> Tensor<'static> {
    Tensor::wrap(aligned(&array.bytes), Descriptor::new(array.dtype, &array.shape).unwrap()).unwrap()
}

impl Case {
    fn batch(&self) -> usize {
        self.batched.first().map_or(1, |&position| self.operands[position].shape[0])
    }

    /// Batched operands are inputs. The others are parameters if they have a gradient, or else frozen.
    fn operand(&self, graph: &mut Graph<'static>, position: usize, spare_rows: usize) -> Node {
        let is_in = |list: &[(usize, Expected)]| list.iter().any(|item| item.0 == position);
        let (name, array, learns) = (NAMES[position], &self.operands[position], is_in(&self.gradients));
        if is_in(&self.states) {
            return graph.state(name, parameter_of(array.floats(), &array.shape), false);
        }
        if !self.batched.contains(&position) {
            return match learns {
                true => graph.parameter(name, parameter_of(array.floats(), &array.shape)),
                false => graph.frozen(name, dense(array)),
            };
        }
        let shape = [&[array.shape[0] + spare_rows], &array.shape[1..]].concat();
        let input = graph.input_with(name, &Descriptor::new(array.dtype, &shape).unwrap(), InputFlags::NONE);
        if !learns {
            return input;
        }
        let gain = graph.parameter(format!("{name}.gain").leak(), parameter_of(vec![1.0], &[]));
        graph.mul(input, gain)
    }

    fn record(&self, spare_rows: usize) -> Graph<'static> {
        let mut graph = Graph::new(dirty(96 * NODE_BYTES)).unwrap();
        let operands: Vec<_> =
            (0..self.operands.len()).map(|position| self.operand(&mut graph, position, spare_rows)).collect();
        let result = vocabulary::record(&self.op, &mut graph, &operands, &self.arguments);
        // Some ops can return an operand, and a leaf has a name already.
        let copy = graph.cast(result);
        graph.output("result", copy);
        if !self.gradients.is_empty() {
            let wave = graph.sin(result);
            let loss = graph.sum(wave, &[], false);
            graph.adam(loss, &OptimizerOptions::new(1e-3));
        }
        graphs::plan(&mut graph);
        graph
    }

    fn run(&self, graph: &mut Graph, entry: Node, read: Node) -> Result<Vec<f32>, Error> {
        let inputs: Vec<_> = (self.batched.iter())
            .filter_map(|&position| {
                Some((graph.find(NAMES[position]).ok()?, dense(&self.operands[position])))
            })
            .collect();
        let batch = if inputs.is_empty() { 1 } else { self.batch() };
        graph.run(entry, batch, &inputs).map(|run| values(run.read(read).unwrap()))
    }

    fn step(&self, graph: &mut Graph) -> Result<Vec<u32>, Error> {
        let (step, loss) = graph.step_and_loss()?;
        self.run(graph, step, loss).map(graphs::bits)
    }
}

fn cases() -> impl Iterator<Item = Case> {
    ops::table().into_iter().filter(|case| case.variant != "repeated")
}

#[test]
fn each_op_trains_on_to_the_same_bits() {
    let (mut differentiable, mut trained) = (BTreeSet::new(), BTreeSet::new());
    for case in cases() {
        let mut original = case.record(0);
        if case.step(&mut original) != Err(Error::NoOptimizer) {
            differentiable.insert(case.op.clone());
        }
        let mut loaded = load(save(&mut original), &TRAIN);
        let loss = case.step(&mut original);
        assert_eq!(case.step(&mut loaded), loss, "{case}");
        assert!(save(&mut loaded).as_bytes() == save(&mut original).as_bytes(), "{case}");
        trained.extend(loss.ok().map(|_| case.op.clone()));
    }
    assert_eq!(trained, differentiable);
    // The others stop a gradient, compare or find an index.
    assert!(trained.len() + 3 >= vocabulary::names().len());
}

#[test]
fn each_op_loaded_with_a_lower_batch_predicts_as_pytorch_does() {
    let mut checked = 0;
    for case in cases() {
        // The table holds the result of a training run.
        if !case.states.is_empty() {
            continue;
        }
        let is_lowered = !case.batched.is_empty() && !case.cuts_batch;
        let model = save(&mut case.record(if is_lowered { 2 } else { 0 }));
        let mut loaded = load(model, &if is_lowered { PREDICT.batch(case.batch()) } else { PREDICT });
        let result = loaded.find("result").unwrap();
        let values = case.run(&mut loaded, result, result).unwrap();
        let actual = Array::from_fn(loaded.descriptor(result).unwrap().shape(), |at| values[at]);
        case.result.require(&actual, Backend::CPU.tolerance, &case.to_string()).unwrap();
        checked += usize::from(is_lowered);
    }
    assert!(checked > 200);
}
