#include "windows.h"

#include "must.h"

#define UNITS_PER_COUNT (1.0f / 1024)

/* The data set's name for each exercise, and the arm. */
static const char *const names[RECORDINGS] = {
    "PEN.left", "PEN.right", "ABD.left", "ABD.right", "FEL.left",   "FEL.right", "IR.left",
    "IR.right", "ER.left",   "ER.right", "TRAP.left", "TRAP.right", "ROW.left",  "ROW.right",
};

/* `samples` is i16[time, CHANNELS], interleaved as the sensor gives them. */
static tensor_status_t view_windows(const tensor_t *samples, part_t part, tensor_t *windows) {
    /* Cutting comes before windowing, so that the two parts share no sample. */
    ptrdiff_t third = (ptrdiff_t)samples->desc.shape[0] / 3;
    ptrdiff_t start = part == LAST_TWO_THIRDS ? third : 0, stop = part == FIRST_THIRD ? third : PTRDIFF_MAX;
    tensor_t cut;
    tensor_status_t status = tensor_slice(samples, 0, start, stop, 1, &cut);

    /* The windows overlap by half: their strides are [HOP * CHANNELS, 1, CHANNELS]. */
    return status == TENSOR_OK ? tensor_windows(&cut, 0, WINDOW, HOP, windows) : status;
}

tensor_status_t view_recordings(person_t *person, const void *file, size_t bytes, part_t part) {
    tensor_model_t contents;
    tensor_status_t status = tensor_model_open(&contents, file, bytes);
    for (size_t index = 0; index < RECORDINGS && status == TENSOR_OK; index++) {
        tensor_t samples;
        status = tensor_model_find(&contents, names[index], &samples);
        if (status == TENSOR_OK) status = view_windows(&samples, part, &person->recordings[index]);
    }
    return status;
}

static size_t windows_in(const tensor_t *recording) { return recording->desc.shape[0]; }

size_t count_windows(const person_t *people, size_t people_count) {
    size_t count = 0;
    for (const person_t *person = people; person < people + people_count; person++) {
        for (size_t index = 0; index < RECORDINGS; index++) count += windows_in(&person->recordings[index]);
    }
    return count;
}

int32_t read_window(const person_t *people, size_t index, const tensor_t *out) {
    for (size_t passed = 0;; passed++) {
        const tensor_t *recording = &people[passed / RECORDINGS].recordings[passed % RECORDINGS];
        if (index < windows_in(recording)) {
            tensor_t window;
            must(tensor_select(recording, 0, (ptrdiff_t)index, &window));
            must(tensor_cast_scaled_i16_to_f32(&window, UNITS_PER_COUNT, 0, out));
            return (int32_t)(passed % RECORDINGS / 2);
        }
        index -= windows_in(recording);
    }
}

void shuffle(uint16_t *order, size_t count, uint32_t seed) {
    tensor_random_t generator;
    must(tensor_random_init(&generator, seed));
    for (uint32_t index = 0; index < count; index++) {
        uint32_t other;
        must(tensor_random_below(&generator, index + 1, &other));
        order[index] = order[other];
        order[other] = (uint16_t)index;
    }
}

void report_accuracy(const char *when, size_t correct, size_t count) {
    printf("%s adapting: %u of %u windows right, %.1f%%\n", when, (unsigned)correct, (unsigned)count,
           100.0 * (double)correct / (double)count);
}
