/* A model that is loaded into buffers of exactly the sizes that it asks for. */
#ifndef FUZZ_LOADED_H
#define FUZZ_LOADED_H

#include "input.h"

enum { MOST_BUFFER_BYTES = 1 << 22, DIRT = 0xFF };

typedef struct {
    tensor_graph_t graph;
    void *storage, *weights, *arena;
} loaded_t;

static tensor_load_options_t every_op(uint32_t flags) {
    static const tensor_op_t ops[] = {tensor_op_all};
    tensor_load_options_t options;
    tensor_load_options_init(&options, sizeof options);
    options.ops = ops;
    options.op_count = COUNT(ops);
    options.flags = flags;
    return options;
}

static bool is_dirt(const uint8_t *memory, size_t bytes) {
    return !bytes || (memory[0] == DIRT && memcmp(memory, memory + 1, bytes - 1) == 0);
}

/* Call `unload` whatever the status. */
static tensor_status_t load(loaded_t *loaded, const tensor_model_t *model, const tensor_load_options_t *options) {
    size_t storage, weights, arena;
    *loaded = (loaded_t){0};
    tensor_status_t status = tensor_model_sizes(model, options, NULL, 0, &storage, &weights, NULL);
    if (status != TENSOR_OK) return status;
    loaded->storage = allocate(storage, DIRT);
    status = tensor_model_sizes(model, options, loaded->storage, storage, NULL, NULL, &arena);
    if (status != TENSOR_OK) arena = 256;
    if (arena > MOST_BUFFER_BYTES) return TENSOR_ERR_OUT_OF_MEMORY;

    loaded->weights = allocate(weights, DIRT);
    loaded->arena = allocate(arena, DIRT);
    REQUIRE(tensor_graph_init(&loaded->graph, loaded->storage, storage) == TENSOR_OK);
    tensor_status_t outcome = tensor_model_load(model, options, &loaded->graph, loaded->weights, weights, loaded->arena, arena);
    REQUIRE(status == TENSOR_OK || outcome != TENSOR_OK);
    tensor_graph_error_message(&loaded->graph, NULL, 0, &(size_t){0});
    if (outcome != TENSOR_OK) REQUIRE(is_dirt(loaded->weights, weights) && is_dirt(loaded->arena, arena));
    return outcome;
}

static void unload(loaded_t *loaded) {
    tensor_graph_deinit(&loaded->graph);
    free(loaded->storage);
    free(loaded->weights);
    free(loaded->arena);
}

/* A new file in a buffer of its exact size, or NULL if the graph cannot be saved. */
static uint8_t *save(tensor_graph_t *graph, size_t *bytes) {
    if (tensor_model_save(graph, NULL, NULL, 0, bytes) != TENSOR_OK) return NULL;
    uint8_t *file = allocate(*bytes, DIRT);
    REQUIRE(tensor_model_save(graph, NULL, file, *bytes, NULL) == TENSOR_OK);
    return file;
}

/* Whatever can be saved can be loaded, and then saves to the same bytes. */
static void check_round_trip(tensor_graph_t *graph) {
    size_t bytes, bytes_again;
    uint8_t *file = save(graph, &bytes);
    if (!file) return;
    tensor_model_t model;
    loaded_t loaded;
    tensor_load_options_t options = every_op(TENSOR_LOAD_TRAIN);
    REQUIRE(tensor_model_open(&model, file, bytes) == TENSOR_OK);
    REQUIRE(load(&loaded, &model, &options) == TENSOR_OK);
    uint8_t *again = save(&loaded.graph, &bytes_again);
    REQUIRE(again && bytes_again == bytes && memcmp(again, file, bytes) == 0);
    unload(&loaded);
    free(again);
    free(file);
}

#endif
