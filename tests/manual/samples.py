"""Finds the manual's code blocks, and makes programs of them. docs/testing.md gives the markers."""

import re
import shutil
import struct
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*/README.md")]
FRAMES = sorted(Path(__file__).with_name("frames").iterdir())

CODE = ("c", "cpp", "rust", "python", "cmake", "sh")
NOT_CODE = ("text", "toml", "ini", "yaml", "json", "kconfig")
FENCE = re.compile(
    r"^(?: *<!-- (?P<marker>sample|excerpt|skip): (?P<argument>\S.*) -->\n\n?)?"
    r"(?P<indent> *)```(?P<language>[^,\n]*).*\n(?P<code>(?:.*\n)*?)(?P=indent)```$",
    re.MULTILINE,
)
PLACE = re.compile(r"^( *)@([\w.-]+:[\w-]+)@\n", re.MULTILINE)
SETUP = re.compile(r"^\$ (.*\n)", re.MULTILINE)
# Of a shell sample, only the tool's commands are run. That tool is Cargo's, and so has no archives to hand out.
TOOL_COMMAND = re.compile(r"^baretensor (?:.*\\\n)*.*\n", re.MULTILINE)

# What the manual's commands find in their folder, beside x.npy, which has samples for the first.
FILES = {
    "model.btm": "format/v1_model.btm",
    "model.tflite": "tflite/keras_images_int8_ends.tflite",
    "model.onnx": "onnx/torch_lstm_script.onnx",
}


class BadManual(Exception):
    pass


@dataclass
class Program:
    name: str
    language: str
    source: str
    # Shell commands that make the files it needs.
    setup: str = ""
    is_framed: bool = False

    def make_folder(self, parent: Path) -> Path:
        folder = parent / f"{self.name}-{self.language}"
        folder.mkdir(parents=True)
        for name, fixture in FILES.items():
            shutil.copy(ROOT / "tests/fixtures" / fixture, folder / name)
        header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (40, 3)}".ljust(117) + b"\n"
        values = struct.pack("<120f", *(index % 17 / 8 - 1 for index in range(120)))
        (folder / "x.npy").write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + values)
        return folder


def lines_of(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


def programs(pages: list[Path], frames: list[Path]) -> list[Program]:
    """Each block that stands alone, and each frame with its fragments in place. Raises unless that covers all code."""
    found, problems = [], []
    fragments: dict[str, tuple[str, str]] = {}
    for page in pages:
        text = page.read_text()
        if re.search(r"```|~~~|<!-- (sample|excerpt|skip):", FENCE.sub("", text)):
            problems.append(f"{page} has a stray fence or marker")
        for block in FENCE.finditer(text):
            marker, argument, language = block.group("marker", "argument", "language")
            code, line = textwrap.dedent(block["code"]), text.count("\n", 0, block.start("code"))
            if language == "sh" and marker != "excerpt":
                code = "".join(TOOL_COMMAND.findall(code)).replace(" --with-library", "")
            if language not in CODE + NOT_CODE:
                problems.append(f"{page}:{line}: the block's language must be one of {', '.join(CODE + NOT_CODE)}")
            elif marker == "excerpt":
                if not (ROOT / argument).is_file() or lines_of(code) not in lines_of((ROOT / argument).read_text()):
                    problems.append(f"{page}:{line}: {argument} does not have these lines")
            elif marker == "sample":
                if fragments.setdefault(f"{page.stem}:{argument}", (language, code)) != (language, code):
                    problems.append(f"{page}:{line}: the name {argument} is taken")
            elif marker is None and language in CODE and code:
                owner = page.parent.name if page.stem == "README" and page.parent != ROOT else page.stem
                found.append(Program(f"{owner}-{line}", language, code))

    unused = set(fragments)
    for frame in frames:
        (name, language, _), text = frame.name.split("."), frame.read_text()
        wanted = [fragment for _, fragment in PLACE.findall(text)]
        unused -= set(wanted)
        if not wanted or any(fragments.get(fragment, ("", ""))[0] != language for fragment in wanted):
            problems.append(f"{frame} must name samples in its own language, and names {wanted}")
            continue
        source = PLACE.sub(lambda place: textwrap.indent(fragments[place[2]][1], place[1]), SETUP.sub("", text))
        found.append(Program(name, language, source, "".join(SETUP.findall(text)), is_framed=True))
    problems += [f"no frame has the line @{fragment}@" for fragment in sorted(unused)]
    if problems:
        raise BadManual("\n".join(problems))
    return found
