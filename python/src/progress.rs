//! Telling Python how far some work has got.

use crate::raise;
use baretensor::exchange::FileError;
use pyo3::prelude::*;
use std::ops::ControlFlow;

/// Does `work` while other threads run. `progress` gets the steps done and the steps in all, and stops the work if it raises,
/// as it does after Ctrl-C.
pub fn reporting<T: Send>(
    progress: &Bound<PyAny>,
    work: impl Send + FnOnce(&mut dyn FnMut(usize, usize) -> ControlFlow<()>) -> Result<T, FileError>,
) -> PyResult<T> {
    let (python, progress, mut raised) = (progress.py(), progress.as_unbound(), Ok(()));
    let outcome = python.detach(|| {
        work(&mut |done, all| {
            raised = Python::attach(|python| progress.call1(python, (done, all)).map(drop));
            if raised.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    });
    raised.and(outcome.map_err(raise))
}
