// What must not compile. Each expression is also tried with a type that suits it, so that a misspelling would show.
#include "common.hpp"
#include <utility>

template <class T> T &some();

#define TAKES_BUT_REFUSES(name, Good, Bad, ...)                                                                   \
    template <class X, class = void> constexpr bool name = false;                                                 \
    template <class X> constexpr bool name<X, std::void_t<decltype(__VA_ARGS__)>> = true;                         \
    static_assert(name<Good> && !name<Bad>)
#define IT std::declval<X>()

using Row = std::array<float, 4>;
using ConstRow = const float[4];
using OpList = const tensor_op_t[2];
using NameList = const char *const[2];
using NamedList = const bt::Named[1];
using File = const unsigned char[16];
struct SomeDriver {};

// Temporaries that would dangle.
TAKES_BUT_REFUSES(wraps, Row &, Row, bt::wrap(IT));
TAKES_BUT_REFUSES(wraps_const, const Row &, const Row, bt::wrap(IT, {2, 2}));
TAKES_BUT_REFUSES(wraps_c_array, ConstRow &, ConstRow, bt::wrap(IT, {4}));
TAKES_BUT_REFUSES(creates, Row &, Row, bt::create(IT));
TAKES_BUT_REFUSES(cuts, Row &, Row, bt::Arena(IT));
TAKES_BUT_REFUSES(heaps, Row &, const Row, bt::Heap(IT));
TAKES_BUT_REFUSES(opens, File &, File, bt::Model(IT));
TAKES_BUT_REFUSES(opens_std_array, Row &, Row, bt::Model(IT));
TAKES_BUT_REFUSES(allows, OpList &, OpList, bt::LoadOptions(IT));
TAKES_BUT_REFUSES(trains_only, NameList &, NameList, some<bt::LoadOptions>().train_only(IT));
TAKES_BUT_REFUSES(trains_with, bt::OptimizerOptions &, bt::OptimizerOptions, some<bt::LoadOptions>().train_with(nullptr, IT));
TAKES_BUT_REFUSES(loads, Row &, Row, some<bt::Model>().load(some<bt::LoadOptions>(), some<bt::Graph>(), IT));
TAKES_BUT_REFUSES(names, Floats &, Floats, bt::Named("x", IT));
TAKES_BUT_REFUSES(saves_with, NamedList &, NamedList, bt::ModelWriter().with(IT));
TAKES_BUT_REFUSES(copies_model, bt::Model &, bt::Model, bt::ModelWriter(IT));
TAKES_BUT_REFUSES(records_custom, bt::CustomOp &, bt::CustomOp, some<bt::Graph>().custom(IT, {}));
TAKES_BUT_REFUSES(drives, SomeDriver &, SomeDriver, bt::Checkpoints(IT, 0, 0));
using SomeMemory = bt::GraphMemory<1, 16>;
TAKES_BUT_REFUSES(records_in, SomeMemory &, SomeMemory, bt::Graph(IT));

// Writes to what is const.
TAKES_BUT_REFUSES(zeroes, Row &, const Row &, bt::create(IT));
TAKES_BUT_REFUSES(assigns, Floats, ConstFloats, IT(0) = 1);
TAKES_BUT_REFUSES(assigns_data, Floats, ConstFloats, *IT.data() = 1);
TAKES_BUT_REFUSES(assigns_each, Floats, ConstFloats, *IT.begin() = 1);
TAKES_BUT_REFUSES(assigns_bits, Floats, ConstFloats, IT.template reinterpret<uint32_t>()(0) = 1);
TAKES_BUT_REFUSES(fills, Floats, ConstFloats, bt::fill(0, IT));
TAKES_BUT_REFUSES(trains, Floats, ConstFloats, some<bt::Graph>().parameter("w", IT));

// Types that would lose something: an array's size, a fraction, or what a pointer points at.
TAKES_BUT_REFUSES(wraps_pointer, ConstRow &, float *&, bt::wrap(IT, {4}));
TAKES_BUT_REFUSES(opens_pointer, File &, unsigned char *&, bt::Model(IT));
TAKES_BUT_REFUSES(adds_to_integers, int, double, bt::add(bt::Tensor<int16_t>(), IT, bt::Tensor<int16_t>()));
TAKES_BUT_REFUSES(notes, int, const char *, some<bt::Checkpoints>().save(some<bt::Graph>(), IT));
TAKES_BUT_REFUSES(multiplies, float, Floats, bt::Node() * IT);

#undef IT
#undef TAKES_BUT_REFUSES
