"""Teaches gdb about refcl's kernels. `refcl run -- gdb` loads it; otherwise use `gdb -x refcl-gdb.py`.

Breakpoints, stepping and variables work without it. It adds the work-item functions for use in expressions, and a stop
at each of the checker's findings.
"""

import gdb

WORK_ITEM = "__work_item"
FINDING = "refcl_on_finding"


def newest_kernel_frame() -> gdb.Frame | None:
    frame = gdb.newest_frame()
    while frame is not None:
        try:
            frame.read_var(WORK_ITEM)
        except (ValueError, RuntimeError):
            frame = frame.older()
        else:
            return frame
    return None


def show_finding(event: gdb.StopEvent) -> None:
    """The checker's own frames are of no interest, so the kernel's is selected."""
    if not any(stop.location == FINDING for stop in getattr(event, "breakpoints", ())):
        return
    frame = newest_kernel_frame()
    if frame is None:
        print("refcl: stopped at a finding, outside a kernel's code; 'backtrace' shows the calls that led here")
        return
    frame.select()
    print(f"refcl: stopped at a finding, in the work-item with global id {frame.read_var(WORK_ITEM)['global_id']}")
    gdb.execute("frame")


def watch_for_findings(event: gdb.NewObjFileEvent) -> None:
    """Before the driver is loaded, gdb would complain that the function is missing."""
    if (event.new_objfile.filename or "").endswith("/librefcl.so"):
        gdb.events.new_objfile.disconnect(watch_for_findings)
        gdb.Breakpoint(FINDING, internal=True).silent = True


# A kernel's code exists only from its first launch.
gdb.execute("set breakpoint pending on")

# As macros they need no call into the process, so a condition is quick, and works on a core file.
for name in "global_id", "local_id", "group_id":
    gdb.execute(f"macro define get_{name}(dimension) ({WORK_ITEM}.{name}[dimension])")

# An assignment of a structure is a call of one of these, which `step` enters if the C library has debug information.
gdb.execute("skip -rfunction ^__mem(cpy|move|set)_", to_string=True)

gdb.events.new_objfile.connect(watch_for_findings)
gdb.events.stop.connect(show_finding)
