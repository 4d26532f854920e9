"""Most of these programs succeed without a driver, by skipping or by using the host. The driver's log tells."""

import atexit
import os
import subprocess
import tempfile

import pytest

LAUNCH = "refcl: clEnqueueNDRangeKernel returned CL_SUCCESS"

# Set before any test loads the driver. The empty cache keeps an earlier build's program binaries away.
cache = tempfile.TemporaryDirectory()
os.environ |= {"REFCL_LOG": "calls", "XDG_CACHE_HOME": cache.name, "OPENBLAS_NUM_THREADS": "1"}


def pytest_unconfigure():
    # What the modules release at exit would be logged after the report.
    atexit.register(os.dup2, os.open(os.devnull, os.O_WRONLY), 2)


def without_successes(log):
    return "\n".join([line for line in log.splitlines() if not line.endswith("returned CL_SUCCESS")][-30:])


@pytest.fixture
def launches_kernels(capfd):
    """Fails a test during which this process launches no kernel on refcl."""
    yield
    log = capfd.readouterr().err
    if LAUNCH not in log:
        pytest.fail(f"no kernel ran on refcl\n{without_successes(log)}")


@pytest.fixture
def run_on_refcl(tmp_path):
    """Runs a program that must succeed and make the named call on refcl. Returns its standard output."""

    def run(*command, call=LAUNCH, **variables):
        result = subprocess.run(command, env=os.environ | variables, cwd=tmp_path, capture_output=True, timeout=600)
        log = result.stderr.decode(errors="replace")
        if result.returncode != 0:
            output = result.stdout[-3000:].decode(errors="replace")
            pytest.fail(f"exit status {result.returncode}\n{output}\n{without_successes(log)}")
        if call not in log:
            pytest.fail(f"'{call}' is not in the log\n{without_successes(log)}")
        return result.stdout

    return run
