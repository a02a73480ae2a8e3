//! Spectra, and the matrices that are mel filter banks or DCTs. A complex tensor's node has a last axis of length 2.

use super::site::{FIRST, Site};
use super::{Argument, Call, operators};
use crate::graph::Code;
use crate::graph::op::{Attributes, Named};
use crate::host::builder::Builder;
use crate::host::error::{Result, unsupported};
use crate::kernel::signal::fft::{LONGEST, SHORTEST};
use crate::ops::attributes::{Dct, Windows};
use crate::ops::binary::MUL;
use crate::ops::signal::{COMPLEX_MAGNITUDE, DCT, MEL, RFFT, mel_attributes};
use crate::ops::views::WINDOWS;
use crate::{Tensor, TensorMut, ops};
use std::vec::Vec;
use std::{format, vec};

/// A filter bank takes its frames in groups whose spectra need about this many bytes for a sample.
const GROUP_BYTES: usize = 16 << 10;
const MOST_GROUPS: usize = 16;

/// `setting` is what PyTorch calls the length.
fn require_length(length: usize, setting: &str, hint: &str) -> Result<()> {
    let nearest = length.clamp(SHORTEST, LONGEST).next_power_of_two();
    if nearest == length {
        return Ok(());
    }
    let rule = format!("an FFT's must be a power of two from {SHORTEST} to {LONGEST}");
    Err(unsupported(format!("its length is {length}, and {rule}; train with {setting}={nearest}{hint}")))
}

pub(super) fn rfft(site: &mut Site) -> Result<usize> {
    let x = site.x()?;
    let (axis, last) = (site.axis(x, "dim")?, site.to.rank(x) - 1);
    let own = site.to.shape(x)[axis];
    let length = site.number_or("n", own as f64)? as usize;
    require_length(length, "n", "")?;
    let swap = [axis as i32, last as i32];
    let x = site.to.transpose(x, swap)?;
    let x = site.to.slice(x, last, [0, length as isize, 1])?;
    let x = site.to.pad(x, last, [0, length.saturating_sub(own)], 0.0)?;
    let factor = match site.text("norm") {
        Some("forward") => 1.0 / length as f32,
        Some("ortho") => 1.0 / libm::sqrtf(length as f32),
        _ => 1.0,
    };
    let bins = site.to.push(&RFFT, &[x], Attributes::NONE)?;
    let bins = site.to.with_number(&MUL, bins, factor)?;
    site.to.transpose(bins, swap)
}

/// `torch.stft` has done any centring already, as a call of its own.
pub(super) fn stft(site: &mut Site) -> Result<usize> {
    site.refuse(&["center", "align_to_window"])?;
    if site.number_or("onesided", 1.0)? == 0.0 {
        return Err(unsupported(
            "it has onesided=False, and a real FFT gives only the first half of the bins",
        ));
    }
    let (x, size) = (site.x()?, site.size("n_fft")?);
    require_length(size, "n_fft", ", and win_length for a shorter window")?;
    let step = site.number_or("hop_length", (size / 4) as f64)? as usize;
    let taps = (site.number_or("win_length", size as f64)? as usize).min(size);
    let factor = if site.flag("normalized")? { 1.0 / libm::sqrtf(size as f32) } else { 1.0 };
    let window = match site.given("window") {
        Some(_) => Some(site.floats("window")?),
        None if taps < size || factor != 1.0 => Some(site.to.table("window", &[taps], |_| 1f32)?),
        None => None,
    };
    let last = site.to.rank(x) as i32 - 1;
    let mut operands = vec![site.to.push(&WINDOWS, &[x], Windows { axis: last, size, step }.words())?];
    if let Some(window) = window {
        // The quickest loops need a window of the whole length.
        let (window, margin) = (site.to.with_number(&MUL, window, factor)?, (size - taps) / 2);
        operands.push(site.to.pad(window, 0, [margin, size - taps - margin], 0.0)?);
    }
    let bins = site.to.push(&RFFT, &operands, Attributes::NONE)?;
    site.to.transpose(bins, [last, last + 1])
}

/// Any call with a complex operand.
pub(super) fn on_complex(site: &mut Site) -> Result<usize> {
    let x = site.node(FIRST)?;
    let is_scaled = |site: &mut Site| {
        site.is_complex(FIRST)
            && !site.is_complex("other")
            && site.node("other").is_ok_and(|by| site.to.rank(by) == 0)
    };
    match &*site.call.op {
        "real" if !site.is_complex(FIRST) => Ok(x),
        "view_as_real" => Ok(x),
        "abs" | "absolute" => site.to.push(&COMPLEX_MAGNITUDE, &[x], Attributes::NONE),
        part @ ("real" | "imag") => site.to.select(x, site.to.rank(x) - 1, (part == "imag").into()),
        "view" | "reshape" | "_unsafe_view" | "flatten" | "unflatten" | "squeeze" | "unsqueeze" | "alias"
        | "clone" | "contiguous" | "detach" | "permute" | "transpose" | "slice" | "narrow" | "select" => {
            as_pairs(site)
        }
        "mul" | "div" if is_scaled(site) => as_pairs(site),
        _ => Err(unsupported("it is given a complex tensor; take its abs, real, imag or view_as_real first")),
    }
}

/// Converts a call as it would be on pairs of floats.
fn as_pairs(site: &mut Site) -> Result<usize> {
    let mut call: Call = site.call.clone();
    let past_the_pair = |argument: &mut Argument| match argument {
        Argument::Number(axis) if *axis < 0.0 => *axis -= 1.0,
        _ => {}
    };
    for (_, argument) in call.arguments.iter_mut().filter(|(name, _)| name.starts_with("dim")) {
        past_the_pair(argument);
        if let Argument::List(axes) = argument {
            axes.iter_mut().for_each(past_the_pair);
            axes.push(Argument::Number(-1.0));
        }
    }
    call.results.iter_mut().flatten().for_each(|(_, shape)| shape.push(2));
    let convert = operators::find(&call.op).ok_or_else(|| unsupported(""))?;
    convert(&mut Site {
        to: site.to,
        call: &call,
        calls: site.calls,
        values: site.values,
        others: Vec::new(),
    })
}

/// The product as a mel filter bank or a DCT, if the matrix is a frozen one of those and no gradient has to pass.
pub(super) fn known_product(site: &mut Site, x: usize, name: &str) -> Result<Option<usize>> {
    let matrix = site.node(name)?;
    let node = site.to.node(matrix);
    let (Code::Frozen, Some(weights), &[inputs, outputs]) =
        (node.code(), node.values.clone(), node.layout.shape())
    else {
        return Ok(None);
    };
    let weights = weights.view();
    let Ok(weights) = weights.as_slice::<f32>() else { return Ok(None) };
    let is_matrix_of = |op: &dyn Fn(Tensor, &mut TensorMut) -> crate::Result<()>| {
        let slack = 1e-3 * weights.iter().fold(0.0, |most: f32, weight| most.max(weight.abs()));
        weights.chunks(outputs).enumerate().all(|(index, row)| {
            let (mut unit, mut found) = (vec![0.0; inputs], vec![0f32; outputs]);
            unit[index] = 1f32;
            let mut run = || {
                op(Tensor::from_slice(&unit, &[inputs])?, &mut TensorMut::from_slice(&mut found, &[outputs])?)
            };
            run().is_ok() && found.iter().zip(row).all(|(found, weight)| (found - weight).abs() <= slack)
        })
    };
    let settings = site.source(name).and_then(|leaf| leaf.arguments.iter().find(|(name, _)| name == "mel"));
    if let Some((_, Argument::List(settings))) = settings
        && let [Argument::Number(rate), Argument::Number(low), Argument::Number(high), slaney, equal_area] =
            &settings[..]
    {
        let hertz @ [rate, low, high] = [rate, low, high].map(|&hertz| hertz as f32);
        let flags = [slaney, equal_area].map(|flag| matches!(flag, Argument::Number(1.0)));
        if is_matrix_of(&|x, out| ops::mel(x, rate, low, high, flags[0], flags[1], out))
            && !site.to.reaches_parameter(x)
        {
            return filter_bank(site.to, x, mel_attributes(outputs, hertz, flags)).map(Some);
        }
    }
    let form =
        [true, false].into_iter().find(|&form| outputs > 1 && is_matrix_of(&|x, out| ops::dct(x, form, out)));
    let dct = form
        .filter(|_| !site.to.reaches_parameter(x))
        .map(|form| Dct { count: outputs, orthonormal: form.into() });
    dct.map(|dct| site.to.push(&DCT, &[x], dct.words())).transpose()
}

/// A spectrogram is many times the size of its bands. If `x` is one, it is worked out a few frames at a time.
fn filter_bank(builder: &mut Builder, x: usize, bank: Attributes) -> Result<usize> {
    let whole = builder.push(&MEL, &[x], bank)?;
    let Some([bins, sizes]) = spectrogram(builder, x) else { return Ok(whole) };
    let (mut operands, size_op) = (builder.node(bins).operands.clone(), builder.node(sizes).op);
    let (frames, axis) = (operands[0], builder.rank(bins) - 3);
    let [count, length] = [axis, axis + 1].map(|axis| builder.shape(bins)[axis]);
    let group = (GROUP_BYTES / (3 * size_of::<f32>() * length)).max(count.div_ceil(MOST_GROUPS));
    let groups = (0..count).step_by(group).map(|first| {
        operands[0] = builder.slice(frames, axis, [first as isize, (first + group) as isize, 1])?;
        let bins = builder.push(&RFFT, &operands, Attributes::NONE)?;
        let sizes = builder.push(size_op, &[bins], Attributes::NONE)?;
        builder.push(&MEL, &[sizes], bank)
    });
    let (groups, shape) = (groups.collect::<Result<Vec<_>>>()?, builder.shape(whole).to_vec());
    let joined = builder.concat(&groups, axis as i32)?;
    builder.reshape(joined, &shape)
}

/// The short-time transform and the node of its sizes, if `x` holds just those sizes, in the transform's order.
fn spectrogram(builder: &Builder, mut x: usize) -> Option<[usize; 2]> {
    let (mut sizes, mut is_swapped) = (None, false);
    loop {
        let node = builder.node(x);
        // The frames, the bins and any pair.
        let (operand, tail) = (*node.operands.first()?, 2 + usize::from(sizes.is_some()));
        let start = builder.rank(x).checked_sub(tail)?;
        match node.code() {
            Code::Rfft if !is_swapped && builder.node(operand).code() == Code::Windows => {
                let is_along_last = Windows::of(&builder.node(operand).attributes).axis == start as i32;
                return Some([x, sizes?]).filter(|_| is_along_last);
            }
            Code::ComplexMagnitude | Code::ComplexPower if sizes.is_none() => sizes = Some(x),
            Code::Reshape if builder.shape(operand).ends_with(&builder.shape(x)[start..]) => {}
            Code::Permute => {
                let mut order = node.attributes.0;
                order.swap(start, start + 1);
                order[..builder.rank(x)].is_sorted().then(|| is_swapped = !is_swapped)?;
            }
            _ => return None,
        }
        x = operand;
    }
}
