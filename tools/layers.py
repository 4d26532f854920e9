"""Fails if the includes of two or more folders form a cycle. Every directory counts as a folder of its own."""

import graphlib
import itertools
import posixpath
import re
import sys
from collections import defaultdict
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)


def folder_graph(files: list[str]) -> dict[str, dict[str, str]]:
    """For each folder, the folders that it includes from, each with one example."""
    known = set(files)
    graph: dict[str, dict[str, str]] = defaultdict(dict)
    for file in files:
        folder = posixpath.dirname(file)
        for name in INCLUDE.findall(Path(file).read_text(errors="replace")):
            beside = posixpath.normpath(posixpath.join(folder, name))
            header = beside if beside in known else name
            if header in known and posixpath.dirname(header) != folder:
                graph[folder].setdefault(posixpath.dirname(header), f"{file} includes {header}")
    return graph


def main() -> int:
    graph = folder_graph(sys.argv[1:])
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        print("These folders include each other:", file=sys.stderr)
        for included, including in itertools.pairwise(error.args[1]):
            print(f"  {graph[including][included]}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
