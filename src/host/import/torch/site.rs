//! One call as it is converted: its arguments as nodes and numbers, and the check of its results.

use super::{Argument, Call, operators, signal};
use crate::host::builder::Builder;
use crate::host::error::{Result, malformed, unsupported};
use crate::host::{Array, FileError};
use crate::{DType, Error};
use std::format;
use std::vec::Vec;

/// The name that stands for a call's first argument, which schemas call `self`, `input` and more.
pub(super) const FIRST: &str = "";

/// Its node is f32, with a last axis for the two parts.
const COMPLEX: &str = "complex64";

pub(super) struct Site<'a> {
    pub to: &'a mut Builder,
    pub call: &'a Call,
    pub calls: &'a [Call],
    /// The nodes of each earlier call's results.
    pub values: &'a [Vec<Option<usize>>],
    /// This call's results after the first.
    pub others: Vec<usize>,
}

/// Floats of other sizes have no ops in a graph.
fn dtype(name: &str) -> Result<DType> {
    Ok(match name {
        "float32" => DType::F32,
        "bool" => DType::Bool,
        "uint8" => DType::U8,
        "int8" => DType::I8,
        "int16" => DType::I16,
        "int32" => DType::I32,
        "int64" => DType::I64,
        _ => return Err(unsupported(format!("its result is {name}, and a graph computes in float32"))),
    })
}

impl<'a> Site<'a> {
    /// The node of each result that is read.
    pub fn convert(&mut self) -> Result<Vec<Option<usize>>> {
        let convert = operators::find(&self.call.op).ok_or_else(|| unsupported(""))?;
        let reads_complex = self.call.arguments.iter().any(|(name, _)| self.is_complex(name));
        let first = if reads_complex { signal::on_complex(self) } else { convert(self) }?;
        let mut nodes = [first].into_iter().chain(core::mem::take(&mut self.others));
        let checked =
            self.call.results.iter().enumerate().map(|(position, result)| match (result, nodes.next()) {
                (None, _) => Ok(None),
                (Some(_), None) => Err(unsupported(format!("its result {position} is read"))),
                (Some((name, shape)), Some(node)) => {
                    let (name, pair): (_, &[_]) =
                        if name == COMPLEX { ("float32", &[2]) } else { (name, &[]) };
                    let (wanted, shape, made) =
                        (dtype(name)?, [shape, pair].concat(), self.to.node(node).layout);
                    // An f32 can stand for a count or an index, but not for an integer that wraps round.
                    let suits = made.dtype() == wanted || matches!(wanted, DType::I32 | DType::I64);
                    if made.shape() != shape || !suits {
                        let found = format!("{}{:?}", made.dtype(), made.shape());
                        return Err(unsupported(format!(
                            "PyTorch gives {wanted}{shape:?}, and this would give {found}"
                        )));
                    }
                    Ok(Some(node))
                }
            });
        checked.collect()
    }

    /// Nodes in place of the results of a call that failed, so that the later calls are tried too.
    pub fn stand_ins(&mut self) -> Vec<Option<usize>> {
        let stand_in = |result: &Option<super::ResultType>| {
            let (name, shape) = result.as_ref()?;
            self.to.input("".into(), dtype(name).ok()?, shape).ok()
        };
        self.call.results.iter().map(stand_in).collect()
    }

    fn result(&self, position: usize) -> Result<&'a super::ResultType> {
        self.call
            .results
            .get(position)
            .and_then(Option::as_ref)
            .ok_or_else(|| unsupported("only its indices are read"))
    }

    pub fn result_shape(&self) -> Result<&'a [usize]> {
        Ok(&self.result(0)?.1)
    }

    pub fn result_dtype(&self) -> Result<DType> {
        dtype(&self.result(0)?.0)
    }

    /// An argument, unless it is `None` or this overload has none of that name.
    pub fn given(&self, name: &str) -> Option<&'a Argument> {
        let (_, argument) = self.call.arguments.iter().find(|(own, _)| own == name || name == FIRST)?;
        Some(argument).filter(|argument| !matches!(argument, Argument::None))
    }

    /// The call whose result an argument is.
    pub fn source(&self, name: &str) -> Option<&'a Call> {
        if let Some(&Argument::Value(call, _)) = self.given(name) { self.calls.get(call) } else { None }
    }

    /// Whether an argument is a complex tensor, or a list that has one.
    pub fn is_complex(&self, name: &str) -> bool {
        Self::items(self.call, name).iter().any(|item| {
            let &Argument::Value(call, position) = item else { return false };
            let result = self.calls.get(call).and_then(|call| call.results.get(position)?.as_ref());
            result.is_some_and(|(dtype, _)| dtype == COMPLEX)
        })
    }

    fn wrong<T>(name: &str, kind: &str) -> Result<T> {
        Err(malformed(format!("its argument {name:?} must be {kind}")))
    }

    fn node_of(&mut self, name: &str, argument: Option<&Argument>) -> Result<usize> {
        match argument {
            Some(&Argument::Number(value)) => self.to.number(value as f32),
            Some(&Argument::Value(call, position)) => {
                let node = self.values.get(call).and_then(|results| *results.get(position)?);
                node.ok_or(FileError::from(Error::NotFound))
            }
            _ => Self::wrong(name, "a tensor"),
        }
    }

    /// A tensor, in its own dtype, or a number.
    pub fn node(&mut self, name: &str) -> Result<usize> {
        self.node_of(name, self.given(name))
    }

    pub fn floats(&mut self, name: &str) -> Result<usize> {
        let node = self.node(name)?;
        self.to.floats(node)
    }

    /// The first argument, as f32.
    pub fn x(&mut self) -> Result<usize> {
        self.floats(FIRST)
    }

    pub fn optional(&mut self, name: &str) -> Result<Option<usize>> {
        self.given(name).map(|_| self.node(name)).transpose()
    }

    /// A list of tensors, or one alone. `None` stays.
    pub fn optional_nodes(&mut self, name: &str) -> Result<Vec<Option<usize>>> {
        let items = Self::items(self.call, name).iter();
        items
            .map(
                |item| {
                    if let Argument::None = item {
                        Ok(None)
                    } else {
                        self.node_of(name, Some(item)).map(Some)
                    }
                },
            )
            .collect()
    }

    pub fn nodes(&mut self, name: &str) -> Result<Vec<usize>> {
        Ok(self.optional_nodes(name)?.into_iter().flatten().collect())
    }

    fn items(call: &'a Call, name: &str) -> &'a [Argument] {
        match call.arguments.iter().find(|(own, _)| own == name || name == FIRST) {
            None | Some((_, Argument::None)) => &[],
            Some((_, Argument::List(items))) => items,
            Some((_, alone)) => core::slice::from_ref(alone),
        }
    }

    /// A list of numbers, or one alone. It is empty for `None`.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        let number = |item: &Argument| {
            if let &Argument::Number(value) = item { Ok(value) } else { Self::wrong(name, "a number") }
        };
        Self::items(self.call, name).iter().map(number).collect()
    }

    pub fn number_or(&self, name: &str, default: f64) -> Result<f64> {
        Ok(self.numbers(name)?.first().copied().unwrap_or(default))
    }

    pub fn number(&self, name: &str) -> Result<f64> {
        self.numbers(name)?.first().copied().map_or_else(|| Self::wrong(name, "a number"), Ok)
    }

    pub fn float(&self, name: &str) -> Result<f32> {
        Ok(self.number(name)? as f32)
    }

    pub fn size(&self, name: &str) -> Result<usize> {
        Ok(self.number(name)? as usize)
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.number_or(name, 0.0)? != 0.0)
    }

    pub fn axes(&self, name: &str) -> Result<Vec<i32>> {
        Ok(self.numbers(name)?.into_iter().map(|axis| axis as i32).collect())
    }

    /// The axis of `x` that an argument names.
    pub fn axis(&self, x: usize, name: &str) -> Result<usize> {
        self.to.axis(x, self.number(name)? as i32)
    }

    pub fn text(&self, name: &str) -> Option<&'a str> {
        if let Some(Argument::Text(text)) = self.given(name) { Some(text) } else { None }
    }

    pub fn array(&self, name: &str) -> Result<&'a Array> {
        if let Some(Argument::Array(array)) = self.given(name) {
            Ok(array)
        } else {
            Self::wrong(name, "an array")
        }
    }

    /// Fails if any of these arguments is set.
    pub fn refuse(&self, names: &[&str]) -> Result<()> {
        let is_set = |name: &&&str| !matches!(self.given(name), None | Some(Argument::Number(0.0)));
        names.iter().find(is_set).map_or(Ok(()), |name| Err(unsupported(format!("it has {name}"))))
    }

    /// Gives the first of the results, and keeps the others.
    pub fn give_all(&mut self, results: Vec<usize>) -> Result<usize> {
        let (&first, others) = results.split_first().ok_or_else(|| malformed("it has no result"))?;
        self.others = others.into();
        Ok(first)
    }
}
