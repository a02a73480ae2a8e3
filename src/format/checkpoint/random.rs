//! A generator as bytes, for a checkpoint's note.

use crate::Random;

impl Random {
    /// The generator's whole state, the same on every target: for a checkpoint's note.
    pub fn to_bytes(&self) -> [u8; 16] {
        bytemuck::cast(self.state.map(u32::to_le))
    }

    /// The generator that [`to_bytes`](Self::to_bytes) described. It goes on with the same numbers.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self { state: bytemuck::cast::<_, [u32; 4]>(bytes).map(u32::from_le) }
    }
}
