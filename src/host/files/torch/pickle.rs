//! A pickle as inert data. A call is recorded and never made, so no file can run code.
//!
//! Objects lie in one list and refer to each other by index. So the memo shares them and never copies, a cycle is
//! harmless, and nothing recurses.

use crate::Error;
use crate::host::FileError;
use crate::host::error::{Result, malformed, too_large};
use repugnant_pickle::ops::PickleOp;
use repugnant_pickle::parsers::parse_op;
use std::vec::Vec;
use std::{format, str, vec};

/// A tensor takes about 30 opcodes and 7 objects.
pub(super) const MOST_OPCODES: usize = 1 << 21;
const MOST_OBJECTS: usize = 1 << 19;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value<'a> {
    Integer(i64),
    Text(&'a str),
    /// An index into [`Pickle::objects`].
    Object(usize),
    /// `None`, a bool, a float, bytes or a very large integer.
    Other,
}

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// A tuple, a list, a set or a dict.
    Literal,
    /// A class, a function or a constant: its module and its name.
    Global(&'a str, &'a str),
    /// What a function or a class would give for a tuple of arguments.
    Call(Value<'a>, Value<'a>),
    /// Data outside the pickle, by its id.
    Persistent(Value<'a>),
}

pub(super) struct Object<'a> {
    pub origin: Origin<'a>,
    /// If it `has_keys`, keys and values in turn.
    pub items: Vec<Value<'a>>,
    pub has_keys: bool,
    /// What `__setstate__` would get: as a rule, a dict of attributes.
    pub state: Value<'a>,
}

pub(super) struct Pickle<'a> {
    pub objects: Vec<Object<'a>>,
    pub root: Value<'a>,
}

impl<'a> Pickle<'a> {
    /// Reads one pickle, and moves `bytes` past it.
    pub fn read(bytes: &mut &'a [u8]) -> Result<Self> {
        let mut machine = Machine::default();
        for count in 0..MOST_OPCODES {
            let (rest, op) = parse_op::<()>(bytes).map_err(|_| cut())?;
            *bytes = rest;
            if op == PickleOp::STOP {
                return Ok(Self { root: machine.pop().ok_or_else(invalid)?, objects: machine.objects });
            }
            machine.step(op, count).ok_or_else(invalid)?;
            if machine.objects.len() == MOST_OBJECTS {
                break;
            }
        }
        Err(too_large(format!(
            "the pickle is over the limit of {MOST_OPCODES} opcodes or {MOST_OBJECTS} objects; save the state dict alone"
        )))
    }

    pub fn object(&self, value: Value) -> Option<&Object<'a>> {
        if let Value::Object(index) = value { self.objects.get(index) } else { None }
    }

    /// Nothing, unless it is a container.
    pub fn items(&self, value: Value) -> &[Value<'a>] {
        self.object(value).map_or(&[], |object| &object.items)
    }

    pub fn global(&self, value: Value) -> Option<(&'a str, &'a str)> {
        if let Origin::Global(module, name) = self.object(value)?.origin {
            Some((module, name))
        } else {
            None
        }
    }

    /// The module and the name of what was called to make a value, and the arguments.
    pub fn call(&self, value: Value) -> Option<((&'a str, &'a str), &[Value<'a>])> {
        let Origin::Call(callee, arguments) = self.object(value)?.origin else { return None };
        Some((self.global(callee)?, self.items(arguments)))
    }
}

fn cut() -> FileError {
    FileError::new(Error::Truncated, "the pickle is cut short or damaged")
}

fn invalid() -> FileError {
    malformed("the pickle is damaged, or has an opcode that torch.save does not write by default")
}

#[derive(Default)]
struct Machine<'a> {
    objects: Vec<Object<'a>>,
    stack: Vec<Value<'a>>,
    /// The stack's height at each open mark.
    marks: Vec<usize>,
    memo: Vec<Option<Value<'a>>>,
}

impl<'a> Machine<'a> {
    /// `count` opcodes have come before. Gives `None` if this one is unknown, or does not suit the stack.
    fn step(&mut self, op: PickleOp<'a>, count: usize) -> Option<()> {
        use PickleOp::*;
        let value = match op {
            PROTO(_) | FRAME(_) => return Some(()),
            MARK => {
                self.marks.push(self.stack.len());
                return Some(());
            }
            POP if self.marks.last() != Some(&self.stack.len()) => return self.pop().map(drop),
            POP | POP_MARK => return self.pop_marked().map(drop),
            DUP => *self.stack.last()?,

            MEMOIZE => return self.remember(self.memo.len(), count),
            BINPUT(index) => return self.remember(index.into(), count),
            LONG_BINPUT(index) => return self.remember(index as usize, count),
            BINGET(index) => (*self.memo.get(usize::from(index))?)?,
            LONG_BINGET(index) => (*self.memo.get(index as usize)?)?,

            BININT(number) => Value::Integer(number.into()),
            BININT1(number) => Value::Integer(number.into()),
            BININT2(number) => Value::Integer(number.into()),
            INT(digits) | LONG(digits) => {
                digits.trim_end_matches('L').parse().map_or(Value::Other, Value::Integer)
            }
            LONG1(bytes) | LONG4(bytes) => integer(bytes),
            BINUNICODE(text) | SHORT_BINUNICODE(text) | BINUNICODE8(text) => Value::Text(text),
            // Python 2's strings.
            BINSTRING(bytes) | SHORT_BINSTRING(bytes) => {
                str::from_utf8(bytes).map_or(Value::Other, Value::Text)
            }
            NONE | NEWTRUE | NEWFALSE | BINFLOAT(_) => Value::Other,
            BINBYTES(_) | SHORT_BINBYTES(_) | BINBYTES8(_) | BYTEARRAY8(_) => Value::Other,

            EMPTY_TUPLE | EMPTY_LIST | EMPTY_SET | EMPTY_DICT => self.add(Origin::Literal, Vec::new()),
            TUPLE1 => self.tuple(1)?,
            TUPLE2 => self.tuple(2)?,
            TUPLE3 => self.tuple(3)?,
            TUPLE | LIST | FROZENSET => self.pop_marked().map(|items| self.add(Origin::Literal, items))?,
            APPEND => return self.pop().and_then(|item| self.extend(vec![item], false)),
            APPENDS | ADDITEMS => return self.pop_marked().and_then(|items| self.extend(items, false)),
            SETITEM => return self.pop_last(2).and_then(|pair| self.extend(pair, true)),
            SETITEMS => return self.pop_marked().and_then(|pairs| self.extend(pairs, true)),

            GLOBAL(module, name) => self.add(Origin::Global(module, name), Vec::new()),
            STACK_GLOBAL => {
                let [Value::Text(module), Value::Text(name)] = self.pop_last(2)?[..] else { return None };
                self.add(Origin::Global(module, name), Vec::new())
            }
            REDUCE | NEWOBJ | NEWOBJ_EX => {
                let parts = self.pop_last(if op == NEWOBJ_EX { 3 } else { 2 })?;
                self.add(Origin::Call(parts[0], parts[1]), Vec::new())
            }
            BINPERSID => self.pop().map(|id| self.add(Origin::Persistent(id), Vec::new()))?,
            BUILD => {
                let state = self.pop()?;
                self.top()?.state = state;
                return Some(());
            }
            _ => return None,
        };
        self.stack.push(value);
        Some(())
    }

    fn add(&mut self, origin: Origin<'a>, items: Vec<Value<'a>>) -> Value<'a> {
        self.objects.push(Object { origin, items, has_keys: false, state: Value::Other });
        Value::Object(self.objects.len() - 1)
    }

    fn tuple(&mut self, count: usize) -> Option<Value<'a>> {
        self.pop_last(count).map(|items| self.add(Origin::Literal, items))
    }

    fn extend(&mut self, items: Vec<Value<'a>>, has_keys: bool) -> Option<()> {
        let object = self.top()?;
        let suits = (object.items.is_empty() || object.has_keys == has_keys)
            && (!has_keys || items.len().is_multiple_of(2));
        object.has_keys = has_keys;
        suits.then(|| object.items.extend(items))
    }

    /// Picklers count up from 0 or 1, so an index past the opcodes so far is only a claim.
    fn remember(&mut self, index: usize, count: usize) -> Option<()> {
        let value = *self.stack.last().filter(|_| index <= count)?;
        self.memo.resize(self.memo.len().max(index + 1), None);
        self.memo[index] = Some(value);
        Some(())
    }

    fn top(&mut self) -> Option<&mut Object<'a>> {
        if let Value::Object(index) = *self.stack.last()? { self.objects.get_mut(index) } else { None }
    }

    fn pop(&mut self) -> Option<Value<'a>> {
        self.pop_last(1)?.pop()
    }

    /// None of them may lie under an open mark.
    fn pop_last(&mut self, count: usize) -> Option<Vec<Value<'a>>> {
        let first = self.stack.len().checked_sub(count).filter(|first| Some(first) >= self.marks.last())?;
        Some(self.stack.drain(first..).collect())
    }

    fn pop_marked(&mut self) -> Option<Vec<Value<'a>>> {
        Some(self.stack.drain(self.marks.pop()?..).collect())
    }
}

/// From two's complement, with the low byte first.
fn integer(bytes: &[u8]) -> Value<'static> {
    let mut word = [if bytes.last() >= Some(&0x80) { 0xff } else { 0 }; 8];
    let Some(low) = word.get_mut(..bytes.len()) else { return Value::Other };
    low.copy_from_slice(bytes);
    Value::Integer(i64::from_le_bytes(word))
}
