/* The archive and the header agree on the version, and a program built for a later release is told so. */
#include "check.h"

static void archive_has_the_version_of_the_header(void) {
    CHECK_EQUAL(tensor_version(), TENSOR_VERSION);
    CHECK_EQUAL(TENSOR_VERSION, TENSOR_VERSION_MAJOR * 1000000 + TENSOR_VERSION_MINOR * 1000 + TENSOR_VERSION_PATCH);
}

static void only_this_and_earlier_headers_are_supported(void) {
    CHECK(tensor_version_supports(TENSOR_VERSION));
    CHECK(tensor_version_supports(TENSOR_VERSION - 1));
    CHECK(!tensor_version_supports(TENSOR_VERSION + 1));
    CHECK(!tensor_version_supports(UINT32_MAX));
}

int main(void) {
    RUN(archive_has_the_version_of_the_header);
    RUN(only_this_and_earlier_headers_are_supported);
    return CHECK_REPORT();
}
