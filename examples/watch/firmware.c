/*
 * The watch's half: adapts a model that other people trained to the person who wears it, with no heap.
 * The power may fail at any moment, so each epoch ends with a checkpoint, and each start looks for one.
 */
#include "board.h"
#include "learner.h"
#include "must.h"

/* From `baretensor embed`. Both files stay in flash. */
#include "model.h"
#include "wearer.h"

#define LEARNING_RATE 0.001f
enum { EPOCHS = 5, MOST_WINDOWS = 256 };

/* The library has no RAM of its own, and these sizes are exact. */
static tensor_graph_t graph;
static _Alignas(TENSOR_MODEL_ALIGN) uint8_t node_storage[MODEL_TRAIN_STORAGE_BYTES];
static _Alignas(TENSOR_MODEL_ALIGN) uint8_t weights[MODEL_TRAIN_WEIGHT_BYTES];
static _Alignas(TENSOR_MODEL_ALIGN) uint8_t arena[MODEL_TRAIN_ARENA_BYTES];

static float batch_windows[MODEL_BATCH][CHANNELS][WINDOW];
static int32_t batch_exercises[MODEL_BATCH];
static uint16_t order[MOST_WINDOWS];
static learner_t learner;
static person_t lessons, test;

/* The file describes the network, so this code does not. Only the ops that it names here are linked. */
static void load_model(void) {
    static const tensor_op_t ops[] = {MODEL_TRAIN_OPS};
    tensor_load_options_t options;
    must(tensor_load_options_init(&options, sizeof options));
    options.flags = TENSOR_LOAD_TRAIN;
    options.batch = MODEL_BATCH;
    options.ops = ops;
    options.op_count = sizeof ops / sizeof *ops;

    tensor_model_t model;
    must(tensor_model_open(&model, model_data, sizeof model_data));
    must(tensor_graph_init(&graph, node_storage, sizeof node_storage));
    must_graph(&graph, tensor_model_load(&model, &options, &graph, weights, sizeof weights, arena, sizeof arena));
    must(tensor_graph_set_learning_rate(&graph, LEARNING_RATE));
    learner_init(&learner, &graph, MODEL_BATCH, batch_windows, batch_exercises);
}

int main(void) {
    const tensor_flash_t *flash = board_start();
    load_model();
    must(view_recordings(&lessons, wearer_data, sizeof wearer_data, FIRST_THIRD));
    must(view_recordings(&test, wearer_data, sizeof wearer_data, LAST_TWO_THIRDS));
    size_t count = count_windows(&lessons, 1);
    if (count > MOST_WINDOWS) count = MOST_WINDOWS;

    /* A checkpoint holds the weights and Adam's state. The note beside them is our own: the epochs done. */
    uint32_t epoch = 0;
    tensor_status_t status = tensor_checkpoint_restore(flash, &graph, &epoch, sizeof epoch, NULL);
    if (status == TENSOR_ERR_NO_CHECKPOINT) {
        report_accuracy("before", count_correct(&learner, &test), count_windows(&test, 1));
    } else {
        must_graph(&graph, status);
        printf("resuming after epoch %u\n", (unsigned)epoch);
    }

    while (epoch < EPOCHS) {
        /* Seeded by its number, an epoch has the same order whether or not the watch has restarted. */
        float loss = train_one_epoch(&learner, &lessons, order, count, ++epoch);
        printf("epoch %u: loss %.4f\n", (unsigned)epoch, loss);
        must_graph(&graph, tensor_checkpoint_save(flash, &graph, &epoch, sizeof epoch));
    }
    report_accuracy("after", count_correct(&learner, &test), count_windows(&test, 1));
    return board_stop() ? EXIT_SUCCESS : EXIT_FAILURE;
}
