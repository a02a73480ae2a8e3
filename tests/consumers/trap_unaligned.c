/* Linked into firmware, it makes every unaligned access a fault. */
#include <stddef.h>
#include <stdint.h>

__attribute__((constructor)) static void trap_unaligned_accesses(void) {
    volatile uint32_t *control = (volatile uint32_t *)0xE000ED14;
    *control |= 1u << 3; /* CCR.UNALIGN_TRP */
}

/* The C library's own may move unaligned words. */
void *memcpy(void *to, const void *from, size_t bytes) {
    for (size_t at = 0; at < bytes; at++) ((volatile char *)to)[at] = ((const char *)from)[at];
    return to;
}
