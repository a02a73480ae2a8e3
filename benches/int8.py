"""MLPerf Tiny's int8 models, beside CMSIS-NN and TFLite Micro. They are in the folder that BARETENSOR_MODELS names."""

import os
from pathlib import Path

import targets
from emulation import BUILD, Span, flash, symbols, unit
from tables import Table, image_path, measured, number, verdict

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
        for name, model in targets.INT8.items()
        for form in forms
        if form == "whole" or (form == "loaded" and board == "m4") or (form == "trimmed" and model.has_needless_channels)
    }


def speed(board: str) -> Table:
    table = Table(f"Int8 models on {board}, in {unit(board)}", ["Model", "baretensor", "CMSIS-NN", "Ratio", "Target"])
    for name, model in targets.INT8.items():
        peer, target = model.speed[board]
        table.add_comparison(model.title, span(board, name, "whole").cost, peer, target)
        if model.has_needless_channels:
            table.add_comparison(f"{model.title}, without needless channels", span(board, name, "trimmed").cost, peer, None)
    for name, model in targets.INT8.items() if board == "m4" else ():
        loaded = span(board, name, "loaded").cost
        table.add_comparison(f"{model.title}, loaded from a file", loaded, model.speed[board][0], targets.Faster(1))
    return table


def ram(board: str) -> Table:
    table = Table(f"Their RAM on {board}, in bytes", ["Model", "baretensor", "TFLite Micro's arena", "Ratio", "Target"])
    for name, model in targets.INT8.items():
        table.add_comparison(model.title, int(span(board, name, "whole").facts["ram"]), model.peer_ram, model.ram)
    return table


def sizes(name: str) -> tuple[int, int]:
    """The code, and the constants: weights and steps."""
    image = BUILD / "m4" / f"size-int8-{name}.elf"
    tables = ("net_constants", "net_predict_words", "net_predict_kernels")
    constants = sum(size for _, size, symbol in symbols("m4", image) if symbol in tables)
    return flash(image) - flash(image_path("empty")) - constants, constants


def footprint() -> Table:
    headings = ["Model", "Code", "TFLite Micro's", "Target", "Constants", "Target: the file", "Start-up cycles", "Target"]
    table = Table("Int8 models on m4: flash in bytes, and `net_init`", headings)
    for name, model in targets.INT8.items():
        (code, constants), start = sizes(name), span("m4", name, "whole", "init").cost
        file = targets.AtMost((Path(os.environ["BARETENSOR_MODELS"]) / f"{name}.tflite").stat().st_size)
        table.rows.append(
            [
                *(model.title, number(code), number(model.peer_code), verdict(targets.INT8_CODE, code)),
                *(number(constants), verdict(file, constants), number(start), verdict(targets.INT8_START, start)),
            ]
        )
    return table


def learning() -> Table:
    table = Table("One step of SGD on the keyword model's last layer, on m4", ["Call", "Modelled cycles"])
    table.rows += [[f"`{call}`", number(step.cost)] for call, step in measured("m4", "int8-head").items()]
    return table


def tables(board: str) -> list[Table]:
    if not are_at_hand():
        print(SKIPPED)
        return []
    return [speed(board), ram(board), *([footprint(), learning()] if board == "m4" else [])]
