"""What the manual and --help tell a new user to type works: from an installation, without root, in awkward folders."""

import os
import pwd
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

BUILD = Path(os.environ["BUILD_FOLDER"])
ROOT = Path(__file__).parents[2]
HOW_TO_PAGES = [
    *(f"guides/{name}" for name in ("install", "ci", "checking", "comparing", "schedules", "debugging", "coverage")),
    "guides/fuzzing",
    *(f"reference/{name}" for name in ("commands", "profiles", "settings")),
]
# test_packaging.py, .ci/run and tools/try_deb.sh try these, which build or need root.
SETTING_UP = re.compile(r"\./dev |sudo |apt-get |cmake |tar ")
# One small OpenCL program stands in for the reader's own, under each name that the examples give it.
PROGRAMS_ON_PATH = ["APP", "ctest", "gdb", "pytest", "python3"]
PROGRAMS_HERE = ["app", "my-tests", "tests"]
OTHER_DRIVERS = re.compile(r"--driver (nvidia|intel|pocl|/etc/\S+)")


def help_of(*words):
    return subprocess.run([BUILD / "bin/refcl", *words, "--help"], capture_output=True, text=True, check=True).stdout


SUBCOMMANDS = re.findall(r"^  ([a-z]+) ", help_of().partition("Subcommands:")[2].partition("\n\n")[0], re.MULTILINE)


def options_of(subcommand):
    return re.findall(r"^  (?:-\w,)?(--[a-z-]+)", help_of(subcommand), re.MULTILINE)


class User:
    def __init__(self, home):
        self.prefix = home / "a prefix"
        self.folder = home / "my project"
        subprocess.run(["cmake", "--install", BUILD, "--prefix", self.prefix], check=True, capture_output=True)
        program, programs = home / "squares", home / "bin"
        subprocess.run(["clang-22", ROOT / "examples/cmake-project/squares.c", "-lOpenCL", "-o", program], check=True)
        links = {programs / name: program for name in PROGRAMS_ON_PATH}
        links |= {self.folder / name: program for name in PROGRAMS_HERE}
        links |= dict.fromkeys([self.folder / "build", self.folder / "refcl-1", home / ".local/refcl"], self.prefix)
        links[self.prefix / "vendors"] = self.prefix / "etc/OpenCL/vendors"
        for link, target in links.items():
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(target)
        (self.folder / "ci").mkdir()
        for name in "known.supp", "ci/known.supp":
            (self.folder / name).write_text("leak\n")

        self.environment = {
            "HOME": str(home),
            "PATH": f"{self.prefix}/bin:{programs}:/usr/bin:/bin",
            "OCL_ICD_VENDORS": str(self.prefix / "vendors"),
        }
        report = subprocess.run(["clinfo"], env=self.environment, capture_output=True, check=True).stdout
        (self.folder / "bug-report.txt").write_bytes(report)
        self.identity = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for folder in home, self.folder:
                os.chown(folder, nobody.pw_uid, nobody.pw_gid)

    def types(self, line):
        return subprocess.run(
            ["bash", "-c", line],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
            **self.identity,
        )

    def follows(self, lines):
        assert lines
        for line in lines:
            result = self.types(OTHER_DRIVERS.sub("--driver refcl", briefly(line)))
            # refcl stands in for the reader's driver, and has no fault to reduce.
            refusal = "failed with" if "--fail" in line else "its verdict is same" if "refcl reduce" in line else None
            assert result.returncode == 0 or (refusal and refusal in result.stderr), (line, result)


def briefly(line):
    """Other tests run every behaviour case, and many seeds."""
    if "refcl fuzz" in line:
        return re.sub(r" --seeds \S+", "", line).replace("refcl fuzz", "refcl fuzz --seeds 0:1")
    if "refcl conform" not in line or "--list" in line:
        return line
    return re.sub(r" --shard \S+", "", line).replace("refcl conform", "refcl conform --shard 1/100")


@pytest.fixture(scope="module")
def user():
    home = Path(tempfile.mkdtemp(prefix="refcl home "))
    yield User(home)
    shutil.rmtree(home)


@pytest.mark.parametrize("page", ["README", *(f"docs/{name}" for name in HOW_TO_PAGES)])
def test_the_commands_of_a_page_work(user, page):
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / f"{page}.md").read_text(), re.MULTILINE | re.DOTALL)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    user.follows([line for line in lines if not SETTING_UP.match(line)])


def by_process(output):
    """The command's lines after the application's: they are two processes, whose lines may mix in any order."""
    return sorted(output.splitlines(), key=lambda line: line.startswith(("refcl: ", "  ")))


def test_the_first_guide_shows_its_program_and_what_it_really_prints(user):
    guide = (ROOT / "docs/guides/first-bug.md").read_text()
    example = shutil.copytree(ROOT / "examples/first-guide", user.folder / "examples/first-guide")
    kernel = re.findall(r'^ +"(.*)\\n";?$', (example / "evens.c").read_text(), re.MULTILINE)
    assert "\n".join(["```c", *kernel, "```"]) in guide

    steps = re.findall(r"^```sh\n(.*?)^```\n(?:```\n(.*?)^```)?", guide, re.MULTILINE | re.DOTALL)
    assert any("exit status 66" in shown for _, shown in steps)
    for commands, shown in steps:
        lines = [line for line in commands.splitlines() if not SETTING_UP.match(line)]
        result = user.types("\n".join(["exec 2>&1", *lines]))
        assert result.returncode == 0, result
        assert not shown or by_process(result.stdout) == by_process(shown)


@pytest.mark.parametrize("subcommand", ["", *SUBCOMMANDS])
def test_each_help_has_examples_that_work(user, subcommand):
    examples = help_of(*subcommand.split()).partition("Examples:")[2]
    user.follows(re.findall(r"^  (refcl .*?)(?:  .*)?$", examples, re.MULTILINE))


def test_the_manual_page_has_every_subcommand_and_option(user):
    result = user.types("MANWIDTH=200 man --warnings refcl")
    assert result.stderr == ""
    assert len(SUBCOMMANDS) >= 5
    for subcommand in SUBCOMMANDS:
        section = re.search(rf"^   refcl {subcommand}\n(.*?)^ {{0,3}}\S", result.stdout, re.MULTILINE | re.DOTALL)[1]
        assert set(options_of(subcommand)) - {"--help"} <= set(re.findall(r"--[a-z-]+", section))
    assert "--threads N, REFCL_THREADS" in result.stdout


def test_the_installed_pages_link_only_to_what_is_installed(user):
    pages = list((user.prefix / "share/doc/refcl").rglob("*.md"))
    assert pages
    for page in pages:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
        for target in re.findall(r"\]\(([^):#]+)[)#]", prose):
            assert (page.parent / target).exists(), (page.name, target)


def completions(user, *words):
    quoted = [f"'{word}'" for word in ("refcl", *words)]
    result = user.types(
        f"source '{user.prefix}/share/bash-completion/completions/refcl'; COMP_WORDS=({' '.join(quoted)}); "
        f'COMP_CWORD={len(words)}; _refcl refcl {quoted[-1]} {quoted[-2]}; echo "${{COMPREPLY[@]}}"'
    )
    assert result.stderr == ""
    return set(result.stdout.split())


def test_completion_offers_subcommands_options_values_and_programs(user):
    assert completions(user, "") == {*SUBCOMMANDS, "--help", "--version"}
    for subcommand in SUBCOMMANDS:
        assert completions(user, subcommand, "--") == set(options_of(subcommand))
    assert completions(user, "run", "--log", "") == {"errors", "calls"}
    assert completions(user, "run", "--device", "=", "g") == {"gpu"}
    assert completions(user, "check", "--check", "a") == {"all", "access-flags", "aliasing", "api-error"}
    assert completions(user, "check", "--report", "") == set()
    assert completions(user, "run", "--", "AP") == {"APP"}
    assert completions(user, "run", "--", "APP", "--") == set()
