"""An ordinary build of refcl is silent under the application's sanitizer, which still finds the application's bugs."""

import functools

import pytest
from guest import BUILD, compiled, refcl

COMPILERS = ["gcc", "clang-22"]
VALGRIND = ["valgrind", "--quiet", "--error-exitcode=9", "--leak-check=full"]


@pytest.fixture(scope="session")
def sanitized(tmp_path_factory):
    @functools.cache
    def build(compiler, sanitizer):
        return compiled(tmp_path_factory.mktemp(sanitizer) / "application", compiler, f"-fsanitize={sanitizer}")

    return build


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("sanitizer", ["address", "leak", "thread"])
@pytest.mark.parametrize(
    "command",
    ["run --threads 1", "run --threads 4", "run --device gpu --schedule random:1", "run --cache cache", "record -o t"],
)
def test_a_correct_program_gets_no_report(sanitized, compiler, sanitizer, command):
    for _ in range(2):
        result = refcl(*command.split(), "--", sanitized(compiler, sanitizer), "work")
        assert result.returncode == 0, result.stderr
        assert "Sanitizer" not in result.stderr


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_nor_does_it_under_the_checker(sanitized, compiler, sanitizer):
    result = refcl("check", "--", sanitized(compiler, sanitizer), "work")
    assert result.returncode == 0, result.stderr
    assert "Sanitizer" not in result.stderr


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    ("sanitizer", "scenario", "report"),
    [
        ("address", "read_too_much", "heap-buffer-overflow"),
        ("address", "use_freed_svm", "use-after-poison"),
        ("address", "leak", "leak_in_callback"),
        ("thread", "race_with_callback", "data race"),
        ("thread", "race_with_transfer", "data race"),
    ],
)
def test_the_applications_own_bug_is_reported(sanitized, compiler, sanitizer, scenario, report):
    result = refcl("run", "--", sanitized(compiler, sanitizer), scenario)
    assert result.returncode != 0
    assert report in result.stderr


def test_valgrind_reports_nothing_of_a_correct_program(app):
    suppressions = f"--suppressions={BUILD}/share/refcl/valgrind.supp"
    result = refcl("run", "--threads", "2", "--", *VALGRIND, suppressions, app, "work")
    assert (result.returncode, result.stderr) == (0, "")


def test_valgrind_reports_the_applications_bug(app):
    result = refcl("run", "--", *VALGRIND, app, "read_too_much")
    assert result.returncode == 9
    assert "Invalid write" in result.stderr
