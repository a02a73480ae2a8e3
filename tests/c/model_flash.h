/* Simulated NOR flash whose power can be cut. */
#ifndef MODEL_FLASH_H
#define MODEL_FLASH_H

#include "model_helpers.h"
#include <limits.h>

enum { BLOCK = 256, WORD = 8, SLOT = 3 * BLOCK, START = 0x8000 };

static struct nor {
    unsigned char bytes[2 * SLOT];
    /* The power goes half-way through the program or erase that takes this to 0. */
    int changes_left;
} nor;

static unsigned char *at(void *context, uint32_t offset, size_t bytes, size_t unit) {
    if (offset % unit || bytes % unit || offset < START || offset - START + bytes > 2 * SLOT) CHECK(false);
    return ((struct nor *)context)->bytes + (offset - START);
}

static bool nor_read(void *context, uint32_t offset, void *data, size_t bytes) {
    memcpy(data, at(context, offset, bytes, 4), bytes);
    return true;
}

static bool nor_program(void *context, uint32_t offset, const void *data, size_t bytes) {
    unsigned char *cells = at(context, offset, bytes, WORD);
    bool powered = --nor.changes_left > 0;
    for (size_t i = 0; i < (powered ? bytes : bytes / 2); i++) cells[i] &= ((const unsigned char *)data)[i];
    return powered;
}

static bool nor_erase(void *context, uint32_t offset, size_t bytes) {
    bool powered = --nor.changes_left > 0;
    memset(at(context, offset, bytes, BLOCK), 0xff, powered ? bytes : bytes / 2);
    return powered;
}

static tensor_flash_t flash;

/* Puts the fixture, saved after step 5, in the first slot. */
static void reset_flash(void) {
    nor = (struct nor){.changes_left = INT_MAX};
    memcpy(nor.bytes, v1_checkpoint, sizeof v1_checkpoint);
    CHECK_OK(tensor_flash_init(&flash, sizeof flash));
    flash.context = &nor;
    flash.read = nor_read;
    flash.program = nor_program;
    flash.erase = nor_erase;
    flash.offset = START;
    flash.bytes = sizeof nor.bytes;
    flash.read_bytes = 4;
    flash.program_bytes = WORD;
    flash.erase_bytes = BLOCK;
}

#endif
