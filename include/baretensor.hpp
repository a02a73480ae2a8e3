/*
 * baretensor for C++17: a typed layer over baretensor.h, which documents each call. No heap, exceptions or RTTI.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Include this file, and not those in the folder beside it. A Tensor carries the status of the call that made it, so
 * views chain and the first error comes out at the end. `c()` gives the C object behind any class.
 */
#ifndef TENSOR_BARETENSOR_HPP
#define TENSOR_BARETENSOR_HPP

#include "baretensor.h"

#if __cplusplus < 201703L && (!defined(_MSVC_LANG) || _MSVC_LANG < 201703L)
#error "baretensor.hpp needs C++17. Build with -std=gnu++17, or include baretensor.h, which works in any C++."
#else

// Arduino, lwIP and sketches have macros with names that this layer or the standard headers use. Each is put back below.
#pragma push_macro("abs")
#pragma push_macro("bind")
#pragma push_macro("clamp")
#pragma push_macro("log")
#pragma push_macro("max")
#pragma push_macro("min")
#pragma push_macro("read")
#pragma push_macro("round")
#pragma push_macro("select")
#pragma push_macro("write")
#pragma push_macro("T")
#pragma push_macro("U")
#undef abs
#undef bind
#undef clamp
#undef log
#undef max
#undef min
#undef read
#undef round
#undef select
#undef write
#undef T
#undef U

#include "baretensor/checkpoint.hpp"
#include "baretensor/eager.hpp"
#include "baretensor/graph.hpp"
#include "baretensor/memory.hpp"
#include "baretensor/model.hpp"
#include "baretensor/random.hpp"

#pragma pop_macro("abs")
#pragma pop_macro("bind")
#pragma pop_macro("clamp")
#pragma pop_macro("log")
#pragma pop_macro("max")
#pragma pop_macro("min")
#pragma pop_macro("read")
#pragma pop_macro("round")
#pragma pop_macro("select")
#pragma pop_macro("write")
#pragma pop_macro("T")
#pragma pop_macro("U")

#endif
#endif
