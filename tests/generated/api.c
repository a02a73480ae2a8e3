/* The generated C API, with several models in one firmware. mk/generated.mk says how each was compiled. */
#include "bad_kernel.h"
#include "bad_weight.h"
#include "cell.h"
#include "classifier_file.h"
#include "cnn.h"
#include "data.h"
#include "fused.h"
#include "head.h"
#include "net.h"
#include "pair.h"
#include "printed.h"
#include "retrained.h"
#include "retrained_head.h"
#include "wider.h"
#include <math.h>

_Static_assert(sizeof(net_t) == net_RAM && sizeof(head_t) == head_RAM && sizeof(cnn_t) == cnn_RAM &&
                   sizeof(cell_t) == cell_RAM && sizeof(pair_t) == pair_RAM,
               "compile prints each model's size");

/* `net` was compiled with no passes, so it has the bits of this graph. */
static tensor_graph_t graph;
static net_t net, other;
static float x[NET_X_PER_BATCH];
static uint8_t labels[NET_LABELS_PER_BATCH];

static const char *const tensors[] = {"body.weight",   "norm.weight", "norm.bias", "norm.mean",
                                      "norm.variance", "head.weight", "head.bias"};

#define DIRTY(model) (memset(&(model), 0xa5, sizeof(model)), &(model))

static void draw(size_t seed) {
    fill(x, COUNT(x), seed);
    fill_labels(labels, COUNT(labels), seed);
}

static tensor_node_t node(const char *name) {
    tensor_node_t found = TENSOR_NO_NODE;
    CHECK_OK(tensor_graph_find(&graph, name, &found));
    return found;
}

/* `only` may be NULL. */
static void load_graph(const char *only) {
    static _Alignas(TENSOR_MODEL_ALIGN) unsigned char storage[CLASSIFIER_TRAIN_STORAGE_BYTES],
        weights[CLASSIFIER_TRAIN_WEIGHT_BYTES], arena[CLASSIFIER_TRAIN_ARENA_BYTES];
    static const tensor_op_t ops[] = {CLASSIFIER_TRAIN_OPS};
    tensor_model_t file;
    tensor_load_options_t options;
    CHECK_OK(tensor_load_options_init(&options, sizeof options));
    options.ops = ops;
    options.op_count = COUNT(ops);
    options.flags = TENSOR_LOAD_TRAIN;
    options.only = only ? &only : NULL;
    options.only_count = only != NULL;
    CHECK_OK(tensor_model_open(&file, classifier_data, CLASSIFIER_BYTES));
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    CHECK_OK(tensor_model_load(&file, &options, &graph, weights, sizeof weights, arena, sizeof arena));
}

static void run_graph(tensor_node_t entry, size_t samples) {
    tensor_t bound[2];
    CHECK_OK(tensor_wrap(&bound[0], x, sizeof x, TENSOR_F32, 2, (size_t[]){samples, 6}, NULL, 0));
    CHECK_OK(tensor_wrap(&bound[1], labels, sizeof labels, TENSOR_U8, 1, &samples, NULL, 0));
    CHECK_OK(tensor_graph_bind(&graph, node("x"), &bound[0]));
    CHECK_OK(tensor_graph_bind(&graph, node("labels"), &bound[1]));
    CHECK_OK(tensor_graph_run(&graph, entry, samples));
}

static float train_graph(size_t seed, size_t samples) {
    tensor_node_t step, loss;
    float value = NAN;
    draw(seed);
    CHECK_OK(tensor_graph_step_and_loss(&graph, &step, &loss));
    run_graph(step, samples);
    CHECK_OK(tensor_graph_read_f32(&graph, loss, &value));
    return value;
}

static float train(net_t *model, size_t seed) {
    float loss = NAN;
    draw(seed);
    CHECK_OK(net_train(model, x, labels, &loss));
    return loss;
}

static const float *parameter(net_t *model, const char *name, size_t *count) {
    const float *values = x;
    CHECK_OK(net_parameter(model, name, &values, count));
    return values;
}

static bool graph_holds(const char *name, const float *values, size_t count) {
    tensor_t view;
    return CHECK_OK(tensor_graph_shared(&graph, node(name), &view)) && count != 0 &&
           memcmp(view.data, values, count * sizeof *values) == 0;
}

static bool equals_graph(net_t *model) {
    for (size_t i = 0, count = 0; i < COUNT(tensors); i++) {
        const float *values = parameter(model, tensors[i], &count);
        if (!graph_holds(tensors[i], values, count)) return false;
    }
    return true;
}

static bool are_equal(net_t *first, net_t *second) {
    for (size_t i = 0, count = 0; i < COUNT(tensors); i++) {
        const float *values = parameter(first, tensors[i], &count);
        if (memcmp(values, parameter(second, tensors[i], NULL), count * sizeof *values) != 0) return false;
    }
    return true;
}

static void start_afresh(void) {
    CHECK_OK(net_init(DIRTY(net)));
    CHECK_OK(net_init(DIRTY(other)));
    load_graph(NULL);
    erase_flash();
    draw(0);
}

static void predicts_as_the_graph_from_any_buffers(void) {
    float logits[NET_LOGITS_COUNT], sample[NET_X_COUNT];
    tensor_t expected;
    start_afresh();
    run_graph(node("logits"), 1);
    CHECK_OK(tensor_graph_read(&graph, node("logits"), &expected));
    for (int rooms = 0; rooms < 4; rooms++) {
        float *from = rooms & 1 ? net_input_x(&net) : sample, *to = rooms & 2 ? net_output_logits(&net) : logits;
        CHECK_OK(net_init(DIRTY(net)));
        memset(logits, 0, sizeof logits);
        memcpy(from, x, sizeof sample);
        CHECK_OK(net_predict(&net, from, to));
        CHECK_BYTES(to, expected.data, sizeof logits);
    }
    CHECK_BYTES(sample, x, sizeof sample);
    /* An output may replace its input. One that is NULL stays in its room. */
    CHECK_OK(net_predict(&net, sample, sample));
    CHECK_BYTES(sample, expected.data, sizeof logits);
    CHECK_OK(net_predict(&other, x, NULL));
    CHECK_BYTES(net_output_logits(&other), expected.data, sizeof logits);
}

static void each_input_and_output_has_its_own_room(void) {
    static pair_t pair;
    float features[PAIR_FEATURES_COUNT], sum[PAIR_SUM_COUNT], untouched[PAIR_SUM_COUNT];
    draw(1);
    CHECK_OK(pair_init(DIRTY(pair)));
    CHECK_OK(pair_predict(&pair, x, (int32_t[]){4}, features, sum));
    CHECK(memcmp(features, sum, sizeof sum) != 0);

    CHECK_OK(pair_init(DIRTY(pair)));
    memcpy(pair_input_x(&pair), x, PAIR_X_COUNT * sizeof *x);
    *pair_input_picks(&pair) = 4;
    CHECK_OK(pair_predict(&pair, pair_input_x(&pair), pair_input_picks(&pair), NULL, NULL));
    CHECK_BYTES(pair_output_features(&pair), features, sizeof features);
    CHECK_BYTES(pair_output_sum(&pair), sum, sizeof sum);

    memcpy(untouched, sum, sizeof sum);
    CHECK_STATUS(pair_predict(&pair, x + 3, (int32_t[]){5}, sum, NULL), TENSOR_ERR_INDEX);
    CHECK_BYTES(sum, untouched, sizeof sum);
}

static void trains_as_the_graph_on_whole_and_short_batches(void) {
    start_afresh();
    CHECK(train(&net, 0) == train_graph(0, NET_BATCH));
    for (size_t samples = 2; samples <= NET_BATCH; samples++) {
        float loss = NAN, expected = train_graph(samples, samples);
        /* Nothing past the short batch is read. */
        for (size_t i = samples; i < NET_BATCH; i++) x[i * NET_X_COUNT] = NAN, labels[i] = 200;
        CHECK_OK(net_train_samples(&net, samples, x, labels, &loss));
        CHECK(loss == expected);
    }
    train_graph(5, NET_BATCH);
    CHECK(!equals_graph(&net));
    CHECK_OK(net_train(&net, x, labels, NULL));
    CHECK(equals_graph(&net));
}

static void the_learning_rate_changes_and_must_make_sense(void) {
    start_afresh();
    CHECK_OK(net_set_learning_rate(&net, 0.5f));
    CHECK_OK(tensor_graph_set_learning_rate(&graph, 0.5f));
    CHECK_STATUS(net_set_learning_rate(&net, -1), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(net_set_learning_rate(&net, NAN), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(net_set_learning_rate(&net, INFINITY), TENSOR_ERR_ARGUMENT);
    train(&net, 0), train(&other, 0), train_graph(0, NET_BATCH);
    CHECK(equals_graph(&net) && !equals_graph(&other));
}

typedef struct {
    size_t steps, open, layers[32];
    bool is_open, is_orderly;
} trace_t;

static void note_step(void *context, size_t layer, bool after) {
    trace_t *trace = context;
    trace->is_orderly &= trace->is_open == after && layer < NET_LAYERS && (!after || layer == trace->open);
    trace->is_open = !after;
    trace->open = layer;
    trace->steps += after;
    trace->layers[layer % COUNT(trace->layers)] += after;
}

static size_t steps_of(const trace_t *trace, const char *name) {
    for (size_t layer = 0; net_layer_name(layer); layer++) {
        if (strcmp(net_layer_name(layer), name) == 0) return trace->layers[layer];
    }
    return SIZE_MAX;
}

static void the_hook_hears_each_step_by_its_layer(void) {
    trace_t trace = {.is_orderly = true};
    start_afresh();
    CHECK(NET_LAYERS <= COUNT(trace.layers) && net_layer_name(NET_LAYERS - 1) && !net_layer_name(NET_LAYERS));
    CHECK_OK(net_set_hook(&net, note_step, &trace));
    CHECK_OK(net_predict(&net, x, NULL));
    CHECK(steps_of(&trace, "body") == 1 && steps_of(&trace, "head") > 0 && steps_of(&trace, "head (update)") == 0);
    CHECK(train(&net, 0) == train(&other, 0));
    CHECK(steps_of(&trace, "body") == 2 && steps_of(&trace, "head (update)") == 2);
    for (size_t layer = 0; layer < NET_LAYERS; layer++) CHECK(trace.layers[layer] > 0);
    labels[0] = 3;
    CHECK_STATUS(net_train(&net, x, labels, NULL), TENSOR_ERR_LABEL);
    CHECK(trace.is_orderly && !trace.is_open);

    size_t steps = trace.steps;
    CHECK_OK(net_set_hook(&net, NULL, NULL));
    train(&net, 1);
    CHECK_EQUAL(trace.steps, steps);
}

static void slices_give_the_same_bits(void) {
    trace_t trace = {0};
    start_afresh();
    CHECK_OK(net_set_hook(&net, note_step, &trace));
    for (size_t slice = 1; slice <= 7; slice += 3) {
        float loss = NAN, expected = train(&other, slice), logits[2][NET_LOGITS_COUNT];
        bool finished = true;
        CHECK_OK(net_start_train(&net, NET_BATCH, x, labels, &loss));
        CHECK_OK(net_advance(&net, 0, &finished));
        CHECK(!finished);
        while (!finished) {
            size_t before = trace.steps;
            CHECK(isnan(loss));
            CHECK_OK(net_advance(&net, slice, &finished));
            CHECK(finished ? trace.steps - before <= slice : trace.steps - before == slice);
        }
        CHECK(loss == expected && are_equal(&net, &other));

        CHECK_OK(net_start_predict(&net, x, logits[0]));
        for (finished = false; !finished;) {
            CHECK_OK(net_advance(&net, slice, &finished));
            CHECK_OK(net_predict(&other, x, logits[1]));
        }
        CHECK_BYTES(logits[0], logits[1], sizeof logits[0]);
    }
}

/* This network takes its samples one at a time. */
static void slices_of_a_convolution_give_the_same_bits(void) {
    static cnn_t whole, sliced;
    static float images[CNN_IMAGES_PER_BATCH];
    static const int32_t classes[CNN_LABELS_PER_BATCH] = {3, 1, 4, 1, 5, 9, 2, 6};
    CHECK_OK(cnn_init(DIRTY(whole)));
    CHECK_OK(cnn_init(DIRTY(sliced)));
    for (size_t samples = CNN_BATCH; samples > 0; samples /= 3) {
        float losses[2] = {NAN, NAN};
        fill(images, COUNT(images), samples);
        CHECK_OK(cnn_train_samples(&whole, samples, images, classes, &losses[0]));
        CHECK_OK(cnn_start_train(&sliced, samples, images, classes, &losses[1]));
        for (bool finished = false; !finished;) CHECK_OK(cnn_advance(&sliced, 1, &finished));
        CHECK(losses[0] == losses[1]);
    }
    CHECK_OK(cnn_predict(&whole, images, NULL, NULL));
    CHECK_OK(cnn_predict(&sliced, images, NULL, NULL));
    CHECK_BYTES(cnn_output_logits(&whole), cnn_output_logits(&sliced), CNN_LOGITS_COUNT * sizeof(float));
}

static void a_copy_goes_its_own_way(void) {
    start_afresh();
    train(&net, 0), train_graph(0, NET_BATCH);
    other = net;
    train(&net, 7);
    CHECK(!equals_graph(&net) && equals_graph(&other));
    memset(&net, 0xa5, sizeof net);
    CHECK(train(&other, 1) == train_graph(1, NET_BATCH) && equals_graph(&other));
}

static void a_parameter_is_read_by_name(void) {
    const float *values = NULL;
    size_t count = 0;
    start_afresh();
    CHECK_STATUS(net_parameter(&net, "head", &values, &count), TENSOR_ERR_NOT_FOUND);
    CHECK_STATUS(net_parameter(&net, "", &values, &count), TENSOR_ERR_NOT_FOUND);
    CHECK(values == NULL && count == 0);
    values = parameter(&net, "head.weight", &count);
    CHECK(count == 24 && graph_holds("head.weight", values, count));
    train(&net, 0), train_graph(0, NET_BATCH);
    CHECK(graph_holds("head.weight", values, count));
}

static float step_cell(cell_t *cell) {
    float y[CELL_Y_COUNT] = {NAN};
    CHECK_OK(cell_predict(cell, (float[]){1, 2}, y));
    return y[0];
}

static void a_state_carries_until_it_is_reset(void) {
    static cell_t cell;
    const float *first = x, *second = x;
    CHECK_OK(cell_init(DIRTY(cell)));
    CHECK_OK(cell_parameter(&cell, "first", &first, NULL));
    CHECK_OK(cell_parameter(&cell, "second", &second, NULL));
    float a = *first, b = *second;
    CHECK(step_cell(&cell) == (a + 1) * (b + 1));
    CHECK_STATUS(cell_predict(&cell, (float[]){1, NAN}, NULL), TENSOR_ERR_NOT_FINITE);
    CHECK(step_cell(&cell) == (a + 1 + 1) * (b + 1 + 1));
    CHECK_OK(cell_reset_state(&cell, "second"));
    CHECK(*first == a + 1 + 1 && *second == b);
    CHECK_STATUS(cell_reset_state(&cell, "third"), TENSOR_ERR_NOT_FOUND);

    erase_flash();
    CHECK_OK(cell_save(&cell, &flash, NULL, 0));
    step_cell(&cell);
    CHECK_OK(cell_reset_state(&cell, NULL));
    CHECK(*first == a && *second == b);
    CHECK_OK(cell_restore(&cell, &flash, NULL, 0, NULL));
    CHECK(*first == a + 1 + 1 && *second == b);
}

static void a_statistic_is_reset_only_by_name(void) {
    start_afresh();
    train(&net, 0);
    CHECK_STATUS(net_reset_state(&net, "head.bias"), TENSOR_ERR_NOT_FOUND);
    CHECK_OK(net_reset_state(&net, NULL));
    CHECK(!graph_holds("norm.mean", parameter(&net, "norm.mean", NULL), 8));
    CHECK_OK(net_reset_state(&net, "norm.mean"));
    CHECK(graph_holds("norm.mean", parameter(&net, "norm.mean", NULL), 8));
}

static void training_resumes_from_a_checkpoint(void) {
    char note[8] = "";
    size_t note_bytes = 0, bytes[2] = {0, 1};
    start_afresh();
    CHECK_STATUS(net_restore(&other, &flash, NULL, 0, NULL), TENSOR_ERR_NO_CHECKPOINT);
    CHECK_OK(net_set_learning_rate(&net, 0.125f));
    train(&net, 0), train(&net, 1);
    CHECK_OK(net_save(&net, &flash, "epoch", 6));
    CHECK_OK(net_restore(&other, &flash, note, sizeof note, &note_bytes));
    CHECK(note_bytes == 6 && strcmp(note, "epoch") == 0);
    for (size_t step = 2; step < 4; step++) CHECK(train(&net, step) == train(&other, step));
    CHECK(are_equal(&net, &other));

    CHECK_OK(net_checkpoint_bytes(&net, 6, &bytes[0]));
    CHECK_OK(tensor_checkpoint_bytes(&graph, 6, &bytes[1]));
    CHECK_EQUAL(bytes[0], bytes[1]);
}

static void a_failed_restore_changes_nothing_or_needs_init(void) {
    size_t outcomes[2] = {0, 0};
    start_afresh();
    train(&other, 0);
    CHECK_OK(net_save(&other, &flash, NULL, 0));
    reads_left = SIZE_MAX;
    CHECK_OK(net_restore(&net, &flash, NULL, 0, NULL));
    for (size_t all = SIZE_MAX - reads_left, reads = 0; reads < all; reads += 1 + all / 20) {
        CHECK_OK(net_init(&net));
        reads_left = reads;
        CHECK_STATUS(net_restore(&net, &flash, NULL, 0, NULL), TENSOR_ERR_IO);
        bool needs_init = net_predict(&net, x, NULL) == TENSOR_ERR_UNINITIALIZED;
        CHECK(needs_init || equals_graph(&net));
        outcomes[needs_init]++;
    }
    CHECK(outcomes[0] > 0 && outcomes[1] > 0);
}

static void checkpoints_pass_to_and_from_the_graph(void) {
    static fused_t fused;
    start_afresh();
    train_graph(0, NET_BATCH), train_graph(1, NET_BATCH);
    CHECK_OK(tensor_checkpoint_save(&flash, &graph, NULL, 0));
    CHECK_OK(net_restore(&net, &flash, NULL, 0, NULL));
    CHECK(train(&net, 2) == train_graph(2, NET_BATCH) && equals_graph(&net));

    CHECK_OK(net_save(&net, &flash, NULL, 0));
    /* On the way it goes through the model as the passes left it. */
    CHECK_OK(fused_init(DIRTY(fused)));
    CHECK_OK(fused_restore(&fused, &flash, NULL, 0, NULL));
    erase_flash();
    CHECK_OK(fused_save(&fused, &flash, NULL, 0));
    load_graph(NULL);
    CHECK_OK(tensor_checkpoint_restore(&flash, &graph, NULL, 0, NULL));
    CHECK(train(&net, 3) == train_graph(3, NET_BATCH) && equals_graph(&net));
}

/* The compiler folds the frozen norm away, and the graph keeps it. */
static void so_do_those_of_a_head_over_a_frozen_norm(void) {
    static head_t head;
    const float *values = x;
    float loss = NAN;
    size_t count = 0;
    erase_flash();
    load_graph("head");
    train_graph(0, NET_BATCH);
    CHECK_OK(tensor_checkpoint_save(&flash, &graph, NULL, 0));
    CHECK_OK(head_init(DIRTY(head)));
    CHECK_OK(head_restore(&head, &flash, NULL, 0, NULL));
    CHECK_OK(head_parameter(&head, "head.weight", &values, &count));
    CHECK(graph_holds("head.weight", values, count));
    float expected = train_graph(1, NET_BATCH);
    CHECK_OK(head_train(&head, x, labels, &loss));
    CHECK_NEAR(loss, expected, 1e-5);

    CHECK_OK(head_save(&head, &flash, NULL, 0));
    load_graph("head");
    CHECK_OK(tensor_checkpoint_restore(&flash, &graph, NULL, 0, NULL));
    CHECK(graph_holds("head.weight", values, count));
    for (size_t step = 2; step < 4; step++) {
        expected = train_graph(step, NET_BATCH);
        CHECK_OK(head_train(&head, x, labels, &loss));
        CHECK_NEAR(loss, expected, 1e-5);
    }

    static retrained_head_t retrained;
    CHECK_OK(retrained_head_init(&retrained));
    CHECK_STATUS(retrained_head_restore(&retrained, &flash, NULL, 0, NULL), TENSOR_ERR_WRONG_MODEL);
    CHECK_OK(net_init(&net));
    CHECK_STATUS(net_restore(&net, &flash, NULL, 0, NULL), TENSOR_ERR_WRONG_MODEL);
}

static void note_skipped(void *context, const char *name, uint32_t reason) {
    ++*(size_t *)context;
    CHECK(strncmp(name, "head.", 5) == 0 && reason == TENSOR_SKIPPED_SHAPE);
}

static void another_version_restores_only_by_name(void) {
    static retrained_t retrained;
    static wider_t wider;
    size_t skipped = 0, restored = 0;
    const float *values = x;
    float loss = NAN;
    start_afresh();
    train(&net, 0);
    CHECK_OK(net_save(&net, &flash, NULL, 0));
    CHECK_OK(retrained_init(&retrained));
    CHECK_STATUS(retrained_restore(&retrained, &flash, NULL, 0, NULL), TENSOR_ERR_WRONG_MODEL);
    CHECK_OK(retrained_restore_by_name(&retrained, &flash, NULL, NULL, &restored));
    CHECK_EQUAL(restored, COUNT(tensors));

    CHECK_OK(wider_init(DIRTY(wider)));
    CHECK_STATUS(wider_restore(&wider, &flash, NULL, 0, NULL), TENSOR_ERR_WRONG_MODEL);
    CHECK_OK(wider_restore_by_name(&wider, &flash, note_skipped, &skipped, &restored));
    CHECK(skipped == 2 && restored == COUNT(tensors) - 2);
    CHECK_OK(wider_parameter(&wider, "body.weight", &values, NULL));
    CHECK_BYTES(values, parameter(&net, "body.weight", NULL), 48 * sizeof *values);

    /* It goes on as the graph does, whatever that keeps of the optimiser's state. */
    CHECK_OK(net_restore_by_name(&other, &flash, NULL, NULL, NULL));
    CHECK_OK(tensor_checkpoint_restore_by_name(&flash, &graph, NULL, NULL, NULL));
    CHECK(train(&other, 1) == train_graph(1, NET_BATCH) && equals_graph(&other));
    CHECK_OK(wider_train(&wider, x, labels, &loss));
}

/* The calls that need a model that is set up, and between runs. */
static void each_call_gives(net_t *model, tensor_status_t status) {
    const float *values;
    size_t count;
    CHECK_STATUS(net_predict(model, x, NULL), status);
    CHECK_STATUS(net_start_predict(model, x, NULL), status);
    CHECK_STATUS(net_train(model, x, labels, NULL), status);
    CHECK_STATUS(net_train_samples(model, 2, x, labels, NULL), status);
    CHECK_STATUS(net_start_train(model, 2, x, labels, NULL), status);
    CHECK_STATUS(net_set_learning_rate(model, 1), status);
    CHECK_STATUS(net_parameter(model, "head.bias", &values, &count), status);
    CHECK_STATUS(net_reset_state(model, NULL), status);
    CHECK_STATUS(net_checkpoint_bytes(model, 0, &count), status);
    CHECK_STATUS(net_save(model, &flash, NULL, 0), status);
    CHECK_STATUS(net_restore(model, &flash, NULL, 0, NULL), status);
    CHECK_STATUS(net_restore_by_name(model, &flash, NULL, NULL, NULL), status);
    if (status == TENSOR_ERR_RUNNING) return;
    CHECK_STATUS(net_set_hook(model, NULL, NULL), status);
    CHECK_STATUS(net_advance(model, 1, NULL), status);
}

/* The compiler must not see that it is misaligned. */
static void *shifted(void *pointer, size_t bytes) {
    void *volatile hidden = (char *)pointer + bytes;
    return hidden;
}

static void a_model_that_is_not_ready_is_refused(void) {
    static net_t never_set_up;
    bool finished = false;
    start_afresh();
    each_call_gives(NULL, TENSOR_ERR_NULL);
    CHECK(net_init(NULL) == TENSOR_ERR_NULL && net_self_test(NULL) == TENSOR_ERR_NULL);
    CHECK(net_input_x(NULL) == NULL && net_output_logits(NULL) == NULL);
    each_call_gives(shifted(&net, 4), TENSOR_ERR_MISALIGNED);
    CHECK_STATUS(net_init(shifted(&net, 4)), TENSOR_ERR_MISALIGNED);
    each_call_gives(&never_set_up, TENSOR_ERR_UNINITIALIZED);
    each_call_gives(DIRTY(other), TENSOR_ERR_UNINITIALIZED);
    /* A loop that waits for the end must not spin. */
    CHECK(net_advance(&other, 1, &finished) == TENSOR_ERR_UNINITIALIZED && finished);
    CHECK(equals_graph(&net));
}

static void a_run_in_progress_keeps_other_calls_out(void) {
    bool finished = true;
    start_afresh();
    CHECK_STATUS(net_advance(&net, 1, NULL), TENSOR_ERR_NOT_RUNNING);
    CHECK_OK(net_start_train(&net, NET_BATCH, x, labels, NULL));
    CHECK(net_advance(&net, 5, &finished) == TENSOR_OK && !finished);
    each_call_gives(&net, TENSOR_ERR_RUNNING);
    CHECK(net_advance(&net, SIZE_MAX, &finished) == TENSOR_OK && finished);
    CHECK_STATUS(net_advance(&net, 1, NULL), TENSOR_ERR_NOT_RUNNING);
    train_graph(0, NET_BATCH);
    CHECK(equals_graph(&net));

    /* Setting it up again abandons a run. */
    CHECK_OK(net_start_train(&net, NET_BATCH, x, labels, NULL));
    CHECK_OK(net_init(&net));
    CHECK(train(&net, 0) == train(&other, 0));
}

static void bad_arguments_change_nothing(void) {
    float logits[NET_LOGITS_COUNT + 1], loss = 7;
    const float *values;
    size_t count[2];
    start_afresh();
    CHECK_STATUS(net_predict(&net, NULL, logits), TENSOR_ERR_NULL);
    CHECK_STATUS(net_train(&net, x, NULL, &loss), TENSOR_ERR_NULL);
    CHECK_STATUS(net_parameter(&net, NULL, &values, NULL), TENSOR_ERR_NULL);
    CHECK_STATUS(net_parameter(&net, "head.bias", NULL, NULL), TENSOR_ERR_NULL);
    CHECK_STATUS(net_checkpoint_bytes(&net, 0, NULL), TENSOR_ERR_NULL);
    CHECK_STATUS(net_save(&net, NULL, NULL, 0), TENSOR_ERR_NULL);
    CHECK_STATUS(net_save(&net, &flash, NULL, 1), TENSOR_ERR_NULL);
    CHECK_STATUS(net_restore(&net, NULL, NULL, 0, NULL), TENSOR_ERR_NULL);
    CHECK_STATUS(net_restore(&net, &flash, NULL, 1, NULL), TENSOR_ERR_NULL);
    CHECK_STATUS(net_restore_by_name(&net, NULL, NULL, NULL, NULL), TENSOR_ERR_NULL);

    CHECK_STATUS(net_predict(&net, shifted(x, 2), logits), TENSOR_ERR_MISALIGNED);
    CHECK_STATUS(net_predict(&net, x, shifted(logits, 1)), TENSOR_ERR_MISALIGNED);
    CHECK_STATUS(net_train(&net, x, labels, shifted(logits, 2)), TENSOR_ERR_MISALIGNED);
    CHECK_STATUS(net_parameter(&net, "head.bias", &values, shifted(count, 1)), TENSOR_ERR_MISALIGNED);
    CHECK_STATUS(net_checkpoint_bytes(&net, 0, shifted(count, 1)), TENSOR_ERR_MISALIGNED);
    CHECK_STATUS(net_restore(&net, &flash, NULL, 0, shifted(count, 1)), TENSOR_ERR_MISALIGNED);
    CHECK_STATUS(net_restore_by_name(&net, &flash, NULL, NULL, shifted(count, 1)), TENSOR_ERR_MISALIGNED);

    CHECK_STATUS(net_predict(&net, net_input_x(&net) + 1, logits), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(net_predict(&net, parameter(&net, "body.weight", NULL), logits), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(net_predict(&net, x, shifted(&net, sizeof net - sizeof(float))), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(net_train(&net, net_input_x(&net), labels, &loss), TENSOR_ERR_OVERLAP);

    /* A batch norm needs two samples. */
    static const size_t batches[] = {0, 1, NET_BATCH + 1, 65536 + NET_BATCH, SIZE_MAX};
    for (size_t i = 0; i < COUNT(batches); i++) {
        CHECK_STATUS(net_train_samples(&net, batches[i], x, labels, &loss), TENSOR_ERR_BATCH);
    }
    labels[NET_BATCH - 1] = 3;
    CHECK_STATUS(net_train(&net, x, labels, &loss), TENSOR_ERR_LABEL);
    draw(0);
    x[COUNT(x) - 1] = INFINITY;
    CHECK_STATUS(net_train(&net, x, labels, &loss), TENSOR_ERR_NOT_FINITE);

    CHECK(loss == 7 && train(&net, 0) == train(&other, 0) && are_equal(&net, &other));
}

static void the_self_test_passes_unless_something_is_corrupt(void) {
    static union {
        fused_t fused;
        head_t head;
        cnn_t cnn;
        cell_t cell;
        pair_t pair;
        bad_weight_t bad_weight;
        bad_kernel_t bad_kernel;
    } each;
    start_afresh();
    CHECK_OK(net_self_test(DIRTY(net)));
    CHECK(equals_graph(&net) && train(&net, 0) == train(&other, 0));
    CHECK_OK(fused_self_test(DIRTY(each.fused)));
    CHECK_OK(head_self_test(DIRTY(each.head)));
    CHECK_OK(cnn_self_test(DIRTY(each.cnn)));
    CHECK_OK(cell_self_test(DIRTY(each.cell)));
    CHECK_OK(pair_self_test(DIRTY(each.pair)));
    CHECK_STATUS(bad_weight_self_test(DIRTY(each.bad_weight)), TENSOR_ERR_SELF_TEST);
    CHECK_STATUS(bad_kernel_self_test(DIRTY(each.bad_kernel)), TENSOR_ERR_SELF_TEST);
}

static uint32_t digest(uint32_t hash, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) hash = hash * 31 + ((const unsigned char *)data)[i];
    return hash;
}

/* tests/generated/rust prints the same line. */
static void print_the_bits(void) {
    static fused_t fused;
    float results[3 + FUSED_LOGITS_COUNT];
    erase_flash();
    CHECK_OK(fused_init(&fused));
    for (size_t step = 0; step < 3; step++) {
        draw(step);
        CHECK_OK(fused_train_samples(&fused, FUSED_BATCH - step, x, labels, &results[step]));
    }
    CHECK_OK(fused_predict(&fused, x, &results[3]));
    CHECK_OK(fused_save(&fused, &flash, "note", 4));
    printf("bits: %08lx\n", (unsigned long)digest(digest(0, results, sizeof results), cells, sizeof cells));
}

int main(void) {
    RUN(predicts_as_the_graph_from_any_buffers);
    RUN(each_input_and_output_has_its_own_room);
    RUN(trains_as_the_graph_on_whole_and_short_batches);
    RUN(the_learning_rate_changes_and_must_make_sense);
    RUN(the_hook_hears_each_step_by_its_layer);
    RUN(slices_give_the_same_bits);
    RUN(slices_of_a_convolution_give_the_same_bits);
    RUN(a_copy_goes_its_own_way);
    RUN(a_parameter_is_read_by_name);
    RUN(a_state_carries_until_it_is_reset);
    RUN(a_statistic_is_reset_only_by_name);
    RUN(training_resumes_from_a_checkpoint);
    RUN(a_failed_restore_changes_nothing_or_needs_init);
    RUN(checkpoints_pass_to_and_from_the_graph);
    RUN(so_do_those_of_a_head_over_a_frozen_norm);
    RUN(another_version_restores_only_by_name);
    RUN(a_model_that_is_not_ready_is_refused);
    RUN(a_run_in_progress_keeps_other_calls_out);
    RUN(bad_arguments_change_nothing);
    RUN(the_self_test_passes_unless_something_is_corrupt);
    RUN(print_the_bits);
    return CHECK_REPORT();
}
