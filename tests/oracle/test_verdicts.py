"""`refcl compare` blames the driver, the application or nobody, at the right command."""

import html.parser
from pathlib import Path

import pytest
from oracle_command import (
    APPLICATION,
    WRONG_DRIVER,
    compare,
    extract,
    on_the_wrong_driver,
    record,
    refcl,
    run,
    verdicts,
)

NO_CONTRACTION = "#pragma OPENCL FP_CONTRACT OFF"


def sin_off_by(ulps):
    return f"#define sin(x) as_float(as_int(sin(x)) + {ulps})"


@pytest.mark.parametrize(
    ("fault", "command", "count", "first", "ulps"),
    [
        ({"FLIP": f"count:{9 * 32 + 3}"}, 2, 1, 9, 8),
        ({"FLIP": f"add:{200 * 32}"}, 3, 1, 200, 1),
        ({"DROP_WRITE": 2048}, 1, None, 0, None),
        ({"SKIP_GROUP": "count"}, 2, 16, 240, 247),
        ({"PRELUDE": sin_off_by(50)}, 4, 256, 0, 50),
    ],
    ids=["flipped bit", "lowest bit of a sum", "dropped write", "skipped work-group", "sin"],
)
def test_a_fault_is_found_at_its_command_alone_and_reproduced(fault, command, count, first, ulps):
    record("pipeline", **fault)
    findings = compare()
    assert verdicts(findings) == {command: "driver-differs"}
    (difference,) = findings[0]["differences"]
    assert difference["first"]["index"] == first
    if count is not None:
        assert (difference["name"], difference["count"], difference["first"]["ulps"]) == ("out", count, ulps)

    program = extract(command)
    assert run(program).returncode == 0
    result = on_the_wrong_driver(program, **fault)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "FAIL")


def test_a_tolerance_comes_on_top_and_strict_counts_warnings():
    record("pipeline", PRELUDE=sin_off_by(50))
    assert verdicts(compare("--ulps", "30")) == {4: "driver-differs"}
    for tolerance in ("--ulps", "50"), ("--absolute", "1e-5"), ("--relative", "1e-5"):
        assert verdicts(compare(*tolerance)) == {4: "allowed-difference"}
    assert refcl("compare", "--strict", "--ulps", "50", "app.trace").returncode == 66


ESCAPE_TIME = """
    float x = 0, y = 0; int steps = 0;
    for (; steps < 300 && x * x + y * y < 4; ++steps) {
      float t = x * x - y * y - 0.745f + a[i] / 300; y = 2 * x * y + 0.11f + b[i] / 300; x = t;
    }
    out[i] = steps;"""
ATOMIC_SUM = """
    volatile global int* sum = (volatile global int*)out + i % 4;
    for (int old = 0, seen; (seen = atomic_cmpxchg(sum, old, as_int(as_float(old) + a[i]))) != old;) old = seen;"""
FUSED = "#define SUM(x, y, z) fma(x, y, z)"
UNLESS_DEFINED = "\n#ifndef SUM\n#define SUM(x, y, z) ({ float p = x * y; p + z; })\n#endif\n"
TRIPLES = "((global float3*)out)[i] = a[i];"
PADDED = "typedef struct { char c; int v; } Padded; Padded own = {1, i}; ((global Padded*)out)[i] = own;"
NAN_AT_ODD = "float x = i % 2 ? NAN : a[i]; "
SHUFFLED = {"REFCL_SCHEDULE": "random:3"}


@pytest.mark.parametrize(
    ("kernel", "driver", "reason"),
    [
        (["out[i] = sin(a[i]);"], {"PRELUDE": sin_off_by(4)}, "accuracy"),
        (["out[i] = (sin(a[i]) + 1) * 3e4f;", "ushort"], {"PRELUDE": sin_off_by(-3)}, "accuracy"),
        (["((global float*)out)[i] = sin(a[i]);", "uchar"], {"PRELUDE": sin_off_by(2)}, "accuracy"),
        (["out[i] = (Pair){i, sin(a[i])};", "Pair"], {"PRELUDE": sin_off_by(2)}, "accuracy"),
        (["out[i] = sin(a[i]);", "float", "-cl-fast-relaxed-math"], {"PRELUDE": sin_off_by(500)}, "relaxed"),
        (["out[i] = a[i] * a[i] - b[i];"], {"PRELUDE": NO_CONTRACTION}, "multiply-add"),
        ([UNLESS_DEFINED + "out[i] = SUM(a[i], a[i], -b[i]);"], {"PRELUDE": FUSED}, "multiply-add"),
        ([ESCAPE_TIME, "int"], {"PRELUDE": NO_CONTRACTION}, "multiply-add"),
        (
            ["out[i] = ldexp(a[i], -130);", "float", "-cl-denorms-are-zero"],
            {"PRELUDE": "#define ldexp(x, n) 0"},
            "denormal",
        ),
        ([TRIPLES], {"FLIP": f"k:{3 * 32 + 30}"}, "padding"),
        ([PADDED, "Pair"], {"FLIP": "k:16"}, "padding"),
        (["out[atomic_inc(n)] = i;", "int"], SHUFFLED, "order of atomics"),
        (["out[atomic_inc(n)] = a[i];"], SHUFFLED, "order of atomics"),
        (
            ["int first = atomic_inc(n); out[i] = abs(atomic_inc(n) - first);", "int"],
            {"PRELUDE": "#define abs(x) (x + 15)", "REFCL_THREADS": 1},
            "order of atomics",
        ),
        ([ATOMIC_SUM], SHUFFLED, "order of atomics"),
        (["out[i] = get_local_id(0);", "int", "", ""], SHUFFLED, "local size"),
    ],
)
def test_a_freedom_of_the_specification_is_allowed_and_named(kernel, driver, reason):
    record("kernel", *kernel, **driver)
    (finding,) = compare()
    assert finding["kind"] == "allowed-difference"
    assert reason in finding["notes"][0]["text"]
    assert on_the_wrong_driver(extract(0), **driver).returncode == 0


@pytest.mark.parametrize(
    ("kernel", "driver"),
    [
        (["out[i] = a[i] * b[i];"], {"FLIP": "k:64"}),
        (["out[i] = ldexp(a[i], -130);"], {"PRELUDE": "#define ldexp(x, n) 0"}),
        (["out[i] = (Pair){i, sin(a[i])};", "Pair"], {"PRELUDE": sin_off_by(2), "FLIP": "k:128"}),
        (["out[i] = 0; for (int j = 0; j < 99; ++j) out[i] += sin(a[j]) * b[i];"], {"FLIP": "k:44"}),
        (["out[i] = -1 - i;", "int"], {"FLIP": "k:4"}),  # as floats, these are NaNs
        ([NAN_AT_ODD + "out[i] = min(x, b[i]);"], {"PRELUDE": "#define min fmin", "FLIP": "k:64"}),
        ([NAN_AT_ODD + "out[i] = fmin(x, b[i]);"], {"PRELUDE": "#define fmin min"}),
        ([NAN_AT_ODD + "out[i] = clamp(x, 1.0f, 2.0f);"], {"PRELUDE": "#define clamp(x, l, h) min(max(x, l), h)"}),
        ([TRIPLES], {"FLIP": "k:64"}),
        ([PADDED, "Pair"], {"FLIP": "k:32"}),
        (["atomic_add(out + i % 4, i);", "int"], SHUFFLED | {"FLIP": "k:0"}),
        ([ATOMIC_SUM], SHUFFLED | {"SKIP_GROUP": "k"}),
    ],
)
def test_a_freedom_does_not_hide_a_fault_beside_it(kernel, driver):
    record("kernel", *kernel, **driver)
    assert verdicts(compare()) == {0: "driver-differs"}


def test_a_tolerance_for_the_floats_of_a_structure_spares_its_integers():
    body = "out[i] = (Pair){i, sin(a[i])};"
    record("kernel", body, "Pair", PRELUDE=sin_off_by(50))
    assert verdicts(compare("--absolute", "1e-5")) == {0: "allowed-difference"}
    record("kernel", body, "Pair", FLIP="k:68")
    assert verdicts(compare("--absolute", "1e-5")) == {0: "driver-differs"}


def test_a_pointer_just_past_an_allocation_moves_with_it():
    record("svm_range")
    assert compare() == []
    assert run(extract(0)).returncode == 0


def test_the_drivers_limit_on_groups_and_its_lack_of_double_are_taken_over():
    Path("small.json").write_text('{"max_work_group_size": 16, "extensions": []}')
    body = "local float own[16]; own[get_local_id(0)] = a[i] * 0.1; out[i] = own[get_local_id(0)];"
    record("kernel", body, "float", "", "", REFCL_DEVICE="small.json")
    assert compare() == []


def test_the_drivers_macros_and_sub_group_size_are_taken_over():
    body = "\n#ifdef __WRONG_DRIVER__\nout[i] = sub_group_reduce_add(i) + __WRONG_DRIVER__;\n#endif\n"
    record("kernel", body, "int", "-cl-std=CL3.0", "64", PRELUDE="#define __WRONG_DRIVER__ 5", REFCL_DEVICE="gpu")
    assert compare() == []


@pytest.mark.parametrize(
    ("application", "command", "kind"),
    [
        (["kernel", "out[i / 2] = a[i];"], 0, "data-race"),
        (["kernel", "out[i] = a[i + 1];"], 0, "out-of-bounds"),
        (["two_queues", "none"], 1, "command-race"),
        (["uses_what_is_mapped"], 1, "mapped-access"),
        (["uses_what_is_half_written"], 3, "uninitialized"),
    ],
)
def test_undefined_behaviour_is_blamed_on_the_application(application, command, kind):
    record(*application)
    findings = compare()
    assert verdicts(findings) == {command: "application-undefined"}
    assert findings[0]["findings"][0]["kind"] == kind
    if application[0] == "kernel":
        assert (findings[0]["line"], findings[0]["findings"][0]["source"]) == (4, application[1])


@pytest.mark.parametrize("order", ["event", "finish", "apart"])
def test_commands_that_are_ordered_or_apart_do_not_race(order):
    record("two_queues", order)
    assert compare() == []


def test_an_application_is_recorded_and_judged_in_one_step():
    result = refcl("compare", "--driver", WRONG_DRIVER, "--", *APPLICATION, "pipeline", SKIP_GROUP="add")
    assert result.returncode == 66
    assert "the driver's first fault is in command 3, kernel 'add'" in result.stderr
    assert list(Path().iterdir()) == []


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_page_has_the_commands_in_order_and_a_picture():
    record("pipeline", SKIP_GROUP="count")
    assert refcl("compare", "--report", "page.html", "app.trace").returncode == 66
    page = Page(Path("page.html").read_text())
    places = [page.text.index(name) for name in ("WriteBuffer", "'count'", "'add'", "'wave'", "ReadBuffer")]
    assert places == sorted(places)
    # The last 16 of 256 elements, in rows of 64.
    assert ("path", {"class": "unexplained", "d": "M48 3h16v1h-16z"}) in page.tags


def test_the_page_has_the_kernels_source_and_the_shape_of_its_launch():
    record("kernel", "out[i + 4 * get_global_id(1)] = a[i];", "float", "", "4x8", REPLACE="a[i]=>b[i]")
    refcl("compare", "--report", "page.html", "app.trace")
    page = Page(Path("page.html").read_text())
    assert "Global size 4 \u00d7 512, local size 4 \u00d7 8" in page.text
    kernel, program = page.text.split("Programs")
    assert "    4    out[i + 4 * get_global_id(1)] = a[i];" in kernel
    assert "Pair" not in kernel
    assert "    1  typedef struct { int tag; float value; } Pair;" in program
    links = {attributes["href"] for _, attributes in page.tags if "href" in attributes}
    assert links == {"#" + attributes["id"] for _, attributes in page.tags if "id" in attributes}


def test_the_page_of_a_long_trace_is_short_and_still_shows_a_late_fault():
    record("takes_turns", "4000", REPLACE="-= 1=>-= data[get_global_id(0)] > 1990 ? 0 : 1")
    assert refcl("compare", "--report", "page.html", "app.trace").returncode == 66
    page = Page(Path("page.html").read_text())
    assert sum("row" in attributes.get("class", "") for _, attributes in page.tags) < 600
    assert ("a", {"class": "driver-differs", "href": "#command-3979"}) in page.tags
    assert "500\u20133978" in page.text


def test_the_applications_text_stays_text():
    markup = "</pre><script>alert(1)</script><b>"
    record("kernel", f"out[i] = a[i + 1]; // {markup}\x1b[2J")
    result = refcl("compare", "--report", "page.html", "app.trace")
    page = Page(Path("page.html").read_text())
    assert markup in page.text
    assert not {"script", "b"} & {tag for tag, _ in page.tags}
    assert "\x1b" not in result.stderr
