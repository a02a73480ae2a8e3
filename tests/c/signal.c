/* Spectra and features against formulas in double, and the same bits on every board but Helium's. */
#include <math.h>

#include "check.h"

enum { LONGEST = 4096 };
static const double PI = 3.14159265358979323846;
static float samples[LONGEST], taps[LONGEST], bins[LONGEST + 3], spread[LONGEST + 2];
static uint32_t hash = 2166136261u;

static tensor_t view(float *data, size_t count, size_t rank, const size_t *shape, const ptrdiff_t *strides) {
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, data, count * sizeof *data, TENSOR_F32, rank, shape, strides, 0));
    return tensor;
}

static tensor_t vector(float *data, size_t count) { return view(data, count, 1, &count, NULL); }

static tensor_t complex_bins(size_t size) { return view(bins, size + 2, 2, (size_t[]){size / 2 + 1, 2}, NULL); }

static void draw(void) {
    uint32_t state = 1;
    for (size_t at = 0; at < LONGEST; at++) samples[at] = (float)((state = state * 1664525u + 1013904223u) >> 8) / (1 << 23) - 1;
}

static void note_bits(const float *values, size_t count) {
    for (size_t at = 0; at < count * sizeof *values; at++) hash = (hash ^ ((const uint8_t *)values)[at]) * 16777619u;
}

static void check_bin(size_t size, bool windowed, size_t bin, double tolerance) {
    double step_re = cos(2 * PI * (double)bin / (double)size), step_im = -sin(2 * PI * (double)bin / (double)size), re = 0, im = 0;
    for (size_t at = size; at-- > 0;) {
        double next = re * step_re - im * step_im + (double)(windowed ? samples[at] * taps[at] : samples[at]);
        im = re * step_im + im * step_re, re = next;
    }
    CHECK_NEAR(bins[2 * bin], re, tolerance);
    CHECK_NEAR(bins[2 * bin + 1], im, tolerance);
}

/* A result with its parts in two rows takes other loops, which must agree on every bin. */
static void each_size_matches_the_sum_and_the_strided_loops(void) {
    for (size_t size = 16; size <= LONGEST; size *= 2) {
        size_t count = size / 2 + 1;
        double tolerance = 1e-6 * sqrt((double)size);
        tensor_t x = vector(samples, size), window = vector(taps, size), out = complex_bins(size);
        tensor_t rows = view(spread, size + 2, 2, (size_t[]){count, 2}, (ptrdiff_t[]){1, (ptrdiff_t)count});
        CHECK_OK(tensor_hamming_window(true, &window));
        for (int windowed = 0; windowed < 2; windowed++) {
            bins[size + 2] = 77;
            CHECK_OK(tensor_rfft(&x, windowed ? &window : NULL, &out));
            CHECK_OK(tensor_rfft(&x, windowed ? &window : NULL, &rows));
            CHECK(bins[size + 2] == 77);
            check_bin(size, windowed, size / 2 - (windowed ? 3 : 0), tolerance);
            check_bin(size, windowed, size / 4 - 1, tolerance);
            size_t wrong = 0;
            for (size_t at = 0; at < size + 2; at++) wrong += !(fabsf(bins[at] - spread[at / 2 + at % 2 * count]) <= (float)tolerance);
            CHECK_EQUAL(wrong, 0);
            note_bits(bins, size + 2);
        }
    }
}

static void features_have_the_same_bits_on_every_board(void) {
    static float bands[2][25], coefficients[2][13];
    tensor_t x = vector(samples, 400), window = vector(taps, 200), power = view(spread, 258, 2, (size_t[]){2, 129}, NULL);
    tensor_t spectra = view(bins, 516, 3, (size_t[]){2, 129, 2}, NULL), mel = view(*bands, 50, 2, (size_t[]){2, 25}, NULL);
    tensor_t mfcc = view(*coefficients, 26, 2, (size_t[]){2, 13}, NULL);
    CHECK_OK(tensor_hann_window(false, &window));
    CHECK_OK(tensor_stft(&x, 256, 100, &window, &spectra));
    for (int form = 0; form < 2; form++) {
        CHECK_OK((form ? tensor_complex_magnitude : tensor_complex_power)(&spectra, &power));
        CHECK_OK(tensor_mel(&power, 16000, 20, 7600, form, form, &mel));
        CHECK_OK(tensor_dct(&mel, form, &mfcc));
        note_bits(*coefficients, 26);
    }
#ifndef __ARM_FEATURE_MVE
    CHECK_EQUAL(hash, 4114106350u);
#endif
}

static void bad_calls_write_nothing(void) {
    tensor_t x = vector(samples, 16), odd = vector(samples, 24), out = complex_bins(16), inside = vector(bins, 16);
    bins[0] = 77;
    CHECK_STATUS(tensor_rfft(&odd, NULL, &out), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(tensor_rfft(&x, &odd, &out), TENSOR_ERR_SHAPE_MISMATCH);
    CHECK_STATUS(tensor_rfft(&inside, NULL, &out), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_rfft(NULL, NULL, &out), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_stft(&x, 32, 8, NULL, &out), TENSOR_ERR_SHAPE_MISMATCH);
    CHECK_STATUS(tensor_stft(&x, 16, 0, NULL, &out), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(tensor_complex_power(&x, &inside), TENSOR_ERR_SHAPE_MISMATCH);
    CHECK_STATUS(tensor_hann_window(true, &out), TENSOR_ERR_SHAPE_MISMATCH);
    CHECK_STATUS(tensor_mel(&x, 16000, 0, 8001, false, false, &inside), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(tensor_mel(&x, 16000, NAN, 8000, false, false, &inside), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(tensor_dct(&inside, true, &odd), TENSOR_ERR_ARGUMENT);
    CHECK(bins[0] == 77);
}

int main(void) {
    draw();
    RUN(each_size_matches_the_sum_and_the_strided_loops);
    RUN(features_have_the_same_bits_on_every_board);
    RUN(bad_calls_write_nothing);
    return CHECK_REPORT();
}
