/* Recordings, seen as windows of two seconds. Nothing is copied until a window joins a batch. */
#ifndef WINDOWS_H
#define WINDOWS_H

#include <baretensor.h>

/* The watch samples three accelerations and three turning rates, 50 times a second. */
enum { CHANNELS = 6, WINDOW = 100, HOP = 50, EXERCISES = 7 };
/* Each person did each exercise once with each arm. */
enum { RECORDINGS = 2 * EXERCISES };

typedef enum { WHOLE, FIRST_THIRD, LAST_TWO_THIRDS } part_t;

/* One person's recordings, each as a view of i16[windows, CHANNELS, WINDOW]. */
typedef struct {
    tensor_t recordings[RECORDINGS];
} person_t;

/* Views one part of each recording in a person's file, where it lies. */
tensor_status_t view_recordings(person_t *person, const void *file, size_t bytes, part_t part);

size_t count_windows(const person_t *people, size_t people_count);

/* Converts a window into f32[CHANNELS, WINDOW], and returns its exercise. `index` counts through `people`. */
int32_t read_window(const person_t *people, size_t index, const tensor_t *out);

/* Fills `order` with the indices of `count` windows, in an order that follows from `seed`. */
void shuffle(uint16_t *order, size_t count, uint32_t seed);

/* Prints the line that experiment.sh reads. */
void report_accuracy(const char *when, size_t correct, size_t count);

#endif
