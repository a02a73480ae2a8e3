/* The least firmware that loads a model and runs it, with the ops in OPS. It is linked, never run. */
#include <baretensor.h>

static _Alignas(TENSOR_MODEL_ALIGN) unsigned char file[1024], storage[4096], arena[1024];

int main(void) {
    static const tensor_op_t ops[] = {OPS};
    static tensor_graph_t graph;
    tensor_model_t model;
    tensor_load_options_t options;
    tensor_node_t y = TENSOR_NO_NODE;
    tensor_load_options_init(&options, sizeof options);
    options.ops = ops;
    options.op_count = sizeof ops / sizeof *ops;
    tensor_model_open(&model, file, sizeof file);
    tensor_graph_init(&graph, storage, sizeof storage);
    tensor_model_load(&model, &options, &graph, NULL, 0, arena, sizeof arena);
    tensor_graph_find(&graph, "y", &y);
    return tensor_graph_run(&graph, y, 1);
}
