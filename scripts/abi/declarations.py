"""Reads the C declarations that cbindgen writes, and works out their layouts."""

import re
from dataclasses import dataclass

POINTER_BITS = (32, 64)
FIXED_SIZES = {"bool": 1, "char": 1, "float": 4, "double": 8} | {
    f"{sign}int{bits}_t": bits // 8 for sign in ("", "u") for bits in (8, 16, 32, 64)
}
POINTER_SIZED = ("size_t", "ptrdiff_t", "intptr_t", "uintptr_t")
IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")

# The first pattern that matches gives a declaration's kind and name.
KINDS = (
    ("macro", r"#define (\w+)\("),
    ("constant", r"#define (\w+) "),
    ("struct", r"typedef (?:struct|union) (\w+) \{"),
    ("typedef", r"typedef [^(]*\(\*(\w+)\)"),
    ("typedef", r"typedef .*?(\w+)(?:\[.*\])?;"),
    ("hook", r"extern [^(]*?(\w+)\("),
    ("function", r"(?!static |#)[^(]*?(\w+)\(.*\);$"),
)


@dataclass
class Declaration:
    """One top-level item. `text` is as written; `code` is one line, without comments."""

    kind: str
    name: str
    text: str
    code: str


@dataclass
class Field:
    name: str
    code: str
    offset: int


@dataclass
class Layout:
    size: int
    alignment: int
    fields: list[Field]


def parse(source: str) -> list[Declaration]:
    """Splits at the blank lines between top-level items. What is no declaration has the kind `other`."""
    declarations = []
    for text in re.split(r"\n{2,}(?=\S)", source.strip()):
        code = " ".join(re.sub(r"/\*.*?\*/|\\\n", " ", text, flags=re.DOTALL).split())
        found = ((kind, match[1]) for kind, pattern in KINDS if (match := re.match(pattern, code)))
        declarations.append(Declaration(*next(found, ("other", "")), text, code))
    return declarations


def parse_header(header: str) -> list[Declaration]:
    """The declarations of the finished header, without the layout assertions that end it."""
    return parse(header[: header.index("#define TENSOR_ASSERT_")])


def value_of(constant: Declaration) -> str:
    return constant.code.split(" ", 2)[2]


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


class Model:
    """The header as a compiler with natural alignment and the given pointer width sees it."""

    def __init__(self, declarations: list[Declaration], pointer_bits: int) -> None:
        self.pointer = pointer_bits // 8
        self.named = {declaration.name: declaration for declaration in declarations}

    def expand(self, expression: str) -> str:
        """Replaces constants with their values, and the sizes of types with numbers."""

        def constant(match: re.Match[str]) -> str:
            item = self.named.get(match[0])
            return self.expand(value_of(item)) if item and item.kind == "constant" else match[0]

        sized = re.sub(r"sizeof\(([\w *]+)\)", lambda match: str(self.variable(f"{match[1]} _")[1].size), expression)
        return IDENTIFIER.sub(constant, sized)

    def evaluate(self, expression: str) -> int | None:
        """The value of an integer constant expression, or None for anything else."""
        arithmetic = re.sub(r"(?<=\d)[uUlL]+\b|\(\w+_t\)", "", self.expand(expression))
        if not re.fullmatch(r"[\d\s()+*/<>|&~-]+", arithmetic):
            return None
        return int(eval(arithmetic.replace("/", "//")))

    def variable(self, code: str) -> tuple[str, Layout]:
        """The name and layout of a declarator such as `size_t shape[6]`."""
        if function_pointer := re.search(r"\(\*(\w+)\)", code):
            return function_pointer[1], Layout(self.pointer, self.pointer, [])
        *type_words, name = IDENTIFIER.findall(code.split("[")[0])
        element = self.layout("size_t" if "*" in code.split("[")[0] else type_words[-1])
        count = 1
        for length in re.findall(r"\[(.*?)\]", code):
            value = self.evaluate(length)
            if value is None:
                raise SystemExit(f"cannot work out the array length in `{code}`; is its constant `pub`?")
            count *= value
        return name, Layout(element.size * count, element.alignment, [])

    def layout(self, name: str) -> Layout:
        if size := self.pointer if name in POINTER_SIZED else FIXED_SIZES.get(name):
            return Layout(size, size, [])
        item = self.named.get(name)
        if item is None or item.code == f"typedef struct {name} {name};":
            raise SystemExit(f"the type {name} has no C layout; it needs repr(C) and a tensor_ name")
        if item.kind == "typedef":
            return self.variable(item.code.removeprefix("typedef "))[1]
        is_union = item.code.startswith("typedef union")
        whole = Layout(0, 1, [])
        for code in item.code[item.code.index("{") + 1 : item.code.rindex("}")].split(";")[:-1]:
            field_name, part = self.variable(code)
            offset = 0 if is_union else round_up(whole.size, part.alignment)
            whole.fields.append(Field(field_name, code.strip(), offset))
            whole.size = max(whole.size, offset + part.size)
            whole.alignment = max(whole.alignment, part.alignment)
        whole.size = round_up(whole.size, whole.alignment)
        return whole
