// The arena and the heap.
#include "common.hpp"

uint32_t tensor_critical_enter() { return 0; }
void tensor_critical_exit(uint32_t) {}

static void an_arena_releases_to_a_mark() {
    std::array<uint32_t, 16> buffer;
    size_t needed = 0;
    bt::Arena arena(buffer);
    auto kept = arena.create<int16_t>({3});
    size_t mark = arena.mark();
    CHECK(holds(kept, {0, 0, 0}) && arena.create({2, 2}).size() == 4 && arena.used() == 24);
    FAILS(TENSOR_ERR_OUT_OF_MEMORY, arena.create({11}).status());
    FAILS(TENSOR_ERR_STRIDES, arena.create({2, 2}, {1}).status());
    CHECK(arena.required_bytes(needed, {11}).ok() && needed == 68);
    CHECK(arena.release(mark).ok() && arena.used() == 6 && arena.reset().ok() && arena.used() == 0 && arena.high_water() == 24);
    FAILS(TENSOR_ERR_NULL, bt::Arena(nullptr, 8).create({1}).status());
}

static void a_heap_releases_in_any_order() {
    uint64_t region[32];
    size_t each = 0;
    bt::Heap heap(region);
    auto first = heap.create({8}), second = heap.create({8}), copy = first;
    CHECK(bt::Heap::required_bytes(each, {8}).ok() && each == 32 + 2 * sizeof(size_t) && heap.used() == 2 * each);
    SUCCEEDS(heap.release(first));
    CHECK(heap.used() == each && heap.available() == sizeof region - each && !first.data() && second(7) == 0);
    FAILS(TENSOR_ERR_UNINITIALIZED, heap.release(first));
    FAILS(TENSOR_ERR_ARGUMENT, heap.release(copy));
}

static void test_memory() {
    RUN(an_arena_releases_to_a_mark);
    RUN(a_heap_releases_in_any_order);
}
