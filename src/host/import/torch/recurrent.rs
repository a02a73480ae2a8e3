//! `nn.LSTM`, `nn.GRU` and `nn.RNN`, and their cells.

use super::site::Site;
use crate::graph::Code;
use crate::host::builder::compose::{Cell, RecurrentLayer};
use crate::host::error::{Result, unsupported};
use std::vec::Vec;

/// A first state, `[batch, units]`, as a layer takes it: none for zeros, and one row if every sample has the same.
fn initial(site: &mut Site, state: Option<usize>) -> Result<Option<usize>> {
    let Some(state) = state else { return Ok(None) };
    let (source, units) = (site.to.unrepeated(state), site.to.shape(state)[1]);
    let node = site.to.node(source);
    if node.code() == Code::Scalar && node.attributes.0[0] == 0 {
        Ok(None)
    } else if site.to.rank(source) < 2 || site.to.shape(source)[0] == 1 {
        site.to.broadcast(source, &[1, units]).map(Some)
    } else {
        Ok(Some(state))
    }
}

/// `tensors` are the two weights, and the two biases if there are any.
fn layer(
    site: &mut Site,
    cell: Cell,
    tensors: &[usize],
    states: &[usize],
    reverse: bool,
) -> Result<RecurrentLayer> {
    Ok(RecurrentLayer {
        cell,
        weight_ih: tensors[0],
        weight_hh: tensors[1],
        bias_ih: tensors.get(2).copied(),
        bias_hh: tensors.get(3).copied(),
        initial_hidden: initial(site, states.first().copied())?,
        initial_cell: initial(site, states.get(1).copied())?,
        reverse,
    })
}

/// Gives the sequence, then the last hidden states, then an LSTM's last cell states.
pub(super) fn layers(site: &mut Site, cell: Cell) -> Result<usize> {
    let (mut x, tensors, states) = (site.x()?, site.nodes("params")?, site.nodes("hx")?);
    let (count, directions) = (site.size("num_layers")?, 1 + usize::from(site.flag("bidirectional")?));
    let each = if site.flag("has_biases")? { 4 } else { 2 };
    if site.given("batch_sizes").is_some() || tensors.len() != count * directions * each {
        return Err(unsupported("it has a packed sequence or a projection"));
    }
    let order = if site.flag("batch_first")? { [0, 1, 2] } else { [1, 0, 2] };
    let dropout = if site.flag("train")? { site.float("dropout")? } else { 0.0 };
    x = site.to.permute(x, &order)?;
    let mut lasts = [Vec::new(), Vec::new()];
    for depth in 0..count {
        let (input, mut sequences) = (if depth == 0 { x } else { site.to.dropout(x, dropout)? }, Vec::new());
        for index in depth * directions..(depth + 1) * directions {
            let own: Vec<usize> =
                states.iter().map(|&all| site.to.select(all, 0, index as isize)).collect::<Result<_>>()?;
            let layer = layer(site, cell, &tensors[index * each..][..each], &own, index % directions == 1)?;
            let results = site.to.recurrent(input, &layer)?;
            sequences.push(results.sequence);
            for (list, last) in lasts.iter_mut().zip([results.hidden].into_iter().chain(results.cell)) {
                list.push(site.to.unsqueeze(last, 0)?);
            }
        }
        x = site.to.concat(&sequences, 2)?;
    }
    for list in lasts.iter().filter(|list| !list.is_empty()) {
        let stacked = site.to.concat(list, 0)?;
        site.others.push(stacked);
    }
    site.to.permute(x, &order)
}

/// A cell is a sequence of one step.
pub(super) fn step(site: &mut Site, cell: Cell) -> Result<usize> {
    let (x, states) = (site.x()?, site.nodes("hx")?);
    let mut tensors = std::vec![site.node("w_ih")?, site.node("w_hh")?];
    tensors.extend(site.optional("b_ih")?.into_iter().chain(site.optional("b_hh")?));
    let (sequence, layer) = (site.to.unsqueeze(x, 1)?, layer(site, cell, &tensors, &states, false)?);
    let results = site.to.recurrent(sequence, &layer)?;
    site.others.extend(results.cell);
    Ok(results.hidden)
}
