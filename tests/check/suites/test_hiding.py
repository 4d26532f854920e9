"""Baselines, comments and suppressions hide what they should, and nothing else."""

import json
import sys
from pathlib import Path

import pytest

OVERRUN = "a[i] = 1;"


def script(*lines):
    Path("app.py").write_text("\n".join(["from kernels import *", *lines, ""]))
    return "--", sys.executable, "app.py"


def kernels(*bodies):
    return script(*(f"run({body!r})" for body in bodies))


def test_a_baseline_hides_its_findings_wherever_their_lines_move(check):
    assert check(*script(f"run({OVERRUN!r})", "read_too_much()"), report="known.jsonl").returncode == 66
    Path("kernels.py").write_text("\n\n" + Path("kernels.py").read_text())
    moved = script("", "read_too_much()", "run('\\nint unused;\\n  a[i]=1; // moved', 9)")
    result = check("--strict", "--check", "out-of-bounds,api-error", "--baseline", "known.jsonl", *moved)
    assert (result.returncode, result.findings) == (0, [])
    assert result.stdout == "refcl: not shown: 2 findings in the baseline\nrefcl: found 0 errors and 0 warnings\n"


@pytest.mark.parametrize("body", ["a[i] = 2;", f"{OVERRUN}\n{OVERRUN}", f"{OVERRUN}\nint x = a[i];"])
def test_another_bug_in_a_kernel_of_the_same_name_is_new(check, body):
    check(*kernels(OVERRUN), report="known.jsonl")
    result = check("--baseline", "known.jsonl", *kernels(OVERRUN, body))
    assert result.returncode == 66
    assert [finding["line"] for finding in result.findings] == [3 + body.count("\n")]


def test_a_report_without_fingerprints_is_a_baseline_too(check):
    (finding,) = check(*kernels(OVERRUN)).findings
    old = {key: value for key, value in finding.items() if key not in ("fingerprint", "processes")}
    Path("known.jsonl").write_text(f"\ufeff{json.dumps(old)}\r\n\r\n")
    assert check("--baseline", "known.jsonl", *kernels(OVERRUN)).returncode == 0


def test_sarif_has_the_same_fingerprint(check):
    (finding,) = check(*kernels(OVERRUN)).findings
    check(*kernels(OVERRUN), report="r.sarif")
    result = json.loads(Path("r.sarif").read_text())["runs"][0]["results"][0]
    assert list(result["partialFingerprints"].values()) == [finding["fingerprint"]]


def test_a_wrong_baseline_is_refused_and_none_is_overwritten(check):
    check(*kernels(OVERRUN), report="known.jsonl")
    check(*kernels(OVERRUN), report="known.sarif")
    known = Path("known.jsonl").read_text()
    for baseline, report, words in [
        ("known.jsonl", "known.jsonl", "also an input"),
        ("known.sarif", "new.jsonl", "known.sarif:1: this is no finding"),
        ("missing.jsonl", "new.jsonl", "No such file"),
    ]:
        result = check("--baseline", baseline, *kernels(OVERRUN), report=report)
        assert result.returncode == 2
        assert words in result.stdout
    assert Path("known.jsonl").read_text() == known


@pytest.mark.parametrize(
    ("body", "is_hidden"),
    [
        (f"{OVERRUN} // refcl: ignore out-of-bounds", True),
        (f"{OVERRUN} /* refcl: ignore data-race, out-of-bounds: it is padded */", True),
        (f"  // refcl: ignore out-of-bounds\r\n  // since it is padded\r\n{OVERRUN}", True),
        ("if (i == 0) a[0] = 1; // refcl: ignore data-race\nif (i == 1) a[0] = 2;", True),
        (f"{OVERRUN} // refcl: ignore data-race", False),
        (f"int x; // refcl: ignore out-of-bounds\n{OVERRUN}", False),
        (f"// refcl: ignore out-of-bounds\nint x;\n{OVERRUN}", False),
    ],
)
def test_a_comment_hides_its_kind_on_its_line(check, body, is_hidden):
    result = check(*kernels(body))
    assert (result.returncode, "1 finding suppressed" in result.stdout) == ((0, True) if is_hidden else (66, False))


def test_a_misspelt_comment_is_pointed_out(check):
    result = check(*kernels(f"{OVERRUN} // refcl: ignore out-of-bound"))
    assert result.returncode == 66
    assert "'refcl: ignore out-of-bound' names no kind of finding" in result.stdout


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ('* source="a[i]=1" # a comment', ["api-error"]),
        ("* file=lib/*.cl", ["api-error"]),
        ("* file=kernels.py", []),
        ("* function=clEnqueueRead*", ["out-of-bounds"]),
        ("* function=read_too_much", ["out-of-bounds"]),
        ("out-of-bounds module=_cl.*", ["api-error"]),
    ],
)
def test_a_rule_hides_what_it_matches_and_an_idle_one_is_named(check, rule, left):
    idle = ['* source="# x"', "* file=ib/k.cl", "* function=clFinish", "* module=libother.so"]
    Path("known.supp").write_text("\n".join([rule, *idle]))
    application = script(f"""run('#line 1 "src/lib/k.cl"\\n{OVERRUN}')""", "read_too_much()")
    result = check("--suppressions", "known.supp", "--check", "out-of-bounds,api-error", *application)
    assert [finding["kind"] for finding in result.findings] == left
    assert [f"known.supp:{line} matched nothing" in result.stdout for line in range(1, 6)] == [False] + 4 * [True]


def test_a_rule_for_one_caller_leaves_the_same_bug_of_another(check):
    Path("known.supp").write_text("* function=library")
    result = check(
        "--suppressions", "known.supp", *script(f"def library(): run({OVERRUN!r})", "library()", f"run({OVERRUN!r})")
    )
    assert (result.returncode, len(result.findings)) == (66, 1)


def test_a_long_line_may_be_indented(check):
    line = OVERRUN + 100 * " i += 1;"
    check(*kernels(line), report="known.jsonl")
    assert check("--baseline", "known.jsonl", *kernels("    " + line)).returncode == 0
