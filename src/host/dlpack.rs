//! DLPack 1.x: tensors shared with another library, without a copy.

use super::Array;
use crate::error::{Error, Result, require};
use crate::layout::descriptor::TENSOR_READ_ONLY;
use crate::tensor::RawTensor;
use crate::tensor::pointers::{check_pointer, list};
use crate::{DType, Descriptor, Flags, MAX_RANK, Tensor, TensorMut};
use core::ffi::c_void;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use std::boxed::Box;
use std::vec::Vec;

const MAJOR_VERSION: u32 = 1;
const READ_ONLY: u64 = 1;
const CPU: i32 = 1;
/// Devices whose memory is the host's: the CPU, and the pinned memory of CUDA and ROCm.
const HOST_DEVICES: [i32; 3] = [CPU, 3, 11];

/// DLPack's code for a dtype's family; the bit count tells the rest.
fn family(dtype: DType) -> u8 {
    match dtype {
        DType::I8 | DType::I16 | DType::I32 | DType::I64 => 0,
        DType::U8 | DType::U16 | DType::U32 | DType::U64 => 1,
        DType::F16 | DType::F32 | DType::F64 => 2,
        DType::BF16 => 4,
        DType::Bool => 6,
    }
}

/// `DLManagedTensorVersioned`, with its inner structs spelled out. Only the fields up to `deleter` stay
/// where they are in another major version.
#[repr(C)]
struct Managed {
    major: u32,
    minor: u32,
    context: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut Managed)>,
    flags: u64,
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    rank: i32,
    family: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

/// One allocation for a tensor that we produce.
#[repr(C)]
struct Export<Owner> {
    managed: Managed,
    shape: [i64; MAX_RANK],
    strides: [i64; MAX_RANK],
    owner: Owner,
}

unsafe extern "C" fn delete<Owner>(managed: *mut Managed) {
    if !managed.is_null() {
        // SAFETY: `export` boxed an `Export<Owner>`, which starts with this, and a deleter runs once.
        drop(unsafe { Box::from_raw(managed.cast::<Export<Owner>>()) });
    }
}

/// Describes a valid tensor. The deleter drops `owner`, on whichever thread calls it.
pub(crate) fn export<Owner: Send>(tensor: &RawTensor, owner: Owner) -> *mut c_void {
    let layout = &tensor.desc;
    let managed = Managed {
        major: MAJOR_VERSION,
        minor: 0,
        context: core::ptr::null_mut(),
        deleter: Some(delete::<Owner>),
        flags: if layout.is_read_only() || layout.may_alias() { READ_ONLY } else { 0 },
        // Some consumers ignore `byte_offset`.
        data: if layout.is_empty() { core::ptr::null_mut() } else { tensor.first() },
        device_type: CPU,
        device_id: 0,
        rank: layout.rank() as i32,
        family: family(layout.dtype()),
        bits: 8 * layout.dtype().size() as u8,
        lanes: 1,
        shape: core::ptr::null(),
        strides: core::ptr::null(),
        byte_offset: 0,
    };
    // A stride that is never used may hold anything here, but consumers check it.
    let mut dense = *layout;
    dense.fill_dense_strides();
    let is_used = |axis: usize| layout.shape[axis] > 1 && !layout.is_empty();
    let strides =
        core::array::from_fn(|axis| if is_used(axis) { layout } else { &dense }.strides[axis] as i64);
    let shape = layout.shape.map(|length| length as i64);
    let export = Box::into_raw(Box::new(Export { managed, shape, strides, owner }));
    // SAFETY: the box was just made, and stays where it is until the deleter runs.
    unsafe {
        (*export).managed.context = export.cast();
        (*export).managed.shape = (&raw const (*export).shape).cast();
        (*export).managed.strides = (&raw const (*export).strides).cast();
    }
    export.cast()
}

/// A validated view of a producer's tensor.
///
/// # Safety
/// `managed` is null or points to a live `DLManagedTensorVersioned` of any version.
pub(crate) unsafe fn import(managed: *const c_void) -> Result<RawTensor> {
    let managed = managed.cast::<Managed>();
    check_pointer(managed)?;
    // SAFETY: the version comes first in every version, and says that the rest is as declared here.
    let managed = unsafe {
        require((*managed).major == MAJOR_VERSION, Error::NewerFormat)?;
        &*managed
    };
    require(HOST_DEVICES.contains(&managed.device_type), Error::DeviceUnsupported)?;
    let mut dtypes = (1..).map_while(|code| DType::from_code(code).ok());
    let matches =
        |dtype: &DType| family(*dtype) == managed.family && 8 * dtype.size() == usize::from(managed.bits);
    let dtype = dtypes.find(matches).filter(|_| managed.lanes == 1).ok_or(Error::UnknownDType)?;
    let rank = usize::try_from(managed.rank).ok().filter(|&rank| rank <= MAX_RANK).ok_or(Error::Rank)?;
    // SAFETY: each list has `rank` items. Before DLPack 1.2, null strides mean row-major.
    let (shape, strides) = unsafe {
        let strides = if managed.strides.is_null() { None } else { Some(narrowed(managed.strides, rank)?) };
        (narrowed(managed.shape, rank)?, strides)
    };
    let mut layout = Descriptor::with_layout(dtype, &shape, strides.as_deref(), Flags::NONE)?;
    if managed.flags & READ_ONLY != 0 {
        layout.flags |= TENSOR_READ_ONLY as u16;
    }
    if layout.is_empty() {
        return RawTensor::wrap(core::ptr::null_mut(), 0, layout);
    }
    require(!managed.data.is_null(), Error::NullPointer)?;
    let first =
        usize::try_from(managed.byte_offset).ok().and_then(|bytes| managed.data.addr().checked_add(bytes));
    let lowest =
        first.and_then(|first| first.checked_sub(layout.offset * dtype.size())).ok_or(Error::Overflow)?;
    RawTensor::wrap(managed.data.with_addr(lowest).cast(), layout.required_bytes(), layout)
}

unsafe fn narrowed<T: TryFrom<i64>>(values: *const i64, count: usize) -> Result<Vec<T>> {
    // SAFETY: the caller vouches for the list.
    unsafe { list(values, count) }?
        .iter()
        .map(|&value| value.try_into().map_err(|_| Error::Overflow))
        .collect()
}

/// Calls the producer's deleter.
///
/// # Safety
/// `managed` is null or an owned `DLManagedTensorVersioned` of any version, which nothing uses afterwards.
pub(crate) unsafe fn release(managed: *mut c_void) -> Result<()> {
    let managed = managed.cast::<Managed>();
    check_pointer(managed)?;
    // SAFETY: the deleter keeps its place and its meaning in every version.
    unsafe { (*managed).deleter.into_iter().for_each(|deleter| deleter(managed)) };
    Ok(())
}

/// Owns a `DLManagedTensorVersioned`, which Python passes in a capsule named `dltensor_versioned`.
/// Dropping it calls the producer's deleter.
///
/// Make one from an [`Array`], which it then owns, or from a [`Tensor`] or [`TensorMut`], which it borrows.
/// No element is copied either way.
///
/// ```
/// # use baretensor::{DType, exchange::{Array, DlPack}};
/// let array = Array::zeros(DType::F32, &[2, 3])?;
/// let address = array.as_bytes().as_ptr();
/// let managed = DlPack::from(array).into_raw();
///
/// // SAFETY: `managed` is live, and nothing else uses it or its elements.
/// let received = unsafe { DlPack::from_raw(managed) }?;
/// assert_eq!(received.view().as_slice::<f32>()?.as_ptr().cast(), address);
/// # Ok::<(), baretensor::Error>(())
/// ```
#[derive(Debug)]
pub struct DlPack<'a> {
    managed: *mut c_void,
    tensor: RawTensor,
    borrow: PhantomData<&'a mut [u8]>,
}

impl DlPack<'_> {
    fn produce(tensor: RawTensor, owner: impl Send) -> Self {
        Self { managed: export(&tensor, owner), tensor, borrow: PhantomData }
    }

    /// Takes over a producer's `DLManagedTensorVersioned`. If that fails, the caller still owns it: its
    /// major version is not 1, its memory is a GPU's, or no tensor has its dtype, rank or alignment.
    ///
    /// # Safety
    /// `managed` is null or points to a live tensor that the caller owns. While a view of the result
    /// exists, nothing else writes the elements; while an exclusive one exists, nothing else reads them.
    pub unsafe fn from_raw(managed: *mut c_void) -> Result<Self> {
        // SAFETY: `managed` is null or points to a live tensor.
        Ok(Self { managed, tensor: unsafe { import(managed) }?, borrow: PhantomData })
    }

    /// Gives the `DLManagedTensorVersioned` to a consumer, which calls its deleter once. Borrowed elements
    /// must outlive the consumer's use of them.
    #[must_use = "the tensor leaks unless its deleter is called"]
    pub fn into_raw(self) -> *mut c_void {
        ManuallyDrop::new(self).managed
    }

    /// A shared view of the elements.
    pub fn view(&self) -> Tensor<'_> {
        // SAFETY: the tensor is valid, and its elements are live until the deleter runs.
        unsafe { Tensor::from_raw(self.tensor) }
    }

    /// An exclusive view, unless the producer forbids writing or the elements may alias.
    pub fn view_mut(&mut self) -> Result<TensorMut<'_>> {
        self.tensor.check_output()?;
        // SAFETY: as for `view`. Writable elements are owned, borrowed exclusively, or vouched for.
        Ok(unsafe { TensorMut::from_raw(self.tensor) })
    }
}

impl From<Array> for DlPack<'static> {
    fn from(mut array: Array) -> Self {
        // The elements are on the heap, so they stay where they are when the array moves.
        Self::produce(array.view_mut().raw, array)
    }
}

impl<'a> From<TensorMut<'a>> for DlPack<'a> {
    fn from(tensor: TensorMut<'a>) -> Self {
        Self::produce(tensor.raw, ())
    }
}

impl<'a> From<Tensor<'a>> for DlPack<'a> {
    fn from(mut tensor: Tensor<'a>) -> Self {
        tensor.raw.desc.flags |= TENSOR_READ_ONLY as u16;
        Self::produce(tensor.raw, ())
    }
}

impl Drop for DlPack<'_> {
    fn drop(&mut self) {
        // SAFETY: it is owned, and no view outlives `self`. Only a null or misaligned pointer fails.
        let _ = unsafe { release(self.managed) };
    }
}
