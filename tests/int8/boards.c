/* Seeded int8 layers as generated C, from dirty RAM, against a plain formula. main.rs writes trials.h. */
#include "../c/check.h"

#include "trials.h"

int main(void) {
    try_all();
    return CHECK_REPORT();
}
