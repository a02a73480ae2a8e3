//! A program's table against the graph that it came from.

use super::Checkpoints;
use super::checkpointed::Checkpointed;
use super::flash::{Geometry, Medium};
use super::identity::{fingerprint, identity, is_same_model};
use super::stored::Summary;
use crate::error::{Error, Result};
use crate::format::Skipped;
use crate::runtime::persistent::kind::{FIXED, PARAMETER, STATE, STATISTIC};
use crate::runtime::persistent::{NO_ROLE, PersistentTable, PersistentTensor, Persistents, Progress};
use crate::{Aligned, DType, Graph, NODE_BYTES, OptimizerOptions, Parameter, Tensor, TensorMut};
use std::boxed::Box;
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

const BLOCK: usize = 1024;

#[derive(Clone)]
struct Nor {
    bytes: Vec<u8>,
    reads: usize,
    /// Reads fail from this one on.
    failing_read: usize,
    /// This read has a wrong bit in this byte.
    misread: Option<(usize, usize)>,
}

impl Medium for Nor {
    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> bool {
        bytes.copy_from_slice(&self.bytes[offset as usize..][..bytes.len()]);
        if let Some((_, byte)) = self.misread.filter(|&(read, _)| read == self.reads) {
            bytes[byte % bytes.len()] ^= 1;
        }
        self.reads += 1;
        self.reads <= self.failing_read
    }

    fn program(&mut self, offset: u32, bytes: &[u8]) -> bool {
        self.bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        true
    }

    fn erase(&mut self, offset: u32, bytes: u32) -> bool {
        self.bytes[offset as usize..][..bytes as usize].fill(0xff);
        true
    }
}

impl Nor {
    fn erased() -> Self {
        Self { bytes: vec![0xff; 2 * BLOCK], reads: 0, failing_read: usize::MAX, misread: None }
    }

    fn holding(model: &mut impl Checkpointed) -> Self {
        let mut flash = Self::erased();
        flash.checkpoints().save_from(model, b"note").unwrap();
        Self { reads: 0, ..flash }
    }

    fn checkpoints(&mut self) -> Checkpoints<'_> {
        Checkpoints::over(self, Geometry::new(0..2 * BLOCK as u32, 1, 1, BLOCK).unwrap())
    }

    /// How many tensors were restored, and what was skipped.
    fn restore_by_name(&mut self, program: &mut Program) -> Result<(usize, Vec<String>)> {
        let (mut scratch, mut skipped) = (vec![0xa5; program.tensors.len()], Vec::new());
        let hear = &mut |name: &str, reason: Skipped| skipped.push(format!("{name}: {reason:?}"));
        let restored = self.checkpoints().restore_by_name_into(&mut program.open(), &mut scratch, hear)?;
        Ok((restored, skipped))
    }
}

/// A name, a kind, a shape and initial values.
type Row = (&'static str, u32, &'static [usize], &'static [f32]);

/// In the graph's order. The names of the last three are a bit apart, so a misread turns one into another.
const ROWS: [Row; 6] = [
    ("weight", PARAMETER, &[2, 3], &[0.1, -0.2, 0.3, 0.4, 0.5, -0.6]),
    ("scale", FIXED, &[], &[1.5]),
    ("memory", STATE, &[2, 2], &[0.25, 0.5, 0.75, 1.0]),
    ("norm0", STATISTIC, &[2], &[0.0, 0.125]),
    ("norm1", STATISTIC, &[2], &[1.0, 2.0]),
    ("norm2", PARAMETER, &[2], &[1.0, 0.5]),
];

/// A graph with a recurrent state, a batch norm and all three roles, after this many runs.
fn trained(runs: usize) -> Graph<'static> {
    let mut graph = Graph::new(&mut Box::leak(Box::new(Aligned::<{ 64 * NODE_BYTES }>::new())).0).unwrap();
    let x = graph.input("x", DType::F32, &[2, 3]);
    let [weight, scale, memory, mean, variance, gain] = ROWS.map(|(name, kind, shape, initial)| {
        let tensor = Parameter::new(TensorMut::from_slice(initial.to_vec().leak(), shape).unwrap());
        if kind == PARAMETER {
            graph.parameter(name, tensor)
        } else {
            graph.state(name, tensor, kind == STATE)
        }
    });
    let y = graph.linear(x, weight, None);
    let y = graph.mul(y, scale);
    let y = graph.batch_norm(y, mean, variance, Some(gain), None, 0.1, 1e-5);
    graph.carry(memory, y);
    let loss = graph.mse_loss(y, memory);
    let options =
        OptimizerOptions { accumulation_steps: 3, ..OptimizerOptions::new(0.5 / (runs + 1) as f32) };
    let step = graph.adam(loss, &options);
    graph.plan(&mut Box::leak(Box::new(Aligned::<2048>::new())).0).unwrap();
    let batch = Tensor::from_slice(&[1.0f32, 2.0, 3.0, -1.0, 0.5, 0.0], &[2, 3]).unwrap();
    for _ in 0..runs {
        graph.run(step, 2, &[(x, batch)]).unwrap();
    }
    graph
}

struct Program {
    tensors: Vec<PersistentTensor>,
    table: PersistentTable,
    ram: Vec<f32>,
    progress: Progress,
}

impl Program {
    /// Lays the rows out as a compiler would, with their initial values.
    fn new(rows: &[Row]) -> Self {
        let mut ram = Vec::new();
        let mut place = |values: &[f32]| {
            ram.extend(values);
            ((ram.len() - values.len()) * size_of::<f32>()) as u32
        };
        let entry = |&(name, kind, shape, initial): &Row| PersistentTensor {
            name: name.as_ptr(),
            name_bytes: name.len() as u32,
            kind,
            initial: initial.as_ptr().cast(),
            offset: if kind == FIXED { 0 } else { place(initial) },
            roles: [(); 3]
                .map(|()| if kind == PARAMETER { place(&vec![0.0; initial.len()]) } else { NO_ROLE }),
            rank: shape.len() as u32,
            shape: core::array::from_fn(|axis| shape.get(axis).map_or(0, |&length| length as u32)),
        };
        let (tensors, graph) = (rows.iter().map(entry).collect::<Vec<_>>(), trained(0));
        let halves = |hash: u64| [hash as u32, (hash >> 32) as u32];
        let table = PersistentTable {
            tensors: if rows.is_empty() { core::ptr::null() } else { tensors.as_ptr() },
            count: rows.len(),
            identity: halves(graph.read(identity)),
            fingerprint: halves(graph.read(fingerprint)),
        };
        Self { tensors, table, ram, progress: Progress { learning_rate: 0.5, ..Progress::default() } }
    }

    /// With what a graph has learned in five runs.
    fn restored() -> Self {
        let mut program = Self::new(&ROWS);
        Nor::holding(trained(5).raw_mut()).checkpoints().restore_into(&mut program.open(), &mut []).unwrap();
        program
    }

    fn open(&mut self) -> Persistents<'_> {
        // SAFETY: `new` gave each tensor and role its own part of the RAM, which is borrowed, and the rows are static.
        unsafe { Persistents::new(&self.table, self.ram.as_mut_ptr().cast(), &mut self.progress) }
    }

    fn values(&mut self, name: &str) -> Vec<f32> {
        self.open().find(name.as_bytes()).unwrap().to_vec()
    }

    /// The names of the tensors that differ from their initial values.
    fn changed(&mut self) -> Vec<&'static str> {
        ROWS.iter().filter(|row| self.values(row.0) != row.3).map(|row| row.0).collect()
    }
}

#[test]
fn a_new_program_writes_the_bytes_of_its_graph() {
    let (mut graph, mut program) = (trained(0), Program::new(&ROWS));
    assert_eq!(Nor::holding(&mut program.open()).bytes, Nor::holding(graph.raw_mut()).bytes);
    assert_eq!(Checkpoints::size_for(&program.open(), 4), Checkpoints::slot_bytes(&graph, 4));
}

#[test]
fn a_program_and_its_graph_restore_each_others_checkpoints() {
    let (mut from_graph, mut program, mut note) =
        (Nor::holding(trained(5).raw_mut()), Program::new(&ROWS), [0; 8]);
    assert_eq!(from_graph.checkpoints().restore_into(&mut program.open(), &mut note), Ok(4));
    assert_eq!(&note[..4], b"note");
    let Progress { updates, pending, training_runs, learning_rate } = program.progress;
    assert_eq!((updates, pending, training_runs, learning_rate), (1, 2, 5, 0.5 / 6.0));
    assert_eq!(program.changed(), ["weight", "memory", "norm0", "norm1", "norm2"]);

    let (mut from_program, mut graph) = (Nor::holding(&mut program.open()), trained(0));
    assert_eq!(from_program.bytes, from_graph.bytes);
    assert_eq!(from_program.checkpoints().restore(&mut graph, &mut []), Ok(4));
    assert_eq!(Nor::holding(graph.raw_mut()).bytes, from_graph.bytes);
}

#[test]
fn a_fixed_tensor_must_match_but_takes_no_values() {
    let restore = |fixed: Row| {
        let mut rows = ROWS;
        rows[1] = fixed;
        let mut program = Program::new(&rows);
        let outcome =
            Nor::holding(trained(5).raw_mut()).checkpoints().restore_into(&mut program.open(), &mut []);
        assert_eq!(program.values(fixed.0), [7.0]);
        assert_eq!(program.values("weight") == ROWS[0].3, outcome.is_err());
        outcome
    };
    assert_eq!(restore(("scale", FIXED, &[], &[7.0])), Ok(4));
    assert_eq!(restore(("other", FIXED, &[], &[7.0])), Err(Error::Malformed));
    assert_eq!(restore(("scale", FIXED, &[1], &[7.0])), Err(Error::Malformed));
}

#[test]
fn a_program_refuses_another_models_checkpoint() {
    let mut program = Program::new(&ROWS);
    program.table.identity[0] ^= 1;
    let mut model = program.open();
    let outcome = Nor::holding(trained(5).raw_mut()).checkpoints().restore_into(&mut model, &mut []);
    assert_eq!((outcome, model.is_spoilt()), (Err(Error::WrongModel), false));
    assert!(program.changed().is_empty());
}

#[test]
fn a_fingerprint_of_zero_matches_none() {
    let mut program = Program::new(&ROWS);
    let saved = |fingerprint| Summary { fingerprint: Some(fingerprint), ..Summary::default() };
    assert!(is_same_model(&program.open(), &saved(trained(0).read(fingerprint))));
    assert!(!is_same_model(&program.open(), &saved(1)));
    program.table.fingerprint = [0, 0];
    assert!(!is_same_model(&program.open(), &saved(0)));
}

#[test]
fn a_program_does_not_save_what_training_could_not_go_on_from() {
    let save = |offset: fn(&[PersistentTensor]) -> u32, value| {
        let mut program = Program::new(&ROWS);
        program.ram[offset(&program.tensors) as usize / size_of::<f32>()] = value;
        Nor::erased().checkpoints().save_from(&mut program.open(), &[])
    };
    assert_eq!(save(|tensors| tensors[0].offset, f32::INFINITY), Err(Error::NotFinite));
    assert_eq!(save(|tensors| tensors[5].roles[2], f32::INFINITY), Err(Error::NotFinite));
    assert_eq!(save(|tensors| tensors[2].offset, f32::NAN), Err(Error::NotFinite));
    assert_eq!(save(|tensors| tensors[2].offset, f32::INFINITY), Ok(()));
}

#[test]
fn a_failed_restore_leaves_a_program_as_it_was_or_spoilt() {
    let (saved, untouched, mut spoilt) = (Nor::holding(trained(5).raw_mut()), Program::new(&ROWS).ram, 0);
    for failing_read in 0.. {
        let (mut flash, mut program) = (Nor { failing_read, ..saved.clone() }, Program::new(&ROWS));
        let mut model = program.open();
        let Err(error) = flash.checkpoints().restore_into(&mut model, &mut []) else { break };
        if model.is_spoilt() {
            assert_eq!(Nor::erased().checkpoints().save_from(&mut model, &[]), Err(error));
            spoilt += 1;
        } else {
            assert_eq!(program.ram, untouched);
        }
    }
    assert!(spoilt > 0);
}

/// In another order than the graph's, with each reason to skip a tensor.
const UPDATED: [Row; 6] = [
    ROWS[4],
    ("new", PARAMETER, &[1], &[3.0]),
    ("memory", STATE, &[4], &[0.0; 4]),
    ("scale", FIXED, &[], &[7.0]),
    ROWS[0],
    ("norm0", FIXED, &[2], &[8.0, 9.0]),
];

#[test]
fn a_program_restores_by_name() {
    let (mut flash, mut program) = (Nor::holding(trained(5).raw_mut()), Program::new(&UPDATED));
    let (restored, skipped) = flash.restore_by_name(&mut program).unwrap();
    assert_eq!(restored, 2);
    assert_eq!(
        skipped,
        ["scale: Frozen", "memory: Shape", "norm0: Frozen", "norm2: NotInGraph", "new: NotInCheckpoint"]
    );
    let mut expected = Program::new(&UPDATED);
    for index in [0, 4] {
        let learned = Program::restored().values(UPDATED[index].0);
        let first = expected.tensors[index].offset as usize / size_of::<f32>();
        expected.ram[first..][..learned.len()].copy_from_slice(&learned);
    }
    assert_eq!((&program.ram, program.progress.updates), (&expected.ram, 0));

    let outcome = flash.checkpoints().restore_by_name_into(&mut program.open(), &mut [0; 5], &mut |_, _| {});
    assert_eq!(outcome, Err(Error::BufferTooSmall));
}

#[test]
fn one_misread_does_not_change_a_restore_by_name() {
    // The checkpoint has no "norm3", but a misread of "norm2" says so.
    let rows = [ROWS[4], ("norm3", PARAMETER, &[2], &[8.0, 9.0]), ROWS[0]];
    let (saved, mut expected) = (Nor::holding(trained(5).raw_mut()), Program::new(&rows));
    let mut quiet = saved.clone();
    let report = quiet.restore_by_name(&mut expected).unwrap();
    let name_end = saved.bytes.windows(5).position(|name| name == b"norm2").unwrap() + 4;
    for read in 0..quiet.reads {
        let (mut flash, mut program) =
            (Nor { misread: Some((read, name_end)), ..saved.clone() }, Program::new(&rows));
        assert_eq!(flash.restore_by_name(&mut program).as_ref(), Ok(&report));
        assert_eq!(program.ram, expected.ram);
    }
}

#[test]
fn reset_restores_only_the_chosen_states() {
    let mut program = Program::restored();
    for name in ["weight", "scale", "absent", ""] {
        assert_eq!(program.open().reset(Some(name.as_bytes())), Err(Error::NotFound));
    }
    assert_eq!(program.open().reset(Some(b"norm1")), Ok(()));
    assert_eq!(program.changed(), ["weight", "memory", "norm0", "norm2"]);
    assert_eq!(program.open().reset(None), Ok(()));
    assert_eq!(program.changed(), ["weight", "norm0", "norm2"]);
}

#[test]
fn a_table_may_be_null_and_empty() {
    let mut program = Program::new(&[]);
    let mut model = program.open();
    assert_eq!((model.reset(None), model.find(b"weight")), (Ok(()), Err(Error::NotFound)));
    assert_eq!(Nor::holding(&mut model).checkpoints().restore_into(&mut model, &mut []), Ok(4));
    let (restored, skipped) = Nor::holding(trained(0).raw_mut()).restore_by_name(&mut program).unwrap();
    assert_eq!((restored, skipped.len()), (0, ROWS.len()));
}
