/* Checkpoints from C. */
#include "model_flash.h"

static _Alignas(TENSOR_MODEL_ALIGN) unsigned char before[sizeof v1_model], after[sizeof v1_model];

/* Starts afresh and restores, and returns the step that the note names. */
static int restart(void) {
    char note[8] = "";
    size_t bytes = 0;
    CHECK_OK(load(options_for(TENSOR_LOAD_TRAIN)));
    CHECK_OK(tensor_checkpoint_restore(&flash, &graph, note, sizeof note, &bytes));
    CHECK_EQUAL(bytes, 6);
    return note[5] - '0';
}

static void every_board_reads_and_writes_the_same_checkpoint(void) {
    size_t bytes = 0;
    reset_flash();
    CHECK_EQUAL(restart(), 5);
    CHECK_OK(tensor_checkpoint_bytes(&graph, 6, &bytes));
    CHECK_EQUAL(bytes, sizeof v1_checkpoint);
    CHECK_OK(tensor_checkpoint_clear(&flash));
    CHECK_STATUS(tensor_checkpoint_restore(&flash, &graph, NULL, 0, NULL), TENSOR_ERR_NO_CHECKPOINT);
    CHECK_OK(tensor_checkpoint_save(&flash, &graph, "step 5", 6));
    CHECK_BYTES(nor.bytes, v1_checkpoint, sizeof v1_checkpoint);
    train(6, 8);
}

static void after_any_power_cut_training_ends_with_the_same_bits(void) {
    reset_flash();
    restart();
    train(6, 8);
    CHECK_OK(tensor_model_save(&graph, NULL, before, sizeof before, NULL));
    /* Each save is three erases and three programs. */
    for (int cut = 1; cut <= 13; cut++) {
        reset_flash();
        restart();
        nor.changes_left = cut;
        train(6, 6);
        CHECK_STATUS(tensor_checkpoint_save(&flash, &graph, "step 6", 6), cut <= 6 ? TENSOR_ERR_IO : TENSOR_OK);
        if (cut > 6) {
            train(7, 7);
            CHECK_STATUS(tensor_checkpoint_save(&flash, &graph, "step 7", 6), cut <= 12 ? TENSOR_ERR_IO : TENSOR_OK);
        }
        int step = restart();
        CHECK_EQUAL(step, 5 + (cut - 1) / 6);
        train(step + 1, 8);
        CHECK_OK(tensor_model_save(&graph, NULL, after, sizeof after, NULL));
        CHECK_BYTES(after, before, sizeof before);
    }
}

static void report(void *context, const char *name, uint32_t reason) {
    sprintf(strchr(context, 0), "%s %u;", name, (unsigned)reason);
}

static void another_model_restores_only_by_name(void) {
    char skipped[64] = "";
    size_t restored = 0;
    tensor_t saved, bias;
    tensor_model_t checkpoint;
    tensor_load_options_t options = options_for(TENSOR_LOAD_TRAIN);
    options.only = (const char *[]){"head"};
    options.only_count = 1;
    options.batch = 2;
    reset_flash();
    CHECK_OK(load(options));
    CHECK_STATUS(tensor_checkpoint_restore(&flash, &graph, NULL, 0, NULL), TENSOR_ERR_WRONG_MODEL);
    CHECK_OK(tensor_checkpoint_restore_by_name(&flash, &graph, report, skipped, &restored));
    CHECK_EQUAL(restored, 4);
    CHECK(TENSOR_SKIPPED_FROZEN == 4 && TENSOR_SKIPPED_SHAPE == 3 && strcmp(skipped, "body.weight 4;memory 3;") == 0);
    CHECK_OK(tensor_model_open(&checkpoint, v1_checkpoint, sizeof v1_checkpoint));
    CHECK_OK(tensor_model_find(&checkpoint, "head.bias", &saved));
    CHECK_OK(tensor_graph_shared(&graph, node("head.bias"), &bias));
    CHECK_BYTES(bias.data, saved.data, 2 * sizeof(float));
    CHECK_OK(tensor_checkpoint_restore_by_name(&flash, &graph, NULL, NULL, NULL));
}

static void a_bad_description_changes_nothing(void) {
    char note[5];
    reset_flash();
    restart();
    tensor_flash_t bad[] = {flash, flash, flash, flash, flash, flash, flash, flash};
    bad[0].erase = NULL;
    bad[1].size = 0;
    bad[2].offset += 1;
    bad[3].offset = 0u - BLOCK;
    bad[4].erase_bytes = 0;
    bad[5].program_bytes = 3;
    bad[6].reserved = 1;
    bad[7].bytes -= BLOCK;
    const tensor_status_t statuses[] = {
        TENSOR_ERR_NULL,     TENSOR_ERR_UNINITIALIZED, TENSOR_ERR_MISALIGNED, TENSOR_ERR_OVERFLOW,
        TENSOR_ERR_ARGUMENT, TENSOR_ERR_ARGUMENT,      TENSOR_ERR_FLAGS,      TENSOR_ERR_BUFFER_TOO_SMALL,
    };
    for (size_t i = 0; i < COUNT(bad); i++) CHECK_STATUS(tensor_checkpoint_save(&bad[i], &graph, NULL, 0), statuses[i]);
    CHECK_STATUS(tensor_checkpoint_save(&flash, &graph, NULL, 1), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_checkpoint_save(&flash, NULL, NULL, 0), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_checkpoint_clear(NULL), TENSOR_ERR_NULL);
    CHECK_EQUAL(nor.changes_left, INT_MAX);
    CHECK_OK(tensor_checkpoint_restore(&bad[0], &graph, NULL, 0, NULL));
    CHECK_STATUS(tensor_checkpoint_restore(&flash, &graph, note, sizeof note, NULL), TENSOR_ERR_BUFFER_TOO_SMALL);
    check_message("the buffer is too small: the note; bytes needed: 6");
}

static bool twice(void *context, size_t count, const tensor_t *inputs, const tensor_t *out) {
    (void)context, (void)count;
    return tensor_add(inputs, inputs, out) == TENSOR_OK;
}

static void a_graph_with_a_custom_op_has_checkpoints_but_no_file(void) {
    static tensor_custom_op_t at_two_addresses[2];
    static float value;
    tensor_t parameter;
    reset_flash();
    for (int i = 0; i < 2; i++) {
        CHECK_OK(tensor_custom_op_init(&at_two_addresses[i], sizeof at_two_addresses[i]));
        at_two_addresses[i].forward = twice;
        CHECK_OK(tensor_create(&parameter, &value, sizeof value, TENSOR_F32, 0, NULL, NULL, 0));
        CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
        tensor_node_t weight = tensor_graph_parameter(&graph, "w", &parameter);
        tensor_graph_custom(&graph, &at_two_addresses[i], 1, &weight);
        CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
        value = (float)(3 + i);
        if (i == 0) CHECK_OK(tensor_checkpoint_save(&flash, &graph, NULL, 0));
        CHECK_OK(tensor_checkpoint_restore(&flash, &graph, NULL, 0, NULL));
    }
    CHECK(value == 3);
    CHECK_STATUS(tensor_model_save(&graph, NULL, NULL, 0, NULL), TENSOR_ERR_CANNOT_SAVE);
}

int main(void) {
    RUN(every_board_reads_and_writes_the_same_checkpoint);
    RUN(after_any_power_cut_training_ends_with_the_same_bits);
    RUN(another_model_restores_only_by_name);
    RUN(a_bad_description_changes_nothing);
    RUN(a_graph_with_a_custom_op_has_checkpoints_but_no_file);
    return CHECK_REPORT();
}
