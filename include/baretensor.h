/*
 * baretensor: strided tensors and on-device training in memory that the caller owns.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Generated from the Rust sources by scripts/header. Do not edit.
 *
 * - Arguments go receiver, inputs, outputs.
 * - A call validates, then writes. One that fails returns a status other than TENSOR_OK and leaves its
 *   outputs as they were; tensor_status_message describes the status.
 * - There is no hidden state: separate tensors and graphs can be used from separate tasks or interrupts.
 * - Every call is declared here, but one that names a feature links only against an archive built with it.
 * - Functions declared `extern` are hooks, which the firmware defines and the library calls.
 */

#ifndef TENSOR_BARETENSOR_H
#define TENSOR_BARETENSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Hook: called if the library finds a bug in itself. Bad input never leads here.
 *
 * Firmware may define it to log and reset. If it is not defined, or returns, the library executes an
 * undefined instruction, which reaches the core's fault handler. A host build prints a message and aborts
 * instead.
 */
extern void tensor_fault(void);

/**
 * Hook: keeps other tasks and interrupts out of the library's heaps, until `tensor_critical_exit`.
 *
 * Firmware that calls the feature `heap` must define it; a host program need not. Calls may nest. The
 * result, typically the previous interrupt mask, is handed to the matching `tensor_critical_exit`.
 */
extern uint32_t tensor_critical_enter(void);

/** Hook: ends the critical section whose `tensor_critical_enter` returned `state`. */
extern void tensor_critical_exit(uint32_t state);

#ifdef __cplusplus
}
#endif

/*
 * The library's layouts, with 32-bit and with 64-bit pointers. An error below means that this compiler lays
 * a struct out differently, most likely because of `#pragma pack` or -fpack-struct.
 */
#define TENSOR_ASSERT_(name, actual, narrow, wide) \
    typedef char name[(actual) == (sizeof(void *) == 4 ? (narrow) : (wide)) ? 1 : -1]
#define TENSOR_ASSERT_SIZE_(type, narrow, wide) TENSOR_ASSERT_(type##_has_its_size, sizeof(type), narrow, wide)
#define TENSOR_ASSERT_OFFSET_(type, field, narrow, wide) \
    TENSOR_ASSERT_(type##_places_##field, offsetof(type, field), narrow, wide)



#undef TENSOR_ASSERT_
#undef TENSOR_ASSERT_SIZE_
#undef TENSOR_ASSERT_OFFSET_

#endif /* TENSOR_BARETENSOR_H */
