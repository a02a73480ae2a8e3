//! The indexer, with Hybridizer's vectors.

use crate::{buffer, values, zeros};
use baretensor::{DType, Element, Error, Indexer, IndexerMut, Result};

#[test]
#[cfg(target_endian = "little")]
fn offsets_count_bytes_whatever_the_type() -> Result<()> {
    let mut data = [10i32, 20, 30, 40];
    let mut start = IndexerMut::new(bytemuck::cast_slice_mut(&mut data), 0);
    let second = start.view().displace(4)?;
    assert_eq!((second.load::<i32>()?, second.displace(8)?.load::<i32>()?), (20, 40));
    assert_eq!(second.displace(-3)?.load::<i32>()?, 0x1400_0000);
    start.store(255u8)?;
    assert_eq!(start.view().load::<i8>()?, -1);
    Ok(())
}

fn round_trips_only_inside<T: Element + PartialEq + std::fmt::Debug>(value: T) {
    let size = T::DTYPE.size() as isize;
    for offset in (-9..18).chain([isize::MIN, isize::MAX]) {
        let memory = buffer(16, 0);
        let mut indexer = IndexerMut::new(memory, offset);
        let expected = if (0..=16 - size).contains(&offset) { Ok(value) } else { Err(Error::Index) };
        assert_eq!((indexer.store(value), indexer.view().load()), (expected.map(drop), expected));
        let stored = |at: isize| expected.is_ok() && (offset..offset + size).contains(&at);
        assert!(memory.iter().zip(0..).all(|(&byte, at)| byte == 0 || stored(at)));
    }
}

#[test]
fn every_type_loads_and_stores_at_any_alignment_but_only_inside_the_buffer() {
    macro_rules! each {
        ($($value:expr),*) => { $(round_trips_only_inside($value);)* };
    }
    each!(
        true,
        -2i8,
        -2i16,
        -2i32,
        -2i64,
        u8::MAX,
        u16::MAX,
        u32::MAX,
        u64::MAX,
        0.1f32,
        0.1f64,
        half::f16::PI
    );
}

#[test]
fn differences_and_stored_addresses_count_the_offset() -> Result<()> {
    let data = [0u8; 16];
    let (first, second) = (Indexer::new(&data, 3), Indexer::new(&data[8..], 2));
    assert_eq!((second.difference(first), first.difference(second), second.offset()), (7, -7, 2));
    let mut slot = IndexerMut::new(buffer(9, 0), 1);
    slot.store_pointer(second.pointer())?;
    assert_eq!(slot.view().load_pointer::<u8>()?.cast_const(), &raw const data[10]);
    assert_eq!(first.displace(isize::MAX).err(), Some(Error::Overflow));
    Ok(())
}

#[test]
fn lanes_are_all_checked_first_and_the_last_wins() -> Result<()> {
    let mut data = [0u16; 4];
    let mut indexer = IndexerMut::new(bytemuck::cast_slice_mut(&mut data), 2);
    indexer.scatter(&[4, -2, 4], &[1u16, 2, 3])?;
    assert_eq!(indexer.scatter(&[0, 5], &[9u16, 9]), Err(Error::Index));
    assert_eq!(indexer.scatter(&[0], &[9u16, 9]), Err(Error::ShapeMismatch));
    let mut lanes = [7u16; 2];
    assert_eq!((indexer.view().gather(&[0, isize::MAX], &mut lanes), lanes), (Err(Error::Index), [7, 7]));
    indexer.view().gather(&[4, -2], &mut lanes)?;
    assert_eq!((lanes, data), ([3, 2], [2, 0, 0, 3]));
    Ok(())
}

#[test]
fn a_dense_view_gives_an_indexer_bounded_by_its_own_span() -> Result<()> {
    let mut whole = zeros(DType::I16, &[3, 2, 2]);
    let mut middle = whole.reborrow().select(0, 1)?.transpose(0, 1)?.flip(0)?;
    let mut indexer = middle.indexer_mut(&[0, 0])?;
    indexer.scatter(&[-2, 0, 4], &[1i16, 2, 3])?;
    assert_eq!(indexer.reborrow().displace(-3)?.store(9u8), Err(Error::Index));
    assert_eq!(indexer.displace(6)?.store(9u8), Err(Error::Index));
    assert_eq!(values::<i16>(whole.view()), [0, 0, 0, 0, 1, 2, 0, 3, 0, 0, 0, 0]);
    Ok(())
}
