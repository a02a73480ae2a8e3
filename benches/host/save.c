/* Saves one of the training workloads as a model file, for the compiler: save mlp|cnn sgd|adam BATCH FILE */
#include <stddef.h>
#include <string.h>

static const char *parameter_name(size_t rank);
#define NAMED(name) name

#include "../firmware/workload.h"

/* A layer's weight comes first, and then its bias, which has rank 1. */
static const char *parameter_name(size_t rank) {
    static char names[8][16];
    static int count;
    snprintf(names[count], sizeof *names, "layer%c.%s", '1' + count / 2, rank == 1 ? "bias" : "weight");
    return names[count++];
}

static bool write_to(void *file, const void *data, size_t bytes) { return fwrite(data, 1, bytes, file) == bytes; }

int main(int count, char **arguments) {
    static Network network;
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(64)];
    MUST(count != 5);
    MUST(tensor_graph_init(&network.graph, storage, sizeof storage));
    record_workload(&network, strcmp(arguments[1], "cnn") ? record_mlp : record_cnn,
                    strcmp(arguments[2], "adam") ? tensor_graph_sgd : tensor_graph_adam, (size_t)atoi(arguments[3]));
    tensor_graph_output(&network.graph, "logits", network.logits);
    FILE *file = fopen(arguments[4], "wb");
    MUST(!file);
    MUST(tensor_model_stream(&network.graph, NULL, write_to, file));
    return fclose(file);
}
