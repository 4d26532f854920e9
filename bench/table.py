"""Prints results as a Markdown table, a row at a time. The first column is refcl's."""

import statistics

from bench.drivers import Column

UNITS = {"µs": 1e-6, "ms": 1e-3, "MiB": 1 << 20}
# One value for each column; None where the measurement failed.
Values = list[float | None]


class Table:
    def __init__(self, columns: list[Column]) -> None:
        self.peers = [index for index, column in enumerate(columns) if column.is_peer]
        self.extras = [index for index, column in enumerate(columns) if index > 0 and not column.is_peer]
        self.column_count = len(columns)
        headings = [column.name for column in columns] + ["best peer / refcl"] * bool(self.peers)
        headings += [f"{columns[index].name} / refcl" for index in self.extras] + ["machine's limit"]
        self.widths = [max(len(heading), 10) for heading in headings]
        self.print_cells("Case", headings)
        print(f"|{'-' * 34}|" + "".join(f"{'-' * (width + 1)}:|" for width in self.widths))

    def print_cells(self, label: str, cells: list[str]) -> None:
        padded = [cell.rjust(width) for cell, width in zip(cells, self.widths, strict=True)]
        print(f"| {label:32} | {' | '.join(padded)} |", flush=True)

    def ratios(self, values: Values) -> Values:
        others = [values[index] for index in self.extras]
        if self.peers:
            others.insert(0, min(filter(None, (values[index] for index in self.peers)), default=None))
        return [other / values[0] if other and values[0] else None for other in others]

    def print_row(self, name: str, unit: str, values: Values, limit: float | None) -> None:
        cells = ["failed" if value is None else f"{value / UNITS[unit]:.2f} {unit}" for value in values]
        cells += [format_ratio(ratio) for ratio in self.ratios(values)]
        self.print_cells(name, [*cells, "" if limit is None else f"{limit / UNITS[unit]:.2f} {unit}"])

    def print_mean(self, group: str, rows: list[Values]) -> None:
        """A mean is left out if a ratio is missing, so that a failure cannot improve it."""
        by_column = zip(*map(self.ratios, rows), strict=True)
        means = [None if None in ratios else statistics.geometric_mean(ratios) for ratios in by_column]
        if means and len(rows) > 1:
            cells = [""] * self.column_count + [*map(format_ratio, means), ""]
            self.print_cells(f"**{group}, geometric mean**", cells)


def format_ratio(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}"
