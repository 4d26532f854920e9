"""Faults on demand, explained hangs, timelines and saved profiles."""

import json
import sys

import pytest
from programs import FREEDOMS, passes, refcl, run


@pytest.mark.parametrize(
    ("fault", "second_fill"),
    [
        ("clEnqueueFillBuffer:2", "-5 1 1"),
        ("clFlush:1, clEnqueueFillBuffer:2:CL_OUT_OF_HOST_MEMORY", "-6 1 1"),
        ("clEnqueueFillBuffer:2:CL_MEM_OBJECT_ALLOCATION_FAILURE:command", "0 -4 1"),
    ],
)
def test_only_the_chosen_call_or_command_fails(fault, second_fill):
    assert run(FREEDOMS, "show-fills", "right", fail=fault).stdout.splitlines() == ["0 0 1", second_fill, "0 0 3"]


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("user-event", ["clEnqueueReadBuffer, which waits for", "more commands", "a user event that nobody has set"]),
        ("endless-kernel", ["kernel 'k', which is still running"]),
        ("endless-callback", ["a callback that has not returned", "destructor"]),
    ],
)
def test_a_hang_is_explained_down_to_its_root(name, phrases):
    result = refcl("run", "--timeout", "3", "--", FREEDOMS, name, "wrong")
    assert result.returncode == 124
    for phrase in phrases:
        assert phrase in result.stderr


def test_the_timeout_ends_a_program_that_never_reaches_the_driver():
    assert refcl("run", "--timeout", "0.1", "--", "sleep", "500").returncode == 124
    assert refcl("run", "--timeout", "500", "--", "sh", "-c", "exit 3").returncode == 3


@pytest.mark.parametrize(("subcommand", "status"), [("run", 124), ("check", 124), ("shake", 66)])
def test_a_script_cannot_hide_a_hang(subcommand, status):
    result = refcl(subcommand, "--timeout", "0.3", "--", "sh", "-c", '"$0" user-event wrong; true', FREEDOMS)
    assert result.returncode == status


def test_an_inner_command_leaves_the_timeout_to_the_outer_one():
    show = 'echo "$_REFCL_START $_REFCL_HANG_JOURNAL"'
    script = f'{show}; "$COMMAND_PATH" run -- sh -c "$0"; "$COMMAND_PATH" run --timeout 400 -- sh -c "$0"'
    outer, inherited, own = refcl("run", "--timeout", "500", "--", "sh", "-c", script, show).stdout.splitlines()
    assert inherited == outer
    assert not set(own.split()) & set(outer.split())


SLOW_EXPLANATION = """
import os, time
def age(): return time.monotonic() - int(os.environ["_REFCL_START"]) / 1e9
with open(os.environ["_REFCL_HANG_JOURNAL"], "a") as journal: journal.write('{"event":"hang-found","detail":""}\\n')
if age() < 2: print("began in time", flush=True)
time.sleep(max(0, 2.3 - age()))
print("explained")
"""


def test_a_process_that_has_begun_to_explain_a_hang_is_spared():
    """With a stand-in for the driver. On a machine too busy to start it in time, it may be killed."""
    result = refcl("run", "--timeout", "0.01", "--", sys.executable, "-c", SLOW_EXPLANATION)
    assert result.returncode == 124
    assert "Traceback" not in result.stderr
    if "began in time" not in result.stdout:
        pytest.skip("the stand-in started too late")
    assert "explained" in result.stdout


def timeline_of(name, path, **settings):
    assert passes(name, "right", timeline=path, **settings)
    return json.loads(path.read_text())["traceEvents"]


def test_the_timeline_has_queues_commands_dependencies_and_builds(tmp_path):
    events = timeline_of("flush", tmp_path / "timeline.json")
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    marker, barrier = (event for event in events if event.get("cat") == "command")
    assert (tracks[marker["tid"]], tracks[barrier["tid"]]) == ("queue 1", "queue 2")
    assert marker["ts"] + marker["dur"] <= barrier["ts"]
    assert [event["tid"] for event in events if event["ph"] in "sf"] == [marker["tid"], barrier["tid"]]

    # Under `lazy` the kernel cannot have finished before the wait.
    names = [event["name"] for event in timeline_of("group-order", tmp_path / "timeline.json", schedule="lazy")]
    assert {"build", "code for k", "kernel 'k'", "wait"} <= set(names)
    assert marker["name"] not in names


@pytest.mark.parametrize("device", ["gpu", "minimal"])
def test_a_saved_profile_gives_the_same_device_even_after_windows_has_saved_it(device, tmp_path):
    saved = refcl("profile", device=device).stdout
    assert "Left out" not in saved
    file = tmp_path / "my card.json"
    file.write_bytes(("\ufeff/* edited */\n" + saved).replace("\n", "\r\n").encode())
    assert refcl("profile", device=file).stdout == saved
    assert run("clinfo", "--raw", device=file).stdout == run("clinfo", "--raw", device=device).stdout


def test_a_wrong_profile_stops_the_command_and_leaves_the_driver_without_devices(tmp_path):
    file = tmp_path / "card.json"
    file.write_text('{\n  "type": "dsp"\n}')
    result = refcl("run", "--device", file, "--", "echo", "started")
    assert (result.returncode, result.stdout) == (2, "")
    assert "card.json:2" in result.stderr
    listing = run("clinfo", "--list", device=file)
    assert "Device #" not in listing.stdout
    assert "card.json:2" in listing.stderr
