"""Runs the programs of freedoms.cpp, alone or through the `refcl` command."""

import os
import subprocess

FREEDOMS = os.environ["FREEDOMS"]


def run(*command, **settings):
    environment = os.environ | {f"REFCL_{name.upper()}": str(value) for name, value in settings.items()}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)


def refcl(*arguments, **settings):
    return run(os.environ["COMMAND_PATH"], *arguments, **settings)


def passes(name, twin, **settings):
    result = run(FREEDOMS, name, twin, **settings)
    assert result.returncode in (0, 1), result.stderr
    return result.returncode == 0
