/* The shared loops on sensor data: short axes, small batches and raw samples. Each row is of whole public calls. */
#include <math.h>

#include "wrap.h"

enum { FRAMES = 1024, AXES = 3, COUNT = FRAMES * AXES };
enum { MOST_CHANNELS = 9, ROOM = FRAMES * MOST_CHANNELS };

static float x[ROOM], y[ROOM], expected[ROOM], weights[FRAMES], means[128], variances[128];
static const int32_t first_axis = 0, last_axis = -1;

#define ROW(name, elements, ...)                           \
    do {                                                   \
        SPAN(__VA_ARGS__);                                 \
        printf("%s|elements=%d\n", name, (int)(elements)); \
    } while (0)

static void short_rows(void) {
    tensor_t frames = WRAP(x, FRAMES, AXES), out = WRAP(y, FRAMES, AXES), each_frame = WRAP(y, FRAMES);
    tensor_t scale = WRAP(weights, AXES), bias = WRAP(means, AXES), column = WRAP(weights, FRAMES, 1);
    tensor_t each_axis = WRAP(y, AXES);
    ROW("[1024, 3]: add a bias", COUNT, tensor_add(&frames, &bias, &out));
    ROW("[1024, 3]: multiply by a column", COUNT, tensor_mul(&frames, &column, &out));
    ROW("[1024, 3]: sum along the last axis", COUNT, tensor_sum(&frames, 1, &last_axis, &each_frame));
    ROW("[1024, 3]: variance along the last axis", COUNT, tensor_variance(&frames, 1, &last_axis, 1, &each_frame));
    ROW("[1024, 3]: layer norm", COUNT, tensor_layer_norm(&frames, 1, &scale, &bias, 1e-5f, &out));
    ROW("[1024, 3]: max down axis 0", COUNT, tensor_max(&frames, 1, &first_axis, &each_axis));
}

static void maps(void) {
    tensor_t values = WRAP(x, FRAMES, AXES), out = WRAP(y, FRAMES, AXES), scalar = wrap(weights, 0, NULL);
    ROW("[1024, 3]: multiply by a scalar", COUNT, tensor_mul(&values, &scalar, &out));
    ROW("[1024, 3]: ReLU6", COUNT, tensor_relu6(&values, &out));
    ROW("[1024, 3]: clamp", COUNT, tensor_clamp_f32(&values, -1, 1, &out));
}

static void frozen_batch_norm(void) {
    tensor_t features = WRAP(x, 1, 128), out = WRAP(y, 1, 128), mean = WRAP(means, 128), variance = WRAP(variances, 128);
    tensor_t weight = WRAP(weights, 128), bias = WRAP(weights + 128, 128);
    ROW("frozen batch norm [1, 128]", 128, tensor_frozen_batch_norm(&features, &mean, &variance, &weight, &bias, 1e-5f, &out));
}

/* The norm, a squared error, the gradients of the weight and the bias, SGD and the running statistics. */
static void batch_norm_step(void) {
    enum { BATCH = 4, CHANNELS = 64 };
    static _Alignas(TENSOR_ARENA_ALIGN) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(32)], arena[8 * 1024];
    tensor_t features = WRAP(x, BATCH, CHANNELS), targets = WRAP(x + BATCH * CHANNELS, BATCH, CHANNELS);
    tensor_t mean = WRAP(means, CHANNELS), variance = WRAP(variances, CHANNELS);
    tensor_t weight = WRAP(y, CHANNELS), bias = WRAP(y + CHANNELS, CHANNELS);
    tensor_optimizer_options_t options;
    tensor_graph_t graph;
    MUST(tensor_optimizer_options_init(&options, sizeof options));
    MUST(tensor_graph_init(&graph, storage, sizeof storage));
    tensor_node_t input = tensor_graph_input(&graph, NULL, TENSOR_F32, 2, (size_t[]){BATCH, CHANNELS});
    tensor_node_t target = tensor_graph_input(&graph, NULL, TENSOR_F32, 2, (size_t[]){BATCH, CHANNELS});
    tensor_node_t running_mean = tensor_graph_state(&graph, NULL, &mean, false);
    tensor_node_t running_variance = tensor_graph_state(&graph, NULL, &variance, false);
    tensor_node_t scale = tensor_graph_parameter(&graph, NULL, &weight), shift = tensor_graph_parameter(&graph, NULL, &bias);
    tensor_node_t out = tensor_graph_batch_norm(&graph, input, running_mean, running_variance, scale, shift, 0.1f, 1e-5f);
    tensor_node_t step = tensor_graph_sgd(&graph, tensor_graph_mse_loss(&graph, out, target), &options);
    MUST(tensor_graph_plan(&graph, arena, sizeof arena, NULL));
    MUST(tensor_graph_bind(&graph, input, &features));
    MUST(tensor_graph_bind(&graph, target, &targets));
    /* The first run also selects the nodes for its entry. */
    MUST(tensor_graph_run(&graph, step, BATCH));
    ROW("batch-norm training step [4, 64]", BATCH * CHANNELS, tensor_graph_run(&graph, step, BATCH));
    MUST(tensor_graph_deinit(&graph));
}

static void pools(void) {
    tensor_t image = WRAP(x, 1, 3, 32, 32), out = WRAP(y, 1, 3, 16, 16);
    ROW("max pool 2x2, 3x32x32", COUNT, tensor_max_pool2d(&image, (size_t[]){2, 2}, NULL, NULL, &out));
}

static tensor_t frames_of(tensor_dtype_t dtype, void *data, size_t bytes) {
    tensor_t tensor;
    MUST(tensor_wrap(&tensor, data, bytes, dtype, 2, (size_t[]){FRAMES, AXES}, NULL, 0));
    return tensor;
}

static void casts(void) {
    tensor_t samples = frames_of(TENSOR_I16, x, sizeof x), wide = frames_of(TENSOR_I32, y, sizeof y);
    tensor_t out = WRAP(y, FRAMES, AXES);
    ROW("[1024, 3]: cast i16 to i32", COUNT, tensor_cast(&samples, &wide));
    ROW("[1024, 3]: scaled ring cast i16 to f32", COUNT, tensor_ring_cast_scaled(&samples, 0, 300, 1.0f / 32768, 0, &out));
    ROW("[1024, 3]: scaled ring cast i16 to f32, with an offset", COUNT,
        tensor_ring_cast_scaled(&samples, 0, 300, 1.0f / 32768, 0.5f, &out));
}

/* What a user would write. `noipa` keeps the number of channels a variable, as it is for the library. */
__attribute__((noipa)) static int plain_window(size_t frames, size_t channels) {
    for (size_t channel = 0; channel < channels; channel++) {
        float sum = 0;
        for (size_t frame = 0; frame < frames; frame++) sum += x[frame * channels + channel];
        float mean = sum / (float)frames;
        for (size_t frame = 0; frame < frames; frame++) {
            expected[frame * channels + channel] = (x[frame * channels + channel] - mean) * weights[frame];
        }
    }
    return 0;
}

static void window(size_t channels) {
    tensor_t frames = WRAP(x, FRAMES, channels), out = WRAP(y, FRAMES, channels);
    tensor_t mean = WRAP(means, channels), taper = WRAP(weights, FRAMES, 1);
    int count = (int)(FRAMES * channels);
    SPAN(tensor_mean(&frames, 1, &first_axis, &mean) || tensor_sub(&frames, &mean, &out) || tensor_mul(&out, &taper, &out));
    printf("centre and window [%d, %d]|elements=%d\n", FRAMES, (int)channels, count);
    SPAN(plain_window(FRAMES, channels));
    printf("centre and window [%d, %d], in plain C|elements=%d\n", FRAMES, (int)channels, count);
    for (int index = 0; index < count; index++) MUST(!(fabsf(y[index] - expected[index]) < 1e-4f));
}

int main(void) {
    fill(x, ROOM, -8, 8);
    fill(weights, FRAMES, 0, 1);
    fill(means, 128, -1, 1);
    fill(variances, 128, 0.5f, 2);
    short_rows();
    maps();
    frozen_batch_norm();
    batch_norm_step();
    pools();
    casts();
    for (size_t channels = 2; channels <= MOST_CHANNELS; channels++) window(channels);
    return 0;
}
