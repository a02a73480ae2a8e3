//! Elementary functions over the whole range of f32, against f64, and casts of each dtype's edge values.

use crate::devices::on_each;
use crate::support::*;
use crate::table::TOLERANCE;
use baretensor::device::Device;
use baretensor::{DType, Descriptor, Graph, Node, Tensor};

type Record = fn(&Graph<'static>, Node) -> Node;
type Reference = fn(f64) -> f64;

fn apply(device: &Device, record: Record, x: Tensor<'static>) -> Vec<f32> {
    let mut graph = graph();
    let operand = graph.frozen("x", x);
    let result = record(&graph, operand);
    plan(&mut graph);
    graph.set_device(device).unwrap();
    values(graph.run(result, 1, &[]).unwrap().read(result).unwrap())
}

#[test]
fn elementary_functions_hold_the_tolerance_everywhere() {
    let functions: [(&str, Record, Reference); 9] = [
        ("sin", Graph::sin, f64::sin),
        ("cos", Graph::cos, f64::cos),
        ("exp", Graph::exp, f64::exp),
        ("log", Graph::log, f64::ln),
        ("sqrt", Graph::sqrt, f64::sqrt),
        ("tanh", Graph::tanh, f64::tanh),
        ("sigmoid", Graph::sigmoid, |x| 1.0 / (1.0 + (-x).exp())),
        ("gelu", Graph::gelu, |x| x * (0.5 * libm::erfc(-x / 2f64.sqrt()))),
        ("pow", |graph, x| graph.pow(x, x), |x| x.powf(x)),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut points: Vec<_> =
        (0..4000).map(|_| f32::from_bits(random.u32(..))).filter(|x| x.is_normal()).collect();
    points.extend(noise(2, 4000).iter().map(|x| 100.0 * x * x * x));
    points.extend([0.0, -0.0, 1.0, -1.0, -3.0, 88.7, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN]);
    on_each(|device| {
        for (name, record, reference) in functions {
            let results = apply(device, record, tensor_of(points.clone(), &[points.len()]));
            for (&x, actual) in points.iter().zip(results) {
                let expected = reference(x.into()) as f32;
                assert!(TOLERANCE.accepts(actual, expected), "{name}({x:e}) is {actual:e}, not {expected:e}");
            }
        }
    });
}

/// The view starts inside a word, and the reshape copies elements of the dtype's own size.
#[test]
fn every_dtype_is_reshaped_and_cast_as_on_the_cpu() {
    let record: Record = |graph, x| {
        let tail = graph.slice(x, 1, 1, 100, 1);
        let turned = graph.transpose(tail, 0, 1);
        let flat = graph.reshape(turned, &[-1]);
        graph.cast(flat)
    };
    let mut random = fastrand::Rng::with_seed(1);
    for dtype in (1..).map_while(|code| DType::from_code(code).ok()).filter(|&dtype| dtype != DType::F64) {
        let layout = Descriptor::new(dtype, &[7, 100]).unwrap();
        let bytes = dirty(layout.required_bytes());
        bytes.fill_with(|| [0, 0, 0xff, 0xff, 0x80, 0x7f, 0x7c, random.u8(..)][random.usize(..8)]);
        let x = Tensor::wrap(bytes, layout).unwrap();
        on_each(|device| {
            let [expected, actual] = [&Device::cpu(), device].map(|device| {
                bits(
                    apply(device, record, x)
                        .into_iter()
                        .map(|value| if value.is_nan() { f32::NAN } else { value }),
                )
            });
            assert!(actual == expected, "{}", dtype.name());
        });
    }
}
