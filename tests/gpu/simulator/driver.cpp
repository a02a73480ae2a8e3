// The driver's calls: one device.
#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "device.h"

simulator_t simulator = {.driver_version = 13000, .architecture = 90};

namespace {

// Kernels reach 8 GiB each way, so that much around each allocation faults.
constexpr size_t GUARD = size_t{8} << 30, GRAIN = 1 << 16;
constexpr int DEINITIALIZED = 4, INVALID_DEVICE = 101, NOT_FOUND = 500, NON_BLOCKING = 1, THREAD_LOCAL_CAPTURE = 1;
constexpr int CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76;

std::recursive_mutex mutex;
std::map<Kind, std::map<const char *, size_t>> live;
std::map<void *, char *> mappings;
std::map<void *, void *> modules_by_function;
bool initialized, lost, shut_down;
// The driver shuts down as the process exits, which may be before a program's static graph is destroyed.
struct Exit {
    ~Exit() { shut_down = true; }
} at_exit;
thread_local int pushed;
thread_local bool capturing;

size_t whole_grains(size_t bytes) { return (bytes + GRAIN - 1) / GRAIN * GRAIN; }

bool fails_now() { return simulator.countdown > 0 && --simulator.countdown == 0; }

void copy(Stream *stream, void *to, const void *from, size_t bytes, bool to_device, bool from_device) {
    enqueue(stream, [=] {
        // From pageable memory, a copy would not be asynchronous.
        auto is_fit = [=](const void *start, bool on_device) {
            if (on_device) return holds(Kind::DeviceMemory, start, bytes);
            return holds(Kind::HostMemory, start, bytes) || holds(Kind::Registration, start, bytes);
        };
        REQUIRE(is_fit(to, to_device) && is_fit(from, from_device));
        memcpy(to, from, bytes);
        if (to_device != from_device) (to_device ? simulator.bytes_sent : simulator.bytes_received) += bytes;
    });
}

}  // namespace

void broken(const char *call, const char *rule) {
    fprintf(stderr, "simulated CUDA: %s requires %s\n", call, rule);
    abort();
}

Call::Call() : lock(mutex) { REQUIRE(pushed > 0 && simulator.contexts > 0); }

int Call::status() {
    if (!lost && !fails_now()) return 0;
    lost |= simulator.failure == LAUNCH_FAILED;
    return lost ? LAUNCH_FAILED : simulator.failure;
}

void add(Kind kind, const void *handle, size_t bytes) {
    REQUIRE(bytes > 0 && live[kind].emplace(static_cast<const char *>(handle), bytes).second);
    simulator.handles++;
}

size_t remove(Kind kind, const void *handle) {
    auto found = live[kind].extract(static_cast<const char *>(handle));
    REQUIRE(!found.empty() && !capturing);
    simulator.handles--;
    return found.mapped();
}

bool holds(Kind kind, const void *start, size_t bytes) {
    auto first = static_cast<const char *>(start);
    auto next = live[kind].upper_bound(first);
    return next-- != live[kind].begin() && first + bytes <= next->first + next->second;
}

void enqueue(Stream *stream, std::function<void()> work) {
    REQUIRE(holds(Kind::Stream, stream) && stream->captures == capturing);
    (capturing ? stream->captured : stream->waiting).push_back(std::move(work));
}

bool is_capturing() { return capturing; }

#define ENTER  \
    Call call; \
    if (int status = call.status()) return status

extern "C" {

int cuInit(unsigned flags) {
    REQUIRE(flags == 0);
    initialized = !fails_now();
    return initialized ? 0 : simulator.failure;
}

int cuDriverGetVersion(int *version) {
    *version = simulator.driver_version;
    return 0;
}

int cuDeviceGetCount(int *count) {
    REQUIRE(initialized);
    *count = 1;
    return 0;
}

int cuDeviceGet(int *device, int ordinal) {
    REQUIRE(initialized);
    *device = 0;
    return ordinal ? INVALID_DEVICE : 0;
}

int cuDeviceGetName(char *name, int bytes, int) {
    snprintf(name, bytes, "Simulated on the CPU");
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int) {
    REQUIRE(attribute == CAPABILITY_MAJOR || attribute == CAPABILITY_MINOR);
    *value = attribute == CAPABILITY_MAJOR ? simulator.architecture / 10 : simulator.architecture % 10;
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int) {
    std::lock_guard lock(mutex);
    simulator.contexts++;
    *context = &simulator;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int) {
    if (shut_down) return DEINITIALIZED;
    std::lock_guard lock(mutex);
    REQUIRE(simulator.contexts > 0);
    if (--simulator.contexts == 0) {
        REQUIRE(simulator.handles == 0 && pushed == 0);
        lost = false;
    }
    return 0;
}

int cuCtxPushCurrent_v2(void *context) {
    if (shut_down) return DEINITIALIZED;
    REQUIRE(context == &simulator);
    pushed++;
    return 0;
}

int cuCtxPopCurrent_v2(void **context) {
    REQUIRE(pushed-- > 0);
    *context = &simulator;
    return 0;
}

// The memory reads as NaN. Allocations take turns to start and to end against a guard.
int cuMemAlloc_v2(char **address, size_t bytes) {
    ENTER;
    static bool at_end;
    REQUIRE(!capturing);
    size_t room = whole_grains(bytes);
    auto mapping = static_cast<char *>(
        mmap(nullptr, room + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    REQUIRE(mapping != MAP_FAILED && mprotect(mapping + GUARD, room, PROT_READ | PROT_WRITE) == 0);
    *address = mapping + GUARD + ((at_end = !at_end) ? room - bytes : 0);
    mappings[memset(*address, 0xff, bytes)] = mapping;
    add(Kind::DeviceMemory, *address, bytes);
    return 0;
}

int cuMemFree_v2(void *address) {
    Call call;
    size_t bytes = remove(Kind::DeviceMemory, address);
    return munmap(mappings.extract(address).mapped(), whole_grains(bytes) + 2 * GUARD);
}

int cuMemHostAlloc(void **data, size_t bytes, unsigned flags) {
    ENTER;
    REQUIRE(!capturing && flags == 0);
    add(Kind::HostMemory, *data = malloc(bytes), bytes);
    return 0;
}

int cuMemFreeHost(void *data) {
    Call call;
    remove(Kind::HostMemory, data);
    free(data);
    return 0;
}

int cuMemHostRegister_v2(char *data, size_t bytes, unsigned flags) {
    ENTER;
    REQUIRE(!capturing && flags == 0);
    for (auto [start, size] : live[Kind::Registration]) {
        if (start < data + bytes && data < start + size) return ALREADY_REGISTERED;
    }
    simulator.registered_bytes += bytes;
    add(Kind::Registration, data, bytes);
    return 0;
}

int cuMemHostUnregister(void *data) {
    Call call;
    simulator.registered_bytes -= remove(Kind::Registration, data);
    return 0;
}

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, Stream *stream) {
    ENTER;
    copy(stream, to, from, bytes, true, false);
    return 0;
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, Stream *stream) {
    ENTER;
    copy(stream, to, from, bytes, false, true);
    return 0;
}

int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t bytes, Stream *stream) {
    ENTER;
    copy(stream, to, from, bytes, true, true);
    return 0;
}

int cuMemsetD32Async(uint32_t *words, uint32_t value, size_t count, Stream *stream) {
    ENTER;
    REQUIRE(holds(Kind::DeviceMemory, words, count * sizeof *words));
    enqueue(stream, [=] { std::fill_n(words, count, value); });
    return 0;
}

int cuStreamCreate(Stream **stream, unsigned flags) {
    ENTER;
    REQUIRE(flags == NON_BLOCKING);
    add(Kind::Stream, *stream = new Stream);
    return 0;
}

int cuStreamDestroy_v2(Stream *stream) {
    Call call;
    remove(Kind::Stream, stream);
    REQUIRE(stream->waiting.empty() && !stream->captures);
    delete stream;
    return 0;
}

// Waiting needs no memory, so it fails only with the device.
int cuStreamSynchronize(Stream *stream) {
    Call call;
    REQUIRE(holds(Kind::Stream, stream) && !stream->captures && !capturing);
    Work work = std::move(stream->waiting);
    if (lost || (simulator.failure == LAUNCH_FAILED && call.status())) return LAUNCH_FAILED;
    for (auto &item : work) item();
    return 0;
}

int cuStreamBeginCapture_v2(Stream *stream, int mode) {
    ENTER;
    REQUIRE(holds(Kind::Stream, stream) && !stream->captures && mode == THREAD_LOCAL_CAPTURE);
    stream->captures = capturing = true;
    return 0;
}

int cuStreamEndCapture(Stream *stream, Work **graph) {
    Call call;
    REQUIRE(holds(Kind::Stream, stream) && stream->captures && capturing);
    Work work = std::move(stream->captured);
    stream->captures = capturing = false;
    *graph = nullptr;
    if (int status = simulator.spoils_captures ? CAPTURE_INVALIDATED : call.status()) return status;
    add(Kind::Graph, *graph = new Work(std::move(work)));
    return 0;
}

int cuGraphDestroy(Work *graph) {
    Call call;
    remove(Kind::Graph, graph);
    delete graph;
    return 0;
}

int cuGraphInstantiateWithFlags(Work **executable, Work *graph, unsigned long long flags) {
    ENTER;
    REQUIRE(holds(Kind::Graph, graph) && flags == 0);
    add(Kind::Executable, *executable = new Work(*graph));
    return 0;
}

int cuGraphExecDestroy(Work *executable) {
    Call call;
    remove(Kind::Executable, executable);
    delete executable;
    return 0;
}

int cuGraphLaunch(Work *executable, Stream *stream) {
    ENTER;
    REQUIRE(holds(Kind::Executable, executable) && !capturing);
    for (auto &item : *executable) enqueue(stream, item);
    simulator.graph_launches++;
    return 0;
}

// An image is the path of a library that was built from workers.cpp. It is never unloaded.
int cuModuleLoadData(void ***module, const char *image) {
    ENTER;
    void *library = dlopen(image, RTLD_NOW);
    REQUIRE(library != nullptr);
    add(Kind::Module, *module = new void *(library));
    return 0;
}

int cuModuleUnload(void **module) {
    Call call;
    remove(Kind::Module, module);
    delete module;
    return 0;
}

int cuModuleGetFunction(void **function, void **module, const char *name) {
    ENTER;
    REQUIRE(holds(Kind::Module, module));
    *function = dlsym(*module, name);
    modules_by_function[*function] = *module;
    return *function ? 0 : NOT_FOUND;
}

int cuLaunchKernel(void *function, unsigned groups, unsigned grid_y, unsigned grid_z, unsigned workers,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, Stream *stream, void **parameters,
                   void **extra) {
    ENTER;
    REQUIRE(groups > 0 && groups <= INT32_MAX && grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1);
    REQUIRE(modules_by_function.count(function) && shared_bytes == 0 && extra == nullptr);
    using Bind = void(void *, unsigned, unsigned, void **, std::function<void()> *);
    std::function<void()> run;
    reinterpret_cast<Bind *>(dlsym(modules_by_function[function], "bind_launch"))(function, groups, workers, parameters,
                                                                                  &run);
    void *memory = *static_cast<void **>(parameters[0]);
    enqueue(stream, [=] {
        REQUIRE(holds(Kind::DeviceMemory, memory));
        run();
    });
    return 0;
}
}
