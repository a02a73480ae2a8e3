// Both headers compile beside the macros of Arduino's cores and of vendors' SDKs, and leave them as they were.
// This is only compiled: with MACROS_BEFORE, and with MACROS_AFTER.
#ifdef MACROS_AFTER
#include <baretensor.hpp>
#endif

// Each gives a number of its own, which the checks below look for.
#define abs(x) 1
#define min(a, b) 2
#define max(a, b) 3
#define round(x) 4
#define clamp(x, low, high) 5
#define log(text) 6
#define bind(socket, address, bytes) 7
#define select(count, readers, writers, errors, timeout) 8
#define read(socket, data, bytes) 9
#define write(socket, data, bytes) 10
#define T 11
#define U(number) 12

// Any use of one of these is an error.
#define sq(x) @
#define constrain(x, low, high) @
#define bit(number) @
#define word(...) @
#define radians(angle) @
#define degrees(angle) @
#define interrupts() @
#define F(text) @
#define MIN(a, b) @
#define MAX(a, b) @
#define CLAMP(x, low, high) @
#define BIT(number) @
#define ARRAY_SIZE(array) @
#define count_of(array) @
#define INPUT @
#define OUTPUT @
#define HIGH @
#define LOW @
#define DEFAULT @
#define CHANGE @
#define SERIAL @
#define PI @
#define B0 @
#define B1 @
#define A0 @
#define DEC @
#define HEX @
#define OCT @
#define BIN @
#define CRC @
#define RNG @
#define DAC @
#define ADC @
#define FLASH @
#define N @
#define I @
#define Serial @
#define Stream @

#include <baretensor.hpp>

static_assert(abs(0) == 1 && min(0, 0) == 2 && max(0, 0) == 3 && round(0) == 4 && clamp(0, 0, 0) == 5 && log("") == 6);
static_assert(bind(0, 0, 0) == 7 && select(0, 0, 0, 0, 0) == 8 && read(0, 0, 0) == 9 && write(0, 0, 0) == 10);
static_assert(T == 11 && U(0) == 12);

namespace bt = baretensor;

bool hidden_calls_are_reached_by_other_names_or_parentheses(bt::Graph &graph, std::array<float, 4> &values) {
    auto x = bt::wrap(values);
    auto node = graph.frozen("x", x);
    auto peak = graph.amax(graph.absolute(node * 0.5)) - graph.amin(node) + (graph.max)((graph.abs)(node));
    x(0) = (graph.read)(peak)() + *(x.select)(0, 1).data();
    return bt::absolute(x, x).ok() && bt::amax(x, x).ok() && (bt::min)(x, x).ok() && (bt::clamp)(x, 0, 1, x).ok() &&
           bt::add(x, 1, x).ok();
}
