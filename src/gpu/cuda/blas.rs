//! Matrix products by cuBLAS.

use super::context::{Context, Owned, output};
use super::memory::DeviceMemory;
use super::toolkit::{Toolkit, check_cublas as check};
use crate::gpu::lower::{Gemm, Matrix};
use crate::graph::backend::Outcome;
use cudarc::cublas::sys::{self, cublasMath_t, cublasOperation_t};
use cudarc::driver::sys::{CUdeviceptr, CUstream};
use std::sync::Arc;

/// What NVIDIA recommends for Hopper. With a workspace of its own, cuBLAS adds no allocation to a CUDA graph.
const WORKSPACE_BYTES: usize = 32 << 20;

type Destroy = unsafe extern "C" fn(sys::cublasHandle_t) -> sys::cublasStatus_t;

pub(super) struct Blas {
    /// With the call that destroys it.
    handle: Owned<(sys::cublasHandle_t, Destroy)>,
    workspace: DeviceMemory,
    toolkit: Arc<Toolkit>,
}

impl Blas {
    /// # Safety
    /// The stream belongs to the context, and outlives this.
    pub unsafe fn new(
        context: &Arc<Context>,
        toolkit: &Arc<Toolkit>,
        stream: CUstream,
        tf32: bool,
    ) -> Outcome<Self> {
        let workspace = DeviceMemory::new(context, WORKSPACE_BYTES)?;
        let cublas = &toolkit.cublas;
        // SAFETY: a matching pair of calls, from a library that stays loaded.
        let handle = unsafe {
            let create = |owned: *mut (_, Destroy)| {
                let handle = output(|handle| check((cublas.cublasCreate_v2)(handle)))?;
                owned.write((handle, cublas.cublasDestroy_v2));
                Ok(())
            };
            context.own(create, |(handle, destroy): (_, Destroy)| _ = destroy(handle))
        }?;
        let blas = Self { handle, workspace, toolkit: toolkit.clone() };
        let mode =
            if tf32 { cublasMath_t::CUBLAS_TF32_TENSOR_OP_MATH } else { cublasMath_t::CUBLAS_DEFAULT_MATH };
        // SAFETY: the stream and the workspace outlive the handle.
        context.within(|| unsafe {
            // Setting the stream resets the workspace, so it comes first.
            check((cublas.cublasSetStream_v2)(blas.handle.raw.0, stream.cast()))?;
            check((cublas.cublasSetWorkspace_v2)(
                blas.handle.raw.0,
                blas.workspace.address.raw as *mut _,
                WORKSPACE_BYTES,
            ))?;
            check((cublas.cublasSetMathMode)(blas.handle.raw.0, mode))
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
        let (handle, alpha, beta) = (self.handle.raw.0, &1.0, &f32::from(adds));
        let cublas = &self.toolkit.cublas;
        #[rustfmt::skip]
        // SAFETY: the matrices lie in the memory. cuBLAS reads the two factors before it returns.
        let status = unsafe {
            if batch == 1 {
                (cublas.cublasSgemm_v2)(
                    handle, a_form, b_form, rows, columns, depth,
                    alpha, at(a), a.leading, at(b), b.leading, beta, at(out), out.leading,
                )
            } else {
                (cublas.cublasSgemmStridedBatched)(
                    handle, a_form, b_form, rows, columns, depth,
                    alpha, at(a), a.leading, a.batch_stride, at(b), b.leading, b.batch_stride,
                    beta, at(out), out.leading, out.batch_stride, batch,
                )
            }
        };
        check(status)
    }
}
