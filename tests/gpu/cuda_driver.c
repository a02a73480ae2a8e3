/* What the CUDA back end asks of the driver, and what it does when the driver fails. It needs the simulator. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "simulator/simulator.h"
#include "std/gpu_model.h"

static simulator_t *device;
static model_t model;

static void start_on(const char *name) {
    model_init(&model);
    CHECK_OK(tensor_graph_set_device(&model.graph, name));
}

/* Whatever it returns, the device must be released. */
static tensor_status_t release(void) {
    tensor_status_t status = tensor_graph_deinit(&model.graph);
    CHECK(device->handles == 0 && device->contexts == 0);
    CHECK_STATUS(tensor_graph_status(&model.graph), TENSOR_ERR_UNINITIALIZED);
    return status;
}

static void finish(void) { CHECK_OK(release()); }

static weights_t after_three_steps(void) {
    start_on("cuda");
    model_train(&model, 3);
    CHECK_OK(tensor_graph_download(&model.graph));
    finish();
    return model.weights;
}

static void expect_refusal(tensor_status_t status, const char *words) {
    model_init(&model);
    for (int attempt = 0; attempt < 2; attempt++) CHECK_STATUS(tensor_graph_set_device(&model.graph, "cuda"), status);
    CHECK(error_mentions(&model.graph, words));
    model_train(&model, 1);
    CHECK_OK(tensor_graph_deinit(&model.graph));
}

/* A process initialises CUDA once, so each of these needs its own. */
static void expect_refusal_at_start(simulator_t state, tensor_status_t status, const char *words) {
    int outcome = -1;
    if (fork() == 0) {
        *device = state;
        expect_refusal(status, words);
        fflush(stdout);
        _exit(check_failures != 0);
    }
    CHECK(wait(&outcome) > 0 && outcome == 0);
}

static void an_old_driver_or_a_missing_device_is_named(void) {
    expect_refusal_at_start((simulator_t){.driver_version = 11080}, TENSOR_ERR_NO_DRIVER, "older than CUDA 12");
    expect_refusal_at_start((simulator_t){.countdown = 1, .failure = NO_DEVICE}, TENSOR_ERR_NO_DEVICE,
                            "CUDA_ERROR_NO_DEVICE");
}

static void a_step_is_one_graph_launch_and_only_its_inputs_and_loss_cross(void) {
    enum { CONTROL_BYTES = 64, LOSS_BYTES = 16 };
    start_on("cuda");
    model_train(&model, 1);
    simulator_t before = *device;
    model_train(&model, 10);
    CHECK_EQUAL(device->graph_launches - before.graph_launches, 10);
    CHECK_EQUAL(device->bytes_sent - before.bytes_sent,
                10 * (CONTROL_BYTES + sizeof model.points + sizeof model.labels));
    CHECK_EQUAL(device->bytes_received - before.bytes_received, 10 * (CONTROL_BYTES + LOSS_BYTES));
    CHECK_EQUAL(device->handles, before.handles);
    finish();
}

static void deinit_writes_the_weights_back_and_leaves_the_arena_alone(void) {
    static uint8_t reused[sizeof model.arena];
    weights_t expected = after_three_steps();
    start_on("cuda");
    model_train(&model, 3);
    memcpy(model.arena, memset(reused, 0x5a, sizeof reused), sizeof reused);
    finish();
    CHECK_BYTES(&model.weights, &expected, sizeof expected);
    CHECK_BYTES(model.arena, reused, sizeof reused);
}

static void deinit_writes_nothing_that_a_download_has_written(void) {
    start_on("cuda");
    model_train(&model, 1);
    CHECK_OK(tensor_graph_download(&model.graph));
    model.weights.bias[0] = 42;
    finish();
    CHECK(model.weights.bias[0] == 42);
}

static void deinit_says_when_it_cannot_write_back(void) {
    for (int lost = 0; lost < 2; lost++) {
        start_on("cuda");
        weights_t before = model.weights;
        model_train(&model, 1);
        device->failure = lost ? LAUNCH_FAILED : OUT_OF_MEMORY;
        device->countdown = 1;
        CHECK_EQUAL(release(), lost ? TENSOR_ERR_DEVICE_LOST : TENSOR_ERR_DEVICE_MEMORY);
        CHECK_BYTES(&model.weights, &before, sizeof before);
    }
}

static void products_use_cublas_and_tf32_only_when_asked(void) {
    for (int tf32 = 0; tf32 < 2; tf32++) {
        start_on(tf32 ? "cuda:0+tf32" : "cuda:0");
        model_train(&model, 1);
        device->products = device->tf32_products = 0;
        model_train(&model, 1);
        CHECK_EQUAL(device->products, tf32 ? 0 : 5);
        CHECK_EQUAL(device->tf32_products, tf32 ? 5 : 0);
        finish();
    }
}

static void a_pinned_input_is_page_locked_while_it_is_bound(void) {
    weights_t expected = after_three_steps();
    start_on("cuda");
    for (int step = 0; step < 3; step++) {
        model_bind_points(&model, step == 1 ? 0 : TENSOR_PINNED);
        CHECK_EQUAL(device->registered_bytes, 0);
        model_train(&model, 1);
        CHECK_EQUAL(device->registered_bytes, step == 1 ? 0 : sizeof model.points);
    }
    CHECK_OK(tensor_graph_download(&model.graph));
    CHECK_BYTES(&model.weights, &expected, sizeof expected);
    finish();
}

static void a_spoiled_capture_only_costs_time(void) {
    weights_t expected = after_three_steps();
    device->spoils_captures = true;
    weights_t actual = after_three_steps();
    device->spoils_captures = false;
    CHECK_BYTES(&actual, &expected, sizeof expected);
}

enum { STAGES = 5 };

static tensor_status_t stage(int number) {
    if (number == 0) return tensor_graph_set_device(&model.graph, "cuda");
    return number == STAGES - 1 ? tensor_graph_download(&model.graph)
                                : tensor_graph_run(&model.graph, model.step, BATCH);
}

/* Fails the first call into CUDA, then the second, and so on, until a whole program has too few calls. */
static void fail_each_call(int failure, void (*program)(const weights_t *expected)) {
    weights_t expected = after_three_steps();
    int call = 0;
    do {
        model_init(&model);
        device->failure = failure;
        device->countdown = ++call;
        program(&expected);
    } while (device->countdown == 0);
    device->countdown = 0;
    CHECK(call > 50);
}

static void retry_what_fails(const weights_t *expected) {
    for (int number = 0; number < STAGES; number++) {
        tensor_status_t status = stage(number);
        if (status == TENSOR_OK) continue;
        CHECK_EQUAL(status, TENSOR_ERR_DEVICE_MEMORY);
        CHECK_OK(stage(number));
    }
    CHECK_BYTES(&model.weights, expected, sizeof *expected);
    finish();
}

static void running_out_of_memory_anywhere_loses_nothing(void) { fail_each_call(OUT_OF_MEMORY, retry_what_fails); }

static void stop_at_the_loss(const weights_t *expected) {
    weights_t before = model.weights;
    tensor_status_t status = TENSOR_OK;
    int number = 0;
    while (number < STAGES && status == TENSOR_OK) status = stage(number++);
    CHECK_EQUAL(status, device->countdown == 0 ? TENSOR_ERR_DEVICE_LOST : TENSOR_OK);
    /* Until the first step is over, there may be nothing to lose. */
    tensor_status_t released = release();
    CHECK(released == status || (number <= 2 && released == TENSOR_OK));
    CHECK_BYTES(&model.weights, status == TENSOR_OK ? expected : &before, sizeof before);
}

static void a_device_lost_anywhere_is_named_and_released(void) { fail_each_call(LAUNCH_FAILED, stop_at_the_loss); }

static void deinit_and_leave(void) {
    CHECK_STATUS(tensor_graph_deinit(&model.graph), TENSOR_ERR_DEVICE_LOST);
    fflush(stdout);
    _exit(check_failures != 0);
}

/* As a static C++ graph does. Exit handlers run last to first, so the driver must not have been loaded yet. */
static void a_graph_may_outlive_the_driver(void) {
    int outcome = -1;
    if (fork() == 0) {
        atexit(deinit_and_leave);
        start_on("cuda");
        model_train(&model, 1);
        exit(1);
    }
    CHECK(wait(&outcome) > 0 && outcome == 0);
}

/* cudarc panics when a library lacks a symbol. */
static void a_panic_becomes_a_status(void) { expect_refusal(TENSOR_ERR_DEVICE_FAILURE, "cuInit"); }

/* For tests/gpu/cuda_releases. Prints the device that a name opens, having trained on it, or why none does. */
static int open_on_machine(const char *name, char **machine) {
    char text[256] = "";
    device->driver_version = atoi(machine[0]);
    device->architecture = atoi(machine[1]);
    device->fails_to_compile = atoi(machine[2]);
    model_init(&model);
    if (tensor_graph_set_device(&model.graph, name) == TENSOR_OK) {
        model_train(&model, 1);
        CHECK_OK(tensor_graph_device_name(&model.graph, text, sizeof text, NULL));
    } else {
        CHECK_OK(tensor_graph_error_message(&model.graph, text, sizeof text, NULL));
    }
    finish();
    puts(text);
    return check_failures != 0;
}

int main(int count, char **arguments) {
    if (count > 1 && strcmp(arguments[1], "--empty-library") == 0) {
        RUN(a_panic_becomes_a_status);
        return CHECK_REPORT();
    }
    if (count == 1) RUN(a_graph_may_outlive_the_driver);
    device = dlsym(dlopen("libcuda.so", RTLD_NOW), "simulator");
    if (!CHECK(device != NULL)) return CHECK_REPORT();
    if (count == 6 && strcmp(arguments[1], "--open") == 0) return open_on_machine(arguments[2], arguments + 3);
    RUN(an_old_driver_or_a_missing_device_is_named);
    RUN(a_step_is_one_graph_launch_and_only_its_inputs_and_loss_cross);
    RUN(deinit_writes_the_weights_back_and_leaves_the_arena_alone);
    RUN(deinit_writes_nothing_that_a_download_has_written);
    RUN(deinit_says_when_it_cannot_write_back);
    RUN(products_use_cublas_and_tf32_only_when_asked);
    RUN(a_pinned_input_is_page_locked_while_it_is_bound);
    RUN(a_spoiled_capture_only_costs_time);
    RUN(running_out_of_memory_anywhere_loses_nothing);
    RUN(a_device_lost_anywhere_is_named_and_released);
    return CHECK_REPORT();
}
