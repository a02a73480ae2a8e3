/* The networks of networks.py as generated C, each against the host's results for predicting and for training. */
#include "../c/check.h"

#include "networks.h"

#define TRY(net)                                \
    static net##_t net##_model;                 \
    check_test = #net;                          \
    CHECK_OK(net##_self_test(&net##_model));

int main(void) {
    EACH_NETWORK(TRY)
    return CHECK_REPORT();
}
