/* The kernel workloads through the public C calls, validation included. */
#include "kernels.h"
#include "wrap.h"

static tensor_t matrix(float *data, size_t rows, size_t columns, Storage storage) {
    if (storage == PLAIN) return WRAP(data, rows, columns);
    tensor_t view = WRAP(data, columns, rows);
    MUST(tensor_transpose(&view, 0, 1, &view));
    return view;
}

static void multiply(size_t rows, size_t depth, size_t columns, Storage a_storage, Storage b_storage) {
    tensor_t left = matrix(a, rows, depth, a_storage), right = matrix(b, depth, columns, b_storage);
    tensor_t result = WRAP(out, rows, columns);
    SPAN(tensor_matmul(&left, &right, &result));
}

static void multiply_vector(size_t rows, size_t depth) {
    tensor_t left = WRAP(a, rows, depth), right = WRAP(b, depth), result = WRAP(out, rows);
    SPAN(tensor_matmul(&left, &right, &result));
}

static void transpose(size_t side) {
    tensor_t source = matrix(a, side, side, TRANSPOSED), result = WRAP(out, side, side);
    SPAN(tensor_copy(&source, &result));
}

static void add(size_t count) {
    tensor_t left = WRAP(a, count), right = WRAP(b, count), result = WRAP(out, count);
    SPAN(tensor_add_f32(&left, &right, &result));
}

static void dot(size_t count) {
    tensor_t left = WRAP(a, count), right = WRAP(b, count), result = wrap(out, 0, NULL);
    SPAN(tensor_dot_f32(&left, &right, &result));
}

static void exponential(size_t count) {
    tensor_t x = WRAP(a, count), result = WRAP(out, count);
    SPAN(tensor_exp(&x, &result));
}

static void logarithm(size_t count) {
    tensor_t x = WRAP(a, count), result = WRAP(out, count);
    SPAN(tensor_log(&x, &result));
}

static void real_fft(size_t count) {
    tensor_t x = WRAP(a, count), result = WRAP(out, count / 2 + 1, 2);
    SPAN(tensor_rfft(&x, NULL, &result));
}
