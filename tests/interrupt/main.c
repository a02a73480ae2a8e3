/* On the Cortex-M4, a timer interrupt trains one graph while the main loop trains another. Neither changes a bit. */
#include "../c/check.h"

enum { BATCH = 8, WIDTH = 16, INTERRUPT_STEPS = 200 };

typedef struct {
    _Alignas(TENSOR_ARENA_ALIGN) unsigned char arena[6144], storage[TENSOR_GRAPH_STORAGE_BYTES(16)];
    float weights[WIDTH * WIDTH], samples[BATCH * WIDTH];
    tensor_graph_t graph;
    tensor_node_t step;
} learner_t;

static learner_t foreground, background;
static volatile bool in_step;
static volatile unsigned interrupt_steps, failures;

static void start(learner_t *learner, uint32_t seed) {
    tensor_graph_t *graph = &learner->graph;
    tensor_t weights, samples;
    tensor_random_t random;
    tensor_optimizer_options_t options;
    CHECK_OK(tensor_create(&weights, learner->weights, sizeof learner->weights, TENSOR_F32, 2, (size_t[]){WIDTH, WIDTH}, NULL, 0));
    CHECK_OK(tensor_create(&samples, learner->samples, sizeof learner->samples, TENSOR_F32, 2, (size_t[]){BATCH, WIDTH}, NULL, 0));
    CHECK_OK(tensor_random_init(&random, seed));
    CHECK_OK(tensor_random_layer(&random, &weights, NULL));
    CHECK_OK(tensor_random_normal(&random, 0, 1, &samples));
    CHECK_OK(tensor_optimizer_options_init(&options, sizeof options));
    CHECK_OK(tensor_graph_init(graph, learner->storage, sizeof learner->storage));
    tensor_node_t x = tensor_graph_input(graph, "x", TENSOR_F32, 2, (size_t[]){BATCH, WIDTH});
    tensor_node_t mixed = tensor_graph_linear(graph, x, tensor_graph_parameter(graph, "w", &weights), TENSOR_NO_NODE);
    tensor_node_t y = tensor_graph_dropout(graph, tensor_graph_tanh(graph, mixed), 0.1f, seed);
    learner->step = tensor_graph_adam(graph, tensor_graph_mse_loss(graph, y, x), &options);
    CHECK_OK(tensor_graph_plan(graph, learner->arena, sizeof learner->arena, NULL));
    CHECK_OK(tensor_graph_bind(graph, x, &samples));
}

static void learn(learner_t *learner) {
    if (tensor_graph_run(&learner->graph, learner->step, BATCH) != TENSOR_OK) failures++;
}

#define SYSTICK ((volatile uint32_t *)0xE000E010)
enum { CONTROL, RELOAD, CURRENT, RUN_WITH_INTERRUPTS = 7 };

/* picolibc's vector table calls this. Only ticks that land inside a step count. */
void arm_systick_isr(void) {
    if (in_step && interrupt_steps < INTERRUPT_STEPS) {
        learn(&background);
        interrupt_steps++;
        SYSTICK[CURRENT] = 0;
    }
}

static void an_interrupt_during_a_step_changes_no_bit(void) {
    static float foreground_weights[WIDTH * WIDTH], background_weights[WIDTH * WIDTH];
    unsigned steps = 0;
    start(&foreground, 1);
    start(&background, 2);
    SYSTICK[RELOAD] = 20000;
    SYSTICK[CONTROL] = RUN_WITH_INTERRUPTS;
    for (; interrupt_steps < INTERRUPT_STEPS && steps < 100000; steps++) {
        in_step = true;
        learn(&foreground);
        in_step = false;
    }
    SYSTICK[CONTROL] = 0;
    CHECK_EQUAL(interrupt_steps, INTERRUPT_STEPS);
    memcpy(foreground_weights, foreground.weights, sizeof foreground_weights);
    memcpy(background_weights, background.weights, sizeof background_weights);

    start(&foreground, 1);
    start(&background, 2);
    CHECK(memcmp(background.weights, background_weights, sizeof background_weights) != 0);
    while (steps-- > 0) learn(&foreground);
    for (int step = 0; step < INTERRUPT_STEPS; step++) learn(&background);
    CHECK_EQUAL(failures, 0);
    CHECK_BYTES(foreground.weights, foreground_weights, sizeof foreground_weights);
    CHECK_BYTES(background.weights, background_weights, sizeof background_weights);
}

int main(void) {
    RUN(an_interrupt_during_a_step_changes_no_bit);
    return CHECK_REPORT();
}
