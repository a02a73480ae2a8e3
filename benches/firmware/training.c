/* One step of each training workload, on a board. */
#include "steps.h"

static void measure(const char *name, tensor_graph_t *graph, tensor_node_t step, size_t batch, size_t ram) {
    SPAN(tensor_graph_run(graph, step, batch));
    printf("%s|ram=%lu\n", name, (unsigned long)ram);
}
