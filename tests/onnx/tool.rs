//! The command-line tool on `.onnx` files.

use crate::case::{FIXTURES, cases, difference};
use crate::writer::{FLOAT, Message, floats, graph, header, list, model, node};
use baretensor::exchange::{read_npy, write_npy};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

const TOOL: &str = env!("CARGO_BIN_EXE_baretensor");

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Its standard output, or else its error. `@` stands for the folder of fixtures.
    fn run(&self, mut command: Command, arguments: &str) -> Result<String, String> {
        let arguments = arguments.split_whitespace().map(|argument| argument.replace('@', FIXTURES));
        let output = command.args(arguments).current_dir(&self.0).env("NO_COLOR", "1").output().unwrap();
        let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?}: {}: {error}", output.status);
        if output.status.success() { Ok(out) } else { Err(error) }
    }

    fn tool(&self, arguments: &str) -> Result<String, String> {
        self.run(Command::new(TOOL), arguments)
    }
}

#[test]
fn exported_models_run_within_the_tolerance_and_compile() {
    let (folder, all) = (Folder::new(), cases(FIXTURES));
    assert!(all.len() >= 35);
    for case in all {
        let ([inputs, outputs], name) = (case.tensors().unwrap(), case.name);
        fs::write(folder.path("x.npy"), write_npy(inputs[0].view()).unwrap()).unwrap();
        folder.tool(&format!("run @/{name}.onnx x.npy -o y.npy")).unwrap();
        let found = read_npy(&fs::read(folder.path("y.npy")).unwrap()).unwrap();
        assert_eq!(difference(&found, &outputs[0], 1e-4, 0.0), None, "{name}");
        folder.tool(&format!("compile @/{name}.onnx --name net --board m4 -o out")).unwrap();
    }
}

#[test]
fn every_command_knows_one_by_its_contents_and_takes_a_batch() {
    let folder = Folder::new();
    fs::copy(format!("{FIXTURES}/torch_transformer_dynamo.onnx"), folder.path("net.bin")).unwrap();
    let missing = folder.tool("inspect net.bin").unwrap_err();
    assert!(
        missing.contains(r#"missing from the model's folder: "torch_transformer_dynamo.onnx.data""#),
        "{missing}"
    );
    let data = "torch_transformer_dynamo.onnx.data";
    fs::copy(format!("{FIXTURES}/{data}"), folder.path(data)).unwrap();

    let report = folder.tool("inspect net.bin --batch 3").unwrap();
    assert!(report.contains(".onnx file") && report.contains("[3, 7, 8]"), "{report}");
    folder.tool("convert net.bin --batch 5 -o net.btm").unwrap();
    assert!(folder.tool("inspect net.btm").unwrap().contains("[5, 7, 8]"));
    assert!(folder.tool("convert net.btm --batch 2 -o other.btm").unwrap_err().contains("free batch"));
    folder.tool("plan net.bin --batch 3 -o plan.svg").unwrap();
    assert!(fs::read_to_string(folder.path("plan.svg")).unwrap().contains("at a batch of 3"));
    folder.tool("embed net.bin --batch 3 -o net.h").unwrap();
    assert!(fs::read_to_string(folder.path("net.h")).unwrap().contains("BATCH 3"));

    let train = "compile net.bin --name net --board m4 -o out --loss cross-entropy --batch 3 --only";
    folder.tool(&format!("{train} head")).unwrap();
    let header = fs::read_to_string(folder.path("out/net.h")).unwrap();
    assert!(header.contains("NET_BATCH 3") && header.contains("net_train_head"), "{header}");
    assert!(folder.tool(&format!("{train} tail")).unwrap_err().contains("names no parameter"));
}

/// Each file would take far more than the cap, if its limit were not kept.
#[cfg(target_os = "linux")]
#[test]
fn files_past_a_limit_are_refused_under_a_cap_on_memory_and_time() {
    let nested = |depth: usize| {
        let wrap = |inner, _| graph(&[node("If x > y").graph("then_branch", inner)], &[], "y");
        model("1", &[node("If x > y").graph("then_branch", (0..depth).fold(Message::default(), wrap))], &[])
    };
    let add = [node("Add x w > y")];
    let chain = |op: &str, count: usize, first: Message| {
        let steps = (0..count).map(|step| node(&format!("{op} v{step} > v{}", step + 1)));
        [first].into_iter().chain(steps).chain([node(&format!("Add x v{count} > y"))]).collect::<Vec<_>>()
    };
    let ends = [list("zero", &[0]), list("far", &[1 << 16]), list("one", &[1])];
    let files = [
        (model("1", &[node("Relu z > y"), node("Relu y > z")], &[]), "read before any node writes it"),
        (model("1", &[node("Relu y > y")], &[]), "read before any node writes it"),
        (nested(500), "8 nested graphs"),
        (model("1", &[Message([0x2a, 0].repeat(2 << 20))], &[]), "262144 nodes, names"),
        (model("1", &add, &[header("w", 7, &[1]).bytes(7, vec![0; 5 << 20])]), "4 MiB of listed integers"),
        (model("1", &add, &[header("w", FLOAT, &[1 << 40])]), "limit of 64 MiB"),
        (model("1", &add, &[header("w", FLOAT, &[16 << 20])]), "but the file gives it 0"),
        (Message::default().number(1, 10).varint(7 << 3 | 2).varint(1 << 40).0, "cut short"),
        (model("1", &[node("Expand x shape > y")], &[list("shape", &[1 << 15, 1 << 15])]), "limit of 64 MiB"),
        (
            model("1", &[node("Resize x _ scale > y")], &[floats("scale", &[1e7], &[1])]),
            "8 times the file's size",
        ),
        (model("1", &chain("Neg", 1000, node("Range zero far one > v0")), &ends), "folding the constants"),
        (model("1", &chain("Relu", 9000, node("Relu x > v0")), &[]), "8192 nodes"),
    ];
    let folder = Folder::new();
    let refuses = |cause: &str| {
        let mut capped = Command::new("sh");
        capped.args(["-c", "ulimit -v 400000; ulimit -t 20; exec \"$0\" \"$@\"", TOOL]);
        let message = folder.run(capped, "inspect bad.onnx").unwrap_err();
        assert!(message.contains(cause) && message.lines().count() == 1, "{cause}: {message}");
    };
    for (file, cause) in files {
        fs::write(folder.path("bad.onnx"), file).unwrap();
        refuses(cause);
    }
    fs::File::options().write(true).open(folder.path("bad.onnx")).unwrap().set_len(1 << 30).unwrap();
    refuses("limit of 256 MiB");
}
