/* The least that takes the archive into a link. */
#include "baretensor.h"

bool start(void) { return tensor_version_supports(TENSOR_VERSION); }
