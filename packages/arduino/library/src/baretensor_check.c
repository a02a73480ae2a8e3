/* The library is a prebuilt archive. Where there is none, say so before the link fails on each call. */
#if defined(BARETENSOR_NO_ARCHIVE) || !(defined(__riscv) || (defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'))
#error "baretensor has no archive for this board's compiler flags. It runs on Cortex-M and RV32, not on Xtensa or AVR."
#endif
