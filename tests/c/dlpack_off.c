/* Without the feature std, the DLPack calls still link, and say that it is off. */
#include "check.h"

int main(void) {
    tensor_t view;
    void *managed = NULL;
    /* With the feature, the same calls get as far as the null pointer. A board never has it. */
    tensor_status_t expected = TENSOR_ERR_FEATURE_OFF;
    if (strcmp(CHECK_BOARD, "host") == 0 && tensor_dlpack_release(NULL) != expected) expected = TENSOR_ERR_NULL;
    CHECK_STATUS(tensor_to_dlpack(NULL, NULL, NULL, &managed), expected);
    CHECK_STATUS(tensor_from_dlpack(NULL, &view), expected);
    CHECK_STATUS(tensor_dlpack_release(NULL), expected);
    return CHECK_REPORT();
}
