"""The kernels in cases/ give exactly the findings that their comments name, at those lines.

A comment is `// KIND[ warning][, KIND...][ in KERNEL, ...][: TEXT]`. The finding belongs to the kernel around the
comment unless others are named, and its words include TEXT.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
FILES = {
    "out-of-bounds": "bounds.cl",
    "misaligned": "alignment_and_flags.cl",
    "access-flags": "alignment_and_flags.cl",
    "data-race": "races.cl",
    "barrier-divergence": "divergence.cl",
    "uninitialized": "initialization.cl",
    "undefined-result": "undefined_results.cl",
    "image-misuse": "images.cl",
    "invalid-argument": "collectives.cl",
    "unfinished-copy": "collectives.cl",
    "aliasing": "aliasing.cl",
}
KIND = f"(?:{'|'.join(FILES)})(?: warning)?"
COMMENT = re.compile(rf"// ({KIND}(?:, {KIND})*)(?: in ([\w, ]+))?(?:: (.*))?$")


def read_expectations(path):
    """By (kernel, kind, severity, line number): the line, and the text to look for."""
    expected = {}
    kernel = None
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if included := re.match(r'#include "(.*)"', line):
            expected |= read_expectations(path.parent / included[1])
        if start := re.match(r"kernel void (\w+)", line):
            kernel = start[1]
        if comment := COMMENT.search(line):
            for kind in comment[1].split(", "):
                name, _, severity = kind.partition(" ")
                for owner in (comment[2] or kernel).split(", "):
                    expected[owner, name, severity or "error", number] = (line.strip(), comment[3] or "")
    return expected


def strings_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [string for part in value for string in strings_in(part)]
    return [value] if isinstance(value, str) else []


def findings_of(script, arguments, kinds, report):
    report.touch()
    settings = {"REFCL_CHECK": ",".join(kinds), "REFCL_REPORT": str(report), "PYOPENCL_NO_CACHE": "1"}
    command = [sys.executable, HERE / script, *arguments]
    run = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stderr[-3000:]
    assert not run.stdout, "these kernels gave wrong results"
    return [json.loads(line) for line in report.read_text().splitlines()]


def check(path, kinds, report):
    found = {}
    for finding in findings_of("launch_cases.py", [path], kinds, report):
        key = finding["kernel"], finding["kind"], finding["severity"], finding["line"]
        found.setdefault(key, []).extend(string.strip() for string in strings_in(finding))
    expected = {key: value for key, value in read_expectations(path).items() if key[1] in kinds}
    assert expected
    assert set(found) == set(expected)
    for key, (line, text) in expected.items():
        assert line in found[key], key
        assert text in "\n".join(string for string in found[key] if "//" not in string), key


@pytest.fixture(params=["exact", "screened"])
def either_path(request, monkeypatch):
    """These launches are too small to be screened unless that is forced."""
    if request.param == "screened":
        monkeypatch.setenv("_REFCL_LANES", "3")


@pytest.mark.parametrize("name", sorted(set(FILES.values())))
def test_all_kinds_together(name, tmp_path, either_path):
    check(HERE / "cases" / name, list(FILES), tmp_path / "report.jsonl")


def test_the_sub_group_extensions(tmp_path, either_path):
    check(HERE / "cases" / "sub_groups.cl", list(FILES), tmp_path / "report.jsonl")


def test_a_race_that_only_lock_step_prevents_is_a_warning(tmp_path, monkeypatch, either_path):
    profile = tmp_path / "card.json"
    profile.write_text('{"lock_step": true}')
    monkeypatch.setenv("REFCL_DEVICE", str(profile))
    check(HERE / "cases" / "lock_step.cl", ["data-race"], tmp_path / "report.jsonl")


@pytest.mark.parametrize("kind", FILES)
def test_each_kind_alone(kind, tmp_path, either_path):
    check(HERE / "cases" / FILES[kind], [kind], tmp_path / "report.jsonl")


@pytest.mark.parametrize("lanes", ["8", "64"])
def test_vector_code_finds_the_same_bad_accesses_as_often(lanes, tmp_path, monkeypatch):
    def counts(report):
        findings = findings_of("launch_cases.py", [HERE / "cases" / "bounds.cl"], ["out-of-bounds"], tmp_path / report)
        return sorted((finding["kernel"], finding["line"], finding["count"]) for finding in findings)

    scalar = counts("scalar.jsonl")
    monkeypatch.setenv("_REFCL_LANES", lanes)
    assert counts("vector.jsonl") == scalar


@pytest.mark.parametrize("kinds", [list(FILES), ["misaligned"], ["out-of-bounds"]], ids=["all", "alignment", "bounds"])
def test_checks_change_no_result(kinds, tmp_path, either_path):
    findings = findings_of("launch_cases.py", [HERE / "cases" / "defined_results.cl"], kinds, tmp_path / "report.jsonl")
    assert {finding["kind"] for finding in findings} == {"undefined-result", "aliasing"} & set(kinds)


def test_findings_do_not_depend_on_the_order_of_work_items(tmp_path, monkeypatch):
    monkeypatch.setenv("REFCL_SCHEDULE", "random:10")  # this seed keeps the sub-group size, which the cases count on
    check(HERE / "cases" / "races.cl", ["data-race"], tmp_path / "report.jsonl")


def test_a_line_is_quoted_behind_a_line_directive(tmp_path):
    source = tmp_path / "joined.cl"
    source.write_text('\n#line 40 "part.cl"\nkernel void joined(global int* out) {\n  out[64] = 1;\n}\n')
    (finding,) = findings_of("launch_cases.py", [source], ["out-of-bounds"], tmp_path / "report.jsonl")
    assert (finding["file"], finding["line"], finding["source"]) == ("part.cl", 41, "out[64] = 1;")
    assert finding["count"] == 64


@pytest.mark.parametrize(("scenario", "kind"), [("initialization", "uninitialized"), ("footprints", "command-race")])
def test_single_bytes_count_across_commands(scenario, kind, tmp_path, either_path):
    assert not findings_of("commands.py", [scenario, "2"], [kind], tmp_path / "right.jsonl")
    wrong = findings_of("commands.py", [scenario, "1"], [kind], tmp_path / "wrong.jsonl")
    assert [finding["kind"] for finding in wrong] == [kind]
