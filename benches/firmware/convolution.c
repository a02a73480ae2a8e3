/* The two halves of a depthwise-separable block on 64 channels of 25x5: forward, then with each gradient. */
#include "wrap.h"

enum { CHANNELS = 64, HEIGHT = 25, WIDTH = 5, ELEMENTS = CHANNELS * HEIGHT * WIDTH };

static float input[ELEMENTS], output[ELEMENTS], weights[CHANNELS * CHANNELS], biases[CHANNELS];

typedef struct {
    const char *name;
    tensor_t x, weight, bias, y;
    tensor_conv_options_t options;
} Layer;

/* Taps that fall on padding count as multiply-adds. */
static void print_row(const Layer *layer, const char *pass, size_t passes) {
    size_t products = passes * element_count(4, layer->weight.desc.shape) * HEIGHT * WIDTH;
    printf("%s, 64x25x5, %s|products=%lu\n", layer->name, pass, (unsigned long)products);
}

/* Only the operand that is a parameter gets a gradient. `y` serves as the output's. */
static void gradient(const Layer *layer, bool of_weight) {
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(16)], arena[3 * sizeof input];
    tensor_graph_t graph;
    MUST(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_node_t x = (of_weight ? tensor_graph_frozen : tensor_graph_parameter)(&graph, NULL, &layer->x);
    tensor_node_t weight = (of_weight ? tensor_graph_parameter : tensor_graph_frozen)(&graph, NULL, &layer->weight);
    tensor_node_t y = tensor_graph_conv2d(&graph, x, weight, TENSOR_NO_NODE, &layer->options);
    tensor_node_t entry = tensor_graph_backward(&graph, y, tensor_graph_frozen(&graph, NULL, &layer->y), false);
    tensor_graph_gradient(&graph, of_weight ? weight : x);
    MUST(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    SPAN(tensor_graph_run(&graph, entry, 1));
    print_row(layer, of_weight ? "forward and weight gradient" : "forward and input gradient", 2);
    MUST(tensor_graph_deinit(&graph));
}

static void passes(const char *name, size_t side, size_t groups) {
    Layer layer = {
        .name = name,
        .x = WRAP(input, 1, CHANNELS, HEIGHT, WIDTH),
        .weight = WRAP(weights, CHANNELS, CHANNELS / groups, side, side),
        .bias = WRAP(biases, CHANNELS),
        .y = WRAP(output, 1, CHANNELS, HEIGHT, WIDTH),
    };
    MUST(tensor_conv_options_init(&layer.options, sizeof layer.options));
    layer.options.padding[0] = layer.options.padding[1] = side / 2;
    layer.options.groups = groups;
    SPAN(tensor_conv2d(&layer.x, &layer.weight, &layer.bias, &layer.options, &layer.y));
    print_row(&layer, "forward", 1);
    gradient(&layer, false);
    gradient(&layer, true);
}

int main(void) {
    fill(input, ELEMENTS, -1, 1);
    fill(weights, CHANNELS * CHANNELS, -1, 1);
    fill(biases, CHANNELS, -1, 1);
    passes("depthwise 3x3", 3, CHANNELS);
    passes("pointwise", 1, 1);
    return 0;
}
