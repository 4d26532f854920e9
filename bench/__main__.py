"""Runs each case on refcl, Intel's CPU runtime and PoCL in turn, and checks every result.

A ratio above 1 means that refcl is faster or smaller.
"""

import argparse
import json
import math
import os
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from bench import chart, drivers
from bench.measures import Measure, Options, all_measures
from bench.table import Table, Values


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def output_path(text: str) -> Path:
    """Refused at once, and not after minutes of measuring."""
    path = Path(text)
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise argparse.ArgumentTypeError(f"cannot write {text}")
    return path


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add(
        "patterns",
        metavar="PATTERN",
        nargs="*",
        help="part of a case's name, with wildcards; or a group: kernels, applications",
    )
    add("--list", action="store_true", help="print the cases' names")
    add(
        "--peers",
        metavar="DIR",
        type=Path,
        default=os.environ.get("BENCH_PEERS") or cache / "refcl-dev",
        help="holds, or receives, the conda environments intel/ and pocl/ ($BENCH_PEERS, or %(default)s)",
    )
    add("--no-peers", action="store_true", help="leave out Intel's runtime and PoCL")
    add(
        "--column",
        metavar=("NAME DRIVER", "VARIABLE=VALUE"),
        nargs="+",
        action="append",
        default=[],
        help="one more column; DRIVER is refcl, intel, pocl, or the path of an .icd file or a library",
    )
    add(
        "--spirv",
        metavar=("NAME", "COMMAND"),
        nargs=2,
        action="append",
        default=[],
        help="only the kernels, with one more column: refcl on the SPIR-V that COMMAND makes of their source",
    )
    add("--scale", metavar="FACTOR", type=positive, default=1, help="multiplies each kernel's work (%(default)s)")
    add("--duration", metavar="SECONDS", type=positive, default=0.3, help="how long a case repeats (%(default)s)")
    add("--timeout", metavar="SECONDS", type=positive, default=300, help="for each process (%(default)s)")
    add("--json", metavar="FILE", type=output_path, help="also receives the values, in seconds and bytes")
    add("--load", metavar="FILE", type=Path, help="measure nothing, and show the values that --json has saved")
    add("--chart", metavar="FILE", type=output_path, help="receives the ratios to the better peer as an SVG picture")
    add("--build", metavar="DIR", type=Path, default=drivers.ROOT / "build", help="refcl's build folder")
    return parser.parse_args()


def choose_columns(arguments: argparse.Namespace) -> list[drivers.Column]:
    columns = [drivers.refcl_column(arguments.build.resolve())]
    if not arguments.no_peers:
        columns += [drivers.peer_column(name, arguments.peers.resolve()) for name in drivers.PEER_PACKAGES]
    extras = [drivers.extra_column(words, columns) for words in arguments.column]
    return columns + extras + [drivers.spirv_column(name, command, columns[0]) for name, command in arguments.spirv]


def choose_measures(arguments: argparse.Namespace) -> dict[str, list[Measure]]:
    build = arguments.build.resolve()
    programs = build / "bench/refcl-overheads", build / "bench/refcl-limits", build / "bin/refcl"
    groups = all_measures(Options(*programs, arguments.scale, arguments.duration, arguments.timeout))
    if arguments.spirv:
        groups = {"kernels": groups["kernels"]}
    chosen: set[str] = set()
    for pattern in arguments.patterns or [""]:
        matches = groups.get(pattern) or [m for g in groups.values() for m in g if fnmatchcase(m.name, f"*{pattern}*")]
        if not matches:
            raise drivers.SetUpError(f"no case matches '{pattern}'; --list names them")
        chosen.update(measure.name for measure in matches)
    return {group: [measure for measure in measures if measure.name in chosen] for group, measures in groups.items()}


def load(path: Path) -> tuple[list[drivers.Column], dict[str, Values], dict[str, float]]:
    try:
        saved = json.loads(path.read_text())
        columns = [drivers.Column(name, {}, is_peer=name in drivers.PEER_PACKAGES) for name in saved["columns"]]
        results: dict[str, Values] = {
            name: [None if value is None else float(value) for value, _ in zip(values, columns, strict=True)]
            for name, values in saved["results"].items()
        }
        limits = {name: float(seconds) for name, seconds in saved.get("limits", {}).items()}
    except OSError as error:
        raise drivers.SetUpError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise drivers.SetUpError(f"{path} is not a file that --json has saved") from None
    return columns, results, limits


def save(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise drivers.SetUpError(f"cannot write {path}: {error.strerror}") from None


def take(measure: Measure, column: drivers.Column) -> float | None:
    try:
        return measure.take(column)
    except drivers.MeasurementError as error:
        print(f"bench: {measure.name} on {column.name}: {error}", file=sys.stderr)
        return None


def main() -> int:
    arguments = parse_arguments()
    groups = choose_measures(arguments)
    if arguments.list:
        print(*(measure.name for measures in groups.values() for measure in measures), sep="\n")
        return 0

    if arguments.load:
        columns, saved, limits = load(arguments.load)
        groups = {group: [m for m in measures if m.name in saved] for group, measures in groups.items()}
    else:
        columns, saved, limits = choose_columns(arguments), {}, {}
    if arguments.chart and not any(column.is_peer for column in columns):
        raise drivers.SetUpError("--chart needs the peers' columns")

    table = Table(columns)
    results: dict[str, Values] = {}
    for group, measures in groups.items():
        for measure in measures:
            results[measure.name] = saved.get(measure.name) or [take(measure, column) for column in columns]
            if measure.take_limit and not arguments.load:
                limits[measure.name] = measure.take_limit()
            table.print_row(measure.name, measure.unit, results[measure.name], limits.get(measure.name))
        table.print_mean(group, [results[measure.name] for measure in measures])

    if arguments.json:
        names = [column.name for column in columns]
        save(arguments.json, json.dumps({"columns": names, "results": results, "limits": limits}, indent=1))
    if arguments.chart:
        ratios = {name: table.ratios(values)[0] for name, values in results.items()}
        save(arguments.chart, chart.draw({group: {m.name: ratios[m.name] for m in groups[group]} for group in groups}))
    return 1 if any(None in values for values in results.values()) else 0


try:
    sys.exit(main())
except drivers.SetUpError as error:
    print(f"bench: {error}", file=sys.stderr)
    sys.exit(2)
except KeyboardInterrupt:
    sys.exit(130)
