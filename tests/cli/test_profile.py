"""`refcl profile --clinfo`. The inputs are what clinfo prints for refcl's own profiles, changed as pasting does."""

import functools
import json
import re

import pytest
from command import assert_refused, refcl

CARDS = ["nvidia", "amd", "intel", "adreno", "mali"]
MODES = ["--human", "--raw", "--json"]


@functools.cache
def clinfo(device, mode="--human"):
    return refcl("run", "--device", device, "--", "clinfo", mode).stdout


def convert(text, *options):
    return refcl("profile", "--clinfo", "-", *options, stdin=text)


def keys_of(result):
    assert result.returncode == 0, result.stderr
    # Runs of spaces in a name do not survive pasting, so none is taken from clinfo.
    return json.loads(re.sub(r"(?m)^//.*| +(?= )", "", result.stdout))


def with_line(text, label, value):
    changed, count = re.subn(rf"^( *{re.escape(label)}  +).*", rf"\g<1>{value}", text, flags=re.MULTILINE)
    assert count > 0
    return changed


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("device", [*CARDS, "cpu", "minimal"])
def test_each_form_gives_what_the_driver_gives(device, mode):
    result = convert(clinfo(device, mode))
    assert result.stderr == ""
    assert keys_of(result) == keys_of(refcl("profile", REFCL_DEVICE=device)) | {"image_formats": "all"}


@pytest.mark.parametrize("device", CARDS)
def test_the_profile_gives_the_same_card_again(device, tmp_path):
    file = tmp_path / "card.json"
    file.write_text(convert(clinfo(device)).stdout)
    assert "Left out" not in file.read_text()
    assert keys_of(convert(clinfo(file))) == keys_of(convert(clinfo(device)))


def test_the_answers_reach_their_keys():
    keys = keys_of(convert(with_line(clinfo("nvidia"), "Max 2D image size", "4096x512 pixels")))
    assert (keys["image2d_max_width"], keys["image2d_max_height"]) == (4096, 512)
    assert (keys["platform_name"], keys["driver_version"]) == ("NVIDIA CUDA", "580.178.04")
    assert (keys["sub_group_size"], keys["lock_step"], keys["flushes_denormals"]) == (32, True, False)
    assert keys["vendor_queries"]["CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV"] == 9
    assert "__NV_CL_C_VERSION" in keys["macros"] and "-cl-nv-verbose" in keys["build_options"]
    assert keys["opencl_c_version"] == "OpenCL C 1.2 "
    keys = keys_of(convert(with_line(clinfo("intel"), "Preferred work group size multiple (kernel)", "32")))
    assert (keys["sub_group_size"], keys["other_sub_group_sizes"]) == (8, [16, 32])
    keys = keys_of(convert(clinfo("adreno")))
    assert (keys["version"], keys["sub_group_size"], keys["flushes_denormals"]) == ("2.0", 128, True)


PASTES = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "bug report": lambda text: (
        f"It fails {{here}}.\nDevice Name is below.\n```\n$ clinfo\n{text}\n```\nImage support is odd."
    ),
    "quoted": lambda text: re.sub(r"(?m)^", "> ", text),
    "log": lambda text: re.sub(r"(?m)^", "2026-03-04T10:11:12.1Z ", text),
    "single spaces": lambda text: re.sub(r"(?m)^ +| +(?= )", "", text),
    "tabs": lambda text: re.sub(r"  +", "\t", text),
    "no-break spaces": lambda text: text.replace("  ", "\u00a0 "),
    "empty lines": lambda text: text.replace("\n", "\n\n"),
    "wrapped": lambda text: re.sub(r" (cl_khr_\w+_base_atomics )", r"\n\1", text) if text[0] != "{" else text,
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("paste", PASTES)
def test_pasting_changes_nothing(paste, mode):
    text = clinfo("amd", mode)
    assert convert(PASTES[paste](text)).stdout == convert(text).stdout != ""


def test_lines_that_a_terminal_has_joined_come_apart():
    text = clinfo("amd")
    joined = re.sub(r"\n(?= +(Device Vendor|Max |Infinity|Denormals|Fine-grained))", "    ", text)
    assert convert(joined).stdout == convert(text).stdout != ""


@pytest.mark.parametrize("mode", MODES)
def test_index_chooses_among_devices(mode):
    text = clinfo("nvidia,minimal", mode)
    first = convert(text)
    assert keys_of(first)["vendor"] == "NVIDIA Corporation"
    assert "--index" in first.stderr and "1 is 'refcl minimal'" in first.stderr
    assert keys_of(convert(text, "--index", "1"))["max_work_group_size"] == 64
    assert_refused(convert(text, "--index", "2"), "has 2 devices")


def test_each_device_gets_its_own_platform_even_where_two_have_one_name():
    first, second = (with_line(clinfo(device), "Platform Name", "Same").split("\n\n") for device in ("amd", "mali"))
    text = "\n\n".join([first[0], second[0], first[1], *second[1:]])
    vendors = [keys_of(convert(text, "--index", index))["platform_vendor"] for index in "01"]
    assert vendors == ["Advanced Micro Devices, Inc.", "ARM"]


def test_comments_name_what_is_not_carried_over():
    text = with_line(clinfo("mali"), "Max work group size", "4096")
    text = with_line(text, "Max number of pipe args", "16")
    text = with_line(text, "Max number of constant args", "<get CL_DEVICE_MAX_CONSTANT_ARGS : error -30>")
    result = convert(text.replace(" cl_khr_fp16 ", " cl_khr_fp16 cl_arm_printf cl_intel_device_attribute_query "))
    assert not {"cl_arm_printf", "cl_intel_device_attribute_query"} & set(keys_of(result)["extensions"])
    left_out, assumed = result.stdout.split("{")[0].split("Assumed")
    assert all(part in left_out for part in ("max_work_group_size of 4096", "pipes", "cl_arm_printf"))
    assert all(part in assumed for part in ("max_constant_args is 64", "image_formats", "lock_step"))


def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path):
    text = clinfo("nvidia")
    assert_refused(convert("Number of platforms 0\n"), "describes no device")
    assert_refused(convert("  Device Type:\t\t CL_DEVICE_TYPE_GPU\n"), "AMD's driver")
    assert_refused(convert(text[: text.index("Local memory type")]), "Device Extensions", "cut short")
    assert_refused(convert(clinfo("nvidia", "--json")[:9000]), "cut short")
    line = text[: text.index("Local memory size")].count("\n") + 1
    for size in "49,152", "49 152", "48K":
        assert_refused(convert(with_line(text, "Local memory size", size)), f"-:{line}:", "Local memory size")
    (tmp_path / "wide.txt").write_text(text, encoding="utf-16")
    assert_refused(refcl("profile", "--clinfo", tmp_path / "wide.txt"), "UTF-16")
    assert_refused(refcl("profile", "--clinfo", tmp_path / "missing.txt"), "cannot read")
    assert_refused(convert(text, "--driver", "refcl"), "--driver")
