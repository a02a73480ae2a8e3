/* The five training workloads, for the boards and the host. */
#include "networks.h"
#include "span.h"

/* Measures `tensor_graph_run(graph, step, batch)`, and prints the row. */
static void measure(const char *name, tensor_graph_t *graph, tensor_node_t step, size_t batch, size_t ram);

enum { LARGEST_BATCH = 16 };

static void workload(const char *name, void (*record)(Network *, size_t), Optimizer *optimizer, size_t batch) {
    static Network network;
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(64)], arena[160 * 1024];
    static float pixels[LARGEST_BATCH * PIXELS];
    static uint8_t labels[LARGEST_BATCH];
    tensor_graph_t *graph = &network.graph;
    fill(network.weights, MOST_WEIGHTS, -0.125f, 0.125f);
    fill(pixels, batch * PIXELS, 0, 1);
    for (size_t sample = 0; sample < batch; sample++) labels[sample] = (uint8_t)(sample % CLASSES);

    network.weights_used = 0;
    MUST(tensor_graph_init(graph, storage, sizeof storage));
    record(&network, batch);
    tensor_node_t step = record_training(&network, batch, optimizer);
    size_t storage_bytes, arena_bytes;
    MUST(tensor_graph_storage_bytes(graph, &storage_bytes));
    MUST(tensor_graph_arena_bytes(graph, &arena_bytes));
    MUST(arena_bytes > sizeof arena);
    MUST(tensor_graph_plan(graph, arena, arena_bytes, NULL));
    MUST(bind_images(&network, pixels, batch));
    MUST(bind_labels(&network, labels, batch));

    /* The first run also selects the nodes for its entry and batch, which later runs need not. */
    MUST(tensor_graph_run(graph, step, batch));
    measure(name, graph, step, batch, network.weights_used * sizeof(float) + sizeof *graph + storage_bytes + arena_bytes);
    MUST(tensor_graph_deinit(graph));
}

int main(void) {
    workload("MLP, SGD, batch 1", record_mlp, tensor_graph_sgd, 1);
    workload("MLP, SGD, batch 16", record_mlp, tensor_graph_sgd, 16);
    workload("MLP, Adam, batch 16", record_mlp, tensor_graph_adam, 16);
    workload("CNN, SGD, batch 1", record_cnn, tensor_graph_sgd, 1);
    workload("CNN, Adam, batch 8", record_cnn, tensor_graph_adam, 8);
    return 0;
}
