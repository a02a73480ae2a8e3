//! The CUDA driver, on cudarc. NVIDIA's libraries are loaded when they are first asked for.
//!
//! Only calls that CUDA 12.0 has are used, so that one build serves CUDA 12 and 13.
#![allow(unsafe_code)]

mod blas;
mod context;
mod memory;
mod module;
mod toolkit;
mod translate;

pub(super) use context::describe_devices;

use super::driver::Driver;
use super::fault::contain;
use super::kernels::Control;
use super::lower::Step;
use crate::error::Error;
use crate::graph::backend::Outcome;
use blas::Blas;
use context::{Context, Owned, check};
use core::mem::offset_of;
use core::ops::Range;
use cudarc::driver::sys;
use memory::{DeviceMemory, HostMemory, Registration};
use module::Module;
use std::sync::{Arc, Mutex, PoisonError};
use std::vec::Vec;
use toolkit::Toolkit;

#[derive(Clone)]
pub(super) struct Cuda {
    context: Arc<Context>,
    toolkit: Arc<Toolkit>,
    /// Made for the first graph. Runs take turns, since a stream that is being captured can do nothing else.
    engine: Arc<Mutex<Option<Engine>>>,
    tf32: bool,
}

struct Engine {
    module: Module,
    blas: Blas,
    stream: Owned<sys::CUstream>,
}

pub(super) struct Replay {
    /// The steps and the copies of their results. `None` until the first run, or if there are no steps.
    graph: Option<Owned<sys::CUgraphExec>>,
    memory: Arc<DeviceMemory>,
    steps: Vec<Step>,
    results: Vec<Range<usize>>,
    readback: HostMemory,
}

impl Engine {
    fn new(context: &Arc<Context>, toolkit: &Arc<Toolkit>, tf32: bool) -> Outcome<Self> {
        // The program's own work on the default stream then neither waits for ours nor breaks a capture.
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: a matching pair of calls. The stream is the last field, so it outlives the BLAS.
        unsafe {
            let stream = context.own(
                |stream| check(sys::cuStreamCreate(stream, flags)),
                |stream| _ = sys::cuStreamDestroy_v2(stream),
            )?;
            Ok(Self {
                module: Module::new(context, toolkit)?,
                blas: Blas::new(context, toolkit, stream.raw, tf32)?,
                stream,
            })
        }
    }

    /// Waits for whatever `enqueue` has put on the stream, even if it then failed.
    fn complete(&self, enqueue: impl FnOnce() -> Outcome<()>) -> Outcome<()> {
        let enqueued = contain(enqueue);
        // SAFETY: the stream is live. Its error comes first, since it says whether the device is lost.
        check(unsafe { sys::cuStreamSynchronize(self.stream.raw) }).and(enqueued)
    }

    /// # Safety
    /// The context is current, and the replay is not used or dropped until the stream has done the work.
    unsafe fn enqueue(&self, replay: &Replay) -> Outcome<()> {
        let (stream, memory, mut readback) =
            (self.stream.raw, replay.memory.address.raw, replay.readback.data.raw);
        // SAFETY: the steps and the results lie in the replay's memory, and the readback has room for those.
        unsafe {
            for step in &replay.steps {
                match *step {
                    Step::Launch { kernel, workgroups, arguments } => {
                        self.module.launch(stream, memory, kernel, workgroups, arguments)?
                    }
                    Step::Gemm(ref gemm) => self.blas.multiply(memory, gemm)?,
                }
            }
            for range in &replay.results {
                check(sys::cuMemcpyDtoHAsync_v2(readback, memory + range.start as u64, range.len(), stream))?;
                readback = readback.byte_add(range.len());
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for `enqueue`. Each send fits at its address, and stays borrowed until the stream has done the work.
    unsafe fn send(&self, replay: &Replay, sends: &[(usize, &[u8])]) -> Outcome<()> {
        sends.iter().try_for_each(|&(address, bytes)| {
            let to = replay.memory.address.raw + address as u64;
            // SAFETY: the bytes fit at `to`, and outlive the copy.
            check(unsafe {
                sys::cuMemcpyHtoDAsync_v2(to, bytes.as_ptr().cast(), bytes.len(), self.stream.raw)
            })
        })
    }

    /// Runs the steps as if a check had failed, so that they change nothing persistent. CUDA and cuBLAS load
    /// code at its first use, which can run out of memory half-way through the updates, or upset a capture.
    fn rehearse(&self, replay: &Replay, sends: &[(usize, &[u8])]) -> Outcome<()> {
        let failure = replay.memory.address.raw + offset_of!(Control, failure) as u64;
        // SAFETY: the control words start the memory, and all is borrowed until the work is complete.
        self.complete(|| unsafe {
            self.send(replay, sends)?;
            check(sys::cuMemsetD32Async(failure, 1, 1, self.stream.raw))?;
            self.enqueue(replay)
        })
    }

    /// `None` if another thread spoiled the capture, as waiting for the whole device does.
    fn capture(&self, context: &Arc<Context>, replay: &Replay) -> Outcome<Option<Owned<sys::CUgraphExec>>> {
        // In this mode, the program's other threads can go on allocating.
        let mode = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
        // SAFETY: matching pairs of calls, within the context. Captured work does not run.
        unsafe {
            let (mut enqueued, mut ended) = (Ok(()), sys::CUresult::CUDA_SUCCESS);
            let record = |graph| {
                check(sys::cuStreamBeginCapture_v2(self.stream.raw, mode))?;
                enqueued = contain(|| self.enqueue(replay));
                ended = sys::cuStreamEndCapture(self.stream.raw, graph);
                check(ended)
            };
            let template = context.own(record, |graph| _ = sys::cuGraphDestroy(graph));
            if ended == sys::CUresult::CUDA_ERROR_STREAM_CAPTURE_INVALIDATED {
                return Ok(None);
            }
            let template = template.and_then(|template| enqueued.map(|()| template))?;
            let instantiate = |graph| check(sys::cuGraphInstantiateWithFlags(graph, template.raw, 0));
            context.own(instantiate, |graph| _ = sys::cuGraphExecDestroy(graph)).map(Some)
        }
    }
}

impl Cuda {
    /// Compiles the kernels, so that a device which opens can run them.
    pub fn open(index: usize, tf32: bool) -> Outcome<Self> {
        let toolkit = context::toolkit(index)?;
        module::image_for(&toolkit)?;
        Ok(Self { context: Context::retain(index)?, toolkit, engine: Arc::default(), tf32 })
    }

    /// Runs `work` with the context current and the stream to itself.
    fn with_engine(&self, work: impl FnOnce(&Engine) -> Outcome<()>) -> Outcome<()> {
        let mut slot = self.engine.lock().unwrap_or_else(PoisonError::into_inner);
        let engine = slot.take().map_or_else(|| Engine::new(&self.context, &self.toolkit, self.tf32), Ok)?;
        let engine = slot.insert(engine);
        self.context.within(|| work(engine))
    }
}

impl Driver for Cuda {
    const HAS_BLAS: bool = true;
    type Memory = Arc<DeviceMemory>;
    type Staging = HostMemory;
    type Replay = Replay;
    type Lock = Registration;

    fn allocate(&self, bytes: usize, smaller: Option<&Self::Memory>) -> Outcome<Self::Memory> {
        let memory = DeviceMemory::new(&self.context, bytes)?;
        if let Some(smaller) = smaller {
            let (to, from) = (memory.address.raw, smaller.address.raw);
            self.with_engine(|engine| {
                engine.complete(|| {
                    // SAFETY: both hold that many bytes until the copy is complete.
                    check(unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, smaller.bytes, engine.stream.raw) })
                })
            })?;
        }
        Ok(Arc::new(memory))
    }

    fn staging(&self, bytes: usize) -> Outcome<HostMemory> {
        HostMemory::new(&self.context, bytes)
    }

    fn lock(&self, memory: &[u8]) -> Option<Registration> {
        Registration::new(&self.context, memory).ok()
    }

    fn prepare(
        &self,
        memory: &Self::Memory,
        steps: Vec<Step>,
        results: Vec<Range<usize>>,
    ) -> Outcome<Replay> {
        let readback = self.staging(results.iter().map(Range::len).sum())?;
        Ok(Replay { graph: None, memory: memory.clone(), steps, results, readback })
    }

    fn run(
        &self,
        replay: &mut Replay,
        sends: &[(usize, &[u8])],
        receive: &mut dyn FnMut(&[u8]),
    ) -> Outcome<()> {
        self.with_engine(|engine| {
            if replay.graph.is_none() && !replay.steps.is_empty() {
                engine.rehearse(replay, sends)?;
                replay.graph = engine.capture(&self.context, replay)?;
            }
            // SAFETY: each send fits at its address. They and the replay are borrowed until the work is complete.
            engine.complete(|| unsafe {
                engine.send(replay, sends)?;
                match &replay.graph {
                    Some(graph) => check(sys::cuGraphLaunch(graph.raw, engine.stream.raw)),
                    None => engine.enqueue(replay),
                }
            })
        })?;
        receive(&replay.readback);
        Ok(())
    }

    fn is_lost(&self) -> bool {
        let engine = self.engine.lock().unwrap_or_else(PoisonError::into_inner);
        let trial =
            self.context.within(|| engine.as_ref().map_or(Ok(()), |engine| engine.complete(|| Ok(()))));
        trial.is_err_and(|fault| fault.error == Error::DeviceLost)
    }
}
