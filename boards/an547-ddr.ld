/* For a test whose constants outgrow the m55 board's 512 KiB of code memory. QEMU loads them into its DDR instead. */
SECTIONS { .ddr 0x60000000 : { EXCLUDE_FILE(*.a:*) *(.rodata .rodata.*) } } INSERT AFTER .stack;
