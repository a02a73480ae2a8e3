/* Holds a compiled model's calls to 1,536 bytes of stack, however many tensors it has. For Cortex-M. */
#define FLASH_BYTES (256 * 1024)
#include "cnn.h"
#include "data.h"
#include "deep.h"
#include "fused.h"
#include "head.h"

enum { PAINTED = 4096, PAINT = 0xa5, BOUND = 1536 };

/* Paints the free stack, makes the call, and finds the deepest byte that it changed. */
#define MEASURE(function, ...) \
    do { \
        volatile unsigned char *top; \
        int depth; \
        __asm__ volatile("mov %0, sp" : "=r"(top)); \
        for (depth = 1; depth < PAINTED; depth++) top[-depth] = PAINT; \
        tensor_status_t status = function(__VA_ARGS__); \
        for (depth = PAINTED - 1; top[-depth] == PAINT;) depth--; \
        printf("%6d %s\n", depth, #function); \
        CHECK(status == TENSOR_OK && depth <= BOUND); \
    } while (0)

static void count_skipped(void *count, const char *name, uint32_t reason) {
    (void)name, (void)reason;
    ++*(int *)count;
}

#define MEASURE_CHECKPOINTS(name) \
    do { \
        static name##_t model; \
        size_t bytes; \
        erase_flash(); \
        CHECK_OK(name##_init(&model)); \
        MEASURE(name##_checkpoint_bytes, &model, 4, &bytes); \
        MEASURE(name##_save, &model, &flash, "note", 4); \
        MEASURE(name##_restore, &model, &flash, note, sizeof note, NULL); \
        MEASURE(name##_restore_by_name, &model, &flash, count_skipped, &skipped, NULL); \
    } while (0)

int main(void) {
    static char note[3000];
    static fused_t fused;
    static cnn_t cnn;
    int skipped = 0;
    printf("Bytes of stack:\n");
    MEASURE_CHECKPOINTS(deep);
    MEASURE_CHECKPOINTS(head);
    MEASURE_CHECKPOINTS(fused);

    MEASURE(cnn_self_test, &cnn);
    MEASURE(cnn_restore_by_name, &cnn, &flash, count_skipped, &skipped, NULL);
    CHECK(skipped > 0);

    /* The newest is the second of two, and so is in the way of a longer one, and must be moved. */
    size_t bytes;
    MEASURE(fused_self_test, &fused);
    erase_flash();
    CHECK_OK(fused_checkpoint_bytes(&fused, sizeof note, &bytes));
    flash.bytes = 2 * ((bytes + 255) / 256 * 256);
    for (int save = 0; save < 3; save++) CHECK_OK(fused_save(&fused, &flash, NULL, 0));
    MEASURE(fused_save, &fused, &flash, note, sizeof note);
    return CHECK_REPORT();
}
