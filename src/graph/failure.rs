//! The graph's latest error, with the node and the shapes.

use super::node::{Id, NO_ID};
use super::op::MAX_INPUTS;
use super::{Code, Phase, RawGraph};
use crate::Descriptor;
use crate::error::{Error, Result, status_message};
use crate::layout::text::Text;

pub(crate) struct Failure {
    pub error: Option<Error>,
    pub node: Id,
    /// `None` if the error concerns no node.
    pub code: Option<Code>,
    pub operands: [Id; MAX_INPUTS],
    /// A layout that the caller gave and the graph refused.
    pub given: Option<Descriptor>,
    /// The size that would have done, or the largest batch.
    pub figure: usize,
    /// What the error concerns, if no node or code names it.
    pub subject: &'static str,
    /// What a GPU's driver said.
    #[cfg(feature = "gpu")]
    pub detail: Option<std::boxed::Box<str>>,
}

impl Failure {
    pub const NONE: Self = Self {
        error: None,
        node: NO_ID,
        code: None,
        operands: [NO_ID; MAX_INPUTS],
        given: None,
        figure: 0,
        subject: "",
        #[cfg(feature = "gpu")]
        detail: None,
    };
}

impl RawGraph<'_> {
    pub fn status(&self) -> Result<()> {
        match self.failure.error {
            Some(error) if self.phase == Phase::Stuck => Err(error),
            _ => Ok(()),
        }
    }

    /// Notes an error at `node`, which may be `NO_ID` or not yet recorded, unless one has stuck.
    /// The caller may then add detail to what it gets.
    pub(crate) fn note(&mut self, error: Error, node: Id) -> Option<&mut Failure> {
        if self.phase == Phase::Stuck {
            return None;
        }
        self.failure = Failure { error: Some(error), node, ..Failure::NONE };
        if let Some(&slot) = self.slots().get(usize::from(node)).as_ref() {
            (self.failure.code, self.failure.operands) = (Some(slot.code()), slot.operands);
        }
        Some(&mut self.failure)
    }

    /// Notes an error at `node` and returns it.
    pub(crate) fn fail<T>(&mut self, error: Error, node: Id) -> Result<T> {
        self.note(error, node);
        Err(error)
    }

    /// Notes an error in recording a node. It sticks, unless the graph is planned and so still works.
    pub(crate) fn refuse(
        &mut self,
        error: Error,
        code: Code,
        operands: [Id; MAX_INPUTS],
        given: Option<&Descriptor>,
    ) {
        if let Some(failure) = self.note(error, self.next_id()) {
            (failure.code, failure.operands, failure.given) = (Some(code), operands, given.copied());
        }
        if self.phase == Phase::Recording {
            self.phase = Phase::Stuck;
        }
    }

    /// As `refuse`, for a call that has no node to show.
    pub(crate) fn refuse_call(&mut self, error: Error, subject: &'static str) {
        if let Some(failure) = self.note(error, NO_ID) {
            failure.subject = subject;
        }
        if self.phase == Phase::Recording {
            self.phase = Phase::Stuck;
        }
    }

    pub(crate) fn write_error(&self, text: &mut dyn Text) {
        let failure = &self.failure;
        let Some(error) = failure.error else { return text.put("no error") };
        if let Some(code) = failure.code {
            text.put("node ");
            text.unsigned(failure.node.into());
            text.put(" (");
            text.put(code.name());
            if self.phase != Phase::Stuck && failure.node < self.next_id() {
                text.put(" ");
                self.write_value(text, failure.node);
            }
            text.put("): ");
        }
        text.put(status_message(error.status()).to_str().unwrap_or_default());
        if !failure.subject.is_empty() {
            text.put(": ");
            text.put(failure.subject);
        }
        #[cfg(feature = "gpu")]
        if let Some(detail) = &failure.detail {
            text.put(": ");
            text.put(detail);
        }
        for (position, &id) in failure.operands.iter().filter(|&&id| id != NO_ID).enumerate() {
            text.put(if position == 0 { "; operands " } else { ", " });
            self.write_value(text, id);
        }
        if let Some(given) = &failure.given {
            text.put("; given ");
            text.dtype_and_shape(given);
        }
        let (label, figure) = match error {
            Error::GraphFull => ("; bytes needed: ", self.storage_bytes()),
            Error::Batch => ("; largest batch: ", failure.figure),
            _ => ("; bytes needed: ", failure.figure),
        };
        if figure != 0 {
            text.put(label);
            text.unsigned(figure);
        }
    }

    fn write_value(&self, text: &mut dyn Text, id: Id) {
        if let Ok(name) = str::from_utf8(self.name(id))
            && !name.is_empty()
            && !self.slot(id).has_lost_name()
        {
            text.put("\"");
            text.put(name);
            text.put("\" ");
        }
        text.dtype_and_shape(&self.full_layout(id));
    }
}

impl Code {
    pub fn name(self) -> &'static str {
        super::code::op_name(self as u32).unwrap_or(match self {
            Self::Arguments => "arguments",
            Self::Seed => "loss",
            Self::End => "step",
            _ => "gradient",
        })
    }
}
