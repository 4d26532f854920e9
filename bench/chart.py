"""Draws the ratios to the better peer as an SVG picture, with no background and colours that suit light and dark."""

import math
import statistics
from dataclasses import dataclass
from html import escape

# For each group that is drawn: its heading, and whether the cases of one kind share a row.
SECTIONS = {
    "kernels": ("Kernels", True),
    "applications": ("Applications", True),
    "latency": ("Latency", False),
    "process": ("A whole process", False),
    "memory": ("Memory", False),
}
LABELS = {"clblast": "CLBlast"}
WIDTH, LEFT, RIGHT, TOP, ROW = 760, 200, 690, 84, 22
TEXT, AHEAD, BEHIND = "#768390", "#3b8eea", "#d9822b"


@dataclass(frozen=True)
class Row:
    label: str
    # None for a case that failed. A heading has no ratios.
    ratios: list[float | None]


def make_rows(groups: dict[str, dict[str, float | None]]) -> list[Row]:
    rows = []
    for group, (heading, by_kind) in SECTIONS.items():
        if ratios := groups.get(group):
            parts: dict[str, list[float | None]] = {}
            for name, ratio in ratios.items():
                parts.setdefault(name.split("/")[0 if by_kind else 1], []).append(ratio)
            rows.append(Row(heading, []))
            if group == "kernels" and len(parts) > 1:
                rows.append(Row(f"all {len(ratios)}", list(ratios.values())))
            rows += [Row(LABELS.get(part, part.replace("_", " ")), values) for part, values in parts.items()]
    return rows


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4.5:.1f}" {style}>{escape(words)}</text>'


class Axis:
    """Logarithmic, between powers of two."""

    def __init__(self, ratios: list[float]) -> None:
        self.powers = range(math.floor(math.log2(min([*ratios, 0.5]))), math.ceil(math.log2(max([*ratios, 2]))) + 1)

    def x(self, ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - self.powers[0]) / (len(self.powers) - 1)

    def draw(self, bottom: float) -> list[str]:
        shapes = []
        for power in self.powers:
            x, label = self.x(2**power), f"{2**power}\N{MULTIPLICATION SIGN}" if power >= 0 else f"1/{2**-power}"
            opacity = 0.25 if power else 1
            shapes.append(f'<path d="M{x:.1f} {TOP - 4}V{bottom}" stroke="{TEXT}" stroke-opacity="{opacity}"/>')
            shapes.append(text(x, TOP - 15, label, 'text-anchor="middle"'))
        return shapes


def draw_row(row: Row, y: float, axis: Axis) -> list[str]:
    if not row.ratios:
        return [text(8, y, row.label, 'font-weight="600"')]
    shapes, ratios = [text(22, y, row.label)], [ratio for ratio in row.ratios if ratio]
    if len(ratios) < len(row.ratios):
        return [*shapes, text(WIDTH - 8, y, "failed", 'text-anchor="end"')]
    mean = statistics.geometric_mean(ratios)
    colour, (left, right) = AHEAD if mean >= 1 else BEHIND, sorted([axis.x(1), axis.x(mean)])
    shapes.append(
        f'<rect x="{left:.1f}" y="{y - 7}" width="{right - left:.1f}" height="14" fill="{colour}" opacity="0.6"/>'
    )
    if len(ratios) > 1:
        shapes += [
            f'<circle cx="{axis.x(r):.1f}" cy="{y}" r="2.5" fill="{AHEAD if r >= 1 else BEHIND}"/>' for r in ratios
        ]
    figure = f"{mean:.{1 if mean >= 10 else 2}f}\N{MULTIPLICATION SIGN}"
    return [*shapes, text(WIDTH - 8, y, figure, f'text-anchor="end" font-weight="600" fill="{colour}"')]


def draw(groups: dict[str, dict[str, float | None]]) -> str:
    """From the ratio of each case, by group and name."""
    rows = make_rows(groups)
    axis, bottom = Axis([ratio for row in rows for ratio in row.ratios if ratio]), TOP + ROW * len(rows)
    title = "refcl against the better of Intel's CPU runtime and PoCL, case by case"
    shapes = [
        f"<title>{title}</title>",
        text(8, 16, title, 'font-size="16" font-weight="600"'),
        text(
            8,
            38,
            "To the right, refcl is faster or smaller. A dot is one case, and a bar is the geometric mean of a row.",
        ),
        *axis.draw(bottom),
    ]
    for index, row in enumerate(rows):
        shapes += draw_row(row, TOP + ROW * (index + 0.5), axis)
    size = f'width="{WIDTH}" height="{bottom + 8}" viewBox="0 0 {WIDTH} {bottom + 8}"'
    style = f'font-family="system-ui, Helvetica, Arial, sans-serif" font-size="13" fill="{TEXT}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *shapes, "</svg>\n"])
