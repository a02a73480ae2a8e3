/*
 * A simulated watch. Its NOR flash lasts from run to run as the file flash.bin.
 *
 * On the emulated Cortex-M4 it measures its RAM, and has a worn battery that gives out part-way through
 * writing a checkpoint. On a host it has neither limit.
 *
 * The build defines BOARD_RAM_KIB, and BOARD_CHARGE as the bytes that one charge can program.
 */
#include "board.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "must.h"

enum { FLASH_BYTES = 96 * 1024, RAM_BYTES = BOARD_RAM_KIB * 1024, EXIT_POWER_CUT = 3 };

#ifdef __ARM_ARCH_7EM__
/* The emulator has spare memory here, outside the firmware's RAM. */
static uint8_t *const cells = (uint8_t *)0x21000000;
static size_t charge = BOARD_CHARGE;

/* From the linker: static data runs up from the start of RAM, and the stack down from its end. */
extern uint32_t __ram[], __bss_end[], __stack[];
#define PAINT 0xdeadbeefu

static void paint_free_ram(void) {
    volatile uint32_t *stack_pointer;
    __asm__ volatile("mov %0, sp" : "=r"(stack_pointer));
    for (volatile uint32_t *word = __bss_end; word < stack_pointer; word++) *word = PAINT;
}

static bool report_ram(void) {
    const volatile uint32_t *deepest = __bss_end;
    while (*deepest == PAINT) deepest++;
    unsigned data = (uintptr_t)__bss_end - (uintptr_t)__ram, stack = (uintptr_t)__stack - (uintptr_t)deepest;
    printf("RAM: %u bytes of static data + %u of stack = %u, of the watch's %u\n", data, stack, data + stack,
           RAM_BYTES);
    return data + stack <= RAM_BYTES;
}
#else
static uint8_t cells[FLASH_BYTES];
static size_t charge = SIZE_MAX;

static void paint_free_ram(void) {}
static bool report_ram(void) { return true; }
#endif

static void recall_flash(void) {
    int file = open("flash.bin", O_RDONLY);
    if (file < 0 || read(file, cells, FLASH_BYTES) != FLASH_BYTES) memset(cells, 0xff, FLASH_BYTES);
    if (file >= 0) close(file);
}

bool board_stop(void) {
    int file = open("flash.bin", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (file < 0 || write(file, cells, FLASH_BYTES) != FLASH_BYTES || close(file) != 0) must(TENSOR_ERR_IO);
    return report_ram();
}

static bool read_flash(void *context, uint32_t offset, void *data, size_t bytes) {
    (void)context;
    memcpy(data, cells + offset, bytes);
    return true;
}

/* Programming can only clear bits. */
static bool program_flash(void *context, uint32_t offset, const void *data, size_t bytes) {
    (void)context;
    for (size_t index = 0; index < bytes; index++) {
        if (charge-- == 0) {
            puts("the battery dies in the middle of the checkpoint");
            exit(board_stop() ? EXIT_POWER_CUT : EXIT_FAILURE);
        }
        cells[offset + index] &= ((const uint8_t *)data)[index];
    }
    return true;
}

static bool erase_flash(void *context, uint32_t offset, size_t bytes) {
    (void)context;
    memset(cells + offset, 0xff, bytes);
    return true;
}

const tensor_flash_t *board_start(void) {
    paint_free_ram();
    recall_flash();

    static tensor_flash_t flash;
    must(tensor_flash_init(&flash, sizeof flash));
    flash.read = read_flash;
    flash.program = program_flash;
    flash.erase = erase_flash;
    flash.bytes = FLASH_BYTES;
    return &flash;
}
