/* Start-up code for a Cortex-M under QEMU, which loads .data and clears the rest of RAM. */
#include <stdint.h>
#include <stdlib.h>

extern char stack_top[];
int main(void);
void initialise_monitor_handles(void);

void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xe000ed88 |= 0xf << 20; /* CPACR: turns the FPU on */
    __asm__ volatile("dsb\nisb" ::: "memory");
#endif
    initialise_monitor_handles();
    _Exit(main());
}

static void fault(void) { _Exit(2); }

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
