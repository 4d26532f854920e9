"""The chart that the benchmark draws from saved values."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest


def bench(*arguments):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    return subprocess.run([sys.executable, "-B", "-P", "-m", "bench", *arguments], env=environment, capture_output=True)


def test_a_row_shows_the_mean_ratio_to_the_better_peer_unless_a_case_failed(tmp_path):
    results = {
        "streaming/saxpy": [1, 2, 5],
        "streaming/triad": [1, 9, 8],
        "clblast/sgemm": [1, 2, 2],
        "clblast/sdot": [None, 1, 1],
        "memory/peak": [4, 1, None],
    }
    (tmp_path / "run.json").write_text(json.dumps({"columns": ["refcl", "intel", "pocl"], "results": results}))
    assert bench("--load", tmp_path / "run.json", "--chart", tmp_path / "chart.svg").returncode == 1

    words = [
        text.text.rstrip("\N{MULTIPLICATION SIGN}")
        for text in ElementTree.parse(tmp_path / "chart.svg").findall("{*}text")
    ]
    assert [words[words.index(label) + 1] for label in ("streaming", "CLBlast", "peak")] == ["4.00", "failed", "0.25"]


@pytest.mark.parametrize("text", ["", "[]", '{"columns": ["refcl"], "results": {"memory/peak": [1, 2]}}'])
def test_another_file_is_refused(tmp_path, text):
    (tmp_path / "run.json").write_text(text)
    process = bench("--load", tmp_path / "run.json")
    assert (process.returncode, process.stdout) == (2, b"")
    assert b"is not a file that --json has saved" in process.stderr
