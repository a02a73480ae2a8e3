/*
 * Trains a 64-32-10 network on handwritten digits, from random weights, with no heap.
 * `make demo` runs it on an emulated Cortex-M4, and `make demo BOARD=host` on this computer.
 */
#include <baretensor.h>
#include <stdio.h>
#include <stdlib.h>

#include "digits_data.h"

enum { SIDE = 8, PIXELS = SIDE * SIDE, HIDDEN = 32, CLASSES = 10, BATCH = 16, SEED = 1 };
#define LEARNING_RATE 0.01f
#ifndef EPOCHS
#define EPOCHS 10
#define REQUIRED_PERCENT 95
#endif

/* All the RAM that training takes, apart from the stack. The library has none of its own. */
static struct {
    float hidden_weight[HIDDEN][PIXELS], hidden_bias[HIDDEN];
    float output_weight[CLASSES][HIDDEN], output_bias[CLASSES];
} weights;

static struct {
    float images[BATCH][SIDE][SIDE];
    int32_t labels[BATCH];
} batch;

/* tensor_graph_storage_bytes and tensor_graph_arena_bytes tell how large these two buffers must be. */
static _Alignas(TENSOR_ARENA_ALIGN) uint8_t node_storage[TENSOR_GRAPH_STORAGE_BYTES(24)];
static _Alignas(TENSOR_ARENA_ALIGN) uint8_t arena[30 * 1024];

static tensor_graph_t graph;
static uint16_t training_order[TRAINING_COUNT];
static tensor_random_t generator;

/* The nodes that are used after recording. */
typedef struct {
    tensor_node_t images, labels, logits, loss, step;
} network_t;

static void must(tensor_status_t status) {
    if (status == TENSOR_OK) return;
    char detail[160] = "";
    tensor_graph_error_message(&graph, detail, sizeof detail, NULL);
    printf("error: %s\ngraph: %s\n", tensor_status_message(status), detail);
    exit(EXIT_FAILURE);
}

/* Gives a layer random weights, and records it. The optimiser trains them where they lie. */
static tensor_node_t linear_layer(tensor_node_t x, size_t inputs, size_t outputs, void *weight_data, void *bias_data) {
    tensor_t weight, bias;
    must(tensor_create(&weight, weight_data, outputs * inputs * sizeof(float), TENSOR_F32, 2,
                       (size_t[]){outputs, inputs}, NULL, 0));
    must(tensor_create(&bias, bias_data, outputs * sizeof(float), TENSOR_F32, 1, &outputs, NULL, 0));
    must(tensor_random_layer(&generator, &weight, &bias));
    tensor_node_t weight_node = tensor_graph_parameter(&graph, NULL, &weight);
    tensor_node_t bias_node = tensor_graph_parameter(&graph, NULL, &bias);
    return tensor_graph_linear(&graph, x, weight_node, bias_node);
}

/* Recording needs no checks along the way: the first error sticks, and planning reports it. */
static network_t record_network(void) {
    network_t net;
    must(tensor_graph_init(&graph, node_storage, sizeof node_storage));
    net.images = tensor_graph_input(&graph, "images", TENSOR_F32, 3, (size_t[]){BATCH, SIDE, SIDE});
    net.labels = tensor_graph_input(&graph, "labels", TENSOR_I32, 1, (size_t[]){BATCH});

    tensor_node_t x = tensor_graph_reshape(&graph, net.images, 2, (ptrdiff_t[]){BATCH, -1});
    x = tensor_graph_relu(&graph, linear_layer(x, PIXELS, HIDDEN, weights.hidden_weight, weights.hidden_bias));
    x = linear_layer(x, HIDDEN, CLASSES, weights.output_weight, weights.output_bias);
    net.logits = tensor_graph_output(&graph, "logits", x);
    net.loss = tensor_graph_cross_entropy(&graph, net.logits, net.labels);

    tensor_optimizer_options_t options;
    must(tensor_optimizer_options_init(&options, sizeof options));
    options.learning_rate = LEARNING_RATE;
    net.step = tensor_graph_adam(&graph, net.loss, &options);

    must(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    return net;
}

static void bind_batch(const network_t *net) {
    tensor_t images, labels;
    must(tensor_wrap(&images, batch.images, sizeof batch.images, TENSOR_F32, 3, (size_t[]){BATCH, SIDE, SIDE}, NULL, 0));
    must(tensor_wrap(&labels, batch.labels, sizeof batch.labels, TENSOR_I32, 1, (size_t[]){BATCH}, NULL, 0));
    must(tensor_graph_bind(&graph, net->images, &images));
    must(tensor_graph_bind(&graph, net->labels, &labels));
}

/* Copies an image from flash into the batch, with its pixels scaled to between 0 and 1. */
static void load_sample(size_t slot, const digit_t *digit) {
    for (size_t row = 0; row < SIDE; row++) {
        for (size_t column = 0; column < SIDE; column++) {
            batch.images[slot][row][column] = digit->pixels[row][column] * (1.0f / 16);
        }
    }
    batch.labels[slot] = digit->label;
}

static void shuffle_training_order(void) {
    for (uint32_t index = 0; index < TRAINING_COUNT; index++) {
        uint32_t other;
        must(tensor_random_below(&generator, index + 1, &other));
        training_order[index] = training_order[other];
        training_order[other] = (uint16_t)index;
    }
}

static size_t batch_size(size_t samples_left) { return samples_left < BATCH ? samples_left : BATCH; }

/* Returns the mean loss. */
static float train_one_epoch(const network_t *net) {
    float total = 0;
    shuffle_training_order();
    for (size_t first = 0; first < TRAINING_COUNT; first += BATCH) {
        size_t count = batch_size(TRAINING_COUNT - first);
        for (size_t slot = 0; slot < count; slot++) load_sample(slot, &training_digits[training_order[first + slot]]);
        float loss;
        must(tensor_graph_run(&graph, net->step, count));
        must(tensor_graph_read_f32(&graph, net->loss, &loss));
        total += loss * (float)count;
    }
    return total / TRAINING_COUNT;
}

/* Runs the same graph only as far as the logits, on images that training never saw. */
static unsigned count_correct(const network_t *net) {
    unsigned correct = 0;
    for (size_t first = 0; first < HELD_OUT_COUNT; first += BATCH) {
        size_t count = batch_size(HELD_OUT_COUNT - first);
        for (size_t slot = 0; slot < count; slot++) load_sample(slot, &held_out_digits[first + slot]);
        int32_t guesses[BATCH];
        tensor_t logits, guess_tensor;
        must(tensor_graph_run(&graph, net->logits, count));
        must(tensor_graph_read(&graph, net->logits, &logits));
        must(tensor_wrap(&guess_tensor, guesses, sizeof guesses, TENSOR_I32, 1, &count, NULL, 0));
        must(tensor_argmax_f32(&logits, 1, &guess_tensor));
        for (size_t slot = 0; slot < count; slot++) correct += guesses[slot] == batch.labels[slot];
    }
    return correct;
}

static void print_ram(void) {
    unsigned graph_bytes = sizeof graph + sizeof node_storage;
    unsigned data_bytes = sizeof batch + sizeof training_order + sizeof generator;
    printf("RAM used: %u bytes, no heap (weights %u, arena %u, graph %u, batch and shuffling %u)\n",
           (unsigned)(sizeof weights + sizeof arena) + graph_bytes + data_bytes, (unsigned)sizeof weights,
           (unsigned)sizeof arena, graph_bytes, data_bytes);
}

/* FNV-1a. Boards that print the same hash have computed the same bits. */
static unsigned long long hash_of_weights(void) {
    const uint8_t *bytes = (const uint8_t *)&weights;
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t index = 0; index < sizeof weights; index++) hash = (hash ^ bytes[index]) * 0x100000001b3u;
    return hash;
}

int main(void) {
    must(tensor_random_init(&generator, SEED));
    network_t net = record_network();
    bind_batch(&net);

    printf("Training %d-%d-%d on %d images of handwritten digits\n", PIXELS, HIDDEN, CLASSES, TRAINING_COUNT);
    for (int epoch = 1; epoch <= EPOCHS; epoch++) printf("epoch %2d: loss %.4f\n", epoch, train_one_epoch(&net));

    unsigned correct = count_correct(&net);
    printf("held-out accuracy: %.1f%% (%u of %d)\n", 100.0 * correct / HELD_OUT_COUNT, correct, HELD_OUT_COUNT);
    print_ram();
    printf("hash of the weights: %016llx\n", hash_of_weights());

    must(tensor_graph_deinit(&graph));
    return 100 * correct >= REQUIRED_PERCENT * HELD_OUT_COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
