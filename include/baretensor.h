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
 * - Every archive has every call. One that needs a feature which the archive lacks gives TENSOR_ERR_FEATURE_OFF.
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

/**
 * Makes a step all or nothing. No step stores a value that is not finite, but without this, one that stops may
 * have updated some weights. It keeps all gradients in the arena at once.
 */
#define TENSOR_GUARD_GRADIENTS 1

/** The most bytes that a written type takes, with its length in front or without. */
#define TENSOR_TYPE_MAX_BYTES 74

/** The list of a model's tensors. */
#define TENSOR_MODEL_TENSORS 1

/** The list of its graph's inputs. */
#define TENSOR_MODEL_INPUTS 2

/** The list of its graph's named outputs that loading to predict keeps. */
#define TENSOR_MODEL_OUTPUTS 3

/** The list of the ops that loading to predict needs, each as its name after `tensor_op_`. */
#define TENSOR_MODEL_PREDICT_OPS 4

/** The list of the ops that loading to train needs. */
#define TENSOR_MODEL_TRAIN_OPS 5

/**
 * Loads the whole graph, and copies the parameters so that training can go on where it stopped. Without it,
 * only the named outputs and what they need are loaded, and the weights stay in the file.
 */
#define TENSOR_LOAD_TRAIN 1

/** Leaves out the optimiser's moments and counters, but not its settings: for a model to ship. */
#define TENSOR_SAVE_NO_OPTIMIZER_STATE 1

/** The checkpoint has it, and the graph has no tensor of that name. */
#define TENSOR_SKIPPED_NOT_IN_GRAPH 1

/** The graph has it as a parameter or a state, and the checkpoint does not. */
#define TENSOR_SKIPPED_NOT_IN_CHECKPOINT 2

/** Both have it, with different shapes or dtypes. */
#define TENSOR_SKIPPED_SHAPE 3

/** The graph has it frozen. */
#define TENSOR_SKIPPED_FROZEN 4

/** The most bytes in a name in a model file, without a NUL. */
#define TENSOR_MODEL_MAX_NAME 255

/** The base of f64. */
#define TENSOR_BASE_DOUBLE 0

/** Text: a valid base that no tensor can have. */
#define TENSOR_BASE_STRING 1

/** The base of i64. */
#define TENSOR_BASE_LONG 2

/** The base of bool. */
#define TENSOR_BASE_BOOLEAN 3

/** The base of i8. */
#define TENSOR_BASE_INT8 16

/** The base of i16. */
#define TENSOR_BASE_INT16 17

/** The base of i32. */
#define TENSOR_BASE_INT32 18

/** The base of u8. */
#define TENSOR_BASE_UINT8 19

/** The base of u16. */
#define TENSOR_BASE_UINT16 20

/** The base of u32. */
#define TENSOR_BASE_UINT32 21

/** The base of u64. */
#define TENSOR_BASE_UINT64 22

/** The base of f16. */
#define TENSOR_BASE_FLOAT16 23

/** The base of bf16. */
#define TENSOR_BASE_BFLOAT16 24

/** The base of f32. */
#define TENSOR_BASE_FLOAT 25

/** The alignment that a model file needs in memory, and that its tensors' data then has. */
#define TENSOR_MODEL_ALIGN 16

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

/** Marks the descriptor from `tensor_desc_empty`, which has rank 0 and no elements. No tensor has it. */
#define TENSOR_EMPTY 8

/** The most words in a shapeInfo. */
#define TENSOR_MAX_SHAPE_INFO 16

/** `TENSOR_OK` or one of the `TENSOR_ERR_` numbers. Later releases may add more. */
typedef int32_t tensor_status_t;

/** One of the `TENSOR_BOOL` to `TENSOR_F64` codes. */
typedef uint32_t tensor_dtype_t;

/**
 * A tensor's layout, without its data. Element `[i, j]` is number
 * `offset + i * strides[0] + j * strides[1]` in the buffer. Entries past the rank mean nothing.
 */
typedef struct tensor_desc_t {
  /** The number of axes. */
  uint8_t rank;
  /** 0 if the layout was made row-major, 1 if column-major. The strides alone decide where elements lie. */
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

/** A position among a tensor's elements. Its contents are private. */
typedef struct tensor_iterator_t {
  size_t opaque[32];
} tensor_iterator_t;

/** Makes tensors in a buffer, and releases them in reverse order. Its contents are private. */
typedef struct tensor_arena_t {
  size_t opaque[12];
} tensor_arena_t;

/** Makes tensors that are freed in any order, inside a region. Its contents are private. */
typedef struct tensor_heap_t {
  size_t opaque[24];
} tensor_heap_t;

/**
 * A byte offset into a buffer whose bounds it knows. It may point outside; a load or a store there is an
 * error. C may read the fields.
 */
typedef struct tensor_indexer_t {
  /** The buffer's start. */
  void *base;
  /** The buffer's size. */
  size_t bytes;
  /** Bytes from `base`. The type that is loaded or stored never scales it. */
  ptrdiff_t offset;
  /** 0 or `TENSOR_READ_ONLY`. */
  uint32_t flags;
} tensor_indexer_t;

/**
 * An op of your own, for the CPU. It takes 1 to 3 operands and gives f32. The struct must outlive the
 * graph. Callbacks get tensors with any strides and the run's batch; they may call eager ops, but
 * nothing on the graph.
 */
typedef struct tensor_custom_op_t {
  /** The size of this struct; `tensor_custom_op_init` sets it. */
  size_t size;
  /** Passed to each callback. */
  void *context;
  /**
   * Gives the result's rank and lengths (up to `TENSOR_MAX_RANK`), or false to refuse the operands. It is
   * also called with other batch sizes, to learn which axes follow the batch. NULL means the shape of operand 0.
   */
  bool (*shape)(void *context, size_t count, const tensor_desc_t *inputs, size_t *rank, size_t *shape);
  /** Writes every element of `out`, or returns false to stop the run with `TENSOR_ERR_CUSTOM_OP`. */
  bool (*forward)(void *context, size_t count, const tensor_t *inputs, const tensor_t *out);
  /**
   * Writes every element of `out`, the gradient for operand `operand`, given the result's `gradient`.
   * It cannot fail, since updates may have begun. NULL means that no gradient flows through the op.
   */
  void (*backward)(void *context,
                   size_t count,
                   const tensor_t *inputs,
                   size_t operand,
                   const tensor_t *gradient,
                   const tensor_t *out);
} tensor_custom_op_t;

/**
 * Names a node of one graph. Recording calls return one even when they fail: the first error sticks,
 * and `tensor_graph_plan` or `tensor_graph_status` reports it.
 */
typedef uint64_t tensor_node_t;

/**
 * A graph's state. It can be `static`; its nodes and values lie in buffers of their own. It must stay
 * where it was initialised: a copy of the struct gives `TENSOR_ERR_UNINITIALIZED`.
 */
typedef struct tensor_graph_t {
  /** Private. */
  size_t opaque[88];
} tensor_graph_t;

/** An optimiser's settings, with PyTorch's meanings. Start from `tensor_optimizer_options_init`. */
typedef struct tensor_optimizer_options_t {
  /** The size of this struct; the init call sets it. */
  size_t size;
  /** 0.001 by default. */
  float learning_rate;
  /** SGD only; 0 by default. Any other value costs one f32 of arena for each weight. */
  float momentum;
  /** Adam's decay of the mean gradient; 0.9 by default. */
  float beta1;
  /** Adam's decay of the mean square; 0.999 by default. */
  float beta2;
  /** Adam's guard against dividing by 0; 1e-8 by default. */
  float epsilon;
  /** 0 by default, for AdamW too. */
  float weight_decay;
  /**
   * Scales the gradients down to this L2 norm over all of them; 0, the default, turns that off.
   * Clipping keeps all gradients in the arena at once.
   */
  float max_gradient_norm;
  /**
   * Updates once in this many runs, with the mean of their gradients; 1 by default. More costs one
   * f32 of arena for each weight.
   */
  uint32_t accumulation_steps;
  /** `TENSOR_GUARD_GRADIENTS`, or 0. */
  uint32_t flags;
  /** Must be 0. */
  uint32_t reserved;
} tensor_optimizer_options_t;

/** One of the `TENSOR_EQUAL` to `TENSOR_GREATER_EQUAL` codes. With a NaN, only `TENSOR_NOT_EQUAL` holds. */
typedef uint32_t tensor_comparison_t;

/**
 * A convolution's settings, with PyTorch's meanings. Start from `tensor_conv_options_init`.
 * Each pair is for the height and the width; a one-dimensional convolution reads only the first.
 */
typedef struct tensor_conv_options_t {
  /** The size of this struct; the init call sets it. */
  size_t size;
  /** The step from one window to the next; 1 by default. */
  size_t stride[2];
  /** The zeros added at both ends; 0 by default. */
  size_t padding[2];
  /** The step between a window's taps; 1 by default. */
  size_t dilation[2];
  /** 1 by default. A depthwise convolution has a group for each input channel. */
  size_t groups;
} tensor_conv_options_t;

/** What a tensor's integers stand for: `scale` * (integer - `zero_point`). */
typedef struct tensor_quantization_t {
  /** Finite, and above 0. */
  float scale;
  /** A value of the tensor's dtype. */
  int32_t zero_point;
} tensor_quantization_t;

/** What a quantised convolution or linear layer takes beside its input and its window. Set every field. */
typedef struct tensor_quantized_layer_t {
  /** i8 and dense, with a zero point of 0. */
  tensor_node_t weight;
  /** A `tensor_multiplier_t` for each output, or one for all: i32 [outputs or 1, 2], dense. */
  tensor_node_t multipliers;
  /** i32 [outputs], dense, or `TENSOR_NO_NODE`. Its scale is the input's times the weights'. */
  tensor_node_t bias;
  /** The input's zero point, from -128 to 127. */
  int32_t x_zero_point;
  /** The result's scale and zero point. */
  tensor_quantization_t result;
  /** The lowest and the highest integer in the result: -128 and 127 for no activation. */
  int8_t bounds[2];
} tensor_quantized_layer_t;

/** Where a quantised convolution or pooling places its windows. Each pair is for the rows, then the columns. */
typedef struct tensor_quantized_window_t {
  /** The step from one window to the next; at least 1. */
  uint16_t stride[2];
  /** The step between a window's taps; at least 1, and 1 for a pooling. */
  uint16_t dilation[2];
  /** The padding above, and on the left. It stands for 0 in a convolution, and a pooling leaves it out. */
  uint16_t before[2];
  /** The padding below, and on the right. */
  uint16_t after[2];
} tensor_quantized_window_t;

/** A positive factor as integers: `mantissa` * 2^(`shift` - 31). A table of them is an i32 tensor of `[rows, 2]`. */
typedef struct tensor_multiplier_t {
  /** From 2^30 to 2^31 - 1, or 0. A negative one counts as 0. */
  int32_t mantissa;
  /** From -31 to 30. Any other counts as the nearest of those. */
  int32_t shift;
} tensor_multiplier_t;

/** A seeded generator that gives the same numbers on every target. It is not for cryptography. */
typedef struct tensor_random_t {
  /** Private. */
  uint32_t opaque[4];
} tensor_random_t;

/**
 * An element type and dimensions, written with the bytes of MLeap's `ml.bundle.TensorType`. Read and set
 * its fields directly. All zeros is the default, a scalar of `TENSOR_BASE_DOUBLE`.
 */
typedef struct tensor_type_t {
  /** A `TENSOR_BASE_` number, or an unknown one, which is kept. */
  int32_t base;
  /** How many dimensions there are; the rest are ignored. */
  uint32_t rank;
  /** -1 means any size. */
  int32_t dimensions[TENSOR_MAX_RANK];
} tensor_type_t;

/** An opened model file. It points into the file, can be copied, and needs no closing. */
typedef struct tensor_model_t {
  /** Private. */
  size_t opaque[24];
} tensor_model_t;

/**
 * An op or an optimiser for a loader: the name of a `tensor_op_` function, which only the library calls.
 * A program links only the ones that it names.
 */
typedef const void *(*tensor_op_t)(void);

/** How to load a model's graph. Start from `tensor_load_options_init`. */
typedef struct tensor_load_options_t {
  /** The size of this struct; the init call sets it. */
  size_t size;
  /** The ops that the loader may use, such as `{tensor_op_linear, tensor_op_relu}` or `{tensor_op_all}`. */
  const tensor_op_t *ops;
  /** How many there are. */
  size_t op_count;
  /** `TENSOR_LOAD_TRAIN`, or 0. */
  uint32_t flags;
  /** Must be 0. */
  uint32_t reserved;
  /** Lowers the largest batch, and with it the arena's size. 0 keeps the file's. */
  size_t batch;
  /**
   * Unless NULL, trains only these parameters; the rest stay frozen in the file. "head" also stands for
   * "head.weight" and any other name that goes on after a dot. A batch norm learns only if its weights or
   * statistics are named.
   */
  const char *const *only;
  /** How many there are. */
  size_t only_count;
  /**
   * Unless NULL, replaces the file's optimiser with a fresh `tensor_op_sgd`, `tensor_op_adam` or
   * `tensor_op_adamw`, which need not be in `ops`.
   */
  tensor_op_t optimizer;
  /** Its settings: NULL if and only if `optimizer` is. */
  const tensor_optimizer_options_t *optimizer_options;
  /** Where `tensor_model_load` puts the graph, as for `tensor_graph_set_device`. NULL is the CPU. */
  const char *device;
} tensor_load_options_t;

/** A tensor, with any strides, and its name. */
typedef struct tensor_named_t {
  /** NUL-terminated UTF-8, of 1 to `TENSOR_MODEL_MAX_NAME` bytes. */
  const char *name;
  /** The tensor. */
  const tensor_t *tensor;
} tensor_named_t;

/** What to save besides a graph. Start from `tensor_save_options_init`. */
typedef struct tensor_save_options_t {
  /** The size of this struct; the init call sets it. */
  size_t size;
  /** Tensors to add to the graph's own, or to save alone. */
  const tensor_named_t *tensors;
  /** How many there are. */
  size_t tensor_count;
  /**
   * Unless NULL, saves a copy of this model instead of a graph, without its optimiser's state. Each of
   * `tensors` replaces the one that has its name, dtype and shape.
   */
  const tensor_model_t *model;
  /** `TENSOR_SAVE_NO_OPTIMIZER_STATE`, or 0. */
  uint32_t flags;
  /** Must be 0. */
  uint32_t reserved;
} tensor_save_options_t;

/** Takes the next `bytes` bytes of a file, or returns false to stop with `TENSOR_ERR_IO`. */
typedef bool (*tensor_write_t)(void *context, const void *data, size_t bytes);

/**
 * A region of NOR flash that checkpoints go round. Start from `tensor_flash_init`. Each callback
 * finishes its work before it returns, gives false if that failed, and must not use the graph.
 */
typedef struct tensor_flash_t {
  /** The size of this struct; the init call sets it. */
  size_t size;
  /** Passed to each callback. */
  void *context;
  /** Reads up to 64 bytes. Where a power cut has left an ECC error, it may fail or give any bytes. */
  bool (*read)(void *context, uint32_t offset, void *data, size_t bytes);
  /**
   * Programs erased bytes, once each. A call stays within one page of 256 bytes, or of `program_bytes` if
   * that is more.
   */
  bool (*program)(void *context, uint32_t offset, const void *data, size_t bytes);
  /** Erases one block. */
  bool (*erase)(void *context, uint32_t offset, size_t bytes);
  /** Where the region starts, as the callbacks count: a multiple of `erase_bytes`. */
  uint32_t offset;
  /** The region's size: a multiple of `erase_bytes`. */
  uint32_t bytes;
  /** Reads start and end on multiples of this, a power of two up to 64; 1 by default. */
  uint32_t read_bytes;
  /** Programs start and end on multiples of this, a power of two up to 512; 1 by default. */
  uint32_t program_bytes;
  /** The size of an erase block; 4096 by default. */
  uint32_t erase_bytes;
  /** Must be 0. */
  uint32_t reserved;
} tensor_flash_t;

/**
 * Hears of a tensor that a restore by name left alone: its name, valid during the call, and a
 * `TENSOR_SKIPPED_` number. It must not use the graph.
 */
typedef void (*tensor_skipped_t)(void *context, const char *name, uint32_t reason);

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

/** A compiled model's self-test got other results than the host did. */
#define TENSOR_ERR_SELF_TEST 60

/** A node's name was overwritten after it was recorded. `tensor_graph_name` makes a copy that lasts. */
#define TENSOR_ERR_NAME_CHANGED 61

/** The call does not support a dtype: the status is this number plus that dtype's code. */
#define TENSOR_ERR_UNSUPPORTED_DTYPE 1000

/** Stands for an optional operand that is left out. */
#define TENSOR_NO_NODE 0

/** `a == b` */
#define TENSOR_EQUAL 1

/** `a != b` */
#define TENSOR_NOT_EQUAL 2

/** `a < b` */
#define TENSOR_LESS 3

/** `a <= b` */
#define TENSOR_LESS_EQUAL 4

/** `a > b` */
#define TENSOR_GREATER 5

/** `a >= b` */
#define TENSOR_GREATER_EQUAL 6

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

/** The `TENSOR_VERSION` of the archive that the program is linked with. */
uint32_t tensor_version(void);

/**
 * Whether the linked archive serves a program compiled against the header of release `version`, as every
 * archive of that release or a later one does. Call it with `TENSOR_VERSION`.
 */
bool tensor_version_supports(uint32_t version);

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

/** As `tensor_create`, with the layout that `desc` gives. */
tensor_status_t tensor_create_from_desc(tensor_t *tensor, void *buffer, size_t bytes,
                                        const tensor_desc_t *desc);

/** As `tensor_wrap`, with the layout that `desc` gives. */
tensor_status_t tensor_wrap_from_desc(tensor_t *tensor, void *buffer, size_t bytes,
                                      const tensor_desc_t *desc);

/** As `tensor_wrap_const`, with the layout that `desc` gives. */
tensor_status_t tensor_wrap_const_from_desc(tensor_t *tensor, const void *buffer, size_t bytes,
                                            const tensor_desc_t *desc);

/**
 * Reads the element at `index`, which has one entry an axis, into a variable of type `dtype`. If that is
 * not the dtype of the tensor, the value is converted as by `tensor_cast`.
 */
tensor_status_t tensor_get(const tensor_t *tensor, const size_t *index, tensor_dtype_t dtype, void *value);

/**
 * Writes the element at `index`, which has one entry an axis, from a variable of type `dtype`. If that is
 * not the dtype of the tensor, the value is converted as by `tensor_cast`.
 */
tensor_status_t tensor_set(const tensor_t *tensor, const size_t *index, tensor_dtype_t dtype,
                           const void *value);

/** Reads the element of an f32 tensor at `index`, which has one entry an axis. */
tensor_status_t tensor_get_f32(const tensor_t *tensor, const size_t *index, float *value);

/** Writes the element of an f32 tensor at `index`, which has one entry an axis. */
tensor_status_t tensor_set_f32(const tensor_t *tensor, const size_t *index, float value);

/** Starts before the first element of `tensor`. The iterator keeps its own copy of the layout. */
tensor_status_t tensor_iterator_init(tensor_iterator_t *iterator, const tensor_t *tensor);

/**
 * The address of the next element, in row-major order of the indices. It is NULL after the last, and if
 * `iterator` is NULL. Do not write through it if the tensor is read-only.
 */
void *tensor_iterator_next(tensor_iterator_t *iterator);

/**
 * Writes the values as NUL-terminated nested lists, such as `[[1, 2], [3, 4]]`, without `printf`. `needed`,
 * if not NULL, gets the bytes that this takes. A NULL `buffer` with 0 `bytes` only asks.
 */
tensor_status_t tensor_format(const tensor_t *tensor, char *buffer, size_t bytes, size_t *needed);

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

/** A view of the elements along one axis, in row-major order. Fails as `tensor_reshape` does. */
tensor_status_t tensor_flatten(const tensor_t *tensor, tensor_t *view);

/** A view without an axis of length 1. */
tensor_status_t tensor_squeeze(const tensor_t *tensor, int32_t axis, tensor_t *view);

/** A view without any axis of length 1. */
tensor_status_t tensor_squeeze_all(const tensor_t *tensor, tensor_t *view);

/** A view with a new axis of length 1, which is axis `axis` of the result. */
tensor_status_t tensor_unsqueeze(const tensor_t *tensor, int32_t axis, tensor_t *view);

/** A view whose axis `i` is axis `axes[i]` of `tensor`. `rank` must be the rank of `tensor`. */
tensor_status_t tensor_permute(const tensor_t *tensor, size_t rank, const int32_t *axes, tensor_t *view);

/** A view of one index of an axis, without that axis. A negative index counts from the end. */
tensor_status_t tensor_select(const tensor_t *tensor, int32_t axis, ptrdiff_t index, tensor_t *view);

/**
 * A view without two axes, and with a new last one that holds the elements whose index on `axis1` is
 * `offset` more than that on `axis0`.
 */
tensor_status_t tensor_diagonal(const tensor_t *tensor, ptrdiff_t offset, int32_t axis0, int32_t axis1,
                                tensor_t *view);

/**
 * A view of windows of `size` elements, `step` apart, as PyTorch's `unfold`: `axis` counts the windows and
 * a new last axis runs along each. Overlapping windows are read-only.
 */
tensor_status_t tensor_windows(const tensor_t *tensor, int32_t axis, size_t size, size_t step,
                               tensor_t *view);

/**
 * A view with any shape and strides inside the span of a dense tensor. `offset` counts elements from the
 * span's start to element `[0, 0, ...]`. If elements may alias, the view is read-only.
 */
tensor_status_t tensor_as_strided(const tensor_t *tensor, size_t rank, const size_t *shape,
                                  const ptrdiff_t *strides, size_t offset, tensor_t *view);

/**
 * A view of the same bytes as another dtype, as NumPy's `view`. If the size differs, the last axis must be
 * consecutive and changes its length. Every element must be aligned for the new dtype.
 */
tensor_status_t tensor_reinterpret(const tensor_t *tensor, tensor_dtype_t dtype, tensor_t *view);

/** Views of the part of an axis before `index`, and of the rest. They share no element. */
tensor_status_t tensor_split_at(const tensor_t *tensor, int32_t axis, size_t index, tensor_t *first,
                                tensor_t *rest);

/** The bytes in an element of this dtype, which is also its alignment; 0 if the code is unknown. */
size_t tensor_dtype_size(tensor_dtype_t dtype);

/** The name of a dtype, such as "f32", or "unknown". The text is static. */
const char *tensor_dtype_name(tensor_dtype_t dtype);

/** The descriptor that `tensor_wrap` would give a tensor. */
tensor_status_t tensor_desc_init(tensor_desc_t *desc, tensor_dtype_t dtype, size_t rank, const size_t *shape,
                                 const ptrdiff_t *strides, uint32_t flags);

/** ND4J's empty descriptor: rank 0 and no elements. A tensor made from it has shape [0]. */
tensor_status_t tensor_desc_empty(tensor_desc_t *desc, tensor_dtype_t dtype);

/** The same shape, strides, offset and order with another dtype. It converts no data. */
tensor_status_t tensor_desc_with_dtype(const tensor_desc_t *desc, tensor_dtype_t dtype, tensor_desc_t *out);

/** The number of elements. */
tensor_status_t tensor_desc_len(const tensor_desc_t *desc, size_t *len);

/** Whether there are no elements. */
tensor_status_t tensor_desc_is_empty(const tensor_desc_t *desc, bool *empty);

/** Whether the elements fill their span with no gaps and no repeats, in any order of axes. */
tensor_status_t tensor_desc_is_dense(const tensor_desc_t *desc, bool *dense);

/** The bytes that a buffer needs for this layout; whole cache lines if it is pinned. */
tensor_status_t tensor_desc_required_bytes(const tensor_desc_t *desc, size_t *bytes);

/** A hash of what `tensor_desc_equal` covers, the same on every target and in every release. */
tensor_status_t tensor_desc_hash(const tensor_desc_t *desc, uint64_t *hash);

/**
 * Whether the shape, strides, offset, order and dtype are the same. The flags do not count, nor does the
 * stride of an axis of length 0 or 1.
 */
tensor_status_t tensor_desc_equal(const tensor_desc_t *desc, const tensor_desc_t *other, bool *equal);

/**
 * Writes NUL-terminated text such as `f32[2, 3]`, then the strides and the offset where they are not the
 * default. `needed`, if not NULL, gets the bytes that this takes. A NULL `buffer` with 0 `bytes` only asks.
 */
tensor_status_t tensor_desc_format(const tensor_desc_t *desc, char *buffer, size_t bytes, size_t *needed);

/** A dense, row-major descriptor from signed 32-bit lengths. */
tensor_status_t tensor_desc_from_shape_i32(tensor_desc_t *desc, tensor_dtype_t dtype, size_t rank,
                                           const int32_t *shape);

/** A dense, row-major descriptor from signed 64-bit lengths. */
tensor_status_t tensor_desc_from_shape_i64(tensor_desc_t *desc, tensor_dtype_t dtype, size_t rank,
                                           const int64_t *shape);

/** A dense, row-major descriptor with the dtype that ND4J's `extras` names. */
tensor_status_t tensor_desc_from_extras(tensor_desc_t *desc, size_t rank, const int64_t *shape,
                                        int64_t extras);

/**
 * A descriptor from every field of ND4J's `LongShapeDescriptor`. `order` is 'c' or 'f'. An
 * `element_wise_stride` of 0 or -1 means unknown; another must agree with the strides and the order.
 */
tensor_status_t tensor_desc_from_fields_i64(tensor_desc_t *desc, size_t rank, const int64_t *shape,
                                            const int64_t *strides, int64_t offset,
                                            int64_t element_wise_stride, int32_t order, int64_t extras);

/** As `tensor_desc_from_fields_i64`, from ND4J's 32-bit `ShapeDescriptor`. */
tensor_status_t tensor_desc_from_fields_i32(tensor_desc_t *desc, size_t rank, const int32_t *shape,
                                            const int32_t *strides, int64_t offset,
                                            int32_t element_wise_stride, int32_t order, int64_t extras);

/** Reads ND4J's shapeInfo from exactly `count` words. It holds no offset, so the lowest element is number 0. */
tensor_status_t tensor_desc_from_shape_info(tensor_desc_t *desc, size_t count, const int64_t *words);

/**
 * Writes ND4J's shapeInfo: rank, shape, strides, extras, element-wise stride and order. `needed`, if not
 * NULL, gets its 2 * rank + 4 words. NULL `words` with a `capacity` of 0 only asks.
 */
tensor_status_t tensor_desc_shape_info(const tensor_desc_t *desc, int64_t *words, size_t capacity,
                                       size_t *needed);

/**
 * 'c' (row-major) or 'f' (column-major): the order in which the elements are evenly spaced. Where that is
 * both or neither, the order that the layout was made in.
 */
tensor_status_t tensor_desc_order(const tensor_desc_t *desc, int32_t *order);

/** The constant step from each element to the next, or 0 if there is none. With fewer than two elements it is 1. */
tensor_status_t tensor_desc_element_wise_stride(const tensor_desc_t *desc, ptrdiff_t *stride);

/** ND4J's bits for the dtype, and for having no elements. */
tensor_status_t tensor_desc_extras(const tensor_desc_t *desc, int64_t *extras);

/** As `tensor_desc_format`, in the form of ND4J's `toString`: `[2,2, 3,3, 1,8192,1,c]`. */
tensor_status_t tensor_desc_format_nd4j(const tensor_desc_t *desc, char *buffer, size_t bytes,
                                        size_t *needed);

/** Sets up an arena over `buffer`, which may have any alignment and holds no bookkeeping. */
tensor_status_t tensor_arena_init(tensor_arena_t *arena, void *buffer, size_t bytes);

/**
 * As `tensor_create`, in the arena's buffer. No release or reset reuses the memory of a pinned tensor.
 * After `TENSOR_ERR_OUT_OF_MEMORY`, `tensor_arena_required_bytes` gives the size that would do.
 */
tensor_status_t tensor_arena_create(tensor_arena_t *arena, tensor_dtype_t dtype, size_t rank,
                                    const size_t *shape, const ptrdiff_t *strides, uint32_t flags,
                                    tensor_t *tensor);

/** What the high-water mark would be after creating this tensor, whether or not it fits. */
tensor_status_t tensor_arena_required_bytes(const tensor_arena_t *arena, tensor_dtype_t dtype, size_t rank,
                                            const size_t *shape, const ptrdiff_t *strides, uint32_t flags,
                                            size_t *bytes);

/** The present position, for `tensor_arena_release`. */
tensor_status_t tensor_arena_mark(const tensor_arena_t *arena, size_t *mark);

/**
 * Frees every tensor created since `mark`, pinned ones aside. They must not be used again. A mark beyond
 * the present position gives `TENSOR_ERR_ARGUMENT`.
 */
tensor_status_t tensor_arena_release(tensor_arena_t *arena, size_t mark);

/** Frees every tensor, pinned ones aside. The high-water mark stays. */
tensor_status_t tensor_arena_reset(tensor_arena_t *arena);

/** The bytes in use, padding included. */
tensor_status_t tensor_arena_used(const tensor_arena_t *arena, size_t *bytes);

/** The most bytes ever in use: the smallest buffer that would have served, at the same address modulo 32. */
tensor_status_t tensor_arena_high_water(const tensor_arena_t *arena, size_t *bytes);

/**
 * Sets up a heap in `region`. Tasks and interrupts may then share it: firmware defines
 * `tensor_critical_enter` and `tensor_critical_exit`. Needs the feature `heap`.
 */
tensor_status_t tensor_heap_init(tensor_heap_t *heap, void *region, size_t bytes);

/** As `tensor_create`, in the heap's region. Needs the feature `heap`. */
tensor_status_t tensor_heap_create(tensor_heap_t *heap, tensor_dtype_t dtype, size_t rank,
                                   const size_t *shape, const ptrdiff_t *strides, uint32_t flags,
                                   tensor_t *tensor);

/**
 * Frees the memory of a tensor from `tensor_heap_create`, given that tensor or any view of it, and makes
 * `*tensor` invalid. Other views must not be used again. Memory that is not live in this heap gives
 * `TENSOR_ERR_ARGUMENT`. Needs the feature `heap`.
 */
tensor_status_t tensor_heap_free(tensor_heap_t *heap, tensor_t *tensor);

/**
 * The bytes that a tensor takes in a heap: its own, rounded up to two words, and two words more. A pinned
 * one must also start on a cache line. Needs the feature `heap`.
 */
tensor_status_t tensor_heap_required_bytes(tensor_dtype_t dtype, size_t rank, const size_t *shape,
                                           const ptrdiff_t *strides, uint32_t flags, size_t *bytes);

/** The bytes in use. Needs the feature `heap`. */
tensor_status_t tensor_heap_used(const tensor_heap_t *heap, size_t *bytes);

/** The bytes not in use, which need not be in one piece. Needs the feature `heap`. */
tensor_status_t tensor_heap_available(const tensor_heap_t *heap, size_t *bytes);

/** An indexer that points `offset` bytes after the start of a buffer of `bytes` bytes. */
tensor_status_t tensor_indexer_build(tensor_indexer_t *indexer, void *buffer, size_t bytes, ptrdiff_t offset);

/** As `tensor_indexer_build`, but stores are refused. */
tensor_status_t tensor_indexer_build_const(tensor_indexer_t *indexer, const void *buffer, size_t bytes,
                                           ptrdiff_t offset);

/**
 * An indexer at the element of a dense tensor at `index`, which has one entry an axis. Its bounds are the
 * tensor's span, and it is read-only if the tensor is.
 */
tensor_status_t tensor_indexer_from_tensor(tensor_indexer_t *indexer, const tensor_t *tensor,
                                           const size_t *index);

/** The buffer's start plus the offset, whether or not that is inside the buffer. */
tensor_status_t tensor_indexer_pointer(const tensor_indexer_t *indexer, void **pointer);

/** The indexer that points `bytes` further on; a negative count goes back. `out` may be `indexer` itself. */
tensor_status_t tensor_indexer_displace(const tensor_indexer_t *indexer, ptrdiff_t bytes,
                                        tensor_indexer_t *out);

/** The bytes from the address that `other` points at to the one that `indexer` does. */
tensor_status_t tensor_indexer_difference(const tensor_indexer_t *indexer, const tensor_indexer_t *other,
                                          ptrdiff_t *bytes);

/**
 * Reads `values[i]`, of type `dtype`, from `lanes[i]` bytes further on, for `count` lanes. Every lane is
 * checked first.
 */
tensor_status_t tensor_indexer_gather(const tensor_indexer_t *indexer, size_t count, const ptrdiff_t *lanes,
                                      tensor_dtype_t dtype, void *values);

/**
 * Writes `values[i]`, of type `dtype`, at `lanes[i]` bytes further on, for `count` lanes. Every lane is
 * checked first, and the last lane wins a shared address.
 */
tensor_status_t tensor_indexer_scatter(const tensor_indexer_t *indexer, size_t count, const ptrdiff_t *lanes,
                                       tensor_dtype_t dtype, const void *values);

/** Reads an i8 where the indexer points. */
tensor_status_t tensor_indexer_load_i8(const tensor_indexer_t *indexer, int8_t *value);

/** Reads an i16 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_load_i16(const tensor_indexer_t *indexer, int16_t *value);

/** Reads an i32 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_load_i32(const tensor_indexer_t *indexer, int32_t *value);

/** Reads an i64 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_load_i64(const tensor_indexer_t *indexer, int64_t *value);

/** Reads a u8 where the indexer points. */
tensor_status_t tensor_indexer_load_u8(const tensor_indexer_t *indexer, uint8_t *value);

/** Reads a u16 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_load_u16(const tensor_indexer_t *indexer, uint16_t *value);

/** Reads a u32 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_load_u32(const tensor_indexer_t *indexer, uint32_t *value);

/** Reads a u64 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_load_u64(const tensor_indexer_t *indexer, uint64_t *value);

/** Reads an f32 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_load_f32(const tensor_indexer_t *indexer, float *value);

/** Reads an f64 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_load_f64(const tensor_indexer_t *indexer, double *value);

/** Reads a pointer where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_load_pointer(const tensor_indexer_t *indexer, void **value);

/** Writes an i8 where the indexer points. */
tensor_status_t tensor_indexer_store_i8(const tensor_indexer_t *indexer, int8_t value);

/** Writes an i16 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_store_i16(const tensor_indexer_t *indexer, int16_t value);

/** Writes an i32 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_store_i32(const tensor_indexer_t *indexer, int32_t value);

/** Writes an i64 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_store_i64(const tensor_indexer_t *indexer, int64_t value);

/** Writes a u8 where the indexer points. */
tensor_status_t tensor_indexer_store_u8(const tensor_indexer_t *indexer, uint8_t value);

/** Writes a u16 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_store_u16(const tensor_indexer_t *indexer, uint16_t value);

/** Writes a u32 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_store_u32(const tensor_indexer_t *indexer, uint32_t value);

/** Writes a u64 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_store_u64(const tensor_indexer_t *indexer, uint64_t value);

/** Writes an f32 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_store_f32(const tensor_indexer_t *indexer, float value);

/** Writes an f64 where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_store_f64(const tensor_indexer_t *indexer, double value);

/** Writes a pointer where the indexer points, at any alignment. */
tensor_status_t tensor_indexer_store_pointer(const tensor_indexer_t *indexer, const void *value);

/** Writes the address that `other` points at, its base plus its offset, where `indexer` points. */
tensor_status_t tensor_indexer_store_indexer(const tensor_indexer_t *indexer, const tensor_indexer_t *other);

/**
 * Shares a tensor's elements, with no copy, as a new `DLManagedTensorVersioned` of DLPack 1.
 * Its consumer calls its deleter once, on any thread; that calls `release(context)` unless `release` is
 * null. The buffer must be live until then. A failed call does not call `release`.
 * Needs the feature `std`.
 */
tensor_status_t tensor_to_dlpack(const tensor_t *tensor, void (*release)(void *context), void *context,
                                 void **managed);

/**
 * Views the elements of a `DLManagedTensorVersioned` in host memory, with no copy. The caller still owns
 * `managed`, and the view is valid until `tensor_dlpack_release`. Needs the feature `std`.
 */
tensor_status_t tensor_from_dlpack(const void *managed, tensor_t *view);

/** Calls the deleter of a `DLManagedTensorVersioned`, of any version. Needs the feature `std`. */
tensor_status_t tensor_dlpack_release(void *managed);

/** Sets every callback and the context to NULL. `size` is `sizeof *op`. */
tensor_status_t tensor_custom_op_init(tensor_custom_op_t *op, size_t size);

/** Records `op` on `count` operands. */
tensor_node_t tensor_graph_custom(tensor_graph_t *graph, const tensor_custom_op_t *op, size_t count,
                                  const tensor_node_t *inputs);

/**
 * Moves a planned graph to a device, with its parameters, states and optimiser state. `device` is "cpu"
 * or NULL; "gpu", the best GPU; "best", a hardware GPU or else the CPU; "webgpu" or "cuda"; or a name from
 * `tensor_device_list`, such as "cuda:0". GPUs need the feature `std`. If it fails, the graph stays where
 * it was. Runs on a GPU change only its copy of the tensors, until `tensor_graph_download` or
 * `tensor_graph_deinit`, which also releases the device.
 */
tensor_status_t tensor_graph_set_device(tensor_graph_t *graph, const char *device);

/**
 * Brings the parameters, states and optimiser state that runs on a GPU have changed back to the caller's
 * memory. On the CPU it does nothing.
 */
tensor_status_t tensor_graph_download(tensor_graph_t *graph);

/**
 * Sends parameters, states, frozen tensors and optimiser state from the caller's memory to the GPU again,
 * in place of what it holds. On the CPU it does nothing.
 */
tensor_status_t tensor_graph_upload(tensor_graph_t *graph);

/**
 * Writes the name of the graph's device, such as "cpu" or "cuda:0", as NUL-terminated text. `needed`,
 * unless NULL, gets the bytes that it takes. A NULL `buffer` with 0 `bytes` only asks.
 */
tensor_status_t tensor_graph_device_name(const tensor_graph_t *graph, char *buffer, size_t bytes,
                                         size_t *needed);

/**
 * Writes a line for each device, as NUL-terminated text: its name, a tab, and its description. The CPU
 * comes first, then the GPUs, the best first. `needed`, unless NULL, gets the bytes that it takes. A NULL
 * `buffer` with 0 `bytes` only asks.
 */
tensor_status_t tensor_device_list(char *buffer, size_t bytes, size_t *needed);

/**
 * A dense input. Axis 0 is the batch, and its length here is the largest that a run may use.
 * Here and for a parameter, a frozen tensor or a state, `name` may be NULL. The graph copies one of up to 17 bytes.
 * A longer one must outlive the graph, as those from `tensor_graph_name` do.
 */
tensor_node_t tensor_graph_input(tensor_graph_t *graph, const char *name, tensor_dtype_t dtype, size_t rank,
                                 const size_t *shape);

/** An input with these strides (NULL means dense) and `TENSOR_INPUT_` flags. */
tensor_node_t tensor_graph_input_with(tensor_graph_t *graph, const char *name, tensor_dtype_t dtype,
                                      size_t rank, const size_t *shape, const ptrdiff_t *strides,
                                      uint32_t flags);

/**
 * An f32 tensor that the optimiser trains, where it lies. Its buffer must outlive the graph; the
 * `tensor_t` need not. Other graphs may share it.
 */
tensor_node_t tensor_graph_parameter(tensor_graph_t *graph, const char *name, const tensor_t *tensor);

/** A tensor that the graph only reads. It can stay in flash, and costs one node. */
tensor_node_t tensor_graph_frozen(tensor_graph_t *graph, const char *name, const tensor_t *tensor);

/**
 * An f32 tensor that lasts from run to run without being trained: a recurrent state or batch-norm
 * statistics. If `batched`, axis 0 is the batch.
 */
tensor_node_t tensor_graph_state(tensor_graph_t *graph, const char *name, const tensor_t *tensor,
                                 bool batched);

/**
 * Names `node`, and keeps its value readable after any run that computes it. Returns `node`.
 * The entry of a run, a loss, and a node that nothing uses are readable without this.
 * The graph copies a name of up to 11 bytes. A longer one must outlive the graph.
 */
tensor_node_t tensor_graph_output(tensor_graph_t *graph, const char *name, tensor_node_t node);

/** An entry that computes `count` nodes in one run, and keeps them readable. */
tensor_node_t tensor_graph_group(tensor_graph_t *graph, size_t count, const tensor_node_t *nodes);

/**
 * Copies `name` into the graph's storage, where it takes its length and one byte more, and returns the copy. So long
 * names can be built in one buffer. A failure sticks, and gives "".
 */
const char *tensor_graph_name(tensor_graph_t *graph, const char *name);

/** Finds the first node with this name. */
tensor_status_t tensor_graph_find(const tensor_graph_t *graph, const char *name, tensor_node_t *node);

/** The layout of a node's value at the largest batch. */
tensor_status_t tensor_graph_descriptor(const tensor_graph_t *graph, tensor_node_t node, tensor_desc_t *desc);

/**
 * Starts an empty graph that keeps its nodes in `storage`, which must be aligned for a pointer and
 * outlive the graph. With too little storage, or NULL and 0, recording still works out
 * `tensor_graph_storage_bytes`. It never reads `graph`, so deinit one that is on a GPU before reusing it.
 */
tensor_status_t tensor_graph_init(tensor_graph_t *graph, void *storage, size_t bytes);

/**
 * Ends the graph, whose buffers are then the caller's again. On a GPU, it first writes the parameters and
 * states that runs have changed back to their tensors; it does not touch the arena. If that fails, it
 * returns the error, and the graph is released all the same.
 */
tensor_status_t tensor_graph_deinit(tensor_graph_t *graph);

/** The error that recording stuck on, or `TENSOR_OK`. */
tensor_status_t tensor_graph_status(const tensor_graph_t *graph);

/**
 * Writes the graph's latest error, with the node and the shapes, as NUL-terminated text. `needed`, unless
 * NULL, gets the bytes that it takes. A NULL `buffer` with 0 `bytes` only asks.
 */
tensor_status_t tensor_graph_error_message(const tensor_graph_t *graph, char *buffer, size_t bytes,
                                           size_t *needed);

/** The node storage that the calls so far need, gradient nodes included, whatever storage was given. */
tensor_status_t tensor_graph_storage_bytes(const tensor_graph_t *graph, size_t *bytes);

/** The size of the arena that `tensor_graph_plan` needs. It is the same on every target. */
tensor_status_t tensor_graph_arena_bytes(tensor_graph_t *graph, size_t *bytes);

/**
 * Ends recording, and lays the values out in `arena`, which must be aligned to `TENSOR_ARENA_ALIGN` and
 * outlive the graph; its contents do not matter. `needed`, unless NULL, gets the arena's size, also when
 * `bytes` is too few. The graph can then be planned again.
 */
tensor_status_t tensor_graph_plan(tensor_graph_t *graph, void *arena, size_t bytes, size_t *needed);

/** Keeps every value readable and reuses no memory, for debugging. Call it before planning. */
tensor_status_t tensor_graph_keep_values(tensor_graph_t *graph);

/**
 * Points an input of a planned graph at `tensor`, with no copy. It has the declared dtype, shape and
 * strides, but may have fewer samples. Its buffer must stay live until the input is bound anew.
 */
tensor_status_t tensor_graph_bind(tensor_graph_t *graph, tensor_node_t input, const tensor_t *tensor);

/**
 * Computes `entry` for the first `batch` samples of the bound inputs. If no input has a batch axis,
 * `batch` is 1. A run that fails leaves all persistent state as it was, except that without
 * `TENSOR_GUARD_GRADIENTS` a step that gives `TENSOR_ERR_NOT_FINITE` may keep updates that were finite.
 */
tensor_status_t tensor_graph_run(tensor_graph_t *graph, tensor_node_t entry, size_t batch);

/**
 * As `tensor_graph_run`, but computes nothing until `tensor_graph_advance`. The inputs must not change
 * until the run has ended.
 */
tensor_status_t tensor_graph_start(tensor_graph_t *graph, tensor_node_t entry, size_t batch);

/**
 * Runs at most `nodes` more nodes, and says whether the run has finished. An error ends it too. Slices
 * give the same bits as a whole run. Until a training step ends, its parameters are part old and part new.
 */
tensor_status_t tensor_graph_advance(tensor_graph_t *graph, size_t nodes, bool *finished);

/** A read-only view of a value of the last run, valid until the next one starts. */
tensor_status_t tensor_graph_read(tensor_graph_t *graph, tensor_node_t node, tensor_t *view);

/** Reads a value of the last run that holds one f32, such as a loss. */
tensor_status_t tensor_graph_read_f32(tensor_graph_t *graph, tensor_node_t node, float *value);

/** Sets the defaults. `size` is `sizeof *options`. */
tensor_status_t tensor_optimizer_options_init(tensor_optimizer_options_t *options, size_t size);

/**
 * Records stochastic gradient descent on `loss`, and returns the entry that takes one step.
 * A graph has one optimiser.
 */
tensor_node_t tensor_graph_sgd(tensor_graph_t *graph, tensor_node_t loss,
                               const tensor_optimizer_options_t *options);

/** As `tensor_graph_sgd`, with Adam. It keeps two f32 in the arena for each weight. */
tensor_node_t tensor_graph_adam(tensor_graph_t *graph, tensor_node_t loss,
                                const tensor_optimizer_options_t *options);

/** As `tensor_graph_adam`, with the weight decay applied to the weights and not the gradients. */
tensor_node_t tensor_graph_adamw(tensor_graph_t *graph, tensor_node_t loss,
                                 const tensor_optimizer_options_t *options);

/** Sets the learning rate of the steps to come. */
tensor_status_t tensor_graph_set_learning_rate(tensor_graph_t *graph, float learning_rate);

/** Gives the entry that takes one optimiser step, and its loss: for a graph that was loaded. */
tensor_status_t tensor_graph_step_and_loss(const tensor_graph_t *graph, tensor_node_t *step,
                                           tensor_node_t *loss);

/**
 * Records the gradients of `output`, and returns the entry that computes those that
 * `tensor_graph_gradient` then asks for. If `output_gradient` is `TENSOR_NO_NODE`, `output` must hold one
 * element. `training` turns dropout and batch statistics on.
 */
tensor_node_t tensor_graph_backward(tensor_graph_t *graph, tensor_node_t output,
                                    tensor_node_t output_gradient, bool training);

/** The gradient of a parameter or differentiable input in the latest reverse pass or optimiser, as an output. */
tensor_node_t tensor_graph_gradient(tensor_graph_t *graph, tensor_node_t leaf);

/**
 * `out = a + b`, broadcasting. All three have one dtype: f32, f64, or an integer, which wraps.
 * `out` may be the same elements as an input.
 */
tensor_status_t tensor_add(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** As `tensor_add`, but links only the f32 kernel. */
tensor_status_t tensor_add_f32(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** `out = a - b`, with the rules of `tensor_add`. */
tensor_status_t tensor_sub(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** As `tensor_sub`, but links only the f32 kernel. */
tensor_status_t tensor_sub_f32(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** `out = a * b`, element by element, with the rules of `tensor_add`. */
tensor_status_t tensor_mul(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** As `tensor_mul`, but links only the f32 kernel. */
tensor_status_t tensor_mul_f32(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** The smaller of each pair, or NaN if either is, with the rules of `tensor_add`. */
tensor_status_t tensor_minimum(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** As `tensor_minimum`, but links only the f32 kernel. */
tensor_status_t tensor_minimum_f32(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** The larger of each pair, or NaN if either is, with the rules of `tensor_add`. */
tensor_status_t tensor_maximum(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** As `tensor_maximum`, but links only the f32 kernel. */
tensor_status_t tensor_maximum_f32(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/**
 * Converts `source`, broadcast, to the dtype of `out`. Float to integer drops the fraction and saturates,
 * and NaN gives 0. Integer to integer wraps. A float result is rounded once, to nearest even. Anything
 * but zero is true.
 */
tensor_status_t tensor_cast(const tensor_t *source, const tensor_t *out);

/** As `tensor_cast`, but links only the kernel from f16 to f32. */
tensor_status_t tensor_cast_f16_to_f32(const tensor_t *source, const tensor_t *out);

/** As `tensor_cast`, but links only the kernel from f32 to f16. */
tensor_status_t tensor_cast_f32_to_f16(const tensor_t *source, const tensor_t *out);

/** As `tensor_cast`, but links only the kernel from bf16 to f32. */
tensor_status_t tensor_cast_bf16_to_f32(const tensor_t *source, const tensor_t *out);

/** As `tensor_cast`, but links only the kernel from f32 to bf16. */
tensor_status_t tensor_cast_f32_to_bf16(const tensor_t *source, const tensor_t *out);

/**
 * `out = source * scale + offset`, computed in f32, which one of the two tensors must be. An integer result
 * is rounded to nearest even and saturates, and NaN gives 0. Q15 takes a scale of 1/32768 in, 32768 out.
 */
tensor_status_t tensor_cast_scaled(const tensor_t *source, float scale, float offset, const tensor_t *out);

/** As `tensor_cast_scaled`, but links only the kernel from i8 to f32. */
tensor_status_t tensor_cast_scaled_i8_to_f32(const tensor_t *source, float scale, float offset,
                                             const tensor_t *out);

/** As `tensor_cast_scaled`, but links only the kernel from u8 to f32. */
tensor_status_t tensor_cast_scaled_u8_to_f32(const tensor_t *source, float scale, float offset,
                                             const tensor_t *out);

/** As `tensor_cast_scaled`, but links only the kernel from i16 to f32. */
tensor_status_t tensor_cast_scaled_i16_to_f32(const tensor_t *source, float scale, float offset,
                                              const tensor_t *out);

/** As `tensor_cast_scaled`, but links only the kernel from u16 to f32. */
tensor_status_t tensor_cast_scaled_u16_to_f32(const tensor_t *source, float scale, float offset,
                                              const tensor_t *out);

/** As `tensor_cast_scaled`, but links only the kernel from i32 to f32. */
tensor_status_t tensor_cast_scaled_i32_to_f32(const tensor_t *source, float scale, float offset,
                                              const tensor_t *out);

/** As `tensor_cast_scaled`, but links only the kernel from f32 to i8. */
tensor_status_t tensor_cast_scaled_f32_to_i8(const tensor_t *source, float scale, float offset,
                                             const tensor_t *out);

/** As `tensor_cast_scaled`, but links only the kernel from f32 to u8. */
tensor_status_t tensor_cast_scaled_f32_to_u8(const tensor_t *source, float scale, float offset,
                                             const tensor_t *out);

/** As `tensor_cast_scaled`, but links only the kernel from f32 to i16. */
tensor_status_t tensor_cast_scaled_f32_to_i16(const tensor_t *source, float scale, float offset,
                                              const tensor_t *out);

/** As `tensor_cast_scaled`, but links only the kernel from f32 to u16. */
tensor_status_t tensor_cast_scaled_f32_to_u16(const tensor_t *source, float scale, float offset,
                                              const tensor_t *out);

/** As `tensor_cast_scaled`, but links only the kernel from f32 to i32. */
tensor_status_t tensor_cast_scaled_f32_to_i32(const tensor_t *source, float scale, float offset,
                                              const tensor_t *out);

/** The bools that say where the comparison holds between f32 `a` and `b`, broadcasting. No gradient flows through it. */
tensor_node_t tensor_graph_compare(tensor_graph_t *graph, tensor_node_t a, tensor_comparison_t comparison,
                                   tensor_node_t b);

/**
 * Writes 1 to the bool tensor `out` where the comparison holds, and 0 elsewhere, broadcasting. `a` and `b`
 * have one dtype: f32, f64 or an integer.
 */
tensor_status_t tensor_compare(const tensor_t *a, tensor_comparison_t comparison, const tensor_t *b,
                               const tensor_t *out);

/** As `tensor_compare`, but links only the f32 kernel. */
tensor_status_t tensor_compare_f32(const tensor_t *a, tensor_comparison_t comparison, const tensor_t *b,
                                   const tensor_t *out);

/**
 * Takes from `a` where the bool `condition` is true and from `b` elsewhere, broadcasting. `a`, `b` and
 * `out` have any one dtype.
 */
tensor_status_t tensor_where(const tensor_t *condition, const tensor_t *a, const tensor_t *b,
                             const tensor_t *out);

/**
 * `minimum(maximum(x, low), high)`, so NaN stays NaN. The bounds are cast to the dtype of `x` and `out`:
 * f32, f64 or an integer. An infinity leaves that side open.
 */
tensor_status_t tensor_clamp(const tensor_t *x, double low, double high, const tensor_t *out);

/** As `tensor_clamp`, but links only the f32 kernel. */
tensor_status_t tensor_clamp_f32(const tensor_t *x, float low, float high, const tensor_t *out);

/** Sets the defaults. `size` is `sizeof *options`. */
tensor_status_t tensor_conv_options_init(tensor_conv_options_t *options, size_t size);

/**
 * Convolves `x`, [batch, channels, length], with `weight`, [outputs, channels / groups, size], and adds
 * `bias`, [outputs], unless it is `TENSOR_NO_NODE`. Null `options` are the defaults.
 */
tensor_node_t tensor_graph_conv1d(tensor_graph_t *graph, tensor_node_t x, tensor_node_t weight,
                                  tensor_node_t bias, const tensor_conv_options_t *options);

/** As `tensor_graph_conv1d`, on [batch, channels, height, width] and [outputs, channels / groups, rows, columns]. */
tensor_node_t tensor_graph_conv2d(tensor_graph_t *graph, tensor_node_t x, tensor_node_t weight,
                                  tensor_node_t bias, const tensor_conv_options_t *options);

/** The eager form of `tensor_graph_conv1d`. `bias` and `options` may be null. */
tensor_status_t tensor_conv1d(const tensor_t *x, const tensor_t *weight, const tensor_t *bias,
                              const tensor_conv_options_t *options, const tensor_t *out);

/** The eager form of `tensor_graph_conv2d`. `bias` and `options` may be null. */
tensor_status_t tensor_conv2d(const tensor_t *x, const tensor_t *weight, const tensor_t *bias,
                              const tensor_conv_options_t *options, const tensor_t *out);

/**
 * Spreads each pixel of `x`, [batch, channels, height, width], through `weight`, [channels, outputs / groups, rows,
 * columns], and adds `bias`, [outputs], unless it is `TENSOR_NO_NODE`. The padding is taken off both ends of the result.
 * `output_padding` is null, or the rows and the columns to add at its end, each less than the stride or the dilation.
 */
tensor_node_t tensor_graph_conv_transpose2d(tensor_graph_t *graph, tensor_node_t x, tensor_node_t weight,
                                            tensor_node_t bias, const tensor_conv_options_t *options,
                                            const size_t *output_padding);

/** The eager form of `tensor_graph_conv_transpose2d`. `bias`, `options` and `output_padding` may be null. */
tensor_status_t tensor_conv_transpose2d(const tensor_t *x, const tensor_t *weight, const tensor_t *bias,
                                        const tensor_conv_options_t *options, const size_t *output_padding,
                                        const tensor_t *out);

/** Copies `source`, broadcast to the shape of `out`, bit for bit. The dtypes must match. */
tensor_status_t tensor_copy(const tensor_t *source, const tensor_t *out);

/**
 * The gradient of a reshape: lays `gradient` out, in row-major order, in the forward input's shape, which
 * `out` has, with any strides. There is no arithmetic.
 */
tensor_status_t tensor_reshape_gradient(const tensor_t *gradient, const tensor_t *out);

/** The copying form of `tensor_reshape`: copies the elements, in row-major order, into the shape of `out`. */
tensor_status_t tensor_reshape_copy(const tensor_t *source, const tensor_t *out);

/**
 * Sets every element to `value`, cast to the dtype of `out`. For a 64-bit integer that no double holds,
 * give `tensor_copy` a tensor of rank 0.
 */
tensor_status_t tensor_fill(double value, const tensor_t *out);

/** As `tensor_fill`, but links only the f32 kernel. */
tensor_status_t tensor_fill_f32(float value, const tensor_t *out);

/**
 * Joins an array of `count` tensors along an axis. They have the dtype of `out`, and its length on every
 * other axis. A part may already lie in its own place in `out`.
 */
tensor_status_t tensor_concat(size_t count, const tensor_t *parts, int32_t axis, const tensor_t *out);

/**
 * Surrounds `x` with `value`, cast to its dtype: `before[i]` and `after[i]` elements on axis `i`. `x` may
 * already lie in its own place in `out`.
 */
tensor_status_t tensor_pad(const tensor_t *x, const size_t *before, const size_t *after, double value,
                           const tensor_t *out);

/** As `tensor_pad` on f32, without linking the value's conversions. */
tensor_status_t tensor_pad_f32(const tensor_t *x, const size_t *before, const size_t *after, float value,
                               const tensor_t *out);

/**
 * `a / b`, broadcasting.
 * On f32; `out` may be an operand.
 */
tensor_status_t tensor_div(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/**
 * `a` to the power `b`, broadcasting.
 * On f32; `out` may be an operand.
 */
tensor_status_t tensor_pow(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/**
 * `-x`.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_neg(const tensor_t *x, const tensor_t *out);

/**
 * The absolute value.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_abs(const tensor_t *x, const tensor_t *out);

/**
 * The square root.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_sqrt(const tensor_t *x, const tensor_t *out);

/**
 * `e` to the power `x`.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_exp(const tensor_t *x, const tensor_t *out);

/**
 * The natural logarithm.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_log(const tensor_t *x, const tensor_t *out);

/**
 * The sine.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_sin(const tensor_t *x, const tensor_t *out);

/**
 * The cosine.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_cos(const tensor_t *x, const tensor_t *out);

/**
 * The hyperbolic tangent.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_tanh(const tensor_t *x, const tensor_t *out);

/**
 * `1 / (1 + exp(-x))`.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_sigmoid(const tensor_t *x, const tensor_t *out);

/**
 * `max(x, 0)`.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_relu(const tensor_t *x, const tensor_t *out);

/**
 * `min(max(x, 0), 6)`.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_relu6(const tensor_t *x, const tensor_t *out);

/**
 * GELU, in its exact form with the error function.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_gelu(const tensor_t *x, const tensor_t *out);

/**
 * `x * sigmoid(x)`.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_silu(const tensor_t *x, const tensor_t *out);

/**
 * `x` where it is positive, else `slope * x`.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_leaky_relu(const tensor_t *x, float slope, const tensor_t *out);

/**
 * `x` where it is positive, else `alpha * (exp(x) - 1)`.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_elu(const tensor_t *x, float alpha, const tensor_t *out);

/**
 * `x * hard_sigmoid(x)`.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_hard_swish(const tensor_t *x, const tensor_t *out);

/**
 * `x / 6 + 0.5`, held between 0 and 1.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_hard_sigmoid(const tensor_t *x, const tensor_t *out);

/**
 * `log(1 + exp(x))`, without overflow.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_softplus(const tensor_t *x, const tensor_t *out);

/**
 * GELU, in the approximate form that uses `tanh`.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_gelu_tanh(const tensor_t *x, const tensor_t *out);

/**
 * Softmax along an axis. A row of minus infinities gives NaN.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_softmax(const tensor_t *x, int32_t axis, const tensor_t *out);

/**
 * The logarithm of softmax along an axis. A row of minus infinities gives NaN.
 * On f32; `out` may be `x`.
 */
tensor_status_t tensor_log_softmax(const tensor_t *x, int32_t axis, const tensor_t *out);

/**
 * The mean squared difference.
 * `out` has rank 0.
 */
tensor_status_t tensor_mse_loss(const tensor_t *prediction, const tensor_t *target, const tensor_t *out);

/**
 * The mean absolute difference.
 * `out` has rank 0.
 */
tensor_status_t tensor_l1_loss(const tensor_t *prediction, const tensor_t *target, const tensor_t *out);

/**
 * The mean Huber loss: squared below `delta`, linear above.
 * `out` has rank 0.
 */
tensor_status_t tensor_huber_loss(const tensor_t *prediction, const tensor_t *target, float delta,
                                  const tensor_t *out);

/**
 * The mean binary cross-entropy of `sigmoid(logits)`.
 * `out` has rank 0.
 */
tensor_status_t tensor_bce_with_logits(const tensor_t *logits, const tensor_t *target, const tensor_t *out);

/**
 * The mean cross-entropy of `logits` (classes on axis 1) and integer class `labels`.
 * `out` has rank 0.
 */
tensor_status_t tensor_cross_entropy(const tensor_t *logits, const tensor_t *labels, const tensor_t *out);

/**
 * The mean cross-entropy of `logits` (classes on axis 1) and class `probabilities`.
 * `out` has rank 0.
 */
tensor_status_t tensor_soft_cross_entropy(const tensor_t *logits, const tensor_t *probabilities,
                                          const tensor_t *out);

/** An f32 constant of rank 0. */
tensor_node_t tensor_graph_scalar(tensor_graph_t *graph, float value);

/**
 * Makes `value` the next contents of `state`, after each successful run that reads `state`.
 * `value` stays readable. No gradient flows from one run to another. Record it before the optimiser.
 */
tensor_node_t tensor_graph_carry(tensor_graph_t *graph, tensor_node_t state, tensor_node_t value);

/**
 * `x` under another shape; one length may be -1. It is a view where possible, and a copy otherwise.
 * `shape` has `rank` items.
 */
tensor_node_t tensor_graph_reshape(tensor_graph_t *graph, tensor_node_t x, size_t rank,
                                   const ptrdiff_t *shape);

/** `gradient`, laid out in the shape of `input`: the gradient of a reshape of `input`. */
tensor_node_t tensor_graph_reshape_gradient(tensor_graph_t *graph, tensor_node_t gradient,
                                            tensor_node_t input);

/** A view with two axes swapped. */
tensor_node_t tensor_graph_transpose(tensor_graph_t *graph, tensor_node_t x, int32_t axis0, int32_t axis1);

/**
 * A view whose axis `i` is axis `axes[i]` of `x`.
 * `axes` has `rank` items.
 */
tensor_node_t tensor_graph_permute(tensor_graph_t *graph, tensor_node_t x, size_t rank, const int32_t *axes);

/** A view of Python's `start:stop:step` on one axis. */
tensor_node_t tensor_graph_slice(tensor_graph_t *graph, tensor_node_t x, int32_t axis, ptrdiff_t start,
                                 ptrdiff_t stop, ptrdiff_t step);

/** A view of one index of an axis, without that axis. */
tensor_node_t tensor_graph_select(tensor_graph_t *graph, tensor_node_t x, int32_t axis, ptrdiff_t index);

/** A view with one axis reversed. */
tensor_node_t tensor_graph_flip(tensor_graph_t *graph, tensor_node_t x, int32_t axis);

/**
 * A view that repeats axes of length 1, and adds leading ones.
 * `shape` has `rank` items.
 */
tensor_node_t tensor_graph_broadcast(tensor_graph_t *graph, tensor_node_t x, size_t rank,
                                     const size_t *shape);

/** A view of windows of `size` elements, `step` apart; a new last axis runs along each. */
tensor_node_t tensor_graph_windows(tensor_graph_t *graph, tensor_node_t x, int32_t axis, size_t size,
                                   size_t step);

/** A view of `x` that no gradient flows through. */
tensor_node_t tensor_graph_stop_gradient(tensor_graph_t *graph, tensor_node_t x);

/**
 * Joins `parts` along an axis.
 * `parts` has `count` items.
 */
tensor_node_t tensor_graph_concat(tensor_graph_t *graph, size_t count, const tensor_node_t *parts,
                                  int32_t axis);

/** Looks `indices` up along one axis of `x`; their axes replace it. With axis 0 this is an embedding. */
tensor_node_t tensor_graph_index_select(tensor_graph_t *graph, tensor_node_t x, int32_t axis,
                                        tensor_node_t indices);

/** PyTorch's `gather`: each element of `indices` picks from `x` along `axis`. */
tensor_node_t tensor_graph_gather(tensor_graph_t *graph, tensor_node_t x, int32_t axis,
                                  tensor_node_t indices);

/** `a` where `condition` (bool or f32) is not zero, else `b`, broadcasting. */
tensor_node_t tensor_graph_where(tensor_graph_t *graph, tensor_node_t condition, tensor_node_t a,
                                 tensor_node_t b);

/** `x` as f32, from any dtype but f64. */
tensor_node_t tensor_graph_cast(tensor_graph_t *graph, tensor_node_t x);

/**
 * In a training run, zeroes each element with this probability and scales the rest up to match.
 * The masks follow from `seed` and the number of training runs so far.
 */
tensor_node_t tensor_graph_dropout(tensor_graph_t *graph, tensor_node_t x, float probability, uint32_t seed);

/** `a + b`, broadcasting. */
tensor_node_t tensor_graph_add(tensor_graph_t *graph, tensor_node_t a, tensor_node_t b);

/** `a - b`, broadcasting. */
tensor_node_t tensor_graph_sub(tensor_graph_t *graph, tensor_node_t a, tensor_node_t b);

/** `a * b`, broadcasting. */
tensor_node_t tensor_graph_mul(tensor_graph_t *graph, tensor_node_t a, tensor_node_t b);

/** `a / b`, broadcasting. */
tensor_node_t tensor_graph_div(tensor_graph_t *graph, tensor_node_t a, tensor_node_t b);

/** The smaller of `a` and `b`, broadcasting; NaN if either is. */
tensor_node_t tensor_graph_minimum(tensor_graph_t *graph, tensor_node_t a, tensor_node_t b);

/** The larger of `a` and `b`, broadcasting; NaN if either is. */
tensor_node_t tensor_graph_maximum(tensor_graph_t *graph, tensor_node_t a, tensor_node_t b);

/** `a` to the power `b`, broadcasting. */
tensor_node_t tensor_graph_pow(tensor_graph_t *graph, tensor_node_t a, tensor_node_t b);

/** `-x`. */
tensor_node_t tensor_graph_neg(tensor_graph_t *graph, tensor_node_t x);

/** The absolute value. */
tensor_node_t tensor_graph_abs(tensor_graph_t *graph, tensor_node_t x);

/** The square root. */
tensor_node_t tensor_graph_sqrt(tensor_graph_t *graph, tensor_node_t x);

/** `e` to the power `x`. */
tensor_node_t tensor_graph_exp(tensor_graph_t *graph, tensor_node_t x);

/** The natural logarithm. */
tensor_node_t tensor_graph_log(tensor_graph_t *graph, tensor_node_t x);

/** The sine. */
tensor_node_t tensor_graph_sin(tensor_graph_t *graph, tensor_node_t x);

/** The cosine. */
tensor_node_t tensor_graph_cos(tensor_graph_t *graph, tensor_node_t x);

/** The hyperbolic tangent. */
tensor_node_t tensor_graph_tanh(tensor_graph_t *graph, tensor_node_t x);

/** `1 / (1 + exp(-x))`. */
tensor_node_t tensor_graph_sigmoid(tensor_graph_t *graph, tensor_node_t x);

/** `max(x, 0)`. */
tensor_node_t tensor_graph_relu(tensor_graph_t *graph, tensor_node_t x);

/** `min(max(x, 0), 6)`. */
tensor_node_t tensor_graph_relu6(tensor_graph_t *graph, tensor_node_t x);

/** GELU, in its exact form with the error function. */
tensor_node_t tensor_graph_gelu(tensor_graph_t *graph, tensor_node_t x);

/** `x * sigmoid(x)`. */
tensor_node_t tensor_graph_silu(tensor_graph_t *graph, tensor_node_t x);

/** `x` where it is positive, else `slope * x`. */
tensor_node_t tensor_graph_leaky_relu(tensor_graph_t *graph, tensor_node_t x, float slope);

/** `x`, held between `low` and `high`. */
tensor_node_t tensor_graph_clamp(tensor_graph_t *graph, tensor_node_t x, float low, float high);

/** `x` where it is positive, else `alpha * (exp(x) - 1)`. */
tensor_node_t tensor_graph_elu(tensor_graph_t *graph, tensor_node_t x, float alpha);

/** `x * hard_sigmoid(x)`. */
tensor_node_t tensor_graph_hard_swish(tensor_graph_t *graph, tensor_node_t x);

/** `x / 6 + 0.5`, held between 0 and 1. */
tensor_node_t tensor_graph_hard_sigmoid(tensor_graph_t *graph, tensor_node_t x);

/** `log(1 + exp(x))`, without overflow. */
tensor_node_t tensor_graph_softplus(tensor_graph_t *graph, tensor_node_t x);

/** GELU, in the approximate form that uses `tanh`. */
tensor_node_t tensor_graph_gelu_tanh(tensor_graph_t *graph, tensor_node_t x);

/**
 * The sum over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
 * `axes` has `count` items.
 */
tensor_node_t tensor_graph_sum(tensor_graph_t *graph, tensor_node_t x, size_t count, const int32_t *axes,
                               bool keep_axes);

/**
 * The mean over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
 * `axes` has `count` items.
 */
tensor_node_t tensor_graph_mean(tensor_graph_t *graph, tensor_node_t x, size_t count, const int32_t *axes,
                                bool keep_axes);

/**
 * The variance over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
 * The divisor is the count less `correction`; PyTorch uses 1.
 * `axes` has `count` items.
 */
tensor_node_t tensor_graph_variance(tensor_graph_t *graph, tensor_node_t x, size_t count, const int32_t *axes,
                                    size_t correction, bool keep_axes);

/**
 * The largest element over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
 * Ties share the gradient.
 * `axes` has `count` items.
 */
tensor_node_t tensor_graph_max(tensor_graph_t *graph, tensor_node_t x, size_t count, const int32_t *axes,
                               bool keep_axes);

/**
 * The smallest element over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
 * Ties share the gradient.
 * `axes` has `count` items.
 */
tensor_node_t tensor_graph_min(tensor_graph_t *graph, tensor_node_t x, size_t count, const int32_t *axes,
                               bool keep_axes);

/** Softmax along an axis. A row of minus infinities gives NaN. */
tensor_node_t tensor_graph_softmax(tensor_graph_t *graph, tensor_node_t x, int32_t axis);

/** The logarithm of softmax along an axis. A row of minus infinities gives NaN. */
tensor_node_t tensor_graph_log_softmax(tensor_graph_t *graph, tensor_node_t x, int32_t axis);

/** The matrix product, by NumPy's rules: leading axes broadcast, and an operand may be a vector. */
tensor_node_t tensor_graph_matmul(tensor_graph_t *graph, tensor_node_t a, tensor_node_t b);

/**
 * `x` times the transpose of `weight` (outputs by inputs), plus `bias`.
 * `bias` may be `TENSOR_NO_NODE`.
 */
tensor_node_t tensor_graph_linear(tensor_graph_t *graph, tensor_node_t x, tensor_node_t weight,
                                  tensor_node_t bias);

/**
 * Gives `x` a mean of 0 and a variance of 1 over its last `axes` axes, then multiplies by `weight` and adds
 * `bias`, which have the shape of those axes. A bias needs a weight. PyTorch's `epsilon` is 1e-5.
 * `weight` and `bias` may be `TENSOR_NO_NODE`.
 */
tensor_node_t tensor_graph_layer_norm(tensor_graph_t *graph, tensor_node_t x, size_t axes,
                                      tensor_node_t weight, tensor_node_t bias, float epsilon);

/**
 * Normalises each channel of `x`, `[batch, channels, ...]`, then multiplies by `weight` and adds `bias`. A bias
 * needs a weight. Every operand but `x` has a value for each channel.
 * `mean` and `variance` are states. A training run uses the batch's statistics, and moves the states towards them
 * by `momentum`; it fails if a channel has only one value. Other runs use the states.
 * PyTorch's `momentum` is 0.1, and its `epsilon` 1e-5.
 * `weight` and `bias` may be `TENSOR_NO_NODE`.
 */
tensor_node_t tensor_graph_batch_norm(tensor_graph_t *graph, tensor_node_t x, tensor_node_t mean,
                                      tensor_node_t variance, tensor_node_t weight, tensor_node_t bias,
                                      float momentum, float epsilon);

/**
 * As `batch_norm`, but every run uses `mean` and `variance`, which can be any nodes. They take no gradient and
 * never change.
 * `weight` and `bias` may be `TENSOR_NO_NODE`.
 */
tensor_node_t tensor_graph_frozen_batch_norm(tensor_graph_t *graph, tensor_node_t x, tensor_node_t mean,
                                             tensor_node_t variance, tensor_node_t weight, tensor_node_t bias,
                                             float epsilon);

/**
 * One layer and one direction of PyTorch's LSTM, over `x`, `[batch, time, features]`. It gives the hidden state
 * after each step, `[batch, time, units]`. With `last_only` it gives the last, `[batch, units]`, and stores no others.
 * The weights and biases are PyTorch's. `hidden` and `cell`, `[batch, units]`, are the first state, or else zeros.
 * With `reverse` it starts from the end of `x`.
 * `bias_ih` and `bias_hh` and `hidden` and `cell` may be `TENSOR_NO_NODE`.
 */
tensor_node_t tensor_graph_lstm(tensor_graph_t *graph, tensor_node_t x, tensor_node_t weight_ih,
                                tensor_node_t weight_hh, tensor_node_t bias_ih, tensor_node_t bias_hh,
                                tensor_node_t hidden, tensor_node_t cell, bool reverse, bool last_only);

/**
 * As `lstm`, for a GRU. With `reset_first`, the reset gate scales the hidden state before its product
 * with the weights, as ONNX's does without `linear_before_reset`. PyTorch's scales the product.
 * `bias_ih` and `bias_hh` and `hidden` may be `TENSOR_NO_NODE`.
 */
tensor_node_t tensor_graph_gru(tensor_graph_t *graph, tensor_node_t x, tensor_node_t weight_ih,
                               tensor_node_t weight_hh, tensor_node_t bias_ih, tensor_node_t bias_hh,
                               tensor_node_t hidden, bool reverse, bool last_only, bool reset_first);

/**
 * As `lstm`, for PyTorch's plain RNN, with a tanh or a `relu`.
 * `bias_ih` and `bias_hh` and `hidden` may be `TENSOR_NO_NODE`.
 */
tensor_node_t tensor_graph_rnn(tensor_graph_t *graph, tensor_node_t x, tensor_node_t weight_ih,
                               tensor_node_t weight_hh, tensor_node_t bias_ih, tensor_node_t bias_hh,
                               tensor_node_t hidden, bool reverse, bool last_only, bool relu);

/** The last hidden state, `[batch, units]`, of the recurrent layer that gave `y`. */
tensor_node_t tensor_graph_last_hidden(tensor_graph_t *graph, tensor_node_t y);

/** The last cell state, `[batch, units]`, of the LSTM that gave `y`. */
tensor_node_t tensor_graph_last_cell(tensor_graph_t *graph, tensor_node_t y);

/** The mean squared difference. */
tensor_node_t tensor_graph_mse_loss(tensor_graph_t *graph, tensor_node_t prediction, tensor_node_t target);

/** The mean absolute difference. */
tensor_node_t tensor_graph_l1_loss(tensor_graph_t *graph, tensor_node_t prediction, tensor_node_t target);

/** The mean Huber loss: squared below `delta`, linear above. */
tensor_node_t tensor_graph_huber_loss(tensor_graph_t *graph, tensor_node_t prediction, tensor_node_t target,
                                      float delta);

/** The mean binary cross-entropy of `sigmoid(logits)`. */
tensor_node_t tensor_graph_bce_with_logits(tensor_graph_t *graph, tensor_node_t logits, tensor_node_t target);

/** The mean cross-entropy of `logits` (classes on axis 1) and integer class `labels`. */
tensor_node_t tensor_graph_cross_entropy(tensor_graph_t *graph, tensor_node_t logits, tensor_node_t labels);

/** The mean cross-entropy of `logits` (classes on axis 1) and class `probabilities`. */
tensor_node_t tensor_graph_soft_cross_entropy(tensor_graph_t *graph, tensor_node_t logits,
                                              tensor_node_t probabilities);

/** i8 or u8 `x` unchanged, with a note of what its integers stand for, which a model file keeps. */
tensor_node_t tensor_graph_with_scale(tensor_graph_t *graph, tensor_node_t x,
                                      const tensor_quantization_t *quantization);

/** f32 `x` as the nearest i8 values. Ties go away from zero, and NaN gives the zero point. */
tensor_node_t tensor_graph_quantize(tensor_graph_t *graph, tensor_node_t x,
                                    const tensor_quantization_t *result);

/** The f32 values that i8 or u8 `x` stands for. */
tensor_node_t tensor_graph_dequantize(tensor_graph_t *graph, tensor_node_t x,
                                      const tensor_quantization_t *quantization);

/** i8 or u8 `x` at another scale and zero point, as u8 with `to_u8` and otherwise as i8. */
tensor_node_t tensor_graph_requantize(tensor_graph_t *graph, tensor_node_t x,
                                      const tensor_quantization_t *x_quantization,
                                      const tensor_quantization_t *result, bool to_u8);

/**
 * Convolves i8 `x`, `[batch, height, width, channels]`, with weights of
 * `[outputs, rows, columns, channels / groups]`.
 * A null `window` has strides of 1 and no padding.
 */
tensor_node_t tensor_graph_quantized_conv2d(tensor_graph_t *graph, tensor_node_t x,
                                            const tensor_quantized_layer_t *layer,
                                            const tensor_quantized_window_t *window);

/**
 * Convolves each channel of i8 `x` alone, with weights of `[rows, columns, outputs]`. The outputs are a
 * multiple of the channels, and those of one channel are consecutive.
 * A null `window` has strides of 1 and no padding.
 */
tensor_node_t tensor_graph_quantized_depthwise_conv2d(tensor_graph_t *graph, tensor_node_t x,
                                                      const tensor_quantized_layer_t *layer,
                                                      const tensor_quantized_window_t *window);

/** Multiplies the last axis of i8 `x` by weights of `[outputs, inputs]`. */
tensor_node_t tensor_graph_quantized_linear(tensor_graph_t *graph, tensor_node_t x,
                                            const tensor_quantized_layer_t *layer);

/**
 * `a + b` on i8, with broadcasting.
 * `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
 */
tensor_node_t tensor_graph_quantized_add(tensor_graph_t *graph, tensor_node_t a,
                                         const tensor_quantization_t *a_quantization, tensor_node_t b,
                                         const tensor_quantization_t *b_quantization,
                                         const tensor_quantization_t *result, const int8_t *bounds);

/**
 * `a - b` on i8, with broadcasting.
 * `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
 */
tensor_node_t tensor_graph_quantized_sub(tensor_graph_t *graph, tensor_node_t a,
                                         const tensor_quantization_t *a_quantization, tensor_node_t b,
                                         const tensor_quantization_t *b_quantization,
                                         const tensor_quantization_t *result, const int8_t *bounds);

/**
 * `a * b` on i8, with broadcasting.
 * `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
 */
tensor_node_t tensor_graph_quantized_mul(tensor_graph_t *graph, tensor_node_t a,
                                         const tensor_quantization_t *a_quantization, tensor_node_t b,
                                         const tensor_quantization_t *b_quantization,
                                         const tensor_quantization_t *result, const int8_t *bounds);

/**
 * The largest value in each window of i8 `x`, `[batch, height, width, channels]`, at the scale of `x`.
 * `size` is the window's rows and columns, and the padding is less than that.
 * A null `window` has strides of 1 and no padding.
 * `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
 */
tensor_node_t tensor_graph_quantized_max_pool2d(tensor_graph_t *graph, tensor_node_t x, const uint16_t *size,
                                                const tensor_quantized_window_t *window,
                                                const int8_t *bounds);

/**
 * The mean of each window of i8 `x`, `[batch, height, width, channels]`, at the scale of `x`. It leaves the
 * padding out.
 * `size` is the window's rows and columns, and the padding is less than that.
 * A null `window` has strides of 1 and no padding.
 * `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
 */
tensor_node_t tensor_graph_quantized_avg_pool2d(tensor_graph_t *graph, tensor_node_t x, const uint16_t *size,
                                                const tensor_quantized_window_t *window,
                                                const int8_t *bounds);

/**
 * The mean of i8 `x` over `axes`, or over all if there are none. With `keep_axes` they stay, with length 1.
 * `axes` has `count` items.
 */
tensor_node_t tensor_graph_quantized_mean(tensor_graph_t *graph, tensor_node_t x,
                                          const tensor_quantization_t *x_quantization,
                                          const tensor_quantization_t *result, size_t count,
                                          const int32_t *axes, bool keep_axes);

/**
 * The softmax of `beta * x` along the last axis of i8 `x`. The result has the scale 1/256 and the zero
 * point -128.
 */
tensor_node_t tensor_graph_quantized_softmax(tensor_graph_t *graph, tensor_node_t x, float x_scale,
                                             float beta);

/** The sigmoid of i8 `x`. The result has the scale 1/256 and the zero point -128. */
tensor_node_t tensor_graph_quantized_sigmoid(tensor_graph_t *graph, tensor_node_t x,
                                             const tensor_quantization_t *quantization);

/** The hyperbolic tangent of i8 `x`. The result has the scale 1/128 and the zero point 0. */
tensor_node_t tensor_graph_quantized_tanh(tensor_graph_t *graph, tensor_node_t x,
                                          const tensor_quantization_t *quantization);

/** `x * relu6(x + 3) / 6` on i8. The result's scale is more than 1/128 of that of `x`. */
tensor_node_t tensor_graph_quantized_hard_swish(tensor_graph_t *graph, tensor_node_t x,
                                                const tensor_quantization_t *x_quantization,
                                                const tensor_quantization_t *result);

/** i8 `x` where it is positive, else `slope * x`, at the result's scale. */
tensor_node_t tensor_graph_quantized_leaky_relu(tensor_graph_t *graph, tensor_node_t x,
                                                const tensor_quantization_t *x_quantization,
                                                const tensor_quantization_t *result, float slope);

/**
 * i8 `x` at the result's scale, with its integers held to `bounds`.
 * `bounds` is the lowest and the highest integer in the result, or null for -128 and 127.
 */
tensor_node_t tensor_graph_quantized_clamp(tensor_graph_t *graph, tensor_node_t x,
                                           const tensor_quantization_t *x_quantization,
                                           const tensor_quantization_t *result, const int8_t *bounds);

/** `max(x, 0)` on i8, at the result's scale. */
tensor_node_t tensor_graph_quantized_relu(tensor_graph_t *graph, tensor_node_t x,
                                          const tensor_quantization_t *x_quantization,
                                          const tensor_quantization_t *result);

/** i8 `x` held between 0 and 6, at the result's scale. */
tensor_node_t tensor_graph_quantized_relu6(tensor_graph_t *graph, tensor_node_t x,
                                           const tensor_quantization_t *x_quantization,
                                           const tensor_quantization_t *result);

/**
 * Joins i8 `parts`, which all have one scale and zero point, along an axis.
 * `parts` has `count` items.
 */
tensor_node_t tensor_graph_quantized_concat(tensor_graph_t *graph, size_t count, const tensor_node_t *parts,
                                            int32_t axis);

/**
 * The i32 index of the first largest element along an axis of f32 or i8 `x`. With `keep_axes` the axis
 * stays, with length 1.
 */
tensor_node_t tensor_graph_argmax(tensor_graph_t *graph, tensor_node_t x, int32_t axis, bool keep_axes);

/**
 * The FFT of the last axis of `x`, whose length `n` is a power of two from 16 to 4,096. It becomes two axes: the
 * `n / 2 + 1` bins, and their real and imaginary parts. `x` is first multiplied by any `window`, a vector that is
 * centred among zeros if it is shorter.
 * `window` may be `TENSOR_NO_NODE`.
 */
tensor_node_t tensor_graph_rfft(tensor_graph_t *graph, tensor_node_t x, tensor_node_t window);

/**
 * The `rfft` of each frame of `size` samples along the last axis, `hop` apart and with no padding. That axis becomes
 * three: the frames, the bins, and their two parts.
 * `window` may be `TENSOR_NO_NODE`.
 */
tensor_node_t tensor_graph_stft(tensor_graph_t *graph, tensor_node_t x, size_t size, size_t hop,
                                tensor_node_t window);

/** `sqrt(re * re + im * im)`, in place of a last axis that holds those two parts. */
tensor_node_t tensor_graph_complex_magnitude(tensor_graph_t *graph, tensor_node_t x);

/** `re * re + im * im`, in place of a last axis that holds those two parts. */
tensor_node_t tensor_graph_complex_power(tensor_graph_t *graph, tensor_node_t x);

/** A Hann window of 2 to 65,536 taps: `periodic` as PyTorch's, or else symmetric as NumPy's. */
tensor_node_t tensor_graph_hann_window(tensor_graph_t *graph, size_t length, bool periodic);

/** A Hamming window of 2 to 65,536 taps: `periodic` as PyTorch's, or else symmetric as NumPy's. */
tensor_node_t tensor_graph_hamming_window(tensor_graph_t *graph, size_t length, bool periodic);

/**
 * Sums the last axis, whose bins run from 0 to half the sample rate, into triangular `bands` between `low` and `high`
 * hertz. They are evenly spaced on HTK's mel scale, or on Slaney's. Each has a peak of 1, or with `equal_area` an area
 * of 1.
 */
tensor_node_t tensor_graph_mel(tensor_graph_t *graph, tensor_node_t x, size_t bands, float sample_rate,
                               float low, float high, bool slaney, bool equal_area);

/**
 * The first `count` coefficients of the DCT-II of the last axis: `orthonormal`, as MFCCs have it, or else twice the
 * plain sums.
 */
tensor_node_t tensor_graph_dct(tensor_graph_t *graph, tensor_node_t x, size_t count, bool orthonormal);

/** The op `scalar` and its gradient, for a loader. */
const void *tensor_op_scalar(void);

/** The op `carry` and its gradient, for a loader. */
const void *tensor_op_carry(void);

/** The op `reshape` and its gradient, for a loader. */
const void *tensor_op_reshape(void);

/** The op `transpose` and its gradient, for a loader. */
const void *tensor_op_transpose(void);

/** The op `permute` and its gradient, for a loader. */
const void *tensor_op_permute(void);

/** The op `slice` and its gradient, for a loader. */
const void *tensor_op_slice(void);

/** The op `select` and its gradient, for a loader. */
const void *tensor_op_select(void);

/** The op `flip` and its gradient, for a loader. */
const void *tensor_op_flip(void);

/** The op `broadcast` and its gradient, for a loader. */
const void *tensor_op_broadcast(void);

/** The op `windows` and its gradient, for a loader. */
const void *tensor_op_windows(void);

/** The op `stop_gradient` and its gradient, for a loader. */
const void *tensor_op_stop_gradient(void);

/** The op `concat` and its gradient, for a loader. */
const void *tensor_op_concat(void);

/** The op `pad` and its gradient, for a loader. */
const void *tensor_op_pad(void);

/** The op `index_select` and its gradient, for a loader. */
const void *tensor_op_index_select(void);

/** The op `gather` and its gradient, for a loader. */
const void *tensor_op_gather(void);

/** The op `where` and its gradient, for a loader. */
const void *tensor_op_where(void);

/** The op `cast` and its gradient, for a loader. */
const void *tensor_op_cast(void);

/** The op `dropout` and its gradient, for a loader. */
const void *tensor_op_dropout(void);

/** The op `compare` and its gradient, for a loader. */
const void *tensor_op_compare(void);

/** The op `add` and its gradient, for a loader. */
const void *tensor_op_add(void);

/** The op `sub` and its gradient, for a loader. */
const void *tensor_op_sub(void);

/** The op `mul` and its gradient, for a loader. */
const void *tensor_op_mul(void);

/** The op `div` and its gradient, for a loader. */
const void *tensor_op_div(void);

/** The op `minimum` and its gradient, for a loader. */
const void *tensor_op_minimum(void);

/** The op `maximum` and its gradient, for a loader. */
const void *tensor_op_maximum(void);

/** The op `pow` and its gradient, for a loader. */
const void *tensor_op_pow(void);

/** The op `neg` and its gradient, for a loader. */
const void *tensor_op_neg(void);

/** The op `abs` and its gradient, for a loader. */
const void *tensor_op_abs(void);

/** The op `sqrt` and its gradient, for a loader. */
const void *tensor_op_sqrt(void);

/** The op `exp` and its gradient, for a loader. */
const void *tensor_op_exp(void);

/** The op `log` and its gradient, for a loader. */
const void *tensor_op_log(void);

/** The op `sin` and its gradient, for a loader. */
const void *tensor_op_sin(void);

/** The op `cos` and its gradient, for a loader. */
const void *tensor_op_cos(void);

/** The op `tanh` and its gradient, for a loader. */
const void *tensor_op_tanh(void);

/** The op `sigmoid` and its gradient, for a loader. */
const void *tensor_op_sigmoid(void);

/** The op `relu` and its gradient, for a loader. */
const void *tensor_op_relu(void);

/** The op `relu6` and its gradient, for a loader. */
const void *tensor_op_relu6(void);

/** The op `gelu` and its gradient, for a loader. */
const void *tensor_op_gelu(void);

/** The op `silu` and its gradient, for a loader. */
const void *tensor_op_silu(void);

/** The op `leaky_relu` and its gradient, for a loader. */
const void *tensor_op_leaky_relu(void);

/** The op `clamp` and its gradient, for a loader. */
const void *tensor_op_clamp(void);

/** The op `elu` and its gradient, for a loader. */
const void *tensor_op_elu(void);

/** The op `hard_swish` and its gradient, for a loader. */
const void *tensor_op_hard_swish(void);

/** The op `hard_sigmoid` and its gradient, for a loader. */
const void *tensor_op_hard_sigmoid(void);

/** The op `softplus` and its gradient, for a loader. */
const void *tensor_op_softplus(void);

/** The op `gelu_tanh` and its gradient, for a loader. */
const void *tensor_op_gelu_tanh(void);

/** The op `sum` and its gradient, for a loader. */
const void *tensor_op_sum(void);

/** The op `mean` and its gradient, for a loader. */
const void *tensor_op_mean(void);

/** The op `variance` and its gradient, for a loader. */
const void *tensor_op_variance(void);

/** The op `max` and its gradient, for a loader. */
const void *tensor_op_max(void);

/** The op `min` and its gradient, for a loader. */
const void *tensor_op_min(void);

/** The op `softmax` and its gradient, for a loader. */
const void *tensor_op_softmax(void);

/** The op `log_softmax` and its gradient, for a loader. */
const void *tensor_op_log_softmax(void);

/** The op `matmul` and its gradient, for a loader. */
const void *tensor_op_matmul(void);

/** The op `linear` and its gradient, for a loader. */
const void *tensor_op_linear(void);

/** The op `conv1d` and its gradient, for a loader. */
const void *tensor_op_conv1d(void);

/** The op `conv2d` and its gradient, for a loader. */
const void *tensor_op_conv2d(void);

/** The op `max_pool1d` and its gradient, for a loader. */
const void *tensor_op_max_pool1d(void);

/** The op `max_pool2d` and its gradient, for a loader. */
const void *tensor_op_max_pool2d(void);

/** The op `avg_pool1d` and its gradient, for a loader. */
const void *tensor_op_avg_pool1d(void);

/** The op `avg_pool2d` and its gradient, for a loader. */
const void *tensor_op_avg_pool2d(void);

/** The op `conv_transpose2d` and its gradient, for a loader. */
const void *tensor_op_conv_transpose2d(void);

/** The op `layer_norm` and its gradient, for a loader. */
const void *tensor_op_layer_norm(void);

/**
 * The op `moments` and its gradient, for a loader.
 * It also stands for `tensor_op_frozen_moments`.
 */
const void *tensor_op_moments(void);

/** The op `frozen_moments` and its gradient, for a loader. */
const void *tensor_op_frozen_moments(void);

/** The op `batch_norm` and its gradient, for a loader. */
const void *tensor_op_batch_norm(void);

/** The op `mse_loss` and its gradient, for a loader. */
const void *tensor_op_mse_loss(void);

/** The op `l1_loss` and its gradient, for a loader. */
const void *tensor_op_l1_loss(void);

/** The op `huber_loss` and its gradient, for a loader. */
const void *tensor_op_huber_loss(void);

/** The op `bce_with_logits` and its gradient, for a loader. */
const void *tensor_op_bce_with_logits(void);

/** The op `cross_entropy` and its gradient, for a loader. */
const void *tensor_op_cross_entropy(void);

/** The op `soft_cross_entropy` and its gradient, for a loader. */
const void *tensor_op_soft_cross_entropy(void);

/** The op `with_scale` and its gradient, for a loader. */
const void *tensor_op_with_scale(void);

/** The op `quantize` and its gradient, for a loader. */
const void *tensor_op_quantize(void);

/** The op `dequantize` and its gradient, for a loader. */
const void *tensor_op_dequantize(void);

/** The op `requantize` and its gradient, for a loader. */
const void *tensor_op_requantize(void);

/** The op `quantized_conv2d` and its gradient, for a loader. */
const void *tensor_op_quantized_conv2d(void);

/** The op `quantized_depthwise_conv2d` and its gradient, for a loader. */
const void *tensor_op_quantized_depthwise_conv2d(void);

/** The op `quantized_linear` and its gradient, for a loader. */
const void *tensor_op_quantized_linear(void);

/** The op `quantized_add` and its gradient, for a loader. */
const void *tensor_op_quantized_add(void);

/** The op `quantized_sub` and its gradient, for a loader. */
const void *tensor_op_quantized_sub(void);

/** The op `quantized_mul` and its gradient, for a loader. */
const void *tensor_op_quantized_mul(void);

/** The op `quantized_max_pool2d` and its gradient, for a loader. */
const void *tensor_op_quantized_max_pool2d(void);

/** The op `quantized_avg_pool2d` and its gradient, for a loader. */
const void *tensor_op_quantized_avg_pool2d(void);

/** The op `quantized_mean` and its gradient, for a loader. */
const void *tensor_op_quantized_mean(void);

/** The op `quantized_softmax` and its gradient, for a loader. */
const void *tensor_op_quantized_softmax(void);

/** The op `quantized_sigmoid` and its gradient, for a loader. */
const void *tensor_op_quantized_sigmoid(void);

/** The op `quantized_tanh` and its gradient, for a loader. */
const void *tensor_op_quantized_tanh(void);

/** The op `quantized_hard_swish` and its gradient, for a loader. */
const void *tensor_op_quantized_hard_swish(void);

/** The op `quantized_leaky_relu` and its gradient, for a loader. */
const void *tensor_op_quantized_leaky_relu(void);

/** The op `quantized_clamp` and its gradient, for a loader. */
const void *tensor_op_quantized_clamp(void);

/** The op `quantized_pad` and its gradient, for a loader. */
const void *tensor_op_quantized_pad(void);

/** The op `quantized_concat` and its gradient, for a loader. */
const void *tensor_op_quantized_concat(void);

/** The op `argmax` and its gradient, for a loader. */
const void *tensor_op_argmax(void);

/** The op `lstm` and its gradient, for a loader. */
const void *tensor_op_lstm(void);

/** The op `gru` and its gradient, for a loader. */
const void *tensor_op_gru(void);

/** The op `rnn` and its gradient, for a loader. */
const void *tensor_op_rnn(void);

/** The op `rfft` and its gradient, for a loader. */
const void *tensor_op_rfft(void);

/** The op `complex_magnitude` and its gradient, for a loader. */
const void *tensor_op_complex_magnitude(void);

/** The op `complex_power` and its gradient, for a loader. */
const void *tensor_op_complex_power(void);

/** The op `hann_window` and its gradient, for a loader. */
const void *tensor_op_hann_window(void);

/** The op `hamming_window` and its gradient, for a loader. */
const void *tensor_op_hamming_window(void);

/** The op `mel` and its gradient, for a loader. */
const void *tensor_op_mel(void);

/** The op `dct` and its gradient, for a loader. */
const void *tensor_op_dct(void);

/**
 * Takes the slices of `x` at `indices` on one axis; `out` has the axes of `indices` in place of that one.
 * `x` has any dtype, and `indices` any integer one. A negative index is out of range.
 */
tensor_status_t tensor_index_select(const tensor_t *x, int32_t axis, const tensor_t *indices,
                                    const tensor_t *out);

/**
 * PyTorch's `gather`: on axis 1, `out[i][j] = x[i][indices[i][j]]`. `out` has the shape of `indices`, which
 * is no longer than `x` on the other axes. The dtypes are as for `tensor_index_select`.
 */
tensor_status_t tensor_gather(const tensor_t *x, int32_t axis, const tensor_t *indices, const tensor_t *out);

/**
 * PyTorch's `scatter_add_`: on axis 1, `out[i][indices[i][j]] += source[i][j]`, in rising order of `j`.
 * `indices` is no longer than `source` on any axis, nor than `out` on the others. Integers wrap.
 */
tensor_status_t tensor_scatter_add(const tensor_t *source, int32_t axis, const tensor_t *indices,
                                   const tensor_t *out);

/** As `tensor_scatter_add`, but links only the f32 kernel. */
tensor_status_t tensor_scatter_add_f32(const tensor_t *source, int32_t axis, const tensor_t *indices,
                                       const tensor_t *out);

/**
 * The f32 matrix product, by NumPy's rules: leading axes broadcast, and an operand may be a vector.
 * Any strides work, with no copy. `out` must not overlap an operand.
 */
tensor_status_t tensor_matmul(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** `x` times the transpose of `weight` (outputs by inputs), plus `bias` unless it is NULL. */
tensor_status_t tensor_linear(const tensor_t *x, const tensor_t *weight, const tensor_t *bias,
                              const tensor_t *out);

/**
 * The eager form of `tensor_graph_layer_norm`. `bias`, or both it and `weight`, may be null.
 * `out` may be `x`.
 */
tensor_status_t tensor_layer_norm(const tensor_t *x, size_t axes, const tensor_t *weight,
                                  const tensor_t *bias, float epsilon, const tensor_t *out);

/**
 * The eager form of `tensor_graph_frozen_batch_norm`. `bias`, or both it and `weight`, may be null.
 * `out` may be `x`.
 */
tensor_status_t tensor_frozen_batch_norm(const tensor_t *x, const tensor_t *mean, const tensor_t *variance,
                                         const tensor_t *weight, const tensor_t *bias, float epsilon,
                                         const tensor_t *out);

/** Surrounds `x` with `value`: `before[i]` and `after[i]` more elements on axis `i`. */
tensor_node_t tensor_graph_pad(tensor_graph_t *graph, tensor_node_t x, size_t rank, const size_t *before,
                               const size_t *after, float value);

/** As `tensor_graph_pad`, on i8. For zeros, `value` is the zero point. */
tensor_node_t tensor_graph_quantized_pad(tensor_graph_t *graph, tensor_node_t x, size_t rank,
                                         const size_t *before, const size_t *after, int8_t value);

/**
 * The largest value in each window of `x`, [batch, channels, length], or NaN if there is one. The first of
 * equal values takes the gradient. `padding` is at most half of `size`.
 */
tensor_node_t tensor_graph_max_pool1d(tensor_graph_t *graph, tensor_node_t x, size_t size, size_t stride,
                                      size_t padding);

/**
 * As `tensor_graph_max_pool1d`, on [batch, channels, height, width]. Each setting is two values.
 * A null `stride` is the size, and a null `padding` is none.
 */
tensor_node_t tensor_graph_max_pool2d(tensor_graph_t *graph, tensor_node_t x, const size_t *size,
                                      const size_t *stride, const size_t *padding);

/** As `tensor_graph_max_pool1d`, with each window's mean. Padding counts as zeros. */
tensor_node_t tensor_graph_avg_pool1d(tensor_graph_t *graph, tensor_node_t x, size_t size, size_t stride,
                                      size_t padding);

/** As `tensor_graph_max_pool2d`, with each window's mean. Padding counts as zeros. */
tensor_node_t tensor_graph_avg_pool2d(tensor_graph_t *graph, tensor_node_t x, const size_t *size,
                                      const size_t *stride, const size_t *padding);

/** The eager form of `tensor_graph_max_pool1d`. */
tensor_status_t tensor_max_pool1d(const tensor_t *x, size_t size, size_t stride, size_t padding,
                                  const tensor_t *out);

/** The eager form of `tensor_graph_max_pool2d`. */
tensor_status_t tensor_max_pool2d(const tensor_t *x, const size_t *size, const size_t *stride,
                                  const size_t *padding, const tensor_t *out);

/** The eager form of `tensor_graph_avg_pool1d`. */
tensor_status_t tensor_avg_pool1d(const tensor_t *x, size_t size, size_t stride, size_t padding,
                                  const tensor_t *out);

/** The eager form of `tensor_graph_avg_pool2d`. */
tensor_status_t tensor_avg_pool2d(const tensor_t *x, const size_t *size, const size_t *stride,
                                  const size_t *padding, const tensor_t *out);

/**
 * The multiplier nearest to `factor`, which is from 0 to below 2^30. A layer's factor is its input's scale, times its
 * weights', over its result's.
 */
tensor_status_t tensor_multiplier_from_double(double factor, tensor_multiplier_t *out);

/**
 * Writes the two i8 values nearest to `low` and `high`, which may be infinite. As an op's bounds they are an
 * activation: 0 and 6 give a ReLU6.
 */
tensor_status_t tensor_quantization_bounds(const tensor_quantization_t *quantization, float low, float high,
                                           int8_t *bounds);

/** Starts a generator. */
tensor_status_t tensor_random_init(tensor_random_t *random, uint32_t seed);

/** Draws an integer in `0..bound`, for shuffling. `bound` must not be 0. */
tensor_status_t tensor_random_below(tensor_random_t *random, uint32_t bound, uint32_t *value);

/** Fills an f32 tensor, in row-major order, with values spread evenly from `low` to `high`. */
tensor_status_t tensor_random_uniform(tensor_random_t *random, float low, float high, const tensor_t *out);

/** Fills an f32 tensor, in row-major order, with normally distributed values. */
tensor_status_t tensor_random_normal(tensor_random_t *random, float mean, float deviation,
                                     const tensor_t *out);

/**
 * Gives a linear or convolution layer starting values from PyTorch's default distribution: uniform
 * within `1 / sqrt(inputs to each output)` of 0. `bias` may be NULL.
 */
tensor_status_t tensor_random_layer(tensor_random_t *random, const tensor_t *weight, const tensor_t *bias);

/**
 * Sums over `count` axes, or over all if `count` is 0. `out` keeps those axes with length 1, or drops them
 * all. It has the dtype of an f32 or f64 `x`. For an integer `x` it is i64 or u64, and wraps at 64 bits.
 */
tensor_status_t tensor_sum(const tensor_t *x, size_t count, const int32_t *axes, const tensor_t *out);

/** As `tensor_sum`, but links only the f32 kernel. */
tensor_status_t tensor_sum_f32(const tensor_t *x, size_t count, const int32_t *axes, const tensor_t *out);

/**
 * The index on `axis` of the first NaN, or else of the first largest element. `out` keeps that axis with
 * length 1, or drops it, and has any integer dtype that holds every index.
 */
tensor_status_t tensor_argmax(const tensor_t *x, int32_t axis, const tensor_t *out);

/** As `tensor_argmax`, but links only the f32 kernel. */
tensor_status_t tensor_argmax_f32(const tensor_t *x, int32_t axis, const tensor_t *out);

/**
 * Sums `a * b` over the last axis, broadcasting the others; two vectors give a tensor of rank 0. The dtype
 * of `out` is as for `tensor_sum`, and integers are multiplied in 64 bits too.
 */
tensor_status_t tensor_dot(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** As `tensor_dot`, but links only the f32 kernel. */
tensor_status_t tensor_dot_f32(const tensor_t *a, const tensor_t *b, const tensor_t *out);

/** The mean of f32 `x` over `count` axes, or over all if `count` is 0. `out` may keep or drop those axes. */
tensor_status_t tensor_mean(const tensor_t *x, size_t count, const int32_t *axes, const tensor_t *out);

/** The largest element of f32 `x` over `count` axes, or over all if `count` is 0. `out` may keep or drop those axes. */
tensor_status_t tensor_max(const tensor_t *x, size_t count, const int32_t *axes, const tensor_t *out);

/** The smallest element of f32 `x` over `count` axes, or over all if `count` is 0. `out` may keep or drop those axes. */
tensor_status_t tensor_min(const tensor_t *x, size_t count, const int32_t *axes, const tensor_t *out);

/** As `tensor_mean`, for the variance. The divisor is the count less `correction`; PyTorch uses 1. */
tensor_status_t tensor_variance(const tensor_t *x, size_t count, const int32_t *axes, size_t correction,
                                const tensor_t *out);

/**
 * Copies a window of a ring buffer. It begins at index `start` of `axis`, carries on from index 0 at the
 * end, and is as long as `out` is on that axis. The other axes and the dtypes must match.
 */
tensor_status_t tensor_ring_copy(const tensor_t *ring, int32_t axis, size_t start, const tensor_t *out);

/** As `tensor_ring_copy`, converting as `tensor_cast_scaled` does. */
tensor_status_t tensor_ring_cast_scaled(const tensor_t *ring, int32_t axis, size_t start, float scale,
                                        float offset, const tensor_t *out);

/** As `tensor_ring_cast_scaled`, but links only the kernel from i16 to f32. */
tensor_status_t tensor_ring_cast_scaled_i16_to_f32(const tensor_t *ring, int32_t axis, size_t start,
                                                   float scale, float offset, const tensor_t *out);

/** As `tensor_ring_cast_scaled`, but links only the kernel from u16 to f32. */
tensor_status_t tensor_ring_cast_scaled_u16_to_f32(const tensor_t *ring, int32_t axis, size_t start,
                                                   float scale, float offset, const tensor_t *out);

/** As `tensor_ring_cast_scaled`, but links only the kernel from i32 to f32. */
tensor_status_t tensor_ring_cast_scaled_i32_to_f32(const tensor_t *ring, int32_t axis, size_t start,
                                                   float scale, float offset, const tensor_t *out);

/** The eager form of `tensor_graph_rfft`. `window` may be null. */
tensor_status_t tensor_rfft(const tensor_t *x, const tensor_t *window, const tensor_t *out);

/** The eager form of `tensor_graph_stft`. `window` may be null. */
tensor_status_t tensor_stft(const tensor_t *x, size_t size, size_t hop, const tensor_t *window,
                            const tensor_t *out);

/** The eager form of `tensor_graph_complex_magnitude`. */
tensor_status_t tensor_complex_magnitude(const tensor_t *x, const tensor_t *out);

/** The eager form of `tensor_graph_complex_power`. */
tensor_status_t tensor_complex_power(const tensor_t *x, const tensor_t *out);

/** Fills the vector `out` with what `tensor_graph_hann_window` gives. */
tensor_status_t tensor_hann_window(bool periodic, const tensor_t *out);

/** Fills the vector `out` with what `tensor_graph_hamming_window` gives. */
tensor_status_t tensor_hamming_window(bool periodic, const tensor_t *out);

/** The eager form of `tensor_graph_mel`. The last axis of `out` gives the number of bands. */
tensor_status_t tensor_mel(const tensor_t *x, float sample_rate, float low, float high, bool slaney,
                           bool equal_area, const tensor_t *out);

/** The eager form of `tensor_graph_dct`. The last axis of `out` gives the number of coefficients. */
tensor_status_t tensor_dct(const tensor_t *x, bool orthonormal, const tensor_t *out);

/** A type with this base and these dimensions. */
tensor_status_t tensor_type_init(tensor_type_t *kind, int32_t base, size_t rank, const int32_t *dimensions);

/** The type of a descriptor. */
tensor_status_t tensor_type_from_desc(tensor_type_t *kind, const tensor_desc_t *desc);

/** The dense, row-major descriptor of a type. A negative dimension gives `TENSOR_ERR_ARGUMENT`. */
tensor_status_t tensor_type_to_desc(const tensor_type_t *kind, tensor_desc_t *desc);

/** Succeeds if `desc` has the type's base and rank, and each of its sizes that is not -1. */
tensor_status_t tensor_type_check(const tensor_type_t *kind, const tensor_desc_t *desc);

/** Appends `count` dimensions. */
tensor_status_t tensor_type_add_dimensions(tensor_type_t *kind, size_t count, const int32_t *dimensions);

/** Reads a type that fills `bytes` bytes. */
tensor_status_t tensor_type_parse(tensor_type_t *kind, const void *data, size_t bytes);

/** Reads a length and then a type. `used`, unless NULL, gets the bytes that the two took. */
tensor_status_t tensor_type_parse_delimited(tensor_type_t *kind, const void *data, size_t bytes,
                                            size_t *used);

/** Reads a type over this one: a base replaces its base, and dimensions are appended. */
tensor_status_t tensor_type_merge(tensor_type_t *kind, const void *data, size_t bytes);

/** Writes a type. `needed`, unless NULL, gets its size. A NULL `buffer` with 0 `bytes` only asks. */
tensor_status_t tensor_type_write(const tensor_type_t *kind, void *buffer, size_t bytes, size_t *needed);

/** As `tensor_type_write`, with the type's length in front. */
tensor_status_t tensor_type_write_delimited(const tensor_type_t *kind, void *buffer, size_t bytes,
                                            size_t *needed);

/** Whether the base and the dimensions are the same. */
tensor_status_t tensor_type_equal(const tensor_type_t *kind, const tensor_type_t *other, bool *equal);

/** A hash that is the same on every target and in every release. */
tensor_status_t tensor_type_hash(const tensor_type_t *kind, uint64_t *hash);

/**
 * Writes a type in protobuf's text format, NUL-terminated. `needed`, unless NULL, gets the bytes that this
 * takes. A NULL `buffer` with 0 `bytes` only asks.
 */
tensor_status_t tensor_type_format(const tensor_type_t *kind, char *buffer, size_t bytes, size_t *needed);

/**
 * Checks the CRC and the structure of the model file at `data`, which must be aligned to
 * `TENSOR_MODEL_ALIGN` and may lie in flash. `bytes` may reach past its end. The file must stay unchanged
 * while the model, its tensors or a graph loaded from it are in use.
 */
tensor_status_t tensor_model_open(tensor_model_t *model, const void *data, size_t bytes);

/** The size of the file. */
tensor_status_t tensor_model_bytes(const tensor_model_t *model, size_t *bytes);

/** Whether the file holds a graph. */
tensor_status_t tensor_model_has_graph(const tensor_model_t *model, bool *has_graph);

/** The largest batch of the graph as it was saved. */
tensor_status_t tensor_model_largest_batch(const tensor_model_t *model, size_t *batch);

/** The length of `list`, which is `TENSOR_MODEL_TENSORS` or one of the numbers after it. */
tensor_status_t tensor_model_count(const tensor_model_t *model, uint32_t list, size_t *count);

/**
 * Writes the name at `index` in `list`, NUL-terminated; it is at most `TENSOR_MODEL_MAX_NAME` bytes long.
 * `needed`, unless NULL, gets the bytes that this takes. A NULL `buffer` with 0 `bytes` only asks.
 */
tensor_status_t tensor_model_name(const tensor_model_t *model, uint32_t list, size_t index, char *buffer,
                                  size_t bytes, size_t *needed);

/** A read-only, dense view of the tensor at `index`, where it lies in the file. */
tensor_status_t tensor_model_tensor(const tensor_model_t *model, size_t index, tensor_t *view);

/** A read-only, dense view of the tensor with this name, where it lies in the file. */
tensor_status_t tensor_model_find(const tensor_model_t *model, const char *name, tensor_t *view);

/** Every op and optimiser. */
const void *tensor_op_all(void);

/** A reverse pass that `tensor_graph_backward` recorded. */
const void *tensor_op_backward(void);

/** The optimiser SGD. */
const void *tensor_op_sgd(void);

/** The optimiser Adam. */
const void *tensor_op_adam(void);

/** The optimiser AdamW. */
const void *tensor_op_adamw(void);

/** Sets the defaults: to predict on the CPU, with no ops. `size` is `sizeof *options`. */
tensor_status_t tensor_load_options_init(tensor_load_options_t *options, size_t size);

/**
 * The sizes of the node storage, the weights and the arena that `tensor_model_load` needs; each pointer may
 * be NULL. The arena's size takes a trial recording in `scratch`, which must then be as large and as aligned
 * as the node storage. For the other two, `scratch` may be NULL.
 */
tensor_status_t tensor_model_sizes(const tensor_model_t *model, const tensor_load_options_t *options,
                                   void *scratch, size_t scratch_bytes, size_t *storage_bytes,
                                   size_t *weight_bytes, size_t *arena_bytes);

/**
 * Records the model's graph in `graph`, which is fresh from `tensor_graph_init`, copies what runs will
 * change into `weights`, plans in `arena`, and gives the optimiser its saved state. Both buffers must be
 * aligned to `TENSOR_MODEL_ALIGN` and outlive the graph; one that needs 0 bytes may be NULL.
 *
 * A failure sticks in the graph, whose `tensor_graph_error_message` names the node, the missing op or the
 * size needed. Unless it is the device that fails, it leaves both buffers alone.
 */
tensor_status_t tensor_model_load(const tensor_model_t *model, const tensor_load_options_t *options,
                                  tensor_graph_t *graph, void *weights, size_t weight_bytes, void *arena,
                                  size_t arena_bytes);

/**
 * As `tensor_model_load`, but stops before planning, so that more nodes can be recorded. An optimiser then
 * starts afresh, and the options cannot name a device. Without `TENSOR_LOAD_TRAIN`, batch norms are frozen as the
 * weights are.
 */
tensor_status_t tensor_model_record(const tensor_model_t *model, const tensor_load_options_t *options,
                                    tensor_graph_t *graph, void *weights, size_t weight_bytes);

/**
 * The tensor of a parameter or a state, such as one that loading made: to read it, or to share it with
 * another graph. After runs on a GPU, call `tensor_graph_download` before reading it.
 */
tensor_status_t tensor_graph_shared(const tensor_graph_t *graph, tensor_node_t node, tensor_t *view);

/** Sets the defaults: no tensors, and the optimiser's state kept. `size` is `sizeof *options`. */
tensor_status_t tensor_save_options_init(tensor_save_options_t *options, size_t size);

/**
 * Writes a model file of `graph`, its tensors and, if it is planned, its optimiser's state. Every leaf needs
 * a name of its own; after a failure, `tensor_graph_error_message` names the node. Either `graph` or
 * `options` may be NULL. The bytes are the same on every target.
 *
 * `needed`, unless NULL, gets the file's size. A NULL `buffer` with 0 `bytes` only asks. The buffer cannot
 * be the file that the graph was loaded from.
 */
tensor_status_t tensor_model_save(tensor_graph_t *graph, const tensor_save_options_t *options, void *buffer,
                                  size_t bytes, size_t *needed);

/** As `tensor_model_save`, but hands the file to `write` in small pieces. `write` must not use the graph. */
tensor_status_t tensor_model_stream(tensor_graph_t *graph, const tensor_save_options_t *options,
                                    tensor_write_t write, void *context);

/** Sets the defaults, with no callbacks and no region. `size` is `sizeof *flash`. */
tensor_status_t tensor_flash_init(tensor_flash_t *flash, size_t size);

/**
 * The size of every checkpoint of `graph` with a note this long. Half of the region's erase blocks must
 * hold it.
 */
tensor_status_t tensor_checkpoint_bytes(const tensor_graph_t *graph, size_t note_bytes, size_t *bytes);

/**
 * Saves a planned graph's parameters, states, optimiser state and learning rate, with `note`: the program's
 * own place in its training, which may be NULL and 0. Each parameter and state needs a name of its own.
 * A power cut at any moment leaves the checkpoint before, or the new one.
 *
 * `TENSOR_ERR_NOT_FINITE` means that a parameter or the optimiser's state is not finite, or that a state holds
 * NaN. `TENSOR_ERR_IO` means that no place in the region took the checkpoint. Any failure leaves the checkpoint
 * before intact.
 */
tensor_status_t tensor_checkpoint_save(const tensor_flash_t *flash, tensor_graph_t *graph, const void *note,
                                       size_t note_bytes);

/**
 * Restores the newest checkpoint into a planned graph, so that training goes on bit for bit. Its note goes
 * to `note`, unless `note_bytes` is 0, and the note's size to `saved_note_bytes`, unless that is NULL.
 *
 * `TENSOR_ERR_NO_CHECKPOINT` means that there is none, and `TENSOR_ERR_WRONG_MODEL` that it was saved by another
 * graph, with other frozen weights, or after loading a model file with other weights. A failure leaves the
 * graph as it was, unless the flash keeps failing during the copy: then the error sticks.
 */
tensor_status_t tensor_checkpoint_restore(const tensor_flash_t *flash, tensor_graph_t *graph, void *note,
                                          size_t note_bytes, size_t *saved_note_bytes);

/**
 * For a field update: restores each parameter and state that the newest checkpoint holds under the same name
 * and shape, whatever model saved it. `restored` gets how many, and `skipped` hears of all the others; either
 * may be NULL. The optimiser's state stays as it is. Failures are as for `tensor_checkpoint_restore`.
 */
tensor_status_t tensor_checkpoint_restore_by_name(const tensor_flash_t *flash, tensor_graph_t *graph,
                                                  tensor_skipped_t skipped, void *context, size_t *restored);

/**
 * Erases every checkpoint, the newest last, so that a failure never brings an older one back. On flash that can
 * no longer be read, it erases every block.
 */
tensor_status_t tensor_checkpoint_clear(const tensor_flash_t *flash);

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

/** The node storage for a graph that needs `nodes` nodes; `tensor_graph_storage_bytes` gives the exact figure. */
#define TENSOR_GRAPH_STORAGE_BYTES(nodes) ((size_t)(nodes) * (40 + 24 * sizeof(void *)))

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
TENSOR_ASSERT_SIZE_(tensor_iterator_t, 128, 256);
TENSOR_ASSERT_SIZE_(tensor_arena_t, 48, 96);
TENSOR_ASSERT_SIZE_(tensor_heap_t, 96, 192);
TENSOR_ASSERT_SIZE_(tensor_indexer_t, 16, 32);
TENSOR_ASSERT_OFFSET_(tensor_indexer_t, bytes, 4, 8);
TENSOR_ASSERT_OFFSET_(tensor_indexer_t, offset, 8, 16);
TENSOR_ASSERT_OFFSET_(tensor_indexer_t, flags, 12, 24);
TENSOR_ASSERT_SIZE_(tensor_custom_op_t, 20, 40);
TENSOR_ASSERT_OFFSET_(tensor_custom_op_t, context, 4, 8);
TENSOR_ASSERT_OFFSET_(tensor_custom_op_t, shape, 8, 16);
TENSOR_ASSERT_OFFSET_(tensor_custom_op_t, forward, 12, 24);
TENSOR_ASSERT_OFFSET_(tensor_custom_op_t, backward, 16, 32);
TENSOR_ASSERT_SIZE_(tensor_graph_t, 352, 704);
TENSOR_ASSERT_SIZE_(tensor_optimizer_options_t, 44, 48);
TENSOR_ASSERT_OFFSET_(tensor_optimizer_options_t, learning_rate, 4, 8);
TENSOR_ASSERT_OFFSET_(tensor_optimizer_options_t, momentum, 8, 12);
TENSOR_ASSERT_OFFSET_(tensor_optimizer_options_t, beta1, 12, 16);
TENSOR_ASSERT_OFFSET_(tensor_optimizer_options_t, beta2, 16, 20);
TENSOR_ASSERT_OFFSET_(tensor_optimizer_options_t, epsilon, 20, 24);
TENSOR_ASSERT_OFFSET_(tensor_optimizer_options_t, weight_decay, 24, 28);
TENSOR_ASSERT_OFFSET_(tensor_optimizer_options_t, max_gradient_norm, 28, 32);
TENSOR_ASSERT_OFFSET_(tensor_optimizer_options_t, accumulation_steps, 32, 36);
TENSOR_ASSERT_OFFSET_(tensor_optimizer_options_t, flags, 36, 40);
TENSOR_ASSERT_OFFSET_(tensor_optimizer_options_t, reserved, 40, 44);
TENSOR_ASSERT_SIZE_(tensor_conv_options_t, 32, 64);
TENSOR_ASSERT_OFFSET_(tensor_conv_options_t, stride, 4, 8);
TENSOR_ASSERT_OFFSET_(tensor_conv_options_t, padding, 12, 24);
TENSOR_ASSERT_OFFSET_(tensor_conv_options_t, dilation, 20, 40);
TENSOR_ASSERT_OFFSET_(tensor_conv_options_t, groups, 28, 56);
TENSOR_ASSERT_SIZE_(tensor_quantization_t, 8, 8);
TENSOR_ASSERT_OFFSET_(tensor_quantization_t, zero_point, 4, 4);
TENSOR_ASSERT_SIZE_(tensor_quantized_layer_t, 40, 40);
TENSOR_ASSERT_OFFSET_(tensor_quantized_layer_t, multipliers, 8, 8);
TENSOR_ASSERT_OFFSET_(tensor_quantized_layer_t, bias, 16, 16);
TENSOR_ASSERT_OFFSET_(tensor_quantized_layer_t, x_zero_point, 24, 24);
TENSOR_ASSERT_OFFSET_(tensor_quantized_layer_t, result, 28, 28);
TENSOR_ASSERT_OFFSET_(tensor_quantized_layer_t, bounds, 36, 36);
TENSOR_ASSERT_SIZE_(tensor_quantized_window_t, 16, 16);
TENSOR_ASSERT_OFFSET_(tensor_quantized_window_t, dilation, 4, 4);
TENSOR_ASSERT_OFFSET_(tensor_quantized_window_t, before, 8, 8);
TENSOR_ASSERT_OFFSET_(tensor_quantized_window_t, after, 12, 12);
TENSOR_ASSERT_SIZE_(tensor_multiplier_t, 8, 8);
TENSOR_ASSERT_OFFSET_(tensor_multiplier_t, shift, 4, 4);
TENSOR_ASSERT_SIZE_(tensor_random_t, 16, 16);
TENSOR_ASSERT_SIZE_(tensor_type_t, 32, 32);
TENSOR_ASSERT_OFFSET_(tensor_type_t, rank, 4, 4);
TENSOR_ASSERT_OFFSET_(tensor_type_t, dimensions, 8, 8);
TENSOR_ASSERT_SIZE_(tensor_model_t, 96, 192);
TENSOR_ASSERT_SIZE_(tensor_load_options_t, 44, 80);
TENSOR_ASSERT_OFFSET_(tensor_load_options_t, ops, 4, 8);
TENSOR_ASSERT_OFFSET_(tensor_load_options_t, op_count, 8, 16);
TENSOR_ASSERT_OFFSET_(tensor_load_options_t, flags, 12, 24);
TENSOR_ASSERT_OFFSET_(tensor_load_options_t, reserved, 16, 28);
TENSOR_ASSERT_OFFSET_(tensor_load_options_t, batch, 20, 32);
TENSOR_ASSERT_OFFSET_(tensor_load_options_t, only, 24, 40);
TENSOR_ASSERT_OFFSET_(tensor_load_options_t, only_count, 28, 48);
TENSOR_ASSERT_OFFSET_(tensor_load_options_t, optimizer, 32, 56);
TENSOR_ASSERT_OFFSET_(tensor_load_options_t, optimizer_options, 36, 64);
TENSOR_ASSERT_OFFSET_(tensor_load_options_t, device, 40, 72);
TENSOR_ASSERT_SIZE_(tensor_named_t, 8, 16);
TENSOR_ASSERT_OFFSET_(tensor_named_t, tensor, 4, 8);
TENSOR_ASSERT_SIZE_(tensor_save_options_t, 24, 40);
TENSOR_ASSERT_OFFSET_(tensor_save_options_t, tensors, 4, 8);
TENSOR_ASSERT_OFFSET_(tensor_save_options_t, tensor_count, 8, 16);
TENSOR_ASSERT_OFFSET_(tensor_save_options_t, model, 12, 24);
TENSOR_ASSERT_OFFSET_(tensor_save_options_t, flags, 16, 32);
TENSOR_ASSERT_OFFSET_(tensor_save_options_t, reserved, 20, 36);
TENSOR_ASSERT_SIZE_(tensor_flash_t, 44, 64);
TENSOR_ASSERT_OFFSET_(tensor_flash_t, context, 4, 8);
TENSOR_ASSERT_OFFSET_(tensor_flash_t, read, 8, 16);
TENSOR_ASSERT_OFFSET_(tensor_flash_t, program, 12, 24);
TENSOR_ASSERT_OFFSET_(tensor_flash_t, erase, 16, 32);
TENSOR_ASSERT_OFFSET_(tensor_flash_t, offset, 20, 40);
TENSOR_ASSERT_OFFSET_(tensor_flash_t, bytes, 24, 44);
TENSOR_ASSERT_OFFSET_(tensor_flash_t, read_bytes, 28, 48);
TENSOR_ASSERT_OFFSET_(tensor_flash_t, program_bytes, 32, 52);
TENSOR_ASSERT_OFFSET_(tensor_flash_t, erase_bytes, 36, 56);
TENSOR_ASSERT_OFFSET_(tensor_flash_t, reserved, 40, 60);

#undef TENSOR_ASSERT_
#undef TENSOR_ASSERT_SIZE_
#undef TENSOR_ASSERT_OFFSET_

/*
 * If the link fails with "multiple definition of tensor_archive_needs_...", libbaretensor.a is for another core, and
 * the firmware would fault. Take the archive for this one, or, if the core does have what the name says, put that in
 * -mcpu, -mfpu or -march. The archive gives each of its needs the value 1, and these give 0 to what the flags lack.
 */
#if defined(__GNUC__) && defined(__ELF__)
#define TENSOR_LACKS_(need) __asm__(".globl tensor_archive_needs_" #need "\n.set tensor_archive_needs_" #need ", 0");

#if defined(__arm__) && defined(__ARM_ARCH_ISA_THUMB)
#if __ARM_ARCH_ISA_THUMB < 2
TENSOR_LACKS_(thumb2)
#endif
#if __ARM_ARCH < 8
TENSOR_LACKS_(armv8m)
#endif
#ifndef __ARM_FEATURE_DSP
TENSOR_LACKS_(a_core_with_dsp)
#endif
#ifndef __ARM_FP
TENSOR_LACKS_(an_fpu)
#elif !(__ARM_FP & 8)
TENSOR_LACKS_(a_double_precision_fpu)
#endif
#if !defined(__ARM_FEATURE_MVE) || !(__ARM_FEATURE_MVE & 2)
TENSOR_LACKS_(helium)
#endif
#endif

#ifdef __riscv
#ifndef __riscv_div
TENSOR_LACKS_(the_m_extension)
#endif
#ifndef __riscv_atomic
TENSOR_LACKS_(the_a_extension)
#endif
#if !defined(__riscv_compressed) && !defined(__riscv_zca)
TENSOR_LACKS_(the_c_extension)
#endif
#endif

#undef TENSOR_LACKS_
#endif

#endif /* TENSOR_BARETENSOR_H */
