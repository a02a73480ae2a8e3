#include <baretensor.h>

int main(void) {
    static float values[2][16];
    tensor_t matrices[2];
    for (size_t index = 0; index < 2; index++) {
        tensor_t *matrix = &matrices[index];
        if (tensor_create(matrix, values[index], sizeof *values, TENSOR_F32, 1, (size_t[]){16}, NULL, 0) ||
            tensor_reshape(matrix, 2, (ptrdiff_t[]){4, -1}, matrix)) {
            return 1;
        }
    }
    return tensor_matmul(&matrices[0], &matrices[0], &matrices[1]) ||
           tensor_add_f32(&matrices[0], &matrices[1], &matrices[1]);
}
