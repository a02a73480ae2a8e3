//! The cores that a program can be tuned for.

/// A program runs on any of them, with the same results. Its int8 layers are quick only on its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Board {
    /// Cortex-M0, and any other Cortex-M without the DSP extension
    M0,
    /// Cortex-M4, M7 or M33, with the DSP extension
    M4,
    /// Cortex-M55 or M85, with Helium
    M55,
    /// 32-bit RISC-V
    Rv32,
    /// This machine
    #[default]
    Host,
}
