"""The commands behind `make bench`, `size`, `profile`, `figures`, `check-figures` and `performance-page`."""

import sys
from collections import Counter

import int8
import page
import quoted
import recorded
import softfp
import tables
from emulation import core, cost_by_function, symbols, unit


def show_shares(title: str, shares: Counter[str]) -> None:
    total = sum(shares.values())
    print(f"\n{title}: {total:,}")
    for name, share in shares.most_common():
        print(f"{share:>12,} {share / total:6.1%}  {name.replace('baretensor::', '')}")


def profile(board: str, wanted: str) -> None:
    """Shows the time of each matching row, and the flash of each matching image, by function."""
    spans = tables.all_spans(board) | (int8.all_spans(board) if int8.are_at_hand() else {})
    images = {f"flash: {image.title}": name for name, image in quoted.IMAGES.items() if board == "m4"}
    matches = [name for name in [*spans, *images] if wanted and wanted in name]
    if not matches:
        raise SystemExit("\n  ".join(["ROW must be part of one of these:", *spans, *images]))
    for name in matches:
        if name in spans:
            show_shares(f"{name}, {unit(board)}", cost_by_function(board, spans[name]))
            continue
        empty = {symbol for _, _, symbol in symbols(board, tables.image_path("empty"))} - {"main"}
        sizes: Counter[str] = Counter()
        for _, size, symbol in symbols(board, tables.image_path(images[name])):
            sizes[symbol] += 0 if symbol in empty else size
        show_shares(f"{name}, bytes in named symbols", +sizes)


def main() -> None:
    match sys.argv[1:]:
        case ["speed", board] if core(board) != board:
            print(softfp.speed(board))
        case ["speed", board]:
            further = [] if board == "host" else int8.tables(board)
            print(*tables.speed(board), *further, sep="\n")
        case ["size"]:
            print(*tables.size(), sep="\n")
        case ["profile", board, wanted]:
            profile(board, wanted)
        case ["record"]:
            recorded.record()
        case ["check"]:
            recorded.check()
        case ["page"]:
            page.regenerate()
        case _:
            raise SystemExit(__doc__)


if __name__ == "__main__":
    main()
