"""Runs an application of the corpus under `refcl check`."""

import json
import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ["BUILD_FOLDER"])
REFCL = BUILD / "bin/refcl"
APPLICATION = BUILD / "tests/check_corpus"
FOLDER = Path(__file__).resolve().parent


def refcl(*arguments, cwd=None):
    return subprocess.run(
        [REFCL, *map(str, arguments)],
        env={name: value for name, value in os.environ.items() if not name.startswith("REFCL_")},
        cwd=cwd,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
        check=False,
    )


def check(folder, *words, options=()):
    """The finished process, with its report as `findings`."""
    report = folder / "report.jsonl"
    result = refcl("check", "--report", report, "--threads", 2, *options, "--", APPLICATION, *words)
    result.findings = [json.loads(line) for line in report.read_bytes().splitlines()]
    return result
