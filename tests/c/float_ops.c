/* Matmul and log-softmax from C: known answers, aliasing and bad input. */
#include "check.h"
#include <math.h>

static tensor_t wrap(float *values, size_t count, size_t rank, const size_t *shape) {
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, values, count * sizeof *values, TENSOR_F32, rank, shape, NULL, 0));
    return tensor;
}

static void matmul_takes_transposed_operands_and_results(void) {
    float left[] = {1, 2, 3, 4, 5, 6}, right[] = {1, 0, -1, 2, 1, 0}, result[4];
    tensor_t a = wrap(left, 6, 2, (size_t[]){2, 3}), b = wrap(right, 6, 2, (size_t[]){2, 3});
    tensor_t out = wrap(result, 4, 2, (size_t[]){2, 2});
    CHECK_STATUS(tensor_matmul(&a, &b, &out), TENSOR_ERR_SHAPE_MISMATCH);
    CHECK_OK(tensor_transpose(&b, 0, 1, &b));
    CHECK_OK(tensor_transpose(&out, 0, 1, &out));
    CHECK_OK(tensor_matmul(&a, &b, &out));
    CHECK_BYTES(result, ((float[]){-2, -2, 4, 13}), sizeof result);
}

static void an_empty_contraction_gives_zeros(void) {
    float result[18], zeros[18] = {0};
    tensor_t a = wrap(NULL, 0, 3, (size_t[]){3, 2, 0}), b = wrap(NULL, 0, 3, (size_t[]){3, 0, 3});
    tensor_t out = wrap(result, 18, 3, (size_t[]){3, 2, 3});
    memset(result, 0xff, sizeof result);
    CHECK_OK(tensor_matmul(&a, &b, &out));
    CHECK_BYTES(result, zeros, sizeof result);
}

/* Rank 2 has a short path of its own, so both are tried. */
static void matmul_refuses_bad_input_and_writes_nothing(void) {
    for (size_t rank = 2; rank <= 3; rank++) {
        float values[] = {1, 2, 3, 4}, result[] = {9, 9, 9, 9};
        const size_t *shape = (size_t[]){1, 2, 2} + (3 - rank);
        tensor_t a = wrap(values, 4, rank, shape), out = wrap(result, 4, rank, shape), bad = a;
        CHECK_STATUS(tensor_matmul(NULL, &a, &out), TENSOR_ERR_NULL);
        CHECK_STATUS(tensor_matmul(&a, &out, &out), TENSOR_ERR_OVERLAP);
        bad.bytes--;
        CHECK_STATUS(tensor_matmul(&a, &bad, &out), TENSOR_ERR_BUFFER_TOO_SMALL);
        CHECK_OK(tensor_wrap(&bad, values, sizeof values, TENSOR_I32, rank, shape, NULL, 0));
        CHECK_STATUS(tensor_matmul(&a, &bad, &out), TENSOR_ERR_UNSUPPORTED_DTYPE + TENSOR_I32);
        CHECK_OK(tensor_wrap_const(&bad, result, sizeof result, TENSOR_F32, rank, shape, NULL, 0));
        CHECK_STATUS(tensor_matmul(&a, &a, &bad), TENSOR_ERR_READ_ONLY);
        CHECK_BYTES(result, ((float[]){9, 9, 9, 9}), sizeof result);
    }
}

static void log_softmax_works_in_place_on_large_and_masked_logits(void) {
    float logits[] = {1000, 1000, 0, -INFINITY, -INFINITY, -INFINITY};
    tensor_t x = wrap(logits, 6, 2, (size_t[]){3, 2}), flipped;
    CHECK_OK(tensor_flip(&x, 1, &flipped));
    CHECK_STATUS(tensor_log_softmax(&x, -1, &flipped), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_log_softmax(&x, 2, &x), TENSOR_ERR_AXIS);
    CHECK_OK(tensor_log_softmax(&x, -1, &x));
    CHECK_NEAR(logits[0], -0.69314718, 1e-6);
    CHECK(logits[2] == 0 && logits[3] == -INFINITY && isnan(logits[4]) && isnan(logits[5]));
}

int main(void) {
    RUN(matmul_takes_transposed_operands_and_results);
    RUN(an_empty_contraction_gives_zeros);
    RUN(matmul_refuses_bad_input_and_writes_nothing);
    RUN(log_softmax_works_in_place_on_large_and_masked_logits);
    return CHECK_REPORT();
}
