/* The archive links and runs beside a second Rust static library. */
#include "check.h"

uint32_t neighbour_prime(size_t index);

int main(void) {
    float values[2] = {(float)neighbour_prime(1), (float)neighbour_prime(3)};
    tensor_t tensor;
    CHECK_OK(tensor_wrap(&tensor, values, sizeof values, TENSOR_F32, 1, (size_t[]){2}, NULL, 0));
    CHECK_OK(tensor_add(&tensor, &tensor, &tensor));
    CHECK(values[0] == 6 && values[1] == 14);
    return CHECK_REPORT();
}
