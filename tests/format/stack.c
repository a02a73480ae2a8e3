/* Holds the calls on models and checkpoints to the stack that docs/models.md states. For Cortex-M. */
#include "../c/model_flash.h"

enum { PAINTED = 8192, PAINT = 0xa5 };

/* Paints the free stack, makes the call, and finds the deepest byte that it changed. */
#define CHECK_STACK(kibibytes, function, ...) \
    do { \
        volatile unsigned char *top; \
        int depth; \
        __asm__ volatile("mov %0, sp" : "=r"(top)); \
        for (depth = 1; depth < PAINTED; depth++) top[-depth] = PAINT; \
        tensor_status_t status = function(__VA_ARGS__); \
        for (depth = PAINTED - 1; top[-depth] == PAINT;) depth--; \
        printf("%s: %d bytes of stack\n", #function, depth); \
        CHECK(status == TENSOR_OK && depth <= 1024 * (kibibytes)); \
    } while (0)

int main(void) {
    static unsigned char file[sizeof v1_model];
    tensor_load_options_t options = options_for(TENSOR_LOAD_TRAIN);
    reset_flash();
    CHECK_OK(tensor_graph_init(&graph, storage, sizeof storage));
    CHECK_STACK(3, tensor_model_open, &model, v1_model, sizeof v1_model);
    CHECK_STACK(4, tensor_model_load, &model, &options, &graph, weights, sizeof weights, arena, sizeof arena);
    CHECK_STACK(3, tensor_model_save, &graph, NULL, file, sizeof file, NULL);
    CHECK_STACK(3, tensor_checkpoint_restore, &flash, &graph, NULL, 0, NULL);
    CHECK_STACK(3, tensor_checkpoint_restore_by_name, &flash, &graph, NULL, NULL, NULL);
    CHECK_STACK(3, tensor_checkpoint_save, &flash, &graph, NULL, 0);
    return CHECK_REPORT();
}
