//! Learns y = 3x + 1, and succeeds only if it does.
#![cfg_attr(target_os = "none", no_std, no_main)]

use baretensor::{Aligned, DType, Graph, NODE_BYTES, OptimizerOptions, Parameter, Tensor, TensorMut};

fn learns_the_line() -> baretensor::Result<bool> {
    let (mut storage, mut arena) = (Aligned::<{ 16 * NODE_BYTES }>::new(), Aligned::<256>::new());
    let (mut slope, mut intercept) = ([0.0f32], [0.0f32]);
    let slope = Parameter::new(TensorMut::from_slice(&mut slope, &[1, 1])?);
    let intercept = Parameter::new(TensorMut::from_slice(&mut intercept, &[1])?);

    let mut graph = Graph::new(&mut storage.0)?;
    let (x, y) = (graph.input("x", DType::F32, &[4, 1]), graph.input("y", DType::F32, &[4, 1]));
    let (weight, bias) = (graph.parameter("slope", slope), graph.parameter("intercept", intercept));
    let line = graph.linear(x, weight, Some(bias));
    let loss = graph.mse_loss(line, y);
    let step = graph.sgd(loss, &OptimizerOptions::new(0.1));
    graph.plan(&mut arena.0)?;

    let xs = Tensor::from_slice(&[-1.0f32, 0.0, 1.0, 2.0], &[4, 1])?;
    let ys = Tensor::from_slice(&[-2.0f32, 1.0, 4.0, 7.0], &[4, 1])?;
    for _ in 0..100 {
        graph.run(step, 4, &[(x, xs), (y, ys)])?;
    }
    Ok((slope.get::<f32>(&[0, 0])? - 3.0).abs() < 1e-3 && (intercept.get::<f32>(&[0])? - 1.0).abs() < 1e-3)
}

#[cfg(not(target_os = "none"))]
fn main() -> baretensor::Result<()> {
    assert!(learns_the_line()?);
    println!("learned y = 3x + 1");
    Ok(())
}

#[cfg(target_os = "none")]
mod firmware {
    use cortex_m as _; // Supplies the critical section that printing needs.
    use cortex_m_semihosting::{debug, hprintln};

    fn finish(status: debug::ExitStatus) -> ! {
        loop {
            debug::exit(status);
        }
    }

    #[cortex_m_rt::entry]
    fn main() -> ! {
        assert_eq!(super::learns_the_line(), Ok(true));
        hprintln!("learned y = 3x + 1");
        finish(debug::EXIT_SUCCESS)
    }

    #[panic_handler]
    fn panic(info: &core::panic::PanicInfo) -> ! {
        hprintln!("{}", info);
        finish(debug::EXIT_FAILURE)
    }
}
