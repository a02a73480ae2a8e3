//! Finds the tensors in a pickle. Each is named by the keys, indices and attributes that lead to it, joined by dots.

use super::pickle::{MOST_OPCODES, Origin, Pickle, Value};
use super::tensor::{Claim, claim};
use crate::Error;
use crate::host::FileError;
use crate::host::error::{Result, malformed, too_large};
use crate::host::files::MOST_TENSORS;
use std::collections::HashSet;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

const DEEPEST: usize = 100;
const LONGEST_NAME: usize = 512;
/// A container that is shared is searched under each of its names, so the pickle's size does not bound the search.
const MOST_STEPS: usize = 2 * MOST_OPCODES;

pub(super) type Found<'a> = Vec<(String, Result<Claim<'a>>)>;

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unmarked,
    /// It is being searched.
    Open,
    /// It is being searched, and has been met inside itself.
    Cyclic,
    /// It holds no tensor.
    Barren,
}

struct Search<'p, 'a> {
    pickle: &'p Pickle<'a>,
    marks: Vec<Mark>,
    /// Each is text or an integer.
    path: Vec<Value<'a>>,
    depth: usize,
    steps: usize,
    found: Found<'a>,
}

/// The tensors in order. There is at least one.
pub(super) fn tensors<'a>(pickle: &Pickle<'a>, lone_name: &str) -> Result<Found<'a>> {
    let marks = vec![Mark::Unmarked; pickle.objects.len()];
    let mut search = Search { pickle, marks, path: Vec::new(), depth: 0, steps: 0, found: Vec::new() };
    search.visit(pickle.root)?;
    match &mut search.found[..] {
        [] => {
            let cause = "the file holds no tensors; save the module's state_dict(), or NumPy's arrays with numpy.savez";
            return Err(FileError::new(Error::NotFound, cause));
        }
        [(name, _)] if name.is_empty() => *name = lone_name.into(),
        _ => {}
    }
    Ok(search.found)
}

fn over_limit(what: &str) -> FileError {
    too_large(format!("the file is over the limit of {what}; save the state dict alone"))
}

impl<'a> Search<'_, 'a> {
    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps <= MOST_STEPS {
            Ok(())
        } else {
            Err(over_limit(&format!("{MOST_STEPS} values to search")))
        }
    }

    fn visit(&mut self, value: Value<'a>) -> Result<()> {
        self.spend(1)?;
        let Value::Object(index) = value else { return Ok(()) };
        match self.marks[index] {
            Mark::Unmarked => {}
            Mark::Barren => return Ok(()),
            Mark::Open | Mark::Cyclic => {
                self.marks[index] = Mark::Cyclic;
                return Ok(());
            }
        }
        if let Some(claim) = claim(self.pickle, value) {
            return self.add(claim);
        }
        if self.depth == DEEPEST {
            return Err(over_limit(&format!("{DEEPEST} levels of nesting")));
        }
        let before = self.found.len();
        (self.marks[index], self.depth) = (Mark::Open, self.depth + 1);
        self.enter(index)?;
        self.depth -= 1;
        // Settings often refer to their parents. Only a cycle with a tensor in it would give names without end.
        self.marks[index] = match self.marks[index] {
            _ if self.found.len() == before => Mark::Barren,
            Mark::Cyclic => {
                return Err(malformed(
                    "an object that holds tensors contains itself; save the state dict alone",
                ));
            }
            _ => Mark::Unmarked,
        };
        Ok(())
    }

    fn enter(&mut self, index: usize) -> Result<()> {
        let (pickle, object) = (self.pickle, &self.pickle.objects[index]);
        match (object.origin, pickle.call(Value::Object(index))) {
            // Python 2 gave the items as a list of pairs.
            (_, Some((("collections", "OrderedDict"), &[pairs]))) => {
                for (position, &pair) in pickle.items(pairs).iter().enumerate() {
                    let &[key, value] = pickle.items(pair) else {
                        return Err(malformed("a dict is not valid"));
                    };
                    self.visit_under(key, position, value)?;
                }
            }
            // TorchScript wraps its lists and dicts.
            (_, Some((("torch.jit._pickle", _), &[contents, ..]))) => self.visit(contents)?,
            (Origin::Call(_, arguments), _) => self.visit(arguments)?,
            _ => {}
        }
        for (position, item) in object.items.chunks_exact(1 + usize::from(object.has_keys)).enumerate() {
            self.visit_under(
                if object.has_keys { item[0] } else { Value::Other },
                position,
                item[item.len() - 1],
            )?;
        }
        self.enter_state(object.state)
    }

    /// A module gives what its `state_dict` would. Any other object gives all its attributes.
    fn enter_state(&mut self, state: Value<'a>) -> Result<()> {
        let pickle = self.pickle;
        self.spend(pickle.items(state).len())?;
        let pairs = |dict| pickle.items(dict).as_chunks::<2>().0.iter();
        let attribute =
            |name| pairs(state).find(|[key, _]| *key == Value::Text(name)).map(|&[_, value]| value);
        let [Some(parameters), Some(buffers), Some(modules)] =
            ["_parameters", "_buffers", "_modules"].map(attribute)
        else {
            return self.visit(state);
        };
        let set = attribute("_non_persistent_buffers_set").unwrap_or(Value::Other);
        // Before protocol 4, a set is a call on a list.
        let unsaved =
            pickle.items(pickle.call(set).and_then(|(_, list)| list.first().copied()).unwrap_or(set));
        let text = |value: &Value<'a>| match *value {
            Value::Text(text) if text.len() <= LONGEST_NAME => Some(text),
            _ => None,
        };
        self.spend(unsaved.len() + pickle.items(buffers).len())?;
        let unsaved: HashSet<&str> = unsaved.iter().filter_map(text).collect();
        let saved = pairs(buffers).filter(|[key, _]| !text(key).is_some_and(|key| unsaved.contains(key)));
        let mut members = pairs(parameters).chain(saved).chain(pairs(modules)).enumerate();
        members.try_for_each(|(position, &[key, value])| self.visit_under(key, position, value))
    }

    /// The position stands in for a key that is neither text nor an integer.
    fn visit_under(&mut self, key: Value<'a>, position: usize, value: Value<'a>) -> Result<()> {
        let is_plain = matches!(key, Value::Text(_) | Value::Integer(_));
        self.path.push(if is_plain { key } else { Value::Integer(position as i64) });
        self.visit(value)?;
        self.path.pop();
        Ok(())
    }

    fn add(&mut self, claim: Result<Claim<'a>>) -> Result<()> {
        if self.found.len() == MOST_TENSORS {
            return Err(over_limit(&format!("{MOST_TENSORS} tensors")));
        }
        self.spend(self.path.len())?;
        let mut name = String::new();
        for (level, key) in self.path.iter().enumerate() {
            name += if level == 0 { "" } else { "." };
            match key {
                Value::Text(text) => name += text,
                Value::Integer(number) => name += &number.to_string(),
                _ => {}
            }
            if name.len() > LONGEST_NAME {
                return Err(over_limit(&format!("{LONGEST_NAME} bytes in a name")));
            }
        }
        self.found.push((name, claim));
        Ok(())
    }
}
