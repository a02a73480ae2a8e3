/* Saves a recurrent layer with a head on its last step, for the compiler: save-recurrent gru|lstm out|state FILE */
#include <baretensor.h>
#include <string.h>

#include "../firmware/recurrent.h"

static tensor_graph_t graph;

static tensor_node_t parameter(const char *name, size_t rows, size_t columns) {
    static float weights[8192], *next = weights;
    size_t count = rows * (columns ? columns : 1);
    tensor_t tensor;
    fill(next, count, -0.177f, 0.177f);
    MUST(tensor_wrap(&tensor, next, count * sizeof *next, TENSOR_F32, columns ? 2 : 1, (size_t[]){rows, columns}, NULL, 0));
    next += count;
    return tensor_graph_parameter(&graph, name, &tensor);
}

static bool write_to(void *file, const void *data, size_t bytes) { return fwrite(data, 1, bytes, file) == bytes; }

int main(int count, char **arguments) {
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(64)];
    MUST(count != 4);
    MUST(tensor_graph_init(&graph, storage, sizeof storage));
    bool is_gru = strcmp(arguments[1], "gru") == 0;
    size_t rows = (is_gru ? 3 : 4) * UNITS;
    tensor_node_t x = tensor_graph_input(&graph, "x", TENSOR_F32, 3, (size_t[]){1, STEPS, FEATURES}), none = TENSOR_NO_NODE;
    tensor_node_t weight_ih = parameter("rnn.weight_ih", rows, FEATURES), weight_hh = parameter("rnn.weight_hh", rows, UNITS);
    tensor_node_t bias_ih = parameter("rnn.bias_ih", rows, 0), bias_hh = parameter("rnn.bias_hh", rows, 0);
    tensor_node_t out = is_gru ? tensor_graph_gru(&graph, x, weight_ih, weight_hh, bias_ih, bias_hh, none, false, false, false)
                               : tensor_graph_lstm(&graph, x, weight_ih, weight_hh, bias_ih, bias_hh, none, none, false, false);
    /* PyTorch's out[:, -1], or its h_n[-1]. */
    tensor_node_t last = strcmp(arguments[2], "out") ? tensor_graph_last_hidden(&graph, out) : tensor_graph_select(&graph, out, 1, -1);
    tensor_node_t weight = parameter("head.weight", CLASSES, UNITS), bias = parameter("head.bias", CLASSES, 0);
    tensor_node_t logits = tensor_graph_output(&graph, "logits", tensor_graph_linear(&graph, last, weight, bias));
    tensor_node_t labels = tensor_graph_input(&graph, "labels", TENSOR_U8, 1, (size_t[]){1});
    tensor_optimizer_options_t options;
    tensor_optimizer_options_init(&options, sizeof options);
    tensor_graph_sgd(&graph, tensor_graph_cross_entropy(&graph, logits, labels), &options);
    FILE *file = fopen(arguments[3], "wb");
    MUST(!file);
    MUST(tensor_model_stream(&graph, NULL, write_to, file));
    return fclose(file);
}
