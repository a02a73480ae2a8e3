//! What safe Rust must refuse. Each case follows a twin that compiles, which shows that it fails for its
//! one difference.

macro_rules! refused {
    ($($name:ident: $code:literal, $setup:literal, $accepted:literal, $refused:literal;)*) => {$(
        #[doc = concat!("```\nuse baretensor::*;\n", $setup, "\n", $accepted, "\nOk::<(), Error>(())\n```")]
        #[doc = concat!("```compile_fail,", $code, "\nuse baretensor::*;\n", $setup, "\n", $refused, "\nOk::<(), Error>(())\n```")]
        mod $name {}
    )*};
}
pub(crate) use refused;

refused! {
    a_view_cannot_outlive_its_buffer: "E0505",
        "let values = vec![1u8; 4]; let view = Tensor::from_slice(&values, &[4])?.flip(0)?;",
        "view.get::<u8>(&[0])?; drop(values);",
        "drop(values); view.get::<u8>(&[0])?;";
    a_slice_cannot_outlive_its_buffer: "E0505",
        "let values = vec![1u8; 4]; let slice = Tensor::from_slice(&values, &[4])?.as_slice::<u8>()?;",
        "assert_eq!(slice[0], 1); drop(values);",
        "drop(values); assert_eq!(slice[0], 1);";
    an_iterator_cannot_outlive_its_buffer: "E0505",
        "let values = vec![1u8; 4]; let elements = Tensor::from_slice(&values, &[4])?.iter::<u8>()?;",
        "elements.count(); drop(values);",
        "drop(values); elements.count();";
    an_indexer_cannot_outlive_its_buffer: "E0505",
        "let values = vec![1u8; 4]; let indexer = Tensor::from_slice(&values, &[4])?.indexer(&[1])?;",
        "indexer.load::<u8>()?; drop(values);",
        "drop(values); indexer.load::<u8>()?;";
    a_buffer_cannot_have_two_writers: "E0499",
        "let mut values = [0u8; 4]; let mut first = TensorMut::from_slice(&mut values, &[4])?;",
        "first.set(&[0], 1u8)?; TensorMut::from_slice(&mut values, &[4])?;",
        "TensorMut::from_slice(&mut values, &[4])?; first.set(&[0], 1u8)?;";
    an_exclusive_view_cannot_be_used_twice: "E0382",
        "let mut values = [0u8; 4]; let mut whole = TensorMut::from_slice(&mut values, &[4])?;",
        "whole.reborrow().flip(0)?; whole.set(&[0], 1u8)?;",
        "whole.flip(0)?; whole.set(&[0], 1u8)?;";
    a_part_and_its_whole_cannot_both_write: "E0499",
        "let mut values = [0u8; 4]; let mut whole = TensorMut::from_slice(&mut values, &[4])?;
         let (mut part, _) = whole.reborrow().split_at(0, 2)?;",
        "part.set(&[0], 1u8)?; whole.set(&[0], 2u8)?;",
        "whole.set(&[0], 2u8)?; part.set(&[0], 1u8)?;";
    an_indexer_and_its_tensor_cannot_both_write: "E0499",
        "let mut values = [0u8; 4]; let mut whole = TensorMut::from_slice(&mut values, &[4])?;
         let mut indexer = whole.indexer_mut(&[0])?;",
        "indexer.store(1u8)?; whole.set(&[0], 2u8)?;",
        "whole.set(&[0], 2u8)?; indexer.store(1u8)?;";
    an_op_cannot_read_a_view_of_its_output: "E0502",
        "let mut values = [0u8; 4]; let mut out = TensorMut::from_slice(&mut values, &[2, 2])?;",
        "ops::add(ops::InPlace, ops::InPlace, &mut out)?;",
        "ops::add(ops::InPlace, out.view().transpose(0, 1)?, &mut out)?;";
    a_tensor_cannot_outlive_its_arena_mark: "E0499",
        "let (mut buffer, layout) = ([0u8; 8], Descriptor::new(DType::U8, &[4])?);
         let mut arena = Arena::new(&mut buffer); let mut scratch = arena.mark().create(layout)?;",
        "scratch.set(&[0], 1u8)?; arena.create(layout)?;",
        "arena.create(layout)?; scratch.set(&[0], 1u8)?;";
}

#[cfg(feature = "heap")]
refused! {
    a_view_cannot_outlive_its_heap_tensor: "E0505",
        "let mut region = [0u8; 128]; let heap = Heap::new(&mut region)?;
         let owner = heap.create(Descriptor::new(DType::U8, &[4])?)?; let view = owner.view();",
        "view.get::<u8>(&[0])?; drop(owner);",
        "drop(owner); view.get::<u8>(&[0])?;";
}
