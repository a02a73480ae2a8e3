/* Marks the code to measure. Each span prints one line, its name and then "|KEY=VALUE" for each fact. */
#ifndef SPAN_H
#define SPAN_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Instructions that do nothing here, and that emulator/cycles.c watches for. */
#if defined(__arm__)
#define MARK() __asm__ volatile("sev" ::: "memory")
#elif defined(__riscv)
#define MARK() __asm__ volatile("slti zero, zero, 1" ::: "memory")
#endif

/* Ends the program unless `status` is 0, which is success in both libraries. */
static inline void require_success(long status, int line) {
    if (status == 0) return;
    printf("status %ld on line %d\n", status, line);
    exit(1);
}
#define MUST(...) require_success((long)(__VA_ARGS__), __LINE__)

/* Measures an expression that gives a status. */
#define SPAN(...)                        \
    do {                                 \
        MARK();                          \
        long status = (__VA_ARGS__);     \
        MARK();                          \
        require_success(status, __LINE__); \
    } while (0)

/* The same bytes on every board. */
static inline void fill_bytes(int8_t *bytes, size_t count) {
    uint32_t state = 1;
    for (size_t index = 0; index < count; index++) bytes[index] = (int8_t)((state = state * 1664525u + 1013904223u) >> 24);
}

/* The same values in [low, high) on every board. */
static inline void fill(float *values, size_t count, float low, float high) {
    static uint32_t state = 1;
    for (size_t index = 0; index < count; index++) {
        state = state * 1664525u + 1013904223u;
        values[index] = low + (high - low) * (float)(state >> 8) / (1 << 24);
    }
}

#endif
