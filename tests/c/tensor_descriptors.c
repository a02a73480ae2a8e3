/* Descriptors as values, with ND4J's vectors. */
#include "tensor_helpers.h"

#define WORDS(...) ((const int64_t[]){__VA_ARGS__})
#define FROM_INFO(desc, ...) tensor_desc_from_shape_info(desc, COUNT(WORDS(__VA_ARGS__)), WORDS(__VA_ARGS__))

static tensor_desc_t matrix(const ptrdiff_t *strides) {
    tensor_desc_t desc = {0};
    CHECK_OK(tensor_desc_init(&desc, TENSOR_F32, 2, SIZES(2, 3), strides, 0));
    return desc;
}

static bool equal(tensor_desc_t a, tensor_desc_t b) {
    bool same = false;
    CHECK_OK(tensor_desc_equal(&a, &b, &same));
    return same;
}

static void dtypes_have_sizes_and_names(void) {
    static const size_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 0};
    for (tensor_dtype_t dtype = 0; dtype < COUNT(sizes); dtype++) CHECK_EQUAL(tensor_dtype_size(dtype), sizes[dtype]);
    CHECK(strcmp(tensor_dtype_name(TENSOR_BF16), "bf16") == 0 && strcmp(tensor_dtype_name(99), "unknown") == 0);
}

static void every_factory_gives_the_same_descriptor(void) {
    tensor_desc_t made[7];
    CHECK_OK(tensor_desc_from_shape_i32(&made[0], TENSOR_F32, 2, AXES(2, 3)));
    CHECK_OK(tensor_desc_from_shape_i64(&made[1], TENSOR_F32, 2, WORDS(2, 3)));
    CHECK_OK(tensor_desc_from_extras(&made[2], 2, WORDS(2, 3), 8192));
    CHECK_OK(tensor_desc_from_fields_i32(&made[3], 2, AXES(2, 3), AXES(3, 1), 0, -1, 'c', 8192));
    CHECK_OK(tensor_desc_from_fields_i64(&made[4], 2, WORDS(2, 3), WORDS(3, 1), 0, 1, 'c', 8192));
    CHECK_OK(FROM_INFO(&made[5], 2, 2, 3, 3, 1, 8192, 1, 99));
    CHECK_OK(tensor_desc_from_extras(&made[6], 2, WORDS(2, 3), 8421376));
    CHECK(made[6].dtype == TENSOR_U8 && !equal(made[6], matrix(NULL)));
    CHECK_OK(tensor_desc_with_dtype(&made[6], TENSOR_F32, &made[6]));
    for (size_t i = 0; i < COUNT(made); i++) {
        uint64_t hash = 0;
        CHECK(equal(made[i], matrix(NULL)));
        CHECK_OK(tensor_desc_hash(&made[i], &hash));
        CHECK(hash == 0x426b5eb90b3c0b67u);
    }
}

static void queries_follow_from_the_strides(void) {
    static const struct {
        ptrdiff_t strides[2], step;
        int32_t order;
        bool dense;
        size_t bytes;
    } cases[] = {
        {{3, 1}, 1, 'c', true, 24},  {{1, 2}, 1, 'f', true, 24},  {{6, 2}, 2, 'c', false, 44},
        {{4, 1}, 0, 'c', false, 28}, {{0, 1}, 0, 'c', false, 12},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        tensor_desc_t desc = matrix(cases[i].strides);
        ptrdiff_t step;
        int32_t order;
        int64_t extras;
        bool dense, empty;
        size_t len, bytes;
        CHECK(tensor_desc_element_wise_stride(&desc, &step) == TENSOR_OK && step == cases[i].step);
        CHECK(tensor_desc_order(&desc, &order) == TENSOR_OK && order == cases[i].order);
        CHECK(tensor_desc_is_dense(&desc, &dense) == TENSOR_OK && dense == cases[i].dense);
        CHECK(tensor_desc_required_bytes(&desc, &bytes) == TENSOR_OK && bytes == cases[i].bytes);
        CHECK(tensor_desc_extras(&desc, &extras) == TENSOR_OK && extras == 8192);
        CHECK(tensor_desc_is_empty(&desc, &empty) == TENSOR_OK && !empty);
        CHECK(tensor_desc_len(&desc, &len) == TENSOR_OK && len == 6);
    }
}

static void shape_info_and_text_say_their_sizes(void) {
    tensor_desc_t desc = matrix(NULL), flipped = matrix(STEPS(3, -1));
    int64_t words[TENSOR_MAX_SHAPE_INFO] = {0};
    char text[40];
    size_t needed = 0;
    CHECK(tensor_desc_shape_info(&desc, NULL, 0, &needed) == TENSOR_OK && needed == 8);
    CHECK(tensor_desc_shape_info(&desc, words, 7, NULL) == TENSOR_ERR_BUFFER_TOO_SMALL && words[0] == 0);
    CHECK_OK(tensor_desc_shape_info(&desc, words, 8, NULL));
    CHECK_BYTES(words, WORDS(2, 2, 3, 3, 1, 8192, 1, 99), 64);
    CHECK_OK(tensor_desc_format_nd4j(&desc, text, sizeof text, NULL));
    CHECK(strcmp(text, "[2,2, 3,3, 1,8192,1,c]") == 0);
    CHECK_OK(tensor_desc_format(&flipped, text, sizeof text, &needed));
    CHECK(strcmp(text, "f32[2, 3] strides [3, -1] offset 2") == 0 && needed == strlen(text) + 1);
}

static void the_empty_descriptor_round_trips_and_gives_shape_zero(void) {
    tensor_desc_t empty, read;
    int64_t words[4];
    tensor_t tensor;
    CHECK_OK(tensor_desc_empty(&empty, TENSOR_F32));
    CHECK_OK(tensor_desc_shape_info(&empty, words, 4, NULL));
    CHECK_BYTES(words, WORDS(0, 8200, 1, 99), sizeof words);
    CHECK_OK(tensor_desc_from_shape_info(&read, 4, words));
    CHECK(read.rank == 0 && equal(read, empty));
    CHECK_OK(tensor_create_from_desc(&tensor, NULL, 0, &read));
    CHECK(tensor.desc.rank == 1 && tensor.desc.shape[0] == 0);
}

static void a_descriptor_is_laid_over_a_buffer(void) {
    uint8_t bytes[] = {1, 2, 3, 4, 5};
    tensor_desc_t desc;
    tensor_t tensor;
    CHECK_OK(tensor_desc_from_fields_i32(&desc, 1, AXES(2), AXES(2), 1, 2, 'c', 8421376));
    CHECK_GIVES(tensor_wrap_const_from_desc(&tensor, bytes, 4, &desc), tensor, "[2, 4]");
    CHECK_STATUS(tensor_fill(9, &tensor), TENSOR_ERR_READ_ONLY);
    CHECK_OK(tensor_wrap_from_desc(&tensor, bytes + 1, 4, &tensor.desc));
    CHECK_OK(tensor_fill(9, &tensor));
    CHECK_BYTES(bytes, "\1\2\11\4\11", 5);
    CHECK_STATUS(tensor_wrap_from_desc(&tensor, bytes, 3, &desc), TENSOR_ERR_BUFFER_TOO_SMALL);
}

static void imports_are_refused_by_name(void) {
    tensor_desc_t desc = matrix(NULL);
    CHECK_STATUS(FROM_INFO(&desc, 0, 8192 | 2, 1, 99), TENSOR_ERR_SPARSE);
    CHECK_STATUS(FROM_INFO(&desc, 0, 8192 | 4, 1, 99), TENSOR_ERR_COMPRESSED);
    CHECK_STATUS(FROM_INFO(&desc, 0, 1 << 20, 1, 99), TENSOR_ERR_TEXT);
    CHECK_STATUS(FROM_INFO(&desc, 7), TENSOR_ERR_RANK);
    CHECK_STATUS(FROM_INFO(&desc, 1, 2, 1, 8192, 3, 99), TENSOR_ERR_STRIDES);
    CHECK(equal(desc, matrix(NULL)));
    tensor_status_t beyond_32_bits = sizeof(size_t) == 4 ? TENSOR_ERR_OVERFLOW : TENSOR_OK;
    CHECK_STATUS(tensor_desc_from_shape_i64(&desc, TENSOR_U8, 1, WORDS(0x100000001)), beyond_32_bits);
    CHECK_STATUS(FROM_INFO(&desc, 1, 2, 0x100000001, 8192, 0, 99), beyond_32_bits);
    CHECK_STATUS(tensor_desc_from_fields_i64(&desc, 0, NULL, NULL, 0x100000001, 1, 'c', 8192), beyond_32_bits);
    desc.rank = 200;
    CHECK_STATUS(tensor_desc_len(&desc, &(size_t){0}), TENSOR_ERR_RANK);
}

int main(void) {
    RUN(dtypes_have_sizes_and_names);
    RUN(every_factory_gives_the_same_descriptor);
    RUN(queries_follow_from_the_strides);
    RUN(shape_info_and_text_say_their_sizes);
    RUN(the_empty_descriptor_round_trips_and_gives_shape_zero);
    RUN(a_descriptor_is_laid_over_a_buffer);
    RUN(imports_are_refused_by_name);
    return CHECK_REPORT();
}
