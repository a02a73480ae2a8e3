//! The one strided loop. It broadcasts its operands, merges axes, and hands out rows.

use crate::MAX_RANK;
use crate::tensor::RawTensor;

pub(crate) const MAX_OPERANDS: usize = 4;

/// `count` evenly spaced elements of each operand.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub count: usize,
    pub data: [*mut u8; MAX_OPERANDS],
    /// In bytes; 0 where an operand is broadcast.
    pub steps: [isize; MAX_OPERANDS],
}

impl Row {
    /// The address of an operand's element.
    #[inline(always)]
    pub fn at<T>(&self, operand: usize, index: usize) -> *mut T {
        self.data[operand].wrapping_offset(self.steps[operand].wrapping_mul(index as isize)).cast()
    }

    /// Whether the first `operands` operands each hold consecutive elements of type `T`.
    #[inline(always)]
    pub fn is_dense<T>(&self, operands: usize) -> bool {
        self.steps.iter().take(operands).all(|&step| step == size_of::<T>() as isize)
    }
}

#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    steps: [isize; MAX_OPERANDS],
}

const UNIT: Axis = Axis { length: 1, steps: [0; MAX_OPERANDS] };

/// Calls `visit` on rows that together cover the operands' broadcast shape once, in the memory order
/// of the first operand. The order depends on the layouts alone, so it is the same on every core.
///
/// Shapes align at their last axes and must be compatible. Bit `i` of `skipped` leaves out the `i`th
/// axis from the end, so that the caller can loop over it: its lengths need not agree, and may be 0.
pub(crate) fn rows(operands: &[&RawTensor], skipped: u8, visit: &mut dyn FnMut(&Row)) {
    let mut row = Row { count: 0, data: [core::ptr::null_mut(); MAX_OPERANDS], steps: [0; MAX_OPERANDS] };
    let mut axes = [UNIT; MAX_RANK];
    let mut rank = 1;
    for (operand, tensor) in (0..MAX_OPERANDS).zip(operands) {
        row.data[operand] = tensor.first();
        let layout = &tensor.desc;
        rank = rank.max(layout.rank());
        let mut skip = skipped;
        for (axis, (&length, &stride)) in
            axes.iter_mut().zip(layout.shape().iter().zip(layout.strides()).rev())
        {
            if length != 1 && skip & 1 == 0 {
                if length == 0 {
                    return;
                }
                axis.length = length;
                axis.steps[operand] = stride << layout.size_shift();
            }
            skip >>= 1;
        }
    }
    let Some((inner, outer)) = simplify(&mut axes[..rank.min(MAX_RANK)]).split_first() else { return };
    (row.count, row.steps) = (inner.length, inner.steps);
    let mut index = [0; MAX_RANK];
    'rows: loop {
        visit(&row);
        for (axis, index) in outer.iter().zip(&mut index) {
            *index += 1;
            let carries = *index == axis.length;
            let moves = if carries { 1 - axis.length as isize } else { 1 };
            for (data, step) in row.data.iter_mut().zip(&axis.steps) {
                *data = data.wrapping_offset(step.wrapping_mul(moves));
            }
            if !carries {
                continue 'rows;
            }
            *index = 0;
        }
        return;
    }
}

/// Orders the axes from fastest to slowest, and merges those that continue one another.
fn simplify(axes: &mut [Axis]) -> &[Axis] {
    // Axes along which the first operand stands still go last.
    let key = |axis: &Axis| axis.steps[0].unsigned_abs().wrapping_sub(1);
    for next in 1..axes.len() {
        let mut at = next;
        while let Some([before, axis]) = axes.get_mut(at.wrapping_sub(1)..at + 1)
            && key(axis) < key(before)
        {
            core::mem::swap(before, axis);
            at -= 1;
        }
    }
    let mut last = 0;
    for next in 1..axes.len() {
        let axis = axes[next];
        let Some(inner) = axes.get_mut(last) else { break };
        let continues =
            |(inner_step, step): (&isize, &isize)| inner_step.wrapping_mul(inner.length as isize) == *step;
        if inner.length == 1 {
            *inner = axis;
        } else if axis.length == 1 || inner.steps.iter().zip(&axis.steps).all(continues) {
            inner.length *= axis.length;
        } else {
            last += 1;
            axes[last.min(next)] = axis;
        }
    }
    axes.get(..=last).unwrap_or_default()
}

/// Calls `visit` with each operand's address at every position that `rows` covers.
pub(crate) fn positions(
    operands: &[&RawTensor],
    skipped: u8,
    visit: &mut dyn FnMut(&[*mut u8; MAX_OPERANDS]),
) {
    rows(operands, skipped, &mut |row| {
        let mut data = row.data;
        for _ in 0..row.count {
            visit(&data);
            data.iter_mut().zip(&row.steps).for_each(|(data, &step)| *data = data.wrapping_offset(step));
        }
    });
}

/// The bit of `skipped` for axis `axis` of `tensor`.
#[inline]
pub(crate) fn skip_bit(tensor: &RawTensor, axis: usize) -> u8 {
    1 << (tensor.desc.rank() - 1 - axis)
}
