/* Checkpoints with a correct CRC: a refused one changes nothing, and saving works whatever the flash held,
 * with a worn block, a torn word and a bad read. */
#include "framing.h"

enum { BLOCK = 512, BLOCKS = 12, MOST_BYTES = 4 * BLOCK };

static uint8_t cells[BLOCKS * BLOCK];
/* A block that will not erase, a byte that cannot be read, and the reads before one goes wrong. */
static struct faults {
    size_t worn, torn, good_reads;
} faults;

static bool flash_read(void *context, uint32_t offset, void *data, size_t bytes) {
    REQUIRE(offset + bytes <= sizeof cells);
    if (faults.torn - offset < bytes) return false;
    memcpy(data, (uint8_t *)context + offset, bytes);
    if (faults.good_reads-- == 0) ((uint8_t *)data)[faults.torn % bytes] ^= 1 << faults.worn % 8;
    return true;
}

static bool flash_program(void *context, uint32_t offset, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) REQUIRE(cells[offset + i] == 0xFF);
    return memcpy((uint8_t *)context + offset, data, bytes);
}

static bool flash_erase(void *context, uint32_t offset, size_t bytes) {
    if (offset / BLOCK == faults.worn) return false;
    if (faults.torn - offset < bytes) faults.torn = SIZE_MAX;
    return memset((uint8_t *)context + offset, 0xFF, bytes);
}

static tensor_flash_t flash;
static tensor_graph_t graph;
static tensor_node_t step;
static struct {
    _Alignas(TENSOR_ARENA_ALIGN) uint8_t arena[1024];
    float weight[6], bias[2], hidden[2];
} persistent, before;

/* A recurrent cell under Adam with accumulation, which has every kind of persistent state. */
static void set_up(void) {
    static _Alignas(void *) uint8_t storage[TENSOR_GRAPH_STORAGE_BYTES(40)];
    static const float samples[3] = {1, 2, 3};
    tensor_t weight, bias, hidden, x;
    tensor_create(&weight, persistent.weight, sizeof persistent.weight, TENSOR_F32, 2, (size_t[]){2, 3}, NULL, TENSOR_COLUMN_MAJOR);
    tensor_create(&bias, persistent.bias, sizeof persistent.bias, TENSOR_F32, 1, (size_t[]){2}, NULL, 0);
    tensor_create(&hidden, persistent.hidden, sizeof persistent.hidden, TENSOR_F32, 1, (size_t[]){2}, NULL, 0);
    tensor_wrap_const(&x, samples, sizeof samples, TENSOR_F32, 1, (size_t[]){3}, NULL, 0);
    tensor_optimizer_options_t options;
    tensor_optimizer_options_init(&options, sizeof options);
    options.accumulation_steps = 2;

    tensor_graph_t *g = &graph;
    tensor_graph_init(g, storage, sizeof storage);
    tensor_node_t state = tensor_graph_state(g, "hidden", &hidden, false), in = tensor_graph_frozen(g, "x", &x);
    tensor_node_t w = tensor_graph_parameter(g, "weight", &weight), b = tensor_graph_parameter(g, "bias", &bias);
    tensor_node_t y = tensor_graph_add(g, tensor_graph_linear(g, in, w, b), state);
    tensor_graph_carry(g, state, y);
    step = tensor_graph_adam(g, tensor_graph_mean(g, tensor_graph_dropout(g, y, 0.5f, 1), 0, NULL, false), &options);
    REQUIRE(tensor_graph_plan(g, persistent.arena, sizeof persistent.arena, NULL) == TENSOR_OK);

    faults = (struct faults){SIZE_MAX, SIZE_MAX, SIZE_MAX};
    tensor_flash_init(&flash, sizeof flash);
    flash.context = memset(cells, 0xFF, sizeof cells);
    flash.read = flash_read, flash.program = flash_program, flash.erase = flash_erase;
    flash.bytes = sizeof cells, flash.read_bytes = 4, flash.program_bytes = 8, flash.erase_bytes = BLOCK;
}

static size_t write_genuine_file(uint8_t *data, size_t most) {
    size_t bytes, note_bytes = below(12);
    set_up();
    for (size_t runs = below(4); runs; runs--) REQUIRE(tensor_graph_run(&graph, step, 1) == TENSOR_OK);
    REQUIRE(tensor_checkpoint_save(&flash, &graph, "a short note", note_bytes) == TENSOR_OK);
    REQUIRE(tensor_checkpoint_bytes(&graph, note_bytes, &bytes) == TENSOR_OK);
    if (bytes > most) return 0;
    memcpy(data, cells, bytes);
    return bytes;
}

static void hear_of_skipped(void *context, const char *name, uint32_t reason) {
    (void)context;
    REQUIRE(strlen(name) <= TENSOR_MODEL_MAX_NAME && reason >= TENSOR_SKIPPED_NOT_IN_GRAPH && reason <= TENSOR_SKIPPED_FROZEN);
}

static void check_outcome(tensor_status_t status) {
    if (status != TENSOR_OK) REQUIRE(memcmp(&before, &persistent, sizeof persistent) == 0);
    REQUIRE(tensor_graph_status(&graph) == TENSOR_OK);
    tensor_graph_run(&graph, step, 1);
    before = persistent;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > MOST_BYTES) return 0;
    set_up();
    uint8_t *file = framed_copy(data, size), note[8];
    uint32_t choice = crc32(data, size) >> 4;
    memcpy(cells + choice % 9 * BLOCK, file, size);
    free(file);
    faults = (struct faults){choice / 9 % (2 * BLOCKS), choice / 7 % (4 * sizeof cells), choice / 5 % 256};
    if (choice % 4 == 0) REQUIRE(tensor_checkpoint_save(&flash, &graph, NULL, 0) == TENSOR_OK);

    before = persistent;
    check_outcome(tensor_checkpoint_restore(&flash, &graph, note, sizeof note, NULL));
    check_outcome(tensor_checkpoint_restore_by_name(&flash, &graph, hear_of_skipped, NULL, NULL));
    /* The file may have held anything, and only finite values can be saved. */
    memset(&persistent, 0, sizeof persistent);
    REQUIRE(tensor_checkpoint_save(&flash, &graph, "the last", sizeof note) == TENSOR_OK);
    REQUIRE(tensor_checkpoint_restore(&flash, &graph, note, sizeof note, NULL) == TENSOR_OK);
    REQUIRE(memcmp(note, "the last", sizeof note) == 0);
    return 0;
}
