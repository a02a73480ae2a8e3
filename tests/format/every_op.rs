//! Each case in the table of ops goes through a file.

use crate::array::{Array, Tolerance};
use crate::fixture::{Fixture, items, size, text};
use crate::graphs::{self, dirty, parameter_of, values};
use crate::support::{PREDICT, TRAIN, aligned, load, save};
use crate::vocabulary::{self, Arguments};
use baretensor::{Descriptor, Error, Graph, InputFlags, NODE_BYTES, Node, OptimizerOptions, Tensor};
use serde_json::Value;
use std::collections::BTreeSet;

const NAMES: [&str; 12] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];

struct Case<'f> {
    row: &'f Value,
    operands: Vec<Array>,
    result: Array,
}

fn dense(array: &Array) -> Tensor<'static> {
    Tensor::wrap(aligned(&array.bytes), Descriptor::new(array.dtype, &array.shape).unwrap()).unwrap()
}

impl Case<'_> {
    fn lists(&self, list: &str, position: usize) -> bool {
        items(&self.row[list]).iter().any(|item| size(item.get(0).unwrap_or(item)) == position)
    }

    fn batch(&self) -> usize {
        items(&self.row["batched"]).first().map_or(1, |position| self.operands[size(position)].shape[0])
    }

    /// Batched operands are inputs. The others are parameters if they have a gradient, or else frozen.
    fn operand(&self, graph: &mut Graph<'static>, position: usize, spare_rows: usize) -> Node {
        let (name, array, learns) =
            (NAMES[position], &self.operands[position], self.lists("gradients", position));
        if self.lists("states", position) {
            return graph.state(name, parameter_of(array.floats(), &array.shape), false);
        }
        if !self.lists("batched", position) {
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
        let arguments = Arguments(items(&self.row["arguments"]).to_vec());
        let result = vocabulary::record(&text(&self.row["op"]), &mut graph, &operands, &arguments);
        // Some ops can return an operand, and a leaf has a name already.
        let copy = graph.cast(result);
        graph.output("result", copy);
        if !items(&self.row["gradients"]).is_empty() {
            let wave = graph.sin(result);
            let loss = graph.sum(wave, &[], false);
            graph.adam(loss, &OptimizerOptions::new(1e-3));
        }
        graphs::plan(&mut graph);
        graph
    }

    fn run(&self, graph: &mut Graph, entry: Node, read: Node) -> Result<Vec<f32>, Error> {
        let batched = items(&self.row["batched"]).iter().map(size);
        let inputs: Vec<_> = batched
            .filter_map(|position| Some((graph.find(NAMES[position]).ok()?, dense(&self.operands[position]))))
            .collect();
        let batch = if inputs.is_empty() { 1 } else { self.batch() };
        graph.run(entry, batch, &inputs).map(|run| values(run.read(read).unwrap()))
    }

    fn step(&self, graph: &mut Graph) -> Result<Vec<u32>, Error> {
        let (step, loss) = graph.step_and_loss()?;
        self.run(graph, step, loss).map(graphs::bits)
    }
}

fn each_case(check: &mut dyn FnMut(&Case)) {
    let fixture = Fixture::read("graph_ops");
    for row in fixture.records.iter().filter(|row| row["variant"] != "repeated") {
        check(&Case {
            row,
            operands: fixture.arrays(&row["operands"]),
            result: fixture.array(&row["result"]),
        });
    }
}

#[test]
fn each_op_trains_on_to_the_same_bits() {
    let (mut differentiable, mut trained) = (BTreeSet::new(), BTreeSet::new());
    each_case(&mut |case| {
        let mut original = case.record(0);
        if case.step(&mut original) != Err(Error::NoOptimizer) {
            differentiable.insert(text(&case.row["op"]));
        }
        let mut loaded = load(save(&mut original), &TRAIN);
        let loss = case.step(&mut original);
        assert_eq!(case.step(&mut loaded), loss, "{}", case.row);
        assert!(save(&mut loaded).as_bytes() == save(&mut original).as_bytes(), "{}", case.row);
        trained.extend(loss.ok().map(|_| text(&case.row["op"])));
    });
    assert_eq!(trained, differentiable);
    assert!(trained.len() + 1 >= vocabulary::names().len());
}

#[test]
fn each_op_loaded_with_a_lower_batch_predicts_as_pytorch_does() {
    let mut checked = 0;
    each_case(&mut |case| {
        // The table holds the result of a training run.
        if !items(&case.row["states"]).is_empty() {
            return;
        }
        let is_lowered = !items(&case.row["batched"]).is_empty() && case.row["cuts_batch"] != true;
        let model = save(&mut case.record(if is_lowered { 2 } else { 0 }));
        let mut loaded = load(model, &if is_lowered { PREDICT.batch(case.batch()) } else { PREDICT });
        let result = loaded.find("result").unwrap();
        assert_eq!(loaded.descriptor(result).unwrap().shape(), case.result.shape, "{}", case.row);
        let (actual, tolerance) =
            (case.run(&mut loaded, result, result).unwrap(), Tolerance { relative: 1e-5, absolute: 2e-6 });
        let agrees = actual
            .iter()
            .zip(case.result.floats())
            .all(|(&actual, expected)| tolerance.accepts(actual, expected));
        assert!(agrees, "{}", case.row);
        checked += usize::from(is_lowered);
    });
    assert!(checked > 200);
}
