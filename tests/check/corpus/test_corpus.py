"""Each bug is found where its comments say, with nothing else, and no twin has any finding."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest
from checking import FOLDER, check


class Mark(NamedTuple):
    severity: str
    kind: str
    kernel: str | None
    file: str
    line: int


def read_pairs(path):
    """Each pair's marks. One inside a raw string counts its line from the start of that kernel source."""
    pairs = {}
    source_start = None
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if start := re.match(r"PAIR\((\w+)\)", line):
            marks = pairs[start[1]] = []
        if 'R"(' in line:
            source_start = number
        if ')"' in line:
            source_start = None
        if mark := re.search(r"// (error|warning): ([a-z-]+)(?: in (\w+))?$", line):
            place = ("<source>", number - source_start + 1) if source_start else (path.name, number)
            marks.append(Mark(*mark.groups(), *place))
    return pairs


def pairs_in(folder):
    return {name: marks for path in sorted((FOLDER / folder).glob("*.cpp")) for name, marks in read_pairs(path).items()}


HOST_PAIRS = pairs_in("host")
PAIRS = HOST_PAIRS | pairs_in("kernels")
RUNS = [(name, path) for name in PAIRS for path in ("cpu", "screened")]
RUNS += [(name, "gpu") for name in HOST_PAIRS if "fine_grained" not in name]


@pytest.fixture
def device(path, monkeypatch):
    """These launches are too small to be screened unless that is forced."""
    if path == "screened":
        monkeypatch.setenv("_REFCL_LANES", "3")
    return "gpu" if path == "gpu" else "cpu"


def marks_at(finding, places):
    what = finding["severity"], finding["kind"], finding.get("kernel")
    return {Mark(*what, Path(place["file"]).name, place["line"]) for place in places if "line" in place}


def frames(finding):
    return [frame for note in finding["notes"] for frame in note.get("stack", [])]


def test_the_corpus_has_every_kind():
    assert len(PAIRS) >= 60
    assert len({mark.kind for marks in PAIRS.values() for mark in marks}) == 18
    assert all(PAIRS.values())


@pytest.mark.parametrize(("name", "path"), RUNS)
def test_bug_is_found(tmp_path, name, device):
    result = check(tmp_path, name, "bug", options=["--device", device])
    expected = set(PAIRS[name])
    mentioned = set()
    for finding in result.findings:
        assert expected & marks_at(finding, [finding] if "line" in finding else frames(finding)), result.stderr
        mentioned |= marks_at(finding, [finding, *finding["notes"], *frames(finding)])
    assert expected <= mentioned, result.stderr
    assert result.returncode == (66 if any(mark.severity == "error" for mark in expected) else 0)
    assert re.fullmatch(r"refcl: found \d+ errors? and \d+ warnings?", result.stderr.splitlines()[-1]), "it must go on"


@pytest.mark.parametrize(("name", "path"), RUNS)
def test_twin_is_clean(tmp_path, name, device):
    result = check(tmp_path, name, "twin", options=["--strict", "--device", device])
    assert (result.returncode, result.stderr) == (0, "refcl: found 0 errors and 0 warnings\n"), result.stderr


@pytest.mark.parametrize("seed", range(20))
def test_order_in_a_random_graph_is_exact(tmp_path, seed):
    assert check(tmp_path, "random_graph", "twin", seed, options=["--strict"]).returncode == 0
    found = check(tmp_path, "random_graph", "bug", seed).findings
    assert [(finding["kind"], finding["severity"]) for finding in found] == [("command-race", "error")]
