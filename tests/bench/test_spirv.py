"""The benchmark's kernels from SPIR-V. Their times are not looked at."""

import os

import pytest
from test_chart import bench

CLANG = "clang-22 --target=spirv64v1.4 -O2 -c -xcl - -o -"


def small_run(producer, *patterns):
    options = ["--build", os.environ["BUILD_FOLDER"], "--no-peers", "--scale", "0.01", "--duration", "0.001"]
    return bench(*patterns, *options, "--spirv", "module", producer)


def test_all_kernels_give_the_same_bits_as_from_source():
    result = small_run(CLANG)
    assert result.returncode == 0, result.stderr.decode()
    assert b"kernels, geometric mean" in result.stdout


@pytest.mark.parametrize(
    ("producer", "message"),
    [
        (f"{CLANG} -ffp-contract=off", "other bits than from source"),
        ("cat", "cat wrote no SPIR-V"),
        ("false", "false failed: exit status 1"),
    ],
)
def test_a_case_fails_with_its_cause(producer, message):
    result = small_run(producer, "gemv")
    assert result.returncode == 1
    assert message in result.stderr.decode()
