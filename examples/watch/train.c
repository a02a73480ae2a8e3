/* The desk's half: trains the network from random weights, and saves it with its loss and optimiser. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "learner.h"
#include "must.h"

#define USAGE "train [--device NAME] [--epochs COUNT] [--seed NUMBER] MODEL.btm PERSON.btm..."
#define LEARNING_RATE 0.003f
enum { BATCH = 32, EPOCHS = 10, MOST_PEOPLE = 100 };

static tensor_graph_t graph;
static tensor_random_t generator;

static _Noreturn void fail(const char *subject, const char *cause) {
    printf("error: %s: %s\n", subject, cause);
    exit(EXIT_FAILURE);
}

/* Memory that lasts as long as the program. */
static void *allocate(size_t bytes) {
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t pool[64 << 20];
    static size_t used;
    if (bytes > sizeof pool - used) fail("the trainer", "out of memory");
    void *memory = pool + used;
    used += (bytes + TENSOR_ARENA_ALIGN - 1) / TENSOR_ARENA_ALIGN * TENSOR_ARENA_ALIGN;
    return memory;
}

static tensor_t new_tensor(size_t rank, const size_t *shape) {
    tensor_t tensor;
    size_t bytes;
    must(tensor_required_bytes(TENSOR_F32, rank, shape, NULL, 0, &bytes));
    must(tensor_create(&tensor, allocate(bytes), bytes, TENSOR_F32, rank, shape, NULL, 0));
    return tensor;
}

typedef struct {
    tensor_node_t weight, bias;
} layer_t;

/* A layer's parameters, with random values. `shape` is the weight's, and starts with the outputs. */
static layer_t new_layer(const char *weight_name, const char *bias_name, size_t rank, const size_t *shape) {
    tensor_t weight = new_tensor(rank, shape), bias = new_tensor(1, shape);
    must(tensor_random_layer(&generator, &weight, &bias));
    layer_t layer;
    layer.weight = tensor_graph_parameter(&graph, weight_name, &weight);
    layer.bias = tensor_graph_parameter(&graph, bias_name, &bias);
    return layer;
}

/* Recording needs no checks along the way: the first error sticks, and planning reports it. */
static void record_network(void) {
    must(tensor_graph_init(&graph, allocate(TENSOR_GRAPH_STORAGE_BYTES(64)), TENSOR_GRAPH_STORAGE_BYTES(64)));
    tensor_node_t x = tensor_graph_input(&graph, "windows", TENSOR_F32, 3, (size_t[]){BATCH, CHANNELS, WINDOW});
    tensor_node_t exercises = tensor_graph_input(&graph, "exercises", TENSOR_I32, 1, (size_t[]){BATCH});

    layer_t conv1 = new_layer("conv1.weight", "conv1.bias", 3, (size_t[]){16, CHANNELS, 5});
    layer_t conv2 = new_layer("conv2.weight", "conv2.bias", 3, (size_t[]){32, 16, 5});
    layer_t head = new_layer("head.weight", "head.bias", 2, (size_t[]){EXERCISES, 32});
    tensor_conv_options_t halving;
    must(tensor_conv_options_init(&halving, sizeof halving));
    halving.stride[0] = 2;

    x = tensor_graph_relu(&graph, tensor_graph_conv1d(&graph, x, conv1.weight, conv1.bias, &halving));
    x = tensor_graph_relu(&graph, tensor_graph_conv1d(&graph, x, conv2.weight, conv2.bias, &halving));
    x = tensor_graph_mean(&graph, x, 1, (int32_t[]){-1}, false); /* over time */
    x = tensor_graph_output(&graph, "logits", tensor_graph_linear(&graph, x, head.weight, head.bias));

    tensor_optimizer_options_t options;
    must(tensor_optimizer_options_init(&options, sizeof options));
    options.learning_rate = LEARNING_RATE;
    tensor_graph_adam(&graph, tensor_graph_cross_entropy(&graph, x, exercises), &options);

    size_t arena_bytes;
    must_graph(&graph, tensor_graph_arena_bytes(&graph, &arena_bytes));
    must_graph(&graph, tensor_graph_plan(&graph, allocate(arena_bytes), arena_bytes, NULL));
}

static void read_person(const char *path, person_t *person) {
    struct stat about;
    FILE *file = fopen(path, "rb");
    if (!file || stat(path, &about) != 0) fail(path, strerror(errno));
    void *contents = allocate((size_t)about.st_size);
    size_t bytes = fread(contents, 1, (size_t)about.st_size, file);
    if (ferror(file) || fclose(file) != 0) fail(path, strerror(errno));
    tensor_status_t status = view_recordings(person, contents, bytes, WHOLE);
    if (status != TENSOR_OK) fail(path, tensor_status_message(status));
}

/* Each watch starts its own optimiser afresh, so the moments stay behind. */
static void save_model(const char *path) {
    tensor_save_options_t options;
    must(tensor_save_options_init(&options, sizeof options));
    options.flags = TENSOR_SAVE_NO_OPTIMIZER_STATE;
    size_t bytes;
    must_graph(&graph, tensor_model_save(&graph, &options, NULL, 0, &bytes));
    void *contents = allocate(bytes);
    must_graph(&graph, tensor_model_save(&graph, &options, contents, bytes, NULL));

    FILE *file = fopen(path, "wb");
    if (!file || fwrite(contents, 1, bytes, file) != bytes || fclose(file) != 0) fail(path, strerror(errno));
}

int main(int argc, char **argv) {
    const char *device = "cpu";
    int epochs = EPOCHS, seed = 1;
    for (argc--, argv++; argc >= 2; argc -= 2, argv += 2) {
        if (strcmp(argv[0], "--device") == 0) device = argv[1];
        else if (strcmp(argv[0], "--epochs") == 0) epochs = atoi(argv[1]);
        else if (strcmp(argv[0], "--seed") == 0) seed = atoi(argv[1]);
        else break;
    }
    if (argc < 2 || argc > 1 + MOST_PEOPLE || argv[0][0] == '-' || epochs < 1) fail("usage", USAGE);

    static person_t people[MOST_PEOPLE];
    static uint16_t order[UINT16_MAX];
    size_t people_count = (size_t)argc - 1;
    for (size_t index = 0; index < people_count; index++) read_person(argv[1 + index], &people[index]);
    size_t count = count_windows(people, people_count);
    if (count > UINT16_MAX) fail("the recordings", "more than 65,535 windows");

    must(tensor_random_init(&generator, (uint32_t)seed));
    record_network();
    /* This is the only line that a GPU needs. */
    must_graph(&graph, tensor_graph_set_device(&graph, device));

    static float windows[BATCH][CHANNELS][WINDOW];
    static int32_t exercises[BATCH];
    learner_t learner;
    learner_init(&learner, &graph, BATCH, windows, exercises);

    char device_name[64];
    must(tensor_graph_device_name(&graph, device_name, sizeof device_name, NULL));
    printf("training on %s: %zu windows of %zu people\n", device_name, count, people_count);
    for (int epoch = 1; epoch <= epochs; epoch++) {
        printf("epoch %2d: loss %.4f\n", epoch, train_one_epoch(&learner, people, order, count, (uint32_t)epoch));
        fflush(stdout);
    }
    save_model(argv[0]);
    must(tensor_graph_deinit(&graph));
}
