"""The machine's limit for the cases that memory or arithmetic bounds, as limits.cpp measures it."""

import subprocess
from pathlib import Path

import numpy as np

from bench.workload import Workload

# Each reads or writes every array once.
MEMORY_BOUND = {
    *("streaming/saxpy", "streaming/triad", "streaming/grayscale", "matrices/transpose", "cooperative/reduce"),
    *("cooperative/dot_product", "stencils/jacobi", "numerical/gemv", "numerical/heat3d", "solvers/smooth"),
    *("solvers/sweep_rows", "solvers/row_products", "processing/rms_norm", "clblast/sgemv", "clblast/sdot"),
}
# Each multiplies two square matrices.
COMPUTE_BOUND = {
    *("matrices/matmul_naive", "matrices/matmul_tiled", "numerical/gemm_blocked", "solvers/product_in_place"),
    *("solvers/gram_matrix", "clblast/sgemm"),
}


def least_time(program: Path, duration: float, name: str, workload: Workload) -> float:
    if name in COMPUTE_BOUND:
        work = ["fma", str(len(workload.expected) ** 3)]
    else:
        arguments = [argument for launch in workload.launches for argument in launch.arguments]
        sizes = {id(argument): argument.nbytes for argument in arguments if isinstance(argument, np.ndarray)}
        work = ["copy", str(sum(sizes.values()))]
    return float(subprocess.check_output([str(program), *work, str(duration)]))
