#include <baretensor.h>

int main(void) {
    static float values[16];
    tensor_t tensor, view;
    return tensor_create(&tensor, values, sizeof values, TENSOR_F32, 1, (size_t[]){16}, NULL, 0) ||
           tensor_reshape(&tensor, 2, (ptrdiff_t[]){4, -1}, &view);
}
