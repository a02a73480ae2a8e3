#ifndef MUST_H
#define MUST_H

#include <baretensor.h>
#include <stdio.h>
#include <stdlib.h>

/* Ends the program if a call on `graph` failed. The graph's message names the node and the cause. */
static inline void must_graph(const tensor_graph_t *graph, tensor_status_t status) {
    if (status == TENSOR_OK) return;
    char detail[240] = "";
    tensor_graph_error_message(graph, detail, sizeof detail, NULL);
    printf("error: %s\n", detail[0] ? detail : tensor_status_message(status));
    exit(EXIT_FAILURE);
}

/* Ends the program if any other call failed. */
static inline void must(tensor_status_t status) { must_graph(NULL, status); }

#endif
