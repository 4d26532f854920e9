"""Gets cases from the generator of `refcl fuzz`, through random_kernels.cpp of the build that is under test."""

import json
import os
import subprocess
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from case import Argument, Case, Range

# An option by which a case says that it needs a device with lock step.
LOCK_STEP = "-DLOCK_STEP"


def generator() -> Path:
    """It is in the build whose driver the loader is given, or else in this source's."""
    beside = Path(os.environ.get("OCL_ICD_VENDORS", "/")).parent / "tests/random_kernels"
    return beside if beside.exists() else Path(__file__).resolve().parents[3] / "build/tests/random_kernels"


def argument_of(fields: dict) -> Argument:
    first_bytes = bytes.fromhex(fields.pop("first_bytes"))
    return Argument(**fields, first_bytes=first_bytes, ends_at_page=zlib.crc32(first_bytes) % 4 != 0)


def generate(seed: int) -> Case:
    kernel = json.loads(subprocess.run([generator(), str(seed)], stdout=subprocess.PIPE, check=True).stdout)
    size, local_size, offset = map(tuple, kernel["range"])
    arguments = tuple(map(argument_of, kernel["arguments"]))
    return Case(kernel["text"], kernel["options"], Range(size, local_size or None, offset), arguments, kernel["marked"])


def shrink(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    with subprocess.Popen([generator()], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(json.dumps(case.marked or case.text), file=process.stdin, flush=True)
        for line in process.stdout:
            simpler = replace(case, text=json.loads(line), marked="")
            if fails := still_fails(simpler):
                case = simpler
            print(json.dumps(fails), file=process.stdin, flush=True)
    return case
