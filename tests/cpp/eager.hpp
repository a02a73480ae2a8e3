// Eager calls. Each has settings that differ, so that two passed in the wrong order would show.
#include "common.hpp"

static void numbers_are_operands_on_either_side() {
    float values[] = {1, 2, 4}, results[3];
    int8_t counts[] = {-3, 0, 100}, narrow[3];
    uint8_t unsigned_counts[1] = {};
    int64_t wide[1] = {1};
    bool truths[3];
    auto x = bt::wrap(values), out = bt::wrap(results);
    auto mask = bt::wrap(truths);
    CHECK(bt::sub(x, 1, out).ok() && holds(out, {0, 1, 3}));
    CHECK(bt::sub(1.5, x, out).ok() && holds(out, {0.5, -0.5, -2.5}));
    CHECK(bt::div(8, x, out).ok() && holds(out, {8, 4, 2}));
    CHECK(bt::pow(x, 2, out).ok() && holds(out, {1, 4, 16}));
    CHECK(bt::mul(x, 3, out).ok() && bt::minimum(7, out, out).ok() && holds(out, {3, 6, 7}));
    CHECK(bt::compare(2, TENSOR_LESS, x, mask).ok() && holds(mask, {0, 0, 1}));
    CHECK(bt::compare(x, TENSOR_LESS, 2, mask).ok() && holds(mask, {1, 0, 0}));
    CHECK(bt::where(mask, 9, x, out).ok() && holds(out, {9, 2, 4}));
    CHECK(bt::where(mask, 1, -1, out).ok() && holds(out, {1, -1, -1}));
    CHECK(bt::maximum(bt::wrap(counts), -1, bt::wrap(narrow)).ok() && holds(bt::wrap(narrow), {-1, 0, 100}));
    CHECK(bt::add(bt::wrap(wide), INT64_MAX - 1, bt::wrap(wide)).ok() && wide[0] == INT64_MAX);
    FAILS(TENSOR_ERR_ARGUMENT, bt::add(bt::wrap(counts), 128, bt::wrap(narrow)));
    FAILS(TENSOR_ERR_ARGUMENT, bt::copy(int8_t{-1}, bt::wrap(unsigned_counts)));
    FAILS(TENSOR_ERR_ARGUMENT, bt::copy(UINT64_MAX, bt::wrap(wide)));
    CHECK(narrow[0] == -1 && unsigned_counts[0] == 0);
}

static void calls_that_move_elements() {
    static const int16_t grid[2][2] = {{1, 2}, {3, 4}};
    static const uint8_t picks[2][1] = {{1}, {0}};
    int16_t cells[9];
    auto x = bt::wrap(grid);
    auto index = bt::wrap(picks);
    auto wide = bt::wrap(cells, {2, 3}), square = bt::wrap(cells, {3, 3}), column = bt::wrap(cells, {2, 1});
    const bt::Tensor<const int16_t> parts[] = {x.slice(1, 1, 2), x};
    CHECK(bt::concat(parts, 1, wide).ok() && holds(wide, {2, 1, 2, 4, 3, 4}));
    CHECK(bt::concat({x, x.slice(1, 0, 1)}, 1, wide).ok() && holds(wide, {1, 2, 1, 3, 4, 3}));
    FAILS(TENSOR_ERR_AXIS, bt::concat({x, column.flip(7)}, 1, wide));
    CHECK(bt::pad(x, {1, 0}, {0, 1}, 7, square).ok() && holds(square, {7, 7, 7, 1, 2, 7, 3, 4, 7}));
    FAILS(TENSOR_ERR_AXIS, bt::pad(x, {1}, {0, 1}, square));
    FAILS(TENSOR_ERR_AXIS, bt::pad(x, {1, 0}, {}, square));
    CHECK(bt::gather(x, 1, index, column).ok() && holds(column, {2, 3}));
    CHECK(bt::index_select(x, 1, index.select(0, 0), column).ok() && holds(column, {2, 4}));
    CHECK(bt::fill(10, wide).ok() && bt::scatter_add(x, 1, index, wide).ok() && holds(wide, {10, 11, 10, 13, 10, 10}));
    CHECK(bt::clamp(wide, 11, 12, wide).ok() && holds(wide, {11, 11, 11, 12, 11, 11}));
    CHECK(bt::reshape_copy(x.select(1, 1), column).ok() && holds(column, {2, 4}));
    CHECK(bt::reshape_gradient(x.select(0, 1), column).ok() && holds(column, {3, 4}));
    CHECK(bt::ring_copy(x.flatten(), 0, 3, column.flatten()).ok() && holds(column, {4, 1}));
}

static void conversions_and_reductions() {
    static const int16_t ring[] = {1, 2, 3, 4};
    static const float grid[2][2] = {{1, -2}, {5, 4}};
    float results[2];
    int8_t rounded[2];
    int64_t total[1];
    bt::f16 halves[2];
    auto x = bt::wrap(grid);
    auto out = bt::wrap(results), one = bt::wrap(results, {});
    CHECK(bt::ring_cast_scaled(bt::wrap(ring), 0, 3, 0.5f, 1, out).ok() && holds(out, {3, 1.5}));
    CHECK(bt::cast_scaled(out, 2, -1, bt::wrap(rounded)).ok() && rounded[0] == 5 && rounded[1] == 2);
    CHECK(bt::cast(out, bt::wrap(halves)).ok() && bt::wrap(halves)(1).bits == 0x3e00);
    CHECK(bt::cast(bt::wrap(rounded), out).ok() && holds(out, {5, 2}));
    CHECK(bt::dot(bt::wrap(ring), bt::wrap(ring), bt::wrap(total, {})).ok() && total[0] == 30);
    CHECK(bt::sum(x, one).ok() && one() == 8 && bt::mean(x, one).ok() && one() == 2);
    CHECK(bt::amax(x, {0}, out).ok() && holds(out, {5, 4}) && bt::min(x, {1}, out).ok() && holds(out, {-2, 4}));
    CHECK(bt::variance(x, one).ok() && holds(one, {10}) && bt::variance(x, {0}, 0, out).ok() && holds(out, {4, 9}));
    CHECK(bt::absolute(x.select(0, 0), out).ok() && holds(out, {1, 2}));
    CHECK(bt::leaky_relu(x.select(0, 0), out).ok() && holds(out, {1, -0.02}));
}

static void layers_take_or_leave_their_optional_operands() {
    static const float image[1][1][2][3] = {{{{1, 2, 3}, {4, 5, 6}}}}, two[] = {2}, ten[] = {10}, four[] = {4};
    static const float logits[1][2] = {{0, 0}};
    static const uint8_t labels[] = {1};
    float results[24];
    auto x = bt::wrap(image), bias = bt::wrap(ten), tap = bt::wrap(two, {1, 1, 1, 1});
    auto line = x.select(2, 0), column = x.select(3, 0).reshape({2, 1});
    auto out = [&](bt::List<size_t> shape) { return bt::wrap(results, shape); };
    auto gives = [&](bt::Status status, std::initializer_list<double> values) {
        return status.ok() && holds(out({values.size()}), values);
    };
    bt::ConvOptions options;
    options.stride[1] = 2;
    CHECK(gives(bt::linear(column, bt::wrap(two, {1, 1}), out({2, 1})), {2, 8}));
    CHECK(gives(bt::linear(column, bt::wrap(two, {1, 1}), bias, out({2, 1})), {12, 18}));
    FAILS(TENSOR_ERR_AXIS, bt::linear(column, bt::wrap(two, {1, 1}), bias.flip(3), out({2, 1})));
    CHECK(gives(bt::conv1d(line, tap.select(0, 0), bias, out({1, 1, 3})), {12, 14, 16}));
    CHECK(gives(bt::conv2d(x, tap, {}, options, out({1, 1, 2, 2})), {2, 6, 8, 12}));
    CHECK(gives(bt::conv_transpose2d(x.slice(2, 0, 1), tap, {}, options, {0, 1}, out({1, 1, 1, 6})), {2, 0, 4, 0, 6, 0}));
    CHECK(gives(bt::max_pool1d(line, 2, 1, out({1, 1, 2})), {2, 3}));
    CHECK(gives(bt::avg_pool1d(line, 3, 2, 1, out({1, 1, 2})), {1, 5.0 / 3}));
    CHECK(gives(bt::max_pool2d(x, {2, 1}, {1, 2}, out({1, 1, 1, 2})), {4, 6}));
    CHECK(gives(bt::avg_pool2d(x, {2, 2}, {2, 1}, {0, 1}, out({1, 1, 1, 4})), {1.25, 3, 4, 2.25}));
    CHECK(gives(bt::layer_norm(column.flatten(), 1, out({2})), {-1, 1}));
    CHECK(gives(bt::frozen_batch_norm(line, bt::wrap(two), bt::wrap(four), bias, bt::wrap(two), out({1, 1, 3})), {-3, 2, 7}));
    CHECK(gives(bt::huber_loss(bias, bt::wrap(four), out({})), {5.5}));
    CHECK(gives(bt::cross_entropy(bt::wrap(logits), bt::wrap(labels), out({})), {0.693147}));
}

static void test_eager_calls() {
    RUN(numbers_are_operands_on_either_side);
    RUN(calls_that_move_elements);
    RUN(conversions_and_reductions);
    RUN(layers_take_or_leave_their_optional_operands);
}
