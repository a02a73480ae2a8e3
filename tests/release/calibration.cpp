// Learns a sensor's calibration on the device, in C++17 with no heap, exceptions or RTTI.
// A DMA buffer interleaves two raw channels with a reference reading; the model maps the channels to the reference.
#include <baretensor.hpp>
#include <stdio.h>

namespace bt = baretensor;

constexpr size_t frames = 64, channels = 3, batch = 16;
constexpr float volts_per_count = 1.0f / 2048;

static int16_t dma[frames * channels];
static float volts[batch * channels], gains[2], offset[1];
static bt::GraphMemory<16, 192> memory;

// Stands in for the hardware: the reference reads half of channel 0, less a quarter of channel 1, plus 0.125 V.
static void capture() {
    for (int frame = 0; frame < int{frames}; frame++) {
        int first = frame * 1232 % 4096 - 2048, second = frame * frame * 412 % 4096 - 2048;
        int16_t *sample = &dma[frame * channels];
        sample[0] = int16_t(first), sample[1] = int16_t(second), sample[2] = int16_t(first / 2 - second / 4 + 256);
    }
}

static bt::Status calibrate(bt::Graph &graph, float &error) {
    auto counts = bt::wrap(dma, {frames, channels});
    auto window = bt::create(volts, {batch, channels});

    auto frame = graph.input<float>("frame", {batch, channels});
    auto weight = graph.parameter("gains", bt::create(gains, {1, 2}));
    auto bias = graph.parameter("offset", bt::create(offset, {1}));
    auto estimate = graph.linear(graph.slice(frame, 1, 0, 2), weight, bias);
    auto loss = graph.mse_loss(estimate, graph.slice(frame, 1, 2, 3));
    auto step = graph.sgd(loss, bt::OptimizerOptions(0.3f));

    bt::Status status = graph.plan();
    if (status.ok()) status = graph.bind(frame, window);
    for (size_t round = 0; round < 100 && status.ok(); round++) {
        auto first = ptrdiff_t(round * batch % frames);
        status = bt::cast_scaled(counts.slice(0, first, first + ptrdiff_t{batch}), volts_per_count, 0, window);
        if (status.ok()) status = graph.run(step, batch);
    }
    return status.ok() ? graph.read(loss, error) : status;
}

int main() {
    capture();
    bt::Graph graph(memory);
    float error = 1;
    if (bt::Status status = calibrate(graph, error); !status.ok()) {
        char detail[160];
        printf("failed: %s (graph: %s)\n", status.message(), graph.error_message(detail));
        return 1;
    }
    printf("gains %.3f and %.3f, offset %.3f V\n", double(gains[0]), double(gains[1]), double(offset[0]));
    return error < 1e-8f ? 0 : 1;
}
