"""Runs the built `refcl` command as a user would."""

import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ["BUILD_FOLDER"])
REFCL = BUILD / "bin/refcl"
DRIVER = BUILD / "lib/refcl/librefcl.so"
FAULTY = BUILD / "tests/libfaulty_driver.so"
LIST_PLATFORMS = BUILD / "lib/refcl/refcl-platforms"


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OCL_ICD_", "REFCL_"))}
    return inherited | {name: str(value) for name, value in variables.items()}


def refcl(*arguments, command=REFCL, stdin="", cwd=None, **variables):
    return subprocess.run(
        [command, *arguments],
        env=environment(**variables),
        cwd=cwd,
        input=stdin,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
        check=False,
    )


def assert_refused(result, *words):
    assert result.returncode == 2
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) == 1
    for word in words:
        assert word in result.stderr
