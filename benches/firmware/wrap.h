#ifndef WRAP_H
#define WRAP_H

#include <baretensor.h>

#include "span.h"

static inline size_t element_count(size_t rank, const size_t *shape) {
    size_t count = 1;
    for (size_t axis = 0; axis < rank; axis++) count *= shape[axis];
    return count;
}

static inline tensor_t wrap(float *data, size_t rank, const size_t *shape) {
    tensor_t tensor;
    MUST(tensor_wrap(&tensor, data, element_count(rank, shape) * sizeof *data, TENSOR_F32, rank, shape, NULL, 0));
    return tensor;
}

/* A dense f32 tensor over `data`, with the lengths that follow. */
#define WRAP(data, ...) wrap(data, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t), (size_t[]){__VA_ARGS__})

#endif
