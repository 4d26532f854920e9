"""`refcl compare` blames a driver only with proof, allows only what it has shown, and counts what it cannot tell.

Most kernels run twice: on a driver that uses a freedom, and on its twin that also has a fault.
"""

import json
from pathlib import Path

import pytest
from oracle_command import extract, on_the_wrong_driver, record, refcl, run

CL3 = "-cl-std=CL3.0"
RELAXED = "-cl-fast-relaxed-math"
SHUFFLED = {"REFCL_SCHEDULE": "random:3"}
NO_CONTRACTION = {"PRELUDE": "#pragma OPENCL FP_CONTRACT OFF"}
STATUSES = {"allowed-difference": 0, "not-judged": 2, "application-undefined": 66, "driver-differs": 66}


def judged(kernel, **driver):
    """The one finding, or nothing if the results are the same."""
    record("kernel", *kernel, **driver)
    result = refcl("compare", "--report", "findings.jsonl", "app.trace")
    findings = [json.loads(line) for line in Path("findings.jsonl").read_text().splitlines()]
    assert result.returncode == (STATUSES[findings[0]["kind"]] if findings else 0), result.stderr
    return findings[0] if findings else None


def replacing(old, new):
    return {"REPLACE": f"{old}=>{new}"}


def redefining(macro):
    return {"PRELUDE": f"#define {macro}"}


def reasons(finding):
    return finding["notes"][0]["text"].removeprefix("allowed by: ").split("; ")


FLOAT_ADD = """
    volatile global int* sum = (volatile global int*)out + i % 4;
    for (int old = *sum, seen; (seen = atomic_cmpxchg(sum, old, as_int(as_float(old) + (a[i] - 1.55f)))) != old;)
      old = seen;"""
# What a driver whose two groups run side by side leaves: each has drawn every other task.
STEALING = """
    if (get_local_id(0) != 0 || get_group_id(0) > 1) return;
    int drawn = 0;
    for (int task; (task = atomic_inc(n)) < 64; ++drawn) out[2 + get_group_id(0) * 64 + drawn] = task + 1;
    n[1 + get_group_id(0)] = drawn;"""
SIDE_BY_SIDE = redefining("atomic_inc(n) (atomic_inc(n), 2 * drawn + get_group_id(0))")
SERIAL_SUM = "work_group_reduce_add(x) work_group_broadcast(work_group_scan_inclusive_add(x), 255)"
SERIAL_PRODUCT = "sub_group_non_uniform_reduce_mul(x) sub_group_shuffle(sub_group_non_uniform_scan_inclusive_mul(x), 7)"
KAHAN = """
    float sum = 0, lost = 0;
    for (int j = 0; j < 200; ++j) {
      float v = a[(i + j) % 2048] - lost, next = sum + v;
      lost = (next - sum) - v;
      sum = next;
    }
    out[i] = sum;"""

# A kernel, a driver that uses one freedom, a word of the reason, and what turns that driver into a faulty one.
TWINS = {
    "reduction": (
        ["out[i] = work_group_reduce_add(0.1f) + 0;", "float", CL3, "256"],
        redefining(SERIAL_SUM),
        "reduction",
        replacing("+ 0;", "+ 0.1f;"),
    ),
    "product of a sub-group": (
        ["out[i] = sub_group_non_uniform_reduce_mul(a[i] + 1) * 1;", "float", CL3, "256"],
        redefining(SERIAL_PRODUCT),
        "reduction",
        replacing("* 1;", "* 1.001f;"),
    ),
    "relaxed sine": (
        ["out[i] = sin(a[i]) * 1;", "float", f"{CL3} {RELAXED}"],
        redefining("sin(x) (sin(x) + 0x1p-12f)"),
        "relaxed",
        replacing("* 1;", "+ 0x1p-8f;"),
    ),
    "relaxed exponential": (
        ["out[i] = exp(a[i] + 20) * 1;", "float", f"{CL3} {RELAXED}"],
        redefining("exp(x) as_float(as_int(exp(x)) + 40)"),
        "relaxed",
        replacing("* 1;", "* 1.0002f;"),
    ),
    "relaxed double": (
        ["out[i] = log(a[i] + 2.0) * 1;", "double", RELAXED],
        redefining("log(x) log((float)(x))"),
        "relaxed",
        replacing("* 1;", "* 2;"),
    ),
    "reassociation": (
        [KAHAN, "float", RELAXED],
        replacing("(next - sum) - v", "0"),
        "relaxed",
        replacing("j < 200", "j < 199"),
    ),
    "native function": (
        ["out[i] = native_sqrt(a[i]) * 1;"],
        redefining("native_sqrt(x) (sqrt(x) * 1.0002f)"),
        "native_",
        replacing("* 1;", "* 2;"),
    ),
    "cancellation": (
        ["out[i] = sin(a[i]) * sin(a[i]) + cos(a[i]) * cos(a[i]) - 1;"],
        redefining("cos(x) as_float(as_int(cos(x)) + 3)"),
        "accuracy",
        replacing("- 1;", "- 0.9999f;"),
    ),
    "two floats of a structure": (
        ["((global float2*)out)[i] = (float2)(sin(a[i]) * 1, sin(b[i]));", "Pair"],
        redefining("sin(x) as_float(as_int(sin(x)) + 2)"),
        "accuracy",
        replacing("* 1,", "* 2,"),
    ),
    "quotient": (
        ["int q; remquo(a[i] * 1e5f, b[i], &q); out[i] = abs(q); n[i] = i;", "int"],
        redefining("abs(q) rint(a[i] * 1e5f / (double)b[i])"),
        "remquo",
        replacing("= i;", "= 0;"),
    ),
    "queue": (["if (a[i] > 1) out[atomic_inc(n)] = a[i];"], SHUFFLED, "order", replacing("= a[i]", "= -1e30f")),
    "one entry of a queue": (["out[atomic_inc(n)] = i;", "int"], SHUFFLED, "order", replacing("= i;", "= i + !i;")),
    "records": (
        ["out[atomic_inc(n)] = (Pair){i, a[i]};", "Pair"],
        SHUFFLED,
        "order",
        replacing("a[i]}", "a[i ^ 1]}"),
    ),
    "parallel arrays": (
        ["int t = atomic_inc(n); out[t] = a[i]; n[1 + t] = i;"],
        SHUFFLED,
        "order",
        replacing("a[i];", "a[i ^ 1];"),
    ),
    "linked list": (["out[i] = atomic_xchg(n + i % 8, i + 1);", "int"], SHUFFLED, "order", replacing("i + 1", "i + 2")),
    "allocation": (
        ["out[i] = atomic_add(n, i % 3 + 1) + 0;", "int"],
        SHUFFLED,
        "order",
        replacing("+ 0;", "+ (i == 7);"),
    ),
    "first to claim": (
        ["atomic_cmpxchg(out + i % 64, 0, i + 1);", "int"],
        SHUFFLED,
        "order",
        replacing("i + 1", "i + 2"),
    ),
    "float atomic add": ([FLOAT_ADD], SHUFFLED, "order", replacing("1.55f", "1.56f")),
    "groups side by side": ([STEALING, "int"], SIDE_BY_SIDE, "order", replacing("= drawn;", "= drawn + 1;")),
    "local size": (
        [
            "int s = work_group_reduce_add(i); if (get_local_id(0) == 0) out[get_group_id(0)] = s;",
            "int",
            "-cl-std=CL2.0",
            "",
        ],
        {"LOCAL_SIZE": 512},
        "local size",
        replacing("= s;", "= -1;"),
    ),
    "local size that does not divide": (
        ["out[i] = get_local_id(0) + 0;", "int", CL3, ""],
        {"LOCAL_SIZE": 100},
        "local size",
        replacing("+ 0", "- 1"),
    ),
    # Each element alone is right for some local size.
    "one local size for all": (
        ["out[i] = get_local_id(0) + 0;", "int", "", ""],
        {"LOCAL_SIZE": 2},
        "local size",
        replacing("get_local_id(0) + 0", "i % (i < 1024 ? 2 : 4)"),
    ),
    "rows as sub-groups": (
        ["out[get_global_linear_id()] = sub_group_reduce_add(1) + get_max_sub_group_size();", "int", CL3, "4x8"],
        {"REFCL_DEVICE": "four.json", "SUB_GROUP_SIZE": 8} | redefining("get_max_sub_group_size() 8"),
        "sub-groups",
        replacing("add(1)", "add(3)"),
    ),
}


@pytest.mark.parametrize(("kernel", "driver", "reason", "fault"), TWINS.values(), ids=TWINS)
def test_a_freedom_is_allowed_for_its_own_reason_and_hides_no_fault(kernel, driver, reason, fault):
    Path("four.json").write_text('{"sub_group_size": 4}')
    finding = judged(kernel, **driver)
    assert finding["kind"] == "allowed-difference", finding
    (given,) = reasons(finding)
    assert reason in given
    finding = judged(kernel, **driver | fault)
    assert finding["kind"] == "driver-differs", finding


def test_a_clock_is_not_held_against_the_driver():
    assert judged(["out[i] = clock_read_device();", "int", CL3])["kind"] == "not-judged"


def test_a_value_from_an_inactive_work_item_is_the_applications_fault():
    kernel = ["out[i] = sub_group_shuffle_up(i, 1) + 0;", "int", CL3, "256"]
    own_value = redefining("sub_group_shuffle_up(x, n) sub_group_shuffle(x, max(get_sub_group_local_id(), 1u) - 1)")
    assert judged(kernel, **own_value)["kind"] == "application-undefined"
    assert judged(kernel, **own_value | replacing("+ 0;", "+ 1;"))["kind"] == "driver-differs"


def test_a_race_within_a_warp_is_not_blamed_without_a_word_on_lock_step():
    Path("warps.json").write_text('{"sub_group_size": 32, "lock_step": true}')
    kernel = ["local int s[256]; s[i % 256] = i; out[i] = s[i % 256 ^ 1];", "int", CL3, "256"]
    finding = judged(kernel, REFCL_DEVICE="warps.json")
    assert finding["kind"] == "application-undefined"
    assert "lock step" in json.dumps(finding)
    kernel[0] = kernel[0].replace("^ 1", "^ 128")
    assert "lock step" not in json.dumps(judged(kernel, REFCL_DEVICE="warps.json"))


def test_rounded_entries_of_a_queue_are_held_to_their_bounds():
    kernel = ["out[atomic_inc(n)] = (Pair){i, sin(a[i])};", "Pair"]
    finding = judged(kernel, **SHUFFLED, **redefining("sin(x) as_float(as_int(sin(x)) + 3)"))
    assert reasons(finding) == ["the order of atomics", "the accuracy of built-ins and division"]
    finding = judged(kernel, **SHUFFLED, **redefining("sin(x) as_float(as_int(sin(x)) + 30)"))
    assert finding["kind"] == "driver-differs"
    assert finding["differences"][0]["unexplained"] == 2048


CHAOS = "float v = a[i] / 4; for (int j = 0; j < 100; ++j) v = 3.9f * v - 3.9f * v * v; out[i] = v;"


def test_chaos_is_allowed_only_with_the_bits_of_a_legal_run():
    assert judged([CHAOS], **NO_CONTRACTION)["kind"] == "allowed-difference"
    assert judged([CHAOS], **replacing("3.9f * v - 3.9f", "2.5f * v - 2.5f"))["kind"] == "not-judged"
    assert judged([CHAOS], **replacing("= v;", "= v + 100;"))["kind"] == "driver-differs"


UNKNOWN = {
    "just beyond a bound": (["out[i] = sin(a[i]);"], redefining("sin(x) as_float(as_int(sin(x)) + 6)"), "rounding"),
    "native function far out": (["out[i] = native_sin(a[i] * 1e7f);"], redefining("native_sin(x) 7"), "range"),
    "relaxed division far out": (
        ["out[i] = a[i] * 1e37f / (b[i] * 1e37f);", "float", f"{CL3} {RELAXED}"],
        replacing("1e37f /", "0 /"),
        "range",
    ),
    "equality under relaxed maths": (
        ["float x = a[i] / 999; out[i] = (x + b[i]) - b[i] == x;", "int", RELAXED],
        replacing("(x + b[i]) - b[i]", "x"),
        "rounding",
    ),
    "address": (["out[i] = (size_t)(a + i);", "ulong"], replacing("a + i", "a + 1024 + i"), "address"),
    "queue that overflows": (
        ["int t = atomic_inc(n); if (t < 64) out[t] = i;", "int"],
        replacing("= i;", "= -1;"),
        "order",
    ),
    "entries in the wrong bucket": (
        ["out[i % 2 * 1024 + atomic_inc(n + i % 2)] = i;", "int"],
        replacing("i % 2 * 1024", "(1 - i % 2) * 1024"),
        "order",
    ),
    "records in the wrong order": (
        ["int n2 = i % 2 + 2, t = atomic_add(n, n2); for (int j = 0; j < n2; ++j) out[t + j] = 4 * i + j;", "int"],
        replacing("out[t + j]", "out[t + n2 - 1 - j]"),
        "order",
    ),
}


@pytest.mark.parametrize(("kernel", "driver", "reason"), UNKNOWN.values(), ids=UNKNOWN)
def test_what_cannot_be_told_is_counted_and_excuses_nothing_beside_it(kernel, driver, reason):
    kernel = [kernel[0] + " n[2048 + i] = i;", *kernel[1:]]
    finding = judged(kernel, **driver)
    assert finding["kind"] == "not-judged", finding
    difference = finding["differences"][0]
    assert (difference["name"], difference["unexplained"]) == ("out", 0)
    assert f" {difference['not_judged']} elements " in finding["message"]
    assert reason in finding["message"]

    faulty = [kernel[0] + " n[2048 + i] = abs(i);", *kernel[1:]]
    finding = judged(faulty, **driver | {"PRELUDE": driver.get("PRELUDE", "") + "\n#define abs(x) (x + (x == 5))"})
    assert finding["kind"] == "driver-differs"
    assert (finding["differences"][0]["name"], finding["differences"][0]["unexplained"]) == ("n", 1)


NAN_AT_ODD = "float x = i % 2 ? NAN : a[i]; "
UNDEFINED = {
    "overflow": (["out[i] = (i + 99999) * 99999 / (n[0] + 3);", "int"], replacing("* 99999", "* 99999L")),
    "division by zero": (["out[i] = abs(i / n[0]);", "int"], replacing("abs(i / n[0])", "-1")),
    "min of a NaN": ([NAN_AT_ODD + "out[i] = min(x, b[i]);"], replacing("min(x", "fmin(x")),
    "max of a NaN": ([NAN_AT_ODD + "out[i] = max(b[i], x);"], replacing("max(b[i], x)", "max(x, b[i])")),
    "branch not taken": (
        ["out[i] = 1; if (i + (INT_MAX ^ n[0]) > n[1]) out[i] = 2;", "int"],
        replacing("if (i +", "if ((long)i +"),
    ),
}


@pytest.mark.parametrize(("kernel", "driver"), UNDEFINED.values(), ids=UNDEFINED)
def test_a_warning_counts_only_where_it_explains_a_difference(kernel, driver):
    kernel = ["n[2048 + i] = abs(i + 0); " + kernel[0], *kernel[1:]]
    assert judged(kernel) is None
    finding = judged(kernel, **driver)
    assert finding["kind"] == "application-undefined"
    assert [each["kind"] for each in finding["findings"]] == ["undefined-result"]
    finding = judged(kernel, **driver, **redefining("abs(x) 0"))
    assert finding["kind"] == "driver-differs"
    assert finding["differences"][0]["name"] == "n"


def test_a_field_that_no_order_changes_is_judged_beside_one_that_cannot_be():
    kernel = ["int t = atomic_inc(n); out[2 * t] = t; out[2 * t + 1] = t ^ i;", "int"]
    other = replacing("t ^ i", "t ^ i ^ 4096")
    assert judged(kernel, **other)["kind"] == "not-judged"
    finding = judged(kernel, **other, FLIP="k:64")
    assert (finding["kind"], finding["differences"][0]["unexplained"]) == ("driver-differs", 1)


def test_an_overflow_does_not_excuse_the_next_element():
    kernel = ["out[2 * i] = (i + 99999) * 99999; out[2 * i + 1] = i;", "int"]
    assert judged(kernel, FLIP="k:0")["kind"] == "application-undefined"
    assert judged(kernel, FLIP="k:32")["kind"] == "driver-differs"


def test_a_local_size_that_the_kernel_cannot_take_is_the_applications_fault():
    body = "local int t[512]; t[get_local_id(0)] = i; out[i] = get_local_id(0);"
    finding = judged([body, "int", "", ""], LOCAL_SIZE=1024, **replacing("t[512]", "t[1024]"))
    assert (finding["kind"], finding["findings"][0]["kind"]) == ("application-undefined", "out-of-bounds")
    assert "a local size of 1024" in finding["notes"][-1]["text"]


def test_an_experiment_that_would_never_end_is_given_up():
    body = "float x = a[i]; while (sqrt(x * 0 + 4) != 2) x = b[i]; out[i] = x;"
    assert judged([body], FLIP="k:0")["kind"] == "not-judged"


def test_a_reproducer_holds_the_entries_of_a_queue_to_their_range():
    fault = replacing("= a[i]", "= -1e30f")
    record("kernel", "out[atomic_inc(n)] = a[i];", **fault)
    program = extract(0)
    assert run(program, **SHUFFLED).returncode == 0
    assert on_the_wrong_driver(program, **fault).returncode == 1


def test_an_unset_result_is_the_applications_fault_where_it_differs_and_excuses_nothing_else():
    kernel = ("int r; if (a[i] > 1) r = 1; out[2 * i] = r; out[2 * i + 1] = 7;", "int")
    assert judged(kernel) is None
    finding = judged(kernel, **replacing("int r;", "int r = 5;"))
    assert (finding["kind"], finding["findings"][0]["kind"]) == ("application-undefined", "uninitialized")
    assert judged(kernel, **replacing("= 7;", "= 8;"))["kind"] == "driver-differs"


@pytest.mark.parametrize(("options", "verdict"), [("", "driver-differs"), ("-cl-mad-enable", "allowed-difference")])
def test_a_product_may_not_be_fused_where_contraction_is_off(options, verdict):
    kernel = ("{\n#pragma OPENCL FP_CONTRACT OFF\nout[i] = a[i] * b[i] - 2.0f; }", "float", options)
    assert judged(kernel, **replacing("OFF", "ON"))["kind"] == verdict
