/* Training the last layer of the keyword model on one sample: through its backbone, and from kept features. */
#include "net.h"
#include "span.h"

static net_t model;
static int8_t input[NET_INPUT_COUNT], features[NET_FEATURES_COUNT];

int main(void) {
    const uint8_t label = 3;
    fill_bytes(input, sizeof input);
    MUST(net_self_test(&model));
    MUST(net_features(&model, input, features));
    SPAN(net_train(&model, input, &label, NULL));
    printf("net_train|ram=%lu\n", (unsigned long)sizeof model);
    SPAN(net_train_head(&model, 1, features, &label, NULL));
    printf("net_train_head\n");
    return 0;
}
