"""Parts of the other tests pass under `refcl check`, with exactly the errors in docs/results/applications.md."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

REFCL = Path(os.environ["BUILD_FOLDER"]) / "bin" / "refcl"
FOUND_ERRORS = 66

# The tests of each program, and the kernel and kind of its errors.
PARTS = {
    "clblast": (["test_routine[dot]", "test_routine[ger]"], set()),
    "ffmpeg": (
        ["test_matches_its_software_twin[sobel]", "test_tonemap_keeps_a_ramp_gray_and_rising"],
        {("tonemap", "uninitialized"), ("tonemap", "data-race")},
    ),
    "opencv": (
        [
            *(f"test_matches_the_host[{name}]" for name in ("sum", "gaussian_blur", "to_lab", "canny")),
            "test_tracking_through_images_finds_the_shift",
        ],
        {("BGR2Lab", "out-of-bounds"), ("stage2_hysteresis", "data-race"), ("lkSparse", "data-race")},
    ),
    "pyopencl": (
        ["test_slices_and_gathers", "test_shared_virtual_memory", "test_segmented_scan"],
        {("scan_lev1", "data-race"), ("scan_lev2", "uninitialized")},
    ),
}


@pytest.mark.parametrize("program", PARTS)
def test_gives_right_results_and_the_known_errors(program, tmp_path):
    tests, known = PARTS[program]
    file = Path(__file__).with_name(f"test_{program}.py")
    report = tmp_path / "report.jsonl"
    # The plugin would fail the tests that have those errors, and here their results are what counts.
    application = [sys.executable, "-B", "-m", "pytest", "-p", "no:refcl", *(f"{file}::{test}" for test in tests)]
    run = subprocess.run(
        [REFCL, "check", "--report", report, "--", *application], capture_output=True, text=True, timeout=600
    )
    assert f"{len(tests)} passed" in run.stdout, run.stdout[-3000:]
    findings = [json.loads(line) for line in report.read_text().splitlines()]
    assert {(found.get("kernel"), found["kind"]) for found in findings if found["severity"] == "error"} == known
    assert run.returncode == (FOUND_ERRORS if known else 0)
