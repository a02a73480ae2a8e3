/* Model files from C. Every board must read and write the bytes that Google's protobuf wrote. */
#include "model_helpers.h"

static _Alignas(TENSOR_MODEL_ALIGN) unsigned char file[sizeof v1_model], other[sizeof v1_model];

static void check_name(uint32_t list, size_t count, size_t index, const char *text) {
    char name[TENSOR_MODEL_MAX_NAME + 1];
    size_t listed = 0;
    CHECK_OK(tensor_model_count(&model, list, &listed));
    CHECK_EQUAL(listed, count);
    CHECK_OK(tensor_model_name(&model, list, index, name, sizeof name, NULL));
    CHECK(strcmp(name, text) == 0);
    CHECK_STATUS(tensor_model_name(&model, list, count, name, sizeof name, NULL), TENSOR_ERR_INDEX);
}

static void a_model_is_read_in_place(void) {
    size_t bytes = 0, batch = 0;
    bool has_graph = false;
    tensor_t by_name, by_index;
    CHECK_OK(tensor_model_open(&model, v1_model, sizeof v1_model));
    CHECK_OK(tensor_model_bytes(&model, &bytes));
    CHECK_OK(tensor_model_largest_batch(&model, &batch));
    CHECK_OK(tensor_model_has_graph(&model, &has_graph));
    CHECK(bytes == sizeof v1_model && batch == 4 && has_graph);
    check_name(TENSOR_MODEL_TENSORS, 7, 5, "head.weight");
    check_name(TENSOR_MODEL_INPUTS, 2, 1, "labels");
    check_name(TENSOR_MODEL_OUTPUTS, 1, 0, "logits");
    check_name(TENSOR_MODEL_PREDICT_OPS, 7, 6, "carry");
    check_name(TENSOR_MODEL_TRAIN_OPS, 9, 8, "adam");
    CHECK_STATUS(tensor_model_count(&model, 0, &bytes), TENSOR_ERR_ARGUMENT);

    CHECK_OK(tensor_model_find(&model, "head.weight", &by_name));
    CHECK_OK(tensor_model_tensor(&model, 5, &by_index));
    CHECK(by_name.data == by_index.data && by_name.desc.shape[0] == 2 && by_name.desc.shape[1] == 5);
    CHECK((uintptr_t)by_name.data - (uintptr_t)v1_model < sizeof v1_model);
    CHECK_STATUS(tensor_neg(&by_name, &by_name), TENSOR_ERR_READ_ONLY);
    CHECK_STATUS(tensor_model_find(&model, "head", &by_name), TENSOR_ERR_NOT_FOUND);
    CHECK_STATUS(tensor_model_tensor(&model, 7, &by_name), TENSOR_ERR_INDEX);
}

static void it_predicts_and_trains_on_as_pytorch_did(void) {
    tensor_t logits;
    const float *answers = expected("logits").data;
    CHECK_OK(load(options_for(0)));
    bind_input("x");
    CHECK_OK(tensor_graph_run(&graph, node("logits"), 4));
    CHECK_OK(tensor_graph_read(&graph, node("logits"), &logits));
    for (int i = 0; i < 8; i++) CHECK_NEAR(((const float *)logits.data)[i], answers[i], 1e-5);
    CHECK_OK(load(options_for(TENSOR_LOAD_TRAIN)));
    train(4, 8);
}

static bool keep(void *context, const void *data, size_t bytes) {
    size_t *used = context;
    if (bytes > sizeof other - *used) return false;
    memcpy(other + *used, data, bytes);
    *used += bytes;
    return true;
}

static void saving_gives_the_same_bytes_on_every_board(void) {
    size_t needed = 0, used = 0;
    CHECK_OK(load(options_for(TENSOR_LOAD_TRAIN)));
    CHECK_OK(tensor_model_save(&graph, NULL, NULL, 0, &needed));
    CHECK_EQUAL(needed, sizeof v1_model);
    file[0] = 0;
    CHECK_STATUS(tensor_model_save(&graph, NULL, file, needed - 1, NULL), TENSOR_ERR_BUFFER_TOO_SMALL);
    CHECK_EQUAL(file[0], 0);
    CHECK_OK(tensor_model_save(&graph, NULL, file, needed, NULL));
    CHECK_BYTES(file, v1_model, sizeof v1_model);
    CHECK_OK(tensor_model_stream(&graph, NULL, keep, &used));
    CHECK_BYTES(other, v1_model, sizeof v1_model);
    used = 1;
    CHECK_STATUS(tensor_model_stream(&graph, NULL, keep, &used), TENSOR_ERR_IO);

    tensor_t tensors[] = {expected("x"), expected("labels"), expected("logits"), expected("losses")};
    tensor_named_t named[] = {{"x", &tensors[0]}, {"labels", &tensors[1]}, {"logits", &tensors[2]},
                              {"losses", &tensors[3]}};
    tensor_save_options_t options;
    CHECK_OK(tensor_save_options_init(&options, sizeof options));
    options.tensors = named;
    options.tensor_count = COUNT(named);
    CHECK_OK(tensor_model_save(NULL, &options, file, sizeof file, NULL));
    CHECK_BYTES(file, v1_expected, sizeof v1_expected);
}

static void a_graph_recorded_here_gives_the_file_s_nodes(void) {
    static _Alignas(TENSOR_ARENA_ALIGN) unsigned char nodes[sizeof storage];
    static tensor_graph_t recorded;
    tensor_graph_t *g = &recorded;
    const char *names[] = {"scale", "body.weight", "norm.mean", "norm.variance", "memory", "head.weight", "head.bias"};
    tensor_t t[COUNT(names)];
    tensor_named_t trained[COUNT(names)];
    CHECK_OK(load(options_for(TENSOR_LOAD_TRAIN)));
    train(4, 4);
    CHECK_OK(tensor_model_find(&model, "scale", &t[0]));
    for (size_t i = 0; i < COUNT(names); i++) {
        CHECK_STATUS(tensor_graph_shared(&graph, node(names[i]), &t[i]), i == 0 ? TENSOR_ERR_WRONG_NODE : TENSOR_OK);
        trained[i] = (tensor_named_t){names[i], &t[i]};
    }

    tensor_optimizer_options_t adam;
    CHECK_OK(tensor_optimizer_options_init(&adam, sizeof adam));
    adam.learning_rate = 0.05f;
    CHECK_OK(tensor_graph_init(g, nodes, sizeof nodes));
    tensor_node_t x = tensor_graph_input(g, "x", TENSOR_F32, 2, (size_t[]){4, 3});
    tensor_node_t labels = tensor_graph_input(g, "labels", TENSOR_U8, 1, (size_t[]){4});
    tensor_node_t scale = tensor_graph_frozen(g, names[0], &t[0]), body = tensor_graph_parameter(g, names[1], &t[1]);
    tensor_node_t mean = tensor_graph_state(g, names[2], &t[2], false);
    tensor_node_t variance = tensor_graph_state(g, names[3], &t[3], false);
    tensor_node_t memory = tensor_graph_state(g, names[4], &t[4], true);
    tensor_node_t weight = tensor_graph_parameter(g, names[5], &t[5]);
    tensor_node_t bias = tensor_graph_parameter(g, names[6], &t[6]);
    x = tensor_graph_linear(g, tensor_graph_mul(g, x, scale), body, TENSOR_NO_NODE);
    x = tensor_graph_batch_norm(g, x, mean, variance, TENSOR_NO_NODE, TENSOR_NO_NODE, 0.1f, 1e-5f);
    x = tensor_graph_tanh(g, tensor_graph_add(g, x, memory));
    tensor_graph_carry(g, memory, x);
    x = tensor_graph_output(g, "logits", tensor_graph_linear(g, x, weight, bias));
    tensor_graph_adam(g, tensor_graph_cross_entropy(g, x, labels), &adam);

    size_t bytes = 0;
    tensor_save_options_t options;
    CHECK_OK(tensor_save_options_init(&options, sizeof options));
    CHECK_OK(tensor_model_save(g, &options, file, sizeof file, &bytes));
    options.flags = TENSOR_SAVE_NO_OPTIMIZER_STATE;
    CHECK_OK(tensor_model_save(&graph, &options, other, sizeof other, NULL));
    CHECK_BYTES(file, other, bytes);
    options.model = &model;
    options.tensors = trained;
    options.tensor_count = COUNT(trained);
    other[0] = 0;
    CHECK_OK(tensor_model_save(NULL, &options, other, sizeof other, NULL));
    CHECK_BYTES(file, other, bytes);
    CHECK_STATUS(tensor_model_save(g, &options, other, sizeof other, NULL), TENSOR_ERR_ARGUMENT);
}

static void sizes_are_exact(void) {
    size_t sizes[3] = {0};
    tensor_optimizer_options_t sgd;
    tensor_load_options_t options = options_for(TENSOR_LOAD_TRAIN);
    CHECK_OK(tensor_optimizer_options_init(&sgd, sizeof sgd));
    options.op_count--;
    options.optimizer = tensor_op_sgd;
    options.optimizer_options = &sgd;
    options.batch = 2;
    options.only = (const char *[]){"head"};
    options.only_count = 1;
    CHECK_OK(tensor_model_open(&model, v1_model, sizeof v1_model));
    CHECK_OK(tensor_model_sizes(&model, &options, NULL, 0, &sizes[0], &sizes[1], NULL));
    /* The three states and the head, each padded to 16 bytes. */
    CHECK_EQUAL(sizes[1], 32 + 32 + 80 + 48 + 16);
    CHECK_STATUS(tensor_model_sizes(&model, &options, storage, sizes[0] - 1, NULL, NULL, &sizes[2]),
                 TENSOR_ERR_GRAPH_FULL);
    CHECK_OK(tensor_model_sizes(&model, &options, storage, sizes[0], NULL, NULL, &sizes[2]));
    const tensor_status_t statuses[] = {TENSOR_ERR_GRAPH_FULL, TENSOR_ERR_BUFFER_TOO_SMALL, TENSOR_ERR_BUFFER_TOO_SMALL,
                                        TENSOR_OK};
    for (size_t i = 0; i < COUNT(statuses); i++) {
        CHECK_OK(tensor_graph_init(&graph, storage, sizes[0] - (i == 0)));
        size_t copies = sizes[1] - (i == 1), values = sizes[2] - (i == 2);
        CHECK_STATUS(tensor_model_load(&model, &options, &graph, weights, copies, arena, values), statuses[i]);
        CHECK_STATUS(tensor_graph_status(&graph), statuses[i]);
    }
}

static void more_can_be_recorded_after_a_model(void) {
    float total = 0, sum = 0;
    tensor_load_options_t options = options_for(0);
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    CHECK_OK(tensor_model_record(&model, &options, &graph, weights, sizeof weights));
    tensor_node_t summed = tensor_graph_sum(&graph, node("logits"), 0, NULL, false);
    CHECK_OK(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    bind_input("x");
    CHECK_OK(tensor_graph_run(&graph, summed, 4));
    CHECK_OK(tensor_graph_read_f32(&graph, summed, &total));
    for (int i = 0; i < 8; i++) sum += ((const float *)expected("logits").data)[i];
    CHECK_NEAR(total, sum, 1e-4);
}

static void a_failed_load_says_why_and_sticks(void) {
    tensor_load_options_t options = options_for(TENSOR_LOAD_TRAIN);
    options.op_count--;
    CHECK_STATUS(load(options), TENSOR_ERR_MISSING_OP);
    check_message("the model uses an op that this loader was not given: adam");

    options = options_for(0);
    options.device = "cpu";
    CHECK_OK(load(options));
    options.device = "abacus";
    CHECK(load(options) != TENSOR_OK && tensor_graph_status(&graph) != TENSOR_OK);

    options.device = NULL;
    tensor_load_options_t bad[] = {options, options, options, options, options, options};
    bad[0].flags = 2;
    bad[1].ops = (tensor_op_t[7]){tensor_op_all};
    bad[2].only_count = 1;
    bad[3].only = (const char *[]){NULL};
    bad[3].only_count = 1;
    bad[4].optimizer = tensor_op_sgd;
    bad[5].size = 0;
    const tensor_status_t statuses[] = {TENSOR_ERR_FLAGS, TENSOR_ERR_NULL, TENSOR_ERR_NULL, TENSOR_ERR_NULL,
                                        TENSOR_ERR_NULL, TENSOR_ERR_UNINITIALIZED};
    for (size_t i = 0; i < COUNT(bad); i++) {
        CHECK_STATUS(load(bad[i]), statuses[i]);
        CHECK_STATUS(tensor_graph_plan(&graph, arena, sizeof arena, NULL), statuses[i]);
    }
}

static tensor_status_t load_into(void *nodes, void *copies, void *values) {
    tensor_load_options_t options = options_for(TENSOR_LOAD_TRAIN);
    CHECK_OK(tensor_graph_init(&graph, nodes, sizeof storage));
    return tensor_model_load(&model, &options, &graph, copies, sizeof weights, values, sizeof arena);
}

static void buffers_must_lie_apart(void) {
    static _Alignas(TENSOR_MODEL_ALIGN) unsigned char ram[sizeof storage];
    memcpy(ram, v1_model, sizeof v1_model);
    CHECK_OK(tensor_model_open(&model, ram, sizeof ram));
    CHECK_STATUS(load_into(ram, weights, arena), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(load_into(storage, ram, arena), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(load_into(storage, weights, ram), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(load_into(storage, storage, arena), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(load_into(storage, weights, storage), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(load_into(storage, arena, arena), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(load_into(storage, NULL, arena), TENSOR_ERR_NULL);
    CHECK_OK(load_into(storage, weights, arena));
    CHECK_STATUS(tensor_model_save(&graph, NULL, ram, sizeof ram, NULL), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_model_save(&graph, NULL, arena, sizeof arena, NULL), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_model_save(&graph, NULL, storage, sizeof storage, NULL), TENSOR_ERR_OVERLAP);
    CHECK_BYTES(ram, v1_model, sizeof v1_model);
    train(4, 5);
}

static void bad_files_and_pointers_are_refused(void) {
    size_t bytes, accepted = 0;
    tensor_model_t unopened = {{0}};
    memcpy(file, v1_expected, sizeof v1_expected);
    for (size_t bit = 0; bit < 8 * sizeof v1_expected; bit++) {
        file[bit / 8] ^= 1 << bit % 8;
        accepted += tensor_model_open(&unopened, file, sizeof file) == TENSOR_OK;
        file[bit / 8] ^= 1 << bit % 8;
        accepted += tensor_model_open(&unopened, file, bit / 8) == TENSOR_OK;
    }
    CHECK_EQUAL(accepted, 0);
    CHECK_STATUS(tensor_model_bytes(&unopened, &bytes), TENSOR_ERR_UNINITIALIZED);
    CHECK_STATUS(tensor_model_open(&unopened, NULL, 24), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_model_open(NULL, file, sizeof file), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_model_save(NULL, NULL, file, sizeof file, NULL), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_model_stream(&graph, NULL, NULL, NULL), TENSOR_ERR_NULL);
    memmove(file + 4, file, sizeof v1_expected);
    CHECK_STATUS(tensor_model_open(&unopened, file + 4, sizeof v1_expected), TENSOR_ERR_MISALIGNED);
}

int main(void) {
    RUN(a_model_is_read_in_place);
    RUN(it_predicts_and_trains_on_as_pytorch_did);
    RUN(saving_gives_the_same_bytes_on_every_board);
    RUN(a_graph_recorded_here_gives_the_file_s_nodes);
    RUN(sizes_are_exact);
    RUN(more_can_be_recorded_after_a_model);
    RUN(a_failed_load_says_why_and_sticks);
    RUN(buffers_must_lie_apart);
    RUN(bad_files_and_pointers_are_refused);
    return CHECK_REPORT();
}
