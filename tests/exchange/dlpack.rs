//! DLPack within Rust. tests/c/std/dlpack.c checks the fields, and live.py uses NumPy and PyTorch.

use baretensor::exchange::DlPack;
use baretensor::{Error, Tensor, TensorMut};

fn passed_on(sent: DlPack) -> DlPack {
    // SAFETY: it was just given up, and the result keeps its borrow.
    unsafe { DlPack::from_raw(sent.into_raw()) }.unwrap()
}

#[test]
fn writes_through_a_flipped_view_reach_the_producer() {
    let mut values = [0i32; 6];
    let view = TensorMut::from_slice(&mut values, &[2, 3]).unwrap().transpose(0, 1).unwrap().flip(0).unwrap();
    let mut received = passed_on(view.into());
    assert_eq!(received.view().descriptor().strides(), [-1, 3]);
    received.view_mut().unwrap().set(&[0, 1], 7).unwrap();
    drop(received);
    assert_eq!(values, [0, 0, 0, 0, 0, 7]);
}

#[test]
fn a_shared_view_arrives_read_only() {
    let mut values = [1u8, 2];
    let exclusive = TensorMut::from_slice(&mut values, &[2]).unwrap();
    assert_eq!(DlPack::from(exclusive.view()).view_mut().unwrap_err(), Error::ReadOnly);
    assert_eq!(passed_on(exclusive.view().into()).view_mut().unwrap_err(), Error::ReadOnly);
    let constant = Tensor::from_slice(&[3u8, 4], &[2]).unwrap();
    assert_eq!(passed_on(constant.into()).view().get::<u8>(&[1]), Ok(4));
}

#[test]
fn a_null_pointer_is_refused() {
    // SAFETY: null is allowed.
    assert_eq!(unsafe { DlPack::from_raw(std::ptr::null_mut()) }.unwrap_err(), Error::NullPointer);
}
