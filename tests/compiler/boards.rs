//! Writes seeded models as C, with the host's results, for boards.c. mk/compiler.mk builds and runs that.

use crate::graphs::values;
use crate::harness::Outcome;
use crate::net::kernels;
use crate::pair::Pair;
use crate::random_graphs::{FEATURES, model};
use baretensor::exchange::compiler::{CompileOptions, Sources};
use std::fmt::Write;

/// Of the models that are written, this many have each of `FEATURES`.
const EACH_FEATURE: usize = 3;
const FEWEST_MODELS: usize = 14;

/// A compound literal that holds these bytes, aligned for any element.
fn literal(bytes: &[u8]) -> String {
    let word =
        |chunk: &[u8]| format!("{:#x}", chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
    let words: Vec<String> = bytes.chunks(8).map(word).chain(["0".into()]).collect();
    format!("(const void *)(const uint64_t[]){{{}}}", words.join(", "))
}

fn floats(values: &[f32]) -> String {
    format!("{}, {}", literal(bytemuck::cast_slice(values)), values.len())
}

/// The statements that repeat what the host does to a model, and check the results.
struct Trial<'n> {
    name: &'n str,
    pair: Pair,
    code: String,
}

impl Trial<'_> {
    /// With `in_rooms`, the inputs and the outputs lie in the model's own RAM.
    fn predict(&mut self, in_rooms: bool) -> Outcome {
        let (name, (samples, inputs)) = (self.name, self.pair.draw_sample());
        let outputs = self.pair.predict_on(samples, &inputs)??;
        let (input_ports, output_ports) = self.pair.program.predict_ports().unwrap();
        let (mut arguments, mut checks) = (Vec::new(), String::new());
        for (input, port) in inputs.iter().zip(input_ports) {
            let bytes = input.bytes_for(port);
            let (room, given) = (format!("{name}_input_{}(&model)", port.name), literal(&bytes));
            if in_rooms {
                writeln!(self.code, "    memcpy({room}, {given}, {});", bytes.len())?;
            }
            arguments.push(if in_rooms { room } else { given });
        }
        for (index, (output, port)) in outputs.iter().zip(output_ports).enumerate() {
            let room = format!("{name}_output_{}(&model)", port.name);
            let place = if in_rooms { room } else { format!("outputs[{index}]") };
            writeln!(checks, "    CHECK(same({place}, {}));", floats(&values(output.view())))?;
            arguments.push(place);
        }
        Ok(write!(self.code, "    CHECK_OK({name}_predict(&model, {}));\n{checks}", arguments.join(", "))?)
    }

    fn train(&mut self, samples: usize) -> Outcome {
        let (name, inputs) = (self.name, self.pair.draw_batch(samples));
        let loss = self.pair.train_on(samples, &inputs)??;
        let arguments: Vec<_> = inputs.iter().map(|input| literal(input.buffer.as_bytes())).collect();
        let call = format!("{name}_train_samples(&model, {samples}, {}, outputs[0])", arguments.join(", "));
        Ok(writeln!(self.code, "    CHECK_OK({call});\n    CHECK(same(outputs[0], {}));", floats(&[loss]))?)
    }

    fn function(mut self) -> Outcome<String> {
        let name = self.name;
        self.predict(false)?;
        if let Some((_, batches)) = self.pair.program.train_inputs() {
            [*batches.end()].into_iter().chain(batches).try_for_each(|samples| self.train(samples))?;
        }
        self.predict(true)?;
        for tensor in self.pair.persistents() {
            let expected = floats(&values(self.pair.instance.read(tensor)?));
            writeln!(self.code, "    CHECK_PARAMETER({name}, \"{tensor}\", {expected});")?;
        }
        Ok(format!(
            "#include \"{name}.c\"\n\nstatic void try_{name}(void) {{\n    START({name});\n{}}}\n\n",
            self.code
        ))
    }
}

#[test]
#[ignore = "`make check-compiler` runs it"]
fn write_firmware() -> Outcome {
    let folder = std::path::Path::new("build/compiler");
    std::fs::create_dir_all(folder)?;
    let (mut functions, mut runs, mut wanted) = (String::new(), Vec::new(), FEATURES.map(|_| EACH_FEATURE));
    for seed in 0.. {
        let ((file, options), name) = (model(seed)?, format!("net{seed}"));
        let pair = Pair::new(file, &CompileOptions { without_passes: seed % 4 == 3, ..options })?;
        let (program, kernels) = (pair.program, kernels(pair.program));
        let has = FEATURES.map(|(_, is_in)| is_in(program, &kernels));
        if runs.len() >= FEWEST_MODELS && !has.iter().zip(wanted).any(|(&has, wanted)| has && wanted > 0) {
            continue;
        }
        for (file, text) in Sources::new(program, &name, false)?.c() {
            std::fs::write(folder.join(file), text)?;
        }
        functions += &Trial { name: &name, pair, code: String::new() }.function()?;
        runs.push(format!("    RUN(try_{name});\n"));
        wanted.iter_mut().zip(has).for_each(|(wanted, has)| *wanted = wanted.saturating_sub(has.into()));
        if runs.len() >= FEWEST_MODELS && wanted == FEATURES.map(|_| 0) {
            break;
        }
    }
    let trials = format!("{functions}static void try_all(void) {{\n{}}}\n", runs.concat());
    Ok(std::fs::write(folder.join("trials.h"), trials)?)
}
