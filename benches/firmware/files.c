/* Opens a model of 100 KB, and keeps checkpoints of a small head on its frozen backbone. */
#include "wrap.h"
#include <string.h>

enum { LAYERS = 17, WIDTH = 38, CLASSES = 2, BLOCK = 4096, BLOCKS = 8 };

static _Alignas(TENSOR_MODEL_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(128)], file[110000], weights[2048], arena[4096];
static struct {
    float weight[WIDTH * WIDTH], bias[WIDTH];
} body[LAYERS];
static float head[CLASSES * WIDTH];
static uint8_t cells[BLOCKS * BLOCK];
static tensor_graph_t graph;

static bool flash_read(void *context, uint32_t offset, void *data, size_t bytes) {
    return memcpy(data, (uint8_t *)context + offset, bytes);
}

static bool flash_program(void *context, uint32_t offset, const void *data, size_t bytes) {
    return memcpy((uint8_t *)context + offset, data, bytes);
}

static bool flash_erase(void *context, uint32_t offset, size_t bytes) {
    return memset((uint8_t *)context + offset, 0xff, bytes);
}

static size_t save_model(void) {
    static char names[LAYERS][2][24];
    size_t bytes;
    tensor_optimizer_options_t options;
    tensor_t trained = WRAP(head, CLASSES, WIDTH);
    MUST(tensor_optimizer_options_init(&options, sizeof options));
    MUST(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_node_t x = tensor_graph_input(&graph, "x", TENSOR_F32, 2, (size_t[]){1, WIDTH});
    tensor_node_t labels = tensor_graph_input(&graph, "labels", TENSOR_U8, 1, (size_t[]){1});
    for (int layer = 0; layer < LAYERS; layer++) {
        tensor_t weight = WRAP(body[layer].weight, WIDTH, WIDTH), bias = WRAP(body[layer].bias, WIDTH);
        sprintf(names[layer][0], "body.%d.weight", layer);
        sprintf(names[layer][1], "body.%d.bias", layer);
        tensor_node_t w = tensor_graph_frozen(&graph, names[layer][0], &weight);
        tensor_node_t b = tensor_graph_frozen(&graph, names[layer][1], &bias);
        x = tensor_graph_relu(&graph, tensor_graph_linear(&graph, x, w, b));
    }
    x = tensor_graph_linear(&graph, x, tensor_graph_parameter(&graph, "head", &trained), TENSOR_NO_NODE);
    tensor_graph_sgd(&graph, tensor_graph_cross_entropy(&graph, x, labels), &options);
    MUST(tensor_model_save(&graph, NULL, file, sizeof file, &bytes));
    return bytes;
}

int main(void) {
    tensor_model_t model;
    size_t bytes = save_model();
    SPAN(tensor_model_open(&model, file, bytes));
    printf("open a 100 KB model|bytes=%lu\n", (unsigned long)bytes);

    tensor_load_options_t options;
    MUST(tensor_load_options_init(&options, sizeof options));
    options.ops = (tensor_op_t[]){tensor_op_linear, tensor_op_relu, tensor_op_cross_entropy, tensor_op_sgd};
    options.op_count = 4;
    options.flags = TENSOR_LOAD_TRAIN;
    MUST(tensor_graph_init(&graph, storage, sizeof storage));
    MUST(tensor_model_load(&model, &options, &graph, weights, sizeof weights, arena, sizeof arena));

    tensor_flash_t flash;
    MUST(tensor_flash_init(&flash, sizeof flash));
    flash.context = cells;
    flash.read = flash_read;
    flash.program = flash_program;
    flash.erase = flash_erase;
    flash.bytes = sizeof cells;
    /* Part-way through the second lap, where finding the newest costs the most. */
    for (int save = 0; save < BLOCKS + 2; save++) MUST(tensor_checkpoint_save(&flash, &graph, NULL, 0));
    SPAN(tensor_checkpoint_save(&flash, &graph, NULL, 0));
    printf("save a checkpoint beside 100 KB of frozen weights|bytes=%lu\n", (unsigned long)sizeof body);
    SPAN(tensor_checkpoint_restore(&flash, &graph, NULL, 0, NULL));
    printf("restore a checkpoint beside 100 KB of frozen weights|bytes=%lu\n", (unsigned long)sizeof body);
    return 0;
}
