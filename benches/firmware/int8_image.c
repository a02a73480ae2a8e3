/* The least firmware that predicts with a compiled int8 model. */
#include "net.h"

static net_t model;
static int8_t input[1 << 15], output[1 << 10];

int main(void) { return net_init(&model) || net_predict(&model, input, output); }
