/* Feeds windows to the network, to train it or to test it. The host and the watch share this code. */
#ifndef LEARNER_H
#define LEARNER_H

#include "windows.h"

typedef struct {
    tensor_graph_t *graph;
    size_t batch;
    tensor_t windows;
    int32_t *exercises;
    tensor_node_t logits, loss, step;
} learner_t;

/* Binds the inputs of a planned graph to buffers that hold one batch. */
void learner_init(learner_t *learner, tensor_graph_t *graph, size_t batch, float windows[][CHANNELS][WINDOW],
                  int32_t *exercises);

/* Trains once on each of the first `count` windows, and returns the mean loss. `seed` shuffles `order`. */
float train_one_epoch(const learner_t *learner, const person_t *people, uint16_t *order, size_t count, uint32_t seed);

/* How many of a person's windows the network gives the right exercise. */
size_t count_correct(const learner_t *learner, const person_t *person);

#endif
