#ifndef TEST_COMMON_HPP
#define TEST_COMMON_HPP

#include <baretensor.hpp>

#include "../c/check.h"

namespace bt = baretensor;
using Floats = bt::Tensor<float>;
using ConstFloats = bt::Tensor<const float>;

#define SUCCEEDS(...) check_equal((__VA_ARGS__).code(), TENSOR_OK, __FILE__, __LINE__, #__VA_ARGS__ " succeeds")
#define FAILS(status, ...) check_equal((__VA_ARGS__).code(), status, __FILE__, __LINE__, #__VA_ARGS__ " gives " #status)

/** Whether a tensor has these values, in row-major order. */
template <class T> static bool holds(const bt::Tensor<T> &tensor, std::initializer_list<double> values) {
    if (tensor.size() != values.size()) return false;
    const double *expected = values.begin();
    for (auto value : tensor) {
        double error = static_cast<double>(value) - *expected++;
        if (!(error < 1e-4 && error > -1e-4)) return false;
    }
    return true;
}

static bool is_nan(float value) { return value != value; }

#endif
