/* Model files with a correct CRC: each is refused whole, or lists its contents, loads and runs. */
#include "framing.h"
#include "loaded.h"
#include "recorder.h"

static size_t write_genuine_file(uint8_t *data, size_t most) {
    static script_t script;
    static recording_t r;
    size_t bytes = 0;
    record(&r, &script, write_script(&script), false);
    if (below(2)) plan_exactly(&r.graph, &r.arena, 0);
    tensor_status_t status = tensor_model_save(&r.graph, NULL, data, most, &bytes);
    release(&r);
    return status == TENSOR_OK ? bytes : 0;
}

static char name[TENSOR_MODEL_MAX_NAME + 1];

static bool read_name(const tensor_model_t *model, uint32_t list, size_t index) {
    return tensor_model_name(model, list, index, name, sizeof name, NULL) == TENSOR_OK;
}

static void check_contents(const tensor_model_t *model, const uint8_t *file, size_t size) {
    for (uint32_t list = TENSOR_MODEL_TENSORS; list <= TENSOR_MODEL_TRAIN_OPS; list++) {
        size_t count;
        REQUIRE(tensor_model_count(model, list, &count) == TENSOR_OK);
        for (size_t i = 0; i < count; i++) REQUIRE(read_name(model, list, i));
    }
    tensor_t view;
    for (size_t i = 0; tensor_model_tensor(model, i, &view) == TENSOR_OK; i++) {
        REQUIRE(view.desc.flags & TENSOR_READ_ONLY);
        REQUIRE(!view.bytes || ((uint8_t *)view.data >= file && (uint8_t *)view.data + view.bytes <= file + size));
    }
}

static void run(tensor_graph_t *graph, const tensor_model_t *model) {
    static _Alignas(8) uint8_t zeros[1 << 16];
    tensor_node_t node, loss;
    for (size_t i = 0; read_name(model, TENSOR_MODEL_INPUTS, i); i++) {
        tensor_desc_t layout;
        tensor_t data;
        if (tensor_graph_find(graph, name, &node) || tensor_graph_descriptor(graph, node, &layout)) continue;
        if (!tensor_wrap_const_from_desc(&data, zeros, sizeof zeros, &layout)) tensor_graph_bind(graph, node, &data);
    }
    size_t batch = 1;
    tensor_model_largest_batch(model, &batch);
    for (size_t i = 0; read_name(model, TENSOR_MODEL_OUTPUTS, i); i++)
        if (tensor_graph_find(graph, name, &node) == TENSOR_OK) tensor_graph_run(graph, node, 1);
    if (tensor_graph_step_and_loss(graph, &node, &loss) == TENSOR_OK) tensor_graph_run(graph, node, batch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *file = framed_copy(data, size);
    tensor_model_t model;
    if (tensor_model_open(&model, file, size) == TENSOR_OK) {
        check_contents(&model, file, size);
        tensor_load_options_t choices[] = {every_op(0), every_op(TENSOR_LOAD_TRAIN), every_op(TENSOR_LOAD_TRAIN)};
        choices[2].batch = 1;
        for (size_t i = 0; i < COUNT(choices); i++) {
            loaded_t loaded;
            if (load(&loaded, &model, &choices[i]) == TENSOR_OK) {
                run(&loaded.graph, &model);
                if (i == 1) check_round_trip(&loaded.graph);
            }
            unload(&loaded);
        }
    }
    free(file);
    return 0;
}
