/* The two networks, for the benchmarks and the size images. Recording errors stick, so callers check once. */
#ifndef NETWORKS_H
#define NETWORKS_H

#include <baretensor.h>

/* Only a network that is to be saved needs names. */
#ifndef NAMED
#define NAMED(name) NULL
#endif

enum { PIXELS = 64, CLASSES = 10, MOST_WEIGHTS = 4096 };

typedef struct {
    tensor_graph_t graph;
    float weights[MOST_WEIGHTS];
    size_t weights_used, image_rank;
    tensor_node_t images, labels, logits;
} Network;

/* Takes the next of the network's weights, with the values that they have. */
static inline tensor_node_t parameter(Network *network, size_t rank, const size_t *shape) {
    tensor_t tensor;
    size_t count = 1, room = (MOST_WEIGHTS - network->weights_used) * sizeof(float);
    if (tensor_wrap(&tensor, network->weights + network->weights_used, room, TENSOR_F32, rank, shape, NULL, 0)) {
        return TENSOR_NO_NODE;
    }
    for (size_t axis = 0; axis < rank; axis++) count *= shape[axis];
    network->weights_used += count;
    return tensor_graph_parameter(&network->graph, NAMED(parameter_name(rank)), &tensor);
}

static inline tensor_node_t linear(Network *network, tensor_node_t x, size_t inputs, size_t outputs) {
    tensor_node_t weight = parameter(network, 2, (size_t[]){outputs, inputs});
    return tensor_graph_linear(&network->graph, x, weight, parameter(network, 1, &outputs));
}

static inline tensor_node_t padded_3x3(Network *network, tensor_node_t x, size_t inputs, size_t outputs) {
    tensor_conv_options_t options;
    tensor_conv_options_init(&options, sizeof options);
    options.padding[0] = options.padding[1] = 1;
    tensor_node_t weight = parameter(network, 4, (size_t[]){outputs, inputs, 3, 3});
    return tensor_graph_conv2d(&network->graph, x, weight, parameter(network, 1, &outputs), &options);
}

static inline void record_mlp(Network *network, size_t batch) {
    tensor_graph_t *graph = &network->graph;
    network->image_rank = 2;
    network->images = tensor_graph_input(graph, NAMED("x"), TENSOR_F32, 2, (size_t[]){batch, PIXELS});
    tensor_node_t hidden = tensor_graph_relu(graph, linear(network, network->images, PIXELS, 32));
    network->logits = linear(network, hidden, 32, CLASSES);
}

static inline void record_cnn(Network *network, size_t batch) {
    tensor_graph_t *graph = &network->graph;
    network->image_rank = 4;
    network->images = tensor_graph_input(graph, NAMED("x"), TENSOR_F32, 4, (size_t[]){batch, 1, 8, 8});
    tensor_node_t x = tensor_graph_relu(graph, padded_3x3(network, network->images, 1, 8));
    x = tensor_graph_relu(graph, padded_3x3(network, x, 8, 16));
    x = tensor_graph_max_pool2d(graph, x, (size_t[]){2, 2}, NULL, NULL);
    x = tensor_graph_reshape(graph, x, 2, (ptrdiff_t[]){(ptrdiff_t)batch, 256});
    network->logits = linear(network, x, 256, CLASSES);
}

typedef tensor_node_t Optimizer(tensor_graph_t *, tensor_node_t loss, const tensor_optimizer_options_t *);

/* Adds the loss and the optimiser, and returns the step. */
static inline tensor_node_t record_training(Network *network, size_t batch, Optimizer *optimizer) {
    tensor_graph_t *graph = &network->graph;
    tensor_optimizer_options_t options;
    tensor_optimizer_options_init(&options, sizeof options);
    network->labels = tensor_graph_input(graph, NAMED("labels"), TENSOR_U8, 1, &batch);
    return optimizer(graph, tensor_graph_cross_entropy(graph, network->logits, network->labels), &options);
}

static inline tensor_status_t bind_input(Network *network, tensor_node_t input, void *data, size_t bytes,
                                         tensor_dtype_t dtype, size_t rank, const size_t *shape) {
    tensor_t tensor;
    tensor_status_t status = tensor_wrap(&tensor, data, bytes, dtype, rank, shape, NULL, 0);
    return status ? status : tensor_graph_bind(&network->graph, input, &tensor);
}

static inline tensor_status_t bind_images(Network *network, float *pixels, size_t batch) {
    size_t shape[] = {batch, network->image_rank == 2 ? PIXELS : 1, 8, 8}, bytes = batch * PIXELS * sizeof *pixels;
    return bind_input(network, network->images, pixels, bytes, TENSOR_F32, network->image_rank, shape);
}

static inline tensor_status_t bind_labels(Network *network, uint8_t *labels, size_t batch) {
    return bind_input(network, network->labels, labels, batch, TENSOR_U8, 1, &batch);
}

#endif
