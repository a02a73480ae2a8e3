/* The workloads as compiled models, and predicting from a graph to compare with. */
#include "cnn_adam_8.h"
#include "cnn_inference.h"
#include "cnn_sgd_1.h"
#include "mlp_adam_16.h"
#include "mlp_inference.h"
#include "mlp_sgd_1.h"
#include "mlp_sgd_16.h"
#include "workload.h"

static float logits[CLASSES];

static void predict_from_graph(const char *name, void (*record)(Network *, size_t)) {
    static Network network;
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(16)], arena[8 * 1024];
    fill(network.weights, MOST_WEIGHTS, -0.125f, 0.125f);
    network.weights_used = 0;
    MUST(tensor_graph_init(&network.graph, storage, sizeof storage));
    record(&network, 1);
    MUST(tensor_graph_plan(&network.graph, arena, sizeof arena, NULL));
    MUST(bind_images(&network, workload_pixels, 1));
    MUST(tensor_graph_run(&network.graph, network.logits, 1));
    SPAN(tensor_graph_run(&network.graph, network.logits, 1));
    printf("%s, from a graph\n", name);
    MUST(tensor_graph_deinit(&network.graph));
}

/* As for a graph, it is the second call that is measured. The self-test shows that the results are right. */
#define MEASURE(name, model, ...)                                              \
    do {                                                                       \
        static model##_t ram;                                                  \
        MUST(model##_self_test(&ram));                                         \
        MUST(__VA_ARGS__);                                                     \
        SPAN(__VA_ARGS__);                                                     \
        printf("%s, compiled|ram=%lu\n", name, (unsigned long)sizeof ram);     \
    } while (0)
#define PREDICT(name, model) MEASURE(name, model, model##_predict(&ram, workload_pixels, logits))
#define TRAIN(name, model) MEASURE(name, model, model##_train(&ram, workload_pixels, workload_labels, NULL))

int main(void) {
    fill_batch(LARGEST_BATCH);
    predict_from_graph("MLP inference", record_mlp);
    predict_from_graph("CNN inference", record_cnn);
    PREDICT("MLP inference", mlp_inference);
    PREDICT("CNN inference", cnn_inference);
    TRAIN("MLP, SGD, batch 1", mlp_sgd_1);
    TRAIN("MLP, SGD, batch 16", mlp_sgd_16);
    TRAIN("MLP, Adam, batch 16", mlp_adam_16);
    TRAIN("CNN, SGD, batch 1", cnn_sgd_1);
    TRAIN("CNN, Adam, batch 8", cnn_adam_8);
    return 0;
}
