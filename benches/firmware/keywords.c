/* The f32 form of MLPerf Tiny's keyword network, as eager calls: a convolution, four separable ones, a mean and a head. */
#include "wrap.h"

enum { FRAMES = 49, FEATURES = 10, CHANNELS = 64, HEIGHT = 25, WIDTH = 5, BLOCKS = 4, WORDS = 12 };

static float input[FRAMES * FEATURES], images[2][CHANNELS * HEIGHT * WIDTH], weights[CHANNELS * CHANNELS], biases[CHANNELS];
static float means[CHANNELS], logits[WORDS];

/* The layers share their weights, which costs the same. */
static void layer(tensor_t x, size_t groups, size_t height, size_t width, size_t stride, const tensor_t *y) {
    tensor_t weight = WRAP(weights, CHANNELS, x.desc.shape[1] / groups, height, width), bias = WRAP(biases, CHANNELS);
    tensor_conv_options_t options;
    MUST(tensor_conv_options_init(&options, sizeof options));
    options.stride[0] = options.stride[1] = stride;
    options.padding[0] = height / 2;
    options.padding[1] = (width - 1) / 2;
    options.groups = groups;
    MUST(tensor_conv2d(&x, &weight, &bias, &options, y));
    MUST(tensor_relu(y, y));
}

static tensor_status_t predict(void) {
    tensor_t image = WRAP(images[0], 1, CHANNELS, HEIGHT, WIDTH), other = WRAP(images[1], 1, CHANNELS, HEIGHT, WIDTH);
    layer(WRAP(input, 1, 1, FRAMES, FEATURES), 1, 10, 4, 2, &image);
    for (size_t block = 0; block < BLOCKS; block++) {
        layer(image, CHANNELS, 3, 3, 1, &other);
        layer(other, 1, 1, 1, 1, &image);
    }
    tensor_t mean = WRAP(means, 1, CHANNELS), weight = WRAP(weights, WORDS, CHANNELS), bias = WRAP(biases, WORDS);
    tensor_t result = WRAP(logits, 1, WORDS);
    MUST(tensor_mean(&image, 2, (int32_t[]){2, 3}, &mean));
    return tensor_linear(&mean, &weight, &bias, &result);
}

int main(void) {
    fill(input, FRAMES * FEATURES, -1, 1);
    fill(weights, CHANNELS * CHANNELS, -0.25f, 0.25f);
    fill(biases, CHANNELS, -0.25f, 0.25f);
    SPAN(predict());
    puts("f32 keyword network");
    return 0;
}
