//! The model's inputs and outputs: their names, their types and their free axes.

use super::file::{Graph, Port, dtype, shown};
use crate::host::elements::is_float;
use crate::host::error::{Result, unsupported};
use crate::{DType, MAX_RANK};
use std::collections::HashSet;
use std::format;
use std::vec::Vec;

impl Port {
    /// Each axis's length if that is fixed, and its symbol.
    fn axes(&self) -> Option<impl ExactSizeIterator<Item = (Option<usize>, &str)>> {
        let axes = &self.kind.as_ref()?.tensor.as_ref()?.shape.as_ref()?.axes;
        Some(
            axes.iter().map(|axis| (axis.length.and_then(|length| length.try_into().ok()), &axis.symbol[..])),
        )
    }

    /// The symbol of axis 0, which may be empty, if that axis is free.
    fn batch_symbol(&self) -> Option<&str> {
        self.axes()?.next().and_then(|(length, symbol)| length.is_none().then_some(symbol))
    }

    /// Its name, unless the exporter has made that up.
    pub fn chosen_name(&self) -> &str {
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_made_up = self.name.starts_with("onnx::") || is_number(self.name.trim_start_matches("input."));
        if is_made_up { "" } else { &self.name }
    }

    /// An input's dtype, where every float is f32, and its shape. `batch_symbols` stand for `batch` on any axis.
    pub fn layout(&self, batch: usize, batch_symbols: &HashSet<&str>) -> Result<(DType, Vec<usize>)> {
        let lack = |what: &str| unsupported(format!("{what} (the input \"{}\")", shown(&self.name)));
        let tensor = self.kind.as_ref().and_then(|kind| kind.tensor.as_ref());
        let dtype = dtype(tensor.ok_or_else(|| lack("sequences, maps and optionals"))?.element_type.into())?;
        let axes = self.axes().ok_or_else(|| lack("an unknown shape"))?;
        if axes.len() > MAX_RANK {
            return Err(lack(&format!("more than {MAX_RANK} axes")));
        }
        let (mut shape, mut free) = (Vec::new(), Vec::new());
        for (axis, (length, symbol)) in axes.enumerate() {
            match length {
                Some(0) => return Err(lack("empty tensors")),
                Some(length) => shape.push(length),
                None if axis == 0 || batch_symbols.contains(symbol) => shape.push(batch),
                None if symbol.is_empty() => free.push(format!("axis {axis}")),
                None => free.push(format!("axis {axis}, \"{}\",", shown(symbol))),
            }
        }
        if !free.is_empty() {
            let (free, name) = (free.join(" and "), shown(&self.name));
            return Err(unsupported(format!(
                "free axes other than the batch (export {free} of the input \"{name}\" with a fixed length)"
            )));
        }
        Ok((if is_float(dtype) { DType::F32 } else { dtype }, shape))
    }
}

pub(super) fn has_free_batch(graph: &Graph) -> bool {
    graph.inputs.iter().any(|port| port.batch_symbol().is_some())
}

pub(super) fn batch_symbols(graph: &Graph) -> HashSet<&str> {
    graph.inputs.iter().filter_map(Port::batch_symbol).filter(|symbol| !symbol.is_empty()).collect()
}
