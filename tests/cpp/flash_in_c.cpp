// flash.cpp with the C calls: what the cost of the C++ layer is measured against.
#include <baretensor.h>

static const int16_t counts[2][3] = {{2, 4, 6}, {-2, -4, -6}};
static const float weights[1][3] = {{1, 2, 3}}, one = 1;
static const size_t block[] = {2, 3}, row[] = {1, 3};
static float volts[2][3];
alignas(TENSOR_ARENA_ALIGN) static unsigned char arena[64], storage[TENSOR_GRAPH_STORAGE_BYTES(8)];

static tensor_status_t predict(tensor_graph_t *graph, float *result) {
    tensor_t raw, window, weight, offset;
    tensor_status_t status = tensor_wrap_const(&raw, counts, sizeof counts, TENSOR_I16, 2, block, nullptr, 0);
    if (!status) status = tensor_wrap(&window, volts, sizeof volts, TENSOR_F32, 2, block, nullptr, 0);
    if (!status) status = tensor_wrap_const(&weight, weights, sizeof weights, TENSOR_F32, 2, row, nullptr, 0);
    if (status) return status;

    tensor_node_t x = tensor_graph_input(graph, "x", TENSOR_F32, 2, block);
    tensor_node_t y = tensor_graph_linear(graph, x, tensor_graph_frozen(graph, "weight", &weight), TENSOR_NO_NODE);
    y = tensor_graph_sum(graph, tensor_graph_relu(graph, y), 0, nullptr, false);
    y = tensor_graph_mul(graph, y, tensor_graph_scalar(graph, 2));

    status = tensor_graph_plan(graph, arena, sizeof arena, nullptr);
    if (!status) status = tensor_cast_scaled_i16_to_f32(&raw, 0.5f, 0, &window);
    if (!status) status = tensor_wrap_const(&offset, &one, sizeof one, TENSOR_F32, 0, nullptr, nullptr, 0);
    if (!status) status = tensor_add_f32(&window, &offset, &window);
    if (!status) status = tensor_graph_bind(graph, x, &window);
    if (!status) status = tensor_graph_run(graph, y, 2);
    return status ? status : tensor_graph_read_f32(graph, y, result);
}

int main() {
    tensor_graph_t graph;
    float result = 0;
    tensor_status_t status = tensor_graph_init(&graph, storage, sizeof storage);
    if (!status) status = predict(&graph, &result);
    tensor_graph_deinit(&graph);
    return status || result != 40;
}
