//! The values of `--board`: a core and a float ABI, each with a prebuilt archive.

use crate::exchange::compiler::Board;
use clap::builder::PossibleValue;

#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    /// Whose kernels the int8 layers are repacked for.
    pub kernels: Board,
    /// GCC's and Clang's flags for it.
    pub flags: &'static str,
}

const fn target(name: &'static str, kernels: Board, flags: &'static str) -> Target {
    Target { name, kernels, flags }
}

#[rustfmt::skip]
const TARGETS: [Target; 18] = [
    target("m0", Board::M0, "-mcpu=cortex-m0 -mthumb"),
    target("m3", Board::M0, "-mcpu=cortex-m3 -mthumb"),
    target("m4", Board::M4, "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16"),
    target("m4-softfp", Board::M4, "-mcpu=cortex-m4 -mthumb -mfloat-abi=softfp -mfpu=fpv4-sp-d16"),
    target("m4-soft", Board::M4, "-mcpu=cortex-m4 -mthumb -mfloat-abi=soft"),
    target("m33", Board::M4, "-mcpu=cortex-m33 -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16"),
    target("m33-softfp", Board::M4, "-mcpu=cortex-m33 -mthumb -mfloat-abi=softfp -mfpu=fpv5-sp-d16"),
    target("m33-soft", Board::M4, "-mcpu=cortex-m33 -mthumb -mfloat-abi=soft"),
    target("m33-nodsp", Board::M0, "-mcpu=cortex-m33+nodsp -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16"),
    target("m33-nodsp-softfp", Board::M0, "-mcpu=cortex-m33+nodsp -mthumb -mfloat-abi=softfp -mfpu=fpv5-sp-d16"),
    target("m33-nodsp-soft", Board::M0, "-mcpu=cortex-m33+nodsp -mthumb -mfloat-abi=soft"),
    target("m55", Board::M55, "-mcpu=cortex-m55 -mthumb -mfloat-abi=hard"),
    target("m55-softfp", Board::M55, "-mcpu=cortex-m55 -mthumb -mfloat-abi=softfp"),
    target("m55-soft", Board::M4, "-mcpu=cortex-m55 -mthumb -mfloat-abi=soft"),
    target("rv32imc", Board::Rv32, "-march=rv32imc -mabi=ilp32"),
    target("rv32", Board::Rv32, "-march=rv32imac -mabi=ilp32"),
    target("rv32imafc", Board::Rv32, "-march=rv32imafc -mabi=ilp32f"),
    target("host", Board::Host, "-lm -lpthread -ldl"),
];

impl clap::ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        &TARGETS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let value = PossibleValue::new(self.name);
        Some(match self.name {
            "host" => value.help("This machine"),
            "rv32" => value.help(self.flags).alias("rv32imac"),
            _ => value.help(self.flags),
        })
    }
}
