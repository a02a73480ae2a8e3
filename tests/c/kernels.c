/*
 * The tuned kernels against plain loops, on every tail size and layout, with guards round each output.
 * The bits must be equal, except where Helium fuses or reorders a sum.
 */
#include <math.h>

#include "check.h"

#if defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE & 2
#define HELIUM true
#else
#define HELIUM false
#endif

enum { ROOM = 1400, LONGEST = 40 };

static float a[ROOM], b[ROOM], c[ROOM], out[ROOM], expected[ROOM];

static uint32_t below(uint32_t bound) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (state >> 8) % bound;
}

/* Full mantissas in (-2, 2), so that the order of a sum shows in its bits. */
static void randomize(float *values) {
    for (size_t index = 0; index < ROOM; index++) values[index] = (float)((int32_t)below(1 << 24) - (1 << 23)) / (1 << 22);
}

static void reset_outputs(void) {
    memcpy(out, c, sizeof out);
    memcpy(expected, c, sizeof out);
}

/* Compares the whole buffer, so that a stray write shows. */
static bool outputs_agree(float tolerance) {
    if (memcmp(out, expected, sizeof out) == 0) return true;
    for (size_t index = 0; index < ROOM; index++) {
        float found = out[index], wanted = expected[index];
        if (memcmp(&out[index], &expected[index], sizeof found) == 0 || (isnan(found) && isnan(wanted))) continue;
        if (tolerance == 0 || !(fabsf(found - wanted) <= tolerance)) return false;
    }
    return true;
}

static tensor_t view(float *buffer, size_t rank, const size_t *shape, const ptrdiff_t *strides) {
    enum { GUARD = 8 };
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, buffer + GUARD, (ROOM - 2 * GUARD) * sizeof *buffer, TENSOR_F32, rank, shape, strides, 0));
    return tensor;
}

static tensor_t vector(float *buffer, size_t count) { return view(buffer, 1, &count, NULL); }

typedef enum { BY_ROWS, BY_COLUMNS, SCATTERED } Order;

/* A scattered matrix has gaps along both axes, and runs backwards along one. */
static tensor_t matrix(float *buffer, size_t rows, size_t columns, Order order) {
    ptrdiff_t gap = (ptrdiff_t)below(2), width = (ptrdiff_t)columns + gap, height = (ptrdiff_t)rows + gap;
    ptrdiff_t sign = below(2) ? 1 : -1;
    ptrdiff_t strides[][2] = {{width, 1}, {1, height}, {2 * width * sign, -2 * sign}};
    return view(buffer, 2, (size_t[]){rows, columns}, strides[order]);
}

static float *at(const tensor_t *tensor, size_t row, size_t column) {
    const ptrdiff_t *strides = tensor->desc.strides;
    ptrdiff_t offset = (ptrdiff_t)row * strides[0] + (tensor->desc.rank == 2 ? (ptrdiff_t)column * strides[1] : 0);
    return (float *)tensor->data + tensor->desc.offset + offset;
}

static float *expected_at(const tensor_t *result, size_t row, size_t column) {
    return expected + (at(result, row, column) - out);
}

static void check_product(size_t rows, size_t columns, size_t depth, Order left_order, Order right_order) {
    Order out_order = below(2) ? BY_ROWS : (Order)below(3);
    bool biased = below(2);
    tensor_t left = matrix(a, rows, depth, left_order), right = matrix(b, depth, columns, right_order);
    tensor_t result = matrix(out, rows, columns, out_order), bias = vector(c, columns), weight;
    reset_outputs();
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            float sum = biased ? *at(&bias, column, 0) : 0;
            for (size_t step = 0; step < depth; step++) sum += *at(&left, row, step) * *at(&right, step, column);
            *expected_at(&result, row, column) = sum;
        }
    }
    CHECK_OK(tensor_transpose(&right, 0, 1, &weight));
    CHECK_OK(biased ? tensor_linear(&left, &weight, &bias, &result) : tensor_matmul(&left, &right, &result));
    if (!CHECK(outputs_agree(HELIUM ? 2e-5f : 0))) {
        printf("  %u by %u, depth %u, orders %d %d %d, bias %d\n", (unsigned)rows, (unsigned)columns, (unsigned)depth,
               left_order, right_order, out_order, biased);
    }
}

static void products_match_for_every_tail_and_layout(void) {
    static const size_t sides[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 17};
    static const size_t depths[] = {0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 17};
    size_t turn = 0;
    for (size_t shape = 0; shape < 100; shape++) {
        for (size_t layout = 0; layout < 9; layout++) {
            /* Nine layouts and sixteen depths share no factor, so each layout meets each depth. */
            for (size_t repeat = 0; repeat < 2; repeat++, turn++) {
                size_t depth = depths[(turn / 2 + repeat * 7) % 16];
                check_product(sides[shape / 10], sides[shape % 10], depth, (Order)(layout / 3), (Order)(layout % 3));
            }
        }
    }
}

static void products_of_one_row_or_depth_one_match_for_every_tail(void) {
    for (size_t turn = 0; turn < 8 * 26; turn++) {
        size_t columns = 1 + turn / 8, side = turn % 8;
        check_product(1, columns, side, (Order)below(3), BY_ROWS);
        check_product(1 + side, columns, 1, (Order)below(3), BY_ROWS);
    }
}

/* Edges that take several passes, and each way for the last to end. */
static void wide_edges_match(void) {
    for (size_t length = 18; length < 56; length++) {
        size_t side = 1 + below(7), depth = below(12);
        check_product(side, length, depth, (Order)below(2), BY_ROWS);
        check_product(length, side, depth, (Order)below(2), (Order)below(2));
        check_product(side, side + 2, length / 2, BY_ROWS, BY_ROWS);
    }
}

/* Matrices in any order, `spacing` apart. */
static tensor_t batch(float *buffer, size_t count, size_t rows, size_t columns, ptrdiff_t spacing, tensor_t *first) {
    *first = matrix(buffer, rows, columns, (Order)below(3));
    const ptrdiff_t *strides = first->desc.strides;
    return view(buffer, 3, (size_t[]){count, rows, columns}, (ptrdiff_t[]){spacing, strides[0], strides[1]});
}

static void batches_of_small_products_match(void) {
    enum { SPACING = 250 };
    for (size_t turn = 0; turn < 7 * 7 * 6; turn++) {
        size_t rows = 1 + turn % 7, columns = 1 + turn / 7 % 7, depth = below(14), count = 2 + below(3);
        size_t right_spacing = below(4) ? SPACING : 0;
        tensor_t x, y, z, left = batch(a, count, rows, depth, SPACING, &x);
        tensor_t right = batch(b, count, depth, columns, (ptrdiff_t)right_spacing, &y);
        tensor_t result = batch(out, count, rows, columns, SPACING, &z);
        reset_outputs();
        for (size_t index = 0; index < count * rows * columns; index++) {
            size_t item = index / (rows * columns), row = index / columns % rows, column = index % columns;
            float sum = 0;
            for (size_t step = 0; step < depth; step++) {
                sum += at(&x, row, step)[item * SPACING] * at(&y, step, column)[item * right_spacing];
            }
            expected_at(&z, row, column)[item * SPACING] = sum;
        }
        CHECK_OK(tensor_matmul(&left, &right, &result));
        if (!CHECK(outputs_agree(HELIUM ? 2e-5f : 0))) printf("  turn %u\n", (unsigned)turn);
    }
}

static void transposing_matches_for_every_tail(void) {
    for (size_t rows = 1; rows < 10; rows++) {
        for (size_t columns = 1; columns < 10; columns++) {
            tensor_t source = matrix(a, rows, columns, BY_COLUMNS), result = matrix(out, rows, columns, BY_ROWS);
            reset_outputs();
            for (size_t index = 0; index < rows * columns; index++) {
                *expected_at(&result, index / columns, index % columns) = *at(&source, index / columns, index % columns);
            }
            CHECK_OK(tensor_copy(&source, &result));
            CHECK(outputs_agree(0));
        }
    }
}

static void arithmetic_matches_for_every_tail_and_in_place(void) {
    for (size_t count = 0; count < LONGEST; count++) {
        tensor_t x = vector(a, count), y = vector(b, count), result = vector(out, count);
        reset_outputs();
        CHECK_OK(tensor_add_f32(&x, &y, &result));
        CHECK_OK(tensor_mul_f32(&result, &y, &result));
        CHECK_OK(tensor_sub_f32(&x, &result, &result));
        for (size_t index = 0; index < count; index++) {
            float first = *at(&x, index, 0), second = *at(&y, index, 0);
            *expected_at(&result, index, 0) = first - (first + second) * second;
        }
        CHECK(outputs_agree(0));
    }
}

static const float special[] = {0.0f, -0.0f, INFINITY, -INFINITY, NAN, -NAN, 88.5f, 89, -87.2f, -200, 1e30f};
enum { SPECIALS = sizeof special / sizeof *special };

static void relu_and_exp_match_for_every_tail_and_special_value(void) {
    static float inputs[ROOM];
    for (size_t count = 0; count < LONGEST; count++) {
        tensor_t x = vector(inputs, count), result = vector(out, count);
        for (size_t index = 0; index < count; index++) *at(&x, index, 0) = below(4) ? a[index] * 20 : special[below(SPECIALS)];
        reset_outputs();
        for (size_t index = 0; index < count; index++) {
            *expected_at(&result, index, 0) = *at(&x, index, 0) <= 0 ? 0 : *at(&x, index, 0);
        }
        CHECK_OK(tensor_relu(&x, &result));
        CHECK(outputs_agree(0));

        CHECK_OK(tensor_exp(&x, &result));
        for (size_t index = 0; index < count; index++) {
            double exact = exp((double)*at(&x, index, 0));
            float found = *at(&result, index, 0);
            CHECK(isnan(exact) ? isnan(found) : found == (float)exact || fabs(found - exact) <= exact * 0x1p-23);
            *expected_at(&result, index, 0) = found;
        }
        CHECK(outputs_agree(0));
    }
}

/* A strided row takes the plain loop, which every core shares. */
static void sigmoid_matches_for_every_tail_and_special_value(void) {
    static float inputs[ROOM];
    for (size_t count = 0; count < LONGEST; count++) {
        tensor_t x = vector(inputs, count), result = vector(out, count), spread = view(expected, 1, &count, (ptrdiff_t[]){2});
        for (size_t index = 0; index < count; index++) {
            *at(&x, index, 0) = below(8) ? a[index] * b[count] * 8 : below(4) ? special[below(SPECIALS)] : 1e-40f;
        }
        reset_outputs();
        CHECK_OK(tensor_sigmoid(&x, &spread));
        for (size_t index = 0; index < count; index++) *at(&result, index, 0) = *at(&spread, index, 0);
        memcpy(expected, out, sizeof out);
        memcpy(out, c, sizeof out);
        CHECK_OK(tensor_sigmoid(&x, &result));
        CHECK(outputs_agree(0));
    }
}

static void sine_and_cosine_are_within_two_ulp_at_every_size(void) {
    enum { COUNT = 140 };
    static float inputs[ROOM];
    tensor_t x = vector(inputs, COUNT), sines = vector(out, COUNT), cosines = vector(expected, COUNT);
    for (size_t index = 0; index < COUNT; index++) *at(&x, index, 0) = ldexpf(a[index], (int)index - 13);
    CHECK_OK(tensor_sin(&x, &sines));
    CHECK_OK(tensor_cos(&x, &cosines));
    for (size_t index = 0; index < 2 * COUNT; index++) {
        double exact = (index % 2 ? cos : sin)(*at(&x, index / 2, 0));
        float size = fabsf((float)exact), ulp = nextafterf(size, INFINITY) - size;
        CHECK(fabs(*at(index % 2 ? &cosines : &sines, index / 2, 0) - exact) <= 2 * ulp);
    }
}

static void log_is_within_two_ulp_for_every_tail_and_special_value(void) {
    static float inputs[ROOM];
    for (size_t turn = 0; turn < 5 * LONGEST; turn++) {
        size_t count = turn % LONGEST;
        tensor_t x = vector(inputs, count), result = vector(out, count);
        for (size_t index = 0; index < count; index++) {
            float value = ldexpf(1 + (float)below(1 << 23) / (1 << 23), below(2) ? (int)below(3) - 1 : (int)below(254) - 126);
            *at(&x, index, 0) = below(8) ? value : special[below(SPECIALS)];
        }
        reset_outputs();
        CHECK_OK(tensor_log(&x, &result));
        for (size_t index = 0; index < count; index++) {
            double exact = log((double)*at(&x, index, 0));
            float found = *at(&result, index, 0), size = fabsf((float)exact), ulp = nextafterf(size, INFINITY) - size;
            CHECK(isnan(exact) ? isnan(found) : found == (float)exact || fabs(found - exact) <= 2 * ulp);
            *expected_at(&result, index, 0) = found;
        }
        CHECK(outputs_agree(0));
    }
}

static void column_sums_match_for_every_tail(void) {
    for (size_t rows = 0; rows < 5; rows++) {
        for (size_t columns = 1; columns < 19; columns++) {
            tensor_t x = matrix(a, rows, columns, BY_ROWS), result = vector(out, columns);
            if (below(2)) CHECK_OK(tensor_flip(&x, 0, &x));
            reset_outputs();
            for (size_t column = 0; column < columns; column++) {
                float sum = 0;
                for (size_t row = 0; row < rows; row++) sum += *at(&x, row, column);
                *expected_at(&result, column, 0) = sum;
            }
            CHECK_OK(tensor_sum_f32(&x, 1, (int32_t[]){0}, &result));
            CHECK(outputs_agree(0));
        }
    }
}

/* Whole groups of eight go in eight lanes, which are added in halves; the rest follow in order. */
static float lane_sum(const float *terms, size_t count) {
    float lanes[8] = {0};
    size_t whole = count - count % 8;
    for (size_t index = 0; index < whole; index++) lanes[index % 8] += terms[index];
    for (size_t half = 4; half; half /= 2) {
        for (size_t lane = 0; lane < half; lane++) lanes[lane] += lanes[lane + half];
    }
    for (size_t index = whole; index < count; index++) lanes[0] += terms[index];
    return lanes[0];
}

/* Sixteen terms at a time, in halves; then four at a time; each part into Kahan's sum. */
static float compensated_sum(const float *terms, size_t count, size_t stride) {
    float sum = 0, lost = 0;
    for (size_t index = 0; index < count;) {
        float part[16] = {0};
        if (count - index >= 16) {
            for (size_t lane = 0; lane < 16; lane++) part[lane] = terms[index++ * stride];
            for (size_t half = 8; half; half /= 2) {
                for (size_t lane = 0; lane < half; lane++) part[lane] += part[lane + half];
            }
        } else {
            for (size_t end = index + 4; index < end && index < count; index++) part[0] += terms[index * stride];
        }
        float term = part[0] + lost, next = sum + term;
        lost = term - (next - sum);
        sum = next;
    }
    return sum;
}

/* A host takes sixteen of them at a time. */
static void long_column_sums_match_for_every_tail(void) {
    for (size_t rows = 17; rows < 21; rows++) {
        for (size_t columns = 2; columns < 19; columns++) {
            tensor_t x = matrix(a, rows, columns, BY_ROWS), result = vector(out, columns);
            reset_outputs();
            for (size_t column = 0; column < columns; column++) {
                *expected_at(&result, column, 0) = compensated_sum(at(&x, 0, column), rows, (size_t)x.desc.strides[0]);
            }
            CHECK_OK(tensor_sum_f32(&x, 1, (int32_t[]){0}, &result));
            CHECK(outputs_agree(0));
        }
    }
}

static void sums_and_dots_match_for_every_tail(void) {
    for (size_t count = 1; count < LONGEST; count++) {
        tensor_t x = vector(a, count), y = vector(b, count), result = view(out, 0, NULL, NULL);
        float products[LONGEST], *wanted = expected + ((float *)result.data - out);
        for (size_t index = 0; index < count; index++) products[index] = *at(&x, index, 0) * *at(&y, index, 0);
        reset_outputs();
        *wanted = lane_sum(products, count);
        CHECK_OK(tensor_dot_f32(&x, &y, &result));
        CHECK(outputs_agree(HELIUM ? 1e-5f : 0));
        *wanted = compensated_sum(at(&x, 0, 0), count, 1);
        CHECK_OK(tensor_sum_f32(&x, 1, (int32_t[]){0}, &result));
        CHECK(outputs_agree(HELIUM ? 1e-5f : 0));
    }
}

typedef enum { SGD, DECAYING_SGD, MOMENTUM, ADAM, ADAMW, METHODS } Method;

/* Two steps on sum(relu(weight) * slope), by PyTorch's documented formulas. */
static float trained(Method method, const tensor_optimizer_options_t *options, double weight, double slope) {
    double rate = options->learning_rate, mean = 0, square = 0;
    for (int step = 1; step <= 2; step++) {
        double gradient = (weight > 0 ? slope : 0) + (method == ADAMW ? 0 : options->weight_decay * weight);
        if (method < ADAM) {
            mean = options->momentum * mean + gradient;
            weight -= rate * mean;
            continue;
        }
        if (method == ADAMW) weight *= 1 - rate * options->weight_decay;
        mean = options->beta1 * mean + (1 - options->beta1) * gradient;
        square = options->beta2 * square + (1 - options->beta2) * gradient * gradient;
        double size = sqrt(square / (1 - pow(options->beta2, step))) + options->epsilon;
        weight -= rate * mean / (1 - pow(options->beta1, step)) / size;
    }
    return (float)weight;
}

static void check_updates(Method method, size_t count) {
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(24)], arena[2048];
    tensor_t weight = vector(out, count), slope = vector(a, count);
    tensor_optimizer_options_t options;
    CHECK_OK(tensor_optimizer_options_init(&options, sizeof options));
    options.learning_rate = 0.125f;
    options.weight_decay = method == SGD ? 0 : 0.25f;
    options.momentum = method == MOMENTUM ? 0.5f : 0;
    reset_outputs();
    for (size_t index = 0; index < count; index++) {
        *expected_at(&weight, index, 0) = trained(method, &options, *at(&weight, index, 0), *at(&slope, index, 0));
    }

    tensor_graph_t graph;
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_node_t active = tensor_graph_relu(&graph, tensor_graph_parameter(&graph, NULL, &weight));
    tensor_node_t loss = tensor_graph_matmul(&graph, active, tensor_graph_frozen(&graph, NULL, &slope));
    tensor_node_t step = (method < ADAM ? tensor_graph_sgd : method == ADAM ? tensor_graph_adam : tensor_graph_adamw)(
        &graph, loss, &options);
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    CHECK_OK(tensor_graph_run(&graph, step, 1));
    CHECK_OK(tensor_graph_run(&graph, step, 1));
    CHECK_OK(tensor_graph_deinit(&graph));
    if (!CHECK(outputs_agree(1e-5f))) printf("  method %d, %u weights\n", method, (unsigned)count);
}

static void updates_and_the_relu_gradient_match_for_every_tail(void) {
    for (Method method = SGD; method < METHODS; method++) {
        for (size_t count = 1; count < LONGEST; count++) check_updates(method, count);
    }
}

int main(void) {
    randomize(a);
    randomize(b);
    randomize(c);
    RUN(products_match_for_every_tail_and_layout);
    RUN(products_of_one_row_or_depth_one_match_for_every_tail);
    RUN(wide_edges_match);
    RUN(batches_of_small_products_match);
    RUN(transposing_matches_for_every_tail);
    RUN(arithmetic_matches_for_every_tail_and_in_place);
    RUN(relu_and_exp_match_for_every_tail_and_special_value);
    RUN(sigmoid_matches_for_every_tail_and_special_value);
    RUN(sine_and_cosine_are_within_two_ulp_at_every_size);
    RUN(log_is_within_two_ulp_for_every_tail_and_special_value);
    RUN(column_sums_match_for_every_tail);
    RUN(long_column_sums_match_for_every_tail);
    RUN(sums_and_dots_match_for_every_tail);
    RUN(updates_and_the_relu_gradient_match_for_every_tail);
    return CHECK_REPORT();
}
