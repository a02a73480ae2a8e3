/* The five training workloads, for the boards and the host. */
#include "workload.h"

/* Measures `tensor_graph_run(graph, step, batch)`, and prints the row. */
static void measure(const char *name, tensor_graph_t *graph, tensor_node_t step, size_t batch, size_t ram);

static void workload(const char *name, void (*record)(Network *, size_t), Optimizer *optimizer, size_t batch) {
    static Network network;
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(64)], arena[160 * 1024];
    tensor_graph_t *graph = &network.graph;
    MUST(tensor_graph_init(graph, storage, sizeof storage));
    tensor_node_t step = record_workload(&network, record, optimizer, batch);
    size_t storage_bytes, arena_bytes;
    MUST(tensor_graph_storage_bytes(graph, &storage_bytes));
    MUST(tensor_graph_arena_bytes(graph, &arena_bytes));
    MUST(arena_bytes > sizeof arena);
    MUST(tensor_graph_plan(graph, arena, arena_bytes, NULL));
    bind_workload(&network, batch);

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
