//! Creating and wrapping, with .NET's vectors.

use crate::{buffer, dtypes, strided, values, zeros};
use baretensor::{DType, Descriptor, Error, Flags, Result, Tensor, TensorMut};

#[test]
fn create_needs_and_zeroes_exactly_the_span_of_its_strides() {
    let cases: [(&[usize], Option<&[isize]>, _); 9] = [
        (&[2, 3], None, 6),
        (&[2, 3], Some(&[1, 2]), 6),
        (&[2, 3], Some(&[4, 1]), 7),
        (&[2, 3], Some(&[0, 1]), 3),
        (&[4], Some(&[2]), 7),
        (&[2, 2], Some(&[0, 0]), 1),
        (&[1, 2], Some(&[isize::MAX, 1]), 2),
        (&[0, isize::MAX as usize, 2], None, 0),
        (&[], None, 1),
    ];
    for (dtype, (shape, strides, elements)) in dtypes().flat_map(|dtype| cases.map(|case| (dtype, case))) {
        let layout = Descriptor::with_layout(dtype, shape, strides, Flags::NONE).unwrap();
        let bytes = elements * dtype.size();
        assert_eq!(layout.required_bytes(), bytes, "{layout}");
        let memory = buffer(bytes + 1, 7);
        if bytes > 0 {
            assert_eq!(
                TensorMut::create(&mut memory[..bytes - 1], layout).err(),
                Some(Error::BufferTooSmall)
            );
            assert!(memory.iter().all(|&byte| byte == 7));
        }
        TensorMut::create(memory, layout).unwrap();
        assert_eq!(memory, [vec![0; bytes], vec![7]].concat(), "{layout}");
    }
}

#[test]
fn create_refuses_the_negative_and_overlapping_strides_that_wrap_takes() {
    for (shape, strides, read_only) in
        [([2, 2], [1, 1], true), ([1, 2], [-1, 0], true), ([2, 2], [-2, 1], false)]
    {
        let layout = strided(DType::U8, &shape, &strides);
        assert_eq!(TensorMut::create(buffer(8, 0), layout).err(), Some(Error::Strides));
        assert_eq!(TensorMut::wrap(buffer(8, 0), layout).unwrap().descriptor().is_read_only(), read_only);
    }
}

#[test]
fn zero_strides_repeat_elements_and_forbid_writes() -> Result<()> {
    for (strides, expected) in [([0, 1], [91, 92, 91, 92]), ([2, 0], [91, 91, -93, -93])] {
        let mut data = [91i32, 92, -93, 94];
        let mut tensor =
            TensorMut::wrap(bytemuck::cast_slice_mut(&mut data), strided(DType::I32, &[2, 2], &strides))?;
        assert_eq!(values::<i32>(tensor.view()), expected);
        assert_eq!(tensor.set(&[0, 0], 1), Err(Error::ReadOnly));
    }
    Ok(())
}

#[test]
fn negative_strides_put_the_lowest_element_first() -> Result<()> {
    let data: Vec<u8> = (0..12).collect();
    let tensor = Tensor::wrap(&data, strided(DType::U8, &[2, 3, 2], &[-1, 4, 2]))?;
    assert_eq!(values::<u8>(tensor), [1, 3, 5, 7, 9, 11, 0, 2, 4, 6, 8, 10]);
    Ok(())
}

#[test]
fn pinned_memory_is_whole_cache_lines_and_views_keep_the_flag() -> Result<()> {
    let layout = Descriptor::with_layout(DType::F32, &[3, 3], None, Flags::PINNED | Flags::COLUMN_MAJOR)?;
    assert_eq!((layout.required_bytes(), layout.strides()), (64, &[1, 3][..]));
    let memory = buffer(96, 0);
    assert_eq!(TensorMut::create(&mut memory[4..68], layout).err(), Some(Error::Misaligned));
    assert_eq!(TensorMut::create(&mut memory[..63], layout).err(), Some(Error::Misaligned));
    let view = TensorMut::create(&mut memory[32..], layout)?.as_strided(&[4], &[2], 0)?.flip(0)?;
    assert!(view.reinterpret(DType::U32)?.descriptor().is_pinned());
    Ok(())
}

#[test]
fn a_tensor_made_like_a_constant_one_is_writable() -> Result<()> {
    let constant = Tensor::from_slice(&[1u8, 2], &[2])?;
    TensorMut::create(buffer(2, 0), *constant.descriptor())?.set(&[1], 3u8)
}

#[test]
fn elements_are_reached_only_by_their_type_and_a_valid_index() -> Result<()> {
    let mut flags = zeros(DType::Bool, &[2, 3]);
    flags.set(&[1, 2], true)?;
    assert_eq!((flags.get(&[1, 2])?, flags.get(&[0, 0])?), (true, false));
    assert_eq!(flags.get::<u8>(&[0, 0]), Err(Error::DTypeMismatch));
    for index in [&[2, 0][..], &[0, 3], &[0], &[0, 0, 0], &[usize::MAX, 0]] {
        assert_eq!(flags.set(index, true), Err(Error::Index));
    }
    Ok(())
}
