"""Counts, crashes, suppressions, and the three forms of a report."""

import json
import re
from urllib.parse import unquote

import pytest
from checking import APPLICATION, FOLDER, check, refcl


def sarif(tmp_path, *words, cwd=FOLDER):
    result = refcl("check", "--report", tmp_path / "report.sarif", "--", APPLICATION, *words, cwd=cwd)
    log = json.loads((tmp_path / "report.sarif").read_bytes())
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    return result, run


def place(location):
    physical = location["physicalLocation"]
    return unquote(physical["artifactLocation"]["uri"]), physical["region"]["startLine"]


def plain_text(message):
    """Undoes SARIF's escapes, after checking that no placeholder or link is left open."""
    escape = r"\\([\[\]\\])|([{}])\2"
    assert not re.search(r"[{}\[\]\\]", re.sub(escape, "", message["text"]))
    return re.sub(escape, lambda match: match[1] or match[2], message["text"])


def test_a_kernels_use_of_freed_memory_says_where_that_was_freed(tmp_path):
    (finding,) = check(tmp_path, "usm_used_after_its_free", "bug").findings
    (freed,) = [note for note in finding["notes"] if "USM device allocation, which was freed" in note["text"]]
    assert freed["stack"][0]["function"] == "usm_used_after_its_free"


def test_a_host_site_is_one_report_with_a_count(tmp_path):
    result = check(tmp_path, "repeated_race", "bug", 7)
    assert [(finding["kind"], finding["count"]) for finding in result.findings] == [("command-race", 7)]
    assert result.stderr.count("[command-race]") == 1
    assert "7 times in all" in result.stderr


def test_a_kernel_site_counts_work_items_over_launches(tmp_path):
    result = check(tmp_path, "repeated_overrun", "bug", 5)
    (finding,) = result.findings
    assert "2 more at this line" in result.stderr
    assert "15 times in all" in result.stderr
    assert (finding["kernel"], finding["line"], finding["count"]) == ("overrun", 2, 3 * 5)
    assert finding["source"] == "out[get_global_id(0) + 3] = 1;"


def test_a_stack_has_the_applications_frames_with_short_names(tmp_path):
    (finding,) = check(tmp_path, "repeated_race", "bug", 1).findings
    stack = finding["notes"][1]["stack"]
    assert [frame["function"] for frame in stack] == ["enqueue", "fill", "race_repeatedly", "repeated_race", "main"]
    assert stack[-1]["file"] == str(FOLDER / "application.cpp")


def test_a_crash_loses_no_finding_and_no_count(tmp_path):
    result = check(tmp_path, "repeated_race_and_crash", "bug", 7)
    assert result.returncode == 66
    assert [finding["count"] for finding in result.findings] == [7]
    assert "[command-race]" in result.stderr
    assert result.stderr.endswith("was killed by SIGABRT\n")


def test_sarif_is_written_after_a_crash(tmp_path):
    result, run = sarif(tmp_path, "repeated_race_and_crash", "bug", 7)
    assert result.returncode == 66
    assert [(each["ruleId"], each["level"], each["occurrenceCount"]) for each in run["results"]] == [
        ("command-race", "error", 7)
    ]


@pytest.mark.parametrize(
    ("rules", "is_suppressed"),
    [
        ("out-of-bounds", True),
        ("# known\r\n\r\n* kernel=over* line = 2  # until it is mended\r\n", True),
        ("\ufeffleak\nout-of-bounds\tline=2", True),
        ("data-race kernel=overrun line=2", False),
        ("out-of-bounds kernel=over", False),
        ("out-of-bounds kernel=overrun line=1", False),
    ],
)
def test_suppressions(tmp_path, rules, is_suppressed):
    (tmp_path / "known").write_bytes(rules.encode())
    result = check(tmp_path, "repeated_overrun", "bug", 2, options=["--suppressions", tmp_path / "known"])
    assert (result.returncode, len(result.findings)) == ((0, 0) if is_suppressed else (66, 1))
    assert ("overrun" in result.stderr) != is_suppressed


def test_a_host_finding_is_suppressed_by_its_kernel(tmp_path):
    (tmp_path / "known").write_text("command-race kernel=increment")
    options = ["--suppressions", tmp_path / "known"]
    assert check(tmp_path, "two_queues_without_an_event", "bug", options=options).returncode == 0
    assert check(tmp_path, "flush_taken_for_finish", "bug", options=options).returncode == 66


@pytest.mark.parametrize("scenario", ["hostile_source", "hostile_kernel_name"])
def test_the_applications_text_stays_text(tmp_path, scenario):
    pieces = ["}{0}", "[link](1)", "<b>", "%s", "\ufffd", "é"]
    result = check(tmp_path, scenario, "bug")
    _, run = sarif(tmp_path, scenario, "bug")
    assert "\x1b" not in result.stderr
    assert "\\x1b[2J" in result.stderr
    for text in [
        result.stderr,
        "".join(finding["message"] + finding.get("source", "") for finding in result.findings),
        "".join(plain_text(each["message"]) for each in run["results"]),
    ]:
        assert all(piece in text for piece in pieces), text


def test_sarif_encodes_a_files_name(tmp_path):
    (result,) = sarif(tmp_path, "hostile_file_name", "bug")[1]["results"]
    assert re.fullmatch(r"[\w%/.]+", result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])
    assert place(result["locations"][0]) == ('a b/"{0}"#?.cl', 7)


def test_sarif_shows_both_sides_of_a_race_in_a_kernel(tmp_path):
    _, run = sarif(tmp_path, "barrier_with_the_wrong_fence_flag", "bug")
    (result,) = run["results"]
    assert result["ruleId"] in {rule["id"] for rule in run["tool"]["driver"]["rules"] if rule["help"]["text"]}
    assert {place(each)[1] for each in result["locations"] + result["relatedLocations"]} == {4, 6}
    assert result["locations"][0]["logicalLocations"][0]["name"] == "swap"


def test_sarif_puts_a_host_finding_at_the_applications_line(tmp_path):
    (result,) = sarif(tmp_path, "buffer_used_after_its_release", "bug")[1]["results"]
    file, line = place(result["locations"][0])
    assert file == "host/lifetimes.cpp"
    assert "clEnqueueReadBuffer" in (FOLDER / file).read_text().splitlines()[line - 1]
    assert [stack["message"]["text"] for stack in result["stacks"]] == ["used at", "created at", "released at"]

    (elsewhere,) = sarif(tmp_path, "buffer_used_after_its_release", "bug", cwd=tmp_path)[1]["results"]
    assert place(elsewhere["locations"][0]) == (f"file://{FOLDER / file}", line)


def test_sarif_fingerprints_are_the_same_in_each_run(tmp_path):
    first, second = (sarif(tmp_path, "small_block_freed_during_a_write", "bug")[1]["results"] for _ in range(2))
    assert first[0]["partialFingerprints"] == second[0]["partialFingerprints"] != {}
