/*
 * Stands in for the CUDA driver, NVRTC and cuBLAS, so that the CUDA back end runs unchanged on the CPU. It
 * compiles the kernels' source with the host's C++ compiler, does a stream's work only when the stream is waited
 * for, and aborts when a call breaks one of CUDA's documented rules.
 */
#ifndef SIMULATOR_H
#define SIMULATOR_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* CUDA's own numbers. */
enum { OUT_OF_MEMORY = 2, NO_DEVICE = 100, ALREADY_REGISTERED = 712, LAUNCH_FAILED = 719, CAPTURE_INVALIDATED = 901 };

typedef struct {
    /* Tests set these. The call that counts `countdown` to 0 gives `failure`; LAUNCH_FAILED loses the device. */
    int countdown, failure, driver_version;
    /* Such as 90 for compute capability 9.0. */
    int architecture;
    /* As if NVRTC were installed without its library of builtins. */
    bool fails_to_compile;
    /* As if another thread waited for the whole device during each capture. */
    bool spoils_captures;
    /* What is held now. */
    size_t handles, contexts, registered_bytes;
    /* Totals so far. */
    size_t graph_launches, products, tf32_products, bytes_sent, bytes_received;
} simulator_t;

extern simulator_t simulator;

#ifdef __cplusplus
}
#endif
#endif
