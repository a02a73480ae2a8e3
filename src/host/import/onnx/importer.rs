//! The walk over a graph, and the value that stands for each of its names.

use super::constant::{Budget, Constant};
use super::file::{External, Graph, Model, Node, Port, Tensor, shown};
use super::operators::Convert;
use super::ports;
use super::support::Lacks;
use super::values::Value;
use crate::host::FileError;
use crate::host::builder::Builder;
use crate::host::error::{Result, malformed, unsupported};
use crate::host::model::HostModel;
use crate::{Error, MAX_RANK};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

#[derive(Clone)]
enum Binding<'a> {
    /// An initialiser that nothing has read yet.
    Stored(&'a Tensor),
    Value(Value),
    /// It follows from something that we lack.
    Unknown,
}

pub(super) struct Importer<'a> {
    pub builder: Builder,
    pub budget: Budget,
    /// For each node that is the error function of another over √2, that other.
    pub gaussians: HashMap<usize, usize>,
    /// A digest of the folded integers that the model computes with, if there are any.
    pub lengths: Option<DefaultHasher>,
    external: &'a External,
    bindings: HashMap<&'a str, Binding<'a>>,
    /// How often each name is read, and how many of those reads are still to come.
    reads: HashMap<&'a str, [usize; 2]>,
    lacks: Lacks,
}

impl<'a> Importer<'a> {
    /// Also gives the digest of `lengths`.
    pub fn run(model: &'a Model, external: &'a External, batch: usize) -> Result<(HostModel, Option<u64>)> {
        let (graph, bytes) = (&model.graph, model.bytes + external.bytes);
        let mut reads = HashMap::<_, [usize; 2]>::new();
        for name in
            graph.nodes.iter().flat_map(Node::reads).chain(graph.outputs.iter().map(|port| &*port.name))
        {
            reads.entry(name).or_default().iter_mut().for_each(|count| *count += 1);
        }
        let mut importer = Self {
            builder: Builder::new(bytes, batch),
            budget: Budget::new(bytes),
            gaussians: HashMap::new(),
            lengths: None,
            external,
            bindings: HashMap::new(),
            reads,
            lacks: Lacks::of(graph, model.opset),
        };
        let outcome = importer.import(graph, batch);
        // What is lacking may well be the cause of any other error.
        importer.lacks.require_none().and(outcome)?;
        Ok((importer.builder.into_model()?, importer.lengths.map(|digest| digest.finish())))
    }

    fn import(&mut self, graph: &'a Graph, batch: usize) -> Result<()> {
        if graph.outputs.is_empty() {
            return Err(malformed("the model has no output"));
        }
        let (input_names, symbols) = (self.name_ports(&graph.inputs, "input"), ports::batch_symbols(graph));
        let output_names = self.name_ports(&graph.outputs, "output");
        for (port, name) in graph.inputs.iter().zip(input_names) {
            let binding = match port.layout(batch, &symbols) {
                Ok((dtype, shape)) => {
                    let id = self.builder.input(name, dtype, &shape);
                    let id = id.map_err(|error| error.in_tensor(&shown(&port.name)))?;
                    Binding::Value(id.into())
                }
                Err(lack) => {
                    self.lacks.add(lack);
                    Binding::Unknown
                }
            };
            self.bind(&port.name, binding)?;
        }
        self.walk(graph, true)?;
        for (port, name) in graph.outputs.iter().zip(output_names) {
            let node = self.value(&port.name).and_then(|value| self.node(&value));
            node.and_then(|node| self.builder.output(name, node))
                .map_err(|error| error.within(&format!("the output \"{}\"", shown(&port.name))))?;
        }
        Ok(())
    }

    fn name_ports(&mut self, ports: &[Port], side: &str) -> Vec<String> {
        ports.iter().map(|port| self.builder.names.keep(port.chosen_name(), side)).collect()
    }

    /// With `frees`, a constant is dropped after its last read.
    fn walk(&mut self, graph: &'a Graph, frees: bool) -> Result<()> {
        for tensor in &graph.initializers {
            self.bind(&tensor.name, Binding::Stored(tensor))?;
        }
        for node in &graph.nodes {
            self.step(node).map_err(|error| {
                let name = [&node.name].into_iter().chain(&node.outputs).find(|name| !name.is_empty());
                error.within(&format!("{} \"{}\"", shown(&node.op), shown(name.map_or("", |name| name))))
            })?;
            for name in node.reads().into_iter().filter(|_| frees) {
                if let Some([_, left]) = self.reads.get_mut(name) {
                    *left -= 1;
                    if *left == 0 {
                        self.bindings.insert(name, Binding::Unknown);
                    }
                }
            }
        }
        Ok(())
    }

    /// Converts a node. If something is lacking, its results are unknown and the walk goes on, to find the rest.
    fn step(&mut self, node: &'a Node) -> Result<()> {
        let is_unknown = |name: &&str| matches!(self.bindings.get(name), Some(Binding::Unknown));
        let can_start = !node.reads().iter().any(is_unknown);
        let outcome = self.lacks.converter(node).filter(|_| can_start).map(|convert| match convert {
            Convert::One(convert) => convert(self, node).map(|value| vec![Some(value)]),
            Convert::Several(convert) => convert(self, node),
        });
        let results = match outcome.transpose() {
            Err(error) if error.kind() == Error::MissingOp => {
                self.lacks.add_to(node, error);
                None
            }
            results => results?,
        };
        for (position, name) in node.outputs.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let binding = match results.as_ref().map(|results| results.get(position).cloned().flatten()) {
                Some(Some(Value::Constant(constant))) => Binding::Value(constant.named(name).into()),
                Some(Some(value)) => Binding::Value(value),
                Some(None) if self.read_count(name) != 0 => {
                    self.lacks.add_to(node, format!("output {position}"));
                    Binding::Unknown
                }
                _ => Binding::Unknown,
            };
            self.bind(name, binding)?;
        }
        Ok(())
    }

    /// The outputs of a graph within a node. Its names end with it.
    pub fn inline(&mut self, graph: &'a Graph) -> Result<Vec<Option<Value>>> {
        self.walk(graph, false)?;
        self.lacks.require_none().map_err(|_| unsupported("a branch with something lacking"))?;
        let results = graph.outputs.iter().map(|port| self.value(&port.name).map(Some)).collect();
        let written = graph.nodes.iter().flat_map(|node| &node.outputs);
        for name in written.chain(graph.initializers.iter().map(|tensor| &tensor.name)) {
            self.bindings.remove(&name[..]);
        }
        results
    }

    fn bind(&mut self, name: &'a str, binding: Binding<'a>) -> Result<()> {
        match self.bindings.insert(name, binding) {
            Some(_) => Err(fault(name, "it is written twice")),
            None => Ok(()),
        }
    }

    fn value(&mut self, name: &'a str) -> Result<Value> {
        match self.bindings.get(name).cloned() {
            Some(Binding::Value(value)) => Ok(value),
            Some(Binding::Stored(tensor)) => {
                let value = Value::from(self.read(tensor)?.named(name));
                self.bindings.insert(name, Binding::Value(value.clone()));
                Ok(value)
            }
            _ => Err(fault(name, "it is read before any node writes it")),
        }
    }

    pub fn read(&mut self, tensor: &Tensor) -> Result<Constant> {
        let array = tensor.array(self.external)?;
        // Any number of tensors may share the same external bytes.
        self.budget.spend(if tensor.is_external { array.as_bytes().len() } else { 0 })?;
        Ok(array.into())
    }

    pub fn read_count(&self, name: &str) -> usize {
        self.reads.get(name).map_or(0, |[all, _]| *all)
    }

    pub fn optional(&mut self, node: &'a Node, position: usize) -> Result<Option<Value>> {
        node.inputs.get(position).filter(|name| !name.is_empty()).map(|name| self.value(name)).transpose()
    }

    pub fn input(&mut self, node: &'a Node, position: usize) -> Result<Value> {
        self.optional(node, position)?.ok_or_else(|| malformed(format!("it needs an input {position}")))
    }

    /// All of them, and at least one.
    pub fn inputs(&mut self, node: &'a Node) -> Result<Vec<Value>> {
        (0..node.inputs.len().max(1)).map(|position| self.input(node, position)).collect()
    }

    /// An input that is f32, as a node.
    pub fn operand(&mut self, node: &'a Node, position: usize) -> Result<usize> {
        let value = self.input(node, position)?;
        self.float(&value)
    }

    pub fn optional_operand(&mut self, node: &'a Node, position: usize) -> Result<Option<usize>> {
        self.optional(node, position)?.map(|value| self.float(&value)).transpose()
    }

    /// An input that must be a constant. `role` is for the message.
    pub fn setting(&mut self, node: &'a Node, position: usize, role: &str) -> Result<Option<Constant>> {
        match self.optional(node, position)? {
            Some(Value::Node(_)) => Err(unsupported(format!("{role} not constant"))),
            Some(Value::Constant(constant)) => Ok(Some(constant)),
            None => Ok(None),
        }
    }

    /// The integers of such an input, or else of the attribute `role`, where older opsets had them.
    pub fn list(&mut self, node: &'a Node, position: usize, role: &str) -> Result<Option<Vec<i64>>> {
        match self.setting(node, position, role)? {
            Some(constant) => self.budget.integers(&constant).map(Some),
            None => Ok(node.integers(role)?.map(Vec::from)),
        }
    }

    /// Such a list that must be there, with at most two integers for each axis.
    pub fn short_list(&mut self, node: &'a Node, position: usize, role: &str) -> Result<Vec<i64>> {
        match self.list(node, position, role)? {
            Some(list) if list.len() > 2 * MAX_RANK => Err(unsupported(format!("more than {MAX_RANK} axes"))),
            list => list.ok_or_else(|| malformed(format!("it needs {role}"))),
        }
    }

    /// Such an input that has one element.
    pub fn number(&mut self, node: &'a Node, position: usize, role: &str) -> Result<Option<f64>> {
        let Some(constant) = self.setting(node, position, role)? else { return Ok(None) };
        match self.budget.numbers(&constant)?[..] {
            [number] => Ok(Some(number)),
            _ => Err(malformed(format!("{role} must be one number"))),
        }
    }
}

fn fault(name: &str, cause: &str) -> FileError {
    malformed(cause).in_tensor(&shown(name))
}
