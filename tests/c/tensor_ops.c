/* Each eager op and conversion, once through every C call that reaches it. */
#include "tensor_helpers.h"
#include <math.h>

/* Checks a call and its f32 twin on the same arguments, from a dirty output. */
#define CHECK_BOTH(call, arguments, out, expected)                                  \
    (CHECK_OK(tensor_fill(-9, &(out))), CHECK_GIVES(call arguments, out, expected), \
     CHECK_OK(tensor_fill(-9, &(out))), CHECK_GIVES(call##_f32 arguments, out, expected))

static void f32_element_wise_ops_broadcast(void) {
    float left[] = {1, -2, NAN, 4}, right[] = {0.5f, 4}, result[4];
    uint8_t flags[4];
    tensor_t a = WRAP(left, TENSOR_F32, 2, 2), b = WRAP(right, TENSOR_F32, 2);
    tensor_t out = WRAP(result, TENSOR_F32, 2, 2), mask = WRAP(flags, TENSOR_BOOL, 2, 2);
    CHECK_BOTH(tensor_add, (&a, &b, &out), out, "[[1.5, 2.0], [NaN, 8.0]]");
    CHECK_BOTH(tensor_sub, (&a, &b, &out), out, "[[0.5, -6.0], [NaN, 0.0]]");
    CHECK_BOTH(tensor_mul, (&a, &b, &out), out, "[[0.5, -8.0], [NaN, 16.0]]");
    CHECK_BOTH(tensor_mul, (&a, &a, &out), out, "[[1.0, 4.0], [NaN, 16.0]]");
    CHECK_BOTH(tensor_minimum, (&b, &a, &out), out, "[[0.5, -2.0], [NaN, 4.0]]");
    CHECK_BOTH(tensor_maximum, (&a, &b, &out), out, "[[1.0, 4.0], [NaN, 4.0]]");
    CHECK_BOTH(tensor_clamp, (&a, -1, 3, &out), out, "[[1.0, -1.0], [NaN, 3.0]]");
    CHECK_BOTH(tensor_fill, (2.5, &out), out, "[[2.5, 2.5], [2.5, 2.5]]");
    CHECK_BOTH(tensor_compare, (&a, TENSOR_EQUAL, &b, &mask), mask, "[[false, false], [false, true]]");
    CHECK_BOTH(tensor_compare, (&a, TENSOR_NOT_EQUAL, &b, &mask), mask, "[[true, true], [true, false]]");
    CHECK_BOTH(tensor_compare, (&a, TENSOR_LESS, &b, &mask), mask, "[[false, true], [false, false]]");
    CHECK_BOTH(tensor_compare, (&a, TENSOR_LESS_EQUAL, &b, &mask), mask, "[[false, true], [false, true]]");
    CHECK_BOTH(tensor_compare, (&a, TENSOR_GREATER, &b, &mask), mask, "[[true, false], [false, false]]");
    CHECK_BOTH(tensor_compare, (&a, TENSOR_GREATER_EQUAL, &b, &mask), mask, "[[true, false], [false, true]]");
    CHECK_STATUS(tensor_compare(&a, 0, &b, &mask), TENSOR_ERR_ARGUMENT);
    CHECK_GIVES(tensor_where(&mask, &a, &b, &out), out, "[[1.0, 4.0], [0.5, 4.0]]");
    CHECK_GIVES(tensor_copy(&b, &out), out, "[[0.5, 4.0], [0.5, 4.0]]");
}

static void f32_reductions_and_lookups(void) {
    float values[] = {1, 5, 2, 7, 3, 7}, result[6], total;
    int32_t positions[] = {2, 0, 1, 1}, best[2];
    tensor_t x = WRAP(values, TENSOR_F32, 2, 3), row = WRAP(values, TENSOR_F32, 3);
    tensor_t pair = WRAP(result, TENSOR_F32, 2), square = WRAP(result, TENSOR_F32, 2, 2);
    tensor_t scalar = WRAP_SCALAR(total, TENSOR_F32), winners = WRAP(best, TENSOR_I32, 2);
    tensor_t list = WRAP(positions, TENSOR_I32, 2), grid = WRAP(positions, TENSOR_I32, 2, 2);
    CHECK_BOTH(tensor_sum, (&x, 1, AXES(-1), &pair), pair, "[8.0, 17.0]");
    CHECK_BOTH(tensor_sum, (&x, 0, NULL, &scalar), scalar, "25.0");
    CHECK_BOTH(tensor_argmax, (&x, 1, &winners), winners, "[1, 0]");
    CHECK_BOTH(tensor_dot, (&row, &row, &scalar), scalar, "30.0");
    CHECK_BOTH(tensor_dot, (&x, &row, &pair), pair, "[30.0, 36.0]");
    CHECK_GIVES(tensor_index_select(&x, 1, &list, &square), square, "[[2.0, 1.0], [7.0, 7.0]]");
    CHECK_GIVES(tensor_gather(&x, 1, &grid, &square), square, "[[2.0, 1.0], [3.0, 3.0]]");
    tensor_t out = WRAP(result, TENSOR_F32, 2, 3), six = WRAP(result, TENSOR_F32, 6);
    CHECK_BOTH(tensor_scatter_add, (&x, 1, &grid, &out), out, "[[-4.0, -9.0, -8.0], [-9.0, 1.0, -9.0]]");
    CHECK_BOTH(tensor_pad, (&row, SIZES(1), SIZES(2), 0.5, &six), six, "[0.5, 1.0, 5.0, 2.0, 0.5, 0.5]");
    tensor_t parts[] = {WRAP(values, TENSOR_F32, 2), WRAP(values, TENSOR_F32, 4)};
    CHECK_GIVES(tensor_concat(2, parts, 0, &six), six, "[1.0, 5.0, 1.0, 5.0, 2.0, 7.0]");
    CHECK_OK(tensor_flip(&out, 0, &out));
    tensor_t gradient = WRAP(values, TENSOR_F32, 3, 2);
    CHECK_GIVES(tensor_reshape_gradient(&gradient, &out), six, "[7.0, 3.0, 7.0, 1.0, 5.0, 2.0]");
}

static void integers_wrap_but_accumulate_in_64_bits(void) {
    int32_t values[] = {INT32_MAX, INT32_MAX, INT32_MIN}, result[3];
    int64_t total;
    tensor_t x = WRAP(values, TENSOR_I32, 3), two = WRAP(values, TENSOR_I32, 2);
    tensor_t out = WRAP(result, TENSOR_I32, 3), wide = WRAP_SCALAR(total, TENSOR_I64);
    CHECK_GIVES(tensor_add(&x, &x, &out), out, "[-2, -2, 0]");
    CHECK_GIVES(tensor_mul(&x, &x, &out), out, "[1, 1, 0]");
    CHECK_GIVES(tensor_clamp(&x, -5, INFINITY, &out), out, "[2147483647, 2147483647, -5]");
    CHECK_GIVES(tensor_sum(&two, 0, NULL, &wide), wide, "4294967294");
    CHECK_GIVES(tensor_dot(&two, &two, &wide), wide, "9223372028264841218");
    CHECK_STATUS(tensor_add_f32(&x, &x, &out), TENSOR_ERR_UNSUPPORTED_DTYPE + TENSOR_I32);
}

static void an_index_beyond_32_bits_is_out_of_range(void) {
    uint8_t values[] = {1, 2}, result[] = {9};
    int64_t position[] = {(int64_t)1 << 32};
    tensor_t x = WRAP(values, TENSOR_U8, 2), indices = WRAP(position, TENSOR_I64, 1), out = WRAP(result, TENSOR_U8, 1);
    CHECK_STATUS(tensor_gather(&x, 0, &indices, &out), TENSOR_ERR_INDEX);
    CHECK_PRINTS(out, "[9]");
}

static void float_to_integer_saturates_and_nan_gives_zero(void) {
    static const char *const expected[] = {
        [TENSOR_BOOL] = "[true, true, true, true]",
        [TENSOR_I8] = "[0, -128, -2, 127]",
        [TENSOR_I16] = "[0, -32768, -2, 32767]",
        [TENSOR_I32] = "[0, -2147483648, -2, 2147483647]",
        [TENSOR_I64] = "[0, -9223372036854775808, -2, 9223372036854775807]",
        [TENSOR_U8] = "[0, 0, 0, 255]",
        [TENSOR_U16] = "[0, 0, 0, 65535]",
        [TENSOR_U32] = "[0, 0, 0, 4294967295]",
        [TENSOR_U64] = "[0, 0, 0, 18446744073709551615]",
        [TENSOR_F16] = "[NaN, -inf, -2.75, inf]",
    };
    float singles[] = {NAN, -INFINITY, -2.75f, 1e30f};
    double doubles[] = {NAN, -INFINITY, -2.75, 1e30};
    tensor_t sources[] = {WRAP(singles, TENSOR_F32, 4), WRAP(doubles, TENSOR_F64, 4)};
    for (tensor_dtype_t dtype = TENSOR_BOOL; dtype < COUNT(expected); dtype++)
        for (size_t i = 0; i < 2; i++) {
            uint64_t result[4];
            tensor_t out = WRAP(result, dtype, 4);
            CHECK_GIVES(tensor_cast(&sources[i], &out), out, expected[dtype]);
        }
}

static void floats_are_rounded_once(void) {
    double above_tie = 1 + 0x1p-11 + 0x1p-40;
    int64_t integer = (1ll << 60) + (1ll << 36) + 1;
    uint16_t bits;
    float value;
    tensor_t real = WRAP_SCALAR(above_tie, TENSOR_F64), whole = WRAP_SCALAR(integer, TENSOR_I64);
    tensor_t half = WRAP_SCALAR(bits, TENSOR_F16), brain = WRAP_SCALAR(bits, TENSOR_BF16);
    tensor_t single = WRAP_SCALAR(value, TENSOR_F32);
    CHECK(tensor_cast(&real, &half) == TENSOR_OK && bits == 0x3c01);
    CHECK(tensor_cast(&whole, &single) == TENSOR_OK && value == 0x1.000002p60f);
    value = 0.1f;
    CHECK(tensor_cast_f32_to_f16(&single, &half) == TENSOR_OK && bits == 0x2e66);
    CHECK(tensor_cast_f16_to_f32(&half, &single) == TENSOR_OK && value == 0x1.998p-4f);
    CHECK(tensor_cast_f32_to_bf16(&single, &brain) == TENSOR_OK && bits == 0x3dcd);
    CHECK(tensor_cast_bf16_to_f32(&brain, &single) == TENSOR_OK && value == 0x1.9ap-4f);
}

static void scaled_casts_round_to_even_and_saturate(void) {
    typedef tensor_status_t scaled_cast(const tensor_t *, float, float, const tensor_t *);
    static const struct {
        tensor_dtype_t dtype;
        scaled_cast *narrow, *widen;
        const char *counts, *back;
    } cases[] = {
        {TENSOR_I8, tensor_cast_scaled_f32_to_i8, tensor_cast_scaled_i8_to_f32, "[2, 4, -2, 127]", "[2.0, 3.0, 0.0]"},
        {TENSOR_U8, tensor_cast_scaled_f32_to_u8, tensor_cast_scaled_u8_to_f32, "[2, 4, 0, 255]", "[2.0, 3.0, 1.0]"},
        {TENSOR_I16, tensor_cast_scaled_f32_to_i16, tensor_cast_scaled_i16_to_f32, "[2, 4, -2, 32767]", "[2.0, 3.0, 0.0]"},
        {TENSOR_U16, tensor_cast_scaled_f32_to_u16, tensor_cast_scaled_u16_to_f32, "[2, 4, 0, 65535]", "[2.0, 3.0, 1.0]"},
        {TENSOR_I32, tensor_cast_scaled_f32_to_i32, tensor_cast_scaled_i32_to_f32, "[2, 4, -2, 200001]", "[2.0, 3.0, 0.0]"},
    };
    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        float values[] = {0.75f, 1.25f, -1.25f, 1e5f};
        int32_t counts[4];
        tensor_t x = WRAP(values, TENSOR_F32, 4), out = WRAP(counts, cases[i / 2].dtype, 4);
        CHECK_GIVES((i % 2 ? cases[i / 2].narrow : tensor_cast_scaled)(&x, 2, 1, &out), out, cases[i / 2].counts);
        x.desc.shape[0] = out.desc.shape[0] = 3;
        CHECK_GIVES((i % 2 ? cases[i / 2].widen : tensor_cast_scaled)(&out, 0.5f, 1, &x), x, cases[i / 2].back);
    }
}

static void a_ring_window_wraps_round_the_end(void) {
    int16_t frames[] = {0, 1, 2, 3, 4, 5}, copied[4];
    int32_t wide[] = {0, 1, 2, 3, 4, 5};
    float result[4];
    const char *expected = "[[3.0, 3.5], [1.0, 1.5]]";
    tensor_t ring = WRAP(frames, TENSOR_I16, 3, 2), out = WRAP(result, TENSOR_F32, 2, 2);
    tensor_t same = WRAP(copied, TENSOR_I16, 2, 2);
    CHECK_GIVES(tensor_ring_copy(&ring, 0, 2, &same), same, "[[4, 5], [0, 1]]");
    CHECK_GIVES(tensor_ring_cast_scaled(&ring, 0, 2, 0.5f, 1, &out), out, expected);
    CHECK_GIVES(tensor_ring_cast_scaled_i16_to_f32(&ring, 0, 1, 2, 0, &out), out, "[[4.0, 6.0], [8.0, 10.0]]");
    ring = WRAP(frames, TENSOR_U16, 3, 2);
    CHECK_GIVES(tensor_ring_cast_scaled_u16_to_f32(&ring, 0, 2, 0.5f, 1, &out), out, expected);
    ring = WRAP(wide, TENSOR_I32, 3, 2);
    CHECK_GIVES(tensor_ring_cast_scaled_i32_to_f32(&ring, 0, 2, -1, 1, &out), out, "[[-3.0, -4.0], [1.0, 0.0]]");
}

int main(void) {
    RUN(f32_element_wise_ops_broadcast);
    RUN(f32_reductions_and_lookups);
    RUN(integers_wrap_but_accumulate_in_64_bits);
    RUN(an_index_beyond_32_bits_is_out_of_range);
    RUN(float_to_integer_saturates_and_nan_gives_zero);
    RUN(floats_are_rounded_once);
    RUN(scaled_casts_round_to_even_and_saturate);
    RUN(a_ring_window_wraps_round_the_end);
    return CHECK_REPORT();
}
