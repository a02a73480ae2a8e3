//! The C status numbers. A number is never reused.

/// `TENSOR_OK` or one of the `TENSOR_ERR_` numbers. Later releases may add more.
#[allow(non_camel_case_types)]
pub type tensor_status_t = i32;

/// Success.
pub const TENSOR_OK: tensor_status_t = 0;
/// A pointer is null.
pub const TENSOR_ERR_NULL: tensor_status_t = 1;
/// A pointer or size is not aligned as its use requires.
pub const TENSOR_ERR_MISALIGNED: tensor_status_t = 2;
/// The buffer is too small.
pub const TENSOR_ERR_BUFFER_TOO_SMALL: tensor_status_t = 3;
/// The rank is above 6.
pub const TENSOR_ERR_RANK: tensor_status_t = 4;
/// A size overflows the address space or a stated limit.
pub const TENSOR_ERR_OVERFLOW: tensor_status_t = 5;
/// The dtype code is unknown.
pub const TENSOR_ERR_UNKNOWN_DTYPE: tensor_status_t = 6;
/// The dtypes do not match.
pub const TENSOR_ERR_DTYPE_MISMATCH: tensor_status_t = 7;
/// The shapes do not match.
pub const TENSOR_ERR_SHAPE_MISMATCH: tensor_status_t = 8;
/// The tensor is read-only.
pub const TENSOR_ERR_READ_ONLY: tensor_status_t = 9;
/// Memory that is written overlaps other memory in use.
pub const TENSOR_ERR_OVERLAP: tensor_status_t = 10;
/// An axis is out of range or repeated.
pub const TENSOR_ERR_AXIS: tensor_status_t = 11;
/// An index is out of range.
pub const TENSOR_ERR_INDEX: tensor_status_t = 12;
/// The strides are not allowed here.
pub const TENSOR_ERR_STRIDES: tensor_status_t = 13;
/// A flag or a reserved field is not valid here.
pub const TENSOR_ERR_FLAGS: tensor_status_t = 14;
/// No view has that shape: the reshape needs a copy.
pub const TENSOR_ERR_NEEDS_COPY: tensor_status_t = 15;
/// An argument is outside its allowed range.
pub const TENSOR_ERR_ARGUMENT: tensor_status_t = 16;
/// The tensor is not dense.
pub const TENSOR_ERR_NOT_DENSE: tensor_status_t = 17;
/// The arena or heap has no room.
pub const TENSOR_ERR_OUT_OF_MEMORY: tensor_status_t = 18;
/// Sparse arrays are not supported.
pub const TENSOR_ERR_SPARSE: tensor_status_t = 19;
/// Compressed arrays are not supported.
pub const TENSOR_ERR_COMPRESSED: tensor_status_t = 20;
/// No tensor can hold text.
pub const TENSOR_ERR_TEXT: tensor_status_t = 21;
/// The object was not set up by its init call.
pub const TENSOR_ERR_UNINITIALIZED: tensor_status_t = 22;
/// The library was built without the feature that this call needs.
pub const TENSOR_ERR_FEATURE_OFF: tensor_status_t = 23;
/// The graph's node storage is too small.
pub const TENSOR_ERR_GRAPH_FULL: tensor_status_t = 24;
/// The graph needs more than 65,535 nodes.
pub const TENSOR_ERR_TOO_MANY_NODES: tensor_status_t = 25;
/// The handle is not a node of this graph.
pub const TENSOR_ERR_FOREIGN_NODE: tensor_status_t = 26;
/// This kind of node cannot be used here.
pub const TENSOR_ERR_WRONG_NODE: tensor_status_t = 27;
/// A label is out of range.
pub const TENSOR_ERR_LABEL: tensor_status_t = 28;
/// The graph is not planned yet.
pub const TENSOR_ERR_NOT_PLANNED: tensor_status_t = 29;
/// The graph is planned already.
pub const TENSOR_ERR_ALREADY_PLANNED: tensor_status_t = 30;
/// The run cannot use that batch size.
pub const TENSOR_ERR_BATCH: tensor_status_t = 31;
/// An input is not bound to data.
pub const TENSOR_ERR_UNBOUND: tensor_status_t = 32;
/// A value is NaN or infinite.
pub const TENSOR_ERR_NOT_FINITE: tensor_status_t = 33;
/// The node was not marked as an output before planning.
pub const TENSOR_ERR_NOT_AN_OUTPUT: tensor_status_t = 34;
/// The last run did not compute this value.
pub const TENSOR_ERR_NOT_COMPUTED: tensor_status_t = 35;
/// No gradient flows to a trainable parameter or differentiable input.
pub const TENSOR_ERR_NO_GRADIENT: tensor_status_t = 36;
/// The graph has no optimiser.
pub const TENSOR_ERR_NO_OPTIMIZER: tensor_status_t = 37;
/// This must be recorded before the graph's one optimiser.
pub const TENSOR_ERR_AFTER_OPTIMIZER: tensor_status_t = 38;
/// A run is part-way through.
pub const TENSOR_ERR_RUNNING: tensor_status_t = 39;
/// No run has been started.
pub const TENSOR_ERR_NOT_RUNNING: tensor_status_t = 40;
/// A custom op's callback reported failure.
pub const TENSOR_ERR_CUSTOM_OP: tensor_status_t = 41;
/// Nothing has that name.
pub const TENSOR_ERR_NOT_FOUND: tensor_status_t = 42;
/// A name is missing or used twice.
pub const TENSOR_ERR_DUPLICATE_NAME: tensor_status_t = 43;
/// The data ends too soon.
pub const TENSOR_ERR_TRUNCATED: tensor_status_t = 44;
/// The data does not follow its format.
pub const TENSOR_ERR_MALFORMED: tensor_status_t = 45;
/// The checksum is wrong: the data is corrupt.
pub const TENSOR_ERR_CHECKSUM: tensor_status_t = 46;
/// The data is not a model file.
pub const TENSOR_ERR_NOT_A_MODEL: tensor_status_t = 47;
/// The file needs a newer version of the library.
pub const TENSOR_ERR_NEWER_FORMAT: tensor_status_t = 48;
/// The model uses an op that this loader was not given.
pub const TENSOR_ERR_MISSING_OP: tensor_status_t = 49;
/// The graph holds a node that a model file cannot.
pub const TENSOR_ERR_CANNOT_SAVE: tensor_status_t = 50;
/// The checkpoint belongs to another model.
pub const TENSOR_ERR_WRONG_MODEL: tensor_status_t = 51;
/// The flash holds no valid checkpoint.
pub const TENSOR_ERR_NO_CHECKPOINT: tensor_status_t = 52;
/// A read, program, erase or write failed.
pub const TENSOR_ERR_IO: tensor_status_t = 53;
/// The GPU driver or one of its libraries is missing.
pub const TENSOR_ERR_NO_DRIVER: tensor_status_t = 54;
/// No such device was found.
pub const TENSOR_ERR_NO_DEVICE: tensor_status_t = 55;
/// The device is out of memory, or a buffer exceeds its limits.
pub const TENSOR_ERR_DEVICE_MEMORY: tensor_status_t = 56;
/// The device was lost.
pub const TENSOR_ERR_DEVICE_LOST: tensor_status_t = 57;
/// The device lacks an op or dtype that the graph uses.
pub const TENSOR_ERR_DEVICE_UNSUPPORTED: tensor_status_t = 58;
/// The device's driver reported an error.
pub const TENSOR_ERR_DEVICE_FAILURE: tensor_status_t = 59;
/// A compiled model's self-test got other results than the host did.
pub const TENSOR_ERR_SELF_TEST: tensor_status_t = 60;
/// A node's name was overwritten after it was recorded. `tensor_graph_name` makes a copy that lasts.
pub const TENSOR_ERR_NAME_CHANGED: tensor_status_t = 61;
/// The call does not support a dtype: the status is this number plus that dtype's code.
pub const TENSOR_ERR_UNSUPPORTED_DTYPE: tensor_status_t = 1000;
