#include "mlp_adam_16.h"

static mlp_adam_16_t model;
static float pixels[MLP_ADAM_16_BATCH * MLP_ADAM_16_X_COUNT], logits[MLP_ADAM_16_LOGITS_COUNT];
static uint8_t labels[MLP_ADAM_16_BATCH];

int main(void) {
    return mlp_adam_16_init(&model) || mlp_adam_16_train(&model, pixels, labels, NULL) ||
           mlp_adam_16_predict(&model, pixels, logits);
}
