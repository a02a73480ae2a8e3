/* Records a graph from the fuzzer's bytes. The same bytes and skips give the same calls, whatever the storage. */
#ifndef FUZZ_RECORDER_H
#define FUZZ_RECORDER_H

#include "input.h"

enum { MOST_STEPS = 24, MOST_LEAVES = 5 * MOST_STEPS, LEAF_BYTES = 4096 };

typedef enum { INPUT, PARAMETER, FROZEN, STATE, LEAF_KINDS } leaf_kind_t;

typedef struct {
    tensor_node_t node;
    tensor_t tensor;
    leaf_kind_t kind;
    char name[8];
} leaf_t;

typedef struct {
    tensor_graph_t graph;
    void *storage, *arena;
    leaf_t leaves[MOST_LEAVES];
    size_t leaf_count;
    /* The result of each step that was recorded. */
    tensor_node_t nodes[MOST_STEPS];
    /* For a step that uses a gradient, the output that it is the gradient of. */
    tensor_node_t differentiated[MOST_STEPS];
    size_t node_count;
    bool is_guarded;
} recording_t;

/* What trial recordings learned: which steps to leave out, and the layout of each step that stays. */
typedef struct {
    input_t input;
    bool skipped[MOST_STEPS];
    tensor_desc_t layouts[MOST_STEPS];
} script_t;

static void release(recording_t *r) {
    tensor_graph_deinit(&r->graph);
    for (size_t i = 0; i < r->leaf_count; i++) free(r->leaves[i].tensor.data);
    free(r->storage);
    free(r->arena);
}

/* Small values. The integers are valid labels, unless they are `wild`. */
static void fill(const tensor_t *tensor, uint32_t seed, bool wild) {
    tensor_random_t random;
    tensor_random_init(&random, seed);
    if (tensor_random_uniform(&random, -1, 2, tensor) != TENSOR_OK) tensor_fill(wild ? 70 : seed % 2, tensor);
}

static tensor_node_t record_leaf(recording_t *r, leaf_kind_t kind, tensor_dtype_t dtype, size_t rank,
                                 const size_t *shape, uint8_t options) {
    uint32_t order = options & 4 ? TENSOR_COLUMN_MAJOR : 0;
    size_t bytes;
    if (tensor_required_bytes(dtype, rank, shape, NULL, order, &bytes) || bytes > LEAF_BYTES) return TENSOR_NO_NODE;
    leaf_t *leaf = &r->leaves[r->leaf_count++];
    tensor_t *tensor = &leaf->tensor;
    REQUIRE(tensor_create(tensor, allocate(bytes, 0), bytes, dtype, rank, shape, NULL, order) == TENSOR_OK);
    if (options & 8) tensor_flip(tensor, -1, tensor);
    fill(tensor, (uint32_t)r->leaf_count, options >= 192);
    snprintf(leaf->name, sizeof leaf->name, "leaf%u", (unsigned)(uint8_t)r->leaf_count);
    leaf->kind = kind;
    tensor_graph_t *g = &r->graph;
    switch (kind) {
    case INPUT:
        return leaf->node = tensor_graph_input_with(g, leaf->name, dtype, rank, shape, tensor->desc.strides, options & 3);
    case PARAMETER: return leaf->node = tensor_graph_parameter(g, leaf->name, tensor);
    case FROZEN: return leaf->node = tensor_graph_frozen(g, leaf->name, tensor);
    default: return leaf->node = tensor_graph_state(g, leaf->name, tensor, options & 1);
    }
}

static tensor_node_t record_weights(recording_t *r, leaf_kind_t kind, size_t rank, const size_t *shape) {
    return record_leaf(r, kind, TENSOR_F32, rank, shape, 0);
}

/* One step's choices. All are drawn before any call, so a skipped step uses as many bytes as a recorded one. */
typedef struct {
    uint8_t family, member, options, pick[3];
    size_t rank;
    list_t sizes, numbers;
    float values[2];
    tensor_dtype_t dtype;
    tensor_conv_options_t window;
    tensor_quantization_t quantizations[3];
    int8_t bounds[2];
} step_t;

enum { LEAF, UNARY, BINARY, REDUCTION, VIEW, JOIN, LAYER, TRAINING, GRADIENT_USER, QUANTIZED, FAMILIES };

/* Mostly valid, with scales from all over the range of a float. */
static tensor_quantization_t any_quantization(void) {
    float scale = rarely() ? any_float() : (1 + any_byte()) / 256.0f;
    if (below(8) == 7) scale = ldexpf(scale, (int8_t)any_byte());
    return (tensor_quantization_t){scale, rarely() ? (int32_t)any_signed(200) : (int8_t)any_byte()};
}

static step_t any_step(void) {
    step_t step = {.family = (uint8_t)below(FAMILIES)};
    step.member = any_byte();
    step.options = any_byte();
    for (size_t i = 0; i < COUNT(step.pick); i++) step.pick[i] = any_byte();
    if (step.family == BINARY) return step;
    step.rank = any_rank();
    step.sizes = any_list(4, 5, false);
    step.numbers = any_list(4, 4, true);
    for (size_t i = 0; i < COUNT(step.values); i++) step.values[i] = any_float();
    step.dtype = any_dtype();
    if (step.family == LAYER || step.family == QUANTIZED) step.window = any_conv_options();
    if (step.family != QUANTIZED) return step;
    for (size_t i = 0; i < COUNT(step.quantizations); i++) step.quantizations[i] = any_quantization();
    step.bounds[0] = (int8_t)(any_byte() % 144 - 128);
    step.bounds[1] = (int8_t)(127 - any_byte() % 144);
    return step;
}

#include "recorder_quantized.h"

#include "recorder_ops.h"

/* Records the steps that are not skipped. In a trial, it stops at the first that fails or is too large, and skips it. */
static bool record(recording_t *r, script_t *script, size_t storage_bytes, bool is_trial) {
    *r = (recording_t){.storage = storage_bytes ? allocate(storage_bytes, 0xA5) : NULL};
    REQUIRE(tensor_graph_init(&r->graph, r->storage, storage_bytes) == TENSOR_OK);
    input = script->input;
    size_t steps = 1 + below(MOST_STEPS);
    for (size_t i = 0; i < steps; i++) {
        step_t step = any_step();
        if (script->skipped[i]) continue;
        tensor_node_t node = record_step(r, script, &step);
        if (is_trial) {
            tensor_desc_t layout = {.dtype = TENSOR_F32};
            size_t length = 0, error_bytes;
            tensor_graph_descriptor(&r->graph, node, &layout);
            tensor_desc_len(&layout, &length);
            tensor_graph_error_message(&r->graph, NULL, 0, &error_bytes);
            script->layouts[r->node_count] = layout;
            script->skipped[i] = tensor_graph_status(&r->graph) || node == TENSOR_NO_NODE || length > MOST_ELEMENTS;
            if (script->skipped[i]) return false;
        }
        r->nodes[r->node_count++] = node;
    }
    return true;
}

/* Reads a script from the input, and leaves the input at its end. Gives the node storage that it needs. */
static size_t write_script(script_t *script) {
    static recording_t trial;
    *script = (script_t){.input = input};
    while (!record(&trial, script, TENSOR_GRAPH_STORAGE_BYTES(1000), true)) release(&trial);
    size_t bytes;
    REQUIRE(tensor_graph_storage_bytes(&trial.graph, &bytes) == TENSOR_OK);
    release(&trial);
    return bytes;
}

/* Plans in a dirty arena of exactly the reported size. */
static bool plan_exactly(tensor_graph_t *graph, void **arena, int dirt) {
    size_t bytes, needed = 0;
    if (tensor_graph_arena_bytes(graph, &bytes) != TENSOR_OK || bytes > 1 << 22) return false;
    *arena = allocate(bytes, dirt);
    if (bytes) REQUIRE(tensor_graph_plan(graph, *arena, bytes - 1, &needed) != TENSOR_OK && needed == bytes);
    return tensor_graph_plan(graph, *arena, bytes, NULL) == TENSOR_OK;
}

#endif
