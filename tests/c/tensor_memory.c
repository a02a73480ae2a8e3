/* The indexer, the arena and the heap. */
#include "tensor_helpers.h"

static unsigned critical_depth, critical_entries;

uint32_t tensor_critical_enter(void) {
    critical_entries++;
    return critical_depth++;
}

void tensor_critical_exit(uint32_t state) { CHECK_EQUAL(state, --critical_depth); }

static _Alignas(32) uint8_t region[512];

static void an_indexer_counts_bytes(void) {
    int32_t data[] = {10, 20, 30, 40}, value;
    int8_t byte;
    tensor_indexer_t start, at;
    ptrdiff_t distance;
    void *pointer;
    CHECK_OK(tensor_indexer_build(&start, data, sizeof data, 0));
    CHECK_OK(tensor_indexer_displace(&start, 4, &at));
    CHECK(tensor_indexer_load_i32(&at, &value) == TENSOR_OK && value == 20);
    CHECK_OK(tensor_indexer_displace(&at, 8, &at));
    CHECK(tensor_indexer_load_i32(&at, &value) == TENSOR_OK && value == 40);
    CHECK(tensor_indexer_pointer(&at, &pointer) == TENSOR_OK && pointer == &data[3]);
    CHECK_OK(tensor_indexer_displace(&at, -11, &at));
    CHECK(tensor_indexer_load_i32(&at, &value) == TENSOR_OK && value == 0x14000000);
    CHECK_OK(tensor_indexer_store_u8(&start, 255));
    CHECK(tensor_indexer_load_i8(&start, &byte) == TENSOR_OK && byte == -1);

    tensor_indexer_t constant;
    CHECK_OK(tensor_indexer_build_const(&constant, &data[2], 8, 2));
    CHECK(tensor_indexer_difference(&at, &constant, &distance) == TENSOR_OK && distance == -9);
    CHECK_OK(tensor_indexer_store_indexer(&at, &constant));
    CHECK(tensor_indexer_load_pointer(&at, &pointer) == TENSOR_OK && pointer == (char *)data + 10);
    CHECK_STATUS(tensor_indexer_store_u8(&constant, 0), TENSOR_ERR_READ_ONLY);
    CHECK_STATUS(tensor_indexer_displace(&at, PTRDIFF_MAX, &at), TENSOR_ERR_OVERFLOW);
    CHECK_STATUS(tensor_indexer_build(&at, NULL, 1, 0), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_indexer_build(&at, data, SIZE_MAX, 0), TENSOR_ERR_OVERFLOW);
}

#define CHECK_ROUND_TRIP(suffix, type, value)                                                            \
    for (ptrdiff_t offset = -1; offset <= 16; offset++) {                                                \
        tensor_indexer_t at;                                                                             \
        type written = value;                                                                            \
        type read = 0;                                                                                   \
        tensor_status_t status = offset >= 0 && offset + sizeof(type) <= 16 ? 0 : TENSOR_ERR_INDEX;      \
        CHECK_OK(tensor_indexer_build(&at, memset(region, 0, 16), 16, offset));                          \
        CHECK_STATUS(tensor_indexer_store_##suffix(&at, written), status);                               \
        CHECK_STATUS(tensor_indexer_load_##suffix(&at, &read), status);                                  \
        CHECK(status ? read == 0 : read == written && memcmp(region + offset, &read, sizeof read) == 0); \
    }

static void every_type_loads_and_stores_at_any_alignment_but_only_inside(void) {
    CHECK_ROUND_TRIP(i8, int8_t, -2)
    CHECK_ROUND_TRIP(i16, int16_t, -300)
    CHECK_ROUND_TRIP(i32, int32_t, -70000)
    CHECK_ROUND_TRIP(i64, int64_t, -0x123456789abcdef)
    CHECK_ROUND_TRIP(u8, uint8_t, 200)
    CHECK_ROUND_TRIP(u16, uint16_t, 0xfedc)
    CHECK_ROUND_TRIP(u32, uint32_t, 0xfedcba98)
    CHECK_ROUND_TRIP(u64, uint64_t, 0xfedcba9876543210)
    CHECK_ROUND_TRIP(f32, float, 0.1f)
    CHECK_ROUND_TRIP(f64, double, 0.1)
    CHECK_ROUND_TRIP(pointer, void *, &critical_depth)
}

static void lanes_are_all_checked_first_and_the_last_wins(void) {
    uint16_t data[4] = {0}, values[3] = {1, 2, 3};
    tensor_t tensor = WRAP(data, TENSOR_U16, 2, 2);
    tensor_indexer_t at;
    CHECK_OK(tensor_indexer_from_tensor(&at, &tensor, SIZES(0, 1)));
    CHECK_GIVES(tensor_indexer_scatter(&at, 3, STEPS(4, -2, 4), TENSOR_U16, values), tensor, "[[2, 0], [0, 3]]");
    CHECK_STATUS(tensor_indexer_scatter(&at, 2, STEPS(0, 5), TENSOR_U16, values), TENSOR_ERR_INDEX);
    CHECK_STATUS(tensor_indexer_scatter(&at, 2, STEPS(0, 2), TENSOR_U16, data), TENSOR_ERR_OVERLAP);
    CHECK_STATUS(tensor_indexer_gather(&at, 2, STEPS(4, -3), TENSOR_U16, values), TENSOR_ERR_INDEX);
    CHECK(data[1] == 0 && values[0] == 1);
    CHECK_OK(tensor_indexer_gather(&at, 2, STEPS(4, 3), TENSOR_U16, values));
    CHECK(values[0] == 3 && values[1] == 0x300 && values[2] == 3);
    CHECK_OK(tensor_select(&tensor, 1, 0, &tensor));
    CHECK_STATUS(tensor_indexer_from_tensor(&at, &tensor, SIZES(0)), TENSOR_ERR_NOT_DENSE);

    ptrdiff_t lanes[2] = {0, 0};
    CHECK_STATUS(tensor_indexer_gather(&at, 2, lanes, TENSOR_U16, lanes), TENSOR_ERR_OVERLAP);
    CHECK_OK(tensor_indexer_build(&at, lanes, sizeof lanes, 0));
    CHECK_STATUS(tensor_indexer_scatter(&at, 2, lanes, TENSOR_U16, values), TENSOR_ERR_OVERLAP);
}

static void an_arena_counts_padding_and_fits_exactly(void) {
    for (size_t bytes = 7; bytes <= 8; bytes++) {
        tensor_arena_t arena;
        tensor_t tensor;
        size_t figure;
        CHECK_OK(tensor_arena_init(&arena, region, bytes));
        CHECK_OK(tensor_arena_create(&arena, TENSOR_U8, 1, SIZES(3), NULL, 0, &tensor));
        CHECK(tensor_arena_required_bytes(&arena, TENSOR_F32, 0, NULL, NULL, 0, &figure) == TENSOR_OK && figure == 8);
        CHECK_STATUS(tensor_arena_create(&arena, TENSOR_F32, 0, NULL, NULL, 0, &tensor),
                     bytes == 8 ? TENSOR_OK : TENSOR_ERR_OUT_OF_MEMORY);
        CHECK(tensor.data == region + (bytes == 8 ? 4 : 0));
        CHECK(tensor_arena_used(&arena, &figure) == TENSOR_OK && figure == (bytes == 8 ? 8 : 3));
    }
}

static void a_release_reuses_everything_but_pinned_memory(void) {
    static tensor_arena_t arena;
    tensor_t first, again, pinned;
    size_t mark, figure;
    CHECK_STATUS(tensor_arena_mark(&arena, &mark), TENSOR_ERR_UNINITIALIZED);
    CHECK_OK(tensor_arena_init(&arena, region, 100));
    CHECK_OK(tensor_arena_create(&arena, TENSOR_I32, 0, NULL, NULL, 0, &first));
    CHECK_OK(tensor_arena_mark(&arena, &mark));
    CHECK_OK(tensor_arena_create(&arena, TENSOR_I32, 1, SIZES(2), NULL, 0, &first));
    CHECK_OK(tensor_arena_create(&arena, TENSOR_I32, 1, SIZES(2), NULL, TENSOR_PINNED, &pinned));
    CHECK(tensor_fill(7, &first) == TENSOR_OK && tensor_fill(7, &pinned) == TENSOR_OK);
    CHECK_STATUS(tensor_arena_release(&arena, 13), TENSOR_ERR_ARGUMENT);
    CHECK_OK(tensor_arena_release(&arena, mark));
    CHECK_GIVES(tensor_arena_create(&arena, TENSOR_I32, 1, SIZES(2), NULL, 0, &again), again, "[0, 0]");
    CHECK(again.data == first.data && pinned.data == region + 64);
    CHECK_OK(tensor_arena_reset(&arena));
    CHECK(tensor_arena_high_water(&arena, &figure) == TENSOR_OK && figure == 64);
    CHECK_STATUS(tensor_arena_create(&arena, TENSOR_U8, 1, SIZES(65), NULL, 0, &again), TENSOR_ERR_OUT_OF_MEMORY);
    CHECK_GIVES(tensor_arena_create(&arena, TENSOR_U8, 1, SIZES(64), NULL, 0, &again), pinned, "[7, 7]");

    tensor_arena_t copy = arena;
    CHECK_STATUS(tensor_arena_reset(&copy), TENSOR_ERR_UNINITIALIZED);
    CHECK_STATUS(tensor_arena_init(&arena, NULL, 8), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_arena_init(&arena, &arena, 8), TENSOR_ERR_OVERLAP);
}

static void a_heap_frees_in_any_order_and_only_what_is_live(void) {
    static tensor_heap_t heap;
    tensor_t tensors[3], foreign = WRAP(region, TENSOR_U8, 1);
    size_t each, figure;
    CHECK_STATUS(tensor_heap_used(&heap, &figure), TENSOR_ERR_UNINITIALIZED);
    CHECK_STATUS(tensor_heap_init(&heap, region + 1, 8), TENSOR_ERR_BUFFER_TOO_SMALL);
    CHECK_OK(tensor_heap_required_bytes(TENSOR_F64, 1, SIZES(2), NULL, 0, &each));
    CHECK_OK(tensor_heap_init(&heap, region + 32, 3 * each));
    for (size_t i = 0; i < 3; i++) {
        CHECK_OK(tensor_heap_create(&heap, TENSOR_F64, 1, SIZES(2), NULL, 0, &tensors[i]));
        CHECK_OK(tensor_fill(i + 1, &tensors[i]));
    }
    CHECK(tensor_heap_available(&heap, &figure) == TENSOR_OK && figure == 0);
    CHECK_STATUS(tensor_heap_create(&heap, TENSOR_U8, 0, NULL, NULL, 0, &foreign), TENSOR_ERR_OUT_OF_MEMORY);

    tensor_t stale = tensors[1];
    CHECK_OK(tensor_flip(&tensors[1], 0, &tensors[1]));
    CHECK_OK(tensor_heap_free(&heap, &tensors[1]));
    CHECK_STATUS(tensor_fill(0, &tensors[1]), TENSOR_ERR_UNKNOWN_DTYPE);
    CHECK_STATUS(tensor_heap_free(&heap, &tensors[1]), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(tensor_heap_free(&heap, &stale), TENSOR_ERR_ARGUMENT);
    CHECK_STATUS(tensor_heap_free(&heap, &foreign), TENSOR_ERR_ARGUMENT);
    CHECK_OK(tensor_heap_free(&heap, &tensors[0]));
    CHECK_OK(tensor_heap_create(&heap, TENSOR_F64, 1, SIZES(2), NULL, TENSOR_PINNED, &tensors[0]));
    CHECK_EQUAL((uintptr_t)tensors[0].data % 32, 0);
    CHECK_PRINTS(tensors[0], "[0.0, 0.0]");
    CHECK_PRINTS(tensors[2], "[3.0, 3.0]");
    CHECK(tensor_heap_free(&heap, &tensors[2]) == TENSOR_OK && tensor_heap_free(&heap, &tensors[0]) == TENSOR_OK);
    CHECK(tensor_heap_used(&heap, &figure) == TENSOR_OK && figure == 0);
#ifdef __PICOLIBC__ /* A host has its own lock, and never calls the hooks. */
    CHECK(critical_depth == 0 && critical_entries > 0);
#endif
}

int main(void) {
    RUN(an_indexer_counts_bytes);
    RUN(every_type_loads_and_stores_at_any_alignment_but_only_inside);
    RUN(lanes_are_all_checked_first_and_the_last_wins);
    RUN(an_arena_counts_padding_and_fits_exactly);
    RUN(a_release_reuses_everything_but_pinned_memory);
    RUN(a_heap_frees_in_any_order_and_only_what_is_live);
    return CHECK_REPORT();
}
