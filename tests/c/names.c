/* Names that are built in one buffer. */
#include "model_flash.h"

enum { LAYERS = 3 };
static const size_t shape[] = {1, 1};
static float values[LAYERS];
static char buffer[64];
static _Alignas(TENSOR_MODEL_ALIGN) unsigned char file[1024];

static tensor_node_t parameter(int layer, const char *name) {
    tensor_t weight;
    CHECK_OK(tensor_create(&weight, &values[layer], sizeof(float), TENSOR_F32, 2, shape, NULL, 0));
    values[layer] = (float)layer;
    return tensor_graph_parameter(&graph, name, &weight);
}

/* Such as "layer0.weight". */
static const char *spell(const char *stem, int layer) {
    snprintf(buffer, sizeof buffer, "%s%d.weight", stem, layer);
    return buffer;
}

static void record(size_t bytes, const char *stem, bool keeps) {
    CHECK_OK(tensor_graph_init(&graph, storage, bytes));
    tensor_node_t x = tensor_graph_input(&graph, "x", TENSOR_F32, 2, shape);
    for (int layer = 0; layer < LAYERS; layer++) {
        const char *name = spell(stem, layer);
        x = tensor_graph_mul(&graph, x, parameter(layer, keeps ? tensor_graph_name(&graph, name) : name));
    }
    tensor_graph_output(&graph, strcpy(buffer, "probability"), x);
    memset(buffer, 0xff, sizeof buffer);
}

static void check_file(const char *stem) {
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    CHECK_OK(tensor_model_save(&graph, NULL, file, sizeof file, NULL));
    CHECK(node("probability") != TENSOR_NO_NODE);
    CHECK_OK(tensor_model_open(&model, file, sizeof file));
    for (int layer = 0; layer < LAYERS; layer++) {
        tensor_t saved;
        if (CHECK_OK(tensor_model_find(&model, spell(stem, layer), &saved))) CHECK(*(float *)saved.data == layer);
    }
}

static void names_of_17_bytes_need_no_more_storage(void) {
    record(TENSOR_GRAPH_STORAGE_BYTES(7), "attention", false);
    check_file("attention");
}

static void longer_names_can_be_kept_in_the_storage(void) {
    const size_t expected_bytes = TENSOR_GRAPH_STORAGE_BYTES(7) + LAYERS * sizeof "attention.0.weight";
    size_t bytes = 0;
    record(0, "attention.", true);
    CHECK_OK(tensor_graph_storage_bytes(&graph, &bytes));
    CHECK_EQUAL(bytes, expected_bytes);
    record(expected_bytes - 1, "attention.", true);
    CHECK_STATUS(tensor_graph_status(&graph), TENSOR_ERR_GRAPH_FULL);
    record(expected_bytes, "attention.", true);
    check_file("attention.");

    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    CHECK(strcmp(tensor_graph_name(&graph, NULL), "") == 0 && strcmp(tensor_graph_name(NULL, "x"), "") == 0);
    CHECK(strcmp(tensor_graph_name(&graph, "kept"), "kept") == 0);
    tensor_t over_the_name;
    CHECK_OK(tensor_wrap_const(&over_the_name, tensor_graph_name(&graph, "abc"), 1, TENSOR_U8, 2, shape, NULL, 0));
    tensor_graph_frozen(&graph, NULL, &over_the_name);
    CHECK_STATUS(tensor_graph_status(&graph), TENSOR_ERR_OVERLAP);
}

static void a_long_name_that_was_overwritten_stops_the_plan(void) {
    record(sizeof storage, "attention.", false);
    CHECK_STATUS(tensor_graph_plan(&graph, arena, sizeof arena, NULL), TENSOR_ERR_NAME_CHANGED);
    check_message("node 1 (parameter f32[1, 1]): a name was overwritten after it was recorded");
    CHECK_STATUS(tensor_model_save(&graph, NULL, file, sizeof file, NULL), TENSOR_ERR_NAME_CHANGED);

    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_graph_output(&graph, strcpy(buffer, "twelve bytes"), tensor_graph_scalar(&graph, 1));
    buffer[11] = 'z';
    CHECK_STATUS(tensor_graph_plan(&graph, arena, sizeof arena, NULL), TENSOR_ERR_NAME_CHANGED);
}

static void nothing_is_found_saved_or_restored_under_another_name(void) {
    tensor_node_t found;
    reset_flash();
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    parameter(1, spell("attention.", 1));
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    CHECK_OK(tensor_checkpoint_save(&flash, &graph, NULL, 0));

    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    parameter(2, spell("attention.", 2));
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    spell("attention.", 1);
    CHECK_STATUS(tensor_graph_find(&graph, "attention.1.weight", &found), TENSOR_ERR_NAME_CHANGED);
    CHECK_STATUS(tensor_graph_find(&graph, "attention.2.weight", &found), TENSOR_ERR_NAME_CHANGED);
    CHECK_STATUS(tensor_model_save(&graph, NULL, file, sizeof file, NULL), TENSOR_ERR_NAME_CHANGED);
    CHECK_STATUS(tensor_checkpoint_save(&flash, &graph, NULL, 0), TENSOR_ERR_NAME_CHANGED);
    CHECK_STATUS(tensor_checkpoint_restore(&flash, &graph, NULL, 0, NULL), TENSOR_ERR_NAME_CHANGED);
    CHECK_STATUS(tensor_checkpoint_restore_by_name(&flash, &graph, NULL, NULL, NULL), TENSOR_ERR_NAME_CHANGED);
    CHECK(values[2] == 2);

    spell("attention.", 2);
    CHECK_OK(tensor_graph_find(&graph, "attention.2.weight", &found));
    CHECK_OK(tensor_checkpoint_save(&flash, &graph, NULL, 0));
}

int main(void) {
    RUN(names_of_17_bytes_need_no_more_storage);
    RUN(longer_names_can_be_kept_in_the_storage);
    RUN(a_long_name_that_was_overwritten_stops_the_plan);
    RUN(nothing_is_found_saved_or_restored_under_another_name);
    return CHECK_REPORT();
}
