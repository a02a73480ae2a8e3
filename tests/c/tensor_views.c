/* Creation, elements and views. */
#include "tensor_helpers.h"

static int16_t counting[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

static void create_needs_and_zeroes_exactly_its_span(void) {
    static const struct {
        size_t rank, shape[3];
        ptrdiff_t strides[3];
        size_t elements;
    } cases[] = {
        {2, {2, 3}, {3, 1}, 6}, {2, {2, 3}, {1, 2}, 6}, {2, {2, 3}, {4, 1}, 7}, {2, {2, 3}, {0, 1}, 3},
        {1, {4}, {2}, 7},       {2, {2, 2}, {0, 0}, 1}, {0, {0}, {0}, 1},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        int32_t buffer[8] = {7, 7, 7, 7, 7, 7, 7, 7};
        size_t bytes = 0, rank = cases[i].rank;
        tensor_t tensor;
        CHECK_OK(tensor_required_bytes(TENSOR_I32, rank, cases[i].shape, cases[i].strides, 0, &bytes));
        CHECK_EQUAL(bytes, 4 * cases[i].elements);
        CHECK_STATUS(tensor_create(&tensor, buffer, bytes - 1, TENSOR_I32, rank, cases[i].shape, cases[i].strides, 0),
                     TENSOR_ERR_BUFFER_TOO_SMALL);
        CHECK_EQUAL(buffer[0], 7);
        CHECK_OK(tensor_create(&tensor, buffer, bytes, TENSOR_I32, rank, cases[i].shape, cases[i].strides, 0));
        for (size_t at = 0; at < 8; at++) CHECK_EQUAL(buffer[at], at < cases[i].elements ? 0 : 7);
    }
    tensor_t tensor;
    CHECK_GIVES(tensor_create(&tensor, NULL, 0, TENSOR_F32, 3, SIZES(0, PTRDIFF_MAX, 2), NULL, 0), tensor, "[]");
}

static void wrap_takes_strides_that_create_refuses(void) {
    tensor_t tensor;
    int32_t data[] = {91, 92, -93, 94};
    CHECK_STATUS(tensor_create(&tensor, data, 16, TENSOR_I32, 2, SIZES(2, 2), STEPS(1, 1), 0), TENSOR_ERR_STRIDES);
    CHECK_STATUS(tensor_create(&tensor, data, 16, TENSOR_I32, 2, SIZES(1, 2), STEPS(-1, 0), 0), TENSOR_ERR_STRIDES);
    CHECK_OK(tensor_wrap(&tensor, data, 16, TENSOR_I32, 2, SIZES(2, 2), STEPS(0, 1), 0));
    CHECK_PRINTS(tensor, "[[91, 92], [91, 92]]");
    CHECK_STATUS(tensor_fill(0, &tensor), TENSOR_ERR_READ_ONLY);
    CHECK_OK(tensor_wrap(&tensor, data, 16, TENSOR_I32, 2, SIZES(2, 2), STEPS(2, 0), 0));
    CHECK_PRINTS(tensor, "[[91, 91], [-93, -93]]");
    CHECK_OK(tensor_wrap_const(&tensor, counting, 24, TENSOR_I16, 3, SIZES(2, 3, 2), STEPS(-1, 4, 2), 0));
    CHECK_PRINTS(tensor, "[[[1, 3], [5, 7], [9, 11]], [[0, 2], [4, 6], [8, 10]]]");
    CHECK_OK(tensor_wrap(&tensor, data, 16, TENSOR_I32, 2, SIZES(2, 2), NULL, TENSOR_COLUMN_MAJOR));
    CHECK_PRINTS(tensor, "[[91, -93], [92, 94]]");
}

static void pinned_memory_fills_whole_cache_lines(void) {
    static _Alignas(32) uint8_t lines[64];
    tensor_t tensor;
    CHECK_STATUS(tensor_create(&tensor, lines + 4, 32, TENSOR_U8, 1, SIZES(3), NULL, TENSOR_PINNED), TENSOR_ERR_MISALIGNED);
    CHECK_STATUS(tensor_create(&tensor, lines, 31, TENSOR_U8, 1, SIZES(3), NULL, TENSOR_PINNED), TENSOR_ERR_MISALIGNED);
    CHECK_OK(tensor_create(&tensor, lines, 32, TENSOR_U8, 1, SIZES(3), NULL, TENSOR_PINNED));
    CHECK_OK(tensor_flip(&tensor, 0, &tensor));
    CHECK_EQUAL(tensor.desc.flags, TENSOR_PINNED);
}

static void every_view_shows_the_right_elements(void) {
    tensor_t matrix = WRAP(counting, TENSOR_I16, 2, 3), view, rest;
    CHECK_GIVES(tensor_reshape(&matrix, 2, STEPS(-1, 2), &view), view, "[[0, 1], [2, 3], [4, 5]]");
    CHECK_GIVES(tensor_flatten(&matrix, &view), view, "[0, 1, 2, 3, 4, 5]");
    CHECK_GIVES(tensor_windows(&view, 0, 3, 2, &view), view, "[[0, 1, 2], [2, 3, 4]]");
    CHECK_EQUAL(view.desc.flags, TENSOR_READ_ONLY);
    CHECK_GIVES(tensor_transpose(&matrix, 0, -1, &view), view, "[[0, 3], [1, 4], [2, 5]]");
    CHECK_GIVES(tensor_flip(&matrix, -1, &view), view, "[[2, 1, 0], [5, 4, 3]]");
    CHECK_GIVES(tensor_slice(&matrix, 1, PTRDIFF_MAX, PTRDIFF_MIN, -2, &view), view, "[[2, 0], [5, 3]]");
    CHECK_GIVES(tensor_diagonal(&matrix, 1, 0, 1, &view), view, "[1, 5]");
    CHECK_GIVES(tensor_select(&matrix, 1, -1, &view), view, "[2, 5]");
    CHECK_GIVES(tensor_unsqueeze(&view, -1, &view), view, "[[2], [5]]");
    CHECK_GIVES(tensor_broadcast(&view, 3, SIZES(1, 2, 2), &view), view, "[[[2, 2], [5, 5]]]");
    CHECK_GIVES(tensor_permute(&view, 3, AXES(2, 0, 1), &view), view, "[[[2, 5]], [[2, 5]]]");
    CHECK_GIVES(tensor_squeeze(&view, 1, &rest), rest, "[[2, 5], [2, 5]]");
    CHECK_GIVES(tensor_squeeze_all(&view, &view), view, "[[2, 5], [2, 5]]");
    CHECK_GIVES(tensor_as_strided(&matrix, 2, SIZES(2, 2), STEPS(-1, 3), 2, &view), view, "[[2, 5], [1, 4]]");
    CHECK_GIVES(tensor_select(&matrix, 0, 1, &view), view, "[3, 4, 5]");
    CHECK_GIVES(tensor_reinterpret(&view, TENSOR_U8, &view), view, "[3, 0, 4, 0, 5, 0]");
    CHECK_GIVES(tensor_split_at(&matrix, 1, 1, &matrix, &rest), rest, "[[1, 2], [4, 5]]");
    CHECK_PRINTS(matrix, "[[0], [3]]");
    CHECK_STATUS(tensor_split_at(&matrix, 1, 1, &rest, &rest), TENSOR_ERR_OVERLAP);
}

static void reshape_follows_logical_order(void) {
    int16_t copy[8];
    tensor_t view = WRAP(counting, TENSOR_I16, 2, 2, 2), flat = WRAP(copy, TENSOR_I16, 8);
    CHECK_OK(tensor_transpose(&view, 0, 2, &view));
    CHECK_STATUS(tensor_flatten(&view, &view), TENSOR_ERR_NEEDS_COPY);
    CHECK_GIVES(tensor_reshape_copy(&view, &flat), flat, "[0, 4, 2, 6, 1, 5, 3, 7]");
    view = WRAP(counting, TENSOR_I16, 2, 2);
    CHECK_OK(tensor_select(&view, 1, 0, &view));
    CHECK_GIVES(tensor_reshape(&view, 2, STEPS(2, 1), &view), view, "[[0], [2]]");

    view = WRAP(counting, TENSOR_I16, 4);
    CHECK_STATUS(tensor_reshape(&view, 2, STEPS(-1, 0), &view), TENSOR_ERR_SHAPE_MISMATCH);
    CHECK_STATUS(tensor_reshape(&view, 2, STEPS(2, -2), &view), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(tensor_reshape(&view, 0, NULL, &view), TENSOR_ERR_SHAPE_MISMATCH);
    view = WRAP(counting, TENSOR_I16, 0, 0, 7);
    CHECK_STATUS(tensor_reshape(&view, 2, STEPS(0, -1), &view), TENSOR_ERR_SHAPE_MISMATCH);
    CHECK_OK(tensor_reshape(&view, 4, STEPS(0, 1, 0, 1), &view));
    CHECK_OK(tensor_reshape(&view, 1, STEPS(-1), &view));
    CHECK(view.desc.rank == 1 && view.desc.shape[0] == 0);
}

static void empty_slices_stay_inside_the_buffer(void) {
    uint8_t bytes[25];
    tensor_t view = WRAP(bytes, TENSOR_U8, 5, 5);
    CHECK_OK(tensor_slice(&view, 0, 0, 0, -1, &view));
    CHECK(view.desc.shape[0] == 0 && view.desc.offset == 0);
    CHECK_OK(tensor_wrap(&view, bytes, 1, TENSOR_U8, 2, SIZES(1, 1), STEPS(10, 1), 0));
    CHECK_OK(tensor_slice(&view, 0, 1, 1, 1, &view));
    CHECK(view.desc.shape[0] == 0 && view.desc.offset == 0);
}

static void elements_of_every_dtype_are_read_and_written(void) {
    for (tensor_dtype_t dtype = TENSOR_BOOL; dtype <= TENSOR_F64; dtype++) {
        uint64_t buffer[4] = {0};
        tensor_t tensor = WRAP(buffer, dtype, 2, 2);
        double value = 0;
        CHECK_OK(tensor_set(&tensor, SIZES(1, 0), TENSOR_I16, &(int16_t){100}));
        CHECK_OK(tensor_get(&tensor, SIZES(1, 0), TENSOR_F64, &value));
        CHECK_NEAR(value, dtype == TENSOR_BOOL ? 1 : 100, 0);
        CHECK_STATUS(tensor_get(&tensor, SIZES(0, 2), TENSOR_F64, &value), TENSOR_ERR_INDEX);
    }
    uint64_t wide = 0;
    float single = 0, read = 0;
    tensor_t integer = WRAP_SCALAR(wide, TENSOR_U64), real = WRAP_SCALAR(single, TENSOR_F32);
    CHECK_GIVES(tensor_set(&integer, NULL, TENSOR_U64, &(uint64_t){UINT64_MAX - 1}), integer, "18446744073709551614");
    CHECK_GIVES(tensor_set_f32(&real, NULL, 0.1f), real, "0.1");
    CHECK_OK(tensor_get_f32(&real, NULL, &read));
    CHECK(read == 0.1f);
    CHECK_STATUS(tensor_get_f32(&integer, NULL, &read), TENSOR_ERR_DTYPE_MISMATCH);
}

static void iteration_is_in_row_major_order(void) {
    tensor_t view = WRAP(counting, TENSOR_I16, 2, 3);
    tensor_iterator_t iterator;
    CHECK_OK(tensor_transpose(&view, 0, 1, &view));
    CHECK_OK(tensor_iterator_init(&iterator, &view));
    for (int i = 0; i < 6; i++) CHECK(tensor_iterator_next(&iterator) == &counting[i % 2 * 3 + i / 2]);
    CHECK(tensor_iterator_next(&iterator) == NULL && tensor_iterator_next(NULL) == NULL);
}

static void printing_says_its_size_and_writes_all_or_nothing(void) {
    tensor_t pair = WRAP(counting, TENSOR_I16, 2);
    char text[8] = "???????";
    size_t needed = 0;
    CHECK_OK(tensor_format(&pair, NULL, 0, &needed));
    CHECK_EQUAL(needed, 7);
    CHECK_STATUS(tensor_format(&pair, text, 6, &needed), TENSOR_ERR_BUFFER_TOO_SMALL);
    CHECK_BYTES(text, "???????", 8);
    CHECK_OK(tensor_format(&pair, text, 7, NULL));
    CHECK_BYTES(text, "[0, 1]", 7);
    CHECK_STATUS(tensor_format(&pair, (char *)counting, sizeof counting, NULL), TENSOR_ERR_OVERLAP);
}

int main(void) {
    RUN(create_needs_and_zeroes_exactly_its_span);
    RUN(wrap_takes_strides_that_create_refuses);
    RUN(pinned_memory_fills_whole_cache_lines);
    RUN(every_view_shows_the_right_elements);
    RUN(reshape_follows_logical_order);
    RUN(empty_slices_stay_inside_the_buffer);
    RUN(elements_of_every_dtype_are_read_and_written);
    RUN(iteration_is_in_row_major_order);
    RUN(printing_says_its_size_and_writes_all_or_nothing);
    return CHECK_REPORT();
}
