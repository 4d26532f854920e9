"""A user's project, and refcl installed and stripped as in a package."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

# What each application of these tests starts with.
PRELUDE = """
import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)

def build(source, options=""):
    return cl.Program(context, source).build(options)

def launch(kernel, size=4, local=None, *more, length=None):
    '''The first argument is a buffer of ints, which start as 0, 1, 2...'''
    data = np.arange(length or size, dtype=np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
    kernel(queue, (size,), local and (local,), buffer, *more)
    cl.enqueue_copy(queue, data, buffer)
    return data.tolist()
"""


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "a prefix"
    command = ["cmake", "--install", os.environ["BUILD_FOLDER"], "--prefix", folder, "--strip"]
    subprocess.run(command, check=True, capture_output=True)
    return folder


class Project:
    def __init__(self, prefix, home):
        self.prefix = prefix
        self.folder = home / "my project"
        self.folder.mkdir()
        (home / "tmp").mkdir()
        self.environment = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "PATH": f"{prefix}/bin:/usr/bin:/bin",
            "OCL_ICD_VENDORS": str(prefix / "etc/OpenCL/vendors"),
            "PYOPENCL_NO_CACHE": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def application(self, code, name="app.py", **strings):
        """Returns the words that run it. Each of the strings becomes a variable of the code."""
        variables = "".join(f"{variable} = {text!r}\n" for variable, text in strings.items())
        return [sys.executable, self.write(name, PRELUDE + variables + textwrap.dedent(code)).name]

    def run(self, *words, status=0, **variables):
        result = subprocess.run(
            words,
            cwd=self.folder,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
            check=False,
        )
        assert result.returncode == status, result.stdout
        return result.stdout

    def places_of_findings(self, application, *options):
        """The file, line and quoted text of each access out of bounds."""
        words = ["--check", "out-of-bounds", "--report", "report.jsonl", *options, "--", *application]
        self.run("refcl", "check", *words, status=66)
        findings = map(json.loads, (self.folder / "report.jsonl").read_text().splitlines())
        return [(Path(finding["file"]), finding["line"], finding["source"].strip()) for finding in findings]


@pytest.fixture
def project(prefix, tmp_path):
    return Project(prefix, tmp_path)
