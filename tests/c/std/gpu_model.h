/* A small network that learns which quadrant a point lies in. */
#ifndef GPU_MODEL_H
#define GPU_MODEL_H

#include "check.h"

enum { BATCH = 16, HIDDEN = 12, CLASSES = 4 };

typedef struct {
    float first[HIDDEN][2], second[CLASSES][HIDDEN], bias[CLASSES];
} weights_t;

typedef struct {
    _Alignas(32) float points[BATCH][2];
    _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(40)], arena[4096];
    uint8_t labels[BATCH];
    weights_t weights;
    tensor_graph_t graph;
    tensor_node_t x, loss, step;
} model_t;

static inline void fill_noise(float *values, size_t count, uint32_t state) {
    for (size_t index = 0; index < count; index++) {
        state = state * 1664525u + 1013904223u;
        values[index] = (float)(state >> 8) / (1 << 23) - 1;
    }
}

static inline tensor_node_t model_parameter(model_t *model, float *values, size_t rank, const size_t *shape) {
    tensor_t tensor;
    size_t count = rank == 1 ? shape[0] : shape[0] * shape[1];
    fill_noise(values, count, (uint32_t)count);
    CHECK_OK(tensor_wrap(&tensor, values, count * sizeof *values, TENSOR_F32, rank, shape, NULL, 0));
    return tensor_graph_parameter(&model->graph, NULL, &tensor);
}

static inline void model_bind_points(model_t *model, uint32_t flags) {
    tensor_t points;
    CHECK_OK(
        tensor_wrap(&points, model->points, sizeof model->points, TENSOR_F32, 2, (size_t[]){BATCH, 2}, NULL, flags));
    CHECK_OK(tensor_graph_bind(&model->graph, model->x, &points));
}

/* Leaves it planned and bound, on the CPU. The points are pinned. */
static inline void model_init(model_t *model) {
    tensor_graph_t *graph = &model->graph;
    tensor_optimizer_options_t options;
    tensor_t labels;
    fill_noise(model->points[0], 2 * BATCH, 1);
    for (size_t row = 0; row < BATCH; row++)
        model->labels[row] = 2 * (model->points[row][0] > 0) + (model->points[row][1] > 0);
    CHECK_OK(tensor_optimizer_options_init(&options, sizeof options));
    options.learning_rate = 0.05f;

    CHECK_OK(tensor_graph_init(graph, model->storage, sizeof model->storage));
    model->x = tensor_graph_input(graph, "x", TENSOR_F32, 2, (size_t[]){BATCH, 2});
    tensor_node_t y = tensor_graph_input(graph, "y", TENSOR_U8, 1, (size_t[]){BATCH});
    tensor_node_t first = model_parameter(model, model->weights.first[0], 2, (size_t[]){HIDDEN, 2});
    tensor_node_t second = model_parameter(model, model->weights.second[0], 2, (size_t[]){CLASSES, HIDDEN});
    tensor_node_t bias = model_parameter(model, model->weights.bias, 1, (size_t[]){CLASSES});
    tensor_node_t hidden = tensor_graph_relu(graph, tensor_graph_linear(graph, model->x, first, TENSOR_NO_NODE));
    model->loss = tensor_graph_cross_entropy(graph, tensor_graph_linear(graph, hidden, second, bias), y);
    model->step = tensor_graph_adam(graph, model->loss, &options);
    CHECK_OK(tensor_graph_plan(graph, model->arena, sizeof model->arena, NULL));

    CHECK_OK(tensor_wrap(&labels, model->labels, BATCH, TENSOR_U8, 1, (size_t[]){BATCH}, NULL, 0));
    CHECK_OK(tensor_graph_bind(graph, y, &labels));
    model_bind_points(model, TENSOR_PINNED);
}

/* Returns the last step's loss. */
static inline float model_train(model_t *model, int steps) {
    float loss = 0;
    while (steps-- > 0) CHECK_OK(tensor_graph_run(&model->graph, model->step, BATCH));
    CHECK_OK(tensor_graph_read_f32(&model->graph, model->loss, &loss));
    return loss;
}

static inline bool error_mentions(const tensor_graph_t *graph, const char *words) {
    char message[1024] = "";
    CHECK_OK(tensor_graph_error_message(graph, message, sizeof message, NULL));
    return strstr(message, words) || !printf("  the message is: %s\n", message);
}

#endif
