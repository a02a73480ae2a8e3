/* A compiled int8 model, on seeded bytes. Its self-test shows that the results are the host's. */
#include "net.h"
#include "span.h"

static net_t model;
static int8_t input[1 << 15], output[1 << 10];

int main(void) {
    fill_bytes(input, sizeof input);
    MUST(net_self_test(&model));
    SPAN(net_init(&model));
    printf("init\n");
    SPAN(net_predict(&model, input, output));
    printf("predict|ram=%lu\n", (unsigned long)sizeof model);
    return 0;
}
