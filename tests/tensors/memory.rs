//! The arena and the heap.

use crate::{buffer, bytes_of, strided};
use baretensor::{Arena, DType, Descriptor, Error, Flags, Result, Tensor, TensorMut};

fn random_layout(rng: &mut fastrand::Rng) -> Descriptor {
    let flags = if rng.u8(..5) == 0 { Flags::PINNED } else { Flags::NONE };
    Descriptor::with_layout(DType::from_code(rng.u32(1..=13)).unwrap(), &[rng.usize(..12)], None, flags)
        .unwrap()
}

/// Checks that a new tensor is zeroed, and sets each of its bytes to `stamp`.
fn stamp(tensor: TensorMut, stamp: u8) {
    for byte in tensor.reinterpret(DType::U8).unwrap().as_mut_slice::<u8>().unwrap() {
        assert_eq!(std::mem::replace(byte, stamp), 0);
    }
}

fn assert_stamped(tensor: Tensor, stamp: u8) {
    assert!(bytes_of(tensor).iter().all(|&byte| byte == stamp));
}

#[test]
fn an_arena_adds_and_counts_padding() -> Result<()> {
    let mut arena = Arena::new(buffer(8, 1));
    arena.create(Descriptor::new(DType::U8, &[3])?)?;
    let float = Descriptor::new(DType::F32, &[])?;
    assert_eq!(arena.required_bytes(&float)?, 8);
    assert_eq!(arena.create(float)?.get::<f32>(&[])?, 0.0);
    assert_eq!((arena.used(), arena.high_water()), (8, 8));
    Ok(())
}

#[test]
fn a_refused_tensor_leaves_an_arena_as_it_was() -> Result<()> {
    let mut arena = Arena::new(buffer(16, 1));
    let large = Descriptor::new(DType::U8, &[17])?;
    assert_eq!((arena.create(large).err(), arena.required_bytes(&large)?), (Some(Error::OutOfMemory), 17));
    assert_eq!(arena.create(strided(DType::U8, &[2], &[-1])).err(), Some(Error::Strides));
    assert_eq!((arena.used(), arena.high_water()), (0, 0));
    Ok(())
}

#[test]
fn a_release_reuses_everything_but_pinned_memory() -> Result<()> {
    let mut arena = Arena::new(buffer(96, 1));
    let mut scratch = arena.mark();
    scratch.create(Descriptor::new(DType::U8, &[40])?)?;
    scratch.create(Descriptor::with_layout(DType::U8, &[1], None, Flags::PINNED)?)?;
    scratch.release();
    assert_eq!((arena.used(), arena.high_water()), (32, 96));
    assert_eq!(arena.create(Descriptor::new(DType::U8, &[65])?).err(), Some(Error::OutOfMemory));
    arena.create(Descriptor::new(DType::U8, &[64])?).map(drop)
}

fn use_at_random(arena: &mut Arena, rng: &mut fastrand::Rng, depth: u8) -> Result<()> {
    let mut live = Vec::new();
    for value in (1..5).map(|step| depth * 16 + step) {
        let mut tensor = arena.create(random_layout(rng))?;
        stamp(tensor.reborrow(), value);
        live.push((tensor, value));
        if depth < 2 && rng.bool() {
            use_at_random(&mut arena.mark(), rng, depth + 1)?;
        }
    }
    live.iter().for_each(|(tensor, value)| assert_stamped(tensor.view(), *value));
    Ok(())
}

#[test]
fn the_high_water_mark_is_enough_and_one_byte_fewer_is_not() {
    for seed in 0..200 {
        let run = |bytes| {
            let skew = seed as usize % 32;
            let mut arena = Arena::new(&mut buffer(skew + bytes, 0xff)[skew..]);
            use_at_random(&mut arena, &mut fastrand::Rng::with_seed(seed), 0).map(|()| arena.high_water())
        };
        let needed = run(8192).unwrap();
        assert_eq!((run(needed), run(needed - 1)), (Ok(needed), Err(Error::OutOfMemory)), "seed {seed}");
    }
}

#[cfg(feature = "heap")]
mod heap {
    use super::*;
    use baretensor::Heap;

    #[test]
    fn threads_create_and_free_in_any_order_and_all_memory_comes_back() -> Result<()> {
        let heap = &Heap::new(&mut buffer(2048 + 15, 0xff)[15..])?;
        let capacity = heap.available();
        std::thread::scope(|scope| {
            for seed in 0..2 {
                scope.spawn(move || {
                    let (rng, mut live) = (&mut fastrand::Rng::with_seed(seed), Vec::new());
                    for value in (1..=255).cycle().take(3000) {
                        match heap.create(random_layout(rng)) {
                            Ok(mut tensor) => {
                                stamp(tensor.view_mut(), value);
                                live.push((tensor, value));
                            }
                            Err(error) => assert_eq!(error, Error::OutOfMemory),
                        }
                        while !live.is_empty() && rng.u8(..) < 120 {
                            let (tensor, value) = live.swap_remove(rng.usize(..live.len()));
                            assert_stamped(tensor.view(), value);
                        }
                    }
                });
            }
        });
        assert_eq!(heap.create(strided(DType::U8, &[2], &[-1])).err(), Some(Error::Strides));
        assert_eq!(heap.used(), 0);
        heap.create(Descriptor::new(DType::U8, &[capacity - 2 * size_of::<usize>()])?).map(drop)
    }

    #[test]
    fn the_required_bytes_are_enough_and_one_fewer_is_not() -> Result<()> {
        let rng = &mut fastrand::Rng::with_seed(1);
        for layout in (0..200).map(|_| random_layout(rng)) {
            let bytes = Heap::required_bytes(&layout)?;
            Heap::new(buffer(bytes, 0))?.create(layout)?;
            let short = Heap::new(buffer(bytes - 1, 0)).and_then(|heap| heap.create(layout).map(drop));
            assert!(matches!(short, Err(Error::OutOfMemory | Error::BufferTooSmall)));
        }
        Ok(())
    }
}
