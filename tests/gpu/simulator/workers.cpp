// Runs the CUDA source in the file KERNELS. A block's threads take turns, each as far as its next barrier.
#include <ucontext.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(workers)
#define __shared__ static
#define __clz(bits) ((bits) ? __builtin_clz(bits) : 32)

static struct {
    unsigned x;
} blockIdx, threadIdx;
static void __syncthreads();

#include KERNELS

namespace {

// Unlike swapcontext, the compiler's own jumps make no system call.
using Place = void *[5];

struct Fiber {
    Place place;
    alignas(16) char stack[1 << 15];
} fibers[wgsl::WORKERS];

Place scheduler;
std::function<void()> run_thread;
bool in_fiber, at_barrier;

void require(bool condition, const char *rule) {
    if (condition) return;
    fprintf(stderr, "simulated CUDA: %s\n", rule);
    abort();
}

[[gnu::noipa]] void jump(Place to) { __builtin_longjmp(to, 1); }

[[gnu::noipa]] void swap(Place from, Place to) {
    if (!__builtin_setjmp(from)) jump(to);
}

void fiber_main() {
    Fiber &self = fibers[threadIdx.x];
    while (true) {
        swap(self.place, scheduler);
        run_thread();
    }
}

[[gnu::noipa]] void start_fiber(unsigned thread) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {.ss_sp = fibers[thread].stack, .ss_flags = 0, .ss_size = sizeof fibers[thread].stack};
    makecontext(&context, fiber_main, 0);
    threadIdx.x = thread;
    if (!__builtin_setjmp(scheduler)) setcontext(&context);
}

// Returns whether the thread stopped at a barrier, and not at its end.
bool resume(unsigned thread) {
    threadIdx.x = thread;
    at_barrier = false;
    in_fiber = true;
    swap(scheduler, fibers[thread].place);
    in_fiber = false;
    return at_barrier;
}

// Odd blocks take their threads backwards, so that a missing barrier shows whichever way the data flows.
void run_block() {
    auto thread = [](unsigned turn) { return blockIdx.x % 2 ? wgsl::WORKERS - 1 - turn : turn; };
    bool waits = resume(thread(0));
    for (unsigned turn = 1; !waits && turn < wgsl::WORKERS; turn++) {
        threadIdx.x = thread(turn);
        run_thread();
    }
    while (waits) {
        for (unsigned turn = 1; turn < wgsl::WORKERS; turn++)
            require(resume(thread(turn)), "a thread missed a barrier");
        waits = resume(thread(0));
        for (unsigned turn = 1; !waits && turn < wgsl::WORKERS; turn++)
            require(!resume(thread(turn)), "a thread missed a barrier");
    }
}

}  // namespace

static void __syncthreads() {
    require(in_fiber, "a thread missed a barrier");
    at_barrier = true;
    swap(fibers[threadIdx.x].place, scheduler);
}

// Copies the parameters, as a launch does. Blocks run last first, since no kernel may count on their order.
extern "C" void bind_launch(void (*kernel)(unsigned *, wgsl::Arguments), unsigned blocks, unsigned threads,
                            void **parameters, std::function<void()> *launch) {
    require(threads == wgsl::WORKERS, "a block has the wrong size");
    *launch = [=, memory = *static_cast<unsigned **>(parameters[0]),
               arguments = *static_cast<wgsl::Arguments *>(parameters[1])] {
        static unsigned started;
        while (started < wgsl::WORKERS) start_fiber(started++);
        run_thread = [&] { kernel(memory, arguments); };
        for (blockIdx.x = blocks; blockIdx.x-- > 0;) run_block();
    };
}
