/* Bad input gets its own status, and changes nothing. Also the overlaps that are allowed. */
#include "tensor_helpers.h"

typedef tensor_status_t make_t(tensor_t *, void *, size_t, tensor_dtype_t, size_t, const size_t *, const ptrdiff_t *,
                               uint32_t);

static void creation_refuses_bad_arguments(void) {
    make_t *const makers[] = {tensor_create, tensor_wrap};
    for (size_t i = 0; i < COUNT(makers); i++) {
        make_t *make = makers[i];
        float buffer[4] = {1, 2, 3, 4};
        tensor_t tensor = WRAP(buffer, TENSOR_F32, 4);
        const size_t root = (size_t)1 << 4 * sizeof(size_t); /* 65536 on a 32-bit core */
        CHECK_STATUS(make(NULL, buffer, 16, TENSOR_F32, 1, SIZES(2), NULL, 0), TENSOR_ERR_NULL);
        CHECK_STATUS(make(&tensor, NULL, 16, TENSOR_F32, 1, SIZES(2), NULL, 0), TENSOR_ERR_NULL);
        CHECK_STATUS(make(&tensor, buffer, 16, TENSOR_F32, 1, NULL, NULL, 0), TENSOR_ERR_NULL);
        CHECK_STATUS(make(&tensor, (char *)buffer + 1, 15, TENSOR_F32, 1, SIZES(2), NULL, 0), TENSOR_ERR_MISALIGNED);
        CHECK_STATUS(make(&tensor, buffer, 7, TENSOR_F32, 1, SIZES(2), NULL, 0), TENSOR_ERR_BUFFER_TOO_SMALL);
        CHECK_STATUS(make(&tensor, buffer, 16, TENSOR_F32, 7, SIZES(1), NULL, 0), TENSOR_ERR_RANK);
        CHECK_STATUS(make(&tensor, buffer, 16, TENSOR_F32, 257, SIZES(1), NULL, 0), TENSOR_ERR_RANK);
        CHECK_STATUS(make(&tensor, buffer, 16, TENSOR_F32, 2, SIZES(root, root), NULL, 0), TENSOR_ERR_OVERFLOW);
        CHECK_STATUS(make(&tensor, buffer, 16, TENSOR_F32, 1, SIZES(SIZE_MAX / 4 + 2), NULL, 0), TENSOR_ERR_OVERFLOW);
        CHECK_STATUS(make(&tensor, buffer, 16, TENSOR_F32, 1, SIZES(3), STEPS(PTRDIFF_MIN), 0), TENSOR_ERR_OVERFLOW);
        CHECK_STATUS(make(&tensor, buffer, 16, 0, 1, SIZES(2), NULL, 0), TENSOR_ERR_UNKNOWN_DTYPE);
        CHECK_STATUS(make(&tensor, buffer, 16, 256 + TENSOR_F32, 1, SIZES(2), NULL, 0), TENSOR_ERR_UNKNOWN_DTYPE);
        CHECK_STATUS(make(&tensor, buffer, 16, TENSOR_F32, 1, SIZES(2), NULL, 1u << 16), TENSOR_ERR_FLAGS);
        CHECK_PRINTS(tensor, "[1.0, 2.0, 3.0, 4.0]");
    }
    size_t bytes;
    CHECK_STATUS(tensor_required_bytes(TENSOR_F32, 2, SIZES(65536, 65536), NULL, 0, &bytes),
                 sizeof(size_t) == 4 ? TENSOR_ERR_OVERFLOW : TENSOR_OK);
}

/* Overwrites one field of a vector of two f32 values, and gives the status that this earns. */
static tensor_status_t corrupt(tensor_t *tensor, int kind) {
    switch (kind) {
    case 0: return tensor->data = NULL, TENSOR_ERR_NULL;
    case 1: return tensor->data = (char *)tensor->data + 2, TENSOR_ERR_MISALIGNED;
    case 2: return tensor->bytes = 7, TENSOR_ERR_BUFFER_TOO_SMALL;
    case 3: return tensor->reserved = tensor, TENSOR_ERR_FLAGS;
    case 4: return tensor->desc.rank = 7, TENSOR_ERR_RANK;
    case 5: return tensor->desc.dtype = 14, TENSOR_ERR_UNKNOWN_DTYPE;
    case 6: return tensor->desc.flags = TENSOR_EMPTY, TENSOR_ERR_FLAGS;
    case 7: return tensor->desc.order = 2, TENSOR_ERR_FLAGS;
    case 8: return tensor->desc.offset = 1, TENSOR_ERR_BUFFER_TOO_SMALL;
    case 9: return tensor->desc.offset = SIZE_MAX, TENSOR_ERR_OVERFLOW;
    case 10: return tensor->desc.shape[0] = SIZE_MAX, TENSOR_ERR_OVERFLOW;
    case 11: return tensor->desc.strides[0] = -1, TENSOR_ERR_STRIDES;
    default: return TENSOR_OK;
    }
}

/* Checks that each op gives `status` if operand `bad` of a, b and out is among its arguments. */
static void check_every_op(const tensor_t *a, const tensor_t *b, const tensor_t *out, int bad, tensor_status_t status) {
    CHECK_STATUS(tensor_add(a, b, out), status);
    CHECK_STATUS(tensor_add_f32(a, b, out), status);
    CHECK_STATUS(tensor_sub_f32(a, b, out), status);
    CHECK_STATUS(tensor_maximum(a, b, out), status);
    CHECK_STATUS(tensor_compare(a, TENSOR_LESS, b, out), status);
    CHECK_STATUS(tensor_where(a, b, b, out), status);
    CHECK_STATUS(tensor_dot_f32(a, b, out), status);
    CHECK_STATUS(tensor_gather(a, 0, b, out), status);
    CHECK_STATUS(tensor_index_select(a, 0, b, out), status);
    CHECK_STATUS(tensor_scatter_add(a, 0, b, out), status);
    if (bad == 1) return;
    CHECK_STATUS(tensor_copy(a, out), status);
    CHECK_STATUS(tensor_cast(a, out), status);
    CHECK_STATUS(tensor_cast_scaled(a, 1, 0, out), status);
    CHECK_STATUS(tensor_cast_scaled_i16_to_f32(a, 1, 0, out), status);
    CHECK_STATUS(tensor_ring_copy(a, 0, 0, out), status);
    CHECK_STATUS(tensor_ring_cast_scaled(a, 0, 0, 1, 0, out), status);
    CHECK_STATUS(tensor_reshape_gradient(a, out), status);
    CHECK_STATUS(tensor_clamp(a, 0, 1, out), status);
    CHECK_STATUS(tensor_sum(a, 0, NULL, out), status);
    CHECK_STATUS(tensor_argmax(a, 0, out), status);
    CHECK_STATUS(tensor_concat(1, a, 0, out), status);
    CHECK_STATUS(tensor_pad(a, SIZES(0), SIZES(0), 1, out), status);
    if (bad == 0) {
        tensor_t view;
        CHECK_STATUS(tensor_flip(a, 0, &view), status);
        CHECK_STATUS(tensor_reinterpret(a, TENSOR_U8, &view), status);
        CHECK_STATUS(tensor_get_f32(a, SIZES(0), &(float){0}), status);
        CHECK_STATUS(tensor_format(a, NULL, 0, NULL), status);
    } else {
        CHECK_STATUS(tensor_fill(1, out), status);
        CHECK_STATUS(tensor_fill_f32(1, out), status);
        CHECK_STATUS(tensor_set_f32(out, SIZES(0), 1), status);
        CHECK_STATUS(tensor_set(out, SIZES(0), TENSOR_F32, &(float){1}), status);
    }
}

static void every_op_validates_each_operand_anew(void) {
    float left[] = {1, 2}, right[] = {3, 4}, result[] = {5, 6};
    const tensor_t good[] = {WRAP(left, TENSOR_F32, 2), WRAP(right, TENSOR_F32, 2), WRAP(result, TENSOR_F32, 2)};
    for (int bad = 0; bad < 3; bad++) {
        const tensor_t *operands[] = {&good[0], &good[1], &good[2]};
        tensor_t broken = good[bad];
        tensor_status_t status;
        operands[bad] = &broken;
        for (int kind = 0; (status = corrupt(&broken, kind)) != TENSOR_OK; kind++, broken = good[bad])
            check_every_op(operands[0], operands[1], operands[2], bad, status);
        operands[bad] = NULL;
        check_every_op(operands[0], operands[1], operands[2], bad, TENSOR_ERR_NULL);
        operands[bad] = (const tensor_t *)((uintptr_t)&good[bad] + 1);
        check_every_op(operands[0], operands[1], operands[2], bad, TENSOR_ERR_MISALIGNED);
    }
    tensor_t constant, repeating = good[2];
    CHECK_OK(tensor_wrap_const(&constant, result, sizeof result, TENSOR_F32, 1, SIZES(2), NULL, 0));
    check_every_op(&good[0], &good[1], &constant, 2, TENSOR_ERR_READ_ONLY);
    repeating.desc.strides[0] = 0;
    check_every_op(&good[0], &good[1], &repeating, 2, TENSOR_ERR_READ_ONLY);
    CHECK_PRINTS(good[2], "[5.0, 6.0]");
}

static void an_output_that_overlaps_an_input_is_refused(void) {
    float values[] = {0, 1, 2, 3};
    int32_t positions[] = {1, 0};
    tensor_t matrix = WRAP(values, TENSOR_F32, 2, 2), transposed, head = WRAP(values, TENSOR_F32, 2), shifted, last;
    tensor_t all = WRAP(values, TENSOR_F32, 4), indices = WRAP(positions, TENSOR_I32, 2);
    CHECK_OK(tensor_transpose(&matrix, 0, 1, &transposed));
    CHECK_OK(tensor_slice(&all, 0, 1, 3, 1, &shifted));
    CHECK_OK(tensor_select(&head, 0, 1, &last));
    CHECK_STATUS(tensor_add(&matrix, &transposed, &matrix), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_add_f32(&matrix, &head, &matrix), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_add_f32(&head, &head, &shifted), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_copy(&shifted, &head), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_reshape_gradient(&all, &transposed), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_sum(&matrix, 1, AXES(0), &head), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_dot_f32(&head, &head, &last), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_gather(&head, 0, &indices, &head), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_scatter_add(&indices, 0, &indices, &indices), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_ring_copy(&head, 0, 1, &head), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_concat(2, ((tensor_t[]){head, head}), 0, &all), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_pad(&head, SIZES(1), SIZES(1), 9, &all), TENSOR_ERR_OVERLAP);
    tensor_t narrow = WRAP(values, TENSOR_I16, 4);
    CHECK_STATUS(tensor_cast(&narrow, &all), TENSOR_ERR_OVERLAP);
    CHECK_PRINTS(all, "[0.0, 1.0, 2.0, 3.0]");
}

static void identical_and_interleaved_operands_are_accepted(void) {
    float values[] = {1, 2, 3, 4};
    tensor_t matrix = WRAP(values, TENSOR_F32, 2, 2), all = WRAP(values, TENSOR_F32, 4), left, right, middle;
    CHECK_OK(tensor_split_at(&matrix, 1, 1, &left, &right));
    CHECK_GIVES(tensor_add(&left, &right, &right), all, "[1.0, 3.0, 3.0, 7.0]");
    CHECK_GIVES(tensor_add_f32(&all, &all, &all), all, "[2.0, 6.0, 6.0, 14.0]");
    CHECK_GIVES(tensor_reshape_gradient(&all, &matrix), all, "[2.0, 6.0, 6.0, 14.0]");
    CHECK_GIVES(tensor_concat(2, ((tensor_t[]){left, right}), 1, &matrix), all, "[2.0, 6.0, 6.0, 14.0]");
    CHECK_OK(tensor_slice(&all, 0, 1, 3, 1, &middle));
    CHECK_GIVES(tensor_pad(&middle, SIZES(1), SIZES(1), -1, &all), all, "[-1.0, 6.0, 6.0, -1.0]");
    tensor_t integers = WRAP(values, TENSOR_I32, 4);
    CHECK_GIVES(tensor_cast(&all, &integers), integers, "[-1, 6, 6, -1]");
}

int main(void) {
    RUN(creation_refuses_bad_arguments);
    RUN(every_op_validates_each_operand_anew);
    RUN(an_output_that_overlaps_an_input_is_refused);
    RUN(identical_and_interleaved_operands_are_accepted);
    return CHECK_REPORT();
}
