//! The seeded generator, against the moments of the distributions that it claims.

use baretensor::{Error, Random, TensorMut};

const COUNT: usize = 40_000;

fn draw(seed: u32, fill: impl FnOnce(&mut Random, &mut TensorMut) -> baretensor::Result<()>) -> Vec<f32> {
    let mut values = vec![0.0; COUNT];
    fill(&mut Random::new(seed), &mut TensorMut::from_slice(&mut values, &[100, COUNT / 100]).unwrap())
        .unwrap();
    values
}

fn moment(values: &[f32], centre: f64, power: i32) -> f64 {
    values.iter().map(|&value| (f64::from(value) - centre).powi(power)).sum::<f64>() / values.len() as f64
}

#[test]
fn uniform_values_fill_their_range_evenly() {
    let values = draw(1, |random, out| random.uniform(2.0, 5.0, out));
    assert!(values.iter().all(|value| (2.0..=5.0).contains(value)));
    assert!(moment(&values, 3.5, 1).abs() < 0.02 && (moment(&values, 3.5, 2) - 0.75).abs() < 0.02);
    let neighbours = values.windows(2).map(|pair| f64::from((pair[0] - 3.5) * (pair[1] - 3.5))).sum::<f64>();
    assert!((neighbours / COUNT as f64).abs() < 0.02);
}

#[test]
fn normal_values_have_a_normal_spread_and_tails() {
    let values = draw(2, |random, out| random.normal(1.0, 2.0, out));
    assert!(moment(&values, 1.0, 1).abs() < 0.04 && (moment(&values, 1.0, 2) - 4.0).abs() < 0.12);
    assert!((moment(&values, 1.0, 4) / 16.0 - 3.0).abs() < 0.2);
}

#[test]
fn a_layer_is_bounded_by_its_inputs_and_follows_its_seed() {
    let layer = |seed| draw(seed, |random, weight| random.layer(weight, None));
    let largest = layer(3).into_iter().fold(0.0, |largest: f32, weight| largest.max(weight.abs()));
    assert!((0.0499..=0.05).contains(&largest));
    assert_eq!(layer(3), layer(3));
    assert_ne!(layer(3), layer(4));
}

#[test]
fn integers_below_a_bound_are_equally_likely() {
    let (mut random, mut counts) = (Random::new(5), [0; 7]);
    (0..70_000).for_each(|_| counts[random.below(7).unwrap() as usize] += 1);
    assert!(counts.iter().all(|count| (9_600..10_400).contains(count)), "{counts:?}");
}

#[test]
fn a_refused_draw_changes_nothing() {
    let (mut random, mut weights, mut biases) = (Random::new(6), [9.0f32; 6], [9.0f32; 3]);
    let mut weight = TensorMut::from_slice(&mut weights, &[2, 3]).unwrap();
    assert_eq!(
        random.layer(&mut weight, Some(&mut TensorMut::from_slice(&mut biases, &[3]).unwrap())),
        Err(Error::ShapeMismatch)
    );
    assert_eq!(random.uniform(1.0, 0.0, &mut weight), Err(Error::Argument));
    assert_eq!(random.normal(0.0, f32::NAN, &mut weight), Err(Error::Argument));
    assert_eq!(random.below(0), Err(Error::Argument));
    assert_eq!((random, weights, biases), (Random::new(6), [9.0; 6], [9.0; 3]));
}
