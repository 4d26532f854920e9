"""The columns of the table: which driver a process gets, and with which settings."""

import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PEER_PACKAGES = {"intel": "intel-opencl-rt", "pocl": "pocl"}


class SetUpError(Exception):
    pass


class MeasurementError(Exception):
    pass


@dataclass(frozen=True)
class Column:
    name: str
    variables: dict[str, str]
    is_peer: bool = False
    # A command that compiles the kernels to SPIR-V. Without one, the driver gets their source.
    producer: tuple[str, ...] = ()

    def run(self, command: list[str], cache: Path, time_limit: float, stdin: bytes = b"") -> bytes:
        return self.complete(command, cache, time_limit, stdin).stdout

    def complete(
        self, command: list[str], cache: Path, time_limit: float, stdin: bytes = b""
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs a program that sees this driver alone, with its disk caches in `cache`, and must succeed."""
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("OCL_ICD_", "REFCL_"))}
        environment |= {"XDG_CACHE_HOME": str(cache), "PYOPENCL_NO_CACHE": "1", "PYTHONPATH": str(ROOT)}
        # NumPy's idle threads would compete with the driver's.
        environment |= {"OPENBLAS_NUM_THREADS": "1"} | self.variables
        try:
            process = subprocess.run(command, env=environment, input=stdin, capture_output=True, timeout=time_limit)
        except subprocess.TimeoutExpired:
            raise MeasurementError(f"did not finish in {time_limit:g} s") from None
        if process.returncode != 0:
            raise MeasurementError(f"exit status {process.returncode}\n{process.stderr.decode(errors='replace')}")
        return process


def refcl_column(build: Path) -> Column:
    return Column("refcl", {"OCL_ICD_VENDORS": str(build / "vendors")})


def peer_column(name: str, folder: Path) -> Column:
    prefix, package = folder / name, PEER_PACKAGES[name]
    vendors = prefix / "etc/OpenCL/vendors"
    if not any(vendors.glob("*.icd")):
        if not shutil.which("micromamba"):
            raise SetUpError(f"{name} comes from conda-forge: install micromamba, or pass --peers DIR or --no-peers")
        print(f"bench: installing {package} in {prefix}", file=sys.stderr)
        options = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix", str(prefix)]
        if subprocess.run(["micromamba", "create", *options, package], stdout=sys.stderr).returncode != 0:
            raise SetUpError(f"micromamba could not install {package}; --no-peers runs without it")
    variables = {"OCL_ICD_VENDORS": str(vendors)}
    if name == "intel":
        # Without conda-forge's newer libstdc++ it lists no platform.
        variables["LD_LIBRARY_PATH"] = str(prefix / "lib")
    return Column(name, variables, is_peer=True)


def extra_column(words: list[str], known: list[Column]) -> Column:
    """From NAME DRIVER [VARIABLE=VALUE...], where DRIVER is another column's name, an .icd file or a library."""
    if len(words) < 2 or not all("=" in word for word in words[2:]):
        raise SetUpError(f"--column takes NAME DRIVER [VARIABLE=VALUE...], not: {' '.join(words)}")
    name, driver, *settings = words
    base = next((column for column in known if column.name == driver), None)
    if base is None:
        if not Path(driver).is_file():
            raise SetUpError(f"{driver} is neither a file nor one of: {', '.join(column.name for column in known)}")
        base = Column(name, {"OCL_ICD_VENDORS": str(Path(driver).resolve())})
    return replace(base, name=name, variables=base.variables | dict(s.split("=", 1) for s in settings), is_peer=False)


def spirv_column(name: str, command: str, refcl: Column) -> Column:
    try:
        producer = shlex.split(command)
    except ValueError as error:
        raise SetUpError(f"--spirv {name}: {error}") from None
    if not producer or not shutil.which(producer[0]):
        raise SetUpError(f"--spirv {name}: '{command}' does not start with a program")
    return replace(refcl, name=name, producer=tuple(producer))
