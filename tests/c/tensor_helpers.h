/* Short ways to make and check tensors, for the C tests of tensors and eager ops. */
#ifndef TENSOR_HELPERS_H
#define TENSOR_HELPERS_H

#include "check.h"

#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define STEPS(...) ((const ptrdiff_t[]){__VA_ARGS__})
#define AXES(...) ((const int32_t[]){__VA_ARGS__})

static inline tensor_t wrapped(void *buffer, size_t bytes, tensor_dtype_t dtype, size_t rank, const size_t *shape) {
    tensor_t tensor = {0};
    CHECK_OK(tensor_wrap(&tensor, buffer, bytes, dtype, rank, shape, NULL, 0));
    return tensor;
}

/* A dense tensor over an array, and one of rank 0 over a variable. */
#define WRAP(array, dtype, ...) wrapped(array, sizeof(array), dtype, COUNT(SIZES(__VA_ARGS__)), SIZES(__VA_ARGS__))
#define WRAP_SCALAR(variable, dtype) wrapped(&(variable), sizeof(variable), dtype, 0, NULL)

static inline void check_prints(const tensor_t *tensor, const char *expected, const char *file, int line) {
    char text[160] = "";
    tensor_status_t status = tensor_format(tensor, text, sizeof text, NULL);
    if (!check_that(status == TENSOR_OK && strcmp(text, expected) == 0, file, line, expected))
        printf("  got %s: %s\n", text, tensor_status_message(status));
}

/* Checks a tensor's shape and values at once. */
#define CHECK_PRINTS(tensor, expected) check_prints(&(tensor), expected, __FILE__, __LINE__)
/* Checks that `call` succeeds, and what `tensor` then holds. */
#define CHECK_GIVES(call, tensor, expected) (CHECK_OK(call), CHECK_PRINTS(tensor, expected))

#endif
