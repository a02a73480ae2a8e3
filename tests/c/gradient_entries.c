/* An entry built on a leaf's gradient makes the checks of the forward ops behind that gradient. */
#include "check.h"

static _Alignas(TENSOR_ARENA_ALIGN) unsigned char storage[TENSOR_GRAPH_STORAGE_BYTES(16)], arena[1024];
static float weights[8], given[8], samples[12];
static tensor_graph_t graph;

static tensor_t floats(float *values, size_t rank, const size_t *shape) {
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, values, 8 * sizeof *values, TENSOR_F32, rank, shape, NULL, 0));
    return tensor;
}

static void an_index_is_checked(void) {
    int32_t index = 70;
    tensor_t table = floats(weights, 1, (size_t[]){4}), seed = floats(given, 1, (size_t[]){1}), indices;
    CHECK_OK(tensor_wrap(&indices, &index, sizeof index, TENSOR_I32, 1, (size_t[]){1}, NULL, 0));
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_node_t leaf = tensor_graph_parameter(&graph, "table", &table);
    tensor_node_t chosen = tensor_graph_index_select(&graph, leaf, 0, tensor_graph_frozen(&graph, "index", &indices));
    tensor_graph_backward(&graph, chosen, tensor_graph_frozen(&graph, "seed", &seed), false);
    tensor_node_t entry = tensor_graph_neg(&graph, tensor_graph_gradient(&graph, leaf));
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    CHECK_STATUS(tensor_graph_run(&graph, entry, 1), TENSOR_ERR_INDEX);

    tensor_t result;
    index = 2, given[0] = 3;
    CHECK_OK(tensor_graph_run(&graph, entry, 1));
    CHECK_OK(tensor_graph_read(&graph, entry, &result));
    for (int at = 0; at < 4; at++) CHECK(((float *)result.data)[at] == (at == 2 ? -3 : 0));
}

static void a_sum_over_the_batch_needs_a_full_one(void) {
    tensor_t weight = floats(weights, 2, (size_t[]){2, 4}), seed = floats(given, 2, (size_t[]){2, 3}), x;
    CHECK_OK(tensor_wrap(&x, samples, sizeof samples, TENSOR_F32, 2, (size_t[]){4, 3}, NULL, 0));
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_node_t input = tensor_graph_input(&graph, "x", TENSOR_F32, 2, (size_t[]){4, 3});
    tensor_node_t leaf = tensor_graph_parameter(&graph, "w", &weight);
    tensor_node_t product = tensor_graph_matmul(&graph, leaf, input);
    tensor_graph_backward(&graph, product, tensor_graph_frozen(&graph, "seed", &seed), false);
    tensor_node_t entry = tensor_graph_group(&graph, 1, (tensor_node_t[]){tensor_graph_gradient(&graph, leaf)});
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    CHECK_OK(tensor_graph_bind(&graph, input, &x));
    CHECK_STATUS(tensor_graph_run(&graph, entry, 1), TENSOR_ERR_BATCH);
    CHECK_OK(tensor_graph_run(&graph, entry, 4));
}

int main(void) {
    RUN(an_index_is_checked);
    RUN(a_sum_over_the_batch_needs_a_full_one);
    return CHECK_REPORT();
}
