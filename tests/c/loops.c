/* The shared loops against plain ones: short rows, short groups, every tail, and values that leave the quick paths. */
#include <math.h>

#include "check.h"

enum { ROOM = 1200, GUARD = 4 };

static float a[ROOM], b[ROOM], out[ROOM], expected[ROOM];

static uint32_t below(uint32_t bound) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (state >> 8) % bound;
}

/* Full mantissas in (-8, 8). */
static void randomize(float *values, size_t count) {
    for (size_t index = 0; index < count; index++) values[index] = (float)((int32_t)below(1 << 24) - (1 << 23)) / (1 << 20);
}

static tensor_t view(float *data, size_t rank, const size_t *shape, const ptrdiff_t *strides) {
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, data, ROOM * sizeof *data, TENSOR_F32, rank, shape, strides, 0));
    return tensor;
}
#define DENSE(data, ...) view(data, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t), (size_t[]){__VA_ARGS__}, NULL)

/* Marks `count` results and a few after them, so that a missed or stray write shows. */
static void reset(size_t count) {
    for (size_t index = 0; index < count + GUARD; index++) out[index] = expected[index] = 77;
}

/* With no tolerance, even the sign of a zero must agree. */
static bool agree(size_t count, float tolerance) {
    for (size_t index = 0; index < count + GUARD; index++) {
        float found = out[index], wanted = expected[index];
        if (memcmp(&found, &wanted, sizeof found) == 0 || (isnan(found) && isnan(wanted))) continue;
        if (tolerance == 0 || !isfinite(wanted) || !(fabsf(found - wanted) <= tolerance * (1 + fabsf(wanted)))) return false;
    }
    return true;
}

typedef enum { ADD, SUB, MUL, OPERATORS } Operator;
typedef enum { BIAS, COLUMN, SCALAR, EVERY_OTHER, OPERANDS } Operand;

static void check_broadcast(Operator op, Operand kind, size_t rows, size_t columns, size_t pitch, int form) {
    const ptrdiff_t strides[OPERANDS][2] = {{0, 1}, {1, 0}, {0, 0}, {2, 0}}, *step = strides[kind];
    bool in_place = form == 1, swapped = form == 2;
    size_t shape[] = {rows, columns};
    reset(rows * pitch);
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            float x = a[row * pitch + column], y = b[row * (size_t)step[0] + column * (size_t)step[1]];
            if (in_place) out[row * pitch + column] = x;
            expected[row * pitch + column] = op == ADD ? x + y : op == MUL ? x * y : swapped ? y - x : x - y;
        }
    }
    tensor_t result = view(out, 2, shape, (ptrdiff_t[]){(ptrdiff_t)pitch, 1}), y = view(b, 2, shape, step);
    tensor_t x = in_place ? result : view(a, 2, shape, (ptrdiff_t[]){(ptrdiff_t)pitch, 1});
    CHECK_OK((op == ADD ? tensor_add : op == MUL ? tensor_mul : tensor_sub)(swapped ? &y : &x, swapped ? &x : &y, &result));
    if (!CHECK(agree(rows * pitch, 0))) printf("  op %d, kind %d, form %d, %ux%u\n", op, kind, form, (unsigned)rows, (unsigned)columns);
}

static void broadcasts_match_for_every_width_and_tail(void) {
    for (size_t columns = 1; columns <= 9; columns++) {
        for (int trial = 0; trial < OPERATORS * OPERANDS * 3; trial++) {
            size_t rows = 1 + below(27), pitch = columns + (below(4) == 0);
            check_broadcast(trial % OPERATORS, trial / OPERATORS % OPERANDS, rows, columns, pitch, trial / OPERATORS / OPERANDS);
        }
    }
    for (int trial = 0; trial < OPERATORS * OPERANDS; trial++) {
        check_broadcast(trial % OPERATORS, trial / OPERATORS, 5, 35, 35, 0);
    }
}

static void clamps_keep_nan_and_hold_every_other_value(void) {
    const float bounds[][2] = {{0, 6}, {-1, 1}, {0, 0}, {-2.5f, 0}, {0, INFINITY}, {-INFINITY, 3}, {-INFINITY, INFINITY},
                               {1, 2}, {-3, -1}, {2, 1}, {0, -1}, {NAN, 1}, {-1, NAN}};
    const uint32_t special[] = {0, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fffffff, 0x7f7fffff, 0x40c00000, 0x40c00001, 0x00800000};
    enum { SPECIAL = sizeof special / sizeof *special, COUNT = 53 };
    for (size_t trial = 0; trial < 2 * sizeof bounds / sizeof *bounds; trial++) {
        float low = bounds[trial / 2][0], high = bounds[trial / 2][1];
        size_t count = trial % 2 ? COUNT : 2 * SPECIAL - 3;
        randomize(a, COUNT);
        for (size_t index = 0; index < 2 * SPECIAL; index++) {
            uint32_t bits = special[index / 2] | (uint32_t)(index % 2) << 31;
            memcpy(&a[count == COUNT ? 3 * index : index], &bits, sizeof bits);
        }
        reset(count);
        for (size_t index = 0; index < count; index++) {
            float raised = a[index] < low || (a[index] == 0 && low == 0) ? low : a[index];
            expected[index] = isnan(low) || isnan(high) ? NAN : raised > high ? high : raised;
        }
        tensor_t x = DENSE(a, count), result = DENSE(out, count);
        CHECK_OK(high == 6 ? tensor_relu6(&x, &result) : tensor_clamp_f32(&x, low, high, &result));
        if (!CHECK(agree(count, 0))) printf("  bounds %u\n", (unsigned)trial / 2);
    }
}

typedef enum { SUM, MEAN, VARIANCE, LARGEST, SMALLEST, STATISTICS } Statistic;

static double statistic_of(Statistic statistic, const float *values, size_t count, size_t step) {
    double sum = 0, squares = 0, best = values[0];
    for (size_t index = 0; index < count; index++) {
        double value = values[index * step];
        sum += value;
        if (isnan(value) || (statistic == LARGEST ? value > best : value < best)) best = value;
    }
    if (statistic != VARIANCE) return statistic == SUM ? sum : statistic == MEAN ? sum / count : best;
    double mean = sum / count;
    for (size_t index = 0; index < count; index++) squares += (values[index * step] - mean) * (values[index * step] - mean);
    return squares / count;
}

static tensor_status_t reduce(Statistic statistic, const tensor_t *x, int32_t axis, const tensor_t *result) {
    if (statistic == VARIANCE) return tensor_variance(x, 1, &axis, 0, result);
    return (statistic == SUM ? tensor_sum : statistic == MEAN ? tensor_mean : statistic == LARGEST ? tensor_max : tensor_min)(x, 1, &axis, result);
}

static const size_t lengths[] = {1, 2, 3, 4, 5, 9, 17, 50};
enum { LENGTHS = sizeof lengths / sizeof *lengths };
/* One of these, put in one group, must change no other. */
static const float intruders[] = {1, NAN, INFINITY, 2e19f};

static void short_groups_reduce_alike_alone_or_side_by_side(void) {
    for (size_t trial = 0; trial < LENGTHS * STATISTICS * 4; trial++) {
        size_t length = lengths[trial % LENGTHS], groups = 4 + below(7), axis = below(2);
        size_t along = axis ? 1 : groups, across = axis ? length : 1;
        Statistic statistic = trial / LENGTHS % STATISTICS;
        randomize(a, groups * length);
        a[below((uint32_t)(groups * length))] = intruders[trial / LENGTHS / STATISTICS];
        reset(groups);
        for (size_t group = 0; group < groups; group++) expected[group] = (float)statistic_of(statistic, a + group * across, length, along);
        tensor_t x = axis ? DENSE(a, groups, length) : DENSE(a, length, groups), result = DENSE(out, groups);
        CHECK_OK(reduce(statistic, &x, (int32_t)axis, &result));
        if (!CHECK(agree(groups, 1e-5f))) printf("  trial %u\n", (unsigned)trial);
        if (axis == 0) continue;
        /* A sample's bits do not depend on its batch. */
        tensor_t first = DENSE(a, 1, length), alone = DENSE(b, 1);
        CHECK_OK(reduce(statistic, &first, 1, &alone));
        CHECK(b[0] == out[0] || (isnan(b[0]) && isnan(out[0])));
    }
}

static void extremes_follow_a_ramp(void) {
    for (size_t index = 0; index < 203; index++) a[index] = (float)index * (index % 2 ? 1 : -1);
    tensor_t x = DENSE(a, 101, 2), result = DENSE(out, 2);
    CHECK_OK(reduce(LARGEST, &x, 0, &result));
    CHECK(out[0] == 0 && out[1] == 201);
    CHECK_OK(reduce(SMALLEST, &x, 0, &result));
    CHECK(out[0] == -200 && out[1] == 1);
}

static void equal_values_in_short_groups_have_no_spread(void) {
    for (size_t index = 0; index < 5 * 50; index++) a[index] = 101325.3f;
    for (size_t trial = 0; trial < LENGTHS; trial++) {
        tensor_t x = DENSE(a, 5, lengths[trial]), each = DENSE(out, 5), all = DENSE(out, 5, lengths[trial]);
        CHECK_OK(reduce(VARIANCE, &x, 1, &each));
        CHECK(out[0] == 0 && out[4] == 0);
        CHECK_OK(tensor_layer_norm(&x, 1, NULL, NULL, 1e-5f, &all));
        CHECK(out[0] == 0 && out[5 * lengths[trial] - 1] == 0);
    }
}

static void short_layers_are_normalised(void) {
    for (size_t trial = 0; trial < LENGTHS * 4; trial++) {
        size_t length = lengths[trial % LENGTHS], groups = 4 + below(4), count = groups * length;
        bool is_affine = below(2);
        randomize(a, count);
        randomize(b, length);
        a[below((uint32_t)count)] = intruders[trial / LENGTHS];
        reset(count);
        for (size_t first = 0; first < count; first += length) {
            double mean = statistic_of(MEAN, a + first, length, 1), spread = sqrt(statistic_of(VARIANCE, a + first, length, 1) + 1e-5);
            for (size_t at = 0; at < length; at++) {
                double standard = (a[first + at] - mean) / spread;
                expected[first + at] = (float)(is_affine ? standard * b[at] + b[at] : standard);
            }
        }
        tensor_t x = DENSE(a, groups, length), result = DENSE(out, groups, length), vector = DENSE(b, length);
        CHECK_OK(tensor_layer_norm(&x, 1, is_affine ? &vector : NULL, is_affine ? &vector : NULL, 1e-5f, &result));
        if (!CHECK(agree(count, 1e-5f))) printf("  trial %u\n", (unsigned)trial);
    }
}

static void frozen_channels_are_normalised_for_any_steps(void) {
    for (size_t index = 0; index < 40; index++) b[index] = 0.25f + (float)below(64) / 16;
    for (size_t trial = 0; trial < 48; trial++) {
        size_t batch = 1 + below(3), channels = 1 + below(11), length = trial % 4 ? 1 : 3, count = batch * channels * length;
        size_t moment_step = below(4) ? 1 : 2, weight_step = below(4) ? 1 : 3 * below(2), affine = trial % 3;
        randomize(a, count);
        reset(count);
        for (size_t index = 0; index < count; index++) {
            size_t channel = index / length % channels;
            float standard = (a[index] - b[channel * moment_step]) / sqrtf(b[channel] + 1e-5f);
            expected[index] = standard * (affine ? b[channel * weight_step] : 1) + (affine == 2 ? b[channel] : 0);
        }
        tensor_t x = DENSE(a, batch, channels, length), result = DENSE(out, batch, channels, length), vector = DENSE(b, channels);
        tensor_t mean = view(b, 1, &channels, (ptrdiff_t[]){(ptrdiff_t)moment_step});
        tensor_t weight = view(b, 1, &channels, (ptrdiff_t[]){(ptrdiff_t)weight_step});
        CHECK_OK(tensor_frozen_batch_norm(&x, &mean, &vector, affine ? &weight : NULL, affine == 2 ? &vector : NULL, 1e-5f, &result));
        if (!CHECK(agree(count, 1e-5f))) printf("  trial %u\n", (unsigned)trial);
    }
}

static void pools_match_along_rows_and_through_channels(void) {
    for (size_t trial = 0; trial < 90; trial++) {
        size_t channels = 1 + below(6), side[2] = {3 + below(4), 3 + below(14)}, size[2], stride[2], padding[2], pooled[2];
        bool is_average = trial % 3 == 0;
        for (size_t axis = 0; axis < 2; axis++) {
            size[axis] = trial % 3 == 1 ? 2 : 1 + below(3);
            stride[axis] = 1 + below(3);
            padding[axis] = below((uint32_t)size[axis] / 2 + 1);
            pooled[axis] = (side[axis] + 2 * padding[axis] - size[axis]) / stride[axis] + 1;
        }
        size_t area = side[0] * side[1], count = channels * pooled[0] * pooled[1];
        randomize(a, channels * area);
        if (trial % 2) a[below((uint32_t)(channels * area))] = NAN;
        reset(count);
        for (size_t index = 0; index < count; index++) {
            float sum = 0, best = -INFINITY;
            for (size_t tap = 0; tap < size[0] * size[1]; tap++) {
                size_t row = index / pooled[1] % pooled[0] * stride[0] + tap / size[1] - padding[0];
                size_t column = index % pooled[1] * stride[1] + tap % size[1] - padding[1];
                if (row >= side[0] || column >= side[1]) continue;
                float value = a[index / pooled[1] / pooled[0] * area + row * side[1] + column];
                sum += value;
                if (isnan(value) || value > best) best = value;
            }
            expected[index] = is_average ? sum / (float)(size[0] * size[1]) : best;
        }
        tensor_t x = DENSE(a, 1, channels, side[0], side[1]), result = DENSE(out, 1, channels, pooled[0], pooled[1]);
        CHECK_OK((is_average ? tensor_avg_pool2d : tensor_max_pool2d)(&x, size, stride, padding, &result));
        if (!CHECK(agree(count, 0))) printf("  trial %u\n", (unsigned)trial);
    }
}

static const struct { tensor_dtype_t dtype; size_t size; bool is_signed; } integers[] = {
    {TENSOR_I8, 1, true},  {TENSOR_I16, 2, true},  {TENSOR_I32, 4, true},  {TENSOR_I64, 8, true}, {TENSOR_U8, 1, false},
    {TENSOR_U16, 2, false}, {TENSOR_U32, 4, false}, {TENSOR_U64, 8, false}, {TENSOR_BOOL, 1, false},
};

/* Every board is little-endian. */
static void integers_wrap_or_widen_by_their_own_sign(void) {
    enum { KINDS = sizeof integers / sizeof *integers, COUNT = 37 };
    static _Alignas(8) uint8_t source[8 * COUNT], found[8 * (COUNT + 1)], wanted[sizeof found];
    for (size_t index = 8; index < sizeof source; index++) source[index] = (uint8_t)below(256);
    for (size_t pair = 0; pair < KINDS * KINDS; pair++) {
        size_t from = pair / KINDS, to = pair % KINDS, size = integers[from].size;
        if (from == to) continue;
        memset(found, 0x55, sizeof found);
        memset(wanted, 0x55, sizeof wanted);
        for (size_t index = 0; index < COUNT; index++) {
            uint64_t value = integers[from].is_signed && source[(index + 1) * size - 1] >> 7 ? UINT64_MAX : 0;
            memcpy(&value, source + index * size, size);
            if (integers[from].dtype == TENSOR_BOOL || integers[to].dtype == TENSOR_BOOL) value = value != 0;
            memcpy(wanted + index * integers[to].size, &value, integers[to].size);
        }
        tensor_t x, result;
        CHECK_OK(tensor_wrap(&x, source, sizeof source, integers[from].dtype, 1, (size_t[]){COUNT}, NULL, 0));
        CHECK_OK(tensor_wrap(&result, found, sizeof found, integers[to].dtype, 1, (size_t[]){COUNT}, NULL, 0));
        CHECK_OK(tensor_cast(&x, &result));
        if (!CHECK(memcmp(found, wanted, sizeof found) == 0)) printf("  from %u to %u\n", (unsigned)from, (unsigned)to);
    }
}

static void samples_are_scaled_for_every_tail(void) {
    static int16_t samples[40];
    for (size_t index = 1; index < 40; index++) samples[index] = (int16_t)((int32_t)below(1 << 16) - 32768);
    for (size_t count = 1; count <= 40; count++) {
        float scale = count % 3 ? 0.37f : -0.37f, offset = count % 2 ? 0 : 1.5f;
        tensor_t x, result = DENSE(out, count);
        CHECK_OK(tensor_wrap(&x, samples, sizeof samples, TENSOR_I16, 1, &count, NULL, 0));
        reset(count);
        for (size_t index = 0; index < count; index++) expected[index] = (float)samples[index] * scale + offset;
        CHECK_OK(tensor_cast_scaled(&x, scale, offset, &result));
        CHECK(agree(count, 0));
    }
}

int main(void) {
    randomize(a, ROOM);
    randomize(b, ROOM);
    RUN(broadcasts_match_for_every_width_and_tail);
    RUN(clamps_keep_nan_and_hold_every_other_value);
    RUN(short_groups_reduce_alike_alone_or_side_by_side);
    RUN(extremes_follow_a_ramp);
    RUN(equal_values_in_short_groups_have_no_spread);
    RUN(short_layers_are_normalised);
    RUN(frozen_channels_are_normalised_for_any_steps);
    RUN(pools_match_along_rows_and_through_channels);
    RUN(integers_wrap_or_widen_by_their_own_sign);
    RUN(samples_are_scaled_for_every_tail);
    return CHECK_REPORT();
}
