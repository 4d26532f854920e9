"""Under each card's profile, CLBlast and OpenCV choose that vendor's kernels and tuning."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.parametrize("card", ["nvidia", "amd", "intel", "adreno", "mali"])


@pytest.mark.parametrize("routine", ["dot", "gemv"])
def test_clblast(run_on_refcl, card, routine):
    output = run_on_refcl(f"clblast_test_x{routine}", "-q", REFCL_DEVICE=card).decode()
    passed, failed = (list(map(int, re.findall(rf"(\d+) test\(s\) {word}", output))) for word in ("passed", "failed"))
    assert passed[0] > 0 and not any(failed)


def test_opencv(card):
    chosen = "sum or gemm or blur or sobel or resize or integral or tracking"
    command = [sys.executable, "-B", "-m", "pytest", Path(__file__).with_name("test_opencv.py"), "-k", chosen]
    result = subprocess.run(command, env=os.environ | {"REFCL_DEVICE": card}, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:]
