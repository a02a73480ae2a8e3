/* The Arm memory helpers touch exactly the bytes asked for, and a panic reaches the firmware's hook. */
#include <stdlib.h>

#include "check.h"

typedef void copy_t(void *to, const void *from, size_t bytes);
typedef void clear_t(void *to, size_t bytes);
copy_t __aeabi_memcpy, __aeabi_memcpy4, __aeabi_memmove;
clear_t __aeabi_memclr, __aeabi_memclr4;
void __aeabi_memset(void *to, size_t bytes, int value);
void support_panic(void);

enum { MARGIN = 4, LONGEST = 70, SIZE = LONGEST + 2 * MARGIN, UNTOUCHED = 0xEE };
static _Alignas(4) uint8_t counting[SIZE], written[SIZE];

static uint8_t *fresh(void) { return (uint8_t *)memset(written, UNTOUCHED, SIZE) + MARGIN; }

/* Whether `bytes` bytes after the margin are first, first + step and so on, and the rest are untouched. */
static bool holds(size_t bytes, int first, int step) {
    for (int index = -MARGIN; index < SIZE - MARGIN; index++) {
        bool inside = index >= 0 && index < (int)bytes;
        if (written[index + MARGIN] != (inside ? first + index * step : UNTOUCHED)) return false;
    }
    return true;
}

static void helpers_handle_every_length(void) {
    copy_t *const copies[] = {__aeabi_memcpy, __aeabi_memcpy4, __aeabi_memmove};
    clear_t *const clears[] = {__aeabi_memclr, __aeabi_memclr4};
    for (int index = 0; index < SIZE; index++) counting[index] = (uint8_t)(index + 1);
    for (size_t bytes = 0; bytes <= LONGEST; bytes++) {
        for (size_t which = 0; which < 3; which++) {
            copies[which](fresh(), counting, bytes);
            CHECK(holds(bytes, 1, 1));
        }
        for (size_t which = 0; which < 2; which++) {
            clears[which](fresh(), bytes);
            CHECK(holds(bytes, 0, 0));
        }
        __aeabi_memset(fresh(), bytes, 0x5A);
        CHECK(holds(bytes, 0x5A, 0));
    }
}

/* The only way for this program to succeed. */
void tensor_fault(void) { exit(CHECK_REPORT()); }

int main(void) {
    RUN(helpers_handle_every_length);
    support_panic();
    return EXIT_FAILURE;
}
