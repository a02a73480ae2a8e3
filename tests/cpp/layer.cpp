// The C++ layer passes the right arguments on, carries errors along, and refuses wrong types at compile time.
// It is one translation unit, since the checks count in statics.
#include "eager.hpp"
#include "elements.hpp"
#include "graphs.hpp"
#include "memory.hpp"
#include "models.hpp"
#include "refusals.hpp"

static_assert(bt::dtype_of<const int8_t>() == TENSOR_I8 && bt::dtype_of<int16_t>() == TENSOR_I16);
static_assert(bt::dtype_of<int>() == TENSOR_I32 && bt::dtype_of<int64_t>() == TENSOR_I64);
static_assert(bt::dtype_of<uint8_t>() == TENSOR_U8 && bt::dtype_of<uint16_t>() == TENSOR_U16);
static_assert(bt::dtype_of<uint32_t>() == TENSOR_U32 && bt::dtype_of<uint64_t>() == TENSOR_U64);
static_assert(bt::dtype_of<bool>() == TENSOR_BOOL && bt::dtype_of<bt::bf16>() == TENSOR_BF16);

template <class A, class Out, class = void> constexpr bool can_add = false;
template <class A, class Out>
constexpr bool can_add<A, Out, std::void_t<decltype(bt::add(A(), A(), Out()))>> = true;
static_assert(can_add<Floats, Floats> && can_add<ConstFloats, Floats>);
static_assert(!can_add<Floats, ConstFloats> && !can_add<bt::Tensor<int16_t>, Floats>);
static_assert(!std::is_convertible_v<ConstFloats, Floats>);
static_assert(std::is_same_v<decltype(Floats().windows(0, 2, 1)), ConstFloats>);

template <class T> static std::remove_const_t<T> at(const bt::Tensor<T> &tensor, bt::List<size_t> index) {
    std::remove_const_t<T> value{};
    CHECK_OK(tensor.get(index, value).code());
    return value;
}

static const int16_t counts[] = {0, 1, 2, 3, 4, 5};

static void views_chain() {
    auto grid = bt::wrap(counts, {2, 3});
    CHECK_EQUAL(at(grid.transpose(0, 1).flip(0), {0, 1}), 5);
    CHECK_EQUAL(at(grid.flatten().slice(0, 1, 6, 2).unsqueeze(0).squeeze(0), {1}), 3);
    CHECK_EQUAL(at(grid.reshape({3, -1}).permute({1, 0}).select(0, 1), {2}), 5);
    CHECK_EQUAL(at(grid.diagonal(1), {1}), 5);
    CHECK_EQUAL(at(grid.windows(1, 2, 1).broadcast({4, 2, 2, 2}), {3, 1, 0, 1}), 4);
    CHECK_EQUAL(at(bt::Tensor<const int16_t>::wrap(counts, 6, {3}, {-2}), {0}), 4);
}

static void the_first_error_comes_out_at_the_end() {
    float values[6] = {9};
    auto out = bt::wrap(values, {6});
    auto bad = out.transpose(0, 4).flip(0).reshape({2, 3});
    CHECK_STATUS(bt::relu(bad, out).code(), TENSOR_ERR_AXIS);
    CHECK_STATUS(bt::wrap(values, {7}).status().code(), TENSOR_ERR_BUFFER_TOO_SMALL);
    CHECK_STATUS(Floats::wrap(values, 6, {2, 3}, {1}).status().code(), TENSOR_ERR_STRIDES);
    CHECK_STATUS(out.set({0, 0}, 1).code(), TENSOR_ERR_INDEX);
    CHECK_STATUS(bt::Tensor<double>(*out.c()).status().code(), TENSOR_ERR_DTYPE_MISMATCH);
    CHECK(values[0] == 9);

    static bt::GraphMemory<4, 64> memory;
    bt::Graph graph(memory);
    graph.relu(graph.parameter("w", bad));
    CHECK_STATUS(graph.plan().code(), TENSOR_ERR_AXIS);
}

static void eager_ops_take_any_dtype() {
    int16_t doubled[6];
    int64_t total[1];
    float volts[6], product[4];
    auto grid = bt::wrap(counts, {2, 3});
    auto scaled = bt::create(volts, {2, 3});
    CHECK_OK(bt::add(grid, grid, bt::create(doubled, {2, 3})).code());
    CHECK_OK(bt::sum(bt::wrap(doubled, {6}), {}, bt::create(total, {})).code());
    CHECK_EQUAL(total[0], 30);
    CHECK_OK(bt::cast_scaled(grid, 0.5f, 1, scaled).code());
    CHECK_STATUS(bt::sub(scaled, scaled.flip(0), scaled).code(), TENSOR_ERR_OVERLAP);
    CHECK_OK(bt::matmul(scaled, scaled.transpose(0, 1), bt::create(product, {2, 2})).code());
    CHECK(product[0] == 7.25f && product[1] == 14 && product[2] == 14 && product[3] == 27.5f);
    CHECK_OK(bt::argmax(scaled.flatten(), 0, bt::create(total, {})).code());
    CHECK_EQUAL(total[0], 5);
}

static void a_convolutional_graph_records_runs_and_explains_errors() {
    static bt::GraphMemory<32, 512> memory;
    static const float image[] = {1, 2, 3, 4}, taps[] = {2};
    bt::Graph graph(memory);
    bt::ConvOptions options;
    options.padding[0] = options.padding[1] = 1;
    auto x = graph.input<float>("x", {1, 1, 2, 2}, {}, TENSOR_INPUT_DIFFERENTIABLE);
    auto framed = graph.conv2d(x, graph.frozen("taps", bt::wrap(taps, {1, 1, 1, 1})), {}, options);
    auto pooled = graph.max_pool2d(framed, {2, 2}, {2, 2});
    auto both = graph.concat({pooled, graph.pad(graph.select(graph.broadcast(x, {1, 1, 1, 2, 2}), 0, 0), {0, 0, 0, 1}, {0, 0, 0, 0})}, -1);
    auto peak = graph.max(both);
    auto pass = graph.backward(peak);
    auto slope = graph.gradient(x);
    float value = 0;
    char message[128];
    CHECK_OK(graph.plan().code());
    CHECK_STATUS(graph.run(pass, 1).code(), TENSOR_ERR_UNBOUND);
    CHECK(strstr(graph.error_message(message), "\"x\" f32[1, 1, 2, 2]") != nullptr);
    CHECK_OK(graph.bind(x, bt::wrap(image, {1, 1, 2, 2})).code());
    CHECK_OK(graph.run(pass, 1).code());
    CHECK_OK(graph.read(peak, value).code());
    CHECK(value == 8 && at(graph.read(slope), {0, 0, 1, 1}) == 2 && at(graph.read(slope), {0, 0, 0, 1}) == 0);
}

static void a_quantized_graph_records_and_runs() {
    static bt::GraphMemory<24, 512> memory;
    static const int8_t image[] = {1, 2, 3, 4}, taps[] = {3};
    static const int32_t one[] = {1 << 30, 1};
    const bt::Quantization unit{1, 0}, coarse{2, -10};
    bt::Graph graph(memory);
    auto x = graph.frozen("x", bt::wrap(image, {1, 2, 2, 1}));
    bt::QuantizedLayer layer(graph.frozen("taps", bt::wrap(taps, {1, 1, 1, 1})), graph.frozen("one", bt::wrap(one, {1, 2})), {}, 0, unit);
    auto sum = graph.quantized_add(graph.quantized_conv2d(x, layer), unit, x, unit, coarse);
    auto framed = graph.quantized_pad(sum, {0, 0, 0, 0}, {0, 0, 2, 0}, -10);
    auto pooled = graph.quantized_avg_pool2d(framed, {2, 2}, {2, 2}, {-9, 127});
    auto values = graph.output("values", graph.dequantize(pooled, coarse));
    CHECK_OK(graph.plan().code());
    CHECK_OK(graph.run(values, 1).code());
    CHECK(at(graph.read(values), {0, 0, 0, 0}) == 10 && at(graph.read(values), {0, 0, 1, 0}) == 2);
}

static void a_recurrent_layer_takes_its_defaults() {
    static bt::GraphMemory<16, 256> memory;
    static const float frames[] = {1, 2, 3}, two[] = {2};
    bt::Graph graph(memory);
    auto x = graph.frozen("x", bt::wrap(frames, {1, 3, 1})), weight = graph.frozen("weight", bt::wrap(two, {1, 1}));
    auto backwards = graph.rnn(x, weight, weight, {}, {}, {}, true, false, true);
    auto last = graph.last_hidden(backwards);
    auto bounded = graph.rnn(backwards, weight, weight);
    auto both = graph.group({last, bounded});
    CHECK_OK(graph.plan().code());
    CHECK_OK(graph.run(both, 1).code());
    CHECK(at(graph.read(last), {0, 0}) == 34 && at(graph.read(bounded), {0, 2, 0}) == 1);
}

static void features_are_eager_calls_and_graph_ops() {
    static bt::GraphMemory<8, 512> memory;
    float samples[16], taps[16], bins[18], power[9];
    for (float &sample : samples) sample = 1;
    auto x = bt::wrap(samples, {16}), window = bt::create(taps, {16}), spectrum = bt::create(bins, {9, 2});
    CHECK_OK(bt::hann_window(true, window).code());
    CHECK_OK(bt::rfft(x, window, spectrum).code());
    CHECK_OK(bt::complex_power(spectrum, bt::create(power, {9})).code());
    CHECK_NEAR(power[1], 16, 1e-4);
    CHECK_OK(bt::stft(x, 16, 1, spectrum.unsqueeze(0)).code());
    CHECK(bins[0] == 16);
    bt::Graph graph(memory);
    auto sizes = graph.complex_magnitude(graph.stft(graph.frozen("x", x), 16, 1, graph.hann_window(16)));
    auto level = graph.dct(graph.mel(sizes, 1, 16, 0, 8, true), 1);
    CHECK_OK(graph.plan().code());
    CHECK_OK(graph.run(level, 1).code());
    CHECK_NEAR(at(graph.read(level), {0, 0}), 1, 1e-4);
}

int main() {
    RUN(views_chain);
    RUN(the_first_error_comes_out_at_the_end);
    RUN(eager_ops_take_any_dtype);
    RUN(a_convolutional_graph_records_runs_and_explains_errors);
    RUN(a_quantized_graph_records_and_runs);
    RUN(a_recurrent_layer_takes_its_defaults);
    RUN(features_are_eager_calls_and_graph_ops);
    test_elements();
    test_eager_calls();
    test_graphs();
    test_memory();
    test_models();
    return CHECK_REPORT();
}
