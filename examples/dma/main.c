/*
 * A DMA ring of interleaved i16 samples: pick a channel, window it, convert it and reduce it.
 * The only copy is the one that converts. Run it with `make dma [BOARD=host]`.
 */
#include <baretensor.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 32, CHANNELS = 3, CHANNEL = 1, WINDOW = 16, HOP = 12 };

static _Alignas(32) int16_t ring[FRAMES][CHANNELS];
static size_t frames_written;

static void must(tensor_status_t status) {
    if (status == TENSOR_OK) return;
    printf("error: %s\n", tensor_status_message(status));
    exit(1);
}

/* The sensor: a sawtooth in Q15 that grows louder, and differs on each channel. */
static int16_t sample(size_t frame, size_t channel) {
    return (int16_t)(((int)(frame % 8) - 4) * (int)(frame + 1) * (int)(channel + 1) * 32);
}

/* Stands in for the DMA controller. */
static void receive(size_t frames) {
    for (; frames > 0; frames--, frames_written++)
        for (size_t channel = 0; channel < CHANNELS; channel++)
            ring[frames_written % FRAMES][channel] = sample(frames_written, channel);
}

int main(void) {
    static float window_values[WINDOW];
    float energy_value;
    tensor_t frames, channel, window, energy;
    must(tensor_wrap_const(&frames, ring, sizeof ring, TENSOR_I16, 2, (size_t[]){FRAMES, CHANNELS}, NULL, TENSOR_PINNED));
    must(tensor_select(&frames, 1, CHANNEL, &channel)); /* a view with stride 3 */
    must(tensor_create(&window, window_values, sizeof window_values, TENSOR_F32, 1, (size_t[]){WINDOW}, NULL, 0));
    must(tensor_create(&energy, &energy_value, sizeof energy_value, TENSOR_F32, 0, NULL, NULL, 0));

    receive(WINDOW - HOP);
    for (int step = 0; step < 4; step++) {
        receive(HOP);
        size_t first = frames_written - WINDOW, start = first % FRAMES;
        /* If the window wraps round the ring's end, this one call converts both pieces. */
        must(tensor_ring_cast_scaled_i16_to_f32(&channel, 0, start, 1.0f / 32768, 0, &window));
        must(tensor_dot_f32(&window, &window, &energy));

        char text[32];
        must(tensor_format(&energy, text, sizeof text, NULL));
        printf("frames %2u to %2u: energy %s%s\n", (unsigned)first, (unsigned)frames_written - 1, text,
               start + WINDOW > FRAMES ? " (wrapped)" : "");
    }

    /* Reductions read the ring where it lies: here the sum of every 16 slots, 8 apart, in 64 bits. */
    int64_t sum_values[3];
    tensor_t windows, sums;
    must(tensor_windows(&channel, 0, WINDOW, 8, &windows));
    must(tensor_create(&sums, sum_values, sizeof sum_values, TENSOR_I64, 1, (size_t[]){3}, NULL, 0));
    must(tensor_sum(&windows, 1, (int32_t[]){-1}, &sums));
    printf("sums in place: %ld, %ld, %ld\n", (long)sum_values[0], (long)sum_values[1], (long)sum_values[2]);
    return 0;
}
