description: "Strided tensors, compiled models and on-device training, with no heap. For the RISC-V chips."
license: "MIT OR Apache-2.0"
dependencies:
  idf: ">=5.0"
