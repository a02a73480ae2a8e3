/* All that the archive may ask of firmware, besides libgcc. It is linked, never run. */
#include <baretensor.h>

void *memcpy(void *to, const void *from, size_t bytes) { return (void)from, (void)bytes, to; }
void *memmove(void *to, const void *from, size_t bytes) { return (void)from, (void)bytes, to; }
void *memset(void *to, int value, size_t bytes) { return (void)value, (void)bytes, to; }
int memcmp(const void *left, const void *right, size_t bytes) { return (void)bytes, left != right; }

/* Optional. It must take the place of the default without a clash. */
void tensor_fault(void) {}

#ifdef WITH_heap
uint32_t tensor_critical_enter(void) { return 0; }
void tensor_critical_exit(uint32_t state) { (void)state; }
#endif
