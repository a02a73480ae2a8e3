// Generated from src/ops/table.toml by `make ops`.
// The methods of `Graph` that record an op. A `Left` or a `Right` is a `Node` or a number.
#ifndef TENSOR_BARETENSOR_GRAPH_OPS_HPP
#define TENSOR_BARETENSOR_GRAPH_OPS_HPP

#include "../recorder.hpp"

namespace baretensor::detail {

class GraphOps : public Recorder {
  public:
    Node scalar(float value) { return node(tensor_graph_scalar(c(), value)); }
    Node carry(Node state, Node value) { return node(tensor_graph_carry(c(), state.handle, value.handle)); }
    Node reshape(Node x, List<ptrdiff_t> shape) {
        return node(tensor_graph_reshape(c(), x.handle, shape.size, shape.data));
    }
    Node reshape_gradient(Node gradient, Node input) {
        return node(tensor_graph_reshape_gradient(c(), gradient.handle, input.handle));
    }
    Node transpose(Node x, int32_t axis0, int32_t axis1) {
        return node(tensor_graph_transpose(c(), x.handle, axis0, axis1));
    }
    Node permute(Node x, List<int32_t> axes) { return node(tensor_graph_permute(c(), x.handle, axes.size, axes.data)); }
    Node slice(Node x, int32_t axis, ptrdiff_t start, ptrdiff_t stop, ptrdiff_t step = 1) {
        return node(tensor_graph_slice(c(), x.handle, axis, start, stop, step));
    }
    Node select(Node x, int32_t axis, ptrdiff_t index) { return node(tensor_graph_select(c(), x.handle, axis, index)); }
    Node flip(Node x, int32_t axis) { return node(tensor_graph_flip(c(), x.handle, axis)); }
    Node broadcast(Node x, List<size_t> shape) {
        return node(tensor_graph_broadcast(c(), x.handle, shape.size, shape.data));
    }
    Node windows(Node x, int32_t axis, size_t size, size_t step) {
        return node(tensor_graph_windows(c(), x.handle, axis, size, step));
    }
    Node stop_gradient(Node x) { return node(tensor_graph_stop_gradient(c(), x.handle)); }
    Node concat(List<Node> parts, int32_t axis) {
        return chain(parts, [&](size_t count, const tensor_node_t *handles) { return tensor_graph_concat(c(), count, handles, axis); });
    }
    Node pad(Node x, List<size_t> before, List<size_t> after, float value = 0) {
        if (after.size != before.size) return stick(TENSOR_ERR_AXIS);
        return node(tensor_graph_pad(c(), x.handle, before.size, before.data, after.data, value));
    }
    Node index_select(Node x, int32_t axis, Node indices) {
        return node(tensor_graph_index_select(c(), x.handle, axis, indices.handle));
    }
    Node gather(Node x, int32_t axis, Node indices) {
        return node(tensor_graph_gather(c(), x.handle, axis, indices.handle));
    }
    template <class Left = Node, class Right = Node>
    Node where(Node condition, Left a, Right b) {
        tensor_node_t a_handle = operand(c(), a);
        tensor_node_t b_handle = operand(c(), b);
        return node(tensor_graph_where(c(), condition.handle, a_handle, b_handle));
    }
    Node cast(Node x) { return node(tensor_graph_cast(c(), x.handle)); }
    Node dropout(Node x, float probability, uint32_t seed) {
        return node(tensor_graph_dropout(c(), x.handle, probability, seed));
    }
    template <class Left = Node, class Right = Node>
    Node compare(Left a, tensor_comparison_t comparison, Right b) {
        tensor_node_t a_handle = operand(c(), a);
        tensor_node_t b_handle = operand(c(), b);
        return node(tensor_graph_compare(c(), a_handle, comparison, b_handle));
    }
    template <class Left = Node, class Right = Node>
    Node add(Left a, Right b) {
        tensor_node_t a_handle = operand(c(), a);
        tensor_node_t b_handle = operand(c(), b);
        return node(tensor_graph_add(c(), a_handle, b_handle));
    }
    template <class Left = Node, class Right = Node>
    Node sub(Left a, Right b) {
        tensor_node_t a_handle = operand(c(), a);
        tensor_node_t b_handle = operand(c(), b);
        return node(tensor_graph_sub(c(), a_handle, b_handle));
    }
    template <class Left = Node, class Right = Node>
    Node mul(Left a, Right b) {
        tensor_node_t a_handle = operand(c(), a);
        tensor_node_t b_handle = operand(c(), b);
        return node(tensor_graph_mul(c(), a_handle, b_handle));
    }
    template <class Left = Node, class Right = Node>
    Node div(Left a, Right b) {
        tensor_node_t a_handle = operand(c(), a);
        tensor_node_t b_handle = operand(c(), b);
        return node(tensor_graph_div(c(), a_handle, b_handle));
    }
    template <class Left = Node, class Right = Node>
    Node minimum(Left a, Right b) {
        tensor_node_t a_handle = operand(c(), a);
        tensor_node_t b_handle = operand(c(), b);
        return node(tensor_graph_minimum(c(), a_handle, b_handle));
    }
    template <class Left = Node, class Right = Node>
    Node maximum(Left a, Right b) {
        tensor_node_t a_handle = operand(c(), a);
        tensor_node_t b_handle = operand(c(), b);
        return node(tensor_graph_maximum(c(), a_handle, b_handle));
    }
    template <class Left = Node, class Right = Node>
    Node pow(Left a, Right b) {
        tensor_node_t a_handle = operand(c(), a);
        tensor_node_t b_handle = operand(c(), b);
        return node(tensor_graph_pow(c(), a_handle, b_handle));
    }
    Node neg(Node x) { return node(tensor_graph_neg(c(), x.handle)); }
    Node abs(Node x) { return node(tensor_graph_abs(c(), x.handle)); }
    Node absolute(Node x) { return node(tensor_graph_abs(c(), x.handle)); }
    Node sqrt(Node x) { return node(tensor_graph_sqrt(c(), x.handle)); }
    Node exp(Node x) { return node(tensor_graph_exp(c(), x.handle)); }
    Node log(Node x) { return node(tensor_graph_log(c(), x.handle)); }
    Node sin(Node x) { return node(tensor_graph_sin(c(), x.handle)); }
    Node cos(Node x) { return node(tensor_graph_cos(c(), x.handle)); }
    Node tanh(Node x) { return node(tensor_graph_tanh(c(), x.handle)); }
    Node sigmoid(Node x) { return node(tensor_graph_sigmoid(c(), x.handle)); }
    Node relu(Node x) { return node(tensor_graph_relu(c(), x.handle)); }
    Node relu6(Node x) { return node(tensor_graph_relu6(c(), x.handle)); }
    Node gelu(Node x) { return node(tensor_graph_gelu(c(), x.handle)); }
    Node silu(Node x) { return node(tensor_graph_silu(c(), x.handle)); }
    Node leaky_relu(Node x, float slope = 0.01f) { return node(tensor_graph_leaky_relu(c(), x.handle, slope)); }
    Node clamp(Node x, float low, float high) { return node(tensor_graph_clamp(c(), x.handle, low, high)); }
    Node elu(Node x, float alpha = 1.0f) { return node(tensor_graph_elu(c(), x.handle, alpha)); }
    Node hard_swish(Node x) { return node(tensor_graph_hard_swish(c(), x.handle)); }
    Node hard_sigmoid(Node x) { return node(tensor_graph_hard_sigmoid(c(), x.handle)); }
    Node softplus(Node x) { return node(tensor_graph_softplus(c(), x.handle)); }
    Node gelu_tanh(Node x) { return node(tensor_graph_gelu_tanh(c(), x.handle)); }
    Node sum(Node x, List<int32_t> axes = {}, bool keep_axes = false) {
        return node(tensor_graph_sum(c(), x.handle, axes.size, axes.data, keep_axes));
    }
    Node mean(Node x, List<int32_t> axes = {}, bool keep_axes = false) {
        return node(tensor_graph_mean(c(), x.handle, axes.size, axes.data, keep_axes));
    }
    Node variance(Node x, List<int32_t> axes = {}, size_t correction = 1, bool keep_axes = false) {
        return node(tensor_graph_variance(c(), x.handle, axes.size, axes.data, correction, keep_axes));
    }
    Node max(Node x, List<int32_t> axes = {}, bool keep_axes = false) {
        return node(tensor_graph_max(c(), x.handle, axes.size, axes.data, keep_axes));
    }
    Node amax(Node x, List<int32_t> axes = {}, bool keep_axes = false) {
        return node(tensor_graph_max(c(), x.handle, axes.size, axes.data, keep_axes));
    }
    Node min(Node x, List<int32_t> axes = {}, bool keep_axes = false) {
        return node(tensor_graph_min(c(), x.handle, axes.size, axes.data, keep_axes));
    }
    Node amin(Node x, List<int32_t> axes = {}, bool keep_axes = false) {
        return node(tensor_graph_min(c(), x.handle, axes.size, axes.data, keep_axes));
    }
    Node softmax(Node x, int32_t axis) { return node(tensor_graph_softmax(c(), x.handle, axis)); }
    Node log_softmax(Node x, int32_t axis) { return node(tensor_graph_log_softmax(c(), x.handle, axis)); }
    Node matmul(Node a, Node b) { return node(tensor_graph_matmul(c(), a.handle, b.handle)); }
    Node linear(Node x, Node weight, Node bias = {}) {
        return node(tensor_graph_linear(c(), x.handle, weight.handle, bias.handle));
    }
    Node conv1d(Node x, Node weight, Node bias = {}, const ConvOptions &options = {}) {
        return node(tensor_graph_conv1d(c(), x.handle, weight.handle, bias.handle, &options));
    }
    Node conv2d(Node x, Node weight, Node bias = {}, const ConvOptions &options = {}) {
        return node(tensor_graph_conv2d(c(), x.handle, weight.handle, bias.handle, &options));
    }
    Node conv_transpose2d(Node x, Node weight, Node bias = {}, const ConvOptions &options = {}, const size_t (&output_padding)[2] = {}) {
        return node(tensor_graph_conv_transpose2d(c(), x.handle, weight.handle, bias.handle, &options, &output_padding[0]));
    }
    Node max_pool1d(Node x, size_t size, size_t stride, size_t padding = 0) {
        return node(tensor_graph_max_pool1d(c(), x.handle, size, stride, padding));
    }
    Node max_pool2d(Node x, const size_t (&size)[2], const size_t (&stride)[2], const size_t (&padding)[2] = {}) {
        return node(tensor_graph_max_pool2d(c(), x.handle, &size[0], &stride[0], &padding[0]));
    }
    Node avg_pool1d(Node x, size_t size, size_t stride, size_t padding = 0) {
        return node(tensor_graph_avg_pool1d(c(), x.handle, size, stride, padding));
    }
    Node avg_pool2d(Node x, const size_t (&size)[2], const size_t (&stride)[2], const size_t (&padding)[2] = {}) {
        return node(tensor_graph_avg_pool2d(c(), x.handle, &size[0], &stride[0], &padding[0]));
    }
    Node layer_norm(Node x, size_t axes, Node weight = {}, Node bias = {}, float epsilon = 1e-5f) {
        return node(tensor_graph_layer_norm(c(), x.handle, axes, weight.handle, bias.handle, epsilon));
    }
    Node batch_norm(Node x, Node mean, Node variance, Node weight = {}, Node bias = {}, float momentum = 0.1f, float epsilon = 1e-5f) {
        return node(tensor_graph_batch_norm(c(), x.handle, mean.handle, variance.handle, weight.handle, bias.handle, momentum, epsilon));
    }
    Node frozen_batch_norm(Node x, Node mean, Node variance, Node weight = {}, Node bias = {}, float epsilon = 1e-5f) {
        return node(tensor_graph_frozen_batch_norm(c(), x.handle, mean.handle, variance.handle, weight.handle, bias.handle, epsilon));
    }
    Node lstm(Node x, Node weight_ih, Node weight_hh, Node bias_ih = {}, Node bias_hh = {}, Node hidden = {}, Node cell = {}, bool reverse = false, bool last_only = false) {
        return node(tensor_graph_lstm(c(), x.handle, weight_ih.handle, weight_hh.handle, bias_ih.handle, bias_hh.handle, hidden.handle, cell.handle, reverse, last_only));
    }
    Node gru(Node x, Node weight_ih, Node weight_hh, Node bias_ih = {}, Node bias_hh = {}, Node hidden = {}, bool reverse = false, bool last_only = false, bool reset_first = false) {
        return node(tensor_graph_gru(c(), x.handle, weight_ih.handle, weight_hh.handle, bias_ih.handle, bias_hh.handle, hidden.handle, reverse, last_only, reset_first));
    }
    Node rnn(Node x, Node weight_ih, Node weight_hh, Node bias_ih = {}, Node bias_hh = {}, Node hidden = {}, bool reverse = false, bool last_only = false, bool relu = false) {
        return node(tensor_graph_rnn(c(), x.handle, weight_ih.handle, weight_hh.handle, bias_ih.handle, bias_hh.handle, hidden.handle, reverse, last_only, relu));
    }
    Node last_hidden(Node y) { return node(tensor_graph_last_hidden(c(), y.handle)); }
    Node last_cell(Node y) { return node(tensor_graph_last_cell(c(), y.handle)); }
    Node mse_loss(Node prediction, Node target) {
        return node(tensor_graph_mse_loss(c(), prediction.handle, target.handle));
    }
    Node l1_loss(Node prediction, Node target) {
        return node(tensor_graph_l1_loss(c(), prediction.handle, target.handle));
    }
    Node huber_loss(Node prediction, Node target, float delta = 1) {
        return node(tensor_graph_huber_loss(c(), prediction.handle, target.handle, delta));
    }
    Node bce_with_logits(Node logits, Node target) {
        return node(tensor_graph_bce_with_logits(c(), logits.handle, target.handle));
    }
    Node cross_entropy(Node logits, Node labels) {
        return node(tensor_graph_cross_entropy(c(), logits.handle, labels.handle));
    }
    Node soft_cross_entropy(Node logits, Node probabilities) {
        return node(tensor_graph_soft_cross_entropy(c(), logits.handle, probabilities.handle));
    }
    Node with_scale(Node x, const Quantization &quantization) {
        return node(tensor_graph_with_scale(c(), x.handle, &quantization));
    }
    Node quantize(Node x, const Quantization &result) { return node(tensor_graph_quantize(c(), x.handle, &result)); }
    Node dequantize(Node x, const Quantization &quantization) {
        return node(tensor_graph_dequantize(c(), x.handle, &quantization));
    }
    Node requantize(Node x, const Quantization &x_quantization, const Quantization &result, bool to_u8 = false) {
        return node(tensor_graph_requantize(c(), x.handle, &x_quantization, &result, to_u8));
    }
    Node quantized_conv2d(Node x, const QuantizedLayer &layer, const QuantizedWindow &window = {}) {
        return node(tensor_graph_quantized_conv2d(c(), x.handle, &layer, &window));
    }
    Node quantized_depthwise_conv2d(Node x, const QuantizedLayer &layer, const QuantizedWindow &window = {}) {
        return node(tensor_graph_quantized_depthwise_conv2d(c(), x.handle, &layer, &window));
    }
    Node quantized_linear(Node x, const QuantizedLayer &layer) {
        return node(tensor_graph_quantized_linear(c(), x.handle, &layer));
    }
    Node quantized_add(Node a, const Quantization &a_quantization, Node b, const Quantization &b_quantization, const Quantization &result, const int8_t (&bounds)[2] = unbounded) {
        return node(tensor_graph_quantized_add(c(), a.handle, &a_quantization, b.handle, &b_quantization, &result, &bounds[0]));
    }
    Node quantized_sub(Node a, const Quantization &a_quantization, Node b, const Quantization &b_quantization, const Quantization &result, const int8_t (&bounds)[2] = unbounded) {
        return node(tensor_graph_quantized_sub(c(), a.handle, &a_quantization, b.handle, &b_quantization, &result, &bounds[0]));
    }
    Node quantized_mul(Node a, const Quantization &a_quantization, Node b, const Quantization &b_quantization, const Quantization &result, const int8_t (&bounds)[2] = unbounded) {
        return node(tensor_graph_quantized_mul(c(), a.handle, &a_quantization, b.handle, &b_quantization, &result, &bounds[0]));
    }
    Node quantized_max_pool2d(Node x, const uint16_t (&size)[2], const QuantizedWindow &window, const int8_t (&bounds)[2] = unbounded) {
        return node(tensor_graph_quantized_max_pool2d(c(), x.handle, &size[0], &window, &bounds[0]));
    }
    Node quantized_avg_pool2d(Node x, const uint16_t (&size)[2], const QuantizedWindow &window, const int8_t (&bounds)[2] = unbounded) {
        return node(tensor_graph_quantized_avg_pool2d(c(), x.handle, &size[0], &window, &bounds[0]));
    }
    Node quantized_mean(Node x, const Quantization &x_quantization, const Quantization &result, List<int32_t> axes = {}, bool keep_axes = false) {
        return node(tensor_graph_quantized_mean(c(), x.handle, &x_quantization, &result, axes.size, axes.data, keep_axes));
    }
    Node quantized_softmax(Node x, float x_scale, float beta = 1) {
        return node(tensor_graph_quantized_softmax(c(), x.handle, x_scale, beta));
    }
    Node quantized_sigmoid(Node x, const Quantization &quantization) {
        return node(tensor_graph_quantized_sigmoid(c(), x.handle, &quantization));
    }
    Node quantized_tanh(Node x, const Quantization &quantization) {
        return node(tensor_graph_quantized_tanh(c(), x.handle, &quantization));
    }
    Node quantized_hard_swish(Node x, const Quantization &x_quantization, const Quantization &result) {
        return node(tensor_graph_quantized_hard_swish(c(), x.handle, &x_quantization, &result));
    }
    Node quantized_leaky_relu(Node x, const Quantization &x_quantization, const Quantization &result, float slope) {
        return node(tensor_graph_quantized_leaky_relu(c(), x.handle, &x_quantization, &result, slope));
    }
    Node quantized_clamp(Node x, const Quantization &x_quantization, const Quantization &result, const int8_t (&bounds)[2] = unbounded) {
        return node(tensor_graph_quantized_clamp(c(), x.handle, &x_quantization, &result, &bounds[0]));
    }
    Node quantized_relu(Node x, const Quantization &x_quantization, const Quantization &result) {
        return node(tensor_graph_quantized_relu(c(), x.handle, &x_quantization, &result));
    }
    Node quantized_relu6(Node x, const Quantization &x_quantization, const Quantization &result) {
        return node(tensor_graph_quantized_relu6(c(), x.handle, &x_quantization, &result));
    }
    Node quantized_pad(Node x, List<size_t> before, List<size_t> after, int8_t value) {
        if (after.size != before.size) return stick(TENSOR_ERR_AXIS);
        return node(tensor_graph_quantized_pad(c(), x.handle, before.size, before.data, after.data, value));
    }
    Node quantized_concat(List<Node> parts, int32_t axis) {
        return chain(parts, [&](size_t count, const tensor_node_t *handles) { return tensor_graph_quantized_concat(c(), count, handles, axis); });
    }
    Node argmax(Node x, int32_t axis, bool keep_axes = false) {
        return node(tensor_graph_argmax(c(), x.handle, axis, keep_axes));
    }
    Node rfft(Node x, Node window = {}) { return node(tensor_graph_rfft(c(), x.handle, window.handle)); }
    Node stft(Node x, size_t size, size_t hop, Node window = {}) {
        return node(tensor_graph_stft(c(), x.handle, size, hop, window.handle));
    }
    Node complex_magnitude(Node x) { return node(tensor_graph_complex_magnitude(c(), x.handle)); }
    Node complex_power(Node x) { return node(tensor_graph_complex_power(c(), x.handle)); }
    Node hann_window(size_t length, bool periodic = true) {
        return node(tensor_graph_hann_window(c(), length, periodic));
    }
    Node hamming_window(size_t length, bool periodic = true) {
        return node(tensor_graph_hamming_window(c(), length, periodic));
    }
    Node mel(Node x, size_t bands, float sample_rate, float low, float high, bool slaney = false, bool equal_area = false) {
        return node(tensor_graph_mel(c(), x.handle, bands, sample_rate, low, high, slaney, equal_area));
    }
    Node dct(Node x, size_t count, bool orthonormal = true) {
        return node(tensor_graph_dct(c(), x.handle, count, orthonormal));
    }
};

} // namespace baretensor::detail

#endif
