"""Files that earlier releases wrote still open, and mean the same. None of them may ever be changed or removed."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
REFCL = Path(os.environ["BUILD_FOLDER"]) / "bin/refcl"


def refcl(*arguments):
    return subprocess.run([REFCL, *arguments], capture_output=True, text=True, timeout=300, check=False)


def application(kernel, binary=FOLDER / "program-1.bin"):
    return "--", sys.executable, "-B", FOLDER / "application.py", binary, kernel


def kept(pattern):
    files = sorted(FOLDER.glob(pattern))
    assert files
    return pytest.mark.parametrize("file", files, ids=lambda file: file.name)


def json_without_comments(text):
    return json.loads("".join(line for line in text.splitlines() if not line.startswith("//")))


@kept("program-*.bin")
def test_a_program_binary_runs(file):
    result = refcl("run", *application("reduce_roots", file))
    assert (result.stdout, result.stderr) == (f"{21 + 4 * (100 + 2 + 3 + 4 + 5)}\n", "")


@kept("profile-*.json")
def test_a_profile_gives_the_device_that_it_describes(file):
    result = refcl("run", "--device", file, "--", REFCL, "profile")
    assert result.stderr == ""
    described, offered = json_without_comments(file.read_text()), json_without_comments(result.stdout)
    del described["format"]
    assert {key: offered[key] for key in described} == described


@kept("suppressions-*.txt")
def test_suppressions_hide_what_they_name(file):
    result = refcl("check", "--strict", "--suppressions", file, *application("scale"))
    assert (result.returncode, result.stdout) == (0, "42\n")


@pytest.mark.parametrize(("name", "status"), [("'scale'", 0), ('"sc*"', 0), ("'other'", 66)])
def test_a_suppression_may_quote_the_name_as_findings_do(name, status, tmp_path):
    (tmp_path / "known").write_text(f"out-of-bounds kernel={name}\n")
    options = "--check", "out-of-bounds", "--suppressions", tmp_path / "known"
    assert refcl("check", *options, *application("scale")).returncode == status


@kept("findings-*.jsonl")
def test_findings_keep_their_fields(file, tmp_path):
    report = tmp_path / "report.jsonl"
    assert refcl("check", "--check", "out-of-bounds", "--report", report, *application("scale")).returncode == 66
    earlier, finding = (json.loads(each.read_text()) for each in (file, report))
    for wording in "message", "notes":
        assert type(finding.pop(wording)) is type(earlier.pop(wording))
    assert earlier.items() <= finding.items()


def test_the_readme_shows_a_real_report():
    report = refcl("check", "--check", "out-of-bounds", *application("scale")).stderr
    assert "out-of-bounds write" in report
    report = re.sub(r"  launched at\n(    .*\n)+", "", report)  # which a program in C does not get
    assert f"```\n{report}```" in (FOLDER.parents[1] / "README.md").read_text()


@kept("trace-*.trace")
def test_a_trace_is_judged_replayed_and_extracted(file, tmp_path):
    """Buffers, images, SVM and a linked program, on a driver that skipped a work-group of command 2."""
    result = refcl("compare", "--report", tmp_path / "report.jsonl", file)
    (finding,) = map(json.loads, (tmp_path / "report.jsonl").read_text().splitlines())
    assert (result.returncode, finding["command"], finding["kind"]) == (66, 2, "driver-differs")
    assert "21 same" in result.stderr
    assert "replayed 22 commands" in refcl("replay", file).stderr
    assert refcl("extract", file, "2", "-o", tmp_path).returncode == 0
