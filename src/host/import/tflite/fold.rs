//! Undoes what TensorFlow's converter spells out: the arithmetic of shapes, and dilation as space-to-batch.

use super::layers::WindowOptions;
use super::operators::{self, BATCH_TO_SPACE_ND, CONV_2D, DEPTHWISE_CONV_2D, RESHAPE, SPACE_TO_BATCH_ND};
use super::schema::Subgraph;
use crate::ops::QuantizedWindow;
use std::vec;
use std::vec::Vec;

/// Drops the operators that no output needs. A reshape has the shape that the file declares for its result, so all
/// that works one out goes too.
pub(super) fn drop_unneeded(graph: &mut Subgraph) {
    let mut writers = vec![Vec::new(); graph.tensors.len()];
    for (index, operator) in graph.operators.iter_mut().enumerate() {
        if operators::only_reshapes(operator.number) {
            operator.inputs.truncate(1);
        }
        operator.outputs.iter().for_each(|&output| writers[output].push(index));
    }
    // One with no result is there for its effect.
    let mut waiting: Vec<usize> =
        (0..graph.operators.len()).filter(|&index| graph.operators[index].outputs.is_empty()).collect();
    graph.outputs.iter().for_each(|&output| waiting.append(&mut writers[output]));
    let mut is_needed = vec![false; graph.operators.len()];
    while let Some(index) = waiting.pop() {
        if !core::mem::replace(&mut is_needed[index], true) {
            graph.operators[index]
                .inputs
                .iter()
                .flatten()
                .for_each(|&input| waiting.append(&mut writers[input]));
        }
    }
    graph.operators.retain(|operator| is_needed[operator.index]);
}

/// Gives a convolution between a SPACE_TO_BATCH_ND and a BATCH_TO_SPACE_ND their block as its dilation, and makes
/// them reshapes. In one dimension, a reshape lies on each side of the convolution.
pub(super) fn dilations(graph: &mut Subgraph) {
    let (mut writers, mut reads) = (vec![None; graph.tensors.len()], vec![0usize; graph.tensors.len()]);
    for (index, operator) in graph.operators.iter().enumerate() {
        operator.outputs.iter().for_each(|&output| writers[output] = Some(index));
        operator.inputs.iter().flatten().for_each(|&input| reads[input] += 1);
    }
    graph.outputs.iter().for_each(|&output| reads[output] += 1);
    for last in 0..graph.operators.len() {
        let before = |&index: &usize| {
            let input = graph.operators[index].optional(0)?;
            writers[input].filter(|_| reads[input] == 1)
        };
        let chain: Vec<usize> = core::iter::successors(Some(last), before).take(5).collect();
        let first = chain.iter().position(|&index| graph.operators[index].number == SPACE_TO_BATCH_ND);
        if let (BATCH_TO_SPACE_ND, Some(first)) = (graph.operators[last].number, first) {
            dilate(graph, &chain[..=first]);
        }
    }
}

/// `chain` runs back from the BATCH_TO_SPACE_ND. Changes nothing unless it is such a pattern.
fn dilate(graph: &mut Subgraph, chain: &[usize]) -> Option<()> {
    let (operators, tensors) = (&graph.operators, &graph.tensors);
    let is_reshape = |index: usize| operators::only_reshapes(operators[index].number);
    let (last, layer, first, axes) = match *chain {
        [last, layer, first] => (last, layer, first, 2),
        [last, after, layer, before, first] if is_reshape(after) && is_reshape(before) => {
            (last, layer, first, 1)
        }
        _ => return None,
    };
    let list =
        |index: usize, position, count| tensors[operators[index].optional(position)?].exactly(count).ok();
    let (block, padding, crops) =
        (list(first, 1, axes)?, list(first, 2, 2 * axes)?, list(last, 2, 2 * axes)?);
    let options = WindowOptions::of(&operators[layer]).ok()?;
    let is_plain = matches!(operators[layer].number, CONV_2D | DEPTHWISE_CONV_2D)
        && !options.is_same
        && [options.stride, options.dilation] == [[1; 2]; 2];
    let shape_of = |tensor: Option<usize>| tensor.map(|tensor| &tensors[tensor].shape);
    let (source, result) =
        (shape_of(operators[first].optional(0))?, shape_of(operators[last].output().ok())?);
    let image = shape_of(operators[layer].optional(0))?;
    let has_ranks = source.len() == axes + 2 && result.len() == axes + 2 && image.len() == 4;
    if !is_plain || !has_ranks || list(last, 1, axes)? != block {
        return None;
    }

    // A row of samples is an image of one row, or of one column.
    let skipped = usize::from(axes == 1 && image[1] == 1);
    let mut window = QuantizedWindow::default();
    for axis in 0..axes {
        let kept =
            |side: usize| u16::try_from(padding[2 * axis + side].checked_sub(crops[2 * axis + side])?).ok();
        window.dilation[skipped + axis] = u16::try_from(block[axis]).ok()?;
        (window.before[skipped + axis], window.after[skipped + axis]) = (kept(0)?, kept(1)?);
    }
    let as_image = |shape: &[usize]| match *shape {
        [batch, length, channels] if skipped == 1 => vec![batch, 1, length, channels],
        [batch, length, channels] => vec![batch, length, 1, channels],
        _ => shape.to_vec(),
    };
    let (source, result) = (as_image(source), as_image(result));
    let layer_place = chain.iter().position(|&index| index == layer)?;
    for (place, &index) in chain.iter().enumerate().skip(1) {
        let between = graph.operators[index].output().ok()?;
        graph.tensors[between].shape.clone_from(if place > layer_place { &source } else { &result });
        graph.tensors[between].open_axis = None;
    }
    for end in [first, last] {
        graph.operators[end].number = RESHAPE;
        graph.operators[end].inputs.truncate(1);
    }
    graph.operators[layer].window = Some(window);
    Some(())
}
