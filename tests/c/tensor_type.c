/* TensorType from C. The bytes are those of Google's protobuf. */
#include "check.h"

/* LONG [-1, 28, 28], with its length in front. */
static const unsigned char delimited[] = {16, 8, 2, 18, 12, 255, 255, 255, 255, 255, 255, 255, 255, 255, 1, 28, 28};
static const tensor_type_t images = {TENSOR_BASE_LONG, 3, {-1, 28, 28}};

static void it_is_written_and_read(void) {
    unsigned char bytes[TENSOR_TYPE_MAX_BYTES] = {0};
    size_t size = 0;
    tensor_type_t type;
    CHECK_OK(tensor_type_write(&images, NULL, 0, &size));
    CHECK_EQUAL(size, 16);
    CHECK_STATUS(tensor_type_write(&images, bytes, 15, NULL), TENSOR_ERR_BUFFER_TOO_SMALL);
    CHECK_EQUAL(bytes[0], 0);
    CHECK_OK(tensor_type_write(&images, bytes, 16, NULL));
    CHECK_BYTES(bytes, delimited + 1, 16);
    CHECK_OK(tensor_type_parse(&type, bytes, 16));
    CHECK_BYTES(&type, &images, sizeof type);

    CHECK_OK(tensor_type_write_delimited(&images, bytes, sizeof bytes, NULL));
    CHECK_BYTES(bytes, delimited, sizeof delimited);
    CHECK_OK(tensor_type_parse(&type, NULL, 0));
    CHECK(type.base == TENSOR_BASE_DOUBLE && type.rank == 0);
    CHECK_OK(tensor_type_parse_delimited(&type, bytes, sizeof bytes, &size));
    CHECK_EQUAL(size, sizeof delimited);
    CHECK_BYTES(&type, &images, sizeof type);
}

static void merging_appends_and_a_failure_changes_nothing(void) {
    tensor_type_t type;
    CHECK_OK(tensor_type_init(&type, 7, 1, (int32_t[]){5}));
    CHECK_OK(tensor_type_merge(&type, delimited + 1, 16));
    CHECK_STATUS(tensor_type_merge(&type, delimited + 1, 16), TENSOR_ERR_RANK);
    CHECK_STATUS(tensor_type_parse(&type, delimited + 1, 15), TENSOR_ERR_TRUNCATED);
    CHECK_STATUS(tensor_type_parse(&type, "\x12\x81\x80\x80\x80\x10\x01", 7), TENSOR_ERR_TRUNCATED);
    CHECK_STATUS(tensor_type_add_dimensions(&type, 3, (int32_t[]){1, 2, 3}), TENSOR_ERR_RANK);
    CHECK_OK(tensor_type_add_dimensions(&type, 2, (int32_t[]){1, 2}));
    CHECK_BYTES(&type, (&(tensor_type_t){TENSOR_BASE_LONG, 6, {5, -1, 28, 28, 1, 2}}), sizeof type);
    type.rank = 7;
    CHECK_STATUS(tensor_type_write(&type, NULL, 0, NULL), TENSOR_ERR_RANK);
    CHECK_STATUS(tensor_type_write(NULL, NULL, 0, NULL), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_type_parse(&type, NULL, 1), TENSOR_ERR_NULL);
}

static void it_describes_and_checks_descriptors(void) {
    tensor_desc_t desc, back;
    tensor_type_t type;
    bool equal = false;
    CHECK_OK(tensor_desc_init(&desc, TENSOR_I64, 3, (size_t[]){5, 28, 28}, NULL, 0));
    CHECK_OK(tensor_type_check(&images, &desc));
    CHECK_OK(tensor_type_from_desc(&type, &desc));
    CHECK_OK(tensor_type_to_desc(&type, &back));
    CHECK_OK(tensor_desc_equal(&desc, &back, &equal));
    CHECK(equal);
    type.dimensions[0] = 4;
    CHECK_STATUS(tensor_type_check(&type, &desc), TENSOR_ERR_SHAPE_MISMATCH);
    type.base = TENSOR_BASE_STRING;
    CHECK_STATUS(tensor_type_check(&type, &desc), TENSOR_ERR_DTYPE_MISMATCH);
    CHECK_STATUS(tensor_type_to_desc(&type, &back), TENSOR_ERR_TEXT);
    CHECK_STATUS(tensor_type_to_desc(&images, &back), TENSOR_ERR_ARGUMENT);
    type = (tensor_type_t){TENSOR_BASE_FLOAT, 2, {65536, 65536}};
    CHECK_STATUS(tensor_type_to_desc(&type, &back), sizeof(size_t) == 4 ? TENSOR_ERR_OVERFLOW : TENSOR_OK);
    desc.rank = 7;
    CHECK_STATUS(tensor_type_check(&images, &desc), TENSOR_ERR_RANK);
}

static void it_compares_hashes_and_prints(void) {
    tensor_type_t scalar = images;
    bool equal = true;
    uint64_t hash = 0;
    char text[80];
    scalar.rank = 0;
    CHECK_OK(tensor_type_equal(&scalar, &images, &equal));
    CHECK(!equal);
    CHECK_OK(tensor_type_equal(&scalar, &(tensor_type_t){.base = TENSOR_BASE_LONG}, &equal));
    CHECK(equal);
    CHECK_OK(tensor_type_hash(&scalar, &hash));
    /* FNV-1a of 08 02. */
    CHECK(hash == UINT64_C(598334469728011727));
    CHECK_OK(tensor_type_format(&images, text, sizeof text, NULL));
    CHECK(strcmp(text, "base: LONG\ndimensions: -1\ndimensions: 28\ndimensions: 28\n") == 0);
}

int main(void) {
    RUN(it_is_written_and_read);
    RUN(merging_appends_and_a_failure_changes_nothing);
    RUN(it_describes_and_checks_descriptors);
    RUN(it_compares_hashes_and_prints);
    return CHECK_REPORT();
}
