/* Tells a photograph of a person from one of nobody, with TFLite Micro's person_detect.tflite. `make person` runs it. */
#include <stdbool.h>
#include <stdio.h>

#include "net.h"

enum { SIDE = 96, NOBODY = 0, PERSON = 1 };

/* Two BMP files of 96 by 96 grey bytes, in place of a camera. */
static const uint8_t person[] = {
#include "person.inc"
};
static const uint8_t no_person[] = {
#include "no_person.inc"
};

static net_t model;

static int percent(int8_t score) { return (int)(100 * NET_OUTPUT_SCALE * (float)(score - NET_OUTPUT_ZERO_POINT)); }

/* Gives the class, or -1 on an error. */
static int classify(const char *name, const uint8_t *bmp) {
    const uint8_t *pixels = bmp + (bmp[10] | bmp[11] << 8);
    int8_t *input = net_input_input(&model), scores[NET_OUTPUT_COUNT];
    /* A BMP file's rows run from the bottom up. These files' bytes are already the model's signed integers. */
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            input[row * SIDE + column] = (int8_t)pixels[(SIDE - 1 - row) * SIDE + column];
        }
    }
    if (net_predict(&model, input, scores) != TENSOR_OK) return -1;
    printf("%s: a person %d%%, nobody %d%%\n", name, percent(scores[PERSON]), percent(scores[NOBODY]));
    return scores[PERSON] > scores[NOBODY] ? PERSON : NOBODY;
}

int main(void) {
    bool is_right = net_init(&model) == TENSOR_OK && classify("person.bmp", person) == PERSON &&
                    classify("no_person.bmp", no_person) == NOBODY;
    return is_right ? 0 : 1;
}
