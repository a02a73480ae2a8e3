/* Checkpoints from C. */
#include "model_flash.h"
#include <math.h>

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
    CHECK_BYTES(nor.bytes, v1_checkpoint_identity, sizeof v1_checkpoint);
    CHECK_EQUAL(restart(), 5);
    train(6, 8);
}

static void after_any_power_cut_training_ends_with_the_same_bits(void) {
    reset_flash();
    restart();
    train(6, 8);
    CHECK_OK(tensor_model_save(&graph, NULL, before, sizeof before, NULL));
    /* Each save is three erases and three programs. */
    for (int trial = 0; trial < 2 * 13; trial++) {
        int cut = 1 + trial / 2;
        reset_flash();
        nor.has_ecc = trial % 2;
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
        nor.changes_left = INT_MAX;
        CHECK_OK(tensor_checkpoint_save(&flash, &graph, "step 8", 6));
        CHECK_EQUAL(restart(), 8);
    }
}

static void one_bad_read_never_gives_wrong_or_older_data(void) {
    reset_flash();
    restart();
    train(6, 6);
    CHECK_OK(tensor_checkpoint_save(&flash, &graph, "step 6", 6));
    CHECK_OK(tensor_model_save(&graph, NULL, before, sizeof before, NULL));
    nor.reads_left = INT_MAX;
    restart();
    for (int read = INT_MAX - nor.reads_left; read > 0; read--) {
        for (int fails = 0; fails < 2; fails++) {
            nor.reads_left = read, nor.flipped_bit = read % 8, nor.read_fails = fails;
            CHECK_EQUAL(restart(), 6);
            CHECK_OK(tensor_model_save(&graph, NULL, after, sizeof after, NULL));
            CHECK_BYTES(after, before, sizeof before);
        }
    }
}

static void the_newest_is_found_after_the_region_grows(void) {
    reset_flash();
    flash.erase_bytes = SLOT;
    restart();
    CHECK_OK(tensor_checkpoint_save(&flash, &graph, "step 6", 6));
    flash.bytes = SLOTS * SLOT;
    CHECK_EQUAL(restart(), 6);
}

static void saves_pass_over_a_worn_block_and_use_the_others_evenly(void) {
    reset_flash();
    restart();
    memset(nor.bytes, 0, sizeof nor.bytes);
    nor.worn = nor.bytes;
    flash.erase_bytes = SLOT;
    flash.bytes = SLOTS * SLOT;
    for (char note[] = "step 1"; note[5] <= '9'; note[5]++) {
        if (!CHECK_OK(tensor_checkpoint_save(&flash, &graph, note, 6))) return;
        CHECK_EQUAL(restart(), note[5] - '0');
    }
    CHECK(nor.erases[1] == 3 && nor.erases[2] == 3 && nor.erases[3] == 3);
}

static float *values_of(const char *name) {
    tensor_t tensor = {0};
    CHECK_OK(tensor_graph_shared(&graph, node(name), &tensor));
    return tensor.data;
}

static void weights_that_are_not_finite_are_not_saved(void) {
    reset_flash();
    restart();
    values_of("head.bias")[1] = NAN;
    CHECK_STATUS(tensor_checkpoint_save(&flash, &graph, "step 6", 6), TENSOR_ERR_NOT_FINITE);
    check_message("node 8 (parameter \"head.bias\" f32[2]): a value is NaN or infinite: in its values");
    CHECK_EQUAL(nor.changes_left, INT_MAX);
    CHECK_EQUAL(restart(), 5);
}

static void a_restore_does_not_undo_an_update(void) {
    reset_flash();
    restart();
    CHECK_OK(tensor_checkpoint_save(&flash, &graph, "step 5", 6));
    float learned = *values_of("head.bias");
    train(6, 8);
    float shipped = *values_of("head.bias");
    CHECK_OK(tensor_model_save(&graph, NULL, after, sizeof after, NULL));

    tensor_load_options_t options = options_for(TENSOR_LOAD_TRAIN);
    CHECK_OK(tensor_model_open(&model, after, sizeof after));
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    CHECK_OK(tensor_model_load(&model, &options, &graph, weights, sizeof weights, arena, sizeof arena));
    CHECK_STATUS(tensor_checkpoint_restore(&flash, &graph, NULL, 0, NULL), TENSOR_ERR_WRONG_MODEL);
    CHECK(*values_of("head.bias") == shipped && shipped != learned);
    CHECK_OK(tensor_checkpoint_restore_by_name(&flash, &graph, NULL, NULL, NULL));
    CHECK(*values_of("head.bias") == learned);
}

/* Takes four steps, and checks that the norm's statistics are still those in `file`. */
static void check_frozen_as_in(const void *file, size_t bytes) {
    tensor_node_t step, loss;
    tensor_model_t source;
    tensor_t saved;
    bind_input("x");
    bind_input("labels");
    CHECK_OK(tensor_graph_step_and_loss(&graph, &step, &loss));
    for (int i = 0; i < 4; i++) CHECK_OK(tensor_graph_run(&graph, step, 4));
    CHECK_OK(tensor_model_open(&source, file, bytes));
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "norm.variance" : "norm.mean";
        CHECK_OK(tensor_model_find(&source, name, &saved));
        CHECK_BYTES(values_of(name), saved.data, 5 * sizeof(float));
    }
}

static void training_only_the_head_leaves_the_norm_alone(void) {
    tensor_load_options_t options = options_for(TENSOR_LOAD_TRAIN);
    options.only = (const char *[]){"head"};
    options.only_count = 1;
    CHECK_OK(load(options));
    check_frozen_as_in(v1_model, sizeof v1_model);

    reset_flash();
    memcpy(nor.bytes, v1_only, sizeof v1_only);
    CHECK_OK(tensor_checkpoint_restore(&flash, &graph, NULL, 0, NULL));
    CHECK_OK(tensor_checkpoint_clear(&flash));
    CHECK_OK(tensor_checkpoint_save(&flash, &graph, "step 5", 6));
    CHECK_BYTES(nor.bytes, v1_only_identity, sizeof v1_only);
    check_frozen_as_in(v1_only, sizeof v1_only);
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
    RUN(one_bad_read_never_gives_wrong_or_older_data);
    RUN(the_newest_is_found_after_the_region_grows);
    RUN(saves_pass_over_a_worn_block_and_use_the_others_evenly);
    RUN(weights_that_are_not_finite_are_not_saved);
    RUN(a_restore_does_not_undo_an_update);
    RUN(training_only_the_head_leaves_the_norm_alone);
    RUN(another_model_restores_only_by_name);
    RUN(a_bad_description_changes_nothing);
    RUN(a_graph_with_a_custom_op_has_checkpoints_but_no_file);
    return CHECK_REPORT();
}
