/* The tensors that a sequence of calls works on, and the check of what each call wrote. */
#ifndef FUZZ_TENSORS_H
#define FUZZ_TENSORS_H

#include "input.h"

enum { BUFFERS = 4, BUFFER_BYTES = 512, SLOTS = 6 };

static uint8_t *buffers[BUFFERS], snapshots[BUFFERS][BUFFER_BYTES];
static tensor_t slots[SLOTS], slots_before[SLOTS];

static tensor_t *any_slot(void) { return &slots[below(SLOTS)]; }

/* A slot, or NULL in place of one that is valid but too large. */
static const tensor_t *any_operand(void) {
    uint8_t choice = any_byte();
    const tensor_t *tensor = &slots[choice % SLOTS];
    size_t length = 0;
    tensor_desc_len(&tensor->desc, &length);
    return choice >= 252 || length > MOST_ELEMENTS ? NULL : tensor;
}

/* Six f32 matrices in four buffers, so that the first calls already have valid and overlapping operands. */
static void set_up_tensors(void) {
    for (int i = 0; i < BUFFERS; i++) {
        if (!buffers[i]) buffers[i] = allocate(BUFFER_BYTES, 0);
        for (size_t at = 0; at < BUFFER_BYTES / sizeof(float); at++)
            ((float *)buffers[i])[at] = i == 0 ? 0 : (float)(at % 7) - (float)i;
    }
    for (int i = 0; i < SLOTS; i++)
        REQUIRE(!tensor_wrap(&slots[i], buffers[i % BUFFERS], BUFFER_BYTES, TENSOR_F32, 2, (size_t[]){3, 3}, NULL, 0));
}

/* Overwrites a field, as C may. The pointer and the byte count stay truthful, since no call can check them. */
static void corrupt(tensor_t *tensor) {
    size_t axis = below(TENSOR_MAX_RANK), cut = any_byte() % (tensor->bytes + 1);
    switch (below(9)) {
    case 0: tensor->desc.shape[axis] = any_size(6); break;
    case 1: tensor->desc.strides[axis] = any_signed(9); break;
    case 2: tensor->desc.offset = any_size(64); break;
    case 3: tensor->desc.rank = (uint8_t)any_rank(); break;
    case 4: tensor->desc.dtype = any_dtype(); break;
    case 5: ((uint8_t *)&tensor->desc)[below(sizeof tensor->desc)] = any_byte(); break;
    case 6: tensor->reserved = rarely() ? tensor : NULL; break;
    case 7: tensor->bytes = cut; break;
    default: tensor->data = (void *)((uintptr_t)tensor->data + cut), tensor->bytes -= cut;
    }
}

/* Valid, with no elements, but with lengths whose product overflows and that no loop could get through. */
static void hollow_out(tensor_t *tensor) {
    static const size_t lengths[] = {0, PTRDIFF_MAX, 1, 3, (size_t)1 << 40};
    size_t shape[] = {ONE_OF(lengths), ONE_OF(lengths), ONE_OF(lengths), ONE_OF(lengths)};
    tensor_wrap(tensor, tensor->data, tensor->bytes, tensor->desc.dtype, 1 + below(4), shape, NULL, 0);
}

static void before_call(void) {
    for (int i = 0; i < BUFFERS; i++) memcpy(snapshots[i], buffers[i], BUFFER_BYTES);
    memcpy(slots_before, slots, sizeof slots);
}

/* Copies the elements of `out` into the snapshots, finding them from the descriptor's definition alone. */
static void accept_writes(const tensor_t *out) {
    const tensor_desc_t *desc = &out->desc;
    size_t length = 1, width = tensor_dtype_size(desc->dtype);
    for (int axis = 0; axis < desc->rank; axis++) length *= desc->shape[axis];
    REQUIRE(length == 0 || !(desc->flags & TENSOR_READ_ONLY));
    for (size_t element = 0; element < length; element++) {
        size_t place = desc->offset, rest = element;
        for (int axis = 0; axis < desc->rank; rest /= desc->shape[axis++])
            place += rest % desc->shape[axis] * (size_t)desc->strides[axis];
        REQUIRE(place < out->bytes / width);
        for (int i = 0; i < BUFFERS; i++) {
            size_t at = (uintptr_t)out->data + place * width - (uintptr_t)buffers[i];
            if (at < BUFFER_BYTES) memcpy(&snapshots[i][at], &buffers[i][at], width);
        }
    }
}

/* A failed call changes nothing. One that succeeds changes no data but the elements of `out`, if it has one. */
static void after_call(tensor_status_t status, const tensor_t *out) {
    REQUIRE(*tensor_status_message(status));
    if (status != TENSOR_OK) REQUIRE(memcmp(slots, slots_before, sizeof slots) == 0);
    if (status == TENSOR_OK && out) accept_writes(out);
    for (int i = 0; i < BUFFERS; i++) REQUIRE(memcmp(snapshots[i], buffers[i], BUFFER_BYTES) == 0);
}

#endif
