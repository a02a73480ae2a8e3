// Model files and checkpoints, on the fixture that PyTorch trained. scripts/oracle/version_1.py describes it.
#include "common.hpp"

// The fixture is C, which puts `_Alignas` where C++ cannot have `alignas`.
#undef _Alignas
#define _Alignas(bytes) __attribute__((aligned(bytes)))
#include "../fixtures/version_1.h"

static const tensor_op_t fixture_ops[] = {tensor_op_mul,  tensor_op_linear, tensor_op_moments,       tensor_op_batch_norm, tensor_op_add,
                                          tensor_op_tanh, tensor_op_carry,  tensor_op_cross_entropy, tensor_op_adam};
static bt::ModelMemory<TENSOR_GRAPH_STORAGE_BYTES(48), 512, 2048> model_memory;
alignas(TENSOR_MODEL_ALIGN) static unsigned char saved_file[sizeof v1_model + 256];

static void load_to_train(bt::Graph &graph) {
    SUCCEEDS(graph.reset(model_memory));
    SUCCEEDS(bt::Model(v1_model).load(bt::LoadOptions(fixture_ops, TENSOR_LOAD_TRAIN), graph, model_memory.weights));
}

/** Takes step `number`, of 4 to 8, and compares its loss with PyTorch's. */
static void take_step(bt::Graph &graph, int number) {
    const bt::Model answers(v1_expected);
    bt::Node x, labels, step, loss;
    CHECK(graph.find("x", x).ok() && graph.find("labels", labels).ok() && graph.step_and_loss(step, loss).ok());
    SUCCEEDS(graph.bind(x, answers.find("x")));
    SUCCEEDS(graph.bind(labels, answers.find<uint8_t>("labels")));
    SUCCEEDS(graph.run(step, 4));
    CHECK_NEAR(graph.read(loss)(), answers.find("losses")(number - 4), 1e-5);
}

static void a_model_is_read_in_place() {
    const bt::Model model(v1_model);
    size_t bytes = 0, batch = 0, inputs = 0;
    bool has_graph = false;
    char name[8];
    CHECK(model.bytes(bytes).ok() && model.largest_batch(batch).ok() && model.has_graph(has_graph).ok());
    CHECK(model.count(TENSOR_MODEL_INPUTS, inputs).ok() && model.name(TENSOR_MODEL_INPUTS, 1, name).ok());
    CHECK(bytes == sizeof v1_model && batch == 4 && has_graph && inputs == 2 && strcmp(name, "labels") == 0);
    CHECK(model.find("head.weight").size() == 10 && model.find("head.weight").data() == model.tensor(5).data());
    FAILS(TENSOR_ERR_NOT_FOUND, model.find("head").status());
    FAILS(TENSOR_ERR_DTYPE_MISMATCH, model.find<int8_t>("head.weight").status());
}

static void a_model_that_did_not_open_gives_its_error_everywhere() {
    const bt::Model cut(v1_model, 100);
    bt::Graph graph(model_memory);
    size_t bytes = 0;
    FAILS(TENSOR_ERR_TRUNCATED, cut.find("scale").status());
    FAILS(TENSOR_ERR_TRUNCATED, cut.load(bt::LoadOptions(fixture_ops), graph, model_memory.weights));
    FAILS(TENSOR_ERR_TRUNCATED, graph.status());
    FAILS(TENSOR_ERR_TRUNCATED, bt::ModelWriter(cut).bytes(bytes));
    FAILS(TENSOR_ERR_TRUNCATED, bt::ModelWriter(graph).bytes(bytes));
}

static void it_loads_in_the_sizes_that_it_reports_and_can_be_extended() {
    const bt::Model model(v1_model), answers(v1_expected);
    const bt::LoadOptions options(fixture_ops);
    bt::ModelSizes needed;
    SUCCEEDS(model.sizes(options, needed, model_memory.storage, sizeof model_memory.storage));
    bt::Graph graph(model_memory.storage, needed.storage, model_memory.arena, needed.arena);
    SUCCEEDS(model.load(options, graph, model_memory.weights, needed.weights));
    SUCCEEDS(graph.reset(model_memory.storage, needed.storage, model_memory.arena, needed.arena - 1));
    FAILS(TENSOR_ERR_BUFFER_TOO_SMALL, model.load(options, graph, model_memory.weights));

    bt::Node x, logits;
    SUCCEEDS(graph.reset(model_memory));
    SUCCEEDS(model.record(options, graph, model_memory.weights));
    CHECK(graph.find("x", x).ok() && graph.find("logits", logits).ok());
    auto doubled = logits * 2;
    CHECK(graph.plan().ok() && graph.bind(x, answers.find("x")).ok() && graph.run(doubled, 4).ok());
    CHECK_NEAR(graph.read(doubled)(3, 1), 2 * answers.find("logits")(3, 1), 1e-5);
}

static void saving_gives_the_bytes_that_protobuf_wrote() {
    static const float gains[] = {0.5f, 2};
    const auto tensor = bt::wrap(gains), failed = tensor.flip(2);
    const bt::Named extra[] = {{"gains", tensor}}, replaced[] = {{"head.bias", tensor}}, bad[] = {{"gains", failed}};
    const bt::Model model(v1_model);
    bt::Graph graph(model_memory);
    size_t bytes = 0, streamed = 0;
    load_to_train(graph);
    CHECK(bt::ModelWriter(graph).write(saved_file, bytes).ok() && bytes == sizeof v1_model);
    CHECK_BYTES(saved_file, v1_model, sizeof v1_model);
    SUCCEEDS(bt::ModelWriter(graph).stream([&](const void *data, size_t length) {
        return memcmp(data, v1_model + (streamed += length) - length, length) == 0;
    }));
    CHECK(streamed == bytes && bt::ModelWriter(graph).without_optimizer_state().bytes(bytes).ok() && bytes < streamed);
    FAILS(TENSOR_ERR_IO, bt::ModelWriter(graph).stream([](const void *, size_t) { return false; }));
    CHECK(bt::ModelWriter().with(extra).write(saved_file, bytes).ok() && holds(bt::Model(saved_file).find("gains"), {0.5, 2}));
    CHECK(bt::ModelWriter(model).with(replaced).write(saved_file, bytes).ok());
    CHECK(holds(bt::Model(saved_file).find("head.bias"), {0.5, 2}));
    FAILS(TENSOR_ERR_AXIS, bt::ModelWriter(graph).with(bad).bytes(bytes));
}

struct RamFlash {
    static constexpr uint32_t read_bytes = 4, program_bytes = 8, erase_bytes = 256, start = 1024;
    unsigned char cells[2048];

    unsigned char *at(uint32_t offset, size_t bytes, size_t unit) {
        if (offset < start || offset - start + bytes > sizeof cells || offset % unit != 0 || bytes % unit != 0) CHECK(false);
        return cells + (offset - start);
    }
    bool read(uint32_t offset, void *data, size_t bytes) { return memcpy(data, at(offset, bytes, read_bytes), bytes); }
    bool program(uint32_t offset, const void *data, size_t bytes) { return memcpy(at(offset, bytes, program_bytes), data, bytes); }
    bool erase(uint32_t offset, size_t bytes) { return memset(at(offset, bytes, erase_bytes), 0xff, bytes); }
};

static void checkpoints_resume_training() {
    static RamFlash flash;
    bt::Checkpoints checkpoints(flash, RamFlash::start, sizeof flash.cells);
    bt::Graph graph(model_memory);
    char text[8] = "";
    size_t bytes = 0, restored = 0;
    memcpy(flash.cells, v1_checkpoint, sizeof v1_checkpoint);
    load_to_train(graph);
    CHECK(checkpoints.restore(graph, text, sizeof text, bytes).ok() && bytes == 6 && strcmp(text, "step 5") == 0);
    CHECK(bt::Checkpoints::bytes(graph, 6, bytes).ok() && bytes == sizeof v1_checkpoint);
    take_step(graph, 6);

    struct Note { int step; bt::Random order; } saved{6, bt::Random(1)}, note{0, bt::Random(2)};
    SUCCEEDS(checkpoints.save(graph, saved));
    load_to_train(graph);
    SUCCEEDS(bt::Checkpoints(*checkpoints.c()).restore(graph, note));
    CHECK_BYTES(&note, &saved, sizeof note);
    take_step(graph, 7);
    SUCCEEDS(checkpoints.save(graph));

    static const char *const head[] = {"head"};
    const bt::OptimizerOptions slow(0.01f);
    bt::LoadOptions options(fixture_ops, TENSOR_LOAD_TRAIN);
    options.train_only(head);
    options.train_with(tensor_op_sgd, slow);
    CHECK(graph.reset(model_memory).ok() && bt::Model(v1_model).load(options, graph, model_memory.weights).ok());
    FAILS(TENSOR_ERR_WRONG_MODEL, checkpoints.restore(graph));
    int skipped = 0;
    SUCCEEDS(checkpoints.restore_by_name(graph, restored, [&](const char *name, uint32_t reason) {
        skipped++;
        CHECK(strcmp(name, "body.weight") == 0 && reason == TENSOR_SKIPPED_FROZEN);
    }));
    CHECK(restored == 5 && skipped == 1);
    SUCCEEDS(checkpoints.clear());
    FAILS(TENSOR_ERR_NO_CHECKPOINT, checkpoints.restore_by_name(graph, restored));
}

static void test_models() {
    RUN(a_model_is_read_in_place);
    RUN(a_model_that_did_not_open_gives_its_error_everywhere);
    RUN(it_loads_in_the_sizes_that_it_reports_and_can_be_extended);
    RUN(saving_gives_the_bytes_that_protobuf_wrote);
    RUN(checkpoints_resume_training);
}
