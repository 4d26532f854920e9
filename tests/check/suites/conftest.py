import json
import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["BUILD_FOLDER"])

KERNELS = """\
import numpy as np, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
def run(body, items=5):
    memory = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(4, np.int32))
    source = f"kernel void k(global int* a) {{\\nint i = get_global_id(0);\\n{body}\\n}}"
    cl.Program(context, source).build().k(queue, (items,), None, memory).wait()
def read_too_much():
    try:
        cl.enqueue_copy(queue, np.zeros(8), cl.Buffer(context, 0, 4))
    except cl.Error:
        pass
"""


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("an installation")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True, capture_output=True)
    return folder


@pytest.fixture
def check(prefix, tmp_path, monkeypatch):
    """Runs the installed `refcl check` with one stream for both outputs, in a folder that has kernels.py."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYOPENCL_NO_CACHE", "1")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    Path("kernels.py").write_text(KERNELS)

    def run(*words, report="report.jsonl"):
        command = [prefix / "bin/refcl", "check", "--report", report, *words]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        lines = Path(report).read_text().splitlines() if report.endswith(".jsonl") and Path(report).exists() else []
        result.findings = [finding for finding in map(json.loads, lines) if finding["kind"] != "leak"]
        return result

    return run
