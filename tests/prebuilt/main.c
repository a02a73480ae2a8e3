/* Holds an int8 model, and a float one that trains, to the host's results. */
#include "model/learner.h"
#include "model/net.h"
#include <stdio.h>

static net_t net;
static learner_t learner;

int main(void) {
    tensor_status_t status = net_self_test(&net);
    if (status == TENSOR_OK) status = learner_self_test(&learner);
    puts(status == TENSOR_OK ? "both self-tests pass" : tensor_status_message(status));
    return status != TENSOR_OK;
}
