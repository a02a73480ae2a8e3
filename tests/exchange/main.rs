//! safetensors, `.npy` and DLPack. `make check-exchange` also runs them against live NumPy and PyTorch.
#![cfg(feature = "host")]

mod dlpack;
mod hostile;
mod ordinary;

/// A file from scripts/oracle/exchange.py.
fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/exchange/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
