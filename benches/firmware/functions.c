/* Functions of one value, and products that are too small or too thin for whole tiles. */
#include "wrap.h"

enum { COUNT = 1024, ROOM = 64 * 6 * 6, LARGEST = 128 * 256 };

static float a[ROOM], b[LARGEST], out[ROOM];

static void function(const char *name, tensor_status_t (*call)(const tensor_t *, const tensor_t *), float reach) {
    fill(a, COUNT, -reach, reach);
    tensor_t x = WRAP(a, COUNT), result = WRAP(out, COUNT);
    SPAN(call(&x, &result));
    printf("%s|each=%d\n", name, COUNT);
}

static void batch(unsigned count, unsigned rows, unsigned depth, unsigned columns) {
    tensor_t left = WRAP(a, count, rows, depth), right = WRAP(b, count, depth, columns);
    tensor_t result = WRAP(out, count, rows, columns);
    SPAN(tensor_matmul(&left, &right, &result));
    printf("%u products of %ux%ux%u|each=%u\n", count, rows, depth, columns, count * rows * depth * columns);
}

static void row_by_matrix(unsigned depth, unsigned columns) {
    tensor_t left = WRAP(a, depth), right = WRAP(b, depth, columns), result = WRAP(out, columns);
    SPAN(tensor_matmul(&left, &right, &result));
    printf("row by matrix %ux%u|each=%u\n", depth, columns, depth * columns);
}

/* A linear layer whose weights are stored by input, as Keras stores them. */
static void row_by_matrix_with_bias(unsigned depth, unsigned columns) {
    tensor_t x = WRAP(a, 1, depth), weight = WRAP(b, depth, columns), bias = WRAP(a, columns), result = WRAP(out, 1, columns);
    MUST(tensor_transpose(&weight, 0, 1, &weight));
    SPAN(tensor_linear(&x, &weight, &bias, &result));
    printf("row by matrix %ux%u, with a bias|each=%u\n", depth, columns, depth * columns);
}

int main(void) {
    function("sigmoid", tensor_sigmoid, 8);
    function("tanh", tensor_tanh, 8);
    function("GELU", tensor_gelu, 4);
    function("sine", tensor_sin, 100);
    function("cosine", tensor_cos, 100);
    function("sine, of up to a million", tensor_sin, 1e6f);
    fill(a, ROOM, -1, 1);
    fill(b, LARGEST, -1, 1);
    batch(128, 3, 3, 3);
    batch(128, 2, 2, 2);
    batch(128, 3, 3, 1);
    batch(128, 4, 4, 4);
    batch(64, 5, 5, 5);
    batch(64, 6, 6, 6);
    row_by_matrix(128, 256);
    row_by_matrix_with_bias(128, 256);
    row_by_matrix(64, 64);
    row_by_matrix(256, 10);
    return 0;
}
