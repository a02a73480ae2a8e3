/* Generated from src/ops/table.toml by `make ops`. */
/* The calls that share a signature. */

#define GRAPH_UNARY \
    tensor_graph_stop_gradient, tensor_graph_cast, tensor_graph_neg, tensor_graph_abs, tensor_graph_sqrt, \
    tensor_graph_exp, tensor_graph_log, tensor_graph_sin, tensor_graph_cos, tensor_graph_tanh, tensor_graph_sigmoid, \
    tensor_graph_relu, tensor_graph_relu6, tensor_graph_gelu, tensor_graph_silu, tensor_graph_hard_swish, \
    tensor_graph_hard_sigmoid, tensor_graph_softplus, tensor_graph_gelu_tanh, tensor_graph_last_hidden, \
    tensor_graph_last_cell, tensor_graph_complex_magnitude, tensor_graph_complex_power
#define GRAPH_BINARY \
    tensor_graph_carry, tensor_graph_reshape_gradient, tensor_graph_add, tensor_graph_sub, tensor_graph_mul, \
    tensor_graph_div, tensor_graph_minimum, tensor_graph_maximum, tensor_graph_pow, tensor_graph_matmul, \
    tensor_graph_mse_loss, tensor_graph_l1_loss, tensor_graph_bce_with_logits, tensor_graph_cross_entropy, \
    tensor_graph_soft_cross_entropy
#define GRAPH_UNARY_WITH_FLOAT \
    tensor_graph_leaky_relu, tensor_graph_elu
#define GRAPH_BINARY_WITH_FLOAT \
    tensor_graph_huber_loss
#define GRAPH_ALONG_AXIS \
    tensor_graph_flip, tensor_graph_softmax, tensor_graph_log_softmax
#define GRAPH_SCALED \
    tensor_graph_with_scale, tensor_graph_quantize, tensor_graph_dequantize, tensor_graph_quantized_sigmoid, \
    tensor_graph_quantized_tanh
#define GRAPH_RESCALED \
    tensor_graph_quantized_hard_swish, tensor_graph_quantized_relu, tensor_graph_quantized_relu6
#define GRAPH_QUANTIZED_PAIR \
    tensor_graph_quantized_add, tensor_graph_quantized_sub, tensor_graph_quantized_mul
#define EAGER_UNARY \
    tensor_neg, tensor_abs, tensor_sqrt, tensor_exp, tensor_log, tensor_sin, tensor_cos, tensor_tanh, \
    tensor_sigmoid, tensor_relu, tensor_relu6, tensor_gelu, tensor_silu, tensor_hard_swish, tensor_hard_sigmoid, \
    tensor_softplus, tensor_gelu_tanh
#define EAGER_BINARY \
    tensor_div, tensor_pow, tensor_mse_loss, tensor_l1_loss, tensor_bce_with_logits, tensor_cross_entropy, \
    tensor_soft_cross_entropy
#define EAGER_UNARY_WITH_FLOAT \
    tensor_leaky_relu, tensor_elu
#define EAGER_BINARY_WITH_FLOAT \
    tensor_huber_loss
#define EAGER_ALONG_AXIS \
    tensor_softmax, tensor_log_softmax
