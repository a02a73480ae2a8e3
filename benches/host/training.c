/* Times the training workloads as pytorch_steps.py does. */
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "../firmware/steps.h"

enum { SAMPLES = 40, STEPS_A_SAMPLE = 10 };

static double microseconds(void) {
    struct timespec now;
    MUST(clock_gettime(CLOCK_MONOTONIC, &now));
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void measure(const char *name, tensor_graph_t *graph, tensor_node_t step, size_t batch, size_t ram) {
    double best = 0;
    (void)ram;
    for (int sample = 0; sample < SAMPLES; sample++) {
        double start = microseconds();
        for (int run = 0; run < STEPS_A_SAMPLE; run++) MUST(tensor_graph_run(graph, step, batch));
        double each = (microseconds() - start) / STEPS_A_SAMPLE;
        if (sample == 0 || each < best) best = each;
    }
    printf("%s|baretensor=%f\n", name, best);
}
