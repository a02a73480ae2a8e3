//! The cores that a program can be tuned for.

/// A program runs on any of them, with the same results. Its int8 layers are quick only on its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Board {
    /// Cortex-M0, and any other Cortex-M without the DSP extension
    M0,
    /// Cortex-M4, M7 or M33, with the DSP extension
    #[value(alias = "m4-softfp")]
    M4,
    /// Cortex-M55 or M85, with Helium
    #[value(alias = "m55-softfp")]
    M55,
    /// 32-bit RISC-V
    Rv32,
    /// This machine
    #[default]
    Host,
}
