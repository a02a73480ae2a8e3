/*
 * baretensor: strided tensors and on-device training in memory that the caller owns.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Generated from the Rust sources by scripts/header. Do not edit.
 *
 * - Arguments go receiver, inputs, outputs.
 * - A call validates, then writes. One that fails returns a status other than TENSOR_OK and leaves its
 *   outputs as they were; tensor_status_message describes the status.
 * - There is no hidden state: separate tensors and graphs can be used from separate tasks or interrupts.
 * - Every call is declared here, but one that names a feature links only against an archive built with it.
 * - Functions declared `extern` are hooks, which the firmware defines and the library calls.
 */

#ifndef TENSOR_BARETENSOR_H
#define TENSOR_BARETENSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The major version of the release that this header belongs to. */
#define TENSOR_VERSION_MAJOR 0

/** The minor version of the release that this header belongs to. */
#define TENSOR_VERSION_MINOR 1

/** The patch version of the release that this header belongs to. */
#define TENSOR_VERSION_PATCH 0

/** The whole version as one number that grows with each release: 1.2.3 is 1002003. It works in `#if`. */
#define TENSOR_VERSION (((TENSOR_VERSION_MAJOR * 1000000) + (TENSOR_VERSION_MINOR * 1000)) + TENSOR_VERSION_PATCH)

/** Axis 0 is not the batch: the input always has its whole shape. */
#define TENSOR_INPUT_UNBATCHED 1

/** Gradients flow to the input, which must be f32. */
#define TENSOR_INPUT_DIFFERENTIABLE 2

/** The alignment of a graph's arena. It suits the node storage too. */
#define TENSOR_ARENA_ALIGN 16

/** The most axes that a tensor can have. */
#define TENSOR_MAX_RANK 6

/** The address is fixed. The buffer starts on a 32-byte cache line and fills whole lines. */
#define TENSOR_PINNED 1

/** Dense strides run from the first axis, as in Fortran. */
#define TENSOR_COLUMN_MAJOR 2

/** Writes are refused. The library sets it for const data and for views whose elements may alias. */
#define TENSOR_READ_ONLY 4

/** `TENSOR_OK` or one of the `TENSOR_ERR_` numbers. Later releases may add more. */
typedef int32_t tensor_status_t;

/** One of the `TENSOR_BOOL` to `TENSOR_F64` codes. */
typedef uint32_t tensor_dtype_t;

/**
 * A tensor's layout, without its data. Element `[i, j]` is number
 * `offset + i * strides[0] + j * strides[1]` in the buffer.
 */
typedef struct tensor_desc_t {
  /** The number of axes. */
  uint8_t rank;
  /** 0 for row-major, 1 for column-major: how the layout was made. The strides decide where elements lie. */
  uint8_t order;
  /** `TENSOR_PINNED` and `TENSOR_READ_ONLY`. */
  uint16_t flags;
  /** The element type. */
  tensor_dtype_t dtype;
  /** Elements from the buffer's start to element `[0, 0, ...]`. */
  size_t offset;
  /** The length of each axis. */
  size_t shape[TENSOR_MAX_RANK];
  /** Elements from one index to the next, on each axis. */
  ptrdiff_t strides[TENSOR_MAX_RANK];
} tensor_desc_t;

/** A descriptor over a buffer that the caller owns. C may read the fields; every call validates them anew. */
typedef struct tensor_t {
  /** The buffer's start. Element `[0, 0, ...]` is `desc.offset` elements further on. */
  void *data;
  /** The buffer's size. */
  size_t bytes;
  /** Must be null. */
  const void *reserved;
  /** The layout. */
  tensor_desc_t desc;
} tensor_t;

/** Success. */
#define TENSOR_OK 0

/** A pointer is null. */
#define TENSOR_ERR_NULL 1

/** A pointer or size is not aligned as its use requires. */
#define TENSOR_ERR_MISALIGNED 2

/** The buffer is too small. */
#define TENSOR_ERR_BUFFER_TOO_SMALL 3

/** The rank is above 6. */
#define TENSOR_ERR_RANK 4

/** A size overflows the address space or a stated limit. */
#define TENSOR_ERR_OVERFLOW 5

/** The dtype code is unknown. */
#define TENSOR_ERR_UNKNOWN_DTYPE 6

/** The dtypes do not match. */
#define TENSOR_ERR_DTYPE_MISMATCH 7

/** The shapes do not match. */
#define TENSOR_ERR_SHAPE_MISMATCH 8

/** The tensor is read-only. */
#define TENSOR_ERR_READ_ONLY 9

/** Memory that is written overlaps other memory in use. */
#define TENSOR_ERR_OVERLAP 10

/** An axis is out of range or repeated. */
#define TENSOR_ERR_AXIS 11

/** An index is out of range. */
#define TENSOR_ERR_INDEX 12

/** The strides are not allowed here. */
#define TENSOR_ERR_STRIDES 13

/** A flag or a reserved field is not valid here. */
#define TENSOR_ERR_FLAGS 14

/** No view has that shape: the reshape needs a copy. */
#define TENSOR_ERR_NEEDS_COPY 15

/** An argument is outside its allowed range. */
#define TENSOR_ERR_ARGUMENT 16

/** The tensor is not dense. */
#define TENSOR_ERR_NOT_DENSE 17

/** The arena or heap has no room. */
#define TENSOR_ERR_OUT_OF_MEMORY 18

/** Sparse arrays are not supported. */
#define TENSOR_ERR_SPARSE 19

/** Compressed arrays are not supported. */
#define TENSOR_ERR_COMPRESSED 20

/** No tensor can hold text. */
#define TENSOR_ERR_TEXT 21

/** The object was not set up by its init call. */
#define TENSOR_ERR_UNINITIALIZED 22

/** The library was built without the feature that this call needs. */
#define TENSOR_ERR_FEATURE_OFF 23

/** The graph's node storage is too small. */
#define TENSOR_ERR_GRAPH_FULL 24

/** The graph needs more than 65,535 nodes. */
#define TENSOR_ERR_TOO_MANY_NODES 25

/** The handle is not a node of this graph. */
#define TENSOR_ERR_FOREIGN_NODE 26

/** This kind of node cannot be used here. */
#define TENSOR_ERR_WRONG_NODE 27

/** A label is out of range. */
#define TENSOR_ERR_LABEL 28

/** The graph is not planned yet. */
#define TENSOR_ERR_NOT_PLANNED 29

/** The graph is planned already. */
#define TENSOR_ERR_ALREADY_PLANNED 30

/** The run cannot use that batch size. */
#define TENSOR_ERR_BATCH 31

/** An input is not bound to data. */
#define TENSOR_ERR_UNBOUND 32

/** A value is NaN or infinite. */
#define TENSOR_ERR_NOT_FINITE 33

/** The node was not marked as an output before planning. */
#define TENSOR_ERR_NOT_AN_OUTPUT 34

/** The last run did not compute this value. */
#define TENSOR_ERR_NOT_COMPUTED 35

/** No gradient flows to a trainable parameter or differentiable input. */
#define TENSOR_ERR_NO_GRADIENT 36

/** The graph has no optimiser. */
#define TENSOR_ERR_NO_OPTIMIZER 37

/** This must be recorded before the graph's one optimiser. */
#define TENSOR_ERR_AFTER_OPTIMIZER 38

/** A run is part-way through. */
#define TENSOR_ERR_RUNNING 39

/** No run has been started. */
#define TENSOR_ERR_NOT_RUNNING 40

/** A custom op's callback reported failure. */
#define TENSOR_ERR_CUSTOM_OP 41

/** Nothing has that name. */
#define TENSOR_ERR_NOT_FOUND 42

/** A name is missing or used twice. */
#define TENSOR_ERR_DUPLICATE_NAME 43

/** The data ends too soon. */
#define TENSOR_ERR_TRUNCATED 44

/** The data does not follow its format. */
#define TENSOR_ERR_MALFORMED 45

/** The checksum is wrong: the data is corrupt. */
#define TENSOR_ERR_CHECKSUM 46

/** The data is not a model file. */
#define TENSOR_ERR_NOT_A_MODEL 47

/** The file needs a newer version of the library. */
#define TENSOR_ERR_NEWER_FORMAT 48

/** The model uses an op that this loader was not given. */
#define TENSOR_ERR_MISSING_OP 49

/** The graph holds a node that a model file cannot. */
#define TENSOR_ERR_CANNOT_SAVE 50

/** The checkpoint belongs to another model. */
#define TENSOR_ERR_WRONG_MODEL 51

/** The flash holds no valid checkpoint. */
#define TENSOR_ERR_NO_CHECKPOINT 52

/** A read, program, erase or write failed. */
#define TENSOR_ERR_IO 53

/** The GPU driver or one of its libraries is missing. */
#define TENSOR_ERR_NO_DRIVER 54

/** No such device was found. */
#define TENSOR_ERR_NO_DEVICE 55

/** The device is out of memory, or a buffer exceeds its limits. */
#define TENSOR_ERR_DEVICE_MEMORY 56

/** The device was lost. */
#define TENSOR_ERR_DEVICE_LOST 57

/** The device lacks an op or dtype that the graph uses. */
#define TENSOR_ERR_DEVICE_UNSUPPORTED 58

/** The device's driver reported an error. */
#define TENSOR_ERR_DEVICE_FAILURE 59

/** The call does not support a dtype: the status is this number plus that dtype's code. */
#define TENSOR_ERR_UNSUPPORTED_DTYPE 1000

/** One byte, read as true if it is not zero. */
#define TENSOR_BOOL 1

/** Signed 8-bit integer. */
#define TENSOR_I8 2

/** Signed 16-bit integer. */
#define TENSOR_I16 3

/** Signed 32-bit integer. */
#define TENSOR_I32 4

/** Signed 64-bit integer. */
#define TENSOR_I64 5

/** Unsigned 8-bit integer. */
#define TENSOR_U8 6

/** Unsigned 16-bit integer. */
#define TENSOR_U16 7

/** Unsigned 32-bit integer. */
#define TENSOR_U32 8

/** Unsigned 64-bit integer. */
#define TENSOR_U64 9

/** IEEE 754 half precision. */
#define TENSOR_F16 10

/** bfloat16: the upper half of an f32. */
#define TENSOR_BF16 11

/** IEEE 754 single precision. */
#define TENSOR_F32 12

/** IEEE 754 double precision. */
#define TENSOR_F64 13

/** A sentence that explains `status`. The text is static, and never null. */
const char *tensor_status_message(tensor_status_t status);

/** `out = a + b`, broadcasting. All three have one dtype: f32, f64, or an integer, which wraps. */
tensor_status_t tensor_add(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** As `tensor_add`, but links only the f32 kernel. */
tensor_status_t tensor_add_f32(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** Copies `source`, broadcast to the shape of `out`, bit for bit. The dtypes must match. */
tensor_status_t tensor_copy(const tensor_t *source, const tensor_t *out);

/**
 * The gradient of a reshape: lays `gradient` out, in row-major order, in the forward input's shape, which
 * `out` has, with any strides. There is no arithmetic.
 */
tensor_status_t tensor_reshape_gradient(const tensor_t *gradient, const tensor_t *out);

/** The bytes that `tensor_create` or `tensor_wrap` needs for this layout. */
tensor_status_t tensor_required_bytes(tensor_dtype_t dtype, size_t rank, const size_t *shape,
                                      const ptrdiff_t *strides, uint32_t flags, size_t *bytes);

/**
 * Makes a zero-filled tensor in `buffer`, which must be aligned to the element size.
 * `strides` count elements; NULL means dense. They must not be negative, and may overlap only by
 * being 0, which makes the tensor read-only. `flags` takes `TENSOR_PINNED` and `TENSOR_COLUMN_MAJOR`.
 */
tensor_status_t tensor_create(tensor_t *tensor, void *buffer, size_t bytes, tensor_dtype_t dtype, size_t rank,
                              const size_t *shape, const ptrdiff_t *strides, uint32_t flags);

/**
 * As `tensor_create`, but keeps the contents. With negative strides the lowest element is at the
 * buffer's start. Overlapping strides make the tensor read-only.
 */
tensor_status_t tensor_wrap(tensor_t *tensor, void *buffer, size_t bytes, tensor_dtype_t dtype, size_t rank,
                            const size_t *shape, const ptrdiff_t *strides, uint32_t flags);

/** As `tensor_wrap`, but read-only: for data in flash. */
tensor_status_t tensor_wrap_const(tensor_t *tensor, const void *buffer, size_t bytes, tensor_dtype_t dtype,
                                  size_t rank, const size_t *shape, const ptrdiff_t *strides, uint32_t flags);

/** Reads the element of an f32 tensor at `index`, which has one entry an axis. */
tensor_status_t tensor_get_f32(const tensor_t *tensor, const size_t *index, float *value);

/** Writes the element of an f32 tensor at `index`, which has one entry an axis. */
tensor_status_t tensor_set_f32(const tensor_t *tensor, const size_t *index, float value);

/**
 * A view of the same elements, in the same row-major order, under another shape. One length may be -1.
 * Gives `TENSOR_ERR_NEEDS_COPY` where NumPy would copy.
 */
tensor_status_t tensor_reshape(const tensor_t *tensor, size_t rank, const ptrdiff_t *shape, tensor_t *view);

/** A view with two axes swapped. */
tensor_status_t tensor_transpose(const tensor_t *tensor, int32_t axis0, int32_t axis1, tensor_t *view);

/** A view with one axis reversed. */
tensor_status_t tensor_flip(const tensor_t *tensor, int32_t axis, tensor_t *view);

/**
 * A view of Python's `start:stop:step` on one axis, clamping included. `PTRDIFF_MIN` and `PTRDIFF_MAX`
 * are the open ends.
 */
tensor_status_t tensor_slice(const tensor_t *tensor, int32_t axis, ptrdiff_t start, ptrdiff_t stop,
                             ptrdiff_t step, tensor_t *view);

/**
 * A view that repeats axes of length 1, and adds leading ones, by NumPy's rules. It is read-only if
 * anything repeats.
 */
tensor_status_t tensor_broadcast(const tensor_t *tensor, size_t rank, const size_t *shape, tensor_t *view);

/** The `TENSOR_VERSION` of the archive that the program is linked with. */
uint32_t tensor_version(void);

/**
 * Whether the linked archive serves a program compiled against the header of release `version`, as every
 * archive of that release or a later one does. Call it with `TENSOR_VERSION`.
 */
bool tensor_version_supports(uint32_t version);

/**
 * Hook: called if the library finds a bug in itself. Bad input never leads here.
 *
 * Firmware may define it to log and reset. If it is not defined, or returns, the library executes an
 * undefined instruction, which reaches the core's fault handler. A host build prints a message and aborts
 * instead.
 */
extern void tensor_fault(void);

/**
 * Hook: keeps other tasks and interrupts out of the library's heaps, until `tensor_critical_exit`.
 *
 * Firmware that calls the feature `heap` must define it; a host program need not. Calls may nest. The
 * result, typically the previous interrupt mask, is handed to the matching `tensor_critical_exit`.
 */
extern uint32_t tensor_critical_enter(void);

/** Hook: ends the critical section whose `tensor_critical_enter` returned `state`. */
extern void tensor_critical_exit(uint32_t state);

#ifdef __cplusplus
}
#endif

/*
 * The library's layouts, with 32-bit and with 64-bit pointers. An error below means that this compiler lays
 * a struct out differently, most likely because of `#pragma pack` or -fpack-struct.
 */
#define TENSOR_ASSERT_(name, actual, narrow, wide) \
    typedef char name[(actual) == (sizeof(void *) == 4 ? (narrow) : (wide)) ? 1 : -1]
#define TENSOR_ASSERT_SIZE_(type, narrow, wide) TENSOR_ASSERT_(type##_has_its_size, sizeof(type), narrow, wide)
#define TENSOR_ASSERT_OFFSET_(type, field, narrow, wide) \
    TENSOR_ASSERT_(type##_places_##field, offsetof(type, field), narrow, wide)

struct tensor_alignment_probe_ { char before; tensor_t tensor; };
TENSOR_ASSERT_(tensor_t_has_its_alignment, offsetof(struct tensor_alignment_probe_, tensor), 4, 8);

TENSOR_ASSERT_SIZE_(tensor_desc_t, 60, 112);
TENSOR_ASSERT_OFFSET_(tensor_desc_t, order, 1, 1);
TENSOR_ASSERT_OFFSET_(tensor_desc_t, flags, 2, 2);
TENSOR_ASSERT_OFFSET_(tensor_desc_t, dtype, 4, 4);
TENSOR_ASSERT_OFFSET_(tensor_desc_t, offset, 8, 8);
TENSOR_ASSERT_OFFSET_(tensor_desc_t, shape, 12, 16);
TENSOR_ASSERT_OFFSET_(tensor_desc_t, strides, 36, 64);
TENSOR_ASSERT_SIZE_(tensor_t, 72, 136);
TENSOR_ASSERT_OFFSET_(tensor_t, bytes, 4, 8);
TENSOR_ASSERT_OFFSET_(tensor_t, reserved, 8, 16);
TENSOR_ASSERT_OFFSET_(tensor_t, desc, 12, 24);

#undef TENSOR_ASSERT_
#undef TENSOR_ASSERT_SIZE_
#undef TENSOR_ASSERT_OFFSET_

#endif /* TENSOR_BARETENSOR_H */
