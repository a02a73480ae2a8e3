//! Where each tensor of a program lies: in the model's RAM, or among the constants.

use crate::graph::Code;
use crate::host::model::{HostModel, HostNode};
use crate::host::{Array, FileError};
use crate::runtime::model::{PORT_BYTES, STATE_BYTES};
use crate::runtime::persistent::{NO_ROLE, ROLES, kind};
use crate::runtime::routine::Place;
use crate::{Descriptor, Error};
use std::collections::HashMap;
use std::format;
use std::hash::BuildHasher;
use std::string::String;
use std::vec::Vec;

/// Steps are prepared on made-up addresses. The RAM, the inputs and the constants each have this many, in that order.
pub(super) const REGION: usize = 1 << 30;
/// The most inputs and outputs. C promises a function 127 parameters.
pub(super) const MOST_PORTS: usize = 120;
/// That of any element.
const ALIGN: usize = 8;

/// A parameter or a state, as `PersistentTensor` has it.
pub(crate) struct Persistent {
    pub name: String,
    pub kind: u32,
    pub layout: Descriptor,
    /// Bytes into the constants.
    pub initial: usize,
    pub offset: usize,
    pub roles: [u32; ROLES],
}

impl Persistent {
    pub fn is_fixed(&self) -> bool {
        self.kind == kind::FIXED
    }
}

/// `Initial`, with bytes into the constants in place of an address.
pub(crate) struct Start {
    pub values: usize,
    pub offset: u32,
    pub count: u32,
    pub zeros: u32,
    pub progress: [u32; 4],
}

pub(super) struct Memory {
    /// The offset and the roles of each parameter and state that has RAM, by name.
    written: HashMap<String, (usize, [u32; ROLES])>,
    /// Where those start, and where they end.
    first: usize,
    written_end: usize,
    /// The end of what is persistent, and of all the RAM.
    persistent_end: usize,
    end: usize,
    /// Their first `constant_bytes` are in use, and the rest are 0.
    pub constants: Vec<u64>,
    constant_bytes: usize,
    /// The offsets of the frozen tensors, by their elements' size, their length and their hash. Each routine packs its
    /// own layers.
    stored: HashMap<(usize, usize, u64), Vec<usize>>,
    pub layers: Vec<String>,
    layer_numbers: HashMap<String, usize>,
}

fn is_written(node: &&HostNode) -> bool {
    matches!(node.code(), Code::Parameter | Code::State)
}

pub(super) fn require_fits(what: &str, bytes: usize) -> Result<usize, FileError> {
    let cause = || format!("{what} would take {bytes} bytes, and a program's limit is {REGION}");
    if bytes < REGION { Ok(bytes) } else { Err(FileError::new(Error::Overflow, cause())) }
}

impl Memory {
    /// `ports` is the most that any routine has.
    pub fn new(model: &HostModel, ports: usize) -> Result<Self, FileError> {
        if ports > MOST_PORTS {
            let cause =
                format!("the model has {ports} inputs and outputs, and a program's limit is {MOST_PORTS}");
            return Err(FileError::new(Error::Overflow, cause));
        }
        let (first, mut written) = (STATE_BYTES + ports * PORT_BYTES, HashMap::new());
        let mut end = first;
        for node in model.nodes.iter().filter(is_written) {
            written.insert(node.name.clone(), (end, [NO_ROLE; ROLES]));
            end = require_fits("the RAM", end + node.layout.required_bytes())?;
        }
        let end = end.next_multiple_of(ALIGN);
        Ok(Self {
            written,
            first,
            written_end: end,
            persistent_end: end,
            end,
            constants: Vec::new(),
            constant_bytes: 0,
            stored: HashMap::new(),
            layers: Vec::new(),
            layer_numbers: HashMap::new(),
        })
    }

    /// Gives the offset of an arena that keeps nothing from run to run. Training's must have been added.
    pub fn add_arena(&mut self, bytes: usize) -> Result<usize, FileError> {
        self.reach(self.persistent_end, bytes)
    }

    /// Gives the offset of an arena whose first bytes are `persistent`. Every training routine shares those.
    pub fn add_training_arena(&mut self, bytes: usize, persistent: usize) -> Result<usize, FileError> {
        self.persistent_end = self.persistent_end.max(self.written_end + persistent);
        self.reach(self.written_end, bytes)
    }

    fn reach(&mut self, offset: usize, bytes: usize) -> Result<usize, FileError> {
        self.end = self.end.max(require_fits("the RAM", offset.saturating_add(bytes))?);
        Ok(offset)
    }

    pub fn set_roles(&mut self, parameter: &HostNode, roles: [Option<usize>; ROLES]) {
        if let Some((_, known)) = self.written.get_mut(&parameter.name) {
            let roles = roles.map(|role| role.map_or(NO_ROLE, |offset| offset as u32));
            assert!(
                [[NO_ROLE; ROLES], roles].contains(known),
                "two routines place the optimiser's state apart"
            );
            *known = roles;
        }
    }

    /// The made-up address of a parameter, a frozen tensor or a state.
    pub fn address(&mut self, leaf: &HostNode, values: &Array) -> Result<usize, FileError> {
        if let Some(&(offset, _)) = self.written.get(&leaf.name).filter(|_| is_written(&leaf)) {
            return Ok(offset);
        }
        let (size, bytes) = (leaf.layout.dtype().size(), values.as_bytes());
        let key = (size, bytes.len(), self.stored.hasher().hash_one(bytes));
        let constants: &[u8] = bytemuck::cast_slice(&self.constants);
        let mut alike = self.stored.get(&key).into_iter().flatten();
        if let Some(offset) = alike.find(|&&offset| constants[offset..].starts_with(bytes)) {
            return Ok(2 * REGION + offset);
        }
        let offset = self.add_constant(bytes, size)?;
        self.stored.entry(key).or_default().push(offset);
        Ok(2 * REGION + offset)
    }

    pub fn place(address: usize) -> Place {
        address.checked_sub(2 * REGION).map_or(address as Place, |offset| !(offset as Place))
    }

    fn add_constant(&mut self, bytes: &[u8], align: usize) -> Result<usize, FileError> {
        let offset = self.constant_bytes.next_multiple_of(align);
        self.constant_bytes = require_fits("the weights", offset + bytes.len())?;
        self.constants.resize(self.constant_bytes.div_ceil(size_of::<u64>()), 0);
        bytemuck::cast_slice_mut(&mut self.constants)[offset..self.constant_bytes].copy_from_slice(bytes);
        Ok(offset)
    }

    /// The number that the hook gets for this name.
    pub fn layer(&mut self, name: String) -> Result<u16, FileError> {
        let number = *self.layer_numbers.entry(name).or_insert_with_key(|name| {
            self.layers.push(name.clone());
            self.layers.len() - 1
        });
        u16::try_from(number).map_err(|_| Error::TooManyNodes.into())
    }

    /// What the RAM starts as, and the table of all that `original`'s checkpoints hold. A model that changes nothing
    /// has no use for that table.
    pub fn start(&mut self, original: &HostModel) -> Result<(Start, Vec<Persistent>), FileError> {
        let mut image = std::vec![0; self.persistent_end - self.first];
        let mut write =
            |offset: usize, bytes: &[u8]| image[offset - self.first..][..bytes.len()].copy_from_slice(bytes);
        let leaves = original
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| is_written(node) && !self.written.is_empty());
        let leaves: Vec<_> =
            leaves.filter_map(|(index, node)| Some((index, node, node.values.as_ref()?))).collect();
        for &(_, node, values) in &leaves {
            let Some(&(offset, roles)) = self.written.get(&node.name) else { continue };
            write(offset, &values.as_bytes()[..node.layout.required_bytes()]);
            for (offset, role) in roles.iter().zip(&node.roles).filter(|(offset, _)| **offset != NO_ROLE) {
                write(*offset as usize, role.as_deref().unwrap_or_default());
            }
        }
        let used = image.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let count = used.max(self.written_end - self.first).div_ceil(size_of::<u32>());
        let values = self.add_constant(&image[..count * size_of::<u32>()], size_of::<u32>())?;

        let norms =
            original.nodes.iter().filter(|node| matches!(node.code(), Code::Moments | Code::FrozenMoments));
        let statistics: std::collections::HashSet<_> =
            norms.flat_map(|node| node.operands.iter().rev().take(2)).collect();
        let mut persistents = Vec::new();
        for (index, node, first_values) in leaves {
            let (kind, initial, offset, roles) = match self.written.get(&node.name) {
                Some(&(offset, roles)) => {
                    let state = if statistics.contains(&index) { kind::STATISTIC } else { kind::STATE };
                    let kind = if node.code() == Code::Parameter { kind::PARAMETER } else { state };
                    (kind, values + offset - self.first, offset, roles)
                }
                None => (kind::FIXED, self.address(node, first_values)? - 2 * REGION, 0, [NO_ROLE; ROLES]),
            };
            persistents.push(Persistent {
                name: node.name.clone(),
                kind,
                layout: node.layout,
                initial,
                offset,
                roles,
            });
        }
        // Restoring by name borrows a byte of scratch for each.
        self.end = self.end.max(self.persistent_end + persistents.len());
        let progress = original.training.map_or([0; 4], |training| {
            let [updates, pending, training_runs] = training.counters;
            [updates, pending, training_runs, training.options.learning_rate.to_bits()]
        });
        let zeros = (image.len() / size_of::<u32>() - count) as u32;
        Ok((Start { values, offset: self.first as u32, count: count as u32, zeros, progress }, persistents))
    }

    pub fn ram_bytes(&self) -> usize {
        self.end.next_multiple_of(ALIGN)
    }
}
