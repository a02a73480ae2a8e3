//! Every method of the generated Rust, in a crate such as firmware's. It is built beside the generated modules.
#![no_std]
#![forbid(unsafe_code)]

#[rustfmt::skip]
mod cell;
#[rustfmt::skip]
mod fused;
#[rustfmt::skip]
mod wider;
include!("pair.rs");

use baretensor::format::{Checkpoints, Skipped};
use baretensor::{Error, Result};
use cell::Cell;
use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
pub use fused::Fused;
use wider::Wider;

const _: () = {
    const fn is_send<T: Send>() {}
    is_send::<Fused>();
    is_send::<baretensor::compiled::Run>();
};

/// As in data.h.
struct Flash([u8; 16384]);

impl Flash {
    fn new() -> Self {
        Self([0xff; 16384])
    }

    fn checkpoints(&mut self) -> Checkpoints<'_> {
        Checkpoints::new(self, 0..16384).unwrap()
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> core::result::Result<(), Self::Error> {
        bytes.copy_from_slice(&self.0[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 256;

    fn erase(&mut self, from: u32, to: u32) -> core::result::Result<(), Self::Error> {
        self.0[from as usize..to as usize].fill(0xff);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> core::result::Result<(), Self::Error> {
        self.0[offset as usize..].iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
        Ok(())
    }
}

/// As in data.h.
fn samples<const COUNT: usize>(seed: usize) -> [f32; COUNT] {
    core::array::from_fn(|i| ((i * i + 5 * seed * (i + 1)) % 13) as f32 / 4.0 - 1.5)
}

fn labels(seed: usize) -> [u8; Fused::BATCH] {
    core::array::from_fn(|i| ((i + seed) % 3) as u8)
}

fn train(model: &mut Fused, seed: usize) -> Result<f32> {
    model.train(&samples(seed), &labels(seed))
}

fn predict(model: &mut Fused, seed: usize) -> Result<[f32; 3]> {
    let mut logits = [f32::NAN; 3];
    model.predict(&samples(seed), &mut logits).map(|()| logits)
}

fn rooms_give_what_buffers_do() -> Result<()> {
    let (mut pair, mut features, mut sum) = (Pair::default(), [0.0; 3], [0.0; 3]);
    Pair::new().predict(&samples(1), &[4], &mut features, &mut sum)?;
    assert_ne!(features, sum);
    *pair.input_x() = samples(1);
    *pair.input_picks() = [4];
    pair.predict_in_place()?;
    assert_eq!((pair.output_features(), pair.output_sum()), (&features, &sum));

    *pair.input_picks() = [5];
    let mut run = pair.start_predict_in_place()?;
    assert_eq!(
        (run.advance(0), run.advance(99), run.finish()),
        (Ok(false), Err(Error::Index), Err(Error::Index))
    );
    pair.self_test()
}

fn slices_give_the_same_bits() -> Result<()> {
    let (mut whole, mut sliced) = (Fused::new(), Fused::new());
    let (x, labels, mut loss) = (samples::<24>(0), labels(0), f32::NAN);
    let (mut heard, mut slices) = ([[0; 2]; Fused::LAYERS.len()], 1);
    let mut run = sliced.start_train(Fused::BATCH, &x, &labels, &mut loss)?;
    while !run.advance_with(1, |layer, after| heard[layer][usize::from(after)] += 1)? {
        slices += 1;
    }
    assert_eq!(run.advance(1), Ok(true));
    drop(run);
    assert_eq!(loss, train(&mut whole, 0)?);
    assert_eq!(heard.iter().map(|[before, after]| before + after).sum::<usize>(), 2 * slices);
    assert_eq!(heard[Fused::LAYERS.iter().position(|&layer| layer == "body").unwrap()], [1, 1]);

    // Dropping a run finishes it.
    let mut logits = [f32::NAN; 3];
    assert!(!sliced.start_predict(&samples(1), &mut logits)?.advance(1)?);
    assert_eq!(logits, predict(&mut whole, 1)?);
    Ok(())
}

fn a_leaked_run_keeps_calls_out_until_init() -> Result<()> {
    let mut model = Fused::new();
    core::mem::forget(model.start_predict(&samples(0), &mut [0.0; 3])?);
    assert_eq!(model.parameter("head.bias"), Err(Error::Running));
    assert_eq!(model.predict_in_place(), Err(Error::Running));
    assert_eq!(train(&mut model, 0), Err(Error::Running));
    model.init();
    assert_eq!(train(&mut model, 0)?, train(&mut Fused::new(), 0)?);
    Ok(())
}

fn bad_batches_change_nothing() -> Result<()> {
    let (mut model, x) = (Fused::new(), samples::<30>(0));
    assert_eq!(model.train_samples(0, &[], &[]), Err(Error::Batch));
    assert_eq!(model.train_samples(5, &x, &[0; 5]), Err(Error::Batch));
    assert_eq!(model.train_samples(3, &x[..17], &[0; 3]), Err(Error::ShapeMismatch));
    assert_eq!(model.train_samples(3, &x[..18], &[0; 4]), Err(Error::ShapeMismatch));
    assert_eq!(model.train_samples(2, &x[..12], &[0, 3]), Err(Error::Label));
    assert_eq!(model.train(&[f32::NAN; 24], &[0; 4]), Err(Error::NotFinite));
    assert_eq!(model.set_learning_rate(-1.0), Err(Error::Argument));
    assert_eq!(train(&mut model, 0)?, train(&mut Fused::new(), 0)?);
    Ok(())
}

fn parameters_follow_training() -> Result<()> {
    let (unused, mut model) = (Fused::new(), Fused::new());
    assert_eq!(unused.parameter("head"), Err(Error::NotFound));
    assert_eq!([unused.parameter("head.weight")?.len(), unused.parameter("head.bias")?.len()], [24, 3]);
    model.set_learning_rate(0.0)?;
    train(&mut model, 0)?;
    assert_eq!(model.parameter("head.bias")?, unused.parameter("head.bias")?);
    model.set_learning_rate(0.5)?;
    train(&mut model, 0)?;
    assert_ne!(model.parameter("head.bias")?, unused.parameter("head.bias")?);
    model.self_test()?;
    assert_eq!(model.parameter("head.bias")?, unused.parameter("head.bias")?);
    Ok(())
}

fn states_carry_until_they_are_reset() -> Result<()> {
    let (unused, mut cell) = (Cell::new(), Cell::new());
    cell.predict(&[1.0, 2.0], &mut [0.0; 2])?;
    cell.reset_state(Some("second"))?;
    assert_eq!(cell.parameter("first")?[1], unused.parameter("first")?[1] + 2.0);
    assert_eq!(cell.parameter("second")?, unused.parameter("second")?);
    cell.reset_state(None)?;
    assert_eq!(cell.parameter("first")?, unused.parameter("first")?);
    assert_eq!(cell.reset_state(Some("third")), Err(Error::NotFound));
    Ok(())
}

fn checkpoints_resume_training() -> Result<()> {
    let (mut flash, mut model, mut later, mut note) = (Flash::new(), Fused::new(), Fused::new(), [0; 8]);
    train(&mut model, 0)?;
    model.save(&mut flash.checkpoints(), b"epoch")?;
    let used = flash.0.iter().rposition(|&byte| byte != 0xff).unwrap();
    assert!((used..used + 256).contains(&model.checkpoint_bytes(5)?));
    assert_eq!((later.restore(&mut flash.checkpoints(), &mut note)?, &note[..5]), (5, &b"epoch"[..]));

    let (mut wider, mut skipped) = (Wider::new(), 0);
    assert_eq!(wider.restore(&mut flash.checkpoints(), &mut note), Err(Error::WrongModel));
    let restored = wider.restore_by_name(&mut flash.checkpoints(), &mut |name, reason| {
        assert!(name.starts_with("head.") && reason == Skipped::Shape);
        skipped += 1;
    })?;
    assert_eq!((restored, skipped, wider.parameter("body.weight")?), (5, 2, model.parameter("body.weight")?));

    // It may move between runs.
    let mut moved = [core::hint::black_box(later)];
    (1..3).try_for_each(|step| {
        assert_eq!(train(&mut moved[0], step)?, train(&mut model, step)?);
        Ok(())
    })
}

/// Runs the checks, and gives the digest that api.c prints.
pub fn run() -> Result<u32> {
    rooms_give_what_buffers_do()?;
    slices_give_the_same_bits()?;
    a_leaked_run_keeps_calls_out_until_init()?;
    bad_batches_change_nothing()?;
    parameters_follow_training()?;
    states_carry_until_they_are_reset()?;
    checkpoints_resume_training()?;

    let (mut flash, mut model, mut losses) = (Flash::new(), Fused::new(), [0.0; 3]);
    for (step, loss) in losses.iter_mut().enumerate() {
        let count = Fused::BATCH - step;
        *loss = model.train_samples(count, &samples::<24>(step)[..6 * count], &labels(step)[..count])?;
    }
    let results = losses.into_iter().chain(predict(&mut model, 2)?);
    model.save(&mut flash.checkpoints(), b"note")?;
    let bytes = results.flat_map(f32::to_le_bytes).chain(flash.0.iter().copied());
    Ok(bytes.fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())))
}
