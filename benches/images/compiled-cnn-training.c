#include "cnn_adam_8.h"

static cnn_adam_8_t model;
static float pixels[CNN_ADAM_8_BATCH * CNN_ADAM_8_X_COUNT], logits[CNN_ADAM_8_LOGITS_COUNT];
static uint8_t labels[CNN_ADAM_8_BATCH];

int main(void) {
    return cnn_adam_8_init(&model) || cnn_adam_8_train(&model, pixels, labels, NULL) ||
           cnn_adam_8_predict(&model, pixels, logits);
}
