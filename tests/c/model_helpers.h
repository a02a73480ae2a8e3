/* Loads the version 1 fixture, whose network scripts/oracle/version_1.py describes. */
#ifndef MODEL_HELPERS_H
#define MODEL_HELPERS_H

#include "../fixtures/version_1.h"
#include "check.h"

/* The last two are only for training. */
static const tensor_op_t ops[] = {
    tensor_op_mul,  tensor_op_linear, tensor_op_moments,       tensor_op_batch_norm, tensor_op_add,
    tensor_op_tanh, tensor_op_carry,  tensor_op_cross_entropy, tensor_op_adam,
};
static _Alignas(TENSOR_MODEL_ALIGN) unsigned char storage[TENSOR_GRAPH_STORAGE_BYTES(48)], weights[512], arena[2048];
static tensor_model_t model;
static tensor_graph_t graph;

static inline tensor_load_options_t options_for(uint32_t flags) {
    tensor_load_options_t options;
    CHECK_OK(tensor_load_options_init(&options, sizeof options));
    options.ops = ops;
    options.op_count = COUNT(ops) - (flags == TENSOR_LOAD_TRAIN ? 0 : 2);
    options.flags = flags;
    return options;
}

static inline tensor_status_t load(tensor_load_options_t options) {
    CHECK_OK(tensor_model_open(&model, v1_model, sizeof v1_model));
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    return tensor_model_load(&model, &options, &graph, weights, sizeof weights, arena, sizeof arena);
}

/* The batch, and PyTorch's answers. */
static inline tensor_t expected(const char *name) {
    tensor_model_t answers;
    tensor_t tensor = {0};
    CHECK_OK(tensor_model_open(&answers, v1_expected, sizeof v1_expected));
    CHECK_OK(tensor_model_find(&answers, name, &tensor));
    return tensor;
}

static inline tensor_node_t node(const char *name) {
    tensor_node_t found = TENSOR_NO_NODE;
    CHECK_OK(tensor_graph_find(&graph, name, &found));
    return found;
}

static inline void bind_input(const char *name) {
    tensor_t tensor = expected(name);
    CHECK_OK(tensor_graph_bind(&graph, node(name), &tensor));
}

/* Takes steps `first` to `last`, of 4 to 8, and compares their losses with PyTorch's. */
static inline void train(int first, int last) {
    tensor_node_t step, loss;
    const float *losses = expected("losses").data;
    bind_input("x");
    bind_input("labels");
    CHECK_OK(tensor_graph_step_and_loss(&graph, &step, &loss));
    for (int number = first; number <= last; number++) {
        float value = -1;
        CHECK_OK(tensor_graph_run(&graph, step, 4));
        CHECK_OK(tensor_graph_read_f32(&graph, loss, &value));
        CHECK_NEAR(value, losses[number - 4], 1e-5);
    }
}

static inline void check_message(const char *text) {
    char message[160];
    CHECK_OK(tensor_graph_error_message(&graph, message, sizeof message, NULL));
    if (!CHECK(strcmp(message, text) == 0)) printf("  got %s\n", message);
}

#endif
