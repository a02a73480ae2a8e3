/* Gets mutated model files and checkpoints past their magic number, size and CRC. */
#ifndef FUZZ_FRAMING_H
#define FUZZ_FRAMING_H

#include "input.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Writes a genuine file of at most `most` bytes and gives its size, or 0. Its choices come from the input. */
static size_t write_genuine_file(uint8_t *data, size_t most);

/* Now and then starts afresh from a genuine file, so that no corpus has to be kept. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    if (seed % 64 == 0 || size < 32) {
        uint8_t choices[1024];
        for (size_t i = 0; i < sizeof choices; i++) choices[i] = (uint8_t)rand_r(&seed);
        input = (input_t){choices, choices + sizeof choices};
        size_t written = write_genuine_file(data, most);
        if (written) return written;
    }
    return LLVMFuzzerMutate(data, size, most);
}

__attribute__((no_sanitize("coverage", "address"))) static uint32_t crc32(const uint8_t *data, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= data[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

/* A copy with a correct frame, as docs/file-format.md gives it. One input in 16 keeps its own. */
static uint8_t *framed_copy(const uint8_t *data, size_t size) {
    static const char start[] = "\x09" "BARETENS" "\x15\1\0\0\0" "\x1D";
    uint8_t *file = duplicate(data, size);
    if (size < 24 || crc32(data, size) % 16 == 0) return file;
    memcpy(file, start, sizeof start - 1);
    memcpy(file + sizeof start - 1, &(uint32_t){(uint32_t)size}, 4);
    file[size - 5] = 0x7D;
    memcpy(file + size - 4, &(uint32_t){crc32(file, size - 4)}, 4);
    return file;
}

#endif
