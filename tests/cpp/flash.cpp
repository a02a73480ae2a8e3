// flash_in_c.cpp through the C++ layer. It must link the same calls, in about as much flash.
#include <baretensor.hpp>

namespace bt = baretensor;

static const int16_t counts[2][3] = {{2, 4, 6}, {-2, -4, -6}};
static const float weights[1][3] = {{1, 2, 3}};
static float volts[2][3];
static bt::GraphMemory<8, 64> memory;

static bt::Status predict(bt::Graph &graph, float &result) {
    auto window = bt::wrap(volts);
    auto x = graph.input<float>("x", {2, 3});
    auto y = graph.sum(graph.relu(graph.linear(x, graph.frozen("weight", bt::wrap(weights))))) * 2;

    bt::Status status = graph.plan();
    if (status.ok()) status = bt::cast_scaled(bt::wrap(counts), 0.5f, 0, window);
    if (status.ok()) status = bt::add(window, 1, window);
    if (status.ok()) status = graph.bind(x, window);
    if (status.ok()) status = graph.run(y, 2);
    return status.ok() ? graph.read(y, result) : status;
}

int main() {
    bt::Graph graph(memory);
    float result = 0;
    return !predict(graph, result).ok() || result != 40;
}
