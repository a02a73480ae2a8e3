/* What the C tests share: samples, and flash. tests/generated/rust makes the same samples. */
#ifndef DATA_H
#define DATA_H

#include "../c/check.h"

/* Quarters from -1.5 to 1.5, which differ with `seed`. */
static inline void fill(float *values, size_t count, size_t seed) {
    for (size_t i = 0; i < count; i++) values[i] = (float)((i * i + 5 * seed * (i + 1)) % 13) / 4 - 1.5f;
}

static inline void fill_labels(uint8_t *labels, size_t count, size_t seed) {
    for (size_t i = 0; i < count; i++) labels[i] = (uint8_t)((i + seed) % 3);
}

#ifndef FLASH_BYTES
#define FLASH_BYTES 16384
#endif
static unsigned char cells[FLASH_BYTES];
static tensor_flash_t flash;
/* Once this many more reads are done, all fail. */
static size_t reads_left;

static inline bool read_cells(void *context, uint32_t offset, void *data, size_t bytes) {
    if (reads_left == 0) return false;
    reads_left--;
    memcpy(data, (unsigned char *)context + offset, bytes);
    return true;
}

static inline bool program_cells(void *context, uint32_t offset, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) ((unsigned char *)context)[offset + i] &= ((const unsigned char *)data)[i];
    return true;
}

static inline bool erase_cells(void *context, uint32_t offset, size_t bytes) {
    memset((unsigned char *)context + offset, 0xff, bytes);
    return true;
}

static inline void erase_flash(void) {
    CHECK_OK(tensor_flash_init(&flash, sizeof flash));
    flash.context = cells;
    flash.read = read_cells;
    flash.program = program_cells;
    flash.erase = erase_cells;
    flash.bytes = sizeof cells;
    flash.read_bytes = 1;
    flash.program_bytes = 4;
    flash.erase_bytes = 256;
    erase_cells(cells, 0, sizeof cells);
    reads_left = SIZE_MAX;
}

#endif
