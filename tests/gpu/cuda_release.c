/* NVRTC and cuBLAS of the major release MAJOR. The calls that are not here are those of the simulator, which it links. */
#include <stdio.h>
#include <stdlib.h>

#include "simulator/simulator.h"

static const int known[] = {70, 75, 90};
/* CUDA 13 dropped sm_70. */
enum { FIRST = MAJOR >= 13, COUNT = sizeof known / sizeof *known - FIRST };

int nvrtcVersion(int *major, int *minor) {
    *major = MAJOR;
    *minor = 0;
    return 0;
}

int nvrtcGetNumSupportedArchs(int *count) {
    *count = COUNT;
    return 0;
}

int nvrtcGetSupportedArchs(int *architectures) {
    for (int index = 0; index < COUNT; index++) architectures[index] = known[FIRST + index];
    return 0;
}

int cublasGetProperty(int property, int *value) {
    *value = property == 0 ? MAJOR : 0;
    return 0;
}

/* The back end calls this once for each handle. The simulator's would only note the mode. */
int cublasSetMathMode(void *blas, int mode) {
    (void)blas, (void)mode;
    if (MAJOR * 1000 <= simulator.driver_version && simulator.architecture >= known[FIRST]) return 0;
    fprintf(stderr, "simulated CUDA: cuBLAS %d does not suit the driver or the device\n", MAJOR);
    abort();
}
