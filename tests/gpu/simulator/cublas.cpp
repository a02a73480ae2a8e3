// cuBLAS's products, with the BLAS standard's checks of their arguments.
#include "device.h"

namespace {

constexpr int ALLOC_FAILED = 3, EXECUTION_FAILED = 13, DEFAULT_MATH = 0, TF32_MATH = 3, MAJOR_VERSION = 0;

struct Blas {
    Stream *stream;
    void *workspace;
    int mode;
};

// Column-major. `rows` and `columns` are those after any transposing.
struct Matrices {
    float *first;
    int transposed, rows, columns, leading;
    long long stride;

    float &at(int matrix, long long row, long long column) const {
        return first[matrix * stride + (transposed ? column + row * leading : row + column * leading)];
    }

    void check(int batch) const {
        REQUIRE((transposed == 0 || transposed == 1) && rows > 0 && columns > 0 && stride >= 0);
        REQUIRE(leading >= (transposed ? columns : rows));
        REQUIRE(holds(Kind::DeviceMemory, first, (&at(batch - 1, rows - 1, columns - 1) + 1 - first) * sizeof(float)));
    }
};

int status_of(Call &call) {
    int status = call.status();
    return status == 0 ? 0 : status == OUT_OF_MEMORY ? ALLOC_FAILED : EXECUTION_FAILED;
}

}  // namespace

extern "C" {

int cublasGetProperty(int property, int *value) {
    REQUIRE(property == MAJOR_VERSION);
    *value = 13;
    return 0;
}

int cublasCreate_v2(Blas **blas) {
    Call call;
    REQUIRE(!is_capturing());
    if (int status = simulator.failure == OUT_OF_MEMORY ? status_of(call) : 0) return status;
    add(Kind::Blas, *blas = new Blas{});
    return 0;
}

int cublasDestroy_v2(Blas *blas) {
    Call call;
    remove(Kind::Blas, blas);
    delete blas;
    return 0;
}

int cublasSetStream_v2(Blas *blas, Stream *stream) {
    blas->stream = stream;
    blas->workspace = nullptr;
    return 0;
}

int cublasSetWorkspace_v2(Blas *blas, void *workspace, size_t bytes) {
    Call call;
    REQUIRE(holds(Kind::DeviceMemory, workspace, bytes) && reinterpret_cast<size_t>(workspace) % 256 == 0);
    blas->workspace = workspace;
    return 0;
}

int cublasSetMathMode(Blas *blas, int mode) {
    REQUIRE(mode == DEFAULT_MATH || mode == TF32_MATH);
    blas->mode = mode;
    return 0;
}

int cublasSgemmStridedBatched(Blas *blas, int a_form, int b_form, int rows, int columns, int depth, const float *alpha,
                              float *a, int a_leading, long long a_stride, float *b, int b_leading, long long b_stride,
                              const float *beta, float *c, int c_leading, long long c_stride, int batch) {
    Call call;
    if (int status = status_of(call)) return status;
    REQUIRE(holds(Kind::Blas, blas) && holds(Kind::DeviceMemory, blas->workspace) && batch > 0);
    Matrices left{a, a_form, rows, depth, a_leading, a_stride}, right{b, b_form, depth, columns, b_leading, b_stride};
    Matrices out{c, 0, rows, columns, c_leading, c_stride};
    enqueue(blas->stream, [=, scale = *alpha, kept = *beta, mode = blas->mode] {
        for (const Matrices &matrices : {left, right, out}) matrices.check(batch);
        (mode == TF32_MATH ? simulator.tf32_products : simulator.products)++;
        for (int matrix = 0; matrix < batch; matrix++) {
            for (int item = 0; item < rows * columns; item++) {
                int row = item % rows, column = item / rows;
                double sum = 0;
                for (int at = 0; at < depth; at++)
                    sum += double{left.at(matrix, row, at)} * right.at(matrix, at, column);
                float &result = out.at(matrix, row, column);
                result = scale * float(sum) + (kept == 0 ? 0 : kept * result);
            }
        }
    });
    return 0;
}

int cublasSgemm_v2(Blas *blas, int a_form, int b_form, int rows, int columns, int depth, const float *alpha, float *a,
                   int a_leading, float *b, int b_leading, const float *beta, float *c, int c_leading) {
    return cublasSgemmStridedBatched(blas, a_form, b_form, rows, columns, depth, alpha, a, a_leading, 0, b, b_leading,
                                     0, beta, c, c_leading, 0, 1);
}
}
