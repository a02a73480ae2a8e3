/* Convolution layers: forward, then with each gradient. */
#include "wrap.h"

enum { ROOM = 64 * 25 * 5 };

static float input[ROOM], output[ROOM], weights[ROOM], biases[ROOM];

/* A layer with no height is a conv1d. The kernel is square. */
typedef struct {
    const char *name;
    size_t inputs, outputs, height, width, side, stride, padding;
    bool depthwise, channels_last;
} Shape;

static const Shape SHAPES[] = {
    {"depthwise 3x3, 64x25x5", 64, 64, 25, 5, 3, .stride = 1, .padding = 1, .depthwise = true},
    {"pointwise, 64x25x5", 64, 64, 25, 5, 1, .stride = 1},
    {"depthwise 5x5, stride 2, 30x15x13", 30, 30, 15, 13, 5, .stride = 2, .padding = 2, .depthwise = true},
    {"3x3, 8x8x8 to 16", 8, 16, 8, 8, 3, .stride = 1, .padding = 1},
    {"3x3, stride 2, 7x13x11 channels-last to 10", 7, 10, 13, 11, 3, .stride = 2, .padding = 1, .channels_last = true},
    {"1d of 5, stride 2, 6x100 channels-last to 16", 6, 16, 0, 100, 5, .stride = 2, .channels_last = true},
    {"1d of 5, stride 2, 16x48 to 32", 16, 32, 0, 48, 5, .stride = 2},
};

typedef struct {
    const Shape *shape;
    tensor_t x, weight, bias, y;
    tensor_conv_options_t options;
} Layer;

/* Taps that fall on padding count as multiply-adds. */
static void print_row(const Layer *layer, const char *pass, size_t passes) {
    size_t rank = layer->y.desc.rank, positions = element_count(rank - 2, layer->y.desc.shape + 2);
    size_t products = passes * element_count(rank, layer->weight.desc.shape) * positions;
    printf("%s, %s|products=%lu\n", layer->shape->name, pass, (unsigned long)products);
}

/* Only the operand that is a parameter gets a gradient. `y` serves as the output's. */
static void gradient(const Layer *layer, bool of_weight) {
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(16)], arena[3 * sizeof input];
    tensor_graph_t graph;
    MUST(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_node_t x = (of_weight ? tensor_graph_frozen : tensor_graph_parameter)(&graph, NULL, &layer->x);
    tensor_node_t weight = (of_weight ? tensor_graph_parameter : tensor_graph_frozen)(&graph, NULL, &layer->weight);
    tensor_node_t y = (layer->shape->height ? tensor_graph_conv2d : tensor_graph_conv1d)(&graph, x, weight, TENSOR_NO_NODE,
                                                                                         &layer->options);
    tensor_node_t entry = tensor_graph_backward(&graph, y, tensor_graph_frozen(&graph, NULL, &layer->y), false);
    tensor_graph_gradient(&graph, of_weight ? weight : x);
    MUST(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    SPAN(tensor_graph_run(&graph, entry, 1));
    print_row(layer, of_weight ? "forward and weight gradient" : "forward and input gradient", 2);
    MUST(tensor_graph_deinit(&graph));
}

static tensor_t image(const Shape *shape, float *data, size_t outer, size_t channels, size_t height, size_t width) {
    return shape->height ? WRAP(data, outer, channels, height, width) : WRAP(data, outer, channels, width);
}

static size_t positions(const Shape *shape, size_t length) {
    return (length + 2 * shape->padding - shape->side) / shape->stride + 1;
}

static void passes(const Shape *shape) {
    size_t groups = shape->depthwise ? shape->inputs : 1;
    Layer layer = {
        .shape = shape,
        .x = image(shape, input, 1, shape->inputs, shape->height, shape->width),
        .weight = image(shape, weights, shape->outputs, shape->inputs / groups, shape->side, shape->side),
        .bias = WRAP(biases, shape->outputs),
        .y = image(shape, output, 1, shape->outputs, positions(shape, shape->height), positions(shape, shape->width)),
    };
    if (shape->channels_last) {
        layer.x.desc.strides[1] = 1;
        for (size_t axis = 2; axis < layer.x.desc.rank; axis++) layer.x.desc.strides[axis] *= (ptrdiff_t)shape->inputs;
    }
    MUST(tensor_conv_options_init(&layer.options, sizeof layer.options));
    layer.options.stride[0] = layer.options.stride[1] = shape->stride;
    layer.options.padding[0] = layer.options.padding[1] = shape->padding;
    layer.options.groups = groups;
    SPAN((shape->height ? tensor_conv2d : tensor_conv1d)(&layer.x, &layer.weight, &layer.bias, &layer.options, &layer.y));
    print_row(&layer, "forward", 1);
    gradient(&layer, false);
    gradient(&layer, true);
}

int main(void) {
    fill(input, ROOM, -1, 1);
    fill(weights, ROOM, -1, 1);
    fill(biases, ROOM, -1, 1);
    for (size_t index = 0; index < sizeof SHAPES / sizeof *SHAPES; index++) passes(&SHAPES[index]);
    return 0;
}
