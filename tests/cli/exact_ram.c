/* The RAM that the tool reports, held against what a 32-bit board needs. mk/host.mk writes the headers. */
#include "../c/check.h"

#include "head.h"  /* --batch 2 --only head --optimizer sgd-momentum */
#include "whole.h" /* no options */

_Static_assert(sizeof(void *) == 4, "the tool reports on 32-bit targets");

enum { STORAGE, WEIGHTS, ARENA, BUFFERS, ROOM = 64 * 1024, UNTOUCHED = 0xa5 };
#define SIZES(prefix) (size_t[BUFFERS]){prefix##_STORAGE_BYTES, prefix##_WEIGHT_BYTES, prefix##_ARENA_BYTES}

static _Alignas(TENSOR_MODEL_ALIGN) uint8_t buffers[BUFFERS][ROOM];
static tensor_graph_t graph;

static tensor_status_t load(const tensor_load_options_t *options, const size_t sizes[BUFFERS]) {
    tensor_model_t model;
    memset(buffers, UNTOUCHED, sizeof buffers);
    CHECK_OK(tensor_model_open(&model, whole_data, sizeof whole_data));
    CHECK_OK(tensor_graph_init(&graph, buffers[STORAGE], sizes[STORAGE]));
    return tensor_model_load(&model, options, &graph, buffers[WEIGHTS], sizes[WEIGHTS], buffers[ARENA], sizes[ARENA]);
}

static void bind_zeros(const char *name) {
    static const float zeros[WHOLE_BATCH * 8 * 8];
    tensor_node_t input;
    tensor_desc_t layout;
    tensor_t tensor;
    CHECK_OK(tensor_graph_find(&graph, name, &input));
    CHECK_OK(tensor_graph_descriptor(&graph, input, &layout));
    CHECK_OK(tensor_wrap_const_from_desc(&tensor, zeros, sizeof zeros, &layout));
    CHECK_OK(tensor_graph_bind(&graph, input, &tensor));
}

static void run(const tensor_load_options_t *options) {
    tensor_node_t entry, loss;
    bind_zeros("images");
    CHECK_OK(tensor_graph_find(&graph, "logits", &entry));
    if (options->flags & TENSOR_LOAD_TRAIN) {
        bind_zeros("labels");
        CHECK_OK(tensor_graph_step_and_loss(&graph, &entry, &loss));
    }
    CHECK_OK(tensor_graph_run(&graph, entry, options->batch));
}

/* `sizes` are from `embed`, and `total` from `inspect`. */
static void check_exact(const tensor_load_options_t *options, size_t sizes[BUFFERS], size_t total) {
    CHECK_EQUAL(sizeof graph + sizes[STORAGE] + sizes[WEIGHTS] + sizes[ARENA], total);
    CHECK_OK(load(options, sizes));
    run(options);
    for (int buffer = 0; buffer < BUFFERS; buffer++) {
        size_t end = ROOM;
        while (end > 0 && buffers[buffer][end - 1] == UNTOUCHED) end--;
        CHECK(end <= sizes[buffer] && sizes[buffer] < ROOM);
    }
    for (int buffer = 0; buffer < BUFFERS; buffer++) {
        sizes[buffer]--;
        CHECK_STATUS(load(options, sizes), buffer == STORAGE ? TENSOR_ERR_GRAPH_FULL : TENSOR_ERR_BUFFER_TOO_SMALL);
        sizes[buffer]++;
    }
}

static tensor_load_options_t options_for(size_t batch, uint32_t flags, const tensor_op_t *ops, size_t bytes) {
    tensor_load_options_t options;
    CHECK_OK(tensor_load_options_init(&options, sizeof options));
    options.batch = batch;
    options.flags = flags;
    options.ops = ops;
    options.op_count = bytes / sizeof *ops;
    return options;
}

static void predicting(void) {
    static const tensor_op_t ops[] = {WHOLE_PREDICT_OPS};
    tensor_load_options_t options = options_for(WHOLE_BATCH, 0, ops, sizeof ops);
    check_exact(&options, SIZES(WHOLE_PREDICT), WHOLE_PREDICT_TOTAL);
    options.batch = HEAD_BATCH;
    check_exact(&options, SIZES(HEAD_PREDICT), HEAD_PREDICT_TOTAL);
}

static void training_as_saved(void) {
    static const tensor_op_t ops[] = {WHOLE_TRAIN_OPS};
    tensor_load_options_t options = options_for(WHOLE_BATCH, TENSOR_LOAD_TRAIN, ops, sizeof ops);
    check_exact(&options, SIZES(WHOLE_TRAIN), WHOLE_TRAIN_TOTAL);
}

static void training_the_head_with_another_optimiser(void) {
    static const tensor_op_t ops[] = {HEAD_TRAIN_OPS};
    static const char *const only[] = {"head"};
    tensor_optimizer_options_t settings;
    CHECK_OK(tensor_optimizer_options_init(&settings, sizeof settings));
    settings.momentum = 0.5f;
    tensor_load_options_t options = options_for(HEAD_BATCH, TENSOR_LOAD_TRAIN, ops, sizeof ops);
    options.only = only;
    options.only_count = 1;
    options.optimizer = tensor_op_sgd;
    options.optimizer_options = &settings;
    check_exact(&options, SIZES(HEAD_TRAIN), HEAD_TRAIN_TOTAL);
}

int main(void) {
    RUN(predicting);
    RUN(training_as_saved);
    RUN(training_the_head_with_another_optimiser);
    return CHECK_REPORT();
}
