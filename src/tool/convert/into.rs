//! `convert --into`: which of a file's tensors stands for which of a model's.

use crate::Tensor;
use crate::format::Model;
use crate::host::elements::is_float;
use crate::host::files::{NamedTensor, Stored, identity};
use crate::tool::Result;
use crate::tool::text::{grouped, typed_shape};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// What `torch.compile` puts in the names under each module that it wraps.
const COMPILED: &str = "_orig_mod";
/// The most parts in a prefix that is looked for.
const LONGEST_PREFIX: usize = 8;

/// A model's tensors, and the new values that have been found for them.
pub struct Target<'a> {
    model: Model<'a>,
    old: HashMap<&'a str, Tensor<'a>>,
    new: HashMap<&'a str, Stored<'a>>,
    pub notes: Vec<String>,
}

impl<'a> Target<'a> {
    pub fn new(model: Model<'a>) -> Self {
        Self { model, old: model.tensors().collect(), new: HashMap::new(), notes: Vec::new() }
    }

    /// The model's name for this one, and its tensor.
    fn find(&self, name: &str) -> Option<(&'a str, Tensor<'a>)> {
        let plain = || name.split('.').filter(|&part| part != COMPILED).collect::<Vec<_>>().join(".");
        let found = self.old.get_key_value(name).or_else(|| self.old.get_key_value(plain().as_str()));
        found.map(|(&name, &tensor)| (name, tensor))
    }

    /// Each start of `name` whose rest the model has: nothing, or some parts and their dots.
    fn prefixes<'n>(&self, name: &'n str) -> impl Iterator<Item = &'n str> {
        let starts = [0].into_iter().chain(name.match_indices('.').map(|(dot, _)| dot + 1));
        starts
            .take(1 + LONGEST_PREFIX)
            .filter(move |&start| self.find(&name[start..]).is_some())
            .map(|start| &name[..start])
    }

    /// What a checkpoint or a wrapper has put before the model's names, such as `model.module.`.
    fn prefix(&self, entries: &[NamedTensor<'a>]) -> Result<&'a str> {
        let mut counts = BTreeMap::new();
        for prefix in entries.iter().flat_map(|(name, _)| self.prefixes(name)) {
            *counts.entry(prefix).or_insert(0) += 1;
        }
        let best = counts.into_iter().min_by_key(|&(prefix, count)| (Reverse(count), prefix.len()));
        let best = best.map_or("", |(prefix, _)| prefix);
        let others = entries.iter().filter(|(name, _)| !name.starts_with(best));
        match others.flat_map(|(name, _)| self.prefixes(name)).next() {
            Some(other) => Err(format!(
                "tensors under both {best:?} and {other:?} have the model's names; choose with --prefix or --tensor"
            )),
            None => Ok(best),
        }
    }

    /// Takes the tensors of one input.
    pub fn take(&mut self, entries: &[NamedTensor<'a>]) -> Result<()> {
        let prefix = self.prefix(entries)?;
        let under = entries.iter().filter_map(|(name, tensor)| Some((name.strip_prefix(prefix)?, tensor)));
        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        for (name, tensor) in under {
            let tensor = tensor.map_err(super::unreadable)?;
            match self.find(name) {
                Some((own, old)) => known.push((own, old, tensor)),
                None => unknown.push((name, tensor)),
            }
        }
        // A graph has a tied weight once, under any one of its names. PyTorch's batch norms count their batches, and no
        // graph uses the count.
        let taken: HashSet<_> = known.iter().map(|(.., tensor)| identity(tensor)).collect();
        let is_needless = |(name, tensor): &&(&str, Tensor)| {
            name.ends_with("num_batches_tracked") || taken.contains(&identity(tensor))
        };
        if let Some((name, _)) = unknown.iter().find(|entry| !is_needless(entry)) {
            let origin = if prefix.is_empty() { String::new() } else { format!(", from under {prefix:?}") };
            return Err(format!(
                "the model has no tensor {name:?}{origin}; --tensor chooses which ones to take"
            ));
        }
        if !prefix.is_empty() {
            let (count, all) = (grouped(known.len() + unknown.len()), grouped(entries.len()));
            self.notes.push(format!("the new values are those under {prefix:?}: {count} of {all} tensors"));
        }
        known.iter().try_for_each(|&(name, old, tensor)| self.replace(name, old, tensor))
    }

    /// Floats take the model's dtype.
    fn replace(&mut self, name: &'a str, old: Tensor, tensor: Tensor<'a>) -> Result<()> {
        let dtype = old.descriptor().dtype();
        let floats = Some(dtype).filter(|&dtype| is_float(dtype));
        let new = Stored::new(name, tensor, floats).map_err(|error| error.to_string())?;
        if (new.layout().dtype(), tensor.shape()) != (dtype, old.shape()) {
            let (old, new) = (typed_shape(old.descriptor()), typed_shape(tensor.descriptor()));
            return Err(format!("tensor {name:?}: the model has {old}, and the input has {new}"));
        }
        self.new.insert(name, new).map_or(Ok(()), |_| Err(super::given_twice(name)))
    }

    /// All of the model's tensors, in its order.
    pub fn tensors(&mut self) -> Result<Vec<Stored<'a>>> {
        let kept: Vec<&str> =
            self.model.tensors().map(|(name, _)| name).filter(|name| !self.new.contains_key(name)).collect();
        if !kept.is_empty() {
            self.notes.push(format!("these tensors keep the model's values: {}", kept.join(", ")));
        }
        let each =
            |(name, old)| self.new.get(name).map_or_else(|| Stored::new(name, old, None), |&new| Ok(new));
        self.model.tensors().map(|named| each(named).map_err(|error| error.to_string())).collect()
    }
}
