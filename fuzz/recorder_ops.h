/* Part of recorder.h: makes the recording call that one step stands for. */

static tensor_node_t (*const unary_ops[])(tensor_graph_t *, tensor_node_t) = {GRAPH_UNARY};
static tensor_node_t (*const binary_ops[])(tensor_graph_t *, tensor_node_t, tensor_node_t) = {GRAPH_BINARY};
static tensor_node_t (*const axis_ops[])(tensor_graph_t *, tensor_node_t, int32_t) = {GRAPH_ALONG_AXIS};
static tensor_node_t (*const unary_ops_with_float[])(tensor_graph_t *, tensor_node_t, float) = {GRAPH_UNARY_WITH_FLOAT};
static tensor_node_t (*const binary_ops_with_float[])(tensor_graph_t *, tensor_node_t, tensor_node_t, float) = {
    GRAPH_BINARY_WITH_FLOAT};

static tensor_node_t (*const reduction_ops[])(tensor_graph_t *, tensor_node_t, size_t, const int32_t *, bool) = {
    tensor_graph_sum, tensor_graph_mean, tensor_graph_max, tensor_graph_min};

static tensor_node_t (*const optimizers[])(tensor_graph_t *, tensor_node_t, const tensor_optimizer_options_t *) = {
    tensor_graph_sgd, tensor_graph_adam, tensor_graph_adamw};

static tensor_node_t record_unary(tensor_graph_t *g, const step_t *s, tensor_node_t x) {
    switch (s->member % (COUNT(unary_ops) + 6)) {
    case 0: return unary_ops_with_float[s->options % COUNT(unary_ops_with_float)](g, x, s->values[0]);
    case 1: return tensor_graph_clamp(g, x, s->values[0], s->values[1]);
    case 2: return tensor_graph_dropout(g, x, s->values[0], s->options);
    case 3:
    case 4: return axis_ops[s->options % COUNT(axis_ops)](g, x, s->numbers.axes[0]);
    case 5: return tensor_graph_scalar(g, s->values[0]);
    default: return unary_ops[s->member % (COUNT(unary_ops) + 6) - 6](g, x);
    }
}

static tensor_node_t record_view(tensor_graph_t *g, const step_t *s, tensor_node_t x) {
    const int32_t *axes = s->numbers.axes;
    const ptrdiff_t *steps = s->numbers.steps;
    switch (s->member % 8) {
    case 0: return tensor_graph_reshape(g, x, s->rank, steps);
    case 1: return tensor_graph_transpose(g, x, axes[0], axes[1]);
    case 2: return tensor_graph_permute(g, x, s->rank, axes);
    case 3: return tensor_graph_slice(g, x, axes[0], steps[1], steps[2], steps[3]);
    case 4: return tensor_graph_select(g, x, axes[0], steps[1]);
    case 5: return tensor_graph_flip(g, x, axes[0]);
    case 6: return tensor_graph_broadcast(g, x, s->rank, s->sizes.sizes);
    default: return tensor_graph_windows(g, x, axes[0], s->sizes.sizes[0], s->sizes.sizes[1]);
    }
}

/* An earlier node is seldom an integer tensor of the right rank, so lookups often get new indices. */
static tensor_node_t record_indices(recording_t *r, const step_t *s, size_t rank, tensor_node_t earlier) {
    static const size_t ones[TENSOR_MAX_RANK] = {1, 1, 1, 1, 1, 1};
    return s->options & 16 ? earlier : record_leaf(r, s->options & 32 ? INPUT : FROZEN, TENSOR_I32, rank, ones, s->options);
}

static tensor_node_t record_join(recording_t *r, const step_t *s, const tensor_node_t *x, const tensor_desc_t *layout) {
    tensor_graph_t *g = &r->graph;
    switch (s->member % 6) {
    case 0: return tensor_graph_concat(g, s->options % 4, x, s->numbers.axes[0]);
    case 1: return tensor_graph_pad(g, x[0], s->rank, s->sizes.sizes, s->numbers.sizes, s->values[0]);
    case 2: return tensor_graph_index_select(g, x[0], s->numbers.axes[0], record_indices(r, s, 1, x[1]));
    case 3: return tensor_graph_gather(g, x[0], s->numbers.axes[0], record_indices(r, s, layout->rank, x[1]));
    case 4:
        if (s->options & 1) return tensor_graph_where(g, tensor_graph_compare(g, x[0], s->rank, x[1]), x[1], x[2]);
        return tensor_graph_where(g, x[0], x[1], x[2]);
    default: return binary_ops_with_float[s->options % COUNT(binary_ops_with_float)](g, x[0], x[1], s->values[0]);
    }
}

/* Its state may be an earlier node. The bits of `rank` choose its flags. */
static tensor_node_t record_recurrent(recording_t *r, const step_t *s, tensor_node_t x, tensor_node_t earlier,
                                      tensor_desc_t layout) {
    tensor_graph_t *g = &r->graph;
    /* An earlier node is seldom a sequence. */
    if (layout.rank != 3 && s->pick[1] % 8) {
        layout = (tensor_desc_t){.shape = {1 + s->pick[0] % 4, 1 + s->pick[1] % 19, 1 + s->pick[0] / 4 % 3}};
        x = record_leaf(r, s->pick[0] & 64 ? INPUT : PARAMETER, TENSOR_F32, 3, layout.shape, s->options);
    }
    size_t gates = s->member / 16 % 3, units = s->sizes.sizes[0] + (s->pick[2] < 224);
    size_t rows = (gates ? gates + 2 : 1) * units, state_shape[] = {s->pick[2] & 1 ? 1 : layout.shape[0], units};
    leaf_kind_t kind = s->pick[2] % 8 ? PARAMETER : FROZEN;
    tensor_node_t weight_ih = record_leaf(r, kind, TENSOR_F32, 2, (size_t[]){rows, layout.shape[2]}, s->options);
    tensor_node_t weight_hh = record_leaf(r, kind, TENSOR_F32, 2, (size_t[]){rows, units}, s->options);
    tensor_node_t bias = s->options & 3 ? record_leaf(r, PARAMETER, TENSOR_F32, 1, &rows, s->options) : TENSOR_NO_NODE;
    tensor_node_t state = s->options & 16 ? record_leaf(r, s->pick[2] / 8 % LEAF_KINDS, TENSOR_F32, 2, state_shape, s->options)
                          : s->options & 32 ? earlier : TENSOR_NO_NODE;
    tensor_node_t bias_ih = s->options & 1 ? bias : TENSOR_NO_NODE, bias_hh = s->options & 2 ? bias : TENSOR_NO_NODE;
    bool reverse = s->rank & 1, last_only = s->rank & 2, variant = s->options & 64;
    if (gates == 2) return tensor_graph_lstm(g, x, weight_ih, weight_hh, bias_ih, bias_hh, variant ? TENSOR_NO_NODE : state, state, reverse, last_only);
    return (gates ? tensor_graph_gru : tensor_graph_rnn)(g, x, weight_ih, weight_hh, bias_ih, bias_hh, state, reverse, last_only, variant);
}

/* Few axes are long enough for an FFT by chance, so the last may be padded first. */
static tensor_node_t record_signal(tensor_graph_t *g, const step_t *s, tensor_node_t x, tensor_node_t earlier,
                                   const tensor_desc_t *layout) {
    size_t size = s->sizes.sizes[0], none[TENSOR_MAX_RANK] = {0}, after[TENSOR_MAX_RANK] = {0};
    bool first = s->options & 1, second = s->options & 2;
    if (layout->rank && s->options & 12) {
        after[layout->rank - 1] = (s->options & 4 ? 16 : 32) - layout->shape[layout->rank - 1];
        x = tensor_graph_pad(g, x, layout->rank, none, after, 0);
    }
    tensor_node_t window = s->options & 16 ? (first ? tensor_graph_hann_window : tensor_graph_hamming_window)(g, 4 * size, second)
                           : s->options & 32 ? earlier : TENSOR_NO_NODE;
    switch (s->member / 8 % 5) {
    case 0: return tensor_graph_rfft(g, x, window);
    case 1: return tensor_graph_stft(g, x, 16, s->sizes.sizes[1], window);
    case 2: return tensor_graph_mel(g, x, size, 8000, 0, 4000, first, second);
    case 3: return tensor_graph_mel(g, x, size, s->values[0], s->options & 64 ? s->values[1] : 0, s->values[0] / 2, first, second);
    default: return tensor_graph_dct(g, x, size, first);
    }
}

/* Layers make their own weights, in the shapes that `layout`, which is that of `x`, calls for. */
static tensor_node_t record_layer(recording_t *r, const step_t *s, tensor_node_t x, const tensor_desc_t *layout) {
    tensor_graph_t *g = &r->graph;
    const tensor_conv_options_t *window = &s->window;
    const size_t *size = s->sizes.sizes, *channels = &layout->shape[1];
    const size_t *last = &layout->shape[layout->rank ? layout->rank - 1 : 0];
    size_t kernel[] = {size[2], window->groups ? *channels / window->groups : 0, size[0], size[1]};
    tensor_node_t weight, bias = TENSOR_NO_NODE, mean, variance;
    switch (s->member % 9) {
    case 0: return tensor_graph_max_pool1d(g, x, size[0], window->stride[0], window->padding[0]);
    case 1: return tensor_graph_avg_pool1d(g, x, size[0], window->stride[0], window->padding[0]);
    case 2: return tensor_graph_max_pool2d(g, x, size, window->stride, window->padding);
    case 3: return tensor_graph_avg_pool2d(g, x, size, window->stride, window->padding);
    case 4:
        weight = record_weights(r, PARAMETER, 2, (size_t[]){size[0], *last});
        if (s->options & 1) bias = record_weights(r, PARAMETER, 1, size);
        return tensor_graph_linear(g, x, weight, bias);
    case 5:
        if (s->options & 4) {
            weight = record_leaf(r, PARAMETER, TENSOR_F32, 4, (size_t[]){*channels, kernel[0], kernel[2], kernel[3]}, s->options);
            if (s->options & 1) bias = record_weights(r, PARAMETER, 1, (size_t[]){kernel[0] * window->groups});
            return tensor_graph_conv_transpose2d(g, x, weight, bias, window, s->options & 2 ? window->padding : NULL);
        }
        weight = record_leaf(r, PARAMETER, TENSOR_F32, layout->rank == 4 ? 4 : 3, kernel, s->options);
        if (s->options & 1) bias = record_weights(r, PARAMETER, 1, kernel);
        return (layout->rank == 4 ? tensor_graph_conv2d : tensor_graph_conv1d)(g, x, weight, bias, window);
    case 6:
        weight = s->options & 1 ? record_weights(r, PARAMETER, 1, last) : TENSOR_NO_NODE;
        if (s->options & 2) bias = record_weights(r, PARAMETER, 1, last);
        return tensor_graph_layer_norm(g, x, s->rank, weight, bias, s->values[0]);
    default:
        mean = record_weights(r, STATE, 1, channels);
        variance = record_weights(r, STATE, 1, channels);
        weight = s->options & 1 ? record_weights(r, PARAMETER, 1, channels) : TENSOR_NO_NODE;
        if (s->options & 2) return tensor_graph_frozen_batch_norm(g, x, mean, variance, weight, bias, s->values[0]);
        return tensor_graph_batch_norm(g, x, mean, variance, weight, bias, s->values[1], s->values[0]);
    }
}

/*
 * A node that uses a leaf's gradient, and so can be an entry. It takes four calls that fit each other, which chance
 * alone does not put together.
 */
static tensor_node_t record_gradient_user(recording_t *r, const step_t *s, tensor_node_t x, const tensor_desc_t *layout) {
    tensor_graph_t *g = &r->graph;
    tensor_node_t leaf = r->leaves[s->pick[1] % r->leaf_count].node;
    for (size_t i = 0; i < r->leaf_count && s->pick[2] % 4; i++)
        if (r->leaves[i].kind == PARAMETER) leaf = r->leaves[i].node;
    tensor_node_t given = record_leaf(r, s->options & 16 ? INPUT : FROZEN, TENSOR_F32, layout->rank, layout->shape, s->options);
    tensor_graph_backward(g, x, given, s->options & 32);
    r->differentiated[r->node_count] = x;
    tensor_node_t gradient = tensor_graph_gradient(g, leaf);
    return s->options & 64 ? tensor_graph_group(g, 1, &gradient) : tensor_graph_neg(g, gradient);
}

static tensor_node_t record_training(recording_t *r, const step_t *s, const tensor_node_t *x) {
    tensor_graph_t *g = &r->graph;
    tensor_optimizer_options_t options;
    tensor_optimizer_options_init(&options, sizeof options);
    options.learning_rate = s->values[0];
    options.accumulation_steps += (uint32_t)s->sizes.sizes[0];
    options.flags = s->options & 1;
    if (s->options & 2) options.momentum = s->values[1];
    if (s->options & 4) options.weight_decay = s->values[1];
    if (s->options & 8) options.max_gradient_norm = s->values[1];
    switch (s->member % 8) {
    case 0: return tensor_graph_output(g, s->options & 1 ? "output" : NULL, x[0]);
    case 1: return tensor_graph_group(g, s->options % 4, x);
    case 2: return tensor_graph_backward(g, x[0], s->options & 1 ? x[1] : TENSOR_NO_NODE, s->options & 2);
    case 3: return tensor_graph_gradient(g, x[0]);
    default:
        r->is_guarded = options.flags;
        return optimizers[s->member % COUNT(optimizers)](
            g, s->options & 16 ? x[0] : tensor_graph_mean(g, x[0], 0, NULL, false), &options);
    }
}

static tensor_node_t record_step(recording_t *r, const script_t *script, const step_t *s) {
    tensor_graph_t *g = &r->graph;
    if (r->node_count == 0) return record_leaf(r, s->member % 4 == 1 ? INPUT : PARAMETER, TENSOR_F32, s->rank, s->sizes.sizes, s->options);
    tensor_node_t x[COUNT(s->pick)];
    for (size_t i = 0; i < COUNT(x); i++) x[i] = r->nodes[r->node_count - 1 - s->pick[i] % r->node_count];
    const tensor_desc_t *layout = &script->layouts[r->node_count - 1 - s->pick[0] % r->node_count];
    switch (s->family) {
    case LEAF:
        if (s->options & 16) return record_leaf(r, s->member % LEAF_KINDS, s->dtype, s->rank, s->sizes.sizes, s->options);
        return record_leaf(r, s->member % LEAF_KINDS, s->dtype, layout->rank - (s->options & 32 && layout->rank),
                           layout->shape, s->options);
    case UNARY: return record_unary(g, s, x[0]);
    case BINARY: return binary_ops[s->member % COUNT(binary_ops)](g, x[0], x[1]);
    case REDUCTION:
        if (s->options & 2) return tensor_graph_variance(g, x[0], s->rank, s->numbers.axes, s->sizes.sizes[0], s->options & 1);
        return reduction_ops[s->member % COUNT(reduction_ops)](g, x[0], s->rank, s->numbers.axes, s->options & 1);
    case VIEW: return record_view(g, s, x[0]);
    case JOIN: return record_join(r, s, x, layout);
    case LAYER:
        if (s->member % 8 == 6) return record_signal(g, s, x[0], x[1], layout);
        if (s->member % 4 == 3) return record_recurrent(r, s, x[0], x[1], *layout);
        return record_layer(r, s, x[0], layout);
    case QUANTIZED: return record_quantized(r, s, x, layout);
    case GRADIENT_USER: return record_gradient_user(r, s, x[0], layout);
    default: return record_training(r, s, x);
    }
}
