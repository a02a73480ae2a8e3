/*
 * Builds a graph twice, with memory reuse and without, and runs both. The sizes are exact, the results are the
 * same, a run stores only finite values and changes no state if it fails, and the graph survives being saved and loaded.
 */
#include "loaded.h"
#include "recorder.h"

static void check_storage_is_exact(script_t *script, size_t needed) {
    static recording_t r;
    size_t too_few[] = {0, needed ? needed - 1 : 0, needed / 2};
    for (size_t i = 0; i < COUNT(too_few) && needed; i++) {
        size_t reported;
        record(&r, script, too_few[i], false);
        REQUIRE(tensor_graph_storage_bytes(&r.graph, &reported) == TENSOR_OK && reported == needed);
        REQUIRE(tensor_graph_arena_bytes(&r.graph, &reported) != TENSOR_OK);
        release(&r);
    }
}

static bool same_values(const tensor_t *a, const tensor_t *b) {
    tensor_iterator_t left, right;
    REQUIRE(!tensor_iterator_init(&left, a) && !tensor_iterator_init(&right, b));
    for (void *x, *y; x = tensor_iterator_next(&left), y = tensor_iterator_next(&right), x || y;) {
        if (!x || !y) return false;
        bool both_nan = a->desc.dtype == TENSOR_F32 && isnan(*(float *)x) && isnan(*(float *)y);
        if (!both_nan && memcmp(x, y, tensor_dtype_size(a->desc.dtype)) != 0) return false;
    }
    return true;
}

static tensor_status_t run_in_slices(tensor_graph_t *graph, tensor_node_t entry, size_t batch, size_t slice) {
    tensor_status_t status = tensor_graph_start(graph, entry, batch);
    for (bool finished = false; status == TENSOR_OK && !finished;) status = tensor_graph_advance(graph, slice, &finished);
    return status;
}

static void check_run(recording_t *lean, recording_t *roomy) {
    static uint8_t before[MOST_LEAVES][LEAF_BYTES];
    size_t entry = lean->node_count - 1 - below(lean->node_count), batch = 1 + any_size(4);
    if (rarely() && lean->leaf_count) {
        size_t spoiled = below(lean->leaf_count);
        float value = any_float();
        tensor_fill(value, &lean->leaves[spoiled].tensor);
        tensor_fill(value, &roomy->leaves[spoiled].tensor);
    }
    for (size_t i = 0; i < lean->leaf_count; i++)
        memcpy(before[i], lean->leaves[i].tensor.data, lean->leaves[i].tensor.bytes);

    tensor_status_t status = tensor_graph_run(&lean->graph, lean->nodes[entry], batch);
    tensor_graph_error_message(&lean->graph, NULL, 0, &(size_t){0});
    /* With every value kept, more nodes can be entries. */
    if (status == TENSOR_ERR_NOT_AN_OUTPUT) return;
    REQUIRE(run_in_slices(&roomy->graph, roomy->nodes[entry], batch, 1 + below(3)) == status);

    for (size_t i = 0; i < lean->leaf_count; i++) {
        const leaf_t *leaf = &lean->leaves[i];
        REQUIRE(same_values(&leaf->tensor, &roomy->leaves[i].tensor));
        bool may_keep_updates = leaf->kind == PARAMETER && status == TENSOR_ERR_NOT_FINITE && !lean->is_guarded;
        bool may_change = leaf->kind != INPUT && (status == TENSOR_OK || may_keep_updates);
        if (memcmp(before[i], leaf->tensor.data, leaf->tensor.bytes) == 0) continue;
        REQUIRE(may_change);
        const float *values = leaf->tensor.data;
        for (size_t at = 0; leaf->kind == PARAMETER && at < leaf->tensor.bytes / sizeof(float); at++)
            REQUIRE(isfinite(values[at]) || memcmp(values + at, before[i] + at * sizeof(float), sizeof(float)) == 0);
    }
    /* A gradient is never computed without its output, whose ops make the checks that it relies on. */
    if (status == TENSOR_OK && lean->differentiated[entry] != TENSOR_NO_NODE)
        REQUIRE(tensor_graph_read(&roomy->graph, roomy->differentiated[entry], &(tensor_t){0}) != TENSOR_ERR_NOT_COMPUTED);
    for (size_t i = 0; i < lean->node_count; i++) {
        tensor_t reused, kept;
        if (tensor_graph_read(&lean->graph, lean->nodes[i], &reused) != TENSOR_OK) continue;
        REQUIRE(tensor_graph_read(&roomy->graph, roomy->nodes[i], &kept) == TENSOR_OK);
        REQUIRE(same_values(&reused, &kept));
    }
}

static void bind_inputs(recording_t *r) {
    for (size_t i = 0; i < r->leaf_count; i++)
        if (r->leaves[i].kind == INPUT) REQUIRE(!tensor_graph_bind(&r->graph, r->leaves[i].node, &r->leaves[i].tensor));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static script_t script;
    static recording_t lean, roomy;
    input = (input_t){data, data + size};
    size_t storage_bytes = write_script(&script);
    check_storage_is_exact(&script, storage_bytes);

    record(&lean, &script, storage_bytes, false);
    record(&roomy, &script, storage_bytes, false);
    REQUIRE(tensor_graph_status(&lean.graph) == TENSOR_OK);
    REQUIRE(tensor_graph_keep_values(&roomy.graph) == TENSOR_OK);
    if (lean.node_count && plan_exactly(&lean.graph, &lean.arena, 0xFF) && plan_exactly(&roomy.graph, &roomy.arena, 0x7F)) {
        bind_inputs(&lean);
        bind_inputs(&roomy);
        for (int run = 0; run < 6; run++) check_run(&lean, &roomy);
        check_round_trip(&lean.graph);
    }
    release(&lean);
    release(&roomy);
    return 0;
}
