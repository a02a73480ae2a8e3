// Generated from src/ops/table.toml by `make ops`.
// The eager form of each op.
#ifndef TENSOR_BARETENSOR_EAGER_OPS_HPP
#define TENSOR_BARETENSOR_EAGER_OPS_HPP

#include "../operands.hpp"
#include "../options.hpp"

namespace baretensor {

template <class T>
IfWritable<T> reshape_gradient(In<T> gradient, Out<T> out) {
    return detail::call(tensor_reshape_gradient, gradient, out);
}

template <class T>
IfWritable<T> concat(Parts<T> parts, int32_t axis, Out<T> out) {
    return detail::call(tensor_concat, parts.size, parts, axis, out);
}

template <class T>
IfWritable<T> pad(In<T> x, List<size_t> before, List<size_t> after, Constant<T> value, Out<T> out) {
    return detail::call(detail::twin<T, tensor_pad, tensor_pad_f32>(), x, detail::PerAxis{before, x.rank()}, detail::PerAxis{after, x.rank()}, value, out);
}
template <class T>
IfWritable<T> pad(In<T> x, List<size_t> before, List<size_t> after, Out<T> out) {
    return pad(x, before, after, 0, out);
}

template <class T, class Index>
IfWritable<T> index_select(In<T> x, int32_t axis, const Tensor<Index> &indices, Out<T> out) {
    return detail::call(tensor_index_select, x, axis, indices, out);
}

template <class T, class Index>
IfWritable<T> gather(In<T> x, int32_t axis, const Tensor<Index> &indices, Out<T> out) {
    return detail::call(tensor_gather, x, axis, indices, out);
}

template <class T>
IfWritable<T> where(In<bool> condition, In<T> a, In<T> b, Out<T> out) {
    return detail::call(tensor_where, condition, a, b, out);
}
template <class T>
IfWritable<T> where(In<bool> condition, Scalar<T> a, In<T> b, Out<T> out) {
    return where(condition, a.tensor(), b, out);
}
template <class T>
IfWritable<T> where(In<bool> condition, In<T> a, Scalar<T> b, Out<T> out) {
    return where(condition, a, b.tensor(), out);
}
template <class T>
IfWritable<T> where(In<bool> condition, Scalar<T> a, Scalar<T> b, Out<T> out) {
    return where(condition, a.tensor(), b.tensor(), out);
}

template <class T, class U>
IfWritable<U> cast(const Tensor<T> &x, Out<U> out) { return detail::call(detail::typed_cast<T, U>(), x, out); }

template <class T>
Status compare(const Tensor<T> &a, tensor_comparison_t comparison, In<T> b, Out<bool> out) {
    return detail::call(detail::twin<T, tensor_compare, tensor_compare_f32>(), a, comparison, b, out);
}
template <class T>
Status compare(Scalar<T> a, tensor_comparison_t comparison, const Tensor<T> &b, Out<bool> out) {
    return compare(a.tensor(), comparison, b, out);
}
template <class T>
Status compare(const Tensor<T> &a, tensor_comparison_t comparison, Scalar<T> b, Out<bool> out) {
    return compare(a, comparison, b.tensor(), out);
}

template <class T>
IfWritable<T> add(In<T> a, In<T> b, Out<T> out) {
    return detail::call(detail::twin<T, tensor_add, tensor_add_f32>(), a, b, out);
}
template <class T>
IfWritable<T> add(Scalar<T> a, In<T> b, Out<T> out) { return add(a.tensor(), b, out); }
template <class T>
IfWritable<T> add(In<T> a, Scalar<T> b, Out<T> out) { return add(a, b.tensor(), out); }

template <class T>
IfWritable<T> sub(In<T> a, In<T> b, Out<T> out) {
    return detail::call(detail::twin<T, tensor_sub, tensor_sub_f32>(), a, b, out);
}
template <class T>
IfWritable<T> sub(Scalar<T> a, In<T> b, Out<T> out) { return sub(a.tensor(), b, out); }
template <class T>
IfWritable<T> sub(In<T> a, Scalar<T> b, Out<T> out) { return sub(a, b.tensor(), out); }

template <class T>
IfWritable<T> mul(In<T> a, In<T> b, Out<T> out) {
    return detail::call(detail::twin<T, tensor_mul, tensor_mul_f32>(), a, b, out);
}
template <class T>
IfWritable<T> mul(Scalar<T> a, In<T> b, Out<T> out) { return mul(a.tensor(), b, out); }
template <class T>
IfWritable<T> mul(In<T> a, Scalar<T> b, Out<T> out) { return mul(a, b.tensor(), out); }

inline Status div(In<float> a, In<float> b, Out<float> out) { return detail::call(tensor_div, a, b, out); }
inline Status div(Scalar<float> a, In<float> b, Out<float> out) { return div(a.tensor(), b, out); }
inline Status div(In<float> a, Scalar<float> b, Out<float> out) { return div(a, b.tensor(), out); }

template <class T>
IfWritable<T> minimum(In<T> a, In<T> b, Out<T> out) {
    return detail::call(detail::twin<T, tensor_minimum, tensor_minimum_f32>(), a, b, out);
}
template <class T>
IfWritable<T> minimum(Scalar<T> a, In<T> b, Out<T> out) { return minimum(a.tensor(), b, out); }
template <class T>
IfWritable<T> minimum(In<T> a, Scalar<T> b, Out<T> out) { return minimum(a, b.tensor(), out); }

template <class T>
IfWritable<T> maximum(In<T> a, In<T> b, Out<T> out) {
    return detail::call(detail::twin<T, tensor_maximum, tensor_maximum_f32>(), a, b, out);
}
template <class T>
IfWritable<T> maximum(Scalar<T> a, In<T> b, Out<T> out) { return maximum(a.tensor(), b, out); }
template <class T>
IfWritable<T> maximum(In<T> a, Scalar<T> b, Out<T> out) { return maximum(a, b.tensor(), out); }

inline Status pow(In<float> a, In<float> b, Out<float> out) { return detail::call(tensor_pow, a, b, out); }
inline Status pow(Scalar<float> a, In<float> b, Out<float> out) { return pow(a.tensor(), b, out); }
inline Status pow(In<float> a, Scalar<float> b, Out<float> out) { return pow(a, b.tensor(), out); }

inline Status neg(In<float> x, Out<float> out) { return detail::call(tensor_neg, x, out); }

inline Status abs(In<float> x, Out<float> out) { return detail::call(tensor_abs, x, out); }

inline Status absolute(In<float> x, Out<float> out) { return detail::call(tensor_abs, x, out); }

inline Status sqrt(In<float> x, Out<float> out) { return detail::call(tensor_sqrt, x, out); }

inline Status exp(In<float> x, Out<float> out) { return detail::call(tensor_exp, x, out); }

inline Status log(In<float> x, Out<float> out) { return detail::call(tensor_log, x, out); }

inline Status sin(In<float> x, Out<float> out) { return detail::call(tensor_sin, x, out); }

inline Status cos(In<float> x, Out<float> out) { return detail::call(tensor_cos, x, out); }

inline Status tanh(In<float> x, Out<float> out) { return detail::call(tensor_tanh, x, out); }

inline Status sigmoid(In<float> x, Out<float> out) { return detail::call(tensor_sigmoid, x, out); }

inline Status relu(In<float> x, Out<float> out) { return detail::call(tensor_relu, x, out); }

inline Status relu6(In<float> x, Out<float> out) { return detail::call(tensor_relu6, x, out); }

inline Status gelu(In<float> x, Out<float> out) { return detail::call(tensor_gelu, x, out); }

inline Status silu(In<float> x, Out<float> out) { return detail::call(tensor_silu, x, out); }

inline Status leaky_relu(In<float> x, float slope, Out<float> out) {
    return detail::call(tensor_leaky_relu, x, slope, out);
}
inline Status leaky_relu(In<float> x, Out<float> out) { return leaky_relu(x, 0.01f, out); }

template <class T>
IfWritable<T> clamp(In<T> x, Constant<T> low, Constant<T> high, Out<T> out) {
    return detail::call(detail::twin<T, tensor_clamp, tensor_clamp_f32>(), x, low, high, out);
}

inline Status elu(In<float> x, float alpha, Out<float> out) { return detail::call(tensor_elu, x, alpha, out); }
inline Status elu(In<float> x, Out<float> out) { return elu(x, 1.0f, out); }

inline Status hard_swish(In<float> x, Out<float> out) { return detail::call(tensor_hard_swish, x, out); }

inline Status hard_sigmoid(In<float> x, Out<float> out) { return detail::call(tensor_hard_sigmoid, x, out); }

inline Status softplus(In<float> x, Out<float> out) { return detail::call(tensor_softplus, x, out); }

inline Status gelu_tanh(In<float> x, Out<float> out) { return detail::call(tensor_gelu_tanh, x, out); }

template <class T, class U>
IfWritable<U> sum(const Tensor<T> &x, List<int32_t> axes, Out<U> out) {
    return detail::call(detail::twin<T, tensor_sum, tensor_sum_f32>(), x, axes.size, axes.data, out);
}
template <class T, class U>
IfWritable<U> sum(const Tensor<T> &x, Out<U> out) { return sum(x, {}, out); }

inline Status mean(In<float> x, List<int32_t> axes, Out<float> out) {
    return detail::call(tensor_mean, x, axes.size, axes.data, out);
}
inline Status mean(In<float> x, Out<float> out) { return mean(x, {}, out); }

inline Status variance(In<float> x, List<int32_t> axes, size_t correction, Out<float> out) {
    return detail::call(tensor_variance, x, axes.size, axes.data, correction, out);
}
inline Status variance(In<float> x, List<int32_t> axes, Out<float> out) { return variance(x, axes, 1, out); }
inline Status variance(In<float> x, Out<float> out) { return variance(x, {}, 1, out); }

inline Status max(In<float> x, List<int32_t> axes, Out<float> out) {
    return detail::call(tensor_max, x, axes.size, axes.data, out);
}
inline Status max(In<float> x, Out<float> out) { return max(x, {}, out); }

inline Status amax(In<float> x, List<int32_t> axes, Out<float> out) {
    return detail::call(tensor_max, x, axes.size, axes.data, out);
}
inline Status amax(In<float> x, Out<float> out) { return amax(x, {}, out); }

inline Status min(In<float> x, List<int32_t> axes, Out<float> out) {
    return detail::call(tensor_min, x, axes.size, axes.data, out);
}
inline Status min(In<float> x, Out<float> out) { return min(x, {}, out); }

inline Status amin(In<float> x, List<int32_t> axes, Out<float> out) {
    return detail::call(tensor_min, x, axes.size, axes.data, out);
}
inline Status amin(In<float> x, Out<float> out) { return amin(x, {}, out); }

inline Status softmax(In<float> x, int32_t axis, Out<float> out) { return detail::call(tensor_softmax, x, axis, out); }

inline Status log_softmax(In<float> x, int32_t axis, Out<float> out) {
    return detail::call(tensor_log_softmax, x, axis, out);
}

inline Status matmul(In<float> a, In<float> b, Out<float> out) { return detail::call(tensor_matmul, a, b, out); }

inline Status linear(In<float> x, In<float> weight, OptionalIn bias, Out<float> out) {
    return detail::call(tensor_linear, x, weight, bias, out);
}
inline Status linear(In<float> x, In<float> weight, Out<float> out) { return linear(x, weight, {}, out); }

inline Status conv1d(In<float> x, In<float> weight, OptionalIn bias, const ConvOptions &options, Out<float> out) {
    return detail::call(tensor_conv1d, x, weight, bias, &options, out);
}
inline Status conv1d(In<float> x, In<float> weight, OptionalIn bias, Out<float> out) {
    return conv1d(x, weight, bias, {}, out);
}
inline Status conv1d(In<float> x, In<float> weight, Out<float> out) { return conv1d(x, weight, {}, {}, out); }

inline Status conv2d(In<float> x, In<float> weight, OptionalIn bias, const ConvOptions &options, Out<float> out) {
    return detail::call(tensor_conv2d, x, weight, bias, &options, out);
}
inline Status conv2d(In<float> x, In<float> weight, OptionalIn bias, Out<float> out) {
    return conv2d(x, weight, bias, {}, out);
}
inline Status conv2d(In<float> x, In<float> weight, Out<float> out) { return conv2d(x, weight, {}, {}, out); }

inline Status conv_transpose2d(In<float> x, In<float> weight, OptionalIn bias, const ConvOptions &options, const size_t (&output_padding)[2], Out<float> out) {
    return detail::call(tensor_conv_transpose2d, x, weight, bias, &options, &output_padding[0], out);
}
inline Status conv_transpose2d(In<float> x, In<float> weight, OptionalIn bias, const ConvOptions &options, Out<float> out) {
    return conv_transpose2d(x, weight, bias, options, {}, out);
}
inline Status conv_transpose2d(In<float> x, In<float> weight, OptionalIn bias, Out<float> out) {
    return conv_transpose2d(x, weight, bias, {}, {}, out);
}
inline Status conv_transpose2d(In<float> x, In<float> weight, Out<float> out) {
    return conv_transpose2d(x, weight, {}, {}, {}, out);
}

inline Status max_pool1d(In<float> x, size_t size, size_t stride, size_t padding, Out<float> out) {
    return detail::call(tensor_max_pool1d, x, size, stride, padding, out);
}
inline Status max_pool1d(In<float> x, size_t size, size_t stride, Out<float> out) {
    return max_pool1d(x, size, stride, 0, out);
}

inline Status max_pool2d(In<float> x, const size_t (&size)[2], const size_t (&stride)[2], const size_t (&padding)[2], Out<float> out) {
    return detail::call(tensor_max_pool2d, x, &size[0], &stride[0], &padding[0], out);
}
inline Status max_pool2d(In<float> x, const size_t (&size)[2], const size_t (&stride)[2], Out<float> out) {
    return max_pool2d(x, size, stride, {}, out);
}

inline Status avg_pool1d(In<float> x, size_t size, size_t stride, size_t padding, Out<float> out) {
    return detail::call(tensor_avg_pool1d, x, size, stride, padding, out);
}
inline Status avg_pool1d(In<float> x, size_t size, size_t stride, Out<float> out) {
    return avg_pool1d(x, size, stride, 0, out);
}

inline Status avg_pool2d(In<float> x, const size_t (&size)[2], const size_t (&stride)[2], const size_t (&padding)[2], Out<float> out) {
    return detail::call(tensor_avg_pool2d, x, &size[0], &stride[0], &padding[0], out);
}
inline Status avg_pool2d(In<float> x, const size_t (&size)[2], const size_t (&stride)[2], Out<float> out) {
    return avg_pool2d(x, size, stride, {}, out);
}

inline Status layer_norm(In<float> x, size_t axes, OptionalIn weight, OptionalIn bias, float epsilon, Out<float> out) {
    return detail::call(tensor_layer_norm, x, axes, weight, bias, epsilon, out);
}
inline Status layer_norm(In<float> x, size_t axes, OptionalIn weight, OptionalIn bias, Out<float> out) {
    return layer_norm(x, axes, weight, bias, 1e-5f, out);
}
inline Status layer_norm(In<float> x, size_t axes, OptionalIn weight, Out<float> out) {
    return layer_norm(x, axes, weight, {}, 1e-5f, out);
}
inline Status layer_norm(In<float> x, size_t axes, Out<float> out) { return layer_norm(x, axes, {}, {}, 1e-5f, out); }

inline Status frozen_batch_norm(In<float> x, In<float> mean, In<float> variance, OptionalIn weight, OptionalIn bias, float epsilon, Out<float> out) {
    return detail::call(tensor_frozen_batch_norm, x, mean, variance, weight, bias, epsilon, out);
}
inline Status frozen_batch_norm(In<float> x, In<float> mean, In<float> variance, OptionalIn weight, OptionalIn bias, Out<float> out) {
    return frozen_batch_norm(x, mean, variance, weight, bias, 1e-5f, out);
}
inline Status frozen_batch_norm(In<float> x, In<float> mean, In<float> variance, OptionalIn weight, Out<float> out) {
    return frozen_batch_norm(x, mean, variance, weight, {}, 1e-5f, out);
}
inline Status frozen_batch_norm(In<float> x, In<float> mean, In<float> variance, Out<float> out) {
    return frozen_batch_norm(x, mean, variance, {}, {}, 1e-5f, out);
}

inline Status mse_loss(In<float> prediction, In<float> target, Out<float> out) {
    return detail::call(tensor_mse_loss, prediction, target, out);
}

inline Status l1_loss(In<float> prediction, In<float> target, Out<float> out) {
    return detail::call(tensor_l1_loss, prediction, target, out);
}

inline Status huber_loss(In<float> prediction, In<float> target, float delta, Out<float> out) {
    return detail::call(tensor_huber_loss, prediction, target, delta, out);
}
inline Status huber_loss(In<float> prediction, In<float> target, Out<float> out) {
    return huber_loss(prediction, target, 1, out);
}

inline Status bce_with_logits(In<float> logits, In<float> target, Out<float> out) {
    return detail::call(tensor_bce_with_logits, logits, target, out);
}

template <class Index>
Status cross_entropy(In<float> logits, const Tensor<Index> &labels, Out<float> out) {
    return detail::call(tensor_cross_entropy, logits, labels, out);
}

inline Status soft_cross_entropy(In<float> logits, In<float> probabilities, Out<float> out) {
    return detail::call(tensor_soft_cross_entropy, logits, probabilities, out);
}

template <class T, class U>
IfWritable<U> argmax(const Tensor<T> &x, int32_t axis, Out<U> out) {
    return detail::call(detail::twin<T, tensor_argmax, tensor_argmax_f32>(), x, axis, out);
}

inline Status rfft(In<float> x, OptionalIn window, Out<float> out) { return detail::call(tensor_rfft, x, window, out); }
inline Status rfft(In<float> x, Out<float> out) { return rfft(x, {}, out); }

inline Status stft(In<float> x, size_t size, size_t hop, OptionalIn window, Out<float> out) {
    return detail::call(tensor_stft, x, size, hop, window, out);
}
inline Status stft(In<float> x, size_t size, size_t hop, Out<float> out) { return stft(x, size, hop, {}, out); }

inline Status complex_magnitude(In<float> x, Out<float> out) { return detail::call(tensor_complex_magnitude, x, out); }

inline Status complex_power(In<float> x, Out<float> out) { return detail::call(tensor_complex_power, x, out); }

inline Status hann_window(bool periodic, Out<float> out) { return detail::call(tensor_hann_window, periodic, out); }

inline Status hamming_window(bool periodic, Out<float> out) {
    return detail::call(tensor_hamming_window, periodic, out);
}

inline Status mel(In<float> x, float sample_rate, float low, float high, bool slaney, bool equal_area, Out<float> out) {
    return detail::call(tensor_mel, x, sample_rate, low, high, slaney, equal_area, out);
}
inline Status mel(In<float> x, float sample_rate, float low, float high, bool slaney, Out<float> out) {
    return mel(x, sample_rate, low, high, slaney, false, out);
}
inline Status mel(In<float> x, float sample_rate, float low, float high, Out<float> out) {
    return mel(x, sample_rate, low, high, false, false, out);
}

inline Status dct(In<float> x, bool orthonormal, Out<float> out) {
    return detail::call(tensor_dct, x, orthonormal, out);
}
inline Status dct(In<float> x, Out<float> out) { return dct(x, true, out); }

} // namespace baretensor

#endif
