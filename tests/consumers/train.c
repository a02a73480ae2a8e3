/* A firmware team's first program: learns y = 3x + 1, and succeeds only if it does. */
#include <baretensor.h>
#include <stdio.h>

static const float xs[4] = {-1, 0, 1, 2}, ys[4] = {-2, 1, 4, 7};
static float slope, intercept;
static tensor_graph_t graph;
static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(16)], arena[256];

static tensor_node_t parameter(float *value, size_t rank) {
    tensor_t tensor = {0};
    tensor_wrap(&tensor, value, sizeof *value, TENSOR_F32, rank, (size_t[]){1, 1}, NULL, 0);
    return tensor_graph_parameter(&graph, NULL, &tensor);
}

static tensor_node_t samples(const float values[4]) {
    tensor_t tensor = {0};
    tensor_wrap_const(&tensor, values, 4 * sizeof *values, TENSOR_F32, 2, (size_t[]){4, 1}, NULL, 0);
    return tensor_graph_frozen(&graph, NULL, &tensor);
}

static bool near(float value, float expected) { return value > expected - 0.001f && value < expected + 0.001f; }

int main(void) {
    tensor_optimizer_options_t options;
    tensor_optimizer_options_init(&options, sizeof options);
    options.learning_rate = 0.1f;

    tensor_graph_init(&graph, storage, sizeof storage);
    tensor_node_t line = tensor_graph_linear(&graph, samples(xs), parameter(&slope, 2), parameter(&intercept, 1));
    tensor_node_t step = tensor_graph_sgd(&graph, tensor_graph_mse_loss(&graph, line, samples(ys)), &options);
    tensor_status_t status = tensor_graph_plan(&graph, arena, sizeof arena, NULL);
    for (int count = 0; count < 100 && status == TENSOR_OK; count++) status = tensor_graph_run(&graph, step, 1);

    bool learned = tensor_version_supports(TENSOR_VERSION) && near(slope, 3) && near(intercept, 1);
    printf("%s\n", learned ? "learned y = 3x + 1" : tensor_status_message(status));
    return !learned;
}
