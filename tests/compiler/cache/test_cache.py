"""The cache between processes: it spares a second run all compiling, and never changes what a run does."""

import os
import random
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pytest

PROGRAM = os.environ["BUILD_AND_RUN"]
BUILD = Path(os.environ["BUILD_FOLDER"])


def kernel(value, before=""):
    return f"{before}\nkernel void k(global int* p) {{ *p = {value}; }}"


class Runner:
    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "the cache"

    def environment(self, **variables):
        merged = os.environ | {"REFCL_CACHE": self.cache} | variables
        return {name: str(value) for name, value in merged.items() if value is not None}

    def process(self, source, options="", *header, cwd=".", preexec_fn=None, **variables):
        return subprocess.run(
            [PROGRAM, source, options, *header],
            env=self.environment(**variables),
            cwd=self.folder / cwd,
            preexec_fn=preexec_fn,
            capture_output=True,
            text=True,
            check=True,
            timeout=300,
        )

    def output(self, *arguments, **keywords):
        result = self.process(*arguments, **keywords)
        assert result.stderr == ""
        return result.stdout

    def __call__(self, *arguments, **keywords):
        return self.output(*arguments, **keywords).splitlines()[0]

    def entries(self):
        """Whatever is compiled is written, so equal entries before and after a run mean that it compiled nothing."""
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in self.cache.glob("*/" + "?" * 32)}

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        os.utime(path, (0, 0))


@pytest.fixture
def run(tmp_path):
    return Runner(tmp_path)


@pytest.mark.parametrize("header", [(), ("",)], ids=["built", "compiled and linked"])
def test_a_second_run_compiles_nothing_and_has_the_same_log(run, header):
    run.write("a.h", "global int counter = 41;\n#warning from a file\n")
    arguments = kernel("++counter", '#include "a.h"'), "-cl-std=CL3.0", *header
    cold = run.output(*arguments)
    entries = run.entries()
    assert cold.startswith("42\n") and "a.h:2:2: warning: from a file" in cold
    assert len(entries) == 3 + len(header)
    assert run.output(*arguments) == cold
    assert run.entries() == entries


def test_the_checker_says_the_same_of_a_kernel_from_the_cache(run):
    source = "kernel void k(global int* p) { local int l[2]; l[*p + 2] = 1;\np[1] = 5; }"
    cold = run.process(source, REFCL_CHECK="all").stderr
    entries = run.entries()
    assert cold.count("error: out-of-bounds write") == 2
    assert run.process(source, REFCL_CHECK="all").stderr == cold
    assert run.entries() == entries


def test_source_options_and_embedded_headers_are_in_the_key(run):
    assert [run(kernel(n)) for n in "12"] == ["1", "2"]
    assert [run(kernel("N"), f"-DN={n}") for n in "12"] == ["1", "2"]
    assert [run(kernel("N", '#include "embedded.h"'), "", f"#define N {n}") for n in "12"] == ["1", "2"]


@pytest.mark.parametrize("setting", ["REFCL_CHECK=misaligned", "REFCL_TARGET=x86-64-v2", "REFCL_DEVICE=gpu"])
def test_code_is_not_shared_between_settings_that_change_it(run, setting):
    run(kernel(1))
    assert run(kernel(1), **dict([setting.split("=")])) == "1"
    assert len(run.entries()) == 4


def test_another_build_of_refcl_shares_nothing(run):
    other = shutil.copytree(BUILD / "lib/refcl", run.folder / "other", ignore=shutil.ignore_patterns("refcl-*"))
    run(kernel(1))
    assert run(kernel(1), OCL_ICD_VENDORS=other / "librefcl.so") == "1"
    assert len(run.entries()) == 2
    with (other / "librefcl-compiler.so").open("r+b") as library:
        library.seek(library.read(4096).index(b"\3\0\0\0GNU\0") + 8)
        library.write(b"build id")
    assert run(kernel(1), OCL_ICD_VENDORS=other / "librefcl.so") == "1"
    assert len(run.entries()) == 4
    shutil.rmtree(other)


def test_a_changed_file_is_noticed_though_its_size_and_time_are_the_same(run):
    run.write("a.h", '#include "b.h"')
    for value in "12":
        run.write("b.h", f"#define N {value}")
        assert run(kernel("N", '#include "a.h"')) == value
    (run.folder / "b.h").unlink()
    assert run(kernel("N", '#include "a.h"')) == "failed"


def test_a_file_that_appears_earlier_on_the_path_is_noticed(run):
    for value, folder in enumerate(["late", "early", "."]):
        run.write(f"{folder}/a.h", f"#define N {value}")
        assert run(kernel("N", "#include <a.h>"), "-I early -I late") == str(value)


def test_has_include_is_asked_again(run):
    source = kernel("N", '#if __has_include("a.h")\n#define N 1\n#else\n#define N 0\n#endif')
    assert run(source) == "0"
    run.write("a.h", "")
    assert run(source) == "1"


def test_an_embedded_file_is_read_again(run):
    for letter in "ab":
        run.write("data", letter)
        assert run(kernel('\n#embed "data"\n')) == str(ord(letter))


def test_relative_paths_follow_the_working_folder(run):
    for value in "12":
        run.write(f"{value}/a.h", f"#define N {value}")
        assert run(kernel("N", '#include "a.h"'), cwd=value) == value
    run(kernel(3), cwd="1")
    entries = run.entries()
    assert run(kernel(3), cwd="2") == "3"
    assert run.entries() == entries


def test_two_files_that_become_one_are_noticed(run):
    for name in "a.h", "b.h":
        run.write(name, "#pragma once\n+1")
    source = kernel('\n#include "a.h"\n#include "b.h"\n')
    assert run(source) == "2"
    (run.folder / "b.h").unlink()
    (run.folder / "b.h").symlink_to("a.h")
    assert run(source) == "1"


@pytest.mark.parametrize("macro", ["__DATE__", "__TIME__", "__TIMESTAMP__"])
def test_a_program_that_reads_the_clock_is_compiled_each_time(run, macro):
    source = "kernel void k(global uint* p) { for (constant char* c = WHEN; *c; ++c) *p = *p * 131 + *c; }"
    # The two zones are 26 hours apart.
    assert len({run(source, f"-DWHEN={macro}", TZ=zone) for zone in ("EAST-14", "WEST+12")}) == 2


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-1], lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:]],
    ids=["empty", "short", "flipped"],
)
def test_damaged_entries_are_rebuilt(run, damage):
    run(kernel(7))
    sound = {path: path.read_bytes() for path in run.entries()}
    for path, data in sound.items():
        path.write_bytes(damage(data))
    assert run(kernel(7)) == "7"
    assert {path: path.read_bytes() for path in run.entries()} == sound


def test_the_default_folder_follows_xdg_and_home(run):
    home, xdg = run.folder / "home", run.folder / "xdg"
    home.mkdir()
    run(kernel(1), REFCL_CACHE="off", XDG_CACHE_HOME=xdg, HOME=home)
    for nowhere in None, "", run.folder / "missing":
        run(kernel(1), REFCL_CACHE=None, XDG_CACHE_HOME=None, HOME=nowhere)
    assert list(run.folder.rglob("*")) == [home]
    run(kernel(1), REFCL_CACHE="", XDG_CACHE_HOME=xdg, HOME=home)
    assert (xdg / "refcl").is_dir() and not (home / ".cache").exists()
    run(kernel(1), REFCL_CACHE=None, XDG_CACHE_HOME="relative", HOME=home)
    assert (home / ".cache/refcl").is_dir()


def test_a_folder_that_cannot_be_made_only_costs_time(run):
    run.write("file", "")
    assert run(kernel(1), REFCL_CACHE=run.folder / "file/cache") == "1"


@pytest.mark.parametrize("room", [0, 100])
def test_a_disk_without_room_only_costs_time(run, room):
    assert run(kernel(1), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))) == "1"
    assert [path.name for path in run.cache.glob("*/*")] == ["tally"]


def test_processes_that_share_it_and_are_killed_leave_it_sound(run):
    chance = random.Random(1)
    values = [str(number % 4) for number in range(16)]
    start = time.monotonic()
    run(kernel("-1"))
    whole_run = time.monotonic() - start

    processes = [
        subprocess.Popen([PROGRAM, kernel(value), ""], env=run.environment(), stdout=subprocess.PIPE, text=True)
        for value in values
    ]
    for victim in chance.sample(processes, 12):
        time.sleep(chance.uniform(0, whole_run))
        victim.kill()
    for process, value in zip(processes, values, strict=True):
        assert process.communicate()[0] == f"{value}\n" or process.returncode == -9
    assert [run(kernel(value)) for value in values[:4]] == values[:4]
