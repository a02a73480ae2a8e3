#include "learner.h"

#include "must.h"

static void bind(tensor_graph_t *graph, const char *name, const tensor_t *tensor) {
    tensor_node_t input;
    must(tensor_graph_find(graph, name, &input));
    must_graph(graph, tensor_graph_bind(graph, input, tensor));
}

void learner_init(learner_t *learner, tensor_graph_t *graph, size_t batch, float windows[][CHANNELS][WINDOW],
                  int32_t *exercises) {
    *learner = (learner_t){.graph = graph, .batch = batch, .exercises = exercises};
    must(tensor_graph_find(graph, "logits", &learner->logits));
    must(tensor_graph_step_and_loss(graph, &learner->step, &learner->loss));

    tensor_t labels;
    must(tensor_wrap(&labels, exercises, batch * sizeof *exercises, TENSOR_I32, 1, &batch, NULL, 0));
    must(tensor_wrap(&learner->windows, windows, batch * sizeof *windows, TENSOR_F32, 3,
                     (size_t[]){batch, CHANNELS, WINDOW}, NULL, 0));
    bind(graph, "windows", &learner->windows);
    bind(graph, "exercises", &labels);
}

static void fill_slot(const learner_t *learner, size_t slot, const person_t *people, size_t index) {
    tensor_t place;
    must(tensor_select(&learner->windows, 0, (ptrdiff_t)slot, &place));
    learner->exercises[slot] = read_window(people, index, &place);
}

float train_one_epoch(const learner_t *learner, const person_t *people, uint16_t *order, size_t count, uint32_t seed) {
    float total = 0;
    shuffle(order, count, seed);
    for (size_t first = 0; first < count; first += learner->batch) {
        size_t batch = count - first < learner->batch ? count - first : learner->batch;
        for (size_t slot = 0; slot < batch; slot++) fill_slot(learner, slot, people, order[first + slot]);
        float loss;
        must_graph(learner->graph, tensor_graph_run(learner->graph, learner->step, batch));
        must(tensor_graph_read_f32(learner->graph, learner->loss, &loss));
        total += loss * (float)batch;
    }
    return total / (float)count;
}

/* The graph that trains also predicts: a run of `logits` stops there. */
static int32_t predict_first_slot(const learner_t *learner) {
    int32_t exercise;
    tensor_t logits, best;
    must_graph(learner->graph, tensor_graph_run(learner->graph, learner->logits, 1));
    must(tensor_graph_read(learner->graph, learner->logits, &logits));
    must(tensor_wrap(&best, &exercise, sizeof exercise, TENSOR_I32, 1, (size_t[]){1}, NULL, 0));
    must(tensor_argmax_f32(&logits, 1, &best));
    return exercise;
}

size_t count_correct(const learner_t *learner, const person_t *person) {
    size_t correct = 0, count = count_windows(person, 1);
    for (size_t index = 0; index < count; index++) {
        fill_slot(learner, 0, person, index);
        correct += predict_first_slot(learner) == learner->exercises[0];
    }
    return correct;
}
