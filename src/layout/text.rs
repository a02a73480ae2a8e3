//! Text for people, written without `core::fmt` so that C firmware does not link it.

use super::Descriptor;

/// Somewhere to write text.
pub(crate) trait Text {
    fn put(&mut self, text: &str);
}

impl dyn Text + '_ {
    pub fn unsigned(&mut self, value: usize) {
        let mut power = 1;
        while value / power >= 10 {
            power *= 10;
        }
        while power > 0 {
            let digit = value / power % 10;
            self.put("0123456789".get(digit..digit + 1).unwrap_or_default());
            power /= 10;
        }
    }

    /// Kept apart from `unsigned`, which then needs no 64-bit division.
    pub fn unsigned_64(&mut self, value: u64) {
        let mut power = 10u64.pow(value.checked_ilog10().unwrap_or(0));
        while power > 0 {
            self.unsigned((value / power % 10) as usize);
            power /= 10;
        }
    }

    pub fn signed(&mut self, value: i64) {
        self.put(if value < 0 { "-" } else { "" });
        self.unsigned_64(value.unsigned_abs());
    }

    /// Such as `3, -1`.
    pub fn signed_list(&mut self, values: &mut dyn Iterator<Item = i64>) {
        for (position, value) in values.enumerate() {
            self.put(if position == 0 { "" } else { ", " });
            self.signed(value);
        }
    }

    /// Such as `f32[2, 3]`.
    pub fn dtype_and_shape(&mut self, layout: &Descriptor) {
        self.put(layout.dtype().name());
        self.put("[");
        for (axis, &length) in layout.shape().iter().enumerate() {
            self.put(if axis == 0 { "" } else { ", " });
            self.unsigned(length);
        }
        self.put("]");
    }
}

/// Lets a `Display` implementation share the code that serves C.
pub(crate) fn display(
    formatter: &mut core::fmt::Formatter,
    write: impl FnOnce(&mut dyn Text),
) -> core::fmt::Result {
    struct Adapter<'a, 'b>(&'a mut core::fmt::Formatter<'b>, core::fmt::Result);
    impl Text for Adapter<'_, '_> {
        fn put(&mut self, text: &str) {
            self.1 = self.1.and_then(|()| self.0.write_str(text));
        }
    }
    let mut adapter = Adapter(formatter, Ok(()));
    write(&mut adapter);
    adapter.1
}

/// Lets a `defmt::Format` implementation share it too.
#[cfg(feature = "defmt")]
impl Text for defmt::Formatter<'_> {
    fn put(&mut self, text: &str) {
        defmt::write!(*self, "{=str}", text);
    }
}
