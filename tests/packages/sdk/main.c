#include <baretensor.h>
#include <stdio.h>
#ifdef WITH_MODEL
#include "net.h"
#endif

int main(void) {
    if (tensor_version() == TENSOR_VERSION) puts("the library works");
#ifdef WITH_MODEL
    static net_t model;
    if (net_self_test(&model) == TENSOR_OK) puts("the model works");
#endif
    return 0;
}
