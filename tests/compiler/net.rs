//! Writing small model files, and compiling them.

use crate::graphs::{dirty, noise, parameter, parameter_of, tensor, tensor_of};
use baretensor::exchange::compiler::{CompileOptions, Program, Sources, TrainingOptions};
use baretensor::format::Model;
use baretensor::ops::ConvOptions;
use baretensor::{DType, Descriptor, Graph, InputFlags, NODE_BYTES, Node, OptimizerOptions};

pub type Net = Graph<'static>;

/// The file of the graph that `record` makes.
pub fn file<T>(record: impl FnOnce(&mut Net) -> T) -> Model<'static> {
    file_of(192, record)
}

pub fn file_of<T>(nodes: usize, record: impl FnOnce(&mut Net) -> T) -> Model<'static> {
    let mut graph = Graph::new(dirty(nodes * NODE_BYTES)).unwrap();
    record(&mut graph);
    graph.status().unwrap_or_else(|_| panic!("{}", graph.error_message()));
    crate::files::save(&mut graph)
}

fn seed_of(name: &str) -> u64 {
    name.bytes().fold(0, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()))
}

/// Leaves whose values follow from their names, and short forms of common calls.
pub trait Layers {
    fn floats(&mut self, name: &'static str, shape: &[usize]) -> Node;
    fn unbatched(&mut self, name: &'static str, dtype: DType, shape: &[usize]) -> Node;
    fn trained(&mut self, name: &'static str, shape: &[usize]) -> Node;
    fn constant(&mut self, name: &'static str, shape: &[usize]) -> Node;
    /// A frozen tensor that suits a variance.
    fn positive(&mut self, name: &'static str, length: usize) -> Node;
    fn recurrent(&mut self, name: &'static str, shape: &[usize], batched: bool) -> Node;
    /// A batch norm that learns, with the states `NAME.mean` and `NAME.variance`.
    fn normalized(&mut self, name: &str, x: Node, affine: [Option<Node>; 2]) -> Node;
    /// A convolution that keeps the length, for a kernel of 3.
    fn convolved(&mut self, x: Node, weight: Node, bias: Option<Node>) -> Node;
    /// The mean square, which is a loss for any value.
    fn energy(&mut self, x: Node) -> Node;
    fn descend(&mut self, loss: Node) -> Node;
}

impl Layers for Net {
    fn floats(&mut self, name: &'static str, shape: &[usize]) -> Node {
        self.input(name, DType::F32, shape)
    }

    fn unbatched(&mut self, name: &'static str, dtype: DType, shape: &[usize]) -> Node {
        self.input_with(name, &Descriptor::new(dtype, shape).unwrap(), InputFlags::UNBATCHED)
    }

    fn trained(&mut self, name: &'static str, shape: &[usize]) -> Node {
        self.parameter(name, parameter(seed_of(name), shape))
    }

    fn constant(&mut self, name: &'static str, shape: &[usize]) -> Node {
        self.frozen(name, tensor(seed_of(name), shape))
    }

    fn positive(&mut self, name: &'static str, length: usize) -> Node {
        let values = noise(seed_of(name), length).into_iter().map(|value| value + 1.5);
        self.frozen(name, tensor_of(values.collect(), &[length]))
    }

    fn recurrent(&mut self, name: &'static str, shape: &[usize], batched: bool) -> Node {
        self.state(name, parameter(seed_of(name), shape), batched)
    }

    fn normalized(&mut self, name: &str, x: Node, [weight, bias]: [Option<Node>; 2]) -> Node {
        let channels = self.descriptor(x).unwrap().shape()[1];
        let [mean, variance] = [("mean", 0.1), ("variance", 1.5)].map(|(part, value)| {
            self.state(
                format!("{name}.{part}").leak(),
                parameter_of(vec![value; channels], &[channels]),
                false,
            )
        });
        self.batch_norm(x, mean, variance, weight, bias, 0.1, 0.01)
    }

    fn convolved(&mut self, x: Node, weight: Node, bias: Option<Node>) -> Node {
        self.conv1d(x, weight, bias, ConvOptions::new().padding([1]))
    }

    fn energy(&mut self, x: Node) -> Node {
        let square = self.mul(x, x);
        self.mean(square, &[], false)
    }

    fn descend(&mut self, loss: Node) -> Node {
        self.sgd(loss, &OptimizerOptions::new(0.05))
    }
}

pub type Optimize = fn(&Net, Node, &OptimizerOptions) -> Node;

/// One for each kind of update. Adam's epsilon is raised, or a gradient that is only rounding would take a whole step.
pub fn optimizers() -> [(Optimize, OptimizerOptions); 4] {
    let mut options = [OptimizerOptions::new(0.02); 4];
    let [sgd, momentum, adam, adamw] = &mut options;
    (sgd.weight_decay, momentum.momentum) = (0.1, 0.9);
    (adam.epsilon, adamw.epsilon, adamw.weight_decay, adamw.beta1) = (0.01, 0.01, 0.2, 0.8);
    [(Graph::sgd, *sgd), (Graph::sgd, *momentum), (Graph::adam, *adam), (Graph::adamw, *adamw)]
}

pub fn predicting() -> CompileOptions {
    CompileOptions::default()
}

pub fn training() -> CompileOptions {
    training_with(TrainingOptions::default())
}

pub fn training_with(options: TrainingOptions) -> CompileOptions {
    CompileOptions { training: Some(options), ..CompileOptions::default() }
}

pub fn without_passes(options: &CompileOptions) -> CompileOptions {
    CompileOptions { without_passes: true, ..options.clone() }
}

pub fn at_batch(batch: usize, options: CompileOptions) -> CompileOptions {
    CompileOptions { batch: Some(batch), ..options }
}

#[track_caller]
pub fn compile(file: Model, options: &CompileOptions) -> Program {
    Program::compile(&file, options).map_err(|error| error.to_string()).unwrap()
}

#[track_caller]
pub fn assert_refused(file: Model, options: &CompileOptions, cause: &str) {
    let message = Program::compile(&file, options).err().expect("it is refused").to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}

/// The kernel of each step, as the comments of the generated C name it.
pub fn kernels(program: &Program) -> Vec<String> {
    let (_, source) = Sources::new(program, "net", false).unwrap().c().remove(1);
    let kernel =
        |line: &str| Some(line.strip_prefix("    /* ")?.strip_suffix(" */")?.rsplit_once(": ")?.1.into());
    source.lines().filter_map(kernel).collect()
}
