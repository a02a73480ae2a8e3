/* Sequences of eager calls, views and queries, on tensors whose descriptors may be corrupt. */
#include "tensors.h"

static tensor_status_t (*const unary_calls[])(const tensor_t *, const tensor_t *) = {
    tensor_copy, tensor_reshape_gradient, tensor_reshape_copy, tensor_cast, tensor_cast_f16_to_f32,
    tensor_cast_f32_to_f16, tensor_cast_bf16_to_f32, tensor_cast_f32_to_bf16, EAGER_UNARY};

static tensor_status_t (*const binary_calls[])(const tensor_t *, const tensor_t *, const tensor_t *) = {
    tensor_add, tensor_add_f32, tensor_sub, tensor_sub_f32, tensor_mul, tensor_mul_f32, tensor_minimum,
    tensor_minimum_f32, tensor_maximum, tensor_maximum_f32, tensor_matmul, tensor_dot, tensor_dot_f32, EAGER_BINARY};

static tensor_status_t (*const unary_calls_with_float[])(const tensor_t *, float, const tensor_t *) = {EAGER_UNARY_WITH_FLOAT};

static tensor_status_t (*const binary_calls_with_float[])(const tensor_t *, const tensor_t *, float, const tensor_t *) = {
    EAGER_BINARY_WITH_FLOAT};

static tensor_status_t (*const axis_calls[])(const tensor_t *, int32_t, const tensor_t *) = {
    EAGER_ALONG_AXIS, tensor_argmax, tensor_argmax_f32};

static tensor_status_t (*const reductions[])(const tensor_t *, size_t, const int32_t *, const tensor_t *) = {
    tensor_sum, tensor_sum_f32, tensor_mean, tensor_max, tensor_min};

static tensor_status_t (*const lookups[])(const tensor_t *, int32_t, const tensor_t *, const tensor_t *) = {
    tensor_index_select, tensor_gather, tensor_scatter_add, tensor_scatter_add_f32};

static tensor_status_t (*const scaled_calls[])(const tensor_t *, float, float, const tensor_t *) = {
    tensor_cast_scaled, tensor_cast_scaled_i8_to_f32, tensor_cast_scaled_u8_to_f32, tensor_cast_scaled_i16_to_f32,
    tensor_cast_scaled_u16_to_f32, tensor_cast_scaled_i32_to_f32, tensor_cast_scaled_f32_to_i8,
    tensor_cast_scaled_f32_to_u8, tensor_cast_scaled_f32_to_i16, tensor_cast_scaled_f32_to_u16,
    tensor_cast_scaled_f32_to_i32, tensor_clamp_f32};

static tensor_status_t (*const ring_calls[])(const tensor_t *, int32_t, size_t, float, float, const tensor_t *) = {
    tensor_ring_cast_scaled, tensor_ring_cast_scaled_i16_to_f32, tensor_ring_cast_scaled_u16_to_f32,
    tensor_ring_cast_scaled_i32_to_f32};

static tensor_status_t compute(const tensor_t *out) {
    const tensor_t *a = any_operand(), *b = any_operand();
    switch (below(16)) {
    case 0: return ONE_OF(unary_calls)(a, out);
    case 1: return ONE_OF(binary_calls)(a, b, out);
    case 2: return ONE_OF(axis_calls)(a, any_axis(), out);
    case 3: return ONE_OF(reductions)(a, any_rank(), any_list(4, 4, true).axes, out);
    case 4: return ONE_OF(lookups)(a, any_axis(), b, out);
    case 5: return ONE_OF(scaled_calls)(a, any_float(), any_float(), out);
    case 6: return ONE_OF(ring_calls)(a, any_axis(), any_size(6), any_float(), any_float(), out);
    case 7: return tensor_ring_copy(a, any_axis(), any_size(6), out);
    case 8: return tensor_variance(a, any_rank(), any_list(4, 4, true).axes, any_size(3), out);
    case 9: return (below(2) ? tensor_compare : tensor_compare_f32)(a, (tensor_comparison_t)below(8), b, out);
    case 10: return tensor_where(a, b, any_operand(), out);
    case 11: return tensor_clamp(a, any_float(), any_float(), out);
    case 12: return tensor_pad(a, any_list(4, 3, false).sizes, any_list(4, 3, false).sizes, any_float(), out);
    case 13: return a && b ? tensor_concat(below(4), (tensor_t[]){*a, *b, *a}, any_axis(), out) : TENSOR_ERR_NULL;
    case 14: return below(2) ? tensor_fill(any_float(), out) : tensor_fill_f32(any_float(), out);
    default: return tensor_set(out, any_list(4, 4, false).sizes, any_dtype(), &(double){any_float()});
    }
}

static tensor_status_t compute_signal(const tensor_t *x, const tensor_t *window, const tensor_t *out) {
    switch (below(6)) {
    case 0: return tensor_rfft(x, window, out);
    case 1: return tensor_stft(x, below(4) ? 16 : any_size(40), any_size(9), window, out);
    case 2: return (below(2) ? tensor_complex_power : tensor_complex_magnitude)(x, out);
    case 3: return (below(2) ? tensor_hann_window : tensor_hamming_window)(below(2), out);
    case 4: return tensor_mel(x, below(2) ? 8000 : any_float(), any_float(), any_float(), below(2), below(2), out);
    default: return tensor_dct(x, below(2), out);
    }
}

static tensor_status_t compute_layer(const tensor_t *out) {
    const tensor_t *x = any_operand(), *weight = any_operand(), *bias = below(2) ? any_operand() : NULL;
    tensor_conv_options_t window = any_conv_options();
    list_t size = any_list(2, 4, false);
    tensor_random_t random;
    tensor_random_init(&random, 1);
    switch (below(16)) {
    case 14: case 15: return compute_signal(x, bias, out);
    case 0: return tensor_linear(x, weight, bias, out);
    case 1: return tensor_conv1d(x, weight, bias, &window, out);
    case 2:
        if (below(2)) return tensor_conv_transpose2d(x, weight, bias, &window, below(2) ? size.sizes : NULL, out);
        return tensor_conv2d(x, weight, bias, &window, out);
    case 3: return tensor_max_pool1d(x, size.sizes[0], window.stride[0], window.padding[0], out);
    case 4: return tensor_avg_pool1d(x, size.sizes[0], window.stride[0], window.padding[0], out);
    case 5: return tensor_max_pool2d(x, size.sizes, window.stride, window.padding, out);
    case 6: return tensor_avg_pool2d(x, size.sizes, window.stride, window.padding, out);
    case 7: return tensor_layer_norm(x, size.sizes[0], weight, bias, any_float(), out);
    case 8: return tensor_frozen_batch_norm(x, any_operand(), any_operand(), weight, bias, any_float(), out);
    case 9: return ONE_OF(binary_calls_with_float)(x, weight, any_float(), out);
    case 10: return ONE_OF(unary_calls_with_float)(x, any_float(), out);
    case 11: return tensor_random_uniform(&random, any_float(), any_float(), out);
    case 12: return tensor_random_normal(&random, any_float(), any_float(), out);
    default: return tensor_random_layer(&random, out, NULL);
    }
}

static tensor_status_t make_view(const tensor_t *x, tensor_t *view) {
    size_t rank = any_rank();
    switch (below(15)) {
    case 0: return tensor_reshape(x, rank, any_list(rank, 7, true).steps, view);
    case 1: return tensor_transpose(x, any_axis(), any_axis(), view);
    case 2: return tensor_flip(x, any_axis(), view);
    case 3: return tensor_slice(x, any_axis(), any_signed(5), any_signed(5), any_signed(4), view);
    case 4: return tensor_broadcast(x, rank, any_list(rank, 5, false).sizes, view);
    case 5: return tensor_flatten(x, view);
    case 6: return tensor_squeeze(x, any_axis(), view);
    case 7: return tensor_squeeze_all(x, view);
    case 8: return tensor_unsqueeze(x, any_axis(), view);
    case 9: return tensor_permute(x, rank, any_list(rank, 6, true).axes, view);
    case 10: return tensor_select(x, any_axis(), any_signed(5), view);
    case 11: return tensor_diagonal(x, any_signed(4), any_axis(), any_axis(), view);
    case 12: return tensor_windows(x, any_axis(), any_size(5), any_size(4), view);
    case 13:
        return tensor_as_strided(x, rank, any_list(rank, 5, false).sizes, any_list(rank, 7, true).steps,
                                 any_size(9), view);
    default:
        if (below(2)) return tensor_reinterpret(x, any_dtype(), view);
        return tensor_split_at(x, any_axis(), any_size(5), view, any_slot());
    }
}

/* A view is valid, and never writable if its source is not. */
static void check_view(void) {
    const tensor_t x = *any_slot();
    tensor_t *view = any_slot();
    tensor_iterator_t iterator;
    tensor_status_t status = make_view(&x, view);
    after_call(status, NULL);
    if (status != TENSOR_OK) return;
    REQUIRE(tensor_iterator_init(&iterator, view) == TENSOR_OK);
    REQUIRE(view->desc.flags & TENSOR_READ_ONLY || !(x.desc.flags & TENSOR_READ_ONLY));
}

static void check_wrap(void) {
    tensor_t *tensor = any_slot();
    size_t start = below(2) ? 0 : any_byte(), bytes = BUFFER_BYTES - start, rank = any_rank(), needed;
    uint8_t *data = buffers[below(BUFFERS)] + start;
    list_t shape = any_list(rank, 6, false), steps = any_list(rank, 9, true);
    const ptrdiff_t *strides = below(4) == 3 ? steps.steps : NULL;
    tensor_dtype_t dtype = any_dtype();
    uint32_t flags = any_flags();
    tensor_status_t status = rarely() ? tensor_wrap_const(tensor, data, bytes, dtype, rank, shape.sizes, strides, flags)
                                      : tensor_wrap(tensor, data, bytes, dtype, rank, shape.sizes, strides, flags);
    after_call(status, NULL);

    if (tensor_required_bytes(dtype, rank, shape.sizes, strides, flags, &needed) || needed > 4096) return;
    void *exact = allocate(needed, 1);
    tensor_t fresh;
    tensor_create(&fresh, exact, needed, dtype, rank, shape.sizes, strides, flags);
    REQUIRE(tensor_wrap(&fresh, exact, needed, dtype, rank, shape.sizes, strides, flags) == TENSOR_OK);
    REQUIRE(!needed || tensor_wrap(&fresh, exact, needed - 1, dtype, rank, shape.sizes, strides, flags) != TENSOR_OK);
    free(exact);
}

/* Gives `out` the shape of another slot, perhaps less an axis, so that more calls get past their shape rules. */
static tensor_status_t wrap_like(tensor_t *out) {
    tensor_desc_t like = any_slot()->desc;
    size_t dropped = below(2) && like.rank;
    tensor_dtype_t dtype = below(2) ? like.dtype : any_dtype();
    return tensor_wrap(out, buffers[below(BUFFERS)], BUFFER_BYTES, dtype, like.rank - dropped, like.shape, NULL, 0);
}

/* An FFT's shapes are longer than chance makes them. */
static tensor_status_t wrap_for_fft(tensor_t *out) {
    static const size_t shapes[][4] = {{1, 16}, {2, 9, 2}, {2, 3, 16}, {3, 3, 9, 2}, {1, 32}, {2, 17, 2}};
    const size_t *shape = ONE_OF(shapes);
    return tensor_wrap(out, buffers[below(BUFFERS)], BUFFER_BYTES, TENSOR_F32, shape[0], shape + 1, NULL, any_flags());
}

static void query(void) {
    const tensor_desc_t *desc = &any_slot()->desc;
    const tensor_t *tensor = any_operand();
    size_t bytes = any_byte(), needed;
    char *text = allocate(bytes, 0);
    tensor_desc_t other;
    tensor_t wrapped;
    tensor_desc_format(desc, text, bytes, &needed);
    tensor_desc_format_nd4j(desc, text, bytes, &needed);
    tensor_desc_hash(desc, &(uint64_t){0});
    tensor_desc_equal(desc, &any_slot()->desc, &(bool){false});
    tensor_desc_is_dense(desc, &(bool){false});
    tensor_desc_required_bytes(desc, &needed);
    tensor_desc_with_dtype(desc, any_dtype(), &other);
    tensor_desc_shape_info(desc, (int64_t[TENSOR_MAX_SHAPE_INFO]){0}, TENSOR_MAX_SHAPE_INFO, &needed);
    tensor_create_from_desc(&wrapped, text, bytes, desc);
    tensor_format(tensor, text, bytes, &needed);
    tensor_get(tensor, any_list(4, 4, false).sizes, any_dtype(), &(double){0});
    free(text);

    tensor_iterator_t iterator;
    if (tensor_iterator_init(&iterator, tensor) != TENSOR_OK) return;
    for (uint8_t *element; (element = tensor_iterator_next(&iterator));)
        REQUIRE((size_t)(element - (uint8_t *)tensor->data) < tensor->bytes);
}

/* AddressSanitizer checks the bounds; what is stored is what was loaded. */
static void use_indexer(void) {
    tensor_indexer_t indexer;
    tensor_status_t status = below(2) ? tensor_indexer_from_tensor(&indexer, any_slot(), any_list(4, 3, false).sizes)
                                      : tensor_indexer_build(&indexer, ONE_OF(buffers), BUFFER_BYTES, any_signed(240));
    if (status != TENSOR_OK) return;
    tensor_indexer_t moved = indexer;
    tensor_indexer_displace(&indexer, any_signed(240), &moved);
    tensor_indexer_difference(&moved, &indexer, &(ptrdiff_t){0});
    tensor_indexer_pointer(&moved, &(void *){NULL});
    uint64_t values[4];
    list_t lanes = any_list(COUNT(values), 240, true);
    tensor_dtype_t dtype = any_dtype();
    if (!tensor_indexer_load_u64(&moved, values)) tensor_indexer_store_u64(&moved, values[0]);
    if (!tensor_indexer_gather(&moved, COUNT(values), lanes.steps, dtype, values) && dtype != TENSOR_BOOL)
        tensor_indexer_scatter(&moved, COUNT(values), lanes.steps, dtype, values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input = (input_t){data, data + size};
    set_up_tensors();
    while (more_input()) {
        const tensor_t *out;
        before_call();
        switch (below(10)) {
        case 0: (below(4) == 3 ? hollow_out : corrupt)(any_slot()); break;
        case 1: check_wrap(); break;
        case 2: after_call((below(4) == 3 ? wrap_for_fft : wrap_like)(any_slot()), NULL); break;
        case 3: case 4: check_view(); break;
        case 5: query(), after_call(TENSOR_OK, NULL); break;
        case 6: use_indexer(), after_call(TENSOR_OK, NULL); break;
        case 7: out = any_operand(), after_call(compute_layer(out), out); break;
        default: out = any_operand(), after_call(compute(out), out);
        }
    }
    return 0;
}
