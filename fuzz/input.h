/* Turns the fuzzer's bytes into choices. Once they run out, every choice is 0. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include <baretensor.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ops.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ONE_OF(array) ((array)[below(COUNT(array))])

#define REQUIRE(...)                                                                    \
    do {                                                                                \
        if (!(__VA_ARGS__)) {                                                           \
            fprintf(stderr, "%s:%d: broken: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
            abort();                                                                    \
        }                                                                               \
    } while (0)

/* Larger operands are passed over: a valid broadcast can ask for years of work. */
enum { MOST_ELEMENTS = 2048 };

typedef struct {
    const uint8_t *next, *end;
} input_t;

static input_t input;

static inline bool more_input(void) { return input.next < input.end; }
static inline uint8_t any_byte(void) { return more_input() ? *input.next++ : 0; }
static inline size_t below(size_t bound) { return any_byte() % bound; }
static inline bool rarely(void) { return any_byte() >= 240; }

/* Mostly below `bound`, and sometimes on the edge of an integer type. */
static inline size_t any_size(size_t bound) {
    static const size_t edges[] = {7,          17,          33,           255,          65536,
                                   INT32_MAX,  1ul << 31,   1ul << 32,    SIZE_MAX / 8, SIZE_MAX / 4 + 1,
                                   PTRDIFF_MAX, SIZE_MAX / 2 + 1, SIZE_MAX - 1, SIZE_MAX};
    uint8_t choice = any_byte();
    return choice < 240 ? choice % bound : ONE_OF(edges);
}

static inline ptrdiff_t any_signed(size_t bound) {
    size_t size = any_size(bound);
    return (ptrdiff_t)(below(4) == 3 ? 0 - size : size);
}

static inline int32_t any_axis(void) { return (int32_t)any_signed(4); }
static inline size_t any_rank(void) { return rarely() ? below(TENSOR_MAX_RANK + 3) : below(5); }
static inline tensor_dtype_t any_dtype(void) { return below(2) ? (tensor_dtype_t)below(15) : TENSOR_F32; }
static inline uint32_t any_flags(void) { return rarely() ? any_byte() : 0; }

static inline float any_float(void) {
    static const float values[] = {0.5f, 0, 1, -1, 0.1f, 2, -0.0f, 1e-5f, 1e-40f, 3e38f, INFINITY, -INFINITY, NAN};
    return ONE_OF(values);
}

/* Long enough for every result of any_rank. */
typedef struct {
    size_t sizes[TENSOR_MAX_RANK + 2];
    ptrdiff_t steps[TENSOR_MAX_RANK + 2];
    int32_t axes[TENSOR_MAX_RANK + 2];
} list_t;

/* `count` numbers, as each of the three types that calls take. */
static inline list_t any_list(size_t count, size_t bound, bool with_sign) {
    list_t list = {0};
    for (size_t i = 0; i < count && i < COUNT(list.sizes); i++) {
        list.sizes[i] = with_sign ? (size_t)any_signed(bound) : any_size(bound);
        list.steps[i] = (ptrdiff_t)list.sizes[i];
        list.axes[i] = (int32_t)list.sizes[i];
    }
    return list;
}

static inline tensor_conv_options_t any_conv_options(void) {
    tensor_conv_options_t options;
    REQUIRE(tensor_conv_options_init(&options, sizeof options) == TENSOR_OK);
    for (int axis = 0; axis < 2; axis++) {
        options.stride[axis] += any_size(3);
        options.padding[axis] += any_size(3);
        options.dilation[axis] += any_size(2);
    }
    options.groups += any_size(3);
    return options;
}

/* Exactly `bytes` bytes, so that AddressSanitizer sees an access one byte past either end. */
static inline void *allocate(size_t bytes, int fill) {
    void *memory;
    REQUIRE(posix_memalign(&memory, 32, bytes) == 0);
    return memset(memory, fill, bytes);
}

static inline void *duplicate(const void *data, size_t bytes) { return memcpy(allocate(bytes, 0), data, bytes); }

#endif
