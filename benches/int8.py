"""MLPerf Tiny's int8 models, beside CMSIS-NN and TFLite Micro. They are in the folder that BARETENSOR_MODELS names."""

import os
from pathlib import Path

import quoted
from emulation import BUILD, Span, flash, symbols
from table import Table, comparison, number
from tables import heading, image_path, measured

SKIPPED = "skipped the int8 models: BARETENSOR_MODELS does not name their folder"


def are_at_hand() -> bool:
    return bool(os.environ.get("BARETENSOR_MODELS"))


def span(board: str, model: str, form: str, call: str = "predict") -> Span:
    """`form` is "whole" with every channel, "trimmed" as `compile` leaves it by default, or "loaded"."""
    return measured(board, f"int8-{model}-{form}")[call]


def all_spans(board: str) -> dict[str, Span]:
    forms = {"whole": "compiled", "trimmed": "compiled without needless channels", "loaded": "loaded"}
    return {
        f"int8 {model.title}, {forms[form]}": span(board, name, form)
        for name, model in quoted.INT8.items()
        for form in forms
        if form == "whole" or (form == "loaded" and board == "m4") or (form == "trimmed" and model.has_needless_channels)
    }


def speed(board: str) -> Table:
    table = Table("Int8 models", ["Model", heading(board), "CMSIS-NN", "Ratio"])
    for name, model in quoted.INT8.items():
        table.add_comparison(model.title, span(board, name, "whole").cost, model.speed[board])
        if model.has_needless_channels:
            trimmed = span(board, name, "trimmed").cost
            table.add_comparison(f"{model.title}, without needless channels", trimmed, model.speed[board])
    for name, model in quoted.INT8.items() if board == "m4" else ():
        table.add_comparison(f"{model.title}, loaded from a file", span(board, name, "loaded").cost, model.speed[board])
    return table


def ram(board: str) -> Table:
    table = Table(f"Their RAM on {board}", ["Model", "RAM, bytes", "TFLite Micro's arena", "Ratio"])
    for name, model in quoted.INT8.items():
        table.add_comparison(model.title, int(span(board, name, "whole").facts["ram"]), model.ram)
    return table


def sizes(name: str) -> tuple[int, int]:
    """The code, and the constants: weights and steps."""
    image = BUILD / "m4" / f"size-int8-{name}.elf"
    tables = ("net_constants", "net_predict_words", "net_predict_kernels")
    constants = sum(size for _, size, symbol in symbols("m4", image) if symbol in tables)
    return flash(image) - flash(image_path("empty")) - constants, constants


def footprint() -> Table:
    headings = ["Model", "Code, bytes", "TFLite Micro's", "Ratio", "Constants, bytes", "The `.tflite` file", "Ratio"]
    table = Table("Their flash on m4", headings)
    for name, model in quoted.INT8.items():
        (code, constants), file = sizes(name), Path(os.environ["BARETENSOR_MODELS"]) / f"{name}.tflite"
        table.rows[model.title] = comparison(code, model.code) + comparison(constants, file.stat().st_size)
    return table


def other_calls() -> Table:
    calls = {"net_init": span("m4", "kws_ref_model", "whole", "init")} | measured("m4", "int8-head")
    rows = {f"`{call}`": [number(step.cost)] for call, step in calls.items()}
    return Table("Starting the keyword model, and one step of SGD on its last layer", ["Call", heading("m4")], rows)


def tables(board: str) -> list[Table]:
    if not are_at_hand():
        print(SKIPPED)
        return []
    return [speed(board), ram(board), *([footprint(), other_calls()] if board == "m4" else [])]
