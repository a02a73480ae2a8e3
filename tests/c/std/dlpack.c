/* DLPack's fields, ownership and refusals. */
#include "check.h"

/* DLManagedTensorVersioned, nested as the standard nests it. */
typedef struct managed {
    struct { uint32_t major, minor; } version;
    void *context;
    void (*deleter)(struct managed *self);
    uint64_t flags;
    struct {
        void *data;
        struct { int32_t type, id; } device;
        int32_t rank;
        struct { uint8_t code, bits; uint16_t lanes; } dtype;
        int64_t *shape, *strides;
        uint64_t byte_offset;
    } tensor;
} managed_t;

static float values[6] = {0, 1, 2, 3, 4, 5};
static int64_t shape[7] = {2, 2};

static void count_call(void *calls) { ++*(int *)calls; }
static void count_deletion(managed_t *self) { count_call(self->context); }

static managed_t foreign(void) {
    return (managed_t){.version = {1, 99}, .tensor = {values, {1, 0}, 2, {2, 32, 1}, shape, NULL, 0}};
}

static tensor_status_t import(managed_t managed) {
    tensor_t view = {.bytes = 123};
    tensor_status_t status = tensor_from_dlpack(&managed, &view);
    CHECK(status == TENSOR_OK || view.bytes == 123);
    return status;
}

static void an_export_shares_the_buffer_until_its_deleter_runs(void) {
    tensor_t tensor;
    void *exported = NULL;
    int calls = 0;
    CHECK_OK(tensor_wrap_const(&tensor, values, sizeof values, TENSOR_F32, 2, (size_t[]){2, 3}, NULL, 0));
    CHECK_OK(tensor_flip(&tensor, 1, &tensor));
    CHECK_STATUS(tensor_to_dlpack(&tensor, count_call, &calls, NULL), TENSOR_ERR_NULL);
    CHECK_STATUS(tensor_to_dlpack(NULL, count_call, &calls, &exported), TENSOR_ERR_NULL);
    if (!CHECK_OK(tensor_to_dlpack(&tensor, count_call, &calls, &exported))) return;

    managed_t *managed = exported;
    CHECK(managed->version.major == 1 && managed->flags == 1 && managed->tensor.device.type == 1);
    CHECK(managed->tensor.data == &values[2] && managed->tensor.byte_offset == 0);
    CHECK(managed->tensor.dtype.code == 2 && managed->tensor.dtype.bits == 32 && managed->tensor.dtype.lanes == 1);
    CHECK_EQUAL(managed->tensor.rank, 2);
    CHECK_BYTES(managed->tensor.shape, ((int64_t[]){2, 3}), 2 * sizeof(int64_t));
    CHECK_BYTES(managed->tensor.strides, ((int64_t[]){3, -1}), 2 * sizeof(int64_t));
    CHECK_EQUAL(calls, 0);
    managed->deleter(managed);
    CHECK_EQUAL(calls, 1);
}

static void an_import_follows_offsets_and_strides(void) {
    int calls = 0;
    managed_t managed = foreign();
    managed.context = &calls;
    managed.deleter = count_deletion;
    managed.tensor.byte_offset = 4 * sizeof(float);
    managed.tensor.strides = (int64_t[]){-3, 1};

    float dense[4];
    tensor_t view, out;
    CHECK_OK(tensor_from_dlpack(&managed, &view));
    CHECK(view.data == &values[1] && view.bytes == 5 * sizeof(float));
    CHECK_OK(tensor_create(&out, dense, sizeof dense, TENSOR_F32, 2, (size_t[]){2, 2}, NULL, 0));
    CHECK_OK(tensor_copy(&view, &out));
    CHECK_BYTES(dense, ((float[]){4, 5, 1, 2}), sizeof dense);

    managed.flags = 1;
    CHECK_OK(tensor_from_dlpack(&managed, &view));
    CHECK_STATUS(tensor_copy(&out, &view), TENSOR_ERR_READ_ONLY);
    CHECK_EQUAL(calls, 0);
    CHECK_OK(tensor_dlpack_release(&managed));
    CHECK_EQUAL(calls, 1);
}

#define CHECK_REFUSED(field, value, status)    \
    do {                                       \
        managed_t managed = foreign();         \
        managed.field = value;                 \
        CHECK_STATUS(import(managed), status); \
    } while (0)

static void an_import_refuses_what_no_tensor_can_view(void) {
    CHECK_OK(import(foreign()));
    CHECK_REFUSED(version.major, 2, TENSOR_ERR_NEWER_FORMAT);
    CHECK_REFUSED(tensor.device.type, 2, TENSOR_ERR_DEVICE_UNSUPPORTED);
    CHECK_REFUSED(tensor.dtype.code, 5, TENSOR_ERR_UNKNOWN_DTYPE);
    CHECK_REFUSED(tensor.dtype.bits, 8, TENSOR_ERR_UNKNOWN_DTYPE);
    CHECK_REFUSED(tensor.dtype.lanes, 4, TENSOR_ERR_UNKNOWN_DTYPE);
    CHECK_REFUSED(tensor.rank, 7, TENSOR_ERR_RANK);
    CHECK_REFUSED(tensor.rank, -1, TENSOR_ERR_RANK);
    CHECK_REFUSED(tensor.data, NULL, TENSOR_ERR_NULL);
    CHECK_REFUSED(tensor.shape, NULL, TENSOR_ERR_NULL);
    CHECK_REFUSED(tensor.shape, ((int64_t[]){2, -1}), TENSOR_ERR_OVERFLOW);
    CHECK_REFUSED(tensor.shape, ((int64_t[]){INT64_MAX, 2}), TENSOR_ERR_OVERFLOW);
    CHECK_REFUSED(tensor.strides, ((int64_t[]){INT64_MIN, 1}), TENSOR_ERR_OVERFLOW);
    CHECK_REFUSED(tensor.strides, ((int64_t[]){-(INT64_C(1) << 60), 1}), TENSOR_ERR_OVERFLOW);
    CHECK_REFUSED(tensor.byte_offset, 1, TENSOR_ERR_MISALIGNED);
    CHECK_REFUSED(tensor.byte_offset, UINT64_MAX - 3, TENSOR_ERR_OVERFLOW);
}

static void release_needs_a_tensor_but_no_deleter(void) {
    managed_t managed = foreign();
    CHECK_OK(tensor_dlpack_release(&managed));
    CHECK_STATUS(tensor_dlpack_release(NULL), TENSOR_ERR_NULL);
}

int main(void) {
    RUN(an_export_shares_the_buffer_until_its_deleter_runs);
    RUN(an_import_follows_offsets_and_strides);
    RUN(an_import_refuses_what_no_tensor_can_view);
    RUN(release_needs_a_tensor_but_no_deleter);
    return CHECK_REPORT();
}
