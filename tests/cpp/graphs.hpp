// Operators on nodes, and the graph's calls that are written by hand.
#include "common.hpp"

static bt::GraphMemory<64, 2048> graph_memory;

static void operators_record_as_the_maths_reads() {
    static const float values[] = {1, 2, 4};
    bt::Graph graph(graph_memory);
    auto x = graph.frozen("x", bt::wrap(values));
    auto running = x;
    running += 1, running *= x, running -= 0.5, running /= 2u;
    const bt::Node nodes[] = {(1 - x) * 3 + 8 / x, -x / 2 - x, running, graph.pow(2, x), graph.maximum(x, 1.5f),
                              graph.where(x > 1, x, -1), graph.where(2 <= x, 1, 0) + graph.cast(x < 2) * 5 + graph.cast(x >= 4),
                              graph.amin(graph.absolute(x - 3)), graph.compare(x, TENSOR_EQUAL, 2)};
    auto all = graph.group(nodes);
    SUCCEEDS(graph.plan());
    SUCCEEDS(graph.run(all, 1));
    CHECK(holds(graph.read(nodes[0]), {8, 1, -7}) && holds(graph.read(nodes[1]), {-1.5, -3, -6}));
    CHECK(holds(graph.read(nodes[2]), {0.75, 2.75, 9.75}) && holds(graph.read(nodes[3]), {2, 4, 16}));
    CHECK(holds(graph.read(nodes[4]), {1.5, 2, 4}) && holds(graph.read(nodes[5]), {-1, 2, 4}));
    CHECK(holds(graph.read(nodes[6]), {5, 1, 2}) && graph.read(nodes[7])() == 1);
    CHECK(holds(graph.read<bool>(nodes[8]), {0, 1, 0}));
    FAILS(TENSOR_ERR_DTYPE_MISMATCH, graph.read(nodes[8]).status());
}

static void a_long_name_may_be_built_in_a_buffer() {
    bt::Graph graph(graph_memory);
    char text[] = "encoder.layers.0.attention.input";
    bt::Node x = graph.input<float>(graph.name(text), {1}), found;
    text[15] = '1';
    SUCCEEDS(graph.find("encoder.layers.0.attention.input", found));
    CHECK(found.handle == x.handle);
}

static void a_node_with_no_graph_is_an_error_even_as_a_bias() {
    static const float one[1][1] = {{1}};
    bt::Graph graph(graph_memory);
    bt::Node x = graph.frozen("x", bt::wrap(one)), bare{x.handle}, found;
    SUCCEEDS(graph.find("x", found));
    graph.group({bare + x, x + bare, found * 2, -bt::Node{x.handle, graph.c()}});
    SUCCEEDS(graph.status());
    graph.linear(x, x, bare * 2);
    FAILS(TENSOR_ERR_FOREIGN_NODE, graph.plan());

    SUCCEEDS(graph.reset(graph_memory));
    static bt::GraphMemory<4, 16> other_memory;
    bt::Graph other(other_memory);
    graph.scalar(1) + other.scalar(2);
    FAILS(TENSOR_ERR_FOREIGN_NODE, graph.plan());
}

static void a_long_list_takes_the_nodes_that_it_does_in_c() {
    static const float values[35] = {1, 2, 3};
    for (size_t count : {16, 17, 31, 32, 35}) {
        size_t in_c = 0, in_cpp = 0;
        bt::Node parts[35];
        tensor_node_t handles[35];
        bt::Graph graph(graph_memory);
        auto record_parts = [&] {
            auto x = graph.frozen("x", bt::wrap(values));
            for (size_t at = 0; at < count; at++) {
                parts[at] = graph.slice(x, 0, ptrdiff_t(count - at - 1), ptrdiff_t(count - at));
                handles[at] = parts[at].handle;
            }
        };
        record_parts();
        tensor_graph_concat(graph.c(), count, handles, 0);
        CHECK(graph.storage_bytes(in_c).ok() && graph.reset(graph_memory).ok());
        record_parts();
        auto joined = graph.concat(bt::List<bt::Node>(parts, count), 0);
        CHECK(graph.storage_bytes(in_cpp).ok() && in_cpp == in_c && graph.plan().ok() && graph.run(joined, 1).ok());
        CHECK(graph.read(joined).size() == count && holds(graph.read(joined).slice(0, -4, PTRDIFF_MAX), {0, 3, 2, 1}));
    }
}

static void a_custom_op_trains_in_slices() {
    static bt::CustomOp thrice;
    thrice.forward = [](void *, size_t, const tensor_t *inputs, const tensor_t *out) {
        return bt::mul(ConstFloats(inputs[0]), 3, Floats(*out)).ok();
    };
    thrice.backward = [](void *, size_t, const tensor_t *, size_t, const tensor_t *gradient, const tensor_t *out) {
        SUCCEEDS(bt::mul(ConstFloats(*gradient), 3, Floats(*out)));
    };
    float weight[] = {1};
    bt::Graph graph(graph_memory);
    auto w = graph.parameter("w", bt::wrap(weight));
    auto tripled = graph.custom(thrice, {w});
    auto step = graph.sgd(graph.sum(tripled * tripled), bt::OptimizerOptions(1));
    SUCCEEDS(graph.keep_values());
    SUCCEEDS(graph.plan());
    SUCCEEDS(graph.set_learning_rate(0.125f));
    SUCCEEDS(graph.start(step, 1));
    int slices = 0;
    for (bool finished = false; !finished && SUCCEEDS(graph.advance(1, finished));) slices++;
    CHECK(slices > 3 && weight[0] == 1 - 18 * 0.125f && graph.read(tripled)(0) == 3 && graph.shared(w).data() == weight);
    tensor_desc_t layout{};
    char device[8];
    CHECK(graph.descriptor(tripled, layout).ok() && layout.rank == 1);
    CHECK(graph.device_name(device).ok() && strcmp(device, "cpu") == 0);
}

static void quantized_settings_come_from_real_numbers() {
    bt::Multiplier half{};
    int8_t bounds[2] = {};
    CHECK(bt::multiplier_from(0.5, half).ok() && half.mantissa == 1 << 30 && half.shift == 0);
    CHECK(bt::quantization_bounds({0.5f, -10}, 0, 6, bounds).ok() && bounds[0] == -10 && bounds[1] == 2);
}

static void test_graphs() {
    RUN(operators_record_as_the_maths_reads);
    RUN(a_long_name_may_be_built_in_a_buffer);
    RUN(a_node_with_no_graph_is_an_error_even_as_a_bias);
    RUN(a_long_list_takes_the_nodes_that_it_does_in_c);
    RUN(a_custom_op_trains_in_slices);
    RUN(quantized_settings_come_from_real_numbers);
}
