/* The graph from C: sizes, bad input, sliced runs and shared parameters. */
#include "check.h"
#include <math.h>

enum { BATCH = 4, FEATURES = 3, CLASSES = 2 };

static _Alignas(TENSOR_ARENA_ALIGN) unsigned char storage[TENSOR_GRAPH_STORAGE_BYTES(24)], arena[1024];
static const float samples[BATCH][FEATURES] = {{1, 0, 2}, {0, 1, -1}, {2, 2, 0}, {-1, 0, 1}};
static float weights[CLASSES][FEATURES];
static uint8_t classes[BATCH];
static tensor_graph_t graph;
static tensor_t weight_tensor, sample_tensor, class_tensor;
static tensor_node_t x, labels, logits, loss, step;

static void record(void *nodes, size_t bytes) {
    tensor_random_t random;
    tensor_optimizer_options_t options;
    memcpy(classes, (uint8_t[]){0, 1, 1, 0}, sizeof classes);
    CHECK_OK(tensor_create(&weight_tensor, weights, sizeof weights, TENSOR_F32, 2, (size_t[]){CLASSES, FEATURES}, NULL, 0));
    CHECK_OK(tensor_wrap_const(&sample_tensor, samples, sizeof samples, TENSOR_F32, 2, (size_t[]){BATCH, FEATURES}, NULL, 0));
    CHECK_OK(tensor_wrap(&class_tensor, classes, sizeof classes, TENSOR_U8, 1, (size_t[]){BATCH}, NULL, 0));
    CHECK_OK(tensor_random_init(&random, 1));
    CHECK_OK(tensor_random_layer(&random, &weight_tensor, NULL));
    CHECK_OK(tensor_optimizer_options_init(&options, sizeof options));
    options.learning_rate = 0.1f;

    CHECK_OK(tensor_graph_init(&graph, nodes, bytes));
    x = tensor_graph_input(&graph, "x", TENSOR_F32, 2, (size_t[]){BATCH, FEATURES});
    labels = tensor_graph_input(&graph, "labels", TENSOR_U8, 1, (size_t[]){BATCH});
    logits = tensor_graph_linear(&graph, x, tensor_graph_parameter(&graph, "w", &weight_tensor), TENSOR_NO_NODE);
    loss = tensor_graph_cross_entropy(&graph, logits, labels);
    step = tensor_graph_adam(&graph, loss, &options);
}

static void prepare(void) {
    record(storage, sizeof storage);
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    CHECK_OK(tensor_graph_bind(&graph, x, &sample_tensor));
    CHECK_OK(tensor_graph_bind(&graph, labels, &class_tensor));
}

static void check_message(const char *expected) {
    char message[160];
    size_t needed = 0;
    CHECK_OK(tensor_graph_error_message(&graph, NULL, 0, &needed));
    CHECK_EQUAL(needed, strlen(expected) + 1);
    CHECK_STATUS(tensor_graph_error_message(&graph, message, needed - 1, NULL), TENSOR_ERR_BUFFER_TOO_SMALL);
    CHECK_OK(tensor_graph_error_message(&graph, message, sizeof message, NULL));
    if (!CHECK(strcmp(message, expected) == 0)) printf("  got %s\n", message);
}

static void sizes_are_exact_and_the_same_on_every_target(void) {
    size_t storage_bytes = 0, arena_bytes = 0, needed = 0;
    record(NULL, 0);
    CHECK_OK(tensor_graph_storage_bytes(&graph, &storage_bytes));
    /* Five recorded nodes; the seed, two gradients, the update and the step. */
    CHECK_EQUAL(storage_bytes, TENSOR_GRAPH_STORAGE_BYTES(10));
    record(storage, storage_bytes - 1);
    CHECK_STATUS(tensor_graph_plan(&graph, arena, sizeof arena, NULL), TENSOR_ERR_GRAPH_FULL);
    record(storage, storage_bytes);
    CHECK_OK(tensor_graph_arena_bytes(&graph, &arena_bytes));
    /* Adam's 48 bytes, the loss, the logits and their gradient, and the weights' gradient over the seed. */
    CHECK_EQUAL(arena_bytes, 48 + 16 + 32 + 32);
    CHECK_STATUS(tensor_graph_plan(&graph, arena, arena_bytes - 1, &needed), TENSOR_ERR_BUFFER_TOO_SMALL);
    CHECK_EQUAL(needed, arena_bytes);
    check_message("the buffer is too small; bytes needed: 128");
    CHECK_OK(tensor_graph_plan(&graph, arena, arena_bytes, NULL));
}

static void a_graph_must_be_initialised(void) {
    static tensor_graph_t untouched;
    CHECK_STATUS(tensor_graph_init(NULL, storage, sizeof storage), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_graph_init(&untouched, NULL, 100), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_graph_init(&untouched, storage + 1, 1000), TENSOR_ERR_MISALIGNED);
    CHECK_EQUAL(tensor_graph_scalar(&untouched, 1), TENSOR_NO_NODE);
    CHECK_EQUAL(tensor_graph_scalar(NULL, 1), TENSOR_NO_NODE);
    CHECK_STATUS(tensor_graph_plan(&untouched, arena, sizeof arena, NULL), TENSOR_ERR_UNINITIALIZED);
    prepare();
    CHECK_OK(tensor_graph_deinit(&graph));
    CHECK_STATUS(tensor_graph_run(&graph, step, BATCH), TENSOR_ERR_UNINITIALIZED);
}

/* A copy shares the original's nodes, so a run through it would change what the original's next run computes. */
static void a_copy_of_a_graph_is_refused(void) {
    static tensor_graph_t copy;
    float alone[CLASSES][FEATURES], value;
    size_t bytes;
    prepare();
    for (int count = 0; count < 3; count++) CHECK_OK(tensor_graph_run(&graph, step, BATCH));
    memcpy(alone, weights, sizeof alone);

    prepare();
    for (int count = 0; count < 3; count++) {
        CHECK_OK(tensor_graph_run(&graph, step, BATCH));
        copy = graph;
        CHECK_STATUS(tensor_graph_run(&copy, logits, BATCH), TENSOR_ERR_UNINITIALIZED);
    }
    CHECK_BYTES(weights, alone, sizeof alone);
    CHECK_STATUS(tensor_graph_status(&copy), TENSOR_ERR_UNINITIALIZED);
    CHECK_STATUS(tensor_graph_storage_bytes(&copy, &bytes), TENSOR_ERR_UNINITIALIZED);
    CHECK_STATUS(tensor_graph_bind(&copy, x, &sample_tensor), TENSOR_ERR_UNINITIALIZED);
    CHECK_STATUS(tensor_graph_read_f32(&copy, loss, &value), TENSOR_ERR_UNINITIALIZED);
    CHECK_STATUS(tensor_graph_deinit(&copy), TENSOR_ERR_UNINITIALIZED);
    CHECK_OK(tensor_graph_deinit(&graph));

    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    copy = graph;
    CHECK_EQUAL(tensor_graph_scalar(&copy, 1), TENSOR_NO_NODE);
    CHECK_STATUS(tensor_graph_plan(&copy, arena, sizeof arena, NULL), TENSOR_ERR_UNINITIALIZED);
}

#define CHECK_STICKS(mistake, status) \
    (record(storage, sizeof storage), (void)(mistake), CHECK_STATUS(tensor_graph_plan(&graph, arena, sizeof arena, NULL), status))

static void recording_errors_stick(void) {
    static _Alignas(TENSOR_ARENA_ALIGN) unsigned char other_storage[TENSOR_GRAPH_STORAGE_BYTES(1)];
    tensor_graph_t other;
    tensor_optimizer_options_t unset = {0};
    CHECK_OK(tensor_graph_init(&other, other_storage, sizeof other_storage));
    CHECK_STICKS(tensor_graph_relu(&graph, tensor_graph_scalar(&other, 1)), TENSOR_ERR_FOREIGN_NODE);
    CHECK_STICKS(tensor_graph_relu(&graph, TENSOR_NO_NODE), TENSOR_ERR_FOREIGN_NODE);
    CHECK_STICKS(tensor_graph_relu(&graph, step), TENSOR_ERR_WRONG_NODE);
    CHECK_STICKS(tensor_graph_relu(&graph, labels), TENSOR_ERR_UNSUPPORTED_DTYPE + TENSOR_U8);
    CHECK_STICKS(tensor_graph_reshape(&graph, x, 2, NULL), TENSOR_ERR_NULL);
    CHECK_STICKS(tensor_graph_input(&graph, NULL, 99, 0, NULL), TENSOR_ERR_UNKNOWN_DTYPE);
    CHECK_STICKS(tensor_graph_input(&graph, NULL, TENSOR_F32, 7, (size_t[7]){1}), TENSOR_ERR_RANK);
    CHECK_STICKS(tensor_graph_input(&graph, NULL, TENSOR_F32, 2, (size_t[]){65536, 65536}), TENSOR_ERR_OVERFLOW);
    CHECK_STICKS(tensor_graph_input_with(&graph, NULL, TENSOR_F32, 0, NULL, NULL, 64), TENSOR_ERR_FLAGS);
    CHECK_STICKS(tensor_graph_parameter(&graph, NULL, NULL), TENSOR_ERR_NULL);
    CHECK_STICKS(tensor_graph_parameter(&graph, NULL, &sample_tensor), TENSOR_ERR_READ_ONLY);
    CHECK_STICKS(tensor_graph_parameter(&graph, NULL, &weight_tensor), TENSOR_ERR_OVERLAP);
    CHECK_STICKS(tensor_graph_sgd(&graph, loss, &unset), TENSOR_ERR_UNINITIALIZED);
    CHECK_STICKS(tensor_graph_add(&graph, x, logits), TENSOR_ERR_SHAPE_MISMATCH);
    check_message("node 10 (add): the shapes do not match; operands \"x\" f32[4, 3], f32[4, 2]");
}

static void memory_is_not_shared_by_accident(void) {
    tensor_t inside;
    record(storage, sizeof storage);
    CHECK_STATUS(tensor_graph_run(&graph, step, BATCH), TENSOR_ERR_NOT_PLANNED);
    CHECK_STATUS(tensor_graph_plan(&graph, storage, sizeof storage, NULL), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_graph_plan(&graph, NULL, sizeof arena, NULL), TENSOR_ERR_NULL);
    prepare();
    CHECK_OK(tensor_wrap(&inside, arena, sizeof samples, TENSOR_F32, 2, (size_t[]){BATCH, FEATURES}, NULL, 0));
    CHECK_STATUS(tensor_graph_bind(&graph, x, &inside), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_graph_bind(&graph, x, &weight_tensor), TENSOR_ERR_OVERLAP);
    CHECK_OK(tensor_graph_run(&graph, step, BATCH));
}

static void a_bad_label_changes_nothing(void) {
    unsigned char arena_before[sizeof arena], weights_before[sizeof weights];
    float loss_before = NAN, loss_after = NAN;
    prepare();
    CHECK_OK(tensor_graph_run(&graph, step, BATCH));
    CHECK_OK(tensor_graph_read_f32(&graph, loss, &loss_before));
    memcpy(arena_before, arena, sizeof arena);
    memcpy(weights_before, weights, sizeof weights);
    classes[3] = CLASSES;
    CHECK_STATUS(tensor_graph_run(&graph, step, BATCH), TENSOR_ERR_LABEL);
    check_message("node 4 (cross_entropy f32[]): a label is out of range; operands f32[4, 2], \"labels\" u8[4]");
    CHECK_BYTES(arena, arena_before, sizeof arena);
    CHECK_BYTES(weights, weights_before, sizeof weights);
    CHECK_OK(tensor_graph_read_f32(&graph, loss, &loss_after));
    CHECK(loss_after == loss_before);
    CHECK_OK(tensor_graph_run(&graph, step, BATCH - 1));
}

static void slices_give_the_bits_of_a_whole_run(void) {
    float whole[CLASSES][FEATURES];
    bool finished = false;
    int slices = 0;
    prepare();
    CHECK_OK(tensor_graph_run(&graph, step, BATCH));
    memcpy(whole, weights, sizeof whole);
    prepare();
    CHECK_STATUS(tensor_graph_advance(&graph, 1, &finished), TENSOR_ERR_NOT_RUNNING);
    CHECK_OK(tensor_graph_start(&graph, step, BATCH));
    CHECK_STATUS(tensor_graph_run(&graph, step, BATCH), TENSOR_ERR_RUNNING);
    CHECK_STATUS(tensor_graph_bind(&graph, x, &sample_tensor), TENSOR_ERR_RUNNING);
    while (!finished && CHECK_OK(tensor_graph_advance(&graph, 2, &finished))) slices++;
    CHECK_EQUAL(slices, 3);
    CHECK_BYTES(weights, whole, sizeof whole);
}

static void predictions_match_the_eager_call(void) {
    float expected[2][CLASSES], actual[2][CLASSES];
    tensor_t two_samples, view, out;
    prepare();
    CHECK_OK(tensor_graph_run(&graph, step, BATCH));
    CHECK_OK(tensor_slice(&sample_tensor, 0, 2, 4, 1, &two_samples));
    CHECK_OK(tensor_graph_bind(&graph, x, &two_samples));
    CHECK_STATUS(tensor_graph_run(&graph, logits, 3), TENSOR_ERR_BATCH);
    CHECK_OK(tensor_graph_run(&graph, logits, 2));
    CHECK_OK(tensor_graph_read(&graph, logits, &view));
    CHECK_OK(tensor_create(&out, actual, sizeof actual, TENSOR_F32, 2, (size_t[]){2, CLASSES}, NULL, 0));
    CHECK_OK(tensor_copy(&view, &out));
    CHECK_STATUS(tensor_copy(&out, &view), TENSOR_ERR_READ_ONLY);
    CHECK_OK(tensor_create(&out, expected, sizeof expected, TENSOR_F32, 2, (size_t[]){2, CLASSES}, NULL, 0));
    CHECK_OK(tensor_linear(&two_samples, &weight_tensor, NULL, &out));
    CHECK_BYTES(actual, expected, sizeof actual);
    CHECK(expected[0][0] != 0);
}

int main(void) {
    RUN(sizes_are_exact_and_the_same_on_every_target);
    RUN(a_graph_must_be_initialised);
    RUN(a_copy_of_a_graph_is_refused);
    RUN(recording_errors_stick);
    RUN(memory_is_not_shared_by_accident);
    RUN(a_bad_label_changes_nothing);
    RUN(slices_give_the_bits_of_a_whole_run);
    RUN(predictions_match_the_eager_call);
    return CHECK_REPORT();
}
