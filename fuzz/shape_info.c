/* ND4J's shapeInfo: whatever decodes is a valid descriptor, and encodes to words that decode to an equal one. */
#include "input.h"

static int64_t any_word(void) {
    int64_t word = 0;
    switch (below(4)) {
    case 0: return any_signed(100);
    case 1: return (int64_t)(UINT64_C(1) << below(64));
    case 2: return below(2) ? 'c' : 'f';
    default: for (size_t i = 0; i < sizeof word; i++) ((uint8_t *)&word)[i] = any_byte();
    }
    return word;
}

static void check_round_trip(const tensor_desc_t *desc) {
    int64_t words[TENSOR_MAX_SHAPE_INFO];
    size_t count;
    tensor_desc_t again;
    bool equal;
    REQUIRE(tensor_desc_shape_info(desc, words, COUNT(words), &count) == TENSOR_OK);
    REQUIRE(tensor_desc_from_shape_info(&again, count, words) == TENSOR_OK);
    REQUIRE(tensor_desc_equal(desc, &again, &equal) == TENSOR_OK && equal);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input = (input_t){data, data + size};
    size_t count = below(TENSOR_MAX_SHAPE_INFO + 4);
    int64_t *words = allocate(count * sizeof *words, 0);
    for (size_t i = 0; i < count; i++) words[i] = any_word();

    tensor_desc_t desc, untouched;
    memset(&desc, 0xA5, sizeof desc);
    memset(&untouched, 0xA5, sizeof untouched);
    if (tensor_desc_from_shape_info(&desc, count, words) == TENSOR_OK) check_round_trip(&desc);
    else REQUIRE(memcmp(&desc, &untouched, sizeof desc) == 0);

    size_t rank = count / 2, bytes;
    if (!tensor_desc_from_fields_i64(&desc, rank, words, words + rank, any_word(), any_word(), (int32_t)any_word(), any_word()))
        REQUIRE(tensor_desc_required_bytes(&desc, &bytes) == TENSOR_OK);
    free(words);
    return 0;
}
