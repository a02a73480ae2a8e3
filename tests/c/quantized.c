/* The int8 ops without weights against plain formulas, at every tail size and alignment of each core's loops. */
#include "check.h"

enum { MOST = 6000 };

static tensor_graph_t state, *const graph = &state;
static _Alignas(TENSOR_ARENA_ALIGN) unsigned char arena[2 * MOST], storage[TENSOR_GRAPH_STORAGE_BYTES(16)];
static int8_t first[MOST + 4], second[MOST + 4], expected[MOST];

static int32_t between(int32_t low, int32_t high) {
    static uint32_t seed = 1;
    seed = seed * 1664525u + 1013904223u;
    return low + (int32_t)((seed >> 8) % (uint32_t)(high - low + 1));
}

static int8_t *noise(int8_t *buffer, size_t count) {
    int8_t *start = buffer + between(0, 3);
    for (size_t i = 0; i < count; i++) start[i] = (int8_t)between(-128, 127);
    return start;
}

static tensor_quantization_t any_quantization(float least) {
    float scale = least * (float)between(1000, 5000) / 1000;
    return (tensor_quantization_t){scale, between(-128, 127)};
}

static void any_bounds(int8_t *bounds) {
    bounds[0] = (int8_t)(between(0, 1) ? -128 : between(-128, 0));
    bounds[1] = (int8_t)(between(0, 1) ? 127 : between(0, 127));
}

static void begin(void) { CHECK_OK(tensor_graph_init(graph, storage, sizeof storage)); }

static tensor_node_t constant(const char *name, const void *data, tensor_dtype_t dtype, size_t rank, const size_t *shape) {
    tensor_t tensor;
    size_t bytes = tensor_dtype_size(dtype);
    for (size_t axis = 0; axis < rank; axis++) bytes *= shape[axis];
    CHECK_OK(tensor_wrap_const(&tensor, data, bytes, dtype, rank, shape, NULL, 0));
    return tensor_graph_frozen(graph, name, &tensor);
}

/* Also that nothing is written after the result. */
static bool gives(tensor_node_t node, const void *bytes, size_t count) {
    tensor_t view;
    size_t length;
    tensor_graph_output(graph, "result", node);
    if (!CHECK_OK(tensor_graph_plan(graph, arena, sizeof arena, NULL))) return false;
    memset(arena, 0x5A, sizeof arena);
    if (!CHECK_OK(tensor_graph_run(graph, node, 1)) || !CHECK_OK(tensor_graph_read(graph, node, &view)) ||
        !CHECK_OK(tensor_desc_len(&view.desc, &length)))
        return false;
    const int8_t *result = view.data;
    return CHECK_EQUAL(length * tensor_dtype_size(view.desc.dtype), count) && CHECK_BYTES(result, bytes, count) &&
           ((const void *)result != arena || CHECK_EQUAL(result[count], 0x5A));
}

typedef struct {
    int64_t mantissa;
    int shift;
} factor_t;

static factor_t factor_of(double value) {
    int shift = 0;
    for (; value >= 1; value /= 2) shift++;
    for (; value < 0.5; value *= 2) shift--;
    return (factor_t){(int64_t)(value * 2147483648.0 + 0.5), shift};
}

static int64_t divided(int64_t value, int64_t divisor) { return (value + (value < 0 ? -divisor : divisor) / 2) / divisor; }

static int32_t scaled(int64_t value, factor_t factor) {
    if (factor.shift > 0) value *= (int64_t)1 << factor.shift;
    value = (value * factor.mantissa + (1 << 30)) >> 31;
    return (int32_t)(factor.shift < 0 ? divided(value, (int64_t)1 << -factor.shift) : value);
}

static int8_t held(int64_t value, const int8_t *bounds) {
    return (int8_t)(value < bounds[0] ? bounds[0] : value > bounds[1] ? bounds[1] : value);
}

enum { ADD, SUB, MUL };

/* The second operand is one row for all, so the rows of the result start at every alignment. */
static void check_pair(int op, size_t rows, size_t columns, const tensor_quantization_t *q) {
    int8_t bounds[2];
    any_bounds(bounds);
    const int8_t *a = noise(first, rows * columns), *b = noise(second, columns);
    double shared = 2.0 * (q[0].scale > q[1].scale ? q[0].scale : q[1].scale);
    factor_t from_a = factor_of(q[0].scale / shared), from_b = factor_of(q[1].scale / shared);
    factor_t last = factor_of(op == MUL ? (double)q[0].scale * q[1].scale / q[2].scale : shared / (1048576.0 * q[2].scale));
    for (size_t i = 0; i < rows * columns; i++) {
        int32_t x = a[i] - q[0].zero_point, y = b[i % columns] - q[1].zero_point;
        int32_t inner = op == MUL ? x * y : scaled(x * 1048576, from_a) + (op == ADD ? 1 : -1) * scaled(y * 1048576, from_b);
        expected[i] = held(scaled(inner, last) + q[2].zero_point, bounds);
    }
    begin();
    tensor_node_t left = constant("a", a, TENSOR_I8, 2, (size_t[]){rows, columns});
    tensor_node_t right = constant("b", b, TENSOR_I8, 1, &columns);
    tensor_node_t node = (op == ADD   ? tensor_graph_quantized_add
                          : op == SUB ? tensor_graph_quantized_sub
                                      : tensor_graph_quantized_mul)(graph, left, &q[0], right, &q[1], &q[2], bounds);
    if (!gives(node, expected, rows * columns)) printf("  op %d on %u columns\n", op, (unsigned)columns);
}

static void sums_and_products_are_exact(void) {
    for (int op = ADD; op <= MUL; op++)
        for (size_t columns = 1; columns <= 40; columns++) {
            tensor_quantization_t q[] = {any_quantization(0.01f), any_quantization(0.01f), any_quantization(0.02f)};
            check_pair(op, 5, columns <= 36 ? columns : 1100 + columns, q);
        }
}

static void ties_and_extreme_scales_are_exact(void) {
    static const float scales[][3] = {{1, 1, 2}, {0.5f, 0.125f, 4}, {1, 1, 1},      {0.3f, 0.3f, 0.0391f},
                                      {1, 1, 0.01f}, {1, 1e-6f, 1.1f}, {1, 2, 1000}, {0.25f, 0.25f, 8}};
    for (int op = ADD; op <= MUL; op++)
        for (size_t i = 0; i < COUNT(scales); i++)
            check_pair(op, 3, 203, (tensor_quantization_t[]){{scales[i][0], 3}, {scales[i][1], -7}, {scales[i][2], 1}});
}

static void check_pool(bool averages, const size_t *shape, const uint16_t *size, const tensor_quantized_window_t *window,
                       const int8_t *x) {
    int8_t bounds[2];
    any_bounds(bounds);
    int height = (int)shape[1], width = (int)shape[2], channels = (int)shape[3];
    size_t count = 0;
    for (int top = -window->before[0]; top + size[0] <= height + window->after[0]; top += window->stride[0])
        for (int left = -window->before[1]; left + size[1] <= width + window->after[1]; left += window->stride[1])
            for (int channel = 0; channel < channels; channel++) {
                int sum = 0, taps = 0, most = -128;
                for (int row = top; row < top + size[0]; row++)
                    for (int column = left; column < left + size[1]; column++) {
                        if (row < 0 || row >= height || column < 0 || column >= width) continue;
                        int value = x[(row * width + column) * channels + channel];
                        sum += value, taps++, most = value > most ? value : most;
                    }
                expected[count++] = held(averages ? divided(sum, taps) : most, bounds);
            }
    begin();
    tensor_node_t image = constant("x", x, TENSOR_I8, 4, shape);
    tensor_node_t node =
        (averages ? tensor_graph_quantized_avg_pool2d : tensor_graph_quantized_max_pool2d)(graph, image, size, window, bounds);
    if (!gives(node, expected, count)) printf("  averages %d on %d channels\n", averages, channels);
}

static void pools_take_any_number_of_channels(void) {
    for (size_t round = 0; round < 2 * 37; round++) {
        size_t shape[] = {1, 4, 5, 1 + round / 2};
        uint16_t size[2];
        tensor_quantized_window_t window = {.dilation = {1, 1}};
        for (int axis = 0; axis < 2; axis++) {
            size[axis] = (uint16_t)between(1, 4 + axis);
            window.stride[axis] = (uint16_t)between(1, 3);
            window.before[axis] = (uint16_t)between(0, size[axis] - 1);
            window.after[axis] = (uint16_t)between(0, size[axis] - 1);
        }
        check_pool(round % 2, shape, size, &window, noise(first, 20 * shape[3]));
    }
}

static void sums_of_many_extreme_taps_do_not_overflow(void) {
    const tensor_quantized_window_t window = {.stride = {1, 1}, .dilation = {1, 1}};
    for (uint16_t taps = 255; taps <= 259; taps++) {
        for (size_t i = 0; i < MOST; i++) first[i] = i % 20 % 3 ? 127 : -128;
        check_pool(true, (size_t[]){1, taps, 1, 20}, (uint16_t[]){taps, 1}, &window, first);
    }
}

/* Sixteen values and equal scales make the mean's factor exact. */
static void a_mean_takes_any_number_of_channels(void) {
    const tensor_quantization_t q = {0.5f, 0};
    for (size_t channels = 1; channels <= 37; channels++) {
        const int8_t *x = noise(first, 16 * channels);
        for (size_t channel = 0; channel < channels; channel++) {
            int sum = 0;
            for (size_t tap = 0; tap < 16; tap++) sum += x[tap * channels + channel];
            expected[channel] = (int8_t)scaled(sum, factor_of(1.0 / 16));
        }
        begin();
        tensor_node_t image = constant("x", x, TENSOR_I8, 3, (size_t[]){2, 8, channels});
        gives(tensor_graph_quantized_mean(graph, image, &q, &q, 2, (int32_t[]){0, 1}, false), expected, channels);
    }
}

static void curves_are_the_same_with_a_table_and_without(void) {
    for (size_t round = 0; round < 36; round++) {
        size_t count = round < 18 ? 1 + round : 500 + round;
        tensor_quantization_t from = any_quantization(0.05f), to = any_quantization(0.03f);
        int8_t bounds[2];
        CHECK_OK(tensor_quantization_bounds(&to, 0, 6, bounds));
        const int8_t *x = noise(first, count);
        factor_t factor = factor_of(from.scale / to.scale);
        for (size_t i = 0; i < count; i++) expected[i] = held(scaled(x[i] - from.zero_point, factor) + to.zero_point, bounds);
        begin();
        gives(tensor_graph_quantized_relu6(graph, constant("x", x, TENSOR_I8, 1, &count), &from, &to), expected, count);
    }
}

static void a_small_classifier_records_and_runs(void) {
    static const float samples[] = {2, 4};
    static const int8_t weights[] = {2, 2, 2, 2};
    const tensor_quantization_t half = {0.5f, 0};
    tensor_multiplier_t multipliers[2];
    CHECK_OK(tensor_multiplier_from_double(1, &multipliers[0]));
    CHECK_OK(tensor_multiplier_from_double(0.25, &multipliers[1]));
    for (int is_whole = 0; is_whole < 2; is_whole++) {
        begin();
        tensor_node_t x = tensor_graph_quantize(graph, constant("x", samples, TENSOR_F32, 2, (size_t[]){1, 2}), &half);
        tensor_quantized_layer_t layer = {.result = half, .bounds = {-128, 127}};
        layer.weight = constant("w", weights, TENSOR_I8, 2, (size_t[]){2, 2});
        layer.multipliers = constant("m", multipliers, TENSOR_I32, 2, (size_t[]){2, 2});
        tensor_node_t y = tensor_graph_quantized_linear(graph, x, &layer);
        if (is_whole) {
            tensor_node_t padded = tensor_graph_quantized_pad(graph, y, 2, (size_t[]){0, 2}, (size_t[]){0, 1}, 9);
            gives(tensor_graph_argmax(graph, padded, -1, false), (int32_t[]){2}, sizeof(int32_t));
        } else {
            gives(y, (int8_t[]){24, 6}, 2);
        }
    }
    begin();
    tensor_node_t logits = constant("x", (int8_t[]){10, 20, 30, 30}, TENSOR_I8, 1, (size_t[]){4});
    gives(tensor_graph_quantized_softmax(graph, logits, 0.1f, 1), (int8_t[]){-114, -90, -26, -26}, 4);
}

static void bad_arguments_are_refused(void) {
    const tensor_quantization_t q = {1, 0};
    tensor_multiplier_t multiplier;
    int8_t bounds[2];
    CHECK_STATUS(tensor_multiplier_from_double(-1, &multiplier), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(tensor_multiplier_from_double(2e9, &multiplier), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(tensor_multiplier_from_double(1, NULL), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_quantization_bounds(&q, 1, 0, bounds), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(tensor_quantization_bounds(NULL, 0, 1, bounds), TENSOR_ERR_NULL);
    for (int fault = 0; fault < 4; fault++) {
        begin();
        tensor_node_t x = constant("x", first, TENSOR_I8, 4, (size_t[]){1, 2, 2, 1});
        if (fault == 0) tensor_graph_dequantize(graph, x, NULL);
        if (fault == 1) tensor_graph_quantized_max_pool2d(graph, x, NULL, NULL, NULL);
        if (fault == 2) tensor_graph_quantized_add(graph, x, &q, x, &(tensor_quantization_t){1, 128}, &q, NULL);
        if (fault == 3) tensor_graph_quantized_linear(graph, x, &(tensor_quantized_layer_t){x, x, x, 300, q, {0, 1}});
        CHECK_STATUS(tensor_graph_status(graph), fault < 2 ? TENSOR_ERR_NULL : TENSOR_ERR_ARGUMENT);
    }
}

int main(void) {
    RUN(sums_and_products_are_exact);
    RUN(ties_and_extreme_scales_are_exact);
    RUN(pools_take_any_number_of_channels);
    RUN(sums_of_many_extreme_taps_do_not_overflow);
    RUN(a_mean_takes_any_number_of_channels);
    RUN(curves_are_the_same_with_a_table_and_without);
    RUN(a_small_classifier_records_and_runs);
    RUN(bad_arguments_are_refused);
    return CHECK_REPORT();
}
