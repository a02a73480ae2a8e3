#include "program.h"

int main(void) {
    if (!start()) return 1;
    record_mlp(&network, BATCH);
    return !(train() && predict());
}
