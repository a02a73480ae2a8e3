/* For start.c. The four symbols come from boards/boards.mk. */
ENTRY(reset)
SECTIONS {
    .text __flash : { KEEP(*(.vectors)) *(.text* .rodata*) }
    .ARM.exidx : { *(.ARM.exidx*) }
    ASSERT(. <= __flash + __flash_size, "the flash is full")
    .data __ram : { *(.data*) }
    .bss : { *(.bss* COMMON) end = .; }
    stack_top = __ram + __ram_size;
}
