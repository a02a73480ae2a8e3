/* Trains on the best GPU. `make check-gpu-c` runs it under LeakSanitizer. */
#include <stdlib.h>

#include "gpu_model.h"

static model_t on_cpu, on_gpu;
static char devices[4096];

/*
 * Keeps drivers loaded. What a driver holds in its globals, as Mesa does on AMD processors, would look leaked once
 * they were unmapped. Unlike a suppression, this hides nothing that is out of reach.
 */
int dlclose(void *library) {
    (void)library;
    return 0;
}

static void learns_what_the_cpu_learns(void) {
    char name[32];
    model_init(&on_cpu);
    model_init(&on_gpu);
    CHECK_OK(tensor_graph_set_device(&on_gpu.graph, "gpu"));
    CHECK_OK(tensor_graph_device_name(&on_gpu.graph, name, sizeof name, NULL));
    CHECK(strcmp(name, "cpu") != 0 && strstr(devices, name));

    float first = model_train(&on_gpu, 1), last = model_train(&on_gpu, 29);
    CHECK(last < first / 4);
    CHECK_NEAR(last, model_train(&on_cpu, 30), 1e-4);
    on_gpu.labels[3] = CLASSES;
    CHECK_STATUS(tensor_graph_run(&on_gpu.graph, on_gpu.step, BATCH), TENSOR_ERR_LABEL);
    CHECK_OK(tensor_graph_download(&on_gpu.graph));
    for (size_t at = 0; at < CLASSES * HIDDEN; at++) {
        CHECK_NEAR(on_gpu.weights.second[at / HIDDEN][at % HIDDEN], on_cpu.weights.second[at / HIDDEN][at % HIDDEN],
                   1e-3);
    }
    CHECK_OK(tensor_graph_deinit(&on_cpu.graph));
    CHECK_OK(tensor_graph_deinit(&on_gpu.graph));
    /* A stale pointer in there would hide a leak. */
    memset(&on_gpu, 0, sizeof on_gpu);
}

static bool scalar_shape(void *context, size_t count, const tensor_desc_t *inputs, size_t *rank, size_t *lengths) {
    (void)context, (void)count, (void)inputs, (void)lengths;
    *rank = 0;
    return true;
}

static bool copy_forward(void *context, size_t count, const tensor_t *inputs, const tensor_t *out) {
    (void)context, (void)count;
    return tensor_copy(&inputs[0], out) == TENSOR_OK;
}

static void a_signal_op_is_refused_by_name(void) {
    tensor_graph_t *graph = &on_gpu.graph;
    CHECK_OK(tensor_graph_init(graph, on_gpu.storage, sizeof on_gpu.storage));
    tensor_graph_rfft(graph, tensor_graph_input(graph, "x", TENSOR_F32, 2, (size_t[]){1, 16}), TENSOR_NO_NODE);
    CHECK_OK(tensor_graph_plan(graph, on_gpu.arena, sizeof on_gpu.arena, NULL));
    CHECK_STATUS(tensor_graph_set_device(graph, "gpu"), TENSOR_ERR_DEVICE_UNSUPPORTED);
    CHECK(error_mentions(graph, "node 1 (rfft"));
    CHECK_OK(tensor_graph_deinit(graph));
    memset(&on_gpu, 0, sizeof on_gpu);
}

static void a_custom_op_keeps_its_graph_on_the_cpu(void) {
    tensor_graph_t *graph = &on_gpu.graph;
    tensor_custom_op_t op;
    float value = 0;
    CHECK_OK(tensor_custom_op_init(&op, sizeof op));
    op.shape = scalar_shape;
    op.forward = copy_forward;
    CHECK_OK(tensor_graph_init(graph, on_gpu.storage, sizeof on_gpu.storage));
    tensor_node_t copy = tensor_graph_custom(graph, &op, 1, (tensor_node_t[]){tensor_graph_scalar(graph, 7)});
    CHECK_OK(tensor_graph_plan(graph, on_gpu.arena, sizeof on_gpu.arena, NULL));
    CHECK_STATUS(tensor_graph_set_device(graph, "gpu"), TENSOR_ERR_DEVICE_UNSUPPORTED);
    CHECK(error_mentions(graph, "node 1 (custom"));
    CHECK_STATUS(tensor_graph_set_device(graph, "\xff"), TENSOR_ERR_NO_DEVICE);
    CHECK_OK(tensor_graph_run(graph, copy, 1));
    CHECK_OK(tensor_graph_read_f32(graph, copy, &value));
    CHECK(value == 7);
    CHECK_OK(tensor_graph_deinit(graph));
    memset(&on_gpu, 0, sizeof on_gpu);
}

/* A real leak, to show that LeakSanitizer still finds one. */
static void forget_a_graph(void) {
    model_init(&on_gpu);
    CHECK_OK(tensor_graph_set_device(&on_gpu.graph, "gpu"));
    memset(&on_gpu, 0, sizeof on_gpu);
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "--leak") == 0) {
        RUN(forget_a_graph);
        return CHECK_REPORT();
    }
    size_t needed = 0;
    CHECK_OK(tensor_device_list(NULL, 0, &needed));
    CHECK_OK(tensor_device_list(devices, sizeof devices, NULL));
    CHECK(needed == strlen(devices) + 1 && strncmp(devices, "cpu\t", 4) == 0);
    if (strchr(devices, '\n')[1] == '\0' && !getenv("CI")) {
        printf("SKIPPED %s: no GPU was found\n", __FILE__);
        return CHECK_REPORT();
    }
    RUN(learns_what_the_cpu_learns);
    RUN(a_custom_op_keeps_its_graph_on_the_cpu);
    RUN(a_signal_op_is_refused_by_name);
    return CHECK_REPORT();
}
