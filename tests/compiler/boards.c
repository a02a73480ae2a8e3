/* Seeded models as generated C, from dirty RAM, against the host's results. boards.rs writes trials.h. */
#include "../c/check.h"

/* Helium fuses and reorders its sums. Every other core must give the host's bits. */
#ifdef __ARM_FEATURE_MVE
static bool is_same(float actual, float expected) {
    float limit = 1e-5f * (1 + (expected < 0 ? -expected : expected));
    return actual - expected <= limit && expected - actual <= limit;
}
#else
static bool is_same(float actual, float expected) { return memcmp(&actual, &expected, sizeof actual) == 0; }
#endif

static bool same(const float *actual, const void *expected, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float wanted;
        memcpy(&wanted, (const char *)expected + i * sizeof wanted, sizeof wanted);
        if (is_same(actual[i], wanted)) continue;
        printf("element %u is %.9g, not %.9g\n", (unsigned)i, (double)actual[i], (double)wanted);
        return false;
    }
    return true;
}

static float outputs[3][128];

/* Junk that reads as NaN, huge counts and wild addresses. */
#define START(net)                      \
    static net##_t model;               \
    memset(&model, 0xff, sizeof model); \
    CHECK_OK(net##_init(&model))

#define CHECK_PARAMETER(net, name, ...)                                          \
    do {                                                                         \
        const float *values;                                                     \
        if (CHECK_OK(net##_parameter(&model, name, &values, NULL)))              \
            check_that(same(values, __VA_ARGS__), __FILE__, __LINE__, name);     \
    } while (0)

#include "trials.h"

int main(void) {
    try_all();
    return CHECK_REPORT();
}
