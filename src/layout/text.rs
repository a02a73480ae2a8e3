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
