/* Firmware that uses routines of which Rust's toolchain has copies. It must get its own. */
#include <baretensor.h>
#include <math.h>
#include <string.h>

static volatile float single = 1.5f;
static volatile double twice = 2.5;
static volatile long long wide = 7;
static volatile size_t length = 3;

int main(void) {
    static char text[8] = "abc";
    memcpy(text + 4, text, length);
    memmove(text + 1, text, length);
    memset(text, 0, length);
    single = expf(single) + ceilf(single) * fmodf(single, 2) / fmaxf(single, 0);
    twice = sqrt(twice) + twice * twice / (double)(wide / (long long)length);
    return (int)strlen(text) + !tensor_version_supports(TENSOR_VERSION);
}
