/*
 * Convolution, pooling and normalisation, with their gradients, on every tail size and on random layouts.
 *
 * Values are checked against plain loops in double precision. Bits are checked through a hash of each test's
 * results, which must be what the portable kernels of m0 and rv32 give. Helium is exempt from that.
 */
#include <math.h>

#include "check.h"

#if defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE & 2
#define HELIUM true
#else
#define HELIUM false
#endif

enum { MOST_ELEMENTS = 900, GUARD = 8, ROOM = 2 * MOST_ELEMENTS + 2 * GUARD };

/* Fills whatever is not an element, so that a stray read or write shows. */
static const float GAP = 1e30f;

typedef struct {
    tensor_t tensor;
    size_t count;
    float buffer[ROOM];
    /* In row-major order. `expected` is the result for y and out, and the gradient for the others. */
    float values[MOST_ELEMENTS];
    double expected[MOST_ELEMENTS];
} Operand;

/* The values of y are the gradient that flows into it. */
static Operand x, weight, bias, y, out;
static tensor_graph_t graph;
static uint32_t random_state, hash;

/* C leaves the order of arguments and initialisers open, so no expression calls this twice. */
static size_t below(size_t bound) {
    random_state = random_state * 1664525u + 1013904223u;
    return (random_state >> 8) % bound;
}

static size_t between(size_t least, size_t most) { return least + below(most - least + 1); }

static void begin(uint32_t seed) { random_state = seed, hash = 2166136261u; }

static void check_hash(uint32_t portable) {
    if (!HELIUM) CHECK_EQUAL(hash, portable);
}

static float *element(const tensor_t *tensor, size_t number) {
    ptrdiff_t offset = (ptrdiff_t)tensor->desc.offset;
    for (size_t axis = tensor->desc.rank; axis--; number /= tensor->desc.shape[axis]) {
        offset += (ptrdiff_t)(number % tensor->desc.shape[axis]) * tensor->desc.strides[axis];
    }
    return (float *)tensor->data + offset;
}

typedef enum { DENSE, CHANNELS_LAST, SCATTERED, ANY_LAYOUT } Layout;

/* Gives random values with full mantissas, so that the order of a sum shows in its bits. */
static void create(Operand *operand, size_t rank, const size_t *shape, Layout layout) {
    ptrdiff_t strides[4], span = 1;
    if (layout == ANY_LAYOUT) layout = below(2) ? DENSE : (Layout)between(CHANNELS_LAST, SCATTERED);
    if (layout == SCATTERED) span = 2;
    operand->count = 1;
    for (size_t place = rank; place--;) {
        size_t axis = layout != CHANNELS_LAST || place == 0 ? place : place == rank - 1 ? 1 : place + 1;
        strides[axis] = layout == SCATTERED && below(2) ? -span : span;
        span *= shape[axis] ? (ptrdiff_t)shape[axis] : 1;
        operand->count *= shape[axis];
    }
    for (size_t index = 0; index < ROOM; index++) operand->buffer[index] = GAP;
    if (!CHECK(operand->count <= MOST_ELEMENTS)) operand->count = 0;
    CHECK_OK(tensor_wrap(&operand->tensor, operand->buffer + GUARD, 2 * MOST_ELEMENTS * sizeof(float), TENSOR_F32, rank,
                         shape, strides, 0));
    for (size_t number = 0; number < operand->count; number++) {
        operand->values[number] = (float)((int32_t)below(1 << 24) - (1 << 23)) / (1 << 23);
        *element(&operand->tensor, number) = operand->values[number];
        operand->expected[number] = 0;
    }
}

static bool is_near(const tensor_t *found, const Operand *operand) {
    for (size_t number = 0; number < operand->count; number++) {
        if (!(fabs(*element(found, number) - operand->expected[number]) <= 2e-5)) return false;
    }
    return true;
}

static bool is_near_and_hashed(const tensor_t *found, const Operand *operand) {
    for (size_t number = 0; number < operand->count; number++) {
        uint32_t bits;
        memcpy(&bits, element(found, number), sizeof bits);
        hash = (hash ^ bits) * 16777619u;
        hash ^= hash >> 15;
    }
    return is_near(found, operand);
}

static const tensor_t *new_output(void) {
    create(&out, y.tensor.desc.rank, y.tensor.desc.shape, ANY_LAYOUT);
    return &out.tensor;
}

static bool output_is_right(void) {
    size_t written = 0;
    for (size_t index = 0; index < ROOM; index++) written += memcmp(&out.buffer[index], &GAP, sizeof GAP) != 0;
    return CHECK_EQUAL(written, y.count) & CHECK(is_near_and_hashed(&out.tensor, &y));
}

static tensor_node_t leaves[3];

/* Starts a graph whose leaves are the first `count` of x, the weight and the bias. */
static void new_graph(size_t count) {
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(32)];
    const Operand *operands[] = {&x, &weight, &bias};
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    for (size_t leaf = 0; leaf < 3; leaf++) {
        leaves[leaf] = leaf < count ? tensor_graph_parameter(&graph, NULL, &operands[leaf]->tensor) : TENSOR_NO_NODE;
    }
}

/* Runs the graph in a dirty arena, and checks `result` and the gradient of each leaf. */
static bool graph_is_right(tensor_node_t result) {
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t arena[6 * MOST_ELEMENTS * sizeof(float)];
    const Operand *operands[] = {&y, &x, &weight, &bias};
    tensor_node_t nodes[4] = {tensor_graph_output(&graph, NULL, result)};
    tensor_node_t entry = tensor_graph_backward(&graph, result, tensor_graph_frozen(&graph, NULL, &y.tensor), true);
    size_t count = 1;
    for (; count < 4 && leaves[count - 1] != TENSOR_NO_NODE; count++) {
        nodes[count] = tensor_graph_gradient(&graph, leaves[count - 1]);
    }
    memset(arena, 0xFF, sizeof arena);
    bool right = CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL)) &&
                 CHECK_OK(tensor_graph_run(&graph, entry, 1));
    for (size_t index = 0; right && index < count; index++) {
        tensor_t found;
        /* The gradient of a bias is an ordinary sum, whose bits kernels.c checks. */
        right = CHECK_OK(tensor_graph_read(&graph, nodes[index], &found)) &&
                CHECK((operands[index] == &bias ? is_near : is_near_and_hashed)(&found, operands[index]));
    }
    return CHECK_OK(tensor_graph_deinit(&graph)) && right;
}

typedef struct {
    size_t length, size, stride, padding, dilation;
} Axis;

/* The channels are those of one group. A layer of rank 3 has `UNIT` as its first axis. */
typedef struct {
    size_t rank, batch, groups, inputs, outputs;
    Axis axes[2];
} Layer;

static const Axis UNIT = {1, 1, 1, 0, 1};

/* 0 if the window does not fit. */
static size_t positions(Axis axis) {
    size_t padded = axis.length + 2 * axis.padding, reach = (axis.size - 1) * axis.dilation;
    return reach < padded ? (padded - 1 - reach) / axis.stride + 1 : 0;
}

/* The number, within a channel of x, of what a tap reads at a position; or -1 for padding. */
static ptrdiff_t under_tap(const Layer *layer, size_t position, size_t tap) {
    Axis down = layer->axes[0], across = layer->axes[1];
    size_t row = position / positions(across) * down.stride + tap / across.size * down.dilation - down.padding;
    size_t column = position % positions(across) * across.stride + tap % across.size * across.dilation - across.padding;
    return row < down.length && column < across.length ? (ptrdiff_t)(row * across.length + column) : -1;
}

static void create_image(Operand *operand, const Layer *layer, size_t outer, size_t channels, size_t rows, size_t columns) {
    create(operand, layer->rank, (size_t[]){outer, channels, layer->rank == 3 ? columns : rows, columns}, ANY_LAYOUT);
}

static void describe(const Layer *layer) {
    printf("  batch %u, %u groups of %u to %u", (unsigned)layer->batch, (unsigned)layer->groups, (unsigned)layer->inputs,
           (unsigned)layer->outputs);
    for (const Axis *axis = layer->axes; axis != layer->axes + 2; axis++) {
        printf("; length %u, size %u, stride %u, padding %u, dilation %u", (unsigned)axis->length, (unsigned)axis->size,
               (unsigned)axis->stride, (unsigned)axis->padding, (unsigned)axis->dilation);
    }
    printf("\n");
}

static void expect_convolution(const Layer *layer, bool biased) {
    Axis down = layer->axes[0], across = layer->axes[1];
    size_t area = positions(down) * positions(across), taps = down.size * across.size;
    for (size_t result = 0; result < y.count; result++) {
        size_t output = result / area % bias.count, first_plane = result / area / layer->outputs * layer->inputs;
        y.expected[result] = biased ? bias.values[output] : 0;
        bias.expected[output] += y.values[result];
        for (size_t tap = 0; tap < taps; tap++) {
            ptrdiff_t place = under_tap(layer, result % area, tap);
            for (size_t input = 0; place >= 0 && input < layer->inputs; input++) {
                size_t in_x = (first_plane + input) * down.length * across.length + (size_t)place;
                size_t in_weight = (output * layer->inputs + input) * taps + tap;
                y.expected[result] += (double)x.values[in_x] * weight.values[in_weight];
                x.expected[in_x] += (double)y.values[result] * weight.values[in_weight];
                weight.expected[in_weight] += (double)y.values[result] * x.values[in_x];
            }
        }
    }
}

static void check_convolution(const Layer *layer) {
    Axis down = layer->axes[0], across = layer->axes[1];
    size_t channels = layer->groups * layer->outputs;
    bool biased = below(2), is_line = layer->rank == 3;
    create_image(&x, layer, layer->batch, layer->groups * layer->inputs, down.length, across.length);
    create_image(&weight, layer, channels, layer->inputs, down.size, across.size);
    create_image(&y, layer, layer->batch, channels, positions(down), positions(across));
    create(&bias, 1, &channels, ANY_LAYOUT);
    expect_convolution(layer, biased);

    tensor_conv_options_t options;
    CHECK_OK(tensor_conv_options_init(&options, sizeof options));
    options.groups = layer->groups;
    for (size_t index = 0; index < layer->rank - 2; index++) {
        Axis axis = layer->axes[index + is_line];
        options.stride[index] = axis.stride;
        options.padding[index] = axis.padding;
        options.dilation[index] = axis.dilation;
    }
    CHECK_OK((is_line ? tensor_conv1d : tensor_conv2d)(&x.tensor, &weight.tensor, biased ? &bias.tensor : NULL, &options,
                                                       new_output()));
    new_graph(2 + biased);
    tensor_node_t result =
        (is_line ? tensor_graph_conv1d : tensor_graph_conv2d)(&graph, leaves[0], leaves[1], leaves[2], &options);
    if (!(output_is_right() & graph_is_right(result))) describe(layer);
}

static Axis random_axis(void) {
    Axis axis;
    do {
        axis.length = between(1, 7);
        axis.size = between(1, 4);
        axis.stride = below(2) ? 1 : between(2, 3);
        axis.padding = below(3);
        axis.dilation = below(4) ? 1 : 2;
    } while (positions(axis) == 0 || positions(axis) > 7);
    return axis;
}

static Layer random_layer(size_t batch, size_t groups, size_t inputs, size_t outputs) {
    Layer layer = {below(4) ? 4 : 3, batch, groups, inputs, outputs, {UNIT, UNIT}};
    for (size_t axis = 4 - layer.rank; axis < 2; axis++) layer.axes[axis] = random_axis();
    return layer;
}

/* Tiles are 4 or 8 channels by 4 positions. The gradients tile the inputs as the forward pass does the outputs. */
static void convolutions_match_for_every_tail(void) {
    begin(1);
    for (size_t channels = 1; channels <= 17; channels++) {
        for (size_t count = 1; count <= 9; count++) {
            Layer layer = {3, 1, 1, 1 + (channels + count) % 9, channels, {UNIT, {count + 1, 2, 1, 0, 1}}};
            check_convolution(&layer);
        }
    }
    check_hash(2823040040u);
}

static void convolutions_match_for_any_geometry(void) {
    begin(2);
    for (size_t turn = 0; turn < 90; turn++) {
        size_t batch = turn % 4 == 1 ? 2 : 1, groups = turn % 4 == 3 ? 2 : 1;
        Layer layer = random_layer(batch, groups, 1 + turn % 5, 1 + turn % 9);
        check_convolution(&layer);
    }
    check_hash(926066624u);
}

static void depthwise_convolutions_match(void) {
    begin(3);
    for (size_t turn = 0; turn < 108; turn++) {
        size_t kind = turn / 9 % 4;
        Layer layer = random_layer(kind == 0 ? 2 : 1, 1 + turn % 9, 1, kind == 1 ? 2 : 1);
        /* 3x3 has a kernel of its own. */
        for (size_t axis = 0; kind == 2 && axis < 2; axis++) {
            size_t padding = below(3);
            layer.rank = 4;
            layer.axes[axis] = (Axis){between(padding ? 1 : 3, 7), 3, 1, padding, 1};
        }
        check_convolution(&layer);
    }
    check_hash(491386367u);
}

static void pointwise_deep_and_empty_convolutions_match(void) {
    static const Layer layers[] = {
        {4, 1, 1, 17, 18, {{5, 1, 1, 0, 1}, {7, 1, 1, 0, 1}}},
        {4, 2, 2, 3, 5, {{4, 1, 1, 0, 1}, {5, 1, 1, 0, 1}}},
        {3, 1, 1, 5, 1, {{1, 1, 1, 0, 1}, {37, 1, 2, 1, 1}}},
        {4, 1, 1, 17, 5, {{4, 3, 1, 1, 1}, {4, 3, 1, 1, 1}}},
        {3, 2, 1, 2, 3, {{1, 1, 1, 0, 1}, {140, 3, 1, 1, 1}}},
        {4, 0, 1, 2, 5, {{3, 2, 1, 0, 1}, {3, 2, 1, 0, 1}}},
        {4, 1, 1, 0, 5, {{3, 2, 1, 0, 1}, {3, 2, 1, 0, 1}}},
        {4, 1, 1, 5, 0, {{3, 2, 1, 0, 1}, {3, 2, 1, 0, 1}}},
        {4, 1, 3, 1, 1, {{0, 3, 1, 2, 1}, {3, 3, 1, 1, 1}}},
    };
    begin(4);
    for (size_t turn = 0; turn < 3 * sizeof layers / sizeof *layers; turn++) check_convolution(&layers[turn / 3]);
    check_hash(1737305553u);
}

static void expect_pooling(const Layer *layer, bool is_max) {
    Axis down = layer->axes[0], across = layer->axes[1];
    size_t area = positions(down) * positions(across), taps = down.size * across.size;
    for (size_t result = 0; result < y.count; result++) {
        size_t best = SIZE_MAX;
        for (size_t tap = 0; tap < taps; tap++) {
            ptrdiff_t place = under_tap(layer, result % area, tap);
            if (place < 0) continue;
            size_t in_x = result / area * down.length * across.length + (size_t)place;
            if (best == SIZE_MAX || x.values[in_x] > x.values[best]) best = in_x;
            if (is_max) continue;
            y.expected[result] += (double)x.values[in_x] / (double)taps;
            x.expected[in_x] += (double)y.values[result] / (double)taps;
        }
        if (is_max) y.expected[result] = x.values[best], x.expected[best] += y.values[result];
    }
}

static void check_pooling(const Layer *layer, bool is_max) {
    Axis down = layer->axes[0], across = layer->axes[1];
    size_t size[] = {down.size, across.size}, stride[] = {down.stride, across.stride};
    size_t padding[] = {down.padding, across.padding};
    tensor_node_t result;
    create_image(&x, layer, layer->batch, layer->groups, down.length, across.length);
    create_image(&y, layer, layer->batch, layer->groups, positions(down), positions(across));
    /* Few distinct values make ties. */
    for (size_t number = 0; is_max && number < x.count; number++) {
        *element(&x.tensor, number) = x.values[number] = (float)(int)(3 * x.values[number]);
    }
    expect_pooling(layer, is_max);
    new_graph(1);
    if (layer->rank == 3) {
        CHECK_OK((is_max ? tensor_max_pool1d : tensor_avg_pool1d)(&x.tensor, size[1], stride[1], padding[1], new_output()));
        result = (is_max ? tensor_graph_max_pool1d : tensor_graph_avg_pool1d)(&graph, leaves[0], size[1], stride[1],
                                                                                padding[1]);
    } else {
        CHECK_OK((is_max ? tensor_max_pool2d : tensor_avg_pool2d)(&x.tensor, size, stride, padding, new_output()));
        result = (is_max ? tensor_graph_max_pool2d : tensor_graph_avg_pool2d)(&graph, leaves[0], size, stride, padding);
    }
    if (!(output_is_right() & graph_is_right(result))) describe(layer);
}

static bool suits_pooling(Axis axis) { return axis.dilation == 1 && axis.padding <= axis.size / 2; }

static void poolings_match_for_any_geometry(void) {
    begin(5);
    for (size_t turn = 0; turn < 60;) {
        Layer layer = random_layer(1 + turn / 2 % 2, 1 + turn % 5, 1, 1);
        if (suits_pooling(layer.axes[0]) && suits_pooling(layer.axes[1])) check_pooling(&layer, turn++ % 2);
    }
    check_hash(3437519472u);
}

/* The first of equal values wins, and so does the last NaN. Each channel is one window. */
static void check_small_pooling(size_t channels, size_t rows, size_t columns, Layout layout) {
    static const float choices[] = {0.0f, -0.0f, 1, 1, 2, -3, INFINITY, -INFINITY, -INFINITY, NAN};
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t arena[1024];
    tensor_t maxima, shares;
    create(&x, 4, (size_t[]){1, channels, rows, columns}, layout);
    create(&y, 4, (size_t[]){1, channels, 1, 1}, ANY_LAYOUT);
    for (size_t number = 0; number < x.count; number++) {
        *element(&x.tensor, number) = x.values[number] = choices[below(sizeof choices / sizeof *choices)];
    }
    new_graph(1);
    tensor_node_t result = tensor_graph_max_pool2d(&graph, leaves[0], (size_t[]){rows, columns}, NULL, NULL);
    tensor_graph_output(&graph, NULL, result);
    tensor_node_t entry = tensor_graph_backward(&graph, result, tensor_graph_frozen(&graph, NULL, &y.tensor), true);
    tensor_node_t gradient = tensor_graph_gradient(&graph, leaves[0]);
    memset(arena, 0xFF, sizeof arena);
    bool ran = CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL)) &&
               CHECK_OK(tensor_graph_run(&graph, entry, 1)) && CHECK_OK(tensor_graph_read(&graph, result, &maxima)) &&
               CHECK_OK(tensor_graph_read(&graph, gradient, &shares));
    for (size_t channel = 0; ran && channel < channels; channel++) {
        size_t first = rows * columns * channel, end = first + rows * columns, best = first;
        for (size_t number = first; number < end; number++) {
            if (x.values[number] > x.values[best] || isnan(x.values[number])) best = number;
        }
        CHECK(memcmp(element(&maxima, channel), &x.values[best], sizeof(float)) == 0);
        for (size_t number = first; number < end; number++) {
            CHECK(*element(&shares, number) == (number == best ? y.values[channel] : 0));
        }
    }
    CHECK_OK(tensor_graph_deinit(&graph));
}

static void small_poolings_match_for_ties_and_special_values(void) {
    begin(7);
    for (size_t turn = 0; turn < 150; turn++) {
        check_small_pooling(1 + turn % 7, turn % 3 ? 2 : 1, turn % 5 ? 2 : 1, turn % 2 ? DENSE : ANY_LAYOUT);
    }
}

static const float EPSILON = 0.25f;
enum { SAMPLES = 2, CHANNELS = 3 };

/* The mean and the variance of each group. */
static float moments[2][SAMPLES * CHANNELS];

/* Element `n` is in group `n / run % groups`, and takes weight `n / weight_run % weight.count`. */
static void expect_normalisation(size_t run, size_t groups, size_t weight_run) {
    double count = (double)(x.count / groups);
    for (size_t group = 0; group < groups; group++) {
        double mean = 0, square = 0, shift = 0, slope = 0;
        for (size_t n = 0; n < x.count; n++) {
            if (n / run % groups != group) continue;
            double value = x.values[n], weighted = (double)y.values[n] * weight.values[n / weight_run % weight.count];
            mean += value / count, square += value * value / count;
            shift += weighted / count, slope += weighted * value / count;
        }
        moments[0][group] = (float)mean, moments[1][group] = (float)(square - mean * mean);
        double scale = 1 / sqrt(square - mean * mean + EPSILON);
        for (size_t n = 0; n < x.count; n++) {
            if (n / run % groups != group) continue;
            size_t own = n / weight_run % weight.count;
            double standard = (x.values[n] - mean) * scale, weighted = (double)y.values[n] * weight.values[own];
            y.expected[n] = standard * weight.values[own] + bias.values[own];
            x.expected[n] = (weighted - shift - standard * (slope - mean * shift) * scale) * scale;
            weight.expected[own] += y.values[n] * standard;
            bias.expected[own] += y.values[n];
        }
    }
}

static void create_normalisation(const size_t shape[3], size_t weight_axis) {
    create(&x, 3, shape, DENSE);
    create(&y, 3, shape, DENSE);
    create(&weight, 1, &shape[weight_axis], DENSE);
    create(&bias, 1, &shape[weight_axis], DENSE);
    new_graph(3);
}

static void normalisations_match_for_every_tail(void) {
    begin(6);
    for (size_t length = 1; length <= 18; length++) {
        size_t shape[] = {SAMPLES, CHANNELS, length};
        create_normalisation(shape, 2);
        expect_normalisation(length, SAMPLES * CHANNELS, 1);
        CHECK_OK(tensor_layer_norm(&x.tensor, 1, &weight.tensor, &bias.tensor, EPSILON, new_output()));
        output_is_right();
        graph_is_right(tensor_graph_layer_norm(&graph, leaves[0], 1, leaves[1], leaves[2], EPSILON));

        tensor_t vectors[2];
        tensor_node_t states[2];
        create_normalisation(shape, 1);
        expect_normalisation(length, CHANNELS, length);
        for (size_t index = 0; index < 2; index++) {
            CHECK_OK(tensor_wrap(&vectors[index], moments[index], sizeof moments[index], TENSOR_F32, 1, &shape[1], NULL, 0));
            states[index] = tensor_graph_state(&graph, NULL, &vectors[index], false);
        }
        CHECK_OK(tensor_frozen_batch_norm(&x.tensor, &vectors[0], &vectors[1], &weight.tensor, &bias.tensor, EPSILON,
                                          new_output()));
        output_is_right();
        graph_is_right(
            tensor_graph_batch_norm(&graph, leaves[0], states[0], states[1], leaves[1], leaves[2], 0.1f, EPSILON));
    }
    check_hash(2915346010u);
}

int main(void) {
    RUN(convolutions_match_for_every_tail);
    RUN(convolutions_match_for_any_geometry);
    RUN(depthwise_convolutions_match);
    RUN(pointwise_deep_and_empty_convolutions_match);
    RUN(poolings_match_for_any_geometry);
    RUN(small_poolings_match_for_ties_and_special_values);
    RUN(normalisations_match_for_every_tail);
    return CHECK_REPORT();
}
