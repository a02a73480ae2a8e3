//! What can go wrong, with a C status and a sentence for each cause.

pub(crate) mod status;

use crate::DType;
use core::ffi::CStr;
use status::*;

/// The result of a call that can fail. A failed call leaves its outputs as they were.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// A C string in a section of its own. With only one NUL it would join the compiler's pool of strings, which
/// the linker keeps or drops whole.
macro_rules! message {
    ($text:literal) => {
        const {
            match CStr::from_bytes_until_nul(concat!($text, "\0\0").as_bytes()) {
                Ok(text) => text,
                Err(_) => unreachable!(),
            }
        }
    };
}

macro_rules! errors {
    ($($variant:ident = $status:ident: $message:literal,)*) => {
        /// Why a call failed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum Error {
            $(#[doc = concat!("\"", $message, "\"")] $variant,)*
            /// The call does not support this dtype.
            UnsupportedDType(DType),
        }

        impl Error {
            /// The number that the C ABI returns for this error.
            pub const fn status(self) -> i32 {
                match self {
                    Self::UnsupportedDType(dtype) => TENSOR_ERR_UNSUPPORTED_DTYPE + dtype as i32,
                    _ => self.ordinal(),
                }
            }

            /// The variants are declared in order of status, so on its own this compiles to a subtraction.
            #[inline(never)]
            const fn ordinal(self) -> i32 {
                match self {
                    $(Self::$variant => $status,)*
                    Self::UnsupportedDType(_) => [$($status),*].len() as i32 + 1,
                }
            }
        }

        pub(crate) fn status_message(status: tensor_status_t) -> &'static CStr {
            match status {
                TENSOR_OK => message!("success"),
                $($status => message!($message),)*
                _ => match DType::from_code(status.wrapping_sub(TENSOR_ERR_UNSUPPORTED_DTYPE) as u32) {
                    Ok(dtype) => unsupported_message(dtype),
                    Err(_) => message!("the status is unknown"),
                },
            }
        }
    };
}

errors! {
    NullPointer = TENSOR_ERR_NULL: "a pointer is null",
    Misaligned = TENSOR_ERR_MISALIGNED: "a pointer or size is not aligned as its use requires",
    BufferTooSmall = TENSOR_ERR_BUFFER_TOO_SMALL: "the buffer is too small",
    Rank = TENSOR_ERR_RANK: "the rank is above 6",
    Overflow = TENSOR_ERR_OVERFLOW: "a size overflows the address space or a stated limit",
    UnknownDType = TENSOR_ERR_UNKNOWN_DTYPE: "the dtype code is unknown",
    DTypeMismatch = TENSOR_ERR_DTYPE_MISMATCH: "the dtypes do not match",
    ShapeMismatch = TENSOR_ERR_SHAPE_MISMATCH: "the shapes do not match",
    ReadOnly = TENSOR_ERR_READ_ONLY: "the tensor is read-only",
    Overlap = TENSOR_ERR_OVERLAP: "memory that is written overlaps other memory in use",
    Axis = TENSOR_ERR_AXIS: "an axis is out of range or repeated",
    Index = TENSOR_ERR_INDEX: "an index is out of range",
    Strides = TENSOR_ERR_STRIDES: "the strides are not allowed here",
    Flags = TENSOR_ERR_FLAGS: "a flag or a reserved field is not valid here",
    NeedsCopy = TENSOR_ERR_NEEDS_COPY: "no view has that shape: the reshape needs a copy",
    Argument = TENSOR_ERR_ARGUMENT: "an argument is outside its allowed range",
    NotDense = TENSOR_ERR_NOT_DENSE: "the tensor is not dense",
    OutOfMemory = TENSOR_ERR_OUT_OF_MEMORY: "the arena or heap has no room",
    Sparse = TENSOR_ERR_SPARSE: "sparse arrays are not supported",
    Compressed = TENSOR_ERR_COMPRESSED: "compressed arrays are not supported",
    Text = TENSOR_ERR_TEXT: "no tensor can hold text",
    Uninitialized = TENSOR_ERR_UNINITIALIZED: "the object was not set up by its init call",
    FeatureOff = TENSOR_ERR_FEATURE_OFF: "the library was built without the feature that this call needs",
    GraphFull = TENSOR_ERR_GRAPH_FULL: "the graph's node storage is too small",
    TooManyNodes = TENSOR_ERR_TOO_MANY_NODES: "the graph needs more than 65,535 nodes",
    ForeignNode = TENSOR_ERR_FOREIGN_NODE: "the handle is not a node of this graph",
    WrongNode = TENSOR_ERR_WRONG_NODE: "this kind of node cannot be used here",
    Label = TENSOR_ERR_LABEL: "a label is out of range",
    NotPlanned = TENSOR_ERR_NOT_PLANNED: "the graph is not planned yet",
    AlreadyPlanned = TENSOR_ERR_ALREADY_PLANNED: "the graph is planned already",
    Batch = TENSOR_ERR_BATCH: "the run cannot use that batch size",
    Unbound = TENSOR_ERR_UNBOUND: "an input is not bound to data",
    NotFinite = TENSOR_ERR_NOT_FINITE: "a value is NaN or infinite",
    NotAnOutput = TENSOR_ERR_NOT_AN_OUTPUT: "the node was not marked as an output before planning",
    NotComputed = TENSOR_ERR_NOT_COMPUTED: "the last run did not compute this value",
    NoGradient = TENSOR_ERR_NO_GRADIENT: "no gradient flows to a trainable parameter or differentiable input",
    NoOptimizer = TENSOR_ERR_NO_OPTIMIZER: "the graph has no optimiser",
    AfterOptimizer = TENSOR_ERR_AFTER_OPTIMIZER: "this must be recorded before the graph's one optimiser",
    Running = TENSOR_ERR_RUNNING: "a run is part-way through",
    NotRunning = TENSOR_ERR_NOT_RUNNING: "no run has been started",
    CustomOp = TENSOR_ERR_CUSTOM_OP: "a custom op's callback reported failure",
    NotFound = TENSOR_ERR_NOT_FOUND: "nothing has that name",
    DuplicateName = TENSOR_ERR_DUPLICATE_NAME: "a name is missing or used twice",
    Truncated = TENSOR_ERR_TRUNCATED: "the data ends too soon",
    Malformed = TENSOR_ERR_MALFORMED: "the data does not follow its format",
    Checksum = TENSOR_ERR_CHECKSUM: "the checksum is wrong: the data is corrupt",
    NotAModel = TENSOR_ERR_NOT_A_MODEL: "the data is not a model file",
    NewerFormat = TENSOR_ERR_NEWER_FORMAT: "the file needs a newer version of the library",
    MissingOp = TENSOR_ERR_MISSING_OP: "the model uses an op that this loader was not given",
    CannotSave = TENSOR_ERR_CANNOT_SAVE: "the graph holds a node that a model file cannot",
    WrongModel = TENSOR_ERR_WRONG_MODEL: "the checkpoint belongs to another model",
    NoCheckpoint = TENSOR_ERR_NO_CHECKPOINT: "the flash holds no valid checkpoint",
    Io = TENSOR_ERR_IO: "a read, program, erase or write failed",
    NoDriver = TENSOR_ERR_NO_DRIVER: "the GPU driver or one of its libraries is missing",
    NoDevice = TENSOR_ERR_NO_DEVICE: "no such device was found",
    DeviceMemory = TENSOR_ERR_DEVICE_MEMORY: "the device is out of memory, or a buffer exceeds its limits",
    DeviceLost = TENSOR_ERR_DEVICE_LOST: "the device was lost",
    DeviceUnsupported = TENSOR_ERR_DEVICE_UNSUPPORTED: "the device lacks an op or dtype that the graph uses",
    DeviceFailure = TENSOR_ERR_DEVICE_FAILURE: "the device's driver reported an error",
    SelfTest = TENSOR_ERR_SELF_TEST: "the self-test's results differ from the host's",
    NameChanged = TENSOR_ERR_NAME_CHANGED: "a name was overwritten after it was recorded",
}

fn unsupported_message(dtype: DType) -> &'static CStr {
    match dtype {
        DType::Bool => message!("bool is not supported here"),
        DType::I8 => message!("i8 is not supported here"),
        DType::I16 => message!("i16 is not supported here"),
        DType::I32 => message!("i32 is not supported here"),
        DType::I64 => message!("i64 is not supported here"),
        DType::U8 => message!("u8 is not supported here"),
        DType::U16 => message!("u16 is not supported here"),
        DType::U32 => message!("u32 is not supported here"),
        DType::U64 => message!("u64 is not supported here"),
        DType::F16 => message!("f16 is not supported here"),
        DType::BF16 => message!("bf16 is not supported here"),
        DType::F32 => message!("f32 is not supported here"),
        DType::F64 => message!("f64 is not supported here"),
    }
}

impl core::fmt::Display for Error {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.write_str(status_message(self.status()).to_str().unwrap_or_default())
    }
}

impl core::error::Error for Error {}

/// `Ok` if `condition` holds.
#[inline(always)]
pub(crate) const fn require(condition: bool, error: Error) -> Result<()> {
    if condition { Ok(()) } else { Err(error) }
}
