/* Long data with a large offset, and large squares. The expected values are NumPy's, in f64. */
#include "check.h"
#include <math.h>

enum { ROWS = 10000 };

static float values[2 * ROWS], results[256];

static tensor_t floats(float *data, size_t count, size_t rank, const size_t *shape, const ptrdiff_t *strides) {
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, data, count * sizeof *data, TENSOR_F32, rank, shape, strides, 0));
    return tensor;
}

static void pressure_down_a_column(void) {
    for (int index = 0; index < 2 * ROWS; index++) values[index] = (float)(101325 + index / 2 % 7 - 3);
    tensor_t x = floats(values, 2 * ROWS, 2, (size_t[]){ROWS, 2}, NULL), out = floats(results, 2, 1, (size_t[]){2}, NULL);
    CHECK_OK(tensor_variance(&x, 1, (int32_t[]){0}, 1, &out));
    CHECK_NEAR(results[1], 4.00019966, 5e-7);
    CHECK_OK(tensor_mean(&x, 1, (int32_t[]){0}, &out));
    CHECK(results[1] == 101324.9994f);
    CHECK_OK(tensor_sum_f32(&x, 1, (int32_t[]){0}, &out));
    CHECK(results[1] == 1013249994.0f);
}

static void the_cross_entropy_of_a_million_pixels(void) {
    tensor_t logits, labels, out = floats(results, 1, 0, NULL, NULL);
    uint8_t label = 0;
    values[0] = 0;
    logits = floats(values, 1, 0, NULL, NULL);
    CHECK_OK(tensor_wrap(&labels, &label, 1, TENSOR_U8, 0, NULL, NULL, 0));
    CHECK_OK(tensor_broadcast(&logits, 4, (size_t[]){4, 2, 512, 512}, &logits));
    CHECK_OK(tensor_broadcast(&labels, 3, (size_t[]){4, 512, 512}, &labels));
    CHECK_OK(tensor_cross_entropy(&logits, &labels, &out));
    CHECK_NEAR(results[0], 0.69314718, 6e-8);
}

static void constants_normalise_to_zero_and_pool_to_themselves(void) {
    for (int index = 0; index < ROWS; index++) values[index] = 101325.3f;
    for (size_t count = 250; count <= 256; count++) {
        tensor_t x = floats(values, count, 1, &count, NULL), out = floats(results, count, 1, &count, NULL);
        CHECK_OK(tensor_layer_norm(&x, 1, NULL, NULL, 1e-5f, &out));
        CHECK(results[0] == 0 && results[count - 1] == 0);
    }
    tensor_t image = floats(values, ROWS, 4, (size_t[]){1, 1, 100, 100}, NULL);
    tensor_t pixel = floats(results, 1, 4, (size_t[]){1, 1, 1, 1}, NULL);
    CHECK_OK(tensor_avg_pool2d(&image, (size_t[]){100, 100}, NULL, NULL, &pixel));
    CHECK(results[0] == 101325.3f);
}

static void a_variance_outlasts_its_squares(void) {
    for (int index = 0; index < 1000; index++) values[index] = index ? 0 : 1e20f;
    tensor_t x = floats(values, 1000, 1, (size_t[]){1000}, NULL), out = floats(results, 1, 0, NULL, NULL);
    CHECK_OK(tensor_variance(&x, 0, NULL, 1, &out));
    CHECK_NEAR(results[0], 1e37, 3e30);
}

static void the_lower_tail_of_gelu(void) {
    values[0] = -5.25f;
    tensor_t x = floats(values, 1, 0, NULL, NULL), out = floats(results, 1, 0, NULL, NULL);
    CHECK_OK(tensor_gelu(&x, &out));
    CHECK_NEAR(results[0], -3.992604e-7, 2e-12);
}

int main(void) {
    RUN(pressure_down_a_column);
    RUN(the_cross_entropy_of_a_million_pixels);
    RUN(constants_normalise_to_zero_and_pool_to_themselves);
    RUN(a_variance_outlasts_its_squares);
    RUN(the_lower_tail_of_gelu);
    return CHECK_REPORT();
}
