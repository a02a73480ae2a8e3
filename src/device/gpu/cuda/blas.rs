//! Matrix products by cuBLAS.

use super::context::{Context, Owned};
use super::memory::DeviceMemory;
use crate::device::gpu::fault::{Fault, Outcome};
use crate::device::gpu::lower::{Gemm, Matrix};
use crate::error::Error;
use cudarc::cublas::sys::{self, cublasMath_t, cublasOperation_t, cublasStatus_t};
use cudarc::driver::sys::{CUdeviceptr, CUstream};
use std::sync::Arc;

/// What NVIDIA recommends for Hopper. With a workspace of its own, cuBLAS adds no allocation to a CUDA graph.
const WORKSPACE_BYTES: usize = 32 << 20;

fn check(status: cublasStatus_t) -> Outcome<()> {
    let error = match status {
        cublasStatus_t::CUBLAS_STATUS_SUCCESS => return Ok(()),
        cublasStatus_t::CUBLAS_STATUS_ALLOC_FAILED => Error::DeviceMemory,
        _ => Error::DeviceFailure,
    };
    Err(Fault::new(error, std::format!("{status:?}")))
}

pub(super) struct Blas {
    handle: Owned<sys::cublasHandle_t>,
    workspace: DeviceMemory,
}

impl Blas {
    /// # Safety
    /// The stream belongs to the context, and outlives this.
    pub unsafe fn new(context: &Arc<Context>, stream: CUstream, tf32: bool) -> Outcome<Self> {
        let workspace = DeviceMemory::new(context, WORKSPACE_BYTES)?;
        // SAFETY: a matching pair of calls.
        let handle = unsafe {
            context
                .own(|handle| check(sys::cublasCreate_v2(handle)), |handle| _ = sys::cublasDestroy_v2(handle))
        }?;
        let blas = Self { handle, workspace };
        let mode =
            if tf32 { cublasMath_t::CUBLAS_TF32_TENSOR_OP_MATH } else { cublasMath_t::CUBLAS_DEFAULT_MATH };
        // SAFETY: the stream and the workspace outlive the handle.
        context.within(|| unsafe {
            // Setting the stream resets the workspace, so it comes first.
            check(sys::cublasSetStream_v2(blas.handle.raw, stream.cast()))?;
            check(sys::cublasSetWorkspace_v2(
                blas.handle.raw,
                blas.workspace.address.raw as *mut _,
                WORKSPACE_BYTES,
            ))?;
            check(sys::cublasSetMathMode(blas.handle.raw, mode))
        })?;
        Ok(blas)
    }

    /// # Safety
    /// As for `Module::launch`.
    pub unsafe fn multiply(&self, memory: CUdeviceptr, gemm: &Gemm) -> Outcome<()> {
        let &Gemm { batch, rows, columns, depth, a, b, out, adds } = gemm;
        let at = |matrix: Matrix| (memory + (matrix.address * size_of::<f32>()) as u64) as *mut f32;
        let [a_form, b_form] = [a, b].map(|matrix| {
            if matrix.transposed { cublasOperation_t::CUBLAS_OP_T } else { cublasOperation_t::CUBLAS_OP_N }
        });
        let (handle, alpha, beta) = (self.handle.raw, &1.0, &f32::from(adds));
        #[rustfmt::skip]
        // SAFETY: the matrices lie in the memory. cuBLAS reads the two factors before it returns.
        let status = unsafe {
            if batch == 1 {
                sys::cublasSgemm_v2(
                    handle, a_form, b_form, rows, columns, depth,
                    alpha, at(a), a.leading, at(b), b.leading, beta, at(out), out.leading,
                )
            } else {
                sys::cublasSgemmStridedBatched(
                    handle, a_form, b_form, rows, columns, depth,
                    alpha, at(a), a.leading, a.batch_stride, at(b), b.leading, b.batch_stride,
                    beta, at(out), out.leading, out.batch_stride, batch,
                )
            }
        };
        check(status)
    }
}
