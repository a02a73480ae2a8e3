/*
 * Watches a machine's vibration. A DMA ring holds interleaved i16 samples of three axes. An autoencoder learns their
 * normal spectra on the chip, and a spectrum that it cannot rebuild raises an alarm. Run it with `make dma`.
 * The signal is synthetic: this shows how the parts fit, and not how well they find real faults.
 */
#include <baretensor.h>
#include <stdio.h>
#include <stdlib.h>

enum { RING = 160, AXES = 3, SIZE = 128, HOP = 64, BINS = SIZE / 2 + 1, CODE = 8, STEPS = 400, WATCHED = 40, FAULT_AT = 37 };

static _Alignas(32) int16_t ring[RING][AXES];
static _Alignas(TENSOR_ARENA_ALIGN) uint8_t nodes[TENSOR_GRAPH_STORAGE_BYTES(48)], arena[18 * 1024];
static float frames[AXES][SIZE], taps[SIZE], encoder[CODE * (BINS + 1)], decoder[BINS * (CODE + 1)];
static tensor_graph_t graph, *const g = &graph;
static tensor_random_t generator;
static uint32_t written, shaft;

static void must(tensor_status_t status) {
    if (status != TENSOR_OK) printf("error: %s\n", tensor_status_message(status)), exit(1);
}

static int32_t triangle(uint32_t phase) { return abs((int32_t)(phase & 0xffff) - 0x8000) - 0x4000; }

/* Stands in for the sensor and the DMA controller: a shaft whose speed drifts, noise, and a rattle on the last axis. */
static void receive(size_t count, bool rattles) {
    for (; count > 0; count--, written++, shaft += (uint32_t)(3600 + triangle(written * 37) / 64))
        for (uint32_t axis = 0, noise; axis < AXES; axis++) {
            must(tensor_random_below(&generator, 400, &noise));
            int32_t rattle = rattles && axis == AXES - 1 && written % 7 == 0 ? 12000 : 0;
            ring[written % RING][axis] = (int16_t)(triangle(shaft) / (int32_t)(axis + 2) + (int32_t)noise - 200 + rattle);
        }
}

static tensor_t floats(float *values, size_t rank, const size_t *shape) {
    tensor_t tensor;
    must(tensor_wrap(&tensor, values, shape[0] * (rank > 1 ? shape[1] : 1) * sizeof *values, TENSOR_F32, rank, shape, NULL, 0));
    return tensor;
}

static tensor_node_t layer(tensor_node_t x, size_t inputs, size_t outputs, float *values) {
    tensor_t weight = floats(values, 2, (size_t[]){outputs, inputs}), bias = floats(values + outputs * inputs, 1, &outputs);
    must(tensor_random_layer(&generator, &weight, &bias));
    tensor_node_t weight_node = tensor_graph_parameter(g, NULL, &weight);
    return tensor_graph_linear(g, x, weight_node, tensor_graph_parameter(g, NULL, &bias));
}

int main(void) {
    tensor_t axes, latest = floats(*frames, 2, (size_t[]){AXES, SIZE}), window = floats(taps, 1, (size_t[]){SIZE}), losses;
    must(tensor_wrap_const(&axes, ring, sizeof ring, TENSOR_I16, 2, (size_t[]){AXES, RING}, (ptrdiff_t[]){1, AXES}, TENSOR_PINNED));
    must(tensor_hann_window(true, &window));
    must(tensor_random_init(&generator, 1));

    /* Each axis is one sample of the batch: its logarithmic spectrum, and how badly that is rebuilt. */
    must(tensor_graph_init(g, nodes, sizeof nodes));
    tensor_node_t input = tensor_graph_input(g, "frames", TENSOR_F32, 2, (size_t[]){AXES, SIZE});
    tensor_node_t sizes = tensor_graph_complex_magnitude(g, tensor_graph_rfft(g, input, tensor_graph_frozen(g, NULL, &window)));
    tensor_node_t spectra = tensor_graph_log(g, tensor_graph_add(g, sizes, tensor_graph_scalar(g, 0.1f)));
    tensor_node_t rebuilt = layer(layer(spectra, BINS, CODE, encoder), CODE, BINS, decoder);
    tensor_node_t error = tensor_graph_sub(g, rebuilt, spectra);
    tensor_node_t loss = tensor_graph_output(g, "loss", tensor_graph_mean(g, tensor_graph_mul(g, error, error), 1, (int32_t[]){1}, false));
    tensor_optimizer_options_t options;
    must(tensor_optimizer_options_init(&options, sizeof options));
    options.learning_rate = 0.003f;
    tensor_node_t step = tensor_graph_adam(g, tensor_graph_mean(g, loss, 0, NULL, false), &options);
    must(tensor_graph_plan(g, arena, sizeof arena, NULL));
    must(tensor_graph_bind(g, input, &latest));

    printf("Learning from %d windows of a synthetic signal. A rattle starts in window %d.\n", STEPS, STEPS + FAULT_AT);
    float limit = 0, each;
    int mistakes = 0;
    receive(SIZE - HOP, false);
    for (int turn = 0; turn < STEPS + WATCHED; turn++) {
        bool learns = turn < STEPS, rattles = turn >= STEPS + FAULT_AT;
        receive(HOP, rattles);
        /* If the window wraps round the ring's end, this one call converts both pieces. */
        must(tensor_ring_cast_scaled_i16_to_f32(&axes, 1, (written - SIZE) % RING, 1.0f / 32768, 0, &latest));
        must(tensor_graph_run(g, learns ? step : loss, AXES));
        must(tensor_graph_read(g, loss, &losses));
        for (size_t axis = 0; axis < AXES; axis++) {
            must(tensor_get(&losses, &axis, TENSOR_F32, &each));
            /* The limit is twice the worst loss near the end of learning. */
            if (learns && turn >= STEPS - 50 && 2 * each > limit) limit = 2 * each;
            if (axis == 0 && turn % 100 == 0) printf("window %3d: loss %.3f\n", turn, each);
            if (!learns && each > limit) printf("window %3d: ALARM on axis %d, loss %.3f over %.3f\n", turn, (int)axis, each, limit);
            mistakes += !learns && (each > limit) != (rattles && axis == AXES - 1);
        }
    }
    printf("%d false or missed alarms in %d windows\n", mistakes, WATCHED);
    return mistakes != 0;
}
