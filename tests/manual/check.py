"""Builds and runs the manual's samples, and follows its links. tests/python/test_manual.py takes the Python ones.

Usage: check.py [PART OF A PROGRAM'S NAME]. mk/manual.mk names the tools, and the programs are left in build/manual.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import links
from samples import FRAMES, PAGES, ROOT, BadManual, Program, programs

WORK = ROOT / "build/manual"
# A sample may leave a result for the reader to use.
C_FLAGS = '-Wall -Wextra -Werror -Wno-unused -I"$ROOT/include" -I. -Igenerated'
STANDARDS = {"c": "-std=c11", "cpp": "-std=c++17 -fno-exceptions -fno-rtti"}


def run(folder: Path, script: str) -> None:
    paths = {"ROOT": str(ROOT), "PATH": f"{Path(os.environ['TOOL']).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-O", "nullglob", "-c", script],
        cwd=folder,
        env=os.environ | paths,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise BadManual(f"in {folder}, with status {done.returncode}:\n{done.stdout}")


def c_commands(program: Program) -> str:
    """A program that the reader sees whole runs on the m4 too. Code with no `main` is only compiled."""
    flags = f"{STANDARDS[program.language]} {C_FLAGS} main.{program.language}"
    compiler = program.language.upper()
    if not re.search(r"\bmain\(", program.source):
        return f"$HOST_{compiler} {flags} -c"
    commands = f"$HOST_{compiler} {flags} generated/*.c $HOST_LINK -o host\n./host\n"
    if not program.is_framed:
        commands += f'$M4_{compiler} {flags} $M4_LINK -o m4\neval "$M4_RUN m4"\n'
    return commands


def check(program: Program) -> None:
    """Of Rust, this only writes the module that `check_rust` builds."""
    folder, source = program.make_folder(WORK), program.source
    match program.language:
        case "sh":
            file, commands = "main.sh", "source main.sh"
        case "cmake":
            file, commands = "CMakeLists.txt", 'cmake -S . -B build -DROOT="$ROOT" -Werror=dev'
        case "rust":
            file, commands = "main.rs", ""
            if "fn main(" not in source:
                source = f"fn main() -> baretensor::Result<()> {{\n{source}Ok(())\n}}\n"
            source += "pub fn run_sample() { crate::must_succeed(main()) }\n"
        case _:
            file, commands = f"main.{program.language}", c_commands(program)
    (folder / file).write_text(source)
    run(folder, program.setup + commands)


def check_rust(samples: list[Program]) -> None:
    """They are modules of one program, since linking takes most of the time."""
    folders = list(enumerate(f"{sample.name}-rust" for sample in samples))
    lines = [
        *(f'#[path = "{folder}/main.rs"] mod sample{index};' for index, folder in folders),
        "fn must_succeed(end: impl std::process::Termination) {",
        "    assert_eq!(end.report(), std::process::ExitCode::SUCCESS);",
        "}",
        "fn main() {",
        *(f'    std::env::set_current_dir("../{folder}").unwrap(); sample{index}::run_sample();' for index, folder in folders),
        "}",
    ]
    (WORK / "samples.rs").write_text("\n".join(lines))
    flags = "--edition 2024 -D warnings -A unused -D unused_must_use -Cstrip=debuginfo"
    run(WORK, f"rustc {flags} $RUST_LINK samples.rs\ncd {folders[0][1]}\n../samples")


def make_targets() -> set[str]:
    rules = subprocess.run(["make", "-npq", "FORCE"], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False).stdout
    return set(re.findall(r"^([a-z][\w-]*):", rules, re.MULTILINE))


def main() -> None:
    wanted, targets = "".join(sys.argv[1:]), make_targets()
    problems = [problem for page in PAGES for problem in links.broken(page, targets)]
    chosen = [each for each in programs(PAGES, FRAMES) if each.language != "python" and wanted in each.name]
    shutil.rmtree(WORK, ignore_errors=True)
    for program in chosen:
        try:
            check(program)
        except BadManual as error:
            problems.append(str(error))
    if rust := [program for program in chosen if program.language == "rust"]:
        try:
            check_rust(rust)
        except BadManual as error:
            problems.append(str(error))
    if problems or not chosen:
        raise BadManual("\n".join(problems) or f"no program's name has {wanted}")
    print(f"manual: {len(chosen)} programs pass, and so do the links of {len(PAGES)} pages")


if __name__ == "__main__":
    try:
        main()
    except BadManual as error:
        sys.exit(str(error))
