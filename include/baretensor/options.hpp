// The settings of ops. Each is C's struct, with its defaults in place.
#ifndef TENSOR_BARETENSOR_OPTIONS_HPP
#define TENSOR_BARETENSOR_OPTIONS_HPP

#include "node.hpp"

namespace baretensor {

struct OptimizerOptions : tensor_optimizer_options_t {
    explicit OptimizerOptions(float rate) {
        tensor_optimizer_options_init(this, sizeof(tensor_optimizer_options_t));
        learning_rate = rate;
    }
};

struct ConvOptions : tensor_conv_options_t {
    ConvOptions() { tensor_conv_options_init(this, sizeof(tensor_conv_options_t)); }
};

struct CustomOp : tensor_custom_op_t {
    CustomOp() { tensor_custom_op_init(this, sizeof(tensor_custom_op_t)); }
};

using Quantization = tensor_quantization_t;
using Multiplier = tensor_multiplier_t;
inline constexpr int8_t unbounded[2] = {INT8_MIN, INT8_MAX};

inline Status multiplier_from(double factor, Multiplier &out) { return tensor_multiplier_from_double(factor, &out); }
inline Status quantization_bounds(const Quantization &quantization, float low, float high, int8_t (&bounds)[2]) {
    return tensor_quantization_bounds(&quantization, low, high, bounds);
}

struct QuantizedWindow : tensor_quantized_window_t {
    QuantizedWindow(uint16_t row_stride = 1, uint16_t column_stride = 1)
        : tensor_quantized_window_t{{row_stride, column_stride}, {1, 1}, {0, 0}, {0, 0}} {}
};

struct QuantizedLayer : tensor_quantized_layer_t {
    QuantizedLayer(Node weights, Node multiplier_table, Node biases, int32_t input_zero_point, const Quantization &output,
                   const int8_t (&limits)[2] = unbounded)
        : tensor_quantized_layer_t{weights.handle,   multiplier_table.handle, biases.handle,
                                   input_zero_point, output,                  {limits[0], limits[1]}} {}
};

} // namespace baretensor

#endif
