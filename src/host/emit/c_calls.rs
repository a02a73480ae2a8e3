//! The calls of a model's C API. Each is written once, for its declaration and its definition.

use super::names::commented;
use super::{
    FEATURES_DOC, PREDICT_DOC, PREDICT_HEAD_DOC, SYMBOL, Sources, TRAIN_HEAD_DOC, described, listed,
};
use crate::DType;
use crate::host::program::{CompiledRoutine, Port};
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

pub(super) struct Call {
    pub doc: String,
    pub signature: String,
    /// Statements, one a line.
    pub body: String,
}

pub(super) fn c_type(dtype: DType) -> &'static str {
    match dtype {
        DType::Bool => "bool",
        DType::I8 => "int8_t",
        DType::I16 => "int16_t",
        DType::I32 => "int32_t",
        DType::I64 => "int64_t",
        DType::U8 => "uint8_t",
        DType::U16 | DType::F16 | DType::BF16 => "uint16_t",
        DType::U32 => "uint32_t",
        DType::U64 => "uint64_t",
        DType::F32 => "float",
        DType::F64 => "double",
    }
}

impl Sources<'_> {
    /// The calls under the title of each section of the header.
    pub(super) fn c_calls(&self) -> Vec<(&'static str, Vec<Call>)> {
        let (predict, train) = (self.program.predict.as_ref(), self.program.train.as_ref());
        let init = self.passed_on(
            "Sets the model up as it was compiled, whatever `model` held. Call it first.",
            ["init", "", &format!("init(model, &{}_initial)", self.name)],
        );
        let everyday =
            [init].into_iter().chain(predict.map(|routine| self.predict("predict", PREDICT_DOC, routine)));
        let everyday = everyday
            .chain(train.into_iter().flat_map(|routine| self.training(routine)))
            .chain(self.self_test());
        let sections = [
            ("", everyday.collect()),
            ("The backbone and the head, apart", self.parts()),
            ("Predicting with no copies", predict.map_or_else(Vec::new, |routine| self.rooms(routine))),
            ("A few steps at a time, and timing them", self.stepping()),
            ("Parameters, states and checkpoints", self.persistents()),
        ];
        sections.into_iter().filter(|(_, calls)| !calls.is_empty()).collect()
    }

    /// A call that gives a status, and takes the model and then these parameters.
    fn call(&self, doc: &str, name: &str, parameters: &[String], body: String) -> Call {
        let model = format!("{}_t *model", self.name);
        let parameters =
            listed([&model].into_iter().chain(parameters).filter(|parameter| !parameter.is_empty()));
        Call {
            doc: doc.into(),
            signature: format!("tensor_status_t {}_{name}({parameters})", self.name),
            body,
        }
    }

    /// A call whose body is one of the runtime's.
    fn passed_on(&self, doc: &str, [name, parameters, runtime]: [&str; 3]) -> Call {
        self.call(doc, name, &[parameters.into()], format!("return {SYMBOL}{runtime};"))
    }

    /// The names and the declarations of a routine's pointers.
    fn pointers(&self, routine: &CompiledRoutine) -> (Vec<String>, Vec<String>) {
        let pointer = |qualifier: &str, port: &Port, name: &str| {
            (name.to_string(), format!("{qualifier}{} *{name}", c_type(port.layout.dtype())))
        };
        let inputs = routine.inputs.iter().map(|port| pointer("const ", port, self.identifier(port)));
        let output = |port| {
            pointer("", port, if routine.optimizer.is_some() { "loss" } else { self.identifier(port) })
        };
        inputs.chain(routine.outputs.iter().map(output)).unzip()
    }

    fn port_lines(&self, ports: &[Port]) -> String {
        let line = |port: &Port| match self.identifier(port) {
            same if same == port.name => format!("\n  {same}: {}", described(port)),
            other => format!("\n  {other} (\"{}\"): {}", commented(&port.name), described(port)),
        };
        ports.iter().map(line).collect()
    }

    /// Starts a run with the call `start`, and finishes it.
    fn whole_run(&self, start: &str, arguments: &[String]) -> String {
        format!(
            "tensor_status_t status = {0}_{start}(model, {1});\nreturn status ? status : {0}_advance(model, SIZE_MAX, NULL);",
            self.name,
            listed(arguments)
        )
    }

    fn predict(&self, verb: &str, doc: &str, routine: &CompiledRoutine) -> Call {
        let (names, parameters) = self.pointers(routine);
        let ports = self.port_lines(&routine.inputs) + &self.port_lines(&routine.outputs);
        self.call(
            &format!("{doc}{ports}"),
            verb,
            &parameters,
            self.whole_run(&format!("start_{verb}"), &names),
        )
    }

    fn parts(&self) -> Vec<Call> {
        let Some(parts) = &self.program.parts else { return Vec::new() };
        let (mut names, mut parameters) = self.pointers(&parts.train_head);
        names.insert(0, "samples".into());
        parameters.insert(0, "size_t samples".into());
        let doc = format!(
            "{TRAIN_HEAD_DOC} They are from {} to {}_BATCH.{}",
            parts.train_head.header.fewest,
            self.prefix,
            self.port_lines(&parts.train_head.inputs)
        );
        let predict =
            parts.predict_head.iter().map(|routine| self.predict("predict_head", PREDICT_HEAD_DOC, routine));
        let train = self.call(&doc, "train_head", &parameters, self.whole_run("start_train_head", &names));
        [self.predict("features", FEATURES_DOC, &parts.features)]
            .into_iter()
            .chain(predict)
            .chain([train])
            .collect()
    }

    fn training(&self, routine: &CompiledRoutine) -> Vec<Call> {
        let ((names, parameters), batch) = (self.pointers(routine), format!("{}_BATCH", self.prefix));
        let after = |first: &str, rest: &[String]| [&[first.to_string()], rest].concat();
        let doc = format!(
            "Takes one training step on {batch} samples. `loss` may be NULL. A bad label, or a value that is not\n\
             finite, gives an error and is never stored.{}",
            self.port_lines(&routine.inputs)
        );
        let short = format!("The same on a short batch: from {} to {batch} samples.", routine.header.fewest);
        vec![
            self.call(&doc, "train", &parameters, self.whole_run("start_train", &after(&batch, &names))),
            self.call(
                &short,
                "train_samples",
                &after("size_t samples", &parameters),
                self.whole_run("start_train", &after("samples", &names)),
            ),
            self.passed_on(
                "Sets the learning rate of the steps to come.",
                ["set_learning_rate", "float learning_rate", "set_learning_rate(model, learning_rate)"],
            ),
        ]
    }

    fn self_test(&self) -> Option<Call> {
        let runtime = format!(
            "self_test(model, &{0}_initial, {0}_trials, {1})",
            self.name,
            self.self_test.as_ref()?.trials.len()
        );
        let doc = format!(
            "Proves a board: runs built-in inputs, and gives TENSOR_ERR_SELF_TEST unless the results are the host's.\n\
             It leaves the model as {}_init does, so call it in place of that, before a restore.",
            self.name
        );
        Some(self.passed_on(&doc, ["self_test", "", &runtime]))
    }

    fn rooms(&self, routine: &CompiledRoutine) -> Vec<Call> {
        let room = |kind: &str, doc: String, port: &Port| {
            let (element, name) = (c_type(port.layout.dtype()), self.name);
            Call {
                doc,
                signature: format!("{element} *{name}_{kind}_{}({name}_t *model)", self.identifier(port)),
                body: format!(
                    "return model ? ({element} *)(void *)(model->private_.bytes + {}) : NULL;",
                    port.room
                ),
            }
        };
        let doc = |what: &str| {
            format!("Room in the model for {what}, to pass to {}_predict. Any run writes over it.", self.name)
        };
        let inputs = routine.inputs.iter().map(|port| room("input", doc("an input"), port));
        inputs.chain(routine.outputs.iter().map(|port| room("output", doc("an output"), port))).collect()
    }

    fn stepping(&self) -> Vec<Call> {
        let name = self.name;
        let start = |(verb, routine): (&str, &CompiledRoutine)| {
            let ((names, mut parameters), trains) = (self.pointers(routine), routine.optimizer.is_some());
            parameters.splice(..0, trains.then(|| "size_t samples".into()));
            let body = format!(
                "const void *ports[] = {{{}}};\nreturn {SYMBOL}start(model, &{name}_{verb}_routine, {}, ports);",
                listed(names),
                if trains { "samples" } else { "1" }
            );
            let doc = format!(
                "Starts {name}_{verb}, and computes nothing yet. The buffers must last until the run ends."
            );
            self.call(&doc, &format!("start_{verb}"), &parameters, body)
        };
        let rest = [
            self.passed_on(
                "Executes at most `steps` more steps. `finished`, which may be NULL, says whether the run has ended. A\n\
                 failure ends it too. Slices give the same bits as a whole run.",
                ["advance", "size_t steps, bool *finished", "advance(model, steps, finished)"],
            ),
            self.passed_on(
                &format!(
                    "Calls `hook` before and after each step, with a layer below {}_LAYERS. It must not use the model.\n\
                     NULL turns it off.",
                    self.prefix
                ),
                ["set_hook", "void (*hook)(void *context, size_t layer, bool after), void *context", "set_hook(model, hook, context)"],
            ),
            Call {
                doc: "A layer's name, or NULL past the last.".into(),
                signature: format!("const char *{name}_layer_name(size_t layer)"),
                body: format!("return layer < sizeof {name}_layers / sizeof *{name}_layers ? {name}_layers[layer] : NULL;"),
            },
        ];
        self.routines().map(start).chain(rest).collect()
    }

    fn persistents(&self) -> Vec<Call> {
        if !self.has_persistents() {
            return Vec::new();
        }
        let (name, table) = (self.name, format!("model, &{}_table", self.name));
        let read = self.passed_on(
            "Points `values` at a parameter or a state, by its name in the model file. They are row-major, and\n\
             change with the model. `count` may be NULL.",
            ["parameter", "const char *name, const float **values, size_t *count", &format!("read({table}, name, values, count)")],
        );
        let reset = self.passed_on(
            "Gives a state its first values again. NULL means every recurrent state.",
            ["reset_state", "const char *name", &format!("reset({table}, name)")],
        );
        let checkpoints = [
            self.passed_on(
                "As tensor_checkpoint_bytes: the size of a checkpoint with a note this long.",
                ["checkpoint_bytes", "size_t note_bytes, size_t *bytes", &format!("checkpoint_bytes({table}, note_bytes, bytes)")],
            ),
            self.passed_on(
                "As tensor_checkpoint_save. A power cut leaves the checkpoint before, or the new one.",
                ["save", "const tensor_flash_t *flash, const void *note, size_t note_bytes", &format!("save({table}, flash, note, note_bytes)")],
            ),
            self.passed_on(
                &format!("As tensor_checkpoint_restore. If the flash fails during the copy, the model needs {name}_init again."),
                [
                    "restore",
                    "const tensor_flash_t *flash, void *note, size_t note_bytes, size_t *saved_note_bytes",
                    &format!("restore({table}, flash, note, note_bytes, saved_note_bytes)"),
                ],
            ),
            self.passed_on(
                "As tensor_checkpoint_restore_by_name: for a checkpoint of another version of the model. Like a run, it\n\
                 writes over the room for inputs and outputs.",
                [
                    "restore_by_name",
                    "const tensor_flash_t *flash, tensor_skipped_t skipped, void *context, size_t *restored",
                    &format!("restore_by_name({table}, &{name}_initial, flash, skipped, context, restored)"),
                ],
            ),
        ];
        [read].into_iter().chain(self.has_states().then_some(reset)).chain(checkpoints).collect()
    }
}
