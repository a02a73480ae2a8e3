"""A table of figures."""

from dataclasses import dataclass, field


def number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"


def comparison(ours: float, peer: float) -> list[str]:
    """Both figures, and the peer's over ours."""
    return [number(ours), number(peer), f"{peer / ours:.2f}x" + (" (we lose)" if peer < ours else "")]


@dataclass
class Table:
    caption: str
    headings: list[str]
    # The cells after each row's name.
    rows: dict[str, list[str]] = field(default_factory=dict)
    # What the chart draws, by row.
    ratios: dict[str, float] = field(default_factory=dict)

    def add_comparison(self, name: str, ours: float, peer: float) -> None:
        self.rows[name], self.ratios[name] = comparison(ours, peer), peer / ours

    def cells(self, name: str) -> list[str]:
        return self.rows.get(name, [""] * len(self.headings[1:]))

    def markdown(self) -> str:
        """It also reads well in a terminal."""
        rows = [[name, *cells] for name, cells in self.rows.items()]
        widths = [max(map(len, column)) for column in zip(self.headings, *rows, strict=True)]
        rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
        lines = [
            " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            for row in [self.headings, rule, *rows]
        ]
        return "".join(f"| {line} |\n" for line in lines)

    def __str__(self) -> str:
        return f"{self.caption}:\n\n{self.markdown()}"


def side_by_side(*tables: Table) -> Table:
    """A row that one of them lacks has empty cells there."""
    headings = [tables[0].headings[0], *(heading for table in tables for heading in table.headings[1:])]
    names = [name for table in tables for name in table.rows]
    rows = {name: [cell for table in tables for cell in table.cells(name)] for name in names}
    return Table(tables[0].caption, headings, rows)
