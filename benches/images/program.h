/* What the images of networks share: their memory, and the calls that follow recording. */
#include "../firmware/networks.h"

enum { BATCH = 8 };

static Network network;
static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(64)], arena[160 * 1024];
static float pixels[BATCH * PIXELS];

static inline bool start(void) { return tensor_graph_init(&network.graph, storage, sizeof storage) == TENSOR_OK; }

static inline bool plan(void) {
    return !tensor_graph_plan(&network.graph, arena, sizeof arena, NULL) && !bind_images(&network, pixels, BATCH);
}

static inline bool run(tensor_node_t entry) { return tensor_graph_run(&network.graph, entry, BATCH) == TENSOR_OK; }

static inline bool predict(void) {
    tensor_t logits;
    return run(network.logits) && tensor_graph_read(&network.graph, network.logits, &logits) == TENSOR_OK;
}

static inline bool train(void) {
    static uint8_t labels[BATCH];
    tensor_node_t step = record_training(&network, BATCH, tensor_graph_adam);
    return plan() && !bind_labels(&network, labels, BATCH) && run(step);
}
