/* No step stores a value that is not finite, on any core's kernels. */
#include "check.h"
#include <math.h>

/* Two turns of the widest kernel, and a tail. */
enum { WEIGHTS = 35 };

typedef enum { SGD, DECAYING_SGD, MOMENTUM, ADAM, DECAYING_ADAM, METHODS } method_t;

static _Alignas(TENSOR_ARENA_ALIGN) unsigned char storage[TENSOR_GRAPH_STORAGE_BYTES(32)], arena[2048];
static float weights[WEIGHTS], gradients[WEIGHTS], before[WEIGHTS];
static tensor_graph_t graph;
static tensor_optimizer_options_t options;

static tensor_t floats(float *values, size_t rank, const size_t *shape) {
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, values, sizeof weights, TENSOR_F32, rank, shape, NULL, 0));
    return tensor;
}

static void fill(float *values, float value) {
    for (size_t at = 0; at < WEIGHTS; at++) values[at] = value;
}

static bool weights_are_finite(void) {
    for (size_t at = 0; at < WEIGHTS; at++) {
        if (!isfinite(weights[at])) return false;
    }
    return true;
}

static void reset_options(void) {
    CHECK_OK(tensor_optimizer_options_init(&options, sizeof options));
    options.learning_rate = 0.01f;
}

static bool scalar_shape(void *context, size_t count, const tensor_desc_t *inputs, size_t *rank, size_t *lengths) {
    (void)context, (void)count, (void)inputs, (void)lengths;
    *rank = 0;
    return true;
}

static bool zero(void *context, size_t count, const tensor_t *inputs, const tensor_t *out) {
    (void)context, (void)count, (void)inputs;
    return tensor_fill(0, out) == TENSOR_OK;
}

static void given_gradients(void *context, size_t count, const tensor_t *inputs, size_t operand, const tensor_t *gradient,
                            const tensor_t *out) {
    (void)context, (void)count, (void)inputs, (void)operand, (void)gradient;
    memcpy(out->data, gradients, sizeof gradients);
}

/* A step whose loss is 0, and whose gradients are `gradients`. */
static tensor_node_t prepare(method_t method) {
    static tensor_custom_op_t op;
    CHECK_OK(tensor_custom_op_init(&op, sizeof op));
    op.shape = scalar_shape, op.forward = zero, op.backward = given_gradients;
    options.momentum = method == MOMENTUM ? 0.9f : 0;
    options.weight_decay = method == DECAYING_SGD || method == DECAYING_ADAM ? 0.1f : 0;
    fill(weights, 0);
    tensor_t weight = floats(weights, 1, (size_t[]){WEIGHTS});
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_node_t loss = tensor_graph_custom(&graph, &op, 1, (tensor_node_t[]){tensor_graph_parameter(&graph, "w", &weight)});
    tensor_node_t step = (method < ADAM ? tensor_graph_sgd : tensor_graph_adam)(&graph, loss, &options);
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    return step;
}

static void a_bad_gradient_anywhere_stops_the_step_and_no_later_one(void) {
    const float spoilers[] = {NAN, INFINITY, -INFINITY, 1e21f};
    for (unsigned variant = 0; variant < 2 * METHODS; variant++) {
        method_t method = variant / 2;
        reset_options();
        options.flags = variant % 2 ? TENSOR_GUARD_GRADIENTS : 0;
        tensor_node_t step = prepare(method);
        /* The last one overflows Adam's second moment, and nothing else. */
        for (size_t trial = 0; trial < WEIGHTS * (method < ADAM ? 3u : 4u); trial++) {
            size_t spoiled = trial % WEIGHTS;
            fill(gradients, 1);
            gradients[spoiled] = spoilers[trial / WEIGHTS];
            memcpy(before, weights, sizeof weights);
            CHECK_STATUS(tensor_graph_run(&graph, step, 1), TENSOR_ERR_NOT_FINITE);
            size_t kept = options.flags ? 0 : spoiled;
            CHECK_BYTES(weights + kept, before + kept, sizeof weights - kept * sizeof *weights);
            gradients[spoiled] = 1;
            CHECK_OK(tensor_graph_run(&graph, step, 1));
            CHECK(weights_are_finite() && weights[spoiled] < before[spoiled]);
        }
    }
}

static void weights_near_the_limit_train_until_one_would_overflow(void) {
    reset_options();
    options.learning_rate = 1;
    tensor_node_t step = prepare(SGD);
    fill(gradients, -2e38f);
    CHECK_OK(tensor_graph_run(&graph, step, 1));
    CHECK_STATUS(tensor_graph_run(&graph, step, 1), TENSOR_ERR_NOT_FINITE);
    for (size_t at = 0; at < WEIGHTS; at++) CHECK(weights[at] == 2e38f);
}

/* PyTorch gives -0.04357. */
static void adam_recovers_from_a_gradient_whose_square_overflows(void) {
    reset_options();
    tensor_node_t step = prepare(ADAM);
    for (int round = 0; round <= 10; round++) {
        fill(gradients, round ? 1 : 1e20f);
        CHECK_OK(tensor_graph_run(&graph, step, 1));
    }
    for (size_t at = 0; at < WEIGHTS; at++) CHECK_NEAR(weights[at], -0.04357, 1e-5);
}

static void clipping_scales_gradients_whose_squares_overflow(void) {
    reset_options();
    options.max_gradient_norm = 1;
    tensor_node_t step = prepare(SGD);
    fill(gradients, 1e25f);
    CHECK_OK(tensor_graph_run(&graph, step, 1));
    for (size_t at = 0; at < WEIGHTS; at++) CHECK_NEAR(weights[at], -0.01 / sqrt(WEIGHTS), 1e-9);
}

/* The root of a variance of 0 has a finite value and an infinite gradient. */
static void a_sample_of_zeros_leaves_the_weights_finite(void) {
    tensor_t weight = floats(weights, 2, (size_t[]){5, 7}), sample = floats(gradients, 2, (size_t[]){1, 7});
    for (size_t at = 0; at < WEIGHTS; at++) weights[at] = (float)at / WEIGHTS;
    reset_options();
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_node_t x = tensor_graph_input(&graph, "x", TENSOR_F32, 2, (size_t[]){1, 7});
    tensor_node_t y = tensor_graph_linear(&graph, x, tensor_graph_parameter(&graph, "w", &weight), TENSOR_NO_NODE);
    tensor_node_t spread = tensor_graph_sqrt(&graph, tensor_graph_variance(&graph, y, 0, NULL, 1, false));
    tensor_node_t step = tensor_graph_adam(&graph, tensor_graph_mse_loss(&graph, spread, tensor_graph_scalar(&graph, 1)), &options);
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    CHECK_OK(tensor_graph_bind(&graph, x, &sample));
    fill(gradients, 0);
    CHECK_STATUS(tensor_graph_run(&graph, step, 1), TENSOR_ERR_NOT_FINITE);
    fill(gradients, 1);
    CHECK_OK(tensor_graph_run(&graph, step, 1));
    CHECK(weights_are_finite() && weights[0] != 0);
}

int main(void) {
    RUN(a_bad_gradient_anywhere_stops_the_step_and_no_later_one);
    RUN(weights_near_the_limit_train_until_one_would_overflow);
    RUN(adam_recovers_from_a_gradient_whose_square_overflows);
    RUN(clipping_scales_gradients_whose_squares_overflow);
    RUN(a_sample_of_zeros_leaves_the_weights_finite);
    return CHECK_REPORT();
}
