#include "program.h"

int main(void) {
    if (!start()) return 1;
    record_cnn(&network, BATCH);
    return !(train() && predict());
}
