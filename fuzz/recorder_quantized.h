/* Part of recorder.h: the steps that record a quantised op. */

typedef const tensor_quantization_t *scale_t;

static tensor_node_t (*const scaled_ops[])(tensor_graph_t *, tensor_node_t, scale_t) = {GRAPH_SCALED};
static tensor_node_t (*const rescaled_ops[])(tensor_graph_t *, tensor_node_t, scale_t, scale_t) = {GRAPH_RESCALED};
static tensor_node_t (*const pair_ops[])(tensor_graph_t *, tensor_node_t, scale_t, tensor_node_t, scale_t, scale_t,
                                         const int8_t *) = {GRAPH_QUANTIZED_PAIR};

/* A leaf whose bytes take every value, unless its options ask for the usual small ones. */
static tensor_node_t record_bytes(recording_t *r, const step_t *s, leaf_kind_t kind, tensor_dtype_t dtype, size_t rank,
                                  const size_t *shape, uint8_t options) {
    tensor_node_t node = record_leaf(r, kind, dtype, rank, shape, options);
    if (node == TENSOR_NO_NODE || s->options & 128) return node;
    const tensor_t *tensor = &r->leaves[r->leaf_count - 1].tensor;
    unsigned seed = s->member;
    for (size_t i = 0; i < tensor->bytes; i++) ((uint8_t *)tensor->data)[i] = (uint8_t)rand_r(&seed);
    return node;
}

static tensor_quantized_window_t quantized_window(const step_t *s) {
    tensor_quantized_window_t window;
    for (size_t axis = 0; axis < 2; axis++) {
        window.stride[axis] = (uint16_t)s->window.stride[axis];
        window.dilation[axis] = (uint16_t)s->window.dilation[axis];
        window.before[axis] = (uint16_t)s->window.padding[axis];
        window.after[axis] = (uint16_t)s->numbers.sizes[axis];
    }
    return window;
}

static tensor_node_t record_quantized_layer(recording_t *r, const step_t *s, tensor_node_t x, size_t channels) {
    enum { LINEAR, DEPTHWISE, CONVOLUTION } kind = s->pick[1] % 3;
    const size_t *size = s->sizes.sizes, groups = s->window.groups ? s->window.groups : 1;
    size_t outputs = size[2] * (kind == DEPTHWISE ? channels : groups);
    size_t shapes[][4] = {{outputs, channels}, {size[0], size[1], outputs}, {outputs, size[0], size[1], channels / groups}};
    tensor_quantized_window_t window = quantized_window(s);
    tensor_quantized_layer_t layer = {.x_zero_point = s->quantizations[0].zero_point, .result = s->quantizations[1]};
    memcpy(layer.bounds, s->bounds, sizeof layer.bounds);
    layer.weight = record_bytes(r, s, s->options & 16 ? INPUT : FROZEN, TENSOR_I8, 2 + kind, shapes[kind], 0);
    layer.multipliers = record_bytes(r, s, FROZEN, TENSOR_I32, 2, (size_t[]){s->options & 1 ? outputs : 1, 2}, 0);
    if (s->options & 2) layer.bias = record_bytes(r, s, FROZEN, TENSOR_I32, 1, &outputs, 0);
    if (kind == LINEAR) return tensor_graph_quantized_linear(&r->graph, x, &layer);
    return (kind == DEPTHWISE ? tensor_graph_quantized_depthwise_conv2d : tensor_graph_quantized_conv2d)(&r->graph, x, &layer, &window);
}

/* An earlier node is seldom i8, so a step may quantise it, or start from a new image. */
static tensor_node_t record_quantized(recording_t *r, const step_t *s, const tensor_node_t *earlier, const tensor_desc_t *layout) {
    tensor_graph_t *g = &r->graph;
    scale_t q = s->quantizations;
    tensor_node_t x = earlier[0];
    size_t rank = layout->rank, channels = layout->shape[rank ? rank - 1 : 0];
    if (s->options & 64) {
        size_t shape[] = {1 + s->pick[2] % 3, 1 + s->pick[2] / 3 % 5, 1 + s->pick[2] / 15 % 5, 1 + s->pick[0] % 20};
        x = record_bytes(r, s, INPUT, TENSOR_I8, rank = 4, shape, s->options & 12), channels = shape[3];
    } else if (layout->dtype == TENSOR_F32) {
        x = tensor_graph_quantize(g, x, &q[0]);
    }
    tensor_node_t both[] = {x, s->options & 32 ? x : earlier[1]};
    tensor_quantized_window_t window = quantized_window(s);
    const uint16_t size[] = {(uint16_t)s->sizes.sizes[0], (uint16_t)s->sizes.sizes[1]};
    switch (s->member % 16) {
    case 0: return scaled_ops[s->pick[1] % COUNT(scaled_ops)](g, x, &q[0]);
    case 1: return rescaled_ops[s->pick[1] % COUNT(rescaled_ops)](g, x, &q[0], &q[1]);
    case 2: return pair_ops[s->options % COUNT(pair_ops)](g, x, &q[0], both[1], &q[1], &q[2], s->bounds);
    case 3: return tensor_graph_requantize(g, x, &q[0], &q[1], s->options & 1);
    case 4: return tensor_graph_quantized_leaky_relu(g, x, &q[0], &q[1], s->values[0]);
    case 5: return tensor_graph_quantized_clamp(g, x, &q[0], &q[1], s->bounds);
    case 6: return tensor_graph_quantized_softmax(g, x, q[0].scale, q[1].scale);
    case 7: return tensor_graph_quantized_mean(g, x, &q[0], &q[1], s->rank, s->numbers.axes, s->options & 1);
    case 8: return tensor_graph_quantized_max_pool2d(g, x, size, &window, s->bounds);
    case 9: return tensor_graph_quantized_avg_pool2d(g, x, size, &window, s->bounds);
    case 10: return tensor_graph_quantized_pad(g, x, rank, s->sizes.sizes, s->numbers.sizes, s->bounds[0]);
    case 11: return tensor_graph_quantized_concat(g, COUNT(both), both, s->numbers.axes[0]);
    case 12: return tensor_graph_argmax(g, s->options & 2 ? earlier[0] : x, s->numbers.axes[0], s->options & 1);
    default: return record_quantized_layer(r, s, x, channels);
    }
}
