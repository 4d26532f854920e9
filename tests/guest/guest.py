"""Builds the scenarios of application.c, and runs `refcl` on them."""

import json
import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ["BUILD_FOLDER"])
REFCL = BUILD / "bin/refcl"


def compiled(output, compiler="gcc", *options):
    source = Path(__file__).with_name("application.c")
    subprocess.run([compiler, "-g", "-Wall", "-Werror", *options, source, "-o", output, "-lOpenCL"], check=True)
    return output


def run(*words, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(words, env=environment, capture_output=True, text=True, timeout=600, check=False)


def refcl(*words, **variables):
    return run(REFCL, *words, **variables)


def findings_in(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]
