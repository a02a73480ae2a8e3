/*
 * The watch's half: adapts a compiled model to the person who wears it. The backbone is int8 and never changes, so each
 * lesson goes through it once, and the head then trains on the few bytes that come out.
 * The power may fail at any moment, so each epoch ends with a checkpoint, and each start looks for one.
 */
#include <string.h>

#include "../watch/board.h"
#include "../watch/must.h"
#include "../watch/windows.h"

#include "net.h"    /* from `baretensor compile` */
#include "wearer.h" /* from `baretensor embed` */

enum { EPOCHS = 30, MOST_LESSONS = 192 };

static net_t model;
static person_t wearer;
static int8_t features[MOST_LESSONS][NET_FEATURES_COUNT];
static uint8_t exercises[MOST_LESSONS];
static uint16_t order[MOST_LESSONS];

/* Reads a window into the model's own RAM, and returns its exercise. */
static uint8_t sense(size_t index) {
    tensor_t room;
    must(tensor_wrap(&room, net_input_windows(&model), NET_WINDOWS_COUNT * sizeof(float), TENSOR_F32, 2,
                     (size_t[]){CHANNELS, WINDOW}, NULL, 0));
    return (uint8_t)read_window(&wearer, index, &room);
}

static size_t keep_lessons(void) {
    must(view_recordings(&wearer, wearer_data, sizeof wearer_data, FIRST_THIRD));
    size_t count = count_windows(&wearer, 1);
    if (count > MOST_LESSONS) count = MOST_LESSONS;
    for (size_t index = 0; index < count; index++) {
        exercises[index] = sense(index);
        must(net_features(&model, net_input_windows(&model), features[index]));
    }
    return count;
}

/* Returns the mean loss. */
static float train_one_epoch(size_t count, uint32_t seed) {
    float total = 0;
    shuffle(order, count, seed);
    for (size_t first = 0; first < count; first += NET_BATCH) {
        size_t samples = count - first < NET_BATCH ? count - first : NET_BATCH;
        int8_t batch[NET_BATCH][NET_FEATURES_COUNT];
        uint8_t labels[NET_BATCH];
        for (size_t slot = 0; slot < samples; slot++) {
            memcpy(batch[slot], features[order[first + slot]], sizeof batch[slot]);
            labels[slot] = exercises[order[first + slot]];
        }
        float loss;
        must(net_train_head(&model, samples, batch[0], labels, &loss));
        total += loss * (float)samples;
    }
    return total / (float)count;
}

static void test(const char *when) {
    must(view_recordings(&wearer, wearer_data, sizeof wearer_data, LAST_TWO_THIRDS));
    size_t correct = 0, count = count_windows(&wearer, 1);
    for (size_t index = 0; index < count; index++) {
        uint8_t exercise = sense(index), best = 0;
        float scores[EXERCISES];
        must(net_predict(&model, net_input_windows(&model), scores));
        for (uint8_t other = 1; other < EXERCISES; other++) best = scores[other] > scores[best] ? other : best;
        correct += best == exercise;
    }
    report_accuracy(when, correct, count);
}

int main(void) {
    const tensor_flash_t *flash = board_start();
    must(net_init(&model));

    /* A checkpoint holds the head and Adam's state. The note beside them is our own: the epochs done. */
    uint32_t epoch = 0;
    tensor_status_t status = net_restore(&model, flash, &epoch, sizeof epoch, NULL);
    if (status == TENSOR_ERR_NO_CHECKPOINT) {
        test("before");
    } else {
        must(status);
        printf("resuming after epoch %u\n", (unsigned)epoch);
    }

    size_t count = keep_lessons();
    while (epoch < EPOCHS) {
        /* Seeded by its number, an epoch has the same order whether or not the watch has restarted. */
        float loss = train_one_epoch(count, ++epoch);
        if (epoch % 5 == 0) printf("epoch %u: loss %.4f\n", (unsigned)epoch, loss);
        must(net_save(&model, flash, &epoch, sizeof epoch));
    }
    test("after");
    return board_stop() ? EXIT_SUCCESS : EXIT_FAILURE;
}
