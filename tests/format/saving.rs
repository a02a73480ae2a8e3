//! Writing files, and reading their tensors in place.

use crate::graphs::{self, DIRT, dirty, parameter, tensor, tensor_of, values};
use crate::support::{Network, TRAIN, load, open, save, train, written};
use baretensor::format::{MAX_NAME, MAX_TENSORS, MODEL_ALIGN, Model, ModelWriter};
use baretensor::{DType, Descriptor, Error, Tensor};

fn of_tensors(tensors: &[(&str, Tensor)]) -> Model<'static> {
    written(ModelWriter::tensors(tensors).unwrap())
}

fn bytes_of<'a>(tensor: Tensor<'a>) -> Vec<u8> {
    let layout = Descriptor::new(tensor.descriptor().dtype(), tensor.shape()).unwrap();
    let out = dirty(layout.required_bytes());
    baretensor::ops::copy(tensor, &mut baretensor::TensorMut::wrap(out, layout).unwrap()).unwrap();
    out.into()
}

#[test]
fn tensors_of_any_dtype_shape_and_strides_come_back_dense() {
    let mut random = fastrand::Rng::with_seed(1);
    let dtypes: Vec<_> = (1..).map_while(|code| DType::from_code(code).ok()).collect();
    let any = |index: usize| {
        let shape: Vec<_> =
            (0..random.usize(..=6)).map(|_| random.choice([0, 1, 1, 2, 2, 3, 3, 5]).unwrap()).collect();
        let layout = Descriptor::new(dtypes[index % dtypes.len()], &shape).unwrap();
        let data = dirty(layout.required_bytes());
        random.fill(data);
        let mut tensor = Tensor::wrap(data, layout).unwrap();
        if shape.len() > 1 {
            tensor = tensor.transpose(0, -1).unwrap().flip(1).unwrap();
        }
        (&*format!("é{index}{}", "n".repeat(random.usize(..200))).leak(), tensor)
    };
    let tensors: Vec<_> = (0..130).map(any).collect();
    let model = of_tensors(&tensors);
    assert_eq!((model.tensors().count(), model.has_graph()), (tensors.len(), false));
    for ((name, read), (expected_name, expected)) in model.tensors().zip(tensors) {
        assert_eq!(
            (name, read.descriptor().dtype(), read.shape()),
            (expected_name, expected.descriptor().dtype(), expected.shape())
        );
        assert_eq!(bytes_of(model.tensor(name).unwrap()), bytes_of(expected));
    }
    assert_eq!(model.tensor("absent").err(), Some(Error::NotFound));
}

#[test]
fn data_is_aligned_and_used_where_it_lies() {
    // Padding can push a message's length over one or two bytes of varint.
    for length in (1..130).chain(16340..16390) {
        let model = of_tensors(&[("t", tensor_of(vec![1u8; length], &[length]))]);
        let data = model.tensor("t").unwrap().as_slice::<u8>().unwrap();
        assert!(model.as_bytes().as_ptr_range().contains(&data.as_ptr()));
        assert!(data.as_ptr().addr().is_multiple_of(MODEL_ALIGN));
    }
}

#[test]
fn a_file_opens_with_more_bytes_after_it_but_not_at_any_address() {
    let file = of_tensors(&[]).as_bytes();
    assert_eq!(open(&[file, &[0xff; 9]].concat()).unwrap().as_bytes(), file);
    let shifted = &mut dirty(file.len() + 8)[8..];
    shifted.copy_from_slice(file);
    assert_eq!(Model::open(shifted).err(), Some(Error::Misaligned));
}

#[test]
fn a_small_buffer_gets_nothing_and_a_stream_stops_at_its_error() {
    let mut graph = Network::new().trained(1);
    let file = save(&mut graph).as_bytes();
    let (writer, small) = (ModelWriter::graph(&mut graph).unwrap(), dirty(file.len() - 1));
    assert_eq!(writer.write(small), Err(Error::BufferTooSmall));
    assert!(small.iter().all(|&byte| byte == DIRT));

    let mut streamed = Vec::new();
    let mut keep = |bytes: &[u8]| {
        streamed.extend(bytes);
        Ok(())
    };
    assert_eq!((writer.stream(&mut keep), streamed), (Ok(()), file.to_vec()));
    let mut calls = 0;
    let mut fail = |_: &[u8]| {
        calls += 1;
        if calls < 20 { Ok(()) } else { Err(Error::Io) }
    };
    assert_eq!((writer.stream(&mut fail), calls), (Err(Error::Io), 20));
}

#[test]
fn names_must_be_distinct_and_spellable() {
    let one = tensor(1, &[1]);
    let error = |names: &[&str]| {
        ModelWriter::tensors(&names.iter().map(|&name| (name, one)).collect::<Vec<_>>()).err()
    };
    assert_eq!(error(&[&"n".repeat(MAX_NAME)]), None);
    assert_eq!(error(&[&"n".repeat(MAX_NAME + 1)]), Some(Error::Overflow));
    assert_eq!(error(&[""]), Some(Error::DuplicateName));
    assert_eq!(error(&["a\0b"]), Some(Error::Malformed));
    let names: Vec<&str> = (0..=MAX_TENSORS).map(|index| &*index.to_string().leak()).collect();
    assert_eq!(error(&names), Some(Error::Overflow));
    for repeated in [0, 31, 32, 63, 64, 69] {
        assert_eq!(error(&[&names[..70], &[names[repeated]]].concat()), Some(Error::DuplicateName));
    }
}

#[test]
fn a_file_cannot_pass_two_gibibytes() {
    let huge = [("huge", tensor(1, &[1]).broadcast(&[1 << 29]).unwrap())];
    assert_eq!(ModelWriter::tensors(&huge).unwrap().size(), Err(Error::Overflow));
}

#[test]
fn a_graph_that_cannot_be_saved_names_the_node_and_still_works() {
    let mut graph = graphs::graph();
    graph.input("x", DType::F32, &[2]);
    graph.parameter("x", parameter(1, &[2]));
    assert_eq!(ModelWriter::graph(&mut graph).err(), Some(Error::DuplicateName));
    assert!(graph.error_message().to_string().starts_with("node 1 (parameter"));
    graphs::plan(&mut graph);

    let mut graph = graphs::graph();
    let weight = graph.parameter("w", parameter(1, &[1]));
    let loss = graph.exp(weight);
    graph.backward(loss, None, false);
    let gradient = graph.gradient(weight);
    _ = graph.neg(gradient);
    assert_eq!(ModelWriter::graph(&mut graph).err(), Some(Error::CannotSave));
    assert!(graph.error_message().to_string().contains("(neg"));
    assert_eq!(ModelWriter::graph(&mut graphs::graph()).err(), Some(Error::CannotSave));
}

#[test]
fn a_graph_s_file_can_hold_more_tensors() {
    let mut graph = Network::new().record();
    let (extra, clashing) = ([("offsets", tensor(1, &[3]))], [("logits", tensor(1, &[3]))]);
    let model = written(ModelWriter::graph(&mut graph).unwrap().with_tensors(&extra).unwrap());
    assert_eq!(values(model.tensor("offsets").unwrap()), graphs::noise(1, 3));
    assert_eq!(train(&mut load(model, &TRAIN), 0..2), train(&mut Network::new().planned(), 0..2));
    assert_eq!(
        ModelWriter::graph(&mut graph).unwrap().with_tensors(&clashing).err(),
        Some(Error::DuplicateName)
    );
}

#[test]
fn a_shipped_model_has_the_weights_and_a_fresh_optimizer() {
    let mut graph = Network::new().trained(3);
    let (whole, shipped) =
        (save(&mut graph), written(ModelWriter::graph(&mut graph).unwrap().without_optimizer_state()));
    assert!(shipped.as_bytes().len() < whole.as_bytes().len());
    assert_eq!(shipped.optimizer(), Some(("adam", Network::new().options)));

    let mut fresh = Network::new().planned();
    for (name, tensor) in whole.tensors().skip(1) {
        fresh.shared(fresh.find(name).unwrap()).unwrap().copy_from(tensor).unwrap();
    }
    assert_eq!(train(&mut load(shipped, &TRAIN), 0..3), train(&mut fresh, 0..3));
}

#[test]
fn replacing_puts_new_weights_in_a_graph() {
    let (first, mut second) =
        (save(&mut Network::new().trained(2)), Network { seed: 9, ..Network::new() }.record());
    let tensors: Vec<_> = save(&mut second).tensors().skip(1).collect();
    assert_eq!(
        written(ModelWriter::replacing(first, &tensors).unwrap()).as_bytes(),
        save(&mut second).as_bytes()
    );
    let error = |name, tensor| ModelWriter::replacing(first, &[(name, tensor)]).err();
    assert_eq!(error("absent", tensor(1, &[2])), Some(Error::NotFound));
    assert_eq!(error("head.bias", tensor(1, &[3])), Some(Error::ShapeMismatch));
    assert_eq!(error("head.bias", tensor_of(vec![0i32; 2], &[2])), Some(Error::DTypeMismatch));
}

#[test]
fn a_repeated_name_is_found_among_thousands() {
    let names: Vec<_> = (0..2100).map(|number| format!("t{number}")).collect();
    let distinct: Vec<_> = names.iter().map(|name| (name.as_str(), graphs::tensor(1, &[1]))).collect();
    assert!(ModelWriter::tensors(&distinct).is_ok());
    for (first, second) in [(0, 2099), (1023, 1024), (1024, 1025), (2047, 2048), (2098, 2099)] {
        let mut tensors = distinct.clone();
        tensors[second].0 = tensors[first].0;
        assert_eq!(ModelWriter::tensors(&tensors).err(), Some(Error::DuplicateName), "{first}");
    }
}
