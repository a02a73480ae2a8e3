/* The kernel workloads. kernels.c and cmsis.c each supply the measured calls, so both see the same data. */
#include "span.h"

typedef enum { PLAIN, TRANSPOSED } Storage;

/* Each measures one span, reading `a` and `b` and writing `out`. Matrices are row-major. */
static void multiply(size_t rows, size_t depth, size_t columns, Storage a_storage, Storage b_storage);
static void multiply_vector(size_t rows, size_t depth);
static void transpose(size_t side);
static void add(size_t count);
static void dot(size_t count);
static void exponential(size_t count);
static void logarithm(size_t count);
/* Leaves `count / 2 + 1` complex bins, and may change `a`. */
static void real_fft(size_t count);

enum { LARGEST = 64 * 64, TALL = 128, WIDE = 640 };

/* The large matrix is more than the smallest board's RAM, so there it has half the rows. */
#ifdef __ARM_ARCH_6M__
enum { VECTOR_ROWS = TALL / 2 };
#else
enum { VECTOR_ROWS = TALL };
#endif

static float a[VECTOR_ROWS * WIDE], b[LARGEST], out[LARGEST];

/* Prints a figure that depends on each result and its place, for comparing the two libraries' answers. */
static void finish(const char *name, size_t results) {
    double checksum = 0;
    for (size_t index = 0; index < results; index++) {
        checksum += (double)out[index] * (double)out[index] * (double)(index % 61 + 1);
        out[index] = 0;
    }
    printf("%s|checksum=%.9g\n", name, checksum);
}

static void square_product(const char *name, size_t side, Storage a_storage, Storage b_storage) {
    multiply(side, side, side, a_storage, b_storage);
    finish(name, side * side);
}

int main(void) {
    fill(a, sizeof a / sizeof *a, -1, 1);
    fill(b, LARGEST, -1, 1);
    square_product("matmul 4x4x4", 4, PLAIN, PLAIN);
    square_product("matmul 16x16x16", 16, PLAIN, PLAIN);
    square_product("matmul 64x64x64", 64, PLAIN, PLAIN);
    square_product("matmul 64x64x64, first transposed", 64, TRANSPOSED, PLAIN);
    square_product("matmul 64x64x64, second transposed", 64, PLAIN, TRANSPOSED);
    multiply(25, 63, 37, PLAIN, PLAIN);
    finish("matmul 25x63x37", 25 * 37);
    multiply(43, 50, 30, PLAIN, PLAIN);
    finish("matmul 43x50x30", 43 * 30);
    square_product("matmul 30x30x30", 30, PLAIN, PLAIN);
    multiply(15, 31, 15, PLAIN, PLAIN);
    finish("matmul 15x31x15", 15 * 15);
    square_product("matmul 10x10x10", 10, PLAIN, PLAIN);
    multiply_vector(VECTOR_ROWS, WIDE);
    finish((size_t)VECTOR_ROWS == TALL ? "matrix 128x640 by vector" : "matrix 64x640 by vector", VECTOR_ROWS);
    transpose(64);
    finish("transpose 64x64", 64 * 64);
    add(1024);
    finish("add 1,024", 1024);
    add(16);
    finish("add 16", 16);
    dot(1024);
    finish("dot 1,024", 1);
    fill(a, 1024, -8, 8);
    exponential(1024);
    finish("exp 1,024", 1024);
    fill(a, 1024, 0.01f, 8);
    logarithm(1024);
    finish("log 1,024", 1024);
    fill(a, 256, -1, 1);
    real_fft(256);
    finish("real FFT 256", 258);
    fill(a, 512, -1, 1);
    real_fft(512);
    finish("real FFT 512", 514);
    return 0;
}
