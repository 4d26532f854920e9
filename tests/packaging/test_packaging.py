"""Each way to install refcl gives a driver that works away from the build folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

BUILD = Path(os.environ["BUILD_FOLDER"])
EXAMPLES = Path(__file__).parents[2] / "examples"
SYSTEM_LIBRARIES = {"ld-linux-x86-64", "libc", "libm", "libgcc_s", "libstdc++", "libOpenCL"}
BUNDLED_LIBRARIES = {"librefcl-tbb", "libsleef"}
LICENSES = {"llvm", "onetbb", "sleef", "fmt", "cli11", "nlohmann-json", "xxhash", "zstd", "zlib", "libpng"}


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "OCL_ICD_VENDORS"} | variables
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def run_demo(prefix):
    """Runs the installed demo through the installed command. Returns the file of each library that was loaded."""
    picture = prefix / "demo.png"
    result = run(prefix / "bin/refcl", "run", "--", prefix / "bin/refcl-demo", picture, LD_DEBUG="libs")
    assert "pixels match" in result.stdout
    assert picture.read_bytes().startswith(b"\x89PNG")
    files = map(Path, re.findall(r"calling init: (.+)", result.stderr))
    return {file.name.partition(".")[0]: file.resolve() for file in files}


def libraries_in(prefix, loaded):
    return {name for name, file in loaded.items() if file.is_relative_to(prefix)}


def make_package(generator, folder, pattern):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    (package,) = folder.glob(pattern)
    return package


def assert_complete(prefix):
    documents = prefix / "share/doc/refcl"
    assert {file.stem for file in (documents / "licenses").iterdir() if file.stat().st_size} >= LICENSES
    assert (documents / "NOTICE").is_file()
    assert (documents / "LICENSE").is_file()

    loaded = run_demo(prefix)
    assert libraries_in(prefix, loaded) >= {"librefcl", "librefcl-workers", "librefcl-compiler", "librefcl-tbb"}
    for binary in [*prefix.glob("bin/*"), *prefix.glob("lib/refcl/*")]:
        dynamic_section = run("readelf", "--dynamic", binary).stdout
        needed = set(re.findall(r"\(NEEDED\).*\[(.+?)\.so", dynamic_section))
        assert needed <= SYSTEM_LIBRARIES | BUNDLED_LIBRARIES, binary
        assert str(BUILD) not in dynamic_section, binary
    return loaded


def test_an_installation_can_be_registered_and_moved(tmp_path):
    prefix = tmp_path / "first place"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    vendors = prefix / "etc/OpenCL/vendors"
    assert (vendors / "refcl.icd").read_text() == f"{prefix}/lib/refcl/librefcl.so\n"
    assert "refcl" in run("clinfo", "--list", OCL_ICD_VENDORS=str(vendors)).stdout
    assert_complete(prefix.rename(tmp_path / "second place"))


def test_the_example_projects_pass_against_an_installation(tmp_path):
    prefix, folder = tmp_path / "a prefix", tmp_path / "build"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    run(
        "cmake",
        "-S",
        EXAMPLES / "cmake-project",
        "-B",
        folder,
        "-GNinja",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        CC="clang-22",
    )
    run("cmake", "--build", folder)
    assert "0 tests failed out of 3" in run("ctest", "--test-dir", folder, "--output-on-failure").stdout
    pytest_command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", EXAMPLES / "pytest-project"]
    result = run(prefix / "bin/refcl", "check", "--device", "gpu", "--", *pytest_command, PYOPENCL_NO_CACHE="1")
    assert "3 passed" in result.stdout


def test_the_tarball_uses_its_own_onetbb_and_sleef(tmp_path):
    tarball = make_package("TGZ", tmp_path, "*.tar.gz")
    run("tar", "-xf", tarball, "-C", tmp_path)
    prefix = tmp_path / tarball.name.removesuffix(".tar.gz")
    assert libraries_in(prefix, assert_complete(prefix)) >= BUNDLED_LIBRARIES


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    return make_package("DEB", tmp_path_factory.mktemp("deb"), "*.deb")


def test_the_deb_registers_the_driver_that_it_holds(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path)
    assert (tmp_path / "etc/OpenCL/vendors/refcl.icd").read_text() == "/usr/lib/refcl/librefcl.so\n"
    assert not (tmp_path / "usr/etc").exists()
    assert "libsleef" not in libraries_in(tmp_path, assert_complete(tmp_path / "usr"))


def test_valgrind_finds_nothing_of_the_stripped_driver(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path)
    prefix, application = tmp_path / "usr", tmp_path / "application"
    run("gcc", "-g", Path(__file__).parents[1] / "guest/application.c", "-o", application, "-lOpenCL")
    options = ["--quiet", "--leak-check=full", f"--suppressions={prefix}/share/refcl/valgrind.supp"]
    assert run(prefix / "bin/refcl", "run", "--", "valgrind", *options, application, "work").stderr == ""


def test_the_deb_depends_on_the_loader_and_sleef_but_not_llvm(deb):
    depends = run("dpkg-deb", "--field", deb, "Depends").stdout
    assert {entry.split()[0] for entry in depends.split(",")} == {
        "libc6",
        "libgcc-s1",
        "libstdc++6",
        "ocl-icd-libopencl1",
        "libsleef3",
    }
