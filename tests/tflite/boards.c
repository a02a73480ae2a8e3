/* Int8 .tflite models as generated C, from dirty RAM, against TFLite Micro's bytes. boards.rs writes trials.h. */
#include "../c/check.h"

/* The models take turns in it. */
static _Alignas(32) unsigned char ram[200000];

static uint32_t crc(const void *bytes, size_t count) {
    uint32_t sum = 0xffffffffu;
    for (size_t i = 0; i < count; i++) {
        sum ^= ((const unsigned char *)bytes)[i];
        for (int bit = 0; bit < 8; bit++) sum = (sum >> 1) ^ (sum & 1 ? 0xedb88320u : 0);
    }
    return ~sum;
}

#define START(net, name)                                              \
    _Static_assert(sizeof(net##_t) <= sizeof ram, name " fits");      \
    net##_t *model = memset(ram, 0xff, sizeof *model);                \
    check_test = name;                                                \
    CHECK_OK(net##_init(model))

#define SET(room, ...)                                      \
    do {                                                    \
        static const unsigned char bytes[] = {__VA_ARGS__}; \
        memcpy(room, bytes, sizeof bytes);                  \
    } while (0)

#include "trials.h"

int main(void) {
    try_all();
    return CHECK_REPORT();
}
