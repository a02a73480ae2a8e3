#include "mlp_inference.h"

static mlp_inference_t model;
static float pixels[MLP_INFERENCE_X_COUNT], logits[MLP_INFERENCE_LOGITS_COUNT];

int main(void) { return mlp_inference_init(&model) || mlp_inference_predict(&model, pixels, logits); }
