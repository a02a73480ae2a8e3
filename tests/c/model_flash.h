/* Simulated NOR flash that can lose power, wear out and misread. */
#ifndef MODEL_FLASH_H
#define MODEL_FLASH_H

#include "model_helpers.h"
#include <limits.h>

/* The fixture's checkpoint takes a slot. */
enum { BLOCK = 256, WORD = 8, SLOT = 3 * BLOCK, SLOTS = 4, START = 48 * SLOT };

static struct nor {
    unsigned char bytes[SLOTS * SLOT];
    /* The power goes half-way through the program or erase that takes this to 0. */
    int changes_left;
    /* The read that takes this to 0 fails, or has the wrong value in this bit of its middle byte. */
    int reads_left, flipped_bit;
    bool read_fails;
    /* With ECC, a cut leaves a word that cannot be read until it is erased. */
    bool has_ecc;
    const unsigned char *torn;
    /* The start of a block that will not erase. */
    const unsigned char *worn;
    int erases[SLOTS];
} nor;

static tensor_flash_t flash;

static unsigned char *at(void *context, uint32_t offset, size_t bytes, size_t unit) {
    bool is_inside = offset >= flash.offset && offset - flash.offset + bytes <= flash.bytes;
    if (offset % unit || bytes % unit || !is_inside) CHECK(false);
    return ((struct nor *)context)->bytes + (offset - START);
}

static bool nor_read(void *context, uint32_t offset, void *data, size_t bytes) {
    const unsigned char *cells = at(context, offset, bytes, 4);
    bool is_noisy = --nor.reads_left == 0;
    if ((is_noisy && nor.read_fails) || (nor.torn && cells <= nor.torn && nor.torn < cells + bytes)) return false;
    memcpy(data, cells, bytes);
    if (is_noisy) ((unsigned char *)data)[bytes / 2] ^= 1 << nor.flipped_bit;
    return true;
}

static bool nor_program(void *context, uint32_t offset, const void *data, size_t bytes) {
    unsigned char *cells = at(context, offset, bytes, WORD);
    bool powered = --nor.changes_left > 0;
    for (size_t i = 0; i < (powered ? bytes : bytes / 2); i++) cells[i] &= ((const unsigned char *)data)[i];
    if (!powered && nor.has_ecc) nor.torn = cells + bytes / 2;
    return powered;
}

static bool nor_erase(void *context, uint32_t offset, size_t bytes) {
    unsigned char *cells = at(context, offset, bytes, BLOCK);
    if (cells == nor.worn) return false;
    bool powered = --nor.changes_left > 0;
    memset(cells, 0xff, powered ? bytes : bytes / 2);
    if (nor.torn && cells <= nor.torn && nor.torn < cells + bytes) nor.torn = NULL;
    if (!powered && nor.has_ecc) nor.torn = cells + bytes / 2;
    nor.erases[(offset - START) / SLOT]++;
    return powered;
}

/* Puts the fixture, saved after step 5, in the first of two slots. */
static void reset_flash(void) {
    nor = (struct nor){.changes_left = INT_MAX, .reads_left = INT_MAX};
    memcpy(nor.bytes, v1_checkpoint, sizeof v1_checkpoint);
    CHECK_OK(tensor_flash_init(&flash, sizeof flash));
    flash.context = &nor;
    flash.read = nor_read;
    flash.program = nor_program;
    flash.erase = nor_erase;
    flash.offset = START;
    flash.bytes = 2 * SLOT;
    flash.read_bytes = 4;
    flash.program_bytes = WORD;
    flash.erase_bytes = BLOCK;
}

#endif
