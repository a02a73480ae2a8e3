// Learns a sensor's calibration on the device and saves it as a model, in C++17 with no heap, exceptions or RTTI.
// A DMA buffer interleaves two raw channels with a reference reading; the model maps the channels to the reference.
#include <baretensor.hpp>
#include <stdio.h>

namespace bt = baretensor;

constexpr int frames = 64, channels = 3, batch = 16;
constexpr float volts_per_count = 1.0f / 2048;

static int16_t dma[frames][channels];
static float volts[batch][channels];
static std::array<float, 2> gains;
static std::array<float, 1> offset;
static bt::GraphMemory<26, 512> memory;
alignas(TENSOR_MODEL_ALIGN) static unsigned char file[512];

// Stands in for the hardware: the reference reads half of channel 0, less a quarter of channel 1, plus 0.125 V.
static void capture() {
    auto counts = bt::wrap(dma);
    for (int frame = 0; frame < frames; frame++) {
        counts(frame, 0) = int16_t(frame * 1232 % 4096 - 2048);
        counts(frame, 1) = int16_t(frame * frame * 412 % 4096 - 2048);
        counts(frame, 2) = int16_t(counts(frame, 0) / 2 - counts(frame, 1) / 4 + 256);
    }
}

static bt::Status calibrate(bt::Graph &graph, float &error) {
    auto counts = bt::wrap(dma);
    auto window = bt::create(volts);

    auto frame = graph.input<float>("frame", {batch, channels});
    auto weight = graph.parameter("gains", bt::create(gains));
    auto bias = graph.parameter("offset", bt::create(offset));
    auto estimate = graph.output("estimate", graph.matmul(graph.slice(frame, 1, 0, 2), weight) + bias);
    auto miss = estimate - graph.select(frame, 1, 2);
    auto loss = graph.mean(miss * miss);
    auto step = graph.sgd(loss, bt::OptimizerOptions(0.3f));

    bt::Status status = graph.plan();
    if (status.ok()) status = graph.bind(frame, window);
    for (int first = 0; first < 100 * batch && status.ok(); first += batch) {
        status = bt::cast_scaled(counts.slice(0, first % frames, first % frames + batch), volts_per_count, 0, window);
        if (status.ok()) status = graph.run(step, batch);
    }
    return status.ok() ? graph.read(loss, error) : status;
}

int main() {
    capture();
    bt::Graph graph(memory);
    float error = 1;
    size_t bytes = 0;
    bt::Status status = calibrate(graph, error);
    if (status.ok()) status = bt::ModelWriter(graph).write(file, bytes);
    if (!status.ok()) {
        char detail[160];
        printf("failed: %s (graph: %s)\n", status.message(), graph.error_message(detail));
        return 1;
    }
    auto saved = bt::Model(file).find("gains");
    printf("gains %.3f and %.3f, offset %.3f V, in a file of %u bytes\n", double(saved(0)), double(saved(1)), double(offset[0]),
           unsigned(bytes));
    return error < 1e-8f && saved(0) == gains[0] ? 0 : 1;
}
