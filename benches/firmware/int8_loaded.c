/* An int8 model that is loaded from its file on the chip. It must give the bytes of the compiled one. */
#include <string.h>

#include "file.h"
#include "net.h"
#include "span.h"

static _Alignas(TENSOR_MODEL_ALIGN) unsigned char storage[FILE_PREDICT_STORAGE_BYTES], arena[FILE_PREDICT_ARENA_BYTES];
static const tensor_op_t ops[] = {FILE_PREDICT_OPS};
static tensor_graph_t graph;
static net_t compiled;
static int8_t input[1 << 15], expected[1 << 10];

int main(void) {
    tensor_model_t model;
    tensor_load_options_t options;
    tensor_load_options_init(&options, sizeof options);
    options.ops = ops;
    options.op_count = sizeof ops / sizeof *ops;
    MUST(tensor_model_open(&model, file_data, FILE_BYTES));
    MUST(tensor_graph_init(&graph, storage, sizeof storage));
    MUST(tensor_model_load(&model, &options, &graph, NULL, 0, arena, sizeof arena));

    tensor_node_t x, y;
    tensor_desc_t layout;
    tensor_t given, found;
    MUST(tensor_graph_find(&graph, INPUT, &x));
    MUST(tensor_graph_find(&graph, OUTPUT, &y));
    MUST(tensor_graph_descriptor(&graph, x, &layout));
    fill_bytes(input, sizeof input);
    MUST(tensor_wrap(&given, input, sizeof input, TENSOR_I8, layout.rank, layout.shape, NULL, 0));
    MUST(tensor_graph_bind(&graph, x, &given));
    SPAN(tensor_graph_run(&graph, y, 1));
    printf("predict\n");

    MUST(tensor_graph_read(&graph, y, &found));
    MUST(net_init(&compiled));
    MUST(net_predict(&compiled, input, expected));
    MUST(memcmp((const int8_t *)found.data + found.desc.offset, expected, found.desc.shape[1]));
    return 0;
}
