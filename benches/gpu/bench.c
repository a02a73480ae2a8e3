/* Usage: bench DEVICE SIDE. Prints "ROW|MICROSECONDS" for each row that compare.py knows. */
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "../firmware/workload.h"

enum { SAMPLES = 10, RUNS_A_SAMPLE = 10 };

static const char *device;
static Network network;
static tensor_graph_t *const graph = &network.graph;
static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(64)];

static void must_run(tensor_status_t status) {
    char message[1024];
    if (status == TENSOR_OK) return;
    MUST(tensor_graph_error_message(graph, message, sizeof message, NULL));
    fprintf(stderr, "bench: %s\n", message);
    exit(1);
}

static double microseconds(void) {
    struct timespec now;
    MUST(clock_gettime(CLOCK_MONOTONIC, &now));
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Returns the arena, for `measure` to free. */
static void *place(void) {
    size_t bytes;
    must_run(tensor_graph_arena_bytes(graph, &bytes));
    void *arena = aligned_alloc(TENSOR_ARENA_ALIGN, bytes);
    must_run(tensor_graph_plan(graph, arena, bytes, NULL));
    must_run(tensor_graph_set_device(graph, device));
    return arena;
}

/* Each run waits for its result. The first sample, which compiles the kernels, never wins. */
static void measure(const char *name, tensor_node_t entry, size_t batch, void *arena) {
    double best = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        double start = microseconds();
        for (int run = 0; run < RUNS_A_SAMPLE; run++) must_run(tensor_graph_run(graph, entry, batch));
        double each = (microseconds() - start) / RUNS_A_SAMPLE;
        if (sample == 0 || each < best) best = each;
    }
    printf("%s|%f\n", name, best);
    MUST(tensor_graph_deinit(graph));
    free(arena);
}

static void training(const char *name, void (*record)(Network *, size_t), Optimizer *optimizer, size_t batch) {
    MUST(tensor_graph_init(graph, storage, sizeof storage));
    tensor_node_t step = record_workload(&network, record, optimizer, batch);
    void *arena = place();
    bind_workload(&network, batch);
    measure(name, step, batch, arena);
}

static tensor_node_t product(tensor_node_t x) {
    return tensor_graph_matmul(graph, tensor_graph_select(graph, x, 0, 0), tensor_graph_select(graph, x, 0, 1));
}

static tensor_node_t dense_copy(tensor_node_t x) { return tensor_graph_cast(graph, x); }

static tensor_node_t transposed_copy(tensor_node_t x) { return dense_copy(tensor_graph_transpose(graph, x, 1, 2)); }

static tensor_node_t permuted_copy(tensor_node_t x) { return dense_copy(tensor_graph_transpose(graph, x, 0, 1)); }

/* The operand, four square matrices, stays on the device. So does the result, but for one element. */
static void kernel(const char *name, tensor_node_t (*record)(tensor_node_t), const tensor_t *operand) {
    MUST(tensor_graph_init(graph, storage, sizeof storage));
    tensor_node_t result = record(tensor_graph_frozen(graph, NULL, operand));
    tensor_node_t first = tensor_graph_select(graph, tensor_graph_reshape(graph, result, 1, (ptrdiff_t[]){-1}), 0, 0);
    measure(name, first, 1, place());
}

int main(int count, char **arguments) {
    size_t side = count == 3 ? strtoul(arguments[2], NULL, 10) : 0, length = 4 * side * side;
    if (side == 0) {
        fputs("usage: bench DEVICE SIDE\n", stderr);
        return 2;
    }
    device = arguments[1];
    float *values = malloc(length * sizeof *values);
    tensor_t operand;
    MUST(tensor_wrap(&operand, values, length * sizeof *values, TENSOR_F32, 3, (size_t[]){4, side, side}, NULL, 0));
    fill(values, length, -1, 1);
    kernel("matmul", product, &operand);
    kernel("dense copy", dense_copy, &operand);
    kernel("transposed copy", transposed_copy, &operand);
    kernel("permuted copy", permuted_copy, &operand);
    free(values);
    training("MLP, SGD, batch 16", record_mlp, tensor_graph_sgd, 16);
    training("MLP, Adam, batch 16", record_mlp, tensor_graph_adam, 16);
    training("CNN, Adam, batch 8", record_cnn, tensor_graph_adam, 8);
    return 0;
}
