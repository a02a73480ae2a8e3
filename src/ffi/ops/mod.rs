//! The ops' C calls, eager and recorded.

mod arithmetic;
mod cast;
mod compare;
mod convolution;
mod copy;
mod generated;
mod index;
mod matmul;
mod norm;
mod pad;
mod pool;
mod quantized;
mod random;
mod reduce;
mod ring;
mod signal;
