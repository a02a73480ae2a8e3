/*
 * Takes a CNN that PyTorch trained, and adapts it to a camera that sees the digits mirrored.
 * It writes adapted.btm, and in logits.btm its outputs from before and after, for check.py.
 */
#include <baretensor.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../digits/digits_data.h"
#include "trained.h" /* the state dict, from `baretensor embed` */

enum { SIDE = 8, CLASSES = 10, BATCH = 8, LESSONS = 150 * BATCH };
#define LEARNING_RATE 0.01f
_Static_assert(HELD_OUT_COUNT % BATCH == 0 && (int)LESSONS <= (int)TRAINING_COUNT, "every batch is full");

static tensor_model_t trained;
static tensor_graph_t graph;
static tensor_arena_t copies;
static _Alignas(TENSOR_ARENA_ALIGN) uint8_t node_storage[TENSOR_GRAPH_STORAGE_BYTES(48)];
static _Alignas(TENSOR_ARENA_ALIGN) uint8_t copy_storage[8 * 1024], arena[64 * 1024];

static float pixel_buffer[BATCH][1][SIDE][SIDE];
static int32_t label_buffer[BATCH];
static tensor_t pixel_batch;
static tensor_node_t logits, step;

static void must(tensor_status_t status) {
    if (status == TENSOR_OK) return;
    char detail[160] = "";
    tensor_graph_error_message(&graph, detail, sizeof detail, NULL);
    printf("error: %s\n", detail[0] ? detail : tensor_status_message(status));
    exit(EXIT_FAILURE);
}

static tensor_t in_flash(const char *name) {
    tensor_t tensor;
    must(tensor_model_find(&trained, name, &tensor));
    return tensor;
}

static tensor_t in_ram(const char *name) {
    tensor_t original = in_flash(name), copy;
    must(tensor_arena_create(&copies, TENSOR_F32, original.desc.rank, original.desc.shape, NULL, 0, &copy));
    must(tensor_copy(&original, &copy));
    return copy;
}

/* The three kinds of leaf. Each keeps PyTorch's name, so that the saved model is a state dict again. */
static tensor_node_t frozen(const char *name) {
    tensor_t tensor = in_flash(name);
    return tensor_graph_frozen(&graph, name, &tensor);
}

static tensor_node_t parameter(const char *name) {
    tensor_t tensor = in_ram(name);
    return tensor_graph_parameter(&graph, name, &tensor);
}

static tensor_node_t state(const char *name) {
    tensor_t tensor = in_ram(name);
    return tensor_graph_state(&graph, name, &tensor, false);
}

static tensor_node_t relu_and_pool(tensor_node_t x) {
    return tensor_graph_max_pool2d(&graph, tensor_graph_relu(&graph, x), (size_t[]){2, 2}, NULL, NULL);
}

/* The `forward` of network.py. C leaves the order of a call's arguments open, so the leaves come first. */
static tensor_node_t forward(tensor_node_t x) {
    tensor_node_t conv1_weight = frozen("conv1.weight"), conv1_bias = frozen("conv1.bias");
    tensor_node_t conv2_weight = parameter("conv2.weight");
    tensor_node_t mean = state("norm.running_mean"), variance = state("norm.running_var");
    tensor_node_t norm_weight = parameter("norm.weight"), norm_bias = parameter("norm.bias");
    tensor_node_t head_weight = parameter("head.weight"), head_bias = parameter("head.bias");
    tensor_conv_options_t padded;
    must(tensor_conv_options_init(&padded, sizeof padded));
    padded.padding[0] = padded.padding[1] = 1;

    x = relu_and_pool(tensor_graph_conv2d(&graph, x, conv1_weight, conv1_bias, &padded));
    x = tensor_graph_conv2d(&graph, x, conv2_weight, TENSOR_NO_NODE, &padded);
    x = relu_and_pool(tensor_graph_batch_norm(&graph, x, mean, variance, norm_weight, norm_bias, 0.1f, 1e-5f));
    x = tensor_graph_reshape(&graph, x, 2, (ptrdiff_t[]){BATCH, -1});
    return tensor_graph_linear(&graph, x, head_weight, head_bias);
}

static void build_graph(void) {
    const size_t image_shape[] = {BATCH, 1, SIDE, SIDE}, label_shape[] = {BATCH};
    tensor_optimizer_options_t options;
    must(tensor_optimizer_options_init(&options, sizeof options));
    options.learning_rate = LEARNING_RATE;

    must(tensor_graph_init(&graph, node_storage, sizeof node_storage));
    tensor_node_t images = tensor_graph_input(&graph, "images", TENSOR_F32, 4, image_shape);
    tensor_node_t labels = tensor_graph_input(&graph, "labels", TENSOR_I32, 1, label_shape);
    logits = tensor_graph_output(&graph, "logits", forward(images));
    step = tensor_graph_adam(&graph, tensor_graph_cross_entropy(&graph, logits, labels), &options);
    must(tensor_graph_plan(&graph, arena, sizeof arena, NULL));

    tensor_t label_batch;
    must(tensor_wrap(&pixel_batch, pixel_buffer, sizeof pixel_buffer, TENSOR_F32, 4, image_shape, NULL, 0));
    must(tensor_wrap(&label_batch, label_buffer, sizeof label_buffer, TENSOR_I32, 1, label_shape, NULL, 0));
    must(tensor_graph_bind(&graph, images, &pixel_batch));
    must(tensor_graph_bind(&graph, labels, &label_batch));
}

/* One strided view steps over the labels between the images, and another mirrors them. */
static void photograph(const digit_t digits[BATCH]) {
    tensor_t view;
    must(tensor_wrap_const(&view, digits, BATCH * sizeof *digits, TENSOR_U8, 4, pixel_batch.desc.shape,
                           (ptrdiff_t[]){sizeof *digits, 0, SIDE, 1}, 0));
    must(tensor_flip(&view, -1, &view));
    must(tensor_cast_scaled_u8_to_f32(&view, 1.0f / 16, 0, &pixel_batch));
    for (size_t slot = 0; slot < BATCH; slot++) label_buffer[slot] = digits[slot].label;
}

static tensor_t predict_held_out(float buffer[HELD_OUT_COUNT][CLASSES]) {
    tensor_t all, batch, place;
    must(tensor_wrap(&all, buffer, HELD_OUT_COUNT * sizeof *buffer, TENSOR_F32, 2, (size_t[]){HELD_OUT_COUNT, CLASSES},
                     NULL, 0));
    for (ptrdiff_t first = 0; first < HELD_OUT_COUNT; first += BATCH) {
        photograph(&held_out_digits[first]);
        must(tensor_graph_run(&graph, logits, BATCH));
        must(tensor_graph_read(&graph, logits, &batch));
        must(tensor_slice(&all, 0, first, first + BATCH, 1, &place));
        must(tensor_copy(&batch, &place));
    }
    return all;
}

static void adapt(void) {
    for (size_t first = 0; first < LESSONS; first += BATCH) {
        must(tensor_graph_set_learning_rate(&graph, LEARNING_RATE * (float)(LESSONS - first) / LESSONS));
        photograph(&training_digits[first]);
        must(tensor_graph_run(&graph, step, BATCH));
    }
    printf("firmware: adapted on %d mirrored digits\n", LESSONS);
}

/* The emulator passes files through to the host. A real device would send the pieces over a serial line. */
static bool send(void *file, const void *data, size_t bytes) {
    return write(*(int *)file, data, bytes) == (ssize_t)bytes;
}

static void save(const char *path, tensor_graph_t *source, const tensor_named_t *tensors, size_t tensor_count) {
    tensor_save_options_t options;
    must(tensor_save_options_init(&options, sizeof options));
    options.tensors = tensors;
    options.tensor_count = tensor_count;
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    must(tensor_model_stream(source, &options, send, &file));
    if (close(file) != 0) must(TENSOR_ERR_IO);
}

int main(void) {
    must(tensor_model_open(&trained, trained_data, sizeof trained_data));
    must(tensor_arena_init(&copies, copy_storage, sizeof copy_storage));
    build_graph();

    static float before_buffer[HELD_OUT_COUNT][CLASSES], after_buffer[HELD_OUT_COUNT][CLASSES];
    tensor_t before = predict_held_out(before_buffer);
    adapt();
    tensor_t after = predict_held_out(after_buffer);

    save("adapted.btm", &graph, NULL, 0);
    save("logits.btm", NULL, (tensor_named_t[]){{"before", &before}, {"after", &after}}, 2);
    must(tensor_graph_deinit(&graph));
}
