//! The ops' C calls, eager and recorded.

mod arithmetic;
mod cast;
mod combine;
mod compare;
mod convolution;
mod copy;
mod index;
mod norm;
mod pool;
mod random;
mod reduce;
mod ring;
