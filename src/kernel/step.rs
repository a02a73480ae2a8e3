//! How a kernel is prepared and executed.
//!
//! *Preparing* is safe and reads no element. It turns layouts and attributes into steps: a kernel, plain numbers,
//! and the tensors that it works on. [`Steps`] takes them, and either executes each at once, as eager calls and
//! graphs do, or hands it to the compiler, which prints it as constants.

use super::arguments::update::Update;
use super::strided::{self, Axes, Axis, MAX_OPERANDS, Row, Visit};
use crate::error::Result;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};
use core::marker::PhantomData;

/// The most tensors that a step works on. Its axes move the first `MAX_OPERANDS`.
pub(crate) const MAX_TENSORS: usize = 6;

/// Stands for an operand that is left out. Its address is null.
pub(crate) const ABSENT: &RawTensor = &RawTensor::blank(core::ptr::null_mut(), 0);

/// What a run tells its kernels.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Context {
    pub training: bool,
    /// The run changes persistent state, so values that are not finite must stop it.
    pub guarded: bool,
    /// These samples are the first since the last update.
    pub restarts: bool,
    /// These samples complete an update.
    pub applies: bool,
    /// Training runs so far; it varies dropout's masks.
    pub random_step: u32,
    /// Which of its batch's samples this is, where a program takes them one at a time.
    pub sample: u32,
    pub max_gradient_norm: f32,
    pub update: Update,
}

impl Context {
    pub const PREDICTING: Self = Self {
        training: false,
        guarded: false,
        restarts: false,
        applies: false,
        random_step: 0,
        sample: 0,
        max_gradient_norm: 0.0,
        update: Update::NONE,
    };
}

/// A kernel's settings: words with no addresses in them, which mean the same on every target.
///
/// # Safety
/// The type is a whole number of `isize` words with no padding, and any words are a valid value.
pub(crate) unsafe trait Numbers: Copy {
    /// Large numbers are filled in where they lie, since a copy would take as much stack again.
    fn zeroed() -> Self {
        // SAFETY: any words are a valid value.
        unsafe { core::mem::zeroed() }
    }
}

// SAFETY: no words.
unsafe impl Numbers for () {}
// SAFETY: one word.
unsafe impl Numbers for isize {}
// SAFETY: one word.
unsafe impl Numbers for usize {}
// SAFETY: an array has no padding.
unsafe impl<T: Numbers, const N: usize> Numbers for [T; N] {}

#[cfg(feature = "host")]
pub(crate) fn words_of<T: Numbers>(numbers: &T) -> &[isize] {
    match size_of::<T>() / size_of::<isize>() {
        0 => &[],
        // SAFETY: `Numbers` are words.
        count => unsafe { core::slice::from_raw_parts(core::ptr::from_ref(numbers).cast(), count) },
    }
}

/// Defines a struct of [`Numbers`].
macro_rules! numbers {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_doc:meta])* $field_visibility:vis $field:ident: $type:ty,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[$field_doc])* $field_visibility $field: $type,)*
        }

        // SAFETY: `repr(C)`, and every field is made of words.
        #[allow(unsafe_code)]
        unsafe impl $crate::kernel::step::Numbers for $name where $($type: $crate::kernel::step::Numbers,)* {}
    };
}
pub(crate) use numbers;

numbers! {
    /// An f32 as a word. It must not depend on the batch: a short batch's words are found by proportion.
    pub(crate) struct Float {
        bits: isize,
    }
}

impl Float {
    #[inline(always)]
    pub fn new(value: f32) -> Self {
        Self { bits: value.to_bits() as i32 as isize }
    }

    #[inline(always)]
    pub fn get(self) -> f32 {
        f32::from_bits(self.bits as u32)
    }
}

numbers! {
    /// A dtype as a word.
    pub(crate) struct DTypeWord {
        code: usize,
    }
}

impl DTypeWord {
    #[inline(always)]
    pub fn of(layout: &Descriptor) -> Self {
        Self { code: layout.dtype as usize }
    }

    #[inline(always)]
    pub fn get(self) -> DType {
        DType::from_code(self.code as u32).unwrap_or(DType::U8)
    }
}

/// What a kernel executes on.
pub(crate) struct Work<'a> {
    /// The address of each tensor's first element.
    pub data: [*mut u8; MAX_TENSORS],
    pub axes: &'a [Axis],
    /// Those of the kernel's type.
    pub numbers: *const isize,
    pub context: &'a Context,
}

impl Work<'_> {
    #[inline(always)]
    pub fn f32(&self, tensor: usize) -> *mut f32 {
        self.data[tensor].cast()
    }

    /// The tensors that the axes move.
    #[inline(always)]
    pub fn operands(&self) -> &[*mut u8; MAX_OPERANDS] {
        self.data.first_chunk().unwrap_or(&Row::SINGLE.data)
    }

    /// Visits the rows that the axes cover. It cannot fail, but gives what a kernel returns.
    #[inline(always)]
    pub fn rows(&self, visit: &mut impl FnMut(&Row)) -> Result<()> {
        self.visit_rows(visit)
    }

    #[inline(never)]
    fn visit_rows(&self, visitor: &mut dyn Visit) -> Result<()> {
        strided::walk(self.axes, self.operands(), visitor);
        Ok(())
    }
}

/// # Safety
/// The work is a step that was prepared for this kernel, on tensors that are live.
pub(crate) type Execute = unsafe fn(&Work) -> Result<()>;

/// A kernel whose numbers are a `T`. [`kernel!`] makes one.
pub(crate) struct Kernel<T> {
    execute: Execute,
    #[cfg(feature = "host")]
    name: &'static str,
    numbers: PhantomData<T>,
}

/// A kernel and its numbers.
#[derive(Clone, Copy)]
pub(crate) struct Prepared<'n> {
    pub execute: Execute,
    /// The end of its symbol. Empty if it has none, and so cannot be compiled.
    #[cfg(feature = "host")]
    pub name: &'static str,
    #[cfg(feature = "host")]
    pub words: &'n [isize],
    numbers: *const isize,
    borrow: PhantomData<&'n ()>,
}

impl<T: Numbers> Kernel<T> {
    #[cfg_attr(not(feature = "host"), expect(unused_variables))]
    pub const fn new(execute: Execute, name: &'static str) -> Self {
        Self {
            execute,
            #[cfg(feature = "host")]
            name,
            numbers: PhantomData,
        }
    }

    #[inline(always)]
    pub fn with<'n>(&self, numbers: &'n T) -> Prepared<'n> {
        let start =
            if size_of::<T>() == 0 { core::ptr::dangling() } else { core::ptr::from_ref(numbers).cast() };
        Prepared {
            execute: self.execute,
            #[cfg(feature = "host")]
            name: self.name,
            #[cfg(feature = "host")]
            words: words_of(numbers),
            numbers: start,
            borrow: PhantomData,
        }
    }
}

/// The symbol of a kernel or of a call of the runtime. `build.rs` makes the version, which changes with the kernels'
/// sources, so a generated file links only with the library that it was made for.
macro_rules! symbol {
    ($($name:tt)*) => {
        concat!("tensor_v", env!("BARETENSOR_PROGRAM_VERSION"), "_", $($name)*)
    };
}
pub(crate) use symbol;

/// A [`Kernel`] that compiled programs link by its name. It is given the work and its numbers, and may rely on what
/// the code that prepares it says of the tensors.
macro_rules! kernel {
    ($name:ident, $numbers:ty, $execute:expr) => {{
        #[unsafe(export_name = $crate::kernel::step::symbol!("kernel_", stringify!($name)))]
        unsafe fn execute(work: &$crate::kernel::step::Work) -> $crate::error::Result<()> {
            let execute: unsafe fn(&$crate::kernel::step::Work, &$numbers) -> $crate::error::Result<()> =
                $execute;
            // SAFETY: `Kernel::with` takes only numbers of this type, and the work was prepared for this kernel.
            unsafe { execute(work, &*work.numbers.cast()) }
        }
        $crate::kernel::step::Kernel::<$numbers>::new(execute, stringify!($name))
    }};
}
pub(crate) use kernel;

/// Keeps a step for later.
#[cfg(feature = "host")]
pub(crate) type Recorder<'a> = &'a dyn Fn(Prepared, &[&RawTensor], &[Axis]);

/// Where prepared steps go.
#[derive(Clone, Copy)]
pub(crate) struct Steps<'a> {
    context: &'a Context,
    #[cfg(feature = "host")]
    recorder: Option<Recorder<'a>>,
}

impl<'a> Steps<'a> {
    /// Executes each step as it comes.
    ///
    /// # Safety
    /// Every tensor that is prepared with it is valid and live, and as the preparing function asks. Results are
    /// writable, and nothing else uses them meanwhile.
    #[inline(always)]
    pub unsafe fn now(context: &'a Context) -> Self {
        Self {
            context,
            #[cfg(feature = "host")]
            recorder: None,
        }
    }

    /// As `now`, outside any run.
    ///
    /// # Safety
    /// As for `now`.
    #[inline(always)]
    pub unsafe fn eager() -> Self {
        // SAFETY: the caller vouches for the tensors that it prepares.
        unsafe { Self::now(&Context::PREDICTING) }
    }

    /// Executes nothing, so the tensors' addresses may be made up. Of `context`, only `training` counts.
    #[cfg(feature = "host")]
    pub fn recorded(context: &'a Context, recorder: Recorder<'a>) -> Self {
        Self { context, recorder: Some(recorder) }
    }

    #[inline(always)]
    pub fn is_training(self) -> bool {
        self.context.training
    }

    /// A step over these axes.
    #[inline(never)]
    pub fn emit(self, prepared: Prepared, tensors: &[&RawTensor], axes: &[Axis]) -> Result<()> {
        #[cfg(feature = "host")]
        if let Some(recorder) = self.recorder {
            recorder(prepared, tensors, axes);
            return Ok(());
        }
        let mut work = Work {
            data: [core::ptr::null_mut(); MAX_TENSORS],
            axes,
            numbers: prepared.numbers,
            context: self.context,
        };
        for (data, tensor) in work.data.iter_mut().zip(tensors) {
            *data = tensor.data.cast();
            // Most tensors start their buffers, and need no look at the dtype.
            if tensor.desc.offset != 0 {
                core::hint::cold_path();
                *data = tensor.first();
            }
        }
        // SAFETY: it was prepared for these tensors, which whoever called `now` vouches for.
        unsafe { (prepared.execute)(&work) }
    }

    /// Does `work` at once, where steps execute. A recorder is instead given a step with no name, which does nothing.
    pub fn opaque(self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        #[cfg(feature = "host")]
        if self.recorder.is_some() {
            return self.emit(Kernel::new(|_| Ok(()), "").with(&()), &[], &[]);
        }
        work()
    }

    /// A step over every element of the tensors' broadcast shape, in the memory order of the first.
    #[inline(always)]
    pub fn walk(self, prepared: Prepared, tensors: &[&RawTensor]) -> Result<()> {
        self.walk_skipping(prepared, tensors, 0)
    }

    /// As `walk`, without the axes in `skipped`, as [`strided::push_axes`] takes them.
    #[inline(never)]
    pub fn walk_skipping(self, prepared: Prepared, tensors: &[&RawTensor], skipped: u8) -> Result<()> {
        let mut axes = Axes::new();
        strided::push_axes(&mut axes, tensors, skipped);
        self.emit(prepared, tensors, &axes)
    }

    /// As `walk`, for a kernel whose results do not depend on the order, which can then have long rows.
    #[inline(always)]
    pub fn walk_in_any_order(self, prepared: Prepared, tensors: &[&RawTensor]) -> Result<()> {
        let mut axes = Axes::new();
        strided::push_axes(&mut axes, tensors, 0);
        strided::lengthen_rows(&mut axes);
        self.emit(prepared, tensors, &axes)
    }
}
