/* A training workload's data and graph, the same for the boards, the host and the GPU. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "networks.h"
#include "span.h"

enum { LARGEST_BATCH = 16 };

static float workload_pixels[LARGEST_BATCH * PIXELS];
static uint8_t workload_labels[LARGEST_BATCH];

static inline void fill_batch(size_t batch) {
    fill(workload_pixels, batch * PIXELS, 0, 1);
    for (size_t sample = 0; sample < batch; sample++) workload_labels[sample] = (uint8_t)(sample % CLASSES);
}

/* Fills the weights and a batch, records into the network's empty graph, and returns the step. */
static inline tensor_node_t record_workload(Network *network, void (*record)(Network *, size_t), Optimizer *optimizer,
                                            size_t batch) {
    fill(network->weights, MOST_WEIGHTS, -0.125f, 0.125f);
    fill_batch(batch);
    network->weights_used = 0;
    record(network, batch);
    return record_training(network, batch, optimizer);
}

/* Call it once the graph is planned. */
static inline void bind_workload(Network *network, size_t batch) {
    MUST(bind_images(network, workload_pixels, batch));
    MUST(bind_labels(network, workload_labels, batch));
}

#endif
