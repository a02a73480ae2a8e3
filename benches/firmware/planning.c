/* Records, differentiates and plans a residual network of about NODES nodes. */
#include "wrap.h"

/* With its gradients and its update, a block asks for eleven nodes. */
enum { BLOCKS = NODES / 11, BATCH = 4, WIDTH = 8 };

static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(2 * NODES)], arena[BLOCKS * 2048];
static float weights[BLOCKS][WIDTH * WIDTH];
static tensor_t parameters[BLOCKS];
static tensor_graph_t graph;

static tensor_status_t record_and_plan(void) {
    tensor_optimizer_options_t options;
    MUST(tensor_optimizer_options_init(&options, sizeof options));
    MUST(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_node_t input = tensor_graph_input(&graph, NULL, TENSOR_F32, 2, (size_t[]){BATCH, WIDTH}), x = input;
    for (size_t block = 0; block < BLOCKS; block++) {
        tensor_node_t weight = tensor_graph_parameter(&graph, NULL, &parameters[block]);
        x = tensor_graph_add(&graph, x, tensor_graph_relu(&graph, tensor_graph_linear(&graph, x, weight, TENSOR_NO_NODE)));
    }
    tensor_graph_adam(&graph, tensor_graph_mse_loss(&graph, x, input), &options);
    return tensor_graph_plan(&graph, arena, sizeof arena, NULL);
}

int main(void) {
    size_t bytes;
    for (size_t block = 0; block < BLOCKS; block++) parameters[block] = WRAP(weights[block], WIDTH, WIDTH);
    SPAN(record_and_plan());
    MUST(tensor_graph_storage_bytes(&graph, &bytes));
    printf("record and plan %d blocks|nodes=%lu\n", BLOCKS, (unsigned long)(bytes / TENSOR_GRAPH_STORAGE_BYTES(1)));
    return 0;
}
