/** The node storage for a graph that needs `nodes` nodes; `tensor_graph_storage_bytes` gives the exact figure. */
#define TENSOR_GRAPH_STORAGE_BYTES(nodes) ((size_t)(nodes) * (40 + 24 * sizeof(void *)))
