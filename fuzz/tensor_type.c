/* TensorType's bytes: a refused message changes nothing, and an accepted one survives being written and read. */
#include "input.h"

static void check_round_trip(const tensor_type_t *kind) {
    uint8_t bytes[TENSOR_TYPE_MAX_BYTES];
    size_t written, used;
    tensor_type_t again;
    tensor_desc_t desc;
    bool equal;
    REQUIRE(tensor_type_write_delimited(kind, bytes, sizeof bytes, &written) == TENSOR_OK);
    REQUIRE(tensor_type_parse_delimited(&again, bytes, sizeof bytes, &used) == TENSOR_OK && used == written);
    REQUIRE(tensor_type_equal(kind, &again, &equal) == TENSOR_OK && equal);
    REQUIRE(tensor_type_format(kind, NULL, 0, &written) == TENSOR_OK);
    if (tensor_type_to_desc(kind, &desc) == TENSOR_OK) REQUIRE(tensor_type_check(kind, &desc) == TENSOR_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const tensor_type_t start = {.base = TENSOR_BASE_FLOAT, .rank = 2, .dimensions = {-1, 3}};
    tensor_type_t kinds[] = {start, start, start};
    tensor_status_t statuses[] = {tensor_type_parse(&kinds[0], data, size), tensor_type_merge(&kinds[1], data, size),
                                  tensor_type_parse_delimited(&kinds[2], data, size, NULL)};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        if (statuses[i] == TENSOR_OK) check_round_trip(&kinds[i]);
        else REQUIRE(memcmp(&kinds[i], &start, sizeof start) == 0);
    }
    return 0;
}
