//! The inner loops of the int8 kernels. Every family gives the same bytes.

pub(crate) mod elementwise;
pub(crate) mod general;
pub(crate) mod helium;
pub(crate) mod planes;
pub(crate) mod products;
pub(crate) mod scalar;

/// A loop of at most four turns that is unrolled even in a build for size.
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:expr) => {
        $crate::kernel::arch::int8::unrolled!($index in [0, 1, 2, 3] < $count => $body)
    };
    ($index:ident in [$($value:literal),*] < $count:expr => $body:expr) => {{
        $(let $index: usize = $value;
        if $index < $count {
            $body;
        })*
    }};
}
pub(crate) use unrolled;

#[cfg(integers = "dsp")]
#[inline(always)]
fn in_each_byte(value: i8) -> u32 {
    u32::from(value as u8) * 0x0101_0101
}
