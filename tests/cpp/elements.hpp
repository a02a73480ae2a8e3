// Tensors over arrays, and their elements.
#include "common.hpp"

static void arrays_give_their_shapes() {
    float cube[2][3][4];
    std::array<std::array<int16_t, 3>, 2> rows{{{1, 2, 3}, {4, 5, 6}}};
    const std::array<float[2], 3> mixed{{{1, 2}, {3, 4}, {5, 6}}};
    const std::array<size_t, 2> shape{3, 2};
    cube[1][2][3] = 7;
    auto zeroed = bt::create(cube);
    CHECK(zeroed.rank() == 3 && zeroed.shape(0) == 2 && zeroed.shape(2) == 4 && zeroed.stride(0) == 12 && zeroed.size() == 24);
    CHECK(cube[1][2][3] == 0 && &zeroed(1, 2, 3) == &cube[1][2][3] && zeroed.data() == &cube[0][0][0]);
    CHECK(bt::wrap(rows)(1, 0) == 4 && bt::wrap(rows, shape)(1, 0) == 3 && bt::wrap(mixed)(2, 0) == 5);
    static_assert(std::is_same_v<decltype(bt::wrap(mixed)), ConstFloats>);
    static_assert(std::is_same_v<decltype(bt::wrap<const float>(cube, {24})), ConstFloats>);
    FAILS(TENSOR_ERR_BUFFER_TOO_SMALL, bt::wrap(rows, {7}).status());
    size_t bytes = 0;
    SUCCEEDS(Floats::required_bytes(bytes, {2, 3}, {4, 1}));
    CHECK_EQUAL(bytes, 28);
}

static void elements_follow_the_strides() {
    enum { second = 1 };
    float grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    auto x = bt::wrap(grid);
    x.transpose(0, 1).flip(0)(0, second) += 10;
    CHECK(grid[1][2] == 16 && x.select(0, 1).select(0, 0)() == 4);
    for (float &value : x.select(1, 1)) value = -value;
    CHECK(holds(x.flip(1), {3, -2, 1, 16, -5, 4}));
    CHECK(x.slice(0, 1, 2).data() == grid[1] && x.unsqueeze(1).squeeze_all().data() == grid[0]);
    CHECK(!x.flip(1).data() && !x.transpose(0, 1).data() && !x.select(1, 0).data() && !x.broadcast({2, 2, 3}).data());
    auto [left, right] = x.split_at(1, 1);
    CHECK(holds(left, {1, 4}) && holds(right, {-2, 3, -5, 16}));
    FAILS(TENSOR_ERR_AXIS, x.split_at(2, 1)[1].status());
    CHECK(holds(x.as_strided({2, 2}, {1, 2}, 1), {-2, 4, 3, -5}));
    FAILS(TENSOR_ERR_STRIDES, x.as_strided({2, 2}, {1}).status());
    CHECK_EQUAL(x.reinterpret<uint32_t>()(0, 0), 0x3f800000);
    char text[16];
    CHECK(strcmp(left.format(text), "[[1.0], [4.0]]") == 0);
    CHECK(strcmp(x.format(text), tensor_status_message(TENSOR_ERR_BUFFER_TOO_SMALL)) == 0);
}

static void a_missing_element_reads_as_nan_and_takes_no_write() {
    float cells[6] = {1, 2, 3, 4, 5, 6};
    int8_t counts[2] = {1, 2};
    auto x = Floats::wrap(cells + 1, 4, {2, 2});
    auto failed = x.flip(5);
    tensor_t lying = *x.c(), read_only = *bt::wrap<const float>(cells).c();
    lying.desc.strides[0] = 4;
    for (float *missing : {&x(0, 2), &x(2, 0), &x(-1, 1), &x(int8_t{-1}, 0), &x(int64_t{1} << 32, 0), &x(0), &x(0, 0, 0), &x(),
                           &failed(0, 0), &failed(), &Floats()(), &Floats(lying)(1, 0), &Floats(read_only)(0)}) {
        CHECK(missing == &x(9, 9) && is_nan(*missing));
        *missing = 99;
    }
    CHECK(is_nan(x(9, 9)) && is_nan(ConstFloats(x)(9, 9)) && ConstFloats(read_only)(0) == 1);
    bt::wrap(counts)(2) = 7;
    CHECK(bt::wrap(counts)(2) == 0 && holds(bt::wrap(cells), {1, 2, 3, 4, 5, 6}));
    CHECK(!failed.data() && !Floats(read_only).data() && failed.size() == 0 && failed.rank() == 0 && holds(failed, {}));
    CHECK(!(Floats(read_only).begin() != nullptr));
    FAILS(TENSOR_ERR_INDEX, x.set({0, 2}, 1));
    FAILS(TENSOR_ERR_AXIS, failed.set({}, 1));
    FAILS(TENSOR_ERR_UNINITIALIZED, Floats().status());
    CHECK(tensor_fill_f32(0, failed.c()) != TENSOR_OK);
}

static void test_elements() {
    RUN(arrays_give_their_shapes);
    RUN(elements_follow_the_strides);
    RUN(a_missing_element_reads_as_nan_and_takes_no_write);
}
