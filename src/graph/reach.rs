//! Which nodes a run of some others needs.

use super::node::{Id, Slot};
use super::{Code, RawGraph};

impl RawGraph<'_> {
    /// Leaves `mark` on exactly these nodes: the roots, all that a marked node depends on, and the carries of
    /// each marked state.
    #[inline(always)]
    pub(crate) fn mark_needed(&mut self, mark: u8, is_root: impl Fn(Id, &Slot) -> bool) {
        for (id, slot) in (0..Id::MAX).zip(self.slots_mut()) {
            slot.marks = slot.marks & !mark | if is_root(id, slot) { mark } else { 0 };
        }
        while self.mark_operands(mark) {}
    }

    /// One sweep from the last node to the first. True if it reached a new state, whose carry it may have passed.
    fn mark_operands(&mut self, mark: u8) -> bool {
        let mut found_state = false;
        for id in (0..self.next_id()).rev() {
            let slot = self.slot(id);
            if slot.code() == Code::Carry && self.slot(slot.operands[1]).has(mark) {
                self.slot_mut(id).marks |= mark;
            }
            let slot = self.slot(id);
            if slot.has(mark) {
                for input in slot.operands {
                    if let Some(input) = self.slots_mut().get_mut(usize::from(input)) {
                        found_state |= input.code() == Code::State && !input.has(mark);
                        input.marks |= mark;
                    }
                }
            }
        }
        found_state
    }
}
