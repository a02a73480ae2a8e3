/* Recurrent layers from C. The single units' values are worked out from ONNX's formulas. */
#include "check.h"

enum { SAMPLES = 2, STEPS = 6, FEATURES = 3, UNITS = 5, KINDS = 3 };
#define NONE TENSOR_NO_NODE

/* Only Helium's sums depend on the batch, or differ from a plain loop's. */
#ifdef __ARM_FEATURE_MVE
#define ROUNDING 1e-6
#else
#define ROUNDING 0
#endif

static tensor_graph_t graph;
static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(80)], arena[16384];
static float pool[512];
static size_t pool_used, names_used;

static void start(void) {
    pool_used = names_used = 0;
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
}

static void plan(void) {
    memset(arena, 0xff, sizeof arena);
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
}

/* The pool's next values: `given`, or else the same between -0.5 and 0.5 each time. */
static tensor_t take(size_t rank, const size_t *shape, const float *given) {
    tensor_t tensor;
    size_t count = 1;
    for (size_t axis = 0; axis < rank; axis++) count *= shape[axis];
    CHECK_OK(tensor_wrap(&tensor, pool + pool_used, sizeof pool - pool_used * sizeof *pool, TENSOR_F32, rank, shape, NULL, 0));
    for (size_t i = 0; i < count; i++, pool_used++) pool[pool_used] = given ? given[i] : (float)(pool_used * 37 % 101) / 101 - 0.5f;
    return tensor;
}

static const char *next_name(void) {
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};
    return names[names_used++];
}

static tensor_node_t parameter(size_t rank, const size_t *shape, const float *given) {
    tensor_t tensor = take(rank, shape, given);
    return tensor_graph_parameter(&graph, next_name(), &tensor);
}

static void read_values(tensor_node_t node, float *values, size_t count) {
    tensor_t value, out;
    CHECK_OK(tensor_graph_read(&graph, node, &value));
    CHECK_OK(tensor_wrap(&out, values, count * sizeof *values, TENSOR_F32, value.desc.rank, value.desc.shape, NULL, 0));
    CHECK_OK(tensor_copy(&value, &out));
}

static float run_for_one(tensor_node_t node) {
    float value = 0;
    plan();
    CHECK_OK(tensor_graph_run(&graph, node, 1));
    read_values(node, &value, 1);
    CHECK_OK(tensor_graph_deinit(&graph));
    return value;
}

static void one_lstm_unit(void) {
    start();
    tensor_node_t x = parameter(3, (size_t[]){1, 1, 1}, (float[]){1}), cell = parameter(2, (size_t[]){1, 1}, (float[]){1});
    tensor_node_t weight_ih = parameter(2, (size_t[]){4, 1}, (float[]){0.5f, -1, 2, 1});
    tensor_node_t weight_hh = parameter(2, (size_t[]){4, 1}, (float[4]){0});
    CHECK_NEAR(run_for_one(tensor_graph_lstm(&graph, x, weight_ih, weight_hh, NONE, NONE, NONE, cell, false, true)), 0.5123774, 2e-7);
}

static void one_gru_unit_in_both_forms(void) {
    for (int reset_first = 0; reset_first < 2; reset_first++) {
        start();
        tensor_node_t x = parameter(3, (size_t[]){1, 1, 1}, (float[]){1}), hidden = parameter(2, (size_t[]){1, 1}, (float[]){0.5f});
        tensor_node_t weight_ih = parameter(2, (size_t[]){3, 1}, (float[]){-1, 0, 0.5f});
        tensor_node_t weight_hh = parameter(2, (size_t[]){3, 1}, (float[]){0, 0, 1});
        tensor_node_t bias_hh = parameter(1, (size_t[]){3}, (float[]){0, 0, 2});
        tensor_node_t y = tensor_graph_gru(&graph, x, weight_ih, weight_hh, NONE, bias_hh, hidden, false, false, reset_first);
        CHECK_NEAR(run_for_one(y), reset_first ? 0.7448773 : 0.6625125, 2e-7);
    }
}

/* An LSTM, a GRU or a plain layer, whose state starts as zeros and carries from run to run. */
static tensor_node_t carried_layer(int kind, tensor_node_t x, size_t samples) {
    size_t rows = (kind == 0 ? 4 : kind == 1 ? 3 : 1) * UNITS;
    tensor_node_t weight_ih = parameter(2, (size_t[]){rows, FEATURES}, NULL), weight_hh = parameter(2, (size_t[]){rows, UNITS}, NULL);
    tensor_node_t bias_ih = parameter(1, &rows, NULL), bias_hh = parameter(1, &rows, NULL), states[2], y;
    for (int i = 0; i < 1 + (kind == 0); i++) {
        tensor_t zeros = take(2, (size_t[]){samples, UNITS}, (float[SAMPLES * UNITS]){0});
        states[i] = tensor_graph_state(&graph, next_name(), &zeros, true);
    }
    if (kind == 0) {
        y = tensor_graph_lstm(&graph, x, weight_ih, weight_hh, bias_ih, bias_hh, states[0], states[1], false, false);
        tensor_graph_carry(&graph, states[1], tensor_graph_last_cell(&graph, y));
    } else {
        y = (kind == 1 ? tensor_graph_gru : tensor_graph_rnn)(&graph, x, weight_ih, weight_hh, bias_ih, bias_hh, states[0], false, false, false);
    }
    tensor_graph_carry(&graph, states[0], tensor_graph_last_hidden(&graph, y));
    return y;
}

static void bind_frames(tensor_node_t x, size_t first_sample, size_t samples, size_t first_step, size_t steps) {
    static float frames[SAMPLES * STEPS * FEATURES];
    size_t at = 0;
    for (size_t sample = first_sample; sample < first_sample + samples; sample++)
        for (size_t i = first_step * FEATURES; i < (first_step + steps) * FEATURES; i++) frames[at++] = (float)((i + 5 * sample) % 7) / 3 - 1;
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, frames, sizeof frames, TENSOR_F32, 3, (size_t[]){samples, steps, FEATURES}, NULL, 0));
    CHECK_OK(tensor_graph_bind(&graph, x, &tensor));
}

/* Runs these samples `steps` at a time. */
static void run_in_parts(int kind, size_t first, size_t samples, size_t steps, float results[SAMPLES][STEPS][UNITS]) {
    static float part[SAMPLES * STEPS * UNITS];
    start();
    tensor_node_t x = tensor_graph_input(&graph, NULL, TENSOR_F32, 3, (size_t[]){SAMPLES, steps, FEATURES});
    tensor_node_t y = carried_layer(kind, x, SAMPLES);
    plan();
    for (size_t step = 0; step < STEPS; step += steps) {
        bind_frames(x, first, samples, step, steps);
        CHECK_OK(tensor_graph_run(&graph, y, samples));
        read_values(y, part, samples * steps * UNITS);
        for (size_t sample = 0; sample < samples; sample++)
            memcpy(results[first + sample][step], part + sample * steps * UNITS, steps * UNITS * sizeof *part);
    }
    CHECK_OK(tensor_graph_deinit(&graph));
}

static void check_same(const float *actual, const float *expected) {
    for (size_t i = 0; i < SAMPLES * STEPS * UNITS; i++) CHECK_NEAR(actual[i], expected[i], ROUNDING);
}

static void a_state_carries_across_calls_and_samples_stay_apart(void) {
    static float whole[SAMPLES][STEPS][UNITS], halves[SAMPLES][STEPS][UNITS], alone[SAMPLES][STEPS][UNITS];
    for (int kind = 0; kind < KINDS; kind++) {
        run_in_parts(kind, 0, SAMPLES, STEPS, whole);
        run_in_parts(kind, 0, SAMPLES, STEPS / 2, halves);
        for (size_t sample = 0; sample < SAMPLES; sample++) run_in_parts(kind, sample, 1, 1, alone);
        CHECK(whole[0][STEPS - 1][0] != whole[1][STEPS - 1][0]);
        check_same(**halves, **whole);
        check_same(**alone, **whole);
    }
}

static float projected(const float *vector, const float *line, size_t depth, float sum) {
    for (size_t i = 0; i < depth; i++) sum += vector[i] * line[i];
    return sum;
}

/* Some cores have a product of their own for few samples, with a loop for each remainder of the depth. */
static void one_step_sums_in_order_at_every_size(void) {
    for (size_t features = 1; features < 20; features++)
        for (size_t units = 3; units < 10; units++) {
            size_t samples = 1 + (features + units) % 4;
            bool has_bias = units % 2 == features / 2 % 2;
            float results[4 * 9];
            start();
            const float *x = pool, *weight_ih = x + samples * features, *weight_hh = weight_ih + units * features;
            const float *hidden = weight_hh + units * units, *bias = hidden + samples * units;
            tensor_node_t nodes[5];
            nodes[0] = parameter(3, (size_t[]){samples, 1, features}, NULL);
            nodes[1] = parameter(2, (size_t[]){units, features}, NULL);
            nodes[2] = parameter(2, (size_t[]){units, units}, NULL);
            nodes[3] = parameter(2, (size_t[]){samples, units}, NULL);
            nodes[4] = has_bias ? parameter(1, &units, NULL) : NONE;
            tensor_node_t y = tensor_graph_rnn(&graph, nodes[0], nodes[1], nodes[2], nodes[4], nodes[4], nodes[3], false, true, true);
            plan();
            CHECK_OK(tensor_graph_run(&graph, y, 1));
            read_values(y, results, samples * units);
            for (size_t i = 0; i < samples * units; i++) {
                size_t sample = i / units, unit = i % units;
                float first = has_bias ? bias[unit] : 0;
                float sum = projected(x + sample * features, weight_ih + unit * features, features, first) +
                            projected(hidden + sample * units, weight_hh + unit * units, units, first);
                CHECK_NEAR(results[i], sum > 0 ? sum : 0, ROUNDING);
            }
            CHECK_OK(tensor_graph_deinit(&graph));
        }
}

/* Replaces the graph with what its file loads as. */
static void reload(void) {
    static _Alignas(TENSOR_MODEL_ALIGN) uint8_t file[4096], weights[2048];
    static const tensor_op_t ops[] = {
        tensor_op_lstm, tensor_op_gru, tensor_op_rnn, tensor_op_concat, tensor_op_pad, tensor_op_add, tensor_op_slice, tensor_op_select,
        tensor_op_carry, tensor_op_scalar, tensor_op_sub, tensor_op_mul, tensor_op_mean, tensor_op_reshape, tensor_op_sgd,
    };
    tensor_model_t model;
    tensor_load_options_t options;
    tensor_load_options_init(&options, sizeof options);
    options.ops = ops;
    options.op_count = sizeof ops / sizeof *ops;
    options.flags = TENSOR_LOAD_TRAIN;
    CHECK_OK(tensor_model_save(&graph, NULL, file, sizeof file, NULL));
    CHECK_OK(tensor_graph_deinit(&graph));
    CHECK_OK(tensor_model_open(&model, file, sizeof file));
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    CHECK_OK(tensor_model_load(&model, &options, &graph, weights, sizeof weights, arena, sizeof arena));
}

static void each_kind_learns_after_loading(void) {
    for (int kind = 0; kind < KINDS; kind++) {
        tensor_optimizer_options_t options;
        tensor_optimizer_options_init(&options, sizeof options);
        options.learning_rate = 0.5f;
        start();
        tensor_node_t x = tensor_graph_input(&graph, "x", TENSOR_F32, 3, (size_t[]){SAMPLES, STEPS, FEATURES}), step, loss;
        tensor_node_t y = carried_layer(kind, x, SAMPLES), error = tensor_graph_sub(&graph, y, tensor_graph_scalar(&graph, 0.5f));
        tensor_graph_sgd(&graph, tensor_graph_mean(&graph, tensor_graph_mul(&graph, error, error), 0, NULL, false), &options);
        plan();
        reload();
        CHECK_OK(tensor_graph_find(&graph, "x", &x));
        CHECK_OK(tensor_graph_step_and_loss(&graph, &step, &loss));
        bind_frames(x, 0, SAMPLES, 0, STEPS);
        float losses[20];
        for (size_t i = 0; i < 20; i++) {
            CHECK_OK(tensor_graph_run(&graph, step, SAMPLES));
            read_values(loss, &losses[i], 1);
        }
        CHECK(losses[19] < losses[0] / 4);
        CHECK_OK(tensor_graph_deinit(&graph));
    }
}

static void wrong_operands_are_refused(void) {
    for (int fault = 0; fault < 6; fault++) {
        start();
        tensor_node_t x = parameter(3, (size_t[]){2, 4, fault == 0 ? 2 : 3}, NULL);
        tensor_node_t weight_ih = parameter(2, (size_t[]){6, 3}, NULL), weight_hh = parameter(2, (size_t[]){6, 2}, NULL);
        /* Together, these two have the right length. */
        tensor_node_t bias_ih = parameter(1, (size_t[]){fault == 1 ? 5 : 6}, NULL), bias_hh = parameter(1, (size_t[]){fault == 1 ? 7 : 6}, NULL);
        tensor_node_t hidden = parameter(2, (size_t[]){fault == 2 ? 3 : 2, 2}, NULL);
        if (fault == 3) tensor_graph_lstm(&graph, x, weight_ih, weight_hh, NONE, NONE, NONE, NONE, false, false);
        tensor_node_t y = tensor_graph_gru(&graph, x, weight_ih, weight_hh, bias_ih, bias_hh, hidden, false, false, false);
        if (fault == 4) tensor_graph_last_cell(&graph, y);
        if (fault == 5) tensor_graph_last_hidden(&graph, tensor_graph_flip(&graph, y, 1));
        CHECK_EQUAL(tensor_graph_status(&graph), fault < 4 ? TENSOR_ERR_SHAPE_MISMATCH : TENSOR_ERR_WRONG_NODE);
        tensor_graph_deinit(&graph);
    }
}

int main(void) {
    RUN(one_lstm_unit);
    RUN(one_gru_unit_in_both_forms);
    RUN(a_state_carries_across_calls_and_samples_stay_apart);
    RUN(one_step_sums_in_order_at_every_size);
    RUN(each_kind_learns_after_loading);
    RUN(wrong_operands_are_refused);
    return CHECK_REPORT();
}
