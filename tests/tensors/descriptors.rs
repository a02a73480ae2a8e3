//! Descriptors as values, with ND4J's vectors.

use crate::{buffer, dtypes, strided};
use baretensor::Order::{ColumnMajor, RowMajor};
use baretensor::{DType, Descriptor, Error, Flags, Result, Tensor, TensorMut};
use std::collections::HashSet;

const F32: i64 = 8192;

#[test]
fn the_element_wise_stride_and_the_order_follow_from_the_strides() -> Result<()> {
    let cases: [(&[usize], &[isize], _, _); 9] = [
        (&[2, 3], &[3, 1], 1, RowMajor),
        (&[2, 3], &[1, 2], 1, ColumnMajor),
        (&[2, 3], &[6, 2], 2, RowMajor),
        (&[2, 3], &[4, 1], 0, RowMajor),
        (&[2, 3], &[0, 1], 0, RowMajor),
        (&[1, 5], &[99, 3], 3, RowMajor),
        (&[1, 1], &[7, 9], 1, RowMajor),
        (&[2, 1, 3], &[-2, 50, -4], -2, ColumnMajor),
        (&[], &[], 1, RowMajor),
    ];
    for (shape, strides, step, order) in cases {
        let layout = strided(DType::F32, shape, strides);
        assert_eq!((layout.element_wise_stride(), layout.order()), (step, order), "{layout}");
        assert_eq!(Descriptor::from_shape_info(&layout.shape_info())?, layout);
    }
    let matrix = Descriptor::new(DType::F32, &[2, 3])?;
    assert_eq!(matrix.transpose(0, 1)?.order(), ColumnMajor);
    assert_eq!(matrix.slice(1, 0, 2, 1)?.element_wise_stride(), 0);
    assert_eq!(Descriptor::with_layout(DType::F32, &[4], None, Flags::COLUMN_MAJOR)?.order(), ColumnMajor);
    Ok(())
}

#[test]
fn extras_name_every_dtype() -> Result<()> {
    let expected = [
        524_288, 32_768, 65_536, 131_072, 262_144, 8_421_376, 8_454_144, 8_519_680, 8_650_752, 4096, 2048,
        8192, 16_384,
    ];
    for (dtype, extras) in dtypes().zip(expected) {
        assert_eq!(Descriptor::new(dtype, &[2])?.extras(), extras, "{dtype}");
        assert_eq!(Descriptor::from_extras(&[2], extras)?.dtype(), dtype);
    }
    Ok(())
}

#[test]
fn shape_info_has_the_words_and_the_text_of_nd4j() -> Result<()> {
    let info = |shape| Descriptor::new(DType::F32, shape).unwrap().shape_info();
    assert_eq!(*info(&[2, 3]), [2, 2, 3, 3, 1, F32, 1, 99]);
    assert_eq!(*info(&[]), [0, F32, 1, 99]);
    assert_eq!(*info(&[1, 4]), [2, 1, 4, 1, 1, F32, 1, 99]);
    assert_eq!(*info(&[4, 1]), [2, 4, 1, 1, 1, F32, 1, 99]);
    assert_eq!(*info(&[0, 2]), [2, 0, 2, 2, 1, F32 + 8, 1, 99]);
    assert_eq!(info(&[2; 6]).len(), 16);
    assert_eq!(Descriptor::from_shape_info(&info(&[1, 4]))?, Descriptor::new(DType::F32, &[1, 4])?);
    assert_eq!(info(&[2, 3]).to_string(), "[2,2, 3,3, 1,8192,1,c]");
    assert_eq!(strided(DType::F32, &[2, 3], &[1, 2]).shape_info().to_string(), "[2,2, 3,1, 2,8192,1,f]");
    Ok(())
}

#[test]
fn the_empty_descriptor_round_trips_and_gives_shape_zero() -> Result<()> {
    let empty = Descriptor::empty(DType::F32);
    assert_eq!((empty.rank(), empty.len(), empty.is_empty(), empty.required_bytes()), (0, 0, true, 0));
    assert_eq!(*empty.shape_info(), [0, 8200, 1, 99]);
    assert_eq!(Descriptor::from_shape_info(&[0, 8200, 1, 99])?, empty);
    assert_eq!(empty.with_dtype(DType::I8)?, Descriptor::empty(DType::I8));
    assert_eq!(TensorMut::create(buffer(0, 0), empty)?.shape(), [0]);
    assert_eq!(Tensor::wrap(&[], empty)?.shape(), [0]);
    assert_eq!(empty.flatten()?, Descriptor::new(DType::F32, &[0])?);
    assert_eq!(empty.unsqueeze(0)?.shape(), [1, 0]);
    assert_eq!([empty.broadcast(&[2]), empty.reshape(&[])], [Err(Error::ShapeMismatch); 2]);
    assert_eq!(empty.as_strided(&[], &[], 0), Err(Error::BufferTooSmall));
    Ok(())
}

#[test]
fn every_factory_gives_the_same_descriptor() -> Result<()> {
    let made = [
        Descriptor::from_shape(DType::F32, &[2i32, 3]),
        Descriptor::from_shape(DType::F32, &[2i64, 3]),
        Descriptor::from_extras(&[2, 3], F32),
        Descriptor::from_fields(&[2i64, 3], &[3, 1], 0, 1, RowMajor, F32),
        Descriptor::from_fields(&[2i32, 3], &[3, 1], 0, 0, RowMajor, F32),
        Descriptor::from_shape_info(&[2, 2, 3, 3, 1, F32, -1, 99]),
        Descriptor::new(DType::I8, &[2, 3])?.with_dtype(DType::F32),
    ];
    assert_eq!(made, [Descriptor::new(DType::F32, &[2, 3]); 7]);
    Ok(())
}

#[test]
fn another_dtype_keeps_the_layout() -> Result<()> {
    let layout = Descriptor::from_fields(&[2, 3], &[1, 4], 5, 0, ColumnMajor, F32)?.with_dtype(DType::F64)?;
    assert_eq!(
        (layout.to_string().as_str(), layout.order()),
        ("f64[2, 3] strides [1, 4] offset 5", ColumnMajor)
    );
    assert_eq!(Descriptor::new(DType::U8, &[usize::MAX / 4])?.with_dtype(DType::F32), Err(Error::Overflow));
    Ok(())
}

#[test]
fn imports_are_refused_by_name() {
    let cases: [(&[i64], _); 17] = [
        (&[0, F32 | 2, 1, 99], Error::Sparse),
        (&[0, F32 | 4, 1, 99], Error::Compressed),
        (&[0, 1 << 20, 1, 99], Error::Text),
        (&[0, 0, 1, 99], Error::UnknownDType),
        (&[0, F32 | 1 << 14, 1, 99], Error::UnknownDType),
        (&[0, F32 | 1 << 23, 1, 99], Error::UnknownDType),
        (&[7], Error::Rank),
        (&[-1, F32, 1, 99], Error::Malformed),
        (&[0, F32, 1, 99, 0], Error::Malformed),
        (&[], Error::Truncated),
        (&[1, 2, 1, F32, 1], Error::Truncated),
        (&[1, -2, 1, F32, 1, 99], Error::Argument),
        (&[1, 2, 1, F32, 1, 100], Error::Argument),
        (&[1, i64::MAX, 1, F32, 1, 99], Error::Overflow),
        (&[1, 2, 1, F32 | 8, 1, 99], Error::ShapeMismatch),
        (&[2, 2, 3, 4, 1, F32, 1, 99], Error::Strides),
        (&[2, 2, 3, 1, 2, F32, 1, 99], Error::Strides),
    ];
    for (words, error) in cases {
        assert_eq!(Descriptor::from_shape_info(words), Err(error), "{words:?}");
    }
    assert_eq!(Descriptor::from_fields(&[3], &[-1], 1, 0, RowMajor, F32), Err(Error::Strides));
    assert_eq!(Descriptor::from_fields(&[3], &[1], -1, 0, RowMajor, F32), Err(Error::Argument));
    assert_eq!(Descriptor::from_fields(&[3], &[1, 1], 0, 0, RowMajor, F32), Err(Error::Strides));
    assert_eq!(Descriptor::from_shape(DType::F32, &[1; 7]), Err(Error::Rank));
}

#[test]
fn equality_and_the_hash_cover_every_field_but_the_flags() -> Result<()> {
    let fields = |shape: &[i64], strides, offset, order, extras| {
        Descriptor::from_fields(shape, strides, offset, 0, order, extras)
    };
    let distinct = [
        fields(&[2, 3], &[4, 1], 0, RowMajor, F32)?,
        fields(&[2, 2], &[4, 1], 0, RowMajor, F32)?,
        fields(&[2, 3], &[5, 1], 0, RowMajor, F32)?,
        fields(&[2, 3], &[4, 1], 1, RowMajor, F32)?,
        fields(&[2, 3], &[4, 1], 0, ColumnMajor, F32)?,
        fields(&[2, 3], &[4, 1], 0, RowMajor, 2 * F32)?,
        Descriptor::new(DType::F32, &[])?,
        Descriptor::new(DType::F32, &[0])?,
        Descriptor::empty(DType::F32),
    ];
    for layout in distinct {
        assert_eq!(distinct.iter().filter(|&&other| other == layout).count(), 1);
    }
    assert_eq!(HashSet::from(distinct.map(|layout| layout.stable_hash())).len(), distinct.len());
    let pinned = Descriptor::with_layout(DType::F32, &[1, 3], Some(&[9, 1]), Flags::PINNED)?;
    assert!(HashSet::from([pinned]).contains(&Descriptor::new(DType::F32, &[2, 1, 3])?.select(0, 0)?));
    // FNV-1a of the little-endian words 2, 2, 3, 3, 1, 0, 8192, 99.
    assert_eq!(Descriptor::new(DType::F32, &[2, 3])?.stable_hash(), 0x426b5eb90b3c0b67);
    Ok(())
}

#[test]
fn text_shows_only_what_is_not_the_default() -> Result<()> {
    let matrix = Descriptor::new(DType::F32, &[2, 3])?;
    assert_eq!(matrix.to_string(), "f32[2, 3]");
    assert_eq!(matrix.flip(1)?.to_string(), "f32[2, 3] strides [3, -1] offset 2");
    assert_eq!(matrix.select(0, 1)?.select(0, 1)?.to_string(), "f32[] offset 4");
    assert_eq!(Descriptor::empty(DType::BF16).to_string(), "empty bf16");
    Ok(())
}
