/* Tensors with no elements whose other lengths are huge. No call may overflow on them, or loop over those lengths. */
#include "check.h"

#define LONG ((size_t)PTRDIFF_MAX)

static tensor_t hollow(tensor_dtype_t dtype, size_t rank, const size_t *shape) {
    static _Alignas(8) char nothing[8];
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, nothing, 0, dtype, rank, shape, NULL, 0));
    return tensor;
}

static const size_t shapes[][3] = {{0, LONG, LONG}, {LONG, 0, LONG}, {LONG, LONG, 0}, {LONG, 0, 3}, {3, LONG, 0}};
enum { SHAPES = sizeof shapes / sizeof *shapes };

static void element_wise_calls_do_nothing(void) {
    for (int i = 0; i < SHAPES; i++) {
        tensor_t x = hollow(TENSOR_F32, 3, shapes[i]), mask = hollow(TENSOR_BOOL, 3, shapes[i]);
        tensor_random_t random;
        tensor_random_init(&random, 1);
        CHECK_OK(tensor_copy(&x, &x));
        CHECK_OK(tensor_reshape_copy(&x, &x));
        CHECK_OK(tensor_fill(1, &x));
        CHECK_OK(tensor_cast(&x, &mask));
        CHECK_OK(tensor_add(&x, &x, &x));
        CHECK_OK(tensor_tanh(&x, &x));
        CHECK_OK(tensor_where(&mask, &x, &x, &x));
        CHECK_OK(tensor_random_normal(&random, 0, 1, &x));
    }
}

static void calls_along_an_axis_do_nothing(void) {
    for (int i = 0; i < SHAPES; i++) {
        tensor_t x = hollow(TENSOR_F32, 3, shapes[i]), indices = hollow(TENSOR_I32, 3, shapes[i]);
        for (int32_t axis = 0; axis < 3; axis++) {
            CHECK_OK(tensor_softmax(&x, axis, &x));
            CHECK_OK(tensor_gather(&x, axis, &indices, &x));
            CHECK_OK(tensor_scatter_add(&x, axis, &indices, &x));
            CHECK_OK(tensor_concat(1, &x, axis, &x));
            CHECK_OK(tensor_layer_norm(&x, 1 + (size_t)axis, NULL, NULL, 1e-5f, &x));
            if (shapes[i][axis] == 0) continue;
            tensor_t out, places;
            CHECK_OK(tensor_select(&x, axis, 0, &out));
            places = hollow(TENSOR_I64, 2, out.desc.shape);
            CHECK_OK(tensor_sum(&x, 1, &axis, &out));
            CHECK_OK(tensor_max(&x, 1, &axis, &out));
            CHECK_OK(tensor_variance(&x, 1, &axis, 1, &out));
            CHECK_OK(tensor_argmax(&x, axis, &places));
        }
        float sum = 1;
        tensor_t total;
        CHECK_OK(tensor_wrap(&total, &sum, sizeof sum, TENSOR_F32, 0, NULL, NULL, 0));
        CHECK_OK(tensor_sum(&x, 0, NULL, &total));
        CHECK(sum == 0);
    }
}

static void products_do_nothing(void) {
    tensor_t batches = hollow(TENSOR_F32, 3, (size_t[]){LONG, 0, 0});
    CHECK_OK(tensor_matmul(&batches, &batches, &batches));
    tensor_t rows = hollow(TENSOR_F32, 3, (size_t[]){LONG, LONG, 0}), weight = hollow(TENSOR_F32, 2, (size_t[]){0, 0});
    CHECK_OK(tensor_matmul(&rows, &weight, &rows));
    CHECK_OK(tensor_linear(&rows, &weight, NULL, &rows));
}

/* Windows have limits of their own, so refusing is right too. */
static void windows_do_nothing(void) {
    tensor_t x = hollow(TENSOR_F32, 3, (size_t[]){LONG, 0, LONG}), weight = hollow(TENSOR_F32, 3, (size_t[]){0, 0, 1});
    tensor_status_t statuses[] = {tensor_conv1d(&x, &weight, NULL, NULL, &x), tensor_max_pool1d(&x, 1, 1, 0, &x),
                                  tensor_avg_pool1d(&x, 1, 1, 0, &x)};
    for (int i = 0; i < 3; i++)
        CHECK(statuses[i] == TENSOR_OK || statuses[i] == TENSOR_ERR_OVERFLOW || statuses[i] == TENSOR_ERR_SHAPE_MISMATCH);
}

static void text_is_short(void) {
    for (int i = 0; i < SHAPES; i++) {
        tensor_t x = hollow(TENSOR_F32, 3, shapes[i]);
        char text[8];
        CHECK_OK(tensor_format(&x, text, sizeof text, NULL));
        CHECK(strcmp(text, "[]") == 0);
    }
}

int main(void) {
    RUN(element_wise_calls_do_nothing);
    RUN(calls_along_an_axis_do_nothing);
    RUN(products_do_nothing);
    RUN(windows_do_nothing);
    RUN(text_is_short);
    return CHECK_REPORT();
}
