/* Holds the calls on models and checkpoints to the stack that docs/models.md states. For Cortex-M. */
#include "../c/model_flash.h"

enum { PAINTED = 4096, PAINT = 0xa5 };
/* For any call; for a trial recording, whose graph is on the stack; and for counting a long file's storage. */
enum { BOUND = 1536, TRIAL_BOUND = 1792, LONG_FILE_BOUND = 2304 };

/* Paints the free stack, makes the call, and finds the deepest byte that it changed. */
#define CHECK_STACK(bound, expected, function, ...) \
    do { \
        volatile unsigned char *top; \
        int depth; \
        __asm__ volatile("mov %0, sp" : "=r"(top)); \
        for (depth = 1; depth < PAINTED; depth++) top[-depth] = PAINT; \
        tensor_status_t status = function(__VA_ARGS__); \
        for (depth = PAINTED - 1; top[-depth] == PAINT;) depth--; \
        note_depth(#function, depth); \
        if (!CHECK(status == (expected) && depth <= (bound))) printf("  status %d, %d bytes\n", (int)status, depth); \
    } while (0)
#define MEASURE(...) CHECK_STACK(BOUND, TENSOR_OK, __VA_ARGS__)

static struct {
    const char *function;
    int depth;
} deepest[24];

static void note_depth(const char *function, int depth) {
    size_t row = 0;
    while (deepest[row].function && strcmp(deepest[row].function, function) != 0) row++;
    deepest[row].function = function;
    if (depth > deepest[row].depth) deepest[row].depth = depth;
}

static void print_depths(const char *title) {
    printf("Bytes of stack, %s:\n", title);
    for (size_t row = 0; deepest[row].function; row++) printf("%6d %s\n", deepest[row].depth, deepest[row].function);
    memset(deepest, 0, sizeof deepest);
}

static _Alignas(TENSOR_MODEL_ALIGN) unsigned char nodes[TENSOR_GRAPH_STORAGE_BYTES(1100)], values[16384], file[16384],
    copy[sizeof file];
static const tensor_op_t every_op[] = {tensor_op_all};

static tensor_load_options_t with_every_op(uint32_t flags) {
    tensor_load_options_t options = options_for(flags);
    options.ops = every_op;
    options.op_count = COUNT(every_op);
    return options;
}

static bool discard(void *context, const void *data, size_t bytes) {
    (void)context, (void)data, (void)bytes;
    return true;
}

static void count_skipped(void *count, const char *name, uint32_t reason) {
    (void)name, (void)reason;
    ++*(int *)count;
}

/* Reads, loads and saves a file, and leaves it loaded to train. */
static void use_file(const void *data, size_t size) {
    char name[32];
    size_t count, bytes;
    tensor_t tensor;
    MEASURE(tensor_model_open, &model, data, size);
    for (uint32_t list = TENSOR_MODEL_TRAIN_OPS; list >= TENSOR_MODEL_TENSORS; list--) {
        MEASURE(tensor_model_count, &model, list, &count);
        MEASURE(tensor_model_name, &model, list, count - 1, name, sizeof name, NULL);
    }
    MEASURE(tensor_model_tensor, &model, count - 1, &tensor);
    MEASURE(tensor_model_find, &model, name, &tensor);

    for (uint32_t flags = 0; flags <= TENSOR_LOAD_TRAIN; flags++) {
        tensor_load_options_t options = with_every_op(flags);
        MEASURE(tensor_model_sizes, &model, &options, NULL, 0, &bytes, NULL, NULL);
        CHECK_STACK(TRIAL_BOUND, TENSOR_OK, tensor_model_sizes, &model, &options, nodes, sizeof nodes, NULL, NULL,
                    &bytes);
        CHECK_OK(tensor_graph_init(&graph, nodes, TENSOR_GRAPH_STORAGE_BYTES(2)));
        CHECK_STACK(BOUND, TENSOR_ERR_GRAPH_FULL, tensor_model_record, &model, &options, &graph, weights,
                    sizeof weights);
        CHECK_OK(tensor_graph_init(&graph, nodes, sizeof nodes));
        MEASURE(tensor_model_record, &model, &options, &graph, weights, sizeof weights);
        CHECK_OK(tensor_graph_init(&graph, nodes, sizeof nodes));
        MEASURE(tensor_model_load, &model, &options, &graph, weights, sizeof weights, values, sizeof values);
    }

    tensor_named_t replacement = {name, &tensor};
    tensor_save_options_t replacing;
    CHECK_OK(tensor_save_options_init(&replacing, sizeof replacing));
    replacing.model = &model;
    replacing.tensors = &replacement;
    replacing.tensor_count = 1;
    MEASURE(tensor_model_save, NULL, &replacing, copy, sizeof copy, NULL);
    MEASURE(tensor_model_save, &graph, NULL, copy, sizeof copy, NULL);
    MEASURE(tensor_model_stream, &graph, NULL, discard, NULL);
}

static void use_checkpoints(void) {
    size_t bytes;
    reset_flash();
    MEASURE(tensor_checkpoint_bytes, &graph, 0, &bytes);
    MEASURE(tensor_checkpoint_restore, &flash, &graph, NULL, 0, NULL);
    MEASURE(tensor_checkpoint_restore_by_name, &flash, &graph, NULL, NULL, NULL);
    MEASURE(tensor_checkpoint_save, &flash, &graph, NULL, 0);
    MEASURE(tensor_checkpoint_restore, &flash, &graph, NULL, 0, NULL);

    /* The newest is now in the way of a longer one, and must be moved. A read fails meanwhile. */
    flash.bytes = 10 * BLOCK;
    nor.reads_left = 40, nor.read_fails = true;
    MEASURE(tensor_checkpoint_save, &flash, &graph, file, 400);
}

static void freeze_backbone(void) {
    tensor_load_options_t options = with_every_op(TENSOR_LOAD_TRAIN);
    options.only = (const char *[]){"head", "norm"};
    for (options.only_count = 2; options.only_count > 0; options.only_count--) {
        size_t bytes;
        CHECK_STACK(TRIAL_BOUND, TENSOR_OK, tensor_model_sizes, &model, &options, nodes, sizeof nodes, NULL, NULL,
                    &bytes);
        CHECK_OK(tensor_graph_init(&graph, nodes, sizeof nodes));
        MEASURE(tensor_model_load, &model, &options, &graph, weights, sizeof weights, values, sizeof values);
    }
}

static tensor_node_t parameter(const char *name, float *data, size_t bytes, size_t rank, const size_t *shape) {
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, data, bytes, TENSOR_F32, rank, shape, NULL, 0));
    return tensor_graph_parameter(&graph, name, &tensor);
}

/* Names `y`, trains on it, and saves the graph in `file`. */
static void finish_file(tensor_node_t y) {
    tensor_optimizer_options_t options;
    CHECK_OK(tensor_optimizer_options_init(&options, sizeof options));
    tensor_graph_sgd(&graph, tensor_graph_mse_loss(&graph, tensor_graph_output(&graph, "y", y), y), &options);
    MEASURE(tensor_model_save, &graph, NULL, file, sizeof file, NULL);
}

/* The kinds of shape rule, gradient rule and reverse pass that the fixture lacks. */
static void save_convolutional(void) {
    static float kernel[2 * 3 * 3], head[2 * 2];
    CHECK_OK(tensor_graph_init(&graph, nodes, sizeof nodes));
    tensor_node_t y = tensor_graph_input(&graph, "x", TENSOR_F32, 4, (size_t[]){2, 1, 6, 6});
    y = tensor_graph_conv2d(&graph, y, parameter("kernel", kernel, sizeof kernel, 4, (size_t[]){2, 1, 3, 3}),
                            TENSOR_NO_NODE, NULL);
    y = tensor_graph_max_pool2d(&graph, y, (size_t[]){2, 2}, NULL, NULL);
    y = tensor_graph_permute(&graph, y, 4, (int32_t[]){0, 2, 3, 1});
    y = tensor_graph_reshape(&graph, y, 3, (ptrdiff_t[]){2, 2, 4});
    y = tensor_graph_layer_norm(&graph, y, 1, TENSOR_NO_NODE, TENSOR_NO_NODE, 1e-5f);
    y = tensor_graph_pad(&graph, y, 3, (size_t[]){0, 0, 1}, (size_t[]){0, 0, 1}, 0);
    y = tensor_graph_slice(&graph, tensor_graph_concat(&graph, 2, (tensor_node_t[]){y, y}, 2), 2, 0, 4, 2);
    y = tensor_graph_transpose(&graph, y, 1, 2);
    y = tensor_graph_matmul(&graph, y, parameter("head", head, sizeof head, 2, (size_t[]){2, 2}));
    y = tensor_graph_windows(&graph, tensor_graph_flip(&graph, y, 1), 1, 1, 1);
    y = tensor_graph_broadcast(&graph, y, 4, (size_t[]){2, 2, 2, 3});
    y = tensor_graph_max(&graph, tensor_graph_softmax(&graph, y, -1), 1, (int32_t[]){1}, false);
    y = tensor_graph_select(&graph, y, 1, 0);
    tensor_graph_backward(&graph, tensor_graph_sum(&graph, y, 2, (int32_t[]){0, 1}, false), TENSOR_NO_NODE, true);
    finish_file(y);
}

/* Only counting the storage that training needs takes more stack for a file of over 1,024 nodes. */
static void use_long_file(void) {
    static float weight[1];
    size_t counted;
    CHECK_OK(tensor_graph_init(&graph, nodes, sizeof nodes));
    tensor_node_t y = tensor_graph_input(&graph, "x", TENSOR_F32, 2, (size_t[]){2, 1});
    for (int layer = 0; layer < 1024; layer++) y = tensor_graph_tanh(&graph, y);
    finish_file(tensor_graph_matmul(&graph, y, parameter("weight", weight, sizeof weight, 2, (size_t[]){1, 1})));

    tensor_load_options_t options = with_every_op(TENSOR_LOAD_TRAIN);
    MEASURE(tensor_model_open, &model, file, sizeof file);
    CHECK_STACK(LONG_FILE_BOUND, TENSOR_OK, tensor_model_sizes, &model, &options, NULL, 0, &counted, NULL, NULL);
    CHECK_OK(tensor_graph_init(&graph, nodes, counted));
    MEASURE(tensor_model_load, &model, &options, &graph, weights, sizeof weights, values, sizeof values);
}

int main(void) {
    int skipped = 0;
    use_file(v1_model, sizeof v1_model);
    use_checkpoints();
    freeze_backbone();
    save_convolutional();
    use_file(file, sizeof file);
    MEASURE(tensor_checkpoint_restore_by_name, &flash, &graph, count_skipped, &skipped, NULL);
    CHECK(skipped > 0);
    MEASURE(tensor_checkpoint_clear, &flash);
    print_depths("on two small networks");
    use_long_file();
    print_depths("on over 1,024 nodes");
    return CHECK_REPORT();
}
