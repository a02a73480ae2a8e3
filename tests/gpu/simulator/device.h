// The simulated device, as the driver and the libraries share it.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "simulator.h"

#define REQUIRE(rule) ((rule) ? void() : broken(__func__, #rule))
[[noreturn]] void broken(const char *call, const char *rule);

enum class Kind { DeviceMemory, HostMemory, Registration, Stream, Graph, Executable, Module, Blas };

using Work = std::vector<std::function<void()>>;

struct Stream {
    Work waiting, captured;
    bool captures = false;
};

// Holds the device for one call that needs a current context.
struct Call {
    Call();
    // The status that the call must give, if it is one that can run out of memory or lose the device.
    int status();
    std::unique_lock<std::recursive_mutex> lock;
};

void add(Kind kind, const void *handle, size_t bytes = 1);
// Returns its size.
size_t remove(Kind kind, const void *handle);
// Whether these bytes lie in one live thing of this kind.
bool holds(Kind kind, const void *start, size_t bytes = 1);

void enqueue(Stream *stream, std::function<void()> work);
// Allocating, freeing and waiting are not allowed on a thread that is capturing.
bool is_capturing();
