#include "learner.h"
#include "net.h"
#include <stdio.h>

int main(void) {
    static net_t net;
    static learner_t learner;
    if (net_self_test(&net) != TENSOR_OK || learner_self_test(&learner) != TENSOR_OK) return 1;
    printf("both models work, with a batch of %d\n", LEARNER_BATCH);
    return 0;
}
