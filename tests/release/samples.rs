//! Each sample in the API documentation of release 0.1.0, under the name of its file.

#[rustfmt::skip]
#[test]
fn device() -> Result<(), baretensor::Error> {
    use baretensor::device::Device;
    use baretensor::{Aligned, DType, Graph, NODE_BYTES, Tensor};

    let (mut storage, mut arena) = (Aligned::<{ 2 * NODE_BYTES }>::new(), Aligned::<16>::new());
    let mut graph = Graph::new(&mut storage.0)?;
    let x = graph.input("x", DType::F32, &[1]);
    let y = graph.neg(x);
    graph.plan(&mut arena.0)?;
    graph.set_device(&Device::open("best")?)?;
    assert_eq!(graph.run(y, 1, &[(x, Tensor::from_slice(&[2.0f32], &[1])?)])?.scalar(y)?, -2.0);
    Ok::<(), baretensor::Error>(())
}

#[cfg(feature = "std")]
#[rustfmt::skip]
#[test]
fn exchange_dlpack() -> Result<(), baretensor::Error> {
    use baretensor::{DType, exchange::{Array, DlPack}};
    let array = Array::zeros(DType::F32, &[2, 3])?;
    let address = array.as_bytes().as_ptr();
    let managed = DlPack::from(array).into_raw();

    // SAFETY: `managed` is live, and nothing else uses it or its elements.
    let received = unsafe { DlPack::from_raw(managed) }?;
    assert_eq!(received.view().as_slice::<f32>()?.as_ptr().cast(), address);
    Ok::<(), baretensor::Error>(())
}

#[cfg(feature = "std")]
#[rustfmt::skip]
#[test]
fn exchange() -> Result<(), Box<dyn std::error::Error>> {
    use baretensor::{DType, Tensor, exchange};

    let weight = Tensor::from_slice(&[0.5f64, 1.5, 2.5, 3.5], &[2, 2])?;
    let file = exchange::write_safetensors([("linear.weight", weight.transpose(0, 1)?)])?;

    let weights = exchange::read_safetensors(&file)?;
    let single = weights["linear.weight"].cast(DType::F32)?;
    assert_eq!(single.view().as_slice::<f32>()?, [0.5, 2.5, 1.5, 3.5]);
    Ok::<(), Box<dyn std::error::Error>>(())
}

#[cfg(feature = "std")]
#[rustfmt::skip]
#[test]
fn exchange_npy() -> Result<(), Box<dyn std::error::Error>> {
    use baretensor::{Tensor, exchange};
    let file = exchange::write_npy(Tensor::from_slice(&[1i16, 2, 3], &[3])?.flip(0)?)?;
    assert_eq!(exchange::read_npy(&file)?.view().as_slice::<i16>()?, [3, 2, 1]);
    Ok::<(), Box<dyn std::error::Error>>(())
}

#[rustfmt::skip]
#[test]
fn format_checkpoint() {
    use baretensor::{Error, Graph, format::Checkpoints};
    use embedded_storage::nor_flash::NorFlash;
    fn train(graph: &mut Graph, flash: &mut impl NorFlash) -> Result<(), Error> {
        let mut checkpoints = Checkpoints::new(flash, 0..0x2_0000)?;
        let mut epoch = [0];
        match checkpoints.restore(graph, &mut epoch) {
            Ok(_) | Err(Error::NoCheckpoint) => {}
            Err(error) => return Err(error),
        }
        while epoch[0] < 5 {
            // Run the steps of one epoch, then:
            epoch[0] += 1;
            checkpoints.save(graph, &epoch)?;
        }
        Ok(())
    }
}

#[rustfmt::skip]
#[test]
fn format_load_options() {
    use baretensor::{OptimizerOptions, format::{LoadOptions, Op}};
    let ops = [Op::LINEAR, Op::RELU, Op::CROSS_ENTROPY];
    let options = LoadOptions::train(&ops).batch(4).only(&["head"]).optimizer(Op::SGD, OptimizerOptions::new(0.01));
}

#[rustfmt::skip]
#[test]
fn format() -> Result<(), baretensor::Error> {
    use baretensor::format::{LoadOptions, Model, ModelWriter, Op};
    use baretensor::{Aligned, DType, Graph, NODE_BYTES, Tensor};

    let (mut storage, mut file) = (Aligned::<{ 3 * NODE_BYTES }>::new(), Aligned::<256>::new());
    let mut graph = Graph::new(&mut storage.0)?;
    let x = graph.input("x", DType::F32, &[1, 2]);
    let weight = graph.frozen("weight", Tensor::from_slice(&[3.0f32, 4.0], &[1, 2])?);
    let y = graph.linear(x, weight, None);
    graph.output("y", y);
    ModelWriter::graph(&mut graph)?.write(&mut file.0)?;

    // In firmware, with the file in flash:
    let (mut storage, mut arena) = (Aligned::<{ 3 * NODE_BYTES }>::new(), Aligned::<16>::new());
    let mut graph = Graph::new(&mut storage.0)?;
    Model::open(&file.0)?.load(&mut graph, &LoadOptions::predict(&[Op::LINEAR]), &mut [], &mut arena.0)?;
    let (x, y) = (graph.find("x")?, graph.find("y")?);
    let sample = Tensor::from_slice(&[1.0f32, 2.0], &[1, 2])?;
    assert_eq!(graph.run(y, 1, &[(x, sample)])?.scalar(y)?, 11.0);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn format_tensor_type() -> Result<(), baretensor::Error> {
    use baretensor::{DType, Descriptor, format::{Base, TensorType}};
    let images = TensorType::new(Base::LONG, &[-1, 28, 28])?;
    images.check(&Descriptor::new(DType::I64, &[5, 28, 28])?)?;
    let mut bytes = [0; TensorType::MAX_BYTES];
    let size = images.write_to(&mut bytes)?;
    assert_eq!(TensorType::parse(&bytes[..size])?, images);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn format_writer() -> Result<(), baretensor::Error> {
    use baretensor::{Aligned, Tensor, format::{Model, ModelWriter}};
    let tensors = [("bias", Tensor::from_slice(&[0.5f32, 2.0], &[2])?)];
    let mut file = Aligned::<64>::new();
    ModelWriter::tensors(&tensors)?.write(&mut file.0)?;
    assert_eq!(Model::open(&file.0)?.tensor("bias")?.as_slice::<f32>()?, [0.5, 2.0]);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn graph_storage() -> Result<(), baretensor::Error> {
    use baretensor::{Aligned, DType, Graph, NODE_BYTES, OptimizerOptions, Parameter, Tensor, TensorMut};

    let (mut storage, mut arena) = (Aligned::<{ 16 * NODE_BYTES }>::new(), Aligned::<256>::new());
    let mut slope = [0.0f32];
    let weight = Parameter::new(TensorMut::from_slice(&mut slope, &[1, 1])?);

    let mut graph = Graph::new(&mut storage.0)?;
    let x = graph.input("x", DType::F32, &[2, 1]);
    let y = graph.input("y", DType::F32, &[2, 1]);
    let w = graph.parameter("w", weight);
    let prediction = graph.linear(x, w, None);
    let loss = graph.mse_loss(prediction, y);
    let step = graph.sgd(loss, &OptimizerOptions::new(0.1));
    graph.plan(&mut arena.0)?;

    let data = [(x, Tensor::from_slice(&[1.0f32, 2.0], &[2, 1])?), (y, Tensor::from_slice(&[3.0f32, 6.0], &[2, 1])?)];
    for _ in 0..30 {
        graph.run(step, 2, &data)?;
    }
    assert!((weight.get::<f32>(&[0, 0])? - 3.0).abs() < 1e-4);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn layout_nd4j() -> Result<(), baretensor::Error> {
    use baretensor::{DType, Descriptor};
    let layout = Descriptor::new(DType::F32, &[2, 3])?;
    assert_eq!(*layout.shape_info(), [2, 2, 3, 3, 1, 8192, 1, 99]);
    assert_eq!(Descriptor::from_shape_info(&layout.shape_info())?, layout);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn lib() -> Result<(), baretensor::Error> {
    use baretensor::{Tensor, TensorMut, ops};

    // Three frames of two interleaved channels, as a DMA engine leaves them.
    let frames = Tensor::from_slice(&[10i16, -1, 20, -2, 30, -3], &[3, 2])?;
    let mut volts = [0.0f32; 3];
    ops::cast_scaled(frames.select(1, 0)?, 0.5, 0.0, &mut TensorMut::from_slice(&mut volts, &[3])?)?;
    assert_eq!(volts, [5.0, 10.0, 15.0]);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn ops_general_arithmetic() -> Result<(), baretensor::Error> {
    use baretensor::{Tensor, TensorMut, ops};
    let mut values = [1i16, 2, 3, 4];
    let row = Tensor::from_slice(&[10i16, 20], &[2])?;
    ops::add(ops::InPlace, row, &mut TensorMut::from_slice(&mut values, &[2, 2])?)?;
    assert_eq!(values, [11, 22, 13, 24]);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn ops_general_cast() -> Result<(), baretensor::Error> {
    use baretensor::{Tensor, TensorMut, ops};
    let mut q15 = [0i16; 3];
    let values = Tensor::from_slice(&[-1.0f32, 0.25, 1.0], &[3])?;
    ops::cast_scaled(values, 32768.0, 0.0, &mut TensorMut::from_slice(&mut q15, &[3])?)?;
    assert_eq!(q15, [-32768, 8192, 32767]);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn ops_general_reduce() -> Result<(), baretensor::Error> {
    use baretensor::{Tensor, TensorMut, ops};
    let mut totals = [0i64; 2];
    let frames = Tensor::from_slice(&[30_000i16, 1, 30_000, 2], &[2, 2])?;
    ops::sum(frames, &[0], &mut TensorMut::from_slice(&mut totals, &[2])?)?;
    assert_eq!(totals, [60_000, 3]);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn ops_matmul() -> Result<(), baretensor::Error> {
    use baretensor::{Tensor, TensorMut, ops};
    let a = Tensor::from_slice(&[1.0f32, 2.0, 3.0, 4.0], &[2, 2])?;
    let mut product = [0.0f32; 4];
    ops::matmul(a, a.transpose(0, 1)?, &mut TensorMut::from_slice(&mut product, &[2, 2])?)?;
    assert_eq!(product, [5.0, 11.0, 11.0, 25.0]);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn ops_random() -> Result<(), baretensor::Error> {
    use baretensor::{Random, TensorMut};
    let mut weights = [0.0f32; 32];
    Random::new(7).layer(&mut TensorMut::from_slice(&mut weights, &[2, 16])?, None)?;
    assert!(weights.iter().all(|weight| weight.abs() <= 0.25));
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn ops_spatial_convolution() -> Result<(), baretensor::Error> {
    use baretensor::ops::{ConvOptions, conv1d};
    use baretensor::{Tensor, TensorMut};

    let x = Tensor::from_slice(&[1f32, 2.0, 4.0, 8.0], &[1, 1, 4])?;
    let difference = Tensor::from_slice(&[-1f32, 1.0], &[1, 1, 2])?;
    let mut steps = [0f32; 2];
    let mut out = TensorMut::from_slice(&mut steps, &[1, 1, 2])?;
    conv1d(x, difference, None, ConvOptions::new().stride([2]), &mut out)?;
    assert_eq!(steps, [1.0, 4.0]);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn tensor_arena() -> Result<(), baretensor::Error> {
    use baretensor::{Aligned, Arena, DType, Descriptor};
    let mut buffer = Aligned::<64>::new();
    let mut arena = Arena::new(&mut buffer.0);
    let mut total = arena.create(Descriptor::new(DType::F32, &[4])?)?;
    for _ in 0..100 {
        let mut scratch = arena.mark();
        let frame = scratch.create(Descriptor::new(DType::F32, &[8])?)?;
        total.set(&[0], frame.get::<f32>(&[7])?)?;
        scratch.release();
    }
    assert_eq!((arena.used(), arena.high_water()), (16, 48));
    Ok::<(), baretensor::Error>(())
}

#[cfg(feature = "heap")]
#[rustfmt::skip]
#[test]
fn tensor_heap() -> Result<(), baretensor::Error> {
    use baretensor::{Aligned, DType, Descriptor, Heap};
    let mut region = Aligned::<256>::new();
    let heap = Heap::new(&mut region.0)?;
    let first = heap.create(Descriptor::new(DType::F32, &[8])?)?;
    let mut second = heap.create(Descriptor::new(DType::I16, &[2, 3])?)?;
    drop(first);
    second.view_mut().set(&[1, 2], 7i16)?;
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn tensor_indexer() -> Result<(), baretensor::Error> {
    use baretensor::Indexer;
    let packet = [0xff, 0x34, 0x12];
    let field = Indexer::new(&packet, 1);
    assert_eq!(u16::from_le(field.load()?), 0x1234);
    assert_eq!(field.displace(-1)?.load::<i8>()?, -1);
    assert!(field.load::<u32>().is_err());
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn tensor_owners_1() -> Result<(), baretensor::Error> {
    use baretensor::Tensor;
    let samples = [0i16, 1, 2, 3, 4, 5];
    let columns = Tensor::from_slice(&samples, &[2, 3])?.transpose(0, 1)?;
    assert_eq!(columns.get::<i16>(&[2, 1])?, 5);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn tensor_owners_2() -> Result<(), baretensor::Error> {
    use baretensor::TensorMut;
    let mut values = [0u8; 6];
    let mut matrix = TensorMut::from_slice(&mut values, &[2, 3])?;
    matrix.reborrow().flip(1)?.set(&[0, 0], 7u8)?;
    assert_eq!(matrix.get::<u8>(&[0, 2])?, 7);
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn tensor_parts() -> Result<(), baretensor::Error> {
    use baretensor::Tensor;
    let columns = Tensor::from_slice(&[1u8, 2, 3, 4], &[2, 2])?.transpose(0, 1)?;
    assert!(columns.iter::<u8>()?.eq([1, 3, 2, 4]));
    Ok::<(), baretensor::Error>(())
}

#[rustfmt::skip]
#[test]
fn tensor_print() -> Result<(), baretensor::Error> {
    use baretensor::Tensor;
    let matrix = Tensor::from_slice(&[0.5f32, 1.0, -2.0, 1e-9], &[2, 2])?;
    assert_eq!(matrix.format(&mut [0; 64])?, "[[0.5, 1.0], [-2.0, 1e-9]]");
    Ok::<(), baretensor::Error>(())
}
