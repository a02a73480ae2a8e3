//! Runs lib.rs on the host, and what needs threads and unwinding.

use baretensor::Error;
use checks::Fused;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;

static MODEL: Mutex<Fused> = Mutex::new(Fused::new());

/// Otherwise dropping the run would go on past a check of the labels that never ran.
fn no_step_runs_after_a_hook_panics() {
    let (x, bad_labels) = ([0.5; 24], [200; 4]);
    for (fatal_step, is_after) in [(0, false), (1, false), (1, true)] {
        let (mut model, mut loss, mut step) = (Fused::new(), 7.0, 0);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            model.start_train(4, &x, &bad_labels, &mut loss)?.advance_with(usize::MAX, |_, after| {
                if (step, after) == (fatal_step, is_after) {
                    resume_unwind(Box::new(()));
                }
                step += usize::from(after);
            })
        }));
        assert!(outcome.is_err() && loss == 7.0);
        assert_eq!(model.train(&x, &[0; 4]), Err(Error::Running));
        model.init();
        assert_eq!(model.train(&x, &bad_labels), Err(Error::Label));
    }
}

fn main() {
    no_step_runs_after_a_hook_panics();
    std::thread::spawn(|| MODEL.lock().unwrap().self_test()).join().unwrap().unwrap();
    assert_eq!(format!("{:?}", Fused::new()), "Fused { .. }");
    println!("bits: {:08x}", checks::run().unwrap());
}
