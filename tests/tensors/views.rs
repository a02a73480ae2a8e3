//! Views that other libraries got wrong, and those with no NumPy twin.

use crate::{buffer, strided, values, zeros};
use baretensor::{DType, Descriptor, Error, Result, Tensor, TensorMut, ops};

const COUNTING: [u8; 12] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

#[test]
fn reshape_works_out_at_most_one_length() -> Result<()> {
    let (four, empty) = (Descriptor::new(DType::F32, &[4])?, Descriptor::new(DType::F32, &[0, 0, 7])?);
    assert_eq!(four.reshape(&[-1, 0]), Err(Error::ShapeMismatch));
    assert_eq!(four.reshape(&[2, -2]), Err(Error::Argument));
    assert_eq!(four.reshape(&[-1, -1]), Err(Error::Argument));
    assert_eq!(four.reshape(&[]), Err(Error::ShapeMismatch));
    assert_eq!(four.reshape(&[isize::MAX, isize::MAX, 4]), Err(Error::ShapeMismatch));
    assert_eq!(empty.reshape(&[0, 1, 0, 1])?.shape(), [0, 1, 0, 1]);
    assert_eq!(empty.reshape(&[-1])?.shape(), [0]);
    assert_eq!(empty.reshape(&[0, -1]), Err(Error::ShapeMismatch));
    Ok(())
}

#[test]
fn flattening_reversed_axes_needs_a_copy_which_is_in_logical_order() -> Result<()> {
    let reversed = Tensor::from_slice(&COUNTING, &[2, 2, 2])?.permute(&[2, 1, 0])?;
    assert_eq!(reversed.flatten().err(), Some(Error::NeedsCopy));
    let mut flat = zeros(DType::U8, &[8]);
    ops::reshape_copy(reversed, &mut flat)?;
    assert_eq!(flat.view().as_slice::<u8>()?, [0, 4, 2, 6, 1, 5, 3, 7]);
    Ok(())
}

#[test]
fn a_column_reshapes_as_a_view() -> Result<()> {
    let column = Tensor::from_slice(&COUNTING, &[2, 2])?.select(1, 0)?.reshape(&[2, 1])?;
    assert_eq!(column.to_string(), "[[0], [2]]");
    Ok(())
}

#[test]
fn empty_slices_stay_inside_their_buffer() -> Result<()> {
    let backwards = Descriptor::new(DType::U8, &[5, 5])?.slice(0, 0, 0, -1)?;
    let past_the_end = strided(DType::U8, &[1, 1], &[10, 1]).slice(0, 1, 1, 1)?;
    assert_eq!((backwards.shape(), backwards.offset()), (&[0, 5][..], 0));
    assert_eq!((past_the_end.shape(), past_the_end.offset()), (&[0, 1][..], 0));
    Ok(())
}

#[test]
fn extreme_arguments_clamp_or_fail_without_overflow() -> Result<()> {
    let matrix = Tensor::from_slice(&COUNTING, &[3, 4])?;
    assert_eq!(values::<u8>(matrix.slice(0, isize::MAX, isize::MIN, isize::MIN)?), [8, 9, 10, 11]);
    assert_eq!(values::<u8>(matrix.slice(0, isize::MIN, isize::MAX, isize::MAX)?), [0, 1, 2, 3]);
    assert_eq!(values::<u8>(matrix.windows(0, 1, usize::MAX)?), [0, 1, 2, 3]);
    assert_eq!(matrix.diagonal(isize::MIN, 0, 1)?.shape(), [0]);
    assert_eq!(matrix.select(0, isize::MIN).err(), Some(Error::Index));
    assert_eq!(matrix.split_at(0, 4).err(), Some(Error::Index));
    assert_eq!(matrix.broadcast(&[usize::MAX / 4, 3, 4]).err(), Some(Error::Overflow));
    for axis in [i32::MIN, i32::MAX] {
        assert_eq!([matrix.flip(axis).err(), matrix.unsqueeze(axis).err()], [Some(Error::Axis); 2]);
    }
    let full = matrix.reshape(&[1, 1, 1, 1, 3, 4])?;
    assert_eq!([full.unsqueeze(0).err(), full.windows(5, 2, 1).err()], [Some(Error::Rank); 2]);
    Ok(())
}

#[test]
fn views_whose_elements_repeat_stay_read_only() -> Result<()> {
    let mut row = zeros(DType::U8, &[6]);
    row.reborrow().windows(0, 2, 2)?.set(&[1, 1], 1u8)?;
    assert_eq!(row.reborrow().windows(0, 3, 2)?.set(&[1, 1], 1u8), Err(Error::ReadOnly));
    assert_eq!(row.reborrow().as_strided(&[2, 2], &[1, 1], 0)?.iter_mut::<u8>().err(), Some(Error::ReadOnly));
    for mut twin in row.broadcast(&[2, 6])?.unbind(0)? {
        assert_eq!(twin.as_mut_slice::<u8>(), Err(Error::ReadOnly));
        assert_eq!(twin.indexer_mut(&[0])?.store(1u8), Err(Error::ReadOnly));
        assert_eq!(twin.as_strided(&[2], &[1], 0)?.set(&[0], 1u8), Err(Error::ReadOnly));
    }
    Ok(())
}

#[test]
fn interleaved_channels_are_written_from_separate_threads() -> Result<()> {
    let mut samples = [0i16; 6];
    let channels = TensorMut::from_slice(&mut samples, &[2, 3])?.unbind(1)?;
    std::thread::scope(|scope| {
        for (mut channel, value) in channels.zip(1..) {
            scope.spawn(move || ops::fill(value, &mut channel).unwrap());
        }
    });
    assert_eq!(samples, [1, 2, 3, 1, 2, 3]);
    Ok(())
}

#[test]
fn a_view_with_gaps_gives_no_way_into_them() -> Result<()> {
    let (mut left, right) = zeros(DType::U8, &[2, 4]).split_at(1, 2)?;
    assert_eq!(left.as_mut_slice::<u8>(), Err(Error::NotDense));
    assert_eq!(left.indexer_mut(&[0, 0]).err(), Some(Error::NotDense));
    assert_eq!(right.view().as_slice::<u8>(), Err(Error::NotDense));
    assert_eq!(right.view().indexer(&[0, 0]).err(), Some(Error::NotDense));
    assert_eq!(left.as_strided(&[4], &[1], 0).err(), Some(Error::NotDense));
    assert_eq!(right.select(1, 0)?.reinterpret(DType::U16).err(), Some(Error::NotDense));
    Ok(())
}

#[test]
fn explicit_strides_stay_inside_a_dense_view() -> Result<()> {
    let middle = Tensor::from_slice(&COUNTING, &[3, 4])?.select(0, 1)?.flip(0)?;
    assert_eq!(values::<u8>(middle.as_strided(&[2, 2], &[-1, 2], 1)?), [5, 7, 4, 6]);
    for (stride, offset) in [(1, 3), (4, 0), (-1, 0), (-4, 3), (1, usize::MAX)] {
        assert_eq!(middle.as_strided(&[2], &[stride], offset).err(), Some(Error::BufferTooSmall));
    }
    assert_eq!(middle.as_strided(&[3], &[isize::MIN], 0).err(), Some(Error::Overflow));
    Ok(())
}

#[test]
fn reinterpreting_asks_only_that_the_elements_are_aligned() -> Result<()> {
    let memory = buffer(12, 0);
    memory.copy_from_slice(&COUNTING);
    let packet = Tensor::from_slice(&memory[1..], &[11])?;
    let words = packet.slice(0, 3, 11, 1)?.reinterpret(DType::U32)?;
    assert_eq!(values::<u32>(words), [[4, 5, 6, 7], [8, 9, 10, 11]].map(u32::from_ne_bytes));
    for start in [0, 1, 2, 4] {
        assert_eq!(
            packet.slice(0, start, start + 4, 1)?.reinterpret(DType::U32).err(),
            Some(Error::Misaligned)
        );
    }
    Ok(())
}

#[test]
fn values_print_as_nested_lists() -> Result<()> {
    let cases = [
        (Tensor::from_slice(&COUNTING, &[2, 1, 2])?.flip(0)?, "[[[2, 3]], [[0, 1]]]"),
        (Tensor::from_slice(&COUNTING, &[])?, "0"),
        (Tensor::from_slice(&COUNTING, &[3, 0])?, "[]"),
        (Tensor::from_slice(&[true, false], &[2])?, "[true, false]"),
        (Tensor::from_slice(&[i64::MIN, 1000], &[2])?, "[-9223372036854775808, 1000]"),
        (Tensor::from_slice(&[u64::MAX], &[1])?, "[18446744073709551615]"),
        (Tensor::from_slice(&[0.1f32, -0.0, f32::NAN, f32::NEG_INFINITY], &[4])?, "[0.1, -0.0, NaN, -inf]"),
        (Tensor::from_slice(&[f64::MAX, 5e-324], &[2])?, "[1.7976931348623157e308, 5e-324]"),
        (Tensor::from_slice(&[half::f16::MAX], &[1])?, "[65504.0]"),
    ];
    for (tensor, expected) in cases {
        let memory = buffer(tensor.format_bytes(), b'?');
        assert_eq!(tensor.format(&mut memory[1..]), Err(Error::BufferTooSmall));
        assert!(memory.iter().all(|&byte| byte == b'?'));
        assert_eq!([tensor.format(memory)?, &tensor.to_string()], [expected; 2]);
    }
    Ok(())
}
